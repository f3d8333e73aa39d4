//! Dicelette's CSV of characters: a row for each, with a column for each statistic.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use serde_json::{Map, Value as Json};

use super::character::free_name;
use super::stored::{self, Character};
use super::{Sheets, confirmation};
use crate::error::{Code, Error, Result, excerpt};
use crate::host::files;
use crate::ir::Word;
use crate::name::Name;
use crate::reply::Styled;
use crate::sheet::label::key_of;
use crate::sheet::{Choices, Kind, Rules};

/// The keys of the bot's own columns.
const OWN_COLUMNS: [&str; 6] = ["user", "charname", "avatar", "isprivate", "channel", "dice"];

pub(super) struct CharacterCsv {
    /// The key of each column.
    columns: Vec<String>,
    /// Each with its line.
    rows: Vec<(usize, Vec<String>)>,
    /// The line of a last row of sums, which is no character.
    total: Option<usize>,
}

impl CharacterCsv {
    /// `None` if no line is the header of one, whichever the separator.
    pub(super) fn read(text: &str) -> Option<Self> {
        [b';', b',', b'\t', b'|'].into_iter().find_map(|separator| {
            let mut rows = files::csv_records(text, separator, true).into_iter().map(|(line, cells)| {
                // The bot puts a `'` before what a spreadsheet would take for a formula.
                let cells = cells.iter().map(|cell| cell.trim().trim_start_matches('\'').to_owned());
                (line, cells.collect::<Vec<_>>())
            });
            let keys = |cells: Vec<String>| cells.iter().map(|cell| key_of(cell)).collect::<Vec<_>>();
            let is_header =
                |keys: &Vec<String>| keys.iter().any(|key| OWN_COLUMNS[..2].contains(&key.as_str()));
            let columns = rows.by_ref().map(|(_, cells)| keys(cells)).find(is_header)?;
            // Text that is copied from a chat comes in a code fence.
            let is_filled = |cell: &String| !cell.is_empty() && cell != "```";
            let mut rows = Vec::from_iter(rows.filter(|(_, cells)| cells.iter().any(is_filled)));
            let has_several = rows.len() > 1;
            let total =
                rows.pop_if(|(_, cells)| has_several && cells.iter().any(|cell| files::is_total_label(cell)));
            Some(Self { columns, rows, total: total.map(|(line, _)| line) })
        })
    }

    /// The columns that are not the bot's own. A game may have a statistic such as `Avatar`, whose
    /// column is then the last of that name.
    fn statistics(&self, rules: &Rules) -> Vec<(usize, &str)> {
        let is_statistic = |&(at, key): &(usize, &str)| match OWN_COLUMNS.contains(&key) {
            true => rules.find_statistic(key).is_some() && self.columns[at + 1..].iter().all(|it| it != key),
            false => !key.is_empty(),
        };
        self.columns.iter().map(String::as_str).enumerate().filter(is_statistic).collect()
    }

    fn cell<'a>(&self, row: &'a [String], key: &str) -> &'a str {
        self.columns.iter().position(|own| own == key).and_then(|at| row.get(at)).map_or("", String::as_str)
    }

    /// The bot takes any text as a character's name, or none, and knows its user by a number.
    fn name_in(&self, row: &[String], line: usize) -> String {
        let words = |key| {
            let cell = self.cell(row, key).replace(['\'', '’'], "");
            Vec::from_iter(cell.split(|c| !Name::is_letter(c)).filter(|word| !word.is_empty())).join("_")
        };
        let given = [("char", words("charname")), ("user", words("user"))];
        match given.into_iter().find(|(_, name)| !name.is_empty()) {
            Some((kind, name)) if name.starts_with(char::is_numeric) => format!("{kind}_{name}"),
            Some((_, name)) => name,
            None => format!("line_{line}"),
        }
    }

    /// Whether the template has every column, and needs no other.
    fn fits(&self, rules: &Rules) -> bool {
        let is_given = |index: usize, key: &str| {
            rules.statistics[index].default.is_some() || self.columns.iter().any(|own| own == key)
        };
        self.statistics(rules).into_iter().all(|(_, key)| rules.find_statistic(key).is_some())
            && rules.base().all(|(index, label, _)| is_given(index, label.key()))
    }
}

