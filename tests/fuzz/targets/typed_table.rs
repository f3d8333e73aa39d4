#![no_main]

use rollsh_fuzz::{check, with_files};

libfuzzer_sys::fuzz_target!(|rows: &str| {
    let mut session = with_files(&[]);
    session.run(&format!("define t table\n{rows}\nend")).iter().for_each(check);
    for line in [".t", ".t[2]", "draw 2 .t", &format!("read {}", rows.replace('\n', " "))] {
        session.run(line).iter().for_each(check);
    }
});
