//! Equal programs have equal odds, and cost about the same.
//!
//! Each generated question is written in several ways. `ROLL_SPELLING_SEEDS=100..200` tries other questions.

mod generate;

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use generate::Writer;
use rollsh::{Host, Reply, Session};

const SPELLINGS: u64 = 4;
/// No spelling may take more than this many times the steps of the quickest.
const FACTOR: u64 = 5;
/// Work is counted in looks at the interrupt, one every 4,096 steps. So few are within the noise of planning.
const FEW_LOOKS: u64 = 3;
/// A spelling that has taken this many looks has failed, and is stopped.
const MOST_LOOKS: u64 = 5_000;

/// Counts work in steps, which unlike time are the same on every run.
struct Counting(Arc<AtomicU64>);

impl Host for Counting {
    fn elapsed(&self) -> Duration {
        Duration::ZERO
    }

    fn fill_random(&self, _: &mut [u8]) -> io::Result<()> {
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        self.0.fetch_add(1, Ordering::Relaxed) > MOST_LOOKS
    }
}

/// The chance of each outcome, and the work that finding them took.
fn answer(question: &str) -> (Vec<(String, f64)>, u64) {
    answer_after("deck pack $cards.standard", question)
}

fn answer_after(definitions: &str, question: &str) -> (Vec<(String, f64)>, u64) {
    let looks = Arc::new(AtomicU64::new(0));
    let mut session = Session::with_host(Counting(looks.clone()));
    session.run(definitions);
    looks.store(0, Ordering::Relaxed);
    match session.run(&format!("odds do {question} end")).pop() {
        Some(Reply::Odds(odds)) => {
            let chances =
                odds.outcomes().iter().map(|outcome| (outcome.value().to_string(), outcome.chance()));
            (chances.collect(), looks.load(Ordering::Relaxed))
        }
        other => panic!("{question}: {other:?}"),
    }
}

fn agree(one: &[(String, f64)], other: &[(String, f64)]) -> bool {
    one.len() == other.len()
        && one.iter().zip(other).all(|(a, b)| a.0 == b.0 && (a.1 / b.1 - 1.0).abs() < 1e-9)
}

#[test]
fn equal_programs_have_equal_odds_and_like_costs() {
    let seeds = std::env::var("ROLL_SPELLING_SEEDS").unwrap_or_else(|_| "0..30".to_owned());
    let (first, last) = seeds.split_once("..").unwrap();
    let mut faults = Vec::new();
    for seed in first.parse::<u64>().unwrap()..last.parse().unwrap() {
        let write = |spelling| Writer::new(seed, seed * SPELLINGS + spelling).question();
        let mut answers: Vec<_> =
            (0..SPELLINGS).map(write).map(|question| (answer(&question), question)).collect();
        answers.sort_by_key(|((_, work), _)| *work);
        let ((expected, least), quickest) = &answers[0];
        for ((chances, work), question) in &answers[1..] {
            assert!(agree(chances, expected), "seed {seed}: these differ:\n{quickest}\n{question}");
            if *work > FACTOR * least.max(&FEW_LOOKS) {
                faults.push(format!("seed {seed}:\n{least:5} {quickest}\n{work:5} {question}"));
            }
        }
    }
    assert!(faults.is_empty(), "{} spellings cost too much:\n{}", faults.len(), faults.join("\n"));
}

