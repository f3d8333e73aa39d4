//! The help for a verb that was given one number, and needs a list.

use super::written::is_draw;
use super::{Checker, refusal};
use crate::error::{Error, excerpt};
use crate::ir::{Modifier, Node, NodeId, Pool};
use crate::source::Span;
use crate::value::{BinaryOp, UnaryOp};

impl Checker<'_> {
    pub(super) fn number_is_no_list(&self, id: NodeId, list: NodeId) -> Error {
        let (span, program) = (self.span(id), &self.frame.program);
        if self.is_implicit(list) {
            return refusal("the latest result is one number, and this verb needs a list")
                .with_help("give it dice, as in `count 6 5d6`");
        }
        let mut error = refusal(format!("`{}` is one number, not a list of dice", excerpt(self.text(list))));
        let is_position = matches!(program[id], Node::Element(..) | Node::Replace { .. });
        let other = program.children(id).into_iter().find(|&other| other != list && !is_position);
        if let Some(value) =
            other.filter(|&it| self.span(it).start() <= span.start() + 1 && self.span(it) != span)
            && !matches!(program[self.bare(list)], Node::Stack(_))
        {
            let test = format!("{} == {}", self.operand_text(value), self.operand_text(list));
            let sign = self.slice(Span::new(self.span(value).end(), self.span(list).start()));
            let test = if sign.contains("not") { test.replacen(" == ", " != ", 1) } else { test };
            return error.with_fix(span, test, "to compare it, since `in` looks among dice");
        }
        match (&program[self.bare(list)], other) {
            (Node::Constant(_), _) if is_draw(&program[id]) => {
                return error.with_fix(
                    self.span(list),
                    format!("[1..{}]", self.text(list)),
                    "for the numbers up to it",
                );
            }
            (Node::Constant(_), Some(face))
                if self.literal(face).is_some()
                    && !matches!(&program[id], Node::Pool(pool) if pool.selects()) =>
            {
                let faces = format!("[{}, {}]", self.text(face), self.text(list));
                let faces = self.text_with(span, [(self.span(face).to(self.span(list)), faces)]);
                return error.with_help(format!("several faces go in brackets, as in `{faces} 5d6`"));
            }
            (Node::Constant(_), Some(dice))
                if self.literal(dice).is_none() && self.span(dice).end() <= self.span(list).start() =>
            {
                let swapped = [
                    (self.span(dice), self.text(list).to_owned()),
                    (self.span(list), self.text(dice).to_owned()),
                ];
                return error.with_fix(span, self.text_with(span, swapped), "with the dice last");
            }
            (&Node::Unary(UnaryOp::Total, inner), _) if self.starts_with(list, &['{']) => {
                return error.with_fix(
                    self.span(list),
                    format!("({})", self.text(inner)),
                    "since braces add the dice up",
                );
            }
            (&Node::Element(dice, _), _)
                if let Some(at) = self.text(list).rfind('[').filter(|_| {
                    self.span(dice) != self.span(list) && self.span(list).end() == span.end()
                }) =>
            {
                let (bracket, position) =
                    (Span::new(self.span(list).start() + at, self.span(list).end()), &self.text(list)[at..]);
                return error.with_fix(
                    span,
                    format!("({}){position}", self.text_with(span, [(bracket, String::new())])),
                    "for a position in the result",
                );
            }
            (Node::Call(..), _) => {
                return error
                    .with_help("a total has no dice left; in the procedure, `append` keeps dice together");
            }
            (Node::Chain(_, links), _)
                if links.iter().any(|it| matches!(program[self.bare(it.1)], Node::If { .. })) =>
            {
                return error.with_help(
                    "dice stay dice only if all that is added is dice; for none, write `else []`",
                );
            }
            (Node::Field(dice, field), _) => {
                let die = self.fresh_name("die");
                let each = format!("for {die} in {} do ${die}.{field} end", self.text(*dice));
                error = error.with_fix(self.span(list), each, "for the field of each die");
            }
            (Node::Local(_) | Node::Global(_) | Node::Stack(_), _) => {
                return error.with_help(
                    "a total or a count has no dice left; name the dice first, as in `let pool = 5d6`, and then use `$pool`",
                );
            }
            (&Node::Chain(dice, _), _) if self.is_variable(dice) => {
                let die = self.fresh_name("die");
                let body = self.text_with(self.span(self.bare(list)), [(self.span(dice), format!("${die}"))]);
                let each = format!("for {die} in {} do {body} end", self.text(dice));
                error = error.with_fix(self.span(list), each, "for each die");
            }
            (Node::Chain(dice, links), _)
                if self.is_dice_term(*dice) && links.iter().all(|&(_, it)| self.literal(it).is_some()) =>
            {
                let rest = self.slice(Span::new(self.span(*dice).end(), self.span(list).end()));
                let verb = self.text_with(span, [(self.span(list), self.text(*dice).to_owned())]);
                if let (Node::Pool(Pool { tally: Some(_), .. }), [(BinaryOp::Add | BinaryOp::Subtract, _)]) =
                    (&program[id], &links[..])
                    && matches!(&program[self.bare(*dice)], Node::Pool(term) if term.modifiers.is_empty())
                    && let Some(start) =
                        self.slice(Span::new(span.start(), self.span(list).start())).strip_suffix('(')
                {
                    let set = format!("{start}{}", self.text(list).replace(' ', ""));
                    return error.with_fix(span, set, "for the bonus on each die");
                }
                error = error.with_fix(span, format!("{verb}{rest}"), "to act on the dice alone");
            }
            _ => {}
        }
        if matches!(&program[id], Node::Pool(pool) if matches!(pool.modifiers[..], [Modifier::RerollInPlace(_)]))
        {
            return error.with_help("only dice can be rerolled, as in `reroll 1 4d6`");
        }
        if is_position {
            return error
                .with_help("a position follows a list or dice, as in `3d6[2]`, and a label has words");
        }
        self.with_list(error, list, format!("[{}]", self.text(list)), "for a list of that one number")
    }
}
