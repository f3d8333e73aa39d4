//! Every kind of table and chart, from real questions.

use unicode_width::UnicodeWidthStr;

use crate::distribution::View;
use crate::render::{Block, Options, blocks, reply};
use crate::reply::{Format, Reply};
use crate::session::Session;

const LONG: &str = "\"a very long name for one roll, 漢字 and all, that no column or legend has room for\"";

fn ask(text: &str) -> Reply {
    let answer = Session::in_memory().run(text).pop().unwrap();
    assert!(!answer.series().is_empty(), "{text}: {answer}");
    answer
}

/// With 1, 2 and 8 series, long names, gaps, fractions, and negative and huge values, in each view.
fn gallery() -> Vec<Reply> {
    let eight =
        |roll: &str| (1..=8).map(|n| roll.replace('N', &n.to_string())).collect::<Vec<_>>().join(" vs ");
    let questions = [
        "odds 7".to_owned(),
        "odds d[0, 24] vs 1d6 - 9".to_owned(),
        "odds d[0, 1, 1000000]".to_owned(),
        "odds 1d6 / 1d6".to_owned(),
        "odds 1d6 + 9000000000000000000".to_owned(),
        "odds d[-9000000000000000000, 0, 9000000000000000000]".to_owned(),
        "simulate 300 if 1d2 > 1 then d[1, 2, \"miss\"] else false end vs 1d6!".to_owned(),
        format!("odds {}", eight(&format!("Nd6 - 9 as {LONG}"))),
        format!("odds {}", eight("1d20 > N")),
        format!("odds {} for x in -3..3", eight(&format!("N * $x + 1d6 as {LONG}"))),
        format!("odds 1d6 > $n as {LONG} vs 1d6 - $n for n in 1..200"),
        format!("odds $w == \"axe\" for w in [\"axe\", {LONG}]"),
        format!("odds d[{LONG}, \"hit \" + 1d$n, 4] for n in 1..3"),
        "odds 1d20 + $a >= $b for a in 1..3, b in 1..30".to_owned(),
        "odds $a / 1000000 vs 7 * $b for a in [0.5, 2, 90], b in [1]".to_owned(),
        "simulate 50 1d6 + $n for n in [4]".to_owned(),
        "odds {hits: 1d30 - 9, banes: 1d20}".to_owned(),
        format!("odds {{a_long_name_for_one_field_of_the_record: d[{LONG}, \"b\"], luck: 1d2 > 1}}"),
        "odds {a: 1d4, b: 1d2 > 1, c: \"x\"} vs {a: 1d6}".to_owned(),
        "loop N over {1..9} { output Nd3 - 9 } output d{}".to_owned(),
    ];
    let in_each_view = |question: String| {
        let mut answer = ask(&question);
        [View::Chance, View::AtLeast, View::AtMost].map(|view| {
            answer.set_view(view);
            answer.clone()
        })
    };
    questions.into_iter().flat_map(in_each_view).collect()
}

/// The numbers that an attribute has in the elements with that tag.
fn attributes(svg: &str, tag: &str, name: &str) -> Vec<f64> {
    let elements = svg.lines().filter(|line| line.starts_with(&format!("<{tag} ")));
    elements
        .filter_map(|line| line.split_once(&format!(" {name}=\""))?.1.split('"').next()?.parse().ok())
        .collect()
}

#[test]
fn every_table_and_chart_fits_its_width() {
    for answer in gallery() {
        for width in [48, 60, 80, 200] {
            let text = reply(&answer, &Options { format: Format::Text, color: false, width });
            assert!(
                text.lines().all(|line| line.width() < width && !line.ends_with(' ')),
                "{width}:\n{text}"
            );
        }
    }
}

#[test]
fn every_svg_stays_on_its_sheet_and_passes_a_strict_policy() {
    for answer in gallery() {
        for width in [280, 360, 1280] {
            let svg = answer.inline_svg(width).unwrap();
            assert!(
                !["<style", " style=", "<script", "NaN", "inf"].iter().any(|it| svg.contains(it)),
                "{svg}"
            );
            assert!(svg.contains(r#"tabindex="0"><title>"#) && !svg.contains("#fff"), "{svg}");
            let height = attributes(&svg, "svg", "height")[0];
            for (tag, x, y) in [("text", "x", "y"), ("rect", "x", "y"), ("circle", "cx", "cy")] {
                assert!(attributes(&svg, tag, x).iter().all(|x| (0.0..=width.into()).contains(x)), "{svg}");
                assert!(attributes(&svg, tag, y).iter().all(|y| (0.0..=height).contains(y)), "{svg}");
            }
        }
    }
}

#[test]
fn a_web_page_gets_tables_without_bars_or_charts() {
    let outline = |text| {
        let describe = |block| match block {
            Block::Text(text) => text.as_str().to_owned(),
            Block::Table(columns) => {
                columns.iter().map(|it| it.heading.as_str()).collect::<Vec<_>>().join("|")
            }
        };
        blocks(&ask(text)).into_iter().map(describe).collect::<Vec<_>>()
    };
    assert_eq!(outline("odds 1d2 > 1"), ["1d2 > 1", "value|chance"]);
    assert_eq!(outline("odds 1d$n for n in 1..9"), ["1d$n\nThe mean, for each n.", "n|mean"]);
}

#[test]
fn an_axis_keeps_its_gaps() {
    let places = attributes(&ask("odds d[0, 24, 25]").render(Format::Svg), "rect", "x");
    let ratio = (places[1] - places[0]) / (places[2] - places[1]);
    assert!((ratio - 24.0).abs() < 0.1, "{places:?}");
}

#[test]
fn more_than_three_series_are_lines() {
    let lines = |text| ask(text).render(Format::Svg).matches("<polyline").count();
    assert_eq!((lines("odds d4 vs d6 vs d8"), lines("odds d4 vs d6 vs d8 vs d10")), (0, 4));
}

#[test]
fn the_bars_follow_the_view() {
    let svg = ask("set view atleast\nodds 1d4 vs 1d2").render(Format::Svg);
    assert!(svg.contains("<title>1d4, at least 2: 75.00%</title>"), "{svg}");
    let heights = attributes(&svg, "rect", "height");
    assert!((heights[1] / heights[0] - 0.75).abs() < 0.01, "{heights:?}");
}

#[test]
fn a_series_name_is_not_a_formula_or_markup() {
    let answer = ask("odds 1d2 + $n as \"=1+1\" vs $n as \"<b>, x\" vs 2d6 + $n for n in 1..2");
    assert!(answer.render(Format::Csv).starts_with("n,'=1+1,\"'<b>, x\",2d6 + $n\n1,2.5,1.0,8.0\n"));
    assert!(!answer.render(Format::Svg).contains("<b>"));
}

#[test]
fn a_remark_on_a_middle_row_of_a_sweep_is_shown() {
    let doubling = "do let t = 1; while 1d2 == 1 do let t = $t * $n end; $t end";
    let text = ask(&format!("set epsilon 1e-6\nodds {doubling} for n in [1, 2, 0]")).to_string();
    assert!(text.contains("At n = 2: ") && text.contains("infinite"), "{text}");
}
