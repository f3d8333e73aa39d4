//! Arguments, pipes and exit statuses.
#![cfg(feature = "cli")]

mod support;

use std::io::Write;

use serde_json::Value as Json;
use support::{Sandbox, answers, finish};

fn run(arguments: &[&str]) -> String {
    Sandbox::new().run(arguments).output()
}

#[test]
fn flags_stand_anywhere() {
    for arguments in [
        &["--faces", "4,5", "2d6+3"][..],
        &["2d6+3", "--faces=4,5"],
        &["2d6", "--faces", "4,5", "+", "3"],
        &["--faces", "4,5", "--", "2d6 + 3"],
    ] {
        assert_eq!(run(arguments), "(d6: 4 + 5) + 3 = 12\n");
    }
}

#[test]
fn a_leading_minus_is_not_a_flag() {
    for (roll, face, total) in [("-1d4+5", "3", "2"), ("-d6", "3", "-3"), ("-dF", "-1", "1")] {
        assert!(run(&[roll, "--faces", face]).ends_with(&format!(" = {total}\n")), "{roll}");
    }
}

#[test]
fn a_wrong_flag_is_status_2_and_runs_nothing() {
    for (arguments, cause) in [
        (&["d6", "--sede", "1"][..], "--seed"),
        (&["-x"], "-x"),
        (&["d6", "--seed"], "needs a value"),
        (&["d6", "--format", "yaml"], "yaml"),
        (&["-e"], "needs a line"),
        (&["-e", "sum", "3d6"], "3d6"),
        (&["completions", "dos"], "bash"),
    ] {
        let finished = Sandbox::new().run(arguments);
        assert_eq!(finished.stdout, "");
        assert!(finished.errors(2).contains(cause), "{arguments:?}");
    }
}

#[test]
fn help_and_completions_name_every_setting() {
    let settings = run(&["set"]);
    let names = Vec::from_iter(settings.lines().filter_map(|line| line.split(' ').next()));
    assert!(names.contains(&"seed"), "{settings}");
    for text in [run(&["--help"]), run(&["completions", "bash"]), run(&["completions", "zsh"])] {
        for name in &names {
            assert!(text.contains(&format!("--{name}")), "--{name} in {text}");
        }
    }
    assert_eq!(run(&["--version"]), format!("roll {}\n", env!("CARGO_PKG_VERSION")));
}

#[test]
fn a_seed_gives_the_same_dice_for_good() {
    assert_eq!(run(&["--seed", "42", "-e", "3d6"]), "[4, 2, 5]\n");
    assert_eq!(run(&["--seed", "42", "--rng", "xoshiro", "-e", "3d6"]), "[5, 2, 6]\n");
    assert_eq!(run(&["--rng", "xoshiro", "--seed", "42", "-e", "3d6"]), "[5, 2, 6]\n");
}

#[test]
fn file_arguments_get_their_quotes_back_and_rolls_do_not() {
    let sandbox = Sandbox::new();
    for name in ["my épée.roll", "a;b #1 (new).roll", "{{x}} – 2×.roll", "this vs that"] {
        sandbox.write(name, "6 * 7");
        assert!(sandbox.run(&["run", name]).output().ends_with("42\n"), "{name}");
        assert!(sandbox.run(&["odds", "run", name]).output().contains("42"), "{name}");
    }
    sandbox.run(&["save", "persist", "hp", "3 + 4"]).output();
    sandbox.run(&["export", "my names.roll"]).output();
    assert!(sandbox.read("my names.roll").contains("hp"));
    assert_eq!(sandbox.run(&["$hp"]).output(), "7\n");
}

#[test]
fn a_fight_takes_a_quoted_name_and_the_dash_that_ends_a_condition() {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "add", "Giant Toad", "12"]).output();
    assert!(sandbox.run(&["init", "note", "Giant Toad", "hidden"]).output().contains("hidden"));
    sandbox.run(&["init", "note", "Giant Toad", "-hidden"]).output();
    let order = sandbox.run(&["init"]).output();
    assert!(order.contains("Giant Toad") && !order.contains("hidden"), "{order}");
}

#[test]
fn a_block_may_span_lines_of_a_pipe_or_of_e() {
    let lines = ["if true then", "\"yes\"", "end"];
    assert_eq!(Sandbox::new().pipe(&[], lines.join("\r\n")).output(), "yes\n");
    assert_eq!(run(&lines.map(|line| ["-e", line]).concat()), "yes\n");
    assert!(Sandbox::new().pipe(&[], "if true then\n1\n").errors(1).starts_with("error["));
}

#[test]
fn a_carriage_return_ends_a_line_and_joins_no_digits() {
    assert_eq!(Sandbox::new().pipe(&[], "2\r3\r").output(), "2\n3\n");
    assert_eq!(run(&["-e", "2\r3"]), "2\n3\n");
    assert!(run(&["-e", "X: d4\r\noutput X"]).contains("mean 2.5"));
    assert_eq!(run(&["sum 2\r3"]), "2\n3\n");
}

