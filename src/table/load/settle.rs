//! Of all that the readers found in a file, what is loaded and what is reported.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashSet;

use super::left_out::Worded;
use super::links::Key;
use super::some_of;
use crate::table::coverage::ends;
use crate::table::dice::PlainDice;
use crate::table::{Fault, Found, Numbering, Table, Unit, capped_report};

/// A file of lists in JSON or YAML has at least so many rows for each value of another kind, such as a version.
const ROWS_PER_OTHER_VALUE: usize = 10;

impl Found {
    /// Takes the lists for the tables if there are no others, and otherwise reports them.
    pub(super) fn settle_lists(&mut self) {
        match self.tables.is_empty() {
            true => self.tables = std::mem::take(&mut self.lists),
            false => {
                let lists = self.lists.iter().filter(|list| list.rows.len() > 1);
                self.unread.extend(lists.map(|list| Fault::new(list.top_line(), "no die or roll column")));
            }
        }
    }

    /// Gives each table its die, or else reports why it is refused.
    pub(super) fn settle_dice(&mut self) {
        let is_alone = self.tables.len() == 1;
        for mut table in std::mem::take(&mut self.tables).into_iter().filter(|table| !table.rows.is_empty()) {
            if table.foundry.is_none() {
                table.weigh_by_percentages(false);
                table.choose_die();
            }
            let Some(Fault { line, why }) = table.close_call.take().or_else(|| table.unrollable()) else {
                self.tables.push(table);
                continue;
            };
            let (first, last) = (table.top_line(), table.bottom_line());
            self.other_lines.extend(first..=last);
            match table.unit {
                Unit::Line if is_alone => self.unread.push(Fault { line, why }),
                Unit::Line => self
                    .unread
                    .push(Fault::new(line, format!("{why} (the table is on lines {first}-{last})"))),
                Unit::Row => self.unread_parts.push((table.titles.join("/"), why)),
            }
        }
        self.unread.sort_unstable();
    }

    /// Why this seems to be another kind of document that merely has lists, such as a README or a `package.json`.
    /// A file with a marked table never does. With `may_have_prose`, half of its `lines` may be in no row.
    pub(super) fn other_contents(&self, lines: &[Worded<'_>], may_have_prose: bool) -> Option<String> {
        if self.tables.is_empty() || self.tables.iter().any(Table::is_marked) {
            return None;
        }
        // The die of a numbered table may be named anywhere in the prose.
        let numbered = self.tables.iter().filter(|table| table.numbering == Numbering::Numbers);
        let dice = FxHashSet::from_iter(numbered.map(|table| ends(&table.rows)));
        if lines
            .iter()
            .flat_map(|line| PlainDice::all_in(line.text))
            .any(|(_, die)| dice.contains(&die.ends()))
        {
            return None;
        }
        let rows = self.tables.iter().map(|table| table.rows.len()).sum::<usize>();
        if !self.other_data.is_empty()
            && (self.other_data.len() + self.unread_parts.len()) * ROWS_PER_OTHER_VALUE > rows
        {
            let keys = Vec::from_iter(IndexSet::<&String>::from_iter(&self.other_data).into_iter().cloned());
            return Some(format!("it has other data than lists ({})", some_of(&keys)));
        }
        let others =
            lines.iter().filter(|line| !line.is_known).count() + self.unread.len() + self.unread_parts.len();
        (others > if may_have_prose { rows } else { 0 }).then(|| "much of it is no list".to_owned())
    }

    /// A sentence for each cause, with all the places that have it.
    pub(super) fn unread_sentences(&self) -> Vec<String> {
        let lines = by_cause(self.unread.iter().map(|it| (it.line.to_string(), &it.why))).into_iter().map(
            |(why, lines)| match &lines[..] {
                [only] => format!("line {only}: {why}"),
                _ => format!("lines {}: {why}", capped_report(lines).join(", ")),
            },
        );
        let parts = by_cause(self.unread_parts.iter().map(|(titles, why)| (titles.clone(), why)))
            .into_iter()
            .map(|(why, titles)| match titles[0].is_empty() {
                true => why.to_owned(),
                false => format!("{}: {why}", some_of(&titles)),
            });
        let mut sentences = capped_report(lines.chain(parts).collect());
        let keys = capped_report(self.unread_keys.iter().map(|key| format!("`{key}`")).collect());
        sentences.extend((!keys.is_empty()).then(|| format!("the values of {}", keys.join(", "))));
        sentences
    }
}

impl Table {
    /// Whether something says that it is rolled: a die, a header, a range, weights or an id for links.
    pub(super) fn is_marked(&self) -> bool {
        matches!(self.numbering, Numbering::HeadedRoll | Numbering::Weights)
            || (self.die.is_some() && !self.is_die_inferred)
            || !self.mentioned.is_empty()
            || self.rows.iter().any(|row| row.faces.is_range())
            || self.block_id().is_some()
    }

    /// Whether it has no faces of its own, and nothing says that it is rolled.
    pub(super) fn is_plain_list(&self) -> bool {
        self.numbering == Numbering::Order && !self.is_marked()
    }

    pub(super) fn block_id(&self) -> Option<&str> {
        self.keys.iter().find_map(|key| if let Key::Block(id) = key { Some(id.as_str()) } else { None })
    }

    /// The line of its header, or else of its first row.
    fn top_line(&self) -> usize {
        self.other_lines.iter().copied().fold(self.first_line(), usize::min)
    }

    /// The line on which its last row ends.
    fn bottom_line(&self) -> usize {
        self.other_lines.iter().copied().fold(self.last_line(), usize::max)
    }

    pub(super) fn formula(&self) -> Option<&String> {
        self.foundry.as_ref()?.formula.as_ref()
    }

    /// Set if there is nothing to roll.
    fn unrollable(&mut self) -> Option<Fault> {
        if self.die.is_none() && self.formula().is_none() {
            self.choose_die();
        }
        let why = match &self.die {
            None if self.formula().is_none() => "no die fits its rows".to_owned(),
            // This is a header without its rows, or a list that is written on one line.
            _ if self.rows.len() == 1 && !self.is_marked() => {
                "it is the only row; put each on a line of its own".to_owned()
            }
            Some(die) if self.foundry.is_some() && self.reachable_rows().is_empty() => {
                format!("its {die} gives none of its rows")
            }
            _ => return None,
        };
        Some(Fault::new(self.first_line(), why))
    }
}

fn by_cause<'a>(unread: impl Iterator<Item = (String, &'a String)>) -> IndexMap<&'a str, Vec<String>> {
    let mut causes = IndexMap::<_, Vec<_>>::new();
    unread.for_each(|(place, why)| causes.entry(why.as_str()).or_default().push(place));
    causes
}
