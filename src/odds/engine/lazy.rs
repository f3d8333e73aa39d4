//! Values that stay unrolled in their variables until something has to know them.
//!
//! Each read of a lazy value would be a fresh roll. So one that is read more than once is rolled
//! first: the engine goes through its outcomes, with the variable holding each in turn.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHasher};
use smallvec::SmallVec;

use super::Engine;
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Lazy};
use crate::odds::distribution::{Collector, Distribution, LostMass};
use crate::odds::foresight::Pace;
use crate::odds::meter::too_many_outcomes;
use crate::odds::plan::{Id, Live, Node, Variable};
use crate::odds::pool::Shape;
use crate::odds::query::Demand;
use crate::odds::weight::Weight;

/// Numbers things that can be compared but not hashed whole, since they hold floats.
struct Registry<T> {
    items: Vec<Rc<T>>,
    by_fingerprint: FxHashMap<u64, SmallVec<[usize; 1]>>,
}

impl<T: PartialEq> Registry<T> {
    fn new() -> Self {
        Self { items: Vec::new(), by_fingerprint: FxHashMap::default() }
    }

    /// The item's number, and whether it is new.
    fn number(&mut self, fingerprint: impl Hash, item: Rc<T>) -> (usize, bool) {
        let alike = self.by_fingerprint.entry(FxBuildHasher.hash_one(fingerprint)).or_default();
        if let Some(&known) = alike.iter().find(|&&known| self.items[known] == item) {
            return (known, false);
        }
        alike.push(self.items.len());
        self.items.push(item);
        (self.items.len() - 1, true)
    }
}

pub(in crate::odds) struct Lazies<W> {
    draws: Registry<Distribution<W>>,
    pools: Registry<Shape<W>>,
    /// The uneven dice of those pools, by their faces and the first digits of their chances.
    dice: FxHashMap<u64, Rc<Distribution<W>>>,
    rolled: FxHashMap<(Atom, Demand), Rc<Distribution<W>>>,
}

impl<W: Weight> Lazies<W> {
    pub(super) fn new() -> Self {
        Self {
            draws: Registry::new(),
            pools: Registry::new(),
            dice: FxHashMap::default(),
            rolled: FxHashMap::default(),
        }
    }

    /// Floats make a die come out a little different for each order in which its faces were ruled out. This puts
    /// the first such die for the others, so that their pools are equal.
    fn share_die(&mut self, die: &mut Rc<Distribution<W>>) {
        const ROUNDING: f64 = 1e-14;
        let mut hasher = FxHasher::default();
        die.values().for_each(|(face, chance)| (face, (chance.to_f64() as f32).to_bits()).hash(&mut hasher));
        let known = self.dice.entry(hasher.finish()).or_insert_with(|| die.clone());
        let is_alike = |((face, chance), (own, weight)): ((Atom, &W), (Atom, &W))| {
            face == own && (chance.to_f64() / weight.to_f64() - 1.0).abs() < ROUNDING
        };
        if (known.len(), &known.lost_mass) == (die.len(), &die.lost_mass)
            && known.values().zip(die.values()).all(is_alike)
        {
            *die = known.clone();
        }
    }

    fn is_empty(&self) -> bool {
        self.draws.items.is_empty() && self.pools.items.is_empty()
    }
}

impl<W: Weight> Engine<'_, '_, W> {
    #[inline]
    pub(in crate::odds) fn is_lazy(&self, atom: Atom) -> bool {
        self.atoms.as_lazy(atom).is_some()
    }

    #[inline]
    pub(in crate::odds) fn has_lazy_input(&self, node: &Node) -> bool {
        !self.lazies.is_empty() && node.inputs.variables().any(|input| self.is_lazy(self.variables[input.0]))
    }

    /// Whether a value with this lost mass may stay unrolled. If nothing then reads it, its lost mass is never counted,
    /// so it must have no failure and little that is unexplored.
    pub(in crate::odds) fn may_stay_lazy(&self, lost_mass: &LostMass) -> bool {
        lost_mass.faults.is_empty() && lost_mass.unexplored <= 1e3 * self.horizon.tolerance
    }