/// Taken as it is written, the first of each pair has far too many states to end within [`MOST_LOOKS`].
#[test]
fn what_a_loop_has_passed_is_forgotten() {
    for (question, twin) in [
        (
            "let s = shuffle [1..75]; let n = 5; while count 1..5 $s[1..$n] < 5 do $n += 1 end; $n",
            "max(draw 5 [1..75])",
        ),
        (
            "let s = shuffle $cards.standard; let n = 2; while count 14 $s[1..$n].rank < 4 do $n += 1 end; $n",
            "max(draw 4 [1..52])",
        ),
        (
            "let p = shuffle [\"a\": 15, \"b\": 10]; min(for i in 1..25 do 2 * (count \"a\" $p[1..$i]) - $i end) > 0",
            "1d5 == 1",
        ),
        ("let s = shuffle [1..13: 4]; let n = 1; while $s[$n] < 11 do $n += 1 end; $s[$n]", "1d3 + 10"),
        (
            "let s = shuffle $cards.standard; let n = 1; while $s[1].rank != 14 do let s = $s[2..-1]; $n += 1 end; $n",
            "min(draw 4 [1..52])",
        ),
        ("let p = 20d12; let f = 1; while count $f $p > 0 do $f += 1 end; $f", "min(remove 20d12 [1..13])"),
        (
            "let p = sort append 12d20 [99]; let n = 1; while $p[$n] <= 2 * $n do $n += 1 end; $n",
            "let n = 1; let ok = true; for x in sort 12d20 do if $ok and $x <= 2 * $n then $n += 1 else let ok = false end end; $n",
        ),
        (
            "let p = sort 12d10; let i = 1; let k = 0
            while $i < 12 do if $p[$i] == $p[$i + 1] then $k += 1; $i += 2 else $i += 1 end end; $k",
            "sum for face, n in 12d10 do $n // 2 end",
        ),
        (
            "let p = 30d6; let i = 2; let k = 0
            while $i < 30 and $k < 9 do if $p[$i - 1] == $p[$i] then $k += 1 end; $i += 1 end; $k",
            "min(9, count 1 28d6)",
        ),
        (
            "let p = sort 8d20; max(for i in 1..7 do $p[$i + 1] - $p[$i] end)",
            "let last = 99; let gap = 0; for x in sort 8d20 do let gap = max($gap, $x - $last); let last = $x end; $gap",
        ),
        (
            "let p = 30d6; sum for i in 1..29 do $p[$i] + $p[$i + 1] >= 9 end",
            "let last = 1d6; let n = 0; for x in 29d6 do $n += $last + $x >= 9; let last = $x end; $n",
        ),
        (
            "let p = 30d6; max(for f in 2..6 do count $f $p + count 1 $p end)",
            "let p = 30d6; count 1 $p + matches drop 1 $p",
        ),
        (
            "let s = shuffle $cards.standard; min(for i in 1..52 do if $s[$i].rank >= 11 then $i else 99 end end)",
            "min(draw 16 [1..52])",
        ),
        (
            "let p = []; for s in [6, 6, 8, 8, 10, 10, 12, 20] do let x = 1d$s; if $x > 1 then let p = append $p $x end end; sum highest 2 $p",
            "sum highest 2 drop 1 {2d6+2d8+2d10+1d12+1d20}",
        ),
        (
            "let s = [1d2, 1d2, 1d2]; while $s[-3..-1] != [1, 1, 2] and $s[-3..-1] != [2, 1, 1] do $s += 1d2 end; $s[-1] == 2",
            "1d4 == 1",
        ),
        (
            "let h = 2d6; while $h[-1] != $h[-2] and size $h < 20 do let h = append $h 1d6 end; size $h",
            "let n = 2; while 1d6 != 1 and $n < 20 do $n += 1 end; $n",
        ),
    ] {
        assert!(agree(&answer(question).0, &answer(twin).0), "{question}");
    }
}

#[test]
fn a_for_over_a_range_costs_about_what_a_repeat_does() {
    let [(chances, work), (expected, least)] = ["for i in 1..5", "repeat 5"].map(|head| {
        let body = "$a += 1d6; $b += $a % 3 + 1d6; $c += $b % 3 + 1d6";
        answer(&format!("let a = 0; let b = 0; let c = 0; {head} do {body} end; $a * $b > $c * 10"))
    });
    assert!(agree(&chances, &expected) && work <= FACTOR * least, "{work} against {least}");
}

