//! Goes through each kind of node, in the order in which it is evaluated.

use super::flow::{Place, STACK};
use super::frame::Setting;
use super::kind::Kind;
use super::origin::Origin;
use super::reread::joins_operands;
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::summands::AFTER_CHECK;
use super::{Checker, Want, calls_procedure};
use crate::error::Error;
use crate::ir::{
    Audience, Callee, Command, CommandVerb, Global, Node, NodeId, Piece, Print, StackOp, Written, as_field,
    is_natural,
};
use crate::limits;
use crate::name::Name;
use crate::pool::Measure;
use crate::value::UnaryOp;

impl Checker<'_> {
    pub(super) fn node(&mut self, id: NodeId, want: Want) -> Kind {
        let before = self.frame.counts;
        self.nesting += 1;
        let mut kind = limits::with_stack(self.nesting, || match self.frame.setting.crit {
            Some(crit) => self.under_crit(id, want, crit),
            None => self.dispatch(id, want),
        });
        self.nesting -= 1;
        if let Some(Written::Labelled(label)) = self.frame.program.written(id) {
            self.refuse_label_as_position(id, &kind, &label.clone());
        }
        kind.is_rolled |= self.frame.counts.rolls > before.rolls;
        self.note_natural(id, &mut kind, before);
        kind
    }

    pub(super) fn total(&mut self, id: NodeId) -> Kind {
        self.node(id, Want::Total).total()
    }

    pub(super) fn dispatch(&mut self, id: NodeId, want: Want) -> Kind {
        let program = self.frame.program.clone();
        let want = if self.frame.discarded.contains(&id) { Want::Nothing } else { want };
        match program.written(id) {
            Some(Written::InOtherNotation { holes }) => return self.other_notation(id, holes),
            _ if !program.is_in_shell_language => return self.other_notation(id, &[]),
            Some(Written::Labelled(label)) => self.pick_column(id, program.source.slice(label.span)),
            Some(&Written::Within { value, .. }) => self.refuse_several_sought(id, value),
            Some(Written::Definition(procedure)) => {
                let refusal = procedure.clone().and_then(super::procedure).err().map(with_extent_of_define);
                self.frame.refusal = self.frame.refusal.take().or(refusal);
            }
            _ => {}
        }
        match &program[id] {
            node if joins_operands(node) && !self.frame.formulas.contains(&id) => self.formula(id, want),
            Node::Constant(value) if matches!(program.written(id), Some(Written::Percentage)) => {
                Kind { scale: Scale::Percentage, ..Kind::of_literal(value) }
            }
            Node::Constant(value) => Kind::of_literal(value),
            Node::Unary(UnaryOp::IsTrue, operand) => self.condition(*operand),
            Node::Unary(UnaryOp::Not, operand) => {
                let truth = self.condition(*operand);
                Kind { summands: truth.summands.negated(), ..truth }
            }
            Node::Unary(operator, operand) => self.unary(*operator, *operand),
            Node::Chain(first, links) => self.chain(id, *first, links, want),
            Node::Logic { stops_at, operands } => self.logic(id, *stops_at, operands),
            Node::Pool(pool) => self.pool(id, pool, want),
            Node::Measure(measure, list) => self.measure(id, *measure, *list),
            Node::Element(list, position) => self.element(id, *list, *position),
            Node::Record(fields) => self.record(fields),
            Node::Field(record, field) => {
                let kind = self.owner_of_field(id, *record, id, Want::Total);
                self.take_field(id, (Node::Operand(*record), &kind), field)
                    .unwrap_or_else(|| self.field_or_call(id, (*record, &kind), field, want))
            }
            Node::Local(slot) => self.local(id, *slot),
            Node::Global(global @ Global::Variable(name)) => {
                if is_natural(global) {
                    self.refuse_natural_after_pick(id);
                }
                let kind = self.variable(id, name);
                self.or_call_through_variable(id, name, kind, want)
            }
            Node::Global(Global::Statistic(words)) => self.bare_words(id, words, want),
            Node::SetLocal(slot, value) => self.set_local(id, *slot, *value, want),
            Node::SetGlobal(name, lifetime, value) => self.set_global(id, name, *lifetime, *value, want),
            Node::Update(name, operator, amount) => self.update(id, name, *operator, *amount, want),
            Node::Deal(name, count) => self.deal(id, name, *count),
            Node::Through(owner, inner) => {
                let kind = self.owner_of_field(id, *owner, *inner, Want::Whole);
                if let Node::Global(Global::Variable(name)) = &program[*inner]
                    && let Some((_, field)) = as_field(name)
                    && let Some(values) = self.take_field(id, (Node::Operand(*owner), &kind), &field)
                {
                    return values;
                }
                let kind = self.node(*inner, want);
                self.update_element(id, *owner, *inner, kind)
            }
            Node::Push(value) => self.push(id, *value, want),
            Node::Stack(operation) => self.on_stack(id, *operation),
            Node::Sequence(steps) => self.sequence(steps, want).pop().unwrap_or_else(Kind::number),
            Node::If { branches, otherwise } => self.branches(id, branches, *otherwise, want),
            Node::Case { subject, lookup, arms } => self.case(id, *subject, lookup, arms, want),
            Node::Loop { condition, body, .. } => {
                self.repeatedly(id, true, |this| {
                    (this.condition(*condition), this.node(*body, Want::Nothing))
                });
                Kind { is_loop: true, ..Kind::number() }
            }
            Node::Repeat { count, body } => self.repeat(id, *count, *body, want),
            Node::For(each) => self.for_each(id, each, want),
            Node::Choice(choice) => self.choice(choice, want),
            &Node::Replace { list, position, value } => self.replaced(id, list, position, value),
            Node::Given(condition) => self.given(id, *condition),
            Node::Statistic(..) => self.statistic(id),
            Node::Boosted(boost, body) => self.boosted(id, *boost, *body, want),
            Node::Call(Callee::Procedure(name), _) => {
                let kind = self.call(id, want);
                self.or_call_through_variable(id, name, kind, want)
            }
            Node::Call(..) => self.call(id, want),
            Node::Operand(operand) => {
                self.silently(|this| this.keeping_stack(|this| this.node(*operand, want)))
            }
            Node::Fail(_) => {
                self.frame.counts.effects += 1;
                Kind::never()
            }
            Node::Print(print) => self.print(id, print, want),
            Node::Body(sequence) => self.body(*sequence, want),
            Node::Display(operand) => self.shown(*operand, want),
            Node::Attempt(block) => self.attempt(*block, want),
            Node::Named(_, inner) | Node::Marked(_, inner) => self.node(*inner, want),
            Node::Annotated { plain, .. } => self.node(*plain, want),
            Node::Command(command) => self.command(id, command),
            Node::Inquiry(inquiry) => self.inquiry(id, inquiry),
        }
    }

    /// Checks something whose statements do not print.
    pub(super) fn silently<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let (setting, is_in_body) = (self.frame.setting, std::mem::take(&mut self.frame.is_in_body));
        self.frame.setting = Setting { is_silent: true, ..setting };
        let result = check(self);
        (self.frame.setting, self.frame.is_in_body) = (setting, is_in_body);
        result
    }

    /// Notes something that the checker cannot see into. It may read any name, and do anything.
    pub(super) fn opaque(&mut self) -> Kind {
        let frame = &mut self.frame;
        frame.is_opaque = true;
        frame.reads.read_any();
        frame.counts.effects += 1;
        frame.counts.damage += 1;
        Kind::default()
    }

    /// Another notation has rules of its own. Only the shell's expressions within it are checked,
    /// or else the procedures that it calls, as Roll20's `1t[loot]` does.
    fn other_notation(&mut self, id: NodeId, holes: &[NodeId]) -> Kind {
        self.frame.counts.rolls += 1;
        let program = self.frame.program.clone();
        let parts = if holes.is_empty() { program.descendants(id) } else { Vec::new() };
        for call in parts.into_iter().filter(|&part| calls_procedure(&program[part])) {
            self.apart(|this| this.silently(|this| this.call(call, Want::Total)));
        }
        for &hole in holes {
            let (kind, _) = self.apart(|this| this.silently(|this| this.node(hole, Want::Total)));
            // A list of texts keeps its order in a table's row, as it does in any other text.
            if kind.stands_for_elements() && kind.types == Types::TEXT {
                let list = self.current()[hole].clone();
                let list = self.add(list, hole);
                self.replace(hole, Node::Measure(Measure::Text, list));
            }
        }
        self.opaque()
    }

    fn sequence(&mut self, steps: &[NodeId], want: Want) -> Vec<Kind> {
        let want = |index| if index + 1 == steps.len() { want } else { Want::Nothing };
        steps.iter().enumerate().map(|(index, &step)| self.node(step, want(index))).collect()
    }

    fn body(&mut self, sequence: NodeId, want: Want) -> Kind {
        let statements = self.frame.program.children(sequence);
        let outer = std::mem::replace(&mut self.frame.is_in_body, true);
        let earlier = std::mem::take(&mut self.frame.unrelated_conditions);
        let mut kinds = self.sequence(&statements, want);
        self.frame.is_in_body = outer;
        let unrelated = std::mem::replace(&mut self.frame.unrelated_conditions, earlier);
        self.refuse_unrelated_statement(&statements, &unrelated);
        if self.frame.setting.is_silent && want != Want::Nothing {
            self.refuse_overruled_verdict(&statements, &kinds);
        }
        let mut result = kinds.pop().unwrap_or_else(Kind::number);
        let is_printed_check = |(&id, kind): (&NodeId, &Kind)| {
            kind.is_check() && matches!(self.frame.program[id], Node::Push(_) | Node::Print(_))
        };
        if !result.is_check()
            && !self.frame.reads.has_read(&Place::Top)
            && statements.iter().zip(&kinds).any(is_printed_check)
        {
            result.summands.added |= AFTER_CHECK;
        }
        result
    }

    /// Something that prints even among several statements.
    fn shown(&mut self, operand: NodeId, want: Want) -> Kind {
        let outer = std::mem::take(&mut self.frame.is_in_body);
        let kind = self.node(operand, want);
        self.frame.is_in_body = outer;
        self.frame.counts.effects += 1;
        kind
    }

    fn print(&mut self, id: NodeId, print: &Print, want: Want) -> Kind {
        let follows_message = self.frame.latest_message == Some(self.frame.counts.effects);
        let value = match *self.bare_node(print.value) {
            Node::Through(_, variable) => variable,
            _ => self.bare(print.value),
        };
        self.frame.printed = Some(value).filter(|_| print.audience == Audience::OwnLine);
        let kind = match print.audience {
            Audience::Roll => return self.shown(print.value, want),
            Audience::Comment | Audience::Change => self.node(print.value, want),
            Audience::Message => self.shown(print.value, want),
            Audience::AfterMessage if follows_message => self.shown(print.value, want),
            _ => self.node(print.value, if want == Want::Nothing { Want::Total } else { want }),
        };
        match print.audience {
            Audience::Message => self.frame.latest_message = Some(self.frame.counts.effects),
            Audience::OwnLine if self.print_as_table(id, print.value) => {}
            // A call prints for itself.
            Audience::OwnLine if self.frame.calls_by_creature.contains(&value) => {
                self.replace(id, Node::Print(Print { audience: Audience::IfSilent, ..print.clone() }))
            }
            Audience::Change | Audience::Comment => {}
            _ if kind.is_sum_of_dice => {
                let layout = with_totals(&print.layout);
                self.replace(id, Node::Print(Print { layout, ..*print }));
            }
            _ => {}
        }
        kind
    }

    fn push(&mut self, id: NodeId, value: NodeId, want: Want) -> Kind {
        if want == Want::Nothing && self.frame.is_in_body {
            self.note_discarded(value);
        }
        let before = self.frame.counts;
        let kind = self.node(value, if want == Want::Nothing { Want::Whole } else { want });
        // A missing `else` is a 0, and so is the filler that some write there.
        let is_filler = self.whole_literal(value) == Some(0);
        let is_wasted = self.frame.counts.effects == before.effects && !is_filler;
        if want == Want::Nothing && self.frame.is_in_body && is_wasted {
            self.frame.reads.write(id, Place::Top);
        }
        if self.frame.depth == 0 {
            self.note_traits(value, &kind);
        }
        let pushed = Kind { origin: Origin::None, ..kind.clone() };
        match pushed.shape {
            Shape::One if self.frame.counts.rolls > before.rolls => {
                self.set(Place::AboveList, Kind::number())
            }
            Shape::One => {}
            _ => {
                self.set(Place::TopList, if pushed.is_list() { pushed.clone() } else { Kind::default() });
                self.set(Place::AboveList, Kind::default());
            }
        }
        self.set(Place::Top, pushed);
        kind
    }

    fn on_stack(&mut self, id: NodeId, operation: StackOp) -> Kind {
        self.frame.reads.read(Place::Top);
        match operation {
            StackOp::Top => self.get(&Place::Top).into_variable(),
            StackOp::TopList => self.top_list(id),
            StackOp::Pop | StackOp::Swap | StackOp::Clear => {
                self.frame.counts.effects += 1;
                // The read is noted for a caller, whose results these may be.
                self.get(&Place::Top);
                STACK.into_iter().for_each(|place| self.set(place, Kind::default()));
                Kind::default()
            }
        }
    }

    fn command(&mut self, id: NodeId, command: &Command) -> Kind {
        match command {
            Command::Define(definition) => self.define(definition),
            Command::Verb(CommandVerb("deck"), words, cards)
                if let ([name], &[cards]) = (&words[..], &cards[..]) =>
            {
                self.list_rows(cards);
                let kind = self.keeping_stack(|this| this.shown(cards, Want::Whole));
                self.note_deck(Name::new(name.text.trim_start_matches('$')), &kind);
            }
            Command::Verb(verb @ CommandVerb("reset"), words, _) => {
                let named = Vec::from_iter(words.iter().map(|word| self.with_name_of_deck(word)));
                if named.iter().zip(words).any(|(new, old)| new.text != old.text) {
                    self.replace(id, Node::Command(Box::new(Command::Verb(*verb, named, Vec::new()))));
                }
            }
            Command::Verb(verb, _, operands) => {
                for &operand in operands {
                    let kind = self.keeping_stack(|this| this.shown(operand, Want::Total));
                    if verb.0 == "counter" {
                        self.refuse_percentage_as_amount(operand, &kind);
                    }
                    if kind.is_written_numbers() {
                        self.refuse_list_as_number(operand);
                    }
                }
            }
        }
        self.opaque();
        Kind::number()
    }
}

/// The layout with the total of its value wherever it had the value itself.
fn with_totals(layout: &[Piece]) -> Vec<Piece> {
    let with_total = |piece: &Piece| match piece {
        Piece::Result => Piece::ResultTotal,
        Piece::IfRolled(working, otherwise) => Piece::IfRolled(working.clone(), with_totals(otherwise)),
        other => other.clone(),
    };
    layout.iter().map(with_total).collect()
}

/// A refusal just before a `;` in a `define` may mean that the `;` was meant to end it.
fn with_extent_of_define(error: Error) -> Error {
    let ends_at_semicolon =
        |place: &crate::source::Place| place.source.text[place.span.end()..].trim_start().starts_with(';');
    if error.advice().is_none() && error.place().is_some_and(ends_at_semicolon) {
        return error.with_help(
            "`define` takes the rest of its line, so a statement after it needs a line of its own",
        );
    }
    error
}
