//! Linking pools: one node for the source, one for each modifier, and one for the reading.

use super::{Frame, Known, Linker};
use crate::error::{Error, Result};
use crate::ir::{self, Entry, NodeId, Pool, PoolSource, TallyUse};
use crate::limits;
use crate::name::Name;
use crate::odds::atom::Atom;
use crate::odds::plan::{Id, ListReading, Op, Sight, Site, in_turn};
use crate::odds::query::{ListChange, Query, QueryId, Reader};
use crate::pool::{Measure, Modifier, Step, Transform};
use crate::value::{BinaryOp, MapOperand, ReadAs, Test};

/// The length of a list is followed through so many changes.
const DEEPEST: usize = 16;

impl Linker<'_, '_> {
    pub(super) fn pool(&mut self, frame: &Frame, pool: &Pool, site: Site) -> Result<Id> {
        let (mut statements, mut edge) = (Vec::new(), None);
        let mut list = match &pool.source {
            PoolSource::Dice { count, sides, bonus } => {
                let count = self.total(frame, *count)?;
                let (sides, mut operands) =
                    self.with_operands(frame, vec![count], |each| sides.try_map(each))?;
                if !self.boosts.is_empty() {
                    edge = self.boost_term(pool, &sides, &mut operands, &mut statements, site);
                }
                self.plan.add(Op::Dice(sides, *bonus), &operands, site)
            }
            PoolSource::Totals(operands) => {
                let operands = self.totals(frame, operands)?;
                self.folded(Op::Totals, &operands, site)
            }
            PoolSource::Entries(entries) => {
                let (entries, operands) =
                    self.with_operands(frame, Vec::new(), |each| Entry::try_map(entries, each))?;
                self.folded(Op::Entries(entries), &operands, site)
            }
            PoolSource::Elements(operands) => {
                // Whatever follows takes a lone value as a list of one.
                let is_followed = !pool.modifiers.is_empty()
                    || pool.tally.as_ref().is_some_and(|it| it.usage != TallyUse::MarkOnly);
                match *self.nodes(frame, operands)? {
                    [only] if is_followed || self.plan[only].op.is_pool() => only,
                    ref operands => self.folded(Op::Elements, operands, site),
                }
            }
        };
        let (rerolls, others) = pool.modifiers.split_at(pool.edge_position());
        list = rerolls.iter().try_fold(list, |list, modifier| self.modified(frame, list, modifier, site))?;
        if let Some((modifier, count)) = edge {
            list = self.plan.add(Op::Modify(modifier), &[list, count], site);
        }
        list = others.iter().try_fold(list, |list, modifier| self.modified(frame, list, modifier, site))?;
        if let Some(tally) = &pool.tally {
            let (tally, operands) = self.with_operands(frame, vec![list], |each| tally.try_map(each))?;
            list = match tally.usage {
                TallyUse::MarkOnly => self.after_list(&operands, site),
                _ => self.read(ListReading::Tally(Vec::new(), tally), &operands, site),
            };
        }
        statements.push(list);
        Ok(self.plan.sequence(&statements, site))
    }

