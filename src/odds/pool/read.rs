//! Reading pools: picks the cheapest way to the answers that are wanted.

use std::rc::Rc;

use smallvec::SmallVec;

use super::shape::{Mixture, Shape};
use crate::error::Result;
use crate::odds::atom::{Atom, Element};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::foresight::Pace;
use crate::odds::plan::{Id, ListReading, Node};
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::odds::weight::Weight;
use crate::value::BinaryOp;

impl<W: Weight> Engine<'_, '_, W> {
    /// What is demanded of a node that makes a pool.
    pub(in crate::odds) fn pool(&mut self, id: Id) -> Result<Rc<Distribution<W>>> {
        let node = &self.plan[id];
        if let Some(query) = node.adds_up {
            let answers = self.answers(id, query)?;
            return self.summarised(answers, &node.demand);
        }
        let mixture = self.mixture(id)?;
        self.deliver(&mixture, &node.demand)
    }

    /// What is demanded of a mixture. If that is more than one answer, its pools stay lazy.
    pub(in crate::odds) fn deliver(
        &mut self,
        mixture: &Mixture<W>,
        demand: &Demand,
    ) -> Result<Rc<Distribution<W>>> {
        let stays_lazy = demand.is_rich() && self.may_stay_lazy(&mixture.lost_mass);
        let read = |engine: &mut Self, shape: &Shape<W>| {
            // Cards and keeps are slow to read, and a program may well come upon the same pool again.
            let has_cards = shape.groups.iter().any(|group| group.deck_size.is_some());
            let is_remembered =
                shape.weight == W::one() && (has_cards && engine.is_repeating() || !shape.changes.is_empty());
            if !(stays_lazy || is_remembered) || shape.as_rolled().is_some() {
                return engine.roll_shape(shape, demand);
            }
            let pool = engine.lazy_pool(Shape { weight: W::one(), thrown: None, ..shape.clone() })?;
            if !stays_lazy {
                return engine.rolled(pool, demand).map(Rc::unwrap_or_clone);
            }
            Ok(Distribution::of_distinct([(pool, shape.weight.clone())].into_iter()))
        };
        self.over_shapes(mixture, read).map(Rc::new)
    }

    /// The outcomes of a pool, as far as `demand` tells them apart.
    pub(in crate::odds) fn roll_shape(
        &mut self,
        shape: &Shape<W>,
        demand: &Demand,
    ) -> Result<Distribution<W>> {
        if demand.keeps_elements() {
            return self.lists_for(shape, demand);
        }
        let answers = match demand.queries() {
            [] => self.sizes(shape)?,
            queries => self.read_shape(shape, queries)?,
        };
        self.summarised(Rc::new(answers), demand).map(Rc::unwrap_or_clone)
    }

    /// Makes one value of each row of answers.
    fn summarised(&mut self, answers: Rc<Distribution<W>>, demand: &Demand) -> Result<Rc<Distribution<W>>> {
        if *demand == Demand::Total {
            return Ok(answers);
        }
        let mut summaries = Collector::with_lost_mass(1, answers.lost_mass.clone());
        summaries.expect(answers.len());
        for (row, weight) in answers.rows() {
            let summary = if *demand == Demand::Nothing {
                Atom::ZERO
            } else {
                self.atoms.summary(demand.queries(), row)
            };
            summaries.add(&[summary], weight.clone(), &mut self.meter)?;
        }
        Ok(Rc::new(summaries.finish_part()))
    }

    /// The answers of any node to one query. Some may be deferred failures.
    pub(in crate::odds) fn answers(&mut self, id: Id, query: QueryId) -> Result<Rc<Distribution<W>>> {
        let node = &self.plan[id];
        if !self.is_read_as_shape(node) {
            let lists = self.distribution(id)?;
            let lists = self.roll_column(lists, 0, &Demand::of(query))?;
            return self.map(&lists, node.site, |atoms, list| Ok(atoms.answer(list, query))).map(Rc::new);
        }
        if node.adds_up == Some(query) {
            let parts = &mut node.operands.iter().map(|&operand| (BinaryOp::Add, operand));
            let answers = |engine: &mut Self, part| engine.descend(|engine| engine.answers(part, query));
            return self.arithmetic(
                Rc::new(Distribution::certain(&[Atom::ZERO])),
                parts,
                node.site,
                &answers,
            );
        }
        let mixture = self.mixture(id)?;
        self.over_shapes(&mixture, |engine, shape| engine.read_shape(shape, &[query])).map(Rc::new)
    }

