use std::sync::Arc;

use serde_json::json;
use unicode_width::UnicodeWidthStr;

use super::*;
use crate::distribution::{Fraction, Odds, Outcome};
use crate::error::{Code, Error};
use crate::reply::{Role, Roll};
use crate::source::{Origin, Source, Span};
use crate::value::{Number, Value};

const FORMATS: [Format; 5] = [Format::Text, Format::Json, Format::Markdown, Format::Csv, Format::Svg];

fn odds(title: &str, chances: impl IntoIterator<Item = (Value, f64)>) -> Odds {
    let outcomes =
        chances.into_iter().map(|(value, chance)| Outcome { value, chance, exact: None }).collect();
    Odds { title: title.to_owned(), outcomes, ..Odds::default() }
}

fn dice(count: usize, sides: usize) -> Odds {
    let mut chances = vec![1.0];
    for _ in 0..count {
        let mut next = vec![0.0; chances.len() + sides - 1];
        for (at, chance) in chances.iter().enumerate() {
            next[at..at + sides].iter_mut().for_each(|sum| *sum += chance / sides as f64);
        }
        chances = next;
    }
    odds(&format!("{count}d{sides}"), (count as i64..).map(Value::from).zip(chances))
}

fn result(value: impl Into<Value>, text: Styled) -> Reply {
    Reply::Result(Roll { for_person: None, value: value.into(), text, thrown: Vec::new(), comment: None })
}

fn parsed(reply: &Reply) -> serde_json::Value {
    serde_json::from_str(&reply.render(Format::Json)).unwrap()
}

/// Every kind of reply, with `text` wherever a user can put it.
fn replies_holding(text: &str) -> Vec<Reply> {
    let source = Source::new(Origin::File(text.to_owned()), text);
    let table = Odds { remarks: vec![text.to_owned()], ..odds(text, [(1.into(), 0.5), (text.into(), 0.5)]) };
    vec![
        result(text, Styled::of(Role::Total, text)),
        Reply::message(Styled::of(Role::Text, text)),
        Reply::Error(Error::new(Code::Syntax, text).with_help(text).at(&source, Span::new(1, 3))),
        Reply::versus(vec![table.clone(), table.clone()]),
        Reply::Odds(table),
    ]
}

#[test]
fn the_working_is_marked_in_each_format() {
    let mut text = Styled::of(Role::Plain, "(6 + ");
    text.push(Role::Dropped, 1).plain(") * 2 = ").push(Role::Total, 12);
    let roll = result(12, text);
    assert_eq!(roll.to_string(), "(6 + ~1~) * 2 = 12");
    assert_eq!(roll.render(Format::Markdown), r"(6 + ~~1~~) \* 2 = **12**");
    assert_eq!(
        roll.render(Format::Json),
        r#"{"kind":"result","value":12,"text":"(6 + ~1~) * 2 = 12","dice":[]}"#
    );
    let colored = reply(&roll, &Options { format: Format::Text, color: true, width: 80 });
    assert_eq!(colored, "(6 + \x1b[2;9m~1~\x1b[0m) * 2 = \x1b[1m12\x1b[0m");
}

#[test]
fn json_gives_the_exact_value_where_floats_would_round() {
    let of = |text| parsed(&result(Number::parse(text).unwrap(), Styled::default()));
    assert_eq!((&of("0.5")["value"], of("0.5").get("value_exact")), (&json!(0.5), None));
    assert_eq!((&of("7/3")["value"], &of("7/3")["value_exact"]), (&json!(7.0 / 3.0), &json!("7/3")));
    let large = of("9223372036854775807");
    assert_eq!((&large["value"], &large["value_exact"]), (&json!(i64::MAX), &json!("9223372036854775807")));
}

#[test]
fn an_error_marks_its_place() {
    let source = Source::new(Origin::File("a.dice".into()), "var a: int\n\ta = 猫 + true\nreturn a");
    let error = Error::new(Code::Type, "wrong").with_help("mend it").at(&source, Span::new(22, 26));
    let expected =
        "error[S3]: wrong\n --> a.dice:2:10\n2 |  a = 猫 + true\n  |           ^^^^\nhelp: mend it";
    assert_eq!(Reply::Error(error).to_string(), expected);
}

#[test]
fn an_error_in_a_huge_line_or_outside_the_text_is_short() {
    let source = Source::new(Origin::Typed, "é".repeat(500_000));
    for span in [Span::new(0, 1_000_000), Span::new(500_001, 500_003), Span::new(2_000_000, 3_000_000)] {
        let text = Reply::Error(Error::new(Code::Syntax, "wrong").at(&source, span)).to_string();
        assert!(text.len() < 500 && text.contains('^'), "{text}");
    }
}

#[test]
fn control_characters_never_come_out_raw() {
    for reply in replies_holding("a\x1b[2J\x07\r\u{9b}\x7f\u{202e}\0z") {
        for format in FORMATS {
            let text = reply.render(format);
            assert!(!text.contains(terminal::is_unprintable), "{format:?}: {text:?}");
        }
    }
    assert_eq!(parsed(&result("\u{9b}\x1b", Styled::default()))["value"], "\u{9b}\x1b");
}

#[test]
fn text_is_not_markdown() {
    let message = |text| Reply::message(Styled::of(Role::Text, text)).render(Format::Markdown);
    assert_eq!(message("**a** _b_ `c` ||d|| <b> &lt;"), r"\*\*a\*\* \_b\_ \`c\` \|\|d\|\| \<b> \&lt;");
    assert_eq!(message("# a\n > b\n- c\n1. d\n1.5 - 2"), "\\# a\n \\> b\n\\- c\n1\\. d\n1.5 - 2");
    assert_eq!(message("[a](https://example.com)"), r"\[a\]\(https:\//example.com)");
    for reply in replies_holding("``````` @everyone <@1>") {
        let text = reply.render(Format::Markdown);
        assert!(!text.contains("@everyone") && !text.contains("@1"), "{text}");
        assert!(text.lines().all(|line| line == "```" || !line.contains("```")), "{text}");
    }
}

