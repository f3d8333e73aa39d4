//! Names that are not stored as they are written: creatures, groups, and the active character's own.

use rustc_hash::FxHashSet;

use super::Scope;
use super::owner::splits;
use crate::error::{Code, Error, Result, excerpt};
use crate::games;
use crate::ir::{Command, Effect, Member, Namespaces, Program, Start};
use crate::name::Name;
use crate::session::sheets;
use crate::store::Section;
use crate::syntax::shell::Glossary;
use crate::tracker::Variable;
use crate::tracker::initiative::{Combatant, HIT_POINTS, Initiative};
use crate::value::{List, Number, Value};

impl Namespaces for Scope<'_> {
    fn alias(&self, name: &Name) -> Option<Name> {
        if self.has_variable(name) {
            return None;
        }
        self.through_variable(name).or_else(|| {
            let own = self.of_active_character(name)?;
            (self.is_readable(&own) && !self.is_readable(name)).then_some(own)
        })
    }

    fn group(&self, name: &Name) -> Option<Vec<Member>> {
        let members = self.initiative()?.group(name);
        (!members.is_empty() && !self.is_readable(name)).then_some(members)
    }

    fn is_persistent(&self, name: &Name) -> bool {
        self.session_variable(name).is_none() && self.has_stored_variable(&self.real_name(name))
    }

    fn creatures_with(&self, procedure: &str) -> Vec<Name> {
        let (procedures, characters) =
            (self.draft.keys(Section::Procedures), self.draft.keys(Section::Characters));
        let owners = procedures.iter().filter_map(|key| key.strip_suffix(procedure)?.strip_suffix('.'));
        let combatants = self.initiative().into_iter().flat_map(Initiative::order).map(Combatant::name);
        let mut seen = FxHashSet::default();
        let has_it = |who: &Name| {
            let own = who.child(procedure);
            !self.is_readable(&own) && (self.has_procedure(&own) || self.inherited(&own).is_some())
        };
        let named = owners.chain(characters.iter().map(String::as_str)).map(Name::new);
        combatants
            .chain(named)
            .filter(|who| seen.insert(who.clone()) && has_it(who) && self.is_creature(who))
            .collect()
    }

    fn effect(&self, command: &Command, program: &Program) -> Option<Result<Effect>> {
        self.effect_of(command, program).transpose()
    }

    fn starts(&self, namespace: &Name) -> Result<Vec<Start>> {
        let start = |(name, mut variable): (Name, Variable)| {
            variable.reset();
            let has_added_cards = matches!(&variable, Variable::Deck(deck) if deck.has_added_cards());
            Start { name, value: variable.value(), has_added_cards }
        };
        Ok(self.tracked_within(namespace)?.into_iter().map(start).collect())
    }
}

