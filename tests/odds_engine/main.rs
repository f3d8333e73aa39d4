//! The odds of what is too large or too endless to check by listing every roll.

mod counts;
mod lists;
mod races;
mod refusals;
mod symmetry;

use rollsh::{Cancel, Code, Error, Mechanic, Odds, Reply, Session};

fn ask(script: &str, exact: &str) -> Result<Odds, Error> {
    let mut session = Session::in_memory();
    session.set("exact", exact).unwrap();
    session.set("timeout", "0").unwrap();
    match session.run(script).pop() {
        Some(Reply::Odds(odds)) => Ok(odds),
        Some(Reply::Error(error)) => Err(error),
        other => panic!("{script}: {other:?}"),
    }
}

fn floats(script: &str) -> Odds {
    ask(script, "off").unwrap_or_else(|error| panic!("{script}: {error}"))
}

fn exact(script: &str) -> Odds {
    ask(script, "on").unwrap_or_else(|error| panic!("{script}: {error}"))
}

fn fractions(script: &str) -> Vec<String> {
    let odds = exact(script);
    assert_eq!(odds.unexplored(), 0.0, "{script}");
    odds.outcomes()
        .iter()
        .map(|outcome| format!("{}: {}", outcome.value(), outcome.exact().unwrap()))
        .collect()
}

fn assert_close(found: f64, expected: f64, script: &str) {
    assert!((found - expected).abs() <= 1e-9 * expected.abs(), "{script}: {found} is not {expected}");
}

#[test]
fn floats_match_fractions_far_into_the_tails() {
    for script in [
        "odds 300d6",
        "odds 40d100",
        "odds 30d20 - 25d12 + 1d500",
        "odds 150d[1,1,2,9] + 120d6r1",
        "odds 70d[0,3,7]",
        "odds 25d20dl1",
        "odds 12d40ukh5",
        "odds 60d8kh40",
        "odds 200d4kl3",
        "odds 30d6dl5dh5",
        "odds {9d4+9d6+9d8}kh12",
        "odds (20d6)d4 - 50d3",
        "odds matches 40d6",
        "odds 80d6 > 30d20",
        "odds min(40d6, 40d8)",
        "odds do let x = 1; while $x > 0 and $x < 200 do let x = $x + 2 * (1d10 == 1) - 1 end; $x end",
    ] {
        let (floats, exact) = (floats(script), exact(script));
        assert_eq!((floats.outcomes().len(), floats.unexplored()), (exact.outcomes().len(), 0.0), "{script}");
        for (float, exact) in floats.outcomes().iter().zip(exact.outcomes()) {
            assert_eq!(float.value(), exact.value(), "{script}");
            assert_close(float.chance(), exact.chance(), script);
        }
    }
}

#[test]
fn outcomes_too_unlikely_for_a_float_are_still_listed() {
    let odds = floats("odds 1200d[0,2]");
    assert_eq!((odds.outcomes().len(), odds.chance(0)), (1201, 0.0));
}

