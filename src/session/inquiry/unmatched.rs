//! Texts that a question looks for, but that nothing in it can give.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashSet;

use crate::error::{excerpt, nearest};
use crate::ir::{Global, Modifier, Names, Node, NodeId, Pool, PoolSource, Program, SweepValues, as_field};
use crate::roller::Site;
use crate::value::{BinaryOp, Comparison, Faces, Test, Value};

/// `.blades.action(2) == "crit"` and `count "hearts" draw 5 $cards.standard`
pub(super) fn remark(names: &mut dyn Names, site: &Site<'_>, root: NodeId) -> Option<String> {
    /// Each text is compared with every other, so a long question is passed over.
    const MOST_NODES: usize = 2000;
    let program = site.program;
    let nodes = Some(program.descendants(root)).filter(|nodes| nodes.len() < MOST_NODES)?;
    let (mut targets, mut sought) = (FxHashSet::default(), Vec::new());
    for &id in &nodes {
        let Some((subject, own)) = test_at(program, id) else { continue };
        let bounds = if let Node::Case { lookup, .. } = &program[id] { lookup.bounds() } else { &[] };
        let values = own.iter().filter_map(|&target| program.as_constant(target)).chain(bounds);
        let mut texts =
            values.filter_map(|it| if let Value::Text(text) = it { Some(text) } else { None }).peekable();
        if texts.peek().is_some() && varies(program, subject, &nodes) {
            sought.extend(texts);
        }
        targets.extend(own);
    }
    sought.first()?;
    let supply = Supply::of(names, site, root, &targets);
    let text = sought.into_iter().find(|text| !supply.may_give(text))?;
    let quoted = excerpt(text);
    if let Some((field, _)) = supply.in_fields.iter().find(|(_, own)| own == text) {
        return Some(format!(
            "\"{quoted}\" never matches, since it is only the field `{field}`; read that, as in `(draw LIST).{field}` or `for x in LIST do $x.{field} end`."
        ));
    }
    let meant = nearest(text, supply.offers()).or_else(|| supply.offers().find(|it| it.starts_with(&**text)));
    let help = meant.map(|meant| format!("; \"{}\" is the nearest", excerpt(meant))).unwrap_or_default();
    Some(format!("\"{quoted}\" never matches, since nothing here gives that text{help}."))
}

/// What a node tests for equality, and the nodes that it tests that against.
fn test_at(program: &Program, id: NodeId) -> Option<(NodeId, Vec<NodeId>)> {
    match &program[id] {
        &Node::Chain(left, ref links)
            if let [(BinaryOp::Compare(Comparison::Equal | Comparison::Unequal), right)] = links[..] =>
        {
            Some(if program.as_constant(left).is_some() { (right, vec![left]) } else { (left, vec![right]) })
        }
        Node::Case { subject, .. } => Some((*subject, Vec::new())),
        Node::Pool(Pool { source: PoolSource::Elements(lists), modifiers, tally }) => {
            let test = match &modifiers[..] {
                [Modifier::Keep(test) | Modifier::Drop(test) | Modifier::RerollInPlace(test)] => test,
                _ => tally.as_ref()?.success.as_ref()?,
            };
            let &(Test::Compare(Comparison::Equal, faces) | Test::Among(faces)) = test else { return None };
            let is_list = matches!(program[faces], Node::Pool(Pool { source: PoolSource::Totals(_), .. }));
            Some((*lists.first()?, if is_list { program.children(faces) } else { vec![faces] }))
        }
        _ => None,
    }
}

/// Whether a subject may come from a roll among `nodes`. A setting such as `$weapon` is rightly tested for what it is not.
fn varies(program: &Program, subject: NodeId, nodes: &[NodeId]) -> bool {
    let rolls = |id| {
        program
            .descendants(id)
            .into_iter()
            .any(|id| matches!(program[id], Node::Pool(_) | Node::Call(..) | Node::Deal(..) | Node::For(_)))
    };
    let read: Vec<_> =
        program.descendants(subject).into_iter().flat_map(|id| program.globals_read(id)).collect();
    let slots = program.slots_read(subject);
    rolls(subject)
        || nodes.iter().any(|&id| match &program[id] {
            Node::SetGlobal(name, _, value) => {
                read.contains(&Global::Variable(name.clone())) && rolls(*value)
            }
            Node::SetLocal(slot, value) => slots.contains(slot) && rolls(*value),
            Node::For(each) => each.binding.slots().iter().any(|slot| slots.contains(slot)),
            _ => false,
        })
}

