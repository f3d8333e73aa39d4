//! Rolling the operands of housekeeping verbs, such as the `2d6` of `counter hp 2d6`.

use std::sync::Arc;

use super::stage::Stage;
use crate::error::{Code, Error, Result};
use crate::ir::{NodeId, Program, Reading};
use crate::reply::{Role, Roll, Styled};
use crate::roller::{Roller, Site};
use crate::source::{Origin, Source, Span};
use crate::syntax::shell;
use crate::value::{Number, Value};

impl Stage<'_> {
    pub(super) fn roll_operand(
        &mut self,
        program: &Arc<Program>,
        operand: NodeId,
        locals: &[Option<Value>],
        site: &Site<'_>,
    ) -> Result<Roll> {
        // The budget is taken out while an operand is rolled, so a verb inside that operand finds none.
        let mut budget = self.operand_budget.take().ok_or_else(|| {
            Error::new(Code::Limit, "a verb that rolls its operand cannot be inside the operand of another")
        })?;
        let limits = self.scope.settings.limits;
        let rolled =
            Roller::new(self, &mut budget, limits, site.stack.clone()).roll_of(program, operand, locals);
        self.operand_budget = Some(budget);
        self.write_variables()?;
        rolled
    }

    /// An operand as a number, with its working.
    pub(super) fn roll_number(&mut self, operand: NodeId, site: &Site<'_>) -> Result<(Number, Styled)> {
        let Roll { value, text, thrown, .. } = self.roll_operand(site.program, operand, site.locals, site)?;
        let number = value.to_number().map_err(|error| site.program.blame(operand, error))?;
        let has_working = !thrown.is_empty() && !text.is_empty();
        Ok((number, if has_working { text } else { Styled::of(Role::Total, number) }))
    }

    /// The value of an expression that the scanner took as raw words. It sees the site's local variables.
    pub(super) fn evaluate(&mut self, span: Span, site: &Site<'_>) -> Result<Value> {
        let bound = site.program.slots.iter().zip(site.locals);
        let (names, values): (Vec<_>, Vec<_>) =
            bound.filter_map(|(name, value)| Some((name.as_ref()?.key(), value.as_ref()?))).unzip();
        let text = format!("define operand({}) ({})", names.join(", "), site.program.source.slice(span));
        let options = shell::Options { reading: Reading::Total, ..self.scope.options() };
        let mut roll = || {
            let program = Arc::new(shell::procedure(&Source::new(Origin::Typed, &text), options)?);
            let mut locals = vec![None; program.slots.len()];
            for (parameter, &value) in program.parameters.iter().zip(&values) {
                locals[parameter.slot.index()] = Some(value.clone());
            }
            self.roll_operand(&program, program.root, &locals, site)?.value.total()
        };
        roll().map_err(|error| error.moved_to(&site.program.source, span))
    }
}
