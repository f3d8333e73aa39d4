//! Small files as people type them: each gives the right rows, or says what was assumed or left out.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::{Body, Name, load, loaded, remarks, source_of};

/// In each case, `/` separates lines. Where nothing is expected to be said, nothing may be.
#[track_caller]
fn check(cases: &[(&str, &str, &str, &str)]) {
    for (extension, lines, table, said) in cases {
        let (path, contents) = (format!("a.{extension}"), lines.replace('/', "\n"));
        assert_eq!(loaded(&path, &contents), [format!("t table {table}")], "{lines}");
        let remarks = remarks(&path, &contents);
        assert!(remarks.contains(said) && remarks.is_empty() == said.is_empty(), "{lines}: {remarks}");
    }
}

/// The same for text, which has to give the same table when it is pasted into a `define`.
#[track_caller]
fn check_text(cases: &[(&str, &str, &str)]) {
    for &(lines, table, said) in cases {
        check(&[("txt", lines, table, said)]);
        let typed = Body::read(&format!("\n{}", lines.replace('/', "\n"))).table;
        let source = source_of(&Name::new("t"), &typed.die.as_ref().unwrap().to_string(), &typed.rows)
            .replace("\n  ", " / ");
        assert_eq!(source, format!("define t table {table}\nend"), "{lines}");
        assert_eq!(typed.report().is_empty(), said.is_empty(), "{lines}");
    }
}

#[test]
fn counts_stay_in_their_rows() {
    let count = "is taken for a count";
    check_text(&[
        (
            "1 potion/2 daggers/3 torches/1 rope/5 candles",
            "d5 / 1: 1 potion / 2: 2 daggers / 3: 3 torches / 4: 1 rope / 5: 5 candles",
            count,
        ),
        (
            "1-4 goblins/2-8 wolves/1 ogre/3-18 rats",
            "d4 / 1: 1-4 goblins / 2: 2-8 wolves / 3: 1 ogre / 4: 3-18 rats",
            count,
        ),
        (
            "1 ogre/2-8 wolves/1-4 imps/3-18 rats",
            "d4 / 1: 1 ogre / 2: 2-8 wolves / 3: 1-4 imps / 4: 3-18 rats",
            count,
        ),
        (
            "Loot/1 potion/2 daggers/3 torches/10 arrows/50 gp",
            "d5 / 1: 1 potion / 2: 2 daggers / 3: 3 torches / 4: 10 arrows / 5: 50 gp",
            "line 1 is taken for a title",
        ),
        ("1-3 Rats/1-2 Imps/3-18 Bats", "d3 / 1: 1-3 Rats / 2: 1-2 Imps / 3: 3-18 Bats", count),
        ("1 hat/2 boots/1 belt/2 gloves", "d4 / 1: 1 hat / 2: 2 boots / 3: 1 belt / 4: 2 gloves", count),
        ("A hat/2 boots/5 pins/20 nails", "d4 / 1: A hat / 2: 2 boots / 3: 5 pins / 4: 20 nails", ""),
        ("1-2 rain/4 fog", "d4 / 1-2: rain / 4: fog", "gap: no row for 3"),
    ]);
}

