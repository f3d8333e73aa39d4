//! Fills in the layout of a printed line from what was rolled.

mod branch;
mod call;

pub(super) use self::call::Calls;
use super::{Frame, Mark, Roller};
use crate::budget::Budget;
use crate::error::Result;
use crate::ir::{DiceStyle, MarkId, Piece};
use crate::reply::{Role, Styled, Thrown};
use crate::value::{Die, Faces, Number, Value};

impl Roller<'_> {
    pub(super) fn write_layout(
        &mut self,
        text: &mut Styled,
        frame: &mut Frame<'_>,
        layout: &[Piece],
        result: &Value,
    ) -> Result<()> {
        self.writer(text, frame, result).pieces(layout)?;
        // On a later pass of a loop, a node that is skipped must not show what it gave before.
        for_each_mark(layout, &mut |_, mark| _ = frame.marks.get_mut(mark.index()).map(Option::take));
        Ok(())
    }

    fn writer<'w>(&'w mut self, text: &'w mut Styled, frame: &'w Frame<'_>, result: &'w Value) -> Writer<'w> {
        Writer {
            text,
            comment: &mut self.transcript.comment,
            report: &mut self.report,
            calls: &self.transcript.calls,
            log: self.log.as_deref().unwrap_or_default(),
            marks: &frame.marks,
            budget: self.budget,
            result,
        }
    }
}

fn for_each_mark(layout: &[Piece], visit: &mut dyn FnMut(&Piece, MarkId)) {
    for piece in layout {
        match piece {
            Piece::Value(mark) | Piece::Total(mark) | Piece::Dice(mark, _) | Piece::Call(mark) => {
                visit(piece, *mark)
            }
            Piece::Entries(mark, entries) => {
                visit(piece, *mark);
                entries.iter().for_each(|entry| for_each_mark(entry, visit));
            }
            Piece::IfRolled(working, _) => for_each_mark(working, visit),
            _ => {}
        }
    }
}

struct Writer<'a> {
    text: &'a mut Styled,
    comment: &'a mut Option<String>,
    report: &'a mut Styled,
    calls: &'a Calls,
    log: &'a [Thrown],
    marks: &'a [Option<Mark>],
    budget: &'a mut Budget,
    result: &'a Value,
}

impl<'a> Writer<'a> {
    fn pieces(&mut self, layout: &[Piece]) -> Result<()> {
        for (index, piece) in layout.iter().enumerate() {
            let after = &layout[index + 1..];
            match piece {
                Piece::Text(_, sign) if sign == "-" && self.absorb_minus(after) => {}
                Piece::Text(role, text) => drop(self.text.push(*role, text)),
                Piece::Constant(value) => self.operand(value, after)?,
                Piece::Result => self.value(Role::Total, self.result)?,
                Piece::ResultTotal => self.value(Role::Total, &self.result.total()?)?,
                Piece::Verdict => self.verdict(),
                Piece::Value(mark) => {
                    self.marked(*mark, |this, mark| this.value(Role::Plain, &mark.value))?
                }
                Piece::Total(mark) => {
                    self.marked(*mark, |this, mark| this.operand(&mark.value.total()?, after))?
                }
                Piece::Dice(mark, style) => {
                    self.marked(*mark, |this, mark| this.dice(&this.log[mark.thrown.clone()], *style))?
                }
                Piece::Entries(mark, entries) => {
                    self.marked(*mark, |this, mark| this.entries(mark, entries))?
                }
                Piece::Call(mark) => {
                    let is_alone = index == 0 && after.first().is_none_or(|next| next.is_text(" = "));
                    self.marked(*mark, |this, mark| this.call(mark, is_alone, after))?
                }
                Piece::IfRolled(working, otherwise) => {
                    self.pieces(if self.shows_dice(working) { working } else { otherwise })?
                }
                Piece::SetAside(set) => self.set_aside(set),
                Piece::Updated(name) if self.report.is_empty() => {
                    self.text.push(Role::Name, format_args!("${name}")).plain(" is now ");
                    self.value(Role::Total, self.result)?
                }
                Piece::Updated(_) => drop(self.text.append(&std::mem::take(self.report))),
                Piece::Comment(comment) => {
                    self.text.push(Role::Faint, " # ").push(Role::Text, comment);
                    *self.comment = Some(comment.clone());
                }
            }
        }
        Ok(())
    }

