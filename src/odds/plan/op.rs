//! The operations of a plan.

use std::ops::RangeInclusive;
use std::rc::Rc;
use std::sync::Arc;

use super::{Counter, Live, LoopStage, MonotoneCounter, Sight, Variable, Variables};
use crate::distribution::Odds;
use crate::error::{Error, Result};
use crate::ir::{Lookup, LoopStart, Statistic, rules};
use crate::name::Name;
use crate::odds::atom::{Atom, Atoms, Element, Relabelling, StackFunction};
use crate::odds::lost_track;
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::pool::{Entry, Modifier, NoDice, Pairing, Sides, Tally, TallyUse, expand};
use crate::value::{BinaryOp, Comparison, End, List, ReadAs, Record, Selection, Test, UnaryOp, Value};

/// What a node does. In a modifier, sides or entries, each `ReadAs` stands for the next operand of the node.
#[derive(Clone, Debug)]
pub(in crate::odds) enum Op {
    Constant(Atom),
    Fail(Error),
    /// A roll whose odds are already known, with the atom of each outcome.
    Solved(Rc<(Vec<Atom>, Odds)>),
    Get(Variable),
    Set(Variable),
    Unary(UnaryOp),
    /// One operator for each operand after the first.
    Chain(Vec<BinaryOp>),
    Record(Vec<Name>),
    Field(Name),
    IsList,
    IsUnset,
    /// Its operand, if that may be a number of repeats.
    RepeatCount,
    Stack(StackFunction),
    /// Operands: the count, then those of the sides. The number is the bonus on each die.
    Dice(Sides<ReadAs>, i64),
    Totals,
    Elements,
    Entries(Vec<Entry<ReadAs>>),
    /// Operands: the count and the body.
    Repeat,
    /// Operands: the list, then the modifier's own.
    Modify(Modifier<ReadAs>),
    /// Operands: two lists.
    Pair(Pairing),
    /// Holds several pools, so that one fold can answer all that is asked of them, as for `beats $a $b` beside
    /// `beats $b $a`. It has no elements of its own.
    Together,
    /// A keep, a filter or a slice of its first operand. It is not carried out: whatever is asked of it is asked of
    /// that list, with this change as part of the query.
    View(ListChange),
    /// Operands: the list, then those of the reading.
    Read(ListReading),
    /// A reading of the pool in this variable. The pool stays unrolled, but is narrowed to what agrees with the answer.
    /// The sight is what the rest of the program can tell of its elements.
    Split(Variable, ListReading, Sight),
    /// Operands: a list, a position, and the element to put there.
    Replace,
    /// The operand of this number, once the faces that play the same part in them all have been given new labels.
    Relabel(Rc<Relabelling>, usize),
    Sequence,
    /// Operands: a condition, the body for when it holds, and the body for when it does not.
    If,
    /// Operands: the subject, then the arms.
    Case(Arc<Lookup>),
    /// Operands: the condition, then the stages of the body.
    Loop(Box<Loop>),
    /// Operands: the lists, then the body.
    For(Box<For>),
    /// Its operand, given that it does not reach a `Reject`.
    Attempt,
    Reject,
    /// Operands: the roll, whose assignments are lost, and for a percentile the percentage, which is pure.
    Statistic(Statistic),
    /// Operands: the list of options, which is pure, and the body.
    Choice(Choice),
    /// The option that its operand, a `Choice`, would take. What that assigns is lost.
    Pick,
    /// `levels` counts this call and the inlined ones round it.
    Call {
        function: usize,
        levels: usize,
    },
}

#[derive(Clone, Debug)]
pub(in crate::odds) enum ListReading {
    Known(QueryId),
    /// A count whose targets vary, after some filters.
    Tally(Vec<ListChange>, Tally<ReadAs>),
    /// An element whose position varies.
    Element,
    /// The list itself, in any order. Elements that this sight cannot tell apart count as equal.
    Classes(Sight),
    /// The elements from one position to another, in any order.
    Slice,
    /// The elements that a keep or a drop leaves, in any order.
    Kept(Selection),
    /// So many cards, which leave the deck.
    Deal,
    /// The list with the dice that pass rolled again, of which only sums over the dice are wanted.
    Reroll(Test),
}

#[derive(Clone, Copy, Debug)]
pub(in crate::odds) struct Choice {
    pub(in crate::odds) variable: Variable,
    /// The end at which the mean is sought.
    pub(in crate::odds) end: End,
    pub(in crate::odds) is_subsets: bool,
}

#[derive(Clone, Debug)]
pub(in crate::odds) struct Loop {
    pub(in crate::odds) starts_with: LoopStart,
    /// It was written as a procedure that calls itself last.
    pub(in crate::odds) is_recursion: bool,
    /// What is live before each operand.
    pub(in crate::odds) live_before: Vec<Live>,
    pub(in crate::odds) stages: Vec<LoopStage>,
    pub(in crate::odds) counters: Vec<MonotoneCounter>,
    /// Variables that only move one way, each with the values that the program can tell apart.
    pub(in crate::odds) caps: Vec<(Variable, RangeInclusive<i64>)>,
    /// The pools that may stay unrolled from pass to pass.
    pub(in crate::odds) lazy: Variables,
}

