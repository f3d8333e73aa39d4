//! Weights in the place of a roll column: `3`, `0.5`, `50%`, `1/6`.

use super::amount::{amount, doubtful_point};
use super::dice::PlainDice;
use super::faces::{FaceRange, is_roll_column};
use super::{Fault, Numbering, Row, Table, Unit};
use crate::error::excerpt;
use crate::value::Number;

const HEADERS: [&str; 9] =
    ["weight", "weights", "weighting", "chance", "chances", "probability", "prob", "frequency", "likelihood"];
const QUALIFIERS: [&str; 4] = ["drop", "spawn", "relative", "percent"];
/// Weights that would need a larger die are rounded.
const MOST_FACES: i64 = 1_000_000_000;

/// A row's text and its weight as they are written, and their line.
pub(super) struct Weighted<'a> {
    pub(super) text: String,
    pub(super) weight: &'a str,
    pub(super) line: usize,
}

/// Whether a column holds weights. Ranges that join up under `Chance` are a roll column instead.
pub(super) fn is_column(header: &str, faces: impl Iterator<Item = FaceRange>) -> bool {
    is_header(header) && {
        let faces = Vec::from_iter(faces);
        !(faces.iter().any(|faces| faces.is_range()) && is_roll_column(faces))
    }
}

pub(super) fn header_words(header: &str) -> impl Iterator<Item = &str> {
    header.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// `Weight` and `Drop chance (%)`, but not `Weight (lb)` or `Hit chance`.
pub(super) fn is_header(header: &str) -> bool {
    let header = header.to_lowercase();
    let mut words = header_words(&header);
    match words.find(|word| !QUALIFIERS.contains(word)) {
        Some(word) => HEADERS.contains(&word) && words.all(|word| QUALIFIERS.contains(&word)),
        None => matches!(&*header, "%" | "percent"),
    }
}

pub(super) fn is_weight(cell: &str) -> bool {
    weight_with_either_point(cell).is_some()
}

fn weight_with_either_point(cell: &str) -> Option<Number> {
    weight(cell, '.').or_else(|| weight(cell, ','))
}

fn weight(cell: &str, point: char) -> Option<Number> {
    let size = cell.trim_end_matches('%').trim_end();
    // A plain number may have leading zeros, or be a fraction.
    let plain = || Number::parse(size).filter(|_| !size.contains('.'));
    amount(size, point).or_else(plain).filter(|&weight| weight >= Number::ZERO)
}

/// What the weights add up to, unless that is 100, give or take their rounding.
pub(super) fn off_hundred<'a>(cells: impl Iterator<Item = &'a str>) -> Option<f64> {
    let total: f64 = cells.filter_map(weight_with_either_point).map(Number::to_f64).sum();
    ((total - 100.0).abs() > 1.0).then_some((total * 100.0).round() / 100.0)
}

/// Gives each row faces in proportion to its weight.
pub(super) fn table(entries: Vec<Weighted<'_>>, unit: Unit) -> Result<Table, Fault> {
    let weights = read(&entries)?;
    let close_call = doubtful_point(&Vec::from_iter(entries.iter().map(|it| (it.weight, it.line)))).map(
        |(text, line, read, other)| {
            Fault::new(line, format!("the weight `{text}` may be {read} or {other}; write one of those"))
        },
    );
    let mut remarks = Vec::new();
    if entries.iter().any(|it| it.weight.ends_with('%')) {
        remarks.extend(off_hundred(entries.iter().map(|it| it.weight)).map(|total| {
            format!("the percentages add up to {total}, not 100, and are taken as proportions")
        }));
    }
    let counts = whole_numbers(&weights).unwrap_or_else(|| {
        remarks.push("the weights are rounded to nine digits".to_owned());
        let total: f64 = weights.iter().map(|weight| weight.to_f64()).sum();
        let faces = |weight: &Number| (weight.to_f64() / total * MOST_FACES as f64).round() as i64;
        weights.iter().map(|weight| faces(weight).max(i64::from(*weight > Number::ZERO))).collect()
    });
    let other_lines = entries.iter().map(|it| it.line).collect();
    let (mut rows, mut high) = (Vec::new(), 0);
    for (Weighted { text, line, .. }, count) in entries.into_iter().zip(counts) {
        match count {
            0 => remarks.push(format!("{unit} {line} has a weight of 0, so it never comes up")),
            _ => rows.push(Row { faces: FaceRange { low: high + 1, high: high + count }, text, line }),
        }
        high += count;
    }
    Ok(Table {
        die: PlainDice::single(high),
        numbering: Numbering::Weights,
        other_lines,
        remarks,
        close_call,
        unit,
        ..Table::of(rows)
    })
}

/// All the weights, with a decimal point if they can have one, and otherwise with a decimal comma.
fn read(entries: &[Weighted<'_>]) -> Result<Vec<Number>, Fault> {
    let refuse = |entry: &Weighted, why: &str| match entry.weight {
        "" => Fault::new(entry.line, "the weight is missing"),
        weight => Fault::new(entry.line, format!("the weight `{}` {why}", excerpt(weight))),
    };
    if let Some(odd) = entries.iter().find(|it| !is_weight(it.weight)) {
        return Err(refuse(odd, "is not a number of 0 or more"));
    }
    let with =
        |point| entries.iter().map(|it| weight(it.weight, point).ok_or(it)).collect::<Result<Vec<_>, _>>();
    let weights = with('.')
        .or_else(|odd| with(',').map_err(|_| refuse(odd, "has another decimal mark than the others")))?;
    let counted =
        entries.iter().zip(&weights).filter(|(_, weight)| **weight > Number::ZERO).map(|(entry, _)| entry);
    let (shares, plain): (Vec<_>, Vec<_>) = counted.partition(|it| it.weight.ends_with('%'));
    match (shares.first(), plain.first()) {
        (Some(_), Some(odd)) => Err(refuse(odd, "has no `%`, though others do")),
        (None, None) => Err(refuse(&entries[0], "is 0, as all are")),
        _ => Ok(weights),
    }
}

/// The weights times the least number that makes them all whole, unless that needs too many faces.
fn whole_numbers(weights: &[Number]) -> Option<Vec<i64>> {
    let scale = weights.iter().try_fold(Number::ONE, |scale, weight| {
        scale.times(weight.times(scale).ok()?.denominator().into()).ok()
    })?;
    let counts =
        weights.iter().map(|weight| weight.times(scale).ok()?.to_integer()).collect::<Option<Vec<_>>>()?;
    (counts.iter().try_fold(0, |sum: i64, &count| sum.checked_add(count))? <= MOST_FACES).then_some(counts)
}
