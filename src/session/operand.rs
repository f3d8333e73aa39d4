//! Rolling the operands of housekeeping verbs, such as the `2d6` of `counter hp 2d6`.

use std::sync::Arc;

use indexmap::IndexMap;

use super::stage::Stage;
use super::verbs::meddling_verb;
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

/// How deep verbs may stand in the operands of other verbs.
pub(super) const DEEPEST_OPERAND: usize = 2;

/// Local variables by name.
type Locals = [(String, Value)];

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
        let (source, locals) = (&site.program.source, named_locals(site, span));
        let procedure = as_procedure(&format!("({})", source.slice(span)), &locals);
        let rolled = self.compile_operand(&procedure).and_then(|operand| {
            self.refuse_unseen_meddling(&operand, site)?;
            self.run_with(&operand, &locals, Use::Value, site)
        });
        rolled.map_err(|error| error.moved_to(source, span))
    }

    /// `import` leaves out a procedure that meddles, but cannot see into raw words. So those may meddle only where
    /// the user has written them, and not in a procedure or within another operand.
    fn refuse_unseen_meddling(&self, operand: &Program, site: &Site<'_>) -> Result<()> {
        let may_be_imported = matches!(site.program.source.origin, Origin::Procedure(_))
            || self.operand_budgets.len() < DEEPEST_OPERAND;
        let Some(verb) = meddling_verb(operand).filter(|_| may_be_imported) else { return Ok(()) };
        Err(Error::new(Code::Forbidden, format!("`{verb}` is refused within the words of another verb"))
            .with_help("give it a statement of its own, and name any value with `let`"))
    }

    /// The roll of an expression that is no part of the site's program, with these as its local variables.
    pub(super) fn roll_text(&mut self, text: &str, locals: &Locals, site: &Site<'_>) -> Result<Roll> {
        self.run_text(&format!("({text})"), locals, Use::Value, site)
    }

    /// What such a statement prints.
    pub(super) fn printed_by(&mut self, text: &str, locals: &Locals, site: &Site<'_>) -> Result<Styled> {
        self.run_text(text, locals, Use::Text, site).map(|roll| roll.text)
    }

    fn run_text(&mut self, text: &str, locals: &Locals, usage: Use, site: &Site<'_>) -> Result<Roll> {
        let procedure = as_procedure(text, locals);
        let rolled = self.compile_operand(&procedure).and_then(|it| self.run_with(&it, locals, usage, site));
        // Nobody typed the text round the expression, so an error there is shown at the statement.
        rolled.map_err(|error| match error.place() {
            Some(place) if Arc::ptr_eq(&place.source, &procedure) => {
                error.moved_to(&site.program.source, site.program.span(site.program.root))
            }
            _ => error,
        })
    }

    fn compile_operand(&mut self, procedure: &Arc<Source>) -> Result<Arc<Program>> {
        let options = shell::Options { reading: Reading::Total, ..self.scope.options() };
        let program = shell::procedure(procedure, options, Some(&self.scope))?;
        check::statement(program, Want::Whole, &mut self.scope).map(Arc::new)
    }

    fn run_with(
        &mut self,
        program: &Arc<Program>,
        locals: &Locals,
        usage: Use,
        site: &Site<'_>,
    ) -> Result<Roll> {
        let mut slots = vec![None; program.slots.len()];
        for (parameter, (_, value)) in program.parameters.iter().zip(locals) {
            slots[parameter.slot.index()] = Some(value.clone());
        }
        self.run(program, program.root, &slots, usage, site)
    }
}

/// The source of a procedure whose body is `text`, and whose parameters are the `locals`.
fn as_procedure(text: &str, locals: &Locals) -> Arc<Source> {
    let names = Vec::from_iter(locals.iter().map(|(name, _)| name.as_str())).join(", ");
    Source::new(Origin::Typed, format!("define operand({names}) {text}"))
}

/// The local variables that a verb's word at `place` can name, with their values.
pub(super) fn named_locals(site: &Site<'_>, place: Span) -> Vec<(String, Value)> {
    let value =
        |(name, slot): (&Name, Slot)| Some((name.key().to_owned(), site.locals.get(slot.index())?.clone()?));
    let innermost: IndexMap<_, _> = site.program.locals_at(place).into_iter().filter_map(value).collect();
    innermost.into_iter().collect()
}
