use serde_json::Value as Json;

use crate::reply::{Format, Reply};
use crate::session::Session;

fn exact_session() -> Session {
    let mut session = Session::in_memory();
    session.set("exact", "on").unwrap();
    session.run("define twice(roll dice) $dice + $dice");
    session
}

fn fractions(odds: &crate::Odds) -> Vec<(String, Option<String>)> {
    odds.outcomes().iter().map(|outcome| (outcome.value().to_string(), outcome.exact())).collect()
}

/// The rolls read neither variable, one or both, inside their dice and outside.
#[test]
fn a_sweep_gives_what_its_rows_give_apart() {
    let rolls = [
        "2d6",
        "2d6 >= $b",
        "($a)d6cs>=5 >= $b",
        "$b - ($a)d4kh1 * $a",
        "-(1d6 + $a) / $b",
        "1d4 + 1d($a + 1) > $b",
        "[1d4, $a] * $b",
        "d[\"x\", \"y\"] + $a",
        "{n: 1d3} * $b",
        "(1d6 given $_ > $a) + $b",
        "(do let a = 1d4; $a end) + $a",
        ".twice(($a)d2) + $b",
        "1d2 + mean(1d($a + 1)) > $b",
        "(for x in 1..$a do 1d2 end) >= $b",
        "if 1d4 > $a then $b else 0 end",
    ];
    for roll in rolls {
        let answer =
            exact_session().run(&format!("odds {roll} vs $a + $b for a in 1..3, b in [2, 5]")).pop().unwrap();
        let Reply::Sweep(sweep) = answer else { panic!("{roll}: {answer}") };
        assert_eq!(sweep.rows().len(), 6);
        for row in sweep.rows() {
            let text = format!("let a = {}; let b = {}; odds {roll}", row.at()[0], row.at()[1]);
            let apart = exact_session().run(&text).pop().unwrap();
            assert_eq!(fractions(&row.series()[0]), fractions(&apart.series()[0]), "{text}");
        }
    }
}

#[test]
fn a_variable_may_run_over_records() {
    let answer =
        Session::in_memory().run("odds 1d($w.die) + $w.plus for w in [{die: 4, plus: 1}, {die: 8, plus: 0}]");
    let means: Vec<_> = answer[0].series().iter().map(|odds| odds.mean().unwrap()).collect();
    assert_eq!(means, [3.5, 4.5]);
}

#[test]
fn a_sweep_is_one_json_object() {
    let answer = Session::in_memory().run("odds 1d2 as \"coin\" vs $n for n in [3, 1]").remove(0);
    let json: Json = serde_json::from_str(&answer.render(Format::Json)).unwrap();
    assert_eq!((&json["kind"], &json["variables"][0]), (&"sweep".into(), &"n".into()));
    let last = &json["rows"][1];
    assert_eq!((&last["at"]["n"], &last["series"][0]["title"]), (&1.into(), &"coin".into()));
    assert_eq!(last["series"][1]["mean"], 1.0);
}

#[test]
fn the_exact_mean_has_its_sign_and_its_fractions() {
    let mean = |roll| exact_session().run(&format!("odds {roll}"))[0].series()[0].exact_mean();
    for (roll, expected) in [
        ("4d6kh3", "15869/1296"),
        ("1d4 - 5", "-5/2"),
        ("1d3 - 2", "0"),
        ("1 / 1d3", "11/18"),
        ("1d4 > 1", "3/4"),
    ] {
        assert_eq!(mean(roll).as_deref(), Some(expected), "{roll}");
    }
    assert_eq!([mean("1d6!"), mean("d[1, \"x\"]")], [None, None]);
}

#[test]
fn a_whole_text_is_whatever_follows_odds() {
    let answer = |text| Session::in_memory().answer_whole(text, &mut |_| {});
    let means = |text| {
        answer(text).unwrap().series().iter().map(|odds| odds.mean().unwrap().round()).collect::<Vec<_>>()
    };
    assert_eq!(means("2d6+3"), [10.0]);
    assert_eq!(means("odds 2d6+3"), [10.0]);
    assert_eq!(means("2d6 vs 4d6\n# the end\n"), [7.0, 14.0]);
    assert_eq!(means("let a = 1d3; $a - $a vs $a"), [0.0, 2.0]);
    assert_eq!(means("define f(n) ($n)d3\nlet last = 2\n.f($n) for n in 1..$last"), [2.0, 4.0]);
    assert_eq!(means("output 2d6\noutput 1d3"), [7.0, 2.0]);
    for (text, column) in [("1d4 vs 1 / 0", 8), ("1d4 vs )", 8)] {
        assert_eq!(answer(text).unwrap_err().place().unwrap().column(), column, "{text}");
    }
}