#[test]
fn text_is_not_svg_markup() {
    for reply in &replies_holding("</text><script>&")[3..] {
        let text = reply.render(Format::Svg);
        assert!(!text.contains("<script") && text.contains("&lt;script&gt;&amp;"), "{text}");
    }
}

#[test]
fn text_is_not_a_formula_or_a_date_in_csv() {
    let cases = [
        ("=1+1", "'=1+1"),
        ("@a", "'@a"),
        ("-1", "'-1"),
        ("\t=a", "\"'\t=a\""),
        ("1/2", "'1/2"),
        ("May 4", "'May 4"),
        ("true", "'true"),
        ("a;=b", "\"a;=b\""),
        ("say \"hi\"", "\"say \"\"hi\"\"\""),
        ("hit", "hit"),
    ];
    for (text, cell) in cases {
        let csv = Reply::Odds(odds("", [((-1).into(), 0.5), (text.into(), 0.5)])).render(Format::Csv);
        assert_eq!(csv, format!("value,chance,at_least,at_most\n-1,0.5,0.5,0.5\n{cell},0.5,,"));
    }
}

#[test]
fn a_table_has_chances_bars_and_statistics() {
    let expected = "\
2d2
value  chance  at least  at most
    2  25.00%   100.00%   25.00%  █████▌
    3  50.00%    75.00%   75.00%  ███████████
    4  25.00%    25.00%  100.00%  █████▌
mean 3  sd 0.7071  median 3  least 2
greatest 4";
    let options = Options { format: Format::Text, color: false, width: 46 };
    assert_eq!(reply(&Reply::Odds(dice(2, 2)), &options), expected);
}

#[test]
fn only_text_is_folded_and_binned() {
    let reply = Reply::Odds(dice(100, 6));
    let text = reply.to_string();
    assert!(text.lines().count() < 48 && text.contains("<= ") && text.contains(".."), "{text}");
    let chance =
        |line: &str| line.split_whitespace().find_map(|cell| cell.strip_suffix('%')?.parse::<f64>().ok());
    assert!((text.lines().filter_map(chance).sum::<f64>() - 100.0).abs() < 0.1, "{text}");
    assert_eq!(reply.render(Format::Csv).lines().count(), 502);
    assert_eq!(parsed(&reply)["outcomes"].as_array().unwrap().len(), 501);
}

#[test]
fn the_likeliest_of_many_texts_keep_their_rows() {
    let texts = (100..200).map(|n| (format!("t{n}").as_str().into(), if n == 199 { 0.505 } else { 0.005 }));
    let text = Reply::Odds(odds("", texts)).to_string();
    assert!(text.contains("t199         50.50%") && text.contains("(60 others)  30.00%"), "{text}");
}

#[test]
fn what_is_not_certain_or_impossible_never_looks_so() {
    let text = Reply::Odds(odds("", [(false.into(), 1.0), (true.into(), 7e-65)])).to_string();
    assert!(text.contains(">99.99%") && text.contains("7.0e-63%"), "{text}");
}

#[test]
fn exact_fractions_are_shown_and_summed_in_bins() {
    let mut table = dice(1, 100);
    let hundredth = Fraction { numerator: 1_u8.into(), denominator: Arc::new(100_u8.into()) };
    table.outcomes.iter_mut().for_each(|outcome| outcome.exact = Some(hundredth.clone()));
    let reply = Reply::Odds(table);
    assert!(reply.to_string().contains("6..10   5.00%   1/20"), "{reply}");
    assert!(reply.render(Format::Csv).lines().nth(1).unwrap().ends_with(", 1/100"));
}

#[test]
fn tables_fit_their_width() {
    let simulated = Odds { trials: Some(1000), ..dice(3, 6) };
    let mut replies = replies_holding(&"猫 word".repeat(100)).split_off(3);
    replies.push(Reply::versus((1..9).map(|count| dice(count, 20)).collect()));
    replies.extend([dice(100, 6), simulated, Odds::default()].map(Reply::Odds));
    for (table, width) in replies.iter().flat_map(|table| [40, 60, 80, 200].map(|width| (table, width))) {
        let text = reply(table, &Options { format: Format::Text, color: false, width });
        assert!(text.lines().all(|line| line.width() < width), "{width}:\n{text}");
    }
}

#[test]
fn a_simulation_gives_wilson_intervals() {
    let reply = Reply::Odds(Odds { trials: Some(100), ..dice(1, 2) });
    let json = parsed(&reply);
    assert_eq!(json["kind"], "simulation");
    assert!((json["outcomes"][0]["interval"][0].as_f64().unwrap() - 0.403_831_5).abs() < 1e-6);
    assert!(reply.to_string().contains("40.38..59.62%") && reply.to_string().contains("estimate"));
}

#[test]
fn a_comparison_says_who_wins() {
    let reply = Reply::versus(vec![dice(1, 4), dice(1, 2)]);
    assert!(reply.to_string().ends_with("A > B 62.50%  A = B 25.00%  A < B 12.50%"), "{reply}");
    assert_eq!(parsed(&reply)["greater"], 0.625);
}

#[test]
fn a_half_rounds_up_whatever_the_noise() {
    for chance in [0.03125, 0.03125 - 1e-17] {
        assert!(Reply::Odds(odds("", [(true.into(), chance)])).to_string().contains("3.13%"));
    }
}
