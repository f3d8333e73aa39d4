//! Dice terms, and what `crit` does to them.

use super::kind::{Kind, Scale, Shape, Types};
use super::{Checker, Want, refusal};
use crate::error::{Code, Error};
use crate::ir::{Boost, Entry, Node, NodeId, Pool, PoolSource, Sides, Targets};

impl Checker<'_> {
    /// The dice of a term, before its modifiers. Sides that are a list become its faces.
    pub(super) fn dice(&mut self, count: NodeId, sides: &mut Sides, bonus: i64) -> Kind {
        self.summed(count);
        self.frame.counts.rolls += 1;
        let face = match sides {
            &mut Sides::Numbered(top) => match self.node(top, Want::Total) {
                faces if faces.stands_for_elements() => {
                    *sides = Sides::Elements(top);
                    faces.element()
                }
                die if die.is_named_die => {
                    self.refuse(top, |this| {
                        refusal(format!(
                            "`{}` is given a die, which would be rolled for the number of sides",
                            this.text(top)
                        ))
                        .with_help(
                            "pass the number of sides, as `8` for `d8`; `1d8` passes what that die rolls",
                        )
                    });
                    Kind::number()
                }
                _ => Kind::number(),
            },
            Sides::Elements(list) => self.node(*list, Want::Whole).element(),
            Sides::Custom(faces) => {
                faces.iter().fold(Kind::never(), |all, &face| all.join(&self.summed(face).total()))
            }
            Sides::Entries(entries) => self.entries(entries),
            Sides::FromZero(_) | Sides::Fate => Kind::number(),
        };
        // A critical changes the number of dice.
        let size = self.whole_literal(count).filter(|_| !self.frame.setting.is_critical);
        let top = if let Sides::Numbered(top) = sides { self.whole_literal(*top) } else { None };
        let each = top.map(|top| (1 + i128::from(bonus), i128::from(top) + i128::from(bonus)));
        let totals = size
            .zip(each)
            .map(|(size, (least, greatest))| (least * i128::from(size), greatest * i128::from(size)));
        Kind {
            totals,
            scale: if matches!(sides, Sides::Numbered(_)) { Scale::Amount } else { face.scale },
            sides: top,
            top_face: top.filter(|&top| top > 0 && bonus == 0),
            shifted_faces: top
                .filter(|_| bonus != 0)
                .and_then(|top| bonus.checked_add(1).zip(bonus.checked_add(top))),
            is_rolled: true,
            ..face.listed(Shape::DICE, size.and_then(|size| size.try_into().ok()))
        }
    }

    /// The kind of the elements that some entries of a list or a die stand for.
    pub(super) fn entries(&mut self, entries: &[Entry]) -> Kind {
        let mut all = Kind::never();
        for entry in entries {
            // An entry's value comes before the end of its range and its number of copies.
            let mut kinds = Vec::new();
            let _ = Entry::try_map(std::slice::from_ref(entry), &mut |&id, _| {
                kinds.push(self.summed(id).total());
                Ok::<_, ()>(())
            });
            let is_rolled = kinds.iter().any(|kind| kind.is_rolled);
            all = all.join(&Kind { is_rolled, ..kinds.swap_remove(0) });
        }
        all
    }

    /// A term after its modifiers, given the kind of its dice before them.
    pub(super) fn term(&mut self, id: NodeId, term: &Pool, dice: &Kind, modified: Kind) -> Kind {
        let PoolSource::Dice { count, .. } = term.source else { return modified };
        let is_one = self.whole_literal(count) == Some(1);
        let targets = Targets::of(term, Some(is_one), Some(dice.sides == Some(20)));
        self.frame.counts.damage += u64::from(targets.damage);
        if self.frame.setting.is_critical && targets.damage && term.selects() {
            self.roll_twice(id, term);
        }
        Kind { is_check: !targets.damage && term.tally.is_none(), ..modified }
    }

    /// Under `crit`, `2d6kh1` is rolled twice. With twice the dice, it would still keep only one.
    fn roll_twice(&mut self, id: NodeId, term: &Pool) {
        let copies = [(); 2].map(|()| self.add(Node::Pool(Pool { tally: None, ..term.clone() }), id));
        let both = Pool { tally: term.tally.clone(), ..Pool::of(PoolSource::Elements(copies.into())) };
        let both = self.add(Node::Pool(both), id);
        self.replace(id, Node::Boosted(Boost::Uncritical, both));
    }

    pub(super) fn boosted(&mut self, id: NodeId, boost: Boost, body: NodeId, want: Want) -> Kind {
        let (outer, damage) = (self.frame.setting, self.frame.counts.damage);
        self.frame.setting.is_critical |= boost == Boost::Critical;
        let kind = self.node(body, want);
        self.frame.setting = outer;
        if boost == Boost::Critical && self.frame.counts.damage == damage && kind.types != Types::NONE {
            self.refuse(id, |_| {
                Error::new(Code::AdvantageOnOne, "`crit` doubles the dice other than a d20, and this rolls none")
                    .with_help("what is added to a d20 is part of the roll to hit; roll the damage apart, as in `r 2d6 + 3 crit`")
            });
        }
        kind
    }
}
