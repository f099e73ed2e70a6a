//! The columns whose values a model predicts from.

use crate::expr::Node;
use crate::model::Spec;

/// Those of the terms of every model that the procedure may fit, each once. An offset's are left
/// out, and so are those that only give a lag its units and its time.
pub fn predictor_columns(procedure: &Spec) -> Vec<&Node> {
    let mut columns = Vec::new();
    for formula in procedure.structure().formulas {
        for input in formula.variables.iter().flat_map(|it| &it.inputs) {
            add_columns(input, &mut columns);
        }
    }
    let mut seen = foldhash::HashSet::default();
    columns.retain(|column| seen.insert(column.column_name()));
    columns
}

fn add_columns<'a>(node: &'a Node, columns: &mut Vec<&'a Node>) {
    if node.column_name().is_some() {
        columns.push(node);
    }
    let first_key = node.function().and_then(|function| function.unit_operand);
    for child in node.children.iter().take(first_key.unwrap_or(usize::MAX)) {
        add_columns(child, columns);
    }
}
