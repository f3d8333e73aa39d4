//! Rolling the operands of housekeeping verbs, such as the `2d6` of `counter hp 2d6`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::stage::Stage;
use crate::check::{self, Want};
use crate::error::{Code, Error, Result};
use crate::ir::{NodeId, Program, Reading, Slot};
use crate::name::Name;
use crate::reply::{Roll, Styled};
use crate::roller::{Finished, Roller, Site};
use crate::source::{Origin, Source, Span};
use crate::syntax::shell;
use crate::transcript::Reader;
use crate::value::Value;

/// What a verb does with something that it runs.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    /// It prints all that was printed, changes included.
    Text,
}

impl Stage<'_> {
    /// What the operand changes is reported before the verb's own answer.
    pub(super) fn roll_operand(&mut self, operand: NodeId, site: &Site<'_>) -> Result<Roll> {
        self.run(site.program, operand, site.locals, Use::Value, site)
    }

    fn run(
        &mut self,
        program: &Arc<Program>,
        node: NodeId,
        locals: &[Option<Value>],
        usage: Use,
        site: &Site<'_>,
    ) -> Result<Roll> {
        let mut budget = self.operand_budgets.pop().ok_or_else(|| {
            Error::new(Code::Limit, "verbs that roll their operands or start a turn nest only two deep")
        })?;
        let limits = self.scope.settings.limits;
        let finished =
            Roller::new(self, &mut budget, limits, site.stack.clone()).perform(program, node, locals);
        let rolled = finished.and_then(|Finished { value, mut transcript, .. }| {
            if usage == Use::Value
                && let Some(changes) = transcript.take_changes()
            {
                self.operands.text.new_line().append(&changes.page(Reader::Program, &mut budget)?.text);
            }
            self.operands.thrown.extend_from_slice(&transcript.dice);
            transcript.into_roll(value, &mut budget)
        });
        self.operand_budgets.push(budget);
        self.write_variables()?;
        rolled
    }

    /// The roll of an expression that the tokenizer took as raw words. It sees the site's local variables.
    pub(super) fn roll_span(&mut self, span: Span, site: &Site<'_>) -> Result<Roll> {
        let rolled = self.roll_text(site.program.source.slice(span), &named_locals(site, span), site);
        rolled.map_err(|error| error.moved_to(&site.program.source, span))
    }

    /// The roll of an expression that is no part of the site's program, with these as its local variables.
    pub(super) fn roll_text(
        &mut self,
        text: &str,
        locals: &[(String, Value)],
        site: &Site<'_>,
    ) -> Result<Roll> {
        self.run_text(&format!("({text})"), locals, Use::Value, site)
    }

    /// What such a statement prints.
    pub(super) fn printed_by(
        &mut self,
        text: &str,
        locals: &[(String, Value)],
        site: &Site<'_>,
    ) -> Result<Styled> {
        self.run_text(text, locals, Use::Text, site).map(|roll| roll.text)
    }

    fn run_text(
        &mut self,
        text: &str,
        locals: &[(String, Value)],
        usage: Use,
        site: &Site<'_>,
    ) -> Result<Roll> {
        let names = Vec::from_iter(locals.iter().map(|(name, _)| name.as_str())).join(", ");
        let options = shell::Options { reading: Reading::Total, ..self.scope.options() };
        let source = Source::new(Origin::Typed, format!("define operand({names}) {text}"));
        let mut roll = || {
            let program = shell::procedure(&source, options, Some(&self.scope))?;
            let program = Arc::new(check::statement(program, Want::Whole, &mut self.scope)?);
            let mut slots = vec![None; program.slots.len()];
            for (parameter, (_, value)) in program.parameters.iter().zip(locals) {
                slots[parameter.slot.index()] = Some(value.clone());
            }
            self.run(&program, program.root, &slots, usage, site)
        };
        // Nobody typed the text round the expression, so an error there is shown at the statement.
        roll().map_err(|error| match error.place() {
            Some(place) if Arc::ptr_eq(&place.source, &source) => {
                error.moved_to(&site.program.source, site.program.span(site.program.root))
            }
            _ => error,
        })
    }
}

/// The local variables that a verb's word at `place` can name, with their values.
pub(super) fn named_locals(site: &Site<'_>, place: Span) -> Vec<(String, Value)> {
    let value =
        |(name, slot): (&Name, Slot)| Some((name.key().to_owned(), site.locals.get(slot.index())?.clone()?));
    let innermost: BTreeMap<_, _> = site.program.locals_at(place).into_iter().filter_map(value).collect();
    innermost.into_iter().collect()
}
