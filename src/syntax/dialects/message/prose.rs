//! Text with inline rolls in it, and Roll20's roll templates.

use super::{Message, Rolled, split};
use crate::error::{Code, Error, Result};
use crate::ir::{Node, NodeId, Piece};
use crate::reply::Role;
use crate::source::Span;
use crate::syntax::dialects::Dialect;
use crate::syntax::dialects::scanner::never_closed;

/// The line being laid out for a text, and the rolls in it so far.
#[derive(Default)]
pub(super) struct Prose {
    pub(super) layout: Vec<Piece>,
    pub(super) rolls: Vec<NodeId>,
}

impl Message<'_> {
    /// Lays out a text, with the working of each `[[…]]` in its place.
    pub(super) fn prose(&mut self, mut span: Span, prose: &mut Prose) -> Result<()> {
        self.has_words = true;
        loop {
            let text = self.source.slice(span);
            let start = text.find("[[").unwrap_or(text.len());
            prose.layout.push(Piece::Text(Role::Text, text[..start].to_owned().into()));
            let Some(inside) = text.get(start + 2..) else { return Ok(()) };
            let (opener, rest) = split(split(span, start).1, 2);
            let length = inline_length(inside).ok_or_else(|| never_closed("]]").at(self.source, opener))?;
            let (inline, after) = split(rest, length);
            let (_, formula) = self.command(inline)?;
            let Rolled { total, working, comments } = self.formula(formula, &[])?;
            let (total, mark) = self.builder.marked(total);
            prose.layout.extend(working.into_iter().chain([Piece::Total(mark)]));
            for comment in comments {
                prose
                    .layout
                    .push(Piece::Text(Role::Faint, format!(" {}", self.source.slice(comment)).into()));
            }
            prose.rolls.push(total);
            span = split(after, 2).1;
            // Foundry's `[[1d6]]{Fire}` has a caption.
            let caption = self.source.slice(span).strip_prefix('{').and_then(|text| text.split_once('}'));
            if let Some((caption, _)) = caption.filter(|_| self.dialect == Dialect::Foundry) {
                prose.layout.push(Piece::Text(Role::Text, format!(" {caption}").into()));
                span = split(span, caption.len() + 2).1;
            }
        }
    }

    pub(super) fn printed(&mut self, Prose { layout, rolls }: Prose, span: Span) -> NodeId {
        let last = self.builder.add(Node::Sequence(rolls), span);
        self.print(last, layout, span)
    }

    /// Roll20's `&{template:default} {{name=Sword}} {{hit=[[1d20+5]]}}`, with a line for each field.
    pub(super) fn template(&mut self, whole: Span) -> Result<NodeId> {
        let (mut prose, mut span) = (Prose::default(), whole);
        while let Some(start) = self.source.slice(span).find("{{") {
            let (opener, rest) = split(split(span, start).1, 2);
            let text = self.source.slice(rest);
            let length = field_length(text).ok_or_else(|| never_closed("}}").at(self.source, opener))?;
            let (field, after) = split(rest, length);
            let key =
                text[..length].find('=').filter(|&end| !text[..end].contains("[[")).map_or(0, |end| end + 1);
            let (name, value) = (text[..key].trim_end_matches('=').trim(), self.trimmed(split(field, key).1));
            prose.layout.extend((!prose.layout.is_empty()).then_some(Piece::plain("\n")));
            if !name.is_empty() && name != "name" {
                prose.layout.extend([Piece::Text(Role::Name, name.to_owned().into()), Piece::plain(": ")]);
            }
            self.prose(value, &mut prose)?;
            span = split(after, 2).1;
        }
        if prose.layout.is_empty() {
            let error = Error::new(Code::EmptyRoll, "this roll template has no fields");
            return Err(error.with_help("add one, such as `{{hit=[[1d20+5]]}}`").at(self.source, whole));
        }
        Ok(self.printed(prose, whole))
    }
}

/// The length of what stands in an inline roll, in the `text` after its `[[`.
pub(crate) fn inline_length(text: &str) -> Option<usize> {
    length_to_double(text, b'[', b']')
}

/// The length of what stands in a template's field, in the `text` after its `{{`.
fn field_length(text: &str) -> Option<usize> {
    length_to_double(text, b'{', b'}')
}

/// How far it is to two `close` in a row that close no `open` of the text's own.
fn length_to_double(text: &str, open: u8, close: u8) -> Option<usize> {
    let mut depth = 0_usize;
    text.as_bytes().windows(2).position(|pair| {
        let is_end = depth == 0 && pair == [close, close];
        depth = (depth + usize::from(pair[0] == open)).saturating_sub(usize::from(pair[0] == close));
        is_end
    })
}
