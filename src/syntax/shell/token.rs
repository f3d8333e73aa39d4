//! What the tokenizer hands to the grammar. A token's text is found through its span.

use super::embedded::Notation;
use super::housekeeping::HousekeepingVerb;
use super::modifiers::Modifier;
use crate::ir::Statistic;
use crate::source::Span;
use crate::value::{BinaryOp, Comparison, End, UnaryOp};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Spanned {
    pub(crate) token: Token,
    pub(crate) span: Span,
    /// Whether no space stands between it and the token before.
    pub(crate) touches: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Token {
    Integer(i64),
    /// A decimal, or digits too many for `Integer`.
    Decimal,
    /// A number with its `%`.
    Percentage,
    Truth(bool),
    Variable,
    Procedure,
    /// A name without its sign. Inside `roll` it takes all the bare words, since a statistic may have several.
    Word {
        is_in_roll: bool,
    },
    /// A word or a symbol that means nothing here. The grammar never accepts it.
    Unknown,
    /// The same, where a modifier could stand.
    UnknownModifier,
    /// A name that is being bound, or the field after `sort by`.
    Name,
    /// The name before the colon of a field or a named argument.
    Key,
    /// The `.hits` of `$list[1].hits`.
    Field,
    RawWord,
    Label,
    Equation,

    /// Stands before a word like `2d6+3`, which a list verb takes whole.
    Set,
    /// The `d` of `d6`.
    Die,
    /// The `d` of `3d6`, which touches its count.
    Dice,
    Fate,
    /// A modifier that is followed by its number, with any comparison sign between them.
    Modifier(&'static Modifier, Comparison),
    Flag(&'static Modifier),
    /// The `..` of `r2..5`.
    ModifierRange,
    Shortcut(Shortcut),
    /// `adv` keeps the highest, and `dis` the lowest.
    Edge(End),
    Critical,
    StartingStatistics,

    TextOpen,
    TextPiece,
    TextClose,
    HoleOpen,
    HoleClose,

    Plus,
    Minus,
    Product(BinaryOp),
    Power,
    Compare(Comparison),
    And,
    Or,
    Not,
    /// The `in` of `2d6 in 7..9`.
    Within,
    /// Its `..`.
    WithinRange,
    Colon,
    Assign,
    /// `+=` or `-=`.
    Update(BinaryOp),
    Range,
    /// The `..` of `count 2..5`.
    FaceRange,
    Hash,
    Comma,
    /// `;`, or a newline in a block.
    Separator,
    /// A space between two operands in a `roll`, where the second could be a roll of its own.
    Gap,

    ParenOpen,
    /// A `(` that touches the name of a function or procedure.
    CallOpen,
    ParenClose,
    BraceOpen,
    BraceClose,
    BracketOpen,
    /// A `[` that touches what may be a list.
    IndexOpen,
    BracketClose,

    Function(Function),
    /// A list verb that takes only its list.
    UnaryVerb,
    /// A list verb that takes a test of faces first.
    TestVerb,
    /// A list verb that takes another operand first.
    BinaryVerb,
    Sort,
    By,
    SortDescending,
    Bound(Comparison),
    Stack(StackVerb),
    Command(HousekeepingVerb),
    /// A raw word after a command.
    CommandWord,
    /// Stands before an expression among a command's operands, and says if that prints its working.
    CommandValue(bool),
    /// The verb of another notation.
    Embedded(Notation),
    EmbeddedText,
    TableEnd,
    Run,
    Check,
    Eq,
    Roll,
    Display,
    Let,
    Save,
    Persist,
    Define,
    Odds,
    Simulate,
    Versus,
    As,
    /// The `for` after the series of an inquiry.
    Sweep,
    Given,
    Repeat,
    If,
    Then,
    Elif,
    Else,
    Case,
    When,
    While,
    For,
    /// `best` or `worst`.
    Choose(End),
    In,
    Subsets,
    Break,
    Descending,
    /// The `do` that belongs to a `while`, a `for` or a choice.
    LoopDo,
    Do,
    End,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Shortcut {
    Simple,
    Check,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Function {
    Unary(UnaryOp),
    Extreme(End),
    OfOdds(Statistic),
    Median,
}

impl Function {
    /// Whether the dice of its argument are not rolled.
    pub(crate) fn asks_odds(self) -> bool {
        matches!(self, Self::OfOdds(_) | Self::Median)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum StackVerb {
    Pop,
    Dup,
    Swap,
    Clear,
}

impl Token {
    pub(crate) fn starts_operand(self) -> bool {
        use Token::*;
        self.is_whole_operand()
            || matches!(self, Set | Die | TextOpen | ParenOpen | BraceOpen | BracketOpen | Function(_))
            || matches!(self, UnaryVerb | TestVerb | BinaryVerb | Sort | Run | Check | Eq | Embedded(_))
            || self.opens_block()
    }

    pub(crate) fn ends_operand(self) -> bool {
        use Token::*;
        self.is_whole_operand()
            || matches!(self, Fate | Flag(_) | Critical | Label | Field | RawWord | TextClose)
            || matches!(self, ParenClose | BraceClose | BracketClose | End)
    }

    fn is_whole_operand(self) -> bool {
        use Token::*;
        matches!(
            self,
            Integer(_) | Decimal | Percentage | Truth(_) | Variable | Procedure | Word { .. } | Equation
        ) || matches!(self, Shortcut(_) | Edge(_) | StartingStatistics)
    }

    /// Whether this is a word that means nothing without an operand after it.
    pub(crate) fn needs_operand(self) -> bool {
        use Token::*;
        matches!(self, Roll | Display | TestVerb | BinaryVerb | Repeat | Save)
            || matches!(self, Function(function) if !function.asks_odds())
    }

    pub(crate) fn is_list_verb(self) -> bool {
        matches!(self, Self::UnaryVerb | Self::TestVerb | Self::BinaryVerb | Self::Sort)
    }

    pub(crate) fn opens_block(self) -> bool {
        matches!(self, Self::Do | Self::If | Self::Case | Self::While | Self::For | Self::Choose(_))
    }

    /// 1 if it opens a bracket, a text or a block, -1 if it closes one, and otherwise 0.
    pub(crate) fn nesting(self) -> i32 {
        use Token::*;
        let opens =
            matches!(self, ParenOpen | CallOpen | BraceOpen | BracketOpen | IndexOpen | TextOpen | HoleOpen);
        let closes = matches!(self, ParenClose | BraceClose | BracketClose | TextClose | HoleClose | End);
        i32::from(opens || self.opens_block()) - i32::from(closes)
    }

    /// Whether this ends the body or the condition before it.
    pub(crate) fn continues_block(self) -> bool {
        matches!(self, Self::Then | Self::Elif | Self::Else | Self::When | Self::LoopDo | Self::End)
    }

    /// Whether a word of the language can stand only after an operand, and never as one.
    pub(crate) fn only_follows_operand(self) -> bool {
        self.continues_block() || matches!(self, Self::And | Self::Or | Self::In | Self::Versus)
    }

    /// Whether something has to follow, so that a newline in a block does not end the statement.
    pub(crate) fn is_operator(self) -> bool {
        use Token::*;
        matches!(self, Plus | Minus | Product(_) | Power | Compare(_) | And | Or | Not | Within | WithinRange)
            || matches!(self, Assign | Update(_) | Range | Comma | Colon | Given)
    }

    pub(crate) fn precedes_statement(self) -> bool {
        matches!(self, Self::Separator | Self::Then | Self::Else | Self::Do | Self::LoopDo)
    }

    pub(crate) fn precedes_number_of_term(self) -> bool {
        matches!(self, Self::Die | Self::Dice | Self::Modifier(..) | Self::ModifierRange)
    }

    pub(crate) fn rolls_dice(self) -> bool {
        use Token::*;
        matches!(
            self,
            Die | Dice | Shortcut(_) | Edge(_) | Critical | StartingStatistics | Equation | EmbeddedText
        )
    }
}

/// How many of `tokens` lie within the bracket that they start in. `direction` is -1 if they go backward.
pub(super) fn within_bracket<'a>(
    mut tokens: impl Iterator<Item = &'a Spanned>,
    direction: i32,
) -> Option<usize> {
    let mut depth = 0;
    tokens.position(|it| {
        depth += direction * it.token.nesting();
        depth < 0
    })
}
