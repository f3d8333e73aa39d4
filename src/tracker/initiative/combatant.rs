//! One row of the order of turns.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use crate::error::Result;
use crate::ir::Member;
use crate::name::Name;
use crate::store::{Draft, Section};
use crate::tracker::Variable;
use crate::value::{Number, Value};

/// The one name of a combatant that `init add` makes a counter of.
pub(crate) const HIT_POINTS: &str = "hp";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct Combatant {
    name: String,
    /// The name as it was typed, if that has several words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    title: Option<String>,
    /// Whether `init add` gave it its number. A name that was typed, such as `p1`, may be a player's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub(crate) is_numbered: bool,
    #[serde(flatten)]
    pub(crate) rank: Rank,
    /// What `init reroll` rolls. A number that was rolled at the table has none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) formula: Option<StoredRoll>,
    #[serde(default)]
    notes: Vec<String>,
    /// For each note that runs out, how many more of its turns it lasts.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    turns_left: BTreeMap<String, u64>,
    /// The same before its latest turn ended, for `init back`.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    turns_left_before: BTreeMap<String, u64>,
    /// The latest round in which its `turn` procedure ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) started_in: Option<u64>,
    /// The counters and the plain variables that were made with it, and go with it.
    #[serde(default)]
    counters: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    values: Vec<String>,
    #[serde(flatten)]
    unknown_fields: Map<String, Json>,
}

/// What decides a combatant's place.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Rank {
    #[serde(with = "as_text")]
    pub(super) roll: Number,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) card: Option<Card>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Card {
    pub(super) label: String,
    suit: String,
}

/// An expression as it was typed, with the stored form of each local variable that it could see.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StoredRoll {
    pub(crate) source: String,
    #[serde(default, skip_serializing_if = "Map::is_empty")]
    pub(crate) locals: Map<String, Json>,
    /// The character who was active, and whose statistics and rolls it therefore reads.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) character: Option<String>,
}

/// A roll may have a fraction that breaks ties, so it is stored as it is written.
mod as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::value::Number;

    pub(super) fn serialize<S: Serializer>(number: &Number, writer: S) -> Result<S::Ok, S::Error> {
        writer.collect_str(&format_args!("{number:#}"))
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(reader: D) -> Result<Number, D::Error> {
        Number::parse(&String::deserialize(reader)?).ok_or_else(|| D::Error::custom("a roll is not a number"))
    }
}

impl Default for Rank {
    fn default() -> Self {
        Self { roll: Number::ZERO, card: None }
    }
}

impl Rank {
    /// A number, or a card. Of several cards the best counts.
    pub(crate) fn of(value: &Value) -> Result<Self> {
        let hand = value.clone().into_list();
        if !hand.iter().any(Value::is_card) {
            return Ok(Self { roll: value.to_number()?, card: None });
        }
        let ranks = hand.iter().map(|card| {
            let suit = card.field(&Name::new("suit")).map(|suit| suit.to_string()).unwrap_or_default();
            let roll = card.field(&Name::new("rank"))?.to_number()?;
            Ok(Self { roll, card: Some(Card { label: card.to_string(), suit }) })
        });
        let ranks = ranks.collect::<Result<Vec<_>>>()?;
        Ok(ranks.into_iter().max_by(|a, b| a.key().cmp(&b.key())).unwrap_or_default())
    }

    /// The alphabet happens to give the usual order of suits: spades, hearts, diamonds, clubs.
    pub(super) fn key(&self) -> (Number, Option<&str>) {
        (self.roll, self.card.as_ref().map(|card| card.suit.as_str()))
    }
}

impl std::fmt::Display for Rank {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.card {
            Some(card) => f.write_str(&card.label),
            None => self.roll.fmt(f),
        }
    }
}

impl Combatant {
    pub(crate) fn new(name: &Name, title: Option<String>, rank: Rank, formula: Option<StoredRoll>) -> Self {
        Self { name: name.to_string(), title, rank, formula, ..Self::default() }
    }

    pub(super) fn with_rank(self, rank: Rank) -> Self {
        Self { rank, ..self }
    }

    pub(crate) fn name(&self) -> Name {
        Name::new(&self.name)
    }

