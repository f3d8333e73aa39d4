//! Sheets and lists, laid out for reading.

use unicode_width::UnicodeWidthStr;

use super::stored::{self, Character};
use crate::budget::Budget;
use crate::error::{Result, counted, excerpt};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::sheet::rules::SheetRoll;
use crate::sheet::{Kind, Rules, Sheet, Statistic};
use crate::source::{Origin, Source};
use crate::store::{Draft, Section};
use crate::tracker::Variable;
use crate::value::Number;

/// A longer name pushes only its own line out.
const WIDEST_NAME: usize = 30;

/// A name, a value and a remark.
type Row = (String, String, String);

pub(super) fn character(character: &Character, draft: &Draft) -> Styled {
    let Character { name, template, sheet, .. } = character;
    let mut shown = Styled::of(Role::Heading, name);
    shown.push(Role::Faint, format_args!(" ({template})"));
    let spent: i128 = sheet.base_values().map(|(_, value)| i128::from(value)).sum();
    let points = sheet.rules.total.map(|total| format!("{spent} of {} points", total.points()));
    // A sheet with a line for every skill would bury the few that the character has.
    let used = sheet
        .rules
        .statistics
        .iter()
        .zip(&sheet.values)
        .filter(|(it, value)| it.default != Some(0) || **value != Number::ZERO);
    grid(
        &mut shown,
        "Statistics",
        points,
        used.map(|(it, value)| cell(it.label.spelling(), value)).collect(),
    );

    let own = |key: &str| key[name.key().len() + 1..].to_owned();
    let variables = draft.keys_below(Section::Variables, name).into_iter();
    let variables =
        variables.filter_map(|key| Some((own(&key), Variable::read(draft, &Name::new(&key)).ok()??)));
    let (counters, values): (Vec<_>, Vec<_>) = variables.partition(|(_, it)| it.level().is_some());
    grid(&mut shown, "Counters", None, counters.iter().map(|(own, it)| it.status(own)).collect());
    let values = values.iter().map(|(own, it)| cell(own, excerpt(&it.value().to_string())));
    grid(&mut shown, "Values", None, values.collect());

    let (mut bonuses, mut rolls) = (Vec::new(), Vec::from_iter(check(&sheet.rules)));
    for roll in &sheet.rules.rolls {
        let formula = worked_out(sheet, roll);
        match formula
            .strip_prefix("1d20")
            .and_then(|bonus| bonus.parse::<i64>().ok().filter(|_| bonus.starts_with(['+', '-'])))
        {
            Some(bonus) => bonuses.push(cell(roll.label.spelling(), format_args!("{bonus:+}"))),
            None => rolls.push((format!(".{}", roll.label.key()), formula, subject_of(&sheet.rules, roll))),
        }
    }
    for key in draft.keys_below(Section::Procedures, name) {
        let entry = draft.get(Section::Procedures, &key).unwrap_or_default();
        let header =
            entry["source"].as_str().unwrap_or_default().trim_start_matches(|c: char| !c.is_whitespace());
        let body = header.trim_start().trim_start_matches(|c| Name::is_letter(c) || c == '.').trim_start();
        rolls.push((format!(".{}", own(&key)), excerpt(body).into_owned(), String::new()));
    }
    grid(&mut shown, "d20 rolls", None, bonuses);
    section(&mut shown, "Rolls", None, rolls);
    shown
}

/// A roll's formula, with the number in place of each `{{…}}` that has one.
fn worked_out(sheet: &Sheet, roll: &SheetRoll) -> String {
    let (mut text, mut rest) = (String::new(), roll.formula.text.as_str());
    while let Some((start, length)) =
        rest.find("{{").and_then(|start| Some((start, rest[start..].find("}}")? + 2)))
    {
        let written = &rest[start..start + length];
        let number = sheet.calculate(&Source::new(Origin::Typed, written), &mut Budget::default());
        text += &rest[..start];
        rest = &rest[start + length..];
        match number {
            Err(_) => text += written,
            Ok(number) if number.is_decimal() && number >= Number::ZERO => text += &number.to_string(),
            Ok(number)
                if number.is_decimal() && text.ends_with('+') && !rest.trim_start().starts_with('^') =>
            {
                text.pop();
                text += &number.to_string();
            }
            // Without brackets, `-2^2` and `6/7/3` would read as other formulas.
            Ok(number) => text += &format!("({number})"),
        }
    }
    text + rest
}

