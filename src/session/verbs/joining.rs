//! `init add`, `init set` and `init reroll`: rolling for a place in the order.

use super::counter_form::CounterForm;
use super::initiative::misused;
use super::stat_line::refuse_unclear_value;
use super::{brief, name_at, name_in};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{NodeId, Word};
use crate::name::Name;
use crate::reply::{Role, Roll, Styled};
use crate::roller::Site;
use crate::session::operand::named_locals;
use crate::session::sheets;
use crate::session::stage::Stage;
use crate::store::{Draft, decode_value, encode_value};
use crate::syntax::shell::housekeeping::is_amount;
use crate::tracker::initiative::{Combatant, HIT_POINTS, Initiative, MOST_COMBATANTS, Rank, StoredRoll};
use crate::tracker::{Counter, Variable};
use crate::value::{Number, Value};

/// The name in a word. One of several words, in quotes, has them joined: `"Giant Toad"` is `giant_toad`.
pub(super) fn combatant_name(word: &Word) -> Result<Name> {
    let parts = word.text.split(|c: char| !Name::is_letter(c) && c != '\'').filter(|part| !part.is_empty());
    let joined = Vec::from_iter(parts).join("_").replace('\'', "").to_lowercase();
    name_in(word).or_else(|error| Name::parse(&joined).filter(|_| word.text.contains(' ')).ok_or(error))
}

