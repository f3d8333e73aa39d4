"""Times Icepool on one workload: prints the seconds, then each value with its chance.

Icepool caches what it computes, so each run needs a process of its own.
"""

import functools
import sys
import time
from collections.abc import Callable
from typing import cast

from icepool import Again, Die, Pool, d, tupleize


def by_squaring(count: int, die: Die) -> Die:
    """On large sums this is quicker than `count @ die`."""
    total = die
    for bit in bin(count)[3:]:
        total = total + total
        if bit == "1":
            total = total + die
    return total


def volley() -> Die:
    dice: Die | int = 60
    for success in (d(6) >= 3, d(6) >= 4, d(6) <= 4):
        dice = dice @ success.simplify()
    return dice @ d(3)


def duel(life: int) -> Die:
    def blow(lands_below: int, beats_parry_from: int) -> Die:
        lands = (d(20) < lands_below) & (d(20) >= beats_parry_from)
        return lands.if_else(d(6) + 4, 0).simplify()

    # A round in which nobody is hurt changes nothing.
    rounds = tupleize(blow(13, 12), blow(12, 13)).reroll([(0, 0)], depth="inf").simplify()
    damage, ways = rounds.outcomes(), rounds.quantities()

    @functools.cache
    def winner(first: int, second: int) -> Die | int:
        if second <= 0 or first <= 0:
            return int(second <= 0)
        return Die([winner(first - taken, second - dealt) for dealt, taken in damage], ways)

    return cast(Die, winner(life, life))


def siege(troops: int) -> Die:
    @functools.cache
    def losses(attacking: int, defending: int) -> list[tuple[int, int, int]]:
        fights = min(attacking, defending)
        best = [d(6).pool(dice).highest(fights) for dice in (attacking, defending)]
        won = best[0].sort_pair(">", best[1]).size()
        return [(fights - count, count, ways) for count, ways in won.items()]

    def assault(attackers: int, defenders: int) -> Die | tuple[int, int]:
        if min(attackers, defenders) == 0:
            return attackers, defenders
        results = losses(min(3, attackers), min(2, defenders))
        return Die({(attackers - lost, defenders - won): ways for lost, won, ways in results})

    survivors = Die([(troops, troops)]).map(assault, star=True, repeat=2 * troops)
    return survivors.map(lambda pair: pair[0] - pair[1], star=False)


WORKLOADS: dict[str, Callable[[], Die]] = {
    "sum_100d6": lambda: 100 @ d(6),
    "sum_1000d6": lambda: by_squaring(1000, d(6)),
    "sum_100d100": lambda: by_squaring(100, d(100)),
    "keep_4d6kh3": lambda: d(6).highest(4, 3),
    "keep_20d20kh10": lambda: d(20).highest(20, 10),
    "keep_100d10kh50": lambda: d(10).highest(100, 50),
    "explode_50d10": lambda: 50 @ d(10).explode(depth=14),
    "rollkeep_10k5": lambda: d(10).explode(depth=13).highest(10, 5),
    "successes_100d10": lambda: 100 @ Die([0, 1, Again + 1], [7, 2, 1], again_depth=14),
    "mixed_pool": lambda: Pool({d(sides): 3 for sides in (4, 6, 8, 10, 12)}).highest(5).sum(),
    "best_of_six": lambda: d(6).highest(4, 3).highest(6),
    "matches_20d10": lambda: d(10).pool(20).largest_count(),
    "straight_12d12": lambda: d(12).pool(12).largest_straight(),
    "nested_count": lambda: (10 @ d(6)) @ d(10),
    "volley": volley,
    "duel_10": lambda: duel(10),
    "duel_27": lambda: duel(27),
    "duel_100": lambda: duel(100),
    "siege_30": lambda: siege(30),
}

if __name__ == "__main__":
    sys.setrecursionlimit(20_000)
    workload = WORKLOADS[sys.argv[1]]
    started = time.process_time()
    die = workload()
    denominator = die.denominator()
    chances = [(int(value), ways / denominator) for value, ways in die.items()]
    print(time.process_time() - started)
    for value, chance in chances:
        print(value, chance)
