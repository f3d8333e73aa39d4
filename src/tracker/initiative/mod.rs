//! The order of turns in a fight, and its entry in the store.

mod combatant;
mod view;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

pub(crate) use self::combatant::{Combatant, HIT_POINTS, Rank, StoredRoll};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::Member;
use crate::name::Name;
use crate::store::{Draft, Section};
use crate::tracker::Variable;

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
    /// The turn usually belongs to `order[begun - 1]`. This is set if whoever began it has since been moved or removed.
    is_vacant: bool,
    /// The name of that combatant, if it was only moved and so still has the turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    acting: Option<String>,
    /// Highest first. Ties are in the order of adding.
    order: Vec<Combatant>,
    /// Those who have been removed from this fight. Their numbers are not given out again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left: Vec<String>,
    #[serde(flatten)]
    unknown_fields: Map<String, Json>,
}

/// What came of `init next`.
pub(crate) struct NewTurn {
    /// Whose turn has ended, with the notes that ran out.
    pub(crate) ended: Option<(String, Vec<String>)>,
    pub(crate) position: usize,
}

impl Initiative {
    pub(crate) fn read(draft: &Draft) -> Result<Self> {
        draft.readable()?.get(Section::State, KEY).map_or_else(|| Ok(Self::default()), Self::decode)
    }

    pub(crate) fn decode(entry: Json) -> Result<Self> {
        let initiative: Self = serde_json::from_value(entry).map_err(|fault| {
            Error::new(Code::Store, format!("the stored initiative order cannot be read: {fault}"))
                .with_help("mend it in environment.json, or use `init end`")
        })?;
        Ok(Self { begun: initiative.begun.min(initiative.order.len()), ..initiative })
    }

    /// With nobody left in the order, the fight is over.
    pub(crate) fn write(&self, draft: &mut Draft) {
        draft.set(Section::State, KEY, (!self.order.is_empty()).then(|| json!(self)));
    }

    /// Says that a variable is the user's from now on, so that the end of the fight leaves it alone.
    pub(crate) fn release(draft: &mut Draft, name: &Name) {
        if name.owner().is_some()
            && let Ok(mut initiative) = Self::read(draft)
            && initiative.order.iter_mut().any(|combatant| combatant.disown(name))
        {
            initiative.write(draft);
        }
    }

    /// Makes a new variable go when its owner leaves the fight, so that the next `goblin1` does not inherit it.
    /// That holds only for an owner whose `hp` came from `init add`. An owner without a number may be a
    /// player's character, and takes only the variables that a procedure made.
    pub(crate) fn adopt(draft: &mut Draft, name: &Name, variable: &Variable, is_from_procedure: bool) {
        if let Some(owner) = name.owner()
            && let Ok(mut initiative) = Self::read(draft)
            && let Some(position) = initiative.find(&owner)
            && let combatant = &initiative.order[position]
            && combatant.as_member().hit_points.is_some()
            && (combatant.is_numbered || is_from_procedure)
        {
            initiative.order[position].own(name, variable);
            initiative.write(draft);
        }
    }

    pub(crate) fn order(&self) -> &[Combatant] {
        &self.order
    }

    pub(crate) fn round(&self) -> u64 {
        self.round
    }

    /// The position of the one whose turn it is.
    pub(crate) fn turn(&self) -> Option<usize> {
        match &self.acting {
            _ if !self.is_vacant => self.begun.checked_sub(1),
            Some(acting) => self.find(&Name::new(acting)),
            None => None,
        }
    }

    fn find(&self, name: &Name) -> Option<usize> {
        self.order.iter().position(|combatant| combatant.name() == *name)
    }

    pub(crate) fn has(&self, name: &Name) -> bool {
        self.find(name).is_some()
    }

    pub(crate) fn has_left(&self, name: &Name) -> bool {
        self.left.iter().any(|key| key == name.key())
    }

    /// Where the combatant of that name stands in the order.
    pub(crate) fn position(&self, name: &Name) -> Result<usize> {
        self.find(name).ok_or_else(|| {
            Error::new(Code::UnknownName, format!("{} is not in the order", excerpt(&name.to_string())))
                .with_help("`init` shows who is")
                .suggesting(name.key(), self.order.iter().map(|combatant| combatant.name().to_string()))
        })
    }

    pub(crate) fn combatant_mut(&mut self, position: usize) -> &mut Combatant {
        &mut self.order[position]
    }

    /// Those who are called `group` and then a number, by their numbers. It is empty if someone has that very name.
    pub(crate) fn group(&self, group: &Name) -> Vec<Member> {
        // `goblin1` does not become the group of `goblin10` and `goblin11` when it leaves the fight.
        let is_numbered = group.key().ends_with(|c: char| c.is_ascii_digit());
        if self.has(group) || (is_numbered && self.has_left(group)) {
            return Vec::new();
        }
        let numbered =
            self.order.iter().filter_map(|it| Some((number_in(group, &it.name())?, it.as_member())));
        let mut numbered: Vec<_> = numbered.collect();
        numbered.sort_by_cached_key(|&(number, _)| number);
        numbered.into_iter().map(|(_, member)| member).collect()
    }

