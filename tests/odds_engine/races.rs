//! Large loops whose players only test each other.

use super::{assert_close, exact, floats};

#[test]
fn a_race_has_the_odds_of_its_finishing_times_however_it_is_written() {
    let board = "define move(at) do let to = $at + 1d3; if $to > 90 then $at elif $to == 50 then 44 else $to end end
        define turns do let at = 0; let n = 0; while $at < 90 do let at = .move($at); $n += 1 end; $n end
        define play(a, b, c) if $a == 90 then true elif $b == 90 or $c == 90 then false else .play(.move($a), .move($b), .move($c)) end";
    let (start, moves) =
        ("let a = 0; let b = 0; let c = 0", "let a = .move($a); let b = .move($b); let c = .move($c)");
    let turn = |player| format!("let {player} = .move(${player}); if ${player} == 90 then break end");
    let first_wins = ".turns <= min(.turns, .turns)";
    for (question, twin) in [
        (format!("{start}; while max($a, $b, $c) != 90 do {moves} end; $a == 90"), first_wins),
        (format!("{start}; while true do {} end; $a == 90", ["a", "b", "c"].map(turn).join("; ")), first_wins),
        (format!("{start}; for round in 1..500 do {} end; $a == 90", ["a", "b", "c"].map(turn).join("; ")), first_wins),
        (format!("{start}; repeat 500 do {} end; $a == 90", ["a", "b", "c"].map(turn).join("; ")), first_wins),
        (
            "let p = [0, 0, 0]; let n = 0; while max($p) < 90 do let p[$n % 3 + 1] = .move($p[$n % 3 + 1]); $n += 1 end; $p[1] == 90".to_owned(),
            first_wins,
        ),
        (".play(0, 0, 0)".to_owned(), first_wins),
        ("let p = [0, 0, 0]; while max($p) < 90 do let p = for at in $p do .move($at) end end; $p[1] == 90".to_owned(), first_wins),
        (
            "let p = [0, 0, 0]; while max($p) < 90 do for i in 1..3 do $p[$i] += .move($p[$i]) - $p[$i] end end; $p[1] == 90".to_owned(),
            first_wins,
        ),
        (
            "let p = [0, 0, 0]; let t = 3; while $p[$t] < 90 do let t = $t % 3 + 1; $p[$t] += .move($p[$t]) - $p[$t] end; $t == 1".to_owned(),
            first_wins,
        ),
        (format!("{start}; let n = 0; while min($a, $b, $c) < 90 do {moves}; $n += 1 end; min($n, 70)"), "min(max(3#.turns), 70)"),
    ] {
        let [found, expected] = [&*question, twin].map(|it| floats(&format!("{board}\nodds do {it} end")));
        assert!(found.unexplored() < 1e-12, "{question}");
        for outcome in expected.outcomes() {
            let same = found.outcomes().iter().find(|own| own.value() == outcome.value());
            assert!((same.map_or(0.0, |it| it.chance()) - outcome.chance()).abs() < 1e-12, "{question}");
        }
    }
}

/// Fractions are never found by a race.
#[test]
fn a_race_that_leaves_several_variables_has_the_odds_of_one_chain() {
    let question = "odds do let a = 0; let b = 0; let c = 0
        while max($a, $b, $c) < 50 do $a += 1d2 * 3 - 2; if $a > 20 and 1d2 == 1 then $b += 1d3 end; $c += 1d2 + 1 end
        ($a > $c) + 2 * ($b > $c - 30) end";
    let (floats, exact) = (floats(question), exact(question));
    assert_eq!(floats.outcomes().len(), 4);
    for (float, exact) in floats.outcomes().iter().zip(exact.outcomes()) {
        assert_close(float.chance(), exact.chance(), question);
    }
}

#[test]
fn a_turn_may_count_from_the_back_of_the_list() {
    let odds = |turn| {
        let question = format!(
            "odds do let p = [0, 0, 0]; let t = 1; while max($p) < 4 do let t = {turn}; $p[$t] += $t % 4 end; $p[1] end"
        );
        Vec::from_iter(exact(&question).outcomes().iter().map(|it| (it.value().clone(), it.chance())))
    };
    assert_eq!(odds("d[1, 2, -1]").len(), 5);
    assert_eq!(odds("d[1, 2, -1]"), odds("d[-3, -2, 3]"));
}