impl Scope<'_> {
    /// The variable that `name` stands for.
    pub(in crate::session) fn real_name(&self, name: &Name) -> Name {
        self.alias(name).unwrap_or_else(|| name.clone())
    }

    /// `goblin1.hp` for `target.hp`, if `$target` holds that creature.
    pub(in crate::session) fn through_variable(&self, name: &Name) -> Option<Name> {
        splits(name).find_map(|(owner, own)| Some(self.held_creature(&owner)?.child(own.key())))
    }

    /// The creature that a variable holds.
    pub(in crate::session) fn held_creature(&self, variable: &Name) -> Option<Name> {
        match self.session_variable(variable) {
            Some(value) => value.as_creature(),
            None => self.persistent(variable).ok()??.value().as_creature(),
        }
    }

    pub(in crate::session) fn active_character(&self) -> Option<&Name> {
        let read = || sheets::active_key(&self.draft).map(|key| Name::new(&key));
        self.cache.active_character.get_or_init(read).as_ref()
    }

    /// `aria.hp` for `hp`, while aria is the active character.
    pub(in crate::session) fn of_active_character(&self, name: &Name) -> Option<Name> {
        self.active_character().map(|active| active.child(name.key()))
    }

    /// The procedure that `name` calls: the active character's, if nobody else has one of that name.
    pub(in crate::session) fn real_procedure(&self, name: &Name) -> Name {
        let is_found = || self.has_stored_procedure(name) || games::definition(name).is_some();
        self.of_active_character(name)
            .filter(|own| self.has_stored_procedure(own) && !is_found())
            .unwrap_or_else(|| name.clone())
    }

    pub(super) fn has_variable(&self, name: &Name) -> bool {
        self.session_variable(name).is_some()
            || self.unwritten.contains_key(name)
            || self.has_stored_variable(name)
    }

    /// Whether a variable, a statistic, a counter's full value or a combatant's notes have this very name.
    pub(super) fn is_readable(&self, name: &Name) -> bool {
        let is_statistic = || matches!(sheets::variable(&self.draft, name), Ok(Some(_)));
        self.has_variable(name)
            || self.full_value(name).is_some()
            || self.combatant_of_notes(name).is_some()
            || *self.cache.is_statistic.borrow_mut().entry(name.clone()).or_insert_with(is_statistic)
    }

    /// Whether `name` reads a statistic of the active character.
    pub(in crate::session) fn is_active_statistic(&self, name: &Name) -> bool {
        name.owner().is_none() && !self.has_variable(name) && self.is_readable(name)
    }

    pub(super) fn initiative(&self) -> Option<&Initiative> {
        self.cache.initiative.get_or_init(|| Initiative::read(&self.draft).ok().map(Into::into)).as_deref()
    }

    /// The value of a name that is worked out from others: `$hp.full`, a group, a creature, or its `.notes` or `.names`.
    /// It changes with them, so it is never cached.
    pub(in crate::session) fn derived_value(&self, name: &Name) -> Option<Value> {
        if let Some(full) = self.full_value(name) {
            return Some(full.into());
        }
        if let Some(members) = self.group(name) {
            let standing = members.into_iter().filter(|member| self.stands(member));
            return Some(Value::List(List::of(standing.map(|member| Value::creature(&member.name)))));
        }
        if self.is_creature(name) {
            return Some(Value::creature(name));
        }
        if let Some(owner) = name.key().strip_suffix(".notes").map(Name::new) {
            let notes = self.combatant_of_notes(name).into_iter().flat_map(Combatant::notes);
            return self
                .is_creature(&owner)
                .then(|| Value::List(List::of(notes.map(|(note, _)| note.to_lowercase().as_str().into()))));
        }
        let owner = Name::new(name.key().strip_suffix(".names")?);
        let names = self.names_of(&owner).into_iter().map(|own| own.as_str().into());
        self.is_creature(&owner).then(|| Value::List(List::of(names)))
    }

    /// The troll of `$troll.notes`, if it is in the order.
    fn combatant_of_notes(&self, name: &Name) -> Option<&Combatant> {
        self.combatant(&Name::new(name.key().strip_suffix(".notes")?))
    }

    pub(super) fn combatant(&self, name: &Name) -> Option<&Combatant> {
        self.initiative()?.order().iter().find(|it| it.name() == *name)
    }

    /// `$hp.full`
    pub(super) fn full_value(&self, name: &Name) -> Option<Number> {
        let counter = Name::new(name.key().strip_suffix(".full")?);
        match self.persistent(&counter).ok()?? {
            Variable::Counter(stored) if self.session_variable(&counter).is_none() => {
                Some(stored.bounds.full)
            }
            _ => None,
        }
    }

    /// Refuses a new variable whose name a character's sheet, a counter or each of a group has.
    pub(in crate::session) fn refuse_if_taken(&self, name: &Name) -> Result<()> {
        sheets::refuse_if_taken(&self.draft, name)?;
        let real = self.real_name(name);
        if let Some((group, own)) = self.owner_of(name).filter(|_| !self.has_variable(name))
            && let Some([first, ..]) = self.group(&group).as_deref()
            && self.has_variable(&first.name.child(own.key()))
        {
            let error = Error::new(
                Code::NameTaken,
                format!("${group} is a group, and each of them has its own `{own}`"),
            );
            return Err(error.with_help(format!(
                "name one, as in `{}.{own}`, or take each in turn with `for who in {group} do … end` and `who.{own}`",
                first.name
            )));
        }
        match real
            .key()
            .strip_suffix(".full")
            .filter(|_| !self.has_variable(&real) && self.full_value(&real).is_some())
        {
            Some(counter) => {
                Err(Error::new(Code::NameTaken, format!("${name} is the full value of a counter"))
                    .with_help(format!("`counter {} N` changes it", excerpt(counter))))
            }
            None => Ok(()),
        }
    }

    fn stands(&self, member: &Member) -> bool {
        let hit_points = member.hit_points.as_ref().and_then(|name| self.persistent(name).ok()?);
        !matches!(hit_points, Some(Variable::Counter(counter)) if counter.left <= Number::ZERO)
    }

    /// Whether `name` is someone in the order, a character, or a namespace of variables.
    pub(in crate::session) fn is_creature(&self, name: &Name) -> bool {
        self.is_character(name)
            || self.initiative().is_some_and(|order| order.has(name))
            || !self.variables_below(name).is_empty()
    }

    /// What follows `OWNER.` in the name of each variable that starts so.
    fn variables_below(&self, owner: &Name) -> Vec<String> {
        let staged = self.session_variables().chain(self.unwritten.keys()).map(|name| name.key());
        let stored = self.draft.keys_below(Section::Variables, owner);
        let own = |key: &str| Some(key.strip_prefix(owner.key())?.strip_prefix('.')?.to_owned());
        stored.iter().map(String::as_str).chain(staged).filter_map(own).collect()
    }

    /// The names of a creature's variables and statistics, sorted.
    pub(in crate::session) fn names_of(&self, creature: &Name) -> Vec<String> {
        let mut names = self.variables_below(creature);
        names.extend(sheets::statistics_of(&self.draft, creature));
        names.sort();
        names.dedup();
        names
    }

    /// Why there is no `$goblin1.mana`, if its first part is or was a creature, or is a group.
    pub(super) fn unknown_of_creature(&self, name: &Name) -> Option<Error> {
        const MOST_LISTED: usize = 12;
        let owner = name.owner()?;
        let (who, own) = (excerpt(owner.key()), &name.key()[owner.key().len() + 1..]);
        let missing = format!("there is no variable ${}", excerpt(name.key()));
        let error = |why: String| Error::new(Code::UnknownName, format!("{missing}: {why}"));
        if let Some([first, ..]) = self.group(&owner).as_deref() {
            let (first, own) = (excerpt(first.name.key()), excerpt(own));
            return Some(error(format!("${who} is a group")).with_help(format!(
                "name one, as in `${first}.{own}`, or take each in turn with `for who in ${who} do … end` and `$who.{own}`"
            )));
        }
        if !self.is_creature(&owner) {
            return self
                .initiative()?
                .has_left(&owner)
                .then(|| error(format!("{who} has left the order")).with_help("`init` shows who is in it"));
        }
        if self.meanings(name.key()).is_procedure {
            let help = format!("that is a procedure: `.{}`", excerpt(name.key()));
            return Some(Error::new(Code::UnknownName, missing).with_help(help));
        }
        let names = self.names_of(&owner);
        let longer = || names.iter().find(|name| *name == &format!("{own}_mod"));
        let help = match longer().or_else(|| crate::error::nearest(own, &names)) {
            Some(meant) => format!("did you mean `${who}.{}`?", excerpt(meant)),
            None => {
                let verb = if own == HIT_POINTS { "counter" } else { "save persist" };
                let others = match names.len() {
                    0 => String::new(),
                    1..=MOST_LISTED => format!("; it has {}", excerpt(&names.join(", "))),
                    _ => format!("; `list {who}` shows its names"),
                };
                format!("`{verb} {who}.{} N` gives it one{others}", excerpt(own))
            }
        };
        Some(error(format!("{who} has no `{}`", excerpt(own))).with_help(help))
    }
}
