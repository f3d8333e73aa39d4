//! The shell on a real pseudo-terminal.
#![cfg(all(unix, feature = "cli"))]

mod support;

use support::Sandbox;
use support::terminal::{CTRL_C, CTRL_D, CTRL_R, Terminal, UP};

/// Work that takes far longer than any test.
const LONG_WORK: &str = "simulate 1000000000 40d6 * 40d6 > 20000";

fn shell(sandbox: &Sandbox, arguments: &[&str]) -> Terminal {
    let terminal = Terminal::open(sandbox, arguments);
    terminal.wait_for_end("[roll]>>");
    terminal
}

fn has_color(terminal: &Terminal, row: u16, column: u16) -> bool {
    terminal.screen().cell(row, column).unwrap().fgcolor() != vt100::Color::Default
}

#[test]
fn the_prompt_names_the_dice() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &["--faces", "9,1,8"]);
    terminal.press("3d10\rsum\r");
    terminal.wait_for_end("[roll]>> 3d10\n[9, 1, 8]\n[3d10+0]>> sum\n18\n[3d10+0]>>");
    terminal.press("bye\r");
    assert_eq!(terminal.exit_status(), 0);
}

#[test]
fn tab_completes_verbs_names_settings_and_files() {
    let sandbox = Sandbox::new();
    sandbox.write("old scripts/night watch.roll", "\"All quiet\"");
    sandbox.run(&["-e", "define longsword 8", "-e", "save persist strength 15"]).output();
    let mut terminal = shell(&sandbox, &[]);
    for (keys, line) in [
        ("rero\t", "reroll"),
        (".longs\t", ".longsword"),
        ("odds longs\t", "odds longsword"),
        ("dnd.bl\t", "dnd.blast"),
        ("1 + $stre\t", "1 + $strength"),
        ("set form\t", "set format"),
        ("set format mark\t", "set format markdown"),
    ] {
        terminal.press(keys);
        terminal.wait_for(&format!(">> {line}"));
        terminal.press(CTRL_C);
        terminal.wait_for_end("\n[roll]>>");
    }
    terminal.press("run ol\t\t\r");
    terminal.wait_for("run \"old scripts/night watch.roll\"\nAll quiet");
}

#[test]
fn history_outlasts_a_kill_and_is_shared() {
    let sandbox = Sandbox::new();
    let mut terminals = [shell(&sandbox, &[]), shell(&sandbox, &[])];
    for (terminal, word) in terminals.iter_mut().zip(["goblin", "dragon"]) {
        terminal.press(&format!("\"{word}\"\r"));
        terminal.wait_for_end(&format!("\n{word}\n[roll]>>"));
    }
    drop(terminals);
    let mut terminal = shell(&sandbox, &[]);
    terminal.press(&format!("{UP}\r"));
    terminal.wait_for_end("\ndragon\n[roll]>>");
    terminal.press(&format!("{CTRL_R}gob\r"));
    terminal.wait_for_end("\ngoblin\n[roll]>>");
}

#[test]
fn an_open_block_continues_until_it_is_closed_or_dropped() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &[]);
    terminal.press("if true then\r\"inside\"\rend\r");
    terminal.wait_for_end("      .. \"inside\"\n      .. end\ninside\n[roll]>>");
    terminal.press("do\r");
    terminal.wait_for_end("..");
    terminal.press(CTRL_C);
    terminal.wait_for_end("[roll]>>");
    terminal.press("7\r");
    terminal.wait_for_end("\n7\n[roll]>>");
}

#[test]
fn every_pasted_line_runs() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &[]);
    terminal.paste("define twice(n) do\r\n\t2 * $n\r\nend\r\n$none\r\n\"got {{.twice(21)}}\"\r\n");
    terminal.press("\r");
    terminal.wait_for_end("got 42\n[roll]>>");
    terminal.wait_for(".twice defined\nerror[N1]");
    terminal.paste("var x: int = D4\nx = x * 100\nreturn x");
    terminal.press("\r");
    terminal.wait_for("400");
}

