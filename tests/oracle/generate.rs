//! Small random programs that between them use every kind of node.
//!
//! A form is text with holes: `<n>` for a number, `<l>` a list, `<c>` a condition, `<s>` a statement,
//! `<t>` a dice term, `<m>` a modifier, `<r>` a record, `<h>` a hand of records, `<f>` a test of faces
//! and `<k>` a small constant.

use rand::rngs::ChaCha8Rng;
use rand::{Rng, SeedableRng};

/// A form with dice is no longer picked once a program has so many, which keeps its rolls few enough to count.
const MOST_DICE: usize = 2;
const MOST_DRAFTS: usize = 12;

#[rustfmt::skip]
const PROGRAMS: &[&str] = &[
    "<n>", "<n>", "<l>", "<c>", "<r>", "\"got {{<n>}}\"", "\"{{[$a, 1][1]}} {{<l>[1]}}\"",
    "let a = <n>; let p = <l>; <n>",
    "let a = <n>; <s>; $a + <n>",
    "let a = 1d3; let b = <n>; let c = $a * $b; <s>; if $c > 2 then $a + <n> else $b end",
    "let a = 1d2; let b = 1d3; let c = 1d2; <s>; $a * 100 + max($b, $c) * 10 + $b",
    "let p = <t>; count <f> $p - <n>",
    "let p = <t>; let q = $p; <s>; max($q) * size $p + sum $q",
    "let p = <l>; let q = reroll below <k> $p; count <k> (append $q <l>) * 10 + count above <k> $p",
    "let p = <l>; count 1 $p * 100 + count <f> $p * 10 + count 3 $p + size $p * 1000",
    "let p = <t>; let t = 1d3; count above $t $p * 10 + count $t $p + <n>",
    "let p = <t>; let m = max(append [0] $p); count $m $p * 10 + $m",
    "let p = <t>; count min($p) $p + sum $p * 10",
    "let p = <l>; if count 3 $p > 0 then count 1 $p elif count 2 $p > <k> then 7 else <n> end",
    "let p = <l>; let f = 1; while $f <= 3 do let a = $a * 2 + count $f $p; let f = $f + 1 end; $a",
    "let p = <t>; let f = 3; while count $f $p == 0 and $f > 0 do let f = $f - 1 end; $f * 10 + size $p",
    "let p = <l>; let q = <l>; beats $p $q * 10 + beats $q $p + size remove $p $q * 100",
    "let p = append <l> [2, 1]; $p[1] * 100 + $p[-1] * 10 + $p[2] + <n> * 1000",
    "let p = sort desc append [2, 1] <l>; $p[1] + $p[2] - $p[-1]",
    "let p = sort desc append 3d2 <l>; let q = sort append [2] 3d2; sum for i in 1..4 do sign($p[$i] - $q[$i]) * $i end",
    "let p = sort append <t> draw 3 [1: 2, 2..4]; let a = $p[1]; <s>; if $p[2] > $a then $p[3] * 10 + $p[4] else $p[4] - $p[3] end",
    "let p = 3d3; let b = for i in 1..3 do $p[$i] * $i end; sum $b * 10 + $b[<k>]",
    "let p = <l>; for face, n in $p do let a = $a * 2 + $face * $n end; $a",
    "for face, x, y in <l>, <l> desc do let a = max(0, $a + $x - $y) * $face end; $a",
    "for x in <l> do let a = $a * 2 - $x end; $a",
    "let p = <l>; for x in $p do $a += $x * $x; if <c> then $g -= $x end end; $a * 100 + $g * 10 + count 1 $p",
    "let t = 1d2; for x in draw 3 [1..5] do if $x > $t + 1 then let a = $a * 2 + $x % 2 else <s> end end; $a",
    "let p = <t>; let k = 1d2; <s>; sum highest $k $p * 10 + count <f> $p + count above $k $p * 100",
    "let p = <l>; let k = 1d2; sum lowest $k $p * 10 + if size $p > <k> - 1 then max($p) - min($p) end",
    "let p = <l>; let q = reroll below <k> $p; <s>; sum $q * 10 - if <c> then count $a $p else count 1 $p end",
    "let a = <n>; let b = 1d2; let c = 1d2; let d = 1d3; max($a, $b, $c, $d) * 10 - min($d, $c, $b, $a) + <n>",
    "let a = 1d2; let b = 1d2; let c = 1d3; let s = $a * 2 - $b + $c // 2; <s>; $s * 10 + max($a, $b, $c, <n>)",
    "let a = <n>; let b = 1d2; let c = 1d3; if $a > 2 or $b == 1 or $c > 2 or <c> then $a + $b - $c else min($a, $b, $c) end",
    "let a = 1d2; let b = <n>; let c = 1d3; given $a + $b + $c > 3; ($a > 1 and $b < 3 and $c != 2) + max($a, $b, 6 / $c)",
    "let a = <n>; let b = 1d3; let c = 1d2; let x = $a // 2; let y = $b % 2; let z = -$c; let s = $x + $y + $z; <s>; $s * 10 + max($a, $b, $c)",
    "let p = <l>; let odd = for x in $p do $x % 2 end; <s>; matches $odd * 100 + count <f> $p * 10 + sum $p",
    "let p = <t>; let top = 0; let seen = false; for x in $p do let top = max($top, $x // 2); if $x > <k> then let seen = true end end; $top * 100 + $seen * 10 + matches $p",
    "let h = <h>; let n = 0; for c in $h do if $c.hit > $a - 1 then $n += $c.edge end end; $n * 100 + matches for c in $h do $c.edge end * 10 + size unique $h",
    "let h = <h>; let hits = for c in $h do $c.hit end; <s>; sum for e in [1, 2] do count $e (for c in $h do $c.edge end) * $e end * 10 + max($hits)",
    "let h = sort by hit <h>; $h[1].edge * 100 + $h[-1].edge * 10 + $h[2].hit",
    "let t = \"\"; for c in sort by edge desc <h> do let t = $t + $c.hit + $c.edge end; $t",
    "let h = <h>; let t = 0; for c in $h do let t = $t + $c.name end; $t + size $h",
    "let p = append <l> shuffle [1, 2, 2]; sum $p[1..2] * 100 + count 2 $p[2..3] * 10 + $p[<k>]",
    "let p = append draw 3 [1: 2, 2: 2, 3] (1d2)d3; matches $p[2..4] * 100 + sum reroll 1 $p[-2..-1] * 10 + max($p[1..<k>])",
    "let p = shuffle [1: 2, 2: 2, 3]; let x = $p[1..2]; <s>; if <c> then max($x) * 100 else 0 end + sum $p[2..4] * 10 + matches $p[-<k>..-1]",
    "let p = append <l> 2d2; let x = $p[<k>..3]; if <c> then sum highest 1 $x * 10 + (reverse $p)[1..2][<k>] else $p[1] end",
    "let p = sort desc append <l> 2d3; sum $p[1..2] * 10 + count <f> $p[2..-1] + size $p[<k>..2] * 100",
    "let p = 2d3!o; count 3 $p[1..2] * 100 + sum $p * 10 + if size $p > 2 then $p[3] else $p[<k>] end",
    "let p = (1d2)d3!o>1; for x in $p do let a = $a * 2 - $x end; $a * 10 + $p[-1]",
    "deck d [1: 2, 2: 2, 3, 4]; let x = draw 2 $d; <s>; let y = draw 2 $d; sum $x * 10 + max($y) + if <c> then 100 * matches draw <k> $d else 0 end",
    "let p = <l>; let n = 0; while $n < 2 and sum $p < 5 do let p = append $p <l>; $n += 1 end; size unique $p * 100 + max(append [0] $p) * 10 + count <f> $p",
    "let p = [2]; while size $p < 4 and straight $p < 2 do let p = append 1d3 $p end; sum lowest 2 keep above 1 $p - min($p) + sum $p * 10",
    "for x in sort desc <l> do if $x > $a then $a += 1d2 else <s> end end; $a",
    "let t = 0; for x in highest <k> <l> do $t += 6 // (4 - $x) end; $t * 10 + max(append [0] for x in draw 3 [1: 2, 2..4] do $x % 3 end)",
    "let p = 4d2; let k = lowest (1d2) $p; sum reroll 1 $k * 100 + sum highest 2 $p * 10 + count <f> $p",
    "let p = append 2d3 <t>; let m = (sort $p)[<k>]; count above $m $p * 10 + $m",
    "let p = sort highest 3 4d2; let m = $p[<k>]; count $m $p * 100 + $p[1d2] * 10 + count above $a $p",
    "let r = <r>; $r.hit * 10 + $r.edge",
    "let r = {hit: <n>, edge: 1d2}; let q = $r; <s>; if <c> then let r = <r> end; $r.hit * 100 + $q.edge * 10 + $q.hit",
    "let r = {hit: 1d2, edge: 1d2}; for i in 1..2 do let q = $r; let r = {hit: $q.edge + <n>, edge: $r.hit} end; $r + $q",
    "let a = 1d3; let r = {hit: $a, edge: <n>}; <s>; let j = 2; while $j > 0 do let j = $j - 1; let a = $a + $r.hit; let r = {hit: $r.edge, edge: $a} end; $r.edge",
    "<t>; <s>; <n>",
    "<s>; <s>; $a * 10 + $g",
    "<t>; <s>; sum",
    "<s>; <s>; $_",
    "$life -= <n>; $life += <k>; $life * 10 + sum draw $cards + size $cards",
    "let n = 0; while sum draw $cards < 3 do $n += 1 end; $n * 10 + size $cards + <n> * 100",
    "let h = repeat 2 (draw $cards) // 2; <s>; matches $h * 10 + count above 2 $cards",
    "let t = 0; for i in 1..2 do let c = draw $cards; $t += $c > <k>; if $c == 1 then reset cards end end; $t",
    "let p = shuffle [1, 2, 2, 3]; let n = 1; while $p[$n] % 3 != 0 do $a += $p[$n]; $n += 1 end; $a * 10 + $n",
    "let p = shuffle [1: 2, 2, 3]; let n = 1d2; $p[$n + 1] * 100 + sum $p[1..$n] * 10 + count 1 $p",
    "let p = <t>; let q = reroll below <k> $p; sum $q * 10 + sum $p - 2 * count 1 $p",
    "let p = keep below 3 <l>; let q = $p; let m = max(append [0] $q); size keep 1 $q * 100 + count above ($m - 1) drop 1 $p * 10 + $m",
    "let p = []; while size $p < 3 and count 2 $p < <k> do let p = append $p 1d2 end; sum highest 2 $p * 10 + size $p",
    "let p = append [2] <l>; let n = 0; while $n < 2 and $p[-1] != <k> do let p = append $p <l>; $n += 1 end; $p[-1] * 10 + sum $p[-2..-1] + size $p * 100",
    "let p = 2d2; let n = 0; while $p[-1] + $p[-2] < 4 and 1d2 > $n do let p = append $p ($a + 1d2 - 2); $n += 1 end; max($p[-<k>..-1]) * 10 + $p[-2]",
    "let p = shuffle [1: 2, 2: 2, 3]; let n = <k>; while count 1 $p[1..$n] == 0 or matches $p[1..$n] < 2 do $a += sum $p[1..$n]; $n += 1 end; $a * 10 + $n",
    "let p = append <l> [3, 3]; let n = 1d2 - 1; while sum $p[1..($n + 1)] < 5 do $n += <k> // 3 + 1 end; $n",
    "let p = <l>; let f = 1d2; while count $f $p > 0 do $a += count $f $p * $f; if <c> then $f += 1 else $f += 2 end end; $a * 10 + $f",
    "let p = append 2d3 draw 2 [1: 2, 2, 3]; let f = 2 + 1d2; while count ($f - 1) $p > 0 do $f -= 1 end; $f",
    "let p = sort append <l> [9]; let n = 1d2; while $p[$n] < $n + 1 do $a += $p[$n]; $n += 1 end; $a * 10 + $n",
    "let p = sort 4d3; let n = 1d2; while $p[$n] < 3 and $n < 4 do $a += $p[$n]; $n += 1 end; $a * 10 + $n",
    "let p = sort desc append <l> 4d2; max(for i in 1..3 do ($p[$i] - $p[$i + 1]) * $i end) * 10 + $p[4]",
    "let p = <l>; min(for f in 2..4 do count $f $p * 2 - count 1 $p end)",
    "let p = []; for s in [2, 3, 2] do let x = 1d$s; if $x > 1 then let p = append $p $x end end; sum highest 2 $p * 10 + count <f> $p",
    "let s = shuffle $hand; min(for i in 1..3 do if $s[$i].hit >= 2 then $i else 9 - $s[$i].edge end end)",
    "beats (highest <k> <l>) (append <l> 1d3) * 10 + sum highest 1 append [0] <l>",
    "$g += 1d2; $life -= .nim($g); $life * 10 + $g + .down(<k>) * 100",
    "let p = 3d2!o; $p[1] * 100 + $p[2] * 10 + sum $p",
    "let b = 0; let c = 0; while max($b, $c) < 3 do $b += 1d2; $c += 1d2 end; $b * 10 + $c + <n> * 100",
    "let p = <t>; best some in subsets $p do (sum $some + 1d2) % 3 + size $some / 7 end",
    "let b = 1d3; worst x in [1, 2, $b] do <s>; abs($x * 1d2 - $a) * 10 + $x end",
    "let b = best x in 1..2 do $a += $x * 1d2; $a % 3 end; $a * 10 + $b",
    "let t = 0; for i in 1..3 do $t += 1d2; if <c> then break end end; $t",
    "let t = [1, 2, 3]; $t[1d3] += <n>; $t[-1] -= 1; $t[1] * 100 + $t[2] * 10 + $t[3]",
    "let t = [0, 1d2]; for i in 1..2 do let r = 1d2; $t[$i] += $r * $r end; $t[-1] -= <n>; $t[1] * 10 + $t[2] + max($t) * 100",
    "let t = [0, 1]; while sum $t < 3 do $t[1] += 1; let t = for x in $t do $x + (if <c> then 1 else 0 end) end; let t = [$t[2], $t[1]] end; $t[1] * 10 + $t[2]",
    "let b = 0; while $b < 2 do let r = 1d2; $b += $r; let r = <k>; if <c> then let r = 0 end; $a += $r end; $a * 10 + $b",
    "let h = draw $cards; draw $cards; let c = draw $cards; sum append $h $c + <n> * 10",
    "let h = draw $cards; let c = draw $cards; given $h + <k> > 2; matches append $c draw 1 $cards + $h * 10",
    "let p = shuffle [1: 2, 2: 2, 3]; let n = 1; while sum (for x in $p[1..$n] do $x % 2 end) < <k> do $n += 1 end; $n",
    "let p = <t>; $p += 1d3; count 2 $p * 10 + sum highest 2 ($p + 1d2)",
    "case sort <t> when [1, 2] then 1 when [<k>, 2] then 2 else <n> end",
    "let p = <l>; <s>; let q = append $p <l>; size $q * 100 + sum for i in 1..size $p do $p[$i] * $i end",
    "let t = append [1] <t>; let j = 1d2; while $j > 0 do let j = $j - 1; $t[1] += size $t; <s> end; size $t * 10 + $t[1]",
    "let p = <l>; sum (for x in $p do count $x $p * $x + <n> end) * 10 + max(append [0] for x in unique $p do sum keep $x $p end)",
    "let p = <l>; for x in $p do if size keep $x $p > 1 then $a += $x + 1d2 end end; $a",
    "let p = append 1d3 <l>; sum for x in $p do $x == max($p) or count 1 $p > <k> end",
    "let p = <l>; max(for f in 1..3 do sum keep [$f] $p + <n> end) * 10 + min(for f in 1..<k> do count $f $p > 0 end)",
    "let p = []; repeat 3 do let x = <n>; $p += $x + 1 end; matches $p * 10 + sum highest 2 $p",
    "let p = <l>; let f = 1d2; while count <= $f $p < <k> and $f < 4 or $f in $p do $f += 1 end; $f",
    "let h = draw $cards; let t = 0; repeat 2 do let h = append $h draw $cards; <s> end; $t += draw $cards; matches $h * 100 + $t + draw $cards",
    "let t = 0; let u = 0; for i in 1..2 do let c = draw $cards; $t += $c; $u += draw $cards; if <c> then let t = $u end end; $t * 10 + $u",
    "let h = draw 1 $cards; let k = sum $h; let h = append $h draw 2 $cards; max($h) * 10 + if <c> then $k else 0 end",
    "let t = [1, 2]; while count above 0 $t > 1 do for i in 1..size $t do $t[$i] -= 1d2 - ($i == <k>) end end; count 0 $t * 10 + $t[1]",
    "deck d $hand; let r = []; repeat 2 do let c = draw $d; $r += $c.hit; <s> end; $r += (draw $d).hit; matches $r * 10 + max($r)",
    "let t = 3d2; for i in 1..3 do if $t[$i] == <k> then let t[$i] = <n> end end; <s>; count <f> $t * 100 + max($t) * 10 + sum $t",
    "let t = 3#(1d2 + $a); $t[1d3] += <n>; let t[<k>] = 1d2; $t[1] * 10 + $t[-1]",
    "let t = append <l> [1, 2]; $t[<k>] += 1d2; if <c> then let t[1] = <n> end; count <f> $t * 100 + $t[2] * 10 + sum $t",
    "let t = sort 3d3; let t[-1] = <n>; $t[-2] -= 1; $t[-<k>] * 10 + sum $t",
    "let t = [0: 4]; repeat 3 do $t[2d2] += <k> end; $t[3] * 10 + $t[<k>]",
    "let t = append <l> 3d2; let n = 0; for i in 1..4 do $n += (sum $t[1..$i] > <k>) + max($t[1..$i]) * count <f> $t[1..$i]; <s> end; $n",
    "let t = 3d3; while size $t > 1 do let t = reroll 2..3 drop <k> $t; $a += 1; given $a < 5 end; count 2 $t + $a * 10",
    "let it = {hit: <n>, edge: 1d2}; $it[1d[\"hit\", \"edge\"]] + 1",
    "let p = <t>; mean($p) * 6 + count (2#1d2) $p",
    "let t = [1]; $t += 1d2; case 1d3 when $t then size $t else 1d{$t} end",
];

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "(<n> + <n>)", "(<n> - <n>)", "(<n> * <n>)", "(<n> / <k>)", "(<n> // <k>)", "(<n> % <k>)", "(<n> ^ 2)", "(6 / <n>)",
    "(-<n>)", "abs(<n> - 2)", "sign(<n> - 2)", "round(<n> / 2)", "ceil(<n> / 3)", "min(<n>, <n>)", "max(<n>, <n>, 2)",
    "(sum <l>)", "(size <l>)", "(matches <l>)", "(straight <l>)", "max(append [0] <l>)", "min(<t>)", "<l>", "<t>", "<t>",
    "(count <f> <l>)", "(count above <n> <l>)", "(count below <k> <l>)", "(count <k>)", "(sum)", "(<c>)",
    "(<t>cs>=<k>)", "(<t>cs><k>cf1)", "(<t>cf<k>)", "({<n>, <n>}cs>=2)", "(beats <l> <l>)",
    "(append <l> [4])[1]", "(sort append [2] <l>)[-1]", "(append [5, 6] <l>)[1d2]", "(draw append [1] <l>)",
    "if <c> then <n> elif <c> then <n> else <n> end", "if <c> then <n> end",
    "case <n> when 1 then <n> when 2..3, >5 then <n> else <n> end", "case <n> when $a then 1 when 0..$g then <n> end",
    "do <s>; <n> end", ".down(<k>)", ".ace", ".bump", ".until(2)", ".halve(<k>, sum: 1)", ".twice(<n>)", ".often(<k>, 1d2)",
    "(display <n>)", "(eq (d2 + D2) * 2 + d2)", "(eq (2xd2) - [d3] + $a)", "(count \"x\" 2d[\"x\", \"y\", 1])",
    "do let x = 1d3; given $x != $a; $x + <n> end", "(2d2 given $_ > 2)", "do save g $g + 1; given 1d4 > 1; $g end",
    "mean($a + 1d3)", "chance(1d4 > $a)", "median($a + 2d2)", "percentile(1d4, 25 * <k>)", "(sd(d[0, 2 * $a]) > 1)",
    "best x in [1, 2] do <n> * $x end", "worst x in 0..2 do abs($x - <n>) end", ".wager(<k>)", ".nim(<k>)",
    "(sum for some in subsets <l> do size $some end)", "(.pair(<k>) crit)", "(1d20 // 8 adv)",
    "(roll20 2d3>2)", "(foundry 2d3r1=1kh)", "(avrae 3d2kh1kl1)", "(foundry 2d3df1)",
];

