//! `counter`, `deck`, `reset` and `refuse` in a question, where they become plain nodes and so keep nothing.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::rewriter::Rewriter;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Bounds, Global, Holding, Lifetime, Names, Node, NodeId, rules};
use crate::name::Name;
use crate::value::{BinaryOp, Comparison, Number, Value};

/// What one of those verbs does.
pub(crate) enum Effect {
    /// With the bottom of its range, unless it keeps the one that it has.
    Counter(Subject, Option<Number>, Box<Levels<Node>>),
    Deck(Subject, NodeId),
    Reset(Vec<Subject>),
    Refuse(Error),
}

/// The name that a verb is given.
pub(crate) struct Subject {
    pub(crate) name: Name,
    /// For `$who.hp`, the node that reads `$who`, if that is a variable and so may hold any creature.
    pub(crate) holder: Option<Node>,
}

/// The numbers that `counter` is given, besides the bottom of its range.
pub(crate) enum Levels<T> {
    /// `44`, which leaves an existing counter what it has spent.
    Full(T),
    /// `30/44`, or `5/5 from 0`
    Part { left: T, full: T, start: Option<T> },
    /// `10 from 2`, or the `10` of `-6..10`
    Range { full: T, start: Option<T> },
}

impl Levels<Number> {
    /// For `counter hp 0/10`, where `hp` exists and is no clock.
    pub(crate) fn empty_or_clock() -> Error {
        Error::new(Code::Ambiguous, "this could empty the counter, or make it a clock")
            .with_help("add `from 0` for a clock, or `from` and its top if it is to reset to full")
    }
}

impl<T> Levels<T> {
    /// Visits the numbers in the order in which they are written.
    pub(crate) fn try_map<U, E>(&self, mut map: impl FnMut(&T) -> Result<U, E>) -> Result<Levels<U>, E> {
        Ok(match self {
            Self::Full(full) => Levels::Full(map(full)?),
            Self::Part { left, full, start } => Levels::Part {
                left: map(left)?,
                full: map(full)?,
                start: start.as_ref().map(map).transpose()?,
            },
            Self::Range { full, start } => {
                Levels::Range { full: map(full)?, start: start.as_ref().map(map).transpose()? }
            }
        })
    }
}

/// What `reset` gives a stored counter or deck.
pub(crate) struct Start {
    pub(crate) name: Name,
    pub(crate) value: Value,
    /// Whether it is a deck with cards that are gone for good once they are drawn.
    pub(crate) has_added_cards: bool,
}

impl Effect {
    /// The nodes that it evaluates.
    pub(super) fn operands(&self) -> Vec<NodeId> {
        let mut operands = Vec::new();
        match self {
            Self::Deck(_, cards) => operands.push(*cards),
            Self::Counter(_, _, levels) => {
                let _ = levels.try_map(|number| {
                    operands.extend(if let Node::Operand(id) = number { Some(*id) } else { None });
                    Ok::<_, Error>(())
                });
            }
            Self::Reset(_) | Self::Refuse(_) => {}
        }
        operands
    }

    pub(super) fn subjects(&self) -> &[Subject] {
        match self {
            Self::Counter(subject, ..) | Self::Deck(subject, _) => std::slice::from_ref(subject),
            Self::Reset(subjects) => subjects,
            Self::Refuse(_) => &[],
        }
    }
}

impl Subject {
    /// Each name that it may stand for.
    fn names(&self, creatures: &[Name]) -> Vec<Name> {
        match self.holder {
            Some(_) => creatures.iter().map(|creature| self.name.owned_by(creature)).collect(),
            None => vec![self.name.clone()],
        }
    }
}

#[derive(Default)]
pub(super) struct Commands {
    /// By the address of the command's node.
    pub(super) effects: IndexMap<*const Node, Effect>,
    /// The counters and decks that the question makes, or makes again. The top of such a counter may be rolled,
    /// so it is kept in the variable `NAME.full`, and the range here is open at the top.
    declared: IndexMap<Name, Holding>,
    /// The counters and decks in each namespace that is reset.
    resets: FxHashMap<Name, Vec<Name>>,
    /// The values that the variables of [`start_of`] and [`exists`] have before the question sets them.
    initial: FxHashMap<Name, Value>,
    /// The variables that `+=` adds to, without their creatures.
    increased: FxHashSet<String>,
}

/// The variable that holds what `reset` gives a counter or deck. Nobody can type its name.
fn start_of(name: &Name) -> Name {
    name.child("(start)")
}

