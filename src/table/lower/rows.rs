//! Programs that give several rows of a table, no two the same.

use std::sync::Arc;

use crate::error::{Code, Error, counted, excerpt};
use crate::ir::{
    Binding, Builder, Callee, For, LoopStart, Modifier, Node, NodeId, Pool, PoolSource, Program, Slot,
    TableView, TableYield, Tally, TallyUse, Written,
};
use crate::name::Name;
use crate::source::{Source, Span};
use crate::value::{BinaryOp, Comparison, List, Test, UnaryOp, Value};

/// A table's rows, each known by one of its faces.
pub(in crate::table) struct DistinctRows<'a> {
    pub(in crate::table) view: &'a TableView,
    pub(in crate::table) faces: Vec<i64>,
    /// The faces of rows that only say to roll again, which are never drawn.
    pub(in crate::table) rolled_again: Vec<i64>,
    pub(in crate::table) are_equally_likely: bool,
}

/// These programs have no text of their own, so their nodes all stand at the table's `define`.
fn span() -> Span {
    Span::new(0, "define".len())
}

impl DistinctRows<'_> {
    /// The list of all the rows.
    pub(in crate::table) fn all(&self, source: Arc<Source>) -> Program {
        let mut builder = Builder::default();
        let faces = list(&mut builder, &self.faces);
        let root = self.rows_of(&mut builder, faces);
        finish(builder, source, root)
    }

    /// A procedure that takes a count, and gives a list of so many rows.
    pub(in crate::table) fn draw(&self, source: Arc<Source>) -> Program {
        let mut builder = Builder::default();
        let count = builder.slot(Some(Name::new("count")));
        let one = builder.constant(1, span());
        builder.parameter(count, Some(one));
        let [tested, count] = [(); 2].map(|()| {
            let count = builder.add(Node::Local(count), span());
            builder.add(Node::Unary(UnaryOp::Total, count), span())
        });
        let drawn = if self.are_equally_likely {
            let faces = Pool::of(PoolSource::Elements(vec![list(&mut builder, &self.faces)]));
            let faces =
                builder.add(Node::Pool(Pool { modifiers: vec![Modifier::Draw(count)], ..faces }), span());
            self.rows_of(&mut builder, faces)
        } else {
            self.rolled_until_new(&mut builder, count)
        };
        let (name, size) = (excerpt(self.view.table.key()), self.faces.len());
        let cause = format!(".{name} has only {}", counted(size, "different row"));
        let error = Error::new(Code::Calculation, cause)
            .with_help(format!("`3#.{name}` rolls three that may repeat"));
        let (fail, size) = (builder.add(Node::Fail(error), span()), builder.constant(size as i64, span()));
        let is_too_many = builder.binary(tested, BinaryOp::Compare(Comparison::Greater), size, span());
        let root = builder.add(Node::If { branches: vec![(is_too_many, fail)], otherwise: drawn }, span());
        finish(builder, source, root)
    }

    /// Rolls the table's own die again whenever it gives a row that was drawn, which keeps every row's weight.
    fn rolled_until_new(&self, builder: &mut Builder, count: NodeId) -> NodeId {
        let (seen, face) = (builder.slot(None), builder.slot(None));
        let at_first = list(builder, &self.rolled_again);
        let start = builder.add(Node::SetLocal(seen, at_first), span());
        let rolled = self.call(builder, TableYield::Face, Vec::new());
        let body = builder.add(Node::SetLocal(face, rolled), span());
        let [seen_so_far, tested, kept, added] =
            [seen, face, seen, face].map(|it| builder.add(Node::Local(it), span()));
        let tally = Tally {
            success: Some(Test::Compare(Comparison::Equal, tested)),
            failure: None,
            usage: TallyUse::Count,
        };
        let repeats = Pool { tally: Some(tally), ..Pool::of(PoolSource::Elements(vec![seen_so_far])) };
        let condition = builder.add(Node::Pool(repeats), span());
        let find = builder.add(Node::Loop { condition, body, starts_with: LoopStart::Body }, span());
        let longer = builder.add(Node::Pool(Pool::of(PoolSource::Elements(vec![kept, added]))), span());
        let steps = vec![find, builder.add(Node::SetLocal(seen, longer), span()), self.row(builder, face)];
        let body = builder.add(Node::Sequence(steps), span());
        let rows = builder.add(Node::Repeat { count, body }, span());
        builder.add(Node::Sequence(vec![start, rows]), span())
    }

    fn rows_of(&self, builder: &mut Builder, faces: NodeId) -> NodeId {
        let face = builder.slot(None);
        let each = For { lists: vec![faces], binding: Binding::Element(face), body: self.row(builder, face) };
        builder.add(Node::For(Box::new(each)), span())
    }

    fn row(&self, builder: &mut Builder, face: Slot) -> NodeId {
        let face = builder.add(Node::Local(face), span());
        self.call(builder, TableYield::Row, vec![face])
    }

    fn call(&self, builder: &mut Builder, yields: TableYield, arguments: Vec<NodeId>) -> NodeId {
        let callee = match (yields, &self.view.column) {
            (TableYield::Row, None) => Callee::Procedure(self.view.table.clone()),
            _ => Callee::Table(Arc::new(TableView { yields, ..self.view.clone() })),
        };
        let call = builder.add(Node::Call(callee, arguments), span());
        builder.add(Node::Operand(call), span())
    }
}

/// Marks each call of the table for the checker, since its rows may hold expressions that have to be checked.
fn finish(mut builder: Builder, source: Arc<Source>, root: NodeId) -> Program {
    let unchecked = builder.clone().finish(source.clone(), root);
    let holes = unchecked.ids().filter(|&id| matches!(unchecked[id], Node::Operand(_))).collect();
    builder.note_written(root, Written::InOtherNotation { holes });
    let mut program = builder.finish(source, root);
    program.is_in_shell_language = true;
    program
}

fn list(builder: &mut Builder, faces: &[i64]) -> NodeId {
    builder.constant(Value::List(List::of(faces.iter().map(|&face| face.into()))), span())
}
