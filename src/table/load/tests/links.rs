//! Links between the tables of a note, and of a vault.

use super::{Loaded, Loader, Name, loaded, remarks};

/// A table with one row, and a block id.
fn block(id: &str, row: &str) -> String {
    format!("|d1|Is|\n|-|-|\n|1|{row}|\n^{id}\n\n")
}

#[test]
fn the_dice_rollers_links_are_rolled() {
    let targets =
        "# Gems\n- Jet\n- Opal\n\n^gems\n\n# Folk\n|Name|Trade|\n|-|-|\n|Al|Cook|\n|Bo|Smith|\n^folk";
    for (written, row, said) in [
        ("a `dice: [[a#^gems]]` ring", "a {{.t.gems}} ring", ""),
        ("`dice: [[A^Gems]]\\|nodice`", "{{.t.gems}}", ""),
        ("`dice: [](a.md#^gems)`", "{{.t.gems}}", ""),
        ("`dice: 3[[#^gems]]`", "{{(3)#.t.gems}}", ""),
        ("`dice: 1d4[[#^gems]]`", "{{(d4)#.t.gems}}", ""),
        ("`dice: [[#^folk]]\\|Trade`", "{{.t.folk[2]}}", ""),
        ("a [[#Gems\\|gem]], or [one](#gems)", "a gem ({{.t.gems}}), or one ({{.t.gems}})", ""),
        ("`dice: [[Old name#^gems]]`", "{{.t.gems}}", "within their own file: `Old name`"),
        (
            "`dice: [[#^folk]]\\|Age`",
            "#^folk",
            "line 3: `#^folk` names a column that its table does not have",
        ),
        ("`dice: [[#^gone]]`", "#^gone", "line 3: `#^gone` leads to no table that was loaded"),
        ("`dice: 1d6!`", "dice: 1d6!", "line 3: `1d6!` is more than plain dice or a table"),
        ("[[Grappling]]", "Grappling", "leave their words: `Grappling`"),
        ("[a site](https://example.org)", "a site", ""),
        ("`dice: [[#^own]]`", "#^own", "line 3: `#^own` leads into a circle"),
    ] {
        let note = block("own", written) + targets;
        assert_eq!(loaded("a.md", &note)[0], format!("t.own table d1 / 1: {row}"));
        let remarks = remarks("a.md", &note);
        assert!(remarks.contains(said) && remarks.is_empty() == said.is_empty(), "{written}: {remarks}");
    }
}

#[test]
fn a_circle_is_cut_only_if_it_has_no_way_out() {
    let circle = block("a", "x `dice: [[#^b]]`") + &block("b", "y `dice: [[#^a]]`");
    assert_eq!(loaded("n.md", &circle), ["t.a table d1 / 1: x #^b", "t.b table d1 / 1: y #^a"]);
    let open = circle.replacen("|d1|Is|\n|-|-|\n", "|d2|Is|\n|-|-|\n|2|z|\n", 1);
    assert_eq!(
        loaded("n.md", &open),
        ["t.a table d2 / 2: z / 1: x {{.t.b}}", "t.b table d1 / 1: y {{.t.a}}"]
    );
}

#[test]
fn links_that_double_at_each_level_are_cut() {
    let level = |at: usize| block(&format!("l{at}"), &format!("`dice: [[#^l{}]]` ", at + 1).repeat(2));
    let chain = String::from_iter((0..60).map(level)) + &block("l60", "x");
    let tables = loaded("n.md", &chain);
    assert_eq!(tables[0], "t.l0 table d1 / 1: #^l1 #^l1");
    assert_eq!(tables[50], "t.l50 table d1 / 1: {{.t.l51}} {{.t.l51}}");
    assert!(remarks("n.md", &chain).contains("or to over 10,000 rolls"));
}

#[test]
fn a_path_is_found_however_its_system_spells_it() {
    let mut loader = Loader::new(&Name::new("v"), &|_| true);
    loader.add_from_folder("a.md", || Ok(block("x", "`dice: [[Town/Caf\u{e9}#^g]]`"))).unwrap();
    loader.add_from_folder("Town\\Cafe\u{301}.md", || Ok(block("g", "Tea"))).unwrap();
    let tables = loader.finish_folder("vault").unwrap().tables;
    assert!(tables[0].source.contains("{{.v.town.caf\u{e9}}}"), "{}", tables[0].source);
}

#[test]
fn a_vault_is_named_by_its_paths_and_linked_across_its_notes() {
    let mut loader = Loader::new(&Name::new("v"), &|_| true);
    for (path, contents) in [
        ("Loot.md", block("x", "[[Gems]], `dice: [[Sea/Gems#^g]]` and [[Rules]]")),
        ("Gems.md", block("g", "Jet")),
        ("Sea/Gems.md", block("g", "Pearl")),
        ("Sea/Old wrecks.md", block("hull", "[gem](Gems.md)") + &block("3fa9c1", "Mast")),
        ("Rules.md", "Be kind.\n\n- Listen\n- Share".to_owned()),
        ("map.png", String::new()),
        ("broken.json", "{".to_owned()),
    ] {
        loader.add_from_folder(path, || Ok(contents)).unwrap();
    }
    let Loaded { tables, unread, remarks } = loader.finish_folder("vault").unwrap();
    let rows =
        tables.iter().map(|table| format!("{} {}", table.name, table.source.lines().nth(1).unwrap().trim()));
    let wanted = [
        "v.loot 1: Gems ({{.v.gems}}), {{.v.sea.gems}} and Rules",
        "v.gems 1: Jet",
        "v.sea.gems 1: Pearl",
        "v.sea.old_wrecks.hull 1: gem ({{.v.sea.gems}})",
        "v.sea.old_wrecks.is 1: Mast",
    ];
    assert_eq!(Vec::from_iter(rows), wanted);
    assert!(unread[0].starts_with("broken.json is not valid JSON"), "{unread:?}");
    assert_eq!(unread[1..], ["files with no table: `Rules.md`, `map.png`"]);
    assert_eq!(remarks, ["Links that lead to no table, and leave their words: `Rules`"]);
}
