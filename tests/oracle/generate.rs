//! Small random programs that between them use every kind of node.
//!
//! A form is text with holes: `<n>` for a number, `<l>` a list, `<c>` a condition, `<s>` a statement,
//! `<t>` a dice term, `<m>` a modifier and `<k>` a small constant.

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "<n>", "<n>", "<l>", "<c>", "\"got {{<n>}}\"",
    "let a = <n>; let p = <l>; <n>",
    "let a = <n>; <s>; $a + <n>",
    "let p = <t>; count <k> $p - <n>",
    "let p = <t>; let q = $p; <s>; max($q) * size $p + sum $q",
    "let p = <l>; let q = reroll below <k> $p; count <k> (append $q <l>) * 10 + count above <k> $p",
    "<t>; <s>; <n>",
    "<s>; <s>; $a * 10 + $g",
    "<s>; sum",
    "<s>; <s>; $_",
];

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "(<n> + <n>)", "(<n> - <n>)", "(<n> * <n>)", "(<n> / <k>)", "(<n> // <k>)", "(<n> % <k>)", "(<n> ^ 2)", "(6 / <n>)",
    "(-<n>)", "abs(<n> - 2)", "sign(<n> - 2)", "round(<n> / 2)", "ceil(<n> / 3)", "min(<n>, <n>)", "max(<n>, <n>, 2)",
    "(sum <l>)", "(size <l>)", "(matches <l>)", "(straight <l>)", "max(<l>)", "min(<l>)", "<l>", "<t>", "<t>",
    "(count <k> <l>)", "(count above <n> <l>)", "(count below <k> <l>)", "(count <k>)", "(sum)", "(<c>)",
    "(<t>cs>=<k>)", "(<t>cs><k>cf1)", "(<t>cf<k>)", "({<n>, <n>}cs>=2)",
    "if <c> then <n> elif <c> then <n> else <n> end", "if <c> then <n> end",
    "case <n> when 1 then <n> when 2..3, >5 then <n> else <n> end",
    "do <s>; <n> end", ".down(<k>)", ".ace", ".bump", "(display <n>)",
    "(eq (d2 + D2) * 2 + d2)", "(eq (2xd2) - [d3] + $a)", "(count \"x\" 2d[\"x\", \"y\", 1])",
];

#[rustfmt::skip]
const LISTS: &[&str] = &[
    "<t>", "<t>", "<t>", "[<n>, <n>]", "{<n>, <n>, 2}kh2", "{<n>, <n>}dh1", "{<t>+<t>}kl2", "{1d2+2d3}kh(<k>)",
    "(append <l> <l>)", "(append <n>)", "(highest <k> <l>)", "(lowest <n> <l>)", "(sort <l>)",
    "(reroll <k> <l>)", "(reroll below <k> <l>)", "(reroll above <n> <l>)", "(reroll 1)", "(reroll 2 2d2+1)",
    "(reroll 2 highest 2 append 1d2 2d3)", "(repeat 2 <n>)", "(repeat (1d2) do <s>; $a end)", "(2#<t>)",
    ".pair(<k>)", ".pair(1d2, 3)", ".again", ".each", "if <c> then <l> else <n> end",
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "<n> > <n>", "<n> <= <k>", "<n> == <k>", "<n> != <n>", "(<c>) and (<c>)", "(<c>) or (<c>)", "not (<c>)", "<n> - 2",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "let a = <n>", "let a = $a + <n>", "let p = <l>", "let p = reroll 1 $p", "save g <n>", "<l>", "<n>", "\"text\"",
    "if <c> then <s> else <s> end", "if <c> then <s>; <s> end", "<t>; dup", "<t>; swap", "<t>; <n>; pop", "clear; <t>",
    "let i = 0; while $i < 2 do let i = $i + 1; if <c> then let a = $a + $i end end",
    "let j = 3; while $j > 0 do let j = $j - 1d2; <s> end",
    "while 1d3 == 1 do let a = 3 - $a end", "while 1d4 == 1 do let a = $a + 1 end",
    "2d2; while count 1 > 1 do reroll 1 end",
];

#[rustfmt::skip]
const TERMS: &[&str] = &[
    "1d2", "1d3", "2d2", "2d3", "1d4<m>", "2d3<m>", "2d3<m>", "3d2<m>", "2d3<m><m>", "3d3<m><m>", "2d3<m><m><m>",
    "(1d2)d2<m>", "2d(1d2+1)<m>", "($a)d2", "2dF<m>", "2d[0,0,5]<m>", "2d[1/2,2]<m>", "1d[<n>,1]",
];

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "kh1", "kl1", "kh2", "dl1", "dh1", "kh(<n>)", "!", "!1", "!o", "!o>=2", "!!", "!p", "!p1", "r1", "ro>1", "r<(<n>)",
    "rr1", "rr2", "min2", "max2", "min(<n>)", "u", "sa", "sd",
];

pub(crate) fn program(seed: u64) -> String {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let form = pick(&mut random, PROGRAMS);
    format!("let a = 2; let p = $kept; {}", fill(&mut random, form, 2))
}

fn pick(random: &mut ChaCha8Rng, forms: &[&'static str]) -> &'static str {
    forms[random.next_u32() as usize % forms.len()]
}

fn fill(random: &mut ChaCha8Rng, form: &str, depth: u32) -> String {
    let is_hole = |&(index, _): &(usize, &str)| {
        form[index..].get(2..3) == Some(">") && form.as_bytes()[index + 1].is_ascii_lowercase()
    };
    let Some((start, _)) = form.match_indices('<').find(is_hole) else { return form.to_owned() };
    let forms: &[&str] = match (&form[start + 1..start + 2], depth) {
        ("k", _) => &["1", "2", "3"],
        ("n", 0) => &["1", "2", "$a", "$g", "1d2", "$p"],
        ("l", 0) => &["$p", "$p", "$kept", "2d2"],
        ("s", 0) => &["let a = $a + 1", "1d2", "let p = 2d2"],
        ("c", 0) => &["1d2 == 1", "$a > 2", "max($p) > 1"],
        ("n", _) => NUMBERS,
        ("l", _) => LISTS,
        ("s", _) => STATEMENTS,
        ("c", _) => CONDITIONS,
        ("t", _) => TERMS,
        _ => MODIFIERS,
    };
    let inner = pick(random, forms);
    let filled = fill(random, inner, depth.saturating_sub(1));
    format!("{}{filled}{}", &form[..start], fill(random, &form[start + 3..], depth))
}
