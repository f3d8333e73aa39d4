//! List verbs, and the sets that they take.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{
    DiceStyle, Global, Modifier, Node, NodeId, Piece, Pool, PoolSource, Reading, StackOp, Tally, TallyUse,
};
use crate::pool::Measure;
use crate::reply::Role;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::tree::{First, Id, ListVerb, Pattern, Syntax};
use crate::syntax::shell::vocabulary::{self, ListAction, Shown};
use crate::value::{BinaryOp, Comparison, End, Test};

/// One use of a list verb, while it is lowered.
struct Use {
    id: Id,
    name: &'static str,
    list: Option<Id>,
    /// What has to be evaluated before the list.
    earlier: Vec<NodeId>,
}

impl Lowering<'_> {
    pub(super) fn list_verb(&mut self, id: Id, verb: ListVerb, list: Option<Id>) -> Result<NodeId> {
        if self.is_shown_whole(id) {
            return self.by_value(id);
        }
        let row = vocabulary::find_verb(&self.text(verb.word))
            .and_then(|row| Some((row.spellings[0], row.action?)));
        let unknown = || Error::new(Code::Internal, "this verb does not fit its operands");
        let (name, (action, shown)) = row.ok_or_else(unknown)?;
        match (verb.first, list) {
            (First::Test(test), None) => self.refuse_selection_as_test(id, name, test)?,
            // In `count true 6#1d20 >= 15`, the test can only be meant for each roll.
            (First::Test(Pattern::Test(_, face)), _) if matches!(self.tree[face], Syntax::Truth(_)) => {}
            (First::Operand(list), None) | (_, Some(list)) => self.refuse_rest_after_repeat(id, list)?,
            _ => {}
        }
        if let (First::Operand(first) | First::Test(Pattern::Test(_, first)), Some(list)) = (verb.first, list)
            && !matches!(action, ListAction::Beats | ListAction::Append)
        {
            self.refuse_part_of_other_roll(id, first, list)?;
        }
        let mut it = Use { id, name, list, earlier: Vec::new() };
        self.say_with(Role::Plain, |_| format!("{name} "));
        let node = match (action, verb.first) {
            (ListAction::Measure(Measure::Sum), _) if let Some(list) = list => {
                Node::Measure(Measure::Sum, self.expression(list)?)
            }
            (ListAction::Measure(measure), _) => Node::Measure(measure, self.list_operand(&it)?),
            (ListAction::Modify(modifier), _) => return self.modified_list(it, modifier(), shown),
            (ListAction::Sort, First::Order(field, first)) => {
                let field = field.map(|field| self.name(field));
                self.say_with(Role::Plain, |_| {
                    field.as_ref().map(|field| format!("by {field} ")).unwrap_or_default()
                });
                self.say(if first == End::Highest { "desc " } else { "" });
                let modifier = field.map_or(Modifier::Sort(first), |field| Modifier::SortBy(field, first));
                return self.modified_list(it, modifier, shown);
            }
            (ListAction::Count, First::Test(test)) => {
                let tally = Tally {
                    success: Some(self.verb_test(&mut it, test, false)?),
                    failure: None,
                    usage: TallyUse::Count,
                };
                Node::Pool(Pool { tally: Some(tally), ..elements(vec![self.list_operand(&it)?]) })
            }
            (ListAction::Tested { modifier, takes_any_list }, First::Test(test)) => {
                let test = self.verb_test(&mut it, test, takes_any_list)?;
                return self.modified_list(it, modifier(test), shown);
            }
            // The checker tells whether the one operand of `highest X` is the list, or the number to keep.
            (ListAction::Paired(modifier), First::Operand(only))
                if list.is_none() && shown == Shown::Before && self.written_integer(only).is_none() =>
            {
                self.refuse_total_set(only, name)?;
                let modifiers = vec![modifier(self.listed(only)?)];
                Node::Pool(Pool { modifiers, ..elements(vec![self.add(Node::Stack(StackOp::TopList), id)]) })
            }
            (ListAction::Paired(modifier), First::Operand(first)) => {
                let first = self.first_operand(&mut it, first, shown != Shown::Before)?;
                return self.modified_list(it, modifier(first), shown);
            }
            (ListAction::Beats, First::Operand(first)) => {
                let modifiers = vec![Modifier::Beaten(self.first_operand(&mut it, first, true)?)];
                let beaten = Pool { modifiers, ..elements(vec![self.list_operand(&it)?]) };
                Node::Measure(Measure::Size, self.add(Node::Pool(beaten), id))
            }
            (ListAction::Append, First::Operand(first)) => {
                let before = match list {
                    Some(_) => self.listed(first)?,
                    None => self.implicit(StackOp::Top, id),
                };
                self.say(" ");
                Node::Pool(elements(vec![before, self.listed(list.unwrap_or(first))?]))
            }
            (ListAction::Draw, First::Operand(first)) => return self.draw(it, first),
            _ => return Err(unknown()),
        };
        Ok(self.finish(it, node))
    }

    pub(super) fn is_verb(&self, verb: &ListVerb, names: &[&str]) -> bool {
        vocabulary::find_verb(&self.text(verb.word)).is_some_and(|row| names.contains(&row.spellings[0]))
    }

    fn finish(&mut self, Use { id, earlier, .. }: Use, node: Node) -> NodeId {
        let node = self.add(node, id);
        self.sequence(id, earlier, node)
    }

    fn modified_list(&mut self, it: Use, modifier: Modifier, shown: Shown) -> Result<NodeId> {
        let is_term = it.list.is_some_and(|list| {
            matches!(self.tree[list], Syntax::Term(_)) && self.uncounted_term(list).is_some()
        });
        let strikes_out = shown == Shown::StruckOut && is_term;
        let list =
            if strikes_out { self.hidden(|this| this.list_operand(&it))? } else { self.list_operand(&it)? };
        let node = self.finish(it, Node::Pool(Pool { modifiers: vec![modifier], ..elements(vec![list]) }));
        Ok(match shown {
            Shown::Before => node,
            _ if strikes_out => self.shown(node, |mark| Piece::Dice(mark, DiceStyle::Listed)),
            _ => self.followed_by_value(node),
        })
    }

    fn followed_by_value(&mut self, node: NodeId) -> NodeId {
        self.say(" → ");
        self.shown(node, Piece::Value)
    }

    /// `draw N LIST`, or `draw LIST` for one element.
    fn draw(&mut self, mut it: Use, first: Id) -> Result<NodeId> {
        let (id, is_one) = (it.id, it.list.is_none());
        if is_one && matches!(self.tree[first], Syntax::Integer(_)) {
            let error = Error::new(Code::Arguments, "`draw` needs the list to draw from");
            return Err(self.blame(
                id,
                error.with_help(format!("write `draw {} $_` for the top result", self.text_of(first))),
            ));
        }
        let count = if is_one {
            self.add(Node::Constant(1.into()), id)
        } else {
            self.first_operand(&mut it, first, false)?
        };
        let from = self.tree.bare(it.list.unwrap_or(first));
        it.list = Some(it.list.unwrap_or(first));
        let deck = matches!(self.tree[from], Syntax::Variable)
            .then(|| self.hidden(|this| this.expression(from)))
            .transpose()?;
        let drawn = match deck.map(|deck| &self.builder[deck]) {
            Some(Node::Global(Global::Variable(name))) => {
                let deal = Node::Deal(name.clone(), count);
                self.say_with(Role::Name, |this| this.text_of(from).into_owned());
                deal
            }
            // `$who.hand`, where `who` is a local that may be a creature.
            Some(&(Node::Through(owner, _) | Node::Field(owner, _))) => {
                let deal = Node::Deal(self.name(self.span(from)), count);
                self.say_with(Role::Name, |this| this.text_of(from).into_owned());
                Node::Through(owner, self.add(deal, id))
            }
            _ => Node::Pool(Pool {
                modifiers: vec![Modifier::Draw(count)],
                ..elements(vec![self.list_operand(&it)?])
            }),
        };
        let mut drawn = self.finish(it, drawn);
        if is_one {
            let position = self.add(Node::Constant(1.into()), id);
            drawn = self.add(Node::Element(drawn, position), id);
        }
        Ok(self.followed_by_value(drawn))
    }

    fn verb_test(&mut self, it: &mut Use, test: Pattern, takes_any_list: bool) -> Result<Test<NodeId>> {
        let is_set_of_faces = |id| match &self.tree[self.tree.bare(id)] {
            Syntax::Group(entries, suffixes) => entries.len() > 1 && suffixes.is_empty(),
            Syntax::ListVerb(verb, _) => self.is_verb(verb, &["keep", "drop", "remove", "unique", "matched"]),
            syntax => matches!(syntax, Syntax::List(_)),
        };
        match test {
            Pattern::Test(Comparison::Equal, faces)
                if is_set_of_faces(faces) || (takes_any_list && self.written_integer(faces).is_none()) =>
            {
                return self.first_operand(it, faces, true).map(Test::Among);
            }
            Pattern::Test(Comparison::Greater, _) => self.say("above "),
            Pattern::Test(Comparison::Less, _) => self.say("below "),
            Pattern::Test(Comparison::Equal, _) | Pattern::Range(..) => {}
            Pattern::Test(comparison, _) => {
                self.say_with(Role::Plain, |_| format!("{} ", comparison.symbol()))
            }
        }
        let mut joiners = matches!(test, Pattern::Range(..)).then_some("..").into_iter();
        self.face_test(test, |this, bound| {
            this.refuse_total_set(bound, it.name)?;
            let node = this.expression(bound)?;
            this.say(joiners.next().unwrap_or(" "));
            Ok(this.evaluated_first(it, bound, node))
        })
    }

    fn first_operand(&mut self, it: &mut Use, operand: Id, is_list: bool) -> Result<NodeId> {
        self.refuse_total_set(operand, it.name)?;
        let node = if is_list { self.listed(operand)? } else { self.expression(operand)? };
        self.say(" ");
        Ok(self.evaluated_first(it, operand, node))
    }

    /// A pool evaluates its list before its other operands, so any for which that order matters is bound first.
    fn evaluated_first(&mut self, it: &mut Use, operand: Id, node: NodeId) -> NodeId {
        use Token::*;
        let is_literal = |token| {
            matches!(
                token,
                Integer(_) | Decimal | Truth(_) | TextOpen | TextPiece | TextClose | Minus | Comma | Range
            ) || matches!(token, BracketOpen | BracketClose | BraceOpen | BraceClose | ParenOpen | ParenClose)
        };
        let is_variable = |id| matches!(self.tree[id], Syntax::Variable) && !self.has_calls(id);
        let is_unchanged = match it.list {
            Some(list) => is_variable(operand) && is_variable(list),
            None => !self.has_token(operand, |token| matches!(token, Stack(_))),
        };
        if is_unchanged || !self.has_token(operand, |token| !is_literal(token)) {
            return node;
        }
        let (slot, bind) = self.temporary(node);
        it.earlier.push(bind);
        self.add(Node::Local(slot), operand)
    }

    fn list_operand(&mut self, it: &Use) -> Result<NodeId> {
        let Some(list) = it.list else { return Ok(self.implicit(StackOp::TopList, it.id)) };
        self.refuse_total_set(list, it.name)?;
        self.listed(list)
    }

    fn implicit(&mut self, read: StackOp, id: Id) -> NodeId {
        let node = self.add(Node::Stack(read), id);
        self.shown(node, Piece::Value)
    }

    fn refuse_total_set(&self, operand: Id, verb: &str) -> Result<()> {
        if !matches!(self.tree[operand], Syntax::Set(..)) || self.state.reading == Reading::Each {
            return Ok(());
        }
        let word = self.text_of(operand);
        let message =
            format!("under `modifier total`, `{}` is one number, and `{verb}` needs dice", excerpt(&word));
        let error =
            Error::new(Code::Ambiguous, message).with_help("leave out the modifier, or `set modifier each`");
        Err(self.blame(operand, error))
    }

    /// `2d6+3` as the operand of a list verb.
    pub(super) fn verb_set(&mut self, id: Id, term: Id, bonus: i64) -> Result<NodeId> {
        if self.state.reading == Reading::Each {
            let set = self.set(id, term, bonus)?;
            return Ok(self.shown(set, |mark| Piece::Dice(mark, DiceStyle::Added)));
        }
        self.between("(", ")", |this| {
            let dice = this.expression(term)?;
            this.say(" + ");
            let bonus = this.number(Some(bonus.into()), id)?;
            Ok(this.builder.binary(dice, BinaryOp::Add, bonus, this.span(id)))
        })
    }

    /// The dice of `term`, each with `bonus`.
    pub(super) fn set(&mut self, id: Id, term: Id, bonus: i64) -> Result<NodeId> {
        self.written(Some(bonus.into()), id)?;
        let Syntax::Term(dice) = &self.tree[term] else { return self.value(term) };
        let dice = self.dice(term, dice, bonus)?;
        Ok(self.add(Node::Pool(Pool::of(dice)), id))
    }
}

fn elements(lists: Vec<NodeId>) -> Pool {
    Pool::of(PoolSource::Elements(lists))
}