#[test]
fn rounds_with_a_break_cost_about_what_a_while_does() {
    let fight = "if 1d20 > 8 then $b -= 1d8 end; if $b <= 0 then break end
        if 1d20 > 10 then $a -= 1d10 end; if $a <= 0 then break end";
    let ask = |head| answer(&format!("let a = 30; let b = 30; {head} {fight} end; $a > 0"));
    let (expected, least) = ask("let n = 0; while $n < 500 do $n += 1;");
    for head in ["for round in 1..500 do", "repeat 500 do"] {
        let (chances, work) = ask(head);
        assert!(agree(&chances, &expected) && work <= 2 * least, "{head}: {work} against {least}");
    }
}

/// In the first, a life is capped at 0, since the loop would go on with less.
#[test]
fn a_capped_count_costs_no_more_than_one_that_ends_the_loop() {
    let [(chances, work), (expected, least)] = ["($a > 0) * ($b > 0)", "$a > 0 and $b > 0"].map(|goes_on| {
        let round = "if 1d20 > 8 then $b -= 1d8 end; if $b > 0 and 1d20 > 10 then $a -= 1d10 end";
        answer(&format!("let a = 60; let b = 60; while {goes_on} do {round} end; $a > 0"))
    });
    assert!(agree(&chances, &expected) && 2 * work <= 3 * least, "{work} against {least}");
}

#[test]
fn a_sum_over_faces_costs_about_what_one_over_counts_does() {
    let (expected, least) = answer("let p = 20d20; sum for f in 1..20 do $f * (count $f $p) ^ 2 end");
    for question in [
        "sum for f, n in 20d20 do $f * $n ^ 2 end",
        "let t = 0; for f, n in 20d20 do $t += $f * $n ^ 2 end; $t",
        "let p = 20d20; sum for f in 1..20 do let n = count $f $p; $f * $n * $n end",
    ] {
        let (chances, work) = answer(question);
        assert!(agree(&chances, &expected) && work <= FACTOR * least, "{question}: {work} against {least}");
    }
}

/// Each first question needs a rule of its own to end within [`MOST_LOOKS`].
#[test]
fn what_is_independent_is_not_multiplied_out() {
    for (question, twin) in [
        (
            "let a = 1d500; let b = 1d500; let c = 1d500; $a + $b + $c + $a * 1d2 + $b * 1d2 + $c * 1d2",
            "sum 3#(1d500 * (1d2 + 1))",
        ),
        (
            "let p = 10d12; max($p[1], $p[2], $p[3], $p[4], $p[5], $p[6], $p[7], $p[8], $p[9], $p[10]) -
            min($p[1], $p[2], $p[3], $p[4], $p[5], $p[6], $p[7], $p[8], $p[9], $p[-1])",
            "let p = 10d12; max($p) - min($p)",
        ),
        ("let p = 20d20; $p[1] + $p[3] + $p[5] + $p[7] + $p[9] + $p[11]", "6d20"),
        (
            "let p = 30d6; let q = reroll below 3 $p; sum $q - sum $p",
            "sum 30#(do let x = 1d6; if $x < 3 then 1d6 - $x else 0 end end)",
        ),
        ("let it = {a: 1d100, b: 1d100, c: 1d100, e: 1d100}; $it.a + $it.b + $it.c + $it.e", "4d100"),
        (
            "let a = 6d10; let b = 6d10; max(append [0] remove $b $a) > max(append [0] remove $a $b)",
            "let won = 0; for face, a, b in 6d10, 6d10 do if $a != $b then let won = $a - $b end end; $won > 0",
        ),
        ("let p = shuffle [1..400]; $p[1] < $p[2]", "1d2 == 1"),
        ("let c = [0: 12]; repeat 40 do $c[2d6] += 1 end; $c[8] > $c[7]", "let p = 40#2d6; count 8 $p > count 7 $p"),
        (
            "let hp = [12: 6]; let t = 0
            while max($hp) > 0 do for i in 1..6 do if $hp[$i] > 0 then $hp[$i] -= 1d8 end end; $t += 1 end; $t",
            "max(6#do let hp = 12; let t = 0; while $hp > 0 do $hp -= 1d8; $t += 1 end; $t end)",
        ),
    ] {
        assert!(agree(&answer(question).0, &answer(twin).0), "{question}");
    }
}