/// Each pair takes two different ways through the engine.
#[test]
fn different_spellings_have_the_same_fractions() {
    for (one, other) in [
        ("12d4kh7", "do let p = 12d4; let n = 7 + 0 * 1d2; highest $n $p end"),
        ("9d[1,1,3,8]kl5", "do let p = 9d[1,1,3,8]; let n = 5 + 0 * 1d2; lowest $n $p end"),
        ("{2d3+2d4+1d6}kh3", "do let p = {2d3+2d4+1d6}kh5; let n = 3 + 0 * 1d2; highest $n $p end"),
        ("straight append 3d4 2d6", "do let a = 3d4; let b = 2d6; straight append $a $b end"),
        ("do 40d10; reroll 1; reroll 2; sum end", "reroll 2 reroll 1 40d10"),
        ("do 30d6; highest 3; reroll 1; sum end", "30d6kh3r1"),
        (
            "do let p = 3d4; let q = reroll 1 $p; $q - $p end",
            "3#do let d = 1d4; if $d == 1 then 1d4 - 1 else 0 end end",
        ),
        ("do let p = 40d10; count above 7 $p - count 1 $p end", "40d10cs>7cf1"),
        ("do let t = 0; repeat 20 let t = $t + 1d6; $t end", "20d6"),
        (
            "do let p = 30d10; if count above 7 $p < 5 then let p = reroll below 8 $p end; count above 7 $p end",
            "do let s = 30d10cs>7; if $s < 5 then $s + (30 - $s)d10cs>7 else $s end end",
        ),
        ("50#(1d6/2)", "50d6/2"),
        (
            "do let p = if 1d2 == 1 then sort 2d3 else 7/2 end; $p[-1] - $p[1] end",
            "(1d2 - 1) * abs(1d3 - 1d3)",
        ),
        ("5#(60/1d12)", "do let t = 0; repeat 5 let t = $t + 60/1d12; $t end"),
        (
            "sum highest 3 (1d6)d[-900, 1, 2, 70000]",
            "sum for x in highest 3 (1d6)d[-900, 1, 2, 70000] do $x end",
        ),
        (
            "sum draw 4 [-900, 1: 3, 2: 2, 70000: 2]",
            "sum for x in draw 4 [-900, 1: 3, 2: 2, 70000: 2] do $x + 0 * $x end",
        ),
        ("9d12", "do let t = 0; repeat 9 let t = $t + 1d12; $t end"),
        ("3d9 - 2d11", "do let a = sum 3d9; let b = sum 2d11; $a - $b end"),
        ("4d7ukh3", "do let p = 4d7u; let n = 3 + 0 * 1d2; highest $n $p end"),
        ("straight 4d8u", "do let p = 4d8u; straight append $p [] end"),
        ("do let n = 1d6; while 1d1 == 1 and $n < 6 do let n = 1d6 end; $n end", "6"),
    ] {
        assert_eq!(fractions(&format!("odds {one}")), fractions(&format!("odds {other}")), "{one}");
    }
}

#[test]
fn dice_that_all_differ_are_not_listed() {
    let lottery = exact("odds 6d49u");
    assert_eq!(lottery.outcomes()[0].exact().unwrap(), "1/13983816");
    assert_eq!(fractions("odds 6d49ucs<=6")[3], "3: 8815/499422");
}

#[test]
fn huge_dice_add_up() {
    assert_close(floats("odds 2d200000").chance(150_001), 150_000.0 / 4e10, "2d200000");
}

#[test]
fn a_loop_goes_on_where_its_last_report_left_it() {
    // The count is made to depend on the place, or the loop would be a race, which has no reports.
    let walk = "var at: int = 24  var steps: int
        do { at = at + 2 * D2 - 3  steps = steps + 1 + at / 100 } while at > 0 && at < 48  return steps";
    let mut reports = Vec::new();
    let odds = Mechanic::<i64>::parse(walk)
        .and_then(|walk| {
            walk.odds_with(&Cancel::new(), |news| reports.extend(news.found.map(Odds::unexplored)))
        })
        .unwrap();
    assert!(!reports.is_empty() && reports.is_sorted_by(|a, b| a > b), "{reports:?}");
    assert_close(odds.mean().unwrap(), 24.0 * 24.0, walk);
    assert_close(odds.chance(24), 0.5_f64.powi(23), walk);
}

#[test]
fn the_mean_of_many_outcomes_gathers_no_rounding() {
    assert!((floats("odds 1d300000 * 2").mean().unwrap() - 300_001.0).abs() < 1e-9);
}

#[test]
fn a_call_is_worked_out_once_for_all_levels_that_have_room_for_it() {
    let race = "define race(a, b) if $a == 0 then 0 elif $b == 0 then 1 \
        elif 1d2 == 1 then .race(max(0, $a - 1d3), $b) else .race($a, max(0, $b - 1d3)) end";
    assert_eq!(fractions(&format!("{race}\nodds .race(40, 40)")), ["0: 1/2", "1: 1/2"]);
    let chains = "define down(n) if $n == 0 then 1d2 else 0 + .down($n - 1) end
        define late(n) if $n == 0 then .down(1500) else 0 + .late($n - 1) end";
    assert_eq!(fractions(&format!("{chains}\nodds .down(1500) + .late(900)")).len(), 3);
    let error = ask(&format!("{chains}\nodds .down(1500) + .late(2600)"), "off").unwrap_err();
    assert_eq!(error.code(), Code::Limit);
}

#[test]
fn a_long_sum_is_no_trouble() {
    let script = format!("odds 1d2{}", " + 1d2".repeat(4_999));
    assert_close(floats(&script).mean().unwrap(), 7_500.0, "a long sum");
}

