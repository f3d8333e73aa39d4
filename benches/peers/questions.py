"""Designers' questions, each as a statement of ours and as an Icepool program.

`--list` prints them as JSON. A name times Icepool on that one: it prints the seconds, then each value with its chance.
Icepool's `sort_pair` needs pools of one size, so they are trimmed first.
"""

import json
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import icepool
from icepool import (
    Deck,
    Die,
    MultisetEvaluator,
    MultisetExpression,
    Pool,
    UnsupportedOrder,
    Vector,
    d,
    d4,
    d6,
    d8,
    d10,
    d12,
    d20,
    multiset_function,
)


@dataclass
class Question:
    statement: str
    answer: Callable[[], Die]


QUESTIONS: dict[str, Question] = {}


def question(statement: str) -> Callable[[Callable[[], Die]], None]:
    def register(answer: Callable[[], Die]) -> None:
        QUESTIONS[answer.__name__] = Question(statement.strip(), answer)

    return register


def by_face(start: tuple, step: Callable[..., tuple], descending: bool, *pools: Pool) -> Die:
    """Folds step(state, face, *counts) over the faces of the pools."""

    class Fold(MultisetEvaluator):
        def initial_state(self, order: int, *_: object) -> tuple:
            if (order < 0) != descending:
                raise UnsupportedOrder()
            return start

        def next_state(self, state: tuple, order: int, face: int, *counts: int) -> tuple:
            return step(state, face, *counts)

    return Fold()(*pools)


def score() -> Die:
    return d6.highest(4, 3)


def survivor(action: Pool, danger: Pool) -> Die:
    @multiset_function
    def left(a: MultisetExpression, b: MultisetExpression) -> tuple:
        return (a - b).highest(1).sum(), (a - b).keep_outcomes([6]).size()

    return left(action, danger).map(lambda best, sixes: best + max(sixes - 1, 0))


def set_or_straight(pool: Pool) -> Die:
    def step(state: tuple, face: int, n: int) -> tuple:
        run = state[1] + 1 if n else 0
        return max(state[0], face * n, sum(range(face - run + 1, face + 1)) if run >= 3 else 0), run

    return by_face((0, 0), step, False, pool).marginals[0]


def best_given_total(die: Die, least: int) -> Die:
    @multiset_function
    def read(a: MultisetExpression) -> tuple:
        return a.sum(), a.highest(1).sum()

    return read(die.pool(6)).reroll(lambda total, best: total < least, depth="inf").marginals[1]


def symbols(*faces: tuple[int, ...]) -> Die:
    return Die([Vector(face) for face in faces])


# Named rolls and pools, loops and recursion.


@question(
    """
odds do let a = 1d20; let b = 1d20; let c = 1d20; let e = 1d20; let f = 1d20; let g = 1d20; $a + $b + $c + $e + $f + $g end""",
)
def six_names() -> Die:
    """naming six rolls costs nothing"""
    return 6 @ d20


@question(
    """
odds do let str = sum 4d6kh3; let dex = sum 4d6kh3; let con = sum 4d6kh3; let int = sum 4d6kh3; let wis = sum 4d6kh3; let cha = sum 4d6kh3
($str >= 15 or $dex >= 15) and $con >= 12 and $int + $wis + $cha >= 30 end""",
)
def six_scores() -> Die:
    """six named ability scores, read apart"""
    return ((score() >= 15) | (score() >= 15)) & (score() >= 12) & (3 @ score() >= 30)


@question("odds do let p = 20d10; let t = 1d10; count above $t $p end")
def rolled_target() -> Die:
    """a named pool against a rolled target"""
    return d10.map(lambda target: 20 @ (d10 > target))


@question("odds do let p = 20d10; count max($p) $p end")
def own_highest() -> Die:
    """how many dice show the pool's own highest face"""
    return d10.pool(20).highest_outcome_and_count().marginals[1]


