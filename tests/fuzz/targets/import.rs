#![no_main]

use rollsh_fuzz::{check, with_files};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for line in ["import friend.roll", "import friend.roll as friend"] {
        let mut session = with_files(&[("friend.roll", bytes)]);
        session.run(&format!("{line}\nlist\nundo")).iter().for_each(check);
    }
});
