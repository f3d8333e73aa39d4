//! Reading pools: picks the cheapest way to the answers that are wanted.

use std::rc::Rc;

use super::reader::{Deck, Reader, Scale};
use super::shape::{Draw, Mixture, Shape};
use super::{distinct, fold};
use crate::error::Result;
use crate::odds::atom::{Atom, Element};
use crate::odds::engine::{Engine, Running};
use crate::odds::lost_track;
use crate::odds::plan::{Id, Node};
use crate::odds::query::{Demand, Gauge, Query, QueryId};
use crate::odds::spread::Spread;
use crate::odds::table::{Collector, Table};
use crate::odds::weight::Weight;
use crate::value::{BinaryOp, Comparison};

impl<W: Weight> Engine<'_, '_, W> {
    /// What is demanded of a pool.
    pub(in crate::odds) fn pool(&mut self, id: Id) -> Result<Rc<Table<W>>> {
        let node = &self.plan[id];
        let (answers, queries) = match (&node.demand, node.demand.queries()) {
            (Demand::Total, _) => return self.answers(id, QueryId::SUM),
            (Demand::Classes(_) | Demand::Whole, queries) => {
                let mixture = self.mixture(id)?;
                return self
                    .over_shapes(&mixture, 1, |engine, shape| engine.lists_for(shape, queries))
                    .map(Rc::new);
            }
            (_, []) => (self.answers(id, QueryId::SIZE)?, &[][..]),
            (_, queries @ [query]) => (self.answers(id, *query)?, queries),
            (_, queries) => {
                let mixture = self.mixture(id)?;
                (Rc::new(self.read(&mixture, queries)?), queries)
            }
        };
        let mut summaries = Collector::with_leaks(1, answers.leaks.clone());
        for (row, weight) in answers.rows() {
            let summary =
                if node.demand == Demand::Nothing { Atom::ZERO } else { self.atoms.summary(queries, row) };
            summaries.add(&[summary], weight.clone(), &mut self.meter)?;
        }
        Ok(Rc::new(summaries.finish()))
    }

    /// The answers of any node to one query. Some may be deferred failures.
    pub(in crate::odds) fn answers(&mut self, id: Id, query: QueryId) -> Result<Rc<Table<W>>> {
        let node = &self.plan[id];
        if !node.op.is_pool() {
            let lists = self.table(id)?;
            return self.map(&lists, node.site, |atoms, list| Ok(atoms.answer(list, query))).map(Rc::new);
        }
        if node.adds_up == Some(query) {
            let mut sum = Running::new(Rc::new(Table::certain(&[Atom::ZERO])));
            for &operand in &node.operands {
                if !sum.is_over() {
                    let part = self.descend(|engine| engine.answers(operand, query))?;
                    sum = self.operate(sum, BinaryOp::Add, &part, node.site)?;
                }
            }
            return self.conclude(sum);
        }
        let mixture = self.mixture(id)?;
        self.read(&mixture, &[query]).map(Rc::new)
    }

    pub(in crate::odds) fn tally(
        &mut self,
        node: &Node,
        success: Option<Comparison>,
        failure: Option<Comparison>,
    ) -> Result<Table<W>> {
        let targets = self.combinations(&node.operands[1..])?;
        let mut counts = Collector::with_leaks(1, targets.leaks);
        for (targets, weight) in targets.rows {
            match self.values(&targets) {
                Ok(targets) => {
                    let query = Query { steps: Vec::new(), gauge: Gauge::tally(success, failure, targets) };
                    let query = self.atoms.query_id(query);
                    let answers = self.answers(node.operands[0], query)?;
                    counts.mix(&answers, &weight, &mut self.meter)?;
                }
                Err(error) => counts.leaks.fail(self.fault(node.site, error), weight.to_f64()),
            }
        }
        Ok(counts.finish())
    }

    fn over_shapes(
        &mut self,
        mixture: &Mixture<W>,
        width: usize,
        mut read: impl FnMut(&mut Self, &Shape<W>) -> Result<Table<W>>,
    ) -> Result<Table<W>> {
        if let [shape] = &*mixture.shapes {
            let mut table = read(self, shape)?;
            table.leaks = mixture.leaks.clone();
            return Ok(table);
        }
        let mut all = Collector::with_leaks(width, mixture.leaks.clone());
        for shape in &mixture.shapes {
            let table = read(self, shape)?;
            all.mix(&table, &W::one(), &mut self.meter)?;
        }
        Ok(all.finish())
    }

    /// One column for each query.
    fn read(&mut self, mixture: &Mixture<W>, queries: &[QueryId]) -> Result<Table<W>> {
        self.over_shapes(mixture, queries.len(), |engine, shape| engine.read_shape(shape, queries))
    }

    fn read_shape(&mut self, shape: &Shape<W>, queries: &[QueryId]) -> Result<Table<W>> {
        if let [query] = *queries
            && let Some(table) = self.add_up(shape, query)?
        {
            return Ok(table);
        }
        let asked: Vec<_> = queries.iter().map(|&query| self.atoms.query(query)).collect();
        let deck = Deck::of(shape, &asked, &self.atoms, &mut self.meter)?;
        let readers = asked.iter().map(|query| Reader::of(query, shape, &deck, &self.atoms));
        if let Some(readers) = readers.collect() {
            return self.go_through(shape, &deck, readers);
        }
        // Text to join, or numbers too awkward to add as whole ones.
        let mut answers = Collector::new(queries.len());
        for (list, weight) in self.lists(shape)?.into_values() {
            let row: Vec<_> = queries.iter().map(|&query| self.atoms.answer(list, query)).collect();
            answers.add(&row, weight, &mut self.meter)?;
        }
        Ok(answers.finish_part())
    }