@question("odds 30d10kh15min7")
def raised_after_keep() -> Die:
    """raising dice after a keep"""
    return d10.map(lambda face: max(face, 7)).highest(30, 15)


@question(
    """
odds do let a = 11d6; let b = 11d6
if count 6 $a > count 6 $b then 5 + count 6 $a - count 6 $b
elif count 5 $a > count 5 $b then 5
elif count 4 $a > count 4 $b then 4
elif count 3 $a > count 3 $b then 3
elif count 2 $a > count 2 $b then 2
elif count 1 $a > count 1 $b then 1
else 0 end end""",
)
def cancel_by_branches() -> Die:
    """two pools cancel face for face, written with branches"""
    return survivor(d6.pool(11), d6.pool(11))


@question(
    """
odds do let a = 8d6; let s = 6d6; let f = 6; let spare = 0; let left = 0
while $f > 0 do let spare = $spare + count $f $s; let n = min($spare, count $f $a)
let spare = $spare - $n; let left = $left + count $f $a - $n; let f = $f - 1 end
$left end""",
)
def stress_by_loop() -> Die:
    """each stress die cancels the best action die that is no higher, written with a loop"""
    return d6.pool(8).max_pair_drop("<=", d6.pool(6), "high").size()


@question(
    """
odds do let p = 10d10; let f = 1; let best = 0; let run = 0
while $f <= 10 do let c = count $f $p
let run = if $c > 0 then $run + 1 else 0 end
let best = max($best, $f * $c, if $run >= 3 then $run * (2 * $f - $run + 1) / 2 else 0 end)
let f = $f + 1 end
$best end""",
)
def set_or_straight_by_loop() -> Die:
    """the best set or straight of 10d10, written with a loop"""
    return set_or_straight(d10.pool(10))


@question("odds do let a = 6#3d6; while sum $a < 75 do let a = 6#3d6 end; max($a) end")
def rejection_loop() -> Die:
    """roll again until the total is high enough"""
    return best_given_total(3 @ d6, 75)


@question(
    """
define again do let p = 17d20; if count above 14 $p < 10 then .again else count below 10 $p <= 4 end end
odds .again""",
)
def rejection_by_recursion() -> Die:
    """a procedure that calls itself last is a loop"""
    counts = 17 @ d20.map(lambda face: Vector((int(face >= 15), int(face < 10))))
    return counts.reroll(lambda high, low: high < 10, depth="inf").marginals[1] <= 4


@question(
    """
define uses(s) if $s == 2 then 0 elif 1d$s > 2 then 1 + .uses($s) elif $s == 20 then 1 + .uses(12) else 1 + .uses($s - 2) end
odds .uses(20)""",
)
def usage_die() -> Die:
    """a usage die, written with recursion"""

    def lasts(sides: int, depth: int) -> Die:
        return (d(sides) > 2).map({True: 1 + icepool.Again, False: 1}, again_depth=depth, again_end=0)

    return sum(lasts(*die) for die in [(20, 300), (12, 180), (10, 140), (8, 110), (6, 80), (4, 50)])


# With records, the pool verbs, `for` and cards.


@question(
    """
odds do let left = remove 11d6 11d6
if size $left == 0 then 0 else max($left) + max(count 6 $left - 1, 0) end end""",
)
def cancel() -> Die:
    """danger dice cancel action dice"""
    return survivor(d6.pool(11), d6.pool(11))


