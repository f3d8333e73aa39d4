//! The typed builder.

use std::cell::RefCell;
use std::marker::PhantomData;

use super::composition::{Block, Composition, Operation, Roll, RollId, Step, Usage, VariableId};
use super::handle::{Operand, P, Scalar, Variable};
use super::mechanic::Mechanic;
use crate::error::{Code, Error, excerpt};
use crate::limits;
use crate::value::{BinaryOp, UnaryOp, Value};

/// Builds a [`Mechanic`] out of handles, each of which stands for one roll.
///
/// ```
/// use rollsh::Composer;
///
/// let c = Composer::new();
/// let attack = c.dice(1, 20) + c.input("bonus", 5);
/// let damage = c.choose(attack.at_least(15), || c.dice(2, 6) + 3, || 0);
/// let mechanic = c.finish(damage)?;
///
/// assert!((mechanic.odds()?.chance(0) - 0.45).abs() < 1e-12);
/// assert!((mechanic.with_input("bonus", 9)?.odds()?.chance(0) - 0.25).abs() < 1e-12);
/// # Ok::<(), rollsh::Error>(())
/// ```
///
/// Mixing types fails to compile:
///
/// ```compile_fail,E0277
/// let c = rollsh::Composer::new();
/// c.dice(1, 6) + c.constant(true);
/// ```
///
/// ```compile_fail,E0277
/// let c = rollsh::Composer::new();
/// c.variable("done", false).set(c.dice(1, 6));
/// ```
///
/// ```compile_fail,E0277
/// let c = rollsh::Composer::new();
/// c.choose(c.dice(1, 6), || 1, || 0);
/// ```
#[derive(Debug, Default)]
pub struct Composer(RefCell<Recorder>);

#[derive(Debug, Default)]
struct Recorder {
    composition: Composition,
    /// The steps so far of the innermost open block, and its number.
    steps: Vec<Step>,
    block: BlockId,
    /// The blocks around it.
    enclosing: Vec<BlockId>,
    blocks_opened: usize,
    /// The block that made each roll, and each variable.
    roll_blocks: Vec<BlockId>,
    variable_blocks: Vec<BlockId>,
    /// Counts the steps that touch a variable or loop, whose order matters.
    effects: usize,
    /// The first mistake, which [`Composer::finish`] reports.
    fault: Option<Error>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct BlockId(usize);

impl Composer {
    /// A composer with nothing in it.
    pub fn new() -> Self {
        Self::default()
    }

    /// A value that is certain.
    pub fn constant<T: Scalar>(&self, value: T) -> P<'_, T> {
        self.roll(Operation::Constant(value.into_value()))
    }

