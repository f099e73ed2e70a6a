//! A node's values within groups of rows. Each node is evaluated once for all the groups where it
//! can be, and otherwise once for each.

use super::evaluate::Operands;
use super::functions::{Nature, Role};
use super::grouping::Grouping;
use super::node::{Node, NodeKind};
use crate::context::{Context, require_length};
use crate::error::{Located, Result};
use crate::numeric::columns::Picks;
use crate::syntax::BinaryOp;
use crate::table::{Kind, Table, Vector};
use std::sync::Arc;

/// What a node gives in all the groups.
enum Values {
    /// The same for every group.
    Shared(Vector),
    /// A single value for each group.
    PerGroup(Vector),
    /// A value for each row, in the table's order.
    PerRow(Vector),
    /// A vector of any length and type for each group.
    Separate(Vec<Vector>),
}

impl Grouping {
    fn value_in(&self, values: &Values, group: usize) -> Vector {
        match values {
            Values::Shared(value) => value.clone(),
            Values::PerGroup(values) => values.element(group).without_spare_text(),
            Values::PerRow(column) => self.part(column, group),
            Values::Separate(parts) => parts[group].clone(),
        }
    }

    fn spread_over_rows(&self, per_group: &Vector) -> Vector {
        per_group.pick(&Picks::List(&self.groups.of_row))
    }
}

/// For the result of a summary that errors call `name`.
pub fn require_one_value(name: &str, result: &Vector) -> Result<()> {
    if result.len() != 1 {
        refuse!("{name} gives {}, not one value", result.description();
            "reduce it with mean(), sum(), max() or the like");
    }
    Ok(())
}

impl Node {
    /// One value for each row, each from its own group alone.
    pub fn per_row_within(
        &self,
        grouping: &Grouping,
        table: &Table,
        context: &Context,
    ) -> Result<Vector> {
        let evaluator = Evaluator {
            grouping,
            table,
            context,
        };
        let column = match evaluator.evaluate(self)? {
            Values::PerRow(column) => Ok(column),
            Values::PerGroup(values) => Ok(grouping.spread_over_rows(&values)),
            Values::Shared(value) if value.len() == 1 => value.stretched(table.height()),
            other => evaluator
                .checked(&other, fit_rows)
                .and_then(|parts| grouping.join_columns(&parts)),
        };
        column.at(&self.span)
    }

    /// One value for each group. `name` is what errors call it.
    pub fn per_group(
        &self,
        name: &str,
        grouping: &Grouping,
        table: &Table,
        context: &Context,
    ) -> Result<Vector> {
        let evaluator = Evaluator {
            grouping,
            table,
            context,
        };
        let is_single = |part: &Vector, _| require_one_value(name, part);
        let summaries = match evaluator.evaluate(self)? {
            Values::PerGroup(values) => Ok(values),
            Values::Shared(value) if value.len() == 1 => value.stretched(grouping.groups.count()),
            other => evaluator
                .checked(&other, is_single)
                .and_then(|parts| grouping.concat(&parts)),
        };
        summaries.at(&self.span)
    }

    /// For a node that was bound to the table of one group: a list with a value for each row of the
    /// whole table keeps the group's alone, unless it is the group's already.
    pub fn narrowed_to(
        &self,
        grouping: &Grouping,
        group: usize,
        is_of_group: &impl Fn(&Vector) -> bool,
    ) -> Node {
        if let NodeKind::Constant(list) = &self.kind
            && !list.is_scalar
            && list.len() == grouping.groups.of_row.len()
            && !is_of_group(list)
        {
            return Node::constant(grouping.part(list, group), &self.span);
        }
        let narrowed = |(operand, child): (usize, &Node)| {
            if self.takes_rows(operand) {
                child.narrowed_to(grouping, group, is_of_group)
            } else {
                child.clone()
            }
        };
        let children = self.children.iter().enumerate().map(narrowed).collect();
        Node::new(self.kind.clone(), children, &self.span)
    }

    fn takes_rows(&self, operand: usize) -> bool {
        match &self.kind {
            NodeKind::Call(call) => call.function.takes_rows(operand),
            NodeKind::Binary(BinaryOp::In) => operand == 0,
            NodeKind::List => false,
            _ => true,
        }
    }

    fn is_row_by_row(&self) -> bool {
        matches!(self.kind, NodeKind::Unary(_) | NodeKind::Binary(_))
            || matches!(
                self.role(),
                Some(Role::Maths(_) | Role::Each(_) | Role::Reading { .. })
            )
    }
}

fn fit_rows(part: &Vector, row_count: usize) -> Result<()> {
    if part.len() != 1 {
        part.stretched(row_count)?;
    }
    Ok(())
}

struct Evaluator<'a> {
    grouping: &'a Grouping,
    table: &'a Table,
    context: &'a Context,
}

