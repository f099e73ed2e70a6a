//! Uses of columns that a formula's parts make wrong: a lag that runs from one unit into the next,
//! and a function of an instrumented column that is taken as exogenous.

use super::bound::Formula;
use super::terms::Term;
use crate::error::Result;
use crate::expr::{Nature, Node, NodeKind};
use std::cmp::Reverse;
use std::collections::BTreeSet;

impl Formula {
    /// A grouping's own keys may go by the order of the whole table.
    pub(super) fn require_lags_within_units(&self) -> Result<()> {
        let parts = &self.parts;
        let random = parts.random.iter().map(|term| &term.grouping);
        let mut groupings = parts.absorbed.iter().chain(random);
        let Some(unit) = groupings.next().map(|it| &it.keys[0].typed) else {
            return Ok(());
        };
        let time = parts.absorbed.get(1).and_then(|it| it.keys.last());
        let time = time.map_or("time", |it| &it.typed);
        let instruments = parts.instruments.iter().map(|it| &*it.excluded);
        let inner = instruments.chain(parts.random.iter().map(|term| &term.effects));
        let own = (self.response.iter().chain(&self.variables)).chain(&self.offsets);
        let variables = own.chain(inner.flat_map(|formula| &formula.variables));
        let mut inputs = variables.flat_map(|variable| &variable.inputs);
        let Some(node) = inputs.find_map(across_units) else {
            return Ok(());
        };
        let NodeKind::Call(call) = &node.kind else {
            return Ok(());
        };
        let (label, name) = (&call.label, call.function.signature.name);
        let columns = node.columns();
        let column = columns.first().and_then(|it| it.column_name());
        let fix = match call.function.unit_operand {
            Some(_) => format!(
                "give the unit and the time, as in {name}({}, by={unit}, time={time})",
                column.unwrap_or("x")
            ),
            None => format!("work it out within units first: derive v = {label}, by={unit}"),
        };
        let error = error!("{label} would run from one unit's rows into the next one's";
            "{fix}; if the rows are one series, derive it as a column first");
        Err(error.at(&node.span))
    }

    /// An instrumented term needs a column that nothing exogenous uses. It may share the others, as
    /// `log(price / cpi)` does with `log(income / cpi)`. The first `exogenous` terms are the
    /// formula's own, and the rest are instrumented by `excluded`.
    pub(super) fn require_endogenous_apart(&self, exogenous: usize, excluded: &Self) -> Result<()> {
        let (own, instrumented) = self.terms.split_at(exogenous);
        let own = own.iter().map(|term| (self, term));
        let outside = own.chain(excluded.terms.iter().map(|term| (excluded, term)));
        let outside =
            Vec::from_iter(outside.map(|(of, term)| (of, term, of.current_columns(term))));
        let used = BTreeSet::from_iter(outside.iter().flat_map(|it| it.2.iter().copied()));
        for inner in instrumented {
            let columns = self.current_columns(inner);
            if columns.is_empty() || !columns.is_subset(&used) {
                continue;
            }
            let nearness = |it: &BTreeSet<&str>| {
                let shared = it.iter().filter(|name| columns.contains(*name)).count();
                (shared, Reverse(it.len()))
            };
            let Some(&(of, term, _)) = outside.iter().max_by_key(|it| nearness(&it.2)) else {
                continue;
            };
            let (name, outer) = (self.term_as_typed(inner), of.term_as_typed(term));
            let error = match std::ptr::eq(of, self) {
                true => error!("{name} is instrumented, so {outer} must be too";
                    "move it into the bracket, with the same function of an instrument"),
                false => error!("{name} cannot be its own instrument, as it is in {outer}";
                    "remove {outer} from the instruments; a lag can be one"),
            };
            return Err(error.at(&of.variables[term[0]].span));
        }
        Ok(())
    }

    /// Those whose value in the same row the term depends on.
    fn current_columns(&self, term: &Term) -> BTreeSet<&str> {
        let mut columns = BTreeSet::new();
        for input in term.iter().flat_map(|&it| &self.variables[it].inputs) {
            add_current_columns(input, &mut columns);
        }
        columns
    }
}

fn add_current_columns<'a>(node: &'a Node, columns: &mut BTreeSet<&'a str>) {
    columns.extend(node.column_name());
    let function = node.function();
    if function.is_some_and(|it| it.signature.name == "lag") {
        return;
    }
    let first_key = function.and_then(|it| it.unit_operand);
    for child in node.children.iter().take(first_key.unwrap_or(usize::MAX)) {
        add_current_columns(child, columns);
    }
}

/// A call that takes values from other rows, and has no `by=`.
fn across_units(node: &Node) -> Option<&Node> {
    let unit = node
        .function()
        .and_then(|it| node.children.get(it.unit_operand?));
    let uses_other_rows = node.is_ordered() && node.nature() != Nature::RowNumber;
    if uses_other_rows && !unit.is_some_and(Node::uses_rows) {
        return Some(node);
    }
    node.children.iter().find_map(across_units)
}
