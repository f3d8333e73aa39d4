//! Tables in plain text: the body of a `define`, a text file, or what is copied from a PDF.

mod amid_prose;
mod entry;
mod list;
mod numbers;

pub(super) use self::amid_prose::numbered_tables;
use self::entry::entries;
pub(super) use self::entry::{WRAPPED_LENGTH, remark_on_inner_list, remark_on_joined_line};
use self::numbers::Numbers;
pub(super) use self::numbers::are_bare_numbers;
use super::Table;
use super::dice::PlainDice;
use super::line::Line;

/// The one table that `lines` are. `die` is the one that was typed for it, if any.
pub(super) fn one_table(die: Option<PlainDice>, lines: &[Line<'_>]) -> Table {
    let (above, mut entries) = entries(lines);
    let numbers = match are_bare_numbers(lines) || above.len() > list::MOST_TITLES {
        true => Numbers::Counts,
        false => Numbers::of(die.as_ref(), &above, &entries),
    };
    if numbers != Numbers::Rolls {
        return list::table(die, lines, numbers);
    }
    // A header comes again where a table crosses a page.
    for entry in &mut entries {
        entry.more.retain(|line| above.iter().all(|header| header.text != line.text));
    }
    let die = die.or_else(|| above.iter().find_map(|line| Some(line.header()?.0)));
    let mut table = Table { die, ..entry::table(&entries) };
    above.iter().filter(|line| line.header().is_none()).for_each(|line| table.leave_out_title(line.number));
    table
}

/// Whether each of these lines starts with a number that is no count.
pub(super) fn are_all_numbered(lines: &[Line<'_>]) -> bool {
    let (above, entries) = entries(lines);
    lines.iter().all(|line| line.start().is_some())
        && !are_bare_numbers(lines)
        && Numbers::of(None, &above, &entries) != Numbers::Counts
}

/// Reads every line as a row. A title, or a header with a die, starts a list.
pub(super) fn plain_lists(lines: &[Line<'_>]) -> Vec<Table> {
    let is_spaced = lines.iter().skip(1).all(|line| line.follows_blank);
    let names_die = |line: &Line| {
        line.header().is_some()
            || (!is_spaced && line.text.ends_with(')') && !dice_to_roll(line.text).is_empty())
    };
    let starts_list = |line: &Line| line.is_title() || (line.follows_blank && names_die(line));
    let lists = lines.chunk_by(|_, next| !starts_list(next));
    lists
        .map(|lines| list::table(None, lines, Numbers::Counts))
        .filter(|list| !list.rows.is_empty())
        .collect()
}

/// The dice that a line above a table tells its reader to roll: any in a title, but in a sentence only after "roll".
pub(super) fn dice_to_roll(line: &str) -> Vec<PlainDice> {
    let is_title = line.len() < 60 && !line.ends_with('.');
    let is_told = |before: &str| {
        before.split_whitespace().rev().take(2).any(|word| word.to_lowercase().starts_with("roll"))
    };
    PlainDice::all_in(line).filter(|(before, _)| is_title || is_told(before)).map(|(_, dice)| dice).collect()
}