    /// The answers of a `Read`, whose query may vary.
    pub(in crate::odds) fn reading(
        &mut self,
        node: &Node,
        reading: &ListReading,
    ) -> Result<Rc<Distribution<W>>> {
        if let ListReading::Known(query) = reading {
            return self.answers(node.operands[0], *query);
        }
        let targets = self.combinations(&node.operands[1..])?;
        let mut all = Collector::with_lost_mass(1, targets.lost_mass);
        let mut pace = Pace::new(targets.rows.len(), &self.meter);
        for (done, (targets, weight)) in targets.rows.into_iter().enumerate() {
            pace.check(done, &mut self.meter)?;
            match reading.query(&targets, &mut self.atoms) {
                Ok(query) => {
                    let answers = self.repeatedly(|engine| engine.answers(node.operands[0], query))?;
                    all.mix(&answers, &weight, &mut self.meter)?;
                }
                Err(error) => all.lost_mass.fail(self.faults.number(node.site, error), weight.to_f64()),
            }
        }
        Ok(Rc::new(all.finish()))
    }

    /// Reads each shape of a mixture, and mixes the results.
    fn over_shapes(
        &mut self,
        mixture: &Mixture<W>,
        mut read: impl FnMut(&mut Self, &Shape<W>) -> Result<Distribution<W>>,
    ) -> Result<Distribution<W>> {
        if let [shape] = &*mixture.shapes {
            let mut distribution = read(self, shape)?;
            distribution.lost_mass = mixture.lost_mass.clone();
            return Ok(distribution.tidied());
        }
        let mut all = Collector::with_lost_mass(1, mixture.lost_mass.clone());
        let mut pace = Pace::new(mixture.shapes.len(), &self.meter);
        for (done, shape) in mixture.shapes.iter().enumerate() {
            pace.check(done, &mut self.meter)?;
            let distribution = read(self, shape)?;
            all.mix(&distribution, &W::one(), &mut self.meter)?;
        }
        Ok(all.finish())
    }

    /// One column for each query.
    pub(super) fn read_shape(&mut self, shape: &Shape<W>, ids: &[QueryId]) -> Result<Distribution<W>> {
        if let [query] = *ids
            && let Some(distribution) = self.add_up(shape, query)?
        {
            return Ok(distribution);
        }
        let queries: Vec<_> = ids.iter().map(|&id| self.atoms.query(id).clone()).collect();
        let needs_order =
            ids.iter().any(|id| id.needs_order) && ListChange::sorted_from(&shape.changes).is_none();
        let folded = match needs_order || queries.iter().any(Query::has_slice) {
            true => self.read_slices(shape, &queries)?,
            false => self.fold(shape, &queries, &queries)?,
        };
        if let Some(distribution) = folded {
            return Ok(distribution);
        }
        if queries
            .iter()
            .any(|query| matches!(query.reader, Reader::Combination(_)) && !query.reader.is_additive())
        {
            return self.read_combinations(shape, &queries);
        }
        if self.has_records(shape)?
            && let Some(failures) = self.certain_failures(shape, ids)?
        {
            return Ok(failures);
        }
        // Text to join, numbers too awkward to add as whole ones, or an order that has to be followed.
        let mut answers = Collector::new(ids.len());
        if queries
            .iter()
            .flat_map(|query| &query.changes)
            .any(|change| matches!(change, ListChange::With(..)))
        {
            self.each_way(shape, false, &[], &mut |engine, tray, partners, weight| {
                let read = |query| engine.atoms.defer(engine.atoms.read(tray.clone(), query, partners));
                answers.add(&queries.iter().map(read).collect::<Vec<_>>(), weight, &mut engine.meter)
            })?;
        } else {
            for (list, weight) in self.lists(shape, ids.iter().any(|id| id.needs_order))?.into_values() {
                let row: SmallVec<[_; 4]> = ids.iter().map(|&query| self.atoms.answer(list, query)).collect();
                answers.add(&row, weight, &mut self.meter)?;
            }
        }
        Ok(answers.finish_part())
    }

