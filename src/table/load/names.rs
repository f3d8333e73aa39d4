//! Names for the tables of one file.

use rustc_hash::{FxHashMap, FxHashSet};

use super::links::unmarked;
use crate::name::{Name, composed};
use crate::table::Table;
use crate::table::dice::PlainDice;
use crate::table::faces::number;

/// A sentence that serves as a title gives only its first words.
const MOST_WORDS: usize = 7;
const FILLERS: [&str; 7] = ["roll", "a", "an", "the", "for", "on", "to"];

/// Gives out names, each only once.
pub(super) struct Names {
    namespace: Name,
    /// Each name that is taken, with the last number that was tried after it.
    taken: FxHashMap<Name, usize>,
}

impl Names {
    pub(super) fn below(namespace: &Name) -> Self {
        Self { namespace: namespace.clone(), taken: FxHashMap::default() }
    }

    /// The names for a file that is loaded alone.
    pub(super) fn of_file(&mut self, tables: &[Table]) -> Vec<Name> {
        self.within(&self.namespace.to_string(), tables)
    }

    /// The names for a file of a folder, which have a part for each part of its path.
    pub(super) fn in_folder(&mut self, path: &str, tables: &[Table]) -> Vec<Name> {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let mut parts =
            Vec::from_iter(stem.split(['/', '\\']).map(|part| words_of(&lowered(part)).join("_")));
        // Foundry adds ids to the names of its files.
        if let ([table], Some(stem)) = (tables, parts.last_mut())
            && let Some(title) = table.titles.last().filter(|_| table.foundry.is_some())
        {
            *stem = slug(title);
        }
        let parts = parts.iter().map(|part| if part.is_empty() { "table" } else { part });
        self.within(&format!("{}.{}", self.namespace, Vec::from_iter(parts).join(".")), tables)
    }

    /// A single table gets `prefix` itself. Several go below it, each by the plainest title that only it has.
    fn within(&mut self, prefix: &str, tables: &[Table]) -> Vec<Name> {
        if tables.len() == 1 {
            return vec![self.unused(prefix)];
        }
        let choices = Vec::from_iter(tables.iter().map(choices));
        let mut uses = FxHashMap::<&str, usize>::default();
        for own in &choices {
            FxHashSet::from_iter(own).into_iter().for_each(|choice| *uses.entry(choice).or_default() += 1);
        }
        let names = tables.iter().zip(&choices).map(|(table, own)| {
            let is_free = |choice: &&String| uses[choice.as_str()] == 1;
            // If no choice is its own, it gets a number, after the plainest choice that includes its subtitle.
            let subtitle = slug(&table.subtitle);
            let choice = own.iter().find(is_free).or(own.iter().find(|choice| choice.ends_with(&subtitle)));
            self.unused(&format!("{prefix}.{}", choice.unwrap_or(&own[0])))
        });
        names.collect()
    }

    fn unused(&mut self, wanted: &str) -> Name {
        let wanted = Name::new(wanted);
        let mut name = wanted.clone();
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(wanted.clone()).or_default();
            *number += 1;
            name = Name::new(&format!("{wanted}_{number}"));
        }
        self.taken.insert(name.clone(), 1);
        name
    }
}

/// Its block id, unless Obsidian made that up: six letters and digits, such as `3fa9c1`.
fn block_id(table: &Table) -> Option<String> {
    let id = table.block_id()?;
    let is_made_up =
        id.len() == 6 && id.bytes().all(|it| it.is_ascii_hexdigit()) && id.contains(char::is_numeric);
    Some(id.replace('-', "_")).filter(|_| !is_made_up)
}

/// The last part of a name, from the plainest to the fullest.
fn choices(table: &Table) -> Vec<String> {
    let titles = table.titles.iter().rev().map(|title| slug(title)).filter(|title| !title.is_empty());
    let mut titles = block_id(table).map_or_else(|| titles.collect(), |id| vec![id]);
    titles.dedup();
    let subtitle = Some(slug(&table.subtitle)).filter(|it| !it.is_empty() && titles.first() != Some(it));
    let mut paths = Vec::<String>::new();
    for title in titles.into_iter().take(3) {
        paths.push(paths.last().map_or(title.clone(), |inner| format!("{title}_{inner}")));
    }
    match subtitle {
        Some(subtitle) if paths.is_empty() => vec![subtitle],
        Some(subtitle) => {
            let subtitled = Vec::from_iter(paths.iter().map(|path| format!("{path}_{subtitle}")));
            [paths, subtitled].concat()
        }
        None if paths.is_empty() => vec!["table".to_owned()],
        None => paths,
    }
}

fn lowered(title: &str) -> String {
    composed(&unmarked(title)).to_lowercase().replace(['\'', '’'], "")
}

/// `1d20 Flavours (sweet)` gives `flavours_sweet`, and `Roll d6 for the weather.` gives `weather`.
fn slug(title: &str) -> String {
    let lowered = lowered(title);
    let mut words = words_of(&lowered);
    let is_label = |word: &&str| word.starts_with(char::is_numeric) || *word == "table";
    let numbered = number(&lowered).is_some_and(|(_, rest)| rest.starts_with(['.', ')']));
    let skipped = match words.first() {
        Some(&"roll") => words.iter().take_while(|word| FILLERS.contains(word)).count(),
        Some(&first) if numbered || first == "table" => {
            words.iter().take_while(|word| is_label(word)).count()
        }
        _ => 0,
    };
    // A title ends with its first sentence.
    let sentence = lowered.split_once(". ").filter(|_| !numbered).map(|(first, _)| words_of(first).len());
    words.truncate(sentence.filter(|&length| length > skipped + 1).unwrap_or(words.len()));
    Vec::from_iter(words.into_iter().skip(skipped).take(MOST_WORDS)).join("_")
}

fn words_of(title: &str) -> Vec<&str> {
    title
        .split(|c| !Name::is_letter(c))
        .filter(|word| !word.is_empty() && PlainDice::parse(word).is_none())
        .collect()
}