    /// One draw from the last column of a distribution.
    pub(in crate::odds) fn lazy_draw(&mut self, distribution: &Distribution<W>) -> Result<Atom> {
        let mut values = Distribution::of_distinct(
            distribution.rows().map(|(row, weight)| (row[row.len() - 1], weight.clone())),
        );
        values.lost_mass = distribution.lost_mass.clone();
        let values = self.replace_in_column(Rc::new(values), 0, |engine, atom| Ok(engine.as_draw(atom)))?;
        self.meter.spend(values.len() as u64 / 4)?;
        let (number, is_new) = self.lazies.draws.number(values.fingerprint(), values.clone());
        self.meter.reserve(if is_new { values.bytes() } else { 0 })?;
        Ok(self.atoms.lazy(Lazy::Draw(number)))
    }

    /// A pool whose shape has the weight 1.
    pub(in crate::odds) fn lazy_pool(&mut self, mut shape: Shape<W>) -> Result<Atom> {
        for group in shape.groups.iter_mut().filter(|group| !W::IS_EXACT && group.deck_size.is_none()) {
            if group.die.weights.windows(2).any(|pair| pair[0] != pair[1]) {
                self.lazies.share_die(&mut group.die);
            }
        }
        let bytes = shape.bytes();
        self.meter.spend(bytes as u64 / 64)?;
        let (number, is_new) = self.lazies.pools.number(shape.fingerprint(), Rc::new(shape));
        self.meter.reserve(if is_new { bytes } else { 0 })?;
        Ok(self.atoms.lazy(Lazy::Pool(number)))
    }

    pub(in crate::odds) fn as_draw(&self, atom: Atom) -> Option<Rc<Distribution<W>>> {
        let Lazy::Draw(number) = self.atoms.as_lazy(atom)? else { return None };
        Some(self.lazies.draws.items[number].clone())
    }

    pub(in crate::odds) fn as_pool(&self, atom: Atom) -> Option<Rc<Shape<W>>> {
        let Lazy::Pool(number) = self.atoms.as_lazy(atom)? else { return None };
        Some(self.lazies.pools.items[number].clone())
    }

    /// The value of a variable, for one reader. A pool stays unrolled if much is wanted of it.
    pub(super) fn read_variable(&mut self, atom: Atom, node: &Node) -> Result<Rc<Distribution<W>>> {
        let values = match self.as_draw(atom) {
            _ if node.demand == Demand::Nothing => return Ok(Rc::new(Distribution::certain(&[Atom::ZERO]))),
            _ if !node.demand.is_rich() => return self.rolled(atom, &node.demand),
            Some(values) => values,
            None => Rc::new(Distribution::certain(&[atom])),
        };
        self.projected(values, &node.demand)
    }

    fn projected(&mut self, values: Rc<Distribution<W>>, demand: &Demand) -> Result<Rc<Distribution<W>>> {
        if values.values().all(|(value, _)| self.atoms.project(value, demand) == value) {
            return Ok(values);
        }
        self.map(&values, self.plan[self.plan.root].site, |atoms, it| Ok(atoms.project(it, demand)))
            .map(Rc::new)
    }

    /// The outcomes of a value, as far as `demand` tells them apart. None is lazy.
    pub(in crate::odds) fn rolled(&mut self, atom: Atom, demand: &Demand) -> Result<Rc<Distribution<W>>> {
        let key = (atom, demand.clone());
        let outcomes = match self.atoms.as_lazy(atom) {
            None => return Ok(Rc::new(Distribution::certain(&[self.atoms.project(atom, demand)]))),
            Some(_) if let Some(known) = self.lazies.rolled.get(&key) => return Ok(known.clone()),
            Some(Lazy::Draw(number)) => {
                let values = self.roll_column(self.lazies.draws.items[number].clone(), 0, demand)?;
                self.projected(values, demand)?
            }
            Some(Lazy::Pool(number)) => {
                Rc::new(self.roll_shape(&self.lazies.pools.items[number].clone(), demand)?)
            }
        };
        self.meter.reserve(outcomes.bytes())?;
        self.lazies.rolled.insert(key, outcomes.clone());
        Ok(outcomes)
    }

