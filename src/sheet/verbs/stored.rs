//! How templates and characters are kept in the store.
//!
//! A character holds its own copy of its template, so nothing done to the template can break it.

use std::sync::Arc;

use serde_json::{Map, Value as Json, json};

use crate::budget::Budget;
use crate::error::{Code, Error, Result, excerpt, nearest};
use crate::games;
use crate::name::Name;
use crate::sheet::label::key_of;
use crate::sheet::{Choices, Rules, Sheet, parse_whole};
use crate::store::{Draft, Section};
use crate::value::Number;

const ACTIVE: &str = "character";
const FIELDS: [&str; 5] = ["name", "template", "statistics", "rules", "rolls"];

pub(super) struct Character {
    pub(super) name: Name,
    /// The key of the template that it was made from, which may since have changed or gone.
    pub(super) template: String,
    /// The rolls that it has besides its template's, by name. Its copy of the template includes them.
    pub(super) own_rolls: Map<String, Json>,
    pub(super) sheet: Sheet,
}

impl Character {
    /// `rules` are those that `entry` holds.
    pub(super) fn read(name: Name, entry: &Json, rules: &Arc<Rules>, budget: &mut Budget) -> Result<Self> {
        let mut choices = Choices::new(rules);
        for (statistic, value) in entry["statistics"].as_object().into_iter().flatten() {
            let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            choices.choose(statistic, whole(statistic, &text)?)?;
        }
        let template = entry["template"].as_str().unwrap_or_default().to_owned();
        let own_rolls = entry["rolls"].as_object().cloned().unwrap_or_default();
        Ok(Self { name, template, own_rolls, sheet: choices.finish(budget)? })
    }

    pub(super) fn entry(&self) -> Json {
        let values =
            self.sheet.base_values().map(|(label, value)| (label.spelling().to_owned(), value.into()));
        let statistics: Map<_, _> = values.collect();
        let mut entry = json!({
            "name": self.name.to_string(),
            "template": self.template,
            "statistics": statistics,
            "rules": self.sheet.rules.json,
        });
        if !self.own_rolls.is_empty() {
            entry["rolls"] = self.own_rolls.clone().into();
        }
        entry
    }

    pub(super) fn write(&self, draft: &mut Draft) {
        let mut entry = self.entry();
        if let (Some(fields), Some(Json::Object(earlier))) =
            (entry.as_object_mut(), draft.get(Section::Characters, self.name.key()))
        {
            // Fields that this version does not know stay.
            fields.extend(earlier.into_iter().filter(|(field, _)| !FIELDS.contains(&field.as_str())));
        }
        draft.set(Section::Characters, self.name.key(), Some(entry));
    }
}

/// The value typed or written for a statistic.
pub(super) fn whole(statistic: &str, text: &str) -> Result<i64> {
    parse_whole(text).ok_or_else(|| {
        let size =
            if text.bytes().filter(u8::is_ascii_digit).count() > 18 { " of at most 64 bits" } else { "" };
        let cause = format!("{} needs a whole number{size}, not `{}`", excerpt(statistic), excerpt(text));
        Error::new(Code::Character, cause)
    })
}

/// The name under `key`, in the letter case that it was first given.
pub(super) fn spelling(key: &str, entry: &Json) -> Name {
    let spelt = entry["name"].as_str().map(Name::new);
    spelt.filter(|name| name.key() == key).unwrap_or_else(|| Name::new(key))
}

pub(super) fn character(draft: &Draft, key: &str) -> Result<Option<Character>> {
    let Some(entry) = draft.get(Section::Characters, key) else { return Ok(None) };
    let character = Rules::stored(entry["rules"].clone(), "its template")
        .and_then(|rules| Character::read(spelling(key, &entry), &entry, &rules, &mut Budget::default()));
    character.map(Some).map_err(|error| unreadable("character", key, &error))
}

/// For what needs only a character's names, and has no way to report a damaged entry.
pub(super) fn rules_of(draft: &Draft, key: &str) -> Option<Arc<Rules>> {
    Rules::stored(draft.get(Section::Characters, key)?.get_mut("rules")?.take(), "").ok()
}

/// A stored template, or else a built-in one.
pub(super) fn template(draft: &Draft, typed: &str) -> Result<Arc<Rules>> {
    if let Some(text) = built_in(draft, typed) {
        return Rules::stored(serde_json::from_str(text).unwrap_or_default(), typed);
    }
    let key = existing_key(draft, Section::Templates, typed)?;
    let entry = draft.get(Section::Templates, &key).unwrap_or_default();
    Rules::stored(entry, "it").map_err(|error| unreadable("template", &key, &error))
}

