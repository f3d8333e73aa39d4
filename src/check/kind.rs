//! What the checker knows about a value without rolling it.

use std::sync::Arc;

use super::fields::Fields;
use super::origin::Origin;
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::summands::Summands;
use crate::value::{Die, Faces, Traits, Value};

/// In order, and without repeats.
pub(super) type Texts = Arc<[Arc<str>]>;

/// With more texts than this, a roll counts as able to give any.
const MOST_TEXTS: usize = 64;
/// A longer stored list is not searched, so that checking stays linear.
const MOST_STORED: usize = 500;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Kind {
    pub(super) shape: Shape,
    /// What it may be or, if it is a list, what its elements may be.
    pub(super) types: Types,
    /// The sort of quantity that it is or, if it is a list, that its elements are.
    pub(super) scale: Scale,
    /// The least and the greatest total, if it is a whole number and the program's text shows them.
    pub(super) totals: Option<(i128, i128)>,
    /// Every text that it may be or hold. `None` is any text.
    pub(super) texts: Option<Texts>,
    /// The value of the name that it comes from, if that has texts. The name may hold others tomorrow.
    pub(super) stored: Option<Value>,
    /// The known fields of a record, or of a list's records.
    pub(super) fields: Fields,
    /// The number of elements of a list.
    pub(super) size: Option<u64>,
    /// The sides of its dice, if they are all numbered alike.
    pub(super) sides: Option<i64>,
    /// The least and the greatest that each of its dice can show, with any bonus that is on each.
    pub(super) faces: Option<(i64, i64)>,
    pub(super) origin: Origin,
    /// Whether it is a shuffled pile, or what is left of one, whose order no player knows.
    pub(super) is_face_down: bool,
    /// Whether it depends on dice that this statement rolls.
    pub(super) is_rolled: bool,
    /// Whether it may be a number that dice were added up to.
    pub(super) is_total: bool,
    /// Whether it is dice joined by `+`, as in `1d8 + 1d6`. Verbs find each die, but it prints as its total.
    pub(super) is_sum_of_dice: bool,
    /// Whether it lists one field of each of some records.
    pub(super) is_column: bool,
    /// Whether its elements were picked by their faces, so that as a test it stands for those faces.
    pub(super) is_filtered: bool,
    /// Whether the program chose its order, as with `+=` or a slice, so that it equals a list only place by place.
    pub(super) is_sequence: bool,
    /// How many elements there were to pick from.
    pub(super) size_before_filter: Option<u64>,
    pub(super) d20: D20,
    /// The rolls that its total was added up from.
    pub(super) summands: Summands,
    /// Of a parameter: whether its argument rolled dice, and so looks as if each read would roll them.
    pub(super) is_rolled_argument: bool,
    /// Of a parameter: whether its argument is written as `d8` or `6d6`, which may describe the procedure's dice and
    /// not be a roll.
    pub(super) is_description: bool,
    /// Whether it is what a procedure gave.
    pub(super) is_result: bool,
    /// Whether it is true or false.
    pub(super) is_truth: bool,
    /// Whether it, or one of its elements, may be the 0 that a missing `else` leaves.
    pub(super) has_filler: bool,
    /// Whether it may be the new value of a variable, which an assignment yields.
    pub(super) is_assigned: bool,
    /// Whether it is the 0 that a `while` leaves.
    pub(super) is_loop: bool,
    /// Whether it is a comparison whose target the program's text shows to be out of the roll's reach.
    pub(super) is_out_of_reach: bool,
    /// Of a variable: whether its list has been drawn from since it last changed.
    pub(super) is_drawn_from: bool,
    /// Whether it is a written list in some branches, and one value in others.
    pub(super) is_sometimes_list: bool,
}

/// Whether a value is a lone d20 or a sum that has one, and so is a roll to hit and not damage.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum D20 {
    #[default]
    Absent,
    Plain,
    /// The `adv` or `dis` that is in force acts on it.
    WithEdge,
}

impl Kind {
    pub(super) fn never() -> Self {
        Self { shape: Shape::Never, types: Types::NONE, ..Self::default() }
    }

    pub(super) fn one(types: Types) -> Self {
        Self { shape: Shape::One, types, ..Self::default() }
    }

