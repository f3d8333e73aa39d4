//! Building and running the programs that time the peers.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

pub(crate) type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

pub(crate) fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().map_err(|error| format!("cannot start {command:?}: {error}"))?;
    if !output.status.success() {
        return Err(format!("{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

/// Builds `source`, a path within `benches/`, as a crate of its own whose manifest ends in `sections`.
/// Returns the program's path.
pub(crate) fn build(source: &str, sections: &str) -> Result<PathBuf> {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches").join(source);
    let name = source.file_stem().ok_or("the source has no name")?;
    let directory = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let manifest = format!(
        "[workspace]\n[package]\nname = {name:?}\nedition = \"2024\"\n\
         [[bin]]\nname = {name:?}\npath = {source:?}\n{sections}"
    );
    fs::create_dir_all(&directory)?;
    fs::write(directory.join("Cargo.toml"), manifest)?;
    let mut cargo = Command::new(env!("CARGO"));
    output_of(cargo.args(["build", "--release", "--target-dir", "target"]).current_dir(&directory))?;
    Ok(directory.join("target/release").join(name))
}
