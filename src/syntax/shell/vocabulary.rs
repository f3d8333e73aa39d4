//! Every word of the language. The tokenizer, `help`, completion and the reference page all read this.

pub(crate) use super::housekeeping::row as command;
pub(crate) use super::token::Token;
use super::token::{Function, Shortcut, StackVerb};
use super::{embedded, housekeeping};
use crate::ir::{Modifier, NodeId, Statistic};
use crate::pool::Measure;
use crate::value::{Comparison, End, Rounding, Selection, Test, UnaryOp};

#[derive(Clone, Copy)]
pub(crate) struct Verb {
    /// The first is the usual one.
    pub(crate) spellings: &'static [&'static str],
    pub(crate) token: Token,
    pub(crate) usage: &'static str,
    pub(crate) summary: &'static str,
    /// Statements that `help` runs to show the verb at work.
    pub(crate) examples: &'static [&'static str],
    /// Only a list verb has one.
    pub(super) action: Option<(ListAction, Shown)>,
}

/// What a list verb does with its list.
#[derive(Clone, Copy)]
pub(super) enum ListAction {
    Measure(Measure),
    Modify(fn() -> Modifier),
    /// `takes_any_list` if a list is a set of faces even where it is not written out.
    Tested {
        modifier: fn(Test<NodeId>) -> Modifier,
        takes_any_list: bool,
    },
    Paired(fn(NodeId) -> Modifier),
    Sort,
    Count,
    Append,
    Beats,
    Draw,
}

/// How the working shows the list of a verb.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shown {
    /// As it was before the verb.
    Before,
    BeforeAndAfter,
    /// With what the verb removed struck out.
    StruckOut,
}

pub(crate) const fn verb(
    spellings: &'static [&'static str],
    token: Token,
    usage: &'static str,
    summary: &'static str,
    examples: &'static [&'static str],
) -> Verb {
    Verb { spellings, token, usage, summary, examples, action: None }
}

const fn list_verb(
    spellings: &'static [&'static str],
    action: (ListAction, Shown),
    usage: &'static str,
    summary: &'static str,
    examples: &'static [&'static str],
) -> Verb {
    let token = match action.0 {
        ListAction::Measure(_) | ListAction::Modify(_) => Token::UnaryVerb,
        ListAction::Sort => Token::Sort,
        ListAction::Tested { .. } | ListAction::Count => Token::TestVerb,
        ListAction::Paired(_) | ListAction::Append | ListAction::Beats | ListAction::Draw => {
            Token::BinaryVerb
        }
    };
    Verb { action: Some(action), ..verb(spellings, token, usage, summary, examples) }
}

const fn measure(measure: Measure) -> (ListAction, Shown) {
    (ListAction::Measure(measure), Shown::Before)
}

const fn filter(modifier: fn(Test<NodeId>) -> Modifier) -> (ListAction, Shown) {
    (ListAction::Tested { modifier, takes_any_list: true }, Shown::StruckOut)
}

/// The verbs of the language, then those of its other notations, then housekeeping.
pub(crate) fn verbs() -> impl Iterator<Item = &'static Verb> {
    LANGUAGE.iter().chain(embedded::VERBS).chain(housekeeping::VERBS)
}

