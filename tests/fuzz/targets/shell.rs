#![no_main]

use rollsh_fuzz::{through_both_back_ends, with_files};

libfuzzer_sys::fuzz_target!(|text: &str| {
    through_both_back_ends(&mut with_files(&[]), text);
});
