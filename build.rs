//! Generates the parsers from `grammar/`, and links `roll` so that it starts quickly.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=grammar");
    if is_plain_gnu_linux_build() {
        // Relocating the program and loading `libgcc_s` each take longer than a roll does.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        if let Some(archive) = static_unwinder() {
            println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,{archive},--pop-state");
        }
    }
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(env::var("OUT_DIR")?).process()
}

/// Whoever cross-compiles, or picks a linker or flags of their own, gets the toolchain's usual link.
fn is_plain_gnu_linux_build() -> bool {
    let variable = |name| env::var(name).unwrap_or_default();
    variable("TARGET").ends_with("-linux-gnu")
        && variable("HOST") == variable("TARGET")
        && variable("RUSTC_LINKER").is_empty()
        && variable("CARGO_ENCODED_RUSTFLAGS").is_empty()
}

/// GCC's archive of what `libgcc_s` provides, if it has one.
fn static_unwinder() -> Option<String> {
    let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output().ok()?;
    let path = String::from_utf8(found.stdout).ok()?.trim().to_owned();
    (Path::new(&path).is_file() && !path.contains(',')).then_some(path)
}
