//! What AnyDice programs compute, through the library. `cases/anydice.cases` tests the commands that run them.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rollsh::{Code, Error, Format, Reply, Session};
use serde_json::Value as Json;

/// The `odds` object of each output.
fn run(program: &str, exact: &str) -> Result<Vec<Json>, Error> {
    let mut session = Session::in_memory();
    session.set("exact", exact)?;
    session.set("timeout", "0")?;
    match session.run(program).remove(0) {
        Reply::Error(error) => Err(error),
        reply => Ok(reply.render(Format::Json).lines().map(|line| line.parse().unwrap()).collect()),
    }
}

/// The outputs, as in `3 | 0:1/2 1:1/2`. The floats are checked against the fractions on the way.
fn odds(program: &str) -> String {
    let [fractions, floats] = ["on", "off"].map(|exact| run(program, exact).expect(program));
    let describe = |(fractions, floats): (&Json, &Json)| {
        let [fractions, floats] = [fractions, floats].map(|odds| odds["outcomes"].as_array().unwrap());
        assert_eq!(fractions.len(), floats.len(), "{program}");
        let outcomes = fractions.iter().zip(floats).map(|(fraction, float)| {
            let ratio = fraction["p"].as_f64().unwrap() / float["p"].as_f64().unwrap();
            assert!(fraction["value"] == float["value"] && (ratio - 1.0).abs() < 1e-10, "{program}");
            match fraction["exact"].as_str().unwrap() {
                "1" => fraction["value"].to_string(),
                chance => format!("{}:{chance}", fraction["value"]),
            }
        });
        outcomes.collect::<Vec<_>>().join(" ")
    };
    fractions.iter().zip(&floats).map(describe).collect::<Vec<_>>().join(" | ")
}

fn check_expressions(rows: &[(&str, &str)]) {
    for (expression, expected) in rows {
        assert_eq!(odds(&format!("output {expression}")), *expected, "{expression}");
    }
}