#[derive(Clone, Debug)]
pub(in crate::odds) struct For {
    /// The element; or the face, then its count in each list.
    pub(in crate::odds) bound: Vec<Variable>,
    /// For a loop over faces, the end that comes first.
    pub(in crate::odds) faces_from: Option<End>,
    /// Whether such a loop makes a pass for each element of a face, and not just one.
    pub(in crate::odds) repeats_faces: bool,
    /// What one pass hands to the next.
    pub(in crate::odds) carried: Live,
    /// One of those that the body only adds to, raises or lowers.
    pub(in crate::odds) counter: Option<Counter>,
    /// What the program can tell of an element.
    pub(in crate::odds) sight: Sight,
    /// Whether each pass binds a subset of the list, and not an element.
    pub(in crate::odds) is_subsets: bool,
}

/// Gives the values of some operands in turn, to fill in a modifier or the like.
pub(in crate::odds) fn in_turn<'a>(
    atoms: &'a Atoms,
    operands: &'a [Atom],
) -> impl FnMut(&ReadAs, ReadAs) -> Result<Value> {
    let mut operands = operands.iter();
    move |_, _| atoms.value(*operands.next().ok_or_else(lost_track)?)
}

impl For {
    pub(super) fn binding(bound: Vec<Variable>) -> Self {
        Self {
            bound,
            faces_from: None,
            repeats_faces: false,
            carried: Live::default(),
            counter: None,
            sight: Sight::WHOLE,
            is_subsets: false,
        }
    }

    /// Whether it binds each element in its turn, and not each face or each subset.
    pub(in crate::odds) fn is_by_element(&self) -> bool {
        self.faces_from.is_none() && !self.is_subsets
    }
}

impl ListReading {
    /// For a count of the elements that compare in some way with one value that varies: that way.
    pub(super) fn comparison(&self) -> Option<Comparison> {
        match self {
            Self::Tally(_, Tally { success: Some(test), failure: None, usage: TallyUse::Count }) => {
                match *test {
                    Test::Among(_) => Some(Comparison::Equal),
                    Test::Compare(comparison, _) => Some(comparison),
                    _ => None,
                }
            }
            _ => None,
        }
    }

    pub(in crate::odds) fn query(&self, operands: &[Atom], atoms: &mut Atoms) -> Result<QueryId> {
        match self {
            Self::Known(query) => Ok(*query),
            Self::Tally(filters, tally) => {
                let reader = Reader::Tally(tally.try_map(&mut in_turn(atoms, operands))?);
                Ok(atoms.query_id(Query { changes: filters.clone(), reader }))
            }
            Self::Element => Ok(atoms.element_query(atoms.position(operands[0])?)),
            Self::Classes(_) | Self::Slice | Self::Kept(_) | Self::Deal | Self::Reroll(_) => {
                Err(lost_track())
            }
        }
    }
}

impl Op {
    pub(super) fn looping(starts_with: LoopStart) -> Self {
        Self::Loop(Box::new(Loop {
            starts_with,
            is_recursion: false,
            live_before: Vec::new(),
            stages: Vec::new(),
            counters: Vec::new(),
            caps: Vec::new(),
            lazy: Variables::new(),
        }))
    }

    /// Whether it yields a list that can be read without listing the ways its dice may fall.
    pub(in crate::odds) fn is_pool(&self) -> bool {
        matches!(
            self,
            Self::Dice(..)
                | Self::Totals
                | Self::Elements
                | Self::Repeat
                | Self::Modify(_)
                | Self::Pair(_)
                | Self::Together
        )
    }

    /// Whether it can be run like an ordinary program, if its operands can.
    pub(super) fn is_certain(&self) -> bool {
        match self {
            Self::Modify(modifier) => !modifier.rolls(),
            Self::Dice(..)
            | Self::Solved(_)
            | Self::Repeat
            | Self::Together
            | Self::Loop(_)
            | Self::For(_) => false,
            Self::Attempt | Self::Statistic(_) | Self::Choice(_) | Self::Pick | Self::Call { .. } => false,
            Self::Split(_, ListReading::Deal | ListReading::Reroll(_), _) => false,
            _ => true,
        }
    }

