//! How one variable becomes columns, and how that is learnt from rows.

use super::coding::Use;
use super::transforms::{Basis, Levels, Shape, Transform};
use super::variable::Variable;
use crate::context::Context;
use crate::error::{Located, Result};
use crate::expr::numeric;
use crate::numeric::columns::Picks;
use crate::table::read::doubt_about;
use crate::table::{Rows, Type, Vector};
use crate::words::{listed, quoted};
use std::sync::Arc;

#[derive(Clone)]
pub enum Encoder {
    Number,
    Factor(Levels),
    Basis(Arc<dyn Basis>),
}

impl Encoder {
    /// The variable's expressions must have learnt already.
    pub(super) fn learn(variable: &Variable, rows: &Rows, context: &Context) -> Result<Self> {
        context.checkpoint()?;
        Ok(match &variable.shape {
            Shape::Basis(transform) => {
                Self::Basis(learn_basis(&**transform, variable, rows, context)?)
            }
            Shape::Plain if !is_categorical(variable, rows)? => Self::Number,
            _ => Self::Factor(Levels::learn(variable, rows)?),
        })
    }

    /// The number of its columns.
    pub(super) fn width(&self, usage: Use) -> usize {
        match (self, usage) {
            (Self::Number, _) | (_, Use::LevelNumber) => 1,
            (Self::Basis(basis), _) => basis.width(),
            (Self::Factor(levels), Use::Contrasts) => levels.names.len() - 1,
            (Self::Factor(levels), _) => levels.names.len(),
        }
    }

    /// A label for each column of a variable that is called `label`.
    pub(super) fn labels(&self, label: &str, usage: Use) -> Vec<String> {
        let with_suffix = |suffix: &str| format!("{label}[{suffix}]");
        match (self, usage) {
            (Self::Number, _) | (_, Use::LevelNumber) => vec![label.to_owned()],
            (Self::Basis(basis), _) => (0..basis.width())
                .map(|column| with_suffix(&basis.suffix(column)))
                .collect(),
            (Self::Factor(levels), _) => levels
                .columns(usage == Use::Contrasts)
                .map(|level| with_suffix(&levels.names[level]))
                .collect(),
        }
    }
}

/// One row shows the type without gathering a whole column. A column of whole numbers too long to
/// calculate with holds identifiers.
pub(super) fn is_categorical(variable: &Variable, rows: &Rows) -> Result<bool> {
    let first = Picks::List(&[rows.id(0) as u32]);
    let value = variable.node().evaluate_at(&rows.table, &first)?;
    let is_identifier = value.has_long_wholes() && variable.node().column_name().is_some();
    Ok(value.is_categorical() || is_identifier)
}

fn learn_basis(
    transform: &dyn Transform,
    variable: &Variable,
    rows: &Rows,
    context: &Context,
) -> Result<Arc<dyn Basis>> {
    let vectors = variable.inputs.iter().map(|input| input.per_row(rows));
    let vectors = vectors.collect::<Result<Vec<_>>>()?;
    let mut inputs = Vec::new();
    for (node, vector) in variable.inputs.iter().zip(&vectors) {
        inputs.push(numeric(vector).at(&node.span)?);
    }
    let basis = transform.learn(&inputs, rows, context);
    basis.map_err(|error| error.within(&variable.typed))
}

impl Levels {
    pub fn learn(variable: &Variable, rows: &Rows) -> Result<Self> {
        Self::among(&variable.node().per_row(rows)?, variable, rows)
    }

    /// `column` has each level at least once. The rows show how its text is written.
    pub(super) fn among(column: &Vector, variable: &Variable, rows: &Rows) -> Result<Self> {
        let mut values = column.with_values(column.distinct());
        if values.has_long_wholes() {
            // Only their digits are the same in every table.
            values = values.to_categories();
        }
        let names: Vec<String> = (0..values.len())
            .filter_map(|index| values.label(index))
            .collect();
        let (wanted, sum_to_zero) = match &variable.shape {
            Shape::Factor {
                baseline,
                sum_to_zero,
            } => (baseline.as_ref(), *sum_to_zero),
            _ if column.column_type() == Type::Text => {
                check_meant_as_text(variable, rows, &names)?;
                (None, false)
            }
            _ => (None, false),
        };
        let known = || listed(names.iter().map(|name| quoted(name)));
        if names.len() < 2 && !rows.is_fold() {
            refuse!("{} has only one level, {}, in the rows used", variable.typed, known();
                "leave it out of the formula");
        }
        let baseline = match wanted {
            Some(wanted) => match names.iter().position(|name| name == wanted) {
                Some(level) => level,
                None if rows.is_fold() => 0,
                None => refuse!("{} is not a level", quoted(wanted); "the levels are {}", known()),
            },
            None if sum_to_zero => names.len() - 1,
            None => 0,
        };
        Ok(Self {
            names,
            values,
            baseline,
            sum_to_zero,
        })
    }
}

/// Text that is mostly numbers, or the same word in two cases, is a fault in the file far more
/// often than a factor.
fn check_meant_as_text(variable: &Variable, rows: &Rows, levels: &[String]) -> Result<()> {
    let node = variable.node();
    if node.column_name().is_none() {
        return Ok(());
    }
    let name = &variable.typed;
    let has_digit = |level: &String| level.bytes().any(|byte| byte.is_ascii_digit());
    if levels.iter().any(has_digit)
        && let Some(doubt) = doubt_about(name, &node.per_row(&Rows::all(&rows.table))?)
    {
        return Err(doubt);
    }
    for pair in levels.windows(2) {
        if pair[0].to_lowercase() == pair[1].to_lowercase() {
            let both = format!("{} and {}", quoted(&pair[1]), quoted(&pair[0]));
            refuse!("{name} has levels that differ only in letter case: {both}";
                "write lower({name}) to merge them, or C({name}) to keep them apart");
        }
    }
    Ok(())
}