#[test]
fn ctrl_c_stops_the_work_and_never_the_shell() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &["--timeout", "0"]);
    terminal.paste(&format!("save kept 5\n{LONG_WORK}\nsave kept 6"));
    terminal.press("\r");
    terminal.wait_for("Ctrl-C stops");
    terminal.press(CTRL_C);
    terminal.wait_for("was interrupted before all");
    terminal.wait_for_end("[roll]>>");
    assert!(!terminal.text().contains("Ctrl-C stops"), "{}", terminal.text());
    terminal.press(&format!("dropped{CTRL_C}"));
    terminal.wait_for_end("dropped\n[roll]>>");
    terminal.press("$kept\r");
    terminal.wait_for_end("\n5\n[roll]>>");
    terminal.press(CTRL_D);
    assert_eq!(terminal.exit_status(), 0);
}

#[test]
fn ctrl_c_stops_a_loop_and_undoes_its_statement() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &[]);
    terminal.press("save n 0; while true do save n $n + 1 end\r");
    terminal.wait_for("Saved 0");
    terminal.press(CTRL_C);
    terminal.wait_for("\nerror[L3]");
    terminal.wait_for_end("[roll]>>");
    terminal.press("$n\r");
    terminal.wait_for_end("\n0\n[roll]>>");
}

#[test]
fn ctrl_c_outside_the_shell_reports_and_ends() {
    let sandbox = Sandbox::new();
    let mut terminal =
        Terminal::open(&sandbox, &["--timeout", "0", "-e", LONG_WORK, "-e", "save persist late 1"]);
    terminal.wait_for("Ctrl-C stops");
    terminal.press(CTRL_C);
    terminal.wait_for("was interrupted before all");
    assert_eq!(terminal.exit_status(), 1);
    assert!(!sandbox.path("home").exists());
}

#[test]
fn a_save_that_hides_a_persistent_variable_says_so() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &[]);
    terminal.press("save persist gold 5\rsave gold 1\r");
    terminal.wait_for("Saved 1 as $gold (this hides the persistent $gold");
}

#[test]
fn each_pass_of_a_loop_shows_what_its_call_gives() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &["--faces", "6,19"]);
    terminal.press("define shoot do let x = 1d20; x + 5 end\rrepeat 2 shoot\r");
    terminal.wait_for_end("1: shoot (d20: 6) = 11\n2: shoot (d20: 19) = 24\n[roll]>>");
}

#[test]
fn dice_that_a_working_leaves_out_stand_before_it() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &["--faces", "2,6,3,5"]);
    terminal.press("r (1d4)d6\rr case 1d8 when 1..4 then \"miss\" else \"hit\" end\r");
    terminal.wait_for_end("(d8: 5) → hit\n[2d6+0]>>");
    assert!(terminal.text().contains("(d4: 2) → (d6: 6 + 3) = 9"));
}

#[test]
fn the_hint_rolls_nothing_and_a_set_shows_both_totals() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &["--faces", "4,5,1,2"]);
    terminal.paste("2d6+3");
    // A busy machine can use up the hint's time, so the line is redrawn until one shows.
    assert!(support::eventually(|| {
        terminal.press("\x0c");
        terminal.text().contains("each die")
    }));
    terminal.press("\r2d6+3\r");
    terminal.wait_for_end("[4, 5]  9 with +3 on each die, 6 with +3 once\n[2d6+3]>>");
    assert!(terminal.text().contains("[7, 8]"));
}

#[test]
fn the_line_is_coloured_unless_no_color_is_set() {
    for (no_color, expected) in [("", true), ("1", false)] {
        let sandbox = Sandbox::new();
        let mut terminal = Terminal::open_with(&sandbox, &[], &[("NO_COLOR", no_color)]);
        terminal.wait_for_end("[roll]>>");
        terminal.press("sum 3d6");
        terminal.wait_for(">> sum 3d6");
        let (row, _) = terminal.screen().cursor_position();
        assert_eq!([1, 9, 13].map(|column| has_color(&terminal, row, column)), [expected; 3]);
    }
}

#[test]
fn control_characters_in_the_history_are_masked() {
    let sandbox = Sandbox::new();
    sandbox.write("home/history.txt", "#V2\n\"a\x1b[2Jb\"\n");
    let mut terminal = shell(&sandbox, &["--color", "never"]);
    terminal.press(UP);
    terminal.wait_for("[2Jb");
}

