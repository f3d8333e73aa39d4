#![no_main]

use rollsh_fuzz::{check, through_both_back_ends, with_files};

libfuzzer_sys::fuzz_target!(|formula: &str| {
    let statistics =
        serde_json::json!({ "Might": { "min": 3, "max": 3 }, "Old lore": { "min": -1, "max": -1 } });
    let template = serde_json::json!({ "statistics": statistics, "diceType": formula });
    let mut session = with_files(&[("template.json", template.to_string().as_bytes())]);
    session.run("template load fuzzed template.json; character random fuzzed").iter().for_each(check);
    for statement in ["check might", "check old lore -1d2"] {
        through_both_back_ends(&mut session, statement);
    }
});
