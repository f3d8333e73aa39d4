mod everyday;
mod links;
mod mutation;
mod refusals;
mod trees;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::table::columns::Columns;
use crate::table::definition::{Body, body_of};
use crate::table::prose::{Part, Prose, parts};

fn load(name: &Name, path: &str, contents: &str) -> Result<Loaded> {
    Loader::new(name, &|_| true).file(path, contents)
}

/// Each table's die and rows, on one line.
fn loaded(path: &str, contents: &str) -> Vec<String> {
    let tables = load(&Name::new("t"), path, contents).unwrap().tables;
    let brief = |source: &str| source.replace("define ", "").replace("\n  ", " / ").replace("\nend", "");
    tables.iter().map(|table| brief(&table.source)).collect()
}

#[test]
fn one_table_reads_the_same_however_it_is_kept() {
    for (path, contents) in [
        ("a.csv", "d4,Sky\n1-3,Rain\n4,Sun"),
        ("a.csv", "sep=;\nWeather;;\n\n;D4;Sky\n;01 – 03;\"Rain\"\n;;\n;4.0;Sun\n"),
        ("a.csv", "Sky,Roll\nRain,1-3\nSun,4"),
        ("a.csv", "Min,Max,Sky\n1,3,Rain\n4,4,Sun"),
        ("a.csv", "Sky,Weight\nRain,3\nSun,1"),
        ("a.csv", "Sky,Weight\nRain,3.0\nSnow,0\nSun,1.0\nTotal,4"),
        ("a.csv", "Weight,Sky\n0.75,Rain\n.25,Sun\n1,Total"),
        ("a.csv", "Sky;Probability\nRain;0,75\nSun;0,25"),
        ("a.csv", "Sky,Chance\nRain,3/4\nSun,1/4"),
        ("a.csv", "Sky,Chance\nRain,1-3\nSun,4"),
        ("a.txt", "Weight\tSky\n3\tRain\n1\tSun"),
        ("a.csv", "d4,Sky\n=\"1-3\",Rain\n\"=\"\"4\"\"\",Sun"),
        ("a.csv", "```csv\n1-3,Rain\n4,Sun\n```"),
        ("a.txt", "1-3\tRain\n4\tSun"),
        ("a.txt", "1-3|Rain\n4|Sun"),
        ("a.txt", "Roll a d4 each day.\n\n1 to 3: Rain\n\n4: Sun\n\nThat is all."),
        ("a.md", "d4 | Sky\n--|--\n1—3 | *Rain*\n4 | [Sun](sun.md)\n^sky"),
        ("a.md", "| `dice: d4` | Sky |\n\n|-|-|\n| 1-3 | Rain |\n\n    | 4 | Sun |"),
        ("a.md", "## Sky (1d4)\n- **1-3**: Rain\n- **4** — Sun"),
        ("a.md", "|d4|1-3|4|\n|-|-|-|\n|Sky|Rain|Sun|"),
        ("a.md", "| | |\n|-|-|\n|1-3. Rain|4. Sun|"),
        (
            "a.json",
            r#"{"$id": "a", "Table": [{"Floor": 1, "Ceiling": 3, "Result": "Rain"}, {"Floor": 4, "Ceiling": 4, "Result": "Sun"}]}"#,
        ),
        ("a.csv", "1-3,4\nRain,Sun"),
        ("a.csv", "d4,Sky,,d4,Sky\n1-3,Rain,,4,Sun"),
        ("a.txt", "1,2,3 Rain\n4 Sun"),
        ("a.html", "<table>\n\n    <tr><td>1-3<td>Rain\n\n    <tr><td>4<td>Sun\n</table>"),
        ("a.html", "<TABLE><TR><TD>1-3</TD><TD>Rain</TD></TR><TR><TD>4</TD><TD>Sun</TD></TR></TABLE>"),
        ("a.html", r#"<table><tr><td colspan="1" rowspan="1"><p>1-3</p><td>Rain<tr><td>4<td>Sun</table>"#),
        ("a.html", "<table><tr><td>1-3<td>Rain<!-- <tr><td>4<td>Fog -->\n<tr><td>4<td>Sun</table>"),
        ("a.html", r#"<table><tr><td>1-3<td><a title="a>b">Rain</a><tr><td>4<td>Sun</table>"#),
        ("a.json", r#"{"1-3": "Rain", "4": "Sun"}"#),
        ("a.json", r#"["1-3 Rain", "4 Sun"]"#),
        ("a.json", r#"["1-3 Rain", "4 Sun",]"#),
        ("a.json", r#"[{"id": "a", "sky": "Rain", "weight": 3}, {"id": "b", "sky": "Sun", "weight": 1}]"#),
        (
            "a.json",
            r#"{"dice": "1d4", "results": [{"range": [1, 3], "result": "Rain"}, {"range": [4], "result": "Sun"}]}"#,
        ),
        ("a.json", r#"{"colLabels": ["d4", "Sky"], "rows": [["1-3", "Rain"], [4, "Sun"]]}"#),
        ("a.yaml", "sky:\n  1-3: Rain\n  4: Sun"),
        ("a.yml", "- {min: 1, max: 3, result: Rain}\n- {min: 4, max: 4, result: Sun}"),
        ("a.md", "<table><tr><th>d4<th>Sky<tr><td>1&ndash;3<td><b>Rain</b><tr><td>4<td>Sun</table>"),
        (
            "a.db",
            r#"{"formula": "1d4", "results": [{"range": [4.0, 4], "text": "Sun"}, {"range": [1, 3], "name": "Rain"}]}"#,
        ),
    ] {
        assert_eq!(loaded(path, contents), ["t table d4 / 1-3: Rain / 4: Sun"], "{contents}");
    }
}

#[test]
fn lists_take_the_die_that_is_named_above_them() {
    let two = ["t.sky table d2 / 1: Rain / 2: Sun", "t.food table d2 / 1: Egg / 2: Ham"];
    assert_eq!(loaded("a.txt", "d2 Sky\nRain\nSun\n\nd2 Food\nEgg\nHam"), two);
    assert_eq!(loaded("a.md", "# 1d2 Sky\nRain\nSun\n# Food (d2)\n- Egg\n- Ham"), two);
    assert_eq!(loaded("a.csv", "Sky,\nd2,Is\n1,Rain\n2,Sun\nFood,\nd2,Is\n1,Egg\n2,Ham"), two);
    let short = load(&Name::new("t"), "a.md", "# d4 Skies\n1. Rain\n2. Sun").unwrap();
    assert_eq!(short.tables[0].faults, ["gap: no row for 3-4, after line 3"]);
}

#[test]
fn a_list_takes_the_totals_of_several_dice_in_turn() {
    for contents in [
        "# Mood (2d2)\n- A\n- B\n- C",
        "# Mood (2d2)\n|Name|\n|-|\n|A|\n|B|\n|C|",
        "|2d2|\n|-|\n|A|\n|B|\n|C|",
    ] {
        assert_eq!(loaded("a.md", contents), ["t table 2d2 / 2: A / 3: B / 4: C"], "{contents}");
    }
}

#[test]
fn a_square_is_rolled_with_two_dice() {
    let table = loaded("a.csv", "d66,1-5,6\n1,A,B\n2-6,C,D").remove(0);
    assert!(table.starts_with("t table d66 / 11-15: A / 16: B / 21-25: C / 31-35: C"), "{table}");
    assert!(table.ends_with("56: D / 66: D"), "{table}");
}

#[test]
fn no_layout_loses_a_face_or_a_word() {
    let long = "wolves ".repeat(20) + "howl";
    assert_eq!(
        loaded("a.csv", &format!("Land,{long},Bear\nHill,\"1-2, 6\",3-5")),
        [format!("t table d6 / 1-2: {long} / 6: {long} / 3-5: Bear")]
    );
    assert_eq!(
        loaded("a.csv", "1. Al,2. Bo\n\"3, 5: Cy\",4. Di"),
        ["t table d5 / 1: Al / 2: Bo / 3: Cy / 4: Di / 5: Cy"]
    );
    assert_eq!(loaded("a.csv", "Min,Max,Is\n,3,A\n4,6,B"), ["t table d6 / 3 or less: A / 4-6: B"]);
}

#[test]
fn a_second_stage_that_cannot_be_read_is_reported() {
    let contents = "d2,d4,Is\n1,1-2,A\n,3-4,B\n2,3-Apr,C\n,1-2,D";
    assert_eq!(loaded("a.csv", contents), ["t table d2*10+d4 / 11-12: A / 13-14: B / 21-22: D"]);
    assert!(remarks("a.csv", contents).contains("line 4: `3-Apr` looks like a date"));
}

#[test]
fn a_stray_separator_or_quote_stays_in_its_cell() {
    assert_eq!(
        loaded("a.csv", "1,Rats, many\n2,Bats\n3,Cats"),
        ["t table d3 / 1: Rats, many / 2: Bats / 3: Cats"]
    );
    assert_eq!(loaded("a.tsv", "1\t\"Halt\n2\tBats"), ["t table d2 / 1: \"Halt / 2: Bats"]);
}

#[test]
fn the_number_of_a_footnote_is_no_part_of_a_roll() {
    let (first, second) = ("2d6<sup>1</sup> rats", "A 1<sup>st</sup> edition");
    for contents in [
        format!("|d2|Is|\n|-|-|\n|1|{first}|\n|2|{second}|"),
        format!("<table><tr><td>1<td>{first}<tr><td>2<td>{second}</table>"),
    ] {
        assert_eq!(loaded("a.md", &contents), ["t table d2 / 1: 2d6 1 rats / 2: A 1st edition"]);
    }
}

#[test]
fn every_cell_is_found_again_in_its_column() {
    for (contents, second_column) in [
        ("1,a | b,x\n2,c,y", ["x", "y"]),
        ("d2,A,B\n1,a | b,x\n2,c,y | z", ["x", "y|z"]),
        ("d2,A,B\n1,a,\n2,,y", ["—", "y"]),
    ] {
        let source = load(&Name::new("t"), "a.csv", contents).unwrap().tables.remove(0).source;
        let rows = Body::read(body_of(&source).unwrap()).table.rows;
        let columns = Columns::of(&rows);
        assert_eq!(Vec::from_iter(rows.iter().map(|row| columns.cell(&row.text, 1))), second_column);
    }
}

/// Everything that a load says, besides its summaries.
fn remarks(path: &str, contents: &str) -> String {
    match load(&Name::new("t"), path, contents) {
        Ok(Loaded { tables, unread, remarks }) => {
            Vec::from_iter(tables.into_iter().flat_map(|table| table.faults).chain(unread).chain(remarks))
                .join("\n")
        }
        Err(error) => error.message().to_owned(),
    }
}

#[test]
fn a_list_with_counts_or_of_numbers_keeps_every_line() {
    for list in [
        "A rope/2 daggers/3 torches/A map/1 ration/A lamp",
        "Rope/2 Daggers/3 Torches/Map/1 Ration/Lamp",
        "A rope/5 daggers/6 torches/A map",
        "A rope/2-3 daggers/1-6 torches/A map",
        "2 daggers/3 torches/1 ration/10 arrows",
        "-1/0/+1",
        "1/2/2/3",
        "1,000/2,000/5,000",
    ] {
        let items = Vec::from_iter(list.split('/'));
        let rows = Vec::from_iter(items.iter().zip(1..).map(|(item, face)| format!("{face}: {item}")));
        let table = format!("t table d{} / {}", items.len(), rows.join(" / "));
        for (path, between) in [("a.txt", "\n"), ("a.txt", "\n\n"), ("a.md", "\n")] {
            assert_eq!(loaded(path, &items.join(between)), [&*table], "{path} {between:?}");
        }
        for die in [String::new(), format!("d{}", items.len())] {
            let typed = Body::read(&format!("{die}\n{}", items.join("\n"))).table;
            assert_eq!(Vec::from_iter(typed.rows.iter().map(|row| &row.text)), items, "{die}");
        }
    }
    let bullets = loaded("a.md", "- 2 daggers\n- 3 torches\n- 1 ration");
    assert_eq!(bullets, ["t table d3 / 1: 2 daggers / 2: 3 torches / 3: 1 ration"]);
}

#[test]
fn a_roll_column_in_lower_case_is_still_one() {
    assert_eq!(loaded("a.txt", "1 rain\n2 sun"), ["t table d2 / 1: rain / 2: sun"]);
    assert_eq!(loaded("a.txt", "1-3 rain,\nheavy\n4 sun"), ["t table d4 / 1-3: rain, heavy / 4: sun"]);
    assert_eq!(loaded("a.txt", "d2\n1 rain,\nheavy\n2 sun"), ["t table d2 / 1: rain, heavy / 2: sun"]);
    assert_eq!(loaded("a.txt", "1-500 a\n501-1,000 b"), ["t table d1000 / 1-500: a / 501-1000: b"]);
    assert_eq!(loaded("a.txt", "1-3,100\n4,250"), ["t table d4 / 1-3: 100 / 4: 250"]);
}

#[test]
fn percentages_are_faces_or_weights() {
    for (path, contents) in [
        ("a.txt", "1-99% Goblin\n100% Orc"),
        ("a.txt", "01%–99%: Goblin\n00%: Orc"),
        ("a.txt", "99% Goblin\n1% Orc"),
        ("a.txt", "Goblin (99%)\nOrc - 1%"),
        ("a.md", "- 1-99% Goblin\n- 100% Orc"),
        ("a.md", "- 99% Goblin\n- 1% Orc"),
        ("a.csv", "Foe,Weight\nGoblin,99%\nOrc,1 %\nTotal,100%"),
        ("a.csv", "Foe,Share\nGoblin,99%\nOrc,1%"),
        ("a.csv", "Goblin,99%\nOrc,1%"),
    ] {
        assert_eq!(loaded(path, contents), ["t table d100 / 1-99: Goblin / 100: Orc"], "{contents}");
    }
}

#[test]
fn weights_may_be_large_and_results_may_be_numbers() {
    for contents in
        ["Gold,Weight\n1,\"1,000\"\n2,5", "Gold;Weight\n1;1 000\n2;5", "Gold,Weight\n1,1E+03\n2,5"]
    {
        assert_eq!(loaded("a.csv", contents), ["t table d1005 / 1-1000: 1 / 1001-1005: 2"], "{contents}");
    }
    assert_eq!(remarks("a.csv", "Is,Weight\nA,1.200E+03\nB,5"), "");
    assert_eq!(loaded("a.csv", "Is,Weight\nA,60\nB,6"), ["t table d66kh1 / 1-60: A / 61-66: B"]);
}

#[test]
fn an_underlined_line_is_a_title() {
    let two = ["t.sky table d2 / 1: Rain / 2: Sun", "t.food table d2 / 1: Egg / 2: Ham"];
    assert_eq!(loaded("a.txt", "Sky\n====\nRain\nSun\n\nFood\n----\nEgg\nHam"), two);
    assert_eq!(loaded("a.txt", "Sky\n===\n1. Rain\n2. Sun\nFood\n====\n1. Egg\n2. Ham"), two);
    assert_eq!(loaded("a.txt", "Rain\n---\nSun\n---\nFog\n---"), ["t table d3 / 1: Rain / 2: Sun / 3: Fog"]);
    assert_eq!(Body::read("\nSky\n===\nRain\nSun").table.rows.len(), 2);
}

#[test]
fn what_is_doubtful_is_named_with_its_line() {
    for (path, contents, said) in [
        ("a.txt", "1. Ration\nRope\n2. Daggers", "line 2 has no roll"),
        ("a.txt", "Rope\n1 dagger\n2 torches", "line 1 is taken for a title"),
        ("a.txt", "50% Goblin\n30% Orc", "from line 1 add up to 80, not 100, so all rows are equally likely"),
        ("a.txt", "10\n20\n007", "`007` on line 3 is no plain number"),
        ("a.csv", "Is,Weight\nA,3\nB,0", "line 3 has a weight of 0"),
        ("a.csv", "Is,Weight\nA,3\nB,3\nTotal,6", "line 4 is taken for a total"),
        ("a.csv", "Is,Weight\nA,n/a\nB,1\nC,2", "line 2: the weight `n/a` is not a number"),
        ("a.csv", "Is,Weight\nA,3\nB,-1", "line 3: the weight `-1` is not a number of 0 or more"),
        ("a.csv", "Is,Weight\nA,3\nB,", "line 3: the weight is missing"),
        ("a.csv", "Is,Weight\nA,0\nB,0", "line 2: the weight `0` is 0, as all are"),
        ("a.csv", "Is,Weight\nA,50%\nB,0.5", "line 3: the weight `0.5` has no `%`"),
        ("a.csv", "Is,Weight\nA,50%\nB,40%", "add up to 90, not 100, and are taken as proportions"),
        ("a.csv", "Is,Weight\nA,0.333333333333333\nB,0.666666666666667", "rounded to nine digits"),
        ("a.csv", "Is,Weight\nA,3 lb\nB,1 lb", "`3 lb` on line 2 is no weight"),
        ("a.csv", "d2,Is,Cost\n1,A,5\n2,B,1\n,Total,6", "line 4: it is taken for a total"),
        ("a.csv", "d3,Is\nn/a,A\n2,B\n3,C", "line 2: `n/a` is not a face"),
    ] {
        let remarks = remarks(path, contents);
        assert!(remarks.contains(said), "{contents}: {remarks}");
    }
}

fn soup() -> impl Strategy<Value = String> {
    const PIECES: &str = "\n~\n~\n1 ~\n2 ~\n3-6 ~\n1,~\n2,~\n|1|~\n|2|~\n|-|-|\n~\n1. ~\n# ~\n- ~ ~  ~\t~|~,~\"~-~–~+~0~00~7~11~66~\
        999999999999~ or less~d6~d66~2d6~d100 A~é~Rain~rain~end~{{~}}~{~\\~[[~]]~/r ~.t~@A[~&~<tr>~<td>~<table>~**~:~\
        %~50% ~\n===\n~A,Weight\n~\nTotal,~.5";
    let pieces = Vec::from_iter(PIECES.split('~'));
    prop::collection::vec(prop::sample::select(pieces), 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn what_is_loaded_reads_back_whole_and_never_runs(
        contents in soup(),
        path in prop::sample::select(&["a.md", "a.csv", "a.txt"][..]),
    ) {
        for table in load(&Name::new("t"), path, &contents).map_or(Vec::new(), |loaded| loaded.tables) {
            let body = table.source.split_once(" table").unwrap().1.strip_suffix("end").unwrap();
            let read = Body::read(body);
            prop_assert!(read.expression.is_none(), "{}", table.source);
            let rows = Vec::from_iter(read.table.rows.iter().map(|row| format!("{}: {}", row.faces, row.text)));
            let rows = Vec::from_iter(rows.iter().map(|row| row.trim()));
            prop_assert_eq!(rows, Vec::from_iter(body.lines().skip(1).map(str::trim)));
            for (part, _) in read.table.rows.iter().flat_map(|row| parts(&row.text, Prose::Row)) {
                prop_assert!(!matches!(part, Part::Insertion(_) | Part::InlineRoll(_) | Part::Unclosed));
            }
        }
    }

    #[test]
    fn any_typed_text_is_read_whole(contents in soup()) {
        Body::read(&contents).table.report();
        let lengths = parts(&contents, Prose::Read).into_iter().map(|(_, at)| contents[at].len());
        prop_assert_eq!(lengths.sum::<usize>(), contents.len());
    }
}
