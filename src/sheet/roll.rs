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
use crate::syntax::dialects::formula::{self, Addend, Context, Part};
use crate::value::{BinaryOp, Comparison, Number, UnaryOp};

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
    pub(super) subject: Option<Number>,
    pub(super) builder: Builder,
}

impl Sheet {
    pub(super) fn compiler(&self, subject: Option<Number>, limits: Limits) -> Compiler<'_> {
        Compiler { sheet: self, limits, subject, builder: Builder::default() }
    }

    /// One of the sheet's own rolls, which takes one argument or none.
    pub(crate) fn roll(&self, roll: &SheetRoll, limits: Limits) -> Result<Program> {
        let mut compiler = self.compiler(roll.subject.map(|index| self.values[index]), limits);
        let (slot, span) = (compiler.builder.slot(Some(Name::new("exp"))), span_of(&roll.formula));
        // An argument is a number, so the empty text can stand for none.
        let absent = compiler.builder.constant("", span);
        compiler.builder.parameter(slot, Some(absent));
        let absent = compiler.builder.constant("", span);
        let is_absent = compiler.test(slot, Comparison::Equal, absent);
        let without = compiler.lower(&roll.formula, Criticals::OfSkills)?;
        let given = compiler.builder.add(Node::Local(slot), span);
        let number = compiler.builder.add(Node::Unary(UnaryOp::Plus, given), span);
        let binding = compiler.builder.add(Node::SetLocal(slot, number), span);
        let addend = (!self.rules.mentions(&roll.formula).has_argument).then(|| {
            let given = compiler.builder.add(Node::Local(slot), span);
            Addend::plain(BinaryOp::Add, given, &mut compiler.builder)
        });
        let context = compiler.context(Some(slot));
        let parts = formula::compile(&roll.formula, span, context, addend, &mut compiler.builder)?;
        let with = compiler.lines(parts, Criticals::OfSkills, span)?;
        let with = compiler.builder.add(Node::Sequence(vec![binding, with]), span);
        let root =
            compiler.builder.add(Node::If { branches: vec![(is_absent, without)], otherwise: with }, span);
        Ok(compiler.builder.finish(roll.formula.clone(), root))
    }

    /// The total of a formula, rolled without criticals.
    pub(super) fn roll_total(
        &self,
        formula: &Formula,
        dice: &mut Dice,
        budget: &mut Budget,
    ) -> Result<Number> {
        let program = self.compiler(None, Limits::Default).program(formula, Criticals::None)?;
        roller::roll_alone(&Arc::new(program), dice, budget)?.value.to_number()
    }

    /// The value of a formula without dice.
    pub(super) fn calculate(&self, formula: &Formula, budget: &mut Budget) -> Result<Number> {
        budget.spend(steps_to_compile(formula))?;
        let mut compiler = self.compiler(None, Limits::Default);
        let parts = compiler.parts(formula)?;
        if parts.iter().any(|part| part.has_dice || part.repeats.is_some()) {
            let error = Error::new(Code::Template, "a derived statistic cannot roll dice");
            return Err(error.at(formula, span_of(formula)));
        }
        let root = compiler.value_of(parts, span_of(formula));
        let program = Arc::new(compiler.builder.finish(formula.clone(), root));
        roller::roll_alone(&program, &mut Dice::given(Vec::new()), budget)?.value.to_number()
    }
}

impl<'a> Compiler<'a> {
    pub(super) fn program(mut self, formula: &Formula, criticals: Criticals) -> Result<Program> {
        let root = self.lower(formula, criticals)?;
        Ok(self.builder.finish(formula.clone(), root))
    }

    /// A compiler of another program, in which `$` is `subject`.
    pub(super) fn fresh(&self, subject: Option<Number>) -> Self {
        self.sheet.compiler(subject, self.limits)
    }

