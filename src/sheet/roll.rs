//! A character's checks and rolls as programs, verdicts included, so that they also have odds.

use std::sync::Arc;

use super::rules::{CustomCritical, Formula, SheetRoll, steps_to_compile};
use super::values::Sheet;
use crate::budget::Budget;
use crate::error::{Code, Error, Result};
use crate::ir::{Audience, Builder, Node, NodeId, Piece, Print, Program, Slot};
use crate::limits::Limits;
use crate::name::Name;
use crate::random::Dice;
use crate::roller;
use crate::source::Span;
use crate::syntax::formula::{self, Argument, Context, Part};
use crate::value::{BinaryOp, Comparison, Number, UnaryOp, Value};

/// Which criticals a roll can have.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Criticals {
    All,
    /// The custom ones marked `affectSkill`.
    OfSkills,
    None,
}

/// Builds one program from a sheet's formulas.
pub(super) struct Compiler<'a> {
    sheet: &'a Sheet,
    limits: Limits,
    /// What `$` stands for.
    subject: Option<Number>,
    builder: Builder,
}

impl Sheet {
    pub(super) fn compiler(&self, subject: Option<Number>, limits: Limits) -> Compiler<'_> {
        Compiler { sheet: self, limits, subject, builder: Builder::default() }
    }

    /// `check STAT [+N]`
    pub(crate) fn check(&self, name: &str, bonus: Option<Number>, limits: Limits) -> Result<Program> {
        let index = self.rules.require_statistic(name)?;
        let statistic = &self.rules.statistics[index];
        let refuse = |cause: String| Error::new(Code::Character, cause);
        if statistic.is_excluded {
            return Err(refuse(format!("the template excludes {} from checks", statistic.label)));
        }
        let formula = self.rules.check.as_ref();
        let formula =
            formula.ok_or_else(|| refuse("the template has no `diceType`, so it has no checks".into()))?;
        let mut compiler = self.compiler(Some(self.values[index]), limits);
        let helping = bonus.map_or(Ok(None), |bonus| compiler.helping(formula, bonus))?;
        let (binding, argument) = helping.unzip();
        let rolled = compiler.rolled(formula, argument, Criticals::All)?;
        let steps = binding.into_iter().chain([rolled]).collect();
        let root = compiler.builder.add(Node::Sequence(steps), whole(formula));
        Ok(compiler.builder.finish(formula.clone(), root))
    }

    /// One of the sheet's own rolls, which takes one argument or none.
    pub(crate) fn roll(&self, roll: &SheetRoll, limits: Limits) -> Result<Program> {
        let mut compiler = self.compiler(roll.subject.map(|index| self.values[index]), limits);
        let (slot, span) = (compiler.builder.slot(Some(Name::new("exp"))), whole(&roll.formula));
        // No number is the empty text, so that can stand for an argument left out.
        let absent = compiler.builder.constant("", span);
        compiler.builder.parameter(slot, Some(absent));
        let absent = compiler.builder.constant("", span);
        let is_absent = compiler.test(slot, Comparison::Equal, absent);
        let without = compiler.rolled(&roll.formula, None, Criticals::OfSkills)?;
        let argument = Argument { slot, operator: BinaryOp::Add };
        let given = compiler.builder.add(Node::Local(slot), span);
        let number = compiler.builder.add(Node::Unary(UnaryOp::Plus, given), span);
        let binding = compiler.builder.add(Node::SetLocal(slot, number), span);
        let with = compiler.rolled(&roll.formula, Some(argument), Criticals::OfSkills)?;
        let with = compiler.builder.add(Node::Sequence(vec![binding, with]), span);
        let root =
            compiler.builder.add(Node::If { branches: vec![(is_absent, without)], otherwise: with }, span);
        Ok(compiler.builder.finish(roll.formula.clone(), root))
    }

    /// The value of a formula without dice.
    pub(super) fn calculate(&self, formula: &Formula, budget: &mut Budget) -> Result<Number> {
        budget.spend(steps_to_compile(formula))?;
        let mut compiler = self.compiler(None, Limits::Default);
        let parts = compiler.parts(formula, None)?;
        if parts.iter().any(|part| part.has_dice || part.repeats.is_some()) {
            let error = Error::new(Code::Template, "a derived statistic cannot roll dice");
            return Err(error.at(formula, whole(formula)));
        }
        let root = compiler.value_of(parts, whole(formula));
        let program = Arc::new(compiler.builder.finish(formula.clone(), root));
        roller::roll_alone(&program, &mut Dice::given(Vec::new()), budget)?.value.to_number()
    }
}

