//! Lines without a roll column: each is a row, but for a title.

use super::dice_to_roll;
use super::numbers::{Numbers, are_bare_numbers};
use crate::table::dice::PlainDice;
use crate::table::faces::strip_word;
use crate::table::line::Line;
use crate::table::percentages::has_percentage;
use crate::table::{Fault, Table};

/// A title may have a header beneath it.
pub(super) const MOST_TITLES: usize = 2;

/// The table of `lines`, with a remark on each line that is taken for a title.
pub(super) fn table(die: Option<PlainDice>, lines: &[Line<'_>], numbers: Numbers) -> Table {
    let (die, titles) = titles(die, lines);
    let (titles, rows) = lines.split_at(titles);
    let entries = rows.iter().map(|line| (line.without_bullet().to_owned(), line.number));
    let mut table = Table::listing(die, entries.collect());
    for line in titles {
        table.titles.push(line.text.to_owned());
        table.mentioned.extend(dice_to_roll(line.text));
        match line.is_title() {
            true => table.other_lines.push(line.number),
            false => table.leave_out_title(line.number),
        }
    }
    let mut starts = rows.iter().filter_map(|line| line.start());
    if let (Some(first), Some(_)) = (starts.next(), starts.next())
        && first.faces.low == 1
        && !are_bare_numbers(rows)
    {
        let line = first.line.number;
        table.remarks.push(format!(
            "the number on line {line} is taken for a count, so each line is a row; write a roll as `1:`"
        ));
    }
    let is_top_open = titles.is_empty() && table.die.is_none();
    table.close_call = numbers
        .close_call()
        .or_else(|| possible_row(titles, rows))
        .or_else(|| possible_title(rows).filter(|_| is_top_open));
    table
}

/// The die, and how many lines stand above the rows.
fn titles(die: Option<PlainDice>, lines: &[Line<'_>]) -> (Option<PlainDice>, usize) {
    let [first, others @ ..] = lines else { return (die, 0) };
    if first.follows_header && first.header().is_none() {
        return (die, 0);
    }
    let is_given = |own: &PlainDice| die.as_ref().is_none_or(|die| die.ends() == own.ends());
    for (line, count) in lines.iter().take(MOST_TITLES).zip(1..) {
        let own = dice_named(*line).into_iter().find(|own| is_given(own) && own.fits(lines.len() - count));
        // Below the first line, `1d4 rats` is a row.
        if own.is_some() && (count == 1 || line.header().is_some() || line.is_title()) {
            return (own, count);
        }
    }
    let is_alone_without = |test: fn(&Line) -> bool| !test(first) && others.iter().all(test);
    let stands_apart = others.iter().rposition(|line| line.follows_blank) == Some(0);
    let is_title = first.is_title()
        || (others.len() > 1 && is_alone_without(|line| line.has_bullet()))
        || (others.len() > 2 && (stands_apart || (!has_amount(first) && is_alone_without(has_count))));
    let has_face_each = die.as_ref().is_some_and(|die| die.fits(lines.len()));
    (die, usize::from(is_title && !has_face_each))
}

fn dice_named(line: Line<'_>) -> Vec<PlainDice> {
    let first = PlainDice::in_header(line.text.trim_start_matches(['#', ' ']));
    first.map_or_else(|| dice_to_roll(line.text), |(die, _)| vec![die])
}

fn has_count(line: &Line<'_>) -> bool {
    line.start().is_some() && line.text.contains(' ')
}

/// `A rope` and `2d4 rats` say how many, as a count does.
fn has_amount(line: &Line<'_>) -> bool {
    line.without_bullet().starts_with(char::is_numeric)
        || ["a", "an"].iter().any(|word| strip_word(line.without_bullet(), word).is_some())
}

/// The first row, if it may as well be a title, since it alone names a die.
fn possible_title(rows: &[Line<'_>]) -> Option<Fault> {
    let (first, others) = rows.split_first()?;
    let die = dice_named(*first).into_iter().next()?;
    let looks_like_title = !first.has_bullet() && (first.text.ends_with(')') || first.header().is_some());
    let is_plain = |line: &Line| PlainDice::all_in(line.text).next().is_none() && !has_percentage(line.text);
    (looks_like_title && others.iter().all(is_plain)).then(|| {
        let cause = format!("its {die} does not fit the {} lines below it", others.len());
        Fault::new(
            first.number,
            format!("{cause}; put `#` before it if it is a title, or `-` before every row"),
        )
    })
}

/// The title, if it reads as `1d4 goblins` does, above rows that say how many too.
fn possible_row(titles: &[Line<'_>], rows: &[Line<'_>]) -> Option<Fault> {
    let title = titles.first().filter(|line| !line.is_title() && line.text.starts_with(['1', '2', '(']))?;
    let is_amount =
        title.text.split_whitespace().nth(1).is_some_and(|word| !word.starts_with(char::is_uppercase));
    (is_amount && rows.iter().all(|row| has_amount(row) && !row.has_bullet())).then(|| {
        Fault::new(
            title.number,
            "it may be a title or a row; put `#` before it if it is a title, or `-` before every row",
        )
    })
}