#[test]
fn a_sum_of_overlapping_terms_costs_about_what_its_loop_does() {
    let terms = Vec::from_iter((1..40).map(|i| format!("($p[{i}] < $p[{}])", i + 1)));
    let (chances, work) = answer(&format!("let p = 40d6; {}", terms.join(" + ")));
    let (expected, least) = answer("let p = 40d6; sum for i in 1..39 do $p[$i] < $p[$i + 1] end");
    assert!(agree(&chances, &expected) && work <= FACTOR * least, "{work} against {least}");
}

#[test]
fn damage_that_never_heals_costs_about_what_it_does_with_a_floor_written_out() {
    for damage in
        [".dnd.attack(5, 12, 1, 6, -2)", "(1d6 - 1)", "do let x = 1d8 - 3; if $x > 0 then $x else 0 end end"]
    {
        let [(chances, work), (expected, least)] =
            [format!("$hp[$i] -= {damage}"), format!("let hp[$i] = max(0, $hp[$i] - {damage})")].map(
                |blow| answer(&format!("let hp = [4: 3]; while max($hp) > 0 do let i = 1d3; {blow} end; $i")),
            );
        assert!(agree(&chances, &expected) && work <= FACTOR * least, "{damage}: {work} against {least}");
    }
}

#[test]
fn the_order_of_ranks_and_suits_makes_no_difference() {
    let test = "if $four then 7 elif $flush then 5 elif $run then 4 else 0 end";
    let (expected, least) = answer(&format!(
        "let h = draw 7 $pack; let flush = matches $h.suit >= 5; let ranks = $h.rank
        let four = matches $ranks == 4; let run = straight $ranks >= 5; {test}"
    ));
    let inline = test
        .replace("$four", "matches $h.rank == 4")
        .replace("$flush", "matches $h.suit >= 5")
        .replace("$run", "straight (for c in $h do $c.rank end) >= 5");
    for hand in ["draw 7 $pack", "append (draw 2 $pack) (draw 5 $pack)"] {
        let (chances, work) = answer(&format!("let h = {hand}; {inline}"));
        assert!(agree(&chances, &expected) && work <= FACTOR * least, "{hand}: {work} against {least}");
    }
}

/// Each first question has far too many states to end within [`MOST_LOOKS`], unless equal cases are seen to be so.
#[test]
fn what_plays_the_same_part_is_counted_once() {
    let pairs = "let n = 0; let i = 0; while $i < 6 + 0 * $n do $n += matches (draw 2 $pack).rank == 2; $i += 1 end; $n";
    for (question, twin) in [
        (
            "let seen = [0: 40]; let n = 0; repeat 12 do let b = 1d40; $n += $seen[$b]; let seen[$b] = 1 end; $n",
            "12 - size unique 12d40",
        ),
        ("count (draw 6 [1..49]) (draw 6 [1..49])", "count 1..6 (draw 6 [1..49])"),
        (
            "let mine = draw 10 [1..80]; let drawn = draw 20 [1..80]; sum for x in $mine do $x in $drawn end",
            "count 1..10 (draw 20 [1..80])",
        ),
        ("sum repeat 6 (matches (draw 2 $pack).rank == 2)", pairs),
        ("let n = 0; for player in 1..6 do $n += matches (draw 2 $pack).rank == 2 end; $n", pairs),
        (
            "let seen = []; let n = 0; repeat 7 do let b = 1d200; $n += $b in $seen; $seen += $b end; $n",
            "7 - size unique 7d200",
        ),
        (
            "let seen = []; let n = 0; let i = 0
            while $i < 7 do let b = 1d200; $n += $b in $seen; $seen += $b; $i += 1 end; $n",
            "7 - size unique 7d200",
        ),
        (
            "let p = 10d6; let n = 1; while count 6 $p < 10 and $n < 9 do
            let p = append (keep 6 $p) (10 - count 6 $p)d6; $n += 1 end; $n",
            "let p = 10d6; let n = 1; while count 6 $p < 10 and $n < 9 do let p = reroll below 6 $p; $n += 1 end; $n",
        ),
        (
            "let f = 100d2; max(for i in 1..96 do count 1 $f[$i..$i + 4] end) == 5",
            "let run = 0; let most = 0; for x in 100d2 do let run = ($run + 1) * ($x == 1); let most = max($most, $run) end; $most >= 5",
        ),
    ] {
        assert!(agree(&answer(question).0, &answer(twin).0), "{question}");
    }
}

