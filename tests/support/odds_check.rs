//! The `?` lines of a transcript.

use dashu_int::IBig;
use serde_json::Value as Json;

/// Holds each group of checks against the matching `odds` reply among the JSON lines of `output`.
pub(super) fn check(groups: &[Vec<String>], output: &str, is_exact: bool) -> Result<(), String> {
    let replies: Result<Vec<Json>, _> = output.lines().map(serde_json::from_str).collect();
    let mut replies = replies.map_err(|fault| format!("{fault} in:\n{output:.700}"))?;
    replies.retain(|reply| reply["kind"] == "odds");
    if replies.len() != groups.len() {
        return Err(format!("expected {} odds, got:\n{output:.700}", groups.len()));
    }
    groups.iter().zip(&replies).try_for_each(|(checks, reply)| {
        checks
            .iter()
            .try_for_each(|line| check_one(line, reply, is_exact).map_err(|got| format!("{line}: got {got}")))
    })
}

/// Fails with what was found instead.
fn check_one(line: &str, reply: &Json, is_exact: bool) -> Result<(), Json> {
    let (subject, wanted) = line.rsplit_once(' ').unwrap();
    let outcomes = reply["outcomes"].as_array().unwrap();
    let (got, slack) = match subject {
        "outcomes" => (outcomes.len().into(), 0.0),
        "mean" | "sd" => (reply[subject].clone(), 1e-6),
        _ => {
            let value: Json = serde_json::from_str(subject.strip_prefix("P ").unwrap()).unwrap();
            let is_value =
                |found: &Json| *found == value || value.is_f64() && found.as_f64() == value.as_f64();
            let outcome = outcomes.iter().find(|outcome| is_value(&outcome["value"]));
            let exact = outcome.map_or(Some("0"), |outcome| outcome["exact"].as_str());
            if is_exact && !exact.is_some_and(|exact| is_same_fraction(exact, wanted)) {
                return Err(exact.into());
            }
            let is_cut_off = reply["unexplored"].as_f64().is_some_and(|share| share > 0.0);
            (outcome.map_or(0.into(), |outcome| outcome["p"].clone()), if is_cut_off { 1e-9 } else { 0.0 })
        }
    };
    let (above, below) = wanted.split_once('/').unwrap_or((wanted, "1"));
    let wanted = above.parse::<f64>().unwrap() / below.parse::<f64>().unwrap();
    let is_close = |got: f64| (got - wanted).abs() <= f64::max(slack, 1e-9 * wanted.abs());
    if got.as_f64().is_some_and(is_close) { Ok(()) } else { Err(got) }
}

fn is_same_fraction(first: &str, second: &str) -> bool {
    let ((a, b), (c, d)) = (fraction(first), fraction(second));
    a * d == c * b
}

/// From `3`, `7/2` or `3.5`.
fn fraction(text: &str) -> (IBig, IBig) {
    if let Some((above, below)) = text.split_once('/') {
        return (above.parse().unwrap(), below.parse().unwrap());
    }
    let decimals = text.split_once('.').map_or(0, |(_, decimals)| decimals.len());
    (text.replace('.', "").parse().unwrap(), IBig::from(10).pow(decimals))
}
