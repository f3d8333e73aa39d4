//! Roll20's queries: `?{Bonus|0}` and `?{Weapon|Sword,1d8|Bow,1d6}`.

use super::{Expansion, name_of, text_of};
use crate::error::{Code, Error, Result, excerpt};
use crate::syntax::dialects::token::word_at;

impl Expansion<'_> {
    pub(super) fn queries(&mut self, mut text: &str, level: usize) -> Result<String> {
        let mut expanded = String::new();
        while let Some((before, after)) = text.split_once("?{") {
            // An attribute that is left in a query brings a brace of its own.
            let mut ends = after.match_indices('}').map(|(end, _)| end);
            let mut start = 0;
            let end = ends.find(|&end| !after[std::mem::replace(&mut start, end)..end].contains("@{"));
            let end = end.ok_or_else(|| {
                Error::new(Code::Syntax, format!("the query `?{{{}` is never closed", excerpt(after)))
                    .with_help("add `}`")
            })?;
            let may_be_blank = after[end + 1..].trim().is_empty()
                && before.trim_end().ends_with(|c: char| c.is_ascii_digit() || ")]".contains(c));
            let answer = decoded(&self.answer(&after[..end], may_be_blank)?);
            self.check_limits(&answer, level + 1)?;
            expanded += before;
            expanded += &self.queries(&answer, level + 1)?;
            text = &after[end + 1..];
        }
        Ok(expanded + text)
    }

    /// `query` is `Prompt`, `Prompt|default` or `Prompt|Label,value|…`. The same prompt is asked once.
    fn answer(&mut self, query: &str, may_be_blank: bool) -> Result<String> {
        let mut parts = query.split('|');
        let prompt = parts.next().unwrap_or_default().trim();
        if let Some(answer) = self.answers.get(prompt) {
            return Ok(answer.clone());
        }
        let answer = match parts.collect::<Vec<_>>()[..] {
            [] => match self.surroundings.ask(&format!("{prompt}: "))? {
                Some(answer) => answer,
                None => self.stored_answer(prompt, may_be_blank)?,
            },
            [default] => {
                let answer = self.surroundings.ask(&format!("{prompt} [{default}]: "))?;
                answer.filter(|answer| !answer.trim().is_empty()).unwrap_or_else(|| default.to_owned())
            }
            ref options => self.choice(prompt, options)?,
        };
        self.answers.insert(prompt.to_owned(), answer.clone());
        Ok(answer)
    }

    /// With nobody to ask, a query without a default reads the variable that its prompt names. Only
    /// one that trails a whole formula `may_be_blank`: a blank in `?{Dice}d6` would roll one die.
    fn stored_answer(&mut self, prompt: &str, may_be_blank: bool) -> Result<String> {
        let name = name_of(prompt);
        let stored = self.surroundings.variable(&name);
        if stored.is_none() && may_be_blank {
            return Ok(String::new());
        }
        let value = stored.ok_or_else(|| {
            let cause = format!("the query `{}` has no default, and there is nobody to ask", excerpt(prompt));
            Error::new(Code::UnknownName, cause)
                .with_help(format!("answer it first with `let {} = …`", excerpt(name.key())))
        })?;
        let value = value.total()?;
        let text = text_of(&value);
        self.pasted.insert(name, value);
        Ok(text)
    }

    fn choice(&mut self, prompt: &str, options: &[&str]) -> Result<String> {
        let options: Vec<_> =
            options.iter().map(|option| option.split_once(',').unwrap_or((option, option))).collect();
        let labels: Vec<_> = options.iter().map(|(label, _)| label.trim()).collect();
        let answer = self.surroundings.ask(&format!("{prompt} ({}) [{}]: ", labels.join(", "), labels[0]))?;
        let typed = answer.unwrap_or_default().trim().to_lowercase();
        let starting: Vec<_> =
            (0..labels.len()).filter(|&at| labels[at].to_lowercase().starts_with(&typed)).collect();
        match (starting.iter().find(|&&at| labels[at].to_lowercase() == typed), &starting[..]) {
            _ if typed.is_empty() => Ok(options[0].1.to_owned()),
            (Some(&chosen), _) | (None, &[chosen]) => Ok(options[chosen].1.to_owned()),
            _ => Err(Error::new(Code::Arguments, format!("`{}` is not one of the answers", excerpt(&typed)))
                .with_help(format!("choose from {}", excerpt(&labels.join(", "))))),
        }
    }
}

/// Nested queries write their own `|`, `,` and `}` as HTML entities, of which each level takes off one.
fn decoded(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = piece.strip_prefix('#');
        let name = word_at(digits.unwrap_or(piece));
        let character = match name {
            _ if digits.is_some() => name.parse().ok().and_then(char::from_u32),
            "amp" => Some('&'),
            "vert" | "verbar" => Some('|'),
            "comma" => Some(','),
            "lbrace" | "lcub" => Some('{'),
            "rbrace" | "rcub" => Some('}'),
            _ => None,
        };
        match character.zip(digits.unwrap_or(piece)[name.len()..].strip_prefix(';')) {
            Some((character, rest)) => plain.extend([character].into_iter().chain(rest.chars())),
            None => plain.extend(["&", piece]),
        }
    }
    plain
}
