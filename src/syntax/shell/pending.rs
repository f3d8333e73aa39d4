//! Joins lines, as they are typed or piped, into texts that can be run.

use super::tokenizer::{Tokenizer, Unclosed};
use crate::syntax::{Cleaned, dice_language};

#[derive(Default)]
pub(crate) struct Pending {
    text: String,
    unclosed: Unclosed,
    is_in_program: bool,
}

impl Pending {
    /// Adds one line, or several.
    pub(crate) fn push(&mut self, lines: &str) {
        for line in lines.strip_suffix('\n').unwrap_or(lines).split('\n') {
            self.is_in_program |= self.unclosed.is_empty() && dice_language::starts_program(line);
            if self.is_in_program {
                self.is_in_program = !dice_language::ends_program(line);
            } else {
                let cleaned = Cleaned::new(line);
                self.unclosed =
                    Tokenizer::new(line, &cleaned).continue_from(std::mem::take(&mut self.unclosed));
            }
            self.text.push_str(line);
            self.text.push('\n');
        }
    }

    /// Whether a block, a bracket or a Dice Language program is waiting for its end.
    pub(crate) fn is_open(&self) -> bool {
        self.is_in_program || !self.unclosed.is_empty()
    }

    /// The lines so far, without the last newline.
    pub(crate) fn take(&mut self) -> String {
        let mut text = std::mem::take(self).text;
        text.pop();
        text
    }
}
