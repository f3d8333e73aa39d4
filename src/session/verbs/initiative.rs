//! `init`.

use super::{counted, name_at};
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{NodeId, Word};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::session::stage::Stage;
use crate::store::Section;
use crate::tracker::initiative::{Combatant, Initiative, MOST_COMBATANTS};
use crate::tracker::{Counter, Variable};
use crate::value::Number;

pub(in crate::session) const FORMS: [(&str, &str); 5] = [
    ("add", "init add [COUNT] NAME ROLL [COUNTER ROLL …]"),
    ("next", "init next"),
    ("note", "init note NAME [WORDS]"),
    ("remove", "init remove NAME …"),
    ("end", "init end"),
];

impl Stage<'_> {
    pub(super) fn initiative(&mut self, words: &[Word], rolls: &[NodeId], site: &Site<'_>) -> Result<Styled> {
        let action = words.first().map_or_else(String::new, |word| word.text.to_lowercase());
        let mut initiative = match Initiative::read(&self.scope.draft) {
            Err(_) if action == "end" && self.scope.draft.fault().is_none() => Initiative::default(),
            read => read?,
        };
        let position = |initiative: &Initiative, word: &Word| {
            initiative
                .position(&name_at(word, site)?)
                .map_err(|error| error.at(&site.program.source, word.span))
        };
        let said = match (action.as_str(), words.get(1..).unwrap_or_default()) {
            ("", []) => initiative.listing(&self.scope.draft),
            ("add", words) => self.add_combatants(&mut initiative, words, rolls, site)?,
            ("next", []) => initiative.advance(&self.scope.draft)?,
            ("note", [name, note @ ..]) => {
                let position = position(&initiative, name)?;
                let tracked = initiative.tracked(&self.scope.draft);
                let combatant = initiative.combatant_mut(position);
                let mut said = Styled::of(Role::Name, combatant.name());
                if note.is_empty() {
                    combatant.notes.clear();
                    said.plain(" has no notes now");
                } else {
                    combatant
                        .notes
                        .push(Vec::from_iter(note.iter().map(|word| word.text.as_str())).join(" "));
                    combatant.describe(&tracked, &mut said);
                }
                said
            }
            ("remove", names @ [_, ..]) => {
                let mut said = Styled::default();
                for name in names {
                    let combatant = initiative.remove(position(&initiative, name)?);
                    self.remove_counters(&combatant);
                    said.new_line().push(Role::Name, combatant.name()).plain(" removed");
                }
                said
            }
            ("end", []) => self.end_fight(std::mem::take(&mut initiative)),
            _ => return Err(misused(&action)),
        };
        if !action.is_empty() {
            initiative.write(&mut self.scope.draft);
        }
        self.report("initiative", initiative.as_json(&self.scope.draft));
        Ok(said)
    }

    /// `words` are any count, the name, and the names of counters. `rolls` has one for each but the count.
    fn add_combatants(
        &mut self,
        initiative: &mut Initiative,
        words: &[Word],
        rolls: &[NodeId],
        site: &Site<'_>,
    ) -> Result<Styled> {
        let (count, words) = match words {
            [first, rest @ ..] if first.text.bytes().all(|byte| byte.is_ascii_digit()) => {
                (Some(first.text.parse().unwrap_or(usize::MAX)), rest)
            }
            _ => (None, words),
        };
        let names = words.iter().map(|word| name_at(word, site)).collect::<Result<Vec<_>>>()?;
        let Some((name, counters)) = names.split_first().filter(|_| rolls.len() == names.len()) else {
            return Err(misused("add"));
        };
        let mut said = Styled::default();
        for name in new_names(initiative, name, count)? {
            let (number, working) = self.roll_number(rolls[0], site)?;
            let mut combatant = Combatant::new(&name, number);
            said.new_line().push(Role::Name, &name).plain("  ").append(&working);
            for (own, &roll) in counters.iter().zip(&rolls[1..]) {
                let counter = Name::new(&format!("{name}.{own}"));
                if self.scope.draft.get(Section::Variables, counter.key()).is_some() {
                    let own = excerpt(counter.key());
                    return Err(Error::new(Code::NameTaken, format!("there is a ${own} already")).with_help(
                        format!("leave it out, and a counter shows in the order anyway; or `forget ${own}`"),
                    ));
                }
                let variable = Variable::Counter(self.rolled_counter(roll, site)?);
                said.plain("  ").append(&variable.status(own));
                self.declare(&counter, &variable)?;
                combatant.counters.push(counter.key().to_owned());
            }
            initiative.add(combatant);
        }
        Ok(said)
    }

    /// Dice that come to less than 0 make an empty counter, so that bad luck does not fail the statement.
    fn rolled_counter(&mut self, roll: NodeId, site: &Site<'_>) -> Result<Counter> {
        let rolled = self.roll_operand(site.program, roll, site.locals, site).map_err(|error| {
            if error.code() != Code::AdvantageOnOne || error.message().starts_with("`crit`") {
                return error;
            }
            error
                .with_help("it goes straight after the initiative roll, as in `init add ogre 1d20 adv hp 59`")
        })?;
        let full = rolled
            .value
            .to_number()
            .map(|full| if rolled.thrown.is_empty() { full } else { full.max(Number::ZERO) });
        full.and_then(Counter::new).map_err(|error| site.program.blame(roll, error))
    }

    fn end_fight(&mut self, initiative: Initiative) -> Styled {
        let removed: usize = initiative.order().iter().map(|combatant| self.remove_counters(combatant)).sum();
        let mut said = match initiative.round() {
            _ if initiative.order().is_empty() => return Styled::of(Role::Plain, "Nobody is in the order"),
            0 => Styled::of(Role::Plain, "The fight is over"),
            round => Styled::of(Role::Plain, format_args!("The fight is over after round {round}")),
        };
        if removed > 0 {
            said.push(Role::Faint, format_args!(" ({} removed)", counted(removed, "counter")));
        }
        said
    }

    /// Removes the counters made with `combatant`, unless they have become something else. Gives how many.
    fn remove_counters(&mut self, combatant: &Combatant) -> usize {
        let draft = &mut self.scope.draft;
        let is_counter =
            |key: &&String| matches!(Variable::read(draft, &Name::new(key)), Ok(Some(Variable::Counter(_))));
        let keys: Vec<_> = combatant.counters.iter().filter(is_counter).collect();
        keys.iter().for_each(|key| draft.set(Section::Variables, key, None));
        keys.len()
    }
}

