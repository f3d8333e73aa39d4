//! The store under real processes: rivals, kills, faults and size.
#![cfg(feature = "cli")]

mod support;

use std::fs;
use std::io::Write;
use std::thread;
use std::time::Duration;

use support::{Sandbox, answers, finish};

const STORE: &str = "home/environment.json";

#[test]
fn four_writers_at_once_lose_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run(&["save", "persist", "counter", "0"]).output();
    thread::scope(|scope| {
        for writer in 0..4 {
            let round = |n| format!("define w{writer}.p{n} 1\nsave persist counter $counter + 1\n");
            let (sandbox, script) = (&sandbox, String::from_iter((0..25).map(round)));
            scope.spawn(move || sandbox.pipe(&[], script).output());
        }
    });
    let calls = String::from_iter((0..100).map(|n| format!(".w{}.p{}\n", n / 25, n % 25)));
    assert_eq!(sandbox.pipe(&[], calls + "$counter").output(), "1\n".repeat(100) + "100\n");
}

#[test]
fn a_kill_at_any_moment_loses_no_acknowledged_write() {
    let sandbox = Sandbox::new();
    sandbox.run(&["save", "persist", "counter", "0"]).output();
    let mut stored = 0;
    for round in 0..40 {
        let mut child = sandbox.command(&[]).spawn().unwrap();
        // A statement that repeats something is saved by itself, and any other together with those that follow it.
        let (value, most_unanswered) =
            if round % 4 == 0 { ("$counter + 1", 100) } else { ("sum 1#($counter + 1)", 1) };
        let script = format!("save persist counter {value}\n").repeat(100);
        child.stdin.as_mut().unwrap().write_all(script.as_bytes()).unwrap();
        let mut answers = answers(&mut child);
        assert!(answers.next().unwrap().starts_with("Saved"));
        thread::sleep(Duration::from_micros(round * 170));
        child.kill().unwrap();
        child.wait().unwrap();
        let acknowledged = stored + 1 + answers.count();
        stored = sandbox.run(&["$counter"]).output().trim().parse().unwrap();
        assert!(
            (acknowledged..=acknowledged + most_unanswered).contains(&stored),
            "{stored} of {acknowledged}"
        );
    }
}

/// Dice roll, and a write is refused with `cause` and leaves no trace.
#[track_caller]
fn assert_only_writes_fail(mut roll: std::process::Command, cause: &str) {
    let child = roll.args(["--faces", "4,5"]).spawn().unwrap();
    let finished = finish(child, b"2d6\nsave persist hp 1\nsave mine 2\n$mine\n$hp\n");
    assert_eq!(finished.stdout, "[4, 5]\nSaved 2 as $mine\n2\n", "{}", finished.stderr);
    let errors = finished.errors(1);
    assert!(errors.starts_with("error[F2]") && errors.contains(cause), "{errors}");
}

#[test]
fn an_unusable_file_stays_as_it_is_until_repaired() {
    for (contents, cause) in
        [("", "empty"), ("{\"version\": 1, \"proc", "damaged"), ("{\"version\": 2}", "newer")]
    {
        let sandbox = Sandbox::new();
        sandbox.pipe(&[], "define axe 7\ndefine bow 8").output();
        sandbox.write(STORE, contents);
        assert_only_writes_fail(sandbox.command(&[]), cause);
        assert_eq!(sandbox.read(STORE), contents);
        assert!(sandbox.pipe(&[], "repair\n.axe").output().ends_with("\n7\n"));
        assert_eq!(sandbox.read("home/environment.json.damaged"), contents);
    }
}

#[test]
fn a_home_that_cannot_be_made_refuses_only_writes() {
    let sandbox = Sandbox::new();
    sandbox.write("home", "a file, not a directory");
    assert_only_writes_fail(sandbox.command(&[]), "environment.json");
}