#[test]
fn endless_spaces_leave_less_than_epsilon() {
    for (script, mean) in [
        ("odds 1000d6!", 4200.0),
        ("odds 4d6!p", 16.0),
        ("odds 3d6r1!", 3.0 * (47.0 / 12.0 + 7.0 / 36.0 * 4.2)),
        ("odds 5d6!!>=5", 26.25),
        ("odds size 10d4!", 40.0 / 3.0),
        ("define tree if 1d6 == 6 then .tree + .tree else 1 end\nodds .tree", 1.25),
        ("odds do let n = 0; while 1d20 > 1 do let n = $n + 1 end; $n end", 19.0),
        (
            "odds do let x = 3; let n = 0; while $x > 0 do let x = $x + 2 * (1d4 == 1) - 1; let n = $n + 1 end; $n end",
            6.0,
        ),
    ] {
        let odds = floats(script);
        assert!(odds.unexplored() > 0.0 && odds.unexplored() < 1e-12, "{script}: {}", odds.unexplored());
        assert_close(odds.outcomes().iter().map(|outcome| outcome.chance()).sum(), 1.0, script);
        assert_close(odds.mean().unwrap(), mean, script);
    }
}

#[test]
fn what_is_cut_off_is_not_spread_over_the_rest() {
    let odds = exact("set epsilon 0.1\nodds 1d6!");
    assert_eq!(odds.outcomes()[0].exact().unwrap(), "1/6");
    let explored: f64 = odds.outcomes().iter().map(|outcome| outcome.chance()).sum();
    assert_close(explored + odds.unexplored(), 1.0, "1d6!");
    assert_close(floats("set epsilon 0.1\nodds 1d6!").chance(7), 1.0 / 36.0, "1d6!");
}

#[test]
fn finite_loops_and_recursion_leave_nothing_out() {
    let walk = "let x = 3; let rounds = 0
        while $x > 0 and $x < 8 do let rounds = $rounds + 1; let x = $x + 2 * 1d2 - 3 end; $x";
    assert_eq!(fractions(&format!("odds do {walk} end")), ["0: 5/8", "8: 3/8"]);
    assert_eq!(
        fractions("odds do let n = 0; while $n < 300 and 1d6 == 6 do let n = $n + 1 end; $n end").len(),
        301
    );
    let streak = "define streak(n) if $n > 0 and 1d6 == 6 then 1 + .streak($n - 1) else 0 end";
    assert_eq!(fractions(&format!("{streak}\nodds .streak(60)")).len(), 61);
}

#[test]
fn a_counter_may_turn_into_text_or_a_fraction() {
    let script =
        |step| format!("odds do let s = 0; let n = 0; while $n < 2 do let n = $n + 1; {step} end; $s end");
    let to_text = "if 1d2 == 1 then let s = $s + 1 else let s = $s + \"a\" end";
    assert_eq!(fractions(&script(to_text)), ["2: 1/4", "0a1: 1/4", "0aa: 1/4", "1a: 1/4"]);
    assert_eq!(fractions(&script("let s = $s + 1d2/2")), ["1: 1/4", "1.5: 1/2", "2: 1/4"]);
}

#[test]
fn overflow_beyond_the_cut_is_unexplored() {
    let odds = floats("odds do let x = 1; while 1d2 == 1 do let x = $x * 2 end; $x end");
    assert!(odds.chance(4) == 0.125 && odds.unexplored() < 1e-12);
}

#[test]
fn a_failure_is_reported_with_its_chance() {
    for (script, code, chance) in [
        ("odds 6/(1d6-1)", Code::Arithmetic, "16.67%"),
        ("odds 3#(1/(1d2-1))", Code::Arithmetic, "87.5%"),
        ("odds 1/(100d6-100)", Code::Arithmetic, "1.53e-76%"),
        ("odds 20d6 * 76861433640456466", Code::Arithmetic, "2.74e-14%"),
        ("odds max((1d2-1)d6)", Code::Calculation, "50%"),
        ("odds do let x = 1d4; while $x == 1 do 0 end end", Code::NeverStops, "25%"),
        (
            "odds do let x = 1d4; let n = 0; while $x == 1 do let n = $n + 1 end; $n end",
            Code::NeverStops,
            "25%",
        ),
        ("odds do let x = 1d5 - 1; while $x > 0 do let x = $x + 1d6 end; $x end", Code::NeverStops, "80%"),
        ("define again .again\nodds if 1d2 == 1 then .again end", Code::Limit, "50%"),
    ] {
        let error = ask(script, "off").expect_err(script);
        assert_eq!(error.code(), code, "{script}: {error}");
        assert!(error.message().ends_with(&format!(" {chance}")), "{script}: {error}");
    }
}

