//! What to do with a file that the user has added.

use serde_json::Value as Json;

use crate::host::files::json;
use crate::session::is_anydice;
use crate::syntax::dice_language;

/// The verb that suits a file's contents. The extension only tells a script from a plain list.
pub fn verb_for(file_name: &str, text: &str) -> &'static str {
    let first_line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default().to_lowercase();
    let extension = file_name.rsplit_once('.').map(|(_, extension)| extension.to_lowercase());
    let starts_statement =
        |line: &str| ["define ", "let ", "save persist "].iter().any(|it| line.starts_with(it));
    if text.trim_start().starts_with(['{', '[']) && text.contains('"') {
        verb_for_json(text)
    } else if first_line.starts_with("# names exported from roll") {
        "import"
    } else if first_line.split([';', ',', '\t', '|']).any(|cell| cell.trim_matches(['"', ' ']) == "charname")
    {
        "character import"
    } else if matches!(extension.as_deref(), Some("roll" | "dice" | "anydice"))
        || is_anydice(text)
        || dice_language::is_program(text)
        || text.lines().any(starts_statement)
    {
        "run"
    } else {
        "table load"
    }
}

fn verb_for_json(text: &str) -> &'static str {
    let json: Json = serde_json::from_str(&json::strict(text)).unwrap_or_default();
    // A damaged file still goes to its own verb, which says what is wrong with it.
    let has = |key: &str| {
        if json.is_null() { text.contains(&format!("\"{key}\"")) } else { json.get(key).is_some() }
    };
    if has("version") && ["variables", "procedures", "characters"].into_iter().any(has) {
        "import"
    } else if has("name") && has("rules") && has("template") {
        "character import"
    } else if ["statistics", "diceType", "damage"].into_iter().any(has) {
        "template load"
    } else {
        "table load"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_contents_choose_the_verb() {
        for (name, text, verb) in [
            ("a.json", include_str!("../../tests/fixtures/store-v1.json"), "import"),
            ("a.roll", include_str!("../../tests/fixtures/export-v1.roll"), "import"),
            ("a.txt", include_str!("../../examples/d20.json"), "template load"),
            ("a.json", r#"{"diceType": "1d20",}"#, "template load"),
            ("a.json", r#"{"name": "Loot", "formula": "1d2", "results": []}"#, "table load"),
            ("a.json", r#"["a key", "a coin"]"#, "table load"),
            ("a.csv", "user;charName;Might\n1;Mira;3", "character import"),
            ("a.txt", "# mine\ndefine axe 2d6", "run"),
            ("a.txt", "output 3d6", "run"),
            ("a.roll", "3d6", "run"),
            ("loot", "1-2 A key\n3-4 A coin", "table load"),
        ] {
            assert_eq!(verb_for(name, text), verb, "{text}");
        }
    }
}
