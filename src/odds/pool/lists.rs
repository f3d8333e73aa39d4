//! Every list that a pool may turn out as: the last resort, since there are so many.

use super::group::Group;
use super::shape::Shape;
use crate::error::Result;
use crate::limits;
use crate::odds::atom::{Atom, Element, Kind};
use crate::odds::distribution::{Collector, Distribution};
use crate::odds::engine::Engine;
use crate::odds::meter::too_many_outcomes;
use crate::odds::query::{Demand, ListChange, Query, QueryId, Reader};
use crate::odds::weight::{Weight, multisets};
use crate::pool::Tray;
use crate::value::End;

impl<W: Weight> Engine<'_, '_, W> {
    pub(super) fn lists(&mut self, shape: &Shape<W>, needs_order: bool) -> Result<Distribution<W>> {
        self.lists_for(shape, &Demand::elements(needs_order))
    }

    /// Where the demand has classes, one face stands for all of its class.
    pub(super) fn lists_for(&mut self, shape: &Shape<W>, demand: &Demand) -> Result<Distribution<W>> {
        let needs_order = demand.needs_order();
        let sorted_from = ListChange::sorted_from(&shape.changes);
        if let Some(elements) = shape.as_rolled() {
            return Ok(Distribution::of_distinct(
                [(self.atoms.list(elements, needs_order), shape.weight.clone())].into_iter(),
            ));
        }
        // Among dice of several kinds the order decides ties, so there the changes are made to real lists.
        if let Some(kind) = self.only_kind(shape)?.filter(|_| !needs_order || sorted_from.is_some()) {
            self.check_list_count(shape, demand.queries())?;
            let first = sorted_from.filter(|_| needs_order).unwrap_or(End::Lowest);
            if let Some(lists) = self.fold_lists(shape, Reader::Elements(kind, first), demand.queries())? {
                return Ok(lists);
            }
        }
        let mut lists = Collector::new(1);
        let classes = if shape.is_unchanged() { demand.queries() } else { &[] };
        self.each_way(
            shape,
            needs_order && sorted_from.is_none(),
            classes,
            &mut |engine, tray, _, weight| {
                lists.add(&[engine.atoms.standing(&tray, needs_order)], weight, &mut engine.meter)
            },
        )?;
        Ok(lists.finish_part())
    }

    /// The lists that `reader` asks for, in which faces that `classes` treat alike are one.
    fn fold_lists(
        &mut self,
        shape: &Shape<W>,
        reader: Reader,
        classes: &[QueryId],
    ) -> Result<Option<Distribution<W>>> {
        let classes: Vec<_> = classes.iter().map(|&id| self.atoms.query(id).clone()).collect();
        self.fold(shape, &[Query::of(reader)], &classes)
    }

    /// The kind of all the elements of a pool and its partners, if they have the same.
    fn only_kind(&mut self, shape: &Shape<W>) -> Result<Option<Option<Kind>>> {
        let mut kinds: Vec<_> = self.all_groups(shape)?.iter().map(|group| group.kind).collect();
        kinds.dedup();
        Ok((kinds.len() <= 1).then(|| kinds.pop().flatten()))
    }

    /// Refuses at once a pool of one group that may turn out in too many ways. With `classes`, there is no telling.
    fn check_list_count(&self, shape: &Shape<W>, classes: &[QueryId]) -> Result<()> {
        let ([group], true) =
            (&*shape.groups, classes.is_empty() && shape.changes.iter().all(ListChange::leaves_a_window))
        else {
            return Ok(());
        };
        let kept =
            Shape { groups: vec![group.with_count(group.most())], ..shape.clone() }.fixed_size().unwrap_or(0);
        // From a deck, count only the hands with no face twice, which gives a lower bound.
        let taken = group.deck_size.map_or(0, |_| group.most().saturating_sub(1) as usize);
        let is_too_many = multisets(group.die.len().saturating_sub(taken), kept) > limits::OUTCOMES as f64;
        if is_too_many { Err(too_many_outcomes()) } else { Ok(()) }
    }

