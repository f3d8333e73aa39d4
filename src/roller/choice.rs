//! `best` and `worst`, which a roll decides by the odds.

use super::{Frame, Roller, cost};
use crate::distribution::Options;
use crate::error::{Result, excerpt};
use crate::ir::{Boosts, Choice};
use crate::odds::{Advice, Adviser, Goal, Question};
use crate::pool::subsets;
use crate::reply::{Role, Styled, trimmed};
use crate::transcript::Event;
use crate::value::{End, Value};

/// An adviser, with all that it took for granted.
pub(super) struct Consulted {
    adviser: Adviser,
    globals: Vec<Option<Value>>,
    boosts: Boosts,
}

impl Roller<'_> {
    pub(super) fn choice(&mut self, frame: &mut Frame<'_>, choice: &Choice) -> Result<Value> {
        let list = self.whole(frame, choice.options)?.into_list();
        let options: Vec<_> = match choice.is_subsets {
            true => subsets(&list)?.into_iter().map(Value::List).collect(),
            false => list.iter().cloned().collect(),
        };
        self.budget.spend(cost::COMMAND / 100 + cost::ELEMENT * options.len() as u64)?;
        let Advice { taken, means, are_chances } = self.advice(frame, choice, &options)?;
        frame.locals[choice.slot.index()] = Some(options[taken].clone());
        if self.is_recording {
            let options =
                Options::new(choice.name.to_string(), options, means, taken, choice.end, are_chances);
            self.say(Event::Chosen, announcement(&options, choice.end))?;
        }
        self.scoped(|roller| roller.whole(frame, choice.body))
    }

    fn advice(&mut self, frame: &Frame<'_>, choice: &Choice, options: &[Value]) -> Result<Advice> {
        let mut memo = self.recall(frame.program, choice.body)?;
        let (locals, boosts) = (&frame.locals[..], self.boosting.boosts);
        // The means depend on a creature's variables too, which are not among the inputs.
        let inputs = memo.inputs.as_ref().map(|(slots, globals)| {
            (slots, globals.iter().map(|global| self.host.global(global).ok()).collect::<Vec<_>>())
        });
        let inputs = inputs.filter(|(_, globals)| {
            !locals.iter().chain(globals).flatten().chain(options).any(Value::has_creature)
        });
        let earlier =
            memo.consulted.take().zip(inputs.as_ref()).and_then(|(mut earlier, (slots, globals))| {
                let is_alike = earlier.globals == *globals && earlier.boosts == boosts;
                (is_alike && earlier.adviser.suits(locals, slots, options)).then_some(earlier.adviser)
            });
        let adviser = match earlier {
            Some(adviser) => adviser,
            None => {
                let (program, stack) = (frame.program, &self.stack.to_values());
                let question = Question {
                    program,
                    root: choice.body,
                    locals,
                    stack,
                    limits: self.limits,
                    goal: Goal::Totals,
                };
                Adviser::new(&question, (choice.slot, boosts), options, self.host, self.budget)?
            }
        };
        let (advice, adviser) = adviser.advise(locals, options, choice.end, self.budget)?;
        memo.consulted = inputs.map(|(_, globals)| Consulted { adviser, globals, boosts });
        self.remember(frame.program, choice.body, memo);
        Ok(advice)
    }
}

/// `best sides = 12 (mean 13; next 6, mean 7)`
fn announcement(options: &Options, end: End) -> Styled {
    let mean = |mean: f64| match options.are_chances {
        true => format!("{}%", trimmed(100.0 * mean, 2)),
        false => format!("mean {}", trimmed(mean, 4)),
    };
    let next = options
        .ranked
        .get(1)
        .map(|(option, own)| format!("; next {}, {}", excerpt(&option.to_string()), mean(*own)));
    let mut said = Styled::of(Role::Plain, if end == End::Highest { "best " } else { "worst " });
    said.push(Role::Name, &options.name).plain(" = ").push(Role::Total, options.taken());
    said.push(Role::Faint, format_args!(" ({}{})", mean(options.ranked[0].1), next.unwrap_or_default()));
    said
}
