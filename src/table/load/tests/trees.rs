//! JSON and YAML are rolled as the programs that wrote them do.

use serde_json::{Value as Json, json};

use super::{loaded, remarks};

#[track_caller]
fn check(document: &Json, tables: &[&str], said: &str) {
    let contents = document.to_string();
    assert_eq!(loaded("a.json", &contents), tables);
    // JSON is also YAML, so this takes the other parser to the same tree.
    assert_eq!(loaded("a.yaml", &format!("---\n{contents}")), tables);
    assert_eq!(remarks("a.json", &contents), said);
}

fn foundry(formula: &str) -> Json {
    let result = |low, high, weight, text| json!({"range": [low, high], "weight": weight, "text": text});
    json!({"formula": formula, "results": [result(1, 2, 9, "A"), result(4, 4, 1, "B")]})
}

#[test]
fn foundry_rolls_its_whole_formula_and_again_on_a_gap() {
    let again = |faces| format!("it is rolled again on {faces}, as in Foundry");
    check(&foundry("1d6"), &["t table d6 / 1-2: A / 3: {{.t}} / 4: B / 5-6: {{.t}}"], &again("3, 5-6"));
    check(&foundry(""), &["t table d10 / 1-9: A / 10: B"], "");
    check(
        &foundry("1d66"),
        &["t table d66kh1 / 1-2: A / 3: {{.t}} / 4: B / 5-66: {{.t}}"],
        &again("3, 5-66"),
    );
    let exploding = "t table foundry 1d4x4 / 0 or less: {{.t}} / 1-2: A / 3: {{.t}} / 4: B / 5+: {{.t}}";
    check(&foundry("1d4x4"), &[exploding], &again("3"));
    let said =
        format!("`@abilities.wis.mod` in its formula is 0; add its value when you roll\n{}", again("3"));
    check(&foundry("1d4[luck] + @abilities.wis.mod"), &["t table d4 / 1-2: A / 3: {{.t}} / 4: B"], &said);
}

#[test]
fn what_foundry_has_drawn_is_reported() {
    let mut table = foundry("");
    table["results"][1]["drawn"] = true.into();
    let said =
        "row 2 is marked as drawn, and never comes up, as there\nit is rolled again on 10, as in Foundry";
    check(&table, &["t table d10 / 1-9: A / 10: {{.t}}"], said);
    table["replacement"] = false.into();
    table["flags"] = json!({"core": {"a": 1}, "loot": {"coins": "2d6"}});
    let said = "row 2 is marked as drawn, and is put back\n\
        Foundry does not put its rows back; for that, type `deck t .t` and then `draw $t`\n\
        in a deck each row is one card, whatever its weight\n\
        the values of `flags.loot`";
    check(&table, &["t table d10 / 1-9: A / 10: B"], said);
}

#[test]
fn a_later_line_of_a_pack_replaces_an_earlier_one() {
    let table = |id, text| json!({"_id": id, "formula": "1d1", "results": [{"range": [1, 1], "text": text}]});
    let lines =
        [table("a", "Old"), table("b", "Gone"), table("a", "New"), json!({"_id": "b", "$$deleted": true})];
    assert_eq!(loaded("a.db", &lines.map(|line| line.to_string()).join("\n")), ["t table d1 / 1: New"]);
}

#[test]
fn every_version_of_foundry_links_to_a_table() {
    let linking = |mut result: Json| {
        result["range"] = json!([1, 1]);
        let gems = json!({"_id": "g1", "name": "Gems", "formula": "1d1", "results": [{"range": [1, 1], "text": "Jet"}]});
        json!([{"name": "Loot", "formula": "1d1", "results": [result]}, gems])
    };
    for (result, row, said) in [
        (json!({"type": 1, "collection": "RollTable", "resultId": "g1", "text": "X"}), "{{.t.gems}}", ""),
        (json!({"type": 2, "documentCollection": "a.b", "documentId": "g1", "text": "X"}), "{{.t.gems}}", ""),
        (json!({"type": "document", "documentUuid": "RollTable.old", "name": "Gems"}), "{{.t.gems}}", ""),
        (json!({"type": "text", "text": "a @UUID[RollTable.g1]{gem}"}), "a gem ({{.t.gems}})", ""),
        (json!({"type": "document", "documentUuid": "Item.i1", "name": "Gems"}), "Gems", ""),
        (
            json!({"type": "document", "documentUuid": "Compendium.a.b.RollTable.c", "name": "Furs"}),
            "Furs",
            "row 1: `Furs` leads to no table that was loaded, and is not rolled",
        ),
    ] {
        check(&linking(result), &[&format!("t.loot table d1 / 1: {row}"), "t.gems table d1 / 1: Jet"], said);
    }
}

