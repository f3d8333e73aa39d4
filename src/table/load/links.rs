//! Links from a row to another table.
//!
//! A link is found long before its table has a name. So a reader leaves a numbered mark in the row's
//! text, and [`resolve`](mod@super::resolve) later turns each mark into a call, or into words if it leads to no table.

use crate::table::dice::PlainDice;

/// These stand round a mark's number. Unicode sets them aside for a program's own use.
const OPEN: char = '\u{fdd0}';
const CLOSE: char = '\u{fdd1}';

/// What a link may call a table. All are in lower case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(in crate::table) enum Key {
    /// Obsidian's `^id`.
    Block(String),
    /// The heading that it stands under, as [`anchor`] spells it.
    Heading(String),
    /// The note of which it is the only table.
    Note,
    /// Foundry's or Datasworn's id.
    Id(String),
    /// Foundry's name, which outlasts the id when a table is copied.
    Name(String),
    /// The table that the link is in.
    Own,
}

#[derive(Default)]
pub(super) struct Link {
    /// The path of the note that it names, if any.
    pub(super) note: String,
    /// The keys to try, in order. There are none for a roll that is not understood.
    pub(super) keys: Vec<Key>,
    /// What a report calls it.
    pub(super) written: String,
    pub(super) purpose: Purpose,
    /// The words that its roll takes the place of. Without them, the roll follows the link's words in brackets.
    pub(super) replaces: Option<String>,
    pub(super) times: Times,
    pub(super) column: Option<String>,
    pub(super) die: Option<PlainDice>,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) enum Purpose {
    /// It is surely meant to be rolled.
    #[default]
    Roll,
    /// It may as well lead to a page of rules.
    Page,
    /// It most likely names a Foundry item or actor, so it is not reported if it leads to no table.
    Document,
}

#[derive(Default)]
pub(super) enum Times {
    #[default]
    Once,
    /// A number, or plain dice.
    Repeated(String),
    /// So many rows, of which no two are the same.
    Different(u64),
}

/// The links of all the files that are loaded together.
#[derive(Default)]
pub(super) struct Links(Vec<Link>);

impl Links {
    /// The mark to put in the text.
    pub(super) fn mark(&mut self, link: Link) -> String {
        self.0.push(link);
        format!("{OPEN}{}{CLOSE}", self.0.len() - 1)
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// The links that were marked since there were `earlier` of them.
    pub(super) fn since(&mut self, earlier: usize) -> &mut [Link] {
        &mut self.0[earlier..]
    }

    /// The words of `text`, each with the link that follows them.
    pub(super) fn split<'a>(&'a self, text: &'a str) -> impl Iterator<Item = (&'a str, Option<&'a Link>)> {
        text.split_inclusive(CLOSE).map(|piece| match piece.split_once(OPEN) {
            Some((words, number)) => {
                (words, number.trim_end_matches(CLOSE).parse().ok().and_then(|at: usize| self.0.get(at)))
            }
            None => (piece, None),
        })
    }

    /// `text` as it reads when none of its links is rolled.
    pub(super) fn words(&self, text: &str) -> String {
        let unrolled = |link: &'_ Link| link.replaces.clone().unwrap_or_default();
        self.split(text)
            .map(|(words, link)| words.to_owned() + &link.map(unrolled).unwrap_or_default())
            .collect()
    }
}

/// `text` without its marks, for a title or a header.
pub(super) fn unmarked(text: &str) -> String {
    Links::default().words(text)
}

/// A heading as a link may spell it: `#old-road` and `#Old Road` are the same.
pub(super) fn anchor(heading: &str) -> String {
    heading.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
