//! A mechanic built in Rust: how many rounds does it take to fell an ogre?
//!
//! ```sh
//! cargo run --example mechanic
//! ```

use rollsh::{Composer, Error, Mechanic, Reply};

fn rounds_to_fell_an_ogre() -> Result<Mechanic<i64>, Error> {
    let c = Composer::new();
    let bonus = c.input("bonus", 5);
    let (life, rounds) = (c.variable("life", 30), c.variable("rounds", 0));
    c.do_while(|| {
        // One roll, read three times.
        let d20 = c.dice(1, 20);
        let is_critical = d20.equals(20);
        let hits = is_critical | (d20.greater_than(1) & (d20 + bonus).at_least(13));
        c.if_then(hits, || {
            let dice = c.choose(is_critical, || 4, || 2);
            life.set(life.get() - (c.dice(dice, 6) + 3));
        });
        rounds.set(rounds.get() + 1);
        life.get().greater_than(0)
    });
    c.finish(rounds)?.with_epsilon(1e-6)
}

fn main() -> Result<(), Error> {
    let mechanic = rounds_to_fell_an_ogre()?;
    println!("{}", Reply::Odds(mechanic.odds()?));
    for bonus in [0, 5, 10] {
        if let Some(mean) = mechanic.with_input("bonus", bonus)?.odds()?.mean() {
            println!("+{bonus} to hit: {mean:.2} rounds on average");
        }
    }
    Ok(())
}
