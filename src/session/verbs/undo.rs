//! `undo`.

use crate::error::{Code, Error, Result, counted};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::session::stage::Stage;
use crate::store::{Section, Step, Written};
use crate::tracker::{Variable, initiative};
use crate::value::Value;

/// How many changes the reply lists, since an `import` may have made thousands.
const MOST_LINES: usize = 20;

impl Stage<'_> {
    /// Takes back this run's latest change. When those are used up, it goes on with the store's own steps.
    pub(super) fn undo(&mut self) -> Result<Styled> {
        self.refuse_change_beside_undo()?;
        let said = self.undo_latest()?;
        self.effects.undone.staged = Some(self.scope.checkpoint());
        Ok(said)
    }

    /// A statement that undoes leaves no step of its own, so no `undo` could take back its other changes.
    pub(in crate::session) fn refuse_change_beside_undo(&self) -> Result<()> {
        let has_changed = match &self.effects.undone.staged {
            Some(staged) => *staged != self.scope.checkpoint(),
            None => self.scope.draft.has_writes() || !self.scope.variables.is_empty(),
        };
        if has_changed {
            return Err(Error::new(Code::Arguments, "`undo` cannot share a statement with a change")
                .with_help("type it on its own"));
        }
        Ok(())
    }

    fn undo_latest(&mut self) -> Result<Styled> {
        let undone = &mut self.effects.undone;
        let Some(change) = self.scope.memory.history.latest(undone.of_this_run) else {
            return self.undo_earlier_run();
        };
        undone.of_this_run += 1;
        let writes = change.step.as_ref().map_or(&[][..], |step| &step.writes);
        if let Some(overtaken) = self.overtaken(writes) {
            return Ok(not_undone(overtaken, "another shell has changed"));
        }
        self.effects.undone.steps.extend(change.step.as_ref().map(|step| step.id));
        Ok(self.take_back(writes, &change.variables))
    }

    fn undo_earlier_run(&mut self) -> Result<Styled> {
        self.scope.draft.readable()?;
        let nothing = || Error::new(Code::UnknownName, "there is nothing to undo");
        let file = self.scope.memory.undo_file.as_ref().ok_or_else(nothing)?;
        loop {
            let Step { id, statement, time, writes } =
                file.latest(&self.effects.undone.steps)?.ok_or_else(nothing)?;
            self.effects.undone.steps.push(id);
            let mut said = match self.overtaken(&writes) {
                None => self.take_back(&writes, &[]),
                // The store does not have this change: the process was killed before saving it, or `repair` undid it.
                Some(_) if writes.iter().all(|it| self.scope.draft.get(it.section, &it.key) == it.before) => {
                    continue;
                }
                Some(overtaken) => not_undone(overtaken, "something else has changed"),
            };
            let time = time.rsplit_once(':').map_or_else(String::new, |(minute, _)| format!(", at {minute}"));
            said.push(Role::Faint, format_args!(" (the change was `{statement}`{time})"));
            return Ok(said);
        }
    }

    /// The first of `writes` that the store no longer shows.
    fn overtaken<'w>(&self, writes: &'w [Written]) -> Option<&'w Written> {
        writes.iter().find(|written| self.scope.draft.get(written.section, &written.key) != written.after)
    }

    fn take_back(&mut self, writes: &[Written], variables: &[(Name, Option<Value>)]) -> Styled {
        for written in writes {
            self.scope.draft.set(written.section, &written.key, written.before.clone());
        }
        for (name, before) in variables {
            self.scope.variables.insert(name.clone(), before.clone());
        }
        let stored = writes.iter().map(|written| (label(written.section, &written.key), outcome(written)));
        let own =
            variables.iter().map(|(name, before)| (format!("${name}"), fate(before.is_some()).to_owned()));
        let mut said = Styled::default();
        for (name, outcome) in stored.chain(own).take(MOST_LINES) {
            said.new_line().push(Role::Name, name).plain(format_args!(" {outcome}"));
        }
        let more = (writes.len() + variables.len()).saturating_sub(MOST_LINES);
        if more > 0 {
            said.new_line().plain(format_args!("and {} likewise", counted(more, "more name")));
        }
        said
    }
}

fn not_undone(overtaken: &Written, cause: &str) -> Styled {
    let mut said = Styled::of(Role::Plain, format_args!("Not undone: {cause} "));
    said.push(Role::Name, label(overtaken.section, &overtaken.key)).plain(" since");
    said
}

fn fate(existed: bool) -> &'static str {
    if existed { "restored" } else { "removed" }
}

fn outcome(written: &Written) -> String {
    let before = written.before.as_ref().filter(|_| written.section == Section::Variables);
    match before.and_then(|entry| Variable::decode(entry).ok()?.level()) {
        Some((left, full)) => format!("restored to {left} of {full}"),
        None => fate(written.before.is_some()).to_owned(),
    }
}

pub(super) fn label(section: Section, key: &str) -> String {
    match section {
        Section::Procedures => format!(".{key}"),
        Section::Variables => format!("${key}"),
        Section::Templates => format!("Template {key}"),
        Section::Characters => format!("Character {key}"),
        Section::State if key == initiative::KEY => "Initiative order".to_owned(),
        Section::Settings | Section::State => "The choice of active character".to_owned(),
    }
}