#[cfg(unix)]
#[test]
fn a_read_only_home_refuses_only_writes() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt};
    use std::os::unix::process::CommandExt;
    use std::process::{Command, Stdio};
    const NOBODY: u32 = 65534;

    let sandbox = Sandbox::new();
    sandbox.run(&["define", "axe", "7"]).output();
    let set_mode =
        |name, mode| fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(mode)).unwrap();
    set_mode("home", 0o555);
    let mut roll = sandbox.command(&[]);
    // Modes do not bind root, so root runs a copy that another user can reach.
    if fs::metadata(sandbox.path("home")).unwrap().uid() == 0 {
        set_mode("", 0o755);
        assert!(
            Command::new("cp").arg(roll.get_program()).arg(sandbox.path("roll")).status().unwrap().success()
        );
        roll = Command::new(sandbox.path("roll"));
        roll.uid(NOBODY).current_dir(sandbox.path("")).env("ROLL_HOME", "home");
        roll.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    }
    assert_only_writes_fail(roll, "Permission denied");
    assert_eq!(sandbox.run(&[".axe"]).output(), "7\n");
    set_mode("home", 0o755);
}

#[cfg(unix)]
#[test]
fn dangling_links_are_followed() {
    for (link, target, real) in
        [("home", "synced", "synced/environment.json"), (STORE, "../real.json", "real.json")]
    {
        let sandbox = Sandbox::new();
        fs::create_dir_all(sandbox.path(link).parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
        assert_eq!(sandbox.pipe(&[], "define axe 7\n.axe").output(), ".axe defined\n7\n");
        assert!(sandbox.path(link).is_symlink() && sandbox.read(real).contains("axe"));
    }
}

#[test]
fn rolling_and_looking_create_nothing() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "3d6\nsave x 1\nlist\nset").output();
    assert!(!sandbox.path("home").exists());
}

#[test]
fn unknown_fields_and_broken_entries_outlast_a_write() {
    let sandbox = Sandbox::new();
    let kept = [r#""later": [1.50, 2]"#, r#""odd": {"new": "kind"}"#, r#""broken": "define broken ) ""#];
    let [field, variable, procedure] = kept;
    sandbox.write(
        STORE,
        format!(r#"{{"version": 1, {field}, "variables": {{{variable}}}, "procedures": {{{procedure}}}}}"#),
    );
    let finished = sandbox.pipe(&[], "$odd\n.broken\nsave persist hp 3\n$hp");
    assert!(finished.stdout.ends_with("\n3\n"), "{finished:?}");
    assert_eq!(finished.errors(1).matches("error[").count(), 2);
    assert!(kept.iter().all(|text| sandbox.read(STORE).contains(text)), "{}", sandbox.read(STORE));
}

#[test]
fn ten_thousand_names_are_read_listed_and_kept() {
    let sandbox = Sandbox::new();
    let entries: Vec<_> = (0..10_000).map(|n| format!("\"npc.n{n}\": {n}")).collect();
    sandbox.write(STORE, format!("{{\"version\": 1, \"variables\": {{{}}}}}", entries.join(",")));
    sandbox.run(&["save", "persist", "npc.n5000", "$npc.n9999"]).output();
    assert_eq!(sandbox.pipe(&[], "$npc.n0\n$npc.n5000").output(), "0\n9999\n");
    assert_eq!(sandbox.run(&["list", "npc"]).output().matches("$npc.n").count(), 10_000);
}

#[test]
fn shells_that_share_a_counter_and_a_deck_lose_no_update_and_no_card() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "counter hp 500\ndeck cards [1..100]").output();
    // With one seed, every shell would pick the same card if it could.
    let play =
        || sandbox.pipe(&["--seed", "1"], "$hp -= 3\n\"card {{sum draw $cards}}\"\n".repeat(25)).output();
    let output: String = thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(play)).into_iter().map(|shell| shell.join().unwrap()).collect()
    });
    let mut cards: Vec<u32> =
        output.lines().filter_map(|line| line.strip_prefix("card ")?.parse().ok()).collect();
    cards.sort_unstable();
    assert_eq!(cards, Vec::from_iter(1..=100));
    assert_eq!(sandbox.pipe(&[], "counter\ndeck").output(), "hp 200/500\ncards 0/100\n");
}

