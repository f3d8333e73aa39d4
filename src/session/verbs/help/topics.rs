//! The pages of `help` that are about more than one verb.

pub(super) struct HelpPage {
    pub(super) name: &'static str,
    pub(super) text: &'static str,
    pub(super) examples: &'static [&'static str],
}

pub(super) const WELCOME: HelpPage = HelpPage {
    name: "",
    text: "Type dice to roll them.\nWhatever you can roll, you can name, keep, and ask the odds of.",
    examples: &[
        "1d20+5 adv",
        "define sword 1d8 + 3",
        "counter hp 44",
        "hp -= sword",
        "init add 2 goblin 1d20+2 hp 2d6",
        "define weather table d6\n  1-4 sun\n  5-6 rain\nend",
        "weather",
        "odds 1d20 + 5 >= 15",
    ],
};

pub(super) const TOPICS: &[HelpPage] = &[
    HelpPage {
        name: "notation",
        text: "\
Dice     NdS  d%  dF  d[0,0,1]  (1d4)d6  {1d8, 1d6}kh1  6#4d6  1d6[fire]
Keep     khN klN dlN dhN   2d20a advantage   2d20d disadvantage
Explode  !  !>=5  !o once  !! compound  !p penetrate
Reroll   r1 or ro<3 once   rr1 until clear   u until all differ
Other    minN maxN   cs>=8 cf1 count   sa sd sort
Words    simple  check  adv  dis  dnd start stats
After    adv  dis  crit: on any roll or procedure, as in .sword crit
In the working, ~1~ was dropped, 6! exploded, 9* is a success and 1f a failure.",
        examples: &["r 4d6kh3+2", "r 6d10!cs>=8", "r adv + 5 >= 15 # stealth"],
    },
    HelpPage {
        name: "sets",
        text: "\
A word like 2d6+3, typed alone or given to a list verb, puts the 3 on each die.
With spaces, in parentheses, after `r` and as a procedure's result, the 3 is added once.
`set persist modifier total` adds it once everywhere.",
        examples: &["2d6+3", "2d6 + 3", "r 2d6+3"],
    },
    HelpPage {
        name: "arithmetic",
        text: "\
Loosest first: or, and, not, comparisons and in, + -, * / // %, signs, ^, list verbs.
Functions: floor ceil round abs sign min max. Numbers are exact, and dice count as their sum.",
        examples: &["7/3 + 1/6", "floor(3d6 / 2)", "2d6 in [7, 11]", "\"You find {{2d6 x 10}} gold\""],
    },
    HelpPage {
        name: "names",
        text: "\
$name is a saved result, and never rolls again. .name is a procedure, and rolls anew each time.
A name that stands for just one thing needs no sign. Dots make namespaces.
Procedures, and variables saved with persist, outlive restarts.",
        examples: &[
            "save persist char.str 15",
            "define char.axe 1d12 + ($char.str - 10) // 2",
            ".char.axe",
            "list char",
        ],
    },
    HelpPage {
        name: "sheets",
        text: "\
`character new dnd5e as mira` asks for the statistics, and `character show` prints the sheet.
The active character's statistics and rolls are names like any other, and `check` rolls a statistic.
For another game, `template load NAME FILE` reads a sheet in the JSON of the Dicelette bot.",
        examples: &["character random dnd5e as mira", "stealth adv", "check dex +1d4", "mira.level += 1"],
    },
    HelpPage {
        name: "lists",
        text: "\
[1..5] is a range, and [\"land\": 24, \"spell\": 36] has copies. Both make faces too, as in d[0: 4, 1, 2].
$a[2] is an element, counted from 1, or from the end as $a[-1]. $a[2..4] is a part.
`$a += X` appends. Dice that are added are still dice, as in `highest 2 (3d6 + 2d8)`.
A test is 5, above 4, below 3, 2..5 or [1, 2, 6]. count, reroll, keep and drop take one.",
        examples: &["let a = sort desc 5d10", "$a", "$a[2]", "keep 2..5 $a"],
    },
    HelpPage {
        name: "records",
        text: "\
A record has named fields, and records add up field by field. As faces they make symbol dice.
$cards.standard, $cards.jokers and $cards.tarot are lists of records with a rank and a suit.",
        examples: &["let r = sum 4d[0: 2, {hits: 1}: 3, {hits: 1, banes: 1}]", "$r", "$r.hits", "draw 3 $cards.standard"],
    },
    HelpPage {
        name: "play",
        text: "\
counter hp 44, then hp -= 7     hit points, spell slots, arrows; reset fills them
deck NAME LIST, then draw       cards that stay drawn
init add, init next             the order of turns; `help dnd` has attacks and saves
log                             what has been rolled
edit, export, import            change your procedures, and share them
All of it lasts across restarts, and undo takes a change back. Each verb has its own help.",
        examples: &[],
    },
    HelpPage {
        name: "tables",
        text: "\
A random table is a procedure, typed as a book prints it. Dice in a row are rolled, and {{.other}} rolls on another.
`.forest + 2` adds to its roll, `.names[2]` is a column, and `draw 3 .names` gives different rows.
`table load NAME PATH` reads a file or a folder, and `read TEXT` makes the rolls in any text.",
        examples: &[
            "define forest table d6\n  1-3 2d4 goblins\n  4-5 A pedlar\n  6 A dragon\nend",
            ".forest",
            ".forest(6)",
            "Attack [[1d20+7]] for [[1d8+4]]",
        ],
    },
    HelpPage {
        name: "questions",
        text: "\
odds X given C                  the odds when C holds; $_ is X
odds X as \"a\" vs Y as \"b\"       named series
odds X for n in 1..10           a row for each n; a second variable makes columns
mean(X)  sd(X)  chance(X)       as numbers; also median(X) and percentile(X, 90)
set view atleast                what the bars show; set rows all shows every row",
        examples: &["odds 1d20 + 5 >= $ac for ac in 14..16", "mean(4d6kh3)"],
    },
    HelpPage {
        name: "dialects",
        text: "\
roll20, foundry and avrae read the rest of a statement as that tool does.
`set persist dialect roll20` does so for every line that starts with /r or !r, or holds [[…]].
`anydice FILE` runs an AnyDice program.",
        examples: &["roll20 10d10>8f1", "foundry 4d6r1kh3", "avrae 4d6mi2"],
    },
];
