//! Values packed into one word each, so that states are quick to copy, hash and compare.

mod list;
mod read;
mod relabel;
mod stack;
mod summary;
mod symbols;
mod word;

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub(super) use self::list::{Element, Kind};
pub(super) use self::relabel::{Holder, Peers, Relabelling};
pub(super) use self::stack::StackFunction;
use self::symbols::Symbols;
pub(super) use self::word::Atom;
use super::meter::Unbilled;
use super::query::{Query, QueryId, Reader};
use crate::error::{Error, Result};
use crate::name::Name;
use crate::pool::Measure;
use crate::value::{BinaryOp, Die, End, Number, UnaryOp, Value};

/// The steps that an operator is worth on fractions, texts and records, beyond those on small whole numbers.
const GENERAL_STEPS: u64 = 4;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Object {
    Unset,
    /// Never a list.
    Scalar(Value),
    /// A list with each run of one kind of die in ascending order.
    List(Arc<[Element]>),
    /// A list in any other order.
    Shuffled(Arc<[Element]>),
    /// A list of which only some answers are kept.
    Summary(SmallVec<[(QueryId, Atom); 3]>),
    /// The stack of results, top last.
    Stack(Arc<[Atom]>),
    Failed(Deferred),
    Lazy(Lazy),
}

/// A value that is not yet rolled, and depends on no other. It is the number of one of the engine's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Lazy {
    /// One draw from a distribution.
    Draw(usize),
    Pool(usize),
}

/// An answer that was worked out ahead of need and failed. It fails whatever uses it.
#[derive(Clone, Debug)]
struct Deferred(Error);

impl PartialEq for Deferred {
    fn eq(&self, other: &Self) -> bool {
        self.0.message() == other.0.message()
    }
}

impl Eq for Deferred {}

impl Hash for Deferred {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.message().hash(state);
    }
}

/// What the atoms of one calculation stand for.
#[derive(Clone)]
pub(super) struct Atoms {
    objects: IndexSet<Object, FxBuildHasher>,
    queries: IndexSet<Query, FxBuildHasher>,
    dice: IndexSet<Arc<Die>, FxBuildHasher>,
    answers: FxHashMap<(Atom, QueryId), Atom>,
    /// What [`Query::of_parts`] gave.
    queries_of_parts: FxHashMap<QueryId, Option<QueryId>>,
    /// For each object, what is left of it when only its total is wanted, once that has been asked.
    totals: Vec<Atom>,
    are_numeric: bool,
    /// The fields that hold a text in any record met so far.
    text_fields: FxHashSet<Name>,
    has_huge_number: bool,
    symbols: Symbols,
    pub(super) unbilled: Unbilled,
}

impl Atoms {
    pub(super) fn new(unbilled: Unbilled) -> Self {
        let objects = [Object::Scalar(false.into()), Object::Scalar(true.into()), Object::Unset];
        let queries = [Measure::Sum, Measure::Size].map(|measure| Query::of(Reader::Measure(measure)));
        let (objects, queries) = (IndexSet::from_iter(objects), IndexSet::from_iter(queries));
        let (dice, answers, text_fields) = Default::default();
        Self {
            objects,
            queries,
            dice,
            answers,
            queries_of_parts: FxHashMap::default(),
            totals: Vec::new(),
            are_numeric: true,
            text_fields,
            has_huge_number: false,
            symbols: Symbols::default(),
            unbilled,
        }
    }

    /// Whether every value met so far is a number, a truth or a list of them. If a program's constants
    /// are, so is all that it makes, and its sums can be taken in any order.
    pub(super) fn are_numeric(&self) -> bool {
        self.are_numeric
    }

    /// Whether no sum can fail or depend on the order of its terms, as one of texts or of huge numbers can.
    pub(super) fn sums_are_safe(&self) -> bool {
        self.are_numeric && !self.has_huge_number
    }

    pub(super) fn text_fields(&self) -> &FxHashSet<Name> {
        &self.text_fields
    }

    /// Notes a value that is not a list.
    fn note(&mut self, value: &Value) {
        self.are_numeric &= value.scalar_number().is_some();
        if let Value::Record(record) = value {
            for (name, value) in record.spelled() {
                match value {
                    Value::Number(number) => self.has_huge_number |= is_huge(*number),
                    Value::Text(_) if !self.text_fields.contains(name) => {
                        _ = self.text_fields.insert(name.clone())
                    }
                    _ => {}
                }
            }
        }
    }

