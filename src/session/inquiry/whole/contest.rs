//! Which of two rolls wins, where both may read the dice of an earlier statement.

use std::sync::Arc;

use super::Whole;
use super::statements::{assigns_local, may_roll, reads_names, statements};
use crate::ir::{Inquiry, Node, NodeId, Series};
use crate::session::scope::Scope;
use crate::value::{BinaryOp, UnaryOp};

impl Whole {
    /// Whether it compares two rolls that may not be independent, so that their own odds do not tell which wins.
    pub(super) fn compares_linked_rolls(&self) -> bool {
        let program = &self.written;
        let Some((&last, earlier)) = statements(program).split_last() else { return false };
        let Node::Inquiry(inquiry) = &program[last] else { return false };
        let [first, second] = &inquiry.series[..] else { return false };
        earlier.iter().any(|&statement| may_roll(program, statement))
            && [first, second].iter().all(|series| reads_names(program, series.root))
    }

    /// The question whose outcome is 1, 0 or -1 as the first roll is greater, equal or less, after one run of the
    /// earlier statements. `None` if the first roll changes a name, since the second would then see that change.
    pub(super) fn sign_of_difference(&self, scope: &Scope<'_>) -> Option<Self> {
        let inquiry = self.inquiry.as_ref()?;
        let (first, earlier) = self.parts_of(inquiry.series.first()?)?;
        let (second, _) = self.parts_of(inquiry.series.get(1)?)?;
        let mut changes = assigns_local(&self.program, first);
        let walked = self.program.walk(first, &mut scope.clone(), &mut |program, id, _| {
            let node = &program[id];
            changes |=
                matches!(node, Node::SetGlobal(..) | Node::Update(..) | Node::Deal(..) | Node::Command(_));
            Ok(())
        });
        if changes || walked.is_err() {
            return None;
        }
        let (mut program, span) = ((*self.program).clone(), self.program.span(first));
        let [first, second] = [first, second].map(|roll| program.add(Node::Operand(roll), span));
        let difference = program.add(Node::Chain(first, vec![(BinaryOp::Subtract, second)]), span);
        let sign = program.add(Node::Unary(UnaryOp::Sign, difference), span);
        let root = program.add(Node::Sequence([earlier, &[sign]].concat()), span);
        let series = vec![Series { title: String::new(), root, is_listed: false }];
        let inquiry = Some(Inquiry { series, ..inquiry.clone() });
        Some(Self {
            written: self.written.clone(),
            program: Arc::new(program),
            inquiry,
            verb_at: self.verb_at,
        })
    }

    /// A series' own roll, and the statements before it.
    fn parts_of(&self, series: &Series) -> Option<(NodeId, &[NodeId])> {
        let Node::Sequence(statements) = &self.program[series.root] else { return None };
        statements.split_last().map(|(&roll, earlier)| (roll, earlier))
    }
}