    /// Reads the parts of each combination, and puts them together.
    fn read_combinations(&mut self, shape: &Shape<W>, queries: &[Query]) -> Result<Distribution<W>> {
        let mut sums = Vec::new();
        for query in queries {
            let parts = match &query.reader {
                Reader::Combination(parts) => parts.clone(),
                other => vec![(1, Query::of(other.clone()))],
            };
            let whole = |(factor, part): (_, Query)| {
                (
                    factor,
                    self.atoms.query_id(Query { changes: [&*query.changes, &part.changes].concat(), ..part }),
                )
            };
            sums.push(parts.into_iter().map(whole).collect::<Vec<_>>());
        }
        let mut all = Collector::new(queries.len());
        for (answers, weight) in
            self.read_shape(shape, &sums.iter().flatten().map(|&(_, part)| part).collect::<Vec<_>>())?.rows()
        {
            let mut answers = answers.iter().copied();
            let mut row = SmallVec::<[Atom; 4]>::new();
            for (parts, query) in sums.iter().zip(queries) {
                if !matches!(query.reader, Reader::Combination(_)) {
                    row.extend(answers.next());
                    continue;
                }
                let terms: SmallVec<[_; 8]> = parts.iter().zip(answers.by_ref()).collect();
                let sum = terms.into_iter().try_fold(Atom::ZERO, |sum, (&(factor, _), answer)| {
                    let term = self.atoms.binary(answer, BinaryOp::Multiply, Atom::whole(factor))?;
                    self.atoms.binary(sum, BinaryOp::Add, term)
                });
                row.push(sum.unwrap_or_else(|error| self.atoms.defer(Err(error))));
            }
            all.add(&row, weight.clone(), &mut self.meter)?;
        }
        Ok(all.finish_part())
    }

    /// The answers if they all fail on every hand, as `straight` does on cards, which spares listing the hands.
    /// Each face is tried alone: a record that cannot be read or ordered fails any hand that holds it.
    fn certain_failures(&mut self, shape: &Shape<W>, ids: &[QueryId]) -> Result<Option<Distribution<W>>> {
        // Any other change could remove the record, and a position could fail only for lack of elements.
        let can_test_one_element = |id: &QueryId| {
            let query = self.atoms.query(*id);
            let first_change = shape.changes.iter().chain(&query.changes).next();
            first_change.map_or(!matches!(query.reader, Reader::Element(_)), |it| {
                it.leaves_a_window() && it.compares()
            })
        };
        if !shape.partners.is_empty() || !ids.iter().all(can_test_one_element) {
            return Ok(None);
        }
        let mut failures = SmallVec::<[_; 4]>::new();
        for (face, _) in shape.groups.iter().flat_map(|group| group.die.values()) {
            failures.clear();
            for &id in ids {
                let (mut alone, query) = (self.atoms.tray(&[Element::plain(face)]), self.atoms.query(id));
                let changed = self.atoms.change(&mut alone, &shape.changes, &[]);
                match changed.and_then(|()| self.atoms.read(alone, query, &[])) {
                    Err(error) if self.atoms.is_record(face) => failures.push(self.atoms.defer(Err(error))),
                    _ => return Ok(None),
                }
            }
        }
        let sizes = self.sizes(shape)?;
        if sizes.values().any(|(size, _)| size == Atom::ZERO) {
            return Ok(None);
        }
        let mut all = Distribution::empty(ids.len());
        all.push(&failures, W::sum(&sizes.weights));
        Ok(Some(all))
    }

    /// The number of a pool's dice, before its changes.
    fn sizes(&mut self, shape: &Shape<W>) -> Result<Distribution<W>> {
        let mut groups = Shape::new(shape.weight.clone(), shape.groups.clone());
        groups.groups.iter_mut().for_each(|group| group.deck_size = None);
        self.read_shape(&groups, &[QueryId::SIZE])
    }
}
