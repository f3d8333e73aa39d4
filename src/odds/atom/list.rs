//! Lists as atoms: whole, or summarised by the answers that are wanted of them.

use std::sync::Arc;

use super::{Atom, Atoms, Object};
use crate::error::Result;
use crate::odds::lost_track;
use crate::odds::query::{Demand, Gauge, Query, QueryId, Step};
use crate::value::{Die, End, Item, List, Value};

/// A kind of die.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::odds) struct Kind(u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::odds) struct Element {
    pub(in crate::odds) value: Atom,
    pub(in crate::odds) kind: Option<Kind>,
}

impl Atoms {
    pub(in crate::odds) fn kind(&mut self, die: Arc<Die>) -> Kind {
        Kind(self.dice.intern(&[die]) as u32)
    }

    pub(in crate::odds) fn die(&self, kind: Kind) -> &Arc<Die> {
        &self.dice.get(kind.0 as usize)[0]
    }

    pub(super) fn intern_list(&mut self, list: &List) -> Atom {
        let element = |item: &Item| {
            // A die may show a number now and a text when it is rolled again.
            self.has_text |= item.die.as_ref().is_some_and(|die| {
                die.faces.run().is_none() && die.faces.iter().any(|face| matches!(face, Value::Text(_)))
            });
            Element { value: self.intern(&item.value), kind: item.die.clone().map(|die| self.kind(die)) }
        };
        let elements = list.items().iter().map(element).collect();
        self.list(elements)
    }

    /// Order only decides which of two equal dice is dropped, and that matters only if they are
    /// of different kinds. So each run of one kind is sorted, which merges lists that act alike.
    pub(in crate::odds) fn list(&mut self, mut elements: Vec<Element>) -> Atom {
        for run in elements.chunk_by_mut(|a, b| a.kind == b.kind) {
            run.sort_by(|a, b| self.rank(a.value, b.value));
        }
        self.store(Object::List(elements.into()))
    }

    pub(in crate::odds) fn summary(&mut self, queries: &[QueryId], answers: &[Atom]) -> Atom {
        self.store(Object::Summary(queries.iter().copied().zip(answers.iter().copied()).collect()))
    }

    pub(in crate::odds) fn is_list(&self, atom: Atom) -> bool {
        matches!(self.object(atom), Some(Object::List(_) | Object::Summary(_)))
    }

    /// The elements of a whole list; any other value as a list of one.
    pub(in crate::odds) fn elements(&self, atom: Atom) -> Result<Vec<Element>> {
        match self.object(atom) {
            Some(Object::List(elements)) => Ok(elements.to_vec()),
            _ => self.scalar(atom).map(|_| vec![Element { value: atom, kind: None }]),
        }
    }

    pub(in crate::odds) fn take_steps(&self, elements: &mut Vec<Element>, steps: &[Step]) {
        let from = |end, a: &Element, b: &Element| match end {
            End::Lowest => self.rank(a.value, b.value),
            End::Highest => self.rank(b.value, a.value),
        };
        for &step in steps {
            match step {
                Step::Sort(end) => elements.sort_by(|a, b| from(end, a, b)),
                Step::Select(selection, count) => {
                    let (end, dropped) = selection.dropped(count, elements.len() as u64);
                    let mut places: Vec<_> = (0..elements.len()).rev().collect();
                    places.sort_by(|&a, &b| from(end, &elements[a], &elements[b]));
                    let kept = &mut places[dropped as usize..];
                    kept.sort_unstable();
                    *elements = kept.iter().map(|&place| elements[place]).collect();
                }
            }
        }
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
        if let Some(&answer) = self.answers.get(&(atom, query)) {
            return answer;
        }
        let answer = self.elements(atom).and_then(|elements| self.read(elements, self.query(query)));
        let answer = self.defer(answer);
        self.answers.insert((atom, query), answer);
        self.tab.add(64);
        answer
    }

    fn read(&self, mut elements: Vec<Element>, query: &Query) -> Result<Value> {
        self.take_steps(&mut elements, &query.steps);
        let values = elements.iter().map(|element| self.element(element.value));
        match &query.gauge {
            Gauge::Measure(measure) => {
                measure.of(&List::new(values.map(|value| Item { value, die: None }).collect()))
            }
            tally => Ok(values.filter_map(|value| tally.score(&value)).sum::<i64>().into()),
        }
    }

    /// Forgets what `demand` does not ask for.
    #[inline]
    pub(in crate::odds) fn project(&mut self, atom: Atom, demand: &Demand) -> Atom {
        match demand {
            Demand::Nothing => Atom::ZERO,
            Demand::Classes(_) | Demand::Whole => atom,
            _ if atom.inline().is_some() => atom,
            _ => self.project_object(atom, demand),
        }
    }

    fn project_object(&mut self, atom: Atom, demand: &Demand) -> Atom {
        match (self.object(atom), demand) {
            (Some(Object::Summary(answers)), Demand::Summary(queries)) if answers.len() == queries.len() => {
                atom
            }
            (Some(Object::Summary(_) | Object::List(_)), _) => self.meet(atom, demand, |_, query| query),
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

    /// What to ask of a list in order to know `query` of it after `step`.
    pub(in crate::odds) fn query_before(&mut self, step: Step, query: QueryId) -> QueryId {
        if matches!(step, Step::Sort(_)) {
            return query;
        }
        let mut query = self.query(query).clone();
        query.steps.insert(0, step);
        self.query_id(query)
    }

    /// What `demand` asks of the list `atom` after `step`.
    pub(in crate::odds) fn view(&mut self, atom: Atom, step: Step, demand: &Demand) -> Result<Atom> {
        Ok(match demand {
            Demand::Nothing => Atom::ZERO,
            Demand::Classes(_) | Demand::Whole => {
                let mut elements = self.elements(atom)?;
                self.take_steps(&mut elements, &[step]);
                self.list(elements)
            }
            _ => self.meet(atom, demand, |atoms, query| atoms.query_before(step, query)),
        })
    }
}
