//! Faces that play the same part.

use super::{assert_close, floats, fractions};

fn mean(question: &str) -> f64 {
    floats(&format!("deck pack $cards.standard\nodds do {question} end")).mean().unwrap()
}

#[test]
fn collecting_every_face_takes_the_sum_of_the_waits() {
    let expected: f64 = (1..=30).map(|missing| 30.0 / f64::from(missing)).sum();
    for collecting in [
        "let seen = []; while size $seen < 30 do let seen = unique append $seen 1d30; $n += 1 end",
        "let seen = []; while size $seen < 30 do let x = 1d30; if not $x in $seen then $seen += $x end; $n += 1 end",
        "let seen = []; while size $seen < 30 do let x = 1d30; if count $x $seen == 0 then $seen += $x end; $n += 1 end",
        "let left = [1..30]; repeat 5000 do let left = remove 1d30 $left; $n += 1; if size $left == 0 then break end end",
        "let seen = [0: 30]; while min($seen) == 0 do let seen[1d30] = 1; $n += 1 end",
    ] {
        assert_close(mean(&format!("let n = 0; {collecting}; $n")), expected, collecting);
    }
}

#[test]
fn the_first_pair_comes_when_a_rank_is_not_new() {
    let all_differ =
        |cards: u32| (0..cards).map(|it| f64::from(52 - 4 * it) / f64::from(52 - it)).product::<f64>();
    for question in [
        "let hand = draw 1 $pack; while matches $hand.rank < 2 do $hand += draw $pack end; size $hand",
        "let seen = []; let x = (draw $pack).rank
        while not $x in $seen do let seen = append $seen $x; let x = (draw $pack).rank end; size $seen + 1",
    ] {
        assert_close(mean(question), (0..=13).map(all_differ).sum(), question);
    }
}

/// A die with its faces listed is never relabelled. Most of these tell a face apart, each in its own way.
#[test]
fn relabelling_changes_no_odds() {
    let rounds = "while $n < 3 do $n += 1d2; let x = DIE; let seen = append $seen $x; $cells[$x] += 1 end";
    for (start, result) in [
        ("[]", "ROUNDS; count $first $seen + 10 * $cells[$first]"),
        ("[]", "ROUNDS; ($seen[1] == $x) + matches $seen"),
        ("[0]", "ROUNDS; size unique $seen + ($seen[1] == $first)"),
        ("[]", "mean(do ROUNDS; count $first $seen end) + ($first == $x)"),
        ("[]", "$first == do ROUNDS; $seen[1] end"),
        ("[]", "ROUNDS; $x"),
        ("[]", "ROUNDS; sum $seen == $first"),
        ("[]", "ROUNDS; 9 in $seen"),
        ("[]", "ROUNDS; $x > $first"),
        ("[]", "ROUNDS; $cells[9]"),
        ("[]", "ROUNDS; $cells[if $x == $first then -1 else $x end]"),
        ("[]", "ROUNDS; count 1d3 $seen"),
        ("[]", "ROUNDS; count (draw [1..9, 9]) $seen"),
        ("[1..9]", "ROUNDS; $seen[1] == $x"),
    ] {
        let [numbered, listed] = ["1d9", "d[1..9]"].map(|die| {
            let names =
                format!("let n = 0; let seen = {start}; let cells = [0: 9]; let first = DIE; let x = $first");
            let all = "0 * (size $seen + max($cells) + ($x == $first))";
            let script = format!("odds do {names}; let result = do {result} end; $result + {all} end");
            fractions(&script.replace("ROUNDS", rounds).replace("DIE", die))
        });
        assert_eq!(numbered, listed, "{result}");
    }
}

#[test]
fn a_summary_is_relabelled_together_with_a_deck() {
    let script = "deck pack [{rank: 1}: 3, {rank: 2}: 3, {rank: 3}: 3]
        odds do let seen = []; let n = 0
        while $n < 2 do $n += 1d1; let x = (draw $pack).rank; let seen = append $seen $x end; size unique $seen end";
    assert_eq!(fractions(script), ["1: 1/4", "2: 3/4"]);
}

/// A list with a rolled element is no constant, so no draw from it is fixed, and no map of it is moved.
fn agree_with_unknown_cards(question: &str) {
    let [known, unknown] = ["[1..5]", "(append [1..4] [4 + 1d1])"]
        .map(|cards| fractions(&format!("odds do {} end", question.replace("CARDS", cards))));
    assert_eq!(known, unknown, "{question}");
}

#[test]
fn fixing_one_draw_changes_no_odds() {
    for result in [
        "count $a $b",
        "count $a $b + 10 * count $a (draw 3 CARDS)",
        "count $a $b + ($a[1] == $b[2])",
        "count $a $b + 10 * count $a 2d5",
        "count $a $b + 10 * count $a 2d4",
        "count $a $b + 10 * count $a (draw 2 [1..5, 5])",
        "count $a $b + sum $a",
        "count $a $b + 10 * (1 in $a)",
        "count $a $b + ($a[1] < $b[1])",
        "count $a $b + sum repeat 2 count (draw 2 CARDS) $b",
        "given count $a $b > 0; count $a (draw 2 CARDS)",
        "do let c = draw 2 CARDS; given count $c $a > 0; count $c $b end",
        "mean(count (draw 2 CARDS) $a) + count $a $b",
    ] {
        agree_with_unknown_cards(&format!("let a = draw 2 CARDS; let b = draw 3 CARDS; {result}"));
    }
}

#[test]
fn moving_the_maps_of_a_hand_changes_no_odds() {
    let [odd, half] = ["$c % 2", "$c // 2"].map(|body| format!("(for c in $h do {body} end)"));
    for result in [
        "sum HALF + 10 * sum ODD + 100 * matches HALF",
        "HALF[1] + 10 * ODD[1] + 100 * HALF[2]",
        "let x = sum HALF; let h = draw 2 $h; $x + 10 * sum HALF + 100 * sum ODD",
        "if 1 in $h then sum ODD else sum for c in $h do 12 // ($c - 1) end + sum HALF end",
        "sum HALF + sum repeat 2 (1d2 * sum ODD + max($h))",
    ] {
        let result = result.replace("ODD", &odd).replace("HALF", &half);
        agree_with_unknown_cards(&format!("let h = draw 3 CARDS; {result}"));
    }
}

#[test]
fn the_maps_of_hands_that_were_joined_are_told_apart() {
    let script = "deck pack [1..4]
        odds do let h = append (draw 1 $pack) (draw 2 $pack)
        (for c in $h do $c % 2 end)[1] + 10 * max(for c in $h do $c // 4 end) end";
    assert_eq!(fractions(script), ["0: 1/12", "1: 1/6", "10: 5/12", "11: 1/3"]);
}

#[test]
fn overlapping_slices_are_their_elements() {
    for pool in ["7d2", "shuffle [1: 3, 2: 2, 3: 2]", "sort 7d3"] {
        let [sliced, listed] = ["$p[$i..$i + 2]", "[$p[$i], $p[$i + 1], $p[$i + 2]]"].map(|window| {
            fractions(&format!("odds do let p = {pool}; sum for i in 1..5 do $i * matches {window} end end"))
        });
        assert_eq!(sliced, listed, "{pool}");
    }
}
