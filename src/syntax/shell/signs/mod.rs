//! Names without signs: `hp -= 7` is `$hp -= 7`, if `hp` names exactly one thing.
//!
//! The tokenizer cannot know, since an earlier statement of the same line may make the name. So a statement's bare
//! words are looked up when its turn comes, and its tokens are then read again.

mod assignment;
mod comment;
mod keyword;
mod position;
mod save;
mod statement;

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::assignment::with_update;
pub(super) use self::keyword::name_or_word;

use super::embedded::Notation;
use super::glossary::{Glossary, Meanings};
use super::parse::tokens_of_range;
use super::token::{Spanned, Token};
use super::{purposes, trailing, vocabulary};
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;
use crate::source::{Source, Span};
use crate::syntax::clean;
use crate::table;

/// The names that the statements of a script have made so far, which the session does not have yet.
#[derive(Clone, Default)]
struct Declared {
    variables: FxHashSet<Name>,
    procedures: FxHashSet<Name>,
    /// In `define ysa.sword …`, the `ysa` whose names need no prefix there.
    owner: Option<Name>,
    /// What the session has said of each word so far, since asking it takes several look-ups.
    in_session: RefCell<FxHashMap<String, Meanings>>,
}

impl Declared {
    /// Whether `name` is one of the variables, or a field of one.
    fn has_variable(&self, name: &Name) -> bool {
        self.variables.contains(name) || name.owner().is_some_and(|it| self.variables.contains(&it))
    }
}

enum Binding {
    Procedure,
    Variable,
    /// A parameter, or the variable of a loop.
    Local,
}

/// A statement whose bare words have been looked up.
#[derive(Default)]
struct Signed {
    tokens: Vec<Spanned>,
    /// Words after a name that turned out to be a comment.
    comments: Vec<Span>,
    /// How each word is written in a stored procedure, which must not depend on the names of another day.
    spellings: Vec<(Span, String)>,
    insertions: FxHashMap<usize, Vec<Spanned>>,
    /// The first word that names nothing, or two things. Its token is `Unknown`.
    fault: Option<Error>,
}

pub(super) struct Signer<'a> {
    source: &'a Arc<Source>,
    glossary: &'a dyn Glossary,
    declared: Declared,
    /// Whether a `define` runs at once, so that its names have to exist now.
    pub(super) runs_now: bool,
}

/// The tokenizer takes the `hp` of `hp -= 7` for a variable, and the `hit` of `hit(3)` for a procedure.
fn is_unsigned(it: &Spanned, source: &Source) -> bool {
    matches!(it.token, Token::Variable | Token::Procedure)
        && source.slice(it.span).starts_with(Name::is_letter)
}

/// Whether the last of the tokens is the rows of a table, or the text of a `read`, and has a `{{`.
fn has_insertions(tokens: &[Spanned], source: &Source) -> bool {
    matches!(tokens, [.., verb, text]
        if matches!(verb.token, Token::Embedded(Notation::Rows | Notation::Prose)) && source.slice(text.span).contains("{{"))
}

impl<'a> Signer<'a> {
    pub(super) fn new(source: &'a Arc<Source>, glossary: &'a dyn Glossary) -> Self {
        Self { source, glossary, declared: Declared::default(), runs_now: false }
    }

    /// The tokens of a whole line, as far as its words can be looked up before any of it has run.
    pub(super) fn sign_line(mut self, tokens: &[Spanned]) -> Vec<Spanned> {
        self.declare(tokens);
        self.sign(tokens).tokens
    }

    fn text(&self, span: Span) -> String {
        clean(self.source.slice(span)).into_owned()
    }

    /// Notes the names that a statement makes for those after it.
    fn declare(&mut self, tokens: &[Spanned]) {
        for pair in tokens.windows(2) {
            match self.binding(pair[0].token, pair[1]) {
                Some((Binding::Procedure, name)) => {
                    self.declared.procedures.insert(name);
                    // What its body binds is its own.
                    return;
                }
                Some((Binding::Variable, name)) => _ = self.declared.variables.insert(name),
                Some((Binding::Local, _)) | None => {}
            }
        }
    }

    /// The name that a token binds, which depends on the one `before` it.
    fn binding(&self, before: Token, it: Spanned) -> Option<(Binding, Name)> {
        let binding = match (before, it.token) {
            (Token::As | Token::By, _) => return None,
            (Token::Define, Token::Name) => Binding::Procedure,
            (Token::Let | Token::Save | Token::Persist, Token::Name) => Binding::Variable,
            (Token::Command(verb), Token::CommandWord) if verb.declares() => Binding::Variable,
            (_, Token::Name) => Binding::Local,
            _ => return None,
        };
        Some((binding, Name::new(self.text(it.span).trim_start_matches('$'))))
    }

