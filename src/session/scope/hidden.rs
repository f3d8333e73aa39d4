//! A variable of this run that hides a statistic of the active character, as `let strength = 20` does. What follows
//! from that statistic could be meant with either value, so it is refused.

use super::Scope;
use crate::error::{Code, Error, Result};
use crate::ir::Program;
use crate::name::Name;
use crate::session::sheets;
use crate::store::Draft;
use crate::value::Value;

impl Scope<'_> {
    /// The statistic that `read` finds on a sheet.
    pub(super) fn statistic(&self, read: impl Fn(&Draft) -> Result<Option<Value>>) -> Result<Option<Value>> {
        let Some(value) = read(&self.draft)? else { return Ok(None) };
        self.refuse_if_hidden(|supposed| read(supposed).is_ok_and(|other| other.as_ref() != Some(&value)))?;
        Ok(Some(value))
    }

    /// Checks a `roll` of a sheet, which has the statistics in it as constants. `read` finds it on another sheet.
    pub(super) fn sheet_roll(
        &self,
        roll: Program,
        read: impl Fn(&Draft) -> Option<Program>,
    ) -> Result<Program> {
        let constants = |it: &Program| Vec::from_iter(it.ids().filter_map(|id| it.as_constant(id).cloned()));
        self.refuse_if_hidden(|supposed| {
            read(supposed).is_some_and(|other| constants(&other) != constants(&roll))
        })?;
        Ok(roll)
    }

    /// `differs` tells whether a sheet with a variable's value in the place of its statistic gives something else.
    fn refuse_if_hidden(&self, differs: impl Fn(&Draft) -> bool) -> Result<()> {
        let Some(active) = self.active_character() else { return Ok(()) };
        for name in sheets::statistics_of(&self.draft, active).iter().map(|key| Name::new(key)) {
            let Some(number) = self.session_variable(&name).and_then(Value::scalar_number) else { continue };
            let mut supposed = self.draft.clone();
            sheets::suppose(&mut supposed, &name, number)?;
            if differs(&supposed) {
                let cause = format!("this follows from {active}'s {name}, and not from the variable ${name}");
                return Err(Error::new(Code::Ambiguous, cause).with_help(format!(
                    "`forget ${name}` leaves only the sheet's; `character set {name}={number}` changes that, and `odds … for {name} in [{number}]` tries it"
                )));
            }
        }
        Ok(())
    }
}