impl Evaluator<'_> {
    fn evaluate(&self, node: &Node) -> Result<Values> {
        if let Some(column) = node.whole_column(self.table)? {
            return Ok(Values::PerRow(column));
        }
        let mut operands = Vec::with_capacity(node.children.len());
        for child in &node.children {
            operands.push(self.evaluate(child)?);
        }
        self.context.checkpoint()?;
        if let Some(shared) = all_shared(&operands)
            && node.nature() != Nature::RowNumber
        {
            return run(node, shared, self.table.height()).map(Values::Shared);
        }
        let at_once = if node.is_row_by_row() {
            self.row_by_row(node, &operands)
        } else {
            self.by_declaration(node, &operands)
        };
        // What fails for all the rows at once fails again in some group, which is then named.
        match at_once {
            Some(values) => Ok(values),
            None => self.group_by_group(node, &operands),
        }
    }

    fn row_by_row(&self, node: &Node, operands: &[Values]) -> Option<Values> {
        let has_rows = operands.iter().any(|it| matches!(it, Values::PerRow(_)));
        let mut values = Vec::with_capacity(operands.len());
        for (position, operand) in operands.iter().enumerate() {
            values.push(match (operand, node.takes_rows(position)) {
                (Values::Shared(setting), false) => setting.clone(),
                (Values::Shared(value), true) if value.len() <= 1 => value.clone(),
                (Values::PerGroup(values), true) if has_rows => {
                    self.grouping.spread_over_rows(values)
                }
                (Values::PerGroup(values) | Values::PerRow(values), true) => values.clone(),
                _ => return None,
            });
        }
        let result = run(node, values, self.table.height()).ok()?;
        if has_rows {
            (result.len() == self.table.height()).then_some(Values::PerRow(result))
        } else {
            (result.len() == self.grouping.groups.count()).then_some(Values::PerGroup(result))
        }
    }

    fn by_declaration(&self, node: &Node, operands: &[Values]) -> Option<Values> {
        let function = node.function()?;
        let grouped = function.grouped?;
        let mut values = Vec::with_capacity(operands.len());
        for (position, operand) in operands.iter().enumerate() {
            values.push(match (operand, function.takes_rows(position)) {
                (Values::PerRow(column), true) => column.clone(),
                (Values::Shared(absent), true) if absent.is_empty() && position > 0 => {
                    absent.clone()
                }
                (Values::Shared(setting), false) => setting.clone(),
                _ => return None,
            });
        }
        let is_model_output = values.iter().any(|operand| operand.is_model_output);
        let height = self.table.height();
        let operands = Operands::new(values, height);
        let result = grouped(&node.inputs(&operands, height), &self.grouping.groups)?;
        Some(match function.role {
            Role::Summary(_) => Values::PerGroup(result.model_output(false)),
            _ => Values::PerRow(result.scalar(false).model_output(is_model_output)),
        })
    }

    fn group_by_group(&self, node: &Node, operands: &[Values]) -> Result<Values> {
        let grouping = self.grouping;
        let groups = &grouping.groups;
        let mut room = RoomForParts::default();
        let parts = grouping.try_each(self.context, |group| {
            let values = operands.iter().map(|it| grouping.value_in(it, group));
            let part = run(node, values.collect(), groups.range(group).len())?;
            room.add(part.len())?;
            Ok(part)
        })?;
        // Joining unlike parts would change their types or the order of their levels.
        if !parts.windows(2).all(|pair| are_alike(&pair[0], &pair[1])) {
            return Ok(Values::Separate(parts));
        }
        let fits = |(part, rows): (&Vector, &[u32])| !part.is_scalar && part.len() == rows.len();
        if parts.iter().zip(groups.iter()).all(fits) {
            Ok(Values::PerRow(grouping.join_columns(&parts)?))
        } else if parts.iter().all(|part| part.is_scalar) {
            Ok(Values::PerGroup(Vector::concat(&parts)?))
        } else {
            Ok(Values::Separate(parts))
        }
    }

    /// Each group's value. `check` also gets the number of the group's rows.
    fn checked(
        &self,
        values: &Values,
        check: impl Fn(&Vector, usize) -> Result<()>,
    ) -> Result<Vec<Vector>> {
        self.grouping.try_each(self.context, |group| {
            let part = self.grouping.value_in(values, group);
            check(&part, self.grouping.groups.range(group).len())?;
            Ok(part)
        })
    }
}

/// Keeps long lists for each of many groups within the limits. Asking about memory is slow, so it
/// is done only each time that the total doubles.
#[derive(Default)]
struct RoomForParts {
    total: usize,
    granted: usize,
}

impl RoomForParts {
    fn add(&mut self, length: usize) -> Result<()> {
        self.total += length;
        if self.total > self.granted {
            self.granted = 2 * require_length(self.total as f64, 1, "the groups' results")?;
        }
        Ok(())
    }
}

fn run(node: &Node, values: Vec<Vector>, height: usize) -> Result<Vector> {
    node.combine(&node.inputs(&Operands::new(values, height), height))
}

fn all_shared(operands: &[Values]) -> Option<Vec<Vector>> {
    let shared = operands.iter().map(|operand| match operand {
        Values::Shared(value) => Some(value.clone()),
        _ => None,
    });
    shared.collect()
}

fn are_alike(a: &Vector, b: &Vector) -> bool {
    let has_same_levels = match (&a.kind, &b.kind) {
        (Kind::Text(a), Kind::Text(b)) => Arc::ptr_eq(a, b) || a == b,
        _ => true,
    };
    a.column_type() == b.column_type() && has_same_levels
}
