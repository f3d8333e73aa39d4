//! Each limit gives a short error that names it, what is just inside it works, and the session goes on.

use rollsh::{Code, Reply, Session};

/// Without a timeout, which a busy machine could reach before the limit under test.
fn untimed_session() -> Session {
    let mut session = Session::in_memory();
    session.set("timeout", "0").unwrap();
    session
}

fn last_reply(text: &str) -> Reply {
    let mut session = untimed_session();
    let reply = session.run(text).pop().unwrap();
    assert_eq!(session.run("1 + 1")[0].to_string(), "2");
    reply
}

#[track_caller]
fn refused(text: &str, code: Code, naming: &str) {
    let reply = last_reply(text);
    let shown = reply.to_string();
    assert!(shown.chars().count() < 2_000, "{} characters", shown.len());
    assert!(
        matches!(&reply, Reply::Error(error) if error.code() == code) && shown.contains(naming),
        "{shown}"
    );
}

fn nested(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

const NESTS: &[(&str, &str)] = &[
    ("(", ")"),
    ("{0,", "}"),
    ("[1d1,", "]"),
    ("sum ", ""),
    ("- ", ""),
    ("not ", ""),
    ("1^", ""),
    ("abs(", ")"),
    ("do ", " end"),
    ("if 1 then ", " end"),
    ("repeat 1 ", ""),
    ("display ", ""),
    ("append 1 ", ""),
    ("\"{{", "}}\""),
    ("1d(", ")"),
    ("1d[", "]"),
    ("let x = ", ""),
];

#[test]
fn two_hundred_levels_work_and_more_are_refused() {
    for (open, close) in NESTS {
        // A question that is only a `let` is refused at any depth.
        let question = if open.starts_with("let") { "odds 0 + " } else { "odds " };
        for verb in ["", question] {
            let reply = last_reply(&format!("{verb}{}", nested(open, "1", close, 200)));
            assert!(!matches!(reply, Reply::Error(_)), "{verb}{open}: {reply}");
        }
        refused(&nested(open, "1", close, 202), Code::Limit, "200");
        refused(&nested(open, "1", close, 20_000), Code::Limit, "200");
    }
}

/// The working leaves out the parentheses round a whole roll, but they are levels all the same.
#[test]
fn parentheses_round_a_whole_roll_are_limited() {
    refused(&format!("r {}", nested("(", "1d6", ")", 201)), Code::Limit, "200");
}

#[test]
fn deep_calls_may_each_be_deep() {
    let body = format!("if $n == 0 then 0 else {} end", nested("(1 + ", ".down($n - 1)", ")", 150));
    assert_eq!(last_reply(&format!("define down(n) {body}\ndisplay .down(199)")).to_string(), "29850");
    refused(&format!("define down(n) {body}\n.down(2500)"), Code::Limit, "2,500");
}

/// Checking each sum twice, once for each `crit` round it, would never end.
#[test]
fn criticals_within_criticals_are_checked_once() {
    let reply = last_reply(&format!("display {}", nested("(1d1 + ", "1d1", " crit)", 60)));
    assert_eq!(reply.to_string(), "122");
}

#[test]
fn a_flat_sum_is_not_nesting() {
    for (link, total) in [("+1", "20001"), ("*1", "1"), (" and 1", "true"), ("+1d1", "= 20001")] {
        assert!(last_reply(&format!("1{}", link.repeat(20_000))).to_string().ends_with(total), "{link}");
    }
}

#[test]
fn a_list_may_have_very_many_commas() {
    assert_eq!(last_reply(&format!("size [1{}]", ", 1".repeat(100_000))).to_string(), "100001");
}

#[test]
fn huge_drops_before_a_comparison_are_refused() {
    refused(&format!("4d6dl{0}dl{0}>=3", i64::MAX), Code::KeepsTooMany, "cannot drop");
}

#[test]
fn what_doubles_is_stopped() {
    refused("let t = \"ab\"; while true do let t = $t + $t end", Code::Limit, "1 MiB");
    refused("let l = 700000d1; while true do let l = append $l $l end", Code::TooManyDice, "10,000,000");
    refused("let n = 2; while true do let n = $n * 2 end", Code::Arithmetic, "64 bits");
}

#[test]
fn sizes_are_checked_before_the_work() {
    refused("10000001d6", Code::TooManyDice, "10,000,000");
    refused("repeat 10000001 1", Code::TooManyDice, "10,000,000");
    refused("1d1000000000001", Code::TooManySides, "10^12");
    refused(&"1+".repeat(600_000), Code::Limit, "1 MiB");
    refused(&format!("1d6{}", "rr1".repeat(1_001)), Code::Limit, "1,000 modifiers");
}

#[test]
fn endless_work_runs_out_of_steps() {
    refused(
        "let t = \"ab\"; repeat 18 let t = $t + $t; while true do if $t + \"c\" == 1 then 0 end end",
        Code::Limit,
        "100,000,000 steps",
    );
}

/// Each takes hours or terabytes if a text counts as one element or one step.
#[test]
fn work_on_long_texts_is_paid_for_by_their_length() {
    let long = "let t = \"a\"; repeat 19 let t = $t + $t; let u = $t + \"b\"";
    for work in [
        "while $t != $u do end",
        "sum 100000d[$t, $u]",
        "let x = sort 100000d[$t, $u]",
        "count $t 100000d[$u]",
        "matches (repeat 100000 $t)",
        "let x = 100000d[1, $t]r1",
    ] {
        refused(&format!("{long}\n{work}"), Code::Limit, "100,000,000 steps");
    }
    refused(&format!("{long}\ndo save persist x (repeat 100000 $t); 0 end"), Code::Limit, "2 GiB");
}

#[test]
fn questions_in_a_loop_share_one_timeout() {
    refused(
        "set timeout 0.05\nlet n = 0; while true do let n = $n + 1; odds matches 30d10 end",
        Code::Interrupted,
        "timeout",
    );
}

#[test]
fn messages_stay_short_whatever_is_quoted() {
    let long = "a".repeat(300_000);
    for form in [
        "X",
        "$X",
        ".X",
        "r X",
        "1d6X",
        "1d6 X",
        "\"X",
        "\"X\" * 2",
        "help X",
        "set X 1",
        "set seed X",
        "run X",
        "save 1X",
    ] {
        let reply = last_reply(&form.replace('X', &long));
        assert!(matches!(reply, Reply::Error(_)) && reply.to_string().chars().count() < 2_000, "{form}");
    }
}

#[test]
fn a_lone_carriage_return_ends_a_line() {
    assert_eq!(last_reply("2\r3").to_string(), "3");
}

/// A session whose `$text` is 1 MB. Copies of it share their bytes but each counts in full against the
/// limit on memory, so `repeat 100 $text` is a quick way to use up 100 MB.
fn session_with_long_text() -> Session {
    let mut session = untimed_session();
    session.run(&format!("let text = \"{}\"", "x".repeat(1_000_000)));
    session
}

#[test]
fn names_that_outgrow_the_memory_are_refused_and_none_is_lost() {
    let mut session = session_with_long_text();
    let replies: Vec<_> = (0..8).flat_map(|n| session.run(&format!("let a{n} = repeat 100 $text"))).collect();
    let is_refused = |reply: &Reply| matches!(reply, Reply::Error(error) if error.code() == Code::Limit);
    assert_eq!(replies.iter().position(is_refused), Some(6));
    assert_eq!(session.run("size $a0")[0].to_string(), "100");
    assert!(!session.run("forget $a0; let a7 = repeat 100 $text").iter().any(is_refused));
}

#[test]
fn old_results_leave_the_stack_before_they_outgrow_the_memory() {
    let mut session = session_with_long_text();
    session.run("define big repeat 30 $text\n7");
    session.run(&".big\n".repeat(5));
    assert_eq!(session.run("stack")[0].to_string().lines().count(), 4);
    assert_eq!(session.run("size")[0].to_string(), "30");
}

#[test]
fn a_lone_carriage_return_in_a_typed_table_ends_no_line() {
    let [typed, clean] = ["\r", " "].map(|gap| {
        let replies = Session::in_memory().run(&format!("define t table\n-|\n;{gap}h\n1-{gap}2\nend"));
        replies.iter().map(|reply| matches!(reply, Reply::Error(_))).collect::<Vec<_>>()
    });
    assert_eq!(typed, clean);
}
