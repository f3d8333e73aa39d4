//! The order of turns in a fight, and its entry in the store.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Variable;
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::store::{Draft, Section};
use crate::value::Number;

/// Its key in [`Section::State`].
pub(crate) const KEY: &str = "initiative";
pub(crate) const MOST_COMBATANTS: usize = 1_000;

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Initiative {
    /// 0 until the first turn.
    round: u64,
    /// How many of the order have begun their turn in this round.
    begun: usize,
    /// Whether the one whose turn it is has been removed, which leaves the turn to nobody.
    is_vacant: bool,
    /// Highest first. Ties are in the order of adding.
    order: Vec<Combatant>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Combatant {
    name: String,
    #[serde(with = "as_text")]
    roll: Number,
    #[serde(default)]
    pub(crate) notes: Vec<String>,
    /// The counters that were made with it, and go with it.
    #[serde(default)]
    pub(crate) counters: Vec<String>,
}

/// A roll may have a fraction that breaks ties, so it is stored as it is written.
mod as_text {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use crate::value::Number;

    pub(super) fn serialize<S: Serializer>(number: &Number, writer: S) -> Result<S::Ok, S::Error> {
        writer.collect_str(number)
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(reader: D) -> Result<Number, D::Error> {
        Number::parse(&String::deserialize(reader)?).ok_or_else(|| D::Error::custom("a roll is not a number"))
    }
}

impl Combatant {
    pub(crate) fn new(name: &Name, roll: Number) -> Self {
        Self { name: name.to_string(), roll, notes: Vec::new(), counters: Vec::new() }
    }

    pub(crate) fn name(&self) -> Name {
        Name::new(&self.name)
    }

    /// Those of `tracked` that are in its namespace.
    fn own<'a>(&self, tracked: &'a [(Name, Variable)]) -> impl Iterator<Item = &'a (Name, Variable)> {
        let name = self.name();
        tracked.iter().filter(move |(counter, _)| counter.is_within(&name))
    }

    /// Adds its counters and notes to a line.
    pub(crate) fn describe(&self, tracked: &[(Name, Variable)], line: &mut Styled) {
        let namespace = format!("{}.", self.name().key());
        for (name, variable) in self.own(tracked) {
            line.plain("  ")
                .append(&variable.status(name.key().strip_prefix(&namespace).unwrap_or(name.key())));
        }
        if !self.notes.is_empty() {
            line.plain("  ").push(Role::Text, self.notes.join(", "));
        }
    }
}

impl Initiative {
    pub(crate) fn read(draft: &Draft) -> Result<Self> {
        if let Some(fault) = draft.fault() {
            return Err(fault.clone());
        }
        let read = draft.get(Section::State, KEY).map_or_else(|| Ok(Self::default()), serde_json::from_value);
        let initiative = read.map_err(|fault| {
            Error::new(Code::Store, format!("the stored initiative order cannot be read: {fault}"))
                .with_help("mend it in environment.json, or use `init end`")
        })?;
        Ok(Self { begun: initiative.begun.min(initiative.order.len()), ..initiative })
    }

    /// With nobody left in the order, the fight is over.
    pub(crate) fn write(&self, draft: &mut Draft) {
        draft.set(Section::State, KEY, (!self.order.is_empty()).then(|| json!(self)));
    }

    pub(crate) fn order(&self) -> &[Combatant] {
        &self.order
    }

    pub(crate) fn round(&self) -> u64 {
        self.round
    }

    fn turn(&self) -> Option<usize> {
        self.begun.checked_sub(1).filter(|_| !self.is_vacant)
    }

    /// Where the combatant of that name stands in the order.
    pub(crate) fn position(&self, name: &Name) -> Result<usize> {
        self.order.iter().position(|combatant| combatant.name() == *name).ok_or_else(|| {
            Error::new(Code::UnknownName, format!("{} is not in the order", excerpt(&name.to_string())))
                .with_help("`init` shows who is")
                .suggesting(name.key(), self.order.iter().map(|combatant| &combatant.name))
        })
    }

    pub(crate) fn combatant_mut(&mut self, position: usize) -> &mut Combatant {
        &mut self.order[position]
    }

