//! The stored thing that a value is, or seems to be, after it has been passed on.

use crate::name::Name;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Origin {
    #[default]
    None,
    /// A draw from it has to spend this deck.
    Deck(Name),
    /// It is this deck in some branches, but not in all.
    SometimesDeck(Name),
    /// A parameter that was given this group of monsters reads its name, and so drops the fallen.
    Group(Name),
    /// A parameter that was given a counter or a named record, which a change would only seem to reach.
    Copy,
}

impl Origin {
    /// Of a value that may be either.
    pub(super) fn join(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            (Self::Deck(deck) | Self::SometimesDeck(deck), _)
            | (_, Self::Deck(deck) | Self::SometimesDeck(deck)) => Self::SometimesDeck(deck.clone()),
            _ => Self::None,
        }
    }

    pub(super) fn deck(&self) -> Option<&Name> {
        if let Self::Deck(name) = self { Some(name) } else { None }
    }
}