    /// The distribution with every lazy value in one column rolled.
    pub(in crate::odds) fn roll_column(
        &mut self,
        distribution: Rc<Distribution<W>>,
        column: usize,
        demand: &Demand,
    ) -> Result<Rc<Distribution<W>>> {
        self.replace_in_column(distribution, column, |engine, atom| {
            engine.is_lazy(atom).then(|| engine.rolled(atom, demand)).transpose()
        })
    }

    /// A statement's distribution with every lazy value among its outputs rolled, but for the pools in `spared`.
    pub(in crate::odds) fn roll_outputs(
        &mut self,
        distribution: Rc<Distribution<W>>,
        outputs: &Live,
        spared: &[Variable],
    ) -> Result<Rc<Distribution<W>>> {
        (1..).zip(outputs.iter()).try_fold(distribution, |distribution, (column, (variable, demand))| {
            if spared.contains(&variable) {
                self.replace_in_column(distribution, column, |engine, atom| Ok(engine.as_draw(atom)))
            } else {
                self.roll_column(distribution, column, demand)
            }
        })
    }

    /// Puts in place of a lazy cell each of the outcomes that `outcomes` gives for it, if it gives any.
    fn replace_in_column(
        &mut self,
        distribution: Rc<Distribution<W>>,
        column: usize,
        mut outcomes: impl FnMut(&mut Self, Atom) -> Result<Option<Rc<Distribution<W>>>>,
    ) -> Result<Rc<Distribution<W>>> {
        if self.lazies.is_empty() || !distribution.rows().any(|(row, _)| self.is_lazy(row[column])) {
            return Ok(distribution);
        }
        let mut longer = Collector::with_lost_mass(distribution.row(0).len(), distribution.lost_mass.clone());
        longer.expect(distribution.len());
        let mut pace = Pace::new(distribution.len(), &self.meter);
        for (done, (row, reach)) in distribution.rows().enumerate() {
            pace.check(done, &mut self.meter)?;
            let Some(outcomes) = outcomes(self, row[column])? else {
                longer.add(row, reach.clone(), &mut self.meter)?;
                continue;
            };
            let mut row = SmallVec::<[Atom; 8]>::from_slice(row);
            longer.lost_mass.add(&outcomes.lost_mass, || reach.to_f64());
            for (value, weight) in outcomes.values() {
                row[column] = value;
                longer.add(&row, weight.times(reach), &mut self.meter)?;
            }
        }
        Ok(Rc::new(longer.finish()))
    }

    /// The distribution of a node that shares a lazy input among its operands, if it has one.
    pub(super) fn with_shared_rolled(&mut self, id: Id) -> Result<Option<Distribution<W>>> {
        let node = &self.plan[id];
        let (mut first, mut cases) = (None, 1usize);
        for &variable in &node.shared {
            let atom = self.variables[variable.0];
            if let Some(demand) = node.inputs.demand(variable).filter(|_| self.is_lazy(atom)) {
                let outcomes = self.rolled(atom, demand)?;
                cases = cases.saturating_mul(outcomes.len());
                first.get_or_insert((variable, outcomes));
            }
        }
        let Some((variable, outcomes)) = first else { return Ok(None) };
        if cases > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        let mut all = Collector::with_lost_mass(1 + node.outputs.len(), outcomes.lost_mass.clone());
        self.repeatedly(|engine| {
            engine.preserving(&[variable], |engine| {
                let mut pace = Pace::new(outcomes.len(), &engine.meter);
                outcomes.values().enumerate().try_for_each(|(done, (value, weight))| {
                    pace.check(done, &mut engine.meter)?;
                    engine.variables[variable.0] = value;
                    let distribution = engine.distribution(id)?;
                    all.mix(&distribution, weight, &mut engine.meter)
                })
            })
        })?;
        Ok(Some(all.finish()))
    }
}
