//! Random tables, and dice in prose.
//!
//! A table is stored as the text of a `define NAME table` statement. Files of every format are read
//! into [`Table`]s and written out as that text, so only one form is ever compiled.
//!
//! `text` reads rows that are lines, `load` reads cells and files, and `lower` makes the program.

mod amount;
mod columns;
mod coverage;
mod definition;
mod dice;
mod faces;
mod line;
mod load;
mod lower;
mod percentages;
mod prose;
mod stat_block;
mod text;
mod view;
mod weights;

pub(crate) use definition::{is_table, remarks};
pub(crate) use load::{Loaded, Loader};
pub(crate) use lower::{Expressions, inline, procedure, read, row_nodes};
pub(crate) use prose::insertions;
pub(crate) use view::view;

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use dice::PlainDice;
use faces::FaceRange;

/// `1-3: Rain`, and the line of its source that it starts on.
#[derive(Clone, Debug)]
struct Row {
    faces: FaceRange,
    text: String,
    line: usize,
}

/// What the places in a file are counted in. JSON and YAML have rows, and every other format has lines.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Unit {
    #[default]
    Line,
    Row,
}

impl fmt::Display for Unit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Line { "line" } else { "row" })
    }
}

/// Where the faces of a table's rows come from.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Numbering {
    /// A roll column that no header announces.
    #[default]
    Numbers,
    HeadedRoll,
    Weights,
    /// It is a plain list, whose rows each take the next face.
    Order,
}

/// Why something on a line is not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Fault {
    line: usize,
    why: String,
}

impl Fault {
    fn new(line: usize, why: impl Into<String>) -> Self {
        Self { line, why: why.into() }
    }
}

/// A table as it was read, with what is needed to name it and to report on it.
#[derive(Clone, Debug, Default)]
struct Table {
    /// The headings above it, the nearest last.
    titles: Vec<String>,
    /// What tells it from another table under the same heading, such as a column's header.
    subtitle: String,
    /// The die in its header.
    die: Option<PlainDice>,
    /// The dice that its title or the prose above it mentions. One is used only if it fits the rows.
    mentioned: Vec<PlainDice>,
    rows: Vec<Row>,
    unit: Unit,
    numbering: Numbering,
    is_die_inferred: bool,
    /// The lines that are accounted for though no row starts on them, such as its header and wrapped text.
    other_lines: Vec<usize>,
    /// A sentence on each doubtful thing that reading it had to settle.
    remarks: Vec<String>,
    /// Set if another reading is nearly as likely. Such a table is refused.
    close_call: Option<Fault>,
    /// What a link may call it.
    keys: Vec<load::Key>,
    foundry: Option<load::FoundryRules>,
}

impl Table {
    fn of(rows: Vec<Row>) -> Self {
        Self { rows, ..Self::default() }
    }

    /// A table without a roll column: each entry, a text and its line, takes the next face of `die`.
    fn listing(die: Option<PlainDice>, entries: Vec<(String, usize)>) -> Self {
        let rows = entries.into_iter().zip(1..);
        let rows = rows.map(|((text, line), face)| Row { faces: FaceRange::one(face), text, line });
        Self { numbering: Numbering::Order, ..Self::of(rows.collect()) }.with_die(die)
    }

    /// Gives the rows of a list the totals of `die` in turn, and any further rows the numbers above those.
    fn number_by(&mut self, die: PlainDice) {
        let totals = die.totals().into_iter().flat_map(|run| run.low..=run.high);
        for (row, face) in self.rows.iter_mut().zip(totals.chain(die.ends().high + 1..)) {
            row.faces = FaceRange::one(face);
        }
        self.die = Some(die);
    }

    /// The same table, rolled with the die that was named for it, if any. Weights keep their own die,
    /// since any other would not give their rows their chances.
    fn with_die(mut self, die: Option<PlainDice>) -> Self {
        let Some(die) = die else { return self };
        match self.numbering {
            Numbering::Numbers | Numbering::HeadedRoll => self.die = Some(die),
            Numbering::Weights => {
                if self.die.as_ref().is_some_and(|own| own.ends() != die.ends() || !die.is_uniform()) {
                    self.remarks.push(format!("the weights set the chances, and not the {die}"));
                }
            }
            Numbering::Order => {
                // The die settles any doubt about what sets the chances.
                self.close_call = None;
                self.number_by(die);
            }
        }
        self
    }

    fn leave_out_title(&mut self, line: usize) {
        self.other_lines.push(line);
        self.remarks.push(format!("{} {line} is taken for a title, and left out", self.unit));
    }

    fn last_line(&self) -> usize {
        self.rows.iter().map(|row| row.line).max().unwrap_or_default()
    }

    fn first_line(&self) -> usize {
        self.rows.iter().map(|row| row.line).min().unwrap_or_default()
    }
}

/// What was found in a file.
#[derive(Default)]
struct Found {
    tables: Vec<Table>,
    /// Lists without a roll column or a die. They count only in a file that has no other table.
    lists: Vec<Table>,
    unread: Vec<Fault>,
    /// The same for JSON and YAML: the titles that lead to a part, and why it is not read.
    unread_parts: Vec<(String, String)>,
    /// The keys of JSON or YAML whose values are in no table.
    unread_keys: BTreeSet<String>,
    /// The key of each single value outside the lists that is no description of them.
    other_data: Vec<String>,
    /// Lines that belong to the format and to no one table, such as headings and the rest of a long cell.
    other_lines: Vec<usize>,
    /// The lines of each item of a Markdown list, which are all in the row that starts on the first.
    items: Vec<Range<usize>>,
    is_markdown: bool,
}

/// Keeps a report readable, however broken its table is.
fn capped_report(mut sentences: Vec<String>) -> Vec<String> {
    const MOST: usize = 20;
    if sentences.len() > MOST + 1 {
        let others = sentences.split_off(MOST).len();
        sentences.push(format!("and {others} more"));
    }
    sentences
}