#[rustfmt::skip]
const LISTS: &[&str] = &[
    "<t>", "<t>", "<t>", "[<n>, <n>]", "{<n>, <n>, 2}kh2", "{<n>, <n>}dh1", "{<t>+<t>}kl2", "{1d2+2d3}kh(<k>)",
    "[1..<k>, 2: $a * $a]", "(append <l> <l>)", "(append <n>)", "(highest <k> <l>)", "(lowest (1d2) <l>)",
    "(sort <l>)", "(sort desc <l>)", "(reverse <l>)", "(append <l> [3, 1])[2..-1]",
    "(keep <f> <l>)", "(drop <f> <l>)", "(keep <l> <l>)", "(drop <l> <l>)", "(remove <l> <l>)", "(unique <l>)", "(matched <l>)",
    "(draw 2 [1: 2, 2, 3])", "(draw <k> [1..3])", "(draw 1 append [2] <l>)", "(shuffle [1, 2, 2])", "(draw 2 $cards)",
    "(reroll <f> <l>)", "(reroll above <n> <l>)", "(reroll 1)", "(reroll 2 2d2+1)",
    "(reroll 2 highest 2 append 1d2 2d3)", "(repeat 2 <n>)", "(repeat (1d2) do <s>; $a end)", "(2#<t>)",
    "(for x in <l> do $x * <k> end)", "(for face, n in <l> do $face * $n end)", "(for x in 2d2 do $x + 1d2 end)",
    ".pair(<k>)", ".pair(1d2, 3)", ".pair(sides: 3, n: 1)", ".again", ".each", "if <c> then <l> else <n> end",
];

