//! Finds faces that play the same part, as those of a d20 do while it is rolled until it has shown them all.
//!
//! If a program only compares some faces with each other, it cannot notice when they swap labels. So a loop relabels
//! them after each pass, and then has a state for each number of faces seen instead of one for each set of them.
//! After Ip and Dill, "Better verification through symmetry", 1996.

mod draw;
mod families;

use std::rc::Rc;

use rustc_hash::FxHashSet;

use self::families::{Families, Member};
use super::{Id, ListReading, Op, Plan, Variable};
use crate::error::Result;
use crate::odds::atom::{Atom, Atoms, Element, Holder, Peers, Relabelling};
use crate::odds::meter::Meter;
use crate::odds::query::Demand;
use crate::pool::Modifier;

/// Each of a loop's variables is relabelled by looking at them all, which takes the square of their number.
const MOST_VARIABLES: usize = 8;
/// With more faces than this, a single pass has too many outcomes to relabel.
const MOST_FACES: i64 = 100_000;

impl Plan {
    /// Needs liveness, and says whether that is now out of date.
    pub(super) fn relabel_peers(&mut self, atoms: &mut Atoms, meter: &mut Meter<'_>) -> Result<bool> {
        let has_loop = self.nodes.iter().any(|node| matches!(node.op, Op::Loop(_)));
        let draws = self.nodes.iter().filter(|node| matches!(node.op, Op::Modify(Modifier::Draw(_)))).count();
        if !has_loop && draws < 2 || self.has_choice || !self.functions.is_empty() {
            return Ok(false);
        }
        let mut families = Families::of(self, atoms);
        let told_apart = families.told_apart();
        let found = families.relabellings(&told_apart, atoms, meter)?;
        if found.is_empty()
            && let Some((draw, hand)) = families.any_hand(&told_apart, atoms, meter)?
        {
            self.make_leaf(draw, Op::Constant(hand));
            self.below(&[self.root]).into_iter().rev().for_each(|id| self.derive_effects(id));
            return Ok(true);
        }
        let loops: Vec<_> = found.iter().map(|&(id, ..)| id).collect();
        for (id, variables, relabelling) in found {
            let (site, relabelling) = (self[id].site, Rc::new(relabelling));
            // All the new values are worked out before the first variable is changed.
            let (mut statements, mut changes) = (vec![self[id].operands[1]], Vec::new());
            for (index, &variable) in variables.iter().enumerate() {
                let all: Vec<_> = variables.iter().map(|&it| self.get(it, site)).collect();
                let (new, kept) =
                    (self.add(Op::Relabel(relabelling.clone(), index), &all, site), self.variable());
                statements.push(self.assign(kept, new));
                let kept = self.get(kept, site);
                changes.push(self.assign(variable, kept));
            }
            self[id].operands[1] = self.sequence(&[statements, changes].concat(), site);
        }
        Ok(self.refresh(&loops))
    }

    /// Whether a loop knows every element of a variable in each of its states, so that relabelling rolls no more.
    /// That holds of a pool that is allowed to stay lazy too, if it only gets values that are looked up in it.
    fn is_rolled_in(&self, id: Id, variable: Variable) -> bool {
        if self.as_loop(id).is_some_and(|details| !details.lazy.contains(&variable)) {
            return self[id].touches.contains(&variable);
        }
        let uses = self.touching(self.root, variable).into_iter().map(|id| &self[id]);
        uses.clone().any(|it| matches!(it.op, Op::Split(own, ListReading::Tally(..), _) if own == variable))
            && uses.clone().all(|it| !matches!(it.op, Op::Set(own) if own == variable) || it.is_certain)
    }
}

