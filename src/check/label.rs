//! A bracket that is read as a label, though it touches a list or a record and so looks like a position or a field.

use super::flow::Place;
use super::kind::Kind;
use super::shape::{Shape, Types};
use super::{Checker, refusal};
use crate::error::excerpt;
use crate::ir::{Label, NodeId};
use crate::name::Name;
use crate::source::Span;

impl Checker<'_> {
    /// `$p[n - 1]`, `$p[last]`, `$p[1:2]` and `$result[hits]`, each of which would give the whole.
    pub(super) fn refuse_label_as_position(&mut self, id: NodeId, kind: &Kind, label: &Label) {
        let is_record = kind.shape == Shape::One && [Types::RECORD, Types::CARD].contains(&kind.types);
        if !label.touches || !kind.is_list() && !is_record && !kind.is_text() {
            return;
        }
        let text = self.slice(label.span).trim_matches(['[', ']', ' ']).to_lowercase();
        // `$damage[damage]` labels a value with its name.
        if self.is_table_call(id) || self.text(id).trim_start_matches('$').eq_ignore_ascii_case(&text) {
            return;
        }
        if kind.is_text() {
            return self.refuse(id, |this| {
                refusal(format!("`{}` is one text by now, and has no columns", excerpt(this.text(id))))
                    .with_help(
                        "a column follows its table's name, as in `npc[Name]`; a label has a space before it",
                    )
            });
        }
        let words = Name::words_in(self.slice(label.span));
        let words = Vec::from_iter(words.map(|(at, word)| (label.span.start() + at, Name::new(word))));
        let variables = words.into_iter().filter(|(_, name)| {
            label.locals.contains(name) || self.get(&Place::Global(name.clone())).shape != Shape::Never
        });
        let signs = Vec::from_iter(variables.map(|(at, _)| (Span::new(at, at), "$".to_owned())));
        let meant = match &*text {
            _ if is_record && (signs.is_empty() || kind.fields.get(&Name::new(&text)).is_some()) => {
                Name::parse(text.trim_matches('"')).map(|field| format!(".{field}"))
            }
            _ if !signs.is_empty() => Some(self.text_with(label.span, signs)),
            "first" => Some("[1]".to_owned()),
            "last" | "end" => Some("[-1]".to_owned()),
            _ if text.starts_with('"') => None,
            _ if text.contains([':', '.']) && !text.contains(char::is_alphabetic) => None,
            _ => return,
        };
        self.refuse(id, |this| {
            let bracket = this.slice(label.span);
            let error = refusal(format!("`{}` would only be a label here", excerpt(bracket)))
                .at(&this.frame.program.source, label.span);
            match meant {
                Some(meant) => error
                    .with_fix(label.span, meant, if is_record { "for the field" } else { "for a position" })
                    .with_help("a label has a space before it"),
                None => error.with_help(
                    "a position is as in `$p[1]`, `$p[-1]` or `$p[2..3]`; a label has a space before it",
                ),
            }
        });
    }
}
