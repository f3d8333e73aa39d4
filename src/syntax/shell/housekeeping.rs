//! The housekeeping verbs: their rows in the table of verbs, and how their operands are read.

use super::token::Token;
use super::vocabulary::{Verb, verb};
use crate::ir::CommandVerb;

/// What the tokenizer and the grammar carry for a housekeeping verb.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HousekeepingVerb {
    pub(super) verb: CommandVerb,
    operands: Operands,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operands {
    Words,
    /// A name, then an expression.
    Declaration,
    /// A name, then an expression or a range such as `-6..10`, then perhaps `from` and an expression.
    Counter,
    /// `init add` has an optional count, then names that are each followed by a roll. `init set` has one such pair.
    Initiative,
    Expression,
    Text,
}

/// How the tokenizer reads the next operand.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    /// A raw word, which may be in quotes.
    Word,
    /// It lasts until the statement ends, or until a bare word follows it.
    Expression,
    /// The same, but it prints its working as `roll` does.
    Roll,
    /// The rest of the line as it stands, or in a block the rest of the statement.
    Text,
}

/// The help for a fault in the operands of `init add`.
pub(super) const STAT_LINE: &str = "the form is `init add 2 \"Giant Toad\" 1d20+1 hp 39 ac 11`: any count, a name, its initiative, then names with values";

const fn command(verb: &'static str, operands: Operands) -> Token {
    Token::Command(HousekeepingVerb { verb: CommandVerb(verb), operands })
}

const fn words(verb: &'static str) -> Token {
    command(verb, Operands::Words)
}

#[rustfmt::skip]
pub(super) const VERBS: &[Verb] = &[
    verb(&["stack"], words("stack"), "stack", "List the latest results", &["2d6", "sum", "stack"]),
    verb(&["list"], words("list"), "list [NAMESPACE]", "List procedures and variables", &["save char.str 15", "list char"]),
    verb(&["show"], words("show"), "show .NAME", "Print a procedure's source", &["show .fate.roll"]),
    verb(&["edit"], words("edit"), "edit .NAME", "Change a procedure on the input line, or in $EDITOR if it has several lines", &[]),
    verb(&["forget"], words("forget"), "forget .NAME|$NAME", "Remove a name", &["save gold 10", "forget $gold"]),
    verb(&["undo"], words("undo"), "undo", "Take back the latest change to a name, even one from an earlier run", &["save gold 10", "save gold 0", "undo", "$gold"]),
    verb(&["counter"], command("counter", Operands::Counter), "counter [NAME [FULL | LEFT/FULL | LEAST..FULL from START]]", "Keep hit points, a clock or any number within a range, or list such counters", &["counter hp 44", "$hp -= 2d6 + 3", "$hp += 20", "counter doom 0/6", "counter momentum -6..10 from 2"]),
    verb(&["deck"], command("deck", Operands::Declaration), "deck [NAME [LIST]]", "Keep cards that stay drawn, or list such decks", &["deck bag [\"red\": 3, \"blue\": 2]", "draw 2 $bag", "$bag += \"skull\"", "show $bag"]),
    verb(&["reset"], words("reset"), "reset NAME …", "Put a counter or a deck back to its start, or all of those in a namespace, as a rest does", &["counter slots.one 4; counter slots.two 2", "$slots.one -= 3", "reset slots"]),
    verb(&["init"], command("init", Operands::Initiative), "init [add|next|back|note|set|reroll|remove|end …]", "Run a fight: the order of turns, hit points, and conditions that run out", &["init add aria 1d20+2", "init add 2 goblin 1d20+2 hp 4d6 ac 15 dex 2", "init next", "goblin1.hp -= 3", "dnd.hit(goblin2, 1d20 + 5 adv, 1d8 + 3)", "dnd.blast(goblin, 13, 1d6)", "init note goblin1 frightened for 2", "init note goblin1 -frightened", "define goblin.turn(who) who.hp += 1", "init set aria 18", "init next", "init", "init remove goblin2", "init end"]),
    verb(&["refuse"], command("refuse", Operands::Expression), "refuse TEXT", "Fail with a message of your own, so that the statement changes nothing", &["counter slots 2", "define cast if slots > 0 then slots -= 1 else refuse \"no slots are left\" end", "cast"]),
    verb(&["campaign"], words("campaign"), "campaign [NAME]", "Switch to a game's own names and log, or list the campaigns", &["campaign mice", "campaign", "campaign main"]),
    verb(&["note"], command("note", Operands::Text), "note TEXT", "Put a line of the journal in the log", &["note The innkeeper is lying", "log innkeeper"]),
    verb(&["log"], words("log"), "log [COUNT] [WORDS] | log export FILE", "Look back over the rolls, or write them as Markdown or CSV", &["r 1d20+2 # pick the lock", "r 2d6 # trap", "log lock"]),
    verb(&["table"], words("table"), "table load NAME PATH", "Define random tables from a file or a folder: Markdown, CSV, text, JSON or YAML", &[]),
    verb(&["anydice"], words("anydice"), "anydice FILE", "The odds of each output of an AnyDice program", &[]),
    verb(&["import"], words("import"), "import FILE [as NAMESPACE] [replace]", "Store the names in an export, without running it or changing your own", &[]),
    verb(&["export"], words("export"), "export FILE [NAMESPACE]", "Write the stored names to a file, with the procedures that they call", &[]),
    verb(&["restore"], words("restore"), "restore KIND NAME JSON", "Store an entry as `export` wrote it", &[]),
    verb(&["repair"], words("repair"), "repair", "Restore the backup of a damaged or missing store", &[]),
    verb(&["set"], words("set"), "set [[persist] NAME VALUE]", "Change a setting, or list them", &["set faces 6,6,1", "3d6"]),
    verb(&["template"], words("template"), "template check|load|list|show|export|forget …", "Manage the templates of character sheets", &[]),
    verb(&["character"], words("character"), "character new|random|set|use|list|show|export|import|forget …", "Manage characters", &[]),
    verb(&["workbench"], words("workbench"), "workbench [FILE]", "Edit a mechanic beside its odds", &[]),
    verb(&["help"], words("help"), "help [TOPIC]", "Explain a verb, a topic or an error code", &[]),
    verb(&["bye", "quit", "exit"], words("bye"), "bye", "Leave the shell", &[]),
];

