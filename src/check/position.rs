//! Square brackets that read or replace a part: a list's element by its position, or a record's field by its name.

use super::fields::Fields;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::excerpt;
use crate::ir::{Node, NodeId};
use crate::value::BinaryOp;

impl Checker<'_> {
    pub(super) fn element(&mut self, id: NodeId, list: NodeId, position: NodeId) -> Kind {
        if self.is_table_call(list) {
            return self.column(id, list, position);
        }
        let (kind, key) = (self.node(list, Want::Whole), self.summed(position));
        let is_rolled = key.is_rolled || kind.is_rolled;
        if names_field(&kind, &key) {
            self.replace(id, Node::Chain(list, vec![(BinaryOp::FieldNamed, position)]));
            let types =
                if kind.fields.are_all_numbers() { Types::NUMBER } else { Types::NUMBER | Types::TEXT };
            return Kind { is_rolled, ..Kind::one(types) };
        }
        self.refuse_position(id, (list, &kind), (position, &key));
        self.refuse_place_in_deck(list, &Kind { is_rolled, ..kind.clone() });
        Kind { is_rolled, ..if kind.shape == Shape::One { kind } else { kind.element() } }
    }

    /// The list with another element at `position`, or the record with another value in the field that it names.
    pub(super) fn replaced(&mut self, id: NodeId, list: NodeId, position: NodeId, value: NodeId) -> Kind {
        let (old, key) = (self.operand_of_verb(list, Want::Whole), self.total(position));
        let new = self.summed(value);
        self.refuse_words_as_entry(value, &new);
        let is_rolled = key.is_rolled || new.is_rolled;
        if old.is_record() && names_field(&old, &key) {
            self.replace_field(id, list, position, value);
            // Any of the fields may now hold what is no number.
            let fields = if new.types == Types::NUMBER { old.fields.clone() } else { Fields::default() };
            return Kind { is_rolled: old.is_rolled || is_rolled, fields, ..old };
        }
        self.refuse_position(id, (list, &old), (position, &key));
        old.element().join(&Kind { is_rolled, ..new.total() }).listed(old.shape, old.size)
    }

    /// Sets a field, which need not be there yet. So `$tally[$word] += 1` starts from 0.
    fn replace_field(&mut self, id: NodeId, record: NodeId, name: NodeId, value: NodeId) {
        // Lowering gives the sum of a `+=` the place of the whole change.
        let (operator, value) = match self.frame.program[value] {
            Node::Chain(_, ref links)
                if let [(BinaryOp::Increase, amount)] = links[..]
                    && self.span(value) == self.span(id) =>
            {
                (BinaryOp::Increase, amount)
            }
            _ => (BinaryOp::Overlay, value),
        };
        let change = self.spelled(id).chain(name, &[(BinaryOp::RecordOf, value)]);
        self.replace(id, Node::Chain(record, vec![(operator, change)]));
    }

    /// Only a list has positions, and they are numbers.
    fn refuse_position(
        &mut self,
        id: NodeId,
        (list, kind): (NodeId, &Kind),
        (position, key): (NodeId, &Kind),
    ) {
        if kind.is_record() {
            self.refuse(list, |this| {
                let (text, field) = (excerpt(this.text(list)), kind.fields.present().next());
                refusal(format!("`{text}` is one record, whose fields have names and no positions"))
                    .with_help(format!(
                        "name a field, as in `{text}.{}`",
                        field.map_or("hits", |it| it.key())
                    ))
            });
        } else if kind.is_text() {
            self.refuse(list, |this| {
                refusal(format!("`{}` is one text, and no list of letters", excerpt(this.text(list))))
                    .with_help("a list has brackets and commas, as in `[\"a\", \"b\"]`")
            });
        } else if key.is_text() {
            self.refuse(position, |this| {
                let text = excerpt(this.text(list));
                let help = match kind.fields.present().next() {
                    Some(field) => format!("a record in a list has a position, as in `{text}[1].{field}`"),
                    None => "a position is a number, and a label has no quotes, as in `[fire]`".to_owned(),
                };
                refusal(format!("a text in brackets names a field, and `{text}` is not one record"))
                    .with_help(help)
            });
        }
        self.refuse_number_as_list(id, list, kind);
    }
}

fn names_field(record: &Kind, key: &Kind) -> bool {
    record.shape == Shape::One && record.types.has(Types::RECORD | Types::CARD) && key.types != Types::NUMBER
}
