//! Whole programs, from a file or pasted: which language each is in, and the odds of an AnyDice one.

use std::sync::Arc;

use super::scope::Scope;
use crate::anydice;
use crate::distribution::Progress;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Program, Word};
use crate::limits::Limits;
use crate::reply::Reply;
use crate::source::{Origin, Source};
use crate::syntax::{dice_language, shell};

/// A file for `run`.
pub(super) enum Runnable {
    Script(Arc<Source>),
    DiceLanguage(Program),
    AnyDice(Arc<Source>),
}

/// Whether a text is an AnyDice program. A row of a table may look like a line of one.
pub(crate) fn is_anydice(text: &str) -> bool {
    let defines =
        |line: &str| line.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("define"));
    anydice::is_program(text) && !text.lines().any(defines)
}

impl Scope<'_> {
    /// `words` are a path, then any inputs.
    pub(super) fn runnable(&self, words: &[Word]) -> Result<Runnable> {
        let files = self.files("run")?;
        let (path, inputs) =
            words.split_first().ok_or_else(|| Error::new(Code::Arguments, "`run` needs a file"))?;
        let text = files.read(&path.text).map_err(|error| match inputs.first() {
            Some(next) if !next.text.contains('=') => {
                error.with_help("put a path with spaces in double quotes")
            }
            _ => error,
        })?;
        let ends_in = |extension| path.text.to_ascii_lowercase().ends_with(extension);
        let source = Source::new(Origin::File(path.text.clone()), text);
        let has_extension = anydice::has_extension(&path.text);
        match inputs.first() {
            _ if !has_extension && (ends_in(".dice") || dice_language::is_program(&source.text)) => {
                dice_language::compile(&source, inputs).map(Runnable::DiceLanguage)
            }
            Some(input) => Err(Error::new(
                Code::Arguments,
                format!("a script takes no inputs, such as `{}`", excerpt(&input.text)),
            )
            .with_help("bind a variable with `let` before running it")),
            None if has_extension || (!ends_in(".roll") && is_anydice(&source.text)) => {
                Ok(Runnable::AnyDice(source))
            }
            None => Ok(Runnable::Script(source)),
        }
    }

    /// A file that stands where a value is wanted.
    pub(super) fn file_as_program(&self, words: &[Word]) -> Result<Program> {
        match self.runnable(words)? {
            Runnable::Script(source) => shell::script(&source, self.script_options(), self),
            Runnable::DiceLanguage(program) => Ok(program),
            Runnable::AnyDice(source) => anydice::first_output(&source, &self.timed_budget()),
        }
    }

    pub(super) fn anydice_outputs(
        &self,
        source: &Arc<Source>,
        progress: &mut dyn FnMut(Progress<'_>),
    ) -> Result<Reply> {
        if self.settings.limits == Limits::Chat {
            return Err(Error::new(Code::Forbidden, "AnyDice programs are refused under the chat limits"));
        }
        let outputs = anydice::outputs(source, self.settings.accuracy, &self.timed_budget(), progress)?;
        Ok(Reply::outputs(outputs, self.settings.layout))
    }
}