#[test]
fn saving_to_a_counter_fails_where_rolling_would() {
    assert_eq!(fractions("counter hp 5; odds do save persist hp 1d2 + 3; $hp -= 9; $hp end"), ["0: 1"]);
    let error = ask("counter hp 5; odds do save persist hp 1d10; $hp end", "off").unwrap_err();
    assert!(error.message().ends_with("from 0 to 5, with a chance of 50%"), "{error}");
    assert_eq!(
        ask("counter hp 5; simulate 9 do save persist hp 9 end", "off").unwrap_err().code(),
        error.code()
    );
    let error = ask("deck bag [1, 2]; odds do save persist bag 1d2; $bag end", "off").unwrap_err();
    assert_eq!(error.code(), Code::NameTaken);
}

#[test]
fn a_chain_that_is_too_long_to_keep_whole_has_the_same_odds() {
    let onward = "odds do let n = 0; while $n < 320000 do let n = $n + 1d2 end; $n end";
    assert_close(floats(onward).chance(320_000), 2.0 / 3.0, onward);
    // This one comes back to states that it has dropped.
    let laps = "odds do let n = 0; let is_odd = false
        while $n < 160000 do
          let n = $n + 1
          if $n == 160000 and 1d1000000 == 1 then let n = 0; let is_odd = not $is_odd end
        end
        $is_odd end";
    assert_close(floats(laps).chance(true), 1.0 / 1_000_001.0, laps);
}

/// Each program is too large to be answered by listing. Its twin asks the same in a way that is simple to calculate.
#[test]
fn names_that_are_read_several_times_keep_their_odds() {
    let six = "let a = 1d20; let b = 1d20; let c = 1d20; let d = 1d20; let e = 1d20; let f = 1d20;";
    let (all, sum) = ("$a, $b, $c, $d, $e, $f", "$a + $b + $c + $d + $e + $f");
    for (program, twin) in [
        (format!("{six} max({all}) - min({all})"), "let p = 6d20; max($p) - min($p)"),
        (format!("{six} let total = {sum}; let best = max({all}); $total - $best"), "6d20dh1"),
        (
            format!("{six} {} > 30 and max({all}) > 13", sum.replace(" +", " // 2 +") + " // 2"),
            "let p = 6d[0, 1..9: 2, 10]; sum $p > 30 and max($p) > 6",
        ),
        (
            format!(
                "{six} {} {} > 30 and max({all}) > 13",
                ["a", "b", "c", "d", "e", "f"]
                    .map(|name| format!("let half_{name} = ${name} // 2;"))
                    .concat(),
                sum.replace('$', "$half_")
            ),
            "let p = 6d[0, 1..9: 2, 10]; sum $p > 30 and max($p) > 6",
        ),
        ("20d6; 20d8; swap; reroll 1; sum highest 3".to_owned(), "20d6ro1kh3"),
        ("20d6; 20d8; 20d4; pop; let a = pop; reroll 1; sum + sum $a".to_owned(), "20d6ro1 + 20d8"),
        ("let p = 15d10; let n = 0; for x in $p do $n += $x end; $n - max($p)".to_owned(), "15d10dh1"),
        (format!("{six} given max({all}) >= 15; {sum}"), "let p = 6d20; given max($p) >= 15; sum $p"),
        (
            format!(
                "{six} let r = {{a: $a, b: $b, c: $c, d: $d, e: $e, f: $f}}; {}",
                sum.replace('$', "$r.")
            ),
            "6d20",
        ),
        (
            "let p = 15d10; let again = reroll below 2 $p; sum $again - count 1 $p".to_owned(),
            "sum repeat 15 do let x = 1d10; if $x == 1 then 1d10 - 1 else $x end end",
        ),
        (
            "let p = 15d10; let n = 0; for x in $p do $n += $x // 8 end; $n - count 1 $p".to_owned(),
            "15d10cs>=8cf1",
        ),
        (
            "let n = 0; for card in draw 7 $cards.standard do if $card.rank > 10 then $n += 1 end end; $n"
                .to_owned(),
            "sum draw 7 [1: 16, 0: 36]",
        ),
    ] {
        assert_eq!(fractions(&format!("odds do {program} end")), fractions(&format!("odds do {twin} end")));
    }
}