#[rustfmt::skip]
const RECORDS: &[&str] = &[
    "{hit: <n>, edge: <n>}", "(sum 2d[$symbols])", "(1d[$symbols] - 1d[$symbols] * 2)", "(sum reroll 0 2d[$symbols])",
    "({hit: 1d2} + {edge: <n>})", "(sort by hit desc [{hit: 1d2, edge: 1}, {hit: <n>, edge: 2}])[1]",
];

#[rustfmt::skip]
const HANDS: &[&str] = &[
    "(draw 2 $hand)", "(draw 3 $hand)", "(draw (1d2 + 1) $hand)", "2d[$hand]", "(append 1d[$hand] draw 2 $hand)",
    "(append [{hit: 1d2, edge: 2, name: 7}] draw 2 $hand)",
];

#[rustfmt::skip]
const CONDITIONS: &[&str] = &[
    "<n> > <n>", "<n> <= <k>", "<n> == <k>", "<n> != <n>", "(<c>) and (<c>)", "(<c>) or (<c>)", "not (<c>)", "<n> - 2",
    "<n> in [1, 3]", "<n> not in 2..$a", "<n> in <l>", "<k> in <l>",
];

#[rustfmt::skip]
const STATEMENTS: &[&str] = &[
    "let a = <n>", "let a = $a + <n>", "$a -= <n>", "let p = <l>", "let p = reroll 1 $p", "save g <n>", "$g += <k>",
    "<l>", "<n>", "\"text\"", "if <c> then <s> else <s> end", "if <c> then <s>; <s> end",
    "<t>; dup", "<t>; swap", "<t>; <n>; pop", "clear; <t>", "let a = pop", "<n>; <l>; swap; pop",
    "let j = 2; while $j > 0 do let j = $j - 1d2; <t>; 1; pop end",
    "let i = 0; while $i < 2 do let i = $i + 1; if <c> then let a = $a + $i end end",
    "let j = 3; while $j > 0 do let j = $j - 1d2; <s> end",
    "while 1d3 == 1 do let a = 3 - $a end", "while 1d4 == 1 do let a = $a + 1 end",
    "2d2; while count 1 > 1 do reroll 1 end", "let p = 2d2; while sum $p < 3 do let p = 2d2 end",
    "for i in 1..<k> do let a = $a + count $i $p end", "for face, n in $p do $a += $n * $face end",
];

