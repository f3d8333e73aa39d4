//! `init note`: conditions on those in the order.

use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{Global, Names, Word};
use crate::name::Name;
use crate::reply::{Role, Styled};
use crate::roller::Site;
use crate::session::stage::Stage;
use crate::source::Span;
use crate::syntax::shell::housekeeping::is_amount;
use crate::tracker::initiative::{Combatant, Initiative};

/// Before a note that someone has, one of these words is more likely to end it than to start another.
const ENDINGS: [&str; 7] = ["remove", "clear", "delete", "drop", "end", "not", "no"];

const UNITS: [&str; 4] = ["turn", "turns", "round", "rounds"];

/// One of the notes that commas separate.
struct Note {
    text: String,
    turns: Option<u64>,
    span: Span,
}

impl Note {
    /// Adds itself to a combatant's notes, or removes one of those. Says whether it did either.
    fn apply(&self, combatant: &mut Combatant, may_add: bool) -> bool {
        match self.removed() {
            Some(removed) if combatant.remove_note(removed) => return true,
            // `-2 to hit` is a note.
            Some(removed) if !removed.starts_with(|c: char| c.is_ascii_digit()) => return false,
            _ if may_add => combatant.add_note(self.text.clone(), self.turns),
            _ => {}
        }
        may_add
    }

    /// The `prone` of `-prone`.
    fn removed(&self) -> Option<&str> {
        self.text.strip_prefix('-').map(str::trim_start).filter(|_| self.turns.is_none())
    }

    /// `remove prone`, for someone who is prone.
    fn refuse_if_ending(&self, known: &[String], site: &Site<'_>) -> Result<()> {
        let typed = site.program.source.slice(self.span).to_lowercase();
        let ended = typed.split_once(' ').filter(|(first, _)| ENDINGS.contains(first)).map(|(_, rest)| rest);
        let Some(ended) = known.iter().find(|it| Some(&*it.to_lowercase()) == ended) else { return Ok(()) };
        let error = Error::new(Code::Ambiguous, "this could remove a note, or add one")
            .with_fix(self.span, format!("-{ended}"), "to remove it")
            .with_fix(self.span, format!("{:?}", self.text), "to add these words");
        Err(site.blame(self.span, error))
    }
}

