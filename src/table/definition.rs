//! The text of `define NAME table`, read and written.

use std::fmt::Write;
use std::ops::Range;

use super::dice::Dice;
use super::faces::strip_word;
use super::{Table, capped_report, line, text};
use crate::name::Name;
use crate::reply::{Role, Styled};

/// What stands between `table` and `end`. Its lines are counted from that of `define`.
pub(super) struct Body {
    pub(super) table: Table,
    /// Where the roll is written, if it is more than plain dice, such as `1d20 + $level`.
    pub(super) expression: Option<Range<usize>>,
    is_die_inferred: bool,
}

impl Body {
    pub(super) fn read(body: &str) -> Self {
        let mut lines = (1..).zip(body.split('\n'));
        let first = lines.next().map_or("", |(_, first)| first);
        let written = first.split(" #").next().unwrap_or_default().trim_end();
        let roll = written.trim_start();
        let die = Dice::in_header(roll).filter(|(_, rest)| rest.is_empty()).map(|(die, _)| die);
        let expression =
            (die.is_none() && !roll.is_empty()).then(|| written.len() - roll.len()..written.len());
        let mut table = text::one_table(die, &line::lines(&mut lines));
        table.weigh_by_percentages();
        let is_die_inferred = expression.is_none() && table.choose_die();
        if expression.is_some() {
            table.die = None;
        }
        Self { table, expression, is_die_inferred }
    }
}

/// The body, if `source` defines a table.
fn body_of(source: &str) -> Option<&str> {
    let (_, after_verb) = source.trim_start().split_once(char::is_whitespace)?;
    let (_, after_name) = after_verb.trim_start().split_once(char::is_whitespace)?;
    let (body, _end) = strip_word(after_name.trim_start(), "table")?.trim_end().rsplit_once('\n')?;
    Some(body)
}

/// What to say after ".NAME defined": a die that was inferred, and each gap and overlap. It is empty
/// for a sound table and for any other procedure.
pub(crate) fn remarks(source: &str) -> Styled {
    let mut said = Styled::default();
    let Some(body) = body_of(source).map(Body::read) else { return said };
    if let Some(die) = body.table.die.as_ref().filter(|_| body.is_die_inferred) {
        said.plain(format_args!(", with {die} inferred from its rows"));
    }
    for sentence in capped_report(body.table.faults()) {
        said.plain("\n  ").push(Role::Failure, sentence);
    }
    said
}

/// The statement that defines `table`. Every `{` is escaped, so that none of its text can run.
pub(super) fn source_of(name: &Name, table: &Table) -> String {
    let die = table.die.as_ref().map_or_else(String::new, |die| format!(" {die}"));
    let mut source = format!("define {name} table{die}\n");
    for row in &table.rows {
        let words =
            row.text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let text = Vec::from_iter(words).join(" ").replace('{', "\\{");
        // Writing to a string cannot fail.
        let _ = writeln!(source, "  {}: {text}", row.faces);
    }
    source + "end"
}