    fn marked(&mut self, mark: MarkId, write: impl FnOnce(&mut Self, &'a Mark) -> Result<()>) -> Result<()> {
        match self.marks.get(mark.index()) {
            Some(Some(mark)) => write(self, mark),
            _ => {
                self.text.plain('…');
                Ok(())
            }
        }
    }

    /// Whether a working has dice to show. One that joins or compares texts is not shown, whatever it rolled.
    fn shows_dice(&self, layout: &[Piece]) -> bool {
        let (mut has_dice, mut has_text) = (false, false);
        for_each_mark(layout, &mut |piece, mark| {
            let Some(Some(mark)) = self.marks.get(mark.index()) else { return };
            has_dice |= matches!(piece, Piece::Dice(..) | Piece::Call(_)) && !mark.thrown.is_empty();
            has_text |= matches!(mark.value, Value::Text(_));
        });
        has_dice && !has_text
    }

    /// Explains a set: a newcomer takes the `[20]` of `d20+5` for a natural 20, and expects `2d6+3` to add 3 once.
    fn set_aside(&mut self, set: &str) {
        let Value::List(list) = self.result else { return };
        let (Some(die), Ok(total)) =
            (list.items().first().and_then(|item| item.die.as_ref()), self.result.to_number())
        else {
            return;
        };
        let sign = if die.bonus < 0 { '-' } else { '+' };
        let bonus = die.bonus.unsigned_abs();
        let aside = match list.items() {
            _ if bonus == 0 => return,
            [only] if let Some(face) = face_of(&only.value, die) => {
                format!("({}: {face}) {sign} {bonus}", die.faces)
            }
            _ => format!(
                "= {total}, {sign}{bonus} on each die; r {set} {} it once",
                if die.bonus < 0 { "subtracts" } else { "adds" }
            ),
        };
        self.text.push(Role::Aside, format_args!("  {aside}"));
    }

    /// A number within arithmetic, where `7/3` or `-2` could bind wrongly without parentheses.
    fn operand(&mut self, value: &Value, after: &[Piece]) -> Result<()> {
        let Value::Number(number) = value else { return self.value(Role::Plain, value) };
        let is_base = after.first().is_some_and(|next| next.is_text(" ^ "));
        let follows = |signs: &[&str]| signs.iter().any(|sign| self.text.as_str().ends_with(sign));
        let needs_brackets = (*number < Number::ZERO && (is_base || follows(&["-"])))
            || (!number.is_decimal() && (is_base || follows(&["/ ", "^ ", "% ", "/ -", "^ -", "% -"])));
        let written = number.to_string();
        match written.strip_prefix('-') {
            _ if needs_brackets => self.text.plain(format_args!("({written})")),
            Some(magnitude) if self.absorb_minus(after) => self.text.plain(magnitude),
            _ => self.text.plain(written),
        };
        Ok(())
    }

    /// Takes a minus sign into the `+` or `-` just written, unless that would change the sum.
    fn absorb_minus(&mut self, after: &[Piece]) -> bool {
        let text = self.text.as_str();
        let flipped = match text {
            _ if text.ends_with(" + ") => "- ",
            _ if text.ends_with(" - ") => "+ ",
            _ => return false,
        };
        // Rounding down and remainders are not symmetric about zero.
        let mut depth = 0;
        let mut product = after.iter().take_while(|piece| {
            depth += i32::from(piece.is_text("(")) - i32::from(piece.is_text(")"));
            depth > 0 || !(piece.is_text(" + ") || piece.is_text(" - "))
        });
        if product.any(|piece| piece.is_text(" // ") || piece.is_text(" % ")) {
            return false;
        }
        self.text.truncate(text.len() - flipped.len());
        self.text.plain(flipped);
        true
    }

    fn value(&mut self, role: Role, value: &Value) -> Result<()> {
        match value {
            Value::Text(text) => {
                // Many elements can share one long text, so this is paid for as it is written.
                self.budget.spend(text.len() as u64)?;
                self.text.push(Role::Text, text);
            }
            Value::List(list) => {
                self.text.push(role, '[');
                for (index, item) in list.items().iter().enumerate() {
                    self.text.push(role, if index == 0 { "" } else { ", " });
                    let die = item.die.as_deref().filter(|die| die.bonus == 0 && list.items().len() == 1);
                    self.value(natural(&item.value, die).unwrap_or(role), &item.value)?;
                }
                self.text.push(role, ']');
            }
            _ => drop(self.text.push(role, value)),
        }
        Ok(())
    }

    fn verdict(&mut self) {
        let (role, verdict) = match self.result {
            Value::Truth(true) => (Role::Success, "success".to_owned()),
            Value::Truth(false) => (Role::Failure, "failure".to_owned()),
            Value::Text(text) if matches!(&**text, "success" | "critical success") => {
                (Role::Success, text.to_string())
            }
            Value::Text(text) if matches!(&**text, "failure" | "critical failure") => {
                (Role::Failure, text.to_string())
            }
            other => (Role::Text, other.to_string()),
        };
        self.text.push(role, verdict);
    }

    fn dice(&mut self, dice: &[Thrown], style: DiceStyle) -> Result<()> {
        let between = if style == DiceStyle::Added { " + " } else { ", " };
        if dice.is_empty() {
            self.text.plain('(').push(Role::Faint, "no dice").plain(')');
        }
        for (index, kind) in dice.chunk_by(Thrown::is_of_same_term).enumerate() {
            self.text.plain(if index == 0 { "" } else { between }).plain('(');
            if let Some(die) = &kind[0].die {
                self.budget.spend(if die.faces.run().is_some() { 1 } else { die.faces.len() })?;
                let bonus = if die.bonus == 0 { String::new() } else { format!("{:+}", die.bonus) };
                self.text.push(Role::Faint, format_args!("{}{bonus}: ", die.faces));
            }
            for (index, thrown) in kind.iter().enumerate() {
                self.text.plain(if index == 0 { "" } else { between });
                self.die(thrown)?;
            }
            self.text.plain(')');
        }
        Ok(())
    }

    fn die(&mut self, thrown: &Thrown) -> Result<()> {
        let role = role_of(thrown);
        self.budget.spend(1 + thrown.value.text_bytes() as u64 / 2)?;
        match &thrown.value {
            Value::Text(text) if role == Role::Plain => self.text.push(Role::Text, text),
            value => self.text.push(role, value),
        };
        self.signs(thrown);
        Ok(())
    }

    fn signs(&mut self, thrown: &Thrown) {
        for (applies, sign) in
            [(thrown.has_exploded, '!'), (thrown.is_success, '*'), (thrown.is_failure, 'f')]
        {
            if applies {
                self.text.push(role_of(thrown), sign);
            }
        }
    }

    fn entries(&mut self, mark: &Mark, entries: &[Vec<Piece>]) -> Result<()> {
        for (index, (entry, thrown)) in entries.iter().zip(&self.log[mark.thrown.clone()]).enumerate() {
            self.text.plain(if index == 0 { "" } else { ", " });
            if thrown.is_kept {
                self.pieces(entry)?;
                self.signs(thrown);
            } else {
                let before = std::mem::take(self.text);
                self.pieces(entry)?;
                let dropped = std::mem::replace(self.text, before);
                self.text.push(Role::Dropped, dropped.as_str());
            }
        }
        Ok(())
    }
}

fn role_of(thrown: &Thrown) -> Role {
    match thrown {
        Thrown { is_kept: false, .. } => Role::Dropped,
        Thrown { is_success: true, .. } => Role::Success,
        Thrown { is_failure: true, .. } => Role::Failure,
        Thrown { has_exploded: true, .. } => Role::Exploded,
        _ => natural(&thrown.value, thrown.die.as_deref()).unwrap_or(Role::Plain),
    }
}

/// The role of a natural 20 or 1, if `shown` is one.
fn natural(shown: &Value, die: Option<&Die>) -> Option<Role> {
    match face_of(shown, die.filter(|die| matches!(die.faces, Faces::Numbered(20)))?)? {
        20 => Some(Role::Natural20),
        1 => Some(Role::Natural1),
        _ => None,
    }
}

fn face_of(shown: &Value, die: &Die) -> Option<i64> {
    shown.scalar_number()?.to_integer()?.checked_sub(die.bonus)
}
