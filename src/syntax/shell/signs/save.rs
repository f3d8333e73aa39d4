//! A `save` that reads as something else: a change of a counter, or a saving throw.

use super::Signer;
use crate::error::{Code, Error, Result};
use crate::syntax::shell::token::{Spanned, Token};

impl Signer<'_> {
    pub(super) fn refuse_misread_save(&self, tokens: &[Spanned]) -> Result<()> {
        let [Spanned { token: Token::Save, span: verb, .. }, .., last] = *tokens else { return Ok(()) };
        let is_persistent = tokens[1].token == Token::Persist;
        let [name, value @ ..] = &tokens[1 + usize::from(is_persistent)..] else { return Ok(()) };
        let has_sign = self.text(verb.to(name.span)).contains('$');
        let (whole, name) = (verb.to(last.span), &self.text(name.span));
        let refusal = |cause: String| Error::new(Code::Ambiguous, cause).at(self.source, whole);
        match *value {
            [Spanned { token: Token::Plus, .. }, first, ..] if self.glossary.meanings(name).is_counter => {
                let amount = self.text(first.span.to(last.span));
                Err(refusal(format!("`save` sets ${name}, but this looks like a change"))
                    .with_fix(whole, format!("${name} += {amount}"), "to add to it")
                    .with_fix(whole, format!("save persist {name} {amount}"), "to set it"))
            }
            [] | [Spanned { token: Token::Edge(_), .. }]
                if !is_persistent
                    && !has_sign
                    && self.glossary.meanings(&format!("{name}_save")).is_procedure =>
            {
                let edge = value.first().map_or(String::new(), |it| format!(" {}", self.text(it.span)));
                Err(refusal(format!("`save` names a result, and this would make ${name}"))
                    .with_fix(whole, format!("{name}_save{edge}"), "for the saving throw")
                    .with_fix(whole, format!("save ${name}{edge}"), "for the variable"))
            }
            _ => Ok(()),
        }
    }
}
