//! Every way to change a pool: as it is written, and once its operands are known.

use super::explode::Explosion;
use super::pairing::Pairing;
use super::pick::{Action, Pick, Selector};
use super::reroll;
use super::rules;
use super::step::Step;
use super::tray::{Thrower, Tray, order_from};
use crate::error::Result;
use crate::name::Name;
use crate::reply::Thrown;
use crate::value::{BinaryOp, End, Faces, Item, List, MapOperand, ReadAs, Selection, Test, Value};

/// A modifier or list verb. `T` is an operand: a node of a program, or its value.
///
/// Those that explode, clamp or reroll, other than in place, follow only a dice term.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Modifier<T> {
    /// Takes all there are if the count is larger. Among equals, the later one is dropped.
    Select(Selection, T),
    /// Without a test, on the top face.
    Explode(Explosion, Option<Test<T>>),
    /// Each match is struck out, and a new die joins the end.
    Reroll(Test<T>),
    /// The same, again and again, until the new die passes none of the tests.
    RerollUntilClear(Vec<Test<T>>),
    /// The `reroll` verb: each match that is a die is rolled once more in its place, with its bonus.
    RerollInPlace(Test<T>),
    /// Moves each die that lies beyond the bound, at that end, to the bound.
    Clamp(End, T),
    /// Each die equal to an earlier one is rerolled until it equals no other.
    Unique,
    /// A stable sort with this end first.
    Sort(End),
    SortBy(Name, End),
    Reverse,
    Keep(Test<T>),
    Drop(Test<T>),
    /// Drops one equal element for each of a list's.
    Remove(T),
    /// Keeps the first element of each face.
    FirstOfEach,
    /// Keeps the elements whose face another shares.
    Matched,
    /// Keeps the elements that lose to a list's, when both are sorted and paired from the top.
    Beaten(T),
    /// The elements from one position to another.
    Slice(T, T),
    /// So many elements at random, in the order drawn.
    Draw(T),
    Shuffle,
    /// Acts on the dice that any selector names, but on at most `most`.
    Pick {
        selectors: Vec<Selector<T>>,
        most: Option<T>,
        action: Action,
    },
}

/// A modifier whose operands are known. The odds have a method for most of these, and try every
/// way that the others can go.
#[derive(Clone, Debug)]
pub(crate) enum Transform {
    Step(Step),
    Pair(Pairing, List),
    Explode(Explosion, Option<Test>),
    Reroll {
        test: Test,
        until_clear: bool,
    },
    RerollInPlace(Test),
    /// The operator is `Max` to raise each die to the bound, or `Min` to lower it.
    Clamp(BinaryOp, Value),
    Unique,
    SortBy(Name, End),
    Slice(i64, i64),
    /// Without a count, all the elements.
    Draw(Option<u64>),
    Pick(Pick),
}

impl<T> Modifier<T> {
    pub(crate) fn try_map<U, E>(&self, map: MapOperand<'_, T, U, E>) -> Result<Modifier<U>, E> {
        use ReadAs::{Elements, Total};
        Ok(match self {
            Self::Select(selection, count) => Modifier::Select(*selection, map(count, Total)?),
            Self::Explode(style, test) => {
                Modifier::Explode(*style, test.as_ref().map(|test| test.try_map(map)).transpose()?)
            }
            Self::Reroll(test) => Modifier::Reroll(test.try_map(map)?),
            Self::RerollUntilClear(tests) => Modifier::RerollUntilClear(
                tests.iter().map(|test| test.try_map(map)).collect::<Result<_, _>>()?,
            ),
            Self::RerollInPlace(test) => Modifier::RerollInPlace(test.try_map(map)?),
            Self::Clamp(end, bound) => Modifier::Clamp(*end, map(bound, Total)?),
            Self::Unique => Modifier::Unique,
            Self::Sort(first) => Modifier::Sort(*first),
            Self::SortBy(field, first) => Modifier::SortBy(field.clone(), *first),
            Self::Reverse => Modifier::Reverse,
            Self::Keep(test) => Modifier::Keep(test.try_map(map)?),
            Self::Drop(test) => Modifier::Drop(test.try_map(map)?),
            Self::Remove(list) => Modifier::Remove(map(list, Elements)?),
            Self::FirstOfEach => Modifier::FirstOfEach,
            Self::Matched => Modifier::Matched,
            Self::Beaten(list) => Modifier::Beaten(map(list, Elements)?),
            Self::Slice(from, to) => Modifier::Slice(map(from, Total)?, map(to, Total)?),
            Self::Draw(count) => Modifier::Draw(map(count, Total)?),
            Self::Shuffle => Modifier::Shuffle,
            Self::Pick { selectors, most, action } => Modifier::Pick {
                selectors: selectors
                    .iter()
                    .map(|selector| selector.try_map(map))
                    .collect::<Result<_, _>>()?,
                most: most.as_ref().map(|most| map(most, Total)).transpose()?,
                action: *action,
            },
        })
    }

    /// What it does with a second list, and that list.
    pub(crate) fn pairing(&self) -> Option<(Pairing, &T)> {
        match self {
            Self::Remove(list) => Some((Pairing::Remove, list)),
            Self::Beaten(list) => Some((Pairing::Beaten, list)),
            Self::Keep(Test::Among(list)) => Some((Pairing::KeepFaces, list)),
            Self::Drop(Test::Among(list)) => Some((Pairing::DropFaces, list)),
            _ => None,
        }
    }

    /// Whether the order of the elements decides which are left, or in what order ties stand.
    pub(crate) fn reads_order(&self) -> bool {
        matches!(self, Self::Slice(..) | Self::SortBy(..) | Self::Pick { most: Some(_), .. })
    }

