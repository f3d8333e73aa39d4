//! Installs and runs Icepool and Eurydice, outside the product's dependencies.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::workloads::Workload;
use crate::{Result, Timing, home, output_of};

const ICEPOOL: &str = "2.2.2";
const EURYDICE: &str = "0.1.0";
/// A peer is run up to three times, unless its runs have taken this many seconds.
const PATIENCE: f64 = 2.0;

pub(crate) struct Peers {
    directory: PathBuf,
    python: PathBuf,
}

impl Peers {
    pub(crate) fn install() -> Result<Self> {
        let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join("peers");
        let environment = directory.join("python");
        let python = environment.join(if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" });
        fs::create_dir_all(&directory)?;
        if !python.exists() {
            let system = env::var_os("PYTHON").unwrap_or_else(|| "python3".into());
            output_of(Command::new(system).args(["-m", "venv"]).arg(&environment))?;
        }
        output_of(Command::new(&python).args(["-m", "pip", "install", &format!("icepool=={ICEPOOL}")]))?;

        let manifest = format!(
            "[workspace]\n[package]\nname = \"eurydice_timer\"\nedition = \"2024\"\n\
             [[bin]]\nname = \"eurydice_timer\"\npath = {:?}\n\
             [dependencies]\ncpu-time = \"1\"\neurydice_engine = \"={EURYDICE}\"\n",
            home().join("eurydice_timer.rs"),
        );
        fs::write(directory.join("Cargo.toml"), manifest)?;
        output_of(
            Command::new(env!("CARGO"))
                .args(["build", "--release", "--target-dir", "target"])
                .current_dir(&directory),
        )?;
        Ok(Self { directory, python })
    }

    pub(crate) fn versions(&self) -> Result<String> {
        let python = output_of(Command::new(&self.python).arg("--version"))?;
        Ok(format!("Icepool {ICEPOOL} on {}, eurydice_engine {EURYDICE}", python.trim()))
    }

    pub(crate) fn icepool(&self, workload: &Workload) -> Result<Timing> {
        best_of_runs(Command::new(&self.python).arg(home().join("icepool_timer.py")).arg(workload.name))
    }

    pub(crate) fn eurydice(&self, workload: &Workload) -> Result<Timing> {
        let program = self.directory.join("program.anydice");
        fs::write(&program, &workload.anydice)?;
        best_of_runs(Command::new(self.directory.join("target/release/eurydice_timer")).arg(program))
    }
}

fn best_of_runs(command: &mut Command) -> Result<Timing> {
    let mut best = Timing::of(command)?;
    for runs in 1..3 {
        if best.seconds * f64::from(runs) < PATIENCE {
            best.seconds = best.seconds.min(Timing::of(command)?.seconds);
        }
    }
    Ok(best)
}
