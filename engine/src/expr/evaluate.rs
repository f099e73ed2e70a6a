//! A node's values on some rows of a table.

use super::functions::{Inputs, Nature, Role, indexed_frequencies};
use super::node::{FunctionCall, Node, NodeKind};
use super::operators;
use crate::error::{Error, Located, Result};
use crate::numeric::columns::Picks;
use crate::pulse::Pulse;
use crate::syntax::BinaryOp;
use crate::table::{Rows, Table, Vector};

/// The values of a node's children.
#[derive(Default)]
pub(super) struct Operands {
    values: Vec<Vector>,
    /// As [`Inputs::frequencies`].
    frequencies: Vec<Option<Vec<f64>>>,
    /// As [`Inputs::observations`].
    observations: f64,
}

impl Operands {
    /// For rows that are one observation each.
    pub(super) fn new(values: Vec<Vector>, row_count: usize) -> Self {
        Self {
            values,
            frequencies: Vec::new(),
            observations: row_count as f64,
        }
    }
}

/// A node's values, and how many observations each stands for, if not one.
struct Counted {
    values: Vector,
    frequencies: Option<Vec<f64>>,
}

impl Node {
    /// Summaries and the like are those of the table that the rows' frequencies stand for.
    pub fn evaluate(&self, rows: &Rows) -> Result<Vector> {
        if rows.is_scanned() && self.uses_rows() {
            return Err(rows.table.not_in_memory(self.span.text()).at(&self.span));
        }
        if rows.frequencies().is_some() && self.is_stateful() {
            return Ok(self.evaluate_counted(rows)?.values);
        }
        self.evaluate_at(&rows.table, &rows.picks())
    }

    /// For a node that uses no column.
    pub fn evaluate_without_rows(&self) -> Result<Vector> {
        self.evaluate(&Rows::all(&Table::empty(0)))
    }

    /// One value for each row.
    pub fn per_row(&self, rows: &Rows) -> Result<Vector> {
        rows.require_in_memory().at(&self.span)?;
        self.evaluate(rows)?.stretched(rows.len()).at(&self.span)
    }

    /// Its value in the table's first row, which shows its kind without gathering a whole column.
    pub fn first_value(&self, table: &Table) -> Result<Vector> {
        self.evaluate_at(table, &Picks::Range(0..table.height().min(1)))
    }

    pub fn evaluate_at(&self, table: &Table, picks: &Picks) -> Result<Vector> {
        if let Some(column) = self.whole_column(table)? {
            return Ok(column.pick(picks));
        }
        if !self.is_ordered() {
            return self.evaluate_from_children(table, picks);
        }
        let all = self.evaluate_from_children(table, &Picks::Range(0..table.height()))?;
        if all.len() == table.height() {
            Ok(all.pick(picks))
        } else {
            Ok(all)
        }
    }

    /// Its values for the whole of `table`, if it is a column.
    pub(super) fn whole_column(&self, table: &Table) -> Result<Option<Vector>> {
        match &self.kind {
            NodeKind::Hidden {
                table: origin,
                values,
                ..
            } if origin.is(table) => Ok(Some(values.clone())),
            NodeKind::Hidden { name, .. } if table.resolve(name).is_none() => {
                Err(list_of_other_rows(name, table).at(&self.span))
            }
            NodeKind::Hidden { name, .. } | NodeKind::Column(name) => {
                table.require(name).map(Some).at(&self.span)
            }
            _ => Ok(None),
        }
    }

    /// Whether a column that it uses, or a list that follows the rows, is a model's output.
    pub fn uses_model_output(&self, table: &Table) -> bool {
        self.any(
            &|node| matches!(node.whole_column(table), Ok(Some(column)) if column.is_model_output),
        )
    }

    fn evaluate_from_children(&self, table: &Table, picks: &Picks) -> Result<Vector> {
        let mut values = Vec::with_capacity(self.children.len());
        for child in &self.children {
            values.push(child.evaluate_at(table, picks)?);
        }
        self.combine(&self.inputs(&Operands::new(values, picks.len()), table.height()))
    }

