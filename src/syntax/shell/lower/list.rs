//! Lists, faces and records as they are written, and the ways to reach into one.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::ir::{self, Extent, Label, Modifier, Node, NodeId, Pool, PoolSource, Written};
use crate::name::Name;
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::shell::tree::{Entry, Id, Range, Syntax};
use crate::value::BinaryOp;

impl Lowering<'_> {
    pub(super) fn list(&mut self, id: Id, entries: &[Entry]) -> Result<NodeId> {
        if self.inline_roll(id).is_some() {
            let error = Error::new(Code::Syntax, "`[[…]]` works only as a whole statement");
            return Err(self.blame(id, error.with_help("use parentheses")));
        }
        entries.iter().try_for_each(|entry| self.refuse_unclear_entry(entry.range.from))?;
        let source = self.between("[", "]", |this| match singles(entries) {
            Some(values) => this.joined(&values, ", ").map(PoolSource::Totals),
            None => this.entries(entries).map(PoolSource::Entries),
        })?;
        let list = self.add(Node::Pool(Pool::of(source)), id);
        self.builder.note_written(list, Written::List);
        Ok(list)
    }

    pub(super) fn faces(&mut self, faces: &[Entry]) -> Result<ir::Sides> {
        if let Some(list) =
            faces.iter().map(|face| face.range.from).find(|&face| matches!(self.tree[face], Syntax::List(_)))
        {
            let error = Error::new(Code::Ambiguous, "a face cannot be a list")
                .with_help("for a face with several numbers, use a record: `d[{hits: 1, banes: 0}, {hits: 0, banes: 1}]`");
            return Err(self.blame(list, error));
        }
        faces.iter().try_for_each(|face| self.refuse_unclear_entry(face.range.from))?;
        match singles(faces).as_deref() {
            Some(&[list]) if !self.has_dice(list) && self.may_be_list(list) => {
                self.value(list).map(ir::Sides::Elements)
            }
            Some(faces) => {
                faces.iter().map(|&face| self.value(face)).collect::<Result<_>>().map(ir::Sides::Custom)
            }
            None => self.hidden(|this| this.entries(faces)).map(ir::Sides::Entries),
        }
    }

    fn entries(&mut self, entries: &[Entry]) -> Result<Vec<ir::Entry>> {
        let mut lowered = Vec::with_capacity(entries.len());
        for entry in entries {
            self.say(if lowered.is_empty() { "" } else { ", " });
            let (value, to) = self.range(entry.range)?;
            let copies = self.after(": ", entry.copies)?;
            let counts_up = entry.range.to.is_some_and(|to| self.counts_up(entry.range.from, to));
            let extent = to.map_or(Extent::One, if counts_up { Extent::UpTo } else { Extent::To });
            lowered.push(ir::Entry { value, extent, copies });
        }
        Ok(lowered)
    }

    /// `[1..$hits]`, `[0..$n - 1]` and `[$skill..6]` are empty when their ends cross. `[$n..1]` and `[0..-$n]` run down.
    fn counts_up(&self, from: Id, to: Id) -> bool {
        match (self.written_integer(from), self.written_integer(to)) {
            _ if matches!(self.tree[to], Syntax::Unary(..)) => false,
            (Some(start), None) => (0..=1).contains(&start),
            (None, Some(end)) => end > 1,
            _ => false,
        }
    }

    fn range(&mut self, Range { from, to }: Range) -> Result<(NodeId, Option<NodeId>)> {
        Ok((self.expression(from)?, self.after("..", to)?))
    }

    fn after(&mut self, sign: &'static str, operand: Option<Id>) -> Result<Option<NodeId>> {
        let Some(operand) = operand else { return Ok(None) };
        self.say(sign);
        self.expression(operand).map(Some)
    }

    pub(super) fn may_be_list(&self, id: Id) -> bool {
        use Syntax::*;
        match &self.tree[self.tree.bare(id)] {
            Term(_) => self.uncounted_term(id).is_some(),
            Integer(_) | Decimal | Percentage | Truth(_) | Text(_) | Statistic | Record(_) | Equation(_) => {
                false
            }
            Chain(first, links)
                if links.iter().all(|&(operator, it)| operator == BinaryOp::Add && self.may_be_list(it)) =>
            {
                self.may_be_list(*first)
            }
            Unary(..) | Chain(..) | Power(..) | Compare(..) | Within { .. } | Logic { .. } | Function(..) => {
                false
            }
            _ => true,
        }
    }

    pub(super) fn index(&mut self, id: Id, list: Id, positions: Range) -> Result<NodeId> {
        let bracket = Span::new(self.span(list).end(), self.span(id).end());
        self.refuse_bracket_of_term(id, list, bracket)?;
        self.refuse_unclear_entry(positions.from)?;
        if self.is_shown_whole(id) {
            return self.by_value(id);
        }
        let list = self.listed(list)?;
        let node = match self.between("[", "]", |this| this.range(positions))? {
            (position, None) => Node::Element(list, position),
            (from, Some(to)) => Node::Pool(Pool {
                modifiers: vec![Modifier::Slice(from, to)],
                ..Pool::of(PoolSource::Elements(vec![list]))
            }),
        };
        Ok(self.add(node, id))
    }

    pub(super) fn labelled(&mut self, id: Id) -> Result<NodeId> {
        let (mut inner, mut labels) = (id, Vec::new());
        while let Syntax::Labelled(labelled, label) = self.tree[inner] {
            labels.push(label);
            inner = labelled;
        }
        let mut node = self.expression(inner)?;
        if let Some(&first) = labels.last().filter(|_| self.may_be_list(inner)) {
            node = self.note_label(node, inner, first);
        }
        for label in labels.into_iter().rev() {
            self.refuse_several_positions(label)?;
            self.refuse_test_as_label(inner, label)?;
            self.say_label(label);
        }
        Ok(node)
    }

    /// Tells the checker of a label that may be a table's column, or may have been meant as a position.
    fn note_label(&mut self, mut node: NodeId, labelled: Id, span: Span) -> NodeId {
        // `2d6[fire]` is a label even beside a parameter `fire`, so after dice only the variables of loops count.
        let is_dice = matches!(self.tree[labelled], Syntax::Term(_));
        let is_local = |name: &Name| {
            let name = name.owner().unwrap_or(name.clone());
            self.state.scope.loop_variable(name.key()).is_some() || !is_dice && self.local(&name).is_some()
        };
        let text = self.text(span);
        let names = Name::words_in(&text).map(|(_, word)| Name::new(word));
        let locals = Vec::from_iter(names.filter(is_local));
        if is_dice && locals.is_empty() {
            return node;
        }
        // A node takes only one `Written`, and a list already has one, so the label gets a node of its own.
        if matches!(self.tree[self.tree.bare(labelled)], Syntax::List(_)) {
            node = self.add(Node::Operand(node), labelled);
        }
        let touches = self.span(labelled).end() == span.start();
        self.builder.note_written(node, Written::Labelled(Label { span, touches, locals }));
        node
    }

    pub(super) fn record(&mut self, id: Id, fields: &[(Span, Id)]) -> Result<NodeId> {
        let mut names = rustc_hash::FxHashSet::default();
        let mut lowered = Vec::with_capacity(fields.len());
        self.say("{");
        for &(key, value) in fields {
            let name = self.name(key);
            let problem = match self.tree[value] {
                _ if name.key().contains('.') => Some("the name of a field has no dots"),
                _ if !names.insert(name.clone()) => Some("two fields have this name"),
                Syntax::List(_) | Syntax::Record(_) => Some("a field holds one number, truth or text"),
                _ => None,
            };
            if let Some(problem) = problem {
                return Err(Error::new(Code::Syntax, problem).at(self.source, key));
            }
            self.say_with(Role::Plain, |_| format!("{}{name}: ", if lowered.is_empty() { "" } else { ", " }));
            lowered.push((name, self.expression(value)?));
        }
        self.say("}");
        Ok(self.add(Node::Record(lowered), id))
    }

    pub(super) fn field(&mut self, id: Id, record: Id, field: Span) -> Result<NodeId> {
        if self.is_shown_whole(id) {
            return self.by_value(id);
        }
        let record = self.expression(record)?;
        self.say_with(Role::Plain, |this| this.text(field).into_owned());
        Ok(self.builder.add(Node::Field(record, self.name(field)), self.span(id)))
    }
}

/// The values of entries that are neither ranges nor have copies, if all are such.
fn singles(entries: &[Entry]) -> Option<Vec<Id>> {
    entries.iter().map(Entry::single).collect()
}