#[cfg(unix)]
#[test]
fn no_link_leads_an_export_into_the_store() {
    use std::os::unix::fs::symlink;

    let sandbox = Sandbox::new();
    sandbox.write("synced/readme", "");
    fs::create_dir(sandbox.path("home")).unwrap();
    symlink("../synced/real.json", sandbox.path(STORE)).unwrap();
    symlink("home", sandbox.path("folder")).unwrap();
    symlink("folder/environment.json", sandbox.path("file")).unwrap();
    sandbox.pipe(&[], "define axe 7\ndefine bow 8").output();
    let before = sandbox.read(STORE);
    for path in
        ["file", "folder/environment.json", "synced/real.json", "synced/real.json.bak", "folder/history.txt"]
    {
        assert!(sandbox.run(&["export", path]).errors(1).contains("not written over"), "{path}");
    }
    fs::hard_link(sandbox.path("synced/real.json"), sandbox.path("twin")).unwrap();
    sandbox.run(&["export", "twin"]).output();
    assert_eq!(sandbox.read(STORE), before);
}

#[test]
fn a_missing_store_is_not_taken_for_an_empty_one() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "define axe 7\ndefine bow 8").output();
    fs::remove_file(sandbox.path(STORE)).unwrap();
    assert_only_writes_fail(sandbox.command(&[]), "is missing");
    assert!(sandbox.pipe(&[], "repair\n.axe").output().ends_with("latest change\n7\n"));

    fs::remove_file(sandbox.path(STORE)).unwrap();
    sandbox.write("home/environment.json.bak", "{\"version\": 1, \"proc");
    sandbox.pipe(&[], "repair\ndefine axe 1\ndefine bow 2").output();
    assert_eq!(sandbox.read("home/environment.json.bak.damaged"), "{\"version\": 1, \"proc");
}

#[test]
fn unknown_fields_inside_an_entry_outlast_a_change_to_it() {
    let sandbox = Sandbox::new();
    let setup = "counter hp 9\ndeck cards [1..5]\ninit add ogre 5\ncharacter random dnd5e as ysa";
    sandbox.pipe(&[], setup).output();
    let mut store: serde_json::Value = serde_json::from_str(&sandbox.read(STORE)).unwrap();
    let entries = [
        "/variables/hp",
        "/variables/cards",
        "/state/initiative",
        "/state/initiative/order/0",
        "/characters/ysa",
    ];
    entries.iter().for_each(|entry| store.pointer_mut(entry).unwrap()["later"] = 7.into());
    sandbox.write(STORE, store.to_string());
    let changes =
        "$hp -= 1; reset hp; counter hp 12; draw $cards; init next; init note ogre prone; $level += 1";
    sandbox.pipe(&[], changes).output();
    let store: serde_json::Value = serde_json::from_str(&sandbox.read(STORE)).unwrap();
    assert_eq!(entries.map(|entry| store.pointer(entry).unwrap()["later"].as_i64()), [Some(7); 5]);
}

#[test]
fn shells_that_hit_the_same_creatures_in_a_campaign_lose_no_update() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "campaign mice\ninit add 3 rat 10 hp 500").output();
    let play = || sandbox.pipe(&[], ".dnd.damage($rat, 2)\ninit next\n".repeat(15)).output();
    thread::scope(|scope| {
        [(); 4].map(|()| scope.spawn(play)).into_iter().for_each(|it| _ = it.join().unwrap())
    });
    let rows = "  10  rat1  hp 380/500\n  10  rat2  hp 380/500\n> 10  rat3  hp 380/500";
    assert_eq!(sandbox.run(&["init"]).output(), format!("Round 20\n{rows}\n"));
    assert!(!sandbox.path(STORE).exists());
}