fn titles(program: &str) -> Vec<String> {
    run(program, "off").unwrap().iter().map(|odds| odds["title"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn operators_on_numbers_and_sequences() {
    check_expressions(&[
        ("-3^2 + 2^3^2", "73"),
        ("1 | 0 & 0", "0"),
        ("-9 / 4 + 9 / 0 + 0^0 + 5^-1 + -1^-3", "-2"),
        ("{2, 3} * {1..3}", "30"),
        ("{5, 1, 5, 9} >= 5", "3"),
        ("4 > {5, 1, 3}", "2"),
        ("{2, 9} < {3}", "1"),
        ("#{7..9:2, {}, 3..1, 2d3, 5:-1,} + 100 * #-4096", "411"),
        ("{1, 1, 9}@{8, 3}", "16"),
        ("2@-8703", "-7"),
        ("!{3, -3}", "1"),
        ("{4, 4, 6}", "4:2/3 6:1/3"),
    ]);
}

#[test]
fn dice() {
    check_expressions(&[
        ("2d{0, 1000}", "0:1/4 1000:1/2 2000:1/4"),
        ("2d{0, 1, 500}", "0:1/9 1:2/9 2:1/9 500:2/9 501:2/9 1000:1/9"),
        ("d-2", "-2:1/2 -1:1/2"),
        ("(d2)d2", "1:1/4 2:3/8 3:1/4 4:1/8"),
        ("(d{-1, 0, 1})d{7, 70}", "-70:1/6 -7:1/6 0:1/3 7:1/6 70:1/6"),
        ("#(1d(5d4)) * 100 + #(3d(5d4)) * 10 + #(0d9)", "531"),
        ("1@-(2d2)", "-2:1/4 -1:3/4"),
        ("d2 - d2", "-1:1/4 0:1/2 1:1/4"),
        ("d3 <= {1, 1}", "0:1/3 1:2/3"),
        ("7@3d6", "0"),
        ("d2 + d{}", "1:1/2 2:1/2"),
        ("d2 * d{}", ""),
        ("d{} - d{}", ""),
        ("d{} | d2", "1:1/2 2:1/2"),
        ("d{} | 7", "1"),
    ]);
}

#[test]
fn built_in_functions() {
    check_expressions(&[
        ("[absolute d3 - 2]", "0:1/3 1:2/3"),
        ("[2d2 contains 2]", "0:1/4 1:3/4"),
        ("[count {1, 1, 4} in {1, 4, 4, 5}]", "4"),
        ("[count {1..40, 7} in {7, 40, 41}]", "3"),
        ("[explode d2]", "1:1/2 3:1/4 5:1/8 6:1/8"),
        ("[highest d2 of 2d1]", "1:1/2 2:1/2"),
        ("[lowest 9 of 2d2]", "2:1/4 3:1/2 4:1/4"),
        ("[middle 1 of 2d2]", "1:1/4 2:3/4"),
        ("[maximum of 3d{-5, -2}]", "-6"),
        ("1@[sort {2, 7, 4}] * 10 + 1@[reverse {2, 7, 4}]", "74"),
        ("[sort 2d2]", "2:1/4 3:1/2 4:1/4"),
    ]);
}

#[test]
fn options() {
    let program = r#"set "position order" to "lowest first" set "explode depth" to 3 - 2
        output 1@2d2 output 1@85 output 1@[sort {4, 2}] output [explode d2]"#;
    assert_eq!(odds(program), "1:3/4 2:1/4 | 5 | 2 | 1:1/2 3:1/4 4:1/4");
}

#[test]
fn arguments_are_greedy_and_keywords_may_be_words() {
    let program = "function: to A { result: 1 } function: to A B { result: 2 }
        output [to 3 d6] output [to 3 -1] output [to 3 (-1)] output [to 3 #4]";
    assert_eq!(odds(program), "1 | 1 | 2 | 2");
}

#[test]
fn an_empty_result_is_dropped_and_the_rest_share_its_chance() {
    let program = "function: odd N:n { if N = 1 { result: d2 } if N = 3 { result: 9 } } output [odd d4]";
    assert_eq!(odds(program), "1:1/4 2:1/4 9:1/2");
}

#[test]
fn assignments_last_through_an_expansion_and_no_longer() {
    let program = "function: step A:n B:n { TURN: TURN + 1 B: B + 10 result: 1000 * TURN + 100 * A + B }
        TURN: 0 output [step 1d2 1d2] output TURN";
    assert_eq!(odds(program), "1111:1/4 2221:1/4 3112:1/4 4222:1/4 | 0");
}

#[test]
fn a_remembered_call_is_not_used_where_its_result_would_differ() {
    let program = r#"function: inner { result: BONUS }
        function: outer ROLL:s { result: (1@ROLL = 6) * [inner] }
        function: shadowed { BONUS: 30 result: [maximum of [outer 4d6]] }
        loop BONUS over {1, 2, 1} { output [maximum of [outer 4d6]] }
        output [shadowed]
        function: inner { result: 7 }
        output [maximum of [outer 4d6]]
        set "position order" to "lowest first"
        output [outer 4d6]"#;
    assert_eq!(odds(program), "1 | 2 | 1 | 30 | 7 | 0:1295/1296 7:1/1296");
}

#[test]
fn the_function_depth_cuts_calls_short_with_a_remark() {
    let program =
        "function: down N:n { loop WORK over {1..99} {} if N = 0 { result: 0 } result: 1 + [down N - 1] }
        function: later N:n { result: [down N] }
        CUT: [down 50]
        output [down 9] output [later 9] output [later 8] output [down 9] output CUT output [later 50]";
    assert_eq!(odds(program), "9 | 9 | 8 | 9 | 10 | 9");
    let outputs = run(program, "off").unwrap();
    let is_cut_short = |odds: &Json| odds.to_string().contains("maximum function depth of 10");
    assert_eq!(Vec::from_iter(outputs.iter().map(is_cut_short)), [false, true, false, false, true, true]);
}

#[test]
fn recursion_that_branches_costs_only_its_different_calls() {
    let program = r#"set "maximum function depth" to 200
        function: ways N:n { if N < 2 { result: 1 } result: [ways N - 1] + [ways N - 2] }
        output [ways 80]"#;
    assert_eq!(odds(program), "37889062373143906");
}

#[test]
fn names_of_outputs() {
    let program = r#"N: -4 S: {1} P: 3d8 C: 2d{1, 2}
        output 1 output 1 named "[N] [S] [P] [C] [n] [N" output 1"#;
    assert_eq!(titles(program), ["output 1", "-4 {?} 3d8 2d{?} [n] [N", "output 3"]);
}

#[test]
fn pasted_and_windows_text_reads_the_same() {
    let pasted = "\u{FEFF}\\ a\r\nnote \\\r\nX:\u{A0}3 − 1\r\nset “explode depth” to 1\r\n\
                  output\u{A0}[explode dX] ≥ 2\u{200B} named “hit\u{A0}– [X]”\r\n";
    assert_eq!(odds(pasted), "0:1/2 1:1/2");
    assert_eq!(titles(pasted), ["hit – 2"]);
}

#[test]
fn errors_name_their_cause_and_place() {
    let runaway = "set \"maximum function depth\" to 99999 function: on { result: [on] } output [on]";
    let rows = [
        ("ouput 3d6", Code::Syntax, 1, "did you mean `output`?"),
        ("output 3D6", Code::Syntax, 10, "small `d`"),
        ("output {1 2}", Code::Syntax, 11, "comma"),
        ("function f { }", Code::Syntax, 10, "`:` should come before `f`"),
        ("output d6 &gt; 3", Code::Syntax, 14, "HTML"),
        ("X = 3", Code::Syntax, 3, "assign with a colon"),
        ("output 1 == 1", Code::Syntax, 11, "single `=`"),
        ("output 3d6 +", Code::Syntax, 13, "a value should come before the end"),
        ("output (3d6", Code::Syntax, 8, "never closed"),
        ("output 1 \\ note", Code::Syntax, 10, "comment is never closed"),
        ("result: 1", Code::Syntax, 1, "only inside a function"),
        ("function: f { output 1 }", Code::Syntax, 15, "inside a function"),
        ("function: f { result: 1 X: 2 }", Code::Syntax, 25, "last in its block"),
        ("function: f X:x { }", Code::Syntax, 15, "not a type"),
        ("output [higest 3 of 4d6]", Code::UnknownName, 8, "`[highest _ of _]`"),
        ("function: f A B { } output [f d6 d6]", Code::UnknownName, 28, "round brackets"),
        ("DAMAGE: 1 output DAMGE", Code::UnknownName, 18, "`DAMAGE`"),
        ("output 1 named \"[X]\"", Code::UnknownName, 16, "X has no value"),
        ("if d6 > 3 { }", Code::Type, 4, "this is a die"),
        ("loop X over 3 { }", Code::Type, 13, "needs a sequence"),
        ("output {1..d6}", Code::Type, 12, "end of a range"),
        ("output d2@3d6", Code::Type, 8, "cannot be a die"),
        ("set \"explode deph\" to 2", Code::Setting, 5, "`explode depth`"),
        ("set \"explode depth\" to 0", Code::Setting, 24, "at least 1"),
        ("output 1 + 2^63", Code::Arithmetic, 12, "64 bits"),
        ("output 3d{1, 4611686018427387904}", Code::Arithmetic, 8, "64 bits"),
        ("output 9223372036854775808", Code::NumberTooLarge, 8, "64 bits"),
        ("output {1..99999999999}", Code::TooManyDice, 8, "in a sequence"),
        ("output 99999999999d6", Code::TooManyDice, 8, "in a pool"),
        ("output d99999999999", Code::NoOdds, 8, "outcomes"),
        ("function: f S:s { } output [f 30d20]", Code::NoOdds, 28, "18,851,684,897,584 ways"),
        ("function: f N:n { if N > 5995 { result: N } } output [f 1000d6]", Code::NoOdds, 54, "--exact"),
        (runaway, Code::Limit, 62, "calls inside each other"),
    ];
    for (line, code, column, words) in rows {
        let error = run(&format!("output 0\n{line}"), "off").expect_err(line);
        let (place, text) = (error.place().unwrap(), format!("{} {:?}", error.message(), error.help()));
        assert_eq!((error.code(), place.line(), place.column()), (code, 2, column), "{line}: {text}");
        assert!(text.contains(words), "{line}: {text}");
    }
}

#[test]
fn deep_nesting_is_refused_and_long_sums_are_not() {
    assert_eq!(run(&format!("output {}X", "!".repeat(5000)), "off").unwrap_err().code(), Code::Limit);
    assert_eq!(odds(&format!("output 0{}", " + 1".repeat(5000))), "5000");
}

#[test]
fn fractions_that_double_in_length_again_and_again_are_refused() {
    let program = "X: d3 loop ROUND over {1..40} { X: [highest of X and X] } output X";
    assert!(run(program, "on").unwrap_err().message().contains("50,000 digits"));
    assert_eq!(run(program, "off").unwrap()[0]["mean"], 3.0);
}

#[test]
fn the_timeout_stops_a_long_program() {
    let mut session = Session::in_memory();
    session.set("timeout", "0.05").unwrap();
    let replies = session.run("loop A over {1..99999} { loop B over {1..99999} { } }\noutput 1");
    assert!(matches!(&replies[..], [Reply::Error(error)] if error.code() == Code::Interrupted));
}

/// A pool of up to five dice whose faces are near each other or far apart, and may repeat.
fn pool() -> impl Strategy<Value = String> {
    let faces = prop::collection::vec(prop_oneof![4 => -3..6, 1 => -900..900], 1..5);
    (1..6, faces).prop_map(|(dice, faces)| format!("({dice}d{})", sequence(&faces)))
}

fn sequence(numbers: &[i32]) -> String {
    format!("{{{}}}", numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(", "))
}

proptest! {
    #![proptest_config(Config { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// An expansion goes through the rolls one by one, so it is an independent way to each answer.
    #[test]
    fn operations_on_dice_agree_with_expansions(
        a in pool(),
        b in pool(),
        numbers in prop::collection::vec(0..7, 0..5),
        kept in 0..9,
    ) {
        let numbers = sequence(&numbers);
        let rows = [
            (format!("{numbers}@A"), format!("{numbers}@A")),
            (format!("[count {numbers} in A]"), format!("[count {numbers} in A]")),
            (format!("[highest {kept} of A and B]"), format!("{{1..{kept}}}@[sort {{A, B}}]")),
            (format!("[lowest {kept} of A and B]"), format!("{{1..{kept}}}@[reverse [sort {{A, B}}]]")),
            (format!("[highest {kept} of 9d(1@A)]"), format!("[first {kept} of 9d(1@{a})]")),
            ("[lowest of A and B]".to_owned(), "[lowest of A and B]".to_owned()),
            ("A < B".to_owned(), "A + 0 < B + 0".to_owned()),
            ("A - B".to_owned(), "A - B".to_owned()),
            ("(1@B / 200 + 1)dA".to_owned(), format!("(1@B / 200 + 1)d{a}")),
        ];
        for (direct, each) in rows {
            let both = odds(&format!(
                "A: {a} B: {b}
                 function: first N:n of ROLL:s {{ result: {{1..N}}@ROLL }}
                 function: each A:s B:s {{ result: {each} }}
                 output {direct} output [each A B]"
            ));
            let (direct_odds, expanded_odds) = both.split_once(" | ").unwrap();
            prop_assert_eq!(direct_odds, expanded_odds, "{}", direct);
        }
    }
}
