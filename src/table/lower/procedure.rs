//! A table as a procedure: a roll, or its argument, then a lookup.

use std::ops::Range;
use std::sync::Arc;

use super::{Expressions, Joined, die_after_insertion, message, on_one_line, say, text, unclosed, within};
use crate::error::{Code, Error, Result};
use crate::ir::{Boost, Node, NodeId, Piece, Program, Slot};
use crate::name::Name;
use crate::reply::Role;
use crate::source::{Origin, Source, Span};
use crate::table::amount::numbers;
use crate::table::coverage::{ends, stretches};
use crate::table::definition::{Body, body_of};
use crate::table::faces::{FaceRange, OPEN};
use crate::table::prose::{Part, Prose, called_by, parts};
use crate::table::{Fault, Row, Table};
use crate::value::{BinaryOp, Comparison, Test, UnaryOp};

/// The root of a table's procedure. `body` runs from after `table` to before `end`.
pub(crate) fn procedure(source: &Arc<Source>, body: Span, shell: &mut dyn Expressions) -> Result<NodeId> {
    let typed = source.slice(body);
    let Body { table, expression } = Body::read(typed);
    let line_starts = typed.match_indices('\n').map(|(at, _)| body.start() + at + 1);
    let line_starts = Vec::from_iter([body.start()].into_iter().chain(line_starts).chain([body.end() + 1]));
    let span = Span::new(body.start().saturating_sub("table".len()), line_starts[1] - 1);
    let refuse = |message, help| Err(Error::new(Code::Syntax, message).with_help(help).at(source, span));
    if table.rows.is_empty() {
        return refuse("this table has no rows", "put each on a line of its own, between the die and `end`");
    }
    if let Some(line) = typed.lines().skip(1).position(|line| {
        line.trim_start().starts_with("define ") && body_of(&format!("{line}\nend")).is_some()
    }) {
        let error = Error::new(Code::Syntax, "this table runs on into the next")
            .with_help("close each with `end`, on a line of its own");
        return Err(error.at(source, Span::new(line_starts[line + 1], line_starts[line + 2] - 1)));
    }
    if let Some(Fault { line, why }) = &table.close_call {
        let (cause, help) = why.split_once("; ").unwrap_or((why, ""));
        let error = Error::new(Code::Syntax, format!("this line has two readings: {cause}")).with_help(help);
        return Err(error.at(source, Span::new(line_starts[line - 1], line_starts[*line] - 1)));
    }
    let (label, die) = match (&table.die, expression) {
        (Some(die), _) => (die.to_string(), die.lower(shell.builder(), span)),
        (None, Some(at)) => (typed[at.clone()].to_owned(), shell.value(within(body, at))?),
        (None, None) => return refuse("no die fits these rows", "name one after `table`"),
    };
    if let Some(sentence) = table.out_of_reach() {
        shell.note(sentence);
    }
    let mut lowering = Lowering { source, shell, span, line_starts };
    let (face, mut steps) = lowering.roll(&label, die);
    let lookup = lowering.lookup(&table, face)?;
    let builder = shell.builder();
    steps.push(message(builder, lookup, vec![Piece::Result], span));
    Ok(on_one_line(builder, steps, span))
}

/// The nodes that give the rows of a table's program. The lookup is the last thing that it does.
pub(crate) fn row_nodes(table: &Program) -> &[NodeId] {
    let mut id = table.root;
    loop {
        id = match &table[id] {
            Node::Case { arms, .. } => return arms,
            _ if let Some(&last) = table.children(id).last() => last,
            _ => return &[],
        };
    }
}

struct Lowering<'a> {
    source: &'a Arc<Source>,
    shell: &'a mut dyn Expressions,
    /// The place of `table` and its die.
    span: Span,
    /// Where each line starts in the source, and where one more would.
    line_starts: Vec<usize>,
}