@question(
    """
odds do let green = {1d12+1d10+1d8+1d6+1d4}; let red = {1d12+1d10+1d8+1d6+1d4}; let greens = 0; let reds = 0
for face, g, r in $green, $red desc do
let room = 2 - $greens - $reds
let greens = $greens + min($room, max($g - $r, 0)); let reds = $reds + min($room, max($r - $g, 0)) end
if $greens > 0 and $reds == 0 then "success" elif $reds > 0 and $greens == 0 then "failure" else "partial" end end""",
)
def two_colours() -> Die:
    """the colours of the two highest dice that do not cancel"""

    def step(state: tuple, face: int, green: int, red: int) -> tuple:
        room = 2 - sum(state)
        return state[0] + min(room, max(green - red, 0)), state[1] + min(room, max(red - green, 0))

    pool = Pool([d12, d10, d8, d6, d4])
    colours = by_face((0, 0), step, True, pool, pool)
    return colours.map(lambda g, r: "success" if g and not r else "failure" if r and not g else "partial")


@question("odds beats (6#4d6kh3) (6#4d6kh3) == 0")
def dominated_array() -> Die:
    """one ability array is nowhere better than another"""
    return score().pool(6).sort_pair(">", score().pool(6)).empty()


@question("odds beats 8d10 8d10")
def pairs_won() -> Die:
    """pairs won when two pools are sorted and paired off"""
    return d10.pool(8).sort_pair(">", d10.pool(8)).size()


@question(
    """
odds do let a = 6; let b = 5
while $a > 0 and $b > 0 do let x = ($a)d6; let y = ($b)d6; let a = $a - beats $y $x; let b = $b - beats $x $y end
$b == 0 end""",
)
def attrition() -> Die:
    """each lost pair costs a die, until a side has none"""

    @multiset_function
    def losses(a: MultisetExpression, b: MultisetExpression) -> tuple:
        return a.sort_pair("<", b).size(), a.sort_pair(">", b).size()

    def battle(a: int, b: int) -> Die | tuple:
        pairs = min(a, b)
        if not pairs:
            return a, b
        return losses(d6.pool(a).highest(pairs), d6.pool(b).highest(pairs)).map(lambda x, y: (a - x, b - y))

    return Die([(6, 5)]).map(battle, repeat="inf").map(lambda a, b: b == 0)


@question("odds sum highest 1 append [0] drop 6d6 8d6")
def hurt_dice() -> Die:
    """the highest die whose face is on no hurt die"""
    return d6.pool(8).drop_outcomes(d6.pool(6)).highest(1).sum()


@question("odds max(append [0] matched 15d10)")
def highest_set() -> Die:
    """the face of the highest matching set"""
    return d10.pool(15).keep_counts(">=", 2).highest(1).sum()


@question(
    """
odds do let best = 0; let run = 0; let last = 0
for face, n in 12d10 do
let run = if $face == $last + 1 then $run + 1 else 1 end; let last = $face
let best = max($best, $face * $n, if $run >= 3 then $run * (2 * $face - $run + 1) / 2 else 0 end) end
$best end""",
)
def set_or_straight_by_face() -> Die:
    """the best set or straight of 12d10"""
    return set_or_straight(d10.pool(12))


@question("odds do let a = sort desc (24#4d6kh3); $a[1] + $a[8] + $a[9] + $a[16] + $a[17] + $a[-1] end")
def snake_draft() -> Die:
    """the first player's scores in a snake draft"""
    return score().pool(24)[[int(24 - place in (1, 8, 9, 16, 17, 24)) for place in range(24)]].sum()


@question(
    """
define again(hand) do let kept = matched $hand; append $kept (size $hand - size $kept)d6 end
odds matches .again(9d6)""",
)
def reroll_unmatched() -> Die:
    """reroll the dice that match no other"""

    def again(hand: tuple) -> Die:
        kept = tuple(face for face in hand if hand.count(face) > 1)
        return (d6.pool(9 - len(kept)) + kept).largest_count()

    return d6.pool(9).expand().map(again, star=False)


@question(
    """
odds do let hand = draw 5 [1..13: 4]; matches $hand == 3 and size unique $hand == 2 end""",
)
def full_house() -> Die:
    """a full house"""
    return Deck(range(13), times=4).deal(5).all_counts().map(lambda sets: sets == (3, 2), star=False)


