//! Reads a template into its rules. It goes on after a problem, so that all are reported together.

use rustc_hash::FxHashMap;
use serde_json::Value as Json;

use super::derive::{self, Base};
use super::field::{Field, Reader, as_text, described, is_blank, parse_whole};
use super::index::Index;
use super::label::{Label, key_of};
use super::points::{Bounds, Total};
use super::problem::{Problems, path_of, suggesting};
use super::rules::{CustomCritical, Kind, Rules, SheetRoll, Statistic};
use crate::error::nearest;
use crate::host::files::json;
use crate::limits;

/// All formulas together. More could not be tried within a statement's steps.
const FORMULA_BYTES: usize = 4 << 20;

const TEMPLATE_KEYS: [&str; 9] = [
    "$schema",
    "charName",
    "statistics",
    "total",
    "forceDistrib",
    "diceType",
    "critical",
    "customCritical",
    "damage",
];

/// Whatever can be understood of `text`.
pub(super) fn from_text(text: &str, problems: &mut Problems) -> Rules {
    if let Err(error) = limits::check_file("it", text.len()) {
        problems.refuse("", error.message());
        return Rules::default();
    }
    let text = json::strict(text);
    match serde_json::from_str(&text) {
        Ok(tree) => {
            for path in json::repeated_keys(&text) {
                problems.refuse(&path, "this key is written twice");
            }
            return from_tree(tree, problems);
        }
        Err(_) if text.trim().is_empty() => problems.refuse("", "it is empty"),
        Err(error) => problems.refuse("", format!("it is not valid JSON: {}", json::explain(&text, &error))),
    }
    Rules::default()
}

pub(super) fn from_tree(tree: Json, problems: &mut Problems) -> Rules {
    let rules = Reader { problems }.rules(&tree);
    Rules { json: tree, ..rules }
}

