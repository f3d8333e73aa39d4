//! Values and assignments that nothing reads, and so cannot do what they were written for.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Checker;
use super::flow::Place;
use crate::error::Error;
use crate::ir::{Modifier, Node, NodeId, Pool, Slot};
use crate::value::BinaryOp;

/// When each place was last read. Time counts reads and writes in the order of the program's text.
#[derive(Default)]
pub(super) struct Reads {
    now: u64,
    latest: FxHashMap<Place, u64>,
    /// The variables whose values have been used. In `latest`, an assignment that needs no reader counts too.
    pub(super) used: FxHashSet<Place>,
    /// The latest times that something ran which may read any variable, or the stack.
    latest_of_any: u64,
    pub(super) latest_of_stack: u64,
    /// The latest time that a variable was read that the statement has set, and so may depend on dice.
    latest_of_roll: u64,
    /// When the outermost loop around this point began. Its next pass makes all reads since then again.
    loop_start: Option<u64>,
    /// Statements that do nothing but fill a place, each with the time after which a read counts.
    writes: Vec<(NodeId, Place, u64)>,
    /// For a list, a change to a loop's copy of one of its records. A later read of the list would seem to see it.
    changed_copies: FxHashMap<Place, (NodeId, Slot)>,
    /// The first of those changes whose list has been read.
    lost_change: Option<(NodeId, Slot)>,
}

impl Reads {
    fn tick(&mut self) -> u64 {
        self.now += 1;
        self.now
    }

    pub(super) fn read(&mut self, place: Place) {
        let now = self.tick();
        self.lost_change = self.lost_change.or_else(|| self.changed_copies.get(&place).copied());
        self.latest.insert(place, now);
    }

    pub(super) fn now(&self) -> u64 {
        self.now
    }

    pub(super) fn read_roll(&mut self) {
        self.latest_of_roll = self.tick();
    }

    pub(super) fn has_read_stack_since(&self, start: u64) -> bool {
        self.latest_of_stack > start || self.has_read_since(&Place::Top, start)
    }

    /// Whether a variable that may hold a roll has been read since the time `start`.
    pub(super) fn has_read_roll_since(&self, start: u64) -> bool {
        self.latest_of_roll > start
    }

    pub(super) fn has_read(&self, place: &Place) -> bool {
        self.latest.contains_key(place)
    }

    pub(super) fn has_read_since(&self, place: &Place, start: u64) -> bool {
        self.latest.get(place).is_some_and(|&time| time > start)
    }

    /// Whether it has been read, or whether something that the checker cannot see into has run.
    pub(super) fn may_have_read(&self, place: &Place) -> bool {
        self.latest_of_any > 0 || self.has_read(place)
    }

    pub(super) fn read_any(&mut self) {
        self.latest_of_any = self.tick();
        self.latest_of_stack = self.now;
    }

    /// Notes a statement that is wasted unless `place` is read later.
    pub(super) fn write(&mut self, statement: NodeId, place: Place) {
        let since = self.loop_start.unwrap_or(self.now);
        self.writes.push((statement, place, since));
    }

    /// Lets the changes to the loop's `copy` from the `start`th write on stand, unless its `list` is read later.
    pub(super) fn excuse_copy(&mut self, start: usize, copy: Slot, list: Option<Place>) {
        let (whole, since) = (Place::Whole(copy), self.loop_start.unwrap_or(self.now));
        let is_given_back = self.has_read(&whole);
        for (statement, ..) in self.writes.extract_if(start.., |write| write.1 == whole && !is_given_back) {
            let Some(list) = &list else { continue };
            self.changed_copies.entry(list.clone()).or_insert((statement, copy));
            // The next pass of an outer loop reads the list again.
            if self.latest.get(list).is_some_and(|&time| time > since) {
                self.lost_change.get_or_insert((statement, copy));
            }
        }
    }

    /// Lets the draws from the `start`th write on go without a `-=`.
    pub(super) fn excuse_draws(&mut self, start: usize) {
        let later = self.writes.split_off(start);
        self.writes.extend(later.into_iter().filter(|write| !matches!(write.1, Place::Spent(_))));
    }

    pub(super) fn enter_loop(&mut self) -> Option<u64> {
        self.loop_start.replace(self.loop_start.unwrap_or(self.now))
    }

    pub(super) fn leave_loop(&mut self, outer: Option<u64>) {
        self.loop_start = outer;
    }

    pub(super) fn writes(&self) -> usize {
        self.writes.len()
    }

    /// Blames another statement for the values from the `start`th write on.
    pub(super) fn blame_values(&mut self, start: usize, statement: NodeId) {
        self.writes[start..].iter_mut().filter(|it| it.1 == Place::Top).for_each(|it| it.0 = statement);
    }

    /// The first write from the `start`th on that nothing has read. It forgets them all.
    fn take_unread(&mut self, start: usize) -> Option<(NodeId, Place)> {
        let mut writes = self.writes.split_off(start).into_iter();
        if let Some((statement, copy)) = self.lost_change {
            return Some((statement, Place::Whole(copy)));
        }
        let unseen =
            |place: &Place| if *place == Place::Top { self.latest_of_stack } else { self.latest_of_any };
        let latest = |place: &Place| self.latest.get(place).map_or(0, |&time| time).max(unseen(place));
        writes
            .find(|(_, place, since)| latest(place) <= *since)
            .map(|(statement, place, _)| (statement, place))
    }
}

