//! The log of rolls, where a transcript is not enough.
#![cfg(feature = "cli")]

mod support;

use support::Sandbox;

#[test]
fn a_torn_log_loses_one_line_and_exports_as_text() {
    let sandbox = Sandbox::new();
    let whole =
        r#"{"time":"2031-05-17 20:45:09","statement":"-1d4","working":"-(d4: 2) = -2","comment":"=*boo*"}"#;
    sandbox.write("home/log.jsonl", [whole.as_bytes(), b"\n{\"time\":\"20\xff"].concat());
    sandbox.run(&["--log", "all", "--faces", "5", "1d6"]).output();
    let shown = sandbox.pipe(&[], "log\nlog export a.csv\nlog export a.md").output();
    assert!(shown.starts_with("2031-05-17 20:45  -1d4") && shown.contains("(d6: 5) = 5"), "{shown}");
    assert_eq!(shown.matches("Not read: line 2 of ").count(), 3, "{shown}");
    assert!(sandbox.read("a.csv").contains("\n2031-05-17 20:45:09,'-1d4,'-(d4: 2) = -2,'=*boo*\n"));
    assert!(sandbox.read("a.md").contains(r"\*boo\*"), "{}", sandbox.read("a.md"));
}

#[test]
fn a_spreadsheet_neither_splits_nor_garbles_an_exported_cell() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "note \"épée;=1+1\"\nlog export a.csv").output();
    let file = sandbox.read("a.csv");
    assert!(file.starts_with("\u{FEFF}time,") && file.contains(",\"épée;=1+1\","), "{file}");
}

#[test]
fn a_log_that_cannot_be_written_holds_up_no_roll() {
    let sandbox = Sandbox::new();
    sandbox.write("home/log.jsonl/in the way", "");
    assert_eq!(sandbox.run(&["--log", "all", "--faces", "5", "1d6"]).output(), "(d6: 5) = 5\n");
    assert!(sandbox.run(&["log"]).errors(1).contains("log.jsonl"));
}

#[test]
fn a_comment_takes_nothing_from_the_line_before_it() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&["--log", "all"], "2#1d1 # 1\ndo\nroll 1d1 # 6\nroll 1d1+15\nend").output();
    let shown = sandbox.run(&["log"]).output();
    assert!(shown.contains("2#1d1\n") && shown.ends_with("(d1: 1) + 15 = 16\n"), "{shown}");
}

#[test]
fn notes_outlast_the_rolls_that_a_full_log_drops() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&["--log", "all"], "note The key is under the mat\nroll 1d6 # dropped").output();
    sandbox.write("home/log.jsonl.old", sandbox.read("home/log.jsonl"));
    sandbox.write("home/log.jsonl", " ".repeat(16 << 20));
    sandbox.pipe(&["--log", "all"], "roll 1d6 # latest").output();
    let shown = sandbox.run(&["log"]).output();
    assert!(
        shown.contains("under the mat") && shown.contains("latest") && !shown.contains("dropped"),
        "{shown}"
    );
}
