//! The text of `define NAME table`, read and written.

use std::fmt::Write;
use std::ops::Range;

use super::dice::PlainDice;
use super::faces::strip_word;
use super::{Numbering, Row, Table, capped_report, line, load, text};
use crate::ir::Program;
use crate::name::Name;
use crate::reply::{Role, Styled};

/// What stands between `table` and `end`. Its lines are counted from that of `define`.
pub(super) struct Body {
    pub(super) table: Table,
    /// Where the roll is written, if it is more than plain dice, such as `1d20 + $level`.
    pub(super) expression: Option<Range<usize>>,
}

impl Body {
    pub(super) fn read(body: &str) -> Self {
        let mut lines = (1..).zip(body.split('\n'));
        let first = lines.next().map_or("", |(_, first)| first);
        let written = first.split(" #").next().unwrap_or_default().trim_end();
        let roll = written.trim_start();
        let die = PlainDice::in_header(roll).filter(|(_, rest)| rest.is_empty()).map(|(die, _)| die);
        let expression =
            (die.is_none() && !roll.is_empty()).then(|| written.len() - roll.len()..written.len());
        let mut is_at_top = true;
        let is_no_comment = |&(_, line): &(usize, &str)| {
            // Above the rows, such a line is a title, which may name the die.
            let is_comment = line.trim_start().starts_with("# ");
            is_at_top &= is_comment || line.trim().is_empty();
            is_at_top || !is_comment
        };
        let lines = line::lines(lines.filter(is_no_comment));
        let mut table = match load::pasted_grid(body, &lines) {
            Some(grid) => grid.with_die(die),
            None => text::one_table(die, &lines),
        };
        // An expression is rolled against the faces that are written, so percentages must not replace those.
        table.weigh_by_percentages(expression.is_some() && table.numbering != Numbering::Order);
        if expression.is_none() {
            table.choose_die();
        } else if let Some(die) = table.die.take().filter(|_| table.numbering == Numbering::Weights) {
            table.remarks.push(format!(
                "the weights number the rows {}, and are the chances only if the roll is a {die}",
                die.ends()
            ));
        }
        Self { table, expression }
    }
}

/// The body, if `source` defines a table.
pub(super) fn body_of(source: &str) -> Option<&str> {
    let (_, after_verb) = source.trim_start().split_once(char::is_whitespace)?;
    let (_, after_name) = after_verb.trim_start().split_once(char::is_whitespace)?;
    let (body, _end) = strip_word(after_name.trim_start(), "table")?.trim_end().rsplit_once('\n')?;
    Some(body)
}

/// Whether a procedure is a random table.
pub(crate) fn is_table(procedure: &Program) -> bool {
    body_of(&procedure.source.text).is_some()
}

/// What to say after ".NAME defined": a die that was inferred, and each gap and overlap. It is empty
/// for a sound table and for any other procedure.
pub(crate) fn remarks(source: &str) -> Styled {
    let mut said = Styled::default();
    let Some(body) = body_of(source).map(Body::read) else { return said };
    if let Some(die) = body.table.die.as_ref().filter(|_| body.table.is_die_inferred) {
        said.plain(format_args!(", with {die} inferred from its rows"));
    }
    for sentence in capped_report(body.table.report()) {
        said.plain("\n  ").push(Role::Failure, sentence);
    }
    said
}

/// The statement that defines a table of `rows`, whose texts are each on one line.
pub(super) fn source_of(name: &Name, roll: &str, rows: &[Row]) -> String {
    let mut source = format!("define {name} table {roll}\n");
    for row in rows {
        // Writing to a string cannot fail.
        let _ = writeln!(source, "  {}: {}", row.faces, row.text);
    }
    source + "end"
}