impl Stage<'_> {
    /// `words` are any count, the name, and the names of its variables. `rolls` has one for each but the count.
    pub(super) fn add_combatants(
        &mut self,
        words: &[Word],
        rolls: &[NodeId],
        site: &Site<'_>,
    ) -> Result<Styled> {
        let source = &site.program.source;
        let mut said = Styled::default();
        let (count, words) = match words {
            [first, rest @ ..] if !rest.is_empty() && is_amount(source.slice(first.span)) => {
                (Some(first), rest)
            }
            _ => (None, words),
        };
        let (who, own) = words.split_first().ok_or_else(|| misused("add"))?;
        let (name, who) = self.name_to_join(who, site).map_err(|error| error.at(source, who.span))?;
        if count.is_some() || !own.is_empty() {
            self.refuse_borrowed_initiative(&name, rolls[0], site)?;
        }
        if count.is_none() {
            self.refuse_several_combatants(words, rolls, site)?;
        }
        let own = own.iter().map(|word| name_at(word, site)).collect::<Result<Vec<_>>>()?;
        own.iter()
            .zip(&rolls[1..])
            .try_for_each(|(own, &roll)| refuse_unclear_value(&name, own, roll, site))?;
        let count = count.map(|count| self.rolled_count(count, &mut said, site)).transpose()?;
        let mut newcomers = Vec::new();
        for (name, number) in new_names(&Initiative::read(&self.scope.draft)?, &name, count)? {
            let title = name_in(&who).is_err().then(|| match number {
                Some(number) => format!("{} {number}", who.text.trim()),
                None => who.text.trim().to_owned(),
            });
            let (rank, working, formula) = self.roll_rank(&name, rolls[0], site)?;
            let mut combatant = Combatant::new(&name, title.clone(), rank, formula);
            combatant.is_numbered = number.is_some();
            said.new_line().push(Role::Name, combatant.title());
            if title.is_some() {
                said.push(Role::Faint, format_args!(" (${name})"));
            }
            said.plain("  ").append(&working);
            for (own, &roll) in own.iter().zip(&rolls[1..]) {
                let variable = self.new_variable(&mut combatant, own, roll, site)?;
                said.plain("  ").append(&variable.status(own));
                if let Variable::Plain(value) = variable {
                    said.plain(' ').push(Role::Total, brief(&value));
                }
            }
            newcomers.push(combatant);
        }
        self.change_order(|initiative, _| {
            for combatant in newcomers {
                initiative.add(combatant);
            }
            Ok(said)
        })
    }

    /// The name in a word or, if that is a variable, the creature or the text that it holds. The word is for a title.
    fn name_to_join(&mut self, word: &Word, site: &Site<'_>) -> Result<(Name, Word)> {
        let name = combatant_name(word)?;
        match self.held_by(&name, word, site) {
            Some(held) if let Some(creature) = held.as_creature() => Ok((creature, word.clone())),
            Some(Value::Text(text)) => {
                let word = Word { text: text.to_string(), span: word.span };
                Ok((combatant_name(&word)?, word))
            }
            _ => Ok((name, word.clone())),
        }
    }

    /// How many join. A rolled number is shown, and bad luck makes it 0 and not an error.
    fn rolled_count(&mut self, word: &Word, said: &mut Styled, site: &Site<'_>) -> Result<u64> {
        let blame = |error: Error| site.blame(word.span, error);
        let rolled = self.roll_span(word.span, site)?;
        let count = rolled.value.to_whole("a number of combatants").map_err(blame)?;
        if rolled.thrown.is_empty() && count < 1 {
            return Err(blame(Error::new(Code::BadCount, format!("a count of {count} adds nobody"))));
        }
        if !rolled.thrown.is_empty() {
            said.plain(format_args!("{}: ", word.text)).push(Role::Total, count);
            said.plain(if count < 1 { ", so nobody joins" } else { "" });
        }
        Ok(count.max(0) as u64)
    }

    /// Stores one of a newcomer's variables: a counter for its hit points, and otherwise a plain value.
    fn new_variable(
        &mut self,
        owner: &mut Combatant,
        own: &Name,
        roll: NodeId,
        site: &Site<'_>,
    ) -> Result<Variable> {
        let name = owner.name().child(own.key());
        if self.scope.has_stored_variable(&name) {
            let name = excerpt(name.key());
            return Err(Error::new(Code::NameTaken, format!("there is a ${name} already"))
                .with_help(format!("leave it out, and that one is used; or `forget ${name}`")));
        }
        let is_counter = own.key() == HIT_POINTS;
        let is_fraction = |form: &CounterForm| {
            !is_counter && site.program.is_in_parentheses(roll) && form.is_written(site.program)
        };
        let level = CounterForm::level(roll, None, site.program)?.filter(|form| !is_fraction(form));
        let variable = match level.map(|form| self.counter(&form, None, &mut Vec::new(), site)).transpose()? {
            // `reset` goes back to the start of a counter, which for `hp 10/30` has to be the 30.
            Some(level) if is_counter => Variable::Counter(Counter { start: level.bounds.full, ..level }),
            Some(level) => Variable::Counter(level),
            None => {
                let rolled = self.roll_operand(roll, site).map_err(misplaced_advantage)?;
                let variable = match rolled.value {
                    _ if is_counter => hit_points(&rolled),
                    Value::List(ref list) if list.iter().all(|it| it.as_text().is_some()) => {
                        Ok(Variable::Plain(rolled.value))
                    }
                    value => value.total().map(Variable::Plain),
                };
                variable.map_err(|error| site.program.blame(roll, error))?
            }
        };
        self.declare(&name, &variable)?;
        // A character outlasts the fight, and so do its hit points.
        if !self.scope.is_character(&owner.name()) {
            owner.own(&name, &variable);
        }
        Ok(variable)
    }

    /// A place in the order, its working, and what to roll for another. A character rolls with its own sheet.
    fn roll_rank(
        &mut self,
        who: &Name,
        roll: NodeId,
        site: &Site<'_>,
    ) -> Result<(Rank, Styled, Option<StoredRoll>)> {
        let own = self.scope.is_character(who).then(|| who.key().to_owned());
        let character = own.or_else(|| sheets::active_key(&self.scope.draft));
        let (rolled, formula) = sheets::while_active(self, character.as_deref(), |stage| {
            (stage.roll_operand(roll, site), formula(roll, site, &stage.scope.draft))
        });
        let (rank, working) = ranked(rolled?).map_err(|error| site.program.blame(roll, error))?;
        Ok((rank, working, formula))
    }

    /// `init set`
    pub(super) fn move_combatant(&mut self, who: &Word, roll: NodeId, site: &Site<'_>) -> Result<Styled> {
        let mut said = Styled::default();
        for name in self.combatants(who, site)? {
            let (rank, working, formula) = self.roll_rank(&name, roll, site)?;
            self.change_order(|initiative, _| {
                let position = initiative.position(&name)?;
                let combatant = initiative.combatant_mut(position);
                combatant.formula = formula.or(combatant.formula.take());
                said.new_line().push(Role::Name, combatant.title()).plain("  ").append(&working);
                initiative.set_rank(position, rank);
                Ok(())
            })?;
        }
        Ok(said)
    }

    fn roll_again(&mut self, formula: &StoredRoll, site: &Site<'_>) -> Result<Roll> {
        let locals = formula.locals.iter().map(|(name, value)| Ok((name.clone(), decode_value(value)?)));
        let locals = locals.collect::<Result<Vec<_>>>()?;
        sheets::while_active(self, formula.character.as_deref(), |stage| {
            stage.roll_text(&format!("roll {}", formula.source), &locals, site)
        })
    }

    /// `init reroll`
    pub(super) fn reroll_order(&mut self, site: &Site<'_>) -> Result<Styled> {
        let before = Initiative::read(&self.scope.draft)?;
        if before.order().is_empty() {
            return Err(before.nobody());
        }
        let mut rolls = Vec::new();
        for combatant in before.order() {
            let rolled = match &combatant.formula {
                Some(formula) => ranked(self.roll_again(formula, site)?)?,
                None => {
                    let mut kept = Styled::of(Role::Total, &combatant.rank);
                    kept.push(Role::Faint, " (not rolled here; `init set` changes it)");
                    (combatant.rank.clone(), kept)
                }
            };
            rolls.push((combatant.name(), rolled));
        }
        self.change_order(|initiative, _| {
            let mut workings = rustc_hash::FxHashMap::default();
            for (name, (rank, working)) in rolls {
                initiative.combatant_mut(initiative.position(&name)?).rank = rank;
                workings.insert(name, working);
            }
            initiative.sort();
            let mut said = Styled::default();
            for combatant in initiative.order() {
                said.new_line().push(Role::Name, combatant.title()).plain("  ");
                said.append(&workings.remove(&combatant.name()).unwrap_or_default());
            }
            Ok(said)
        })
    }
}