fn cell(name: &str, value: impl std::fmt::Display) -> Styled {
    let mut cell = Styled::of(Role::Name, name);
    cell.plain(' ').push(Role::Total, value);
    cell
}

/// Short entries, in as many columns as fit on a line.
fn grid(shown: &mut Styled, title: &str, remark: Option<String>, cells: Vec<Styled>) {
    const LINE_WIDTH: usize = 80;
    let Some(width) = cells.iter().map(|cell| cell.as_str().width()).max() else { return };
    heading(shown, title, remark);
    for row in cells.chunks((LINE_WIDTH / (width + 2)).max(1)) {
        shown.new_line();
        let mut gap = 2;
        for cell in row {
            shown.plain(" ".repeat(gap)).append(cell);
            gap = width + 2 - cell.as_str().width();
        }
    }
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
    Ok(listing(stored::template_keys(draft.readable()?), |key| {
        let rules = stored::template(draft, key).ok()?;
        let contents = [counted(rules.statistics.len(), "statistic"), counted(rules.rolls.len(), "roll")];
        let remark = if stored::built_in(draft, key).is_some() { "(built in)" } else { "" };
        Some((key.to_owned(), contents.join(", "), remark.to_owned()))
    }))
}

pub(super) fn characters(draft: &Draft) -> Result<Styled> {
    let (keys, active) = (draft.readable()?.keys(Section::Characters), stored::active_key(draft));
    if keys.is_empty() {
        return Ok(Styled::of(
            Role::Plain,
            "There are no characters yet: `character new TEMPLATE` makes one",
        ));
    }
    Ok(listing(keys, |key| {
        let Character { name, template, .. } = stored::character(draft, key).ok()??;
        let remark = if active.as_deref() == Some(key) { "(active)" } else { "" };
        Some((name.to_string(), template, remark.to_owned()))
    }))
}

fn listing(keys: Vec<String>, describe: impl Fn(&str) -> Option<Row>) -> Styled {
    let row = |key: String| describe(&key).unwrap_or((key, String::new(), "(cannot be read)".to_owned()));
    let mut shown = Styled::default();
    table(&mut shown, "", keys.into_iter().map(row).collect());
    shown
}

fn rule_of(statistic: &Statistic) -> String {
    let rule = match &statistic.kind {
        Kind::Base(bounds) => bounds.to_string(),
        Kind::Derived(formula) => format!("= {}", formula.text),
    };
    rule + if statistic.is_excluded { ", no check" } else { "" }
}

fn check(rules: &Rules) -> Option<Row> {
    let usage = if rules.statistics.is_empty() { "check" } else { "check STAT" };
    rules.check.as_ref().map(|formula| (usage.to_owned(), formula.text.clone(), String::new()))
}

fn subject_of(rules: &Rules, roll: &SheetRoll) -> String {
    roll.subject.map(|index| format!("$ is {}", rules.statistics[index].label)).unwrap_or_default()
}

fn rolls(rules: &Rules) -> Vec<Row> {
    let row = |roll: &SheetRoll| {
        (format!(".{}", roll.label.key()), roll.formula.text.clone(), subject_of(rules, roll))
    };
    check(rules).into_iter().chain(rules.rolls.iter().map(row)).collect()
}

fn heading(shown: &mut Styled, title: &str, remark: Option<String>) {
    shown.new_line().push(Role::Heading, title);
    shown.push(Role::Faint, remark.map(|remark| format!(" ({remark})")).unwrap_or_default());
}

fn section(shown: &mut Styled, title: &str, remark: Option<String>, rows: Vec<Row>) {
    if !rows.is_empty() {
        heading(shown, title, remark);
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