/// The `if` reads the value so far, so there every state is taken by itself.
#[test]
fn a_greatest_or_least_value_so_far_is_not_multiplied_out() {
    let run = "let run = if $n > 0 then $run + 1 else 0 end";
    for (head, start, value) in [
        ("let p = 16d16; for f in 1..16 do let n = count $f $p", "0", "$f * $n"),
        ("let p = 16d16; for f in 1..16 do let n = count $f $p", "1d9", "$f * $n / 2 - 3"),
        (&format!("let p = 14d14; for f in 1..14 do let n = count $f $p; {run}"), "0", "$f * $n + $run"),
        ("for n in 10d20 do let run = ($run + $n) * ($n > 5)", "0", "$run"),
    ] {
        for (extreme, beats, sign) in [("max", ">", ""), ("min", "<", "-")] {
            let value = format!("{sign}({value})");
            let [(chances, work), (expected, most)] = [
                format!("{extreme}($b, {value})"),
                format!("if {value} {beats} $b then {value} else $b end"),
            ]
            .map(|next| answer(&format!("let b = {start}; let run = 0; {head}; let b = {next} end; $b")));
            assert!(agree(&chances, &expected), "{head}: {extreme} of {value}");
            assert!(2 * work <= most, "{head}: {extreme} of {value}: {work} against {most}");
        }
    }
}

#[test]
fn counts_in_a_condition_cost_no_more_than_named_ones() {
    let ask = |test: &dyn Fn(u32) -> String| {
        let cascade = (1..=6)
            .fold("0".to_owned(), |rest, face| format!("do {} then {face} else {rest} end end", test(face)));
        answer(&format!("let a = 16d6; let b = 16d6; {cascade}"))
    };
    let (chances, work) = ask(&|face| format!("if count {face} $a > count {face} $b"));
    let (expected, least) =
        ask(&|face| format!("let x = count {face} $a; let y = count {face} $b; if $x > $y"));
    assert!(agree(&chances, &expected) && work <= least, "{work} against {least}");
}

/// The second of each pair reads the option in both arms, so there every option is tried.
#[test]
fn options_that_a_test_rules_out_are_tried_once() {
    for (test, ruled_out) in
        [("sum $some == $total", "false"), ("size $some > 0 and sum $some == $total", "1d9 == 1")]
    {
        let [(chances, work), (expected, most)] = ["", "size $some < 0 or "].map(|also| {
            answer_after(
                &format!(
                    "define shut(tiles) if size $tiles == 0 then true else let total = sum 2d6
                    best some in subsets $tiles do if {test} then .shut(remove $some $tiles) else {also}{ruled_out} end end end"
                ),
                ".shut([1..8])",
            )
        });
        assert!(agree(&chances, &expected) && 2 * work <= most, "{test}: {work} against {most}");
    }
}

/// Each first question has to give the odds of its twin, in at most `factor` times the steps.
fn assert_like_twins(factor: u64, pairs: &[(&str, &str)]) {
    let definitions = "deck pack $cards.standard; deck numbers [1..60]
        define score(h) if matches $h.suit >= 5 then 2 elif matches $h.rank >= 3 then 1 else 0 end
        define rises(p) sum for i in 2..size $p do $p[$i] > $p[$i - 1] end";
    for (question, twin) in pairs {
        let [(chances, work), (expected, least)] = [question, twin].map(|it| answer_after(definitions, it));
        assert!(agree(&chances, &expected), "{question}");
        assert!(work <= factor * least.max(FEW_LOOKS), "{question}: {work} against {least}");
    }
}