    fn evaluate_counted(&self, rows: &Rows) -> Result<Counted> {
        if self.column_name().is_some() || self.is_ordered() {
            let values = self.evaluate_at(&rows.table, &rows.picks())?;
            let is_per_row = values.len() == rows.len() && self.is_per_row();
            let frequencies = rows.frequencies().filter(|_| is_per_row);
            return Ok(Counted {
                values,
                frequencies: frequencies.map(<[f64]>::to_vec),
            });
        }
        let operands = self.operands(rows)?;
        let inputs = self.inputs(&operands, rows.table.height());
        let values = self.combine(&inputs)?;
        let frequencies = self.result_frequencies(&inputs, values.len())?;
        Ok(Counted {
            values,
            frequencies,
        })
    }

    pub(super) fn operands(&self, rows: &Rows) -> Result<Operands> {
        let mut operands = Operands::default();
        if self.nature() == Nature::RowNumber {
            operands.observations = rows.observations();
        }
        for child in &self.children {
            if rows.frequencies().is_none() {
                operands.values.push(child.evaluate(rows)?);
                continue;
            }
            let counted = child.evaluate_counted(rows)?;
            operands.values.push(counted.values);
            operands.frequencies.push(counted.frequencies);
        }
        Ok(operands)
    }

    pub(super) fn inputs<'a>(&'a self, operands: &'a Operands, height: usize) -> Inputs<'a> {
        let pair_names = match &self.kind {
            NodeKind::Call(call) => &call.pair_names[..],
            _ => &[],
        };
        Inputs {
            values: &operands.values,
            frequencies: &operands.frequencies,
            pair_names,
            height,
            observations: operands.observations,
        }
    }

    /// The frequencies of the `length` values that this node makes of `inputs`.
    fn result_frequencies(&self, inputs: &Inputs, length: usize) -> Result<Option<Vec<f64>>> {
        let elementwise = match (&self.kind, self.role()) {
            (NodeKind::List, _) => return Ok(inputs.concatenated_frequencies()),
            _ if self.is_index() => return indexed_frequencies(inputs),
            (_, Some(Role::Summary(_))) => return Ok(None),
            (NodeKind::Binary(BinaryOp::In), _) | (_, Some(Role::Learnt { .. })) => {
                &inputs.frequencies[..1]
            }
            _ => inputs.frequencies,
        };
        let mut candidates = elementwise.iter().flatten();
        Ok(candidates.find(|counts| counts.len() == length).cloned())
    }

    pub(super) fn combine(&self, inputs: &Inputs) -> Result<Vector> {
        let operands = inputs.values;
        let result = match &self.kind {
            NodeKind::Constant(value) => Ok(value.clone()),
            NodeKind::Unary(op) => operators::unary(*op, &operands[0]),
            NodeKind::Binary(op) => operators::binary(*op, &operands[0], &operands[1]),
            NodeKind::Call(call) => call.run(inputs),
            NodeKind::List => Vector::concat(operands),
            NodeKind::Column(_) | NodeKind::Hidden { .. } => unreachable!("columns are looked up"),
        };
        let result = result.at(&self.span)?;
        Pulse::default().steps(result.len());
        let is_model_output = self.passes_on_model_output(&result, operands);
        Ok(result.model_output(is_model_output))
    }

    /// A single value or a summary says too little of any one row's response to keep the mark.
    fn passes_on_model_output(&self, result: &Vector, operands: &[Vector]) -> bool {
        let is_summary = matches!(self.role(), Some(Role::Summary(_))) && !self.is_index();
        if result.is_scalar || is_summary {
            return false;
        }
        result.is_model_output || operands.iter().any(|operand| operand.is_model_output)
    }
}

fn list_of_other_rows(name: &str, table: &Table) -> Error {
    error!("{} has no column {name}, which was a list with a value for each row of another table",
        table.name;
        "a list cannot follow its rows into other tables, as a column does: write \
         derive v = {name} first, and fit with v")
}

impl FunctionCall {
    fn run(&self, inputs: &Inputs) -> Result<Vector> {
        match &self.function.role {
            Role::Maths(function) => operators::map_numbers(&inputs.values[0], function),
            Role::Each(run) | Role::Summary(run) | Role::Ordered(run) => run(inputs),
            Role::Reading { read, .. } => read(inputs, self.learnt.as_ref()),
            Role::Learnt { learn, apply } => match (&self.learnt, self.function.direct) {
                (Some(learnt), _) => apply(inputs, learnt),
                (None, Some(direct)) => direct(inputs),
                (None, None) => apply(inputs, &learn(inputs)?),
            },
        }
    }
}
