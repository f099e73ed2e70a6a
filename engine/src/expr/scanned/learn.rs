//! What a node takes from scanned rows as a whole.

use super::learner::Learner;
use crate::error::{Error, Located, Result};
use crate::expr::digest::{Digest, Gist};
use crate::expr::functions::{Digested, FACTOR, Inputs, Nature, Role};
use crate::expr::node::{Node, NodeKind};
use crate::syntax::BinaryOp;
use crate::table::{Kind, Rows, Table, Type, Vector};

impl Node {
    /// As [`Node::learn`]. `None` until the learner has the digests that it asks for.
    pub fn learn_by(&self, learner: &mut Learner) -> Result<Option<Node>> {
        if !self.uses_rows() {
            return self.as_fixed().map(Some);
        }
        if self.goes_beyond_its_row() {
            return Err(self.needs_memory(learner));
        }
        let Some(children) = learner.all(&self.children, Node::learn_by)? else {
            return Ok(None);
        };
        let node = Node::new(self.kind.clone(), children, &self.span);
        if !node.uses_rows() {
            return node.as_fixed().map(Some);
        }
        if let Some(list) = node.list_beside_rows() {
            return Err(list.follows_no_rows());
        }
        match node.role() {
            Some(Role::Summary(_) | Role::Learnt { .. }) => node.learn_from_digests(learner),
            _ if node.is_factor_without_levels() => node.with_levels(learner),
            _ if node.learns_spelling() => node.learn_spelling(learner),
            _ => Ok(Some(node)),
        }
    }

    /// As [`Node::learn_by`], for a node that is to give one value for each row.
    pub fn learn_per_row_by(&self, learner: &mut Learner) -> Result<Option<Node>> {
        match self.learn_by(learner)? {
            Some(node) if node.is_fixed_list() => Err(node.follows_no_rows()),
            learnt => Ok(learnt),
        }
    }

    fn learn_spelling(mut self, learner: &mut Learner) -> Result<Option<Node>> {
        let columns = learner.rows.table.without_scan();
        if !self.may_interpret_text(&columns) {
            return self.learn_own(&Rows::all(&columns)).map(Some);
        }
        let first_rows = learner.first_rows()?;
        if self.is_comparison() {
            self.learn_compared_dates(&first_rows)?;
        }
        let Some(children) = learner.all(&self.children, Node::read_as_a_whole)? else {
            return Ok(None);
        };
        self.children = children;
        self.learn_own(&first_rows)?.read_as_a_whole(learner)
    }

    /// The first rows may leave open how numbers or dates are written, so a call that reads text learns
    /// that again from the whole column.
    fn read_as_a_whole(&self, learner: &mut Learner) -> Result<Option<Node>> {
        let mut node = self.clone();
        let Some(&Role::Reading { spelt, learn, read }) = self.role() else {
            return Ok(Some(node));
        };
        let text = &self.children[0];
        if !text.uses_rows() || !learner.specimen(text)?.is_text() {
            return Ok(Some(node));
        }
        let Some(spellings) = learner.digest(text, Gist::Spellings(spelt))? else {
            return Ok(None);
        };
        let mut values = self.settings()?;
        values[0] = spellings.stand_in().values;
        let inputs = Inputs {
            values: &values,
            frequencies: &vec![None; values.len()],
            pair_names: &[],
            height: 0,
            observations: 0.0,
        };
        // This refuses whatever the loaded column is refused for.
        read(&inputs, None).at(&self.span)?;
        if let NodeKind::Call(call) = &mut node.kind {
            call.learnt = Some(learn(&inputs).at(&self.span)?);
        }
        Ok(Some(node))
    }

    /// Whether this very node may take a column's text for numbers, dates or a category's levels.
    fn may_interpret_text(&self, table: &Table) -> bool {
        let specimens = self.children.iter().map(|child| child.specimen(table));
        let Ok(specimens) = specimens.collect::<Result<Vec<_>>>() else {
            return true;
        };
        let mut operands = self.children.iter().zip(&specimens);
        let has_text = operands.any(|(child, specimen)| child.uses_rows() && specimen.is_text());
        let gives_meaning = |specimen: &Vector| {
            let is_order = specimen.column_type() == Type::Category && self.goes_by_order();
            is_order || specimen.kind == Kind::Date
        };
        let reads = matches!(self.role(), Some(Role::Reading { .. }));
        has_text && (reads || specimens.iter().any(gives_meaning))
    }

    fn as_fixed(&self) -> Result<Node> {
        Ok(Node::constant(self.evaluate_without_rows()?, &self.span))
    }

    /// Whether this very node needs other rows, in a way that no digest serves.
    pub(in crate::expr) fn goes_beyond_its_row(&self) -> bool {
        match (&self.kind, self.function()) {
            (NodeKind::List, _) => self.children.iter().any(Node::is_per_row),
            (NodeKind::Binary(BinaryOp::In), _) => self.children[1].is_per_row(),
            (_, Some(function)) => {
                let is_digested = !matches!(function.digested, Digested::Never);
                let has_rows = self.nature() == Nature::RowNumber
                    || self.children.iter().any(Node::is_per_row);
                let mut operands = self.children.iter().enumerate();
                match function.role {
                    Role::Ordered(_) => has_rows,
                    Role::Summary(_) | Role::Learnt { .. } if !is_digested => has_rows,
                    _ => operands.any(|(at, child)| !function.takes_rows(at) && child.is_per_row()),
                }
            }
            _ => false,
        }
    }

