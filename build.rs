//! Generates the parsers from `grammar/`, and sets the size of the stack on Windows.

use std::env;

/// What Linux and macOS give the main thread, and the limit on nesting relies on. Windows gives 1 MiB.
const STACK_BYTES: usize = 8 << 20;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    match (&*env::var("CARGO_CFG_TARGET_OS")?, &*env::var("CARGO_CFG_TARGET_ENV")?) {
        ("windows", "msvc") => println!("cargo::rustc-link-arg-bins=/STACK:{STACK_BYTES}"),
        ("windows", _) => println!("cargo::rustc-link-arg-bins=-Wl,--stack,{STACK_BYTES}"),
        _ => {}
    }
    println!("cargo::rerun-if-changed=grammar");
    lalrpop::Configuration::new().set_in_dir("grammar").set_out_dir(env::var("OUT_DIR")?).process()
}