    /// Notes that a program builds records.
    pub(super) fn expect_records(&mut self) {
        self.are_numeric = false;
    }

    pub(super) fn has_huge_number(&self) -> bool {
        self.has_huge_number
    }

    pub(super) fn lazy(&mut self, lazy: Lazy) -> Atom {
        self.store(Object::Lazy(lazy))
    }

    #[inline]
    pub(super) fn as_lazy(&self, atom: Atom) -> Option<Lazy> {
        if let Some(Object::Lazy(lazy)) = self.object(atom) { Some(*lazy) } else { None }
    }

    pub(super) fn is_number_or_truth(&self, atom: Atom) -> bool {
        matches!(self.object(atom), None | Some(Object::Scalar(Value::Number(_) | Value::Truth(_))))
    }

    pub(super) fn is_text(&self, atom: Atom) -> bool {
        matches!(self.object(atom), Some(Object::Scalar(Value::Text(_))))
    }

    pub(super) fn is_record(&self, atom: Atom) -> bool {
        matches!(self.object(atom), Some(Object::Scalar(Value::Record(_))))
    }

    #[inline]
    fn object(&self, atom: Atom) -> Option<&Object> {
        atom.inline().is_none().then(|| &self.objects[atom.number()])
    }

    fn store(&mut self, object: Object) -> Atom {
        let (number, is_new) = self.objects.insert_full(object);
        if is_new {
            let held = match &self.objects[number] {
                Object::Scalar(value) => value.text_bytes(),
                Object::List(elements) | Object::Shuffled(elements) => size_of_val(&**elements),
                Object::Summary(answers) => size_of_val(&**answers),
                Object::Stack(results) => size_of_val(&**results),
                _ => 0,
            };
            self.unbilled.add_bytes(2 * size_of::<Object>() + held);
        }
        Atom::object(number)
    }

    pub(super) fn intern(&mut self, value: &Value) -> Atom {
        match value {
            Value::Truth(truth) => return Atom::truth(*truth),
            Value::List(list) => return self.intern_list(list),
            Value::Text(_) | Value::Record(_) => self.note(value),
            Value::Number(number) => {
                self.has_huge_number |= is_huge(*number);
                if let Some(whole) = number.to_integer().filter(|&whole| whole >= Atom::LEAST_INLINE) {
                    return Atom(whole);
                }
            }
        }
        self.store(Object::Scalar(value.clone()))
    }

    /// A failure becomes an atom that fails when it is used.
    pub(super) fn defer(&mut self, result: Result<Value>) -> Atom {
        match result {
            Ok(value) => self.intern(&value),
            Err(error) => self.store(Object::Failed(Deferred(error))),
        }
    }

    /// The atom, unless it is a deferred failure.
    #[inline]
    pub(super) fn checked(&self, atom: Atom) -> Result<Atom> {
        match self.object(atom) {
            Some(Object::Failed(Deferred(error))) => Err(error.clone()),
            _ => Ok(atom),
        }
    }

    /// The value of an atom that is a total or an element.
    #[inline]
    pub(super) fn scalar(&self, atom: Atom) -> Result<Value> {
        match self.object(atom) {
            None => Ok(atom.0.into()),
            Some(Object::Scalar(value)) => Ok(value.clone()),
            Some(Object::Failed(Deferred(error))) => Err(error.clone()),
            Some(_) => Err(super::lost_track()),
        }
    }

    pub(super) fn position(&self, atom: Atom) -> Result<i64> {
        self.scalar(atom)?.to_whole("a position")
    }

    /// The order of [`Value::rank`], for elements.
    #[inline]
    pub(super) fn rank(&self, a: Atom, b: Atom) -> Ordering {
        if let (Some(a), Some(b)) = (a.inline(), b.inline()) {
            return a.cmp(&b);
        }
        if a == b { Ordering::Equal } else { self.element(a).rank(&self.element(b)) }
    }

    /// The order that starts at `first`.
    #[inline]
    pub(super) fn rank_from(&self, first: End, a: Atom, b: Atom) -> Ordering {
        if first == End::Lowest { self.rank(a, b) } else { self.rank(b, a) }
    }

