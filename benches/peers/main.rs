//! Times the odds beside Icepool, Eurydice and Storm, and checks that they agree.
//!
//! - `cargo bench --bench peers` installs the peers under `target/` and prints all three tables.
//! - `cargo bench --bench peers -- --questions` prints only that of the designers' questions.
//! - `cargo bench --bench peers -- --games` prints only that of the whole games.
//! - `cargo bench --bench peers -- --naturals` times the engine's big numbers beside dashu's.
//! - `cargo bench --bench peers -- --alone` times only rollsh, at ten times each size.
//! - Any other argument picks the workloads whose names hold it.

mod eurydice;
mod games;
/// The engine's big numbers are private to it, so their source is compiled here too, under the same path.
#[path = "."]
mod odds {
    #[allow(dead_code, unused_imports)]
    #[path = "../../src/odds/weight/natural.rs"]
    mod natural;
    pub(crate) mod naturals;
}
mod peers;
mod process;
mod timing;
mod workloads;

use peers::Peers;
use process::Result;
use timing::{Comparison, Timing, memory, milliseconds};
use workloads::Workload;

fn alone(workloads: &[Workload]) -> Result<()> {
    println!("| Workload | Ten times its size | Time, ms | Peak, MiB |\n|---|---|--:|--:|");
    for Workload { name, tenfold, .. } in workloads {
        let timing = Timing::ours(tenfold, "off")?;
        println!("| {name} | `{tenfold}` | {} | {} |", milliseconds(&timing), memory(&[&timing]));
    }
    Ok(())
}

fn main() -> Result<()> {
    let Some(picks) = timing::picks()? else { return Ok(()) };
    let is_picked = |name: &str| picks.is_empty() || picks.iter().any(|pick| name.contains(pick));
    let has_flag = |flag| std::env::args().any(|argument| argument == flag);
    let mut workloads = workloads::all();
    workloads.retain(|workload| is_picked(workload.name) && !has_flag("--questions") && !has_flag("--games"));
    if has_flag("--naturals") {
        odds::naturals::compare();
        return Ok(());
    }
    if has_flag("--alone") {
        return alone(&workloads);
    }
    let peers = Peers::install()?;
    let mut questions = peers.questions()?;
    questions.retain(|(name, _)| is_picked(name) && !has_flag("--games"));
    let has_games = !has_flag("--questions")
        && (is_picked("pig_for_two") || peers.games()?.iter().any(|(name, _)| is_picked(name)));
    if workloads.is_empty() && questions.is_empty() && !has_games {
        return Err("no workload, question or game has such a name".into());
    }
    println!("{}\n", peers.versions()?);
    if !workloads.is_empty() {
        let mut table = Comparison::start("Workload", &["Icepool", "Eurydice"]);
        for workload in &workloads {
            table.add(
                workload.name,
                workload.statement,
                &[peers.icepool(workload)?, peers.eurydice(workload)?],
            )?;
        }
        table.finish();
    }
    if !questions.is_empty() {
        let mut table = Comparison::start("Question", &["Icepool"]);
        for (name, statement) in &questions {
            table.add(name, statement, &[peers.icepool_question(name)?])?;
        }
        table.finish();
    }
    if has_games {
        games::compare(&peers, is_picked)?;
    }
    Ok(())
}