impl Stage<'_> {
    pub(super) fn note_on(&mut self, who: &Word, words: &[Word], site: &Site<'_>) -> Result<Styled> {
        let names = self.combatants(who, site)?;
        self.refuse_name_as_note(who, words, site)?;
        let notes = self.notes(words, site)?;
        if notes.is_empty() && !words.is_empty() {
            return Err(super::initiative::misused("note"));
        }
        self.change_order(|initiative, stage| {
            let (mut said, mut known, mut is_used) =
                (Styled::default(), Vec::new(), vec![false; notes.len()]);
            for name in &names {
                let combatant = initiative.combatant_mut(initiative.position(name)?);
                known.extend(combatant.notes().map(|(note, _)| note.to_owned()));
                let may_add = names.len() == 1 || !combatant.has_fallen(&stage.scope.draft);
                let applied = Vec::from_iter(notes.iter().map(|note| note.apply(combatant, may_add)));
                is_used.iter_mut().zip(&applied).for_each(|(is_used, &applies)| *is_used |= applies);
                if notes.is_empty() {
                    combatant.clear_notes();
                } else if !applied.contains(&true) {
                    continue;
                }
                said.new_line().push(Role::Name, combatant.title());
                match combatant.notes().next() {
                    Some(_) => said.append(&combatant.details(&stage.scope.draft, usize::MAX)),
                    None => said.plain(" has no notes now"),
                };
            }
            notes.iter().try_for_each(|note| note.refuse_if_ending(&known, site))?;
            match notes.iter().zip(is_used).find(|(_, is_used)| !is_used).map(|(note, _)| note.removed()) {
                Some(Some(missing)) => Err(no_such_note(who, missing, &known)),
                Some(None) => {
                    Err(Error::new(Code::Arguments, format!("no {} is standing", excerpt(&who.text))))
                }
                None => Ok(said),
            }
        })
    }

    fn notes(&mut self, words: &[Word], site: &Site<'_>) -> Result<Vec<Note>> {
        let (mut notes, ends_note): (Vec<Note>, _) =
            (Vec::new(), |word: &Word| site.program.source.slice(word.span).ends_with(','));
        for words in words.split_inclusive(ends_note) {
            let mut words = words.to_vec();
            if let Some(last) = words.last_mut().filter(|last| ends_note(last)) {
                last.text.pop();
                last.span = Span::new(last.span.start(), last.span.end() - 1);
            }
            words.retain(|word| !word.text.is_empty());
            if let Some(inside) = words.last().and_then(|last| duration_in_parentheses(last, site)) {
                words.splice(words.len() - 1.., inside);
            }
            let (words, turns) = self.duration(&words, site)?;
            let text = words.iter().map(|word| self.word_of_note(word, words.len() == 1, site));
            let text = text.collect::<Result<Vec<_>>>()?.join(" ");
            let span = words.first().zip(words.last()).map(|(first, last)| first.span.to(last.span));
            match (span, notes.last_mut()) {
                (Some(span), _) => notes.push(Note { text, turns, span }),
                // As in `stunned, for 2`.
                (None, Some(earlier)) => earlier.turns = turns.or(earlier.turns),
                (None, None) if turns.is_some() => return Err(super::initiative::misused("note")),
                (None, None) => {}
            }
        }
        Ok(notes)
    }

    /// A word as it is, or the value of the variable that it names. A parameter that `is_alone` needs no `$`.
    fn word_of_note(&mut self, word: &Word, is_alone: bool, site: &Site<'_>) -> Result<String> {
        let typed = site.program.source.slice(word.span);
        if typed.starts_with('"') && typed.contains("{{") {
            return Ok(self.roll_span(word.span, site)?.value.to_string());
        }
        let (minus, typed) = typed.split_at(usize::from(typed.starts_with('-')));
        let name = typed.strip_prefix('$').or(is_alone.then_some(typed)).and_then(Name::parse);
        let held = name
            .and_then(|name| self.held_by(&name, &Word { text: typed.to_owned(), span: word.span }, site));
        Ok(held.map_or_else(|| word.text.clone(), |value| format!("{minus}{value}")))
    }

    /// `init note goblin 2 prone` and `init note aria bob blessed`, whose second word would start the note.
    fn refuse_name_as_note(&self, who: &Word, words: &[Word], site: &Site<'_>) -> Result<()> {
        let is_and = |word: &Word| ["and", "&"].contains(&&*word.text.to_lowercase());
        let words = &words[usize::from(words.first().is_some_and(is_and))..];
        let ([first, _, ..], source) = (words, &site.program.source) else { return Ok(()) };
        let (order, typed) = (Initiative::read(&self.scope.draft)?, source.slice(first.span));
        let member = format!("{}{typed}", who.text);
        let error = Error::new(
            Code::Ambiguous,
            format!("`{}` could name someone, or start the note", excerpt(typed)),
        );
        let error = match Name::parse(typed) {
            Some(other) if order.has(&other) => error.with_help("each takes an `init note` of their own"),
            None if order.has(&Name::new(&member)) => {
                error.with_fix(who.span.to(first.span), member, "for that one")
            }
            _ => return Ok(()),
        };
        Err(site.blame(first.span, error.with_fix(first.span, format!("\"{typed}\""), "for the note")))
    }

    /// Takes `for 2`, `3 turns` or `for 1d4 rounds` off the end of a note.
    fn duration<'w>(&mut self, words: &'w [Word], site: &Site<'_>) -> Result<(&'w [Word], Option<u64>)> {
        let is = |word: &Word, texts: &[&str]| texts.iter().any(|text| word.text.eq_ignore_ascii_case(text));
        let unit = words.last().is_some_and(|last| is(last, &UNITS));
        let rest = &words[..words.len() - usize::from(unit)];
        let (note, counts) = match rest.iter().rposition(|word| is(word, &["for"])) {
            Some(keyword) if is_formula(&rest[keyword + 1..]) => (&rest[..keyword], &rest[keyword + 1..]),
            _ if unit && !rest.is_empty() => rest.split_at(rest.len() - 1),
            _ => return Ok((words, None)),
        };
        let (count, span) = (&counts[0], counts[0].span.to(counts[counts.len() - 1].span));
        let typed = site.program.source.slice(count.span);
        let mut held = |name: Name| {
            let local = self.held_by(&name.owner().unwrap_or_else(|| name.clone()), count, site);
            local
                .filter(|it| it.to_number().is_ok() || name.owner().is_some())
                .or_else(|| self.scope.find(&Global::Variable(name)).filter(|it| it.to_number().is_ok()))
        };
        let first_name = typed.split(['+', '-', '*', '/']).next().and_then(Name::parse);
        if !is_amount(typed) && first_name.and_then(&mut held).is_none() {
            return Ok((words, None));
        }
        let blame = |error: Error| site.blame(span, error);
        match self.roll_span(span, site)?.value.to_count("a number of turns").map_err(blame)? {
            0 => Err(blame(Error::new(Code::BadCount, "a note lasts for at least 1 turn"))),
            turns => Ok((note, Some(turns))),
        }
    }
}

/// Whether the words are one operand, or several with operators between them, as in `1d4 + 1`.
fn is_formula(words: &[Word]) -> bool {
    let signs = ['+', '-', '*', '/'];
    !words.is_empty()
        && words.windows(2).all(|pair| pair[0].text.ends_with(signs) || pair[1].text.starts_with(signs))
}

/// The two words of `(2 rounds)`, which is how the order shows a duration.
fn duration_in_parentheses(word: &Word, site: &Site<'_>) -> Option<[Word; 2]> {
    let (count, unit) =
        site.program.source.slice(word.span).strip_prefix('(')?.strip_suffix(')')?.rsplit_once(' ')?;
    let at =
        |start: usize, text: &str| Word { text: text.to_owned(), span: Span::new(start, start + text.len()) };
    let is_duration =
        is_amount(count) && !count.contains(' ') && UNITS.iter().any(|it| unit.eq_ignore_ascii_case(it));
    is_duration.then(|| [at(word.span.start() + 1, count), at(word.span.end() - 1 - unit.len(), unit)])
}

fn no_such_note(who: &Word, note: &str, known: &[String]) -> Error {
    let error =
        Error::new(Code::UnknownName, format!("{} has no note `{}`", excerpt(&who.text), excerpt(note)));
    match known {
        [] => error,
        _ => error.with_help(format!("the notes are: {}", excerpt(&known.join(", ")))),
    }
}
