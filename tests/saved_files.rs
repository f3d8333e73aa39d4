//! Files as people save them give what the clean file gives.
#![cfg(feature = "cli")]

mod support;

use support::{Finished, Sandbox};

/// Runs `roll` on each way of saving `text` under `name`, and expects `wanted` in every output.
#[track_caller]
fn assert_all_forms_agree(name: &str, text: &str, wanted: &str, roll: impl Fn(&Sandbox) -> Finished) {
    let output = |bytes: &[u8]| {
        let sandbox = Sandbox::new();
        sandbox.write(name, bytes);
        let finished = roll(&sandbox);
        finished.stdout + &finished.stderr
    };
    let clean = output(text.as_bytes());
    assert!(clean.contains(wanted) && !clean.contains("error["), "{clean}");

    let windows = text.replace('\n', "\r\n");
    let marked = format!("\u{feff}{windows}");
    let forms: [(&str, Vec<u8>); 8] = [
        ("CR", text.replace('\n', "\r").into()),
        ("CRLF", windows.clone().into()),
        ("BOM", marked.clone().into()),
        ("UTF-16LE", marked.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", marked.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("Windows-1252", encoding_rs::WINDOWS_1252.encode(&windows).0.into()),
        ("tabs", text.replace("  ", "\t").into()),
        ("no final newline", text.trim_end().into()),
    ];
    for (form, bytes) in forms {
        assert_eq!(output(&bytes), clean, "{form}");
    }
}

const SCRIPT: &str = "# Forêt\ndefine épée do\n  1d8 + 2\nend\n\n\"Dégâts: {{.épée}} €\"\n";

#[test]
fn scripts() {
    let name = "mes règles/forêt noire.roll";
    assert_all_forms_agree(name, SCRIPT, "Dégâts: 7 €", |sandbox| {
        sandbox.run(&["run", name, "--faces", "5"])
    });
}

#[test]
fn scripts_on_standard_input() {
    assert_all_forms_agree("input", SCRIPT, "Dégâts: 7 €", |sandbox| {
        sandbox.pipe(&["--faces", "5"], std::fs::read(sandbox.path("input")).unwrap())
    });
}

#[test]
fn dice_language_files() {
    let name = "mes règles/dé têtu.dice";
    let program = "var face: int  # dé\ndo {\n  face = D6\n} while face == 6\nreturn \"arrêt à \" + face\n";
    assert_all_forms_agree(name, program, "arrêt à 5", |sandbox| sandbox.run(&["odds", "run", name]));
}

#[test]
fn templates() {
    let name = "mes règles/héros.json";
    let template =
        "{\n  \"statistics\": {\"Dextérité\": {\"min\": 1, \"max\": 9}},\n  \"diceType\": \"1d20+$\"\n}\n";
    assert_all_forms_agree(name, template, "Dextérité", |sandbox| {
        sandbox.run(&["template", "load", "héros", name]).output();
        sandbox.run(&["template", "show", "héros"])
    });
}

#[test]
fn a_hand_edited_store() {
    let store = "{\n  \"version\": 1,\n  \"variables\": {\"Épée\": \"rouillée\"}\n}\n";
    assert_all_forms_agree("home/environment.json", store, "rouillée", |sandbox| {
        sandbox.run(&["save", "persist", "hp", "3"]).output();
        sandbox.run(&["$épée"])
    });
}

#[test]
fn a_log_that_was_saved_again_is_read_and_added_to() {
    let log = "{\"time\":\"2031-05-17 20:45:09\",\"statement\":\"épée\",\"working\":\"4\"}\n";
    assert_all_forms_agree("home/log.jsonl", log, "épée  4", |sandbox| sandbox.run(&["log"]));
    assert_all_forms_agree("home/log.jsonl", log, "Exported 2 rolls", |sandbox| {
        sandbox.run(&["--log", "all", "1d6"]).output();
        sandbox.run(&["log", "export", "a.csv"])
    });
}

#[test]
fn tables() {
    let table = "# Trésor\n\n| d2 | Épée |\n|---|---|\n| 1 | rouillée |\n| 2 | dorée |\n^épées\n";
    assert_all_forms_agree("trésor.md", table, "dorée", |sandbox| {
        sandbox.run(&["-e", "table load t trésor.md; .t(2)"])
    });
}

#[test]
fn a_vault_is_loaded_with_its_links_and_without_its_hidden_files() {
    let sandbox = Sandbox::new();
    sandbox.write("vault/Treasure/Gems.md", b"- an opal\n- a jet\n\n^gems\n");
    sandbox.write("vault/Road.md", b"| dice: 1d2 | Find |\n|-|-|\n| 1-2 | `dice: [[Gems#^gems]]` ring |\n");
    sandbox.write("vault/Session 1.md", b"We reached the coast.\n\n- Buy rope\n- Find a boat\n");
    sandbox.write("vault/.obsidian/plugins.json", br#"["dice", "calendar"]"#);
    let said = sandbox.run(&["--faces", "1,2", "-e", "table load v vault; .v.road"]).stdout;
    let wanted = ".v.road           d2, 1 row\n.v.treasure.gems  d2 (inferred), 2 rows\n\
        Not read: files with no table: `Session 1.md`\n(d2: 1) a jet ring\n";
    assert_eq!(said, wanted);
}

#[cfg(unix)]
#[test]
fn a_folder_with_a_link_to_itself_is_read_once() {
    let sandbox = Sandbox::new();
    sandbox.write("vault/sky.txt", b"1 Rain\n2 Sun\n");
    std::os::unix::fs::symlink(".", sandbox.path("vault/again")).unwrap();
    let said = sandbox.run(&["-e", "table load v vault"]).stdout;
    assert_eq!(
        said,
        ".v.sky  d2 (inferred), 2 rows\nNot read: vault/again is a link, which is not followed\n"
    );
}

/// On Unix these are plain file names, which have to arrive unchanged just as they must on Windows.
#[cfg(unix)]
#[test]
fn windows_paths_keep_their_backslashes() {
    let sandbox = Sandbox::new();
    for path in [r"C:\new games\t.roll", r"\\nas\new games\t.roll", r"\new games\t.roll"] {
        sandbox.write(path, "7");
        assert_eq!(sandbox.pipe(&[], format!("run \"{path}\"")).output(), "7\n", "{path}");
        assert_eq!(sandbox.run(&["run", path]).output(), "7\n", "{path}");
    }
}
