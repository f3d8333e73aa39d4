//! What the verbs are for, in the words that people try first. An unknown word is looked up here.

use super::glossary::Glossary;
use super::vocabulary;
use crate::error::{Error, excerpt, nearest};

pub(crate) struct Purpose {
    words: &'static [&'static str],
    /// Its spellings, between backticks, work when they are typed in this order.
    pub(crate) advice: &'static str,
    /// The page of `help` that says more.
    pub(crate) topic: &'static str,
}

const fn purpose(words: &'static [&'static str], advice: &'static str, topic: &'static str) -> Purpose {
    Purpose { words, advice, topic }
}

#[rustfmt::skip]
pub(crate) const PURPOSES: &[Purpose] = &[
    purpose(&["heal", "healing", "cure", "regain", "recover", "gain"], "`counter hp 44` keeps hit points, and `hp += 10` heals", "counter"),
    purpose(&["damage", "dmg", "hurt", "take", "lose", "spend", "subtract", "minus", "hp", "health", "hitpoints", "wounds", "slots", "ammo", "track", "counters", "+=", "-="], "`counter hp 44` keeps hit points, and `hp -= 2d6 + 3` takes damage", "counter"),
    purpose(&["rest", "refill", "refresh", "recharge", "sleep"], "after `counter hp 44`, `reset hp` fills it again", "reset"),
    purpose(&["clock", "clocks", "tick", "progress"], "`counter doom 0/6` makes a clock, and `doom += 1` ticks it", "counter"),
    purpose(&["delete", "del", "erase", "rm", "unset", "undefine", "unalias", "discard"], "after `define sword 1d8 + 3`, `forget .sword` removes it", "forget"),
    purpose(&["history", "last", "previous", "recent", "logs", "recap"], "`log` shows the latest rolls", "log"),
    purpose(&["journal", "diary", "notes", "remember", "memo"], "`note The innkeeper is lying` puts a line in the log", "note"),
    purpose(&["macros", "aliases", "variables", "vars", "procedures", "ls", "dir", "saved"], "`list` shows your names, and `define sword 1d8 + 3` makes a macro", "list"),
    purpose(&["macro", "alias", "def", "function", "fn", "func", "procedure", "shortcut", "create", "make", "name"], "`define sword 1d8 + 3` names a roll, and `sword` then makes it", "define"),
    purpose(&["var", "variable", "const", "store", "persist", "gold", "inventory"], "`save persist gold 10` keeps a value, and `gold += 5` changes it", "names"),
    purpose(&["coin", "flip", "toss", "heads", "coinflip"], "`draw [\"heads\", \"tails\"]` flips a coin", "draw"),
    purpose(&["choose", "pick", "random", "select", "sample"], "`draw [\"Ada\", \"Bo\", \"Cy\"]` picks one at random", "draw"),
    purpose(&["card", "cards", "deal", "decks", "tarot", "hand"], "`deck pack $cards.standard` makes a deck, and `draw 5 $pack` deals from it", "deck"),
    purpose(&["initiative", "combat", "fight", "battle", "encounter", "turn", "turns", "next", "order", "monster", "monsters"], "`init add 3 goblin 1d20+2 hp 7` starts a fight, and `init next` gives the next turn", "init"),
    purpose(&["condition", "conditions", "status", "effect", "effects", "prone", "poisoned", "stunned", "frightened", "concentration"], "after `init add wight 15`, `init note wight frightened for 2` keeps a condition", "init"),
    purpose(&["average", "avg", "expected", "expectation", "ev"], "`mean(2d6)` gives the average of a roll", "questions"),
    purpose(&["prob", "probability", "chances", "distribution", "likelihood", "graph", "chart", "plot", "histogram", "variance", "stddev", "mode", "output"], "`odds 2d6` gives the chances, with their mean and spread", "odds"),
    purpose(&["csv", "svg", "spreadsheet", "excel"], "after `set format csv`, `odds 2d6` prints a table for a spreadsheet", "settings"),
    purpose(&["compare", "versus"], "`odds 2d6 vs 1d12` compares rolls", "odds"),
    purpose(&["explode", "exploding", "explodes", "ace", "aces"], "`3d6!` explodes", "notation"),
    purpose(&["successes", "success", "hits", "pool"], "`10d10cs>=8` counts the dice that pass", "notation"),
    purpose(&["critical", "crit", "double"], "`2d6 + 3 crit` doubles the dice", "notation"),
    purpose(&["attack", "hit", "swing", "strike"], "`1d20 + 5 >= 15` rolls to hit, and `define attack 1d20 + 5` names such a roll", "define"),
    purpose(&["stats", "abilities", "scores", "attributes"], "`6#4d6dl1` rolls six ability scores", "notation"),
    purpose(&["sheet", "char", "characters", "pc", "npc"], "`character random dnd5e as mira` makes a character, and `character show mira` shows it", "sheets"),
    purpose(&["oracle", "generator", "loot", "treasure", "tables"], "random tables are typed, pasted or loaded from files", "tables"),
    purpose(&["load", "open", "share", "backup"], "`help import` shows how to load names from a file, and `help export` how to write one", "import"),
    purpose(&["oops", "revert", "back", "cancel"], "after `save gold 10`, `undo` takes that back", "undo"),
    purpose(&["game", "campaigns", "switch", "session"], "`campaign` lists the campaigns, each of which has names of its own", "campaign"),
    purpose(&["return", "yield"], "a block or a procedure gives its last value, as in `do let x = 1d6; x * x end`", "do"),
    purpose(&["print", "echo", "say"], "a text prints itself, as in `\"You find {{2d6}} gold\"`", "display"),
    purpose(&["times", "loop", "again"], "`6#4d6dl1` makes a roll six times, and the up arrow brings back the latest line", "repeat"),
    purpose(&["rename"], "after `define sword 1d8 + 3`, `show .sword` prints what to type again under the new name, and `forget .sword` removes the old", "define"),
    purpose(&["least", "most", "any"], "`odds count 6 4d6 >= 1` is the chance of at least one 6", "odds"),
    purpose(&["doubles", "triples", "pair", "pairs", "matching"], "`odds matches 2d6 >= 2` is the chance of doubles", "matches"),
    purpose(&["by", "sorted"], "the field comes before the list, as in `sort by hp desc [{hp: 3}, {hp: 5}]`", "sort"),
    purpose(&["range", "enumerate"], "`for i in 1..3 do i * 2 end` counts from 1 to 3", "for"),
    purpose(&["continue", "skip"], "`for i in 1..3 do if i != 2 then r 1d6 end end` skips a pass", "for"),
    purpose(&["until", "unless"], "`do let n = 1; while 1d6 != 6 do n += 1 end; n end` goes on until a 6", "while"),
    purpose(&["total", "add"], "`sum 3d6` gives the total", "sum"),
    purpose(&["len", "length"], "`size 3d6!` gives the length of a list", "size"),
    purpose(&["sqrt", "log10", "ln", "exp"], "numbers are exact, so there are only whole powers, as in `2 ^ 10`", "arithmetic"),
    purpose(&["man", "manual", "commands", "docs", "usage", "how", "what"], "`help` shows what to type", "verbs"),
    purpose(&["config", "options", "settings", "preferences"], "`set` lists the settings", "settings"),
];