/// The variable that tells whether `name` has been made yet.
fn exists(name: &Name) -> Name {
    name.child("(exists)")
}

fn last_part(name: &Name) -> &str {
    name.key().rsplit('.').next().unwrap_or_default()
}

fn read(name: Name) -> Node {
    Node::Global(Global::Variable(name))
}

impl Commands {
    pub(super) fn holding(&self, name: &Name) -> Option<Holding> {
        self.declared.get(name).copied()
    }

    pub(super) fn initial(&self, global: &Global) -> Option<Value> {
        if let Global::Variable(name) = global { self.initial.get(name).cloned() } else { None }
    }

    pub(super) fn declared(&self) -> impl Iterator<Item = &Name> {
        self.declared.keys()
    }

    pub(super) fn note_update(&mut self, node: &Node) {
        if let Node::Update(name, BinaryOp::Increase, _) = node {
            self.increased.insert(last_part(name).to_owned());
        }
    }

    /// Keeps track, through the question, of whether a variable has been made.
    pub(super) fn watch(&mut self, name: &Name, names: &mut dyn Names) -> bool {
        let is_there =
            names.find(&Global::Variable(name.clone())).is_some_and(|it| it.as_creature().is_none());
        self.initial.insert(exists(name), is_there.into());
        is_there
    }

    /// Works out which variables the effects reach, once all the question's `creatures` are known.
    pub(super) fn settle(&mut self, creatures: &[Name], names: &mut dyn Names) -> Result<()> {
        let effects = std::mem::take(&mut self.effects);
        for effect in effects.values() {
            for name in effect.subjects().iter().flat_map(|subject| subject.names(creatures)) {
                match *effect {
                    Effect::Counter(_, least, _) => self.declare_counter(&name, least, names)?,
                    Effect::Deck(..) => self.declare(&name, Holding::Deck, names)?,
                    _ => _ = self.resets.insert(name, Vec::new()),
                }
            }
        }
        for namespace in Vec::from_iter(self.resets.keys().cloned()) {
            let reset = self.reset_by(&namespace, names)?;
            self.resets.insert(namespace, reset);
        }
        self.effects = effects;
        Ok(())
    }

    fn declare_counter(&mut self, name: &Name, least: Option<Number>, names: &mut dyn Names) -> Result<()> {
        let least = least.unwrap_or(match self.holding(name).unwrap_or_else(|| names.holding(name)) {
            Holding::Counter(earlier) => earlier.least,
            _ => Number::ZERO,
        });
        self.starts_within(name, names)?;
        self.declare(name, Holding::Counter(Bounds { least, full: i64::MAX.into() }), names)
    }

    /// A variable is of one kind, and a counter has one bottom, all through a question.
    fn declare(&mut self, name: &Name, holding: Holding, names: &mut dyn Names) -> Result<()> {
        let stored = self.watch(name, names).then(|| names.holding(name));
        let is_alias = names.namespaces().is_some_and(|namespaces| namespaces.alias(name).is_some());
        let differs = |earlier: Holding| match (earlier, holding) {
            (Holding::Counter(earlier), Holding::Counter(new)) => earlier.least != new.least,
            _ => earlier != holding,
        };
        if is_alias || self.declared.insert(name.clone(), holding).or(stored).is_some_and(differs) {
            let message =
                format!("there are no odds of a roll that makes ${} something else", excerpt(name.key()));
            return Err(Error::new(Code::NoOdds, message).with_help("give the new one another name"));
        }
        Ok(())
    }

    fn starts_within(&mut self, namespace: &Name, names: &dyn Names) -> Result<Vec<Start>> {
        let stored = names.namespaces().map(|it| it.starts(namespace)).transpose()?.unwrap_or_default();
        self.initial.extend(stored.iter().map(|start| (start_of(&start.name), start.value.clone())));
        Ok(stored)
    }

    /// Refuses a `reset` whose outcome would depend on which added cards have been drawn.
    fn reset_by(&mut self, namespace: &Name, names: &mut dyn Names) -> Result<Vec<Name>> {
        let stored = self.starts_within(namespace, names)?;
        let mut reset = Vec::from_iter(stored.iter().map(|start| start.name.clone()));
        let new = self.declared().filter(|name| name.is_within(namespace) && !reset.contains(name));
        reset.extend(Vec::from_iter(new.cloned()));
        let with_added = stored.iter().filter(|start| start.has_added_cards).map(|start| &start.name);
        let growing = reset.iter().filter(|name| {
            self.increased.contains(last_part(name))
                && self.holding(name).unwrap_or_else(|| names.holding(name)) == Holding::Deck
        });
        if let Some(deck) = with_added.chain(growing).next() {
            let deck = excerpt(deck.key());
            let message = format!("there are no odds of `reset {deck}` on a deck that cards are added to");
            return Err(Error::new(Code::NoOdds, message)
                .with_help(format!("`deck {deck} LIST` makes all its cards its own")));
        }
        Ok(reset)
    }
}

