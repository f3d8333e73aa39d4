//! Keeps of a list only what is demanded of it, and follows those answers through changes to the list.

use smallvec::SmallVec;

use super::{Atom, Atoms, Element, Object};
use crate::error::Result;
use crate::odds::lost_track;
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::pool::Step;
use crate::value::BinaryOp;

impl Atoms {
    pub(in crate::odds) fn summary(&mut self, queries: &[QueryId], answers: &[Atom]) -> Atom {
        self.store(Object::Summary(queries.iter().copied().zip(answers.iter().copied()).collect()))
    }

    /// What a list has to answer, so that `demand` can be met once the element at `position` is replaced.
    /// `None` if that takes the whole list.
    pub(in crate::odds) fn demand_before_replacing(
        &mut self,
        demand: &Demand,
        position: i64,
    ) -> Option<Demand> {
        let can_update = |&id: &QueryId| match self.query(id).position() {
            // Without the size, a position from the other end may or may not be the one that is replaced.
            Some(own) => own.signum() == position.signum(),
            None => id.only_counts || id == QueryId::SUM && self.sums_are_safe(),
        };
        (!demand.keeps_elements() && demand.queries().iter().all(can_update)).then_some(())?;
        let element = self.element_query(position);
        Some(Demand::summary(demand.queries().iter().copied().chain([element])))
    }

    /// Replaces an element in a summary that meets [`Self::demand_before_replacing`].
    pub(in crate::odds) fn replaced_in_summary(
        &mut self,
        summary: Atom,
        position: i64,
        new: Atom,
        demand: &Demand,
    ) -> Result<Atom> {
        let element = self.element_query(position);
        let old = self.answer(summary, element);
        let (old, new) = (self.checked(old)?, self.checked(new)?);
        let answer = |&query: &QueryId| match self.answer(summary, query) {
            _ if query == element => Ok(new),
            before if self.query(query).position().is_some() => Ok(before),
            before => {
                let [old, new] = [old, new].map(|it| self.answer(it, query));
                let without = self.binary(before, BinaryOp::Subtract, old)?;
                self.binary(without, BinaryOp::Add, new)
            }
        };
        let answers = demand.queries().iter().map(answer).collect::<Result<Vec<_>>>()?;
        let summary = self.summary(demand.queries(), &answers);
        Ok(self.project(summary, demand))
    }

    /// Forgets what `demand` does not ask for. A lazy value stays as it is.
    #[inline]
    pub(in crate::odds) fn project(&mut self, atom: Atom, demand: &Demand) -> Atom {
        match demand {
            Demand::Nothing => Atom::ZERO,
            _ if atom.is_simple() => atom,
            _ => self.project_stored(atom, demand),
        }
    }

    /// Kept apart so that [`Self::project`] stays small enough to inline.
    #[inline(never)]
    fn project_stored(&mut self, atom: Atom, demand: &Demand) -> Atom {
        match demand {
            Demand::Total
                if let Some(&total) = self.totals.get(atom.number())
                    && total != Atom::UNSET =>
            {
                total
            }
            _ if self.as_lazy(atom).is_some() => atom,
            Demand::Total => self.remember_total(atom),
            _ => self.project_object(atom, demand),
        }
    }

    #[inline(never)]
    fn remember_total(&mut self, atom: Atom) -> Atom {
        let total = self.project_object(atom, &Demand::Total);
        self.totals.resize(self.objects.len(), Atom::UNSET);
        self.totals[atom.number()] = total;
        total
    }

    #[inline(never)]
    fn project_object(&mut self, atom: Atom, demand: &Demand) -> Atom {
        match (self.object(atom), demand) {
            (Some(Object::Shuffled(elements)), Demand::Classes(_) | Demand::Unordered) => {
                self.list(elements.to_vec(), false)
            }
            _ if demand.keeps_elements() => atom,
            (Some(Object::Summary(answers)), Demand::Summary(queries)) if answers.len() == queries.len() => {
                atom
            }
            _ if self.is_list(atom) => self.meet(atom, demand, |_, query| query),
            _ => atom,
        }
    }

    /// Meets a demand for a total or a summary, by putting to `atom` what each query turns into.
    fn meet(&mut self, atom: Atom, demand: &Demand, turn: impl Fn(&mut Self, QueryId) -> QueryId) -> Atom {
        let mut answer = |query| {
            let turned = turn(self, query);
            self.answer(atom, turned)
        };
        if *demand == Demand::Total {
            return answer(QueryId::SUM);
        }
        let answers = demand.queries().iter().map(|&query| (query, answer(query))).collect();
        self.store(Object::Summary(answers))
    }

    /// What to ask of a list in order to know `query` of it after `change`.
    pub(in crate::odds) fn query_before(&mut self, change: &ListChange, query: QueryId) -> QueryId {
        if matches!(change, ListChange::Step(Step::Sort(_) | Step::Reverse)) && !query.needs_order {
            return query;
        }
        // A loop that filters its list in each pass would otherwise ask for one more filter each time.
        if self.query(query).changes.iter().take_while(|it| it.is_filter()).any(|it| it == change) {
            return query;
        }
        let mut query = self.query(query).clone();
        query.changes.insert(0, change.clone());
        self.query_id(query)
    }

