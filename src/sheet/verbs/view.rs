//! Sheets and lists, laid out for reading.

use unicode_width::UnicodeWidthStr;

use super::stored::{self, Character};
use crate::error::Result;
use crate::reply::{Role, Styled};
use crate::sheet::{Kind, Rules, Statistic};
use crate::store::{Draft, Section};

/// A longer name pushes only its own line out.
const WIDEST_NAME: usize = 30;

/// A name, a value and a remark.
type Row = (String, String, String);

pub(super) fn character(character: &Character) -> Styled {
    let Character { name, template, sheet, .. } = character;
    let mut shown = Styled::of(Role::Heading, name);
    shown.push(Role::Faint, format_args!(" ({template})"));
    let values: Vec<_> = sheet.values.iter().map(ToString::to_string).collect();
    let width = values.iter().map(String::len).max().unwrap_or(0);
    let row = |(statistic, value): (&Statistic, &String)| {
        (statistic.label.spelling().to_owned(), format!("{value:>width$}"), rule_of(statistic))
    };
    let spent: i128 = sheet.base_values().map(|(_, value)| i128::from(value)).sum();
    let points = sheet.rules.total.map(|total| format!("{spent} of {} points", total.points()));
    // A sheet with a line for every skill would bury the few that the character has.
    let is_unused =
        |(statistic, value): &(&Statistic, &String)| statistic.default == Some(0) && *value == "0";
    let used = sheet.rules.statistics.iter().zip(&values).filter(|it| !is_unused(it));
    section(&mut shown, "Statistics", points, used.map(row).collect());
    section(&mut shown, "Rolls", None, rolls(&sheet.rules));
    shown
}

pub(super) fn template(name: &str, rules: &Rules) -> Styled {
    let mut shown = Styled::of(Role::Heading, name);
    shown.push(Role::Faint, if rules.needs_name { " (characters need a name)" } else { "" });
    let row =
        |statistic: &Statistic| (statistic.label.spelling().to_owned(), rule_of(statistic), String::new());
    let points = rules.total.map(|total| format!("{total} points"));
    section(&mut shown, "Statistics", points, rules.statistics.iter().map(row).collect());
    section(&mut shown, "Rolls", None, rolls(rules));
    let natural = rules
        .natural_criticals()
        .map(|(name, face)| (name.to_owned(), format!("natural {face}"), String::new()));
    let custom = rules.custom_criticals.iter().map(|critical| {
        let tested = if critical.tests_natural { "natural" } else { "total" };
        let test = format!("{tested} {} {}", critical.comparison.symbol(), critical.value.text);
        (critical.name.clone(), test, if critical.affects_rolls { "on all rolls" } else { "" }.to_owned())
    });
    section(&mut shown, "Criticals", None, natural.chain(custom).collect());
    shown
}

pub(super) fn templates(draft: &Draft) -> Result<Styled> {
    listing(
        draft,
        Section::Templates,
        "There are no templates yet: `template load NAME FILE` adds one",
        &|key| {
            let count = |count: usize, noun| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
            let rules = stored::template(draft, key).ok()?;
            let contents = [count(rules.statistics.len(), "statistic"), count(rules.rolls.len(), "roll")];
            Some((key.to_owned(), contents.join(", "), String::new()))
        },
    )
}

pub(super) fn characters(draft: &Draft) -> Result<Styled> {
    let active = stored::active_key(draft);
    listing(
        draft,
        Section::Characters,
        "There are no characters yet: `character new TEMPLATE` makes one",
        &|key| {
            let Character { name, template, .. } = stored::character(draft, key).ok()??;
            Some((
                name.to_string(),
                template,
                if active.as_deref() == Some(key) { "(active)" } else { "" }.to_owned(),
            ))
        },
    )
}

fn listing(
    draft: &Draft,
    section: Section,
    none: &str,
    describe: &dyn Fn(&str) -> Option<Row>,
) -> Result<Styled> {
    if let Some(fault) = draft.fault() {
        return Err(fault.clone());
    }
    let row = |key: String| describe(&key).unwrap_or((key, String::new(), "(cannot be read)".to_owned()));
    let rows: Vec<_> = draft.keys(section).into_iter().map(row).collect();
    let mut shown = Styled::of(Role::Plain, if rows.is_empty() { none } else { "" });
    table(&mut shown, "", rows);
    Ok(shown)
}

fn rule_of(statistic: &Statistic) -> String {
    let rule = match &statistic.kind {
        Kind::Base(bounds) => bounds.to_string(),
        Kind::Derived(formula) => format!("= {}", formula.text),
    };
    rule + if statistic.is_excluded { ", no check" } else { "" }
}

fn rolls(rules: &Rules) -> Vec<Row> {
    let usage = if rules.statistics.is_empty() { "check" } else { "check STAT" };
    let check = rules.check.iter().map(|formula| (usage.to_owned(), formula.text.clone(), String::new()));
    let rolls = rules.rolls.iter().map(|roll| {
        let subject = roll.subject.map(|index| format!("$ is {}", rules.statistics[index].label));
        (format!(".{}", roll.label.key()), roll.formula.text.clone(), subject.unwrap_or_default())
    });
    check.chain(rolls).collect()
}

fn section(shown: &mut Styled, title: &str, remark: Option<String>, rows: Vec<Row>) {
    if !rows.is_empty() {
        shown.new_line().push(Role::Heading, title);
        shown.push(Role::Faint, remark.map(|remark| format!(" ({remark})")).unwrap_or_default());
        table(shown, "  ", rows);
    }
}

fn table(shown: &mut Styled, indent: &str, rows: Vec<Row>) {
    let width =
        rows.iter().map(|(name, ..)| name.width()).filter(|&width| width <= WIDEST_NAME).max().unwrap_or(0);
    for (name, value, remark) in rows {
        let gap = " ".repeat(width.saturating_sub(name.width()) + 2);
        shown.new_line().plain(indent).push(Role::Name, name).plain(gap).push(Role::Text, value);
        if !remark.is_empty() {
            shown.plain("  ").push(Role::Faint, remark);
        }
    }
}