    pub(super) fn context(&self, argument: Option<Slot>) -> Context<'a> {
        let Sheet { rules, values } = self.sheet;
        Context { limits: self.limits, statistics: &**rules, values, subject: self.subject, argument }
    }

    pub(super) fn parts(&mut self, formula: &Formula) -> Result<Vec<Part>> {
        formula::compile(formula, span_of(formula), self.context(None), None, &mut self.builder)
    }

    fn lower(&mut self, formula: &Formula, criticals: Criticals) -> Result<NodeId> {
        let parts = self.parts(formula)?;
        self.lines(parts, criticals, span_of(formula))
    }

    /// Prints a line for each part, and yields the last one's verdict or total.
    pub(super) fn lines(&mut self, parts: Vec<Part>, criticals: Criticals, span: Span) -> Result<NodeId> {
        let mut lines = Vec::new();
        for mut part in parts {
            let (mut line, mut layout) = (part.total, std::mem::take(&mut part.working));
            let passes = self.builder.slot(None);
            if !part.targets.is_empty() {
                line = self.verdict(&part, passes, criticals)?;
                layout.extend([Piece::plain(": "), Piece::Verdict]);
            }
            layout.extend(part.comment);
            if !part.is_hidden {
                line = self.print(line, layout, span);
            }
            if part.counts_passes {
                let passed = self.builder.add(Node::Local(passes), span);
                line = self.builder.add(Node::Sequence(vec![line, passed]), span);
            }
            if let Some(count) = part.repeats {
                line = self.builder.add(Node::Repeat { count, body: line }, span);
            }
            if part.counts_passes {
                let count = self.builder.add(Node::Unary(UnaryOp::Plus, line), span);
                line = self.print(count, vec![Piece::plain("Successes: "), Piece::ResultTotal], span);
            }
            lines.push(line);
        }
        Ok(self.builder.add(Node::Sequence(lines), span))
    }

    fn print(&mut self, value: NodeId, layout: Vec<Piece>, span: Span) -> NodeId {
        self.builder.add(Node::Print(Print { value, audience: Audience::OwnLine, layout }), span)
    }

    /// The last part as a plain value.
    fn value_of(&mut self, parts: Vec<Part>, span: Span) -> NodeId {
        let value = |part: Part| match part.targets[..] {
            [] => part.total,
            _ => self.compared(&part).1,
        };
        let values = parts.into_iter().map(value).collect();
        self.builder.add(Node::Sequence(values), span)
    }

    /// The slot of a part's total, and a node that fills it and yields whether it meets every target.
    fn compared(&mut self, part: &Part) -> (Slot, NodeId) {
        let (total, span) = (self.builder.slot(None), self.builder.span(part.total));
        let roll = self.builder.add(Node::SetLocal(total, part.total), span);
        // Every target is part of the working, so none is skipped.
        let tests: Vec<_> =
            part.targets.iter().map(|&(sign, target)| self.test(total, sign, target)).collect();
        let passes = match &tests[..] {
            &[only] => only,
            _ => {
                let always = self.builder.constant(true, span);
                let links = tests.into_iter().map(|test| (BinaryOp::BitAnd, test)).collect();
                self.builder.add(Node::Chain(always, links), span)
            }
        };
        (total, self.builder.add(Node::Sequence(vec![roll, passes]), span))
    }

    /// The name of a part's outcome. `passes` gets whether it met its targets.
    fn verdict(&mut self, part: &Part, passes: Slot, criticals: Criticals) -> Result<NodeId> {
        let (rules, span) = (&self.sheet.rules, self.builder.span(part.total));
        let (total, compared) = self.compared(part);
        let compared = self.builder.add(Node::SetLocal(passes, compared), span);
        let tested = |tests_natural| if tests_natural { part.natural } else { Some(total) };

        let mut verdicts = Vec::new();
        if let Some(natural) = part.natural.filter(|_| criticals == Criticals::All) {
            for (name, face) in rules.natural_criticals() {
                let face = self.builder.constant(face, span);
                verdicts.push((self.test(natural, Comparison::Equal, face), name));
            }
        }
        for own in &part.criticals {
            let name = if own.is_success { "critical success" } else { "critical failure" };
            verdicts
                .extend(tested(own.tests_natural).map(|it| (self.test(it, own.comparison, own.value), name)));
        }
        for critical in &rules.custom_criticals {
            if let Some(tested) = tested(critical.tests_natural).filter(|_| self.applies(critical, criticals))
            {
                let parts = self.parts(&critical.value)?;
                let value = self.value_of(parts, span);
                verdicts.push((self.test(tested, critical.comparison, value), &critical.name));
            }
        }
        verdicts.push((self.builder.add(Node::Local(passes), span), "success"));

        let branches =
            verdicts.into_iter().map(|(holds, name)| (holds, self.builder.constant(name, span))).collect();
        let otherwise = self.builder.constant("failure", span);
        let verdict = self.builder.add(Node::If { branches, otherwise }, span);
        Ok(self.builder.add(Node::Sequence(vec![compared, verdict]), span))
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

pub(super) fn span_of(formula: &Formula) -> Span {
    Span::new(0, formula.text.len())
}