    /// Whether two operations are plainly the same.
    pub(super) fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::If, Self::If) => true,
            (Self::Constant(a), Self::Constant(b)) => a == b,
            (Self::Get(a), Self::Get(b)) => a == b,
            (Self::Case(a), Self::Case(b)) => Arc::ptr_eq(a, b),
            (Self::Unary(a), Self::Unary(b)) => a == b,
            (Self::Chain(a), Self::Chain(b)) => a == b,
            (Self::Field(a), Self::Field(b)) => a == b,
            (Self::Read(ListReading::Known(a)), Self::Read(ListReading::Known(b))) => a == b,
            _ => false,
        }
    }

    /// Whether it only asks about its operand, so that what that assigns is lost.
    pub(super) fn only_asks(&self) -> bool {
        matches!(self, Self::Statistic(_) | Self::Pick)
    }

    /// Whether it may work out an operand many times, so that the dice that this reads have to be rolled first.
    pub(super) fn repeats(&self) -> bool {
        self.only_asks()
            || matches!(self, Self::Loop(_) | Self::For(_) | Self::Repeat | Self::Attempt | Self::Choice(_))
    }

    /// Which way an `If`, a `Case` or a loop goes for one value of its first operand. A truth takes the first.
    #[inline]
    pub(in crate::odds) fn way(&self, subject: Atom, atoms: &Atoms) -> Result<usize> {
        match self {
            Self::Case(lookup) => Ok(lookup.arm(&atoms.scalar(subject)?)),
            _ => Ok(usize::from(!atoms.is_true(subject)?)),
        }
    }

    /// The value of an operation that needs all its operands and rolls nothing, as far as it is demanded.
    pub(in crate::odds) fn apply(
        &self,
        operands: &[Atom],
        demand: &Demand,
        atoms: &mut Atoms,
    ) -> Result<Atom> {
        let first = operands.first().copied().unwrap_or(Atom::ZERO);
        let needs_order = demand.needs_order();
        let list = match self {
            Self::Fail(error) => return Err(error.clone()),
            Self::Unary(operator) => return atoms.unary(*operator, first),
            Self::IsList => return Ok(Atom::truth(atoms.is_list(first))),
            Self::IsUnset => return Ok(Atom::truth(first == Atom::UNSET)),
            Self::RepeatCount => return Ok(Atom::whole(rules::repeat_count(&atoms.scalar(first)?)? as i64)),
            Self::Record(names) => {
                let fields =
                    names.iter().zip(operands).map(|(name, &value)| Ok((name.clone(), atoms.scalar(value)?)));
                return Ok(atoms.intern(&Record::new(fields.collect::<Result<_>>()?)?.into()));
            }
            Self::Field(name) => return Ok(atoms.intern(&atoms.scalar(first)?.field(name)?)),
            Self::View(change) => return atoms.view(first, change, demand),
            Self::Elements if operands.iter().any(|&list| atoms.is_summary(list)) => {
                return Ok(atoms.joined(operands, demand));
            }
            Self::Read(ListReading::Element)
                if let Some(element) = operands[1].inline().and_then(|it| atoms.element_at(first, it)) =>
            {
                return Ok(element);
            }
            Self::Split(_, ListReading::Classes(_), _) => first,
            &Self::Split(_, ListReading::Kept(selection), _) => {
                return Self::Modify(Modifier::Select(selection, ReadAs::Total))
                    .apply(operands, demand, atoms);
            }
            Self::Split(_, ListReading::Slice, _) => {
                let [from, to] = [1, 2].map(|end| atoms.position(operands[end]));
                let elements = atoms.elements(first)?;
                let slice = crate::pool::rules::slice(from?, to?, elements.len() as u64)?;
                atoms.list(elements[slice.start as usize..slice.end as usize].to_vec(), false)
            }
            Self::Read(reading) | Self::Split(_, reading, _) => {
                let query = reading.query(&operands[1..], atoms)?;
                let answer = atoms.answer(first, query);
                return atoms.checked(answer);
            }
            Self::Replace if atoms.is_summary(first) => {
                return atoms.replaced_in_summary(first, atoms.position(operands[1])?, operands[2], demand);
            }
            Self::Replace => {
                let mut elements = atoms.elements(first)?.to_vec();
                let index = List::index(atoms.position(operands[1])?, elements.len() as u64)?;
                elements[index as usize] = Element::plain(atoms.checked(operands[2])?);
                atoms.list(elements, needs_order)
            }
            Self::Relabel(relabelling, index) => atoms.relabelled(operands, *index, needs_order, relabelling),
            Self::Stack(function) => atoms.on_stack(*function, operands)?,
            Self::Totals => {
                let totals = operands.iter().map(|&total| atoms.checked(total).map(Element::plain));
                atoms.list(totals.collect::<Result<_>>()?, needs_order)
            }
            Self::Elements => {
                let lists = operands.iter().map(|&list| atoms.elements(list)).collect::<Result<Vec<_>>>()?;
                rules::list_size(lists.iter().map(|list| list.len()).sum())?;
                atoms.list(lists.concat(), needs_order)
            }
            Self::Entries(entries) => {
                let entries = Entry::try_map(entries, &mut in_turn(atoms, operands))?;
                let elements = expand(&entries)?.map(|value| Element::plain(atoms.intern(&value))).collect();
                atoms.list(elements, needs_order)
            }
            Self::Modify(modifier) => {
                let mut tray = atoms.tray(&atoms.elements(first)?);
                modifier
                    .try_map(&mut in_turn(atoms, &operands[1..]))?
                    .transform()?
                    .apply(&mut tray, &mut NoDice)?;
                atoms.standing(&tray, needs_order)
            }
            Self::Pair(pairing) => {
                let mut tray = atoms.tray(&atoms.elements(first)?);
                pairing.apply(&mut tray, &atoms.value(operands[1])?.into_list())?;
                atoms.standing(&tray, needs_order)
            }
            _ => return Err(lost_track()),
        };
        Ok(atoms.project(list, demand))
    }
}