/// `name` itself, or that many numbered ones, going on from any that are in the order.
fn new_names(initiative: &Initiative, name: &Name, count: Option<usize>) -> Result<Vec<Name>> {
    if count.unwrap_or(1) > MOST_COMBATANTS.saturating_sub(initiative.order().len()) {
        return Err(Error::new(Code::Limit, "the order holds at most 1,000 combatants"));
    }
    match count {
        Some(0) => Err(Error::new(Code::BadCount, "a count of 0 adds nobody")),
        Some(count) => {
            let last = initiative.last_number(name);
            Ok((1..=count as u64).map(|number| Name::new(&format!("{name}{}", last + number))).collect())
        }
        None if initiative.position(name).is_ok() => {
            let name = excerpt(name.key());
            Err(Error::new(Code::NameTaken, format!("{name} is in the order already"))
                .with_help(format!("`init remove {name}` takes that one out; a count, as in `init add 1 {name} …`, numbers the new one")))
        }
        None => Ok(vec![name.clone()]),
    }
}

fn misused(action: &str) -> Error {
    let actions = FORMS.map(|(action, _)| action);
    match FORMS.iter().find(|(own, _)| *own == action) {
        Some((_, form)) => {
            Error::new(Code::Arguments, format!("`init {action}` has too few or too many words after it"))
                .with_help(format!("the form is `{form}`; `help init` shows it at work"))
        }
        None => Error::new(
            Code::Arguments,
            format!("`init` stands alone, or before one of: {}", actions.join(", ")),
        )
        .with_help(match action {
            "start" | "begin" => "`init next` starts the first round",
            "list" | "show" => "`init` alone shows the order",
            "clear" | "reset" | "stop" => "`init end` empties the order",
            "prev" | "previous" | "back" => "`undo` takes back a turn",
            _ => "`init add aria 1d20+2` rolls someone into the order",
        })
        .suggesting(action, actions),
    }
}
