//! The workbench on a real pseudo-terminal.
#![cfg(all(unix, feature = "cli"))]

mod support;

use std::fs;

use support::terminal::{CTRL_C, Terminal};
use support::{Sandbox, eventually};

const SELECT_ALL: &str = "\x01";
const NEW: &str = "\x0e";
const QUIT: &str = "\x11";
const WRITE: &str = "\x13";
const F1: &str = "\x1bOP";
const F2: &str = "\x1bOQ";
const F3: &str = "\x1bOR";
const F4: &str = "\x1bOS";

/// Far too many states to finish, though some outcomes come early.
const LONG_RUN: &str = "let n = 0\nwhile 1d1000000 > 1 do let n = $n + 1d6 end\n$n";

fn open(sandbox: &Sandbox, arguments: &[&str]) -> Terminal {
    let terminal = Terminal::open(sandbox, arguments);
    terminal.wait_for("F1 help");
    terminal
}

/// A workbench with a new program open in the editor.
fn with_program(sandbox: &Sandbox, name: &str, text: &str) -> Terminal {
    let mut terminal = open(sandbox, &["workbench"]);
    terminal.press(&format!("{NEW}{name}\r{text}"));
    terminal
}

/// Waits for these words, whatever the spaces between them.
#[track_caller]
fn wait_for_row(terminal: &Terminal, words: &str) {
    terminal
        .wait_until(words, |screen| screen.split_whitespace().collect::<Vec<_>>().join(" ").contains(words));
}

#[track_caller]
fn leave(mut terminal: Terminal) {
    terminal.press(QUIT);
    assert_eq!(terminal.exit_status(), 0);
    assert!(eventually(|| !terminal.screen().alternate_screen() && !terminal.screen().hide_cursor()));
}

fn program_on_disk(sandbox: &Sandbox, name: &str) -> Option<String> {
    fs::read_to_string(sandbox.path(&format!("home/workbench/programs/{name}.roll"))).ok()
}

#[test]
fn odds_follow_the_typing_and_outlast_an_error() {
    let sandbox = Sandbox::new();
    let mut terminal = with_program(&sandbox, "Pair", "2d6");
    wait_for_row(&terminal, "7 16.67% 58.33% 58.33%");
    terminal.press(" + )");
    terminal.wait_for("last good chart");
    wait_for_row(&terminal, "7 16.67% 58.33% 58.33%");
    assert!(eventually(|| {
        let screen = terminal.screen();
        let cells = (0..24).flat_map(|row| (0..30).map(move |column| (row, column)));
        cells
            .filter_map(|(row, column)| screen.cell(row, column))
            .any(|cell| cell.underline() && cell.contents() == ")")
    }));
    terminal.press("\x7f10");
    wait_for_row(&terminal, "17 16.67% 58.33% 58.33%");
    leave(terminal);
}

#[test]
fn a_bare_modifier_is_added_once() {
    let sandbox = Sandbox::new();
    with_program(&sandbox, "Set", "2d6+3").wait_for("mean 10");
}

#[test]
fn every_example_has_odds() {
    let sandbox = Sandbox::new();
    let mut terminal = open(&sandbox, &["workbench"]);
    for figure in ["mean 12.2446", "0 45.00%", "partial 44.44%", "mean 6.5167"] {
        wait_for_row(&terminal, figure);
        terminal.press("j");
    }
}

#[test]
fn an_edit_cancels_a_long_run() {
    let sandbox = Sandbox::new();
    // Under a timeout, the run would be refused as hopeless.
    sandbox.run(&["set persist timeout 0"]).output();
    let mut terminal = with_program(&sandbox, "Long", "");
    terminal.paste(LONG_RUN);
    terminal.wait_for("outcomes so far");
    terminal.press(&format!("{SELECT_ALL}1d4"));
    wait_for_row(&terminal, "4 25.00% 25.00% 100.00%");
    terminal.press(SELECT_ALL);
    terminal.paste(LONG_RUN);
    terminal.wait_for("% settled");
    terminal.press(CTRL_C);
    terminal.wait_for("error[L3]");
    leave(terminal);
}

