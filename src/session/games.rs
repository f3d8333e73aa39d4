//! The built-in games, which are written in the shell's own language.

use crate::ir::{Definition, Reading};
use crate::name::Name;

/// Paragraphs of one comment line, which `help games` shows, and one `define`.
const GAMES: &str = include_str!("games.roll");

pub(super) struct Game {
    pub(super) summary: &'static str,
    /// The name with its parameters.
    pub(super) signature: &'static str,
    source: &'static str,
}

impl Game {
    fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }
}

pub(super) fn all() -> impl Iterator<Item = Game> {
    GAMES.split("\n# ").skip(1).filter_map(|paragraph| {
        let (summary, source) = paragraph.split_once('\n')?;
        let header = source.strip_prefix("define ")?;
        Some(Game {
            summary: summary.trim_end(),
            signature: &header[..=header.find(')')?],
            source: source.trim_end(),
        })
    })
}

pub(super) fn names() -> impl Iterator<Item = &'static str> {
    all().map(|game| game.name())
}

pub(super) fn definition(name: &Name) -> Option<Definition> {
    let game = all().find(|game| game.name() == name.key())?;
    Some(Definition { name: name.clone(), source: game.source.to_owned(), reading: Reading::Each })
}

pub(super) fn holds(source: &str) -> bool {
    all().any(|game| game.source == source)
}
