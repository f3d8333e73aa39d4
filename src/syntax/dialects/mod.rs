//! Other tools' dice notation, read as those tools read it: Roll20, Foundry, Avrae, and the formulas of
//! Dicelette's templates.
//!
//! They share a scanner, a grammar and the lowering of arithmetic. Each has a [`Vocabulary`] of its
//! spellings, and a [`Semantics`], which says what else its text may hold and what its modifiers do.

mod attributes;
mod avrae;
mod chat_line;
mod comment;
pub(crate) mod formula;
mod foundry;
mod lower;
mod parse;
mod recognise;
mod roll20;
mod scanner;
pub(crate) mod token;
pub(crate) mod tree;
pub(crate) mod vocabulary;

use std::sync::Arc;

pub(crate) use attributes::{Surroundings, attributes_in, expand, tables_in, variables_in};
pub(crate) use recognise::{dice_maiden, differences, readers_of};

use crate::error::{Code, Error, Result};
use crate::ir::{Builder, Callee, Macro, Node, NodeId, Slot};
use crate::limits::Limits;
use crate::name::Name;
use crate::source::{Source, Span};
use crate::value::{Comparison, Number};
use chat_line::ChatLine;
use lower::Lowering;
use scanner::Scanner;
use token::Leaf;
use tree::{Dice, Id, Modifier};
use vocabulary::{Keyword, Vocabulary};

/// A tool whose notation a line may be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Dialect {
    Roll20,
    Foundry,
    Avrae,
}

impl Dialect {
    pub(crate) const ALL: [Self; 3] = [Self::Roll20, Self::Foundry, Self::Avrae];

    /// The word that chooses it.
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Roll20 => "roll20",
            Self::Foundry => "foundry",
            Self::Avrae => "avrae",
        }
    }

    /// What a sentence calls the tool.
    pub(crate) fn tool(self) -> &'static str {
        self.semantics().vocabulary().tool
    }

    fn semantics(self) -> &'static dyn Semantics {
        match self {
            Self::Roll20 => &roll20::Roll20,
            Self::Foundry => &foundry::Foundry,
            Self::Avrae => &avrae::Avrae { advantage: None },
        }
    }

    pub(crate) fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|dialect| dialect.name().eq_ignore_ascii_case(word))
    }

    /// The dialect of a line, and its text after the dialect's name.
    pub(crate) fn of(line: &Macro) -> Option<(Self, &str)> {
        let (name, text) = line.text.split_once(' ')?;
        Some((Self::named(name)?, text))
    }
}

/// What is particular to one dialect.
trait Semantics {
    fn vocabulary(&self) -> &'static Vocabulary;

    /// Takes, skips or refuses what comes next outside a dice term.
    fn scan_token(&self, scanner: &mut Scanner<'_>) -> Result<()>;

    /// Takes what follows the `d` of a dice term.
    fn scan_sides(&self, scanner: &mut Scanner<'_>) -> Result<()> {
        scanner.sides()
    }

    /// Takes a modifier, if one follows the dice or the bracket before it.
    fn scan_modifier(&self, scanner: &mut Scanner<'_>) -> Result<bool> {
        scanner.named_modifier()
    }

    /// What `sign` means after a modifier's name, of which there may be none. `None` if it is no part of it.
    fn sign_of_modifier(&self, _: &Scanner<'_>, _: Option<Keyword>, _sign: Comparison) -> Option<Comparison> {
        None
    }

    /// Whether `text` starts with the number of a modifier.
    fn starts_number(&self, text: &str, _follows_sign: bool) -> bool {
        self.vocabulary().dice.starts_number(text)
    }

    fn dice(&self, lowering: &mut Lowering<'_>, id: Id, dice: &Dice) -> Result<NodeId>;

    /// `id` is the bracket `group` with its modifiers, of which there may be none.
    fn group(&self, lowering: &mut Lowering<'_>, id: Id, group: Id, modifiers: &[Modifier])
    -> Result<NodeId>;

    /// The value of a name that is known before anything is rolled.
    fn known(&self, _: Leaf) -> Option<Number> {
        None
    }

    /// The node that reads any other name.
    fn variable(&self, _: Leaf) -> Result<Node> {
        Err(Error::new(Code::UnknownName, "this attribute has no value"))
    }

    /// Whether `max(4d6)` is the highest die, and not their total.
    fn has_lists(&self) -> bool {
        false
    }
}

/// Lowers the line at `span` to a node that prints its working. `locals` are those of
/// [`variables_in`] that belong to the procedure around it.
///
/// A line with attributes or queries is read only when it runs, since their text is pasted into it.
pub(crate) fn compile(
    dialect: Dialect,
    source: &Arc<Source>,
    span: Span,
    limits: Limits,
    builder: &mut Builder,
    locals: &[(Name, Slot)],
) -> Result<NodeId> {
    let text = source.slice(span);
    if !attributes::has_any(dialect, text) {
        return ChatLine::new(dialect, source, limits, builder).read(span);
    }
    let parameters = locals.iter().map(|(name, _)| name.clone()).collect();
    let arguments = locals.iter().map(|&(_, slot)| builder.add(Node::Local(slot), span)).collect();
    let line = Macro { text: format!("{} {text}", dialect.name()), parameters };
    Ok(builder.add(Node::Call(Callee::Macro(Arc::new(line)), arguments), span))
}
