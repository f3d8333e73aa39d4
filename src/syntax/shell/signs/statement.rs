//! Looks up the words of one statement when its turn comes, and parses it again with their signs.

use super::{Signed, Signer, has_insertions, is_unsigned, keyword, position};
use crate::error::Result;
use crate::source::{Source, Span};
use crate::syntax::shell::diagnosis::Diagnosis;
use crate::syntax::shell::parse::{Parsed, is_trailing_words, parse};
use crate::syntax::shell::token::{Spanned, Token};
use crate::syntax::shell::tokenizer::Line;
use crate::syntax::shell::tree::Id;

impl Signer<'_> {
    /// The statement `id` as a line of its own, with its bare words looked up. `None` if it has none.
    pub(in crate::syntax::shell) fn statement(&mut self, line: &Parsed, id: Id) -> Result<Option<Parsed>> {
        let span = line.tree.span(id);
        let (tokens, comments) = (line.tokens_of_statement(span), line.comments_of_statement(span));
        self.refuse_assignments(tokens)?;
        self.refuse_misread_save(tokens)?;
        let mut signed = None;
        if has_bare_words(tokens, self.source) {
            signed = Some(self.parse_with_signs(tokens, comments)?);
        } else if has_keyword_like_name(tokens) {
            self.sign(tokens).fault.map_or(Ok(()), Err)?;
        }
        for &comment in signed.as_ref().map_or(comments, |signed| &signed.comments) {
            // A comment that lies further on belongs to a later statement.
            let is_own = is_blank(self.source, Span::new(span.end(), comment.start()));
            if is_own && is_trailing_words(self.source, comment) {
                self.refuse_name_as_comment(statement_before(tokens, comment), comment)?;
            }
        }
        self.declare(tokens);
        Ok(signed)
    }

    fn parse_with_signs(&self, tokens: &[Spanned], comments: &[Span]) -> Result<Parsed> {
        let Signed { tokens, comments: left_over, spellings, insertions, fault } = self.sign(tokens);
        if let Some(fault) = fault {
            let at = tokens.iter().position(|it| it.token == Token::Unknown).unwrap_or_default();
            return Err(Diagnosis::new(self.source, self.glossary, &tokens, at).improve(fault));
        }
        let mut comments = [comments, &left_over].concat();
        comments.sort_by_cached_key(|comment| comment.start());
        // A comment may be in two parts: the words left over after a name, then those that the tokenizer set aside.
        comments.dedup_by(|later, earlier| {
            let goes_on = is_trailing_words(self.source, *later)
                && is_blank(self.source, Span::new(earlier.end(), later.start()));
            if goes_on {
                *earlier = earlier.to(*later);
            }
            goes_on
        });
        Ok(Parsed {
            spellings,
            insertions,
            ..parse(Line { tokens, comments, fault: None }, self.source, self.glossary)?
        })
    }
}

/// Whether a statement has anything for [`Signer::sign`] to look at.
fn has_bare_words(tokens: &[Spanned], source: &Source) -> bool {
    tokens.iter().any(|it| {
        matches!(it.token, Token::Word { .. }) || is_unsigned(it, source) || position::may_be_position(it)
    }) || tokens.windows(2).any(|pair| has_insertions(pair, source))
}

/// Whether a word of the language stands where a name could, so that it has to be looked up too.
fn has_keyword_like_name(tokens: &[Spanned]) -> bool {
    (0..tokens.len()).any(|at| keyword::in_place_of_name(tokens, at).is_some())
}

/// The tokens of the innermost statement that `comment` follows.
fn statement_before(tokens: &[Spanned], comment: Span) -> &[Spanned] {
    let before = &tokens[..tokens.partition_point(|it| it.span.start() < comment.start())];
    before.rsplit(|it| it.token.precedes_statement()).next().unwrap_or_default()
}

fn is_blank(source: &Source, span: Span) -> bool {
    source.slice(span).bytes().all(|byte| byte == b' ')
}