    /// Whether it picks elements by their faces, so that what it leaves is a set of faces more than a number.
    pub(crate) fn filters(&self) -> bool {
        matches!(self, Self::Keep(_) | Self::Drop(_) | Self::Remove(_) | Self::FirstOfEach | Self::Matched)
    }

    pub(crate) fn rolls(&self) -> bool {
        match self {
            Self::Explode(..) | Self::Reroll(_) | Self::RerollUntilClear(_) | Self::RerollInPlace(_) => true,
            Self::Unique | Self::Draw(_) | Self::Shuffle => true,
            Self::Pick { action, .. } => !matches!(action, Action::Keep | Action::Drop),
            _ => false,
        }
    }

    /// Whether the order that it leaves owes nothing to the order before.
    pub(crate) fn sets_order(&self) -> bool {
        matches!(self, Self::Sort(_) | Self::Draw(_) | Self::Shuffle)
    }
}

impl Modifier<Value> {
    pub(crate) fn transform(self) -> Result<Transform> {
        let position = |value: Value| value.to_whole("a position");
        Ok(match self {
            Self::Select(selection, count) => {
                Transform::Step(Step::Select(selection, rules::selection_count(&count)?))
            }
            Self::Explode(style, test) => Transform::Explode(style, test),
            Self::Reroll(test) => Transform::Reroll { test, until_clear: false },
            Self::RerollUntilClear(tests) => Transform::Reroll { test: Test::Any(tests), until_clear: true },
            Self::RerollInPlace(test) => Transform::RerollInPlace(test),
            Self::Clamp(End::Lowest, bound) => Transform::Clamp(BinaryOp::Max, bound),
            Self::Clamp(End::Highest, bound) => Transform::Clamp(BinaryOp::Min, bound),
            Self::Unique => Transform::Unique,
            Self::Sort(first) => Transform::Step(Step::Sort(first)),
            Self::SortBy(field, first) => Transform::SortBy(field, first),
            Self::Reverse => Transform::Step(Step::Reverse),
            Self::Keep(test) => Transform::Step(Step::Filter(test)),
            Self::Drop(test) => Transform::Step(Step::Filter(Test::Not(Box::new(test)))),
            Self::Remove(list) => Transform::Pair(Pairing::Remove, list.into_list()),
            Self::FirstOfEach => Transform::Step(Step::FirstOfEach),
            Self::Matched => Transform::Step(Step::Matched),
            Self::Beaten(list) => Transform::Pair(Pairing::Beaten, list.into_list()),
            Self::Slice(from, to) => Transform::Slice(position(from)?, position(to)?),
            Self::Draw(count) => Transform::Draw(Some(count.to_count("a number to draw")?)),
            Self::Shuffle => Transform::Draw(None),
            Self::Pick { selectors, most, action } => Transform::Pick(Pick::new(selectors, most, action)?),
        })
    }
}

impl Transform {
    /// Refuses to explode or reroll without end on a die with these faces.
    pub(crate) fn check_stops(&self, faces: &Faces) -> Result<()> {
        match self {
            Self::Explode(Explosion::Once, _) => Ok(()),
            Self::Explode(_, Some(test)) => rules::explosion_stops(faces, test),
            Self::Explode(_, None) => rules::explosion_stops(faces, &faces.shows_top()),
            Self::Reroll { test, until_clear: true } => rules::reroll_stops(faces, test),
            _ => Ok(()),
        }
    }

    pub(crate) fn apply(&self, tray: &mut Tray, thrower: &mut dyn Thrower) -> Result<()> {
        let size = tray.elements.len() as u64;
        thrower.spend(size)?;
        match self {
            Self::Step(step) => thrower.spend(size * step.cost()).and_then(|()| step.apply(tray)),
            Self::Pair(pairing, other) => {
                thrower.spend(4 * (size + other.items().len() as u64))?;
                pairing.apply(tray, other)
            }
            Self::Explode(style, test) => style.apply(test.as_ref(), tray, thrower),
            Self::Reroll { test, until_clear } => reroll::reroll(test, *until_clear, tray, thrower),
            Self::RerollInPlace(test) => reroll::reroll_in_place(test, tray, thrower),
            Self::Clamp(operator, bound) => tray.standing_mut().try_for_each(|thrown| {
                thrown.value = operator.apply(&thrown.value, bound)?;
                Ok(())
            }),
            Self::Unique => reroll::make_unique(tray, thrower),
            Self::SortBy(field, first) => thrower.spend(8 * size).and_then(|()| sort_by(tray, field, *first)),
            Self::Slice(from, to) => {
                let kept = rules::slice(*from, *to, tray.standing().count() as u64)?;
                let mut places = 0..;
                tray.retain(|_| places.next().is_some_and(|place| kept.contains(&place)));
                Ok(())
            }
            Self::Draw(count) => reroll::draw(*count, tray, thrower),
            Self::Pick(pick) => pick.apply(tray, thrower),
        }
    }
}

/// What `sort by` compares.
pub(crate) fn sort_key(item: Item, field: &Name) -> Result<Value> {
    // As a list of one, a symbol die has the fields of all its faces.
    Value::List(List::new(vec![item])).field(field)
}

fn sort_by(tray: &mut Tray, field: &Name, first: End) -> Result<()> {
    let key = |thrown: &Thrown| {
        let item = Item { value: thrown.value.clone(), die: thrown.die.clone() };
        if thrown.is_kept { sort_key(item, field) } else { Ok(Value::ZERO) }
    };
    let mut keyed =
        tray.elements.drain(..).map(|thrown| Ok((key(&thrown)?, thrown))).collect::<Result<Vec<_>>>()?;
    keyed.sort_by(|a, b| order_from(first, &a.0, &b.0));
    tray.elements = keyed.into_iter().map(|(_, thrown)| thrown).collect();
    Ok(())
}