/// The JSON of the built-in template of this name, unless a stored one takes its place.
pub(super) fn built_in(draft: &Draft, typed: &str) -> Option<&'static str> {
    let name = super::form::name_of(typed);
    let (_, text) = games::TEMPLATES.into_iter().find(|&(key, _)| key == name.key())?;
    draft.get(Section::Templates, name.key()).is_none().then_some(text)
}

pub(super) fn template_keys(draft: &Draft) -> Vec<String> {
    let built_in = games::TEMPLATES.into_iter().filter(|(key, _)| built_in(draft, key).is_some());
    draft.keys(Section::Templates).into_iter().chain(built_in.map(|(key, _)| key.to_owned())).collect()
}

/// A template with a character's own rolls added, which replace any of the same name.
pub(super) fn with_rolls(
    rules: &Arc<Rules>,
    rolls: &Map<String, Json>,
    budget: &mut Budget,
) -> Result<Arc<Rules>> {
    if rolls.is_empty() {
        return Ok(rules.clone());
    }
    let mut all = rules.json["damage"].as_object().cloned().unwrap_or_default();
    let own: Vec<_> = rolls.keys().map(|name| key_of(name)).collect();
    all.retain(|name, _| !own.contains(&key_of(name)));
    all.extend(rolls.clone());
    let mut json = rules.json.clone();
    json["damage"] = all.into();
    Ok(Rules::verified(&json.to_string(), "the template with the character's own rolls", budget)?.0)
}

fn unreadable(kind: &str, key: &str, error: &Error) -> Error {
    let key = excerpt(key);
    Error::new(Code::Store, format!("the stored {kind} {key} cannot be read: {}", error.message()))
        .with_help(format!("mend it in environment.json, or use `{kind} forget {key}`"))
}

/// The key of a template or character that must exist.
pub(super) fn existing_key(draft: &Draft, section: Section, typed: &str) -> Result<String> {
    let key = super::form::name_of(typed).key().to_owned();
    if draft.has(section, &key) {
        return Ok(key);
    }
    let kind = if section == Section::Templates { "template" } else { "character" };
    let keys = if section == Section::Templates { template_keys(draft) } else { draft.keys(section) };
    // People type a part of a name, such as `dnd` for `dnd5e`.
    let longer = keys.iter().find(|own| key.len() > 1 && own.contains(&key));
    Err(draft.fault().cloned().unwrap_or_else(|| {
        Error::new(Code::UnknownName, format!("there is no {kind} {}", excerpt(typed)))
            .with_help(format!("`{kind} list` shows them, and `help {kind}` how to add one"))
            .suggesting(nearest(&key, &keys).or(longer).unwrap_or(&key), &keys)
    }))
}

pub(super) fn require_character(draft: &Draft, typed: &str) -> Result<Character> {
    character(draft, &existing_key(draft, Section::Characters, typed)?)?.ok_or_else(no_active)
}

pub(crate) fn active_key(draft: &Draft) -> Option<String> {
    draft.get(Section::State, ACTIVE)?.as_str().map(str::to_owned)
}

pub(crate) fn activate(draft: &mut Draft, key: Option<&str>) {
    if active_key(draft).as_deref() != key {
        draft.set(Section::State, ACTIVE, key.map(Json::from));
    }
}

pub(super) fn active(draft: &Draft) -> Result<Option<Character>> {
    active_key(draft).map_or(Ok(None), |key| character(draft, &key))
}

/// Gives a statistic of the active character any value, whatever its bounds or its formula, in a draft that is
/// never committed. The statistics that are derived from it follow.
pub(crate) fn suppose(draft: &mut Draft, statistic: &Name, value: Number) -> Result<()> {
    let character = require_active(draft)?;
    let (mut entry, key) = (character.entry(), key_of(statistic.key()));
    if let Some(chosen) = entry["statistics"].as_object_mut() {
        chosen.retain(|name, _| key_of(name) != key);
    }
    entry["rules"]["total"] = Json::Null;
    let definitions = entry["rules"]["statistics"].as_object_mut().into_iter().flatten();
    for (_, definition) in definitions.filter(|(name, _)| key_of(name) == key) {
        // A bare 0 would mean that there is no formula.
        *definition = json!({"combinaison": format!("({value})"), "exclude": definition["exclude"]});
    }
    draft.set(Section::Characters, character.name.key(), Some(entry));
    Ok(())
}

pub(super) fn require_active(draft: &Draft) -> Result<Character> {
    active(draft)?.ok_or_else(|| draft.fault().cloned().unwrap_or_else(no_active))
}

fn no_active() -> Error {
    Error::new(Code::Character, "there is no active character")
        .with_help("choose one with `character use NAME`, or make one with `character new TEMPLATE`")
}
