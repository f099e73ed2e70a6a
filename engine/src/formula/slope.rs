//! The derivatives of a variable's columns with respect to one column of the table.

use super::encoder::Encoder;
use super::recipe::Recipe;
use super::variable::Variable;
use crate::error::Result;
use crate::expr::functions::Gaps;
use crate::expr::{Nature, Node, NodeKind};
use crate::numeric::columns::Picks;
use crate::syntax::BinaryOp;
use crate::table::{Table, Vector};

/// A central difference starts with this share of the column's range. Near the cube root of a
/// double's precision, it balances curvature against rounding.
const FIRST_STEP: f64 = 1e-5;
/// A step is short enough once the second difference is this share of the first. The slope's
/// relative error is then about its square.
const MOST_CURVATURE: f64 = 1e-4;
/// Differences below this share of the values are rounding, which no shorter step would mend.
const ROUNDING: f64 = 16.0 * f64::EPSILON;
/// At a corner the second difference never fades, so a step stops at this share of the value.
const LEAST_STEP: f64 = 1e-10;
const SHORTENING: f64 = 16.0;

/// The column of the table to differentiate by.
#[derive(Clone, Copy)]
pub struct Varied<'a> {
    pub name: &'a str,
    /// The greatest value less the least, which sets the scale of a step.
    pub range: f64,
}

/// One variable, ready to be differentiated on the rows of one table.
pub struct Slope {
    inputs: Vec<Node>,
    encoder: Encoder,
    name: String,
    column: Vector,
    range: f64,
}

impl Slope {
    /// The encoder must not be a factor's.
    pub fn new(variable: &Variable, encoder: &Encoder, by: Varied, table: &Table) -> Result<Self> {
        let inputs = variable.inputs.iter();
        let inputs = inputs.map(|input| attach_except(input, by.name, table));
        Ok(Self {
            inputs: inputs.collect::<Result<_>>()?,
            encoder: encoder.clone(),
            name: by.name.to_owned(),
            column: table.require(by.name)?,
            range: by.range,
        })
    }

    /// The derivatives of its columns, end to end; NaN where there is none. Each row has a step of
    /// its own, which is shortened until the columns are defined and nearly straight across it.
    pub fn at(&self, table: &Table, picks: &Picks) -> Result<Vec<f64>> {
        if matches!(self.encoder, Encoder::Number) && self.inputs[0].column_name().is_some() {
            return Ok(vec![1.0; picks.len()]);
        }
        let x = picks.gather(self.column.values());
        let centre = self.columns_at(x.clone(), table, picks)?;
        let mut steps: Vec<f64> = x.iter().map(|&x| self.first_step(x)).collect();
        loop {
            let above = self.columns_at(moved(&x, &steps, 1.0), table, picks)?;
            let below = self.columns_at(moved(&x, &steps, -1.0), table, picks)?;
            let mut is_settled = true;
            for (row, step) in steps.iter_mut().enumerate() {
                let cells = (row..centre.len()).step_by(x.len());
                let triples = cells.map(|at| [below[at], centre[at], above[at]]);
                if *step > self.least_step(x[row]) && !is_straight(triples) {
                    *step /= SHORTENING;
                    is_settled = false;
                }
            }
            if is_settled {
                return Ok(quotients(&below, &above, &x, &steps));
            }
        }
    }

    fn first_step(&self, x: f64) -> f64 {
        let scale = if self.range > 0.0 { self.range } else { 1.0 };
        (FIRST_STEP * scale).max(LEAST_STEP * x.abs())
    }

    fn least_step(&self, x: f64) -> f64 {
        let size = if x.is_normal() {
            x.abs()
        } else {
            self.first_step(0.0)
        };
        LEAST_STEP * size
    }

