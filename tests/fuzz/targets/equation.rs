#![no_main]

use rollsh::Session;
use rollsh_fuzz::{confined, through_both_back_ends};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let line = text.lines().next().unwrap_or_default();
    through_both_back_ends(&mut confined(Session::in_memory(), line), &format!("eq {line}"));
});
