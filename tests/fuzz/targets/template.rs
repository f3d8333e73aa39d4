#![no_main]

use rollsh::Session;
use rollsh_fuzz::{check, confined, through_both_back_ends};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("template.json");
    std::fs::write(&path, bytes).unwrap();
    let mut session = confined(Session::in_memory(), "");
    session.run(&format!("template load fuzzed {path:?}; character random fuzzed")).iter().for_each(check);

    session.set("limits", "chat").unwrap();
    session.run("template show fuzzed; character show").iter().for_each(check);
    let Ok(template) = serde_json::from_slice::<serde_json::Value>(bytes) else { return };
    for (field, start) in [("statistics", "check "), ("damage", ".char.")] {
        for name in template[field].as_object().into_iter().flat_map(|names| names.keys()).take(2) {
            through_both_back_ends(&mut session, &format!("{start}{}", name.replace(' ', "_")));
        }
    }
});