    /// A value that [`Mechanic::with_input`] can replace.
    pub fn input<T: Scalar>(&self, name: &str, default: T) -> P<'_, T> {
        self.roll(Operation::Input { name: name.to_owned(), default: default.into_value() })
    }

    /// The sum of `count` dice with faces 1 to `sides`. Either may itself be a roll.
    pub fn dice<'c>(&'c self, count: impl Operand<'c, i64>, sides: impl Operand<'c, i64>) -> P<'c, i64> {
        self.roll(Operation::Dice { count: self.operand(count), sides: self.operand(sides) })
    }

    /// One of the values, each with a chance in proportion to its weight.
    ///
    /// The weights may add up to at most 10,000,000.
    ///
    /// ```
    /// let c = rollsh::Composer::new();
    /// let weather = c.weighted([("sun".to_owned(), 3), ("rain".to_owned(), 1)]);
    /// assert_eq!(c.finish(weather)?.odds()?.chance("rain"), 0.25);
    /// # Ok::<(), rollsh::Error>(())
    /// ```
    pub fn weighted<T: Scalar>(&self, choices: impl IntoIterator<Item = (T, u32)>) -> P<'_, T> {
        let possible = choices.into_iter().filter(|&(_, weight)| weight > 0);
        let choices: Vec<_> =
            possible.map(|(value, weight)| (value.into_value(), i64::from(weight))).collect();
        let total = choices.iter().map(|&(_, weight)| weight).fold(0, i64::saturating_add);
        if !(1..=limits::OUTCOMES as i64).contains(&total) {
            let message = format!("weights have to add up to between 1 and 10,000,000, not {total}");
            self.0.borrow_mut().fail(Error::new(Code::Arguments, message));
        }
        self.roll(Operation::Weighted(choices))
    }

    /// A new variable, which unlike a handle can be assigned again. Errors call it by `name`.
    pub fn variable<'c, T: Scalar>(&'c self, name: &str, first: impl Operand<'c, T>) -> Variable<'c, T> {
        let mut recorder = self.0.borrow_mut();
        let (id, own_block) = (VariableId(recorder.composition.variables.len()), recorder.block);
        recorder.composition.variables.push(name.to_owned());
        recorder.variable_blocks.push(own_block);
        drop(recorder);
        let variable = Variable { composer: self, id, kind: PhantomData };
        variable.set(first);
        variable
    }

    /// The value of one branch or the other. Only that branch rolls and assigns.
    pub fn choose<'c, T: Scalar, A: Operand<'c, T>, B: Operand<'c, T>>(
        &'c self,
        condition: impl Operand<'c, bool>,
        then: impl FnOnce() -> A,
        otherwise: impl FnOnce() -> B,
    ) -> P<'c, T> {
        let condition = self.operand(condition);
        let effects = self.0.borrow().effects;
        let choice =
            self.roll(Operation::If { condition, then: self.block(then), otherwise: self.block(otherwise) });
        if self.0.borrow().effects != effects {
            self.0.borrow_mut().pin(choice.id);
        }
        choice
    }

    /// Runs one branch or the other, for what it assigns.
    pub fn if_else<'c>(
        &'c self,
        condition: impl Operand<'c, bool>,
        then: impl FnOnce(),
        otherwise: impl FnOnce(),
    ) {
        fn yielding_zero(branch: impl FnOnce()) -> impl FnOnce() -> i64 {
            || {
                branch();
                0
            }
        }
        self.choose(condition, yielding_zero(then), yielding_zero(otherwise));
    }

    /// Runs the branch if the condition holds.
    pub fn if_then<'c>(&'c self, condition: impl Operand<'c, bool>, then: impl FnOnce()) {
        self.if_else(condition, then, || {});
    }

    /// Runs `body`, and again for as long as what it returns is true. Its handles are new rolls in each pass.
    ///
    /// ```
    /// let c = rollsh::Composer::new();
    /// let total = c.variable("total", 0);
    /// c.do_while(|| {
    ///     let face = c.dice(1, 6);
    ///     total.set(total.get() + face);
    ///     face.equals(6)
    /// });
    /// let mean = c.finish(total)?.odds()?.mean().unwrap();
    /// assert!((mean - 4.2).abs() < 1e-9);
    /// # Ok::<(), rollsh::Error>(())
    /// ```
    pub fn do_while<'c, C: Operand<'c, bool>>(&'c self, body: impl FnOnce() -> C) {
        let body = self.block(body);
        self.0.borrow_mut().effect(Step::DoWhile(body));
    }

    /// The mechanic that does everything composed so far, and gives `result`.
    ///
    /// The composer can go on, and be finished again with another result.
    ///
    /// # Errors
    /// If a handle or variable came from another composer, or was used after the branch or loop that
    /// made it had ended; if the weights of a distribution were out of range; or inside a branch or loop.
    pub fn finish<'c, T: Scalar>(&'c self, result: impl Operand<'c, T>) -> Result<Mechanic<T>, Error> {
        let result = self.operand(result);
        let recorder = self.0.borrow();
        if let Some(fault) = &recorder.fault {
            return Err(fault.clone());
        }
        if !recorder.enclosing.is_empty() {
            return Err(Error::new(Code::Arguments, "a mechanic cannot be finished inside a branch or loop"));
        }
        Mechanic::composed(recorder.composition.clone(), Block { steps: recorder.steps.clone(), result })
    }

    pub(super) fn unary<'c, T: Scalar, R>(&'c self, operator: UnaryOp, operand: P<'c, T>) -> P<'c, R> {
        self.roll(Operation::Unary(operator, self.operand(operand)))
    }

    pub(super) fn binary<'c, T: Scalar, R>(
        &'c self,
        left: impl Operand<'c, T>,
        operator: BinaryOp,
        right: impl Operand<'c, T>,
    ) -> P<'c, R> {
        self.roll(Operation::Binary(self.operand(left), operator, self.operand(right)))
    }

    pub(super) fn join<'c, T: Scalar>(
        &'c self,
        text: P<'c, String>,
        more: impl Operand<'c, T>,
    ) -> P<'c, String> {
        self.roll(Operation::Binary(self.operand(text), BinaryOp::Add, self.operand(more)))
    }

    pub(super) fn read<T>(&self, variable: VariableId) -> P<'_, T> {
        let value = self.roll(Operation::Read(variable));
        let mut recorder = self.0.borrow_mut();
        recorder.check_variable(variable);
        recorder.effects += 1;
        recorder.pin(value.id);
        value
    }

    pub(super) fn assign<'c, T: Scalar>(&'c self, variable: VariableId, value: impl Operand<'c, T>) {
        let value = self.operand(value);
        let mut recorder = self.0.borrow_mut();
        recorder.check_variable(variable);
        recorder.effect(Step::Assign(variable, value));
    }

    fn roll<T>(&self, operation: Operation) -> P<'_, T> {
        let mut recorder = self.0.borrow_mut();
        let (id, own_block) = (RollId(recorder.composition.rolls.len()), recorder.block);
        recorder.composition.rolls.push(Roll { operation, usage: Usage::Unused });
        recorder.roll_blocks.push(own_block);
        recorder.steps.push(Step::Roll(id));
        P { composer: self, id, kind: PhantomData }
    }

    /// Takes note of one use of a handle.
    fn operand<'c, T: Scalar>(&'c self, operand: impl Operand<'c, T>) -> RollId {
        let handle = operand.into_handle(self);
        if !std::ptr::eq(handle.composer, self) {
            self.0.borrow_mut().fail(Error::new(Code::Arguments, "a handle belongs to another composer"));
            return self.roll::<T>(Operation::Constant(Value::ZERO)).id;
        }
        self.0.borrow_mut().note_use(handle.id);
        handle.id
    }

    fn block<'c, T: Scalar, R: Operand<'c, T>>(&'c self, body: impl FnOnce() -> R) -> Block {
        let outer_steps = self.0.borrow_mut().open_block();
        let result = self.operand(body());
        Block { steps: self.0.borrow_mut().close_block(outer_steps), result }
    }
}

