//! Times whole games beside the Storm model checker, in floats.

use crate::peers::Peers;
use crate::process::Result;
use crate::timing::{Timing, geometric_mean, memory, milliseconds};

/// Storm's default solvers stop at a precision of about 1e-6, and may be somewhat further off.
const DISAGREEMENT: f64 = 1e-4;

/// Storm has no games of two players, so this one is checked against Neller and Presser's figure of 2004.
const PIG: &str =
    "define pig(me, you, pot) if $me + $pot >= 100 then true else best hold in [false, $pot > 0] do
if $hold then not .pig($you, $me + $pot, 0) else let r = 1d6
if $r == 1 then not .pig($you, $me, 0) else .pig($me, $you, $pot + $r) end end end end
odds .pig(0, 0, 0)";
const FIRST_PLAYER_WINS: f64 = 0.5306;

pub(crate) fn compare(peers: &Peers, is_picked: impl Fn(&str) -> bool) -> Result<()> {
    println!("| Game | Answer | Storm, ms | rollsh, ms | Ratio | Peak, MiB |\n|---|--:|--:|--:|--:|--:|");
    let mut ratios = Vec::new();
    for (name, statement) in peers.games()?.iter().filter(|(name, _)| is_picked(name)) {
        let (storm, ours) = (peers.storm(name)?, Timing::ours(statement, "off")?);
        let (answer, ratio) = (checked(name, &ours, mean(&storm)?)?, storm.seconds / ours.seconds);
        let [storm, ours, peak] = [milliseconds(&storm), milliseconds(&ours), memory(&[&ours])];
        println!("| {name} | {answer:.6} | {storm} | {ours} | {ratio:.1}× | {peak} |");
        ratios.push(ratio);
    }
    if !ratios.is_empty() {
        println!("| **Geometric mean** | | | | {:.1}× | |", geometric_mean(ratios.iter().copied()));
        println!("| **Worst** | | | | {:.1}× | |", ratios.into_iter().fold(f64::INFINITY, f64::min));
    }
    if is_picked("pig_for_two") {
        let ours = Timing::ours(PIG, "off")?;
        let answer = checked("pig_for_two", &ours, FIRST_PLAYER_WINS)?;
        println!("| pig_for_two | {answer:.6} | | {} | | {} |", milliseconds(&ours), memory(&[&ours]));
    }
    Ok(())
}

/// Our answer, if it agrees with the expected one.
fn checked(name: &str, ours: &Timing, expected: f64) -> Result<f64> {
    match mean(ours)? {
        answer if (answer / expected - 1.0).abs() < DISAGREEMENT => Ok(answer),
        answer => Err(format!("{name}: the answer is {answer}, but should be {expected}").into()),
    }
}

/// The mean of the outcomes, with truths as 1 and 0.
fn mean(timing: &Timing) -> Result<f64> {
    let number = |value: &str| value.parse::<bool>().map(f64::from).or_else(|_| value.parse());
    timing.chances.iter().map(|((_, value), chance)| Ok(chance * number(value)?)).sum()
}
