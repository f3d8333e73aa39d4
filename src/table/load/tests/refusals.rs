//! What the loader does not understand is refused, with the cause. Doing as the message says then works.

use super::{Loader, Name, load, loaded};

#[track_caller]
fn refusal(path: &str, contents: &str) -> String {
    load(&Name::new("t"), path, contents).map(drop).expect_err(contents).message().to_owned()
}

#[test]
fn a_close_call_is_refused_until_it_is_marked() {
    for (path, close, cause, marked) in [
        (
            "a.txt",
            "1 ration/2 daggers/A rope",
            "line 1: its number may be a count",
            "1: 1 ration/2: 2 daggers",
        ),
        ("a.txt", "Trees (d4)/Ash/Elm", "line 1: its d4 does not fit the 2 lines", "# Trees (d4)/Ash/Elm"),
        ("a.txt", "1 rain/2 sun/4 fog", "line 1: its number may be a count", "d4/1 rain/2 sun/4 fog"),
        ("a.csv", "Is,Weight/A,3/B,1/,4", "line 4: it has a weight and no text", "Is,Weight/A,3/B,1/Total,4"),
        ("a.txt", "Folk/Al/Bo//Place/Mill/Ford", "line 5: `Place` may start another", "Al/Bo/Mill/Ford"),
        ("a.csv", "Village folk/Name/Al/Bo", "line 2: `Name` may be the header", "# Village folk/Name/Al/Bo"),
        (
            "a.txt",
            "1 Al  3 Cy/2 Bo  4 Di",
            "may stand side by side",
            "d4 Name  d4 Name/1 Al  3 Cy/2 Bo  4 Di",
        ),
        ("a.csv", "Trap/Monster/Gold", "`Monster` may be the header", "Name/Trap/Monster/Gold"),
        ("a.csv", "Imp,5/Orc,3", "column 2 may set the chances; head it `Weight`", "Foe,Weight/Imp,5/Orc,3"),
        (
            "a.csv",
            "Foe,N/Imp,1/Orc,2-6",
            "head it `Roll` if it does, and `Count` if not",
            "Foe,Count/Imp,1/Orc,2-6",
        ),
        (
            "a.csv",
            "d4,Sky/2-Jan,Rain/4-Mar,Fog",
            "line 2: `2-Jan` looks like a date",
            "d4,Sky/1-2,Rain/3-4,Fog",
        ),
        (
            "a.csv",
            "Is,Weight,Cost/Rope,10,1 gp/Pin,1,2 cp",
            "`Weight` may set the chances",
            "Is,Weight (lb),Cost/Rope,10,1 gp/Pin,1,2 cp",
        ),
        ("a.csv", "1d6!,Is/1-5,A/6+,B", "`1d6!` is more than plain dice", "1d6,Is/1-5,A/6+,B"),
        ("a.csv", "#,Is,Weight/1,A,5/2,B,1", "column 1 or `Weight` may set", "Roll,Is,Weight/1,A,5/2,B,1"),
        ("a.csv", "Is;Weight/A;1.200/B;3", "the weight `1.200` may be 1.2 or 1200", "Is;Weight/A;1200/B;3"),
        (
            "a.md",
            "|dice: 1d4!|Is|/|-|-|/|1-3|A|/|4+|B|",
            "`dice: 1d4!` is more than plain",
            "|d4|Is|/|-|-|/|1-4|A|",
        ),
    ] {
        let said = refusal(path, &close.replace('/', "\n"));
        assert!(said.contains(cause), "{close}: {said}");
        assert_eq!(loaded(path, &marked.replace('/', "\n")).len(), 1, "{marked}");
    }
}

