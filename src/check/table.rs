//! A random table as data: a modifier on its roll, one of its columns, and rows without repeats.

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::arithmetic::Operation;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::excerpt;
use crate::ir::{Callee, Node, NodeId, Program, TableView, TableYield, Written};
use crate::name::Name;
use crate::table;
use crate::value::{BinaryOp, Value};

/// A call of a table, and how it is used so far.
struct TableCall {
    call: NodeId,
    view: TableView,
    arguments: Vec<NodeId>,
    /// The `[2]` round the call, and its operand.
    position: Option<(NodeId, NodeId)>,
}

fn column_in(bracket: &str) -> String {
    bracket.trim_matches(['[', ']']).to_owned()
}

fn whole_row(table: Name) -> TableView {
    TableView { table, column: None, yields: TableYield::Row }
}

fn callee_of(view: TableView) -> Callee {
    match view {
        TableView { table, column: None, yields: TableYield::Row } => Callee::Procedure(table),
        view => Callee::Table(Arc::new(view)),
    }
}

impl Checker<'_> {
    /// The table that the node `id` calls, perhaps for one of its columns.
    fn table_call(&mut self, id: NodeId) -> Option<TableCall> {
        let (mut call, mut position, mut column) = (self.bare(id), None, None);
        if let Node::Element(inner, at) = self.frame.program[call] {
            (position, column) = (Some((call, inner)), self.literal(at).map(ToString::to_string));
            call = self.bare(inner);
        }
        let (callee, arguments) = self.call_at(call)?;
        let mut view = match callee {
            Callee::Procedure(table) => whole_row(table),
            Callee::Table(view) => TableView::clone(&view),
            _ => return None,
        };
        self.load(&Callee::Procedure(view.table.clone())).filter(|program| table::is_table(program))?;
        view.column = view.column.or(column).or_else(|| self.label_between(id, call));
        Some(TableCall { call, view, arguments, position })
    }

    /// The words in the bracket of `.names[Surname]`, which are noted on the call or on a node round it.
    fn label_between(&self, mut id: NodeId, call: NodeId) -> Option<String> {
        let program = &self.frame.program;
        loop {
            match program.written(id) {
                Some(Written::Labelled(label)) => return Some(column_in(program.source.slice(label.span))),
                _ if id == call => return None,
                _ => id = *program.children(id).first()?,
            }
        }
    }

    fn use_table(&mut self, TableCall { call, view, arguments, position }: TableCall) {
        // The column is the table's to pick, and no position in the list of its rows.
        if let Some((element, inner)) = position.filter(|_| view.column.is_some()) {
            self.replace(element, Node::Sequence(vec![inner]));
        }
        self.replace(call, Node::Call(callee_of(view), arguments));
    }

    pub(super) fn is_table_call(&mut self, id: NodeId) -> bool {
        self.table_call(id).is_some()
    }

    pub(super) fn is_table_of_texts(&mut self, id: NodeId) -> bool {
        self.table_call(id).is_some_and(|table| self.gives_text(table.view))
    }

    /// Whether any row is words, or is a roll on a table that has such a row.
    fn gives_text(&mut self, view: TableView) -> bool {
        let mut waiting = vec![callee_of(TableView { yields: TableYield::Row, ..view })];
        let mut seen = FxHashSet::default();
        while let Some(callee) = waiting.pop() {
            let Some(program) = self.load(&callee).filter(|it| table::is_table(it) && seen.insert(callee))
            else {
                continue;
            };
            let is_words = |id| matches!(program.as_constant(id), Some(Value::Text(_)));
            for &row in table::row_nodes(&program) {
                match program[row] {
                    Node::Operand(inner) if let Node::Call(called, _) = &program[inner] => {
                        waiting.push(called.clone())
                    }
                    Node::Annotated { .. } => return true,
                    Node::Chain(first, _) if is_words(first) => return true,
                    _ if is_words(row) => return true,
                    _ => {}
                }
            }
        }
        false
    }

    /// `.forest == "2d4 goblins"`. Once it is rolled, that row has the result of its dice in it.
    pub(super) fn refuse_row_as_written(&mut self, at: NodeId, subject: NodeId, text: &Value) {
        let Some(call) = self.table_call(subject).filter(|_| !self.frame.setting.is_unrolled) else { return };
        let Some(table) = self.load(&callee_of(TableView { yields: TableYield::Row, ..call.view })) else {
            return;
        };
        let is_it = |&row: &NodeId| matches!(table[row], Node::Annotated { plain, .. } if table.as_constant(plain) == Some(text));
        if table::row_nodes(&table).iter().any(is_it) {
            self.refuse(at, |this| {
                refusal("this row's dice are rolled, so that its text is never as it was written").with_help(
                    format!(
                        "test the roll, as in `let n = 1d6; {}(n); if n == 1 then … end`",
                        excerpt(this.text(subject).split('(').next().unwrap_or_default())
                    ),
                )
            });
        }
    }

    fn row_kind(&mut self, view: TableView) -> Kind {
        let table = self.load(&callee_of(TableView { yields: TableYield::Row, ..view.clone() }));
        let written = table.and_then(|table| {
            let rows = table::row_nodes(&table).iter().filter(|&&row| !matches!(table[row], Node::Fail(_)));
            // The odds leave the dice in a row as they are written.
            let asked = |&row: &NodeId| match table[row] {
                Node::Annotated { plain, .. } if self.frame.setting.is_unrolled => plain,
                _ => row,
            };
            let mut rows = rows.map(|row| table.as_constant(asked(row)).map(Kind::of_literal));
            rows.try_fold(Kind::never(), |all, row| Some(all.join(&row?)).filter(|all| all.texts.is_some()))
        });
        let types = if self.gives_text(view) { Types::TEXT } else { Types::ANY };
        let texts = written.filter(Kind::is_text).and_then(|rows| rows.texts);
        Kind { is_rolled: true, texts, ..Kind::one(types) }
    }

    pub(super) fn result_of_table(&mut self, callee: &Callee, program: &Program) -> Option<Kind> {
        let view = match callee {
            Callee::Table(view) => TableView::clone(view),
            Callee::Procedure(table) if table::is_table(program) => whole_row(table.clone()),
            _ => return None,
        };
        match view.yields {
            TableYield::Row => Some(self.row_kind(view)),
            TableYield::Draw | TableYield::AllRows => Some(self.row_kind(view).listed(Shape::TOTALS, None)),
            TableYield::Face => None,
        }
    }

    /// `.names[Surname]` and `.names[2]`
    pub(super) fn pick_column(&mut self, id: NodeId, bracket: &str) {
        if let Some(mut table) = self.table_call(id) {
            table.view.column = Some(column_in(bracket));
            self.use_table(table);
        }
    }

    /// `.names[2]` or `.names["Surname"]`, where `id` is the whole and `table` the call.
    pub(super) fn column(&mut self, id: NodeId, table: NodeId, position: NodeId) -> Kind {
        match self.literal(position).map(ToString::to_string) {
            Some(column) => self.pick_column(table, &column),
            None => self.refuse(position, |this| {
                let table = this.text(table);
                refusal("a table's column cannot be computed").with_help(format!(
                    "`{table}[2]` is a column, and `{table}({})` a row",
                    this.text(position)
                ))
            }),
        }
        self.replace(id, Node::Sequence(vec![table]));
        self.node(table, Want::Whole)
    }

    /// `.mood(+2)`, which would give row 2.
    pub(super) fn refuse_bonus_as_row(&mut self, call: NodeId, argument: NodeId) {
        if let Some((table, bonus)) = self.text(call).split_once("(+") {
            let bonus = bonus.strip_suffix(')').unwrap_or(bonus);
            let (modified, row) = (format!("{table} + {bonus}"), format!("{table}({bonus})"));
            self.refuse(argument, |this| {
                refusal("this could be a bonus to the table's roll, or a row")
                    .with_fix(this.span(call), modified, "for the bonus")
                    .with_fix(this.span(call), row, "for the row")
            });
        }
    }

    /// `.loot(00)`. On percentile dice that is 100, and as a number it is 0.
    pub(super) fn refuse_zeros_as_row(&mut self, argument: NodeId) {
        let zeros = self.text(argument).to_owned();
        if zeros.len() > 1 && zeros.bytes().all(|digit| digit == b'0') {
            self.refuse(argument, |this| {
                refusal(format!("`{zeros}` could be the highest face, or 0"))
                    .with_fix(this.span(argument), format!("1{zeros}"), "for the highest face")
                    .with_fix(this.span(argument), "0", "for 0")
            });
        }
    }

    /// Moves the numbers after a table into its roll, as in `.mood + 2`, and says how many there were.
    pub(super) fn modify_table_roll(&mut self, id: NodeId, links: &[Operation], kinds: &[Kind]) -> usize {
        let is_modifier = |&(&(operator, operand), kind): &(&Operation, &Kind)| {
            matches!(operator, BinaryOp::Add | BinaryOp::Subtract)
                && !kind.is_text()
                && !kind.stands_for_elements()
                && operand != id
        };
        let count = links.iter().zip(kinds).take_while(is_modifier).count();
        if let Some(mut table) = self.table_call(id).filter(|_| count > 0) {
            links
                .iter()
                .zip(&kinds[..count])
                .for_each(|(link, kind)| self.refuse_percentage_as_amount(link.1, kind));
            let (first, zero) = (links[0].1, self.add(Node::Constant(Value::ZERO), id));
            let sum = self.add(Node::Chain(zero, links[..count].to_vec()), first);
            // An earlier check of this node may have added the modifier already.
            table.arguments.truncate(self.frame.program.children(table.call).len());
            table.arguments.push(self.add(Node::Named(Name::new("modifier"), sum), first));
            self.use_table(table);
        }
        count
    }

    /// A table that is modified, or asked for a column, prints its roll as it does alone. Says if `value` is one.
    pub(super) fn print_as_table(&mut self, print: NodeId, value: NodeId) -> bool {
        let Some(edited) = &self.frame.edited else { return false };
        let table = if let Node::Unary(_, only) = edited[value] { only } else { value };
        let is_used = |table: &TableCall| {
            table.view.yields == TableYield::Row
                && (table.view.column.is_some() || !table.arguments.is_empty())
        };
        let is_whole = !matches!(self.frame.program[value], Node::Unary(..));
        let Some(table) = self.table_call(table).filter(|table| is_whole && is_used(table)) else {
            return false;
        };
        self.replace(print, Node::Sequence(vec![table.call]));
        true
    }

    /// `draw 3 .rumours`
    pub(super) fn draw_rows(&mut self, id: NodeId, list: NodeId, count: NodeId) -> Option<Kind> {
        let table = self.table_call(list)?;
        let row = self.row_kind(table.view.clone());
        self.refuse_roll_for_rows(&table);
        self.total(count);
        self.use_table(TableCall {
            view: TableView { yields: TableYield::Draw, ..table.view },
            arguments: vec![count],
            ..table
        });
        self.node(list, Want::Whole);
        self.replace(id, Node::Sequence(vec![list]));
        // Texts have no sum, and stay in the order in which they are drawn.
        let shape = if row.is_text() { Shape::WRITTEN } else { Shape::TOTALS };
        Some(row.listed(shape, self.written_size(count)))
    }

    /// In `draw 2 .t(3)` the roll would be ignored.
    fn refuse_roll_for_rows(&mut self, table: &TableCall) {
        if let Some(&roll) = self.frame.program.children(table.call).first() {
            self.refuse(roll, |_| {
                refusal("several rows are taken from the whole table, so it takes no roll here")
                    .with_help(format!("write `.{}` alone", table.view.table))
            });
        }
    }

    /// `deck rumours .rumours`
    pub(super) fn list_rows(&mut self, id: NodeId) {
        if let Some(table) = self.table_call(id) {
            self.refuse_roll_for_rows(&table);
            self.use_table(TableCall {
                view: TableView { yields: TableYield::AllRows, ..table.view },
                ..table
            });
        }
    }
}