#[test]
fn other_numbers_are_no_roll_column() {
    let header = "line 1 is taken for the header";
    let appearing = "d3 / 1: Foe: Ogre | No. Appearing: 1 / 2: Foe: Wolves | No. Appearing: 2-5 / 3: Foe: Imps | No. Appearing: 6-12";
    check(&[
        (
            "csv",
            "Foe,HD,AC/Imp,1,13/Gnoll,2,14",
            "d2 / 1: Foe: Imp | HD: 1 | AC: 13 / 2: Foe: Gnoll | HD: 2 | AC: 14",
            header,
        ),
        ("csv", "Foe,No. Appearing/Ogre,1/Wolves,2-5/Imps,6-12", appearing, header),
        ("md", "|Foe|No. Appearing|/|-|-|/|Ogre|1|/|Wolves|2-5|/|Imps|6-12|", appearing, ""),
        ("csv", "Qty,Item/1,Rope/2,Pin", "d2 / 1: Qty: 1 | Item: Rope / 2: Qty: 2 | Item: Pin", header),
        (
            "csv",
            "Arm,Range/Dart,20-60/Bow,80-320",
            "d2 / 1: Arm: Dart | Range: 20-60 / 2: Arm: Bow | Range: 80-320",
            header,
        ),
        (
            "csv",
            "Foe,Min,Max/Imp,1,4/Wolf,2,8",
            "d2 / 1: Foe: Imp | Min-Max: 1-4 / 2: Foe: Wolf | Min-Max: 2-8",
            header,
        ),
        (
            "csv",
            "Foe,N/Imp,2d4/Orc,1/Elf,2",
            "d3 / 1: Foe: Imp | N: 2d4 / 2: Foe: Orc | N: 1 / 3: Foe: Elf | N: 2",
            header,
        ),
        (
            "csv",
            "Foe,Hit Dice,Roll/Imp,1,1-3/Orc,2,4",
            "d4 / 1-3: Foe: Imp | Hit Dice: 1 / 4: Foe: Orc | Hit Dice: 2",
            "",
        ),
    ]);
    for name in ["Qty", "Count", "Price", "Anzahl", "Attack roll"] {
        let table = format!("d2 / 1: Item: Pin | {name}: 1 / 2: Item: Rope | {name}: 2");
        check(&[
            ("csv", &format!("Item,{name}/Pin,1/Rope,2"), &table, header),
            ("md", &format!("|Item|{name}|/|-|-|/|Pin|1|/|Rope|2|"), &table, ""),
        ]);
    }
}

#[test]
fn a_roll_column_is_named_unless_its_header_says_so() {
    let sky = "d4 / 1-3: Rain / 4: Sun";
    check(&[
        ("csv", "Die roll,Sky/1-3,Rain/4,Sun", sky, ""),
        ("csv", "Sky,Spring (d4)/Rain,1-3/Sun,4", sky, ""),
        ("csv", "Sky,d2/Rain,2/Sun,1", "d2 / 2: Rain / 1: Sun", ""),
        (
            "csv",
            "Wurf;Himmel/1-3;Rain/4;Sun",
            sky,
            "column 1 (`Wurf` on line 1) is taken for the roll column",
        ),
        ("csv", "Rain,1-3/Sun,4", sky, "column 2 is taken for the roll column"),
        ("csv", "1,Rain/2,Sun", "d2 / 1: Rain / 2: Sun", ""),
        (
            "csv",
            "Foe,Hills/Imp,01-60/Orc,61-00",
            "d100 / 1-60: Imp / 61-100: Orc",
            "`Hills` on line 1) is taken",
        ),
    ]);
}

#[test]
fn percentages_hold_among_titles_numbers_and_notes() {
    let road = "d100 / 1-60: Goblin / 61-90: Wolf / 91-100: Ogre";
    check_text(&[
        ("Road encounters/60% Goblin/30% Wolf/10% Ogre", road, "line 1 has no percentage, and is left out"),
        ("Road (d100)/60 % Goblin/30 % Wolf/10 % Ogre//Roll daily.", road, "line 6 has no percentage"),
        ("1. Goblin (60%)/2. Wolf (30%)/3. Ogre (10%)", road, ""),
        ("Goblin [60%]/Wolf: 30%/Ogre (10%).", road, ""),
        ("d2 Foe/1. Imp (60%)/2. Orc (40%)", "d2 / 1: Imp (60%) / 2: Orc (40%)", "the die sets the chances"),
        (
            "Imp (60%)/Orc (30%)/Elf",
            "d3 / 1: Imp (60%) / 2: Orc (30%) / 3: Elf",
            "line 3 has no percentage, so",
        ),
        ("+60% speed/+40% luck", "d2 / 1: +60% speed / 2: +40% luck", ""),
    ]);
    check(&[
        ("md", "# Road/1. Goblin (60%)/1. Wolf (30%)/1. Ogre (10%)", road, ""),
        ("md", "|Foe|/|-|/|60% Goblin|/|30% Wolf|/|10% Ogre|", road, ""),
        ("csv", "Name/Goblin (60%)/Wolf (30%)/Ogre (10%)", road, "line 1 is taken for the header"),
    ]);
}