    pub(crate) fn title(&self) -> &str {
        self.title.as_ref().unwrap_or(&self.name)
    }

    /// `goblin` and 2, for `goblin2`.
    pub(crate) fn group(&self) -> Option<(Name, u32)> {
        let group = self.name.trim_end_matches(|c: char| c.is_ascii_digit());
        Some((Name::new(group), self.name[group.len()..].parse().ok()?))
    }

    pub(super) fn as_member(&self) -> Member {
        let hit_points = self.name().child(HIT_POINTS);
        let is_own = self.counters.iter().any(|key| key == hit_points.key());
        Member { name: self.name(), hit_points: is_own.then_some(hit_points) }
    }

    /// Whether the hit points that `init` gave it are used up. A character with a counter of its own
    /// keeps its turns, since it may have death saves to make.
    pub(crate) fn has_fallen(&self, draft: &Draft) -> bool {
        let hit_points = self.as_member().hit_points.and_then(|name| Variable::read(draft, &name).ok()?);
        matches!(hit_points, Some(Variable::Counter(counter)) if counter.left <= Number::ZERO)
    }

    /// Makes a variable go when the combatant does.
    pub(crate) fn own(&mut self, name: &Name, variable: &Variable) {
        let list = if variable.level().is_some() { &mut self.counters } else { &mut self.values };
        list.push(name.key().to_owned());
    }

    /// Gives whether it had owned that variable.
    pub(super) fn disown(&mut self, name: &Name) -> bool {
        let before = self.counters.len() + self.values.len();
        self.counters.retain(|key| key != name.key());
        self.values.retain(|key| key != name.key());
        self.counters.len() + self.values.len() < before
    }

    /// Removes the variables that were made with it, unless they have become something else.
    /// Gives how many of them were counters.
    pub(crate) fn remove_variables(&self, draft: &mut Draft) -> usize {
        let mut remove = |keys: &[String], kind: &str| {
            let is_as_made = |key: &&String| matches!(Variable::read(draft, &Name::new(key)), Ok(Some(variable)) if variable.kind() == kind);
            let keys: Vec<_> = keys.iter().filter(is_as_made).collect();
            keys.iter().for_each(|key| draft.set(Section::Variables, key, None));
            keys.len()
        };
        remove(&self.values, "variable");
        remove(&self.counters, "counter")
    }

    /// Each note, with the turns that it has left if it runs out.
    pub(crate) fn notes(&self) -> impl Iterator<Item = (&str, Option<u64>)> {
        self.notes.iter().map(|note| (note.as_str(), self.turns_left.get(note).copied()))
    }

    /// A note that it has already gets the new duration.
    pub(crate) fn add_note(&mut self, note: String, turns: Option<u64>) {
        self.remove_note(&note);
        self.turns_left.extend(turns.map(|turns| (note.clone(), turns)));
        self.notes.push(note);
    }

    /// Gives whether it had that note, in any letter case.
    pub(crate) fn remove_note(&mut self, note: &str) -> bool {
        let (count, note) = (self.notes.len(), note.to_lowercase());
        let differs = |own: &String| own.to_lowercase() != note;
        self.notes.retain(differs);
        self.turns_left.retain(|own, _| differs(own));
        self.turns_left_before.retain(|own, _| differs(own));
        self.notes.len() < count
    }

    pub(crate) fn clear_notes(&mut self) {
        self.notes.clear();
        self.turns_left.clear();
        self.turns_left_before.clear();
    }

    /// Counts its notes down, and gives those that have run out.
    pub(super) fn end_turn(&mut self) -> Vec<String> {
        self.turns_left_before.clone_from(&self.turns_left);
        self.turns_left.values_mut().for_each(|turns| *turns = turns.saturating_sub(1));
        let ended = self.notes.extract_if(.., |note| self.turns_left.get(note) == Some(&0)).collect();
        self.turns_left.retain(|_, turns| *turns > 0);
        ended
    }

    /// Takes back [`Self::end_turn`].
    pub(super) fn resume_turn(&mut self) {
        for (note, turns) in std::mem::take(&mut self.turns_left_before) {
            if !self.notes.contains(&note) {
                self.notes.push(note.clone());
            }
            self.turns_left.insert(note, turns);
        }
    }
}
