//! The workloads, each as rollsh is asked it and in a spelling that Eurydice is fast on.
//! Their Icepool programs are in `icepool_timer.py`.

pub(crate) struct Workload {
    pub(crate) name: &'static str,
    pub(crate) statement: &'static str,
    /// The same with ten times the dice, lives or troops.
    pub(crate) tenfold: &'static str,
    pub(crate) anydice: String,
}

/// Eurydice adds one die at a time much faster than it works out `NdX`.
fn one_by_one(setup: &str, count: u32, die: &str) -> String {
    format!(
        "{setup}\nDIE: {die}\nTOTAL: DIE\nloop N over {{2..{count}}} {{ TOTAL: TOTAL + DIE }}\noutput TOTAL"
    )
}

/// Each round takes at least five life, which bounds the rounds.
fn duel(life: u32) -> String {
    format!("LIFE: {life}\nROUNDS: {}\n{}", 2 * life.div_ceil(5) - 1, include_str!("programs/duel.anydice"))
}

const TEN_AGAIN: &str =
    "function: hit FACE:n or AGAIN:d { if FACE < 10 { result: FACE > 7 } result: AGAIN + 1 }
HITS: d10 > 7
loop DEPTH over {1..14} { HITS: [hit d10 or HITS] }";

pub(crate) fn all() -> Vec<Workload> {
    let workload = |name, statement, tenfold, anydice: &str| Workload {
        name,
        statement,
        tenfold,
        anydice: anydice.to_owned(),
    };
    vec![
        workload("sum_100d6", "odds 100d6", "odds 1000d6", &one_by_one("", 100, "d6")),
        workload("sum_1000d6", "odds 1000d6", "odds 10000d6", &one_by_one("", 1000, "d6")),
        workload("sum_100d100", "odds 100d100", "odds 1000d100", &one_by_one("", 100, "d100")),
        workload("keep_4d6kh3", "odds 4d6kh3", "odds 40d6kh30", "output [highest 3 of 4d6]"),
        workload("keep_20d20kh10", "odds 20d20kh10", "odds 200d20kh100", "output [highest 10 of 20d20]"),
        workload("keep_100d10kh50", "odds 100d10kh50", "odds 1000d10kh500", "output [highest 50 of 100d10]"),
        workload(
            "explode_50d10",
            "odds 50d10!",
            "odds 500d10!",
            &one_by_one("set \"explode depth\" to 14", 50, "[explode d10]"),
        ),
        workload(
            "rollkeep_10k5",
            "odds 10d10!!kh5",
            "odds 100d10!!kh50",
            "set \"explode depth\" to 13\noutput [highest 5 of 10d[explode d10]]",
        ),
        workload(
            "successes_100d10",
            "odds 100d10!cs>=8",
            "odds 1000d10!cs>=8",
            &one_by_one(TEN_AGAIN, 100, "HITS"),
        ),
        workload(
            "mixed_pool",
            "odds {3d4+3d6+3d8+3d10+3d12}kh5",
            "odds {30d4+30d6+30d8+30d10+30d12}kh50",
            include_str!("programs/mixed_pool.anydice"),
        ),
        workload(
            "best_of_six",
            "odds max(6#4d6kh3)",
            "odds max(60#40d6kh30)",
            "output 1@6d[highest 3 of 4d6]",
        ),
        workload(
            "matches_20d10",
            "odds matches 20d10",
            "odds matches 200d10",
            include_str!("programs/matches.anydice"),
        ),
        workload(
            "straight_12d12",
            "odds straight 12d12",
            "odds straight 120d12",
            include_str!("programs/straight.anydice"),
        ),
        workload("nested_count", "odds (10d6)d10", "odds (100d6)d10", "output (10d6)d10"),
        workload(
            "volley",
            "odds (((60d6cs>=3)d6cs>=4)d6cs<=4)d3",
            "odds (((600d6cs>=3)d6cs>=4)d6cs<=4)d3",
            "output (((60d{0, 1:2})d{0, 1})d{0, 1:2})d3",
        ),
        workload("duel_10", "odds run duel.dice life=10", "odds run duel.dice life=100", &duel(10)),
        workload("duel_27", "odds run duel.dice life=27", "odds run duel.dice life=270", &duel(27)),
        workload("duel_100", "odds run duel.dice life=100", "odds run duel.dice life=1000", &duel(100)),
        workload(
            "siege_30",
            "let troops = 30; odds run siege.roll",
            "let troops = 300; odds run siege.roll",
            include_str!("programs/siege.anydice"),
        ),
    ]
}
