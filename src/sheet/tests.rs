use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use super::{Character, Rules, Template};
use crate::budget::Budget;
use crate::random::DieSource;
use crate::reply::Reply;

struct Scripted(std::vec::IntoIter<u64>);

impl DieSource for Scripted {
    fn roll(&mut self, _: u64) -> Option<u64> {
        self.0.next()
    }
}

/// A character with Might 12 and the given further fields, who will roll `faces`.
fn hero(fields: &str, faces: &[u64]) -> Character {
    let json = format!(r#"{{"statistics": {{"Might": {{"min": 1, "max": 20}}}}, {fields}}}"#);
    let mut hero = Template::parse(&json).unwrap().character([("might", 12)]).unwrap();
    hero.use_dice(Scripted(Vec::from(faces).into_iter()));
    hero
}

fn refusals(json: &str) -> Vec<String> {
    let problems = Template::verify(json).unwrap().into_iter();
    problems.filter(|problem| !problem.is_warning()).map(|problem| problem.to_string()).collect()
}

#[test]
fn each_fault_is_reported_at_its_path() {
    for (json, path, cause) in [
        ("", "it is empty", ""),
        ("[]", "a template is a JSON object", "array"),
        ("{\"total\": }", "it is not valid JSON", "line 1 column 11"),
        ("{“total”: 1}", "it is not valid JSON", "curly quote (U+201C)"),
        ("{\"total”: 1,\n\"diceType\": \"1d6\"}", "it is not valid JSON", "curly quote (U+201D)"),
        ("{\n\u{a0}\"total\": 1}", "it is not valid JSON", "non-breaking space"),
        (r#"{"statistiques": [], "diceType": "1d20"}"#, "statistiques:", "older"),
        (r#"{"statistics": [{"name": "Might"}]}"#, "statistics:", "array"),
        (r#"{"name": "a package"}"#, "name:", "no key of a template"),
        (r#"{"total": 1, "total": 2}"#, "total:", "twice"),
        (r#"{"total": "many"}"#, "total:", "whole number"),
        (r#"{"total": 1e30}"#, "total:", "64 bits"),
        (r#"{"charName": 3}"#, "charName:", "true or false"),
        (r#"{"statistics": {"Or": {}, "ôr": {}}}"#, "statistics.ôr:", "same name"),
        (r#"{"statistics": {"d6": {}}}"#, "statistics.d6:", "die"),
        (r#"{"statistics": {"A": {"min": 1.5}}}"#, "statistics.A.min:", "1.5"),
        (r#"{"statistics": {"A": {"combinaison": "1d6"}}}"#, "statistics.A.combinaison:", "dice"),
        (
            r#"{"statistics": {"A": {"combinaison": "b"}, "B": {"combinaison": "a"}}, "diceType": "1d$"}"#,
            "statistics.A.combinaison:",
            "A → B → A",
        ),
        (
            r#"{"statistics": {"A": {"min": 1, "max": 9}, "B": {"min": 1, "max": 9}}, "diceType": "1d(a-b+8)"}"#,
            "diceType:",
            "A = 1, B = 9",
        ),
        (r#"{"statistics": {"A": {"min": 1, "max": 9}}, "diceType": "6/($-4)"}"#, "diceType:", "A = 4"),
        (r#"{"statistics": {"Might": {}}, "damage": {"Hit": "1d6+mihgt"}}"#, "damage.Hit:", "`might`"),
        (
            r#"{"statistics": {"Might": {}}, "damage": {"Hit (Mihgt)": "1d6+$"}}"#,
            "damage.Hit (Mihgt):",
            "`$`",
        ),
        (r#"{"statistics": {"A": {}}, "damage": {"Hit": "{{sqrt(a)}}"}}"#, "damage.Hit:", "irrational"),
        (r#"{"customCritical": {"x": {"sign": "~", "value": 1}}}"#, "customCritical.x.sign:", "<="),
        (r#"{"customCritical": {"x": {"sign": "="}}}"#, "customCritical.x.value:", "missing"),
    ] {
        let found = refusals(json);
        assert!(
            matches!(&found[..], [only] if only.starts_with(path) && only.contains(cause)),
            "{json}: {found:?}"
        );
    }
}

#[test]
fn formulas_are_tried_only_on_characters_that_can_exist() {
    let json = r#"{"statistics": {"A": {"min": 1, "max": 9}, "B": {"min": 1, "max": 9}},
                   "total": 10, "damage": {"Hit": "1d(11-a-b)"}}"#;
    assert_eq!(refusals(json), [""; 0]);
}

#[test]
fn unknown_keys_only_warn() {
    let problems = Template::verify(r#"{"$schema": "x", "diceType": "1d6", "damages": {}}"#).unwrap();
    let problems: Vec<_> = problems.iter().map(ToString::to_string).collect();
    assert_eq!(problems, ["warning: damages: unknown key, ignored; did you mean `damage`?"]);
}

#[test]
fn what_does_less_than_it_seems_to_gets_a_warning() {
    for (json, path) in [
        (r#"{"diceType": "1d20", "critical": {"success": 20}}"#, "critical"),
        (r#"{"damage": {"Hit": "4d6r<3"}}"#, "damage.Hit"),
        (r#"{"damage": {"Hit": "1d20{cs:>18}"}}"#, "damage.Hit"),
        (r#"{"statistics": {"A": {"max": 5, "default": 9}}}"#, "statistics.A.default"),
    ] {
        let problems = Template::verify(json).unwrap();
        assert!(matches!(&problems[..], [only] if only.is_warning() && only.path() == path), "{problems:?}");
    }
}

#[test]
fn a_template_that_outruns_the_steps_is_accepted_with_a_warning() {
    let json = r#"{"statistics": {"A": {"min": 1, "max": 90}}, "damage": {"Hit": "1d6+a"}}"#;
    let (_, problems) = Rules::examined(json, &mut Budget::default().with_step_limit(1_000)).unwrap();
    assert!(
        matches!(&problems.0[..], [only] if only.is_warning() && only.message().contains("tried on only"))
    );
}

#[test]
fn a_flood_of_problems_is_counted() {
    let damage: serde_json::Map<_, _> = (0..400).map(|n| (format!("roll {n}"), json!("1d0"))).collect();
    let error = Template::parse(&json!({ "damage": damage }).to_string()).unwrap_err();
    assert!(error.message().len() < 2_000 && error.message().contains("400 problems"), "{error}");
}

#[test]
fn a_template_over_the_size_limit_is_refused() {
    let refusals = refusals(&format!("{{}}{}", " ".repeat(crate::limits::FILE_BYTES)));
    assert!(matches!(&refusals[..], [only] if only.contains("limit of 16 MiB")), "{refusals:?}");
}

#[test]
fn formulas_too_long_to_try_are_refused_unread() {
    let long = "1+".repeat(300_000) + "1";
    let template = json!({
        "statistics": { "a": { "combinaison": long }, "b": { "combinaison": long } },
        "diceType": long,
        "customCritical": { "c": { "sign": "==", "value": long }, "d": { "sign": "==", "value": long } },
        "damage": { "e": long, "f": long },
    });
    let refusals = refusals(&template.to_string());
    assert!(matches!(&refusals[..], [only] if only.contains("limit of 4 MiB")), "{refusals:?}");
}

#[test]
fn statistics_are_bound_by_their_longest_whole_name() {
    let names =
        ["Con", "Constitution", "Or", "Sang-froid", "Sang", "Froid", "Max", "Éducation", "Vol d'oiseau"];
    let statistics: serde_json::Map<_, _> = names.iter().map(|&name| (name.into(), json!({}))).collect();
    let template = Template::parse(&json!({ "statistics": statistics }).to_string()).unwrap();
    let mut hero = template.character(names.into_iter().zip([-3, 14, 7, 100, 20, 5, 9, 1, 4])).unwrap();
    for (formula, value) in [
        ("constitution - con", 17),
        ("con^2", 9),
        ("floor(or/2)", 3),
        ("sang-froid", 100),
        ("sang - froid", 15),
        ("max(max, $OR)", 9),
        ("3déducation + 2d$education", 5),
        ("vol d’oiseau + vol_d_oiseau", 8),
        ("{{or > 5 ? sqrt(max) : 0}} + {{floor(sqrt(or))}}", 5),
    ] {
        assert_eq!(hero.evaluate(formula).unwrap().value(), &value.into(), "{formula}");
    }
}

#[test]
fn dice_keep_the_meanings_of_the_bot() {
    for (formula, faces, value) in [
        ("1d6r1", &[1, 1, 4][..], 4.into()),
        ("{2d6cs>=5}", &[6, 2], 8.into()),
        ("2d6cs>=5", &[6, 2], "success".into()),
        ("2d6kh1!", &[6, 2, 3], 6.into()),
        ("{4d6>3}", &[4, 3, 6, 1], 2.into()),
        ("1d20!=might", &[12], "failure".into()),
        ("{2d6!=5}", &[5, 2, 6], 13.into()),
        ("{2d6!!=5}", &[5, 1, 2], 8.into()),
        ("{1d20+5!=10}", &[5], "failure".into()),
        ("1d6+(might-19)%3", &[5], 4.into()),
        ("1d6+{{(might-19)%3}}", &[5], 7.into()),
        ("1d6==(might-19)%3", &[2], "success".into()),
        ("{{might/6}}d6 + mightd1", &[2, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1], 17.into()),
        ("{1d3,1d6}>2", &[3, 2], 1.into()),
        ("{1d20+5>10}", &[6], "success".into()),
        ("4d6kh3kl2", &[1, 2, 6, 3], 2.into()),
        ("4d6kh3dl1", &[5, 4, 1, 4], 13.into()),
        ("2d6r<3", &[1, 2, 4], "failure".into()),
        ("{2d6r<3}", &[2, 5, 4], 9.into()),
        ("2d6r<3>=9", &[2, 5, 4], "success".into()),
        ("{cs:<2}1d20<=1", &[1], "critical success".into()),
        ("{cs:≤2}1d20≤2", &[2], "critical success".into()),
        ("{2*3+2d6}kh1", &[2, 5], 11.into()),
        ("1d20+5>=9{*cf:<5}", &[4], "critical failure".into()),
        ("1d20>10>15", &[12], "failure".into()),
        ("2d6!!p", &[6, 2, 3], 10.into()),
        ("2d6s + (5/2)d(might/5)", &[6, 2, 2, 1], 11.into()),
        ("{2d6+1}kh1", &[2, 5], 6.into()),
        ("{{might mod 5 + mod(7, 4) + round(2/3, 1) * 10}}", &[], 12.into()),
        ("might // 5 + 2 d 6 x 2", &[1, 2], 8.into()),
        ("1d6r1! × 1,000", &[1, 6, 2], 8_000.into()),
        ("1d6r=1+{{might}}>=14", &[1, 2], "success".into()),
        ("1d6;&*2;&+1", &[4], 5.into()),
    ] {
        assert_eq!(hero(r#""total": 0"#, faces).evaluate(formula).unwrap().value(), &value, "{formula}");
    }
}

#[test]
fn a_bonus_always_helps() {
    for (check, face) in [
        ("1d20+$>=22", 8),
        ("1d20<=$", 14),
        ("1d20>=$", 10),
        ("1d20-$<=0", 14),
        ("1d20+{exp||0}>9", 8),
        ("1d20<=20-$", 10),
        ("1d20<=96/$", 10),
        ("1d20+$<=$+10", 12),
        ("1d20<=floor($/2)", 7),
    ] {
        let mut hero = hero(&format!(r#""diceType": "{check}""#), &[face; 3]);
        let verdicts = [2, 1, -2].map(|bonus| hero.check("might", bonus).unwrap().value().to_string());
        assert_eq!(verdicts, ["success", "failure", "failure"], "{check}");
    }
}

#[test]
fn only_the_first_dice_term_is_natural() {
    let fields = r#""diceType": "2d20kh1+1d4>=10", "critical": {"success": 20, "failure": 1}"#;
    let mut hero = hero(fields, &[1, 20, 1, 19, 3, 1, 1, 1, 4]);
    let verdicts = [0; 3].map(|bonus| hero.check("might", bonus).unwrap().value().to_string());
    assert_eq!(verdicts, ["critical success", "success", "critical failure"]);
}

#[test]
fn the_natural_value_is_found_wherever_the_dice_stand() {
    for (check, faces, working) in [
        ("$>=1d20", &[7][..], "12 = 12 >= (d20: 7) = 7"),
        ("{2d6>3}>=2", &[4, 3], "(d6: 4*, 3) = 1 >= 2"),
        ("{2d20}kh1>=9", &[7, 2], "{(d20: 7 + ~2~)} = 7 >= 9"),
    ] {
        let mut hero = hero(&format!(r#""diceType": "{check}", "critical": {{"success": 7}}"#), faces);
        assert_eq!(
            Reply::Result(hero.check("might", 0).unwrap()).to_string(),
            format!("{working}: critical success")
        );
    }
}

#[test]
fn a_repeat_has_a_verdict_each_time() {
    let roll = hero(r#""total": 0"#, &[3, 15]).evaluate("2#1d20>might").unwrap();
    assert_eq!(roll.text.as_str(), "1: (d20: 3) = 3 > 12: failure\n2: (d20: 15) = 15 > 12: success");
}

#[test]
fn rolls_get_only_the_criticals_meant_for_them() {
    let fields = r#""critical": {"success": 20},
        "customCritical": {
            "checks only": {"sign": ">", "value": "0"},
            "match": {"sign": "=", "value": "$", "onNaturalDice": true, "affectSkill": true}
        },
        "damage": {"Hit (Might)": "1d20+1>10", "Jump": "1d20>10", "Harm (Might)": "1d20"}"#;
    let mut hero = hero(fields, &[20, 12, 12, 12]);
    let values = ["hit", "hit", "jump", "harm"].map(|roll| hero.roll(roll).unwrap().value().to_string());
    assert_eq!(values, ["success", "match", "success", "12"]);
}

#[test]
fn a_random_statistic_reads_those_that_come_after_it() {
    let with_rank = |rank: &str| {
        let statistics = json!({
            "Gold": { "random": "10 * rank + bonus" }, "Rank": { "random": rank }, "Bonus": { "combinaison": "rank * 2" },
        });
        Template::parse(&json!({ "statistics": statistics }).to_string()).unwrap().random_character(Some(1))
    };
    assert_eq!(with_rank("3").unwrap().statistic("gold"), Some(36.into()));
    assert!(with_rank("gold").unwrap_err().message().contains("Gold → Rank → Gold"));
}

fn bound() -> impl Strategy<Value = Option<i64>> {
    prop_oneof![2 => Just(None), 8 => (-30..60_i64).prop_map(Some), 1 => any::<i64>().prop_map(Some)]
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn random_characters_meet_every_template_that_can_be_met(
        ends in prop::collection::vec((bound(), bound()), 1..6),
        total in prop_oneof![4 => 0..150_i64, 1 => 0..i64::MAX],
        is_exact: bool,
        seed: u64,
    ) {
        let sorted = |(a, b): (Option<i64>, Option<i64>)| if b.is_some() && b < a { (b, a) } else { (a, b) };
        let ends: Vec<_> = ends.into_iter().map(sorted).collect();
        let entry = |(n, (min, max)): (usize, &(_, _))| (format!("s{n}"), json!({ "min": min, "max": max }));
        let statistics: serde_json::Map<_, _> = ends.iter().enumerate().map(entry).collect();
        let json = json!({ "statistics": statistics, "total": total, "forceDistrib": is_exact }).to_string();

        let range = |&(min, max): &(Option<i64>, Option<i64>)| {
            i128::from(min.unwrap_or(i64::MIN))..=i128::from(max.filter(|&max| max != 0).unwrap_or(i64::MAX))
        };
        let ranges: Vec<_> = ends.iter().map(range).collect();
        let meets = |least: i128, most: i128| total == 0 || (least <= total.into() && (!is_exact || most >= total.into()));
        if meets(ranges.iter().map(|range| range.start()).sum(), ranges.iter().map(|range| range.end()).sum()) {
            let hero = Template::parse(&json).unwrap().random_character(Some(seed)).unwrap();
            let values: Vec<i128> = hero.statistics().map(|(_, value)| value.numerator().into()).collect();
            prop_assert!(values.iter().zip(&ranges).all(|(value, range)| range.contains(value)));
            prop_assert!(meets(values.iter().sum(), values.iter().sum()));
        } else {
            prop_assert!(refusals(&json)[0].starts_with("total: no character"));
        }
    }
}
