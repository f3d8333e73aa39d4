//! Making pools with `d`, and reading positions from them.

use std::rc::Rc;

use super::account::Account;
use super::operator::index;
use super::value::{Pool, Value, shared, sum};
use crate::error::{Code, Error, Result};
use crate::limits;
use crate::odds::die::{Die, Precision};
use crate::value::End;

/// `count d sides`
pub(super) fn throw<W: Precision>(
    count: &Value<W>,
    sides: &Value<W>,
    account: &mut Account<'_>,
) -> Result<Value<W>> {
    let (die, label) = match sides {
        Value::Number(sides) => {
            let faces = (*sides).min(1)..=if *sides < 0 { -1 } else { *sides };
            (shared(Die::fair(faces, &mut account.meter)?, account)?, Some(*sides))
        }
        Value::Dice(_) if !count.is_dice() && sum(count.numbers())? == 1 => return Ok(sides.clone()),
        Value::Dice(pool) if pool.count == 1 => (pool.die.clone(), pool.sides),
        _ => (sides.distribution(account)?, None),
    };
    if let Value::Dice(counts) = count {
        let counts = counts.total(account)?;
        counts.faces().iter().try_for_each(|&count| check_count(count))?;
        let sums = if die.is_empty() || counts.is_empty() {
            Die::empty()
        } else {
            die.repeated_by(counts, &mut account.meter)?
        };
        // This is one die even if it has no faces.
        return Ok(Value::Dice(Pool::new(1, shared(sums, account)?, None)));
    }
    let count = sum(count.numbers())?;
    check_count(count)?;
    Ok(Value::Dice(match count {
        _ if die.is_empty() => Pool::new(0, die, None),
        0 => Pool::new(1, Rc::new(Die::certain(0)), Some(0)),
        1.. => Pool::new(count.unsigned_abs(), die, label),
        _ => negated(&Pool::new(count.unsigned_abs(), die, label), account)?,
    }))
}

fn check_count(count: i64) -> Result<()> {
    if count.unsigned_abs() > limits::DICE {
        return Err(Error::new(Code::TooManyDice, "more than 10,000,000 dice in a pool"));
    }
    Ok(())
}

/// The same pool with each die negated.
pub(super) fn negated<W: Precision>(pool: &Pool<W>, account: &mut Account<'_>) -> Result<Rc<Pool<W>>> {
    let die = shared(pool.die.negated(&mut account.meter)?, account)?;
    Ok(Pool::new(pool.count, die, pool.sides.map(|sides| -sides)))
}

/// `positions @ pool`, where positions start at the end `first`.
pub(super) fn at_positions<W: Precision>(
    positions: &[i64],
    pool: &Rc<Pool<W>>,
    first: End,
    account: &mut Account<'_>,
) -> Result<Value<W>> {
    if pool.count == 0 {
        return Ok(Value::Dice(pool.clone()));
    }
    let mut multipliers = vec![0; pool.count as usize];
    for index in positions.iter().filter_map(|&position| index(position, pool.count as usize)) {
        multipliers[index] += 1;
    }
    if first == End::Lowest {
        multipliers.reverse();
    }
    sum_sorted(std::slice::from_ref(pool), &multipliers, account)
}

/// The sum of `wanted` dice of all the pools together. `skipped` maps the number of dropped dice to
/// how many of them are dropped from the top.
pub(super) fn keep<W: Precision>(
    wanted: i64,
    pools: &[Value<W>],
    skipped: fn(usize) -> usize,
    account: &mut Account<'_>,
) -> Result<Value<W>> {
    let mut pools = pools.iter().map(|pool| pool.pool(account)).collect::<Result<Vec<_>>>()?;
    pools.retain(|pool| !pool.is_empty());
    let dice: usize = pools.iter().map(|pool| pool.count as usize).sum();
    let wanted = wanted.clamp(0, dice as i64) as usize;
    let start = skipped(dice - wanted);
    let kept = start..start + wanted;
    let multipliers: Vec<_> = (0..dice).map(|position| kept.contains(&position).into()).collect();
    sum_sorted(&pools, &multipliers, account)
}

/// There is a multiplier for each die of the pools, highest first.
fn sum_sorted<W: Precision>(
    pools: &[Rc<Pool<W>>],
    multipliers: &[i64],
    account: &mut Account<'_>,
) -> Result<Value<W>> {
    account.meter.spend(multipliers.len() as u64 / 16)?;
    let factor = multipliers.first().copied().unwrap_or(0);
    if multipliers.iter().any(|&multiplier| multiplier != factor) {
        let groups: Vec<_> = pools.iter().map(|pool| (pool.count, &*pool.die)).collect();
        return Value::one_die(Die::sum_of_positions(&groups, multipliers, &mut account.meter)?, account);
    }
    // All the dice count alike, so their order does not matter.
    let mut total = Die::certain(0);
    for pool in pools.iter().filter(|_| factor != 0) {
        total = total.plus(pool.total(account)?, &mut account.meter)?;
    }
    Value::one_die(total.map(|total| total.checked_mul(factor), &mut account.meter)?, account)
}
