//! Rolls and odds without a session.

use std::cell::RefCell;
use std::str::FromStr;
use std::sync::Arc;

use super::inquiry;
use super::memory::{FileAccess, Memory};
use super::scope::Scope;
use crate::budget::Budget;
use crate::check::{self, Want};
use crate::distribution::Odds;
use crate::error::{Result, excerpt};
use crate::ir::{NoNames, Program};
use crate::limits::{self, Limits};
use crate::random::{Dice, Generator};
use crate::reply::Roll;
use crate::roller::{self, Detached, Roller, Stack};
use crate::source::{Origin, Source};
use crate::syntax::shell::{self, NoGlossary, Output};
use crate::value::Value;

thread_local! {
    /// Seeding asks the system for entropy, which takes longer than a roll.
    static DICE: RefCell<Dice> = RefCell::new(Dice::new(&Generator::ChaCha, None));
}

fn compile(text: &str, output: Output) -> Result<Arc<Program>> {
    limits::check_text("a line", text.len())?;
    let program = shell::expression(&Source::new(Origin::Typed, text), output, &NoGlossary)?;
    let want = if output == Output::Value { Want::Total } else { Want::Whole };
    check::statement(program, want, &mut NoNames).map(Arc::new)
}

/// Rolls `text` as the `roll` verb does, and gives the value with its working and its dice.
///
/// ```
/// let roll = rollsh::roll("4d6kh3 + 2")?;
/// assert_eq!(roll.dice().filter(|die| die.is_kept()).count(), 3);
/// # Ok::<(), rollsh::Error>(())
/// ```
///
/// # Errors
/// If `text` is not one roll, or the roll fails. Names and files need a [`Session`](crate::Session).
pub fn roll(text: &str) -> Result<Roll> {
    roll_of(&compile(text, Output::Working)?)
}

fn roll_of(program: &Arc<Program>) -> Result<Roll> {
    DICE.with_borrow_mut(|dice| roller::roll_alone(program, dice, &mut Budget::default()))
}

/// Rolls `text` for its total alone, which is quicker than [`roll`].
///
/// ```
/// let total = rollsh::roll_total("2d6+3")?.to_number()?;
/// assert!((5.into()..=15.into()).contains(&total));
/// # Ok::<(), rollsh::Error>(())
/// ```
///
/// # Errors
/// As for [`roll`].
pub fn roll_total(text: &str) -> Result<Value> {
    total_of(&compile(text, Output::Value)?)
}

fn total_of(program: &Arc<Program>) -> Result<Value> {
    DICE.with_borrow_mut(|dice| {
        let mut host = Detached::new(NoNames, dice);
        let mut budget = Budget::default();
        Roller::new(&mut host, &mut budget, Limits::Default, Stack::default()).total_of(
            program,
            program.root,
            &[],
        )
    })
}

/// The odds of `text`, as the `odds` verb gives them with the default settings.
///
/// ```
/// let odds = rollsh::odds("2d20kh1 + 7 >= 15")?;
/// assert!((odds.chance(true) - 0.8775).abs() < 1e-12);
/// # Ok::<(), rollsh::Error>(())
/// ```
///
/// # Errors
/// If `text` is not one roll, if some of its rolls fail, or if the work is too large.
pub fn odds(text: &str) -> Result<Odds> {
    odds_of(&compile(text, Output::Value)?)
}

fn odds_of(program: &Arc<Program>) -> Result<Odds> {
    let memory = Memory { file_access: FileAccess::Refused, ..Memory::default() };
    let scope = Scope::new(&memory, Default::default());
    let budget = scope.timed_budget();
    let odds = inquiry::calculate(scope, program, program.root, &budget, &mut |_| {})?;
    Ok(Odds { title: excerpt(&program.source.text).into_owned(), ..odds })
}

/// A roll that is read once, and then rolled as often as wanted. Clones are cheap, and threads can share one.
///
/// ```
/// let attack: rollsh::Expression = "2d20kh1 + 7".parse()?;
/// for _ in 0..100 {
///     assert!(attack.total()?.to_number()? >= 8.into());
/// }
/// assert_eq!(attack.roll()?.dice().count(), 2);
/// assert_eq!(attack.odds()?.outcomes().len(), 20);
/// # Ok::<(), rollsh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    with_working: Arc<Program>,
    silent: Arc<Program>,
}

impl Expression {
    /// Reads `text` as the `roll` verb does.
    ///
    /// # Errors
    /// If `text` is not one roll.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { with_working: compile(text, Output::Working)?, silent: compile(text, Output::Value)? })
    }

    /// Rolls it as [`roll`] does.
    ///
    /// # Errors
    /// If the roll fails, or needs a name or a file.
    pub fn roll(&self) -> Result<Roll> {
        roll_of(&self.with_working)
    }

    /// Rolls it for its total alone, which is quicker.
    ///
    /// # Errors
    /// As for [`roll`](Self::roll).
    pub fn total(&self) -> Result<Value> {
        total_of(&self.silent)
    }

    /// Its odds, as [`odds`] gives them.
    ///
    /// # Errors
    /// If some of its rolls fail, or if the work is too large.
    pub fn odds(&self) -> Result<Odds> {
        odds_of(&self.silent)
    }
}

impl FromStr for Expression {
    type Err = crate::error::Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::parse(text)
    }
}