    pub(super) fn number() -> Self {
        Self::one(Types::NUMBER)
    }

    pub(super) fn truth(is_rolled: bool) -> Self {
        Self { is_truth: true, is_rolled, ..Self::number() }
    }

    pub(super) fn empty_list() -> Self {
        Self { shape: Shape::Empty, size: Some(0), ..Self::never() }
    }

    /// Of a value that stands in the program's text.
    pub(super) fn of_literal(value: &Value) -> Self {
        let whole = if let Value::Number(number) = value { number.to_integer() } else { None };
        let texts = if let Value::Text(text) = value { Some([text.clone()].into()) } else { None };
        Self { totals: whole.map(|whole| (whole.into(), whole.into())), texts, ..Self::of_value(value) }
    }

    /// Of a value that a name holds. Only its shape counts, since the name may hold another tomorrow.
    pub(super) fn of_value(value: &Value) -> Self {
        let list = value.clone().into_list();
        let types = list.iter().fold(Types::NONE, |types, element| types | Types::of(element));
        let has_dice = list.has_dice();
        let Traits { stands_for, is_collected, has_filler } =
            list.traits().unwrap_or(Traits::usual(has_dice));
        let shape = match value {
            Value::List(list) if list.items().is_empty() => Shape::Empty,
            Value::List(_) => Shape::List { has_dice, stands_for },
            _ => Shape::One,
        };
        let size = (shape != Shape::One).then_some(list.items().len() as u64);
        let mut sides = list.items().iter().map(|item| match item.die.as_deref() {
            Some(&Die { faces: Faces::Numbered(sides), bonus: 0 }) => Some(sides),
            _ => None,
        });
        let sides = sides.next().flatten().filter(|&first| sides.all(|it| it == Some(first)));
        let scale = list.iter().map(Scale::of).reduce(Scale::join).unwrap_or_default();
        let stored = (types.has(Types::TEXT) && list.items().len() <= MOST_STORED).then(|| value.clone());
        let fields = if types == Types::RECORD { Fields::of_each(&list) } else { Fields::default() };
        Self {
            shape,
            types,
            size,
            sides,
            scale,
            stored,
            fields,
            is_sequence: is_collected,
            has_filler,
            ..Self::default()
        }
    }