    /// What `demand` asks of the list `atom` after `change`.
    pub(in crate::odds) fn view(&mut self, atom: Atom, change: &ListChange, demand: &Demand) -> Result<Atom> {
        // A slice that is not there fails here, even if nothing reads it.
        if let ListChange::Slice(..) = change {
            let size = self.query_before(change, QueryId::SIZE);
            let size = self.answer(atom, size);
            self.checked(size)?;
        }
        if *demand == Demand::Nothing {
            return Ok(Atom::ZERO);
        }
        if !demand.keeps_elements() {
            return Ok(self.meet(atom, demand, |atoms, query| atoms.query_before(change, query)));
        }
        let mut tray = self.tray(&self.elements(atom)?);
        self.unbilled.add_steps(tray.elements.len() as u64);
        self.change(&mut tray, std::slice::from_ref(change), &[])?;
        Ok(self.standing(&tray, demand.needs_order()))
    }

    pub(in crate::odds) fn is_summary(&self, atom: Atom) -> bool {
        matches!(self.object(atom), Some(Object::Summary(_)))
    }

    /// What has to be known of each of several lists, for `demand` to be met of them all together.
    /// `None` if that is all their elements.
    pub(in crate::odds) fn demand_on_parts(&mut self, demand: &Demand) -> Option<Demand> {
        let mut queries = Vec::new();
        for &id in demand.queries() {
            let mut add = |query: &Query| {
                match query.tail() {
                    Some(length) => {
                        queries.extend((-length..0).map(|position| Query::of(Reader::Element(position))))
                    }
                    None => queries.push(query.of_parts()?),
                }
                Some(())
            };
            match self.query(id) {
                Query { changes, reader: Reader::Combination(terms) }
                    if changes.is_empty() && !self.query(id).is_by_die() =>
                {
                    terms.iter().try_for_each(|(_, term)| add(term))?;
                }
                query => add(query)?,
            }
        }
        let ids = queries.into_iter().map(|query| self.query_id(query));
        (!demand.keeps_elements()).then(|| Demand::summary(ids))
    }

    /// What `demand` asks of some lists together, each of which meets [`Self::demand_on_parts`].
    pub(in crate::odds) fn joined(&mut self, parts: &[Atom], demand: &Demand) -> Atom {
        let length = demand.queries().iter().filter_map(|&id| self.query(id).tail()).max();
        let tails = length.and_then(|length| self.tails(parts, length).ok());
        let answer = |&id: &QueryId| {
            let answer = match tails.filter(|_| self.query(id).tail().is_some()) {
                Some(list) => Ok(self.answer(list, id)),
                None => self.answer_of_parts(parts, id),
            };
            answer.unwrap_or_else(|error| self.defer(Err(error)))
        };
        let answers: SmallVec<[_; 4]> = demand.queries().iter().map(answer).collect();
        if *demand == Demand::Total { answers[0] } else { self.summary(demand.queries(), &answers) }
    }

    fn answer_of_parts(&mut self, parts: &[Atom], id: QueryId) -> Result<Atom> {
        if let Some(length) = self.query(id).tail() {
            let list = self.tails(parts, length)?;
            return Ok(self.answer(list, id));
        }
        let Some(own) = self.query_of_parts(id) else {
            let Reader::Combination(terms) = self.query(id).reader.clone() else { return Err(lost_track()) };
            return terms.into_iter().try_fold(Atom::ZERO, |sum, (factor, term)| {
                let term = self.query_id(term);
                let answer = self.answer_of_parts(parts, term)?;
                let term = self.binary(answer, BinaryOp::Multiply, Atom::whole(factor))?;
                self.binary(sum, BinaryOp::Add, term)
            });
        };
        let answers: SmallVec<[_; 2]> = parts.iter().map(|&part| self.answer(part, own)).collect();
        if self.query(id).is_by_die() {
            return answers
                .into_iter()
                .try_fold(Atom::ZERO, |sum, answer| self.binary(sum, BinaryOp::Add, answer));
        }
        let mut elements = Vec::new();
        for list in answers {
            elements.extend_from_slice(&self.elements(list)?);
        }
        let list = self.list(elements, false);
        Ok(self.answer(list, id))
    }

    fn query_of_parts(&mut self, id: QueryId) -> Option<QueryId> {
        if let Some(&known) = self.queries_of_parts.get(&id) {
            return known;
        }
        let own = self.query(id).of_parts().map(|own| self.query_id(own));
        self.queries_of_parts.insert(id, own);
        own
    }

    /// The last `length` elements of each of some lists, as one list.
    fn tails(&mut self, parts: &[Atom], length: i64) -> Result<Atom> {
        let mut elements = Vec::new();
        for &part in parts {
            if !self.is_list(part) {
                elements.push(Element::plain(self.checked(part)?));
                continue;
            }
            for position in -length..0 {
                let query = self.element_query(position);
                let element = self.answer(part, query);
                // It fails if the list is shorter than that.
                elements.extend(self.checked(element).ok().map(Element::plain));
            }
        }
        Ok(self.list(elements, true))
    }
}