#[rustfmt::skip]
const LANGUAGE: &[Verb] = &[
    verb(&["roll", "r"], Token::Roll, "roll X [Y …]", "Roll as arithmetic, and show the working", &["r 4d6kh3+2", "r 1d20+5 2d6+3 # longsword"]),
    verb(&["eq"], Token::Eq, "eq X", "Roll an equation, where a group spreads what is outside it", &["eq (d6 + d8) + 2", "{3xd6} + 1"]),
    list_verb(&["sum"], measure(Measure::Sum), "sum [LIST]", "The total", &["3d10", "sum"]),
    list_verb(&["reroll"], (ListAction::Tested { modifier: Modifier::RerollInPlace, takes_any_list: false }, Shown::BeforeAndAfter), "reroll TEST [LIST]", "Roll each matching die again, once. A test is 5, above 4, below 3, 2..5 or [1, 2, 6]", &["6d6", "reroll below 3", "reroll [3, 4]"]),
    list_verb(&["count"], (ListAction::Count, Shown::Before), "count TEST [LIST]", "How many match", &["8d6", "count 6", "count above 3", "count 2..5"]),
    list_verb(&["keep"], filter(Modifier::Keep), "keep TEST [LIST]", "The dice that match; any list is a set of faces", &["8d6", "keep above 3", "r keep [1, 6] 5d6"]),
    list_verb(&["drop"], filter(Modifier::Drop), "drop TEST [LIST]", "The dice that do not match", &["let hurt = 2d6", "r drop $hurt 6d6"]),
    list_verb(&["remove"], (ListAction::Paired(Modifier::Remove), Shown::StruckOut), "remove ITEMS [LIST]", "The list less one equal die for each item", &["remove [6, 2] [6, 6, 2, 3]", "r remove 3d6 5d6"]),
    list_verb(&["unique"], (ListAction::Modify(|| Modifier::FirstOfEach), Shown::StruckOut), "unique [LIST]", "The first die of each face", &["6d6", "unique"]),
    list_verb(&["matched"], (ListAction::Modify(|| Modifier::Matched), Shown::StruckOut), "matched [LIST]", "The dice whose face another shares", &["6d6", "matched"]),
    list_verb(&["beats"], (ListAction::Beats, Shown::Before), "beats A [B]", "How many of A are higher, when both are sorted and paired from the top", &["r beats 3d6 2d6"]),
    list_verb(&["draw"], (ListAction::Draw, Shown::BeforeAndAfter), "draw [N] LIST", "N different elements at random, or one; a deck loses them", &["draw 5 [1..13: 4]", "draw [\"land\": 24, \"spell\": 36]"]),
    list_verb(&["shuffle"], (ListAction::Modify(|| Modifier::Shuffle), Shown::BeforeAndAfter), "shuffle [LIST]", "The list in a random order", &["shuffle [1..6]"]),
    list_verb(&["append"], (ListAction::Append, Shown::Before), "append A [B]", "One list of A then B, or of the top result then A", &["2d6", "append 1d20"]),
    list_verb(&["highest"], (ListAction::Paired(|count| Modifier::Select(Selection::Keep(End::Highest), count)), Shown::Before), "highest N [LIST]", "The N highest, in their order", &["5d6", "highest 3"]),
    list_verb(&["lowest"], (ListAction::Paired(|count| Modifier::Select(Selection::Keep(End::Lowest), count)), Shown::Before), "lowest N [LIST]", "The N lowest, in their order", &["5d6", "lowest 2"]),
    list_verb(&["sort"], (ListAction::Sort, Shown::Before), "sort [by FIELD] [desc] [LIST]", "The list in ascending order, or descending", &["sort 6d10", "sort desc", "sort by speed [{speed: 9}, {speed: 4}]"]),
    list_verb(&["reverse"], (ListAction::Modify(|| Modifier::Reverse), Shown::Before), "reverse [LIST]", "The list from its end", &["reverse [2, 9, 4]"]),
    list_verb(&["size"], measure(Measure::Size), "size [LIST]", "The length", &["size 3d6!"]),
    list_verb(&["matches"], measure(Measure::Matches), "matches [LIST]", "The size of the largest group of equal values", &["5d6", "matches"]),
    list_verb(&["straight"], measure(Measure::Straight), "straight [LIST]", "The length of the longest run of consecutive values", &["5d6", "straight"]),
    verb(&["odds"], Token::Odds, "odds X [as \"NAME\"] [vs Y …] [for NAME in VALUES]", "The exact chance of every outcome, or a table over some values", &["odds 1d20+5 >= 15", "odds 2d4 vs 1d8"]),
    verb(&["simulate"], Token::Simulate, "simulate N X", "Roll N times, and estimate the odds", &["simulate 1000 2d4kh1"]),
    verb(&["given"], Token::Given, "[X] given C", "Start the roll or the block again unless a condition holds", &["r 3d6 given $_ >= 8", "odds 1d6 given $_ > 3"]),
    verb(&["save"], Token::Save, "save [persist] NAME [X]", "Name a result; with persist, keep it across restarts", &["save persist char.str sum 3d6", "$char.str"]),
    verb(&["let"], Token::Let, "let NAME = X", "Name a result silently; in a procedure, locally", &["let hp = 2d8 + 4", "$hp"]),
    verb(&["define"], Token::Define, "define NAME[(PARAMETERS)] STATEMENTS", "Store a procedure", &["define attack(bonus, ac = 15) 1d20 + $bonus >= $ac", ".attack(7)"]),
    verb(&["display"], Token::Display, "display X", "Print X, even among several statements", &["do \"Fire: \"; display 3d6; \" = \"; sum end"]),
    verb(&["if"], Token::If, "if C then … [elif C then …] [else …] end", "Choose by a condition", &["if 1d20 >= 10 then \"hit\" else \"miss\" end"]),
    verb(&["case"], Token::Case, "case X when PATTERNS then … [else …] end", "Choose by one roll", &["case 1d6 when 1..3 then \"goblins\" when 4, 5 then \"wolves\" else \"an ogre\" end"]),
    verb(&["while"], Token::While, "while C do … end", "Loop while a condition holds", &["let hp = 9", "while $hp > 0 do let hp = $hp - 1d6; \"{{$hp}} left\" end"]),
    verb(&["for"], Token::For, "for X in LIST do … end, for FACE, N in LIST [desc] do … end", "A list of results, one for each element or each face", &["for i in 1..3 do $i * $i end", "for face, n in [6, 2, 6] do \"{{$n}} of {{$face}}\" end"]),
    verb(&["best"], Token::Choose(End::Highest), "best X in [subsets] OPTIONS do … end", "Take the option with the highest mean, knowing only the dice so far", &["best sides in [4, 12, 6] do r 2d$sides >= 9 end"]),
    verb(&["worst"], Token::Choose(End::Lowest), "worst X in [subsets] OPTIONS do … end", "The same, with the lowest mean", &["worst sides in [4, 6, 8] do abs(mean(3d$sides) - 14) end"]),
    verb(&["break"], Token::Break, "break", "Leave the innermost loop", &["for i in 1..9 do if $i > 3 then break end; display $i end"]),
    verb(&["repeat"], Token::Repeat, "repeat N X", "N fresh results, as a list", &["repeat 3 4d6kh3"]),
    verb(&["do"], Token::Do, "do … end", "Several statements as one", &["odds do let x = 1d4; $x * $x end"]),
    verb(&["pop"], Token::Stack(StackVerb::Pop), "pop", "Remove the top result", &["2d6", "1d20", "pop", "sum"]),
    verb(&["dup"], Token::Stack(StackVerb::Dup), "dup", "Push the top result again", &["2d6", "dup"]),
    verb(&["swap"], Token::Stack(StackVerb::Swap), "swap", "Exchange the two top results", &["2d6", "1d20", "swap"]),
    verb(&["clear"], Token::Stack(StackVerb::Clear), "clear", "Empty the stack", &["2d6", "clear", "stack"]),
    verb(&["run"], Token::Run, "run FILE [INPUT=VALUE …]", "Run a script or a Dice Language program", &[]),
    verb(&["check"], Token::Check, "check [STATISTIC [+N]]", "The active character's check; alone, 1d20", &["r check + 3"]),
];

