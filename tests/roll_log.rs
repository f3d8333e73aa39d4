//! The log of rolls, when its file is damaged or cannot be written.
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
fn a_log_that_cannot_be_written_holds_up_no_roll() {
    let sandbox = Sandbox::new();
    sandbox.write("home/log.jsonl/in the way", "");
    assert_eq!(sandbox.run(&["--log", "all", "--faces", "5", "1d6"]).output(), "(d6: 5) = 5\n");
    assert!(sandbox.run(&["log"]).errors(1).contains("log.jsonl"));
}
