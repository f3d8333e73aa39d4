//! The Dice Language: what programs mean, and what is said about those that mean nothing.

use rollsh::{Code, Error, Mechanic, Scalar, Value};

#[track_caller]
fn certain<T: Scalar>(program: &str) -> Value {
    let odds = Mechanic::<T>::parse(program).unwrap().odds().unwrap();
    assert_eq!(odds.outcomes().len(), 1, "{program}");
    odds.outcomes()[0].value().clone()
}

#[track_caller]
fn refusal(program: &str) -> Error {
    Mechanic::<i64>::parse(program).expect_err(program)
}

#[test]
fn operators_bind_as_in_c() {
    let ints = [
        ("1 + 2 * 3 - 4", 3),
        ("-7 / 2", -3),
        ("-7 % 2", -1),
        ("20 - 5 - 3", 12),
        ("1 << 2 + 1", 8),
        ("-8 >> 1", -4),
        ("1 | 6 ^ 3 & 2", 5),
        ("- -(007)", 7),
    ];
    for (expression, value) in ints {
        assert_eq!(certain::<i64>(&format!("return {expression}")), value.into(), "{expression}");
    }
    for truth in
        ["1 < 2 == 3 < 4", "true || false && false", "!true ^ true", "true || 1 / 0 > 0", r#""a" != "b""#]
    {
        assert_eq!(certain::<bool>(&format!("return {truth}")), true.into(), "{truth}");
    }
    assert_eq!(certain::<String>(r##"return 1 + 2 + "\"#" + 1 + 2 + true"##), "3\"#12true".into());
}

#[test]
fn a_variable_is_visible_after_its_block_even_if_that_never_ran() {
    let program = "if false { var a: int = 5  var b: bool = true  var c: string = \"x\" }  return c + a + b";
    assert_eq!(certain::<String>(program), "0false".into());
}

#[test]
fn a_declaration_in_a_loop_assigns_on_each_pass() {
    let program = "var n: int  do { var k: int  k = k + 1  n = n + 1 } while n < 3  return k";
    assert_eq!(certain::<i64>(program), 1.into());
}

#[test]
fn else_belongs_to_the_nearest_if() {
    assert_eq!(certain::<i64>("var x: int  if true if false x = 1 else x = 2  return x"), 2.into());
    assert_eq!(
        certain::<i64>("var x: int; if false x = 1; else if true x = 2; else x = 3; return x;"),
        2.into()
    );
}

#[test]
fn a_switch_rolls_once_and_takes_the_first_match() {
    let program = "var x: int  x switch D4: <= 2: 1; <= 3: 2; == 1: 9; default: 3;  return x";
    let odds = Mechanic::<i64>::parse(program).unwrap().odds().unwrap();
    assert_eq!([1, 2, 3, 9].map(|value| odds.chance(value)), [0.5, 0.25, 0.25, 0.0]);
}

#[test]
fn lower_case_is_a_die_unless_a_variable_has_the_name() {
    assert_eq!(certain::<i64>("var d6: int = 3w1  return d6 + d1 + W1"), 5.into());
}

#[test]
fn operators_are_cleaned_and_texts_are_not() {
    let program = "\u{FEFF}var e\u{301}: int ＝ ３ × −2\r\nreturn “a – ≤ ” + é + \"（”\"";
    assert_eq!(certain::<String>(program), "a – ≤ -6（”".into());
}

#[test]
fn mistakes_are_found_before_running_with_their_place() {
    let cases = [
        ("var a: bool = D6\nreturn 1", Code::Type, (1, 15), "holds a bool"),
        ("var a: int\nif a a = 1\nreturn a", Code::Type, (2, 4), "condition"),
        ("return 1 +\n true", Code::Type, (1, 10), "`+` takes"),
        ("return 1 & true", Code::Type, (1, 10), "two ints or two bools"),
        ("return -true", Code::Type, (1, 9), "`-` takes"),
        ("return 1 < 2", Code::Type, (1, 8), "the result"),
        ("var a: float\nreturn 1", Code::Type, (1, 8), "no type"),
        ("var a: int\na switch 1: == \"x\": 1; default: 0;\nreturn a", Code::Type, (2, 13), "one type"),
        ("var a: int\na switch 1: == 1: true; default: 0;\nreturn a", Code::Type, (2, 19), "holds an int"),
        ("var a: int = a\nreturn a", Code::UnknownName, (1, 14), "not declared"),
        ("var a: int\nvar a: int\nreturn a", Code::NameTaken, (2, 5), "already"),
        ("var a: int", Code::Syntax, (1, 11), "no `return`"),
        ("return 1\nreturn 2", Code::Syntax, (2, 1), "`return`"),
        ("if true { return 1 }\nreturn 2", Code::Syntax, (1, 11), "`return`"),
        ("return 1\nvar a: int", Code::Syntax, (2, 1), "last"),
        ("var a: int\na switch 1: == 1: 2;\nreturn a", Code::Syntax, (3, 1), "default"),
        ("var a: int\nwhile a < 1 a = 1\nreturn a", Code::Syntax, (2, 1), "no `do`"),
        ("var a: int\nif a = 1 a = 2\nreturn a", Code::Syntax, (2, 6), "`=`"),
        ("var D6: int\nreturn 1", Code::Syntax, (1, 5), "a name"),
        ("do {\nreturn 1", Code::Syntax, (1, 4), "never closed"),
        ("return \"a", Code::Syntax, (1, 8), "closing quote"),
        ("return 4D6kh3", Code::Syntax, (1, 8), "4D6kh3"),
        ("return 1.5", Code::Syntax, (1, 8), "1.5"),
        ("return 0D6", Code::BadCount, (1, 8), "count"),
        ("return D0", Code::TooFewSides, (1, 8), "side"),
        ("return 9223372036854775808", Code::NumberTooLarge, (1, 8), "64 bits"),
    ];
    for (program, code, place, words) in cases {
        let error = refusal(program);
        let found = error.place().map(|place| (place.line(), place.column()));
        assert_eq!((error.code(), found), (code, Some(place)), "{program}\n{error}");
        assert!(error.message().contains(words), "{program}\n{error}");
    }
}

#[test]
fn nesting_stops_at_200_levels() {
    let programs = |n: usize| {
        [
            format!("return {}1{}", "(".repeat(n), ")".repeat(n)),
            format!("return {}1", "-".repeat(n)),
            format!("var a: int {} a = 1 return a", "if true ".repeat(n)),
            format!("var a: int {} a = 1 {} return a", "if true {".repeat(n), "}".repeat(n)),
            format!("var a: int {} a = 1 {} return a", "do ".repeat(n), "while false ".repeat(n)),
        ]
    };
    for program in programs(200) {
        assert_eq!(certain::<i64>(&program), 1.into());
    }
    for program in programs(201).into_iter().chain(programs(20_000)) {
        assert_eq!(refusal(&program).code(), Code::Limit);
    }
}

#[test]
fn long_sums_and_chains_of_else_are_not_nesting() {
    assert_eq!(certain::<i64>(&format!("return 0{}", "+1".repeat(20_000))), 20_000.into());
    let chain = format!("var a: int {} a = 2 return a", "if a > 0 a = 1 else ".repeat(2_000));
    assert_eq!(certain::<i64>(&chain), 2.into());
}