    fn sign(&self, tokens: &[Spanned]) -> Signed {
        let (mut signed, mut own, mut waiting) = (Signed::default(), Declared::default(), Vec::new());
        // The variables of a sweep are named after the roll that reads them.
        let sweep =
            tokens.iter().skip_while(|it| it.token != Token::Sweep).filter(|it| it.token == Token::Name);
        own.variables.extend(sweep.map(|it| Name::new(&self.text(it.span))));
        let mut is_in_definition = false;
        for (index, &it) in tokens.iter().enumerate() {
            match tokens[..index].last().and_then(|before| self.binding(before.token, it)) {
                Some((Binding::Procedure, name)) => {
                    own.owner = name.key().split_once('.').map(|(owner, _)| Name::new(owner));
                    is_in_definition = own.procedures.insert(name) && !self.runs_now
                }
                // In `let sword = sword`, the second is not yet the variable.
                Some((Binding::Variable, name)) => waiting.push(name),
                Some((Binding::Local, name)) => _ = own.variables.insert(name),
                None if it.token == Token::Separator => own.variables.extend(waiting.drain(..)),
                None => {}
            }
            if has_insertions(&tokens[..=index], self.source) {
                self.sign_insertions(it.span, &own, &mut signed);
            }
            match signed.tokens.last().and_then(|&before| self.as_position(before, it, &own)) {
                Some(inside) => (0..inside.len())
                    .for_each(|at| self.add(&inside, at, &own, is_in_definition, &mut signed)),
                None => self.add(tokens, index, &own, is_in_definition, &mut signed),
            }
        }
        signed
    }

    /// Looks up the words in each `{{…}}` of a raw text. One with an unknown word is left as it is, since a table may
    /// name another that is defined later.
    fn sign_insertions(&self, text: Span, own: &Declared, signed: &mut Signed) {
        for at in table::insertions(self.source.slice(text)) {
            let span = Span::new(text.start() + at.start, text.start() + at.end);
            let (tokens, mut inside) = (tokens_of_range(self.source, span).tokens, Signed::default());
            // A search for a near name is slow, and its error is not wanted.
            let is_known = |it: &Spanned| {
                !matches!(it.token, Token::Word { .. }) || self.longest_name(it.span, own).is_some()
            };
            if !tokens.iter().all(is_known) {
                continue;
            }
            (0..tokens.len()).for_each(|at| self.add(&tokens, at, own, true, &mut inside));
            if inside.fault.is_none() && !inside.spellings.is_empty() {
                signed.spellings.append(&mut inside.spellings);
                signed.insertions.insert(span.start(), inside.tokens);
            }
        }
    }

    /// Adds what `tokens[at]` stands for.
    fn add(
        &self,
        tokens: &[Spanned],
        at: usize,
        own: &Declared,
        is_in_definition: bool,
        signed: &mut Signed,
    ) {
        let it = tokens[at];
        if !matches!(it.token, Token::Word { .. }) && !is_unsigned(&it, self.source) {
            signed.fault = signed.fault.take().or_else(|| self.keyword_as_name(tokens, at, own));
            signed.tokens.push(it);
        } else if let Err(error) = self.word(&tokens[at..], own, is_in_definition, signed) {
            signed.fault.get_or_insert(error.at(self.source, it.span));
            signed.tokens.push(Spanned { token: Token::Unknown, ..it });
        }
    }

    fn meanings(&self, words: &str, own: &Declared) -> Meanings {
        let name = Name::new(words);
        if own.has_variable(&name) {
            return Meanings { is_variable: true, ..Meanings::default() };
        }
        let mut known = self.declared.in_session.borrow_mut();
        let mut meanings = *known.entry(words.to_owned()).or_insert_with(|| self.glossary.meanings(words));
        meanings.is_variable |= self.declared.has_variable(&name);
        meanings.is_procedure |= own.procedures.contains(&name) || self.declared.procedures.contains(&name);
        match &own.owner {
            Some(owner) if !meanings.any() => {
                let mut known = own.in_session.borrow_mut();
                *known.entry(words.to_owned()).or_insert_with(|| self.glossary.meanings_for(owner, &name))
            }
            _ => meanings,
        }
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
            // With no such name, a verb whose operand is missing is that verb, and gets the error that says so.
            _ if let Some(verb) = vocabulary::token_of(&text).filter(|verb| verb.needs_operand()) => verb,
            // It may be a statistic of whichever character is active when the procedure runs.
            _ if is_in_roll && is_in_definition => token,
            // Only the first fault is shown, and a suggestion is slow to find.
            _ if let Some(first) = &signed.fault => return Err(first.clone()),
            _ if is_in_definition
                && self.glossary.likely(&text).is_none()
                && (purposes::find(&text).is_none()
                    || signed.tokens.last().is_some_and(|it| it.token.is_operator())) =>
            {
                let word = excerpt(&text);
                return Err(self.unknown(tokens, false).with_help(format!(
                    "a value that each call gives is a parameter, as in `define NAME({word}) …`; a name that is made later needs its sign, as in `.{word}`; and a text has quotes"
                )));
            }
            _ if is_in_definition && self.glossary.likely(&text).is_some_and(|it| is_owned(&it, &text)) => {
                let error = Error::new(Code::UnknownName, format!("`{}` means nothing here", excerpt(&text)));
                return Err(error.with_fix(
                    span,
                    format!("${text}"),
                    "for that of the creature who calls this",
                ));
            }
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
        if let Some((procedure, field)) = word.rsplit_once('.')
            && self.glossary.meanings(procedure).is_procedure
        {
            return error.with_fix(span, format!("({procedure}).{field}"), "for a field of its result");
        }
        let statement = tokens
            .iter()
            .take_while(|it| it.token != Token::Separator)
            .last()
            .map_or(span, |it| span.to(it.span));
        purposes::with_help(error, &word, self.source.slice(statement), self.glossary)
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

/// Whether `variable` is such as `$orc.str`, for the word `str`.
fn is_owned(variable: &str, word: &str) -> bool {
    variable.starts_with('$') && variable.rsplit_once('.').is_some_and(|(_, own)| own == word)
}
