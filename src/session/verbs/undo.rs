//! `undo`.

use crate::error::{Code, Error, Result};
use crate::reply::{Role, Styled};
use crate::session::stage::Stage;
use crate::store::{Section, Written};
use crate::tracker::{Variable, initiative};

/// How many changes the reply lists, since an `import` may have made thousands.
const MOST_LINES: usize = 20;

impl Stage<'_> {
    pub(super) fn undo(&mut self) -> Result<Styled> {
        if self.effects.undone == 0 && (self.scope.draft.has_writes() || !self.scope.variables.is_empty()) {
            return Err(Error::new(Code::Arguments, "`undo` cannot share a statement with a change")
                .with_help("type it on its own"));
        }
        let memory = self.scope.memory;
        let change = memory.history.iter().rev().nth(self.effects.undone);
        let change =
            change.ok_or_else(|| Error::new(Code::UnknownName, "there is nothing to undo in this run"))?;
        self.effects.undone += 1;
        let mut said = Styled::default();
        if let Some(overtaken) =
            change.stored.iter().find(|it| self.scope.draft.get(it.section, &it.key) != it.after)
        {
            said.plain("Not undone: another shell has changed ")
                .push(Role::Name, label(overtaken.section, &overtaken.key))
                .plain(" since");
            return Ok(said);
        }
        for written in &change.stored {
            self.scope.draft.set(written.section, &written.key, written.before.clone());
        }
        for (name, before) in &change.variables {
            self.scope.variables.insert(name.clone(), before.clone());
        }
        let stored =
            change.stored.iter().map(|written| (label(written.section, &written.key), outcome(written)));
        let own = change
            .variables
            .iter()
            .map(|(name, before)| (format!("${name}"), fate(before.is_some()).to_owned()));
        for (name, outcome) in stored.chain(own).take(MOST_LINES) {
            said.new_line().push(Role::Name, name).plain(format_args!(" {outcome}"));
        }
        let more = (change.stored.len() + change.variables.len()).saturating_sub(MOST_LINES);
        if more > 0 {
            said.new_line().plain(format_args!("and {} likewise", super::counted(more, "more name")));
        }
        Ok(said)
    }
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
