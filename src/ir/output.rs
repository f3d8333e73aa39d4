//! What a program prints. None of it changes a value, so the odds ignore it.

use super::NodeId;
use crate::name::Name;
use crate::reply::Role;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MarkId(pub(super) u32);

impl MarkId {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Print {
    pub(crate) value: NodeId,
    pub(crate) audience: Audience,
    /// The line to print, filled in once `value` is known.
    pub(crate) layout: Vec<Piece>,
}

/// Where a statement has to stand in order to print.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Audience {
    /// On a line of its own.
    OwnLine,
    /// There, or in a body directly after a message: `sum` and `count`.
    AfterMessage,
    /// Anywhere but in an operand: a text statement.
    Message,
    /// `roll` as a statement. It has no layout, but makes its operand print even in a body.
    Roll,
    /// `roll .name`: on a line of its own, unless the call has printed that value itself.
    UnlessPrinted,
    /// On a line of its own, if the operand printed nothing: a block at the prompt.
    IfSilent,
    /// The same, but only for a person: a call at the prompt, which a script may make just for its effects.
    PersonIfSilent,
    /// Anywhere if the operand changed something stored, and otherwise on a line of its own.
    Change,
    /// The layout is a comment, which goes after whatever the operand printed.
    Comment,
}

#[derive(Clone, Debug)]
pub(crate) enum Piece {
    Text(Role, std::borrow::Cow<'static, str>),
    Constant(crate::value::Value),
    /// The printed value as it is: `[4, 5]`.
    Result,
    /// Its total: `9`.
    ResultTotal,
    /// It as a verdict: `success` for true, `failure` for false, a text as it is.
    Verdict,
    /// A marked value as it is. This and the next two print `…` for a node that was skipped.
    Value(MarkId),
    Total(MarkId),
    /// A marked [`Pool`](super::Pool), with its dropped, exploded and successful dice.
    Dice(MarkId, DiceStyle),
    /// The pieces that stand for a marked group's entries, each struck out or starred as its
    /// entry was, with commas between them.
    Entries(MarkId, Vec<Vec<Piece>>),
    /// A marked call, as the working that it would have printed or else as the dice that it rolled.
    /// It has the name to show with those.
    Call(MarkId, String),
    /// The first pieces if they show any dice, or else the second.
    IfRolled(Vec<Piece>, Vec<Piece>),
    /// For a person, the totals of a set such as `2d6+3` under both of its readings.
    SetTotals,
    /// The variable that a `save` assigned. It has this name, unless that was found through a creature.
    Saved(Name),
    /// The report of a stored change, or else this variable's new value.
    Updated(Name),
    /// The roll's `# comment`.
    Comment(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DiceStyle {
    /// `(d6: 4 + 5)`
    Added,
    /// `(d6: 4, 5)`, for dice that are counted or compared.
    Listed,
}

impl Piece {
    pub(crate) fn plain(text: &'static str) -> Self {
        Self::Text(Role::Plain, text.into())
    }

    /// The mark that it shows.
    pub(crate) fn mark(&self) -> Option<MarkId> {
        match self {
            Self::Value(mark) | Self::Total(mark) => Some(*mark),
            Self::Dice(mark, _) | Self::Entries(mark, _) | Self::Call(mark, _) => Some(*mark),
            _ => None,
        }
    }

    /// Visits each piece of a layout that shows a mark, however deep it lies.
    pub(crate) fn for_each_marked(layout: &[Self], visit: &mut dyn FnMut(&Self, MarkId)) {
        for piece in layout {
            if let Some(mark) = piece.mark() {
                visit(piece, mark);
            }
            match piece {
                Self::Entries(_, entries) => {
                    entries.iter().for_each(|entry| Self::for_each_marked(entry, visit))
                }
                Self::IfRolled(working, _) => Self::for_each_marked(working, visit),
                _ => {}
            }
        }
    }

    pub(crate) fn is_text(&self, text: &str) -> bool {
        matches!(self, Self::Text(_, own) if own == text)
    }
}
