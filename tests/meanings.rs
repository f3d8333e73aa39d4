//! What is typed is what is computed, or else it is refused with spellings that work.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rollsh::{DieSource, Format, Reply, Session};
use serde_json::Value as Json;

/// Checks every row of a table, in which `⏎` ends a line of the input, so that one run shows all that fail.
fn check_rows(table: &str, mut check: impl FnMut(&[String])) {
    let rows = table.lines().filter(|row| !row.is_empty() && !row.starts_with("//"));
    let rows = rows.map(|row| Vec::from_iter(row.replace('⏎', "\n").split('\t').map(str::to_owned)));
    let failures = rows.filter(|row| catch_unwind(AssertUnwindSafe(|| check(row))).is_err());
    assert_eq!(failures.count(), 0);
}

fn json(reply: &Reply) -> Json {
    serde_json::from_str(&reply.render(Format::Json)).unwrap()
}

/// The first error, or else the last reply.
fn answer(text: &str) -> Json {
    let mut session = Session::in_memory();
    session.set("seed", "1").unwrap();
    session.set("timeout", "0").unwrap();
    let replies = session.run(text);
    json(replies.iter().find(|reply| matches!(reply, Reply::Error(_))).or(replies.last()).unwrap())
}

/// Applies each edit that the error suggests, and runs the result.
#[track_caller]
fn assert_fixes_work(text: &str, error: &Json) {
    // An error inside a stored procedure points into that procedure's text.
    for fix in error["fixes"].as_array().into_iter().flatten().filter(|_| error["origin"].is_null()) {
        let [start, end] = ["start", "end"].map(|key| fix[key].as_u64().unwrap() as usize);
        let fixed = [&text[..start], fix["text"].as_str().unwrap(), &text[end..]].concat();
        let reply = answer(&fixed);
        assert_ne!(reply["kind"], "error", "{text}\nwas mended as\n{fixed}\n{reply}");
    }
}

fn have_same_odds(first: &Json, second: &Json) -> bool {
    let [first, second] = [first, second].map(|odds| odds["outcomes"].as_array().unwrap());
    let is_same = |(a, b): (&Json, &Json)| {
        a["value"] == b["value"] && (a["p"].as_f64().unwrap() - b["p"].as_f64().unwrap()).abs() < 1e-9
    };
    first.len() == second.len() && first.iter().zip(second).all(is_same)
}

#[test]
fn each_input_has_the_odds_that_were_meant_or_is_refused() {
    check_rows(include_str!("cases/meanings.tsv"), |row| {
        let [fate, typed, plain] = row else { panic!("{row:?}") };
        let (got, meant) = (answer(typed), answer(plain));
        assert_eq!(meant["kind"], "odds", "{plain}: {meant}");
        if got["kind"] == "error" && fate == "either" {
            assert!(got["help"].as_str().is_some_and(|help| help.contains('`')), "{typed}: {got}");
            assert_fixes_work(typed, &got);
        } else {
            assert!(got["kind"] == "odds" && have_same_odds(&got, &meant), "{typed}: {got}");
        }
    });
}

#[test]
fn each_refusal_has_its_help_and_every_suggested_edit_runs() {
    let mut edits = 0;
    check_rows(include_str!("cases/refusals.tsv"), |row| {
        let [typed, help] = row else { panic!("{row:?}") };
        let error = answer(typed);
        assert!(error["help"].as_str().is_some_and(|it| it.contains(help)), "{typed}: {error}");
        assert_fixes_work(typed, &error);
        edits += error["fixes"].as_array().map_or(0, Vec::len);
    });
    assert!(edits > 100, "only {edits} edits were tried");
}

/// Dice of so many sides stand out in a text, and from the draws of a small deck.
const SIDES: u64 = 9_000;

/// Gives every large die a face of its own, and keeps those faces.
struct Witness(Arc<Mutex<Vec<u64>>>);

impl DieSource for Witness {
    fn roll(&mut self, sides: u64) -> Option<u64> {
        if sides != SIDES {
            return Some(1);
        }
        let mut faces = self.0.lock().unwrap();
        let face = 5_001 + 37 * faces.len() as u64;
        faces.push(face);
        Some(face)
    }
}

/// Numbers that roll dice and change stored names, however deep.
fn amount() -> impl Strategy<Value = String> {
    let leaves = ["1d9000", "sum 2d9000kh1", "3", "sum draw 1 $pile", ".bite", ".quiet(1d9000)"];
    proptest::sample::select(leaves.to_vec()).prop_map(str::to_owned).prop_recursive(3, 6, 2, |inner| {
        let forms = [
            "(A + B)",
            "($hp -= A)",
            "(save persist gold A)",
            "do $luck += A; B end",
            "do let x = A; if $x > 0 then $hp -= B end; 1 end",
            "max(A, B)",
            "sum (2#A)",
            "sum for i in 1..2 do A end",
            "size [\"{{A}}\"]",
            ".quiet(A)",
        ];
        (proptest::sample::select(forms.to_vec()), inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

fn statement() -> impl Strategy<Value = String> {
    let forms = ["A", "r A", "let y = A", "$hp -= A", "display A", "\"got {{A}}\"", "counter fresh 1 + A"];
    (proptest::sample::select(forms.to_vec()), amount()).prop_map(|(form, a)| form.replace('A', &a))
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_change_and_every_die_is_in_the_reply_and_in_the_log(statement in statement()) {
        let mut session = Session::in_memory();
        session.run(
            "set log all; counter hp 900000000; save persist gold 1; save persist luck 1; deck pile [1..99]
             define bite do $hp -= 1d9000; 2 end
             define quiet(n) let unseen = 1d9000; $n + 0 * $unseen",
        );
        let names = ["hp", "gold", "luck", "pile"];
        let values = |session: &mut Session| names.map(|name| session.run(&format!("show ${name}"))[0].to_string());
        let (before, faces) = (values(&mut session), Arc::default());
        session.use_dice(Witness(Arc::clone(&faces)));
        let reply = json(&session.run(&statement)[0]);
        prop_assert_ne!(&reply["kind"], "error", "{}", reply);
        let entry = json(&session.run("log 1")[0]);
        let logged = entry["log"][0]["working"].as_str().unwrap();
        // The log shortens a very long working.
        prop_assume!(!logged.contains(" … "));

        let faces = faces.lock().unwrap().clone();
        let dice = reply["dice"].as_array().into_iter().flatten().filter(|die| die["die"] == "d9000");
        prop_assert_eq!(&Vec::from_iter(dice.map(|die| die["face"].as_u64().unwrap())), &faces);
        for face in faces {
            prop_assert!(logged.contains(&face.to_string()), "{} is not in {}", face, logged);
        }
        for ((name, before), after) in names.iter().zip(before).zip(values(&mut session)) {
            let level = after.split(':').next().unwrap();
            let is_in = |text: &str| text.contains(name) && text.contains(level);
            let in_reply = format!("{} {}", reply["text"], reply["counters"][0]["name"]);
            // A text is printed as it was written, so a deck that it drew from is only in a field.
            let is_replied = is_in(&in_reply) || (*name == "pile" && reply["counters"].to_string().contains(name));
            prop_assert!(before == after || (is_replied && is_in(logged)), "${} became {}: {}\n{}", name, after, reply, logged);
        }
    }
}
