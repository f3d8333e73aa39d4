//! Generates the parsers from `grammar/`, and links `roll` so that it starts quickly.

use std::env;
use std::path::Path;
use std::process::Command;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=grammar");
    if let Some(archive) = static_unwinder() {
        println!("cargo::rustc-link-arg-bins=-Wl,--push-state,--whole-archive,{archive},--pop-state");
    }
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(env::var("OUT_DIR")?).process()
}

/// Loading `libgcc_s` at each start costs more than a roll does. A plain native build on GNU/Linux
/// takes the same code from GCC's archive instead, if it has one.
fn static_unwinder() -> Option<String> {
    let target = env::var("TARGET").ok()?;
    let is_plain = target.ends_with("-linux-gnu")
        && env::var("HOST").ok()? == target
        && env::var_os("RUSTC_LINKER").is_none()
        && !env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|features| features.contains("crt-static"));
    if !is_plain {
        return None;
    }
    let found = Command::new("cc").arg("-print-file-name=libgcc_eh.a").output().ok()?;
    let path = String::from_utf8(found.stdout).ok()?.trim().to_owned();
    (Path::new(&path).is_file() && !path.contains(',')).then_some(path)
}
