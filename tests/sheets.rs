//! Templates and characters, where a transcript is not enough.
#![cfg(feature = "cli")]

mod support;

use std::fs;

use icu_normalizer::DecomposingNormalizerBorrowed;
use support::{Sandbox, in_project};

const CREATE: &str = "template load game game.json
character new game as mira force=15 dextérité=12 force_mentale=9 or=4\n";

fn heroic() -> String {
    fs::read_to_string(in_project("tests/cases/files/heroic.json")).unwrap()
}

fn with_template(contents: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("game.json", contents);
    sandbox
}

/// `saved_files.rs` has the encodings and line ends.
#[test]
fn templates_as_people_write_them_give_the_clean_result() {
    let play = |contents: &[u8]| {
        let script =
            format!("{CREATE}character show\ntemplate show game\ncheck dexterite\n.épée_longue\n.pister");
        with_template(contents).pipe(&["--seed", "3"], script).output()
    };
    let clean = heroic();
    let forms: [Vec<u8>; 4] = [
        DecomposingNormalizerBorrowed::new_nfd().normalize(&clean).into_owned().into(),
        clean.replace(": 18", ": \"18\"").replace(": 45", ": 45.0").replace(": 20", ": \" 20\"").into(),
        clean.replace("\"max\": 0", "\"max\": null, \"combinaison\": \"\"").replace(" }", ", }").into(),
        clean
            .replacen('{', "{\"$schema\": \"x\", \"customCritical\": null, \"forceDistrib\": null,", 1)
            .into(),
    ];
    let expected = play(clean.as_bytes());
    for form in forms {
        assert_eq!(play(&form), expected);
    }
}

#[test]
fn a_new_version_of_a_template_takes_the_characters_that_fit() {
    let sandbox = with_template(heroic());
    sandbox.pipe(&[], CREATE).output();
    sandbox.write("game.json", heroic().replace("mentale*2", "mentale*3"));
    assert_eq!(sandbox.pipe(&[], "template load game game.json; $pv").output(), "Template game loaded\n34\n");

    sandbox.write("game.json", heroic().replace("\"Or\":", "\"Luck\": {}, \"Or\":"));
    let said = sandbox.pipe(&[], "template load game game.json; $pv").output();
    assert!(
        said.contains("mira keeps the earlier version: Luck is missing") && said.ends_with("34\n"),
        "{said}"
    );
    let said = sandbox.pipe(&[], "character set mira luck=2; $pv + $luck").output();
    assert!(said.contains("now follows the latest version") && said.ends_with("27\n"), "{said}");
}

#[test]
fn export_rebuilds_sheets_in_another_home() {
    let sandbox = with_template(heroic().replace("Drain", r#"Dr\"ain; {{1}} \\ \u001b"#));
    let listing = "template list; character list; character show";
    sandbox
        .pipe(&[], format!("{CREATE}character random game as zed; character use mira; export all.roll"))
        .output();
    let other = Sandbox::new();
    other.write("all.roll", sandbox.read("all.roll"));
    other.run(&["run", "all.roll"]).output();
    let shown = other.pipe(&[], listing).output();
    assert_eq!(shown, sandbox.pipe(&[], listing).output());
    assert!(shown.contains("mira  game  (active)") && shown.contains(".dr_ain_1"), "{shown}");
}

#[test]
fn a_damaged_character_is_named_and_can_be_forgotten() {
    let sandbox = with_template(heroic());
    sandbox.pipe(&[], CREATE).output();
    let store = sandbox.read("home/environment.json");
    sandbox.write("home/environment.json", store.replace("\"Force\": 15", "\"Force\": 150"));
    assert!(sandbox.run(&["$mira.pv"]).errors(1).contains("the stored character mira cannot be read"));
    assert!(sandbox.run(&["character", "list"]).output().contains("cannot be read"));
    assert_eq!(sandbox.run(&["character", "forget", "mira"]).output(), "Character mira forgotten\n");
}

#[cfg(unix)]
#[test]
fn a_terminal_asks_for_what_is_missing_and_completes_names() {
    let sandbox = with_template(heroic());
    let mut terminal = support::terminal::Terminal::open(&sandbox, &[]);
    for (prompt, keys) in [
        ("[roll]>>", "template load game game.json; character new game force=18 or=0\r"),
        ("Name:", "mira\r"),
        ("Dextérité (3 to 18, 27 points left):", "19\r"),
        ("19 is out of bounds. Dextérité (3 to 18, 27 points left):", "18\r"),
        ("Force mentale (3 to 18, 9 points left):", "10\r"),
        ("[18]:", "\r"),
        ("[10]:", "9\r"),
        ("Character mira created\n[roll]>>", "check dex\t"),
        ("check dexterite", "; .mira.ep\t"),
    ] {
        terminal.wait_until(prompt, |screen| {
            screen.replace('\n', "").trim_end().ends_with(&prompt.replace('\n', ""))
        });
        terminal.press(keys);
    }
    terminal.wait_for(".mira.epee_longue");
}

#[test]
fn no_cell_of_a_csv_of_characters_is_dropped() {
    let sandbox = with_template(r#"{"statistics": {"Might": {}, "Avatar": {"default": 0}}}"#);
    sandbox.run(&["template", "load", "game", "game.json"]).output();
    let import = |csv: &str| {
        sandbox.write("party.csv", csv);
        sandbox.run(&["character", "import", "party.csv"])
    };
    assert!(import("charName,Might,might\nAl,3,9").errors(1).contains("might is given twice"));
    assert!(
        import("charName,Might,dice\nAl,3,\"- Hit: 1d6\n- Hit: 1d8\"")
            .errors(1)
            .contains("Hit is given twice")
    );
    import("charName,avatar,Might,Avatar\nAl,al.png,3,2").output();
    assert_eq!(sandbox.run(&["$al.avatar"]).output(), "2\n");
}

#[test]
fn the_built_in_template_is_listed() {
    let listed = Sandbox::new().run(&["template", "list"]).output();
    assert!(listed.starts_with("dnd5e  ") && listed.ends_with("(built in)\n"), "{listed}");
}

#[test]
fn a_sheet_shows_the_formulas_that_it_rolls() {
    let rolls = r#"{"x": "1d6+{{a}}", "y": "1d6+{{a}}^2", "z": "1d6/{{a/3}}"}"#;
    let sandbox = with_template(format!(r#"{{"statistics": {{"A": {{"max": -1}}}}, "damage": {rolls}}}"#));
    let shown =
        sandbox.pipe(&[], "template load game game.json; character new game a=-2; character show").output();
    assert!(shown.ends_with(".x  1d6-2\n  .y  1d6+(-2)^2\n  .z  1d6/(-2/3)\n"), "{shown}");
}
