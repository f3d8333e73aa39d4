//! Names without signs: `hp -= 7` is `$hp -= 7`, if `hp` names exactly one thing.
//!
//! The scanner cannot know, since an earlier statement of the same line may make the name. So a statement's bare
//! words are looked up when its turn comes, and its tokens are then read again.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::embedded::Notation;
use super::token::{Spanned, Token};
use super::{purposes, trailing};
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;
use crate::source::{Source, Span};
use crate::syntax::Cleaned;
use crate::value::Comparison;

/// What the reader of a line needs to know of the session.
pub(crate) trait Glossary {
    /// The tool whose notation a line that starts with `/r` is in.
    fn dialect(&self) -> Option<&'static Notation> {
        None
    }

    fn meanings(&self, _words: &str) -> Meanings {
        Meanings::default()
    }

    /// The name, with its sign, or the statement that an unknown word was most likely meant to be.
    fn likely(&self, _word: &str) -> Option<String> {
        None
    }
}

/// For a text that knows no names but its own.
pub(crate) struct NoGlossary;

impl Glossary for NoGlossary {}

/// What some words name.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Meanings {
    /// Whether `$words` has a value.
    pub(crate) is_variable: bool,
    /// Whether that outlasts the run.
    pub(crate) is_stored: bool,
    pub(crate) is_procedure: bool,
    /// Whether they name a statistic of the active character. That may be several words.
    pub(crate) is_statistic: bool,
}

impl Meanings {
    fn any(self) -> bool {
        self != Self::default()
    }
}

/// The names that the statements of a script have made so far, which the session does not have yet.
#[derive(Clone, Default)]
pub(super) struct Declared {
    variables: FxHashSet<Name>,
    procedures: FxHashSet<Name>,
    /// What the session has said of each word so far, since asking it takes several look-ups.
    in_session: RefCell<FxHashMap<String, Meanings>>,
}

/// A statement whose bare words have been looked up.
#[derive(Default)]
pub(super) struct Signed {
    pub(super) tokens: Vec<Spanned>,
    /// Words after a name that turned out to be a comment.
    pub(super) comments: Vec<Span>,
    /// How each word is written in a stored procedure, which must not depend on the names of another day.
    pub(super) spellings: Vec<(Span, String)>,
    /// The first word that names nothing, or two things. Its token is `Unknown`.
    pub(super) fault: Option<Error>,
}

pub(super) struct Signer<'a> {
    pub(super) source: &'a std::sync::Arc<Source>,
    pub(super) glossary: &'a dyn Glossary,
    pub(super) declared: &'a mut Declared,
}

/// Whether a statement has anything for [`Signer::sign`] to look at.
pub(super) fn has_bare_words(tokens: &[Spanned], source: &Source) -> bool {
    tokens.iter().any(|it| matches!(it.token, Token::Word { .. }) || is_unsigned(it, source))
}

/// The scanner takes the `hp` of `hp -= 7` for a variable, and the `hit` of `hit(3)` for a procedure.
fn is_unsigned(it: &Spanned, source: &Source) -> bool {
    matches!(it.token, Token::Variable | Token::Procedure)
        && source.slice(it.span).starts_with(Name::is_letter)
}

