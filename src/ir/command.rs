//! Statements that the session carries out for a running program.

use super::{Node, NodeId};
use crate::name::Name;
use crate::source::Span;

/// How `3d10+7` is read: the `modifier` setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) enum Reading {
    #[default]
    Each,
    Total,
}

impl Reading {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Each => "each",
            Self::Total => "total",
        }
    }

    pub(crate) fn parse(word: &str) -> Option<Self> {
        [Self::Each, Self::Total].into_iter().find(|reading| reading.name().eq_ignore_ascii_case(word))
    }
}

/// How long a variable lasts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lifetime {
    Run,
    Persistent,
    /// As long as it did before: the variable changes where it lives.
    Unchanged,
}

#[derive(Clone, Debug)]
pub(crate) enum Command {
    Define(Definition),
    /// A verb, its words, and the expressions among them. The session rolls each as often as the verb needs.
    Verb(CommandVerb, Vec<Word>, Vec<NodeId>),
}

impl Node {
    /// `set modifier …` changes how the rest of a script is read.
    pub(crate) fn reading_set(&self) -> Option<Reading> {
        let Self::Command(command) = self else { return None };
        let Command::Verb(CommandVerb("set"), words, _) = &**command else { return None };
        let [name, value] = &words[..] else { return None };
        Reading::parse(&value.text).filter(|_| name.text.eq_ignore_ascii_case("modifier"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Definition {
    pub(crate) name: Name,
    /// The whole `define` statement, as typed.
    pub(crate) source: String,
    pub(crate) reading: Reading,
}

/// A verb whose operands are raw words, by its usual spelling. Only the session knows what it does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct CommandVerb(pub(crate) &'static str);

/// A raw word, without its quotes if it had any.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Word {
    pub(crate) text: String,
    pub(crate) span: Span,
}
