//! Suggested edits, and the sentence of help that offers them.

use super::{Error, excerpt};
use crate::source::Span;

/// An edit of the text that an error points into, which makes the statement mean one thing.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub(crate) span: Span,
    /// What to put in the place of `span`.
    pub(crate) text: String,
    /// Such as "to add it once". It may be empty where there is only one reading.
    pub(crate) purpose: String,
}

impl Error {
    pub(crate) fn with_fix(
        mut self,
        span: Span,
        text: impl Into<String>,
        purpose: impl Into<String>,
    ) -> Self {
        self.0.fixes.push(Fix { span, text: text.into(), purpose: purpose.into() });
        self.compose_help()
    }

    /// Help in words, which follows any fixes.
    pub(crate) fn with_help(mut self, advice: impl Into<String>) -> Self {
        self.0.advice = Some(advice.into());
        self.compose_help()
    }

    pub(crate) fn advice(&self) -> Option<&str> {
        self.0.advice.as_deref()
    }

    pub(crate) fn fixes(&self) -> &[Fix] {
        &self.0.fixes
    }

    /// "write `A` to do this, or `B` to do that; ADVICE"
    fn compose_help(mut self) -> Self {
        let offers =
            self.0.fixes.iter().map(|fix| format!("`{}` {}", fix.shown(), fix.purpose).trim_end().to_owned());
        let offers = match &offers.collect::<Vec<_>>()[..] {
            [] => None,
            [only] => Some(format!("write {only}")),
            [earlier @ .., last] => Some(format!("write {}, or {last}", earlier.join(", "))),
        };
        self.0.help =
            Some(Vec::from_iter(offers.iter().chain(&self.0.advice).map(String::as_str)).join("; "));
        self
    }
}

impl Fix {
    /// Its text on one line, so that it can be typed as it is printed. Only a very long one is cut short.
    fn shown(&self) -> String {
        const LONGEST: usize = 400;
        if self.text.len() > LONGEST || self.text.contains('\n') && self.text.contains('#') {
            return excerpt(&self.text).into_owned();
        }
        let lines = self.text.lines().map(str::trim).filter(|line| !line.is_empty());
        let goes_on = |line: &str| line.ends_with(['+', '-', '*', '/', ',', '(', '[', '{']);
        let needs_no_separator = |line: &str| {
            matches!(line.rsplit([' ', ')']).next(), Some("then" | "do" | "else")) || goes_on(line)
        };
        lines.fold(String::new(), |all, line| match all.as_str() {
            "" => line.to_owned(),
            before if needs_no_separator(before) || line.starts_with([')', ']', '}']) => {
                format!("{all} {line}")
            }
            _ => format!("{all}; {line}"),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_ends_like_a_keyword_still_ends_its_statement() {
        let fix =
            Fix { span: Span::default(), text: "do\n  $judo\n  -1\nend".into(), purpose: String::new() };
        assert_eq!(fix.shown(), "do $judo; -1; end");
    }
}
