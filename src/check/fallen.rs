//! A group is those of it who stand. Code that looks in it for the fallen, or counts on their places, misses them.

use super::comparison::Tested;
use super::kind::Kind;
use super::origin::Origin;
use super::{Checker, refusal};
use crate::ir::{Global, Node, NodeId, Slot};
use crate::name::Name;
use crate::tracker::initiative::HIT_POINTS;
use crate::value::{Comparison, Test};

impl Checker<'_> {
    /// `for who in $goblin do $who.hp <= 0 end`, where the `body` changes nobody.
    pub(super) fn refuse_loop_for_fallen(
        &mut self,
        (list, kind): (NodeId, &Kind),
        member: Slot,
        body: NodeId,
    ) {
        let Origin::Group(group) = &kind.origin else { return };
        let program = self.frame.program.clone();

        let finds_fallen = |part| {
            let Some(&Tested { subject, comparison, target, .. }) = self.frame.tests.get(&part) else {
                return false;
            };
            matches!(&program[self.bare(subject)], Node::Field(who, field) if self.slot_read_by(*who) == Some(member) && is_hit_points(field))
                && self.is_test_for_fallen(comparison, target)
        };
        if program.descendants(body).into_iter().any(finds_fallen) {
            self.refuse_for_fallen(list, group);
        }
    }

    /// `count 0 $goblin.hp`
    pub(super) fn refuse_count_of_fallen(&mut self, (list, kind): (NodeId, &Kind), test: &Test<NodeId>) {
        if let (Origin::Group(group), &Test::Compare(comparison, target)) = (&kind.origin, test)
            && self.reads_hit_points(list)
            && self.is_test_for_fallen(comparison, target)
        {
            self.refuse_for_fallen(list, group);
        }
    }

    /// `for i in 1..2 do $goblin[$i].hp -= 5 end`, whose second pass skips one if the first has fallen.
    pub(super) fn refuse_place_among_fallen(&mut self, element: NodeId, changed: &Name) {
        let Node::Element(list, position) = self.frame.program[element] else { return };
        if self.is_loop_variable(position)
            && is_hit_points(changed)
            && let Some(Origin::Group(group)) = self.kind_read_by(list).map(|it| it.origin)
        {
            self.refuse_for_fallen(list, &group);
        }
    }

    fn reads_hit_points(&self, id: NodeId) -> bool {
        match self.bare_node(id) {
            Node::Global(Global::Variable(name)) | Node::Field(_, name) => is_hit_points(name),
            &Node::Through(_, read) => self.reads_hit_points(read),
            _ => false,
        }
    }

    fn is_test_for_fallen(&self, comparison: Comparison, target: NodeId) -> bool {
        matches!(
            (comparison, self.whole_literal(target)),
            (Comparison::Equal | Comparison::AtMost, Some(0)) | (Comparison::Less, Some(1))
        )
    }

    fn refuse_for_fallen(&mut self, list: NodeId, group: &Name) {
        // A procedure for any list of creatures is right to look for the fallen, unless it has felled some itself.
        let is_named = matches!(self.bare_node(list), Node::Global(Global::Variable(_)));
        let has_changes = self.frame.counts.changes > 0;
        if (is_named || has_changes) && self.members(group).iter().any(|it| it.hit_points.is_some()) {
            self.refuse(list, |this| {
                let name = this.text(list).split('.').next().unwrap_or_default();
                refusal(format!("`{name}` is those who stand, so it loses each one who falls")).with_help(
                    format!("keep them all with `let all = {name}` before they are hurt, and use `all` here"),
                )
            });
        }
    }
}

fn is_hit_points(name: &Name) -> bool {
    name.key().rsplit('.').next() == Some(HIT_POINTS)
}
