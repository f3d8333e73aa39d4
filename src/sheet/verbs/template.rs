//! The `template` verb.

use std::sync::Arc;

use serde_json::Value as Json;

use super::stored::{self, Character};
use super::{Sheets, action, confirmation, form, usage_error, view};
use crate::error::{Code, Error, Result, excerpt};
use crate::host::files::backup_remark;
use crate::ir::Word;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::sheet::Rules;
use crate::store::Section;

pub(super) const FORMS: [&str; 6] =
    ["check FILE", "load NAME FILE", "list", "show NAME", "export NAME FILE", "forget NAME"];

impl Sheets<'_> {
    pub(crate) fn template(&mut self, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        let (action, operands) = action(words);
        let at = |word: &Word| {
            let span = word.span;
            move |error: Error| error.at(&site.program.source, span)
        };
        let draft = self.statement.draft();
        match (action.as_str(), operands) {
            ("check", [file]) => {
                let (_, mut said) = self.read_template(&file.text).map_err(at(file))?;
                said.new_line().push(Role::Text, &file.text).plain(" is valid");
                Ok(said)
            }
            ("load", [name, file]) => {
                let name = form::template_name(&name.text).map_err(at(name))?;
                let (rules, mut said) = self.read_template(&file.text).map_err(at(file))?;
                said.new_line().append(&self.store_template(&name, &rules, "loaded")?);
                Ok(said)
            }
            ("list", []) => view::templates(draft),
            ("show", [name]) => {
                let rules = stored::template(draft, &name.text).map_err(at(name))?;
                Ok(view::template(&name.text, &rules))
            }
            ("export", [name, file]) => {
                let rules = stored::template(draft, &name.text).map_err(at(name))?;
                self.export_sheet("Template", &name.text, &rules.json, &file.text).map_err(at(file))
            }
            ("forget", [name]) if stored::built_in(draft, &name.text).is_some() => {
                Err(at(name)(Error::new(Code::NameTaken, format!("the template {} is built in", name.text))))
            }
            ("forget", [name]) => {
                let key = stored::existing_key(draft, Section::Templates, &name.text).map_err(at(name))?;
                let mut said = confirmation("Template", &name.text, "forgotten");
                for character in self.made_from(&key) {
                    said.new_line().push(Role::Name, character.name).plain(" keeps its own copy");
                }
                self.statement.draft_mut().set(Section::Templates, &key, None);
                Ok(said)
            }
            _ => Err(usage_error("template", &action, &FORMS)),
        }
    }

    pub(super) fn restore_template(&mut self, name: &str, entry: &Json) -> Result<Styled> {
        let (rules, _) = Rules::verified(&entry.to_string(), name, &mut self.statement.budget())?;
        self.store_template(&form::template_name(name)?, &rules, "restored")
    }

    pub(super) fn export_sheet(&self, kind: &str, name: &str, json: &Json, path: &str) -> Result<Styled> {
        let files = self.statement.files(&format!("{} export", kind.to_lowercase()))?;
        let backup = files.write(path, &format!("{json:#}\n"))?;
        let mut said = confirmation(kind, name, "exported to ");
        said.push(Role::Text, path).push(Role::Faint, backup_remark(&backup));
        Ok(said)
    }

    /// The rules in a file, and a line for each warning.
    fn read_template(&self, path: &str) -> Result<(Arc<Rules>, Styled)> {
        let (rules, warnings) = Rules::verified(
            &self.statement.files("template")?.read(path)?,
            path,
            &mut self.statement.budget(),
        )?;
        let mut said = Styled::default();
        for warning in warnings {
            said.new_line().push(Role::Text, warning);
        }
        Ok((rules, said))
    }

    /// Moves the characters of an earlier version on to this one, if they fit it.
    fn store_template(&mut self, name: &Name, rules: &Arc<Rules>, outcome: &str) -> Result<Styled> {
        self.statement.draft_mut().set(Section::Templates, name.key(), Some(rules.json.clone()));
        let mut said = confirmation("Template", name, outcome);
        for character in self.made_from(name.key()) {
            match stored::with_rolls(rules, &character.own_rolls, &mut self.statement.budget())
                .and_then(|rules| self.carried_over(&character, &rules))
                .and_then(|choices| choices.finish(&mut self.statement.budget()))
            {
                Ok(sheet) => Character { sheet, ..character }.write(self.statement.draft_mut()),
                Err(error) => {
                    let cause = error.message().split_whitespace().collect::<Vec<_>>().join(" ");
                    said.new_line().push(Role::Name, character.name).plain(" keeps the earlier version: ");
                    said.push(Role::Text, excerpt(&cause));
                }
            }
        }
        Ok(said)
    }

    /// A damaged character is left out, and so left as it is.
    fn made_from(&self, template: &str) -> Vec<Character> {
        let draft = self.statement.draft();
        let characters = draft.keys(Section::Characters).into_iter();
        let readable = characters.filter_map(|key| stored::character(draft, &key).ok().flatten());
        readable.filter(|character| character.template == template).collect()
    }
}
