//! What a statement answers, before it is put into an output format.

mod figure;
mod format;
mod note;
mod styled;
mod thrown;

pub(crate) use figure::trimmed;
pub use format::Format;
pub(crate) use note::{Note, Topic};
pub(crate) use styled::{Role, Styled};
pub(crate) use thrown::Thrown;

use crate::distribution::{Contest, Layout, Odds, Sweep, Versus, View};
use crate::error::Error;
use crate::value::Value;

/// The answer to one statement.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Reply {
    /// A value, and what the statement printed.
    Result(Roll),
    /// What a statement without a value printed, which may be nothing.
    Message(Message),
    /// The answer to `odds` or `simulate`.
    Odds(Odds),
    /// The answer to `odds A vs B`.
    Comparison(Versus),
    /// The answer to `odds X for n in 1..5`.
    Sweep(Sweep),
    /// The titled outputs of an AnyDice program that has several.
    Outputs(Vec<Odds>),
    /// The statement failed, and changed nothing.
    Error(Error),
}

impl Reply {
    /// A text for which nothing was rolled.
    pub(crate) fn message(text: Styled) -> Self {
        Self::Message(Message { text, thrown: Vec::new() })
    }

    /// One roll's odds, or a comparison of several.
    pub(crate) fn versus(series: Vec<Odds>) -> Self {
        match <[Odds; 1]>::try_from(series) {
            Ok([only]) => Self::Odds(only),
            Err(several) => Self::Comparison(Versus::of_independent(several)),
        }
    }

    /// The titled outputs of one program.
    pub(crate) fn outputs(mut outputs: Vec<Odds>, layout: Layout) -> Self {
        outputs.iter_mut().for_each(|odds| odds.layout = layout);
        match <[Odds; 1]>::try_from(outputs) {
            Ok([only]) => Self::Odds(only),
            Err(several) => Self::Outputs(several),
        }
    }

    /// Which of two compared rolls wins.
    pub(crate) fn contest(&self) -> Option<Contest> {
        if let Self::Comparison(versus) = self { versus.contest } else { None }
    }

    /// The odds that it holds, if any.
    pub(crate) fn series(&self) -> &[Odds] {
        match self {
            Self::Odds(odds) => std::slice::from_ref(odds),
            Self::Comparison(versus) => versus.series(),
            Self::Sweep(sweep) => &sweep.cells,
            Self::Outputs(outputs) => outputs,
            _ => &[],
        }
    }

    pub(crate) fn series_mut(&mut self) -> &mut [Odds] {
        match self {
            Self::Odds(odds) => std::slice::from_mut(odds),
            Self::Comparison(versus) => &mut versus.series,
            Self::Sweep(sweep) => &mut sweep.cells,
            Self::Outputs(outputs) => outputs,
            _ => &mut [],
        }
    }

    /// Chooses what its bars and lines show, in place of the `view` setting that it was asked under.
    pub fn set_view(&mut self, view: View) {
        self.series_mut().iter_mut().for_each(|odds| odds.layout.view = view);
    }
}

/// A value, with its working and its dice.
#[derive(Clone, Debug)]
pub struct Roll {
    pub(crate) value: Value,
    pub(crate) text: Styled,
    /// What a person is shown in place of `text`, if that differs.
    pub(crate) for_person: Option<Styled>,
    /// The elements of every term and group that the statement rolled.
    pub(crate) thrown: Vec<Thrown>,
    pub(crate) comment: Option<String>,
}

impl Roll {
    /// The text for a terminal or the browser.
    pub(crate) fn text_for_person(&self) -> &Styled {
        self.for_person.as_ref().unwrap_or(&self.text)
    }

    /// The statement's value.
    pub fn value(&self) -> &Value {
        &self.value
    }

    /// Every die that the statement rolled, in order.
    pub fn dice(&self) -> impl Iterator<Item = RolledDie<'_>> {
        self.thrown.iter().filter(|thrown| thrown.is_fresh).map(RolledDie)
    }

    /// The `# comment` after the roll.
    pub fn comment(&self) -> Option<&str> {
        self.comment.as_deref()
    }
}

/// One die of a [`Roll`].
#[derive(Clone, Copy, Debug)]
pub struct RolledDie<'a>(pub(crate) &'a Thrown);

impl RolledDie<'_> {
    /// Its kind, such as `d6`.
    pub fn kind(&self) -> String {
        self.0.die.as_ref().map(|die| die.faces.to_string()).unwrap_or_default()
    }

    /// What it shows, after any modifier that changed it.
    pub fn face(&self) -> &Value {
        &self.0.value
    }

    /// Whether it was neither dropped nor rerolled away.
    pub fn is_kept(&self) -> bool {
        self.0.is_kept
    }
}

/// Text without a value, such as help or a list of names.
#[derive(Clone, Debug, Default)]
pub struct Message {
    pub(crate) text: Styled,
    /// What was rolled on the way, as for the `2d6` of `counter hp 2d6`.
    pub(crate) thrown: Vec<Thrown>,
}
