//! Suggested edits, and the sentence of help that offers them.

use std::sync::Arc;

use super::{Error, excerpt};
use crate::source::{Source, Span};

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

    /// Shows each fix as the whole `statement` of `source` that it makes, if that adds little, so that it can be typed as it is.
    pub(crate) fn in_statement(self, source: &Arc<Source>, statement: Span) -> Self {
        const MOST_ADDED: usize = 60;
        let text = source.slice(statement);
        let is_within = |fix: &Fix| {
            statement.start() <= fix.span.start()
                && fix.span.end() <= statement.end()
                && text.len() - fix.span.range().len() <= MOST_ADDED
        };
        let is_here = self.place().is_some_and(|place| Arc::ptr_eq(&place.source, source));
        if !is_here || self.0.fixes.is_empty() || text.contains('\n') {
            return self;
        }
        self.compose_help_with(&|fix| match is_within(fix) {
            true => shown(&source.edited(statement, [(fix.span, fix.text.clone())])),
            false => shown(&fix.text),
        })
    }

    fn compose_help(self) -> Self {
        self.compose_help_with(&|fix| shown(&fix.text))
    }

    /// "write `A` to do this, or `B` to do that; ADVICE"
    fn compose_help_with(mut self, shown: &dyn Fn(&Fix) -> String) -> Self {
        let offers =
            self.0.fixes.iter().map(|fix| format!("`{}` {}", shown(fix), fix.purpose).trim_end().to_owned());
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

/// A text on one line, so that it can be typed as it is printed. Only a very long one is cut short.
fn shown(text: &str) -> String {
    const LONGEST: usize = 400;
    if text.len() > LONGEST || text.contains('\n') && text.contains('#') {
        return excerpt(text).into_owned();
    }
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let goes_on = |line: &str| line.ends_with(['+', '-', '*', '/', ',', '(', '[', '{']);
    let needs_no_separator =
        |line: &str| matches!(line.rsplit([' ', ')']).next(), Some("then" | "do" | "else")) || goes_on(line);
    lines.fold(String::new(), |all, line| match all.as_str() {
        "" => line.to_owned(),
        before if needs_no_separator(before) || line.starts_with([')', ']', '}']) => {
            format!("{all} {line}")
        }
        _ => format!("{all}; {line}"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_ends_like_a_keyword_still_ends_its_statement() {
        assert_eq!(shown("do\n  $judo\n  -1\nend"), "do $judo; -1; end");
    }
}