    /// The greatest N of a combatant called `kind` and then N, or 0.
    pub(crate) fn last_number(&self, kind: &Name) -> u64 {
        let number =
            |combatant: &Combatant| combatant.name().key().strip_prefix(kind.key())?.parse::<u32>().ok();
        self.order.iter().filter_map(number).max().map_or(0, u64::from)
    }

    /// A combatant who joins above the current turn waits for the next round.
    pub(crate) fn add(&mut self, combatant: Combatant) {
        let position = self.order.partition_point(|other| other.roll >= combatant.roll);
        self.begun += usize::from(position < self.begun);
        self.order.insert(position, combatant);
    }

    pub(crate) fn remove(&mut self, position: usize) -> Combatant {
        self.is_vacant |= self.turn() == Some(position);
        self.begun -= usize::from(position < self.begun);
        self.order.remove(position)
    }

    /// Begins the next turn, and says whose it is.
    pub(crate) fn advance(&mut self, draft: &Draft) -> Result<Styled> {
        if self.order.is_empty() {
            return Err(Error::new(Code::Arguments, "nobody is in the order")
                .with_help("`init add aria 1d20+2` adds someone"));
        }
        if self.round == 0 || self.begun == self.order.len() {
            (self.round, self.begun) = (self.round.saturating_add(1), 0);
        }
        let combatant = &self.order[self.begun];
        (self.begun, self.is_vacant) = (self.begun + 1, false);
        let mut said = Styled::of(Role::Plain, format_args!("Round {}: ", self.round));
        said.push(Role::Heading, &combatant.name);
        combatant.describe(&self.tracked(draft), &mut said);
        if self.order.len() > 1 {
            let next = &self.order[self.begun % self.order.len()];
            said.push(Role::Faint, format_args!("  (then {})", next.name));
        }
        Ok(said)
    }

    /// The counters and decks of everyone in the order.
    pub(crate) fn tracked(&self, draft: &Draft) -> Vec<(Name, Variable)> {
        let names: Vec<_> = self.order.iter().map(Combatant::name).collect();
        Variable::tracked(draft, |counter| names.iter().any(|name| counter.is_within(name)))
    }

    pub(crate) fn listing(&self, draft: &Draft) -> Styled {
        let mut listing = match self.round {
            _ if self.order.is_empty() => {
                Styled::of(Role::Plain, "Nobody is in the order: `init add aria 1d20+2` adds someone")
            }
            0 => Styled::of(Role::Plain, "Not started: `init next` begins round 1"),
            round => Styled::of(Role::Heading, format_args!("Round {round}")),
        };
        let widest = |part: fn(&Combatant) -> String| {
            self.order.iter().map(|combatant| part(combatant).chars().count()).max().unwrap_or(0)
        };
        let (roll_width, name_width) = (widest(|it| it.roll.to_string()), widest(|it| it.name.clone()));
        let tracked = self.tracked(draft);
        for (position, combatant) in self.order.iter().enumerate() {
            let (mark, role) =
                if self.turn() == Some(position) { ('>', Role::Heading) } else { (' ', Role::Text) };
            let mut details = Styled::default();
            combatant.describe(&tracked, &mut details);
            let name_width = if details.is_empty() { 0 } else { name_width };
            listing
                .new_line()
                .push(role, format_args!("{mark} {:>roll_width$}  ", combatant.roll.to_string()));
            listing.push(role, format_args!("{:name_width$}", combatant.name)).append(&details);
        }
        listing
    }

    /// The whole order, for a JSON reply.
    pub(crate) fn as_json(&self, draft: &Draft) -> serde_json::Value {
        let tracked = self.tracked(draft);
        let row = |combatant: &Combatant| {
            let counters: Vec<_> =
                combatant.own(&tracked).map(|(name, it)| it.status_as_json(name)).collect();
            let roll = combatant
                .roll
                .to_integer()
                .map_or_else(|| json!(combatant.roll.to_f64()), |whole| json!(whole));
            json!({ "name": combatant.name, "roll": roll, "counters": counters, "notes": combatant.notes })
        };
        let turn = self.turn().map(|position| &self.order[position].name);
        json!({ "round": self.round, "turn": turn, "order": Vec::from_iter(self.order.iter().map(row)) })
    }
}
