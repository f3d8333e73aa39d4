//! Better help for an error, from what was not known where it arose: the stored names, or the spelling.

use super::SETTINGS;
use super::scope::Scope;
use crate::error::{Code, Error, excerpt};
use crate::games;
use crate::name::Name;
use crate::store::Section;
use crate::syntax::shell;
use crate::tracker::initiative;

impl Scope<'_> {
    pub(super) fn with_advice(&self, error: Error) -> Error {
        let help = self
            .meant_name(&error)
            .or_else(|| self.lasting_assignment(&error))
            .or_else(|| misread_verb(&error))
            .or_else(|| spaced_thousands(&error));
        help.into_iter().fold(error, Error::with_help)
    }

    /// A bare word is often a name without its sigil.
    fn meant_name(&self, error: &Error) -> Option<String> {
        let place = error.place().filter(|_| error.code() == Code::UnknownName)?;
        let word = Name::parse(place.source.slice(place.span))?;
        let built_in = games::variable_names().map(|name| format!("${name}"));
        let name = self.all_names().into_iter().chain(built_in).find(|name| name[1..] == *word.key());
        let starts_line = place.source.text[..place.span.start()].rsplit('\n').next()?.trim().is_empty();
        let meant = name.or_else(|| self.meant_statement(word.key()).filter(|_| starts_line))?;
        Some(format!("did you mean `{meant}`?"))
    }

    fn meant_statement(&self, word: &str) -> Option<String> {
        let statement = match word {
            "next" if self.draft.get(Section::State, initiative::KEY).is_some() => "init next",
            "initiative" => "init",
            "load" => "import",
            "ls" => "list",
            _ if SETTINGS.iter().any(|setting| setting.name == word) => return Some(format!("set {word}")),
            _ => {
                let game = games::names().find(|game| game.split('.').next() == Some(word));
                return game.map(|game| format!(".{game}"));
            }
        };
        Some(statement.to_owned())
    }

    /// Replaces help that says `let hp = …` when `$hp` is stored, since `let` would only hide it.
    fn lasting_assignment(&self, error: &Error) -> Option<String> {
        let rest = error.help()?.strip_prefix("write `let ")?;
        let (typed, rest) = rest.split_once(" = ")?;
        let name = Name::parse(typed).filter(|name| self.session_variable(name).is_none())?;
        self.persistent(&name).ok()?.map(|_| format!("write `save persist {typed} {rest}"))
    }
}

/// A verb often finds the stack empty because its dice were read as something else, as in `count 5+ 6d6`.
fn misread_verb(error: &Error) -> Option<String> {
    /// The source is read again for each error.
    const LONGEST: usize = 10_000;
    let place =
        error.place().filter(|it| error.code() == Code::EmptyStack && it.source.text.len() < LONGEST)?;
    shell::doubt_at(&place.source, place.span)
}

/// `10 000`, whose `000` the grammar or the lowering has found left over.
fn spaced_thousands(error: &Error) -> Option<String> {
    let place = error.place().filter(|_| matches!(error.code(), Code::Syntax | Code::NotARoll))?;
    let (before, after) = place.source.text.split_at_checked(place.span.start())?;
    let is_digits = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    let is_separator = |c: char| !c.is_alphanumeric() && c != '.';
    let first = before.strip_suffix([' ', '\u{a0}', '\u{202f}'])?.rsplit(is_separator).next();
    let first = first.filter(is_digits).filter(|word| (1..=3).contains(&word.len()))?;
    let groups: String =
        after.split(is_separator).take_while(|word| word.len() == 3 && is_digits(word)).collect();
    // Outside a roll, `1 100` may as well be two numbers.
    let is_likely = groups.ends_with("000") || (error.code() == Code::NotARoll && !groups.is_empty());
    is_likely.then(|| format!("write a number without spaces: `{first}{}`", excerpt(&groups)))
}
