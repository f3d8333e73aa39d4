//! The `character` verb.

use std::sync::Arc;

use serde_json::Value as Json;

use super::stored::{self, Character};
use super::{action, done, form, has_name, misused, view};
use crate::error::{Code, Error, Result, excerpt};
use crate::files;
use crate::ir::Word;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::{Host, Site};
use crate::session::scope::Scope;
use crate::session::stage::Stage;
use crate::sheet::{Choices, Rules, strict_json};
use crate::source::Source;
use crate::store::Section;

pub(super) const FORMS: [&str; 9] = [
    "new TEMPLATE [as NAME] STAT=N …",
    "random TEMPLATE [as NAME]",
    "set NAME STAT=N …",
    "use NAME",
    "list",
    "show [NAME]",
    "export NAME FILE",
    "import FILE [as NAME]",
    "forget NAME",
];

const DEFAULT_NAME: &str = "char";

impl Stage<'_> {
    pub(in crate::session) fn character(&mut self, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        let (action, operands) = action(words);
        let (source, draft) = (&site.program.source, &self.scope.draft);
        let named = |name: &Word| {
            stored::require_character(draft, &name.text).map_err(|error| error.at(source, name.span))
        };
        match (action.as_str(), operands) {
            ("new", [template, rest @ ..]) => {
                let (name, rest) = form::given_name(rest);
                let assignments = form::assignments(rest, source)?;
                self.create(template, name, source, |stage, rules| {
                    let mut choices = Choices::new(rules);
                    form::assign(&mut choices, &assignments, source)?;
                    form::ask_statistics(stage.listener, rules, &mut choices).map(|()| choices)
                })
            }
            ("random", [template, rest @ ..]) if let (name, []) = form::given_name(rest) => {
                self.create(template, name, source, |stage, rules| Choices::random(rules, stage.dice()))
            }
            ("set", [first, ..]) if first.text.contains('=') => {
                self.update(stored::require_active(draft)?, operands, source)
            }
            ("set", [name, assignments @ ..]) if !assignments.is_empty() => {
                self.update(named(name)?, assignments, source)
            }
            ("use", [name]) => {
                let Character { name, .. } = named(name)?;
                stored::activate(&mut self.scope.draft, Some(name.key()));
                Ok(done("Character", name, "is active"))
            }
            ("list", []) => view::characters(draft),
            ("show", []) => Ok(view::character(&stored::require_active(draft)?)),
            ("show", [name]) => Ok(view::character(&named(name)?)),
            ("export", [name, file]) => {
                let exported = self.export_sheet("Character", &name.text, &named(name)?.entry(), &file.text);
                exported.map_err(|error| error.at(source, file.span))
            }
            ("import", [file, rest @ ..]) if let (name, []) = form::given_name(rest) => {
                self.import(&file.text, name)
            }
            ("forget", [name]) => {
                let key = stored::existing_key(draft, Section::Characters, &name.text);
                self.forget_character(&key.map_err(|error| error.at(source, name.span))?);
                Ok(done("Character", &name.text, "forgotten"))
            }
            _ => Err(misused("character", &action, &FORMS)),
        }
    }

    fn create(
        &mut self,
        template: &Word,
        name: Option<&Word>,
        source: &Arc<Source>,
        choose: impl FnOnce(&mut Self, &Arc<Rules>) -> Result<Choices>,
    ) -> Result<Styled> {
        let rules = stored::template(&self.scope.draft, &template.text)
            .map_err(|error| error.at(source, template.span))?;
        let name = match name {
            Some(name) => free_name(&self.scope, &name.text).map_err(|error| error.at(source, name.span))?,
            None if rules.needs_name => self.asked_name()?,
            None => free_name(&self.scope, DEFAULT_NAME)?,
        };
        let (choices, mut budget) = (choose(self, &rules)?, self.sheet_budget());
        // Somebody who gave up on the questions needs no list of what is missing.
        budget.look()?;
        let sheet = choices.finish(&mut budget)?;
        Ok(self.admit(
            &Character { name, template: form::name_of(&template.text).key().to_owned(), sheet },
            "created",
        ))
    }

    fn admit(&mut self, character: &Character, deed: &str) -> Styled {
        character.write(&mut self.scope.draft);
        stored::activate(&mut self.scope.draft, Some(character.name.key()));
        done("Character", &character.name, deed)
    }

    fn asked_name(&mut self) -> Result<Name> {
        let scope = &self.scope;
        form::ask(self.listener, "Name", |answer| free_name(scope, answer)).ok_or_else(|| {
            Error::new(Code::Character, "this template needs each character to have a name")
                .with_help("add `as NAME`")
        })
    }

    /// A character that was left on an earlier version of its template catches up once it fits.
    fn update(&mut self, character: Character, words: &[Word], source: &Arc<Source>) -> Result<Styled> {
        let assignments = form::assignments(words, source)?;
        let under = |rules: &Arc<Rules>| {
            let mut choices = self.carried_over(&character, rules)?;
            form::assign(&mut choices, &assignments, source)?;
            choices.finish(&mut self.sheet_budget())
        };
        let latest = stored::template(&self.scope.draft, &character.template).ok();
        let latest =
            latest.filter(|latest| latest.json != character.sheet.rules.json).map(|latest| under(&latest));
        let (sheet, news) = match (latest, under(&character.sheet.rules)) {
            (Some(Ok(sheet)), _) => (sheet, Some("It now follows the latest version of ")),
            (Some(Err(_)), Ok(sheet)) => (sheet, Some("It is still on an earlier version of ")),
            (Some(Err(error)), Err(own)) if own.code() == Code::UnknownName => return Err(error),
            (_, own) => (own?, None),
        };
        let mut said = done("Character", &character.name, "updated");
        if let Some(news) = news {
            said.new_line().plain(news).push(Role::Name, &character.template);
        }
        Character { sheet, ..character }.write(&mut self.scope.draft);
        Ok(said)
    }

    /// A character's values under other rules, if that loses no value and takes no name of the user's.
    pub(super) fn carried_over(&self, character: &Character, rules: &Arc<Rules>) -> Result<Choices> {
        let mut choices = Choices::new(rules);
        for (label, value) in character.sheet.base_values() {
            choices.choose(label.spelling(), value)?;
        }
        let is_new =
            |own: &str| !own.contains('.') && has_name(rules, own) && !has_name(&character.sheet.rules, own);
        match names_below(&self.scope, &character.name).into_iter().find(|own| is_new(own)) {
            Some(own) => Err(Error::new(
                Code::NameTaken,
                format!("you have a name {}.{}", character.name, excerpt(&own)),
            )),
            None => Ok(choices),
        }
    }

    fn import(&mut self, path: &str, name: Option<&Word>) -> Result<Styled> {
        self.scope.allow_files("character import")?;
        let refuse = |cause: String| Error::new(Code::Character, format!("{} is not {cause}", excerpt(path)));
        let text = strict_json(&files::read_text(&files::typed_path(path))?);
        let entry: Json =
            serde_json::from_str(&text).map_err(|fault| refuse(format!("valid JSON: {fault}")))?;
        let own_name = entry["name"].as_str().filter(|_| entry["rules"].is_object());
        let own_name =
            own_name.ok_or_else(|| refuse("a character as `character export` writes one".into()))?;
        let name = free_name(&self.scope, name.map_or(own_name, |name| &name.text))?;
        let character = self.verified(name, &entry)?;
        Ok(self.admit(&character, "imported"))
    }

    /// Like the rest of an exported script, this replaces what has the same name.
    pub(super) fn restore_character(&mut self, typed: &str, entry: &Json) -> Result<Styled> {
        let character = self.verified(stored::spelling(form::character_name(typed)?.key(), entry), entry)?;
        self.scope.draft.set(Section::Characters, character.name.key(), None);
        let is_own = |own: &String| !own.contains('.') && has_name(&character.sheet.rules, own);
        if names_below(&self.scope, &character.name).iter().any(is_own) {
            return Err(taken(&character.name, "a namespace of other names"));
        }
        character.write(&mut self.scope.draft);
        if entry["active"] == true {
            stored::activate(&mut self.scope.draft, Some(character.name.key()));
        }
        Ok(done("Character", character.name, "restored"))
    }

    fn verified(&self, name: Name, entry: &Json) -> Result<Character> {
        let mut budget = self.sheet_budget();
        let (rules, _) =
            Rules::verified(&entry["rules"].to_string(), "the character's template", &mut budget)?;
        Character::read(name, entry, &rules, &mut budget)
    }

    fn forget_character(&mut self, key: &str) {
        let draft = &mut self.scope.draft;
        draft.set(Section::Characters, key, None);
        if stored::active_key(draft).as_deref() == Some(key) {
            stored::activate(draft, None);
        }
    }
}

fn free_name(scope: &Scope<'_>, typed: &str) -> Result<Name> {
    let name = form::character_name(typed)?;
    if scope.draft.get(Section::Characters, name.key()).is_some() {
        return Err(taken(&name, "a character"));
    }
    match names_below(scope, &name).first() {
        Some(own) => Err(taken(&name, &format!("a namespace, which holds {name}.{}", excerpt(own)))),
        None => Ok(name),
    }
}

fn taken(name: &Name, holder: &str) -> Error {
    Error::new(Code::NameTaken, format!("the name {name} is already {holder}"))
        .with_help("choose another with `as NAME`")
}

/// What follows `NAMESPACE.` in each variable's and procedure's name that starts so.
fn names_below(scope: &Scope<'_>, namespace: &Name) -> Vec<String> {
    let below = |name: &String| Some(name[1..].strip_prefix(namespace.key())?.strip_prefix('.')?.to_owned());
    scope.all_names().iter().filter_map(below).collect()
}
