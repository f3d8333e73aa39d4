#![no_main]

use rollsh::{Reply, Session};
use rollsh_fuzz::{check, confined, through_both_back_ends};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("environment.json");
    std::fs::write(&path, bytes).unwrap();
    let mut session = confined(Session::open(home.path()));
    session.set("limits", "chat").unwrap();
    for line in ["template list", "character list", "character show", "check might"] {
        session.run(line).iter().for_each(check);
    }

    let listing = session.run("list");
    listing.iter().for_each(check);
    let listing: String = listing.iter().map(Reply::to_string).collect();
    for name in listing.split_whitespace().filter(|word| word.starts_with(['.', '$'])).take(6) {
        through_both_back_ends(&mut session, name);
    }
    assert_eq!(std::fs::read(&path).unwrap(), bytes, "reading changed the store");

    let is_saved = matches!(session.run("save persist fuzzed.hp 7")[..], [Reply::Result(_)]);
    if is_saved {
        let recalled = Session::open(home.path()).run("$fuzzed.hp");
        assert!(matches!(&recalled[..], [Reply::Result(roll)] if *roll.value() == 7.into()), "{recalled:?}");
    } else {
        assert_eq!(std::fs::read(&path).unwrap(), bytes, "a refused write changed the store");
    }
});