impl Checker<'_> {
    /// Refuses the first write from the `start`th on that nothing has read.
    pub(super) fn refuse_unread(&mut self, start: usize) {
        if let Some((statement, place)) = self.frame.reads.take_unread(start) {
            self.refuse(statement, |this| match place {
                Place::Spent(deck) => Self::draw_from_copy(&deck),
                Place::Whole(slot) => this.changed_copy(slot),
                Place::Local(..) | Place::Global(_) => this.unread_assignment(statement, &place),
                _ => this.unread_value(statement),
            });
        }
    }

    /// `$unit.hp -= 1`, where a parameter or a loop's variable holds the record.
    fn changed_copy(&self, slot: Slot) -> Error {
        let program = &self.frame.program;
        let Some(name) = program.slots[slot.index()].as_ref().or(program.loop_name(slot)) else {
            return changed_loop_variable();
        };
        super::refusal(format!("${name} is a copy, so the record that it came from stays as it is")).with_help(format!(
            "end with `{name}` to give the changed record, or start with `let own = {name}` and change that"
        ))
    }

    fn unread_value(&self, statement: NodeId) -> Error {
        let (span, text) = (self.span(statement), self.text(statement));
        let mut error = super::refusal("nothing prints this value, and nothing reads it");
        if self.has_given(statement) {
            return error.with_help(
                "a `given` starts only its own roll, block or procedure again; evidence is a statement of this block, as in `given 1d$sides == 3`",
            );
        }
        let mut value = self.bare(statement);
        if let Node::For(each) = &self.frame.program[value]
            && self.is_variable(each.lists[0])
            && matches!(self.frame.program[each.body], Node::Body(_))
        {
            let list = self.text(each.lists[0]).trim_start_matches('$');
            error =
                error.with_fix(span, format!("let {list} = {text}"), "to keep the list that the loop gives");
        }
        // What a loop or a branch was meant to change is in its last statement.
        while let Some(last) = match &self.frame.program[value] {
            Node::For(each) => Some(each.body),
            Node::Repeat { body, .. } | Node::Body(body) => Some(*body),
            Node::Sequence(steps) => steps.last().copied(),
            Node::If { branches, .. } => Some(branches[0].1),
            _ => None,
        } {
            value = self.bare(last);
        }
        if matches!(self.frame.program[value], Node::SetLocal(slot, _) if self.frame.program.slots[slot.index()].is_none())
        {
            return changed_loop_variable();
        }
        if let Node::Pool(Pool { modifiers, .. }) = &self.frame.program[value]
            && let Some(name) = self.list_of_verb(value).and_then(|list| self.global_read_by(list))
            && matches!(modifiers[..], [Modifier::Shuffle])
            && !self.frame.temporaries.contains(&name)
        {
            return error.with_help(format!(
                "`reset {name}` puts a deck's cards back, and `let {name} = shuffle ${name}` mixes a plain list"
            ));
        }
        let changed = match &self.frame.program[value] {
            Node::Chain(first, links) => match links[..] {
                [(operator @ (BinaryOp::Add | BinaryOp::Subtract), amount)] if self.is_variable(*first) => {
                    let sign = if operator == BinaryOp::Add { '+' } else { '-' };
                    Some((*first, format!("{} {sign}= {}", self.text(*first), self.text(amount))))
                }
                _ => None,
            },
            _ => self.list_of_verb(value).filter(|&list| self.is_variable(list)).map(|list| {
                (list, format!("let {} = {}", self.text(list).trim_start_matches('$'), self.text(value)))
            }),
        };
        if let Some((variable, change)) = changed {
            error = error.with_fix(self.span(value), change, format!("to change {}", self.text(variable)));
        }
        match self.frame.program[statement] {
            Node::If { .. } => error.with_help(
                "a block gives only its last value, so what is to happen otherwise goes in an `else`",
            ),
            _ => error.with_fix(span, format!("r {text}"), "to print it"),
        }
    }

    fn unread_assignment(&self, statement: NodeId, place: &Place) -> Error {
        let program = &self.frame.program;
        let (name, is_parameter) = match place {
            Place::Local(_, slot) => {
                (program.slots[slot.index()].as_ref(), program.parameters.iter().any(|it| it.slot == *slot))
            }
            Place::Global(name) => (Some(name), false),
            _ => (None, false),
        };
        let Some(name) = name else { return changed_loop_variable() };
        let error = super::refusal(format!("nothing reads ${name} after this"));
        if is_parameter {
            return error.with_help(format!(
                "the parameter `{name}` is a copy of what was passed; leave it out to change a stored name, \
                 or pass a creature and change its own, as in `${name}.hp -= 3`; for a deck, end with `size ${name}`"
            ));
        }
        let (span, value) = (self.span(statement), program.children(statement)[0]);
        if self.span(value) == span || matches!(program[statement], Node::Update(..)) {
            return error.with_help(format!("read `${name}` later, or leave this out"));
        }
        if matches!(place, Place::Global(_)) && self.literal(value).is_some() {
            return error.with_help(format!(
                "leave it out; to try a value of a character's statistic, write `odds … for {name} in [{}]`",
                self.text(value)
            ));
        }
        error.with_fix(span, format!("r {}", self.text(value)), "to print the value").with_help(match place {
            Place::Local(..) => format!("a `let` ends with its procedure, but `save {name} …` outlasts it, and `save persist` changes what is stored"),
            _ => "otherwise leave it out".to_owned(),
        })
    }
}

fn changed_loop_variable() -> Error {
    super::refusal("a loop's variable is a copy, so changing it leaves the list as it was").with_help(
        "keep the list that the loop gives, as in `let p = for d in $p do $d + 1 end`, go by position, as in `for i in 1..size $p do $p[i] += 1 end`, or change each name by itself",
    )
}