@question("odds straight draw 13 [1..13: 4]")
def longest_run() -> Die:
    """the longest run of ranks in 13 cards"""
    return Deck(range(13), times=4).deal(13).largest_straight()


@question(
    """
odds do let hand = draw 10 ["ritual": 4, "dragon": 4, "land": 24, "other": 28]
count "ritual" $hand >= 1 and count "dragon" $hand >= 1 and count "land" $hand >= 3 end""",
)
def combo() -> Die:
    """two combo pieces and three lands in ten cards"""
    return Deck({"r": 4, "d": 4, "l": 24, "o": 28}).deal(10) >= ["r", "d", "l", "l", "l"]


@question("odds sum highest 2 draw 3 [1: 2, 0: 2, -1: 6, -2: 3, -3, -4, -99] >= -2")
def token_bag() -> Die:
    """the best two of three tokens from a bag"""
    return Deck({1: 2, 0: 2, -1: 6, -2: 3, -3: 1, -4: 1, -99: 1}).deal(3).highest(2).sum() >= -2


@question(
    """
let good = [0, {hit: 1}: 2, {hit: 2}, {edge: 1}: 2, {hit: 1, edge: 1}, {edge: 2}]
let bad = [0, {hit: 1}, {hit: 2}, {edge: 1}: 3, {edge: 2}, {hit: 1, edge: 1}]
odds do let net = 9d[$good] - 8d[$bad]; $net.hit >= 1 and $net.edge >= 0 end""",
)
def symbol_dice() -> Die:
    """symbol dice that cancel on two axes"""
    good = symbols((0, 0), (1, 0), (1, 0), (2, 0), (0, 1), (0, 1), (1, 1), (0, 2))
    bad = symbols((0, 0), (1, 0), (2, 0), (0, 1), (0, 1), (0, 1), (0, 2), (1, 1))
    return (9 @ good - 8 @ bad).map(lambda hit, edge: hit >= 1 and edge >= 0)


# With `given` and `mean`.


@question("odds do let a = 6#4d6kh3; given sum $a >= 70; max($a) end")
def best_of_a_good_array() -> Die:
    """the best score, given a total of 70"""
    return best_given_total(score(), 70)


@question("odds .dnd.attack(5, 16, 1, 10, 23, 1) given $_ > 0")
def damage_of_a_hit() -> Die:
    """damage, given a hit"""
    return d20.highest(2).reroll(lambda x: x + 5 < 16, depth="inf").map(lambda x: 2 @ d10 + 23 if x == 20 else d10 + 23)


@question(
    """
define threes(n) if $n == 0 then 0 else
let p = ($n)d[1, 2, 0, 4, 5, 6]; let best = 1
for k in 1..$n do
if sum lowest $k $p + mean(.threes($n - $k)) < sum lowest $best $p + mean(.threes($n - $best)) then let best = $k end end
sum lowest $best $p + .threes($n - $best) end
odds .threes(5)""",
)
def best_play() -> Die:
    """Threes, played for the least expected total"""

    @cache
    def play(n: int) -> Die:
        def best(hand: tuple) -> Die:
            return min((sum(hand[:k]) + play(n - k) for k in range(1, n + 1)), key=lambda total: total.mean())

        return Die([1, 2, 0, 4, 5, 6]).pool(n).expand().map(best, star=False).simplify() if n else Die([0])

    return play(5)


def main() -> None:
    match sys.argv[1:]:
        case ["--list"]:
            print(json.dumps({name: q.statement for name, q in QUESTIONS.items()}))
        case [name] if name in QUESTIONS:
            start = time.process_time()
            die = QUESTIONS[name].answer()
            outcomes = [[value, ways / die.denominator()] for value, ways in die.items() if ways]
            print(time.process_time() - start)
            for value, chance in outcomes:
                print(str(value).lower(), chance)
        case _:
            sys.exit(__doc__)


if __name__ == "__main__":
    main()