/// What `init reroll` is to roll again, unless the roll is a plain number.
fn formula(roll: NodeId, site: &Site<'_>, draft: &Draft) -> Option<StoredRoll> {
    let source = site.program.source.slice(site.program.span(roll));
    let is_read = |name: &String| source.to_lowercase().contains(name.as_str());
    let locals = named_locals(site, site.program.span(roll)).into_iter().filter(|(name, _)| is_read(name));
    let locals = locals.map(|(name, value)| (name, encode_value(&value))).collect();
    Number::parse(source).is_none().then(|| StoredRoll {
        source: source.to_owned(),
        locals,
        character: sheets::active_key(draft),
    })
}

/// A roll as a place in the order, with its working.
fn ranked(Roll { value, text, thrown, .. }: Roll) -> Result<(Rank, Styled)> {
    let rank = Rank::of(&value)?;
    let working = if thrown.is_empty() || text.is_empty() { Styled::of(Role::Total, &rank) } else { text };
    Ok((rank, working))
}

/// Dice that come to less than 0 make an empty counter, so that bad luck does not fail the statement.
fn hit_points(rolled: &Roll) -> Result<Variable> {
    let full = Number::from(rolled.value.to_number()?.floor());
    Counter::new(if rolled.thrown.is_empty() { full } else { full.max(Number::ZERO) }).map(Variable::Counter)
}

fn misplaced_advantage(error: Error) -> Error {
    if error.code() != Code::AdvantageOnOne {
        return error;
    }
    error.with_help(
        "`adv` and `dis` go straight after the initiative roll, as in `init add ogre 1d20 adv hp 59`",
    )
}

/// `name` itself, or that many numbered ones, going on from any that this fight has had.
fn new_names(initiative: &Initiative, name: &Name, count: Option<u64>) -> Result<Vec<(Name, Option<u64>)>> {
    if count.unwrap_or(1) > MOST_COMBATANTS.saturating_sub(initiative.order().len()) as u64 {
        return Err(Error::new(Code::Limit, "the order holds at most 1,000 combatants"));
    }
    match count {
        Some(count) => {
            let last = initiative.last_number(name);
            Ok((last + 1..=last + count)
                .map(|number| (Name::new(&format!("{name}{number}")), Some(number)))
                .collect())
        }
        None if initiative.has(name) => {
            let name = excerpt(name.key());
            Err(Error::new(Code::NameTaken, format!("{name} is in the order already"))
                .with_help(format!("`init set {name} 15` moves that one; a count, as in `init add 1 {name} …`, numbers the new one")))
        }
        None if !initiative.group(name).is_empty() => {
            let name = excerpt(name.key());
            Err(Error::new(Code::NameTaken, format!("{name} is a group in the order"))
                .with_help(format!("`init add 1 {name} …` adds one to it")))
        }
        None => Ok(vec![(name.clone(), None)]),
    }
}