#[test]
fn the_size_of_a_list_is_as_good_as_its_number() {
    let race = |last| {
        format!(
            "let p = [0: 4]; while max($p) < 30 do for i in 1..{last} do $p[$i] += 1d6 end end; $p[1] >= 30"
        )
    };
    let risk = |last| {
        format!("let a = sort desc 6d6; let b = sort desc 6d6; sum for i in 1..{last} do $a[$i] > $b[$i] end")
    };
    assert_like_twins(
        2,
        &[
            (".rises(12d8)", "let p = 12d8; sum for i in 2..12 do $p[$i] > $p[$i - 1] end"),
            (&race("size $p"), &race("4")),
            (&risk("min(size $a, size $b)"), &risk("6")),
        ],
    );
}

#[test]
fn a_pool_that_is_built_from_numbers_stays_unrolled() {
    let exploding = "let t = 0; let x = 10; while $x == 10 do let x = 1d10; $t += $x end";
    assert_like_twins(
        FACTOR,
        &[
            ("let p = []; repeat 12 do let x = 1d10; $p += $x + 1 end; sum highest 4 $p", "12d10kh4 + 4"),
            (
                "let p = []; repeat 10 do let r = 4d6; $p += sum $r - min($r) end; matches $p",
                "matches 10#4d6kh3",
            ),
            ("let p = []; while size $p < 10 do $p += sum 4d6kh3 end; matches $p", "matches 10#4d6kh3"),
            (
                &format!("let p = []; repeat 8 do {exploding}; $p += $t end; sum highest 4 $p > 40"),
                "8d10!!kh4 > 40",
            ),
            (
                "let hp = [20: 8]; repeat 5 do let hp = for h in $hp do $h - 1d6 end end; count above 0 $hp",
                "sum 8#(5d6 < 20)",
            ),
        ],
    );
}

#[test]
fn a_count_by_the_variable_of_a_loop_costs_about_what_a_loop_over_faces_does() {
    let best_set = "max(for f, n in 20d12 do $f * $n end)";
    assert_like_twins(
        FACTOR,
        &[
            ("let p = 20d12; max(for x in $p do $x * count $x $p end)", best_set),
            ("let p = 20d12; max(for f in unique $p do sum keep $f $p end)", best_set),
            ("let p = 20d12; max(for f in 1..12 do sum keep $f $p end)", best_set),
            ("let p = 14d10; sum for x in $p do size keep $x $p > 1 end", "size matched 14d10"),
            ("let p = 20d12; sum for x in $p do $x == max($p) end", "let p = 20d12; count max($p) $p"),
        ],
    );
    assert_like_twins(
        2,
        &[
            (
                "let p = 30d20; max(for f in 1..20 do $f * count $f $p end)",
                "let p = 30d20; let b = 0; for f in 1..20 do let b = max($b, $f * count $f $p) end; $b",
            ),
            (
                "let p = 20d12; let f = 1; while $f in $p do $f += 1 end; $f",
                "let p = 20d12; let f = 1; while count $f $p > 0 do $f += 1 end; $f",
            ),
        ],
    );
    let median = "let p = 15d20; let f = 1; while count <= $f $p < 8 do $f += 1 end; $f";
    assert!(agree(&answer(median).0, &answer("(sort 15d20)[8]").0));
}

#[test]
fn a_hand_that_grows_is_dealt_as_one() {
    assert_like_twins(
        FACTOR,
        &[
            ("let h = []; repeat 7 do let h = append $h draw $pack end; .score($h)", ".score(draw 7 $pack)"),
            (
                "let h = draw 2 $pack; draw $pack; $h += draw 3 $pack; $h += draw 2 $pack; .score($h)",
                ".score(draw 7 $pack)",
            ),
            ("let h = []; while size $h < 7 do $h += draw $pack end; .score($h)", ".score(draw 7 $pack)"),
            (
                "let r = []; repeat 10 do $r += (draw $pack).rank end; matches $r",
                "matches (draw 10 $pack).rank",
            ),
            ("let t = 0; repeat 4 do $t += draw 2 $numbers end; $t", "sum draw 8 $numbers"),
            (
                "let a = 0; let b = 0; repeat 3 do $a += draw $numbers; $b += draw $numbers end; $a > $b",
                "let a = draw 3 $numbers; let b = draw 3 $numbers; sum $a > sum $b",
            ),
        ],
    );
}