#[test]
fn a_program_and_its_result_outlive_a_kill() {
    let sandbox = Sandbox::new();
    let terminal = with_program(&sandbox, "Kept", "3d4");
    wait_for_row(&terminal, "7 18.75%");
    assert!(eventually(|| program_on_disk(&sandbox, "Kept").as_deref() == Some("3d4")));
    drop(terminal);

    let terminal = open(&sandbox, &["workbench"]);
    terminal.wait_for("from the cache");
    wait_for_row(&terminal, "7 18.75%");
    leave(terminal);

    let mut is_spoilt = false;
    for entry in fs::read_dir(sandbox.path("home/workbench/results")).unwrap() {
        let path = entry.unwrap().path();
        let cached = fs::read_to_string(&path).unwrap();
        is_spoilt |= cached.contains("0.1875");
        fs::write(&path, cached.replace("0.1875", "0.9875")).unwrap();
    }
    assert!(is_spoilt, "no cached result holds the chance of 7");
    let terminal = open(&sandbox, &["workbench"]);
    terminal.wait_for("computed in");
    wait_for_row(&terminal, "7 18.75%");
}

#[test]
fn it_reads_the_users_names_and_changes_none() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "save persist hp 40\ndefine hit $hp + 1d2").output();
    let store = sandbox.read("home/environment.json");
    let mut terminal = with_program(&sandbox, "Mine", ".hit");
    wait_for_row(&terminal, "42 50.00%");
    terminal.press(&format!("{SELECT_ALL}define hit 77\r.hit"));
    wait_for_row(&terminal, "77 100.00%");
    terminal.press(&format!("{SELECT_ALL}.hit"));
    wait_for_row(&terminal, "42 50.00%");
    leave(terminal);
    assert_eq!(sandbox.read("home/environment.json"), store);

    sandbox.pipe(&[], "save persist hp 50").output();
    wait_for_row(&open(&sandbox, &["workbench"]), "52 50.00%");
}

#[test]
fn any_size_of_terminal_will_do() {
    let sandbox = Sandbox::new();
    let mut terminal = with_program(&sandbox, "Wide", "1d2");
    for (columns, rows) in [(200, 50), (40, 10), (80, 24)] {
        terminal.resize(30, 4);
        terminal.wait_for("needs 40×10");
        terminal.resize(columns, rows);
        terminal.wait_for("F1 help");
        wait_for_row(&terminal, "50.00%");
    }
    terminal.press(F1);
    terminal.wait_for("undo, redo");
    leave(terminal);
}

#[test]
fn a_file_is_written_only_when_asked() {
    let sandbox = Sandbox::new();
    sandbox.write("my duel.dice", "return D4\r\n");
    let mut terminal = open(&sandbox, &["workbench", "my duel.dice"]);
    terminal.press(" + 10");
    wait_for_row(&terminal, "14 25.00%");
    assert!(eventually(
        || program_on_disk(&sandbox, "my duel.dice draft").as_deref() == Some("return D4 + 10\n")
    ));
    assert_eq!(sandbox.read("my duel.dice"), "return D4\r\n");

    sandbox.write("my duel.dice", "return D8");
    terminal.press(WRITE);
    terminal.wait_for("has changed on disk");
    terminal.press("y");
    terminal.wait_for("Wrote my duel.dice");
    assert_eq!(sandbox.read("my duel.dice"), "return D4 + 10\n");
}

#[test]
fn a_file_keeps_its_line_ends() {
    let sandbox = Sandbox::new();
    sandbox.write("duel.dice", "return D4\r\n");
    let mut terminal = open(&sandbox, &["workbench", "duel.dice"]);
    terminal.press(&format!(" + 10{WRITE}"));
    terminal.wait_for("Wrote duel.dice");
    assert_eq!(sandbox.read("duel.dice"), "return D4 + 10\r\n");
}

#[test]
fn an_earlier_version_is_laid_over_and_exported() {
    let sandbox = Sandbox::new();
    let mut terminal = with_program(&sandbox, "Blow", "1d4");
    terminal.press(&format!("{F3}\r+1{F2}"));
    wait_for_row(&terminal, "4 50.00% 25.00%");
    terminal.wait_for("Blow (before)");
    for name in ["both.csv", "both.svg"] {
        terminal.press(&format!("{F4}{name}\r"));
        terminal.wait_for(&format!("Exported to {name}"));
        assert!(sandbox.read(name).contains("Blow (before)"));
    }
    terminal.press(&format!("{F4}both.csv\r"));
    terminal.wait_for("Replace it?");
}