#[rustfmt::skip]
const TERMS: &[&str] = &[
    "1d2", "1d3", "2d2", "2d3", "3d3", "2d3<m>", "2d3<m>", "3d2<m>", "2d3<m><m>", "3d3<m><m>", "2d3<m><m><m>",
    "(1d2)d2<m>", "2d(1d2+1)<m>", "(abs($a) // 2 % 3 + 1)d2", "2dF<m>", "2d[0,0,5]<m>", "2d[1/2,2]<m>", "1d[<n>,1]",
    "2d[1: 2, 2..3]<m>", "2d[$kept]",
];

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "kh1", "kl1", "kh2", "dl1", "dh1", "kh(1d2)", "!", "!1", "!o", "!o>=2", "!!", "!p", "!p1", "r1", "ro>1", "r<(<n>)",
    "r1..2", "rr1", "rr2", "min2", "max2", "min(<n>)", "u", "sa", "sd",
];

const FACE_TESTS: &[&str] = &["1", "2", "above 1", "below 3", "2..3", "[1, 3]"];

struct Generator {
    random: ChaCha8Rng,
    dice: usize,
}

/// Ways to write the program of a seed, of which the first that is not refused as dead code is to be used.
/// They have one form, with its holes filled anew, and with or without each of the names that the holes may read.
pub(crate) fn drafts(seed: u64) -> impl Iterator<Item = String> {
    let mut generator = Generator { random: ChaCha8Rng::seed_from_u64(seed), dice: 0 };
    let form = generator.pick(PROGRAMS);
    (0..MOST_DRAFTS).flat_map(move |_| {
        generator.dice = dice_in(form);
        let body = generator.fill(form, 2);
        ["let a = 2; let p = $kept; ", "let a = 2; ", "let p = $kept; ", ""]
            .map(|names| format!("{names}{body}"))
    })
}

