//! What is too large is refused early, and what is endless can be stopped.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;
use std::{io, thread};

use rollsh::{Code, Host, Reply, Session};

use super::ask;

#[test]
fn what_is_plainly_too_large_is_refused() {
    for (script, exact) in
        [("odds 10000d10000", "off"), ("odds 1d1000000000000", "off"), ("odds 1000000d2", "on")]
    {
        let error = ask(script, exact).expect_err(script);
        assert!(error.help().is_some_and(|help| help.contains("simulate")), "{script}: {error}");
    }
}

/// A clock that goes by steps of work, and so is the same on every run. The interrupt is looked at every 4,096 steps.
#[derive(Clone)]
struct StepClock {
    looks: Arc<AtomicU64>,
    milliseconds_per_look: u64,
}

impl Default for StepClock {
    /// That of a machine some twenty times slower than a real one.
    fn default() -> Self {
        Self { looks: Arc::default(), milliseconds_per_look: 5 }
    }
}

impl Host for StepClock {
    fn elapsed(&self) -> Duration {
        Duration::from_millis(self.milliseconds_per_look * self.looks.load(Ordering::Relaxed))
    }

    fn fill_random(&self, _: &mut [u8]) -> io::Result<()> {
        Ok(())
    }

    fn is_interrupted(&self) -> bool {
        self.looks.fetch_add(1, Ordering::Relaxed);
        false
    }
}

#[test]
fn work_that_cannot_end_in_time_is_refused_long_before_the_timeout() {
    let last_reply = |script| Session::with_host(StepClock::default()).run(script).pop();
    for script in [
        "odds 1d100000 % 1d5000",
        "odds do let a = 1d50000; let b = $a % 7; ($a + 1d20000) % 11 * $b end",
        "odds 2000d1000kh1000",
        "odds do let n = 0; for s in subsets 13d8 do $n += sum $s % 2 end; $n end",
    ] {
        let Some(Reply::Error(error)) = last_reply(script) else { panic!("{script} has odds") };
        assert!(error.message().contains("beyond the timeout of 60 s, because of"), "{script}: {error}");
    }
    // This takes some seconds by the same clock.
    let reply = last_reply("odds do let a = 1d2000; let b = $a % 7; ($a + 1d300) % 11 * $b end");
    assert!(matches!(reply, Some(Reply::Odds(_))), "{reply:?}");
}

#[test]
fn work_that_grows_or_goes_on_long_is_refused_within_a_sixth_of_the_timeout() {
    for script in [
        "odds straight 200d200",
        "odds (200d100)d20",
        "odds sum 200d[{a: 1}, {b: 1}, {c: 1}, {e: 1}]",
        "odds do let p = 60d12; let q = reroll below 6 $p; sum $p * sum $q end",
        "odds do let a = 20000; let b = 20000; while $a > 0 and $b > 0 do $a -= 1d2 + $b % 2; $b -= 1d2 + $a % 3 end; $a > 0 end",
    ] {
        let clock = StepClock::default();
        let reply = Session::with_host(clock.clone()).run(script).pop();
        let Some(Reply::Error(error)) = reply else { panic!("{script} has odds") };
        assert!(error.message().contains("beyond the timeout of 60 s, because of"), "{script}: {error}");
        assert!(clock.elapsed() < Duration::from_secs(10), "{script}: {:?}", clock.elapsed());
    }
}

#[test]
fn states_that_multiply_are_refused_only_if_they_go_on_doing_so() {
    let last_reply = |script: &str| Session::with_host(StepClock::default()).run(script).pop();
    let by_while = |modulus| {
        format!(
            "odds do let t = 0; let n = 0; while $n < 30 do let t = ($t * 3 + 1d3) % {modulus}; $n += 1 end; $t % 2 end"
        )
    };
    let by_for = |modulus| {
        format!("odds do let t = 0; for x in 30d3 do let t = ($t * 3 + $x) % {modulus} end; $t % 2 end")
    };
    for script in [by_while(1_000_000_007), by_for(1_000_000_007)] {
        let Some(Reply::Error(error)) = last_reply(&script) else { panic!("{script} has odds") };
        assert!(
            error.message().contains("at least") && error.message().contains("because of $t"),
            "{script}: {error}"
        );
    }
    // These triple in the same way at first, and take a good part of the timeout. The last is slow only
    // until it has met each value of `t`.
    let long = by_while(20_011).replace("< 30", "< 80");
    for script in [by_while(20_011), by_for(60_013), long] {
        let reply = last_reply(&script);
        assert!(matches!(reply, Some(Reply::Odds(_))), "{script}: {reply:?}");
    }
}

/// The refusal of a script, which has to come within a sixth of the timeout on a machine that is only somewhat slow.
fn early_refusal(script: &str) -> String {
    let clock = StepClock { milliseconds_per_look: 1, ..StepClock::default() };
    let reply = Session::with_host(clock.clone()).run(script).pop();
    let Some(Reply::Error(error)) = reply else { panic!("{script} has odds") };
    assert!(clock.elapsed() < Duration::from_secs(10), "{script}: {:?} {error}", clock.elapsed());
    error.message().to_owned()
}

fn assert_has_odds(script: &str) {
    let reply = Session::with_host(StepClock::default()).run(script).pop();
    assert!(matches!(reply, Some(Reply::Odds(_))), "{script}: {reply:?}");
}