    /// The kind of a value that may be either.
    pub(super) fn join(&self, other: &Self) -> Self {
        fn shared<T: Clone + PartialEq>(a: &Option<T>, b: &Option<T>) -> Option<T> {
            a.as_ref().filter(|_| a == b).cloned()
        }
        match (self.shape, other.shape) {
            (Shape::Never, _) => return other.clone(),
            (_, Shape::Never) => return self.clone(),
            _ => {}
        }
        Self {
            shape: self.shape.join(other.shape),
            types: self.types | other.types,
            scale: self.scale.join(other.scale),
            totals: shared(&self.totals, &other.totals),
            texts: self.texts_with(other),
            stored: shared(&self.stored, &other.stored),
            fields: match (self.shape, other.shape) {
                (Shape::Empty, _) => other.fields.clone(),
                (_, Shape::Empty) => self.fields.clone(),
                _ => self.fields.join(&other.fields),
            },
            size: shared(&self.size, &other.size),
            sides: shared(&self.sides, &other.sides),
            faces: self.faces.zip(other.faces).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1))),
            origin: self.origin.join(&other.origin),
            is_face_down: self.is_face_down || other.is_face_down,
            is_rolled: self.is_rolled || other.is_rolled,
            is_total: self.is_total || other.is_total,
            is_sum_of_dice: self.is_sum_of_dice || other.is_sum_of_dice,
            is_column: self.is_column && other.is_column,
            is_filtered: self.is_filtered || other.is_filtered,
            is_sequence: self.is_sequence || other.is_sequence,
            size_before_filter: shared(&self.size_before_filter, &other.size_before_filter),
            d20: self.d20.min(other.d20),
            summands: self.summands.with(other.summands),
            is_rolled_argument: self.is_rolled_argument && other.is_rolled_argument,
            is_result: self.is_result || other.is_result,
            is_description: self.is_description && other.is_description,
            is_truth: self.is_truth && other.is_truth,
            has_filler: self.has_filler || other.has_filler,
            is_assigned: self.is_assigned || other.is_assigned,
            is_loop: self.is_loop && other.is_loop,
            is_out_of_reach: self.is_out_of_reach && other.is_out_of_reach,
            is_drawn_from: self.is_drawn_from || other.is_drawn_from,
            is_sometimes_list: [(self, other), (other, self)].iter().any(|(own, other)| {
                own.is_sometimes_list || own.stands_for_elements() && other.shape == Shape::One
            }),
        }
    }

    fn texts_with(&self, other: &Self) -> Option<Texts> {
        match (self.types.has(Types::TEXT), other.types.has(Types::TEXT)) {
            (_, false) => self.texts.clone(),
            (false, true) => other.texts.clone(),
            (true, true) => {
                let mut all = self.texts.as_ref()?.to_vec();
                for text in other.texts.as_ref()?.iter() {
                    if let Err(place) = all.binary_search(text) {
                        all.insert(place, text.clone());
                    }
                }
                (all.len() <= MOST_TEXTS).then(|| all.into())
            }
        }
    }

    /// One of its elements.
    pub(super) fn element(&self) -> Self {
        let Self { types, scale, texts, stored, fields, is_rolled, has_filler, .. } = self.clone();
        Self { scale, texts, stored, fields, is_rolled, has_filler, ..Self::one(types) }
    }

    /// What it counts as where a list stands for its sum.
    pub(super) fn total(&self) -> Self {
        let Self { totals, d20, summands, is_result, is_rolled_argument, .. } = *self;
        let is_total = self.is_total || self.has_dice() && self.size != Some(1);
        let has_filler = self.has_filler && !self.is_list();
        match self.shape {
            Shape::One | Shape::Never => self.clone(),
            _ if self.types == Types::NUMBER || self.size == Some(1) => Self {
                totals,
                is_total,
                d20,
                summands,
                is_result,
                is_rolled_argument,
                has_filler,
                ..self.element()
            },
            // Texts and cards are joined into a new text, and no elements add up to 0.
            _ => Self { types: self.types_of_sum(), texts: None, d20, has_filler, ..self.element() },
        }
    }

    fn types_of_sum(&self) -> Types {
        let has_words = self.types.has(Types::TEXT | Types::CARD);
        self.types | Types::NUMBER | if has_words { Types::TEXT } else { Types::NONE }
    }

    /// A list of values of this kind.
    pub(super) fn listed(&self, shape: Shape, size: Option<u64>) -> Self {
        Self { shape, size, ..self.element() }
    }

    /// The list of its elements and then those of `other`.
    pub(super) fn appended(&self, other: &Self) -> Self {
        let as_list = |kind: &Self| match kind.shape {
            Shape::One if kind.is_rolled && kind.types == Types::NUMBER => kind.listed(Shape::HAND, Some(1)),
            Shape::One => kind.listed(Shape::WRITTEN, Some(1)),
            Shape::OneOrElements | Shape::Unknown | Shape::Never => Self::default().listed(Shape::DICE, None),
            _ => kind.clone(),
        };
        let (first, second) = (as_list(self), as_list(other));
        let size = first.size.zip(second.size).and_then(|(a, b)| a.checked_add(b));
        let totals = first.totals.zip(second.totals).map(|(a, b)| sum_of_bounds(a, b));
        let joined = if first.shape == Shape::Empty { second } else { first.join(&second) };
        Self { size, totals, is_sum_of_dice: false, ..joined.into_copy() }
    }

    /// The same value, apart from any deck or group that it came from.
    pub(super) fn into_copy(self) -> Self {
        Self { origin: Origin::None, is_drawn_from: false, is_assigned: false, ..self }
    }

    /// What is known of it once it is read from a variable. A plain number or text there is a setting, which
    /// the program is right to test for other values.
    pub(super) fn into_variable(self) -> Self {
        if self.is_rolled { self } else { Self { totals: None, texts: None, ..self } }
    }

    /// What is known of it inside a procedure, which must be fit for any number and any text.
    pub(super) fn as_argument(&self) -> Self {
        let size = self.size.filter(|&size| size == 1);
        let faces = self.faces.filter(|_| self.is_sum_of_dice);
        Self {
            totals: None,
            texts: None,
            stored: None,
            size_before_filter: None,
            size,
            faces,
            is_drawn_from: false,
            is_result: false,
            is_assigned: false,
            ..self.clone()
        }
    }

    pub(super) fn is_check(&self) -> bool {
        self.d20 != D20::Absent
    }

    /// A d100 that is tested or printed on the way is a roll to hit, as a d20 is.
    pub(super) fn is_percentile(&self) -> bool {
        self.sides == Some(100)
    }

    pub(super) fn is_list(&self) -> bool {
        matches!(self.shape, Shape::Empty | Shape::List { .. })
    }

    pub(super) fn has_dice(&self) -> bool {
        matches!(self.shape, Shape::List { has_dice: true, .. })
    }

    pub(super) fn is_rolled_whole(&self) -> bool {
        self.has_dice() || self.is_rolled && self.totals.is_some()
    }

    pub(super) fn is_dice(&self) -> bool {
        self.shape == Shape::DICE
    }

    /// Whether it is dice that may be more than one, and stand for their sum.
    pub(super) fn is_several_dice(&self) -> bool {
        self.is_dice() && self.size != Some(1) && self.types == Types::NUMBER && !self.is_filtered
    }

    pub(super) fn stands_for_elements(&self) -> bool {
        self.shape.stands_for_elements()
    }

    /// Whether a test for being equal to it is one for being any of its elements.
    pub(super) fn is_set_of_faces(&self) -> bool {
        self.stands_for_elements() || self.shape == Shape::OneOrElements
    }

    /// Whether it is several numbers that were listed and not rolled, so that nothing says to add them up.
    pub(super) fn is_written_numbers(&self) -> bool {
        self.shape == Shape::WRITTEN
            && self.types == Types::NUMBER
            && self.size != Some(1)
            && (!self.is_rolled || self.is_column)
    }

    /// The greatest face of dice whose least is 1.
    pub(super) fn top_face(&self) -> Option<i64> {
        self.faces.filter(|&(least, _)| least == 1).map(|(_, top)| top)
    }

    /// The fewest dice that it may have. Where the least face is 1, that is its least total.
    pub(super) fn fewest_dice(&self) -> Option<i128> {
        self.top_face().and(self.totals).map(|(least, _)| least)
    }

    /// Whether it is certainly one number, or stands for one.
    pub(super) fn is_numeric(&self) -> bool {
        self.types == Types::NUMBER && !self.stands_for_elements()
    }

    pub(super) fn is_record(&self) -> bool {
        self.shape == Shape::One && self.types == Types::RECORD
    }

    pub(super) fn is_creatures(&self) -> bool {
        self.types == Types::CREATURE
    }

    pub(super) fn is_several_texts(&self) -> bool {
        self.size.is_some_and(|size| size > 1)
            && ([Types::TEXT, Types::CARD].contains(&self.types) || self.is_column)
    }

    pub(super) fn is_text(&self) -> bool {
        self.shape == Shape::One && self.types == Types::TEXT
    }

    /// The stored text that differs from `text` only in case, if `text` itself is not there.
    pub(super) fn other_case_of(&self, text: &str) -> Option<String> {
        if self.scale == Scale::Note {
            return text.contains(char::is_uppercase).then(|| text.to_lowercase());
        }
        let stored = self.stored.clone().filter(|_| self.is_rolled && self.texts.is_none())?.into_list();
        let lower = text.to_lowercase();
        let texts =
            stored.iter().filter_map(|value| if let Value::Text(own) = value { Some(own) } else { None });
        let alike: Vec<_> =
            texts.filter(|own| own.len() == text.len() && own.to_lowercase() == lower).collect();
        alike.first().filter(|_| alike.iter().all(|own| &***own != text)).map(ToString::to_string)
    }

    /// Whether it is rolled, and the program's text shows that it is never `text` and holds no such element.
    pub(super) fn never_gives(&self, text: &str) -> bool {
        let is_missing = !self.types.has(Types::TEXT)
            || self.texts.as_ref().is_some_and(|it| it.iter().all(|own| &**own != text));
        self.is_rolled && self.types != Types::NONE && !self.types.has(Types::CARD) && is_missing
    }
}

pub(super) fn sum_of_bounds(first: (i128, i128), second: (i128, i128)) -> (i128, i128) {
    (first.0.saturating_add(second.0), first.1.saturating_add(second.1))
}