    fn go_through(
        &mut self,
        shape: &Shape<W>,
        deck: &Deck<W::Count>,
        readers: Vec<Reader>,
    ) -> Result<Table<W>> {
        let (atoms, meter) = (&mut self.atoms, &mut self.meter);
        match shape.draw {
            Draw::Independent => fold::fold(shape, deck, readers, atoms, meter),
            Draw::Distinct => distinct::draw(shape.most(), &deck.faces, &shape.weight, readers, atoms, meter),
        }
    }

    /// The answer as a sum over the dice, if it is one and a dense row suits it.
    fn add_up(&mut self, shape: &Shape<W>, query: QueryId) -> Result<Option<Table<W>>> {
        let Query { steps, gauge } = self.atoms.query(query);
        if !(shape.is_plain() && steps.is_empty() && gauge.is_additive()) {
            return Ok(None);
        }
        if let ([group], QueryId::SUM) = (&*shape.groups, query)
            && group.fixed_count() == Some(1)
            && shape.weight == W::one()
            && group.die.values().all(|(face, _)| face.inline().is_some())
        {
            return Ok(Some(Table::clone(&group.die)));
        }
        let faces: Vec<_> =
            shape.groups.iter().flat_map(|group| group.die.values()).map(|(face, _)| face).collect();
        self.meter.spend(faces.len() as u64)?;
        let Some(scale) = Scale::of(gauge, &faces, &self.atoms) else { return Ok(None) };
        let (mut scores, mut spreads) = (&*scale.scores, Vec::new());
        for group in &shape.groups {
            let own = scores.split_off(..group.die.len()).ok_or_else(lost_track)?;
            let varies = group.counts.len() > 1;
            if !Scale::suits_a_row(&[own, if varies { &[0] } else { &[] }].concat(), group.most()) {
                return Ok(None);
            }
            spreads.push(Spread::of(own, &group.die.weights));
        }
        let mut sum =
            (shape.weight != W::one()).then(|| Spread::of(&[0], std::slice::from_ref(&shape.weight)));
        for (group, die) in shape.groups.iter().zip(spreads) {
            let part = match group.fixed_count() {
                Some(count) => die.repeated(count, &mut self.meter)?,
                None => {
                    let (counts, weights): (Vec<_>, Vec<_>) = group.counts.iter().cloned().unzip();
                    die.mixed(&counts, &weights, &mut self.meter)?
                }
            };
            sum = Some(match sum {
                Some(sum) => sum.plus(&part, &mut self.meter)?,
                None => part,
            });
        }
        let sums = sum.unwrap_or_else(|| Spread::of(&[0], &[W::one()])).into_entries();
        if scale.is_plain() {
            return Ok(Some(Table::of_distinct(sums.map(|(sum, weight)| (Atom::whole(sum), weight)))));
        }
        let mut totals = Collector::new(1);
        for (sum, weight) in sums {
            totals.add(&[scale.total(sum, &mut self.atoms)], weight, &mut self.meter)?;
        }
        Ok(Some(totals.finish_part()))
    }

    /// Every list that a shape may turn out as.
    pub(super) fn lists(&mut self, shape: &Shape<W>) -> Result<Table<W>> {
        self.lists_for(shape, &[])
    }

    /// The same, with one face for all that `counts` treat alike, if there are any counts.
    fn lists_for(&mut self, shape: &Shape<W>, counts: &[QueryId]) -> Result<Table<W>> {
        let runs: Vec<_> = shape.groups.chunk_by(|a, b| a.kind == b.kind).collect();
        if runs.len() <= 1 {
            let counts: Vec<_> = counts.iter().map(|&count| self.atoms.query(count)).collect();
            let deck = Deck::of(shape, &counts, &self.atoms, &mut self.meter)?;
            let reader = Reader::of_list(shape, &deck)?;
            return self.go_through(shape, &deck, vec![reader]);
        }
        // Among dice of several kinds the order decides ties, so the steps are taken on real lists.
        let counts = if shape.steps.is_empty() { counts } else { &[] };
        let mut lists: Vec<(Vec<Element>, W)> = vec![(Vec::new(), shape.weight.clone())];
        for run in runs {
            let backs = self.lists_for(&Shape::new(W::one(), run.to_vec()), counts)?;
            let bytes_each = 64 + shape.most() as usize * size_of::<Element>();
            self.meter.fits(lists.len().saturating_mul(backs.len()).saturating_mul(2 * bytes_each))?;
            let mut longer = Vec::new();
            for (back, back_weight) in backs.values() {
                let back = self.atoms.elements(back)?;
                for (front, weight) in &lists {
                    self.meter.spend(bytes_each as u64 / 32)?;
                    longer.push(([&**front, &back].concat(), weight.times(back_weight)));
                }
            }
            lists = longer;
        }
        let mut all = Collector::new(1);
        for (mut elements, weight) in lists {
            self.meter.spend(elements.len() as u64)?;
            self.atoms.take_steps(&mut elements, &shape.steps);
            all.add(&[self.atoms.list(elements)], weight, &mut self.meter)?;
        }
        Ok(all.finish_part())
    }
}
