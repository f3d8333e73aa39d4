//! Tells a roll column from the counts of a plain list, such as `A rope`, `2 daggers`, `3 torches`.

use super::dice_to_roll;
use super::entry::{Entry, WRAPPED_LENGTH, rows};
use crate::table::Fault;
use crate::table::amount::amount;
use crate::table::coverage::ends;
use crate::table::dice::PlainDice;
use crate::table::faces::{FaceRange, are_disjoint, is_long, joins};
use crate::table::line::{Line, Separator};

/// What the numbers at the start of some lines are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Numbers {
    Rolls,
    Counts,
    /// Either, from this line on. Such a table is refused.
    Unclear(usize),
}

impl Numbers {
    /// `die` is the one that is named for the entries, and `above` are the lines before them.
    pub(super) fn of(die: Option<&PlainDice>, above: &[Line<'_>], entries: &[Entry<'_>]) -> Self {
        let Some(first) = entries.first().map(|entry| entry.start) else { return Self::Counts };
        let below_header = above.iter().rev().take_while(|line| line.header().is_none()).count();
        let lines = below_header + entries.iter().map(|entry| 1 + entry.more.len()).sum::<usize>();
        let is_lowest = first.faces.is_range() || first.faces.low == die.map_or(1, |die| die.ends().low);
        let starts_table = below_header == 0 && is_lowest;
        let by_look = match entries {
            [_] if !starts_table && (lines > 1 || first.separator != Separator::Mark) => return Self::Counts,
            _ => Self::by_look(above, entries),
        };
        let mut mentioned = above.iter().rev().take(3).flat_map(|line| dice_to_roll(line.text));
        match die {
            _ if by_look == Self::Rolls => Self::Rolls,
            Some(die) if die.fits(lines) && (lines > entries.len() || !are_faces_of(die, entries)) => {
                Self::Counts
            }
            Some(_) if starts_table || lines == entries.len() => Self::Rolls,
            _ if mentioned.any(|die| are_faces_of(&die, entries)) => Self::Rolls,
            _ => by_look,
        }
    }

    /// What they are where no die tells.
    fn by_look(above: &[Line<'_>], entries: &[Entry<'_>]) -> Self {
        let is_marked = |entry: &&Entry| {
            entry.start.separator != Separator::Space
                || (entry.start.text.is_empty() && !entry.more.is_empty())
        };
        let mut faces = Vec::from_iter(entries.iter().map(|entry| entry.start.faces));
        // A d10 shows its 10 as 0.
        if let [.., FaceRange { high: 9, .. }, last @ FaceRange { low: 0, high: 0 }] = &mut faces[..] {
            *last = FaceRange::one(10);
        }
        let are_in_sequence = is_long(&faces) && 2 * joins(&faces) >= faces.len();
        if 2 * entries.iter().filter(is_marked).count() >= entries.len() || are_in_sequence {
            return Self::Rolls;
        }
        let unnumbered =
            items_above(above) + entries.iter().map(|entry| entry.unnumbered_lines().len()).sum::<usize>();
        let starts_die = faces[0].low <= 1 || (faces[0].could_start_table() && is_long(&faces));
        if !starts_die || !faces.is_sorted_by(|a, b| a.low < b.low) || unnumbered >= entries.len() {
            return Self::Counts;
        }
        let slips = faces.windows(2).map(|pair| pair[1].low.abs_diff(pair[0].high + 1));
        match slips.fold(0, u64::saturating_add) {
            _ if faces.iter().any(|faces| faces.is_range()) && are_disjoint(faces) => Self::Rolls,
            0 if unnumbered == 0 => Self::Rolls,
            0 | 1 => Self::Unclear(entries[0].start.line.number),
            _ => Self::Counts,
        }
    }

    pub(super) fn close_call(self) -> Option<Fault> {
        let Self::Unclear(line) = self else { return None };
        let why = "its number may be a count or a roll; start each line with its roll, as in `1: 2 daggers`";
        Some(Fault::new(line, why))
    }
}

/// Whether the numbers are those of `die`, each once, in any order.
fn are_faces_of(die: &PlainDice, entries: &[Entry<'_>]) -> bool {
    let rows = rows(entries);
    ends(&rows) == die.ends() && are_disjoint(rows.iter().map(|row| row.faces).collect())
}

/// How many short lines stand together right above the numbers, but for one, which may be a title.
fn items_above(above: &[Line<'_>]) -> usize {
    let is_item = |line: &Line| {
        line.text.len() < WRAPPED_LENGTH
            && !line.text.ends_with('.')
            && !line.is_title()
            && line.header().is_none()
    };
    above.windows(2).rev().take_while(|pair| pair.iter().all(is_item) && !pair[1].follows_blank).count()
}

/// Whether the lines are numbers and nothing else, which are then the results.
pub(in crate::table) fn are_bare_numbers(lines: &[Line<'_>]) -> bool {
    lines.iter().all(|line| {
        let text = line.without_bullet();
        (line.is_title() && line.start().is_none())
            || (!text.contains(char::is_whitespace) && amount(text, '.').is_some())
    })
}