impl Reader<'_> {
    fn rules(&mut self, tree: &Json) -> Rules {
        if !self.is_template(tree) {
            return Rules::default();
        }
        let whole = Some(Field { path: String::new(), json: tree });
        let [_, needs_name, statistics, total, is_exact, check, critical, custom, damage] =
            self.fields(whole, TEMPLATE_KEYS);
        let mut rules = Rules {
            needs_name: self.flag(needs_name),
            statistics: self.statistics(statistics),
            total: self.total(total, is_exact),
            check: self.formula(check),
            ..Rules::default()
        };
        rules.index = Index::of(rules.statistics.iter().map(|statistic| &statistic.label));
        [rules.critical_success, rules.critical_failure] =
            self.fields(critical, ["success", "failure"]).map(|natural| self.nonzero(natural));
        if rules.critical_success.is_some() && rules.critical_success == rules.critical_failure {
            self.problems
                .warn("critical", "success and failure are the same value, which counts as a failure");
        }
        let criticals = self.named_entries(custom).into_iter();
        rules.custom_criticals =
            criticals.filter_map(|(name, field)| self.custom_critical(name, field)).collect();
        rules.rolls = self.rolls(damage, &rules);
        if rules.formulas().map(|formula| formula.text.len()).sum::<usize>() > FORMULA_BYTES {
            self.problems.refuse("", "its formulas together are longer than the limit of 4 MiB");
            return Rules::default();
        }
        rules.derivation = derive::order(&rules, Base::Chosen, self.problems);
        if let Some(cause) = rules.points().impossibility() {
            self.problems.refuse("total", cause);
            // The formulas can still be tried.
            rules.total = None;
        }
        rules
    }

    /// Refuses the files that would otherwise load as an empty sheet.
    fn is_template(&mut self, tree: &Json) -> bool {
        let Json::Object(entries) = tree else {
            self.problems.refuse("", format!("a template is a JSON object, and this is {}", described(tree)));
            return false;
        };
        let keys = || entries.keys().map(String::as_str);
        let has_statistics = !is_blank(&tree["statistics"]);
        let misnamed = keys().find(|&key| {
            key != "statistics" && (key == "stats" || nearest(key, ["statistics", "statistiques"]).is_some())
        });
        if let Some(key) = misnamed.filter(|_| !has_statistics) {
            let cause = "an older or mistyped layout, which would load without its statistics; \
                         write \"statistics\": {\"NAME\": {\"min\": 1, \"max\": 20}}";
            self.problems.refuse(&path_of("", key), cause);
            return false;
        }
        if let Some(key) = keys().next().filter(|_| !keys().any(|key| TEMPLATE_KEYS.contains(&key))) {
            let cause =
                "unknown key, and the file has no key of a template, such as `statistics` or `diceType`";
            self.problems.refuse(&path_of("", key), suggesting(cause, key, &TEMPLATE_KEYS));
            return false;
        }
        true
    }

    fn statistics(&mut self, field: Option<Field<'_>>) -> Vec<Statistic> {
        let mut seen = FxHashMap::default();
        let mut statistics = Vec::new();
        for (name, field) in self.named_entries(field) {
            let label = Label::new(name);
            if is_die(label.key()) {
                self.problems.refuse(&field.path, "a formula would read this name as a die");
            } else if self.is_new_name(&label, &field.path, &mut seen) {
                statistics.push(self.statistic(label, field));
            }
        }
        statistics
    }

    fn statistic(&mut self, label: Label, field: Field<'_>) -> Statistic {
        let path = field.path.clone();
        let keys = ["min", "max", "combinaison", "exclude", "default", "random"];
        let [min, max, formula, exclude, default, random] = self.fields(Some(field), keys);
        let bounds = Bounds { min: self.whole(min), max: self.nonzero(max) };
        let kind = match (self.formula(formula).filter(|formula| formula.text.trim() != "0"), bounds) {
            // Forms that fill in every field write `"min": 0` beside a formula.
            (Some(formula), Bounds { min: None | Some(0), max: None }) => Kind::Derived(formula),
            (Some(formula), _) => {
                self.problems.refuse(&path, "it has both bounds and a `combinaison`; keep one or the other");
                Kind::Derived(formula)
            }
            (None, Bounds { min: Some(min), max: Some(max) }) if max < min => {
                self.problems.refuse(&path_of(&path, "max"), format!("max {max} is below min {min}"));
                Kind::Base(Bounds { min: Some(max), max: Some(min) })
            }
            (None, bounds) => Kind::Base(bounds),
        };
        // These two keys are not the bot's, whose files may use them for something else. So they only warn.
        let default = default.and_then(|field| match (&kind, as_text(field.json)) {
            (Kind::Base(bounds), Some(text))
                if let Some(value) = parse_whole(&text).filter(|&value| bounds.contains(value)) =>
            {
                Some(value)
            }
            _ => {
                self.problems.warn(
                    &field.path,
                    "ignored: a default is a whole number within a base statistic's bounds",
                );
                None
            }
        });
        let random = random.and_then(|field| match (&kind, field.json) {
            (Kind::Base(_), Json::String(_)) => self.formula(Some(field)),
            _ => {
                self.problems
                    .warn(&field.path, "ignored: it is the formula that a base statistic is rolled with");
                None
            }
        });
        Statistic { label, kind, is_excluded: self.flag(exclude), default, random }
    }

    fn total(&mut self, total: Option<Field<'_>>, is_exact: Option<Field<'_>>) -> Option<Total> {
        let kind = if self.flag(is_exact) { Total::Exactly } else { Total::AtMost };
        let points = self.nonzero(total)?;
        if points < 0 {
            self.problems.refuse("total", format!("it cannot be negative, and is {points}"));
        }
        (points > 0).then(|| kind(points))
    }

    fn custom_critical(&mut self, name: &str, field: Field<'_>) -> Option<CustomCritical> {
        let path = field.path.clone();
        let [sign, value, natural, skill] =
            self.fields(Some(field), ["sign", "value", "onNaturalDice", "affectSkill"]);
        for (key, _) in [("sign", &sign), ("value", &value)].into_iter().filter(|(_, set)| set.is_none()) {
            self.problems.refuse(&path_of(&path, key), "it is missing");
        }
        let (comparison, value) = (self.sign(sign), self.formula(value));
        let (tests_natural, affects_rolls) = (self.flag(natural), self.flag(skill));
        let name = Label::new(name).spelling().to_owned();
        Some(CustomCritical { name, comparison: comparison?, value: value?, tests_natural, affects_rolls })
    }

    fn rolls(&mut self, field: Option<Field<'_>>, rules: &Rules) -> Vec<SheetRoll> {
        let entries = self.named_entries(field);
        let titles: Vec<_> = entries.iter().map(|(name, _)| split_subject(name, rules)).collect();
        let keys: Vec<_> = titles.iter().map(|(title, _)| key_of(title)).collect();
        let mut seen = FxHashMap::default();
        let mut rolls = Vec::new();
        for (((name, field), (title, subject)), key) in entries.into_iter().zip(titles).zip(&keys) {
            // `Attack (Might)` beside `Attack (Grace)` needs its whole name.
            let is_enough = !key.is_empty() && keys.iter().filter(|&other| other == key).count() == 1;
            let label = Label::new(if is_enough { title } else { name });
            if is_blank(field.json) {
                self.problems.refuse(&field.path, "the formula is missing");
            } else if self.is_new_name(&label, &field.path, &mut seen) {
                rolls.extend(self.formula(Some(field)).map(|formula| SheetRoll { label, subject, formula }));
            }
        }
        rolls
    }

    fn is_new_name(&mut self, label: &Label, path: &str, seen: &mut FxHashMap<String, String>) -> bool {
        let cause = match seen.insert(label.key().to_owned(), label.to_string()) {
            _ if !label.key().contains(char::is_alphabetic) => "a name needs a letter".to_owned(),
            Some(twin) => {
                format!("the same name as `{twin}`, since case, accents and punctuation do not count")
            }
            None => return true,
        };
        self.problems.refuse(path, cause);
        false
    }
}

fn is_die(key: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    key.split_once('d')
        .is_some_and(|(count, sides)| is_number(count) && !sides.is_empty() && is_number(sides))
}

/// `Track (Wisdom)` as its title and its statistic. Other brackets are part of the title.
fn split_subject<'a>(name: &'a str, rules: &Rules) -> (&'a str, Option<usize>) {
    let split = name.match_indices('(').find_map(|(start, _)| {
        let inside = name[start + 1..].trim_end().strip_suffix(')')?;
        Some((&name[..start], Some(rules.find_statistic(inside)?)))
    });
    split.unwrap_or((name, None))
}