#[test]
fn datasworn_rolls_templates_links_and_further_rolls() {
    let package = |mut row: Json| {
        row["roll"] = json!({"min": 1, "max": 1});
        let oracle = |name, row| json!({"name": name, "dice": "1d2", "rows": [row, {"min": 2, "max": 2, "text": "Z"}]});
        let contents =
            json!({"a": oracle("A", row), "b": oracle("B", json!({"min": 1, "max": 1, "text": "Y"}))});
        json!({"_id": "vale", "authors": ["Ann", "Bo"], "oracles": {"core": {"contents": contents}}})
    };
    let (id, old_id) = ("oracle_rollable:vale/core/b", "vale/oracles/core/b");
    let rolls = |roll| json!({"text": "More", "oracle_rolls": [roll]});
    for (row, text, said) in [
        (json!({"text": "X", "template": {"text": format!("{{{{text>{id}}}}}'s")}}), "{{.t.b}}'s", ""),
        (json!({"text": "X", "template": {"text": format!("{{{{text:{old_id}}}}}")}}), "{{.t.b}}", ""),
        (
            json!({"text": format!("[Be](id:{old_id})"), "oracle_rolls": [{"oracle": id, "auto": true}]}),
            "Be ({{.t.b}})",
            "",
        ),
        (rolls(json!({"oracle": id, "auto": true, "dice": "1d1"})), "More ({{.t.b(d1)}})", ""),
        (rolls(json!({"auto": true, "number_of_rolls": 2})), "More ({{draw 2 .t.a}})", ""),
        (rolls(json!({"auto": true, "number_of_rolls": 2, "duplicates": "keep"})), "More ({{(2)#.t.a}})", ""),
        (
            rolls(json!({"oracle": old_id})),
            "More",
            "row 1 suggests a roll on `vale/oracles/core/b`, which is not `auto` and so is left to you",
        ),
        (json!({"text": "X", "suggestions": [id]}), "X", "the values of `suggestions`"),
    ] {
        check(
            &package(row),
            &[&format!("t.a table d2 / 1: {text} / 2: Z"), "t.b table d2 / 1: Y / 2: Z"],
            said,
        );
    }
}

#[test]
fn what_json_itself_would_drop_is_reported() {
    let twice = "this key is written twice, and only its last value is read";
    assert_eq!(
        remarks("a.json", r#"{"sky": {"1-3": "Rain", "4": "Fog", "4": "Sun"}}"#),
        format!("`sky.4`: {twice}")
    );
    assert_eq!(
        remarks("a.json", r#"[{"is": "Rain", "is": "Fog"}, {"is": "Sun"}]"#),
        format!("`is`: {twice}")
    );
    assert!(remarks("a.json", r#"["Rain", "Fog", "Sun", null]"#).contains("row 4 is of another kind"));
}

#[test]
fn plain_lists_are_named_by_their_path() {
    let lists = json!({"note": "Mine", "elf": {"names": ["Al", "Bo"]}, "orc": {"names": ["Gru", 7]}});
    let tables = ["t.elf_names table d2 / 1: Al / 2: Bo", "t.orc_names table d2 / 1: Gru / 2: 7"];
    check(&lists, &tables, "the values of `note`");
    let named = json!({"tables": [{"name": "Sky", "die": "2d2", "entries": ["A", "B", "C"]}, {"name": "Sea", "entries": ["D", ["E"]]}]});
    check(&named, &["t table 2d2 / 2: A / 3: B / 4: C"], "`Sea`: row 2 is of another kind than the others");
    let rows = json!([{"name": "Imp", "hp": 3, "tags": ["a", "b"]}, {"name": "Orc", "hp": 9}]);
    check(&rows, &["t table d2 / 1: name: Imp | hp: 3 / 2: name: Orc | hp: 9"], "the values of `tags`");
    assert_eq!(loaded("a.yaml", "- Yes\n- No\n- 007"), ["t table d3 / 1: Yes / 2: No / 3: 007"]);
}

#[test]
fn a_table_takes_the_die_beside_it_and_no_other_number() {
    let keyed = json!({"dice": "d4+d8", "table": {"2-6": "A", "7-12": "B"}});
    check(&keyed, &["t table d4+d8 / 2-6: A / 7-12: B"], "");
    let rows = json!([{"roll": "1-2", "text": "A"}, {"roll": "3-4", "text": "B"}]);
    check(&json!({"rolls": 2, "entries": rows}), &["t table d4 / 1-2: A / 3-4: B"], "the values of `rolls`");
    check(&json!({"die_size": 4, "entries": rows}), &["t table d4 / 1-2: A / 3-4: B"], "");
    let weighted = json!({"dice": "d6", "rows": [{"weight": 5, "is": "A"}, {"weight": 5, "is": "B"}]});
    check(&weighted, &["t table d10 / 1-5: A / 6-10: B"], "the weights set the chances, and not the d6");
}
