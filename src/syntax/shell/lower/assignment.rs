//! `save`, `+=` and `-=`. Each may change something stored, so it prints a line about the change wherever it stands.

use super::Lowering;
use crate::error::{Code, Error, Result};
use crate::ir::{Audience, Lifetime, Node, NodeId, Piece, StackOp, Written};
use crate::name::Name;
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::shell::tree::{Id, Range, Syntax};
use crate::value::BinaryOp;

impl Lowering<'_> {
    pub(super) fn save(
        &mut self,
        id: Id,
        lifetime: Lifetime,
        name: Span,
        operand: Option<Id>,
    ) -> Result<NodeId> {
        let set = operand.map(|operand| self.whole_set(operand)).transpose()?.flatten();
        let value = match (set, operand) {
            (Some(set), _) => set,
            (None, Some(operand)) => self.value(operand)?,
            (None, None) => self.add(Node::Stack(StackOp::Top), id),
        };
        let name = self.name(name);
        let (sigil, ending) = if lifetime == Lifetime::Persistent { ("", ", persistent") } else { ("$", "") };
        let mut layout = vec![Piece::plain("Saved "), Piece::Result, Piece::plain(" as ")];
        layout.extend([
            Piece::Text(Role::Name, sigil.into()),
            Piece::Saved(name.clone()),
            Piece::plain(ending),
        ]);
        layout.extend(set.map(|_| Piece::SetTotals));
        let save =
            self.state.scope.add_use(self.builder, Node::SetGlobal(name, lifetime, value), self.span(id));
        let set_global = if let Node::Through(_, inner) = self.builder[save] { inner } else { save };
        self.builder.note_written(set_global, Written::Save);
        Ok(self.print(save, Audience::Change, layout, id))
    }

    /// `(d6: 4 + 1) + 3 = 8: hp 36/44`
    pub(super) fn update(
        &mut self,
        id: Id,
        target: Id,
        operator: Option<BinaryOp>,
        amount: Id,
    ) -> Result<NodeId> {
        if let Syntax::Field(creature, field) = self.tree[target] {
            return self.update_through(id, creature, field, operator, amount);
        }
        let (mut variable, mut positions) = (target, Vec::new());
        // A list holds records at most, so a position and a field are as deep as a part can lie.
        while positions.len() < 2
            && let Syntax::Index(list, Range { from, to: None }) = self.tree[variable]
        {
            positions.insert(0, from);
            variable = list;
        }
        let (span, name) = (self.span(variable), self.name(self.span(variable)));
        if !matches!(self.tree[variable], Syntax::Variable)
            || name.key() == "_"
            || self.is_roll_parameter(span)
        {
            let error =
                Error::new(Code::Syntax, format!("`{}` is no variable that can change", self.text(span)));
            let help = "a variable or one element can, as in `$hp -= 3`, `$slots[$level] -= 1` or `let slots[$level] = 0`";
            return Err(error.with_help(help).at(self.source, span));
        }
        let positions = positions.into_iter().map(|it| self.value(it)).collect::<Result<Vec<_>>>()?;
        if let Some(slot) = self.local(&name) {
            let amount = self.value(amount)?;
            let new = self.changed(id, variable, &positions, operator, amount);
            return Ok(self.add(Node::SetLocal(slot, new), id));
        }
        let (amount, layout) = self.amount(amount, name.clone())?;
        let update = match (&positions[..], operator) {
            ([], Some(operator)) => Node::Update(name.clone(), operator, amount),
            _ => Node::SetGlobal(
                name.clone(),
                Lifetime::Unchanged,
                self.changed(id, variable, &positions, operator, amount),
            ),
        };
        let update = self.state.scope.add_use(self.builder, update, self.span(id));
        Ok(self.print(update, Audience::Change, layout, id))
    }

    /// `$goblin[2].hp -= 3` or `let goblin[2].hp = 3`, which changes a value of whichever creature that is, or a record in a list.
    fn update_through(
        &mut self,
        id: Id,
        creature: Id,
        field: Span,
        operator: Option<BinaryOp>,
        amount: Id,
    ) -> Result<NodeId> {
        let list = if let Syntax::Index(list, _) = self.tree[creature] { list } else { creature };
        let (shown, creature) = (self.name(self.span(list)), self.value(creature)?);
        let (slot, find) = self.temporary(creature);
        // The `…` is a placeholder: `Node::Through` puts the creature's name in its place when it runs.
        let name = Name::new("…").child(self.name(field).key());
        let (amount, layout) = self.amount(amount, shown)?;
        let owner = self.builder.add(Node::Local(slot), self.builder.span(creature));
        let update = match operator {
            Some(operator) => Node::Update(name, operator, amount),
            None => Node::SetGlobal(name, Lifetime::Unchanged, amount),
        };
        let update = self.add(update, id);
        let update = self.add(Node::Through(owner, update), id);
        let mut steps = vec![find, update];
        // Reading the value first fails on one that the creature lacks.
        if operator.is_none() {
            let owner = self.builder.add(Node::Local(slot), self.builder.span(creature));
            steps.insert(1, self.add(Node::Field(owner, self.name(field)), id));
        }
        let update = self.add(Node::Sequence(steps), id);
        Ok(self.print(update, Audience::Change, layout, id))
    }

    /// The amount of a change to `name`, and what that change prints.
    fn amount(&mut self, amount: Id, name: Name) -> Result<(NodeId, Vec<Piece>)> {
        self.refuse_two_amounts(amount)?;
        let (amount, mut working) = self.laid_out(|this| {
            let node = this.expression(amount)?;
            this.say(" = ");
            Ok(this.shown_by_value(node))
        })?;
        working.push(Piece::plain(": "));
        Ok((amount, vec![Piece::IfRolled(working, Vec::new()), Piece::Updated(name)]))
    }

    /// The new value of a variable, of which only the part that the `positions` lead to changes.
    fn changed(
        &mut self,
        id: Id,
        variable: Id,
        positions: &[NodeId],
        operator: Option<BinaryOp>,
        amount: NodeId,
    ) -> NodeId {
        let (span, name) = (self.span(variable), self.name(self.span(variable)));
        if positions.is_empty() {
            let old = self.variable(name, span);
            return operator.map_or(amount, |it| self.builder.binary(old, it, amount, self.span(id)));
        }
        // The positions and the amount are rolled first, in case they change the list.
        let (slots, mut steps): (Vec<_>, Vec<_>) =
            positions.iter().chain([&amount]).map(|&node| self.temporary(node)).unzip();
        let read = |this: &mut Self, index: usize| {
            let like = positions.get(index).unwrap_or(&amount);
            this.builder.add(Node::Local(slots[index]), this.builder.span(*like))
        };
        let part = |this: &mut Self, depth: usize| {
            (0..depth).fold(this.variable(name.clone(), span), |list, index| {
                let position = read(this, index);
                this.builder.add(Node::Element(list, position), span)
            })
        };
        let mut value = read(self, positions.len());
        if let Some(operator) = operator {
            let old = part(self, positions.len());
            value = self.builder.binary(old, operator, value, self.span(id));
        }
        for depth in (0..positions.len()).rev() {
            let (position, list) = (read(self, depth), part(self, depth));
            value = self.add(Node::Replace { list, position, value }, id);
        }
        steps.push(value);
        self.add(Node::Sequence(steps), id)
    }
}