#[test]
fn titles_and_headers_are_not_rolled() {
    let (four, title) = ("d4 / 1: Ash / 2: Elm / 3: Fir / 4: Oak", "line 1 is taken for a title");
    check_text(&[
        ("Forest Trees (d4)/Ash/Elm/Fir/Oak", four, title),
        ("Roll 1d4 for a tree./Ash/Elm/Fir/Oak", four, title),
        ("Trees/d4/Ash/Elm/Fir/Oak", four, title),
        ("Trees//Ash/Elm/Fir/Oak", four, title),
        ("Trees/- Ash/- Elm/- Fir/- Oak", four, title),
        ("Trees/1. Ash/2. Elm/3. Fir/4. Oak", four, title),
        ("#1 mug/Hat", "d2 / 1: #1 mug / 2: Hat", ""),
    ]);
    check(&[
        ("csv", "Name/Ash/Elm/Fir/Oak", four, "line 1 is taken for the header"),
        ("csv", "\"Items\",/\"Ash\",/Elm,/Fir,/Oak,", four, "line 1 is taken for the header"),
        ("csv", "Ash/Elm/Fir/Oak", four, ""),
        ("csv", "# Tree/Ash/Elm/Fir/Oak", four, ""),
        ("md", "|Tree|/|-|/|Ash|/|Elm|/|Fir|/|Oak|", four, ""),
        ("md", "| |/|-|/|Ash|/|Elm|/|Fir|/|Oak|", four, ""),
    ]);
}

#[test]
fn a_first_row_is_not_taken_for_a_header() {
    check(&[
        ("csv", "Rope,1 gp/Pin,2 cp", "d2 / 1: Rope | 1 gp / 2: Pin | 2 cp", "taken for a row"),
        ("md", "|Imp|2d4|/|-|-|/|Orc|1d6|", "d2 / 1: Imp | 2d4 / 2: Orc | 1d6", "taken for a row"),
        (
            "csv",
            "Roll,Sky/3-Jan,Rain/4,Sun/5,Fog",
            "d5 / 4: Sun / 5: Fog",
            "line 2: `3-Jan` looks like a date",
        ),
    ]);
}

#[test]
fn what_is_left_out_or_joined_is_named() {
    let two = "d2 / 1: Rain / 2: Sun";
    check(&[
        ("txt", "d2/1 Rain/2 Sun//1 Fog/Hail", two, "lines 5-6: `1 Fog` and what follows it are in no row"),
        ("txt", "d2/1. Rain/2. Sun//Loot:/Rope/Hat", two, "lines 5-7: `Loot:`"),
        ("md", "1. Rain/2. Sun/1. Fog", two, "line 3: `1. Fog` is in no row"),
        ("md", "Some prose.//1. Rain/2. Sun//More prose.", two, ""),
        ("csv", "d2,Sky/1,Rain/-,Fog/2,Sun", two, "line 3: `-,Fog` is in no row"),
        ("csv", "Roll,Sky/,(at noon)/1,Rain/2,Sun", two, "line 2: `,(at noon)` is in no row"),
        ("csv", "1,Imp,3/2,Orc,4", "d2 / 1: Imp | 3 / 2: Orc | 4", ""),
        ("md", "1 hat/2 pins/Rope/- Rain/- Sun", two, "the table is on lines 1-3"),
        ("csv", "Skies,/By Ann,/d2,Sky/1,Rain/2,Sun", two, "line 2: `By Ann,` is in no row"),
        ("csv", "d2,Sky/1,\"Rain/or sleet\"/2,Sun", "d2 / 1: Rain or sleet / 2: Sun", ""),
        ("md", "|d2|Sky|/|-|-|/|1|Rain|cold|/|2|Sun|", "d2 / 1: Rain | cold / 2: Sun", ""),
        ("txt", "1. Rain/2. Sun/Fog", "d2 / 1: Rain / 2: Sun Fog", "line 3 has no roll"),
        ("csv", "Sky,Roll/Rain,1/Fog,/Sun,2", "d2 / 1: Rain Fog / 2: Sun", "line 3 has no roll"),
    ]);
}

