//! Statements of a block whose values nothing uses.

use super::Search;
use crate::ir::{Audience, Modifier, Node, NodeId, Pool, PoolSource};
use crate::reply::{Note, Topic};
use crate::source::Span;
use crate::syntax::shell::Wanted;
use crate::value::{BinaryOp, Value};

impl Search<'_> {
    pub(super) fn in_block(&mut self, statements: &[NodeId]) -> Option<Note> {
        let &last = statements.last().filter(|_| self.is_short())?;
        let text = statements.windows(2).find_map(|pair| {
            self.in_signed_line(pair[0], pair[1])
                .or_else(|| self.endings(pair[0]).into_iter().find_map(|it| self.in_unused_verb(it, last)))
                .or_else(|| self.endings(pair[0]).into_iter().find_map(|it| self.in_unused_sum(it)))
                .or_else(|| self.in_unused_choice(pair[0], last))
        })?;
        Some(Note::new(Topic::Unused, text))
    }

    /// `1d6`, and `+ 2d6` on the next line
    fn in_signed_line(&self, before: NodeId, line: NodeId) -> Option<String> {
        let program = self.program;
        let text = self.text(line);
        let sign = text.chars().next().filter(|sign| "+-".contains(*sign))?;
        let (end, start) = (program.span(before).end(), program.span(line).start());
        let starts_line = end < start && program.source.slice(Span::new(end, start)).contains('\n');
        let assignment = self.printed(before);
        let uses_it = |id| matches!(program[id], Node::Stack(_)) || self.assigns(assignment, id);
        let is_continuation =
            text[1..].starts_with(' ') || (self.is_silent(before) && !self.stack_is_read_after(before));
        (starts_line && is_continuation && !program.descendants(line).into_iter().any(uses_it)).then(|| {
            format!("`{text}` is a statement of its own; to go on from the line before, end that line with the `{sign}`")
        })
    }

    /// `reroll 1 $p; sum $p`, in a block that ends with `last`
    fn in_unused_verb(&self, statement: NodeId, last: NodeId) -> Option<String> {
        let program = self.program;
        let mut verb = self.printed(statement);
        if let Node::Sequence(steps) = &program[verb] {
            verb = *steps.last()?;
        }
        let Node::Pool(Pool { source: PoolSource::Elements(lists), modifiers, tally: None }) = &program[verb]
        else {
            return None;
        };
        let name = self.text(*lists.iter().find(|&&list| self.is_variable(list))?);
        let is_change = !matches!(modifiers[..], [Modifier::Draw(_) | Modifier::Slice(..)]);
        let mut later = program.ids().filter(|&id| statement < id && id < last);
        let is_read = later.any(|id| self.is_variable(id) && self.text(id) == name);
        (is_change && is_read && !self.stack_is_read_after(statement)).then(|| {
            let verb = self.text(verb);
            let bare = name.trim_start_matches('$');
            format!(
                "`{verb}` leaves `{name}` as it was, and nothing uses its result; write `let {bare} = {verb}`"
            )
        })
    }

    /// `$hp - 1d4; $hp`
    fn in_unused_sum(&mut self, statement: NodeId) -> Option<String> {
        let program = self.program;
        let sum = self.printed(statement);
        let &Node::Chain(variable, ref links) = self.unmarked(sum) else { return None };
        let (sign, is_one_amount) = match links[0].0 {
            BinaryOp::Add => ('+', true),
            BinaryOp::Subtract => ('-', links.len() == 1),
            _ => return None,
        };
        let adds = links.iter().all(|(operator, _)| matches!(operator, BinaryOp::Add | BinaryOp::Subtract));
        let (name, text) = (self.text(variable), self.text(sum));
        let amount = text.strip_prefix(&name)?.trim_start().strip_prefix(sign)?.trim_start();
        let amount = if is_one_amount { amount } else { "…" };
        let is_read = program.ids().any(|id| id > statement && self.is_variable(id) && self.text(id) == name);
        let is_unused = matches!(program[statement], Node::Push(_)) && !self.stack_is_read_after(statement);
        (adds && is_read && is_unused && self.can_change(variable)).then(|| {
            format!("`{text}` leaves `{name}` as it was, and nothing uses its result; write `{name} {sign}= {amount}`")
        })
    }

    /// `if … then "crit" end; if … then "hit" end`
    fn in_unused_choice(&self, statement: NodeId, last: NodeId) -> Option<String> {
        let program = self.program;
        let Node::If { branches, otherwise } = &program[statement] else { return None };
        let has_else = program.span(*otherwise) != program.span(statement);
        let endings: Vec<_> = branches.iter().flat_map(|&(_, body)| self.endings(body)).collect();
        // A roll prints every text, so only the odds lose one.
        let loses_text = self.wanted == Wanted::Value
            && endings.iter().all(|&it| self.is_verdict(it))
            && self.endings(last).into_iter().any(|it| self.is_verdict(it));
        let loses_value =
            endings.iter().all(|&it| self.is_silent(it)) && !self.stack_is_read_after(statement);
        (!has_else && (loses_text || loses_value)).then(|| {
            format!(
                "only the last statement gives a block its value, so that of `if {} …` is lost; join the choices with `elif` or `else`, or add numbers with `+`",
                self.text(branches[0].0)
            )
        })
    }

    /// The statements that may be the last to run in `statement`.
    pub(super) fn endings(&self, statement: NodeId) -> Vec<NodeId> {
        let (mut found, mut waiting) = (Vec::new(), vec![statement]);
        while let Some(id) = waiting.pop() {
            match &self.program[id] {
                Node::Body(inner) | Node::Loop { body: inner, .. } | Node::Repeat { body: inner, .. } => {
                    waiting.push(*inner)
                }
                Node::For(each) => waiting.push(each.body),
                &Node::Push(inner)
                    if matches!(
                        self.program[inner],
                        Node::Loop { .. } | Node::For(_) | Node::Repeat { .. }
                    ) =>
                {
                    waiting.push(inner)
                }
                Node::Sequence(statements) => waiting.extend(statements.last()),
                Node::If { branches, otherwise } => {
                    waiting.extend(branches.iter().map(|&(_, body)| body).chain([*otherwise]))
                }
                Node::Case { arms, .. } => waiting.extend(arms),
                _ => found.push(id),
            }
        }
        found
    }

    /// A statement without its pushing and printing, unless it prints in a block too.
    pub(super) fn printed(&self, mut id: NodeId) -> NodeId {
        loop {
            id = match &self.program[id] {
                Node::Push(inner) => *inner,
                Node::Print(print) if print.audience == Audience::OwnLine => print.value,
                _ => return id,
            }
        }
    }

    /// Whether a statement of a block does nothing but leave its value on the stack.
    fn is_silent(&self, statement: NodeId) -> bool {
        let acts = |id| match &self.program[id] {
            Node::Print(print) => print.audience != Audience::OwnLine,
            Node::SetLocal(..) | Node::SetGlobal(..) | Node::Update(..) | Node::Deal(..) => true,
            node => matches!(node, Node::Display(_) | Node::Call(..) | Node::Stack(_) | Node::Command(_)),
        };
        matches!(self.program[statement], Node::Push(_))
            && !self.program.descendants(statement).into_iter().any(acts)
    }

    /// Whether a statement is a text that stands alone, unlike the `", and "` that is part of a message.
    fn is_verdict(&self, statement: NodeId) -> bool {
        let Node::Print(print) = &self.program[statement] else { return false };
        matches!(self.program.as_constant(print.value), Some(Value::Text(text))
            if text.starts_with(char::is_alphanumeric) && text.ends_with(char::is_alphanumeric))
    }

    /// Whether anything may read what `statement` leaves on the stack. A procedure can read its caller's.
    fn stack_is_read_after(&self, statement: NodeId) -> bool {
        let program = self.program;
        let loops = program.nodes().any(|node| matches!(node, Node::Loop { .. }));
        let mut later = program.nodes().skip(if loops { 0 } else { statement.index() });
        later.any(|node| matches!(node, Node::Stack(_) | Node::Call(..) | Node::Command(_)))
    }
}
