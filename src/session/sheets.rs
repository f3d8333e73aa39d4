//! What the verbs of templates and characters get from the statement that runs them.

use serde_json::Value as Json;

use super::stage::Stage;
use crate::budget::Budget;
use crate::error::Result;
use crate::host::files::Files;

use crate::name::Name;
use crate::random::Dice;
use crate::reply::Styled;
use crate::roller::{Host, Site};
use crate::sheet::verbs::{Sheets, Statement};
pub(super) use crate::sheet::verbs::{
    activate, active_key, check, completions, export, names, procedure, refuse_if_taken, statistic,
    statistics_of, suppose, variable, while_active,
};
use crate::source::Span;
use crate::store::Draft;
use crate::value::Value;

impl Stage<'_> {
    pub(super) fn sheets(&mut self) -> Sheets<'_> {
        Sheets { statement: self }
    }
}

impl Statement for Stage<'_> {
    fn draft(&self) -> &Draft {
        &self.scope.draft
    }

    fn draft_mut(&mut self) -> &mut Draft {
        &mut self.scope.draft
    }

    fn activate(&mut self, character: Option<&str>) {
        if active_key(&self.scope.draft).as_deref() != character {
            activate(&mut self.scope.draft, character);
            self.scope.forget_lookups();
        }
    }

    fn all_names(&self) -> Vec<String> {
        self.scope.all_names()
    }

    fn files(&self, verb: &str) -> Result<&Files> {
        self.scope.files(verb)
    }

    fn own_names(&self, character: &Name) -> Json {
        self.entries_below(character)
    }

    fn left_behind(&self, character: &Name) -> Styled {
        self.left_behind_by(character)
    }

    fn take_own_names(&mut self, names: &Json, from: &Name, to: &Name) -> Result<Styled> {
        self.import_own_names(names, from, to)
    }

    fn budget(&self) -> Budget {
        self.scope.budget()
    }

    fn dice(&mut self) -> &mut Dice {
        Host::dice(self)
    }

    fn ask(&mut self, prompt: &str) -> Option<String> {
        self.listener.ask(prompt)
    }

    fn evaluate(&mut self, span: Span, site: &Site<'_>) -> Result<Value> {
        self.roll_span(span, site)?.value.total()
    }
}
