//! Numbers that are not exact, in a line of text.

/// To so many decimals, unless that would make it look like 0.
pub(crate) fn trimmed(number: f64, decimals: usize) -> String {
    match format!("{number:.decimals$}").trim_end_matches('0').trim_end_matches('.') {
        "0" | "-0" if number.abs() > 1e-12 => format!("{number:.2e}"),
        "-0" => "0".to_owned(),
        digits => digits.to_owned(),
    }
}
