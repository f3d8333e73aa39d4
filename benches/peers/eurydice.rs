//! Builds and runs Eurydice, outside the product's dependencies.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::process::{Result, build};
use crate::timing::{Timing, best_of_runs};

pub(crate) const VERSION: &str = "0.1.0";

pub(crate) struct Eurydice {
    timer: PathBuf,
}

impl Eurydice {
    pub(crate) fn install() -> Result<Self> {
        let sections = format!("[dependencies]\ncpu-time = \"1\"\neurydice_engine = \"={VERSION}\"\n");
        Ok(Self { timer: build("peers/eurydice_timer.rs", &sections)? })
    }

    pub(crate) fn time(&self, program: &str) -> Result<Timing> {
        let path = self.timer.with_file_name("program.anydice");
        fs::write(&path, program)?;
        best_of_runs(Command::new(&self.timer).arg(path))
    }
}
