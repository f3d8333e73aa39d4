//! `roll`, and what may end a roll: `adv`, `dis`, `crit`, `given` and a comment.

use super::Lowering;
use crate::error::{Code, Error, Result, excerpt};
use crate::ir::{self, Audience, Node, NodeId, Piece, Pool, PoolSource};
use crate::limits::Limits;
use crate::source::Span;
use crate::syntax::shell::embedded::Embedded;
use crate::syntax::shell::token::Token;
use crate::syntax::shell::trailing;
use crate::syntax::shell::tree::{Boost, Id, Syntax};
use crate::value::End;

impl Lowering<'_> {
    /// `id` as `roll` prints it.
    pub(in crate::syntax::shell) fn rolled(&mut self, id: Id) -> Result<NodeId> {
        self.rolled_in(id, id)
    }

    /// The same for a part of `whole`, whose comment it takes.
    fn rolled_in(&mut self, id: Id, whole: Id) -> Result<NodeId> {
        if let Some(inner) = self.inline_roll(id) {
            return self.nested(id, |this| this.rolled(inner));
        }
        match &self.tree[id] {
            &Syntax::Roll(inner) => self.with_trailing_words(id, |this| this.rolled_in(inner, whole)),
            &Syntax::Rerun(inner) => self.nested(id, |this| this.rolled_in(inner, whole)),
            Syntax::Rolls(rolls) => self.with_trailing_words(id, |this| {
                this.doubt_edge_as_roll(rolls);
                let rolls = rolls.iter().map(|&roll| this.one_of_several(roll)).collect::<Result<_>>()?;
                Ok(this.add(Node::Pool(Pool::of(PoolSource::Totals(rolls))), id))
            }),
            Syntax::Boosted(inner, boosts) => self.boosted(id, boosts, |this| this.rolled_in(*inner, whole)),
            &Syntax::Conditioned(value, condition) => {
                self.conditioned(id, condition, |this| this.rolled_in(value, whole))
            }
            Syntax::Equation(span) => {
                let equation = self.equation(*span)?;
                let comment = self.comment(whole);
                self.builder.extend_layout(equation, comment);
                Ok(equation)
            }
            &Syntax::Embedded(notation, span) => {
                let (source, limits) = (self.source, self.options.limits);
                self.nested(id, |lowering| (notation.read)(&mut Embedded { source, span, limits, lowering }))
            }
            Syntax::Call(..) => self.call_and_value(id, whole, Audience::UnlessPrinted),
            Syntax::Repeat(..) | Syntax::For(_) | Syntax::Check(_) | Syntax::Run(_) => self.control(id),
            _ if self.is_message(id) => Err(self
                .blame(id, Error::new(Code::NotARoll, "a text is not a roll").with_help("leave out `roll`"))),
            _ if self.options.limits == Limits::Chat && !self.has_dice(id) => {
                Err(self.blame(id, Error::new(Code::NotARoll, "under the chat limits a roll needs dice")))
            }
            _ => self.working(id, whole),
        }
    }

    /// The X of `[[X]]`.
    pub(super) fn inline_roll(&self, id: Id) -> Option<Id> {
        let only = |id| match &self.tree[id] {
            Syntax::List(entries) if entries.len() == 1 => entries[0].single(),
            _ => None,
        };
        only(id).and_then(only)
    }

    fn one_of_several(&mut self, roll: Id) -> Result<NodeId> {
        if self.has_dice(roll) {
            return self.rolled(roll);
        }
        let text = self.text_of(roll);
        let text = excerpt(&text);
        let error = Error::new(Code::NotARoll, format!("`{text}` follows a roll, but holds no dice"));
        Err(self.blame(roll, error.with_help(format!("write `+ {text}` to add it"))))
    }

    /// A call that prints for itself, then its value and working for `audience`.
    pub(super) fn call_and_value(&mut self, id: Id, whole: Id, audience: Audience) -> Result<NodeId> {
        let call = self.control(id)?;
        let (call, mut working) = self.laid_out(|this| Ok(this.shown_as_call(call, id)))?;
        working.extend([Piece::plain(" = "), Piece::ResultTotal]);
        let mut layout = vec![Piece::IfRolled(working, vec![Piece::Result])];
        layout.extend(self.comment(whole));
        Ok(self.print(call, audience, layout, id))
    }

    pub(super) fn boosted(
        &mut self,
        id: Id,
        boosts: &[Boost],
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let node = self.nested(id, lower)?;
        Ok(self.with_boosts(node, boosts, id))
    }

    pub(super) fn with_boosts(&mut self, mut node: NodeId, boosts: &[Boost], id: Id) -> NodeId {
        let kinds = [Boost::Edge(End::Highest), Boost::Edge(End::Lowest), Boost::Critical];
        for kind in kinds.into_iter().filter(|kind| boosts.contains(kind)) {
            let edge = if let Boost::Edge(kept) = kind { Some(kept) } else { None };
            node = self.add(Node::Boosted(ir::Boost { edge, is_critical: edge.is_none() }, node), id);
        }
        node
    }

    /// `X given C`, in which the condition finds X on top of the stack.
    pub(super) fn conditioned(
        &mut self,
        id: Id,
        condition: Id,
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        self.refuse_unrelated_condition(condition)?;
        self.refuse_result_as_dice(id)?;
        self.nested(id, |this| {
            this.attempt(|this| {
                let value = lower(this)?;
                let (slot, bind) = this.temporary(value);
                let [pushed, result] = [(); 2].map(|()| this.add(Node::Local(slot), id));
                let test = vec![this.add(Node::Push(pushed), id), this.value(condition)?];
                let test = this.add(Node::Sequence(test), condition);
                let test = this.add(Node::Operand(test), condition);
                let steps = vec![bind, this.add(Node::Given(test), condition), result];
                this.scope.has_given = true;
                Ok(this.add(Node::Sequence(steps), id))
            })
        })
    }

    /// Lowers a `roll`. The bare words at its end may be a statistic, a comment, or one and then the other.
    pub(super) fn with_trailing_words(
        &mut self,
        id: Id,
        lower: impl FnOnce(&mut Self) -> Result<NodeId>,
    ) -> Result<NodeId> {
        let mut boosts = Vec::new();
        if let Some(last) = self.parsed.tokens_in(self.tree.span(id)).last()
            && last.token == Token::Statistic
            && let Some(statistic) = self.statistic_at_start(last.span).filter(|it| *it != last.span)
        {
            let rest = self.text(Span::new(statistic.end(), last.span.end()));
            let is_critical = rest.trim().eq_ignore_ascii_case("crit");
            if is_critical || trailing::objection(rest.trim()).is_none() {
                self.statistic_within = Some((last.span, statistic));
                boosts.extend(is_critical.then_some(Boost::Critical));
            }
        }
        if let Some(words) = self.trailing_words(id).filter(|_| boosts.is_empty()) {
            self.refuse_statistic(words)?;
        }
        self.boosted(id, &boosts, lower)
    }

    /// The longest run of whole words that starts `words` and names a statistic.
    pub(super) fn statistic_at_start(&self, words: Span) -> Option<Span> {
        /// No name has more, and each try is a look-up.
        const MOST_WORDS: usize = 12;
        let is_statistic = self.is_statistic?;
        let text = self.source.slice(words);
        let ends = text.match_indices(char::is_whitespace).map(|(end, _)| end).chain([text.len()]);
        let ends = ends.filter(|&end| !text[..end].ends_with(char::is_whitespace)).take(MOST_WORDS);
        ends.map(|end| Span::new(words.start(), words.start() + end))
            .filter(|&it| is_statistic(&self.text(it)))
            .last()
    }

    /// The words after a roll that are its comment without a `#`.
    fn trailing_words(&self, id: Id) -> Option<Span> {
        let span = self.tree.span(id);
        let after = self.parsed.comment_after(span, self.source).filter(|it| !it.has_hash).map(|it| it.span);
        match self.statistic_within.filter(|(words, _)| words.end() == span.end()) {
            Some((words, statistic)) => {
                let rest = self.source.slice(Span::new(statistic.end(), words.end())).trim_start();
                let own = Span::new(words.end() - rest.len(), words.end());
                (!rest.eq_ignore_ascii_case("crit")).then(|| own.to(after.unwrap_or(own)))
            }
            None => after,
        }
    }

    /// As a comment, the `strength` of `r 1d20+2 strength` would quietly add nothing.
    fn refuse_statistic(&self, words: Span) -> Result<()> {
        let text = self.source.slice(words);
        let is_joiner = |word: &str| ["with", "using"].iter().any(|it| it.eq_ignore_ascii_case(word));
        let rest = text
            .split_once(' ')
            .filter(|(first, _)| is_joiner(first))
            .map_or(text, |(_, rest)| rest.trim_start());
        let Some(statistic) = self.statistic_at_start(Span::new(words.end() - rest.len(), words.end()))
        else {
            return Ok(());
        };
        let name = self.text(statistic);
        let error =
            Error::new(Code::Ambiguous, format!("`{name}` is a statistic, so it is not taken for a comment"));
        Err(error
            .with_help(format!("write `+ {name}` to add it, or `for {name}` to say what the roll is for"))
            .at(self.source, statistic))
    }

    pub(super) fn comment(&self, id: Id) -> Option<Piece> {
        let words = self.trailing_words(id);
        let hashed = self
            .parsed
            .comment_after(words.unwrap_or(self.tree.span(id)), self.source)
            .filter(|it| it.has_hash);
        let parts = words.map(|words| self.source.slice(words)).into_iter().chain(hashed.map(|it| it.text));
        Some(parts.collect::<Vec<_>>().join(" # ")).filter(|text| !text.is_empty()).map(Piece::Comment)
    }
}