impl Signer<'_> {
    fn text(&self, span: Span) -> String {
        Cleaned::new(self.source.slice(span)).text().to_owned()
    }

    /// Notes the names that a statement makes for those after it.
    pub(super) fn declare(&mut self, tokens: &[Spanned]) {
        for pair in tokens.windows(2) {
            let name = || Name::new(self.text(pair[1].span).trim_start_matches('$'));
            match (pair[0].token, pair[1].token) {
                (Token::Define, Token::Name) => {
                    self.declared.procedures.insert(name());
                    return;
                }
                (Token::Let | Token::Save | Token::Persist, Token::Name) => {
                    _ = self.declared.variables.insert(name())
                }
                (Token::Command(verb), Token::CommandWord) if verb.declares() => {
                    _ = self.declared.variables.insert(name())
                }
                _ => {}
            }
        }
    }

    pub(super) fn sign(&self, tokens: &[Spanned]) -> Signed {
        let (mut signed, mut own, mut waiting) = (Signed::default(), Declared::default(), Vec::new());
        // The variables of a sweep are named after the roll that reads them.
        let sweep =
            tokens.iter().skip_while(|it| it.token != Token::Sweep).filter(|it| it.token == Token::Name);
        own.variables.extend(sweep.map(|it| Name::new(&self.text(it.span))));
        let mut is_in_definition = false;
        for (index, &it) in tokens.iter().enumerate() {
            let name = || Name::new(&self.text(it.span));
            match (index.checked_sub(1).map(|before| tokens[before].token), it.token) {
                (Some(Token::Define), Token::Name) => is_in_definition = own.procedures.insert(name()),
                (Some(Token::As | Token::By), Token::Name) => {}
                // In `let sword = sword`, the second is not yet the variable.
                (Some(Token::Let | Token::Save | Token::Persist), Token::Name) => waiting.push(name()),
                (Some(Token::Command(verb)), Token::CommandWord) if verb.declares() => {
                    waiting.push(Name::new(self.text(it.span).trim_start_matches('$')))
                }
                (_, Token::Name) => _ = own.variables.insert(name()),
                (_, Token::Separator) => own.variables.extend(waiting.drain(..)),
                _ => {}
            }
            if !matches!(it.token, Token::Word { .. }) && !is_unsigned(&it, self.source) {
                signed.tokens.push(it);
            } else if let Err(error) = self.word(&tokens[index..], &own, is_in_definition, &mut signed) {
                signed.fault.get_or_insert(error.at(self.source, it.span));
                signed.tokens.push(Spanned { token: Token::Unknown, ..it });
            }
        }
        signed
    }

    fn meanings(&self, words: &str, own: &Declared) -> Meanings {
        let name = Name::new(words);
        let is_in = |names: &FxHashSet<Name>| {
            names.contains(&name) || name.owner().is_some_and(|it| names.contains(&it))
        };
        if is_in(&own.variables) {
            return Meanings { is_variable: true, ..Meanings::default() };
        }
        let mut known = self.declared.in_session.borrow_mut();
        let mut meanings = *known.entry(words.to_owned()).or_insert_with(|| self.glossary.meanings(words));
        meanings.is_variable |= is_in(&self.declared.variables);
        meanings.is_procedure |= own.procedures.contains(&name) || self.declared.procedures.contains(&name);
        meanings
    }

    /// Adds what the word that starts `tokens` stands for.
    fn word(
        &self,
        tokens: &[Spanned],
        own: &Declared,
        is_in_definition: bool,
        signed: &mut Signed,
    ) -> Result<()> {
        let Spanned { token, span: words, touches } = tokens[0];
        let is_in_roll = token == Token::Word { is_in_roll: true };
        let (span, meanings) = self.longest_name(words, own).unwrap_or((words, Meanings::default()));
        let text = self.text(span);
        let token = match (token, meanings) {
            (Token::Variable | Token::Procedure, _) if is_in_definition || meanings.any() => token,
            (_, Meanings { is_variable: true, is_procedure: true, .. }) => {
                return Err(Error::new(Code::Ambiguous, format!("`{}` names two things", excerpt(&text)))
                    .with_fix(span, format!("${text}"), "for the variable")
                    .with_fix(span, format!(".{text}"), "for the procedure"));
            }
            (_, Meanings { is_variable: true, .. }) => Token::Variable,
            (_, Meanings { is_statistic: true, .. }) => token,
            (_, Meanings { is_procedure: true, .. }) => Token::Procedure,
            // It may be a statistic of whichever character is active when the procedure runs.
            _ if is_in_roll && is_in_definition => token,
            _ => return Err(self.unknown(tokens, is_in_roll)),
        };
        signed.tokens.push(Spanned { token, span, touches });
        match token {
            Token::Variable => signed.spellings.push((span, format!("${text}"))),
            Token::Procedure => signed.spellings.push((span, format!(".{text}"))),
            _ if span != words => signed.spellings.push((span, format!("({text})"))),
            _ => {}
        }
        let rest = self.source.slice(Span::new(span.end(), words.end())).trim_start();
        let rest_span = Span::new(words.end() - rest.len(), words.end());
        match rest {
            "" => {}
            _ if rest.eq_ignore_ascii_case("crit") => {
                signed.tokens.push(Spanned { token: Token::Critical, span: rest_span, touches: false })
            }
            _ if ends_roll(&tokens[1..]) && trailing::objection(rest).is_none() => {
                signed.comments.push(rest_span)
            }
            _ => return Err(self.unknown(tokens, is_in_roll)),
        }
        Ok(())
    }

    /// The longest run of whole words that starts `words` and names something.
    fn longest_name(&self, words: Span, own: &Declared) -> Option<(Span, Meanings)> {
        starts_of(words, self.source)
            .map(|span| (span, self.meanings(&self.text(span), own)))
            .filter(|(_, meanings)| meanings.any())
            .last()
    }

    /// The error for the word that starts `tokens`.
    fn unknown(&self, tokens: &[Spanned], is_in_roll: bool) -> Error {
        let (span, word) = (tokens[0].span, self.text(tokens[0].span));
        let error = match is_in_roll {
            true => Error::new(Code::NotARoll, format!("`{}` is not a roll", excerpt(&word))),
            false => Error::new(Code::UnknownName, format!("`{}` means nothing here", excerpt(&word))),
        };
        let statement = tokens
            .iter()
            .take_while(|it| it.token != Token::Separator)
            .last()
            .map_or(span, |it| span.to(it.span));
        purposes::with_help(error, &word, self.source.slice(statement), self.glossary)
    }

    pub(super) fn refuse_unclear_words(&self, tokens: &[Spanned]) -> Result<()> {
        self.refuse_assignment(tokens)?;
        self.refuse_assignment_to_element(tokens)?;
        tokens.iter().enumerate().skip(1).try_for_each(|(index, it)| {
            match (it.token, tokens.get(index + 1)) {
                (Token::UnaryVerb, next)
                    if next.is_none_or(|next| !next.token.starts_operand() && next.token != Token::Gap) =>
                {
                    self.refuse_verb_as_name(it.span, tokens[index - 1].token)
                }
                _ => Ok(()),
            }
        })
    }

    /// Refuses the `size` of `1d20 + size`, if that is a name as well as a verb that takes the stack's list.
    fn refuse_verb_as_name(&self, word: Span, before: Token) -> Result<()> {
        let text = self.text(word);
        let meanings = self.meanings(&text, &Declared::default());
        if before.precedes_statement() || !(meanings.is_variable || meanings.is_statistic) {
            return Ok(());
        }
        Err(Error::new(Code::Ambiguous, format!("`{text}` is both a verb and a name"))
            .with_fix(word, format!("${text}"), "for the name")
            .with_help(format!("for the verb, give it its list, as in `{text} 3d6`"))
            .at(self.source, word))
    }

    /// Refuses `hp = 45`, which could name something in several ways, or compare.
    fn refuse_assignment(&self, tokens: &[Spanned]) -> Result<()> {
        let is_assignment = |&at: &usize| {
            (at == 0 || tokens[at - 1].token.precedes_statement())
                && matches!(tokens[at].token, Token::Variable | Token::Word { .. })
                && tokens[at + 1].token == Token::Compare(Comparison::Equal)
                && self.text(tokens[at + 1].span) == "="
        };
        let Some(at) = (0..tokens.len().saturating_sub(2)).find(is_assignment) else { return Ok(()) };
        let (sign, rest) = (tokens[at + 1].span, &tokens[at + 2..]);
        let value = &rest[..statement_length(rest).max(1)];
        let (span, name) = (tokens[at].span.to(value[value.len() - 1].span), self.text(tokens[at].span));
        let (name, text) = (name.trim_start_matches('$'), self.text(Span::new(sign.end(), span.end())));
        let (meanings, text) = (self.glossary.meanings(name), text.trim());
        let mut error =
            Error::new(Code::Ambiguous, "`=` here could name something, or compare").at(self.source, sign);
        let is_own = |pair: &[Spanned]| {
            pair[1].token == Token::Name && pair[0].token != Token::Define && self.text(pair[1].span) == name
        };
        if tokens[..at].windows(2).any(is_own) {
            // Only the last statement of a block can be a comparison that anything reads.
            return Err(match rest.get(value.len()).is_some_and(|next| next.token == Token::Separator) {
                true => error.with_fix(span, format!("let {name} = {text}"), "to change it"),
                false => error
                    .with_fix(span, format!("${name} == {text}"), "to compare")
                    .with_help(format!("`let {name} = …` changes it")),
            });
        }
        let is_level = value.iter().all(|it| matches!(it.token, Token::Integer(_) | Token::Product(_)))
            && !text.contains('*');
        let has_dice = value.iter().any(|it| it.token.rolls_dice());
        if meanings.is_variable && value[0].touches && text.starts_with(['+', '-']) {
            let purpose = if text.starts_with('+') { "to add" } else { "to subtract" };
            return Err(error
                .with_fix(span, format!("${name} {}= {}", &text[..1], text[1..].trim_start()), purpose)
                .with_fix(span, format!("${name} == {text}"), "to compare"));
        }
        if has_dice && at == 0 {
            error = error.with_fix(
                span,
                format!("define {name} {text}"),
                "for a roll that is made afresh each time",
            );
        }
        if is_level && (!meanings.is_variable || text.contains('/')) {
            error = error.with_fix(
                span,
                format!("counter {name} {text}"),
                "for a number that is spent and refilled",
            );
        }
        if !(is_level && text.contains('/')) {
            error = error.with_fix(span, format!("save persist {name} {text}"), "to keep a value");
            if !meanings.is_stored {
                error = error.with_fix(span, format!("let {name} = {text}"), "for this run");
            }
        }
        Err(match meanings.is_variable {
            true => error.with_fix(span, format!("${name} == {text}"), "to compare"),
            false => error.with_help(format!("`define {name} table` starts a random table")),
        })
    }

    /// Refuses `$slots[2] = 3`, which would only compare.
    fn refuse_assignment_to_element(&self, tokens: &[Spanned]) -> Result<()> {
        use Token::*;
        let found = tokens.windows(6).enumerate().find(|&(at, it)| {
            (at == 0 || tokens[at - 1].token.precedes_statement())
                && matches!(
                    [0, 1, 3].map(|index| it[index].token),
                    [Variable | Word { .. }, IndexOpen, BracketClose]
                )
                && self.text(it[4].span) == "="
        });
        let Some((at, it)) = found else { return Ok(()) };
        let value = &tokens[at + 5..];
        let value = value[0].span.to(value[statement_length(value).max(1) - 1].span);
        let (span, element, value) =
            (it[0].span.to(value), self.text(it[0].span.to(it[3].span)), self.text(value));
        let variable = if element.starts_with('$') { element.clone() } else { format!("${element}") };
        Err(Error::new(Code::Ambiguous, "`=` here could change an element, or compare")
            .with_fix(span, format!("{variable} += ({value}) - {variable}"), "to change it")
            .with_help(format!("`{element} == …` compares"))
            .at(self.source, it[4].span))
    }

    /// Refuses the trailing words of the statement `tokens` where, as a comment, a name would quietly do nothing.
    pub(super) fn refuse_name_as_comment(&self, tokens: &[Spanned], comment: Span) -> Result<()> {
        let text = self.source.slice(comment);
        let refusal = |name: &str, what: &str| {
            Error::new(Code::Ambiguous, format!("`{name}` is {what}, so it is not taken for a comment"))
        };
        let as_comment = |error: Error| {
            error.with_fix(comment, format!("# {text}"), "for a comment").at(self.source, comment)
        };
        if let Some(list) = text.strip_prefix("in ").filter(|list| self.glossary.meanings(list).is_variable) {
            return Err(as_comment(refusal(list, "a variable").with_fix(
                comment,
                format!("in ${list}"),
                "to look in it",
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

/// The first word of `words`, then its first two, and so on.
fn starts_of(words: Span, source: &Source) -> impl Iterator<Item = Span> {
    /// No name has more, and each try is a look-up.
    const MOST_WORDS: usize = 12;
    let text = source.slice(words);
    let ends = text.match_indices(char::is_whitespace).map(|(end, _)| end).chain([text.len()]);
    let ends = ends.filter(|&end| !text[..end].ends_with(char::is_whitespace)).take(MOST_WORDS);
    ends.map(move |end| Span::new(words.start(), words.start() + end))
}

fn ends_roll(rest: &[Spanned]) -> bool {
    rest.first().is_none_or(|next| next.token == Token::Separator || next.token.continues_block())
}

/// How many tokens there are before the end of the statement that `tokens` start within.
fn statement_length(tokens: &[Spanned]) -> usize {
    let mut depth = 0;
    let ends = |it: &Spanned| {
        let is_end = depth == 0 && (it.token == Token::Separator || it.token.continues_block());
        depth += i32::from(it.token.opens_block()) - i32::from(it.token == Token::End);
        is_end
    };
    tokens.iter().position(ends).unwrap_or(tokens.len())
}
