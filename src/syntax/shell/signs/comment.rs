//! Words after a roll that name something, and so may not have been meant as a comment.

use super::{Meanings, Signer, starts_of};
use crate::error::{Code, Error, Result};
use crate::source::Span;
use crate::syntax::shell::token::{Spanned, Token};

impl Signer<'_> {
    /// Refuses the trailing words of the statement `tokens` where, as a comment, a name would quietly do nothing.
    pub(super) fn refuse_name_as_comment(&self, tokens: &[Spanned], comment: Span) -> Result<()> {
        let text = self.source.slice(comment);
        let refusal = |name: &str, what: &str| {
            Error::new(Code::Ambiguous, format!("`{name}` is {what}, so it is not taken for a comment"))
        };
        // A `#` would swallow whatever else is on the line, such as the `end` of a block.
        let after = self.source.text[comment.end()..].split(['\n', '#']).next().unwrap_or_default();
        let (harmless, purpose) = match after.trim() {
            "" => (format!("# {text}"), "for a comment"),
            _ => (format!("[{text}]"), "for a label"),
        };
        let as_comment = |error: Error| error.with_fix(comment, harmless, purpose).at(self.source, comment);
        if let Some((test @ ("" | "not "), list)) = text.split_once("in ")
            && let Meanings { is_variable, is_procedure, .. } = self.glossary.meanings(list)
            && (is_variable || is_procedure)
        {
            let (what, sign) = if is_variable { ("a variable", '$') } else { ("a procedure", '.') };
            return Err(as_comment(refusal(list, what).with_fix(
                comment,
                format!("{test}in {sign}{list}"),
                "to look in it",
            )));
        }
        // A modifier whose number is left out has a 1 without any text.
        if let [.., modifier, Spanned { token: Token::Integer(1), span: number, .. }] = *tokens
            && number.range().is_empty()
            && self.glossary.meanings(text).is_variable
        {
            let joined = format!("{}${text}", self.text(modifier.span));
            return Err(as_comment(refusal(text, "a variable").with_fix(
                modifier.span.to(comment),
                joined,
                "for the modifier's number",
            )));
        }
        // In `r 1d20+5 attack` the word describes the dice, but `r adv attack` and `r attack damage` have none.
        if let [Spanned { token: Token::Roll, .. }, roll] = *tokens
            && matches!(roll.token, Token::Edge(_) | Token::Word { .. } | Token::Procedure)
            && self.glossary.meanings(text).is_procedure
        {
            let (span, first) =
                (roll.span.to(comment), self.text(Span::new(roll.span.start(), comment.start())));
            return Err(as_comment(match roll.token {
                Token::Edge(_) => refusal(text, "a procedure").with_fix(
                    span,
                    format!("{text} {}", first.trim()),
                    "to roll it so",
                ),
                _ => refusal(text, "a procedure").with_fix(
                    span,
                    format!("{}; r {text}", first.trim()),
                    "to roll both",
                ),
            }));
        }
        let is_joiner = |word: &str| ["with", "using"].iter().any(|it| it.eq_ignore_ascii_case(word));
        let rest = text
            .split_once(' ')
            .filter(|(first, _)| is_joiner(first))
            .map_or(text, |(_, rest)| rest.trim_start());
        let mut starts = starts_of(Span::new(comment.end() - rest.len(), comment.end()), self.source);
        let Some(statistic) = starts.find(|&span| self.glossary.meanings(&self.text(span)).is_statistic)
        else {
            return Ok(());
        };
        let (name, span) = (self.text(statistic), comment.to(statistic));
        Err(refusal(&name, "a statistic")
            .with_fix(span, format!("+ {name}"), "to add it")
            .with_fix(span, format!("for {name}"), "to say what the roll is for")
            .at(self.source, statistic))
    }
}