impl Compiler<'_> {
    pub(super) fn program(mut self, formula: &Formula, criticals: Criticals) -> Result<Program> {
        let root = self.rolled(formula, None, criticals)?;
        Ok(self.builder.finish(formula.clone(), root))
    }

    /// Puts a check's bonus where it helps: on a `$` that is the target, or else on the roll, as an
    /// argument that comes with the node that binds it.
    fn helping(&mut self, formula: &Formula, bonus: Number) -> Result<Option<(NodeId, Argument)>> {
        let parts = self.sheet.compiler(self.subject, self.limits).parts(formula, None)?;
        let tested = parts.iter().find_map(|part| Some((part.comparison?.0, part.target_reads_dollar)));
        let is_asked_for = self.sheet.rules.mentions(formula).has_argument;
        let is_taken_off = match tested {
            _ if is_asked_for => false,
            Some((Comparison::Greater | Comparison::AtLeast, _)) | None => false,
            Some((_, true)) => {
                self.subject = self.subject.map(|subject| subject.plus(bonus)).transpose()?;
                return Ok(None);
            }
            Some((comparison, false)) => matches!(comparison, Comparison::Less | Comparison::AtMost),
        };
        let is_penalty = bonus < Number::ZERO && !is_asked_for;
        let amount = self.builder.constant(if is_penalty { bonus.negated()? } else { bonus }, whole(formula));
        let slot = self.builder.slot(None);
        let binding = self.builder.add(Node::SetLocal(slot, amount), whole(formula));
        let operator = if is_taken_off == is_penalty { BinaryOp::Add } else { BinaryOp::Subtract };
        Ok(Some((binding, Argument { slot, operator })))
    }

    fn parts(&mut self, formula: &Formula, argument: Option<Argument>) -> Result<Vec<Part>> {
        let Sheet { rules, values } = self.sheet;
        let statistic =
            |text: &str| rules.statistic_at_start(text).map(|(length, index)| (length, values[index].into()));
        let names = || rules.statistics.iter().map(|statistic| statistic.label.key().to_owned()).collect();
        let dollar = self.subject.map(Value::from);
        let context = Context { limits: self.limits, statistic: &statistic, names: &names, dollar, argument };
        formula::compile(formula, &context, &mut self.builder)
    }

    /// Prints a line for each part, and yields the last one's verdict or total.
    fn rolled(
        &mut self,
        formula: &Formula,
        argument: Option<Argument>,
        criticals: Criticals,
    ) -> Result<NodeId> {
        let mut lines = Vec::new();
        for mut part in self.parts(formula, argument)? {
            let (mut value, mut layout) = (part.total, std::mem::take(&mut part.working));
            if let Some((comparison, target)) = part.comparison {
                value = self.verdict(&part, comparison, target, criticals)?;
                layout.extend([Piece::plain(": "), Piece::Verdict]);
            }
            layout.extend(part.comment);
            let line = Node::Print(Print { value, audience: Audience::OwnLine, layout });
            let line = self.builder.add(line, whole(formula));
            let repeated = part
                .repeats
                .map(|count| self.builder.add(Node::Repeat { count, body: line }, whole(formula)));
            lines.push(repeated.unwrap_or(line));
        }
        Ok(self.builder.add(Node::Sequence(lines), whole(formula)))
    }

    /// The last part as a plain value.
    fn value_of(&mut self, parts: Vec<Part>, span: Span) -> NodeId {
        let value = |part: Part| match part.comparison {
            Some((comparison, target)) => {
                self.builder.binary(part.total, BinaryOp::Compare(comparison), target, span)
            }
            None => part.total,
        };
        let values = parts.into_iter().map(value).collect();
        self.builder.add(Node::Sequence(values), span)
    }

    fn verdict(
        &mut self,
        part: &Part,
        comparison: Comparison,
        target: NodeId,
        criticals: Criticals,
    ) -> Result<NodeId> {
        let (rules, span) = (&self.sheet.rules, self.builder.span(part.total));
        let (total, passes) = (self.builder.slot(None), self.builder.slot(None));
        let roll = self.builder.add(Node::SetLocal(total, part.total), span);
        // The target is part of the working, whatever the verdict.
        let comparison = self.test(total, comparison, target);
        let compare = self.builder.add(Node::SetLocal(passes, comparison), span);

        let mut verdicts = Vec::new();
        if let Some(natural) = part.natural.filter(|_| criticals == Criticals::All) {
            for (name, face) in rules.natural_criticals() {
                let face = self.builder.constant(face, span);
                verdicts.push((self.test(natural, Comparison::Equal, face), name));
            }
        }
        for critical in &rules.custom_criticals {
            let tested = if critical.tests_natural { part.natural } else { Some(total) };
            if let Some(tested) = tested.filter(|_| self.applies(critical, criticals)) {
                let parts = self.parts(&critical.value, None)?;
                let value = self.value_of(parts, span);
                verdicts.push((self.test(tested, critical.comparison, value), &critical.name));
            }
        }
        verdicts.push((self.builder.add(Node::Local(passes), span), "success"));

        let branches =
            verdicts.into_iter().map(|(holds, name)| (holds, self.builder.constant(name, span))).collect();
        let otherwise = self.builder.constant("failure", span);
        let verdict = self.builder.add(Node::If { branches, otherwise }, span);
        Ok(self.builder.add(Node::Sequence(vec![roll, compare, verdict]), span))
    }

    /// A critical that reads `$` passes over a roll that has no statistic.
    fn applies(&self, critical: &CustomCritical, criticals: Criticals) -> bool {
        let is_wanted =
            criticals == Criticals::All || (criticals == Criticals::OfSkills && critical.affects_rolls);
        is_wanted && (self.subject.is_some() || !self.sheet.rules.mentions(&critical.value).has_dollar)
    }

    fn test(&mut self, slot: Slot, comparison: Comparison, against: NodeId) -> NodeId {
        let span = self.builder.span(against);
        let value = self.builder.add(Node::Local(slot), span);
        self.builder.binary(value, BinaryOp::Compare(comparison), against, span)
    }
}

fn whole(formula: &Formula) -> Span {
    Span::new(0, formula.text.len())
}
