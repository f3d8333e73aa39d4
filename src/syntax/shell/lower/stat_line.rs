//! The operands of `init add`: perhaps a count, then names that are each followed by a roll.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::name::Name;
use crate::source::Span;
use crate::syntax::shell::housekeeping::{HousekeepingVerb, STAT_LINE, is_amount};
use crate::syntax::shell::tree::{CommandOperand, Id, Syntax};
use crate::value::UnaryOp;

impl Lowering<'_> {
    pub(super) fn check_stat_line(
        &self,
        command: HousekeepingVerb,
        operands: &[CommandOperand],
    ) -> Result<()> {
        use CommandOperand::{Roll, Word};
        if let Some(&Roll(first)) = operands.iter().find(|it| !matches!(it, Word(_))) {
            self.refuse_unclear_initiative(first)?;
        }
        let text = |span: Span| self.source.slice(span);
        let pairs = match operands {
            &[Word(action), ..] if !command.has_stat_line(text(action)) => return Ok(()),
            &[_, Word(count), Word(sign), ..] if text(sign).starts_with(['+', '-', '*']) => {
                let error = Error::new(Code::Syntax, "a count with spaces in it goes in brackets");
                return Err(error
                    .with_help("as in `init add (1d4 + 1) bat 1d20`")
                    .at(self.source, count.to(sign)));
            }
            [_, Word(count), pairs @ ..] if !pairs.is_empty() && is_amount(text(*count)) => pairs,
            _ => operands.get(1..).unwrap_or_default(),
        };
        let mut names = FxHashSet::default();
        for (index, pair) in pairs.chunks(2).enumerate() {
            let Word(span) = pair[0] else { continue };
            let word = excerpt(text(span));
            let (cause, help) = match (index, pair) {
                (0, [_]) if matches!(operands, &[_, Word(count), _] if text(count).starts_with('$')) => (
                    format!("`{word}` stands where the name does, after the count"),
                    "with a variable for the name, write the count too, as in `init add 1 $name 1d20`",
                ),
                (0, [_]) => (
                    format!("{word} needs a roll for initiative"),
                    "add one such as `1d20+2`, or the number that was rolled at the table",
                ),
                (_, [_]) => (format!("`{word}` needs a value after it"), STAT_LINE),
                (1.., _) if !names.insert(Name::new(text(span))) => {
                    (format!("`{word}` is given twice"), "each combatant takes an `init add` of its own")
                }
                _ => continue,
            };
            return Err(Error::new(Code::Arguments, cause).with_help(help).at(self.source, span));
        }
        Ok(())
    }

    /// `init add aria +2` and `init add wolf -1`, as chat bots have them, and `init add 3 orc 15/12/9`.
    fn refuse_unclear_initiative(&self, roll: Id) -> Result<()> {
        let (span, text) = (self.span(roll), self.source.slice(self.span(roll)));
        if text.contains('/') && text.split('/').all(|part| part.trim().parse::<u32>().is_ok()) {
            let help = "each number that was rolled at the table takes an `init add` of its own";
            return Err(self.ambiguity(roll, "this would divide").with_help(help));
        }
        let Syntax::Unary(sign @ (UnaryOp::Plus | UnaryOp::Negate), bonus) = self.tree[roll] else {
            return Ok(());
        };
        let Some(bonus) = self.written_integer(bonus) else { return Ok(()) };
        let (rolled, total) = match sign {
            UnaryOp::Plus => (format!("1d20+{bonus}"), bonus.to_string()),
            _ => (format!("1d20-{bonus}"), format!("(-{bonus})")),
        };
        Err(self
            .ambiguity(roll, "this could be a bonus or a total")
            .with_fix(span, rolled, "to roll")
            .with_fix(span, total, "for a roll made at the table"))
    }
}
