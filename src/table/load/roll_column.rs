//! Tells a roll column from the other numbers of a grid, such as counts, prices and levels.

use super::records::Record;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, are_disjoint, is_dashes, is_long, is_roll_column, joins};
use crate::table::weights::{self, header_words};

/// A header that says "roll" has one of these, and otherwise only [`PLAIN_WORDS`]: `Die roll`, but not `Hit dice`.
const ROLL_WORDS: &str = "roll rolls rolled die dice d";
/// Words that do not say what a column holds.
const PLAIN_WORDS: &str = "result total range face faces min max from to low high start end floor ceiling";
/// Headers of a column that may count up like a roll, but is none.
const RESULT_WORDS: &str =
    "level lvl cr xp year score weight hd hp qty quantity count amount price cost appearing";

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|own| own.eq_ignore_ascii_case(word))
}

fn says_roll(header: &str) -> bool {
    let mut telling = header_words(header).filter(|word| !is_among(PLAIN_WORDS, word)).peekable();
    telling.peek().is_some() && telling.all(|word| is_among(ROLL_WORDS, word))
}

/// What a column is for, from the surest roll column down.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum ColumnRole {
    /// Its header says that it is rolled.
    HeadedRoll,
    /// Its numbers show that it is rolled.
    Roll,
    /// It has ranges that join up, but so few that they may be amounts.
    Unclear,
    Result,
}

pub(super) struct Column<'a> {
    pub(super) header: &'a str,
    /// Those of its cells that are faces.
    pub(super) faces: Vec<FaceRange>,
    /// How many of its cells are something else.
    words: usize,
    /// Whether no column stands to its left.
    is_in_front: bool,
}

impl<'a> Column<'a> {
    pub(super) fn new(header: Option<&'a Record>, rows: &[&Record], at: usize) -> Self {
        let (mut faces, mut words) = (Vec::new(), 0);
        for row in rows.iter().filter(|row| !row.cell(at).is_empty() && !is_dashes(row.cell(at))) {
            match row.faces(at) {
                Some(own) => faces.extend(own),
                None => words += 1,
            }
        }
        let is_in_front = rows.iter().all(|row| (0..at).all(|before| row.cell(before).is_empty()));
        Self { header: header.map_or("", |header| header.cell(at)), faces, words, is_in_front }
    }

    pub(super) fn role(&self) -> ColumnRole {
        let headed_if = |is_roll| if is_roll { ColumnRole::HeadedRoll } else { ColumnRole::Result };
        let Some(ends) = self.ends() else { return ColumnRole::Result };
        if let Some(die) = self.die() {
            // Otherwise the die is only the first of a column of amounts, such as `2d4`, `1`, `1d6`.
            let counts_up = ends.low == die.ends().low && are_disjoint(self.faces.clone());
            return headed_if(self.is_in_front || self.has_range() || counts_up);
        }
        if weights::is_header(self.header) {
            return headed_if(!self.has_weights());
        }
        if says_roll(self.header)
            || PlainDice::all_in(self.header).any(|(_, die)| die.ends().high == ends.high)
        {
            return ColumnRole::HeadedRoll;
        }
        if self.is_headed_as_result() || self.words > self.faces.len() {
            return ColumnRole::Result;
        }
        let joins_up = is_roll_column(self.faces.clone());
        let rises = self.faces.is_sorted_by(|a, b| a.high < b.low);
        match (self.is_in_front, self.has_range()) {
            (true, true) if joins_up || rises => ColumnRole::Roll,
            (true, false) if joins_up && rises && ends.could_start_table() => ColumnRole::Roll,
            (false, true) if self.covers_die() && (is_long(&self.faces) || self.has_plain_header()) => {
                ColumnRole::Roll
            }
            (false, true) if joins_up && self.faces[0].low <= 1 && self.words == 0 => ColumnRole::Unclear,
            _ => ColumnRole::Result,
        }
    }

    pub(super) fn die(&self) -> Option<PlainDice> {
        PlainDice::in_header(self.header).map(|(die, _)| die)
    }

    /// From its lowest face to its highest.
    pub(super) fn ends(&self) -> Option<FaceRange> {
        FaceRange::spanning(self.faces.iter().copied())
    }

    /// Whether it goes up from 1 without a gap or an overlap.
    pub(super) fn covers_die(&self) -> bool {
        self.faces.len() > 1 && self.faces[0].low == 1 && joins(&self.faces) + 1 == self.faces.len()
    }

    pub(super) fn has_range(&self) -> bool {
        self.faces.iter().any(|faces| faces.is_range())
    }

    pub(super) fn has_weights(&self) -> bool {
        weights::is_column(self.header, self.faces.iter().copied())
    }

    fn is_headed_as_result(&self) -> bool {
        header_words(self.header).any(|word| is_among(RESULT_WORDS, word))
    }

    /// Whether it is where a roll column usually is, under no header that names something else.
    pub(super) fn is_usual_roll(&self) -> bool {
        self.is_in_front && self.has_plain_header()
    }

    fn has_plain_header(&self) -> bool {
        header_words(self.header).all(|word| is_among(PLAIN_WORDS, word))
    }
}
