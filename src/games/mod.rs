//! The built-in games, which are written in the shell's own language, with their cards and sheets.
//!
//! Nothing here is parsed until it is called.

mod cards;

pub(crate) use cards::{has_high_aces, variable, variable_names};

use crate::ir::{Definition, Program, Reading};
use crate::name::Name;

/// After its title, each file is paragraphs of one comment line, which `help games` shows, and one `define`.
/// Odds list texts in the order written, so a game writes its verdicts from best to worst, or the reverse.
const FAMILIES: [&str; 8] = [
    include_str!("dnd.roll"),
    include_str!("d20.roll"),
    include_str!("percentile.roll"),
    include_str!("totals.roll"),
    include_str!("d6_pools.roll"),
    include_str!("d10_pools.roll"),
    include_str!("year_zero.roll"),
    include_str!("symbols.roll"),
];

/// The built-in templates of character sheets: each name, with its JSON.
pub(crate) const TEMPLATES: [(&str, &str); 1] = [("dnd5e", include_str!("dnd5e.json"))];

/// Parameters that refuse dice, as in `.savage.trait(d8)`, because the game rolls the dice that they describe.
/// Others, such as a bonus or a number of shots, may well be rolled.
const NUMBERS: [&str; 22] = [
    "sides",
    "count",
    "dice",
    "rolled",
    "kept",
    "skill",
    "stat",
    "base",
    "gear",
    "hunger",
    "stress",
    "accuracy",
    "ability",
    "proficiency",
    "difficulty",
    "challenge",
    "boost",
    "setback",
    "force",
    "characteristic",
    "edge",
    "boon",
];

pub(crate) struct Game {
    pub(crate) summary: &'static str,
    /// The name with its parameters.
    pub(crate) signature: &'static str,
    source: &'static str,
}

impl Game {
    fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }
}

/// Those for users to call. A name such as `dnd._bonus` is a helper that other games call.
pub(crate) fn all() -> impl Iterator<Item = Game> {
    with_helpers().filter(|game| !game.name().contains("._"))
}

fn with_helpers() -> impl Iterator<Item = Game> {
    FAMILIES.iter().flat_map(|family| family.split("\n# ").skip(1)).filter_map(|paragraph| {
        let (summary, source) = paragraph.split_once('\n')?;
        let header = source.strip_prefix("define ")?;
        Some(Game {
            summary: summary.trim_end(),
            signature: &header[..=header.find(')')?],
            source: source.trim_end(),
        })
    })
}

pub(crate) fn names() -> impl Iterator<Item = &'static str> {
    all().map(|game| game.name())
}

pub(crate) fn definition(name: &Name) -> Option<Definition> {
    // Every bare word of a statement is looked up here, and only a name with a dot can be a game's.
    if !name.key().contains('.') {
        return None;
    }
    let game = with_helpers().find(|game| game.name() == name.key())?;
    Some(Definition { name: name.clone(), source: game.source.to_owned(), reading: Reading::Each })
}

/// The game that saves this variable, for another of its procedures to read.
pub(crate) fn saver_of(variable: &Name) -> Option<&'static str> {
    let saving = format!(" save {} ", variable.key());
    all().find(|game| game.source.contains(&saving)).map(|game| game.name())
}

/// Makes a game's program refuse dice where it wants a number.
pub(crate) fn refusing_dice(mut program: Program) -> Program {
    program.refuse_dice_for(&NUMBERS, &["bonus", "modifier"]);
    program
}