impl Families<'_> {
    /// The families whose faces are not only compared with each other.
    fn told_apart(&mut self) -> FxHashSet<usize> {
        let nodes = std::mem::take(&mut self.told_apart);
        nodes.into_iter().map(|id| self.find(Member::Node(id))).collect()
    }

    /// For each loop that has peers: the loop, the variables that hold them, and how to relabel those.
    fn relabellings(
        &mut self,
        told_apart: &FxHashSet<usize>,
        atoms: &mut Atoms,
        meter: &mut Meter<'_>,
    ) -> Result<Vec<(Id, Vec<Variable>, Relabelling)>> {
        let (plan, mut found) = (self.plan, Vec::new());
        for (id, waiting) in std::mem::take(&mut self.loops) {
            let Some(live) = plan.as_loop(id).and_then(|details| details.live_before.first()) else {
                continue;
            };
            let mut held: Vec<_> =
                live.iter().filter_map(|(it, demand)| self.held(it, demand, atoms)).collect();
            held.retain(|(family, ..)| !told_apart.contains(family));
            held.sort_by_cached_key(|&(family, ..)| family);
            for own in held.chunk_by(|a, b| a.0 == b.0).filter(|own| own.len() <= MOST_VARIABLES) {
                let (family, variables) = (own[0].0, Vec::from_iter(own.iter().map(|&(_, it, _)| it)));
                meter.spend(self.nodes.len() as u64 / 4)?;
                if variables.iter().any(|it| plan[id].writes.contains(it))
                    && variables.iter().all(|&it| plan.is_rolled_in(id, it))
                    && self.among(waiting.clone(), family).is_empty()
                    && let Some(peers) = self.peers(family, atoms)
                    && self.sums_only_singles(family, atoms, meter)?
                {
                    let holders = own.iter().map(|(.., holder)| holder.clone()).collect();
                    found.push((id, variables, Relabelling { peers, holders }));
                }
            }
        }
        Ok(found)
    }

    /// The family whose faces a live variable shows, the variable, and how it holds them. `None` if it only has counts.
    fn held(
        &mut self,
        variable: Variable,
        demand: &Demand,
        atoms: &Atoms,
    ) -> Option<(usize, Variable, Holder)> {
        if self.by_face.contains_key(&variable) {
            return demand
                .needs_order()
                .then(|| (self.find(Member::Positions(variable)), variable, Holder::ByFace));
        }
        let shows_faces = demand.keeps_elements() || demand.queries().iter().any(|&it| atoms.shows_faces(it));
        shows_faces.then(|| (self.find(Member::Variable(variable)), variable, Holder::Faces(demand.clone())))
    }

    fn among(&mut self, mut nodes: Vec<Id>, family: usize) -> Vec<Id> {
        nodes.retain(|&id| self.find(Member::Node(id)) == family);
        nodes
    }

    fn sums_only_singles(&mut self, family: usize, atoms: &Atoms, meter: &mut Meter<'_>) -> Result<bool> {
        let singles = self.plan.singles(atoms, meter)?;
        Ok(self.among(self.summed.clone(), family).iter().all(|id| singles.nodes[id.0]))
    }

    /// The faces of a family's dice, or else its cards. `None` if one of its sources favours some of them.
    fn peers(&mut self, family: usize, atoms: &mut Atoms) -> Option<Peers> {
        let mut lists = Vec::from_iter(self.by_face.clone());
        lists.retain(|&(list, _)| self.find(Member::Positions(list)) == family);
        let mut sides = Vec::from_iter(lists.iter().map(|&(_, length)| length as i64));
        let (plan, mut fields, mut constants) = (self.plan, Vec::new(), Vec::new());
        for node in self.among(self.nodes.clone(), family).into_iter().map(|id| &plan[id]) {
            match &node.op {
                Op::Dice(..) => sides.push(plan.as_constant(node.operands[1])?.small()?),
                Op::Field(name) => fields.push(name),
                Op::Constant(Atom::UNSET) => {}
                &Op::Constant(value) => constants.push((atoms.elements(value).ok()?, &node.demand)),
                _ => {}
            }
        }
        sides.dedup();
        fields.dedup();
        let faces: Vec<_> = match sides[..] {
            [sides] if sides <= MOST_FACES => (1..=sides).map(Atom::whole).collect(),
            [] => {
                let (deck, _) = constants.iter().max_by_key(|(elements, _)| elements.len())?;
                let mut cards: Vec<_> = deck.iter().map(|card| card.value).collect();
                cards.sort();
                cards.dedup();
                cards
            }
            _ => return None,
        };
        // Values of other kinds may be equal without being the same, as `1` and `true` are.
        let are_whole = |values: &[Atom]| values.iter().all(|it| it.inline().is_some());
        let peers = Peers::new(match fields[..] {
            _ if faces.len() < 2 => return None,
            [] if are_whole(&faces) || faces.iter().all(|&it| atoms.is_text(it)) => vec![faces],
            [name] => {
                let field = |&card: &Atom| Some(atoms.intern(&atoms.scalar(card).ok()?.field(name).ok()?));
                let fields =
                    faces.iter().map(field).collect::<Option<Vec<_>>>().filter(|it| are_whole(it))?;
                vec![faces, fields]
            }
            _ => return None,
        })?;
        // Another number, such as a 0 for "none yet", keeps its label. As a position it could stand for a face.
        let is_neutral = |it: &Element, demand: &Demand| match peers.contains(it.value) {
            true => it.kind.is_none() && !demand.needs_order(),
            false => it.value.inline().is_some() && lists.is_empty(),
        };
        let are_fair = constants.iter().all(|(elements, demand)| {
            peers.are_even_in(elements) && elements.iter().all(|element| is_neutral(element, demand))
        });
        are_fair.then_some(peers)
    }
}