/// Every text that a question has to work with.
#[derive(Default)]
struct Supply {
    texts: BTreeSet<Arc<str>>,
    /// Those in the fields of stored records, each after its field's name.
    in_fields: BTreeSet<(String, Arc<str>)>,
    /// What cards print as, and the names of their fields.
    labels: BTreeSet<Arc<str>>,
    card_fields: FxHashSet<String>,
    fields_read: FxHashSet<String>,
    seen_faces: FxHashSet<usize>,
}

impl Supply {
    fn of(names: &mut dyn Names, site: &Site<'_>, root: NodeId, targets: &FxHashSet<NodeId>) -> Self {
        let (mut supply, mut seen) = (Self::default(), FxHashSet::default());
        site.stack.to_values().iter().chain(site.locals.iter().flatten()).for_each(|value| supply.add(value));
        let sweeps = site
            .program
            .nodes()
            .filter_map(|node| if let Node::Inquiry(it) = node { Some(&it.sweep) } else { None });
        let swept = sweeps
            .flatten()
            .filter_map(|it| if let SweepValues::List(list) = it.values { Some(list) } else { None });
        for start in swept.chain([root]) {
            // The visitor never fails.
            let _ = site.program.walk(start, names, &mut |program, id, names| {
                match &program[id] {
                    Node::Constant(value)
                        if !(Arc::ptr_eq(program, site.program) && targets.contains(&id)) =>
                    {
                        supply.add(value)
                    }
                    Node::Field(_, field) => _ = supply.fields_read.insert(field.key().to_owned()),
                    _ => {}
                }
                for global in
                    program.globals_read(id).into_iter().filter(|global| seen.insert(global.clone()))
                {
                    if let Global::Variable(name) = &global {
                        supply.fields_read.extend(as_field(name).map(|(_, field)| field.key().to_owned()));
                    }
                    names.find(&global).iter().for_each(|value| supply.add(value));
                }
                Ok(())
            });
        }
        let read = supply.in_fields.iter().filter(|(field, _)| supply.fields_read.contains(field));
        supply.texts.extend(read.map(|(_, text)| text.clone()));
        supply
    }

    fn add(&mut self, value: &Value) {
        match value {
            Value::Text(text) => _ = self.texts.insert(text.clone()),
            Value::List(list) => {
                for item in list.items() {
                    self.add(&item.value);
                    // A reroll may bring up any other face.
                    if let Some(faces @ Faces::Custom(custom)) = item.die.as_ref().map(|die| &die.faces)
                        && self.seen_faces.insert(Arc::as_ptr(custom).addr())
                    {
                        (0..faces.written())
                            .for_each(|face| self.add(&faces.get(faces.sides_of(face).start)));
                    }
                }
            }
            Value::Record(record) => {
                self.labels.extend(record.label().map(Arc::from));
                for (field, value) in record.spelled() {
                    self.card_fields.extend(record.label().map(|_| field.key().to_owned()));
                    match value {
                        Value::Text(text) => {
                            _ = self.in_fields.insert((field.key().to_owned(), text.clone()))
                        }
                        other => self.add(other),
                    }
                }
            }
            _ => {}
        }
    }

    /// The texts that may have been meant. Where a card's field is read, its label is unlikely to be one.
    fn offers(&self) -> impl Iterator<Item = &Arc<str>> {
        let cards_are_whole = self.card_fields.is_disjoint(&self.fields_read);
        self.texts.iter().chain(self.labels.iter().filter(move |_| cards_are_whole))
    }

    /// Texts can be joined with each other and with values, so it is enough that each letter and space is in some piece.
    fn may_give(&self, text: &str) -> bool {
        let mut is_given = vec![false; text.len()];
        // The sum of a list of texts has commas between them.
        for piece in self.texts.iter().chain(&self.labels).map(|it| &**it).chain(["true", "false", ", "]) {
            text.match_indices(piece).for_each(|(at, _)| is_given[at..at + piece.len()].fill(true));
        }
        let may_hold_list = text.contains(['[', '{']);
        may_hold_list || text.char_indices().all(|(at, c)| is_given[at] || !(c.is_alphabetic() || c == ' '))
    }
}
