//! A checked program with a typed result.

use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use super::Scalar;
use super::composition::{Block, Composition};
use super::lower;
use crate::budget::{Budget, Cancel};
use crate::distribution::{Odds, Progress};
use crate::error::{Code, Error, Result};
use crate::ir::{NoNames, Program};
use crate::limits::{self, Limits};
use crate::odds::{self, Accuracy, Question};
use crate::random::{Dice, Generator};
use crate::roller;
use crate::source::{Origin, Source};
use crate::syntax::dice_language::{self, Inputs, Type};

/// A checked program that gives a `T`, from a [`Composer`](crate::Composer) or from the Dice Language.
///
/// It is cheap to clone, and can be sent to another thread.
///
/// ```
/// use rollsh::Mechanic;
///
/// let save = Mechanic::<bool>::parse("input target: int = 10  return D20 >= target")?;
/// let odds = save.with_input("target", 16)?.with_fractions().odds()?;
/// assert_eq!(odds.outcomes()[1].exact().as_deref(), Some("1/4"));
/// # Ok::<(), rollsh::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Mechanic<T> {
    recipe: Recipe,
    inputs: Inputs,
    program: Arc<Program>,
    accuracy: Accuracy,
    timeout: Option<Duration>,
    result: PhantomData<T>,
}

/// What the program is made from. Inputs are constants in it, so it is made anew for each.
#[derive(Clone, Debug)]
enum Recipe {
    Text(Arc<Source>, Type),
    Composed(Arc<(Composition, Block)>),
}

impl Recipe {
    fn program(&self, inputs: &Inputs) -> Result<Arc<Program>> {
        let program = match self {
            Self::Text(source, result) => dice_language::compile_as(source, inputs.clone(), Some(*result)),
            Self::Composed(composed) => lower::program(&composed.0, &composed.1, inputs.clone()),
        };
        program.map(Arc::new)
    }

    /// A composed program has no text for an error to point into.
    fn explain(&self, error: Error) -> Error {
        if let Self::Text(..) = self {
            return error;
        }
        let bare = Error::new(error.code(), error.message());
        match error.help() {
            Some(help) => bare.with_help(help),
            None => bare,
        }
    }
}

impl<T: Scalar> Mechanic<T> {
    /// Reads a Dice Language program.
    ///
    /// # Errors
    /// If it has a mistake in its syntax, names or types, or does not return a `T`.
    pub fn parse(text: &str) -> Result<Self, Error> {
        limits::check_file("the program", text.len())?;
        Self::new(Recipe::Text(Source::new(Origin::Typed, text), Type::of(&T::default().into_value())))
    }

    pub(super) fn composed(composition: Composition, body: Block) -> Result<Self> {
        Self::new(Recipe::Composed(Arc::new((composition, body))))
    }

    fn new(recipe: Recipe) -> Result<Self> {
        let inputs = Inputs::default();
        let program = recipe.program(&inputs)?;
        Ok(Self {
            recipe,
            inputs,
            program,
            accuracy: Accuracy::default(),
            timeout: None,
            result: PhantomData,
        })
    }

    /// The same mechanic with one input set.
    ///
    /// # Errors
    /// If it has no input of that name and type.
    pub fn with_input(&self, name: &str, value: impl Scalar) -> Result<Self, Error> {
        let mut changed = self.clone();
        changed.inputs.set(name, value.into_value());
        changed.program = changed.recipe.program(&changed.inputs)?;
        Ok(changed)
    }

    /// The same mechanic, whose odds may leave up to `epsilon` of an endless space unexplored.
    /// The default is 1e-12.
    ///
    /// # Errors
    /// Unless `epsilon` is above 0 and below 1.
    pub fn with_epsilon(&self, epsilon: f64) -> Result<Self, Error> {
        if epsilon > 0.0 && epsilon < 1.0 {
            return Ok(Self { accuracy: Accuracy { epsilon, ..self.accuracy }, ..self.clone() });
        }
        Err(Error::new(Code::Setting, format!("epsilon is above 0 and below 1, not {epsilon:?}")))
    }

    /// The same mechanic, whose odds also give each chance as a fraction.
    #[must_use]
    pub fn with_fractions(&self) -> Self {
        Self { accuracy: Accuracy { exact: true, ..self.accuracy }, ..self.clone() }
    }

    /// The same mechanic, whose rolls and odds end with [`Code::Interrupted`] if they take longer than
    /// `timeout`. By default they may take any time.
    #[must_use]
    pub fn with_timeout(&self, timeout: Duration) -> Self {
        Self { timeout: Some(timeout), ..self.clone() }
    }

    /// Plays it once, with dice seeded by the system.
    ///
    /// ```
    /// let total = rollsh::Mechanic::<i64>::parse("return 3D6")?.roll()?;
    /// assert!((3..=18).contains(&total));
    /// # Ok::<(), rollsh::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a calculation fails, or a limit on dice or steps is reached.
    pub fn roll(&self) -> Result<T, Error> {
        let mut dice = Dice::new(&Generator::default(), None);
        let mut budget = Budget::default().with_timeout(self.timeout);
        let roll = roller::roll_alone(&self.program, &mut dice, &mut budget)
            .map_err(|error| self.recipe.explain(error))?;
        T::from_value(&roll.value).ok_or_else(|| Error::new(Code::Internal, "the result has the wrong type"))
    }

    /// Computes the chance of every result.
    ///
    /// # Errors
    /// If some rolls fail or never end, or if the work needs too much memory.
    pub fn odds(&self) -> Result<Odds, Error> {
        self.odds_with(&Cancel::new(), |_| {})
    }

    /// Like [`Self::odds`], telling `report` of the progress and of the outcomes found so far.
    ///
    /// ```
    /// use rollsh::{Cancel, Code, Mechanic};
    ///
    /// let walk = "var at: int = 1  do at = at + 2 * D2 - 3 while at > 0  return at";
    /// let cancel = Cancel::new();
    /// let stopped = Mechanic::<i64>::parse(walk)?.odds_with(&cancel, |progress| {
    ///     println!("{:.1}% settled", progress.settled * 100.0);
    ///     cancel.cancel();
    /// });
    /// assert_eq!(stopped.unwrap_err().code(), Code::Interrupted);
    /// # Ok::<(), rollsh::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::odds`], and [`Code::Interrupted`] once `cancel` is raised.
    pub fn odds_with(&self, cancel: &Cancel, mut report: impl FnMut(Progress<'_>)) -> Result<Odds, Error> {
        let program = &self.program;
        let question = Question {
            program,
            root: program.root,
            locals: &[],
            stack: &[],
            limits: Limits::Default,
            goal: odds::Goal::Totals,
        };
        let mut budget =
            Budget::default().with_step_limit(u64::MAX).with_timeout(self.timeout).cancelled_by(cancel);
        budget.look()?;
        odds::calculate(&question, &mut NoNames, self.accuracy, &mut budget, &mut report)
            .map_err(|error| self.recipe.explain(error))
    }
}