/// Each `undo` after a kill takes back one stored change, never one that the kill cut short.
#[test]
fn a_kill_in_a_campaign_loses_no_confirmed_hit_and_no_step_of_undo() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "campaign mice\ninit add 2 rat 10 hp 100000").output();
    let left = || -> [usize; 2] {
        ["$rat1.hp", "$rat2.hp"].map(|name| sandbox.run(&[name]).output().trim().parse().unwrap())
    };
    for round in 0..15 {
        let [before, _] = left();
        let mut child = sandbox.command(&["--format", "json"]).spawn().unwrap();
        child.stdin.as_mut().unwrap().write_all(".dnd.damage($rat, 1)\n".repeat(100).as_bytes()).unwrap();
        let mut answers = answers(&mut child);
        answers.next().unwrap();
        thread::sleep(Duration::from_micros(round * 430));
        child.kill().unwrap();
        child.wait().unwrap();
        let (confirmed, [first, second]) = (1 + answers.count(), left());
        assert!(first == second && (confirmed..=confirmed + 1).contains(&(before - first)));
        sandbox.run(&["undo"]).output();
        assert_eq!(left(), [first + 1; 2]);
    }
}

#[test]
fn a_script_confirms_nothing_that_it_could_not_save() {
    let sandbox = Sandbox::new();
    sandbox.write("names.roll", "save mine 2\ndefine axe 7\nsave persist mine 3\ndefine bow 8");
    fs::create_dir_all(sandbox.path("home/environment.json.undo")).unwrap();
    let finished = sandbox.pipe(&[], "run names.roll\n$mine\n.axe");
    assert_eq!(finished.stdout, "Saved 2 as $mine\n2\n");
    let errors = finished.errors(1);
    assert!(errors.contains("environment.json.undo") && errors.contains("no procedure .axe"), "{errors}");
}

#[test]
fn piped_writes_are_saved_together_but_answered_and_undone_one_by_one() {
    let sandbox = Sandbox::new();
    let lines = String::from_iter((1..=3).map(|n| format!("define p{n} {n}\n")));
    let finished = sandbox.pipe(&[], format!("{lines}.p2\ndefine p4 4\ndefine p5 5\n"));
    assert_eq!(finished.output(), ".p1 defined\n.p2 defined\n.p3 defined\n2\n.p4 defined\n.p5 defined\n");
    assert!(!sandbox.read("home/environment.json.bak").contains("p4"), "the last two were one write");
    sandbox.run(&["undo"]).output();
    let store = sandbox.read("home/environment.json");
    assert!(store.contains("p4") && !store.contains("p5"), "{store}");
}

#[test]
fn a_pipe_gets_an_error_for_each_write_that_could_not_be_saved() {
    let sandbox = Sandbox::new();
    fs::create_dir_all(sandbox.path("home/environment.json.undo")).unwrap();
    let finished = sandbox.pipe(&[], "define axe 7\ndefine bow 8\n1d1 * 5\nsave persist cap 9; r 6\n.axe");
    assert_eq!(finished.stdout.lines().count(), 1, "{}", finished.stdout);
    let errors = finished.errors(1);
    assert!(
        errors.matches("environment.json.undo").count() == 3 && errors.contains("no procedure .axe"),
        "{errors}"
    );
}

#[test]
fn an_exported_log_holds_no_terminal_escapes() {
    let sandbox = Sandbox::new();
    sandbox.pipe(&[], "note \u{1b}[2J red \u{9b}\nlog export log.csv\nlog export log.md").output();
    for text in [sandbox.read("log.csv"), sandbox.read("log.md")] {
        assert!(text.contains("red") && !text.contains(['\u{1b}', '\u{9b}']), "{text:?}");
    }
}

#[test]
fn the_log_keeps_every_line_of_a_blast_on_a_crowd() {
    let sandbox = Sandbox::new();
    let fight = "init add 80 rat 1 hp 99 dex 0\ndnd.blast(rat, 10, 1d6)\nlog export log.csv blast";
    sandbox.pipe(&["--log", "all"], fight).output();
    assert_eq!(sandbox.read("log.csv").matches(" saves ").count(), 80);
}
