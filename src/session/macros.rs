//! Lines in other tools' notation, whose attributes are our variables and whose queries ask the user.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::scope::Scope;
use super::{Listener, sheets};
use crate::check::{self, Want};
use crate::error::Result;
use crate::ir::{Global, Macro, Names, Program};
use crate::name::Name;
use crate::syntax::dialects::{self, Surroundings};
use crate::value::Value;

/// What the user has answered during one statement, by question, so that each is asked once.
pub(super) type Answers = FxHashMap<String, Option<String>>;

struct MacroSurroundings<'s, 'a, 'l> {
    scope: &'s mut Scope<'a>,
    listener: Option<&'l mut dyn Listener>,
}

impl Scope<'_> {
    /// Reads the line with the values that its attributes have now. Without a `listener`, a query
    /// that has not been answered takes its default.
    pub(super) fn expand(
        &mut self,
        line: &Macro,
        listener: Option<&mut dyn Listener>,
    ) -> Result<Arc<Program>> {
        let program =
            dialects::expand(line, self.settings.limits, &mut MacroSurroundings { scope: self, listener })?;
        check::statement(program, Want::Whole, self).map(Arc::new)
    }
}

impl Surroundings for MacroSurroundings<'_, '_, '_> {
    fn variable(&mut self, name: &Name) -> Option<Value> {
        self.scope.global(&Global::Variable(name.clone())).ok()
    }

    fn is_statistic(&self, name: &Name) -> bool {
        self.scope.session_variable(name).is_none()
            && matches!(self.scope.persistent(name), Ok(None))
            && matches!(sheets::variable(&self.scope.draft, name), Ok(Some(_)))
    }

    fn is_creature(&self, name: &Name) -> bool {
        self.scope.is_creature(name)
    }

    fn ask(&mut self, question: &str) -> Result<Option<String>> {
        if let Some(listener) = self.listener.as_mut().filter(|_| !self.scope.answers.contains_key(question))
        {
            let answer = listener.ask(question);
            self.scope.budget().look()?;
            self.scope.answers.insert(question.to_owned(), answer);
        }
        Ok(self.scope.answers.get(question).cloned().flatten())
    }
}
