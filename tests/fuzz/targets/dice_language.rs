#![no_main]

use std::time::Duration;

use rollsh::{Error, Mechanic, Reply, Scalar, Value};
use rollsh_fuzz::{check, check_error};

/// Whatever is rolled must be among the outcomes, unless some were left unexplored.
fn try_as<T: Scalar>(text: &str, to_value: fn(T) -> Value) -> Result<(), Error> {
    let mechanic = Mechanic::<T>::parse(text)?.with_timeout(Duration::from_millis(20));
    let (odds, rolled) = (mechanic.odds(), mechanic.roll());
    let odds = odds?;
    if let Ok(rolled) = rolled.map(to_value) {
        assert!(odds.chance(rolled.clone()) > 0.0 || odds.unexplored() > 0.0, "{rolled} has no chance");
    }
    check(&Reply::Odds(odds));
    Ok(())
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    let outcomes = [
        try_as::<i64>(text, Value::from),
        try_as::<bool>(text, Value::from),
        try_as::<String>(text, |text| text.as_str().into()),
    ];
    outcomes.iter().filter_map(|outcome| outcome.as_ref().err()).for_each(check_error);
});
