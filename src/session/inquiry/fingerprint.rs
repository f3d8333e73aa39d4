//! What the answer to a whole text depends on, so that it can be kept for next time.

use std::fmt::Write;

use super::whole::{Whole, apply_settings};
use crate::error::Result;
use crate::ir::{FixedNames, Inquiry, Node, NodeId, PoolSource, Program, SweepValues};
use crate::limits;
use crate::session::{Session, is_anydice};
use crate::source::{Origin, Source};

impl Session {
    /// Everything that [`Self::answer_whole`] depends on, as a text. `None` if it rolls real dice.
    pub(crate) fn fingerprint(&mut self, text: &str) -> Result<Option<String>> {
        limits::check_file("the program", text.len())?;
        let mut scope = self.scope();
        let rest = apply_settings(text, &mut scope.settings)?;
        let mut print = format!("{:?} {:?}", scope.settings.accuracy, scope.settings.limits);
        if is_anydice(&rest) {
            return Ok(Some(format!("{print}\nAnyDice {text:?}")));
        }
        let Whole { program, inquiry, .. } = Whole::read(&scope, &Source::new(Origin::Typed, rest))?;
        if inquiry.as_ref().is_some_and(|inquiry| rolls_before_asking(&program, inquiry)) {
            return Ok(None);
        }
        let parts: Vec<_> = match &inquiry {
            Some(inquiry) => inquiry.clone().parts_mut().map(|part| *part).collect(),
            None => vec![program.root],
        };
        let _ = write!(print, "\n{text:?}");
        for part in parts {
            let (program, names) = &mut FixedNames::of(&program, part, [].iter(), &mut scope)?;
            program.walk(part, names, &mut |program, id, names| {
                // A character's statistics are constants in its rolls, and a set shows in its pool.
                let globals: Vec<_> =
                    program.globals_read(id).iter().map(|it| names.global(it).ok()).collect();
                let holding = program[id].variable().map(|name| names.holding(name));
                let _ = write!(print, " {:?} {globals:?} {holding:?}", program[id]);
                if id == program.root {
                    let _ = write!(print, "\n{:?}", program.source.text);
                }
                Ok(())
            })?;
        }
        Ok(Some(print))
    }
}

/// Whether it is a simulation, or a sweep whose values may be rolled.
fn rolls_before_asking(program: &Program, inquiry: &Inquiry) -> bool {
    let parts = inquiry.sweep.iter().flat_map(|variable| match variable.values {
        SweepValues::Range(first, last) => [first, last],
        SweepValues::List(list) => [list, list],
    });
    let may_roll = |id: NodeId| match &program[id] {
        Node::Pool(pool) => matches!(pool.source, PoolSource::Dice { .. }) || !pool.modifiers.is_empty(),
        node => matches!(node, Node::Call(..) | Node::Deal(..)),
    };
    inquiry.trials.is_some() || parts.flat_map(|part| program.descendants(part)).any(may_roll)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_follows_what_a_procedure_reads_of_a_creature() {
        let mut session = Session::in_memory();
        let mut after = |change: &str| {
            session.run(change);
            session.fingerprint("dnd.hit(ogre, 1d20, 1d6)").unwrap().unwrap()
        };
        let first = after("init add ogre 5 hp 9 ac 11; init add rat 3 ac 9");
        assert_eq!(after("rat.ac += 1"), first);
        assert_ne!(after("ogre.ac += 1"), first);
    }
}