/// The purpose that one of the words of `text` names. The earliest word decides.
pub(crate) fn find(text: &str) -> Option<&'static Purpose> {
    /// A line may be long, and its first words say what it is about.
    const MOST_WORDS: usize = 6;
    let of_word =
        |word: &str| PURPOSES.iter().find(|it| it.words.iter().any(|own| own.eq_ignore_ascii_case(word)));
    of_word(text).or_else(|| {
        text.split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .take(MOST_WORDS)
            .find_map(of_word)
    })
}

/// Helps with an unknown `word`. The `words` after it may say what it is for, as the second of `long rest` does.
pub(crate) fn with_help(error: Error, word: &str, words: &str, glossary: &dyn Glossary) -> Error {
    let did_you_mean = |meant: &str| format!("did you mean `{}`?", excerpt(meant));
    let word = excerpt(word);
    // A number or a sign ends the phrase: in `x3 d20+2 hp 7`, the `hp` has nothing to do with the `x3`.
    let is_word = |word: &&str| word.chars().all(char::is_alphabetic);
    let phrase = Vec::from_iter(words.split_whitespace().take_while(is_word)).join(" ");
    // `dex save`
    let joined =
        Some(phrase.replace(' ', "_")).filter(|it| *it != phrase && glossary.meanings(it).is_procedure);
    error.with_help(match (joined.or_else(|| glossary.likely(&word)), find(&word).or_else(|| find(&phrase))) {
        (Some(meant), _) => did_you_mean(&meant),
        (None, Some(purpose)) => format!("{}; `help {}` has more", purpose.advice, purpose.topic),
        _ if let Some((count @ ("n" | "x" | "N" | "X"), sides)) = word.split_once('d')
            && sides.parse::<u32>().is_ok() =>
        {
            format!("for a number of dice in a variable, write `(${count})d{sides}`")
        }
        _ if let Some(verb) = nearest(&word, vocabulary::words())
            .filter(|verb| verb.len() > 2 && !verb.eq_ignore_ascii_case(&word)) =>
        {
            did_you_mean(verb)
        }
        _ => {
            format!("a text has quotes, as in `\"{word}\"`, and a comment a `#`; `list` shows the names, and `help` what to type")
        }
    })
}