#[test]
fn dice_among_amounts_head_no_table() {
    let foes = ["Imp", "Wolf", "Orc", "Ogre"];
    for amounts in [
        ["2d4", "1d6", "3", "1"],
        ["1d6", "1", "2", "3"],
        ["3", "1d6", "1", "2"],
        ["1d6 packs", "3", "1", "2-5"],
        ["3", "many", "1", "2"],
    ] {
        let lines = |form: &str| {
            let line = |at: usize| {
                form.replace("{foe}", foes[at])
                    .replace("{n}", amounts[at])
                    .replace('#', &(at + 1).to_string())
            };
            Vec::from_iter((0..4).map(line)).join("/")
        };
        let table = |form| format!("d4 / {}", lines(form).replace('/', " / "));
        let (rows, header) = (table("#: Foe: {foe} | Number: {n}"), "line 1 is taken for the header");
        check(&[
            ("csv", &format!("Foe,Number/{}", lines("{foe},{n}")), &rows, header),
            (
                "csv",
                &format!("Number,Foe/{}", lines("{n},{foe}")),
                &table("#: Number: {n} | Foe: {foe}"),
                header,
            ),
            ("csv", &format!("Foe,Number,Weight/{}", lines("{foe},{n},1")), &rows, ""),
            ("csv", &format!("Foe,Number,d4/{}", lines("{foe},{n},#")), &rows, ""),
            ("md", &format!("|Foe|Number|Roll|/|-|-|-|/{}", lines("|{foe}|{n}|#|")), &rows, ""),
        ]);
    }
    check(&[
        (
            "csv",
            "Imp,2d4/Wolf,1d6/Orc,3/Elf,1",
            "d4 / 1: Imp | 2d4 / 2: Wolf | 1d6 / 3: Orc | 3 / 4: Elf | 1",
            "for a row",
        ),
        ("csv", "1d2,Imp/1d6,Wolf/3,Orc", "d3 / 1: 1d2 | Imp / 2: 1d6 | Wolf / 3: 3 | Orc", "for a row"),
        ("csv", "Foe,N,d2/Fog,,1/Orc,3,2", "d2 / 1: Foe: Fog / 2: Foe: Orc | N: 3", ""),
        (
            "csv",
            "Skies,By Ann/Sky,d4/Rain,1-3/Sun,4",
            "d4 / 1-3: Rain / 4: Sun",
            "`Skies,By Ann` is in no row",
        ),
    ]);
}

#[test]
fn a_list_that_gives_way_to_a_table_is_named() {
    let two = "d2 / 1: Rope / 2: Hat";
    check(&[
        ("md", "# Names/- Al/- Bo/- Cy//# Loot (d2)/1. Rope/2. Hat", two, "line 2: no die or roll column"),
        ("md", "# Names/Al/Bo/Cy//# Loot (d2)/1. Rope/2. Hat", two, "line 2: this list has no numbers"),
        ("md", "# Names/Al/Bo/Cy//# Loot (d2)/- Rope/- Hat", two, "line 2: this list has no numbers"),
        ("md", "# Loot/- Rope/- Hat", two, ""),
    ]);
}

#[test]
fn a_single_column_has_its_header_below_any_title() {
    let four = "d4 / 1: Al / 2: Bo / 3: Cy / 4: Di";
    check(&[
        ("csv", "Name/Al//Bo/Cy/Di", four, "line 1 is taken for the header"),
        ("csv", "# Exported today/Name/Al/Bo/Cy/Di", four, "line 2 is taken for the header"),
        ("csv", "Folk//Name/Al/Bo/Cy/Di", four, "line 3 is taken for the header"),
        ("csv", "Folk//Al/Bo/Cy/Di", four, "line 1 is taken for a title"),
        (
            "csv",
            "Item/Rope/1 hat/5 pins/20 nails",
            "d4 / 1: Rope / 2: 1 hat / 3: 5 pins / 4: 20 nails",
            "the header",
        ),
    ]);
}

#[test]
fn a_list_without_a_title_names_its_first_row() {
    check(&[("txt", "Go./Run.//Sit./Lie.", "d4 / 1: Go. / 2: Run. / 3: Sit. / 4: Lie.", "")]);
    let summary = |contents| load(&Name::new("t"), "a.txt", contents).unwrap().tables.remove(0).summary;
    assert_eq!(
        summary("Trees\nAsh\nElm"),
        "d3 (inferred), 3 rows, a plain list from `Trees` on (`#` marks a title)"
    );
    assert_eq!(summary("# Trees\nAsh\nElm"), "d2 (inferred), 2 rows, a plain list from `Ash` on");
    let marked = loaded("a.txt", "# Folk\nAl\nBo\n\n# Place\nMill\nFord");
    assert_eq!(marked, ["t.folk table d2 / 1: Al / 2: Bo", "t.place table d2 / 1: Mill / 2: Ford"]);
}

