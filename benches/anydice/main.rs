//! Times the AnyDice programs of `programs/` beside Eurydice, and checks that every output agrees.
//!
//! `cargo bench --bench anydice` builds Eurydice under `target/` and prints the table. An argument
//! picks the programs whose names hold it.

#[path = "../peers/eurydice.rs"]
mod eurydice;
#[path = "../peers/process.rs"]
mod process;
#[path = "../peers/timing.rs"]
mod timing;

use std::fs;
use std::path::Path;

use eurydice::Eurydice;
use process::Result;
use timing::Comparison;

/// The name and text of each program that is picked.
fn programs(picks: &[String]) -> Result<Vec<(String, String)>> {
    let mut programs = Vec::new();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/anydice/programs"))? {
        let path = entry?.path();
        let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        if picks.is_empty() || picks.iter().any(|pick| name.contains(pick)) {
            programs.push((name, fs::read_to_string(path)?));
        }
    }
    programs.sort();
    if programs.is_empty() { Err("no program has such a name".into()) } else { Ok(programs) }
}

fn main() -> Result<()> {
    let Some(picks) = timing::picks()? else { return Ok(()) };
    let (programs, peer) = (programs(&picks)?, Eurydice::install()?);
    println!("eurydice_engine {}\n", eurydice::VERSION);
    let mut table = Comparison::start("Program", &["Eurydice"]);
    for (name, program) in &programs {
        table.add(name, program, &[peer.time(program)?])?;
    }
    table.finish();
    Ok(())
}
