//! The `character` verb.

use std::sync::Arc;

use serde_json::{Map, Value as Json};

use super::csv::CharacterCsv;
use super::stored::{self, Character};
use super::{Sheets, Statement, action, confirmation, form, has_name, usage_error, view};
use crate::error::{Code, Error, Result, excerpt};
use crate::host::files::json;
use crate::ir::Word;
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::sheet::{Choices, Rules};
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
    "import FILE [with TEMPLATE] [as NAME]",
    "forget NAME",
];

const DEFAULT_NAME: &str = "char";

impl Sheets<'_> {
    pub(crate) fn character(&mut self, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        let (action, operands) = action(words);
        let (source, draft) = (&site.program.source, self.statement.draft());
        let named = |name: &Word| {
            stored::require_character(draft, &name.text).map_err(|error| error.at(source, name.span))
        };
        match (action.as_str(), operands) {
            ("new", [template, rest @ ..]) => {
                let (name, rest) = form::given_name(rest);
                let assignments = form::assignments(self.statement, rest, site)?;
                self.create(template, name, source, |statement, rules| {
                    let mut choices = Choices::new(rules);
                    form::assign(&mut choices, &assignments, source)?;
                    form::ask_statistics(statement, rules, &mut choices).map(|()| choices)
                })
            }
            ("random", [template, rest @ ..]) if let (name, []) = form::given_name(rest) => {
                self.create(template, name, source, |statement, rules| {
                    let mut budget = statement.budget();
                    Choices::random(rules, statement.dice(), &mut budget)
                })
            }
            ("set", [first, ..]) if first.text.contains('=') => {
                self.update(stored::require_active(draft)?, operands, site)
            }
            ("set", [statistic, value]) if value.text.parse::<i64>().is_ok() => {
                let (span, assignment) =
                    (statistic.span.to(value.span), format!("{}={}", statistic.text, value.text));
                Err(Error::new(Code::Arguments, "a statistic and its value are joined by `=`")
                    .with_fix(span, assignment, "")
                    .at(source, span))
            }
            ("set", [name, assignments @ ..]) if !assignments.is_empty() => {
                self.update(named(name)?, assignments, site)
            }
            ("use", [name]) => {
                let Character { name, .. } = named(name)?;
                stored::activate(self.statement.draft_mut(), Some(name.key()));
                Ok(confirmation("Character", name, "is active"))
            }
            ("list", []) => view::characters(draft),
            ("show", []) => Ok(view::character(&stored::require_active(draft)?, draft)),
            ("show", [name]) => Ok(view::character(&named(name)?, draft)),
            ("export", [name, file]) => {
                let character = named(name)?;
                let mut entry = character.entry();
                entry["names"] = self.statement.own_names(&character.name);
                let exported = self.export_sheet("Character", &name.text, &entry, &file.text);
                let mut said = exported.map_err(|error| error.at(source, file.span))?;
                let left = self.statement.left_behind(&character.name);
                if !left.is_empty() {
                    said.new_line().append(&left);
                }
                Ok(said)
            }
            ("import", [file, rest @ ..]) => match form::given_name(rest) {
                (name, []) => self.import(&file.text, name, None),
                (name, [with, template]) if with.text.eq_ignore_ascii_case("with") => {
                    self.import(&file.text, name, Some(template))
                }
                _ => Err(usage_error("character", &action, &FORMS)),
            },
            ("forget", [name]) => {
                let key = stored::existing_key(draft, Section::Characters, &name.text);
                self.forget_character(&key.map_err(|error| error.at(source, name.span))?);
                Ok(confirmation("Character", &name.text, "forgotten"))
            }
            _ => Err(usage_error("character", &action, &FORMS)),
        }
    }

    fn create(
        &mut self,
        template: &Word,
        name: Option<&Word>,
        source: &Arc<Source>,
        choose: impl FnOnce(&mut dyn Statement, &Arc<Rules>) -> Result<Choices>,
    ) -> Result<Styled> {
        let rules = stored::template(self.statement.draft(), &template.text)
            .map_err(|error| error.at(source, template.span))?;
        let name = match name {
            Some(name) => {
                free_name(self.statement, &name.text).map_err(|error| error.at(source, name.span))?
            }
            None if rules.needs_name => self.asked_name()?,
            None => free_name(self.statement, DEFAULT_NAME)?,
        };
        let (choices, mut budget) = (choose(self.statement, &rules)?, self.statement.budget());
        // Somebody who gave up on the questions needs no list of what is missing.
        budget.look()?;
        let sheet = choices.finish(&mut budget)?;
        let template = form::name_of(&template.text).key().to_owned();
        let character = Character { name, template, own_rolls: Map::new(), sheet };
        self.store_and_activate(&character);
        Ok(confirmation("Character", character.name, "created"))
    }

    /// Stores a character, and makes it the active one.
    pub(super) fn store_and_activate(&mut self, character: &Character) {
        character.write(self.statement.draft_mut());
        stored::activate(self.statement.draft_mut(), Some(character.name.key()));
    }

    fn asked_name(&mut self) -> Result<Name> {
        form::ask(self.statement, "Name", free_name).ok_or_else(|| {
            Error::new(Code::Character, "this template needs each character to have a name")
                .with_help("add `as NAME`")
        })
    }

    /// A character that was left on an earlier version of its template catches up once it fits.
    fn update(&mut self, character: Character, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        // In `character set mira might=$might+1`, that is her own might, whoever is active.
        let assignments = super::while_active(self.statement, Some(character.name.key()), |statement| {
            form::assignments(statement, words, site)
        })?;
        let source = &site.program.source;
        let under = |rules: &Arc<Rules>| {
            let mut choices = self.carried_over(&character, rules)?;
            form::assign(&mut choices, &assignments, source)?;
            choices.finish(&mut self.statement.budget())
        };
        let latest = stored::template(self.statement.draft(), &character.template);
        let latest = latest
            .and_then(|it| stored::with_rolls(&it, &character.own_rolls, &mut self.statement.budget()))
            .ok();
        let latest =
            latest.filter(|latest| latest.json != character.sheet.rules.json).map(|latest| under(&latest));
        let (sheet, news) = match (latest, under(&character.sheet.rules)) {
            (Some(Ok(sheet)), _) => (sheet, Some("It now follows the latest version of ")),
            (Some(Err(_)), Ok(sheet)) => (sheet, Some("It is still on an earlier version of ")),
            (Some(Err(error)), Err(own)) if own.code() == Code::UnknownName => return Err(error),
            (_, own) => (own?, None),
        };
        let mut said = confirmation("Character", &character.name, "updated");
        for remark in assignments.iter().filter_map(|it| it.remark(&character)) {
            said.new_line().push(Role::Text, remark);
        }
        if let Some(news) = news {
            said.new_line().plain(news).push(Role::Name, &character.template);
        }
        Character { sheet, ..character }.write(self.statement.draft_mut());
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
        match names_below(self.statement, &character.name).into_iter().find(|own| is_new(own)) {
            Some(own) => Err(Error::new(
                Code::NameTaken,
                format!("you have a name {}.{}", character.name, excerpt(&own)),
            )),
            None => Ok(choices),
        }
    }

    fn import(&mut self, path: &str, name: Option<&Word>, template: Option<&Word>) -> Result<Styled> {
        let refuse = |cause: String| Error::new(Code::Character, format!("{} is not {cause}", excerpt(path)));
        let text = self.statement.files("character import")?.read(path)?;
        if !text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).starts_with(['{', '[']) {
            let expected = "a character's JSON, nor a CSV of characters with a `user` or `charName` column";
            let csv = CharacterCsv::read(&text).ok_or_else(|| refuse(expected.into()))?;
            return self.import_csv(&csv, name, template);
        }
        if template.is_some() {
            return Err(refuse("a CSV file: an exported character brings its own template".into()));
        }
        let text = json::strict(&text);
        let entry: Json = serde_json::from_str(&text)
            .map_err(|fault| refuse(format!("valid JSON: {}", json::explain(&text, &fault))))?;
        if let Some(key) = json::repeated_keys(&text).first() {
            return Err(Error::new(Code::Character, format!("{} has the key `{key}` twice", excerpt(path))));
        }
        let own_name = entry["name"].as_str().filter(|_| entry["rules"].is_object());
        let own_name =
            own_name.ok_or_else(|| refuse("a character as `character export` writes one".into()))?;
        let name = free_name(self.statement, name.map_or(own_name, |name| &name.text))?;
        let character = self.verified(name, &entry)?;
        self.store_and_activate(&character);
        let mut said = confirmation("Character", &character.name, "imported");
        said.append(&self.statement.take_own_names(
            &entry["names"],
            &Name::new(own_name),
            &character.name,
        )?);
        Ok(said)
    }

    /// Like the rest of an exported script, this replaces what has the same name.
    pub(super) fn restore_character(&mut self, typed: &str, entry: &Json) -> Result<Styled> {
        let character = self.verified(stored::spelling(form::character_name(typed)?.key(), entry), entry)?;
        let earlier = self.statement.draft().get(Section::Characters, character.name.key());
        self.statement.draft_mut().set(Section::Characters, character.name.key(), None);
        let is_own = |own: &String| !own.contains('.') && has_name(&character.sheet.rules, own);
        if names_below(self.statement, &character.name).iter().any(is_own) {
            return Err(taken(&character.name, "a namespace of other names"));
        }
        character.write(self.statement.draft_mut());
        if entry["active"] == true {
            stored::activate(self.statement.draft_mut(), Some(character.name.key()));
        }
        let replaces = earlier.is_some_and(|earlier| earlier != character.entry());
        Ok(confirmation("Character", character.name, if replaces { "replaced" } else { "restored" }))
    }

    fn verified(&self, name: Name, entry: &Json) -> Result<Character> {
        let text = entry["rules"].to_string();
        let (rules, _) = Rules::verified(&text, "the character's template", &mut self.statement.budget())?;
        Character::read(name, entry, &rules, &mut self.statement.budget())
    }

    fn forget_character(&mut self, key: &str) {
        let draft = self.statement.draft_mut();
        draft.set(Section::Characters, key, None);
        if stored::active_key(draft).as_deref() == Some(key) {
            stored::activate(draft, None);
        }
    }
}

pub(super) fn free_name(statement: &dyn Statement, typed: &str) -> Result<Name> {
    let name = form::character_name(typed)?;
    if statement.draft().has(Section::Characters, name.key()) {
        return Err(taken(&name, "a character"));
    }
    match names_below(statement, &name).first() {
        Some(own) => Err(taken(&name, &format!("a namespace, which holds {name}.{}", excerpt(own)))),
        None => Ok(name),
    }
}

fn taken(name: &Name, holder: &str) -> Error {
    Error::new(Code::NameTaken, format!("the name {name} is already {holder}"))
        .with_help("choose another with `as NAME`")
}

/// What follows `NAMESPACE.` in each variable's and procedure's name that starts so.
fn names_below(statement: &dyn Statement, namespace: &Name) -> Vec<String> {
    let below = |name: &String| Some(name[1..].strip_prefix(namespace.key())?.strip_prefix('.')?.to_owned());
    statement.all_names().iter().filter_map(below).collect()
}