#[test]
fn a_list_inside_a_row_is_kept_and_named() {
    let (table, said) = ("d2 / 1: Rope (Silk; Hemp) / 2: Hat", "the list under line 1 is kept as words");
    check(&[
        ("md", "1. Rope/   1. Silk/   2. Hemp/2. Hat", table, said),
        ("md", "1. Rope//   - Silk//   - Hemp//2. Hat", table, said),
        ("md", "- Rope/  - Silk/  - Hemp/- Hat", table, said),
    ]);
    check_text(&[
        ("1. Rope/   1. Silk/   2. Hemp/2. Hat", "d2 / 1: Rope 1. Silk 2. Hemp / 2: Hat", said),
        ("1. Rope/   - Silk/   - Hemp/2. Hat", "d2 / 1: Rope - Silk - Hemp / 2: Hat", said),
    ]);
}

/// Whether `said` has `line` alone, or in a stretch such as `4-6`, after the word "line" or "lines".
fn names_line(said: &str, line: usize) -> bool {
    said.split("line").skip(1).any(|rest| {
        let places =
            rest.trim_start_matches('s').split(|c: char| c.is_alphabetic() || ":)".contains(c)).next();
        places.unwrap().split(',').map(str::trim).any(|place| {
            let (first, last) = place.split_once('-').unwrap_or((place, place));
            first.parse().is_ok_and(|first: usize| first <= line)
                && last.parse().is_ok_and(|last: usize| line <= last)
        })
    })
}

/// Lines in which `N` is a number, and `W` and `w` are a word that no other line has.
fn forms(extension: &str) -> Vec<&'static str> {
    match extension {
        "csv" => vec!["N,W", "N,W", "N-9,W", "W,N", "W", ",W", "-,W", "N,W,N", "W,50%", "N,\"W, too\"", ""],
        "md" => vec!["N. W", "N. W", "N w", "N-9 W", "- W", "- N w", "W", "- 50% W"],
        _ => vec!["N. W", "N W", "N w", "N w", "N-9 w", "W", "w", "- W", "50% W", "W (d3)", "N\tW", ""],
    }
}

proptest! {
    #![proptest_config(Config { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_line_is_in_a_table_or_reported(
        extension in prop::sample::select(&["md", "csv", "txt"][..]),
        usual in any::<prop::sample::Index>(),
        picks in prop::collection::vec((any::<Option<prop::sample::Index>>(), prop::option::weighted(0.3, 1..6_usize)), 2..9),
    ) {
        let forms = forms(extension);
        let word = |line: usize| format!("q{}z", char::from(b'a' + line as u8));
        let lines = Vec::from_iter(picks.iter().zip(1..).map(|((form, number), line)| {
            let numbered = form.unwrap_or(usual).get(&forms).replace('N', &number.unwrap_or(line).to_string());
            numbered.replace('w', &word(line)).replace('W', &format!("A{}", word(line)))
        }));
        let (path, contents) = (format!("a.{extension}"), lines.join("\n"));
        if let Ok(loaded) = load(&Name::new("t"), &path, &contents) {
            let said = remarks(&path, &contents);
            // A gap or an overlap names lines too, but does not say that they are left out.
            let said = String::from_iter(said.split_inclusive('\n').filter(|it| !it.starts_with("gap") && !it.starts_with("overlap")));
            for (text, line) in lines.iter().zip(1..).filter(|(text, _)| !text.is_empty()) {
                let is_kept = loaded.tables.iter().any(|table| table.source.contains(&word(line)));
                let is_header = text.ends_with("(d3)") && loaded.tables.iter().any(|table| table.summary.starts_with("d3"));
                prop_assert!(is_kept || is_header || names_line(&said, line), "line {line} of {path}:\n{contents}\n{said}");
            }
        }
    }
}