#[test]
fn players_in_a_list_stay_apart_when_they_are_counted() {
    let ask = |goes_on| {
        format!("let p = [0: 4]; while {goes_on} do for i in 1..4 do $p[$i] += 1d6 end end; $p[1] >= 60")
    };
    assert_like_twins(2, &[(&ask("count >= 60 $p == 0"), &ask("max($p) < 60"))]);
}

#[test]
fn each_pass_tells_apart_only_the_cards_of_its_own_suit() {
    let run = |card, suit| {
        format!("straight(for {card} in $h do if ${card}.suit == {suit} then ${card}.rank else -1 end end)")
    };
    let suits = ["\"clubs\"", "\"diamonds\"", "\"hearts\"", "\"spades\""];
    let runs =
        Vec::from_iter(["a", "b", "c", "e"].into_iter().zip(suits).map(|(card, suit)| run(card, suit)));
    let looped =
        format!("let h = draw 5 $pack; max(for s in [{}] do {} end)", suits.join(", "), run("c", "$s"));
    assert_like_twins(2, &[(&looped, &format!("let h = draw 5 $pack; max([{}])", runs.join(", ")))]);
}

#[test]
fn a_pool_that_is_changed_by_position_stays_unrolled() {
    assert_like_twins(
        FACTOR,
        &[
            (
                "let p = 20d10; for i in 1..20 do if $p[$i] == 1 then let p[$i] = 1d10 end end; count >= 8 $p",
                "count >= 8 reroll 1 20d10",
            ),
            ("let p = 8#3d6; $p[1] += 2; max($p)", "max(3d6 + 2, max(7#3d6))"),
            (
                "let p = sort 12d6; for i in 1..3 do if $p[$i] <= 3 then let p[$i] = 1d6 end end; sum $p",
                "let p = 12d6; let low = keep <= 3 lowest 3 $p; sum $p - sum $low + sum (size $low)d6",
            ),
            (
                "let p = 12d6; let n = 0; while size $p > 0 and $n < 9 do let p = reroll 1..6 drop 6 $p; $n += 1 end; $n",
                "let k = 12; let n = 0; while $k > 0 and $n < 9 do $k -= count 6 ($k)d6; $n += 1 end; $n",
            ),
        ],
    );
}

#[test]
fn ever_longer_slices_cost_about_what_a_running_total_does() {
    assert_like_twins(
        FACTOR,
        &[
            (
                "let p = 30d[-1, 1]; max(for i in 1..30 do sum $p[1..$i] end)",
                "let t = 0; let top = -1; for x in 30d[-1, 1] do $t += $x; let top = max($top, $t) end; $top",
            ),
            (
                "let p = 10d20; sum for i in 2..10 do $p[$i] > max($p[1..$i - 1]) end",
                "let top = 1d20; let n = 0; for x in 9d20 do $n += $x > $top; let top = max($top, $x) end; $n",
            ),
        ],
    );
}

/// With a variable for each element, these have far too many states to end within [`MOST_LOOKS`].
#[test]
fn a_pool_that_only_a_loop_over_it_changes_has_no_order() {
    for (question, twin) in [
        (
            "let p = 8d6; let n = 0; while max($p) > 1 do let p = for x in $p do max(1, $x - 1) end; $n += 1 end; $n",
            "max(8d6) - 1",
        ),
        (
            "let p = [2: 12]; let n = 0
            while sum $p > 0 and $n < 3 do let p = for x in $p do max(0, $x - 1d2) end; $n += 1 end; $n",
            "if count 2 12d2 == 12 then 1 else 2 end",
        ),
    ] {
        assert!(agree(&answer(question).0, &answer(twin).0), "{question}");
    }
}

