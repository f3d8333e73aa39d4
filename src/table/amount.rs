//! Numbers as people and spreadsheets write them: `+1`, `−2`, `1,000`, `3.0`.

use super::faces::is_dash;
use super::prose::{Part, Prose, parts};
use super::{Row, Unit};
use crate::error::excerpt;
use crate::spelling::{grouped_number, split_digits};
use crate::value::Number;

/// The number that `text` is, where `point` stands before the decimals.
pub(super) fn amount(text: &str, point: char) -> Option<Number> {
    if let Some((digits, exponent)) = text.split_once(['E', 'e']).filter(|it| it.1.starts_with(['+', '-'])) {
        let scale = Number::whole(10).power(exponent.parse().ok()?).ok()?;
        return decimal(digits, point)?.times(scale).ok();
    }
    decimal(text, point)
}

fn decimal(text: &str, point: char) -> Option<Number> {
    let (sign, size) = match text.strip_prefix(is_dash) {
        Some(size) => ("-", size),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    };
    let (whole, rest) =
        match grouped_number(size, |mark, _| mark != point && (mark == '.' || sets_thousands_apart(mark))) {
            // `007` is a code, which would lose its spelling.
            Some(_) if size.starts_with('0') && size.split(point).next() != Some("0") => return None,
            Some(read) => read,
            None => (0, Some(size).filter(|size| size.starts_with(point))?),
        };
    let (decimals, after) = if rest.is_empty() { ("0", "") } else { split_digits(rest.strip_prefix(point)?) };
    Number::parse(&format!("{sign}{whole}.{decimals}")).filter(|_| after.is_empty() && !decimals.is_empty())
}

/// Whether a mark may stand between thousands, as in `1,000`, `1'000` and `1 000`.
pub(super) fn sets_thousands_apart(mark: char) -> bool {
    ",'’".contains(mark) || (mark.is_whitespace() && !mark.is_control())
}

/// The first of these cells whose point may as well stand between thousands: its text, its line and both readings.
pub(super) fn doubtful_point<'a>(cells: &[(&'a str, usize)]) -> Option<(&'a str, usize, Number, Number)> {
    let is_either = |(text, _): &(&str, _)| decimal(text, ',').and(decimal(text, '.')).is_some();
    let &(text, line) =
        cells.iter().find(|(text, _)| text.contains('.')).filter(|_| cells.iter().all(is_either))?;
    Some((text, line, amount(text, '.')?, amount(text, ',')?))
}

/// Each row's number, if every row is a number or one `{{…}}`, which has whatever value it gives.
pub(super) fn numbers(rows: &[Row]) -> Option<Vec<Option<Number>>> {
    rows.iter()
        .map(|row| if is_one_insertion(&row.text) { Some(None) } else { amount(&row.text, '.').map(Some) })
        .collect()
}

fn is_one_insertion(row: &str) -> bool {
    row.starts_with("{{") && matches!(parts(row, Prose::Row)[..], [(Part::Insertion(_), _)])
}

/// A sentence on rows that look like a table of numbers, but may not add up as their writer expects.
pub(super) fn doubt(rows: &[Row], unit: Unit) -> Option<String> {
    let Some(odd) = rows.iter().find(|row| amount(&row.text, '.').is_none() && !is_one_insertion(&row.text))
    else {
        let (text, line, read, other) =
            doubtful_point(&Vec::from_iter(rows.iter().map(|row| (&*row.text, row.line))))?;
        return Some(format!("`{text}` on {unit} {line} is read as {read}; write {other} if that is meant"));
    };
    let looks_like_number = |row: &&Row| {
        let size = row.text.trim_start_matches(|c| c == '+' || is_dash(c));
        size.starts_with(char::is_numeric) && size.chars().all(|c| c.is_numeric() || ",./ ".contains(c))
    };
    (2 * rows.iter().filter(looks_like_number).count() > rows.len()).then(|| {
        let (text, line) = (excerpt(&odd.text), odd.line);
        format!("`{text}` on {unit} {line} is no plain number, so the table gives texts, which `+` joins")
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_surely_a_number_is_read() {
        for (text, point, number) in [
            ("+1", '.', "1"),
            ("−2", '.', "-2"),
            ("3.0", '.', "3"),
            (".5", '.', "0.5"),
            ("1,234,567.5", '.', "1234567.5"),
            ("1\u{a0}000", '.', "1000"),
            ("1.234,5", ',', "1234.5"),
            ("1.2E+03", '.', "1200"),
        ] {
            assert_eq!(amount(text, point).unwrap().to_string(), number, "{text}");
        }
        for text in
            ["", "-", ".", "+-1", "007", "0,500", "1,2", "1 2", "1234,567", "1.2.3", "1/2", "2 gp", "1E+99"]
        {
            assert_eq!(amount(text, '.'), None, "{text}");
        }
    }
}
