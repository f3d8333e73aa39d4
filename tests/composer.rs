//! Mechanics built in Rust.

use rollsh::{Cancel, Code, Composer, Mechanic, Scalar};

/// Each outcome with its exact chance.
fn fractions<T: Scalar>(mechanic: &Mechanic<T>) -> Vec<String> {
    let odds = mechanic.with_fractions().odds().unwrap();
    odds.outcomes()
        .iter()
        .map(|outcome| format!("{} {}", outcome.value(), outcome.exact().unwrap()))
        .collect()
}

#[test]
fn a_composed_duel_equals_the_written_one() {
    let c = Composer::new();
    let life = c.input("life", 10);
    let (first, second) = (c.variable("first", life), c.variable("second", life));
    c.do_while(|| {
        let hits = c.dice(1, 20).less_than(13) & c.dice(1, 20).at_least(12);
        c.if_then(hits, || second.set(second.get() - (c.dice(1, 6) + 4)));
        let hits = second.get().greater_than(0) & c.dice(1, 20).less_than(12) & c.dice(1, 20).at_least(13);
        c.if_then(hits, || first.set(first.get() - (c.dice(1, 6) + 4)));
        first.get().greater_than(0) & second.get().greater_than(0)
    });
    let composed = c.finish(c.choose(second.get().at_most(0), || 1, || 0)).unwrap();
    let written = Mechanic::<i64>::parse(include_str!("cases/files/duel.dice")).unwrap();
    for life in [1, 12] {
        let [composed, written] =
            [&composed, &written].map(|duel| fractions(&duel.with_input("life", life).unwrap()));
        assert_eq!(composed, written);
    }
}

#[test]
fn a_handle_made_before_a_loop_is_not_rolled_again_in_it() {
    let c = Composer::new();
    let (step, total, passes) = (c.dice(1, 2), c.variable("total", 0), c.variable("passes", 0));
    c.do_while(|| {
        total.set(total.get() + step);
        passes.set(passes.get() + 1);
        passes.get().less_than(3)
    });
    assert_eq!(fractions(&c.finish(total).unwrap()), ["3 1/2", "6 1/2"]);
}

#[test]
fn a_read_keeps_the_value_of_its_moment() {
    let c = Composer::new();
    let x = c.variable("x", 1);
    let (read, chosen) = (x.get() * 10, c.choose(true, || x, || 0));
    x.set(5);
    assert_eq!(fractions(&c.finish(read + chosen + x).unwrap()), ["16 1"]);
}

#[test]
fn many_handles_cost_no_more_than_one_sum() {
    let c = Composer::new();
    let dice: Vec<_> = (0..100).map(|_| c.dice(1, 6)).collect();
    let total = dice.into_iter().reduce(|sum, die| sum + die).unwrap();
    assert_eq!(c.finish(total).unwrap().odds().unwrap().outcomes().len(), 501);

    let c = Composer::new();
    let deep = (0..5_000).fold(c.dice(1, 2), |inner, _| 1 + inner);
    assert_eq!(fractions(&c.finish(deep).unwrap()), ["5001 1/2", "5002 1/2"]);
}

#[test]
fn weights_are_exact_and_texts_join() {
    let c = Composer::new();
    let pick = c.weighted([(1, 1), (2, 0), (3, 2), (4, 3), (1, 1)]);
    let text = c.constant("#".to_owned()) + -pick + " " + !pick.equals(3);
    assert_eq!(fractions(&c.finish(text).unwrap()), ["#-1 true 2/7", "#-3 false 2/7", "#-4 true 3/7"]);
}

#[test]
fn epsilon_bounds_what_is_unexplored() {
    let open = Mechanic::<i64>::parse(include_str!("cases/files/open-ended.dice")).unwrap();
    let odds = open.with_epsilon(1e-3).unwrap().odds().unwrap();
    assert!(odds.unexplored() > 0.0 && odds.unexplored() < 1e-3);
    for epsilon in [0.0, 1.0, f64::NAN] {
        assert_eq!(open.with_epsilon(epsilon).unwrap_err().code(), Code::Setting);
    }
}

#[test]
fn misuse_is_an_error_and_never_a_wrong_answer() {
    let (c, other) = (Composer::new(), Composer::new());
    assert_eq!(c.finish(c.dice(1, 6) + other.dice(1, 6)).unwrap_err().code(), Code::Arguments);

    let c = Composer::new();
    let mut escaped = None;
    c.if_then(false, || escaped = Some(c.dice(1, 6)));
    assert_eq!(c.finish(escaped.unwrap()).unwrap_err().code(), Code::UnknownName);

    let c = Composer::new();
    let mut escaped = None;
    c.if_then(false, || escaped = Some(c.variable("x", 1)));
    assert!(c.finish(escaped.unwrap()).unwrap_err().message().contains("`x`"));

    let c = Composer::new();
    assert_eq!(c.finish(c.weighted([(1, 0)])).unwrap_err().code(), Code::Arguments);
}

#[test]
fn inputs_are_checked_by_name_and_type() {
    let c = Composer::new();
    let mechanic = c.finish(6 / c.input("n", 1)).unwrap();
    assert_eq!(mechanic.with_input("m", 2).unwrap_err().code(), Code::Arguments);
    assert_eq!(mechanic.with_input("n", true).unwrap_err().code(), Code::Arguments);
    let failure = mechanic.with_input("n", 0).unwrap().odds().unwrap_err();
    assert!(failure.code() == Code::Arithmetic && failure.place().is_none());
}

#[test]
fn another_thread_can_cancel() {
    let walk =
        Mechanic::<i64>::parse("var at: int = 1  do at = at + 2 * D2 - 3 while at > 0  return at").unwrap();
    let (cancel, (sender, reports)) = (Cancel::new(), std::sync::mpsc::channel());
    let flag = cancel.clone();
    let worker =
        std::thread::spawn(move || walk.odds_with(&flag, |progress| sender.send(progress.settled).unwrap()));
    assert!((0.0..=1.0).contains(&reports.recv().unwrap()));
    cancel.cancel();
    assert_eq!(worker.join().unwrap().unwrap_err().code(), Code::Interrupted);
}
