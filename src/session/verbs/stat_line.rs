//! The names and values after the roll of `init add`, of which some may be meant as something else.

use super::counter_form::CounterForm;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{NodeId, Word};
use crate::name::Name;
use crate::roller::Site;
use crate::session::stage::Stage;
use crate::source::Span;
use crate::tracker::initiative::HIT_POINTS;

/// A line with one of these is a stat block, whose other words are values too.
const USUAL_VALUES: &str =
    "hp ac hd cr str dex con int wis cha level speed health wounds armor armour toughness";

impl Stage<'_> {
    /// `init add 2 orc 1d20 + dex_mod`, which would roll with the active character's bonus.
    pub(super) fn refuse_borrowed_initiative(&self, who: &Name, roll: NodeId, site: &Site<'_>) -> Result<()> {
        let Some(active) = self.scope.active_character().filter(|_| !self.scope.is_character(who)) else {
            return Ok(());
        };
        let parts = site.program.descendants(roll);
        let Some(part) = parts.into_iter().find(|&it| self.scope.finds_name_of(active, &site.program[it]))
        else {
            return Ok(());
        };
        let (span, who) = (site.program.span(part), excerpt(who.key()));
        let name = site.program.source.slice(span).trim_start_matches(['$', '.']);
        let error =
            Error::new(Code::Ambiguous, format!("`{}` is {active}'s, and not {who}'s", excerpt(name)))
                .with_fix(span, format!("{active}.{name}"), "if that is meant")
                .with_help(format!("for {who}'s own, write the bonus as a number, as in `1d20 + 2`"));
        Err(site.blame(span, error))
    }

    /// `init add Aria 15 Bob 12`, which would make Bob one of Aria's values.
    pub(super) fn refuse_several_combatants(
        &self,
        words: &[Word],
        rolls: &[NodeId],
        site: &Site<'_>,
    ) -> Result<()> {
        let program = site.program;
        let typed = |roll: NodeId| program.source.slice(program.span(roll));
        let is_capitalised =
            |word: &Word| word.text.starts_with(char::is_uppercase) && word.text.contains(char::is_lowercase);
        let is_usual = |word: &Word| USUAL_VALUES.split(' ').any(|it| word.text.eq_ignore_ascii_case(it));
        let before = |word: &Word| &program.source.text[..word.span.start()];
        let follows_comma = |word: &Word| before(word).trim_end().ends_with(',');
        let usual = Vec::from_iter(words[1..].iter().filter(|word| is_usual(word)));
        let are_rolled_at_table = rolls.iter().all(|&roll| typed(roll).parse::<u32>().is_ok());
        let is_someone = |&index: &usize| {
            let (word, roll) = (&words[index], rolls[index]);
            let is_like_name = is_capitalised(word) && is_capitalised(&words[0]);
            let seems_so = match usual[..] {
                [] => is_like_name || are_rolled_at_table,
                // In a stat block, another value would be written as some of the usual ones are.
                _ => {
                    is_like_name && usual.iter().all(|it| it.text.starts_with(char::is_lowercase))
                        || follows_comma(word) && !usual.iter().any(|it| follows_comma(it))
                }
            };
            let is_value = is_usual(word) || program.is_in_parentheses(roll);
            self.scope.is_character(&Name::new(&word.text))
                || !is_value && (seems_so || typed(roll).trim_start_matches('1').starts_with("d20"))
        };
        let others = Vec::from_iter((1..words.len()).filter(is_someone));
        let Some(other) = others.first().map(|&first| &words[first]) else {
            return Ok(());
        };
        let whole = words[0].span.to(program.span(rolls[others[others.len() - 1]]));
        let each = others.iter().map(|&index| {
            let gap = before(&words[index]).trim_end_matches([' ', '\t', ',']).len();
            (Span::new(gap, words[index].span.start()), "; init add ".to_owned())
        });
        let cause = format!(
            "`{}` would be a value of {}, and not join the order",
            excerpt(&other.text),
            excerpt(&words[0].text)
        );
        let error = Error::new(Code::Ambiguous, cause).with_fix(
            whole,
            program.source.edited(whole, each),
            "to add each",
        );
        let values =
            others.iter().map(|&index| (program.span(rolls[index]), format!("({})", typed(rolls[index]))));
        let error = match self.scope.is_character(&Name::new(&other.text)) {
            true => error,
            false => error.with_fix(whole, program.source.edited(whole, values), "for values"),
        };
        Err(site.blame(other.span, error))
    }
}

/// The `dmg 1d6+2` of a stat block, which would be rolled once for the whole fight, and its `cr 1/4`, which would be a counter.
pub(super) fn refuse_unclear_value(who: &Name, own: &Name, roll: NodeId, site: &Site<'_>) -> Result<()> {
    let program = site.program;
    let (span, text) = (program.span(roll), program.source.slice(program.span(roll)));
    if own.key() == HIT_POINTS || program.is_in_parentheses(roll) {
        return Ok(());
    }
    let has_dice = program.descendants(roll).into_iter().any(|part| program[part].is_dice());
    let error = match text.strip_prefix("1/") {
        Some(full) if full.parse::<u32>().is_ok_and(|full| full > 1) => {
            Error::new(Code::Ambiguous, format!("`{own}` could be a fraction, or a counter with 1 left"))
                .with_fix(span, format!("({text})"), "for the fraction")
                .with_fix(span, format!("1/({full})"), "for the counter")
        }
        _ if has_dice && CounterForm::level(roll, None, program)?.is_none() => {
            Error::new(Code::Ambiguous, format!("`{own}` could be rolled once now, or at each use"))
                .with_fix(span, format!("({text})"), "for once")
                .with_help(format!("for each use, leave it out, and `define {who}.{own} {text}`"))
        }
        _ => return Ok(()),
    };
    Err(site.blame(span, error))
}
