//! `init`: whose turn it is, notes, and changes to the order.

use crate::error::{Code, Error, Result, counted};
use crate::ir::{Callee, Global, Names, NodeId, Word};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::session::stage::Stage;
use crate::tracker::initiative::{Combatant, Initiative, NewTurn};
use crate::value::Value;

pub(in crate::session) const FORMS: [(&str, &str); 8] = [
    ("add", "init add [COUNT] NAME ROLL [hp ROLL] [NAME VALUE …]"),
    ("next", "init next"),
    ("back", "init back"),
    ("note", "init note NAME [[-]WORDS [for TURNS], …]"),
    ("set", "init set NAME ROLL"),
    ("reroll", "init reroll"),
    ("remove", "init remove NAME …"),
    ("end", "init end"),
];

impl Stage<'_> {
    pub(super) fn initiative(&mut self, words: &[Word], rolls: &[NodeId], site: &Site<'_>) -> Result<Styled> {
        let action = words.first().map_or_else(String::new, |word| word.text.to_lowercase());
        self.scope.draft.readable()?;
        let said = match (action.as_str(), words.get(1..).unwrap_or_default()) {
            ("", []) => Initiative::read(&self.scope.draft)?.listing(&self.scope.draft),
            ("add", words) => self.add_combatants(words, rolls, site)?,
            ("next", []) => self.next_turn(site)?,
            ("back", []) => self.previous_turn()?,
            ("note", [who, note @ ..]) => self.note_on(who, note, site)?,
            ("set", [who]) if let [roll] = *rolls => self.move_combatant(who, roll, site)?,
            ("reroll", []) => self.reroll_order(site)?,
            ("remove", names @ [_, ..]) => self.remove_combatants(names, site)?,
            ("end", []) => self.end_fight(),
            _ => return Err(misused(&action)),
        };
        let order = Initiative::read(&self.scope.draft)?.as_json(&self.scope.draft);
        self.report("initiative", order);
        Ok(said)
    }

    /// Reads the order, lets `change` work on it, and writes it. Nothing may be rolled meanwhile, since a
    /// procedure could change the order too.
    pub(super) fn change_order<T>(
        &mut self,
        change: impl FnOnce(&mut Initiative, &mut Self) -> Result<T>,
    ) -> Result<T> {
        let mut initiative = Initiative::read(&self.scope.draft)?;
        let answer = change(&mut initiative, self)?;
        initiative.write(&mut self.scope.draft);
        self.scope.forget_lookups();
        Ok(answer)
    }

    /// Those in the order that a word names: one of them, a whole group, or what a variable holds.
    pub(super) fn combatants(&mut self, word: &Word, site: &Site<'_>) -> Result<Vec<Name>> {
        let blame = |error: Error| site.blame(word.span, error);
        let initiative = Initiative::read(&self.scope.draft)?;
        let name = super::joining::combatant_name(word).map_err(blame)?;
        let is_listed = initiative.has(&name) || !initiative.group(&name).is_empty();
        let global =
            |stage: &mut Self| stage.scope.find(&Global::Variable(name.clone())).filter(|_| !is_listed);
        let held = self.held_by(&name, word, site).or_else(|| global(self));
        let held = held.and_then(|value| value.into_list().iter().map(Value::as_creature).collect());
        let names: Vec<_> = match (held, initiative.group(&name)) {
            (Some(creatures), _) => creatures,
            (None, group) if group.is_empty() => vec![name],
            (None, group) => group.into_iter().map(|member| member.name).collect(),
        };
        names.iter().try_for_each(|name| initiative.position(name).map(drop)).map_err(blame)?;
        Ok(names)
    }

    fn next_turn(&mut self, site: &Site<'_>) -> Result<Styled> {
        let (mut said, starting) = self.change_order(|initiative, stage| {
            let NewTurn { ended, position } = initiative.advance(&stage.scope.draft)?;
            let mut said = Styled::default();
            if let Some((who, notes)) = ended.filter(|(_, notes)| !notes.is_empty()) {
                let verb = if notes.len() == 1 { "ends" } else { "end" };
                said.push(Role::Name, who).plain(": ").push(Role::Text, notes.join(", "));
                said.plain(format_args!(" {verb}"));
            }
            said.new_line().append(&initiative.turn_line(position, &stage.scope.draft));
            let round = initiative.round();
            let combatant = initiative.combatant_mut(position);
            let mut owners = [combatant.name()].into_iter().chain(combatant.group().map(|(group, _)| group));
            let has_procedure = owners.any(|it| stage.scope.has_stored_procedure(&it.child("turn")));
            // A turn that comes again, after `init back` or `init set`, has started already.
            let starts = has_procedure && combatant.started_in < Some(round);
            if starts {
                combatant.started_in = Some(round);
            }
            Ok((said, starts.then(|| combatant.name())))
        })?;
        if let Some(who) = starting {
            let printed = self.start_turn(&who, site).map_err(|error| {
                let advice = error.advice().map_or_else(String::new, |it| format!("{it}; "));
                error
                    .with_help(format!("{advice}the order stays where it is until the `turn` of {who} works"))
            })?;
            if !printed.is_empty() {
                said.new_line().append(&printed);
            }
        }
        Ok(said)
    }

    /// Calls `.troll.turn`. If it has a parameter, that is the one whose turn it is.
    fn start_turn(&mut self, who: &Name, site: &Site<'_>) -> Result<Styled> {
        let procedure = who.child("turn");
        let program = self.program(&Callee::Procedure(procedure.clone()))?;
        let call = if program.parameters.is_empty() {
            format!(".{procedure}")
        } else {
            format!(".{procedure}($who)")
        };
        self.printed_by(&call, &[("who".to_owned(), Value::creature(who))], site)
    }

    fn previous_turn(&mut self) -> Result<Styled> {
        self.change_order(|initiative, stage| {
            Ok(match initiative.go_back(&stage.scope.draft)? {
                Some(position) => initiative.turn_line(position, &stage.scope.draft),
                None => Styled::of(Role::Plain, "Not started: `init next` begins round 1"),
            })
        })
    }

    fn remove_combatants(&mut self, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        let mut said = Styled::default();
        for word in words {
            let names = self.combatants(word, site)?;
            self.change_order(|initiative, stage| {
                for name in &names {
                    let combatant = initiative.remove(initiative.position(name)?);
                    stage.remove_variables_of(&combatant);
                    said.new_line().push(Role::Name, combatant.title()).plain(" removed");
                }
                Ok(())
            })?;
        }
        Ok(said)
    }

    /// Gives how many of them were counters. The next `goblin2` is another goblin, so this run's variables go too.
    fn remove_variables_of(&mut self, combatant: &Combatant) -> usize {
        if combatant.is_numbered {
            let prefix = format!("{}.", combatant.name().key());
            let own = self.scope.session_variables().filter(|name| name.key().starts_with(&prefix));
            let removed = Vec::from_iter(own.map(|name| (name.clone(), None)));
            self.scope.variables.extend(removed);
        }
        combatant.remove_variables(&mut self.scope.draft)
    }

    /// This also clears an order that cannot be read.
    fn end_fight(&mut self) -> Styled {
        let initiative = Initiative::read(&self.scope.draft).unwrap_or_default();
        Initiative::default().write(&mut self.scope.draft);
        let removed: usize =
            initiative.order().iter().map(|combatant| self.remove_variables_of(combatant)).sum();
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
}

pub(super) fn misused(action: &str) -> Error {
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
            "prev" | "previous" => "`init back` goes back a turn",
            "move" | "delay" => "`init set ogre 18` moves someone",
            _ => "`init add aria 1d20+2` rolls someone into the order",
        })
        .suggesting(action, actions),
    }
}
