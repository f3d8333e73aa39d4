//! Counts that go on after they have stopped mattering.

use super::{assert_close, floats};

fn mean(statements: &str) -> f64 {
    floats(&format!("odds do let n = 0; {statements} end")).mean().unwrap()
}

#[test]
fn seeing_every_face_takes_the_sum_of_the_waits_though_each_is_counted() {
    for condition in ["min($q) < 1", "count 0 $q > 0", "0 in $q", "not min($q)", "count >= 1 $q < 6"] {
        let question = format!("let q = [0: 6]; while {condition} do $q[1d6] += 1; $n += 1 end; $n");
        assert_close(mean(&question), 14.7, condition);
    }
    let by_assignment =
        "let q = [0: 6]; while 0 in $q do let i = 1d6; let q[$i] = $q[$i] + 1; $n += 1 end; $n";
    assert_close(mean(by_assignment), 14.7, by_assignment);
}

#[test]
fn a_count_has_the_odds_that_it_has_with_a_cap_written_out() {
    for (written, capped) in [
        (
            "let hp = [5: 3]; while max($hp) > 0 do $hp[1d3] -= 1d6; $n += 1 end; $n",
            "let hp = [5: 3]; while max($hp) > 0 do let i = 1d3; let hp[$i] = max(0, $hp[$i] - 1d6); $n += 1 end; $n",
        ),
        (
            "let a = 0; let b = 0; while $a < 3 or $b < 3 do if 1d3 == 1 then $a += 1 else $b += 1 end end; $b > 4",
            "let a = 0; let b = 0; while $a < 3 or $b < 3 do
            if 1d3 == 1 then let a = min(3, $a + 1) else let b = min(5, $b + 1) end end; $b > 4",
        ),
    ] {
        assert_close(mean(written), mean(capped), written);
    }
}

/// Reading a variable whole keeps it from being capped. Most of these must not be capped, or not as low as they look.
#[test]
fn a_cap_changes_no_odds() {
    for change in [
        "$a += 1d3",
        "$a += 1d3 - 2",
        "$a -= 1d2",
        "$a += $n - 2",
        "$a += 1d2; $a -= 1d2 - 1",
        "$a += 1d2 / 2",
        "let x = 1d4 - 2; $a += if $x < 0 then 0 else $x end",
        "let x = 1d4 - 2; $a += if $x < 2 then $x else 0 end",
        "let x = 1d4 - 2; $a += if $x >= -1 then $x else 0 end",
        "let x = 1d4 - 2; $a += if $x > 0 then $x -= 2; $x else 0 end",
        "let x = append (1d2 - 2) 2; $a += min(if $x > 0 then $x else 1d1 end)",
    ] {
        for test in
            ["$a < 3", "$a == 2", "$a != -2", "-3 < $a", "not $a", "min($a, 4) >= 2", "$a % 2", "$a > $n"]
        {
            for result in ["$a > 5", "$a == -5", "$a", "case $a when 0..3 then 1 when 6 then 2 else 0 end"] {
                let rounds = format!(
                    "let a = 0; let t = 0; while $n < 5 do $n += 1d2; {change}; if {test} then $t += 1 end end"
                );
                let [capped, whole] = ["", " + ($a * $a < 0)"]
                    .map(|also| mean(&format!("{rounds}; 100 + 9 * $t + ({result}){also}")));
                assert_close(capped, whole, &format!("{rounds}; {result}"));
            }
        }
    }
}

#[test]
fn lives_that_a_loop_goes_through_are_capped_only_as_far_as_it_cannot_tell() {
    for seen in ["$x > 0", "$x > -3", "$x == -2", "$x % 2", "$x"] {
        let [capped, whole] = ["", " + (sum $hp > 99)"].map(|also| {
            mean(&format!(
                "let hp = [3: 2]; let t = 0
                while $n < 4 do $n += 1d2; $hp[1d2] -= do let hit = 1d2; if $hit == 1 then 1d4 else 0 end end
                for x in $hp do $t += {seen} end end; 100 + $t{also}"
            ))
        });
        assert_close(capped, whole, seen);
    }
}
