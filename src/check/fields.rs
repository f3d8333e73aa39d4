//! The fields of records, and what it means to read one of a list of them.

use std::sync::Arc;

use indexmap::IndexMap;

use super::cards::SUITS;
use super::kind::Kind;
use super::origin::Origin;
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::{Code, Error, excerpt};
use crate::ir::{Node, NodeId};
use crate::name::Name;
use crate::value::{BinaryOp, List, Record, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Field {
    /// A number or a truth that some of the records lack.
    Optional,
    /// It may be a text, for which 0 cannot stand.
    Other,
    Number,
    /// It was given as dice.
    Rolled,
}

impl Field {
    /// What is known of it if another record has it as `other`, or lacks it.
    fn join(self, other: Option<Self>) -> Option<Self> {
        let either = [self, other.unwrap_or(Self::Optional)];
        let is_unknown = either.contains(&Self::Other) && either.contains(&Self::Optional);
        (!is_unknown).then(|| either[0].min(either[1]))
    }
}

/// The fields that are known of a record, or of a list's records.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Fields(Option<Arc<[(Name, Field, Scale)]>>);

impl Fields {
    /// Only so many are followed, so that checking stays linear.
    const MOST: usize = 32;

    fn new(fields: impl Iterator<Item = (Name, Field, Scale)>) -> Self {
        Self(Some(fields.take(Self::MOST).collect()))
    }

    pub(super) fn of_each(list: &List) -> Self {
        let mut found = IndexMap::<&str, (usize, Field, Scale)>::new();
        let records =
            list.iter().filter_map(|it| if let Value::Record(record) = it { Some(record) } else { None });
        for (name, value) in records.flat_map(Record::iter) {
            if found.len() < Self::MOST || found.contains_key(name) {
                let (count, field, scale) = found.entry(name).or_insert((0, Field::Number, Scale::of(value)));
                (*count, *scale) = (*count + 1, scale.join(Scale::of(value)));
                if value.scalar_number().is_none() {
                    *field = Field::Other;
                }
            }
        }
        Self::new(found.into_iter().filter_map(|(name, (count, field, scale))| {
            Some((Name::new(name), field.join((count == list.items().len()).then_some(field))?, scale))
        }))
    }

    /// Whether every field is known, and holds a number.
    pub(super) fn are_all_numbers(&self) -> bool {
        self.0.as_ref().is_some_and(|all| all.len() < Self::MOST && all.iter().all(|it| it.1 != Field::Other))
    }

    /// Of a record that may be either.
    pub(super) fn join(&self, other: &Self) -> Self {
        let Some((own, others)) = self.0.as_ref().zip(other.0.as_ref()) else { return Self::default() };
        let own = own
            .iter()
            .map(|(name, field, scale)| (name, field.join(other.get(name)), scale.join(other.scale(name))));
        let others = others
            .iter()
            .filter(|it| self.get(&it.0).is_none())
            .map(|(name, field, _)| (name, field.join(None), Scale::Unknown));
        Self::new(own.chain(others).filter_map(|(name, field, scale)| Some((name.clone(), field?, scale))))
    }

    pub(super) fn get(&self, name: &Name) -> Option<Field> {
        self.0.as_ref()?.iter().find(|it| it.0 == *name).map(|it| it.1)
    }

    fn scale(&self, name: &Name) -> Scale {
        self.0.iter().flat_map(|all| all.iter()).find(|it| it.0 == *name).map_or(Scale::Unknown, |it| it.2)
    }

    /// Those that every record has.
    pub(super) fn present(&self) -> impl Iterator<Item = &Name> {
        self.0.iter().flat_map(|all| all.iter()).filter(|it| it.1 != Field::Optional).map(|it| &it.0)
    }
}

impl Kind {
    pub(super) fn field(&self, name: &Name) -> Self {
        let field = match name.key() {
            "rank" if self.types == Types::CARD => Self { scale: self.scale, ..Self::number() },
            "suit" if self.types == Types::CARD => {
                Self { texts: Some(SUITS.clone()), scale: Scale::Suit, ..Self::one(Types::TEXT) }
            }
            "notes" if self.may_be_creature() => Self { scale: Scale::Note, ..Self::default() },
            _ if self.is_record() && self.fields.get(name) >= Some(Field::Number) => {
                Self { scale: self.fields.scale(name), ..Self::number() }
            }
            // Symbol dice are added up field by field. A creature's name may hold anything.
            _ => Self {
                is_total: self.is_list() && self.size != Some(1) && self.types != Types::ANY,
                ..Self::default()
            },
        };
        let mut field = Self { is_rolled: self.is_rolled, ..field };
        if self.fields.get(name) == Some(Field::Rolled) {
            (field.summands, field.is_rolled_argument) = (self.summands, self.is_rolled_argument);
        }
        match self.has_field_in_each(name) {
            true if self.types == Types::CARD => field.listed(Shape::HAND, self.size),
            true => {
                let types =
                    if self.fields.get(name) == Some(Field::Other) { field.types } else { Types::NUMBER };
                Self { is_column: true, types, ..field.listed(self.shape, self.size) }
            }
            false => field,
        }
    }

    /// Whether its field is the list of its elements' own. That of dice is their sum, and so is one that some
    /// records lack, if they have only numbers as symbols do.
    fn has_field_in_each(&self, name: &Name) -> bool {
        let are_records = self.is_list() && !self.has_dice() && self.types == Types::RECORD;
        let has_texts = || self.fields.present().any(|it| self.fields.get(it) == Some(Field::Other));
        self.is_hand_of_cards()
            || are_records && self.fields.get(name).is_some_and(|it| it != Field::Optional || has_texts())
    }
}

impl Checker<'_> {
    /// Spells out the node `id`, which reads a field of the `records`: that of each, or 0 where a symbol is absent.
    /// Gives its kind if they are creatures, whose values are listed only for a verb, or on a line of their own.
    pub(super) fn take_field(
        &mut self,
        id: NodeId,
        (records, kind): (Node, &Kind),
        field: &Name,
    ) -> Option<Kind> {
        let is_of_group = kind.is_list()
            && kind.is_creatures()
            && (self.frame.verb_operand == Some(id)
                || self.frame.depth == 0 && self.frame.program.bare(self.frame.program.root) == id);
        if is_of_group && ["notes", "names"].contains(&field.key()) {
            self.refuse(id, |_| {
                refusal(format!(
                    "each of these creatures has a list of {field}, and a list cannot hold another"
                ))
                .with_help(format!(
                    "take each in turn, as in `for who in LIST do \"prone\" in who.{field} end`"
                ))
            });
        }
        let is_optional = kind.fields.get(field) == Some(Field::Optional);
        let is_of_each = is_of_group || kind.has_field_in_each(field);
        if is_of_each || is_optional {
            let it = self.spelled(id);
            let filled = |record, operator| match is_optional {
                true => it.chain(it.record(field, it.number(0)), &[(operator, record)]),
                false => record,
            };
            let records = it.add(records);
            let read = if is_of_each {
                it.each(records, |record| it.field(filled(it.read(record), BinaryOp::Overlay), field))
            } else {
                let operator = if kind.is_record() { BinaryOp::Overlay } else { BinaryOp::Add };
                Node::Field(filled(records, operator), field.clone())
            };
            self.replace(id, read);
        }
        is_of_group.then(|| Kind {
            is_rolled: kind.is_rolled,
            origin: kind.origin.clone(),
            ..Kind::default().listed(Shape::TOTALS, None)
        })
    }

    /// `size $hero` and `for name, value in $hero`, which would take the record for a list of one.
    pub(super) fn refuse_record_as_list(&mut self, record: NodeId, kind: &Kind) {
        if kind.is_record() && !kind.is_rolled && self.global_read_by(record).is_some() {
            self.refuse(record, |this| {
                let (text, names) =
                    (this.text(record), Vec::from_iter(kind.fields.present().map(|it| format!("\"{it}\""))));
                refusal(format!("`{text}` is one record, and no list of its fields"))
                    .with_fix(this.span(record), format!("[{text}]"), "for a list of that one record")
                    .with_help(format!(
                        "`for name in [{}] do {text}[name] end` lists its values",
                        names.join(", ")
                    ))
            });
        }
    }

    /// `keep above 0 $units`, where no element is a number.
    pub(super) fn refuse_record_as_number(&mut self, list: NodeId, kind: &Kind) {
        if kind.types == Types::RECORD || kind.is_creatures() {
            self.refuse(list, |this| {
                let text = this.list_text(list);
                let field = kind
                    .fields
                    .present()
                    .find(|it| kind.fields.get(it) != Some(Field::Other))
                    .map_or("hp", Name::key);
                refusal(format!("this tests the whole records of `{}`, and none is a number", excerpt(text)))
                    .with_help(format!(
                        "test a field of each, as in `count above 0 for it in {text} do it.{field} end`"
                    ))
            });
        }
    }

    /// `"Ada" in $army` and `keep {alive: true} $army`, where no element can equal the `target`.
    pub(super) fn refuse_part_as_record(&mut self, (list, records): (NodeId, &Kind), target: &Kind) {
        // An absent number equals 0.
        let is_lacking =
            |name| records.fields.get(name) == Some(Field::Other) && target.fields.get(name).is_none();
        let is_part = target.fields.0.is_some() && records.fields.present().any(is_lacking);
        if records.is_record() && target.is_text() {
            self.refuse(list, |this| {
                let text = excerpt(this.text(list));
                refusal(format!("`{text}` is one record, and no list of its fields")).with_help(format!(
                    "`{text}[NAME] += 1` and `let {text}[NAME] = 1` make a field if it is missing"
                ))
            });
        } else if records.types == Types::RECORD
            && !records.has_dice()
            && (is_part || target.types == Types::TEXT)
        {
            self.refuse(list, |this| {
                let is_change = matches!(this.frame.program[list], Node::Update(..) | Node::SetLocal(..));
                let (list, field) = (if is_change { this.changed_name(list).to_owned() } else { this.operand_text(list) }, records.fields.present().next().map_or("name", Name::key));
                refusal(format!("this compares the whole records of `{}`, and none can be equal", excerpt(&list))).with_help(format!(
                    "test a field, as in `X in {list}.{field}` or `for it in {list} do if it.{field} == X then … end end`"
                ))
            });
        }
    }

    /// `$cart.price * $cart.count` and `max($units.hp - $units.armour)`, which would work on two sums.
    pub(super) fn refuse_arithmetic_on_columns(&mut self, id: NodeId, operands: &[Kind]) {
        if operands.iter().filter(|it| it.is_column && it.size != Some(1)).count() > 1 {
            self.refuse(id, |_| {
                refusal("this could pair the elements of two lists, or take their sums").with_help(
                    "write `for it in LIST do it.price * it.count end` for each, or put `sum` before both",
                )
            });
        }
    }

    pub(super) fn record(&mut self, fields: &[(Name, NodeId)]) -> Kind {
        let (mut is_rolled, mut known) = (false, Vec::new());
        for (name, value) in fields {
            let rolls = self.frame.counts.rolls;
            let kind = self.summed(*value);
            let field = match kind.types == Types::NUMBER {
                false => Field::Other,
                true if self.frame.counts.rolls > rolls && !self.is_written_as_sum(*value) => Field::Rolled,
                true => Field::Number,
            };
            is_rolled |= kind.is_rolled;
            known.push((name.clone(), field, kind.scale));
        }
        Kind { is_rolled, fields: Fields::new(known.into_iter()), ..Kind::one(Types::RECORD) }
    }

    /// The `$who` of `$who.hp`. To read a record's field is not to read the whole record, and to change one reads nothing.
    pub(super) fn owner_of_field(&mut self, id: NodeId, owner: NodeId, usage: NodeId, want: Want) -> Kind {
        let kind = match (self.place_read_by(owner), self.kind_read_by(owner)) {
            (Some(place), Some(kind)) if kind.is_record() => {
                if matches!(self.frame.program[usage], Node::Update(..)) { kind } else { self.read(place) }
            }
            _ => self.node(owner, want),
        };
        // A field of an empty list is 0, which would hide that the whole group has fallen.
        if kind.shape == Shape::Empty && matches!(kind.origin, Origin::Group(_)) {
            let error = Error::new(Code::Arguments, "this is of a group in which nobody is standing");
            self.replace(id, Node::Fail(error.with_help("one who has fallen has a number, as in `goblin2`")));
        }
        kind
    }
}
