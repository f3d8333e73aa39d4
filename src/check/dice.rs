//! Dice terms, and `adv`, `dis` and `crit` after a roll.

use super::frame::Counts;
use super::kind::{D20, Kind};
use super::scale::Scale;
use super::shape::{Shape, Types};
use super::{Checker, Want, refusal};
use crate::ir::{Boost, Entry, Extent, Node, NodeId, Pool, PoolSource, Sides, Targets};
use crate::source::Span;
use crate::value::{BinaryOp, UnaryOp};

impl Checker<'_> {
    /// The dice of a term, before its modifiers. Sides that are a list become its faces.
    pub(super) fn dice(&mut self, count: NodeId, sides: &mut Sides, bonus: i64) -> Kind {
        let number = self.summed(count);
        self.frame.counts.rolls += 1;
        // In `d{$faces}` the braces hold faces, as they do in `d{1, 2, 3}`.
        if let Sides::Numbered(top) = sides
            && let Node::Unary(UnaryOp::Total, list) = *self.bare_node(*top)
            && self.kind_read_by(list).is_some_and(|it| it.stands_for_elements())
        {
            *top = list;
        }
        let face = match sides {
            &mut Sides::Numbered(top) => match self.node(top, Want::Total) {
                faces if faces.stands_for_elements() => {
                    *sides = Sides::Elements(top);
                    faces.element()
                }
                die if die.is_description && die.size == Some(1) => {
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
        let size = self.whole_literal(count).filter(|_| self.frame.setting.crit.is_none());
        let top = if let Sides::Numbered(top) = sides { self.whole_literal(*top) } else { None };
        if number.is_description && number.size != Some(1) && top.is_some() && number.sides == top {
            self.refuse(count, |this| {
                refusal(format!(
                    "`{}` is given dice, which would be rolled for the number of dice",
                    this.text(count)
                ))
                .with_help("pass their number, as `6` for `6d6`; `sum 6d6` passes what they roll")
            });
        }
        let faces = self
            .written_faces(sides)
            .and_then(|(least, greatest)| least.checked_add(bonus).zip(greatest.checked_add(bonus)));
        let times = |face: i64, size: i64| i128::from(face) * i128::from(size);
        Kind {
            totals: size
                .zip(faces)
                .map(|(size, (least, greatest))| (times(least, size), times(greatest, size))),
            scale: match sides {
                Sides::Numbered(_) | Sides::Fate if self.whole_literal(count).is_some() => Scale::Total,
                Sides::Numbered(_) => Scale::Amount,
                _ => face.scale,
            },
            sides: top,
            faces,
            is_rolled: true,
            ..face.listed(Shape::DICE, size.and_then(|size| size.try_into().ok()))
        }
    }

    /// Makes a set such as `2d6+3` a total with the 3 added once, where only a number can be kept.
    pub(super) fn add_bonus_once(&mut self, set: NodeId) {
        if let Node::Pool(mut pool) = self.current()[set].clone()
            && let PoolSource::Dice { bonus, .. } = &mut pool.source
            && *bonus != 0
        {
            let once = self.add(Node::Constant(std::mem::take(bonus).into()), set);
            let dice = self.add(Node::Pool(pool), set);
            self.replace(set, Node::Chain(dice, vec![(BinaryOp::Add, once)]));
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
                let (rolls, kind) = (self.frame.counts.rolls, self.summed(id));
                self.refuse_words_as_entry(id, &kind);
                if self.frame.counts.rolls > rolls && id == entry.value && entry.extent == Extent::One {
                    entry.copies.into_iter().for_each(|copies| self.refuse_copies_of_roll(id, copies));
                }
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
        if dice.sides == Some(20) {
            self.frame.counts.d20s += if targets.damage { 2 } else { 1 };
        }
        if self.frame.setting.crit.is_some() && targets.damage && term.selects() {
            self.roll_twice(id, term);
        }
        Kind { d20: self.d20(!targets.damage && term.tally.is_none()), ..modified }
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
        let (has_edge, rolls) = (self.frame.setting.has_edge, self.frame.counts.rolls);
        self.frame.setting.has_edge |= matches!(boost, Boost::Edge(_));
        self.frame.boosted = Some((self.span(id), self.span(body)));
        let Counts { damage, edges, .. } = self.frame.counts;
        let kind =
            if boost == Boost::Critical { self.critical(id, body, want) } else { self.node(body, want) };
        self.frame.setting.has_edge = has_edge;
        if !has_edge {
            self.frame.counts.edges = edges;
        }
        if self.frame.counts.rolls == rolls {
            self.refuse_boost_of_statistic(id, body);
            self.refuse_boost_of_variable(body);
        }
        if boost == Boost::Critical {
            self.refuse_crit_on_fallen_dice(body);
        }
        if boost == Boost::Critical && self.frame.counts.damage == damage && kind.types != Types::NONE {
            self.refuse_crit_without_damage(id);
        }
        // Each side of a contest may have an edge of its own.
        Kind { d20: if has_edge { kind.d20 } else { kind.d20.min(D20::Plain) }, ..kind }
    }
}