#[test]
fn other_languages_are_named() {
    let wrapped = "The road goes on for a long way beyond the mill, and the carts that take it\nare seldom seen again. Nobody knows why.";
    for (path, contents, cause) in [
        ("a.txt", "Table: Fish\n3:eel\n1:pike", "Inspiration Pad (line 1: `Table: Fish`)"),
        ("a.txt", "Table: Boat\npunt\nskiff", "Inspiration Pad"),
        ("a.txt", ";fish\n1,eel\n3,pike", "Hex Describe"),
        ("a.tab", ":Start\n1-2,eel\n3,pike", "TableSmith"),
        ("a.txt", "!import-table --fish --show\n!import-table-item --fish --eel --1 --", "TableExport"),
        ("a.txt", "fish\n  eel\n  pike^3", "line 3 has `pike^3`"),
        ("a.txt", "fish\n\teel\n\tpike", "Perchance"),
        ("a.txt", "# meal\na [fish] pie\nsoup\n# fish\neel\npike", "line 2 has `[fish]`"),
        ("a.txt", "a {red|green} hat\na boot", "`{red|green}`"),
        ("a.json", r##"{"origin": ["two #fish.s#"], "fish": ["eel", "pike"]}"##, "row 1 has `#fish.s#`"),
        ("a.json", r#"{"resultPattern": "{a}", "tables": []}"#, "Campaign Logger"),
        ("a.js", "const a = [\n'eel'];\nroll(a);", "code or markup"),
        ("a.txt", "{\\rtf1\\ansi\n\\f0 Al\\\nBo}", "RTF"),
        ("a.txt", wrapped, "prose"),
        ("a.md", &"A long paragraph about nothing. ".repeat(5), "prose"),
        ("a.txt", "Ash, Elm, Fir", "it is the only row"),
        ("a.csv", "d6,Foe,Number", "it is the only row"),
        ("a.txt", "eel^3\npike", "line 1 has `eel^3`"),
        ("a.html", "<table><tr><td rowspan=2>1<td>A<tr><td>B</table>", "spans several rows"),
    ] {
        let said = refusal(path, contents);
        assert!(said.contains(cause), "{contents}: {said}");
    }
    assert_eq!(loaded("a.txt", "Table: Sky\n1. Rain\n2. Sun"), ["t table d2 / 1: Rain / 2: Sun"]);
}

#[test]
fn a_document_that_merely_has_lists_is_refused() {
    let package = r#"{"name": "a", "version": "1.0.0", "files": ["lib", "bin"], "keywords": ["x", "y"]}"#;
    let readme = "# A\n\nIt does this.\nAnd that.\n\n1. Get it\n2. Build it\n3. Run it\n4. Stop it\n\nAsk us.\nOr not.\nThanks.";
    for (path, contents, cause) in [
        ("package.json", package, "other data than lists (`version`)"),
        (
            "ci.yml",
            "on: [push, release]\njobs:\n  test:\n    runs-on: linux",
            "other data than lists (`runs-on`)",
        ),
        ("codes.json", r#"{"200": "OK", "404": "Not found"}"#, "holds no table"),
        ("README.md", readme, "much of it is no list"),
        ("Makefile", "all: a b\nclean: c", "save it as .txt"),
        ("a.ini", "[a]\n[b]", "save it as .txt"),
    ] {
        let said = refusal(path, contents);
        assert!(said.contains(cause), "{contents}: {said}");
    }
    assert_eq!(
        loaded("package.json", &package.replace(r#""version""#, r#""dice": "d2", "version""#)).len(),
        2
    );
    assert_eq!(loaded("README.md", &readme.replace("# A", "# A (d4)")).len(), 1);
    assert_eq!(loaded("README.md", &readme.replace("It does this", "Use a d4")).len(), 1);
}

#[test]
fn the_steps_of_a_rule_give_way_to_a_table() {
    let page = "# Turn\n1. Move\n2. Act\n3. Rest\n\n# Sky\n|d2|Is|\n|-|-|\n|1|Rain|\n|2|Sun|";
    assert_eq!(loaded("a.md", page), ["t table d2 / 1: Rain / 2: Sun"]);
    assert_eq!(super::remarks("a.md", page), "line 2: no die or roll column");
    assert_eq!(loaded("a.md", &page.replace("Turn", "Turn (d3)")).len(), 2);
}

#[test]
fn a_file_cannot_grow_without_bound() {
    let levels =
        (1..12).map(|level| format!("l{level}: &l{level} [{}]\n", format!("*l{}, ", level - 1).repeat(9)));
    let aliases = format!("l0: &l0 [a, b]\n{}", String::from_iter(levels));
    let long_alias = format!("a: &a {}\nb: [{}]", "x".repeat(100_000), "*a, ".repeat(2_000));
    for (path, contents, cause) in [
        ("a.yaml", aliases, "grows too large"),
        ("a.yaml", long_alias, "cannot be read as YAML"),
        ("a.yaml", "[".repeat(100_000), "cannot be read as YAML"),
        ("a.yaml", "- ".repeat(100_000), "cannot be read as YAML"),
        ("a.json", "{\"a\":".repeat(100_000), "recursion limit"),
        (
            "a.csv",
            format!("d20,d20,Is\n{}", format!("1-20,\"1,2,3,4,5,6,7,8\",{}\n", "x".repeat(99)).repeat(2)),
            "grow too long",
        ),
        ("a.txt", "a\n".repeat(3_000_001), "3,000,000 lines"),
    ] {
        let said = load(&Name::new("t"), path, &contents).map(drop).unwrap_err();
        assert!(said.message().contains(cause), "{}: {}", &contents[..20], said.message());
    }
}

#[test]
fn a_formula_that_the_shell_refuses_is_not_stored() {
    let table =
        |formula| format!(r#"{{"formula": "{formula}", "results": [{{"range": [1, 9], "text": "A"}}]}}"#);
    assert!(
        refusal("a.json", &table("1d6; forget a")).contains("its formula `1d6; forget a` cannot be rolled")
    );
    assert!(refusal("a.json", &table("1d6+20")).contains("gives none of its rows"));
    assert!(Loader::new(&Name::new("t"), &|_| false).file("a.json", &table("1d6x")).is_err());
}