#[test]
fn a_loop_that_only_adds_costs_what_the_sum_of_its_passes_does() {
    assert_like_twins(
        FACTOR,
        &[
            (
                "let a = 3d20; let b = 3d20; let n = 0; for x in $a do for y in $b do if $x > $y then $n += 1 end end end; $n",
                "let a = 3d20; let b = 3d20; sum for x in $a do sum for y in $b do $x > $y end end",
            ),
            (
                "let h = draw 13 $cards.standard; let t = 0
                for s in [\"clubs\", \"hearts\"] do for c in $h do if $c.suit == $s then $t += max(0, $c.rank - 10) end end end; $t",
                "sum for c in draw 13 $cards.standard do ($c.suit in [\"clubs\", \"hearts\"]) * max(0, $c.rank - 10) end",
            ),
            (
                "let t = 5; for x in 6d6 do $t += $x; if $x == 6 then $t -= 1d4 end end; $t",
                "5 + sum for x in 6d6 do if $x == 6 then 6 - 1d4 else $x end end",
            ),
        ],
    );
}

/// Taken as it is written, the first of each pair has far too many states to end within [`MOST_LOOKS`].
#[test]
fn a_shuffle_is_dealt_only_until_its_loop_ends() {
    for (question, twin) in [
        (
            "let s = shuffle $cards.standard; let h = []; for c in $s do if $c.rank in $h then break end; $h += $c.rank end; size $h",
            "let h = []; while matches $h < 2 do $h += (draw $pack).rank end; size $h - 1",
        ),
        (
            "let t = 0; for c in draw 20 $cards.standard do $t += min(10, $c.rank); if $t >= 17 then break end end; $t",
            "let t = 0; while $t < 17 do $t += min(10, (draw $pack).rank) end; $t",
        ),
        (
            "let s = shuffle [1: 24, 0: 36]; let t = 1; while sum $s[1..2 * $t] < 6 do $t += 1 end; $t",
            "let s = shuffle [1: 24, 0: 36]; let n = 2; while sum $s[1..$n] < 6 do $n += 2 end; $n / 2",
        ),
        // A shuffle that is read again has to stay the same.
        ("let s = shuffle [1: 5, 2: 5]; let t = 0; for c in $s do $t += $c; break end; $t - $s[1]", "0"),
        (
            "let s = shuffle [1: 5, 2: 5]; let t = 0; repeat 2 for c in $s do let t = $c - $t; break end; $t",
            "0",
        ),
    ] {
        assert!(agree(&answer(question).0, &answer(twin).0), "{question}");
    }
}

#[test]
fn the_ends_of_a_sort_by_cost_about_what_a_running_best_does() {
    let players = "let all = for n in 1..4 do {n: $n, i: 1d20 + $n} end";
    let running = |test: &str, start: i32| {
        format!(
            "let who = 0; let top = {start}; for n in 1..4 do let x = 1d20 + $n; if $x {test} $top then let top = $x; let who = $n end end; $who"
        )
    };
    assert_like_twins(
        FACTOR,
        &[
            (&format!("{players}; (sort by i desc $all)[1].n"), &running(">", 0)),
            (&format!("{players}; (sort by i desc $all)[-1].n"), &running("<=", 99)),
        ],
    );
}

/// In floats, what is left of such a die depends a little on the order in which its faces were ruled out.
#[test]
fn pools_of_uneven_dice_merge_as_fair_ones_do() {
    let work = |die: &str| {
        answer(&format!(
            "let a = sort 5#{die}; let b = sort 5#{die}; sum for i in 1..5 do $a[$i] > $b[$i] end"
        ))
        .1
    };
    let (uneven, fair) = (work("2d6"), work("1d11"));
    assert!(2 * uneven <= 3 * fair, "{uneven} against {fair}");
}