    /// Its columns in the picked rows, had the varied column held `x` there.
    fn columns_at(&self, x: Vec<f64>, table: &Table, picks: &Picks) -> Result<Vec<f64>> {
        let x = self.column.with_values(x);
        let mut vectors = Vec::new();
        for input in &self.inputs {
            let node = substitute(input, &self.name, &x)?;
            vectors.push(node.evaluate_at(table, picks)?.stretched(picks.len())?);
        }
        let values: Vec<&[f64]> = vectors.iter().map(Vector::values).collect();
        Ok(match &self.encoder {
            Encoder::Basis(basis) => basis.columns(&values),
            _ => values[0].to_vec(),
        })
    }
}

fn moved(x: &[f64], steps: &[f64], side: f64) -> Vec<f64> {
    let pairs = x.iter().zip(steps);
    pairs.map(|(x, step)| x + side * step).collect()
}

/// From each column's values below, at and above one row's.
fn is_straight(triples: impl Iterator<Item = [f64; 3]>) -> bool {
    let mut first_difference = 0.0;
    let mut second_difference = 0.0;
    let mut size = 0.0;
    for [below, centre, above] in triples {
        first_difference += (above - below).abs();
        second_difference += (above - 2.0 * centre + below).abs();
        size += centre.abs();
    }
    let allowed = MOST_CURVATURE * first_difference + ROUNDING * size;
    // A difference of zero is that of a turning point, such as x² has at 0.
    first_difference == 0.0 || (second_difference.is_finite() && second_difference <= allowed)
}

fn quotients(below: &[f64], above: &[f64], x: &[f64], steps: &[f64]) -> Vec<f64> {
    let quotient = |at: usize| {
        let row = at % x.len();
        let rise = above[at] - below[at];
        // Dividing by the step as it was rounded costs no digits where x is large.
        let run = (x[row] + steps[row]) - (x[row] - steps[row]);
        if rise == 0.0 { 0.0 } else { rise / run }
    };
    (0..below.len()).map(quotient).collect()
}

fn uses(node: &Node, column: &str) -> bool {
    node.any(&|node| node.column_name() == Some(column))
}

fn attach_except(node: &Node, column: &str, table: &Table) -> Result<Node> {
    if uses(node, column) {
        node.map_children(|child| attach_except(child, column, table))
    } else {
        node.attach(table)
    }
}

fn substitute(node: &Node, column: &str, values: &Vector) -> Result<Node> {
    if node.column_name() == Some(column) {
        return Ok(Node::constant(values.clone(), &node.span));
    }
    node.map_children(|child| substitute(child, column, values))
}

impl Recipe {
    /// Whether some term or offset moves in jumps with this numeric column, as `cut(x)` does.
    pub fn jumps_with(&self, column: &str) -> bool {
        let formula = &self.formula;
        let is_factor_of_column = |(index, variable): (usize, &Variable)| {
            let node = variable.node();
            self.levels(index).is_some() && uses(node, column) && !passes_values_over(node)
        };
        let has_jump = |input: &Node| input.any(&|node| is_jump(node) && uses(node, column));
        let variables = formula.variables.iter().chain(&formula.offsets);
        let mut inputs = variables.flat_map(|variable| &variable.inputs);
        formula
            .variables
            .iter()
            .enumerate()
            .any(is_factor_of_column)
            || inputs.any(has_jump)
    }
}

fn is_jump(node: &Node) -> bool {
    match node.kind {
        NodeKind::Binary(op) => {
            op.is_comparison() || matches!(op, BinaryOp::In | BinaryOp::Remainder)
        }
        // `ifelse` jumps only where its condition does, and that is a node of its own.
        _ if node
            .function()
            .is_some_and(|it| matches!(it.gaps, Gaps::Chosen)) =>
        {
            false
        }
        _ => node.nature() == Nature::Stepwise && !passes_values_over(node),
    }
}

/// Whether it asks only if a value is missing, as `is_na` does.
fn passes_values_over(node: &Node) -> bool {
    node.function()
        .is_some_and(|function| matches!(function.gaps, Gaps::Tested))
}
