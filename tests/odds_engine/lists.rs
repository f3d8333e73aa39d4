//! Lists that are taken apart, or read element by element, keep their meaning.

use super::fractions;

#[test]
fn a_new_list_may_be_read_from_the_old_at_a_position_that_it_rolls() {
    let question = "odds do let l = [1, 2]; $l[1d2] += 1; let l = do let i = 1d2; [$l[$i], 7] end; $l[1] * 10 + $l[2] end";
    assert_eq!(fractions(question), ["17: 1/4", "27: 1/2", "37: 1/4"]);
}

#[test]
fn one_of_many_dice_shows_its_face_as_it_is() {
    let others = Vec::from_iter((2..=8).map(|position| format!("$p[{position}]"))).join(" and ");
    let question = format!("odds do let p = 9d[true, false]; if {others} then $p[1] else $p[9] end end");
    assert_eq!(fractions(&question), ["false: 1/2", "true: 1/2"]);
}

#[test]
fn blank_symbol_dice_add_up_to_a_record() {
    let question = "odds do let p = 3d[0, {hit: 1, edge: 1}]; let p[1] = 0; sum $p == {hit: 0, edge: 0} end";
    assert_eq!(fractions(question), ["false: 3/4", "true: 1/4"]);
}

#[test]
fn a_sum_that_is_never_read_may_take_from_a_pool() {
    let question = "odds do
        let a = 0; let p = 4d4
        for x in $p[1..2] do $a += $x end
        for j in 1..3 do $a += $p[$j] * $j end
        if 1 > 2 then $a else matches $p == 4 end
    end";
    assert_eq!(fractions(question), ["false: 63/64", "true: 1/64"]);
}

#[test]
fn overlapping_slices_of_blank_symbol_dice_add_up_to_records() {
    let question = "odds do let p = 6d[0, {hit: 1, edge: 1}]
        sum (for i in 1..5 do sum $p[$i..$i + 1] == {hit: 0, edge: 0} end) == 5 end";
    assert_eq!(fractions(question), ["false: 63/64", "true: 1/64"]);
}