#[test]
fn what_reads_as_a_change_is_refused_as_in_the_shell() {
    let sandbox = Sandbox::new();
    sandbox.run(&["-e", "counter orc.hp 9; save persist gold 3"]).output();
    for (words, fix) in [
        ("orc.hp = 0", "save persist orc.hp 0"),
        ("orc.hp - 5", "$orc.hp -= 5"),
        ("gold = gold + 1", "$gold += 1"),
    ] {
        let finished = sandbox.run(&Vec::from_iter(words.split(' ')));
        assert!(finished.errors(1).contains(fix), "{words}");
    }
    for name in ["gold", "$gold"] {
        assert_eq!(sandbox.run(&[name, "+", "1"]).output(), "4\n");
    }
}

#[test]
fn a_flag_overrides_a_stored_setting() {
    let sandbox = Sandbox::new();
    sandbox.run(&["set", "persist", "exact", "on"]).output();
    assert!(sandbox.run(&["odds", "d6"]).output().contains("1/6"));
    assert!(!sandbox.run(&["odds", "d6", "--exact=off"]).output().contains("1/6"));
}

#[test]
fn the_campaign_flag_lasts_for_one_run() {
    let sandbox = Sandbox::new();
    sandbox.run(&["save", "persist", "gold", "1"]).output();
    sandbox.run(&["--campaign", "mine", "save", "persist", "gold", "2"]).output();
    assert_eq!(sandbox.run(&["$gold"]).output(), "1\n");
    assert_eq!(sandbox.run(&["$gold", "--campaign=mine"]).output(), "2\n");
    assert!(sandbox.run(&["--campaign", "a b", "d6"]).errors(2).contains("not a name"));
}

#[test]
fn a_pipe_goes_on_after_an_error_and_stops_at_bye() {
    let finished = Sandbox::new().pipe(&[], b"1\n$none\n\xff\xfe\x00\n\"caf\xe9\"\nbye\n3\n");
    assert_eq!(finished.stdout, "1\ncafé\n");
    assert_eq!(finished.errors(1).matches("error[").count(), 2);
}

#[test]
fn a_pipe_gets_neither_notes_nor_colour() {
    assert_eq!(Sandbox::new().pipe(&["--faces", "4,5"], "2d6+3").output(), "[7, 8]\n");
    assert!(run(&["--color", "always", "2d6+3"]).contains('\x1b'));
}

#[test]
fn json_errors_go_to_standard_output() {
    let finished = Sandbox::new().pipe(&["--format", "json"], "1\n\n# nothing\n$none\n");
    let replies = finished.stdout.lines().map(|line| serde_json::from_str::<Json>(line).unwrap());
    assert_eq!(Vec::from_iter(replies.map(|reply| reply["kind"].clone())), ["result", "error"]);
    assert_eq!(finished.errors(1), "");
}

#[test]
fn an_overlong_line_is_refused_with_its_block() {
    let long = "1+".repeat(600_000) + "1";
    let finished = Sandbox::new().pipe(&[], format!("{long}\n2\ndo\n{long}\n\"in the block\"\nend\n3\n"));
    assert_eq!(finished.stdout, "2\n3\n");
    let errors = finished.errors(1);
    assert!(errors.matches("1 MiB").count() == 2 && errors.len() < 2_000, "{errors:.2000}");
}

#[test]
fn each_answer_comes_before_the_next_line_is_sent() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(&[]).spawn().unwrap();
    let mut answers = answers(&mut child);
    for number in ["1", "2"] {
        writeln!(child.stdin.as_mut().unwrap(), "{number}").unwrap();
        assert_eq!(answers.next().unwrap(), number);
    }
    finish(child, b"").output();
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let mut child = sandbox.command(&[]).spawn().unwrap();
    drop(child.stdout.take());
    finish(child, ("100d6\n".repeat(2_000) + "save persist late 1\n").as_bytes()).output();
    assert!(!sandbox.path("home").exists());
}

#[test]
fn a_closed_pipe_ends_a_script_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("big.roll", "100d6\n".repeat(2_000) + "save persist late 1\n");
    let mut child = sandbox.command(&["run", "big.roll"]).spawn().unwrap();
    drop(child.stdout.take());
    finish(child, b"").output();
    assert!(!sandbox.path("home").exists());
}

#[test]
fn the_man_page_has_the_verbs_the_flags_and_no_stray_request() {
    let page = run(&["--man"]);
    assert!(page.contains("counter [NAME") && page.contains(r"\-\-seed VALUE") && page.is_ascii());
    let is_ours = |line: &str| [".TH ", ".SH ", ".TP"].iter().any(|request| line.starts_with(request));
    assert!(page.lines().filter(|line| line.starts_with(['.', '\''])).all(is_ours));
}

#[cfg(target_os = "linux")]
#[test]
fn output_that_cannot_be_written_is_an_error() {
    let sandbox = Sandbox::new();
    let child = sandbox.command(&["3d6"]).stdout(std::fs::File::create("/dev/full").unwrap()).spawn();
    assert!(finish(child.unwrap(), b"").errors(1).contains("No space left"));
}

#[test]
fn an_error_under_markdown_mentions_nobody_and_holds_no_markup_of_the_user() {
    let errors = Sandbox::new().pipe(&["--format", "markdown"], "save @everyone**x** 1").errors(1);
    let (cause, _) = errors.split_once("```").unwrap();
    assert!(!errors.contains("@everyone") && cause.contains(r"everyone\*\*x\*\*"), "{errors}");
}