    /// The value of a list's element or a die's face, which is always a scalar.
    pub(super) fn element(&self, atom: Atom) -> Value {
        self.scalar(atom).unwrap_or(Value::ZERO)
    }

    #[inline(always)]
    pub(super) fn is_true(&self, atom: Atom) -> Result<bool> {
        atom.as_small_number().map_or_else(|| self.is_value_true(atom), |number| Ok(number != 0))
    }

    #[cold]
    fn is_value_true(&self, atom: Atom) -> Result<bool> {
        self.scalar(atom)?.is_true()
    }

    pub(super) fn unary(&mut self, operator: UnaryOp, operand: Atom) -> Result<Atom> {
        match operand.quick_unary(operator) {
            Some(value) => Ok(value),
            None => Ok(self.intern(&operator.apply(&self.scalar(operand)?)?)),
        }
    }

    #[inline]
    pub(super) fn binary(&mut self, left: Atom, operator: BinaryOp, right: Atom) -> Result<Atom> {
        left.quick_binary(operator, right).map_or_else(|| self.general_binary(left, operator, right), Ok)
    }

    #[inline(never)]
    fn general_binary(&mut self, left: Atom, operator: BinaryOp, right: Atom) -> Result<Atom> {
        // Conditions are often added up.
        if matches!(operator, BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply)
            && let (Some(a), Some(b)) = (left.as_small_number(), right.as_small_number())
            && let Some(value) = Atom(a).quick_binary(operator, Atom(b))
        {
            return Ok(value);
        }
        self.unbilled.add_steps(GENERAL_STEPS);
        let record = |atom: Atom| match atom.inline().is_none().then(|| &self.objects[atom.number()]) {
            Some(Object::Scalar(Value::Record(record))) => Some((atom, record)),
            _ => None,
        };
        let sum = record(left).zip(record(right)).and_then(|both| self.symbols.sum(operator, both.into()));
        if let Some(&known) = sum.as_ref().and_then(|sum| self.symbols.sums.get(sum)) {
            return Ok(known);
        }
        let result = self.intern(&operator.apply(&self.scalar(left)?, &self.scalar(right)?)?);
        if let Some(sum) = sum {
            self.unbilled.add_bytes(256);
            self.symbols.sums.insert(sum, result);
        }
        Ok(result)
    }

    pub(super) fn query_id(&mut self, query: Query) -> QueryId {
        let (number, _) = self.queries.insert_full(query);
        self.queries[number].id(number as u32)
    }

    /// The query for the element at `position`.
    pub(super) fn element_query(&mut self, position: i64) -> QueryId {
        self.query_id(Query::of(Reader::Element(position)))
    }

    pub(super) fn query(&self, id: QueryId) -> &Query {
        &self.queries[id.number as usize]
    }
}

fn is_huge(number: Number) -> bool {
    !number.is_exact() || Atom(number.numerator()).small().is_none()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::value::{Comparison, Rounding};

    #[test]
    fn arithmetic_on_atoms_is_that_on_values() {
        use BinaryOp::*;
        use UnaryOp::*;
        let numbers = [-Atom::SMALL - 1, -Atom::SMALL, -7, -1, 0, 1, 3, Atom::SMALL, i64::MAX];
        let values = [&numbers.map(Value::from)[..], &[false.into(), true.into()]].concat();
        let mut atoms = Atoms::new(Unbilled::default());
        for a in &values {
            let left = atoms.intern(a);
            for operator in [Negate, Plus, Not, IsTrue, Round(Rounding::Floor), Abs, Sign, Total] {
                let found = atoms.unary(operator, left).and_then(|atom| atoms.value(atom));
                assert_eq!(found.ok(), operator.apply(a).ok(), "{operator:?} {a}");
            }
            for b in &values {
                let (right, equal) = (atoms.intern(b), Compare(Comparison::Equal));
                for operator in [Add, Subtract, Multiply, Divide, FloorDivide, Modulo, Min, Max, BitOr, equal]
                {
                    let found = atoms.binary(left, operator, right).and_then(|atom| atoms.value(atom));
                    assert_eq!(found.ok(), operator.apply(a, b).ok(), "{a} {operator:?} {b}");
                }
            }
        }
    }
}
