//! Writes a question in one of several ways: with or without names, loops unrolled or not, a count as a size, a draw
//! as single draws, and operands in any order.

use rand::rngs::ChaCha8Rng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};

pub(crate) struct Writer {
    meaning: ChaCha8Rng,
    spelling: ChaCha8Rng,
    names: usize,
}

impl Writer {
    /// The seed `meaning` decides what is asked, and `spelling` how it is written.
    pub(crate) fn new(meaning: u64, spelling: u64) -> Self {
        let [meaning, spelling] = [meaning, spelling].map(ChaCha8Rng::seed_from_u64);
        Self { meaning, spelling, names: 0 }
    }

    fn number(&mut self, least: u32, most: u32) -> u32 {
        self.meaning.random_range(least..=most)
    }

    fn either<const N: usize>(&mut self, spellings: [String; N]) -> String {
        spellings[self.spelling.random_range(0..N)].clone()
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("name{}", self.names)
    }

    fn maybe_named(&mut self, value: &str, used: impl Fn(&str) -> String) -> String {
        let name = self.name();
        self.either([used(value), format!("do let {name} = {value}; {} end", used(&format!("${name}")))])
    }

    /// The statements that put `dice` dice into `$p`.
    fn pool(&mut self, dice: u32, sides: u32) -> String {
        self.either([
            format!("let p = {dice}d{sides}"),
            format!("let first = {dice}d{sides}; let p = $first"),
            format!("let p = append 2d{sides} {}d{sides}", dice - 2),
            format!("let p = []; for i in 1..{dice} do let p = append $p 1d{sides} end"),
        ])
    }

    fn count(&mut self, test: &str, pool: &str) -> String {
        let name = self.name();
        let count = self.maybe_named(pool, |pool| format!("(count {test} {pool})"));
        self.either([
            count,
            format!("(size keep {test} {pool})"),
            format!("do let {name} = keep {test} {pool}; size ${name} end"),
        ])
    }

    fn sum(&mut self, mut terms: Vec<String>) -> String {
        terms.shuffle(&mut self.spelling);
        let name = self.name();
        let additions: String = terms.iter().map(|term| format!("${name} += {term}; ")).collect();
        self.either([
            format!("({})", terms.join(" + ")),
            format!("do let {name} = 0; {additions}${name} end"),
        ])
    }

    /// The sum of a term for each number from 1 to `last`.
    fn sum_over(&mut self, last: u32, term: impl Fn(&mut Self, &str) -> String) -> String {
        let (index, name) = (self.name(), self.name());
        let looped = term(self, &format!("${index}"));
        let terms = (1..=last).map(|number| term(self, &number.to_string())).collect();
        let unrolled = self.sum(terms);
        self.either([
            unrolled,
            format!("(sum for {index} in 1..{last} do {looped} end)"),
            format!("do let {name} = 0; for {index} in 1..{last} do ${name} += {looped} end; ${name} end"),
        ])
    }

    /// The list of one field of each of some cards from `$pack`.
    fn fields(&mut self, cards: u32, field: &str) -> String {
        self.either([
            format!("(for card in draw {cards} $pack do $card.{field} end)"),
            format!("do let hand = draw {cards} $pack; for card in $hand do $card.{field} end end"),
            format!("(repeat {cards} (draw $pack).{field})"),
            format!("(for i in 1..{cards} do let card = draw $pack; $card.{field} end)"),
            format!(
                "do let mine = draw 2 $pack; draw 3 $pack; let flop = draw {} $pack; let turn = draw $pack
                (append $mine append $flop $turn).{field} end",
                cards - 3
            ),
        ])
    }

    fn at_least(&mut self, value: &str, bound: u32) -> String {
        self.either([format!("{value} >= {bound}"), format!("{bound} <= {value}")])
    }

    pub(crate) fn question(&mut self) -> String {
        let (dice, sides) = (self.number(12, 24), self.number(4, 8));
        let (face, other) = (self.number(1, 2).to_string(), format!("above {}", self.number(2, 3)));
        let pool = self.pool(dice, sides);
        match self.number(1, 7) {
            1 => {
                let terms = vec![self.count(&face, "$p"), format!("2 * {}", self.count(&other, "$p"))];
                format!("{pool}; {}", self.sum(terms))
            }
            2 => {
                let squares =
                    self.sum_over(sides, |writer, face| format!("({} - 3) ^ 2", writer.count(face, "$p")));
                format!("{pool}; {}", self.at_least(&squares, dice))
            }
            3 => {
                let terms = vec!["(sum $q)".to_owned(), format!("3 * {}", self.count(&face, "$p"))];
                format!("{pool}; let q = reroll below 3 $p; {}", self.sum(terms))
            }
            4 => {
                let best = self.maybe_named("(highest 3 $p)", |best| format!("(sum {best})"));
                let terms = vec![best, self.count(&face, "$p")];
                format!("{pool}; {}", self.sum(terms))
            }
            5 => format!("matches {}", self.fields(dice / 2, if sides % 2 == 0 { "rank" } else { "suit" })),
            6 => {
                let ranks = self.fields(dice / 2, "rank");
                format!("let ranks = {ranks}; {}", self.count(&format!("above {}", sides + 4), "$ranks"))
            }
            _ => {
                let high = self.maybe_named("(draw $pack)", |card| format!("{card}.rank"));
                let stops = self.at_least(&high, sides + 5);
                format!("let n = 1; while not ({stops}) do $n += 1 end; $n")
            }
        }
    }
}
