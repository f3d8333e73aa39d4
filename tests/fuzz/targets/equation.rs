#![no_main]

use rollsh_fuzz::{through_both_back_ends, with_files};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let line = text.lines().next().unwrap_or_default();
    through_both_back_ends(&mut with_files(&[]), &format!("eq {line}"));
});
