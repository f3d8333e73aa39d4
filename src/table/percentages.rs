//! Chances that are written in the rows: `50% Goblin`, `Goblin (50%)`.

use super::dice::PlainDice;
use super::faces::is_dash;
use super::weights::{self, Weighted, is_weight, off_hundred};
use super::{Fault, Numbering, Table, coverage};

/// The percentage at either end of `entry`, and the rest of it.
fn split(entry: &str) -> Option<(&str, &str)> {
    let is_digit = |c: char| c.is_ascii_digit() || ".,".contains(c);
    let first = entry.trim_start_matches(['(', '[']);
    let first = first.find('%').map(|at| (&first[..=at], first[at + 1..].trim_start_matches([')', ']'])));
    let last = entry.trim_end_matches([')', ']', '.', ',']);
    let last = last.strip_suffix('%').and_then(|rest| {
        let text = rest.trim_end().trim_end_matches(is_digit);
        let is_apart = text.ends_with(|c: char| c.is_whitespace() || "([:".contains(c));
        is_apart.then(|| (&last[text.len()..], text.trim_end_matches(['(', '['])))
    });
    let trimmed = |(share, text)| {
        (share, str::trim_matches(text, |c: char| c.is_whitespace() || is_dash(c) || ":,".contains(c)))
    };
    // `+10% damage` is a bonus.
    let is_share = |share: &str| !share.starts_with('+') && is_weight(share);
    first.into_iter().chain(last).map(trimmed).find(|(share, text)| is_share(share) && !text.is_empty())
}

pub(super) fn has_percentage(entry: &str) -> bool {
    split(entry).is_some()
}

impl Table {
    /// Lets percentages that make 100 set the chances of rows that are otherwise alike, or says why they do not.
    /// With `keeps_faces`, they never do.
    pub(super) fn weigh_by_percentages(&mut self, keeps_faces: bool) {
        let (with, without): (Vec<_>, Vec<_>) = self.rows.iter().partition(|row| has_percentage(&row.text));
        let has_range = self.rows.iter().any(|row| row.faces.is_range());
        if self.numbering == Numbering::Weights || has_range || with.len() < 2 || with.len() < without.len() {
            return;
        }
        let shares = Vec::from_iter(with.iter().filter_map(|row| {
            let (weight, text) = split(&row.text)?;
            Some(Weighted { text: text.to_owned(), weight, line: row.line })
        }));
        let fitting = self.mentioned.iter().find(|die| die.ends() == coverage::ends(&self.rows));
        let has_die = keeps_faces
            || self.die.as_ref().or(fitting).map(PlainDice::sides).is_some_and(|sides| sides != Some(100));
        let (unit, first) = (self.unit, shares[0].line);
        let why = match (off_hundred(shares.iter().map(|it| it.weight)), without.first()) {
            (Some(_), _) if has_die => return,
            (None, _) if has_die => {
                return self
                    .remarks
                    .push(format!("the die sets the chances, and not the percentages from {unit} {first}"));
            }
            (total, Some(row)) if total.is_some() || self.numbering != Numbering::Order => {
                format!("{unit} {} has no percentage", row.line)
            }
            (Some(total), _) => format!("the percentages from {unit} {first} add up to {total}, not 100"),
            _ if shares.iter().any(|it| it.text.contains(" | ")) => {
                format!("the percentages from {unit} {first} are part of the results")
            }
            _ => match weights::table(shares, unit) {
                Ok(weighted) => {
                    let left_out = without
                        .iter()
                        .map(|row| format!("{unit} {} has no percentage, and is left out", row.line));
                    self.remarks.extend(left_out.chain(weighted.remarks));
                    self.close_call = None;
                    self.other_lines.extend(self.rows.iter().map(|row| row.line));
                    (self.die, self.rows, self.numbering) = (weighted.die, weighted.rows, weighted.numbering);
                    return;
                }
                Err(Fault { line, why }) => format!("on {unit} {line}, {why}"),
            },
        };
        self.remarks.push(format!("{why}, so all rows are equally likely"));
    }
}
