//! What Tab offers for the word being typed.

use super::scope::Scope;
use super::{SETTINGS, Session, SettingInfo, sheets, verbs};
use crate::games;
use crate::ir::{Global, Names};
use crate::name::Name;
use crate::syntax::shell::vocabulary;
use crate::tracker::Variable;
use crate::tracker::initiative::Initiative;
use crate::value::Value;

#[derive(Debug, Default)]
pub(crate) struct Completions {
    /// Where the word being completed starts.
    pub(crate) start: usize,
    pub(crate) candidates: Vec<String>,
    pub(crate) wants_file: bool,
}

impl Session {
    pub(crate) fn completions(&mut self, line: &str, cursor: usize) -> Completions {
        let before = &line[..line.floor_char_boundary(cursor)];
        let statement = &before[before.rfind([';', '\n']).map_or(0, |index| index + 1)..];
        let open_quote = statement.rfind('"').filter(|_| statement.matches('"').count() % 2 == 1);
        let raw_start = open_quote.unwrap_or_else(|| statement.rfind(' ').map_or(0, |index| index + 1));
        let earlier = statement[..raw_start].to_lowercase();
        let words: Vec<_> =
            earlier.split(|c: char| c.is_whitespace() || c == '(').filter(|word| !word.is_empty()).collect();
        let raw = &statement[raw_start..];
        let wants_file = matches!(
            words[..],
            [.., "run"]
                | ["import" | "anydice"]
                | ["log", "export"]
                | ["table", "load", _]
                | ["export" | "workbench"]
                | ["template", "check"]
                | ["character", "import"]
                | ["template", "load" | "export", _]
                | ["character", "export", _]
        );
        if wants_file {
            return Completions { start: before.len() - raw.len(), candidates: Vec::new(), wants_file };
        }
        let word = &raw[raw.trim_end_matches(|c| Name::is_letter(c) || "$.".contains(c)).len()..];
        let campaigns = if words == ["campaign"] { self.campaigns().unwrap_or_default() } else { Vec::new() };
        let mut scope = self.scope();
        let owned = |words: &mut dyn Iterator<Item = &str>| words.map(str::to_owned).collect();
        let values_of = |name: &str| SettingInfo::named(name).map_or(&[][..], |info| info.values);
        let mut candidates: Vec<String> = match words[..] {
            _ if word.starts_with(['$', '.']) => {
                let built_in = games::variable_names().map(|name| format!("${name}"));
                scope.all_names().into_iter().chain(built_in).chain(fields(&mut scope, word)).collect()
            }
            ["campaign"] => campaigns,
            ["set"] => owned(&mut SETTINGS.iter().map(|info| info.name).chain(["persist"])),
            ["set", "persist"] => owned(&mut SETTINGS.iter().map(|info| info.name)),
            ["set", name] | ["set", "persist", name] => owned(&mut values_of(name).iter().copied()),
            ["help"] => owned(&mut verbs::help_topics()),
            ["edit"] => scope.all_names().into_iter().filter(|name| name.starts_with('.')).collect(),
            ["counter" | "deck"] | ["reset", ..] => {
                let tracked = Variable::tracked(&scope.draft).into_iter();
                let wanted = tracked.filter(|(_, variable)| [variable.kind(), "reset"].contains(&words[0]));
                wanted.map(|(name, _)| name.key().to_owned()).collect()
            }
            ["init"] => owned(&mut verbs::INITIATIVE_FORMS.iter().map(|&(action, _)| action)),
            ["init", "note" | "set"] | ["init", "remove", ..] => {
                let initiative = Initiative::read(&scope.draft).unwrap_or_default();
                initiative.order().iter().map(|combatant| combatant.name().to_string()).collect()
            }
            ["log"] => vec!["export".to_owned()],
            ["table"] => vec!["load".to_owned()],
            ["import", _, ..] => owned(&mut ["as", "replace"].into_iter()),
            ["show" | "forget"] => scope.all_names(),
            ["list"] | ["export", _] => scope.all_names().iter().map(|name| name[1..].to_owned()).collect(),
            ["template" | "character", ..] | [.., "check"] => sheets::completions(&scope.draft, &words),
            _ if open_quote.is_some() => Vec::new(),
            _ => {
                let keywords =
                    vocabulary::words().chain(["persist"].into_iter().filter(|_| words == ["save"]));
                let names = scope.all_names().into_iter().chain(fields(&mut scope, &format!("${word}")));
                keywords.map(str::to_owned).chain(names.map(|name| name[1..].to_owned())).collect()
            }
        };
        let typed = Name::new(word);
        candidates.retain(|candidate| Name::new(candidate).key().starts_with(typed.key()));
        candidates.sort();
        candidates.dedup();
        Completions { start: before.len() - word.len(), candidates, wants_file }
    }
}

/// `$r.hits` and the other fields, if `word` starts with a record's variable and a dot.
fn fields(scope: &mut Scope<'_>, word: &str) -> Vec<String> {
    let Some((name, _)) = word.strip_prefix('$').and_then(|word| word.rsplit_once('.')) else {
        return Vec::new();
    };
    match scope.global(&Global::Variable(Name::new(name))) {
        Ok(Value::Record(record)) => record.iter().map(|(field, _)| format!("${name}.{field}")).collect(),
        _ => Vec::new(),
    }
}