#[test]
fn programs_are_renamed_and_deleted_after_a_question() {
    let sandbox = Sandbox::new();
    let mut terminal = with_program(&sandbox, "Old", "1d4\t\trattack\r");
    terminal.wait_for("another program has that name");
    terminal.press("er\rd");
    terminal.wait_for("Delete attacker?");
    // The question can name the program again only if "no" has kept it.
    terminal.press("n");
    terminal.wait_until("the question to go", |screen| !screen.contains("Delete attacker?"));
    terminal.press("d");
    terminal.wait_for("Delete attacker?");
    assert!(eventually(|| program_on_disk(&sandbox, "attacker").as_deref() == Some("1d4")));
    terminal.press("y");
    assert!(eventually(|| program_on_disk(&sandbox, "attacker").is_none()));
    assert_eq!(program_on_disk(&sandbox, "Old"), None);
}

#[test]
fn the_shell_comes_back_afterwards() {
    let sandbox = Sandbox::new();
    let mut terminal = Terminal::open(&sandbox, &[]);
    terminal.wait_for_end("[roll]>>");
    terminal.press("save mine 70; workbench\r");
    terminal.wait_for("F1 help");
    terminal.press(&format!("{NEW}\r$mine + 1d2"));
    wait_for_row(&terminal, "72 50.00%");
    terminal.press(QUIT);
    terminal.wait_for_end(">>");
    terminal.press("$mine + 5\r");
    terminal.wait_for("75");
}

#[test]
fn without_a_terminal_it_says_so() {
    assert!(Sandbox::new().run(&["workbench"]).errors(1).contains("needs a terminal"));
}

#[test]
fn a_signal_gives_the_terminal_back_and_loses_no_typing() {
    for signal in ["INT", "TERM"] {
        let sandbox = Sandbox::new();
        let mut terminal = with_program(&sandbox, "Cut short", "3d4");
        wait_for_row(&terminal, "7 18.75%");
        terminal.signal(signal);
        assert_ne!(terminal.exit_status(), 0);
        assert!(!terminal.is_raw() && eventually(|| !terminal.screen().alternate_screen()), "{signal}");
        assert_eq!(program_on_disk(&sandbox, "Cut short").as_deref(), Some("3d4"));
    }
}

#[test]
fn the_color_flag_overrules_no_color() {
    let has_color = |arguments: &[&str]| {
        let sandbox = Sandbox::new();
        let terminal = Terminal::open_with(&sandbox, arguments, &[("NO_COLOR", "1")]);
        terminal.wait_for("F1 help");
        terminal.screen().cell(23, 1).unwrap().fgcolor() != vt100::Color::Default
    };
    assert!(has_color(&["--color", "always", "workbench"]) && !has_color(&["workbench"]));
}

#[test]
fn it_takes_sweeps_records_and_anydice_programs() {
    let sandbox = Sandbox::new();
    let mut terminal = with_program(&sandbox, "Many", "1d4 > $n for n in 1..3");
    terminal.wait_for("The chance, for each n.");
    terminal.press(&format!("{F4}sweep.csv\r"));
    terminal.wait_for("Exported to");
    assert_eq!(sandbox.read("sweep.csv"), "n,1d4 > $n\n1,0.75\n2,0.5\n3,0.25");
    terminal.press(&format!("{SELECT_ALL}{{a: 1d2, b: 1d2}}"));
    wait_for_row(&terminal, "1 25.00% 25.00% 50.00%");
    terminal.press(F2);
    wait_for_row(&terminal, "1 100.00% 50.00% 100.00%");
    terminal.press(&format!("{SELECT_ALL}output d2 named \"coin\"\routput 2d2\routput 3d2"));
    wait_for_row(&terminal, "coin 1.500 0.500");
}

#[test]
fn it_never_writes_over_the_store() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "save persist hp 40").output();
    let store = sandbox.read("home/environment.json");
    let mut terminal = open(&sandbox, &["workbench", "home/environment.json"]);
    terminal.press(&format!("{SELECT_ALL}1d4{WRITE}"));
    terminal.wait_for("belongs to the store");
    assert_eq!(sandbox.read("home/environment.json"), store);
}