    /// Links the operands of a modifier or the like, and adds them to `operands`.
    fn with_operands<T>(
        &mut self,
        frame: &Frame,
        mut operands: Vec<Id>,
        map: impl FnOnce(MapOperand<'_, NodeId, ReadAs, Error>) -> Result<T>,
    ) -> Result<(T, Vec<Id>)> {
        let mapped = map(&mut |&id, read_as| {
            operands.push(if read_as == ReadAs::Total {
                self.total(frame, id)?
            } else {
                self.node(frame, id)?
            });
            Ok(read_as)
        })?;
        Ok((mapped, operands))
    }

    /// The first of `operands`, once the others have been evaluated too, since they may fail.
    fn after_list(&mut self, operands: &[Id], site: Site) -> Id {
        if self.plan.as_constants(&operands[1..]).is_some() {
            return operands[0];
        }
        let list = self.variable();
        let statements =
            [&[self.set(list, operands[0], site)], &operands[1..], &[self.get(list, site)]].concat();
        self.plan.sequence(&statements, site)
    }

    fn modified(&mut self, frame: &Frame, list: Id, modifier: &ir::Modifier, site: Site) -> Result<Id> {
        let (modifier, operands) = self.with_operands(frame, vec![list], |each| modifier.try_map(each))?;
        let constants = self.plan.as_constants(&operands[1..]);
        let transform = constants.and_then(|constants| {
            modifier.try_map(&mut in_turn(self.atoms, &constants)).ok()?.transform().ok()
        });
        Ok(match (transform, modifier.pairing()) {
            (Some(Transform::Step(step)), _) if !self.plan[list].op.is_pool() => {
                self.folded(Op::View(ListChange::Step(step)), &[list], site)
            }
            (Some(Transform::Step(_)), _) | (_, None) => self.folded(Op::Modify(modifier), &operands, site),
            (_, Some((pairing, _))) => self.folded(Op::Pair(pairing), &operands, site),
        })
    }

    /// `operands` are the list, then those of the reading.
    pub(super) fn read(&mut self, mut reading: ListReading, operands: &[Id], site: Site) -> Id {
        let query = self
            .plan
            .as_constants(&operands[1..])
            .and_then(|constants| reading.query(&constants, self.atoms).ok());
        if let Some(query) = query {
            return self.answer(query, operands[0], site);
        }
        let mut operands = operands.to_vec();
        while let (ListReading::Tally(filters, _), Op::View(filter @ ListChange::Step(Step::Filter(_)))) =
            (&mut reading, &self.plan[operands[0]].op)
        {
            filters.insert(0, filter.clone());
            operands[0] = self.plan[operands[0]].operands[0];
        }
        self.plan.add(Op::Read(reading), &operands, site)
    }

    /// The answer of a list to a query, which takes in the steps that the list was made by. So `size keep 1 $p`
    /// is one question put to `$p`, as `count 1 $p` is.
    pub(super) fn answer(&mut self, mut query: QueryId, mut list: Id, site: Site) -> Id {
        while let Op::View(change) = &self.plan[list].op {
            (query, list) = (self.atoms.query_before(change, query), self.plan[list].operands[0]);
        }
        // `sum keep 3 $p` is three times a count, which can be split off the pool.
        if let Query { changes, reader: Reader::Measure(Measure::Sum) } = self.atoms.query(query).clone()
            && let [ListChange::Step(Step::Filter(Test::Among(face)))] = &changes[..]
            && let Some(face) = self.atoms.intern(face).small().filter(|&it| it != 0)
        {
            let size = self.atoms.query_before(&changes[0], QueryId::SIZE);
            let count = self.answer(size, list, site);
            return self.with_number(count, BinaryOp::Multiply, face, site);
        }
        // Loops such as `for i in 1..size $p` can then be unrolled.
        if query == QueryId::SIZE
            && self.plan.as_variable(list).is_some()
            && let Some(length) = self.length(list, 0)
        {
            return self.plan.constant(Atom::whole(length as i64), site);
        }
        self.folded(Op::Read(ListReading::Known(query)), &[list], site)
    }

    /// How many elements a node yields, if that is certain. A value that is no list counts as one.
    pub(super) fn length(&self, id: Id, depth: usize) -> Option<u64> {
        use Modifier::*;
        let id = self.plan.path_to_result(id).last().filter(|_| depth < DEEPEST)?;
        let operands = &self.plan[id].operands;
        let length = |&operand: &Id| self.length(operand, depth + 1);
        let number = |index: usize| u64::try_from(self.plan.as_constant(operands[index])?.small()?).ok();
        let after = |change| ListChange::size_after(&[change], length(&operands[0])?);
        let found = match &self.plan[id].op {
            Op::Constant(atom) => self.atoms.elements(*atom).ok()?.len() as u64,
            Op::Get(_) if let Some(&Known::List(known)) = self.known_results.get(&id) => known?,
            Op::Dice(..) | Op::Repeat => number(0)?,
            Op::Modify(Draw(_)) | Op::Split(_, ListReading::Deal, _) => number(1)?,
            Op::Totals => operands.len() as u64,
            Op::Elements => operands.iter().map(length).sum::<Option<_>>()?,
            Op::View(change) => after(change.clone())?,
            &Op::Modify(Select(selection, _)) => {
                after(ListChange::Step(Step::Select(selection, number(1)?)))?
            }
            Op::Modify(Sort(_) | SortBy(..) | Reverse | Shuffle | Reroll(_) | RerollInPlace(_))
            | Op::Replace => length(&operands[0])?,
            Op::For(details) if details.is_by_element() => length(&operands[0])?,
            _ => (self.yields_list(id) == Some(false)).then_some(1)?,
        };
        (found <= limits::DICE).then_some(found)
    }

    /// `draw N $name`, which takes the cards out of a deck.
    pub(super) fn deal(&mut self, frame: &Frame, name: &Name, count: NodeId, site: Site) -> Result<Id> {
        let count = self.total(frame, count)?;
        self.deal_count(frame, name, count, site)
    }

    pub(super) fn deal_count(&mut self, frame: &Frame, name: &Name, count: Id, site: Site) -> Result<Id> {
        // The count is rolled before the list is read.
        let counted = self.variable();
        let counting = self.set(counted, count, site);
        let mut statements = if self.plan.as_constant(count).is_some() { Vec::new() } else { vec![counting] };
        let count = self.get(counted, site);
        if self.survey.hiding.holding(name, self.names) == ir::Holding::Deck {
            let deck = self.globals[name];
            let operands = [self.plan.get(deck, site), count];
            statements.push(self.plan.add(Op::Split(deck, ListReading::Deal, Sight::WHOLE), &operands, site));
            self.assume(deck, Known::List(None));
        } else {
            let operands = [self.global(frame, &ir::Global::Variable(name.clone()), site)?, count];
            statements.push(self.plan.add(Op::Modify(Modifier::Draw(ReadAs::Total)), &operands, site));
        }
        Ok(self.plan.sequence(&statements, site))
    }
}
