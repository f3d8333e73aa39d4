//! Dice terms, and what `crit` does to them.

use super::kind::{Kind, Scale, Shape, Types};
use super::{Checker, Counts, Want, refusal};
use crate::error::{Code, Error};
use crate::ir::{Boost, Entry, Extent, Node, NodeId, Pool, PoolSource, Sides, Targets};
use crate::source::Span;

impl Checker<'_> {
    /// The dice of a term, before its modifiers. Sides that are a list become its faces.
    pub(super) fn dice(&mut self, count: NodeId, sides: &mut Sides, bonus: i64) -> Kind {
        self.spared_by_crit(count, |this| this.summed(count));
        self.frame.counts.rolls += 1;
        let face = match sides {
            &mut Sides::Numbered(top) => match self.spared_by_crit(top, |this| this.node(top, Want::Total)) {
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
            &mut Sides::Elements(list) => {
                let rolls = self.frame.counts.rolls;
                let faces = self.node(list, Want::Whole);
                if self.frame.counts.rolls > rolls && (faces.shape == Shape::One || faces.size == Some(1)) {
                    self.refuse_one_rolled_face(count, list);
                }
                faces.element()
            }
            Sides::Custom(faces) => {
                faces.iter().fold(Kind::never(), |all, &face| all.join(&self.summed(face).total()))
            }
            Sides::Entries(entries) => self.entries(entries),
            Sides::FromZero(_) | Sides::Fate => Kind::number(),
        };
        // A critical changes the number of dice.
        let size = self.whole_literal(count).filter(|_| !self.frame.setting.is_critical);
        let top = if let Sides::Numbered(top) = sides { self.whole_literal(*top) } else { None };
        let faces = self
            .written_faces(sides)
            .and_then(|(least, greatest)| least.checked_add(bonus).zip(greatest.checked_add(bonus)));
        let times = |face: i64, size: i64| i128::from(face) * i128::from(size);
        Kind {
            totals: size
                .zip(faces)
                .map(|(size, (least, greatest))| (times(least, size), times(greatest, size))),
            scale: if matches!(sides, Sides::Numbered(_)) { Scale::Amount } else { face.scale },
            sides: top,
            faces,
            is_rolled: true,
            ..face.listed(Shape::DICE, size.and_then(|size| size.try_into().ok()))
        }
    }

    /// `3d[.skill]`, as AnyDice rolls three of a named die.
    fn refuse_one_rolled_face(&mut self, count: NodeId, face: NodeId) {
        if self.whole_literal(count) != Some(1) {
            self.refuse(face, |this| {
                let (count, roll) = (this.operand_text(count), this.operand_text(face));
                refusal("this is rolled once, and is then the only face of every die")
                    .with_help(format!("`{count}#{roll}` rolls it for each"))
            });
        }
    }

    /// The least and the greatest face of a die, if its text shows them and all its faces are whole.
    fn written_faces(&self, sides: &Sides) -> Option<(i64, i64)> {
        let ends = match sides {
            Sides::Numbered(top) => return Some((1, self.whole_literal(*top).filter(|&top| top > 0)?)),
            Sides::Fate => return Some((-1, 1)),
            Sides::FromZero(_) | Sides::Elements(_) => return None,
            Sides::Custom(faces) => faces.clone(),
            Sides::Entries(entries) => {
                let ends = |entry: &Entry| match entry.extent {
                    Extent::One => [entry.value; 2],
                    Extent::To(last) | Extent::UpTo(last) => [entry.value, last],
                };
                entries.iter().flat_map(ends).collect()
            }
        };
        let ends: Vec<_> = ends.into_iter().map(|end| self.whole_literal(end)).collect::<Option<_>>()?;
        Some((*ends.iter().min()?, *ends.iter().max()?))
    }

    /// The kind of the elements that some entries of a list or a die stand for.
    pub(super) fn entries(&mut self, entries: &[Entry]) -> Kind {
        let mut all = Kind::never();
        for entry in entries {
            // An entry's value comes before the end of its range and its number of copies.
            let mut kinds = Vec::new();
            let _ = Entry::try_map(std::slice::from_ref(entry), &mut |&id, _| {
                let kind = self.summed(id);
                self.refuse_words_as_entry(id, &kind);
                kinds.push(kind.total());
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

    /// Checks the node `id`, whose dice are no damage. Under a `crit`, they stay as they are.
    pub(super) fn spared_by_crit<T>(&mut self, id: NodeId, check: impl FnOnce(&mut Self) -> T) -> T {
        let (setting, before) = (self.frame.setting, self.frame.counts);
        self.frame.setting.is_critical = false;
        let result = check(self);
        self.frame.setting = setting;
        // The dice of `if ($hp -= 2d6) <= 0` are damage after all.
        if setting.is_critical
            && self.frame.counts.damage > before.damage
            && self.frame.counts.changes == before.changes
        {
            self.frame.counts.damage = before.damage;
            let spared = self.edited()[id].clone();
            let spared = self.add(spared, id);
            self.replace(id, Node::Boosted(Boost::Uncritical, spared));
        }
        result
    }

    /// Checks a test. If the text has dice after it, those are taken for the damage, so a `crit` spares the dice of the test.
    pub(super) fn deciding(&mut self, id: NodeId, check: impl FnOnce(&mut Self) -> Kind) -> Kind {
        let is_followed = self.frame.setting.is_critical && self.start_of_last_roll() >= self.span(id).end();
        if is_followed { self.spared_by_crit(id, check) } else { check(self) }
    }

    /// Where the last dice, call or `roll` parameter of the program's text stands.
    fn start_of_last_roll(&mut self) -> usize {
        let program = &self.frame.program;
        let rolls = |&id: &NodeId| match program[id] {
            Node::Local(slot) => program.roll_parameter(slot).is_some(),
            ref node => node.is_dice() || matches!(node, Node::Call(..)),
        };
        let find = || program.ids().filter(rolls).map(|id| program.span(id).start()).max().unwrap_or(0);
        *self.frame.start_of_last_roll.get_or_insert_with(find)
    }

    /// `mean(1d20) adv`, where the word is outside the roll that is asked about.
    fn refuse_boost_of_statistic(&mut self, id: NodeId, body: NodeId) {
        let program = self.frame.program.clone();
        let asked = |part| if let Node::Statistic(_, roll, _) = program[part] { Some(roll) } else { None };
        if let Some(roll) = program.descendants(body).into_iter().find_map(asked) {
            self.refuse(id, |this| {
                let word = this.slice(Span::new(this.span(body).end(), this.span(id).end()));
                let inside = [(this.span(roll), format!("{}{word}", this.text(roll)))];
                refusal("this is a figure about a roll, and rolls no dice itself").with_fix(
                    this.span(id),
                    this.text_with(this.span(body), inside),
                    "",
                )
            });
        }
    }

    pub(super) fn boosted(&mut self, id: NodeId, boost: Boost, body: NodeId, want: Want) -> Kind {
        let (outer, Counts { damage, rolls, .. }) = (self.frame.setting, self.frame.counts);
        self.frame.setting.is_critical |= boost == Boost::Critical;
        self.frame.setting.has_edge |= matches!(boost, Boost::Edge(_));
        let kind = self.node(body, want);
        self.frame.setting = outer;
        if self.frame.counts.rolls == rolls {
            self.refuse_boost_of_statistic(id, body);
        }
        if boost == Boost::Critical && self.frame.counts.damage == damage && kind.types != Types::NONE {
            self.refuse(id, |_| {
                Error::new(Code::AdvantageOnOne, "`crit` doubles the dice other than a d20, and this rolls none")
                    .with_help("what is added to a d20 is part of the roll to hit; roll the damage apart, as in `r 2d6 + 3 crit`")
            });
        }
        kind
    }
}
