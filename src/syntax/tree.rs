//! A syntax tree. It is an arena, so that dropping it never recurses.

use std::ops::Index;

use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Id(u32);

/// Nodes of the type `S`, each with its place in the text.
#[derive(Debug)]
pub(crate) struct Tree<S>(Vec<(S, Span)>);

impl<S> Default for Tree<S> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<S> Tree<S> {
    pub(crate) fn with_capacity(nodes: usize) -> Self {
        Self(Vec::with_capacity(nodes))
    }

    pub(crate) fn add(&mut self, start: usize, syntax: S, end: usize) -> Id {
        self.0.push((syntax, Span::new(start, end)));
        Id(self.0.len() as u32 - 1)
    }

    pub(crate) fn span(&self, id: Id) -> Span {
        self.entry(id).1
    }

    fn entry(&self, id: Id) -> &(S, Span) {
        &self.0[id.0 as usize]
    }

    /// In the order in which the parser finished them.
    pub(super) fn nodes(&self) -> &[(S, Span)] {
        &self.0
    }

    /// The nodes that the parser finished before `id`, the latest first.
    pub(super) fn before(&self, id: Id) -> impl Iterator<Item = &(S, Span)> {
        self.0[..id.0 as usize].iter().rev()
    }

    pub(super) fn node_mut(&mut self, id: Id) -> &mut (S, Span) {
        &mut self.0[id.0 as usize]
    }

    /// Joins two operands. `join` either takes `right` into the left node, or gives a new node that holds both.
    pub(super) fn extend(&mut self, left: Id, right: Id, join: impl FnOnce(&mut S) -> Option<S>) -> Id {
        let whole = self.span(left).to(self.span(right));
        let (syntax, span) = self.node_mut(left);
        match join(syntax) {
            Some(both) => self.add(whole.start(), both, whole.end()),
            None => {
                *span = whole;
                left
            }
        }
    }
}

impl<S> Index<Id> for Tree<S> {
    type Output = S;

    fn index(&self, id: Id) -> &S {
        &self.entry(id).0
    }
}