/// About how many times a form rolls, apart from its holes.
fn dice_in(form: &str) -> usize {
    let terms =
        form.as_bytes().windows(2).filter(|pair| pair[0] == b'd' && b"0123456789F([".contains(&pair[1]));
    terms.count()
        + ["draw", "shuffle", ".pair", ".down", ".ace", ".until", ".often", ".wager", ".nim"]
            .map(|word| form.matches(word).count())
            .iter()
            .sum::<usize>()
}

impl Generator {
    fn pick(&mut self, forms: &[&'static str]) -> &'static str {
        let allowed: Vec<_> =
            forms.iter().filter(|form| self.dice < MOST_DICE || dice_in(form) == 0).collect();
        let form =
            allowed.get(self.random.next_u32() as usize % allowed.len().max(1)).map_or(forms[0], |form| form);
        self.dice += dice_in(form);
        form
    }

    fn fill(&mut self, form: &str, depth: u32) -> String {
        let is_hole = |&(index, _): &(usize, &str)| {
            form[index..].get(2..3) == Some(">") && form.as_bytes()[index + 1].is_ascii_lowercase()
        };
        let Some((start, _)) = form.match_indices('<').find(is_hole) else { return form.to_owned() };
        let forms: &[&str] = match (&form[start + 1..start + 2], depth) {
            ("k", _) => &["1", "2", "3"],
            ("f", _) => FACE_TESTS,
            ("n", 0) => &["1", "2", "$a", "$g", "1d2", "$p"],
            ("l", 0) => &["$p", "$p", "$kept", "2d2", "2d3"],
            ("s", 0) => &["let a = $a + 1", "1d2", "let p = 2d2"],
            ("c", 0) => &["1d2 == 1", "$a > 2", "count 1 $p > 0"],
            ("n", _) => NUMBERS,
            ("l", _) => LISTS,
            ("h", _) => HANDS,
            ("r", _) => RECORDS,
            ("s", _) => STATEMENTS,
            ("c", _) => CONDITIONS,
            ("t", _) => TERMS,
            _ => MODIFIERS,
        };
        let inner = self.pick(forms);
        let filled = self.fill(inner, depth.saturating_sub(1));
        format!("{}{filled}{}", &form[..start], self.fill(&form[start + 3..], depth))
    }
}
