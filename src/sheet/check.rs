//! `check STAT +N`: the template's check, with a bonus put where it helps.

use std::cmp::Ordering;
use std::sync::Arc;

use super::roll::{Compiler, Criticals, span_of};
use super::rules::Formula;
use super::values::Sheet;
use crate::budget::Budget;
use crate::error::{Code, Error, Result};
use crate::ir::{Node, Piece, Program};
use crate::limits::Limits;
use crate::random::{Dice, Generator};
use crate::roller;
use crate::source::{Source, Span};
use crate::syntax::dialects::formula::{self, Addend};
use crate::value::{BinaryOp, Comparison, Number};

pub(crate) enum Bonus {
    Number(Number),
    /// With its sign in front: `+1d4`.
    Formula(String),
}

impl Sheet {
    /// A template without statistics has a check all the same, whose `name` is empty.
    pub(crate) fn check(&self, name: &str, bonus: Option<Bonus>, limits: Limits) -> Result<Program> {
        let refuse = |cause: String| Error::new(Code::Character, cause);
        let is_bare = name.is_empty() && self.rules.statistics.is_empty();
        let index = if is_bare { None } else { Some(self.rules.require_checked(name)?) };
        let formula = self.rules.check.as_ref();
        let formula =
            formula.ok_or_else(|| refuse("the template has no `diceType`, so it has no checks".into()))?;
        let mut compiler = self.compiler(index.map(|index| self.values[index]), limits);
        match bonus {
            None => compiler.program(formula, Criticals::All),
            Some(Bonus::Number(bonus))
                if let Some(raised) = self.raised_subject(&compiler, formula, bonus)? =>
            {
                compiler.subject = Some(raised);
                compiler.program(formula, Criticals::All)
            }
            Some(bonus) => self.with_argument(compiler, formula, bonus),
        }
    }

    /// Whether a check yields its total, which can be compared, and not a verdict of its own.
    pub(crate) fn checks_yield_totals(&self) -> bool {
        let parts = |formula| self.compiler(Some(1.into()), Limits::Default).parts(formula).ok();
        self.rules
            .check
            .as_ref()
            .and_then(parts)
            .is_some_and(|parts| parts.iter().all(|it| it.targets.is_empty()))
    }

    /// `$` plus the bonus, if the check rolls under a target that grows with `$`. Otherwise the bonus
    /// goes on the roll.
    fn raised_subject(
        &self,
        compiler: &Compiler<'_>,
        formula: &Formula,
        bonus: Number,
    ) -> Result<Option<Number>> {
        let parts = compiler.fresh(compiler.subject).parts(formula)?;
        let tested =
            parts.iter().find_map(|part| Some((part.targets.first()?.0, part.only_target_reads_dollar)));
        let (Some(subject), Some((comparison, true))) = (compiler.subject, tested) else { return Ok(None) };
        let helps = match comparison {
            _ if self.rules.mentions(formula).has_argument => false,
            Comparison::Greater | Comparison::AtLeast => false,
            Comparison::Equal | Comparison::Unequal => true,
            Comparison::Less | Comparison::AtMost => {
                // A rounded target moves only now and then, so larger steps show which way.
                let moved = |step: i64| {
                    let changed = subject.plus(bonus.times(step.into()).ok()?).ok()?;
                    Some(
                        target_with(compiler, formula, changed)?
                            .cmp(&target_with(compiler, formula, subject)?),
                    )
                };
                let direction =
                    [1, 2, 4, 8, 16, 32].into_iter().map(moved).find(|it| *it != Some(Ordering::Equal));
                direction == Some(Some(bonus.cmp(&Number::ZERO)))
            }
        };
        helps.then(|| subject.plus(bonus)).transpose()
    }

    /// The check with the bonus as its `{exp}`, or else on its roll.
    fn with_argument(&self, mut compiler: Compiler<'_>, formula: &Formula, bonus: Bonus) -> Result<Program> {
        let span = span_of(formula);
        let (source, mut addend) = match bonus {
            Bonus::Number(number) => {
                let (operator, size) = if number < Number::ZERO {
                    (BinaryOp::Subtract, number.negated()?)
                } else {
                    (BinaryOp::Add, number)
                };
                let amount = compiler.builder.constant(size, span);
                (formula.clone(), Addend { operator, amount, working: vec![Piece::Constant(size.into())] })
            }
            // One source holds both, so that an error in either has its place.
            Bonus::Formula(text) => {
                let source = Source::new(formula.origin.clone(), format!("{} {text}", formula.text));
                let own = Span::new(span.end() + 1, source.text.len());
                let addend = formula::bonus(&source, own, compiler.context(None), &mut compiler.builder)?;
                (source, addend)
            }
        };
        let (mut steps, mut argument) = (Vec::new(), None);
        let addend = if self.rules.mentions(formula).has_argument {
            let (slot, zero) = (compiler.builder.slot(None), compiler.builder.constant(0, span));
            let signed = compiler.builder.binary(zero, addend.operator, addend.amount, span);
            steps.push(compiler.builder.add(Node::SetLocal(slot, signed), span));
            argument = Some(slot);
            None
        } else {
            let parts = compiler.fresh(compiler.subject).parts(formula)?;
            let comparison = parts.iter().find_map(|part| Some(part.targets.first()?.0));
            if matches!(comparison, Some(Comparison::Less | Comparison::AtMost)) {
                addend.operator =
                    if addend.operator == BinaryOp::Add { BinaryOp::Subtract } else { BinaryOp::Add };
            }
            Some(addend)
        };
        let parts =
            formula::compile(&source, span, compiler.context(argument), addend, &mut compiler.builder)?;
        steps.push(compiler.lines(parts, Criticals::All, span)?);
        let root = compiler.builder.add(Node::Sequence(steps), span);
        Ok(compiler.builder.finish(source, root))
    }
}

/// The check's first target when `$` is `subject`. Any dice in it fall the same way every time.
fn target_with(compiler: &Compiler<'_>, formula: &Formula, subject: Number) -> Option<Number> {
    let mut compiler = compiler.fresh(Some(subject));
    let parts = compiler.parts(formula).ok()?;
    let tested = parts.iter().position(|part| !part.targets.is_empty())?;
    // The target may read the first part's total.
    let steps = parts[..tested].iter().map(|part| part.total).chain([parts[tested].targets[0].1]).collect();
    let root = compiler.builder.add(Node::Sequence(steps), span_of(formula));
    let program = Arc::new(compiler.builder.finish(formula.clone(), root));
    let mut dice = Dice::new(&Generator::Xoshiro, Some(1));
    roller::roll_alone(&program, &mut dice, &mut Budget::default()).ok()?.value.to_number().ok()
}
