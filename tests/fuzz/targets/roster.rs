#![no_main]

use rollsh_fuzz::{check, with_files};

const TEMPLATE: &[u8] = br#"{"statistics": {"Might": {"min": 1, "max": 20}, "Old lore": {}}}"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut session = with_files(&[("template.json", TEMPLATE), ("party.csv", bytes)]);
    let script = "template load fuzzed template.json; character import party.csv; character show";
    session.run(script).iter().for_each(check);
});