#[test]
fn a_walk_is_refused_only_if_nothing_bounds_it() {
    for script in [
        "odds do let x = 1; while $x > 0 do $x += 2 * 1d2 - 3 end; $x end",
        "odds do let x = 1; while $x > 0 do $x += 1d3 - 1d2 end; $x end",
        "odds do let x = 5; let n = 0; while $x > 0 do $x += 1d3 - 2; $n += 1 end; $n end",
    ] {
        let message = early_refusal(script);
        assert!(message.contains("ever further") && message.contains("because of $x"), "{script}: {message}");
    }
    // Each is slow, and for long shows no sign of ending.
    assert_has_odds("odds do let x = 1; while $x > 0 and $x < 150000 do $x += 2 * 1d2 - 3 end; $x > 0 end");
    assert_has_odds(
        "odds do let x = 0; let y = 1; while $x < 1 or $y > 0 do if $x < 1 then $y += 200000; $x += 1 end; $y -= 1d2 end; $y end",
    );
    assert_has_odds(
        "odds do let x = 1; let n = 0; while $x > 0 and $n < 700 do $x += 1d3 - 1d2; $n += 1 end; $x > 0 end",
    );
}

#[test]
fn a_long_loop_over_many_states_is_refused_before_it_has_met_them_all() {
    for next in ["$t * $t + 1d20", "$t + 1d1000"] {
        let message = early_refusal(&format!(
            "odds do let t = 0; repeat 100000 do let t = ({next}) % 100003 end; $t end"
        ));
        assert!(message.contains("beyond the timeout of 60 s, because of $t"), "{next}: {message}");
    }
}

#[test]
fn recursion_and_choices_are_refused_only_if_they_have_too_many_positions() {
    let recursion = |modulus| {
        format!(
            "define f(n, t) if $n == 0 then $t % 2 else max(.f($n - 1, ($t * 7 + 1d6) % {modulus}), 1d2 - 1) end\nodds .f(20, 1)"
        )
    };
    let choices = |modulus| {
        format!(
            "define f(n, t) if $n == 0 then $t % 2 == 0 else best k in [7, 11] do .f($n - 1, ($t * $k + 1d6) % {modulus}) end end\nodds .f(20, 1)"
        )
    };
    for script in [recursion(1_000_000_007), choices(1_000_000_007)] {
        let message = early_refusal(&script);
        assert!(message.contains("at least") || message.contains("more than"), "{script}: {message}");
    }
    assert_has_odds(&recursion(1_009));
    assert_has_odds(&choices(3_001));
}

#[test]
fn a_fold_that_will_outgrow_the_memory_is_refused_early() {
    let error = ask("odds do let p = 60d60; sum $p * matches $p * straight $p * size unique $p end", "off")
        .unwrap_err();
    assert!(error.message().contains("memory allowed, because of $p"), "{error}");
}

#[test]
fn long_exact_counts_are_refused_before_they_fill_the_memory() {
    let clock = StepClock::default();
    let reply = Session::with_host(clock.clone()).run("set exact on\nodds matches 4000d3").pop();
    let Some(Reply::Error(error)) = reply else { panic!("it has odds") };
    assert!(error.message().contains("memory allowed, because of `matches 4000d3`"), "{error}");
    // Filling the memory would take thousands of looks.
    assert!(clock.looks.load(Ordering::Relaxed) < 500, "{:?}", clock.looks);
}

#[test]
fn a_formula_with_too_many_outcomes_is_refused_before_they_are_listed() {
    for formula in ["1d40000 * 1d4000", "1d4000 * 1d4000 + 1d1000 / 1001", "1d6000 * 1d6000 * 1d50"] {
        let clock = StepClock::default();
        let reply = Session::with_host(clock.clone()).run(&format!("odds {formula}")).pop();
        let Some(Reply::Error(error)) = reply else { panic!("{formula} has odds") };
        assert!(error.message().contains("10,000,000 outcomes"), "{formula}: {error}");
        // Listing ten million outcomes would take about 2,500 looks.
        assert!(clock.looks.load(Ordering::Relaxed) < 500, "{formula}: {:?}", clock.looks);
    }
}

#[test]
fn a_formula_whose_results_coincide_is_not_refused() {
    // Its operands can fall in ten billion ways.
    let odds = ask("odds 1d3000 % 1d1500 % 2 * 1d1000", "off").unwrap();
    assert_eq!(odds.outcomes().len(), 1001);
}

#[test]
fn a_sum_of_faces_far_apart_is_refused_only_if_it_has_too_many_outcomes() {
    let error = ask("odds 12#(1d20 ^ 7)", "off").unwrap_err();
    assert!(error.message().contains("10,000,000 outcomes"), "{error}");
    // The sum shows how many dice have each face.
    assert_eq!(ask("odds 300d[1, 1000, 1000000]", "off").unwrap().outcomes().len(), 301 * 302 / 2);
}

#[test]
fn endless_work_can_be_cancelled() {
    let mut session = Session::in_memory();
    let (cancel, (done, is_done)) = (session.cancel_handle(), mpsc::channel::<()>());
    let canceller = thread::spawn(move || {
        while is_done.recv_timeout(Duration::from_millis(20)) == Err(mpsc::RecvTimeoutError::Timeout) {
            cancel.cancel();
        }
    });
    let replies = session.run("odds do let x = 1; while $x > 0 do let x = $x + 2 * 1d2 - 3 end; $x end");
    drop(done);
    canceller.join().unwrap();
    assert!(
        matches!(&replies[..], [Reply::Error(error)] if error.code() == Code::Interrupted),
        "{replies:?}"
    );
}
