//! Names. Where one is bound it may be any word, keywords included.

use super::{NestKind, Tokenizer};
use crate::error::{Code, Error, excerpt};
use crate::name::Name;
use crate::syntax::shell::scanner::{Kind, Lexeme};
use crate::syntax::shell::token::Token;

/// How many names start here as they do in `face, n in`.
pub(super) fn loop_variables_at(mut it: Lexeme<'_>) -> Option<usize> {
    /// Looking further at every comma of a long list of variables would be quadratic.
    const MOST: usize = 20;
    for count in 1..=MOST {
        let after = it.name().filter(|_| it.kind != Kind::Dotted)?.next();
        if after.kind != Kind::Symbol(Token::Comma) {
            return after.is("in").then_some(count);
        }
        it = after.next();
    }
    None
}

/// Whether the `-` of `long-sword`, or the dots of `a..b`, would cut a name short.
fn is_cut_short(name: Lexeme<'_>) -> bool {
    let (mark, more) = (name.next(), name.next().next());
    let goes_on = more.touches && more.text().starts_with(|c| Name::is_letter(c) || c == '.');
    mark.touches
        && (mark.kind == Kind::Symbol(Token::Range) || mark.kind == Kind::Symbol(Token::Minus) && goes_on)
}

impl<'a> Tokenizer<'a> {
    /// `let`, `save` or `define`, with the name after it.
    pub(super) fn binding(&mut self, verb: Token, word: Lexeme<'a>) {
        self.context.awaits_operand = false;
        self.attach(verb, word);
        if verb == Token::Save {
            self.optional_word("persist", Token::Persist);
        }
        let has_position =
            |name: &Lexeme<'_>| name.next().touches && name.next().kind == Kind::Open(Token::BracketOpen);
        if let Some(list) = self.next.name().filter(|name| verb == Token::Let && has_position(name)) {
            self.context.awaits_assign = true;
            return self.take(Token::Variable, list);
        }
        // A `let` at the prompt is not noted, so that its name is read the same on this line as on later ones.
        let is_defining = self.line.tokens.first().is_some_and(|it| it.token == Token::Define);
        if verb == Token::Let && (is_defining || !self.nests.is_empty()) {
            self.own_names.bind_later(self.next, self.nests.len());
        }
        if !self.name() {
            return;
        }
        match verb {
            Token::Let => self.assign(),
            Token::Define if self.next.touches && self.next.kind == Kind::Open(Token::ParenOpen) => {
                self.attach(Token::CallOpen, self.next);
                self.open(NestKind::Parameters);
                self.parameter();
            }
            Token::Define => {
                self.start_statement();
                self.table();
            }
            _ => {}
        }
    }

    pub(super) fn parameter(&mut self) {
        while self.next.kind == Kind::Newline {
            self.skip();
        }
        if self.next.is("roll") && self.next.next().name().is_some() {
            self.optional_word("roll", Token::Roll);
        }
        self.own_names.bind(self.next, 0);
        if !matches!(self.next.kind, Kind::End | Kind::Close(Token::ParenClose)) && self.name() {
            self.assign();
        }
    }

    /// Takes the `face, n in` of a loop or a sweep, if that is next.
    pub(super) fn loop_variables(&mut self) -> bool {
        let may_start = match self.last() {
            Some(Token::For | Token::Sweep | Token::Choose(_)) => true,
            last => last == Some(Token::Comma) && self.context.is_inquiry,
        };
        let Some(count) = may_start.then(|| loop_variables_at(self.next)).flatten() else { return false };
        for remaining in (0..count).rev() {
            self.own_names.bind(self.next, self.nests.len());
            self.name();
            if remaining > 0 && self.next.kind == Kind::Symbol(Token::Comma) {
                self.attach(Token::Comma, self.next);
            }
        }
        self.optional_word("in", Token::In);
        if !self.next.next().is("do") {
            self.optional_word("subsets", Token::Subsets);
        }
        true
    }

    /// What may follow `sort`: `by FIELD`, then `desc`.
    pub(super) fn sort_order(&mut self) {
        if matches!(self.next.next().kind, Kind::Word | Kind::Die) && self.optional_word("by", Token::By) {
            self.name();
        }
        self.optional_word("desc", Token::SortDescending);
    }

    /// Takes the name of a field or of an argument, if one is next.
    pub(super) fn key(&mut self) -> bool {
        let may_be_key = !self.follows_operand()
            && matches!(self.innermost(), Some(NestKind::Bracket(Token::BraceClose | Token::ParenClose)));
        let name = may_be_key.then(|| self.next.name()).flatten();
        let key = name.filter(|name| name.next().kind == Kind::Symbol(Token::Colon));
        key.map(|key| self.attach(Token::Key, key)).is_some()
    }

    /// Takes `word` if it is the whole of the next name.
    fn optional_word(&mut self, word: &str, token: Token) -> bool {
        let is_next =
            self.next.is(word) && self.next.name().is_some_and(|name| name.text().len() == word.len());
        if is_next {
            self.attach(token, self.next);
        }
        is_next
    }

    fn assign(&mut self) {
        if self.next.kind == Kind::Equals {
            self.attach(Token::Assign, self.next);
        }
    }

    /// Takes the name being bound, and returns whether there is one.
    fn name(&mut self) -> bool {
        if let Some(name) = self.next.name().filter(|&name| name.text() != "_" && !is_cut_short(name)) {
            self.attach(Token::Name, name);
            return true;
        }
        let word = self.next.before(|c| c.is_whitespace() || ";(),=".contains(c));
        let message = match word.text() {
            "" => "a name is needed here".to_owned(),
            text => format!("`{}` is not a name", excerpt(text)),
        };
        let help =
            "a name is letters, digits and `_`, with dots between its parts and no digit first: `char.str`";
        self.refuse(Error::new(Code::Syntax, message).with_help(help), word);
        false
    }

    /// The field of `$list[1].hits`, or a procedure's name.
    pub(super) fn dotted(&mut self) {
        let it = self.next;
        let follows_bracket = matches!(
            self.last(),
            Some(Token::ParenClose | Token::BracketClose | Token::BraceClose | Token::Label)
        );
        if follows_bracket && self.touches_last() && !it.is_called() {
            let field = it.text()[1..].split('.').next().unwrap_or_default();
            self.attach(Token::Field, it.cut(1 + field.len()));
        } else {
            self.take(Token::Procedure, it);
        }
    }
}