impl Recorder {
    fn fail(&mut self, error: Error) {
        self.fault.get_or_insert(error);
    }

    /// Gives the steps of the block that was open.
    fn open_block(&mut self) -> Vec<Step> {
        if self.enclosing.len() == limits::DEPTH {
            self.fail(limits::too_deep());
        }
        self.blocks_opened += 1;
        self.enclosing.push(std::mem::replace(&mut self.block, BlockId(self.blocks_opened)));
        std::mem::take(&mut self.steps)
    }

    fn close_block(&mut self, outer_steps: Vec<Step>) -> Vec<Step> {
        self.block = self.enclosing.pop().unwrap_or_default();
        std::mem::replace(&mut self.steps, outer_steps)
    }

    fn is_open(&self, block: BlockId) -> bool {
        block == self.block || self.enclosing.contains(&block)
    }

    fn effect(&mut self, step: Step) {
        self.effects += 1;
        self.steps.push(step);
    }

    /// Keeps a roll in its place among the steps.
    fn pin(&mut self, id: RollId) {
        self.composition.rolls[id.0].usage = Usage::Kept;
    }

    fn note_use(&mut self, id: RollId) {
        let own_block = self.roll_blocks[id.0];
        if !self.is_open(own_block) {
            let error =
                Error::new(Code::UnknownName, "a handle is used outside the branch or loop that made it");
            self.fail(error.with_help("carry the value out in a variable"));
        }
        let usage = &mut self.composition.rolls[id.0].usage;
        *usage = if *usage == Usage::Unused && own_block == self.block { Usage::Once } else { Usage::Kept };
    }

    fn check_variable(&mut self, id: VariableId) {
        if !self.is_open(self.variable_blocks[id.0]) {
            let name = excerpt(&self.composition.variables[id.0]);
            let message = format!("the variable `{name}` is used outside the branch or loop that made it");
            self.fail(Error::new(Code::UnknownName, message));
        }
    }
}
