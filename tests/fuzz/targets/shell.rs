#![no_main]

use rollsh::Session;
use rollsh_fuzz::{confined, through_both_back_ends};

libfuzzer_sys::fuzz_target!(|text: &str| {
    through_both_back_ends(&mut confined(Session::in_memory(), text), text);
});
