#![no_main]

use rollsh::Session;
use rollsh_fuzz::{check, confined};

// The files that are only added to: the steps of `undo`, and the log.
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let home = tempfile::tempdir().unwrap();
    std::fs::write(home.path().join("environment.json"), r#"{"version": 1, "variables": {"hp": 7}}"#).unwrap();
    for name in ["environment.json.undo", "log.jsonl"] {
        std::fs::write(home.path().join(name), bytes).unwrap();
    }
    confined(Session::open(home.path())).run("log\nundo\nlist").iter().for_each(check);
});