pub(crate) fn row(command: CommandVerb) -> &'static Verb {
    let is_it = |row: &&Verb| matches!(row.token, Token::Command(word) if word.verb == command);
    VERBS.iter().find(is_it).unwrap_or(&VERBS[0])
}

pub(crate) fn is_verb(word: &str) -> bool {
    VERBS.iter().any(|verb| verb.spellings.contains(&word))
}

/// Whether a raw word is a number, dice, a variable or a bracket, and so not a name.
pub(crate) fn is_amount(word: &str) -> bool {
    let digits = word.strip_prefix(['d', 'D']).unwrap_or(word);
    digits.starts_with(|c: char| c.is_ascii_digit()) || word.starts_with(['$', '('])
}

impl HousekeepingVerb {
    /// Whether its first word names a variable that it makes.
    pub(super) fn declares(self) -> bool {
        matches!(self.operands, Operands::Declaration | Operands::Counter)
    }

    /// Whether a keyword straight after the verb is its own, as the `end` of `init end` is even in a block.
    pub(super) fn takes(self, keyword: &str) -> bool {
        self.operands == Operands::Initiative && keyword.eq_ignore_ascii_case("end")
    }

    /// Whether the operands are names with values, which may have the punctuation of a stat block: `hp: 7, ac=15`.
    pub(super) fn has_stat_line(self, action: &str) -> bool {
        self.operands == Operands::Initiative && action.eq_ignore_ascii_case("add")
    }

    /// `before` has the operands so far as typed, with "" for an expression. `upcoming` is the word after them.
    pub(super) fn next(self, before: &[&str], upcoming: &str) -> Next {
        let is = |word: &str, keyword: &str| word.eq_ignore_ascii_case(keyword);
        match (self.operands, before) {
            (Operands::Text, []) => Next::Text,
            (Operands::Declaration, [_]) | (Operands::Expression, []) => Next::Expression,
            (Operands::Counter, [_]) if !upcoming.contains("..") => Next::Expression,
            (Operands::Counter, [_, _, from]) if is(from, "from") => Next::Expression,
            (Operands::Initiative, [action, _]) if is(action, "set") => Next::Roll,
            (_, [action, rest @ ..]) if self.has_stat_line(action) => {
                let has_count = rest.first().is_some_and(|word| is_amount(word));
                match (rest.len() - usize::from(has_count)) % 2 {
                    0 => Next::Word,
                    _ if upcoming.starts_with('"') => Next::Expression,
                    _ => Next::Roll,
                }
            }
            _ => Next::Word,
        }
    }
}