const fn rounding(rounding: Rounding) -> Token {
    Token::Function(Function::Unary(UnaryOp::Round(rounding)))
}

pub(crate) const KEYWORDS: &[(&str, Token)] = &[
    ("then", Token::Then),
    ("elif", Token::Elif),
    ("else", Token::Else),
    ("when", Token::When),
    ("end", Token::End),
    ("vs", Token::Versus),
    ("and", Token::And),
    ("or", Token::Or),
    ("not", Token::Not),
    ("true", Token::Truth(true)),
    ("false", Token::Truth(false)),
    ("above", Token::Bound(Comparison::Greater)),
    ("below", Token::Bound(Comparison::Less)),
    ("floor", rounding(Rounding::Floor)),
    ("ceil", rounding(Rounding::Ceil)),
    ("round", rounding(Rounding::Nearest)),
    ("abs", Token::Function(Function::Unary(UnaryOp::Abs))),
    ("sign", Token::Function(Function::Unary(UnaryOp::Sign))),
    ("min", Token::Function(Function::Extreme(End::Lowest))),
    ("max", Token::Function(Function::Extreme(End::Highest))),
    ("simple", Token::Shortcut(Shortcut::Simple)),
    ("advantage", Token::Edge(End::Highest)),
    ("adv", Token::Edge(End::Highest)),
    ("disadvantage", Token::Edge(End::Lowest)),
    ("dis", Token::Edge(End::Lowest)),
    ("crit", Token::Critical),
    ("mean", Token::Function(Function::OfOdds(Statistic::Mean))),
    ("chance", Token::Function(Function::OfOdds(Statistic::Chance))),
    ("sd", Token::Function(Function::OfOdds(Statistic::Deviation))),
    ("median", Token::Function(Function::Median)),
    ("percentile", Token::Function(Function::OfOdds(Statistic::Percentile))),
    ("in", Token::In),
    ("subsets", Token::Subsets),
    ("by", Token::By),
    ("desc", Token::Descending),
    ("as", Token::As),
];

pub(crate) fn find_verb(word: &str) -> Option<&'static Verb> {
    verbs().find(|verb| verb.spellings.iter().any(|spelling| word.eq_ignore_ascii_case(spelling)))
}

pub(super) fn token_of(word: &str) -> Option<Token> {
    let keyword = KEYWORDS.iter().find(|(spelling, _)| word.eq_ignore_ascii_case(spelling));
    keyword.map(|&(_, token)| token).or_else(|| Some(find_verb(word)?.token))
}

/// Every verb and keyword.
pub(crate) fn words() -> impl Iterator<Item = &'static str> {
    let spellings = verbs().flat_map(|verb| verb.spellings.iter().copied());
    spellings.chain(KEYWORDS.iter().map(|&(word, _)| word)).filter(|word| word.len() > 1)
}
