#![no_main]

use rollsh_fuzz::{check, through_both_back_ends, with_files};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut session = with_files(&[("template.json", bytes)]);
    session.run("template load fuzzed template.json; character random fuzzed").iter().for_each(check);

    session.set("limits", "chat").unwrap();
    session.run("template show fuzzed; character show").iter().for_each(check);
    let Ok(template) = serde_json::from_slice::<serde_json::Value>(bytes) else { return };
    for (field, start) in [("statistics", "check "), ("damage", ".char.")] {
        for name in template[field].as_object().into_iter().flat_map(|names| names.keys()).take(2) {
            through_both_back_ends(&mut session, &format!("{start}{}", name.replace(' ', "_")));
        }
    }
});