    /// The greatest number that one of `group` has had in this fight, or 0.
    pub(crate) fn last_number(&self, group: &Name) -> u64 {
        let names = self.order.iter().map(Combatant::name).chain(self.left.iter().map(|key| Name::new(key)));
        names.filter_map(|name| number_in(group, &name)).max().map_or(0, u64::from)
    }

    /// A combatant who joins above the current turn waits for the next round. Gives its position.
    pub(crate) fn add(&mut self, combatant: Combatant) -> usize {
        self.left.retain(|key| key != combatant.name().key());
        let position = self.order.partition_point(|other| other.rank.key() >= combatant.rank.key());
        // After a reroll, the turn in hand is the last of its round.
        let is_round_over = self.acting.is_some() && self.begun == self.order.len();
        self.begun += usize::from(position < self.begun || is_round_over);
        self.order.insert(position, combatant);
        position
    }

    pub(crate) fn remove(&mut self, position: usize) -> Combatant {
        self.left.push(self.order[position].name().key().to_owned());
        self.take_out(position)
    }

    fn take_out(&mut self, position: usize) -> Combatant {
        if self.turn() == Some(position) {
            (self.is_vacant, self.acting) = (true, None);
        }
        self.begun -= usize::from(position < self.begun);
        self.order.remove(position)
    }

    /// Moves a combatant. One who moves further down during its turn takes that turn there.
    pub(crate) fn set_rank(&mut self, position: usize, rank: Rank) {
        let has_turn = self.turn() == Some(position);
        let combatant = self.take_out(position);
        let (name, begun) = (combatant.name(), self.begun);
        let position = self.add(combatant.with_rank(rank));
        if has_turn && position <= begun {
            (self.begun, self.acting) = (begun + 1, Some(name.key().to_owned()));
        }
    }

    /// Sorts the order after new ranks. The turn in hand goes on, and the next one starts a round.
    pub(crate) fn sort(&mut self) {
        let acting = self.turn().map(|position| self.order[position].name().key().to_owned());
        self.order.sort_by(|a, b| b.rank.key().cmp(&a.rank.key()));
        if self.round > 0 {
            (self.begun, self.is_vacant, self.acting) = (self.order.len(), true, acting);
        }
    }

    /// Whose turn comes next. It passes over the fallen, and goes on from the top after the last.
    fn next_standing(&self, draft: &Draft) -> Option<usize> {
        (self.begun..self.order.len()).chain(0..self.begun).find(|&it| !self.order[it].has_fallen(draft))
    }

    /// Ends the turn in hand, and begins that of the next who stands.
    pub(crate) fn advance(&mut self, draft: &Draft) -> Result<NewTurn> {
        let position = self.next_standing(draft).ok_or_else(|| self.nobody())?;
        let ended = self.turn().map(|it| (self.order[it].title().to_owned(), self.order[it].end_turn()));
        if self.round == 0 || position < self.begun {
            self.round = self.round.saturating_add(1);
        }
        (self.begun, self.is_vacant, self.acting) = (position + 1, false, None);
        Ok(NewTurn { ended, position })
    }

    /// Gives the turn back to the last before it who stands. `None` if that is before the first turn of all.
    pub(crate) fn go_back(&mut self, draft: &Draft) -> Result<Option<usize>> {
        if self.round == 0 {
            return Err(Error::new(Code::Arguments, "no turn has begun, so there is none to go back to")
                .with_help("`init next` begins round 1"));
        }
        let current = self.turn().unwrap_or(self.begun);
        let mut earlier = (0..current).rev().chain((current..self.order.len()).rev());
        let position = earlier.find(|&it| !self.order[it].has_fallen(draft));
        let position = position.ok_or_else(|| self.nobody())?;
        self.round -= u64::from(position >= current);
        (self.is_vacant, self.acting) = (false, None);
        if self.round == 0 {
            self.begun = 0;
            return Ok(None);
        }
        self.begun = position + 1;
        self.order[position].resume_turn();
        Ok(Some(position))
    }

    pub(crate) fn nobody(&self) -> Error {
        match self.order.is_empty() {
            true => Error::new(Code::Arguments, "nobody is in the order")
                .with_help("`init add aria 1d20+2` adds someone"),
            false => Error::new(Code::Arguments, "everyone in the order has fallen")
                .with_help("`init end` ends the fight"),
        }
    }
}

/// The 2 of `goblin2`, if `group` is `goblin`.
fn number_in(group: &Name, name: &Name) -> Option<u32> {
    name.key().strip_prefix(group.key())?.parse().ok()
}
