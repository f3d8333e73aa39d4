//! The text of nodes, for messages and fixes, and for the rules that depend on how something is spelled.

use super::Checker;
use crate::ir::{Node, NodeId};
use crate::source::Span;
use crate::syntax::clean;

impl Checker<'_> {
    pub(super) fn span(&self, id: NodeId) -> Span {
        self.current().span(id)
    }

    pub(super) fn text(&self, id: NodeId) -> &str {
        self.slice(self.span(id))
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.frame.program.source.slice(span)
    }

    /// Whether a node is written with one of these signs first, in any of their Unicode forms.
    pub(super) fn starts_with(&self, id: NodeId, signs: &[char]) -> bool {
        let text = self.text(id);
        clean(&text[..text.ceil_char_boundary(1)]).starts_with(signs)
    }

    /// The text of a node, without what may differ between two spellings of it: `1d20 + 5` is `d20+5`.
    pub(super) fn spelling(&self, id: NodeId) -> String {
        let text = compact(self.text(id));
        text.strip_prefix("1d").map_or(text.clone(), |sides| format!("d{sides}"))
    }

    /// The text of a node, in parentheses if it is more than one word.
    pub(super) fn operand_text(&self, id: NodeId) -> String {
        let text = self.text(id);
        let is_word =
            !matches!(self.bare_node(id), Node::Chain(..) | Node::Logic { .. } | Node::Repeat { .. });
        if is_word { text.to_owned() } else { format!("({text})") }
    }

    /// The text of `whole`, with other texts in the places of some of its parts, which are in order.
    pub(super) fn text_with(&self, whole: Span, parts: impl IntoIterator<Item = (Span, String)>) -> String {
        self.frame.program.source.edited(whole, parts)
    }

    /// A name for a fix to bind, which hides none that the program's text reads.
    pub(super) fn fresh_name(&self, best: &'static str) -> &'static str {
        let words = self.frame.program.source.text.split(|c: char| !c.is_alphabetic() && c != '_');
        let is_free = |name: &&str| !words.clone().any(|word| word.eq_ignore_ascii_case(name));
        [best, "each", "rolled", "this_roll"].into_iter().find(is_free).unwrap_or("that_roll")
    }
}

/// A text without its spaces and capitals, and with its signs in their plain forms.
pub(super) fn compact(text: &str) -> String {
    clean(text).replace(char::is_whitespace, "").to_lowercase()
}