    pub(in crate::expr) fn needs_memory(&self, learner: &Learner) -> Error {
        let table = &learner.rows.table;
        table.not_in_memory(self.span.text()).at(&self.span)
    }

    fn is_fixed_list(&self) -> bool {
        matches!(&self.kind, NodeKind::Constant(values) if values.len() != 1)
    }

    /// A list among operands that go row by row. A batch of just its length would take it for a column.
    pub(in crate::expr) fn list_beside_rows(&self) -> Option<&Node> {
        let goes_by_row = |at: usize| match (&self.kind, self.function()) {
            (NodeKind::Binary(BinaryOp::In), _) => at == 0,
            (_, Some(function)) if matches!(function.role, Role::Summary(_)) => false,
            (_, Some(function)) => function.takes_rows(at),
            _ => true,
        };
        // An argument that was left out is an empty list, with the place of the whole call.
        let is_typed = |child: &Node| child.span.range != self.span.range;
        let mut operands = self.children.iter().enumerate();
        let found =
            operands.find(|(at, it)| goes_by_row(*at) && it.is_fixed_list() && is_typed(it));
        found.map(|(_, list)| list)
    }

    pub(in crate::expr) fn follows_no_rows(&self) -> Error {
        error!("{} is a list, and a list cannot follow the rows of a scanned table",
            self.span.text(); "use a column, or a single value")
        .at(&self.span)
    }

    fn is_factor_without_levels(&self) -> bool {
        let is_absent = |it: &Node| matches!(&it.kind, NodeKind::Constant(it) if it.is_empty());
        self.function()
            .is_some_and(|function| function.signature.name == FACTOR.signature.name)
            && self.children[1..].iter().all(is_absent)
    }

    /// Each batch would otherwise make a category of its own values alone.
    fn with_levels(mut self, learner: &mut Learner) -> Result<Option<Node>> {
        let Some(tally) = learner.digest(&self.children[0], Gist::Tally)? else {
            return Ok(None);
        };
        let values = tally.stand_in().values;
        let category = match values.column_type() {
            Type::Category => values,
            _ => values.to_categories(),
        };
        let levels = Vector::texts(category.levels().unwrap_or_default());
        self.children[1] = Node::constant(levels, &self.span);
        Ok(Some(self))
    }

    /// The gist that this call, which summarises or learns, needs of its operands that use the rows.
    /// `None` if its settings leave nothing to learn. Its operands have learnt.
    pub fn gist(&self) -> Result<Option<Gist>> {
        Ok(match self.function().map(|function| function.digested) {
            Some(Digested::Sums(_)) => Some(Gist::Sums),
            Some(Digested::FiniteSums(_)) => Some(Gist::FiniteSums),
            Some(Digested::StandIn(gist_for)) => gist_for(&self.settings()?),
            Some(Digested::Never) | None => None,
        })
    }

    /// The operands' values, which are empty for those that use the rows.
    fn settings(&self) -> Result<Vec<Vector>> {
        let setting = |child: &Node| match child.uses_rows() {
            true => Ok(Vector::numbers([])),
            false => child.evaluate_without_rows(),
        };
        self.children.iter().map(setting).collect()
    }

    /// What this call needs a digest of: its operands that use the rows, or for `n()` a constant.
    pub fn digested_operands(&self) -> Vec<Node> {
        if self.children.is_empty() {
            return vec![Node::constant(Vector::number(1.0), &self.span)];
        }
        let operands = self.children.iter().filter(|child| child.uses_rows());
        operands.cloned().collect()
    }

    /// The summary that this call gives, or what it learns, from a digest of each of
    /// [`Node::digested_operands`]; from none if it has no [`Node::gist`].
    pub fn result_of_digests(&self, digests: &[&Digest]) -> Result<Vector> {
        let function = self.function().expect("it is a call");
        if let Digested::Sums(result) | Digested::FiniteSums(result) = function.digested {
            return result(digests[0].amounts()).at(&self.span);
        }
        let stand_ins: Vec<_> = digests.iter().map(|digest| digest.stand_in()).collect();
        let observations = stand_ins.first().map_or(0.0, |it| it.observations());
        let mut values = self.settings()?;
        let mut frequencies = vec![None; values.len()];
        let places = (0..values.len()).filter(|&at| self.children[at].uses_rows());
        for (at, stand_in) in places.zip(stand_ins) {
            values[at] = stand_in.values;
            frequencies[at] = Some(stand_in.frequencies);
        }
        let inputs = Inputs {
            values: &values,
            frequencies: &frequencies,
            pair_names: &[],
            height: 0,
            observations,
        };
        match function.role {
            Role::Summary(run) | Role::Learnt { learn: run, .. } => run(&inputs).at(&self.span),
            _ => unreachable!("only summaries and functions that learn are digested"),
        }
    }

    fn learn_from_digests(mut self, learner: &mut Learner) -> Result<Option<Node>> {
        let result = match self.gist()? {
            Some(gist) => match learner.digests(&self.digested_operands(), gist)? {
                Some(digests) => self.result_of_digests(&digests)?,
                None => return Ok(None),
            },
            None => self.result_of_digests(&[])?,
        };
        if let Some(Role::Summary(_)) = self.role() {
            return Ok(Some(Node::constant(result, &self.span)));
        }
        if let NodeKind::Call(call) = &mut self.kind {
            call.learnt = Some(result);
        }
        Ok(Some(self))
    }
}
