//! Positions without signs, as in `for i in 1..3 do p[i + 1] end`. Until names are known, such a bracket is a label.

use super::{Declared, Signer};
use crate::name::Name;
use crate::syntax::shell::parse::tokens_of_range;
use crate::syntax::shell::token::{Spanned, Token};

impl Signer<'_> {
    /// The tokens of `label` as a position, if it touches what may be a list and names one of the statement's own
    /// variables. Any other name is as likely to be a label, so the checker refuses that.
    pub(super) fn as_position(
        &self,
        before: Spanned,
        label: Spanned,
        own: &Declared,
    ) -> Option<Vec<Spanned>> {
        use Token::{BracketClose, End, Field, IndexOpen, ParenClose, Variable};
        if !may_be_position(&label)
            || !matches!(before.token, Variable | Field | ParenClose | BracketClose | End)
        {
            return None;
        }
        let (text, list) = (self.text(label.span), self.text(before.span));
        // `$bonus[bonus]` labels a value with its name.
        let is_own_name = text.trim_matches(['[', ']']) == list.trim_start_matches('$');
        Name::words_in(&text).find(|(_, word)| !is_own_name && own.has_variable(&Name::new(word)))?;
        let line = tokens_of_range(self.source, label.span);
        let mut tokens = line.fault.is_none().then_some(line.tokens)?;
        *tokens.first_mut()? = Spanned { token: IndexOpen, touches: true, ..tokens[0] };
        Some(tokens)
    }
}

pub(super) fn may_be_position(it: &Spanned) -> bool {
    it.token == Token::Label && it.touches
}