    /// Shows `visit` each way that a pool may be after its changes, with its partners as they were rolled.
    pub(super) fn each_way(
        &mut self,
        shape: &Shape<W>,
        needs_order: bool,
        classes: &[QueryId],
        visit: &mut impl FnMut(&mut Self, Tray, &[Atom], W) -> Result<()>,
    ) -> Result<()> {
        let mut lists = vec![(Vec::new(), shape.weight.clone())];
        for run in shape.groups.chunk_by(|a, b| {
            a.kind == b.kind && !needs_order && a.deck_size.is_none() && b.deck_size.is_none()
        }) {
            let backs = if needs_order { self.sequences(&run[0])? } else { self.multisets_of(run, classes)? };
            lists = self.joined(&lists, &backs)?;
        }
        let mut partners = vec![(Vec::new(), W::one())];
        for &partner in &shape.partners {
            let own = self.rolled(partner, &Demand::elements(needs_order))?;
            partners = self.joined(
                &partners,
                &own.values().map(|(list, weight)| (vec![list], weight.clone())).collect::<Vec<_>>(),
            )?;
        }
        if lists.len().saturating_mul(partners.len()) > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        for ((elements, reach), (partners, weight)) in
            lists.iter().flat_map(|list| partners.iter().map(move |it| (list, it)))
        {
            self.meter.spend(4 + 2 * elements.len() as u64)?;
            let mut tray = self.atoms.tray(elements);
            self.atoms.change(&mut tray, &shape.changes, partners)?;
            visit(self, tray, partners, reach.times(weight))?;
        }
        Ok(())
    }

    /// Each of `fronts` followed by each of `backs`.
    fn joined<T: Clone>(
        &mut self,
        fronts: &[(Vec<T>, W)],
        backs: &[(Vec<T>, W)],
    ) -> Result<Vec<(Vec<T>, W)>> {
        let longest = |lists: &[(Vec<T>, W)]| lists.iter().map(|(list, _)| list.len()).max().unwrap_or(0);
        let count = fronts.len().saturating_mul(backs.len());
        let bytes_each = 64 + (longest(fronts) + longest(backs)) * size_of::<T>();
        if count > limits::OUTCOMES {
            return Err(too_many_outcomes());
        }
        self.meter.fits(count.saturating_mul(2 * bytes_each))?;
        let mut all = Vec::with_capacity(count);
        for ((front, reach), (back, weight)) in
            fronts.iter().flat_map(|front| backs.iter().map(move |back| (front, back)))
        {
            self.meter.spend(bytes_each as u64 / 32)?;
            all.push(([&**front, back].concat(), reach.times(weight)));
        }
        Ok(all)
    }

    /// Each way that some groups of one kind may fall, order aside.
    fn multisets_of(&mut self, groups: &[Group<W>], classes: &[QueryId]) -> Result<Vec<(Vec<Element>, W)>> {
        let shape = Shape::new(W::one(), groups.to_vec());

        self.check_list_count(&shape, classes)?;
        match self.fold_lists(&shape, Reader::Elements(groups[0].kind, End::Lowest), classes)? {
            Some(lists) => lists
                .into_values()
                .map(|(list, weight)| Ok((self.atoms.elements(list)?.to_vec(), weight)))
                .collect(),
            None => self.sequences(&groups[0]),
        }
    }

    /// Each way that a group may fall, in order.
    fn sequences(&mut self, group: &Group<W>) -> Result<Vec<(Vec<Element>, W)>> {
        let choices =
            |taken: u64| (group.die.len() as u64).saturating_sub(group.deck_size.map_or(0, |_| taken)).max(1);
        let least = (0..group.most().min(64)).fold(1u64, |all, taken| all.saturating_mul(choices(taken)));
        if least > limits::OUTCOMES as u64 {
            return Err(too_many_outcomes());
        }
        let mut open: Vec<_> = group
            .counts
            .iter()
            .map(|(count, weight)| (Vec::new(), weight.clone(), group.with_count(*count)))
            .collect();
        let mut done = Vec::new();
        while let Some((elements, reach, rest)) = open.pop() {
            self.meter.spend(4 + elements.len() as u64 / 4)?;
            if let Some((element, count)) =
                rest.as_rolled().or((rest.most() == 0).then_some((Element::plain(Atom::ZERO), 0)))
            {
                self.meter.fits(done.len().saturating_mul(2 * (64 + size_of_val(&*elements))))?;
                done.push(([elements, vec![element; count as usize]].concat(), reach));
                continue;
            }
            for (value, chance, rest) in rest.without_one() {
                open.push((
                    [&*elements, &[Element { value, kind: group.kind }]].concat(),
                    reach.times(&chance),
                    rest,
                ));
            }
        }
        Ok(done)
    }
}