impl Sheets<'_> {
    /// Adds every character, or none. The last becomes the active one.
    pub(super) fn import_csv(
        &mut self,
        csv: &CharacterCsv,
        name: Option<&Word>,
        template: Option<&Word>,
    ) -> Result<Styled> {
        let refuse = |cause: &str| Err(Error::new(Code::Character, cause));
        match (csv.rows.len(), name) {
            (0, _) => return refuse("the file has a header, but no characters"),
            (2.., Some(_)) => return refuse("`as NAME` names one character, and the file has several"),
            _ => {}
        }
        let (template, rules) = self.template_of(csv, template)?;
        let mut said = Styled::default();
        for (line, row) in &csv.rows {
            let name = name.map_or_else(|| csv.name_in(row, *line), |name| name.text.to_string());
            let character = self.character_in(csv, row, &name, &template, &rules).map_err(|error| {
                let message = format!("line {line}: {}", error.message());
                error.with_message(message)
            })?;
            self.store_and_activate(&character);
            said.new_line().append(&confirmation("Character", &character.name, "imported"));
        }
        if let Some(line) = csv.total {
            said.new_line().plain(format_args!("Not read: line {line}: it is taken for a total"));
        }
        Ok(said)
    }

    fn template_of(&self, csv: &CharacterCsv, named: Option<&Word>) -> Result<(String, Arc<Rules>)> {
        let draft = self.statement.draft();
        if let Some(named) = named {
            return Ok((
                super::form::name_of(&named.text).key().to_owned(),
                stored::template(draft, &named.text)?,
            ));
        }
        let templates = stored::template_keys(draft).into_iter();
        let readable = templates.filter_map(|key| Some((key.clone(), stored::template(draft, &key).ok()?)));
        let mut fitting: Vec<_> = readable.filter(|(_, rules)| csv.fits(rules)).collect();
        let cause = match fitting.len() {
            1 => return Ok(fitting.remove(0)),
            0 => {
                let columns: Vec<_> =
                    csv.statistics(&Rules::default()).into_iter().map(|(_, key)| key).collect();
                format!("no template has just these statistics: {}", excerpt(&columns.join(", ")))
            }
            _ => "several templates have these statistics".to_owned(),
        };
        let help = "load the game's template first, and name it: `character import FILE with TEMPLATE`";
        Err(Error::new(Code::Character, cause).with_help(help))
    }

    fn character_in(
        &self,
        csv: &CharacterCsv,
        row: &[String],
        name: &str,
        template: &str,
        rules: &Arc<Rules>,
    ) -> Result<Character> {
        if row.iter().skip(csv.columns.len()).any(|cell| !cell.is_empty()) {
            return Err(Error::new(Code::Character, "it has more cells than the header"));
        }
        let name = free_name(self.statement, name)?;
        let own_rolls = rolls_in(csv.cell(row, "dice"))?;
        let rules = stored::with_rolls(rules, &own_rolls, &mut self.statement.budget())?;
        let (mut choices, mut given) = (Choices::new(&rules), FxHashSet::default());
        for (at, key) in csv.statistics(&rules) {
            let is_base = matches!(rules.statistics[rules.require_statistic(key)?].kind, Kind::Base(_));
            if let Some(cell) = row.get(at).filter(|cell| is_base && !cell.is_empty()) {
                if !given.insert(key) {
                    return Err(given_twice(key));
                }
                choices.choose(key, stored::whole(key, cell)?)?;
            }
        }
        let sheet = choices.finish(&mut self.statement.budget())?;
        Ok(Character { name, template: template.to_owned(), own_rolls, sheet })
    }
}

/// The `dice` cell has a line `- Sword: 1d8+might` for each of the character's own rolls.
fn rolls_in(cell: &str) -> Result<Map<String, Json>> {
    let mut rolls = Map::new();
    for line in cell.lines().filter(|line| !line.trim().is_empty()) {
        let Some((name, formula)) = line.split_once(':') else {
            let cause = format!("`{}` is not a roll of the form `- NAME: FORMULA`", excerpt(line));
            return Err(Error::new(Code::Character, cause));
        };
        let name = name.trim_start_matches(['\'', '-', ' ']).trim_end();
        if rolls.insert(name.to_owned(), formula.trim().into()).is_some() {
            return Err(given_twice(name));
        }
    }
    Ok(rolls)
}

fn given_twice(name: &str) -> Error {
    Error::new(Code::Character, format!("{} is given twice", excerpt(name)))
}
