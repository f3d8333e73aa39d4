//! Text with inline rolls in it, and Roll20's roll templates.

use super::{ChatLine, Rolled, split};
use crate::error::{Code, Error, Result};
use crate::ir::{MarkId, Node, NodeId, Piece};
use crate::reply::Role;
use crate::source::Span;
use crate::spelling::Spelling;
use crate::syntax::dialects::Dialect;
use crate::syntax::reading::never_closed;

/// The line being laid out for a text, and the rolls in it so far.
#[derive(Default)]
pub(super) struct Prose {
    pub(super) layout: Vec<Piece>,
    pub(super) rolls: Vec<NodeId>,
    /// The total of each inline roll.
    totals: Vec<MarkId>,
    /// Whether an inline roll holds another.
    is_nested: bool,
    reuses: Vec<Reuse>,
}

/// Roll20's `$[[0]]`, which shows an inline roll again. That roll may stand later in the text.
struct Reuse {
    /// Which piece of the layout it is.
    piece: usize,
    roll: usize,
    span: Span,
}

impl ChatLine<'_> {
    /// Lays out a text, with the working of each `[[…]]` in its place.
    pub(super) fn prose(&mut self, mut span: Span, prose: &mut Prose) -> Result<()> {
        self.has_words = true;
        let words = |text: &str| Piece::Text(Role::Text, text.to_owned().into());
        loop {
            let text = self.source.slice(span);
            let Some((before, inside)) = text.split_once("[[") else {
                prose.layout.push(words(text));
                return Ok(());
            };
            let (opener, rest) = split(split(span, before.len()).1, 2);
            let length = inline_length(inside).ok_or_else(|| never_closed("]]").at(self.source, opener))?;
            let (inline, after) = split(rest, length);
            let (closer, after) = split(after, 2);
            span = after;
            let inside = &inside[..length];
            if let (Dialect::Roll20, Some(before), Ok(roll)) =
                (self.dialect, before.strip_suffix('$'), inside.parse())
            {
                prose.layout.extend([words(before), Piece::plain("")]);
                prose.reuses.push(Reuse { piece: prose.layout.len() - 1, roll, span: opener.to(closer) });
                continue;
            }
            prose.layout.push(words(before));
            let formula = match self.command(inline) {
                // A game system's link, such as `[[/check dex 15]]`, rolls nothing until it is clicked.
                Err(_) if self.dialect == Dialect::Foundry && !has_dice(inside) => {
                    prose.layout.push(words(self.source.slice(opener.to(closer))));
                    continue;
                }
                command => command?.1,
            };
            let Rolled { total, working, comments } = self.formula(formula, &[])?;
            let (total, mark) = self.builder.marked(total);
            prose.layout.extend(working.into_iter().chain([Piece::Total(mark)]));
            for comment in comments {
                prose
                    .layout
                    .push(Piece::Text(Role::Faint, format!(" {}", self.source.slice(comment)).into()));
            }
            prose.rolls.push(total);
            prose.totals.push(mark);
            prose.is_nested |= inside.contains("[[");
            // Foundry's `[[1d6]]{Fire}` has a caption.
            let caption = self.source.slice(span).strip_prefix('{').and_then(|text| text.split_once('}'));
            if let Some((caption, _)) = caption.filter(|_| self.dialect == Dialect::Foundry) {
                prose.layout.push(Piece::Text(Role::Text, format!(" {caption}").into()));
                span = split(span, caption.len() + 2).1;
            }
        }
    }

    /// Fills in each `$[[0]]`, once the whole text has been read.
    pub(super) fn resolve_reuses(&self, prose: &mut Prose) -> Result<()> {
        for &Reuse { piece, roll, span } in &prose.reuses {
            let refuse = |code, cause: String, help| {
                Err(Error::new(code, cause).with_help(help).at(self.source, span))
            };
            if prose.is_nested {
                let cause = format!("Roll20 does not say which of nested inline rolls `$[[{roll}]]` shows");
                return refuse(Code::Ambiguous, cause, "write the inline rolls side by side");
            }
            let Some(&total) = prose.totals.get(roll) else {
                let cause =
                    format!("`$[[{roll}]]` shows an inline roll again, and the text has no such roll");
                return refuse(Code::Syntax, cause, "they are counted from 0: `[[1d20]] and again $[[0]]`");
            };
            prose.layout[piece] = Piece::Total(total);
        }
        Ok(())
    }

    pub(super) fn printed(&mut self, mut prose: Prose, span: Span) -> Result<NodeId> {
        self.resolve_reuses(&mut prose)?;
        let last = self.builder.add(Node::Sequence(prose.rolls), span);
        Ok(self.print(last, prose.layout, span))
    }

    /// Makes the rolls between a template's fields, which only a `$[[0]]` can show.
    fn hidden_rolls(&mut self, span: Span, prose: &mut Prose) -> Result<()> {
        let (shown, reuses) = (prose.layout.len(), prose.reuses.len());
        self.prose(span, prose)?;
        prose.layout.truncate(shown);
        prose.reuses.truncate(reuses);
        Ok(())
    }

    /// Roll20's `&{template:default} {{name=Sword}} {{hit=[[1d20+5]]}}`, with a line for each field.
    pub(super) fn template(&mut self, whole: Span) -> Result<NodeId> {
        let (mut prose, mut span) = (Prose::default(), whole);
        let reuses_rolls = self.source.slice(whole).contains("$[[");
        loop {
            let text = self.source.slice(span);
            let (between, rest) = split(span, text.find("{{").unwrap_or(text.len()));
            if reuses_rolls {
                self.hidden_rolls(between, &mut prose)?;
            }
            if rest.range().is_empty() {
                break;
            }
            let (opener, rest) = split(rest, 2);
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
        self.printed(prose, whole)
    }
}

fn has_dice(text: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric()).any(|word| Spelling::PLAIN.starts_dice(word))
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
