//! Ways in which people write a line that the grammar cannot read, each with what they may have meant.
//! [`super::pattern`] explains the notation.

use super::{Diagnosis, span_of};
use crate::syntax::shell::token::Token;
use crate::syntax::shell::trailing;

pub(super) struct Slip {
    pub(super) typed: &'static str,
    /// Each replacement with its purpose.
    pub(super) meant: &'static [(&'static str, &'static str)],
    pub(super) applies: fn(&Diagnosis<'_>) -> bool,
}

const fn slip(typed: &'static str, meant: &'static [(&'static str, &'static str)]) -> Slip {
    Slip { typed, meant, applies: |_| true }
}

impl Slip {
    const fn only_if(self, applies: fn(&Diagnosis<'_>) -> bool) -> Self {
        Self { applies, ..self }
    }
}

/// The first that has a replacement which mends the line decides.
#[rustfmt::skip]
pub(super) const SLIPS: &[Slip] = &[
    slip("ROLL ^ != ONE", &[("{ROLL}!{ONE}", "to explode"), ("{ROLL} != {ONE}", "to compare")])
        .only_if(|fault| fault.is_at(Token::UnknownModifier)),

    // Verbs written as functions, and functions as verbs
    slip("append ( X ^ , Y )", &[("append {(X)} {(Y)}", "")]),
    slip("VERB ( N ^ , Y )", &[("{VERB} {N} {(Y)}", "")]),
    slip("VERB ( X ^ , N )", &[("{VERB} {N} {(X)}", "")]),
    slip("repeat ( X ^ , Y )", &[("repeat {(Y)} {(X)}", "")]),
    slip("END=highest|lowest ( X ^ , Y )", &[("{END} [{X}, {Y}]", "with the list in square brackets")]),
    slip("VERB ( X ^ , Y )", &[("{VERB} {(X)} {(Y)}", "")]),
    slip("LIST_VERB ( X ^ , Y )", &[("{LIST_VERB} [{X}, {Y}]", "with the list in square brackets")]),
    slip("VARIABLE SIGN=-=|+= X ^ , Y", &[("{VARIABLE} {SIGN} [{X}, {Y}]", "with the list in square brackets")])
        .only_if(|fault| fault.follows(Token::TextClose)),
    slip("^ p|pr|prob ( X )", &[("chance({X})", "")]),
    slip("^ randint|randbetween ( X , Y )", &[("1d[{X}..{Y}]", "")]),
    slip("EDGE X ^ for ONE in Y", &[("odds {X} for {ONE} in {Y}", "for a table")]),
    slip("^ chance of? X", &[("chance({X})", "")]),
    slip("^ FUNCTION of? A", &[("{FUNCTION}({A})", "")]),

    // Tests
    slip("A in|=|== ( X ^ , Y )", &[("{A} in [{X}, {Y}]", "with the list in square brackets")]),
    slip("A != ( X ^ , Y )", &[("{A} not in [{X}, {Y}]", "with the list in square brackets")]),
    slip("A not in ( X ^ , Y )", &[("{A} not in [{X}, {Y}]", "with the list in square brackets")]),
    slip("ROLL SIGN=>|>=|<|<= N ^ COMPARISON B", &[("{ROLL}cs{SIGN}{N} {COMPARISON} {B}", "to count the dice that pass")]),
    slip("A <= B ^ <= C", &[("{B} in {A}..{C}", "to test for a range")]),
    slip("A >= B ^ >= C", &[("{B} in {C}..{A}", "to test for a range")]),
    slip("VERB COMPARISON A ^ Y", &[("{VERB} {COMPARISON} ({A}) {Y}", "with the target in parentheses")]),
    slip("A ^ is? between B and C", &[("{A} in {B}..{C}", "to test for a range")]),
    slip("A =|== B ^ .. C", &[("{A} in {B}..{C}", "to test for a range")]),
    slip("A - ^ in - N", &[("1d{N} <= {A}", "to roll for that chance")]),
    slip("A ^ is? even", &[("{(A)} % 2 == 0", "")]),
    slip("A ^ is? odd", &[("{(A)} % 2 == 1", "")]),
    slip("A ^ is? at least B", &[("{A} >= {B}", "")]),
    slip("A ^ is? at most B", &[("{A} <= {B}", "")]),
    slip("A ^ is? N or more|higher|better|above", &[("{A} >= {N}", "")]),
    slip("A ^ is? N or less|fewer|lower|below", &[("{A} <= {N}", "")]),
    slip("A ^ is? greater|more|higher|over|above than? B", &[("{A} > {B}", "")]),
    slip("A ^ is? less|lower|under|below than? B", &[("{A} < {B}", "")]),
    slip("A < ^ > B", &[("{A} != {B}", "")]),
    slip("A ^ ~ = B", &[("{A} != {B}", "")]),
    slip("A ^ is not B", &[("{A} != {B}", "")]),
    slip("A ^ is|equals B", &[("{A} == {B}", "")]),
    slip("^ at least N on|in|with ROLL", &[("{ROLL} >= {N}", "for the total"), ("max({ROLL}) >= {N}", "for any die")]),
    slip("^ all|every|each of? LIST SIGN=>|>= B", &[("min({LIST}) {SIGN} {B}", "to test every die")]),
    slip("^ all|every|each of? LIST SIGN=<|<= B", &[("max({LIST}) {SIGN} {B}", "to test every die")]),
    slip("^ all|every|each of? LIST =|== B", &[("count != {(B)} {LIST} == 0", "to test every die")]),
    slip("^ any of? LIST COMPARISON B", &[("count {COMPARISON} {(B)} {LIST} >= 1", "for at least one die")]),
    slip("^ no|none of? LIST COMPARISON B", &[("count {COMPARISON} {(B)} {LIST} == 0", "for no die")]),

    // Arithmetic in words
    slip("^ half|halve of? A", &[("{(A)} // 2", "to halve it and round down")]),
    slip("^ double ROLL", &[("{(ROLL)} * 2", "for the total"), ("{ROLL} crit", "for the dice")]),
    slip("^ twice ROLL", &[("{(ROLL)} * 2", "to double it"), ("2#{ROLL}", "for two rolls")]),
    slip("LIST ^ mod|modulo B", &[("{LIST} % {B}", "")]),
    slip("ROLL ^ SIGN=*|/|//|%|x|× B", &[("({ROLL}) {SIGN} {B}", "")])
        .only_if(|fault| !fault.is_at(Token::UnknownModifier)),
    slip("ROLL min ^ B", &[("max({B}, {ROLL})", "to limit the total")]),
    slip("ROLL max ^ B", &[("min({B}, {ROLL})", "to limit the total")]),

    // Words too many
    slip("X ^ of|in|from|on|a|an|the Y", &[("{X} {Y}", "")]),
    slip("repeat LIST ^ times Y", &[("repeat {LIST} {Y}", "")]),

    // Chat bots' habits
    slip("ROLL ^ !|:|\\ X", &[("{ROLL} # {X}", "for a comment")]).only_if(has_comment_after_sign),
    slip("ROLL // ^ X", &[("{ROLL} # {X}", "for a comment")]).only_if(is_at_plain_words),
    slip("ROLL - - ^ X", &[("{ROLL} # {X}", "for a comment")]).only_if(is_at_plain_words),
    slip("VARIABLE SIGN=-=|+= A ^ X", &[("{VARIABLE} {SIGN} {A} # {X}", "for a comment")]).only_if(is_at_plain_words),
    slip("ROLL ( ^ crit )", &[("{ROLL} crit", "")]),
    slip("EDGE ^ ! i|init X", &[("init {X}", "")]),
    slip("EDGE ^ ! c|check X", &[("check {X}", "")]),

    // A sign is missing, or a space is too many
    slip("MODIFIER ^ N", &[("{MODIFIER}{N}", "without the space")]),
    slip("VARIABLE SIGN=+|- A ^ LIST", &[("({VARIABLE} {SIGN} {A}){LIST}", "for so many dice"), ("{VARIABLE} {SIGN} ({A}){LIST}", "to add the dice")])
        .only_if(|fault| fault.is_at(Token::Die)),
    slip("VARIABLE ^ LIST", &[("({VARIABLE}){LIST}", "")]).only_if(|fault| fault.is_at(Token::Die)),
    slip("N ^ ( ROLL )", &[("({ROLL})", "to roll it"), ("{N}", "for the average")])
        .only_if(|fault| fault.follows(Token::CommandWord)),
    slip("N ^ ( X )", &[("{N} * ({X})", "to multiply")]).only_if(|fault| fault.roll().is_none()),
    slip("EDGE N ^ X", &[("{N}#{X}", "for several rolls")]).only_if(follows_count_of_rolls),
    // In `max 2d6 + 3`, the highest die is meant, so the 3 stays outside the parentheses.
    slip("END=min|max ^ LIST", &[("{END}({LIST})", "")])
        .only_if(|fault| fault.rest().iter().take(2).any(|it| it.token.rolls_dice())),
    slip("FUNCTION ^ A", &[("{FUNCTION}({A})", "")])
        .only_if(|fault| !fault.is_at(Token::Plus) && !fault.is_at(Token::Minus)),
    slip("PROCEDURE ^ N EDGE", &[("{N}#{PROCEDURE}", "for several rolls")])
        .only_if(|fault| !fault.follows_call_with_arguments() && !fault.is_at(Token::Integer(1))),
    slip("PROCEDURE ^ ( X )", &[("{PROCEDURE}({X})", "without the space")])
        .only_if(|fault| fault.follows_call_with_arguments()),
    slip("odds X ^ ,|v|versus Y", &[("odds {X} vs {Y}", "to compare rolls")])
        .only_if(|fault| !matches!(fault.rest(), [_, last] if matches!(last.token, Token::Integer(_)))),

    // `init add`
    slip("init add ONE ^ OWN=hp|ac X", &[("init add {ONE} 1d20 {OWN} {X}", "with a roll for initiative")]),
    slip("init add ONE OWN=hp|ac ^ X", &[("init add {ONE} 1d20 {OWN} {X}", "with a roll for initiative")]),
    slip("init add ONE ^ X", &[("init add ${ONE} {X}", "for a count")])
        .only_if(|fault| fault.before().get(2).is_some_and(|it| fault.sign_of(fault.text(it.span)) == Some('$'))),
    slip("draw VARIABLE ^ X", &[("(draw {VARIABLE}) {X}", "")]).only_if(|fault| fault.follows(Token::CommandWord)),
    slip("init add ONE N ^ X", &[("init add {N} {ONE} {X}", "with the count first")]),
];

/// `5d10 ! sneaking`
fn has_comment_after_sign(fault: &Diagnosis<'_>) -> bool {
    let words = fault.rest().get(1..).and_then(span_of).map_or("", |words| fault.text(words));
    words.starts_with(char::is_alphabetic) && trailing::objection(words).is_none()
}

/// Whether the rest is words that are no slip for a name.
fn is_at_plain_words(fault: &Diagnosis<'_>) -> bool {
    fault.rest().iter().all(|it| it.token == Token::Unknown) && fault.glossary.likely(&fault.word()).is_none()
}

/// `6 4d6dl1` and `2 attack`
fn follows_count_of_rolls(fault: &Diagnosis<'_>) -> bool {
    fault.previous().is_some_and(|it| matches!(it.token, Token::Integer(2..)))
        && (fault.stuck().is_some_and(|it| matches!(it.token, Token::Integer(_) | Token::Procedure))
            || fault.glossary.meanings(&fault.word()).is_procedure)
}