impl Lowering<'_> {
    /// Binds the argument, or else a roll of the die, and adds the modifier. Prints `(2d6: 7 + 2 = 9) `.
    fn roll(&mut self, label: &str, die: NodeId) -> (Slot, Vec<NodeId>) {
        let (builder, span) = (self.shell.builder(), self.span);
        let [argument, modifier] = ["roll", "modifier"].map(|name| builder.slot(Some(Name::new(name))));
        let face = builder.slot(None);
        // An argument is a number, so the empty text can stand for none.
        let (default, absent, zero) =
            (text(builder, "", span), text(builder, "", span), builder.constant(0, span));
        builder.parameter(argument, Some(default));
        builder.parameter(modifier, Some(zero));
        let [tested, given] = [(); 2].map(|()| builder.add(Node::Local(argument), span));
        let is_absent = builder.binary(tested, BinaryOp::Match(Comparison::Equal), absent, span);
        // A `crit` is for the damage in a row, and not for the die that picks it.
        let die = builder.add(Node::Boosted(Boost::Uncritical, die), span);
        let [rolled, given] = [(die, format!("{label}: ")), (given, String::new())].map(|(value, label)| {
            let number = builder.add(Node::Unary(UnaryOp::Plus, value), span);
            let label = Piece::Text(Role::Faint, label.into());
            message(builder, number, vec![Piece::plain("("), label, Piece::Result], span)
        });
        let choice = builder.add(Node::If { branches: vec![(is_absent, rolled)], otherwise: given }, span);
        let roll = builder.add(Node::SetLocal(face, choice), span);
        let signs = [
            (Comparison::Greater, " + ", UnaryOp::Plus, BinaryOp::Add),
            (Comparison::Less, " - ", UnaryOp::Negate, BinaryOp::Subtract),
        ];
        let branches = signs.map(|(comparison, sign, size_of, operator)| {
            let [tested, amount, rolled] =
                [modifier, modifier, face].map(|slot| builder.add(Node::Local(slot), span));
            let (zero, size) = (builder.constant(0, span), builder.add(Node::Unary(size_of, amount), span));
            let size = message(builder, size, vec![Piece::plain(sign), Piece::Result], span);
            let total = builder.binary(rolled, operator, size, span);
            let total = message(builder, total, vec![Piece::plain(" = "), Piece::Result], span);
            (
                builder.binary(tested, BinaryOp::Compare(comparison), zero, span),
                builder.add(Node::SetLocal(face, total), span),
            )
        });
        let otherwise = builder.constant(0, span);
        let modify = builder.add(Node::If { branches: branches.into(), otherwise }, span);
        (face, vec![roll, modify, say(builder, ") ", span)])
    }

    fn lookup(&mut self, table: &Table, face: Slot) -> Result<NodeId> {
        let rows = ends(&table.rows);
        let FaceRange { low: lowest, high: highest } =
            table.totals().into_iter().fold(rows, FaceRange::widened_to);
        let inner =
            Vec::from_iter(stretches(&table.rows, 1).iter().map(|it| (it.faces, it.rows.first().copied())));
        // A face of the die that has no row is a gap. Only beyond the die does the first or last row go on.
        let before = [(-OPEN, lowest - 1, inner[0].1), (lowest, rows.low - 1, None)];
        let after = [(rows.high + 1, highest, None), (highest + 1, OPEN, inner[inner.len() - 1].1)];
        let outer = |edge: [_; 2]| edge.map(|(low, high, row)| (FaceRange { low, high }, row));
        let all = outer(before).into_iter().chain(inner).chain(outer(after));
        let all = Vec::from_iter(all.filter(|(faces, _)| faces.low <= faces.high));
        let has_base_case = table.rows.iter().any(|row| !self.calls_itself(row));
        // A table of numbers gives numbers, so that they can be added. In any other, a number is a text.
        let numbers = numbers(&table.rows);
        let mut arms = Vec::new();
        for run in all.chunk_by(|(_, a), (_, b)| a == b) {
            let faces = FaceRange { low: run[0].0.low, high: run[run.len() - 1].0.high };
            let body = match run[0].1 {
                Some(row) if let Some(&Some(number)) = numbers.as_ref().map(|numbers| &numbers[row]) => {
                    self.shell.builder().constant(number, self.span)
                }
                Some(row) => self.row(&table.rows[row], has_base_case)?,
                None => self.fail(&format!("has no row for {faces}"), "give every face a row"),
            };
            arms.push((vec![self.test(faces)], body));
        }
        let otherwise =
            self.fail("has no row for a fraction, or for so large a number", "round the argument");
        let builder = self.shell.builder();
        let face = builder.add(Node::Local(face), self.span);
        Ok(builder.case(face, arms, otherwise, self.span))
    }

    fn test(&mut self, faces: FaceRange) -> Test<NodeId> {
        let mut bound = |face: i64| self.shell.builder().constant(face, self.span);
        Test::Between(bound(faces.low), bound(faces.high))
    }

    fn fail(&mut self, cause: &str, help: &str) -> NodeId {
        let error = Error::new(Code::Calculation, format!("this table {cause}")).with_help(help);
        self.shell.builder().add(Node::Fail(error), self.span)
    }

    fn calls_itself(&self, row: &Row) -> bool {
        let Origin::Procedure(name) = &self.source.origin else { return false };
        let is_own = |expression: &str| called_by(expression) == Some(Name::new(name));
        let is_call =
            |(part, _): &(Part, _)| matches!(part, Part::Insertion(at) if is_own(&row.text[at.clone()]));
        row.text.contains("{{") && parts(&row.text, Prose::Row).iter().any(is_call)
    }

    /// A row's text: with its dice rolled for a reader, and with them as written for the odds.
    fn row(&mut self, row: &Row, has_base_case: bool) -> Result<NodeId> {
        let parts = parts(&row.text, Prose::Row);
        // "Roll twice more" has endlessly many texts, so the odds leave that row as written too.
        let grows = has_base_case && parts.len() > 1 && self.calls_itself(row);
        let shown = self.row_text(row, &parts, true)?;
        let plain = match parts.iter().any(|(part, _)| matches!(part, Part::Dice(_) | Part::InlineDice(_))) {
            _ if grows => text(self.shell.builder(), &row.text, self.span),
            true => self.row_text(row, &parts, false)?,
            false => return Ok(shown),
        };
        Ok(self.shell.builder().add(Node::Annotated { shown, plain }, self.span))
    }

    fn row_text(&mut self, row: &Row, parts: &[(Part, Range<usize>)], rolls_dice: bool) -> Result<NodeId> {
        let line =
            self.line_starts.get(row.line - 1..=row.line).map_or(self.span, |it| Span::new(it[0], it[1] - 1));
        let mut joined = Joined::default();
        for (part, at) in parts {
            let written = &row.text[at.clone()];
            match part {
                Part::Escaped => joined.words(&written.replace("\\{", "{")),
                Part::Dice(dice) if rolls_dice => {
                    joined.words(&format!("{written} ("));
                    joined.value(dice.lower(self.shell.builder(), line));
                    joined.words(")");
                }
                Part::InlineDice(dice) if rolls_dice => {
                    joined.value(dice.lower(self.shell.builder(), line));
                    joined.words(&format!(" ({})", written[2..written.len() - 2].trim()));
                }
                Part::Insertion(_) | Part::Unclosed => {
                    // The row was joined from its lines, so its expression has to be found in them again.
                    let found = self.source.text[line.start()..].find(written).map(|at| line.start() + at);
                    let Some(start) = found.filter(|_| written.ends_with("}}")) else {
                        return Err(unclosed().at(self.source, line));
                    };
                    joined.value(self.shell.value(Span::new(start + 2, start + written.len() - 2))?);
                }
                Part::DieAfterInsertion => return Err(die_after_insertion().at(self.source, line)),
                _ => joined.words(written),
            }
        }
        Ok(joined.finish(self.shell.builder(), line))
    }
}
