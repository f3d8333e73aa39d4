//! Properties of the notation, on seeded random rolls.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rollsh::{Code, Reply, Roll, Session};

fn config() -> Config {
    Config { cases: 300, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

fn reply(text: &str, seed: u64) -> Option<Reply> {
    let mut session = Session::in_memory();
    session.set("seed", &seed.to_string()).unwrap();
    session.run(text).pop()
}

fn roll(text: &str, seed: u64) -> Roll {
    match reply(text, seed) {
        Some(Reply::Result(roll)) => roll,
        other => panic!("{text}: {other:?}"),
    }
}

fn total(roll: &Roll) -> i64 {
    roll.value().to_number().unwrap().to_integer().unwrap()
}

fn term(modifiers: &'static [&'static str]) -> impl Strategy<Value = String> {
    let modifiers = prop::collection::vec(prop::sample::select(modifiers), 0..3);
    (3..7, 6..13, modifiers)
        .prop_map(|(count, sides, modifiers)| format!("{count}d{sides}{}", modifiers.concat()))
}

const ANY: &[&str] =
    &["kh2", "kl2", "dl1", "dh1", "!6", "!o6", "!!6", "!p", "r1", "ro<3", "rr2", "min2", "max5", "sa"];

/// Operands and operators by turns.
fn arithmetic() -> impl Strategy<Value = Vec<String>> {
    let operand = || prop_oneof![term(ANY), (1..9).prop_map(|number: i32| number.to_string())];
    let link = (
        prop::sample::select(&["+", "-", "*", "/", "//"][..]),
        (1..9).prop_map(|number: i32| number.to_string()),
    );
    let added = (prop::sample::select(&["+", "-", "*"][..]), operand());
    (term(ANY), prop::collection::vec(prop_oneof![link, added], 0..4)).prop_map(|(first, links)| {
        [first]
            .into_iter()
            .chain(links.into_iter().flat_map(|(sign, operand)| [sign.to_owned(), operand]))
            .collect()
    })
}

/// A working as plain arithmetic: kinds and signs go, and what is struck out counts as 0.
fn as_arithmetic(working: &str) -> String {
    let unstruck: Vec<_> = working.split('~').step_by(2).collect();
    let words = unstruck.join("0").replace('!', "");
    words.split(' ').map(|word| if word.ends_with(':') { "(" } else { word }).collect::<Vec<_>>().join(" ")
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn a_total_lies_within_its_bounds(
        count in 2i64..9, sides in 3i64..21, kept in 1i64..3, bonus in -5i64..6, seed: u64,
        modifier in prop::sample::select(&["", "r1", "rr1", "ro>2", "min2", "max2", "sd"][..]),
    ) {
        let found = total(&roll(&format!("r {count}d{sides}{modifier}kh{kept} + {bonus}"), seed));
        prop_assert!((kept + bonus..=kept * sides + bonus).contains(&found));
    }

    #[test]
    fn the_working_adds_up_to_the_value(words in arithmetic(), seed: u64) {
        let rolled = roll(&format!("r {}", words.join(" ")), seed);
        let line = Reply::Result(rolled.clone()).to_string();
        let (working, shown) = line.rsplit_once(" = ").unwrap();
        let value = rolled.value().to_number().unwrap();
        prop_assert_eq!(shown, value.to_string());
        prop_assert_eq!(roll(&as_arithmetic(working), 0).value().to_number().unwrap(), value, "{}", line);
    }

    #[test]
    fn the_kept_dice_add_up_to_the_value(term in term(ANY), seed: u64) {
        let rolled = roll(&term, seed);
        let kept = rolled.dice().filter(|die| die.is_kept()).map(|die| die.face().to_number().unwrap().numerator());
        prop_assert_eq!(kept.sum::<i64>(), total(&rolled));
    }

    #[test]
    fn ties_never_change_how_many_are_kept(count in 4usize..30, named in 1usize..5, form in 0usize..4, seed: u64) {
        let rolled = roll(&format!("{count}d2{}{named}", ["kh", "kl", "dh", "dl"][form]), seed);
        let kept = rolled.dice().filter(|die| die.is_kept()).count();
        prop_assert_eq!(kept, if form < 2 { named } else { count - named });
        for face in [1, 2] {
            // Among equal dice, the later ones go.
            let fates = rolled.dice().filter(|die| *die.face() == face.into()).map(|die| !die.is_kept());
            prop_assert!(fates.is_sorted());
        }
    }

    #[test]
    fn spacing_and_case_change_nothing(
        words in arithmetic(), seed: u64,
        spaces in prop::collection::vec(prop::sample::select(&["", " ", "  ", "\t", "\u{a0}", "\u{200b}", "\u{3000}"][..]), 8),
    ) {
        let typed: String = words.iter().zip(&spaces).map(|(word, space)| word.to_uppercase().replace('-', "−") + space).collect();
        // In `2d6+3 * 2`, the spaces group the terms one way and precedence the other.
        let touches = |at: usize| spaces[at - 1..=at].iter().all(|space| ["", "\u{200b}"].contains(space));
        let misleads = |at: usize| {
            ["+", "-"].contains(&&*words[at]) && touches(at) && words[at + 2].starts_with(['*', '/']) && !touches(at + 2)
        };
        match reply(&format!("ROLL {typed}"), seed).unwrap() {
            Reply::Error(error) => {
                prop_assert_eq!(error.code(), Code::Ambiguous, "{}", typed);
                prop_assert!((1..words.len().saturating_sub(2)).any(misleads), "{}", typed);
            }
            rolled => {
                let spaced = roll(&format!("r {}", words.join(" ")), seed);
                prop_assert_eq!(rolled.to_string(), Reply::Result(spaced).to_string());
            }
        }
    }
}