#[test]
fn a_new_character_is_asked_for_in_the_shell_and_outside_it() {
    let sandbox = Sandbox::new();
    sandbox.write("game.json", r#"{"statistics": {"Might": {"min": 1, "max": 9}}, "diceType": "1d20+$"}"#);
    sandbox.run(&["template", "load", "game", "game.json"]).output();
    let mut terminal = shell(&sandbox, &[]);
    terminal.press("character new game as ann\r10\r7\r$ann.might\r");
    terminal.wait_for_end("\n7\n[roll]>>");
    let mut terminal = Terminal::open(&sandbox, &["character", "new", "game", "as", "bo"]);
    terminal.wait_for("Might");
    terminal.press("4\r");
    assert_eq!(terminal.exit_status(), 0);
    assert_eq!(sandbox.run(&["$bo.might"]).output(), "4\n");
}

#[test]
fn a_damaged_or_locked_history_file_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("home/history.txt", b"#V2\n\"caf\xe9\"\n\"goblin\"\n");
    let rival = std::fs::File::open(sandbox.path("home/history.txt")).unwrap();
    rival.lock().unwrap();
    let mut terminal = shell(&sandbox, &[]);
    terminal.press(&format!("{UP}\r\"dragon\"\r"));
    terminal.wait_for_end("\ngoblin\n[roll]>> \"dragon\"\ndragon\n[roll]>>");
    let mut terminal = shell(&sandbox, &[]);
    terminal.press(&format!("{UP}\r"));
    terminal.wait_for_end("\ndragon\n[roll]>>");
}

#[test]
fn a_history_that_cannot_be_written_gets_a_note() {
    let sandbox = Sandbox::new();
    sandbox.write("home/notes", "");
    std::os::unix::fs::symlink("missing/history.txt", sandbox.path("home/history.txt")).unwrap();
    let mut terminal = shell(&sandbox, &[]);
    terminal.press("7\r");
    terminal.wait_for("note: cannot write the history");
    terminal.wait_for_end("\n7\n[roll]>>");
}

#[test]
fn a_signal_at_the_prompt_gives_the_terminal_back() {
    for signal in ["TERM", "HUP"] {
        let sandbox = Sandbox::new();
        let mut terminal = shell(&sandbox, &[]);
        assert!(terminal.is_raw() && terminal.screen().bracketed_paste());
        terminal.signal(signal);
        assert_ne!(terminal.exit_status(), 0);
        assert!(!terminal.is_raw());
        assert!(support::eventually(|| !terminal.screen().bracketed_paste()));
    }
}

#[test]
fn the_shell_logs_its_rolls() {
    let sandbox = Sandbox::new();
    let mut terminal = shell(&sandbox, &["--faces", "17"]);
    terminal.press("r 1d20 # sneak\rbye\r");
    assert_eq!(terminal.exit_status(), 0);
    assert!(sandbox.run(&["log"]).output().ends_with("r 1d20  (d20: 17) = 17 # sneak\n"));
}

#[test]
fn edit_uses_the_line_or_the_editor_and_keeps_a_slip() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "define axe 7\ndefine bow do\n8\nend\ndefine club do\n9\nend").output();
    sandbox.write("editor", "sed 's/8/80/; s/9/9 +* 1/' \"$1\" > edited && cat edited > \"$1\"");
    let mut terminal = Terminal::open_with(&sandbox, &[], &[("VISUAL", "sh editor")]);
    terminal.wait_for_end("[roll]>>");
    terminal.press("edit .axe\r");
    terminal.wait_for_end(">> define axe 7");
    terminal.press("0\redit .bow\r");
    terminal.wait_for_end(".bow replaced\n[roll]>>");
    terminal.press("edit .club\r");
    terminal.wait_for_end(">> define club do\n9 +* 1\nend");
    assert_eq!(sandbox.pipe(&[], ".axe\n.bow\n.club").output(), "70\n80\n9\n");
}

