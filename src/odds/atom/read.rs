//! Answers to queries about lists that are already rolled.

use super::{Atom, Atoms, Element, Object};
use crate::error::Result;
use crate::odds::lost_track;
use crate::odds::query::{ListChange, Query, QueryId, Reader};
use crate::pool::{Measure, NoDice, Transform, Tray, order_from};
use crate::value::{End, Item, List, Value};

/// Up to this length, scanning a list is quicker than looking in the cache of answers.
const SHORT_LIST: usize = 32;

impl Atoms {
    /// `partners` are the lists that the changes pair it with.
    pub(in crate::odds) fn change(
        &self,
        tray: &mut Tray,
        changes: &[ListChange],
        partners: &[Atom],
    ) -> Result<()> {
        changes.iter().try_for_each(|change| match change {
            ListChange::Step(step) => step.apply(tray),
            &ListChange::Slice(from, to) => Transform::Slice(from, to).apply(tray, &mut NoDice),
            ListChange::With(pairing, partner, changes) => {
                let mut other = self.tray(&self.elements(partners[*partner])?);
                self.change(&mut other, changes, partners)?;
                pairing.apply(tray, &other.to_list())
            }
        })
    }

    /// The answer may be a deferred failure.
    pub(in crate::odds) fn answer(&mut self, atom: Atom, query: QueryId) -> Atom {
        if let Some(Object::Summary(answers)) = self.object(atom) {
            let found = answers.iter().find(|(asked, _)| *asked == query).map(|&(_, answer)| answer);
            return found.unwrap_or_else(|| self.defer(Err(lost_track())));
        }
        if query == QueryId::SUM && atom.inline().is_some() {
            return atom;
        }
        if let Some(answer) = self.plain_answer(atom, self.query(query)) {
            return answer;
        }
        if let Some(&answer) = self.answers.get(&(atom, query)) {
            return answer;
        }
        let answer = self.elements(atom).and_then(|it| self.read_elements(&it, self.query(query)));
        let answer = self.defer(answer);
        self.answers.insert((atom, query), answer);
        self.unbilled.add_bytes(64);
        answer
    }

    /// An element or an extreme of a short list of whole numbers, which is quicker found than remembered.
    fn plain_answer(&self, list: Atom, query: &Query) -> Option<Atom> {
        if let Some(position) = query.position() {
            return self.element_at(list, position);
        }
        let (end, elements) = (query.extreme()?, self.whole_list(list).filter(|it| it.len() <= SHORT_LIST)?);
        let (first, others) = elements.split_first()?;
        let further = |so_far: i64, it: &Element| {
            it.value.inline().map(|own| if end == End::Highest { so_far.max(own) } else { so_far.min(own) })
        };
        others.iter().try_fold(first.value.inline()?, further).map(Atom::whole)
    }

    /// `None` if the list is not whole, or has no such position.
    pub(in crate::odds) fn element_at(&self, list: Atom, position: i64) -> Option<Atom> {
        let elements = self.whole_list(list)?;
        let index = List::index(position, elements.len() as u64).ok()?;
        Some(elements[index as usize].value)
    }

    fn whole_list(&self, list: Atom) -> Option<&[Element]> {
        match self.object(list)? {
            Object::List(elements) | Object::Shuffled(elements) => Some(elements),
            _ => None,
        }
    }

    fn read_elements(&self, elements: &[Element], query: &Query) -> Result<Value> {
        // Most questions are these, and need no tray.
        if let ([], Reader::Measure(measure @ (Measure::Size | Measure::Sum))) =
            (&*query.changes, &query.reader)
        {
            let addend = |it: &Element| if *measure == Measure::Size { Some(1) } else { it.value.small() };
            self.unbilled.add_steps(elements.len() as u64 / 8);
            // Symbol dice that all show 0 add up to a record of zeros.
            let has_symbols = |it: &Element| it.kind.is_some_and(|it| self.die(it).faces.blank().is_some());
            let is_number = |&sum: &i64| sum != 0 || !elements.iter().any(has_symbols);
            if let Some(sum) = elements.iter().map(addend).sum::<Option<i64>>().filter(is_number) {
                return Ok(sum.into());
            }
        }
        match query.position() {
            Some(position) => {
                Ok(self.element(elements[List::index(position, elements.len() as u64)? as usize].value))
            }
            None => {
                self.unbilled.add_steps(elements.len() as u64);
                self.read(self.tray(elements), query, &[])
            }
        }
    }

    pub(in crate::odds) fn read(&self, mut tray: Tray, query: &Query, partners: &[Atom]) -> Result<Value> {
        self.change(&mut tray, &query.changes, partners)?;
        match &query.reader {
            Reader::Measure(measure) => measure.of(&tray.to_list()),
            Reader::Tally(tally) => tally.total(tray.values()),
            Reader::Element(position) => {
                let index = List::index(*position, tray.standing().count() as u64)?;
                tray.values().nth(index as usize).cloned().ok_or_else(lost_track)
            }
            &Reader::Elements(kind, first) => {
                let die = kind.map(|kind| self.die(kind).clone());
                let mut items: Vec<_> =
                    tray.values().map(|value| Item { value: value.clone(), die: die.clone() }).collect();
                items.sort_by(|a, b| order_from(first, &a.value, &b.value));
                Ok(Value::List(List::new(items)))
            }
            Reader::Combination(parts) => combined(parts, &|part| self.read(tray.clone(), part, partners)),
        }
    }
}

/// The sum of the `parts`' answers, each times its factor.
fn combined(parts: &[(i64, Query)], answer: &dyn Fn(&Query) -> Result<Value>) -> Result<Value> {
    parts.iter().try_fold(Value::ZERO, |sum, (factor, part)| {
        let term = answer(part)?.to_number()?.times((*factor).into())?;
        Ok(sum.to_number()?.plus(term)?.into())
    })
}
