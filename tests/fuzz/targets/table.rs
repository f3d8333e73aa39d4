#![no_main]

use rollsh::Reply;
use rollsh_fuzz::{check, through_both_back_ends, with_files};

const NAMES: [&str; 5] = ["table.md", "table.csv", "table.txt", "table.json", "table.yaml"];

// The length picks the format, so that a sample file soon meets every reader.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let name = NAMES[bytes.len() % NAMES.len()];
    let mut session = with_files(&[(name, bytes)]);
    let replies = session.run(&format!("table load fuzzed {name}"));
    replies.iter().for_each(check);
    if let [listing @ Reply::Message(_)] = &replies[..] {
        let listing = listing.to_string();
        let first = listing.split_whitespace().next().expect("a table is listed");
        through_both_back_ends(&mut session, &format!("({first}) == \"\""));
    }
});