#[test]
fn edit_does_not_overwrite_what_another_shell_changed_meanwhile() {
    let sandbox = Sandbox::new();
    sandbox.run(&["define", "axe", "7"]).output();
    let mut terminal = Terminal::open(&sandbox, &[]);
    terminal.wait_for_end("[roll]>>");
    terminal.press("edit .axe\r");
    terminal.wait_for_end(">> define axe 7");
    sandbox.run(&["define", "axe", "8"]).output();
    terminal.press("0\r");
    terminal.wait_for("another shell changed .axe");
    terminal.wait_for_end("[roll]>>");
    assert_eq!(sandbox.run(&[".axe"]).output(), "8\n");
    terminal.press("define axe 70\r");
    terminal.wait_for(".axe replaced");
}

#[test]
fn the_prompt_shows_the_campaign_that_is_reopened() {
    let sandbox = Sandbox::new();
    sandbox.run(&["campaign", "mice"]).output();
    let mut terminal = Terminal::open(&sandbox, &[]);
    terminal.wait_for_end("[mice: roll]>>");
    terminal.press("campaign main\r");
    terminal.wait_for_end("[roll]>>");
}

#[test]
fn the_dice_that_chose_a_branch_stand_before_its_first_line() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "define hit(ac) if 1d20 + 7 >= $ac then 1d8 + 4 else 0 end").output();
    sandbox.pipe(&[], "define axe r 1d20 + 5; 1d8 + 3").output();
    sandbox.pipe(&[], "init add ysa 9 hp 30; init add 3 orc 5").output();
    for (faces, typed, shown) in [
        ("20,3", ".hit(15)", "(d20: 20) → (d8: 3) + 4 = 7"),
        ("1", ".hit(15)", "(d20: 1) → 0"),
        ("20,3", "[1d20 + 5, 1d8 + 3]", "(d20: 20), (d8: 3) → [25, 6]"),
        ("20,3", "[1d20, 1d8]", "[20, 3]"),
        (
            "6,19,1",
            "for o in orc do if 1d20 > 9 then ysa.hp -= 2 end end",
            "orc1: (d20: 6)\norc2: (d20: 19) → ysa.hp 28/30\norc3: (d20: 1)",
        ),
        (
            "6,9,1",
            "for o in orc do if 1d20 < 10 then \"miss\" end end",
            "orc1: (d20: 6) → miss\norc2: (d20: 9) → miss",
        ),
        ("9,4", ".axe", "(d20: 9) + 5 = 14\n.axe (d8: 4) = 7"),
        (
            "1,2,3,4",
            "if 1d4 > 1 then 1 elif 1d6 > 1 then case 2d8 when 7 then 2 end end",
            "(d4: 1), (d6: 2), (d8: 3, 4) → 2",
        ),
        ("6,1,2", "if 1d6 > 1 then r 1d4; r 1d8 end", "(d6: 6) → (d4: 1) = 1\n(d8: 2) = 2"),
        ("6,1,4", "if 1d6 > 1 then r 1d4 given $_ > 1 end", "(d6: 6) → (d4: 4) = 4"),
        (
            "5,1,2",
            "if 1d6 > 1 then if 1d4 > 1 then let a = 1 end; r 1d8 end",
            "(d6: 5), (d4: 1) → (d8: 2) = 2",
        ),
        ("3,4", "do if 1d6 > 1 then let a = 1 end; r 1d8 end", "(d6: 3) → (d8: 4) = 4"),
        ("2,6", "let gold = 0; gold += 2#1d6", "(d6: 2), (d6: 6) → $gold is now 8"),
        ("3,4", "let gold = 0; gold += 2d6", "(d6: 3 + 4) = 7: $gold is now 7"),
        ("2", "let xs = [1, 2]; xs[1d2] += 1", "(d2: 2) → $xs is now [1, 3]"),
        ("2,5", "save x 1d6 * 1d8", "(d6: 2), (d8: 5) → Saved 10 as $x"),
        ("6", "if 1d6 > 1 then display 5; \" gp\" end", "5 gp"),
        ("6,2", "if 1d6 > 1 then \"for \"; r 1d4 end", "for (d4: 2) = 2"),
    ] {
        let mut terminal = shell(&sandbox, &["--faces", faces]);
        terminal.press(&format!("{typed}\r"));
        terminal.wait_for(&format!("{typed}\n{shown}\n"));
    }
}