impl Rewriter<'_> {
    /// The assignments that take the place of a command.
    pub(super) fn command(&mut self, command: &Node) -> Option<Node> {
        let effect = self.uses.commands.effects.get(&std::ptr::from_ref(command))?;
        let mut steps = Vec::new();
        match effect {
            Effect::Counter(subject, _, levels) => {
                let levels = levels.try_map(|number| {
                    let number = self.add(number.clone());
                    Ok::<_, Error>(self.bound(Node::Unary(rules::COUNTER_ROUNDING, number), &mut steps))
                });
                let levels = levels.ok()?;
                steps.push(self.on_subject(subject, |this, name| this.counter(name, &levels)));
            }
            Effect::Deck(subject, cards) => {
                let cards = self.bound(Node::Sequence(vec![*cards]), &mut steps);
                steps.push(self.on_subject(subject, |this, name| {
                    vec![this.set(start_of(name), cards.clone()), this.set(name.clone(), cards.clone())]
                }));
            }
            Effect::Reset(subjects) => {
                steps.extend(subjects.iter().map(|it| self.on_subject(it, Self::reset)))
            }
            Effect::Refuse(error) => return Some(Node::Fail(error.clone())),
        }
        steps.push(self.add(Node::Constant(Value::ZERO)));
        Some(Node::Sequence(steps))
    }

    fn on_subject(
        &mut self,
        subject: &Subject,
        mut steps: impl FnMut(&mut Self, &Name) -> Vec<NodeId>,
    ) -> NodeId {
        let node = match &subject.holder {
            Some(holder) => self.by_creature(holder, |this, creature| match creature {
                Some(creature) => Node::Sequence(steps(this, &subject.name.owned_by(creature))),
                None => Node::Fail(
                    Error::new(
                        Code::NoOdds,
                        "there are no odds of this verb on a variable that holds no creature",
                    )
                    .with_help("give the counter or the deck another name than the variable"),
                ),
            }),
            None => Node::Sequence(steps(self, &subject.name)),
        };
        self.add(node)
    }

    /// The steps of [`Counter::declared`](crate::tracker::Counter::declared).
    fn counter(&mut self, name: &Name, levels: &Levels<Node>) -> Vec<NodeId> {
        let mut steps = Vec::new();
        let (left, full, start) = match levels {
            Levels::Full(full) => {
                let (left, start) = self.with_full(name, full);
                (self.bound(left, &mut steps), full, self.bound(start, &mut steps))
            }
            Levels::Part { left, full, start } => {
                let start = start.clone().unwrap_or_else(|| self.usual_start(name, left, full));
                (left.clone(), full, self.bound(start, &mut steps))
            }
            Levels::Range { full, start } => {
                let start = start.as_ref().unwrap_or(full);
                (start.clone(), full, start.clone())
            }
        };
        steps.push(self.set(name.child("full"), full.clone()));
        steps.push(self.set(start_of(name), start.clone()));
        // Setting the counter checks a level against its range, so it is set to its start on the way.
        steps.extend([start, left].map(|level| self.set(name.clone(), level)));
        steps
    }

    /// What a counter resets to that is declared as `left/full`.
    fn usual_start(&mut self, name: &Name, left: &Node, full: &Node) -> Node {
        let zero = Node::Constant(Value::ZERO);
        let if_zero = |this: &mut Self, tested: Node, then: Node, otherwise: Node| {
            let is_zero = this.compare(tested, Comparison::Equal, zero.clone());
            this.either(is_zero, then, otherwise)
        };
        let of_new = if_zero(self, left.clone(), zero.clone(), full.clone());
        if !matches!(self.uses.commands.holding(name), Some(Holding::Counter(_))) {
            return of_new;
        }
        let unless_clock = if_zero(self, left.clone(), Node::Fail(Levels::empty_or_clock()), full.clone());
        let of_old = if_zero(self, read(start_of(name)), zero.clone(), unless_clock);
        let of_old = if_zero(self, read(name.child("full")), of_new.clone(), of_old);
        self.either(read(exists(name)), of_old, of_new)
    }

    /// What is left of a counter, and its start, once it has the top `full`.
    fn with_full(&mut self, name: &Name, full: &Node) -> (Node, Node) {
        let Some(Holding::Counter(Bounds { least, .. })) = self.uses.commands.holding(name) else {
            return (full.clone(), full.clone());
        };
        let [left, top, start] = [name.clone(), name.child("full"), start_of(name)].map(read);
        let refills = self.compare(start.clone(), Comparison::Equal, top.clone());
        let spent = self.binary(top, BinaryOp::Subtract, left.clone());
        let unspent = self.binary(full.clone(), BinaryOp::Subtract, spent);
        let unspent = self.binary(unspent, BinaryOp::Max, Node::Constant(least.into()));
        [(unspent, left), (full.clone(), start)]
            .map(|(if_it_refills, earlier)| {
                let earlier = self.binary(earlier, BinaryOp::Min, full.clone());
                let changed = self.either(refills.clone(), if_it_refills, earlier);
                self.either(read(exists(name)), changed, full.clone())
            })
            .into()
    }

    fn reset(&mut self, namespace: &Name) -> Vec<NodeId> {
        let names = &self.uses.commands.resets[namespace];
        if names.is_empty() {
            let cause = format!("there is no counter or deck in {}", excerpt(namespace.key()));
            return vec![self.add(Node::Fail(Error::new(Code::UnknownName, cause)))];
        }
        let reset = |name: &Name| {
            let reset = Node::SetGlobal(name.clone(), Lifetime::Persistent, self.add(read(start_of(name))));
            let reset = self.if_made(name, reset, Node::Constant(Value::ZERO));
            self.add(reset)
        };
        names.iter().map(reset).collect()
    }

    fn set(&mut self, name: Name, value: Node) -> NodeId {
        let set = Node::SetGlobal(name, Lifetime::Persistent, self.add(value));
        let set = self.with_bookkeeping(set);
        self.add(set)
    }

    /// `made`, unless `name` is a variable that the question may make, and has not made yet.
    pub(super) fn if_made(&mut self, name: &Name, made: Node, otherwise: Node) -> Node {
        let is_watched = self.uses.commands.initial.contains_key(&exists(name));
        if is_watched { self.either(read(exists(name)), made, otherwise) } else { made }
    }

    /// A change that also notes that its variable exists, and keeps a declared counter below its top.
    pub(super) fn with_bookkeeping(&mut self, change: Node) -> Node {
        let commands = &self.uses.commands;
        let mut steps = Vec::new();
        let last = match change {
            Node::Update(ref name, operator, amount)
                if matches!(commands.holding(name), Some(Holding::Counter(_)))
                    && (operator == BinaryOp::Increase
                        || rules::is_written_number(&self.program, amount)) =>
            {
                let capped = self.binary(change.clone(), BinaryOp::Min, read(name.child("full")));
                Node::SetGlobal(name.clone(), Lifetime::Persistent, self.add(capped))
            }
            Node::SetGlobal(name, lifetime, value) if commands.initial.contains_key(&exists(&name)) => {
                let value = self.bound(Node::Sequence(vec![value]), &mut steps);
                if let (Lifetime::Persistent | Lifetime::Unchanged, Some(Holding::Counter(bounds))) =
                    (lifetime, commands.holding(&name))
                {
                    steps.push(self.check_level(&name, bounds.least, value.clone()));
                }
                steps.push(self.set(exists(&name), Node::Constant(true.into())));
                Node::SetGlobal(name, lifetime, self.add(value))
            }
            other => return other,
        };
        steps.push(self.add(last));
        Node::Sequence(steps)
    }

    fn check_level(&mut self, name: &Name, least: Number, level: Node) -> NodeId {
        let level = Node::Unary(rules::COUNTER_ROUNDING, self.add(level));
        let lowered = self.binary(level.clone(), BinaryOp::Min, read(name.child("full")));
        let nearest = self.binary(lowered, BinaryOp::Max, Node::Constant(least.into()));
        let fits = self.compare(level, Comparison::Equal, nearest);
        let cause = format!("${} is set to a number outside its range", excerpt(name.key()));
        let check =
            self.either(fits, Node::Constant(Value::ZERO), Node::Fail(Error::new(Code::Arguments, cause)));
        self.add(check)
    }
}