#[test]
fn a_text_that_arrives_by_way_of_many_names_is_still_joined_in_order() {
    let (start, passing): (String, String) =
        (0..40).map(|n| (format!("let n{n} = 0; "), format!("let n{n} = $n{}; ", n + 1))).unzip();
    let script = format!(
        "odds do {start} let n40 = \"x\"; for i in 1..40 do {passing} end
         let a = 1d1; let b = 2d1; let c = 3d1; max($a, $b, $c) + ($n0 + $c + $b + $a) end"
    );
    assert_eq!(fractions(&script), ["3x321: 1"]);
}

#[test]
fn poker_hands_come_in_their_known_numbers() {
    let odds = floats(
        r#"odds do
            let hand = draw 5 $cards.standard
            let suits = for card in $hand do $card.suit end
            let ranks = for card in $hand do $card.rank end
            if matches $suits == 5 and straight $ranks == 5 then "straight flush"
            elif matches $suits == 5 then "flush"
            elif straight $ranks == 5 then "straight"
            else matches $ranks * 10 + size unique $ranks end
        end"#,
    );
    // Aces are only high here, so nine ranks can start a straight.
    let named = [("straight flush", 9 * 4), ("flush", 5148 - 9 * 4), ("straight", 9 * 1024 - 9 * 4)];
    let sets = [(42, 624), (32, 3744), (33, 54_912), (23, 123_552), (24, 1_098_240)];
    let named = named.map(|(name, hands)| (odds.chance(name), hands));
    for (chance, hands) in named.into_iter().chain(sets.map(|(kind, hands)| (odds.chance(kind), hands))) {
        assert_close(chance, f64::from(hands) / 2_598_960.0, "poker");
    }
}

#[test]
fn a_large_hand_is_sorted_sliced_and_read_by_its_fields() {
    let hand = "let h = draw 9 $cards.standard;";
    let suits = "for card in $h do $card.suit end";
    for (program, twin) in [
        ("(sort by rank desc draw 4 $cards.standard)[2].rank".to_owned(), "(sort desc draw 4 [2..14: 4])[2]"),
        (
            format!(
                "{hand} let n = 0; for card in $h do if $card.rank == 14 then $n += 1 end end; $n + 0 * matches {suits}"
            ),
            "count 1 draw 9 [1: 4, 0: 48]",
        ),
        (
            format!(r#"{hand} min(for s in ["clubs", "hearts"] do count $s ({suits}) end)"#),
            "let h = draw 9 [1..4: 13]; min(count 1 $h, count 2 $h)",
        ),
        (
            "let p = 12d10; let top = 0; for x in $p do let top = max($top, $x // 4) end; $top + sum $p"
                .to_owned(),
            "let p = 12d10; max($p) // 4 + sum $p",
        ),
        (
            "let d = shuffle [1: 24, 0: 36]; sum $d[1..7] * 100 + sum $d[1..10]".to_owned(),
            "let first = sum draw 7 [1: 24, 0: 36]; $first * 101 + sum draw 3 [1: 24 - $first, 0: 29 + $first]",
        ),
        (
            "let a = sort desc 7d10; let b = sort desc 7d10; sum for i in 1..7 do $a[$i] > $b[$i] end"
                .to_owned(),
            "beats 7d10 7d10",
        ),
        ("let p = 10d8; sum highest 2 $p[1..4] - max($p[5..10])".to_owned(), "4d8kh2 - 6d8kh1"),
    ] {
        assert_eq!(fractions(&format!("odds do {program} end")), fractions(&format!("odds do {twin} end")));
    }
    let again = "define again(p, n) if $n == 0 then sum $p else .again(reroll 1 $p, $n - 1) end";
    assert_eq!(fractions(&format!("{again}\nodds .again(30d6, 2)")), fractions("odds 30d6ro1ro1"));
}
