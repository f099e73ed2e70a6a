//! Variance inflation factors.

use crate::error::Result;
use crate::estimators::ols::{Errors, Ols, OlsFit};
use crate::expr::polynomial::Polynomial;
use crate::expr::{Node, NodeKind};
use crate::formula::{Encoder, Formula, Shape};
use crate::model::{Spec, Value};
use crate::numeric::Matrix;
use crate::numeric::stats::mean;
use crate::report::{Cell, Grid, Report};
use crate::syntax::BinaryOp;
use crate::table::{Rows, Table, Vector};
use crate::words::listed;

pub const TROUBLING: f64 = 10.0;

pub struct Inflation {
    pub df: usize,
    /// Fox and Monette's generalised VIF; infinite for a term that the others determine.
    pub vif: f64,
}

impl Inflation {
    /// On the scale of a single column's VIF.
    pub fn per_column(&self) -> f64 {
        self.vif.powf(1.0 / self.df.max(1) as f64)
    }
}

/// One for each term: the volume of its centred columns times that of their covariance.
pub fn inflations(fit: &OlsFit) -> Result<Vec<Inflation>> {
    let solution = fit.centred_solution()?;
    let log_volume = |columns: Matrix| {
        2.0 * columns
            .qr()
            .r()
            .diagonal()
            .iter()
            .map(|entry| entry.abs().ln())
            .sum::<f64>()
    };
    let of_term = |slots: &std::ops::Range<usize>| {
        let kept: Vec<usize> = slots
            .clone()
            .filter(|&slot| solution.is_kept(slot))
            .collect();
        if kept.is_empty() {
            return Inflation {
                df: slots.len(),
                vif: f64::INFINITY,
            };
        }
        let volumes = log_volume(solution.coordinates.select_columns(&kept).remove_row(0))
            + log_volume(solution.whitener.select_rows(&kept).transpose());
        Inflation {
            df: kept.len(),
            vif: volumes.exp().max(1.0),
        }
    };
    Ok(fit.training.recipe.term_slots.iter().map(of_term).collect())
}

fn less_its_mean(node: Node, rows: &Rows) -> Result<Node> {
    let centre = Node::leaf(
        NodeKind::Constant(Vector::number(mean(node.per_row(rows)?.values()))),
        &node.span,
    );
    Ok(Node::binary(BinaryOp::Subtract, node, centre))
}

/// Centres the operands of products and powers, at any depth.
fn with_centred_operands(node: &Node, is_operand: bool, rows: &Rows) -> Result<Node> {
    let is_plain_number =
        || node.uses_rows() && node.per_row(rows).is_ok_and(|values| !values.is_text());
    let multiplies = match node.kind {
        NodeKind::Binary(BinaryOp::Multiply) => node.children.iter().all(Node::uses_rows),
        NodeKind::Binary(BinaryOp::Power) => node.children[1].small_whole_number().is_some(),
        _ => false,
    };
    let is_transparent = multiplies
        || node.function_name() == Some("I")
        || matches!(node.kind, NodeKind::Binary(_)) && Polynomial::of(node).is_some();
    let node = if is_transparent {
        node.map_children(|child| with_centred_operands(child, multiplies, rows))?
    } else {
        node.clone()
    };
    if is_operand && is_plain_number() {
        less_its_mean(node, rows)
    } else {
        Ok(node)
    }
}

/// The inflations after centring whatever is multiplied. A product is always correlated with its uncentred factors,
/// and that says nothing about the data.
pub fn centred_inflations(fit: &OlsFit) -> Result<Vec<Inflation>> {
    let (recipe, rows) = (&fit.training.recipe, &fit.training.rows);
    let mut formula = Formula {
        intercept: true,
        ..recipe.formula.clone()
    };
    let mut has_changed = !recipe.formula.intercept;
    for (index, variable) in formula.variables.iter_mut().enumerate() {
        let is_in_product = recipe
            .formula
            .terms
            .iter()
            .any(|term| term.len() > 1 && term.contains(&index));
        let is_raw_power = variable.shape.as_poly().is_some_and(|poly| poly.raw);
        match recipe.encoders[index] {
            Encoder::Factor(_) if is_in_product => {
                variable.shape = Shape::Factor {
                    baseline: None,
                    sum_to_zero: true,
                }
            }
            Encoder::Factor(_) => continue,
            _ if variable.node().column_name().is_some() && !is_in_product && !is_raw_power => {
                continue;
            }
            _ => {
                let centre =
                    is_raw_power || is_in_product && matches!(variable.shape, Shape::Plain);
                variable.inputs = variable
                    .inputs
                    .iter()
                    .map(|input| with_centred_operands(input, centre, rows))
                    .collect::<Result<_>>()?;
            }
        }
        has_changed = true;
    }
    if !has_changed {
        return inflations(fit);
    }
    let ols = Ols {
        errors: Errors::Classic,
        ..fit.settings.clone()
    };
    inflations(&ols.solve(&Spec::new(formula, ols.clone()), rows)?)
}

pub fn vif(fit: &OlsFit) -> Result<Value> {
    let formula = &fit.training.recipe.formula;
    let (labels, found) = (formula.term_labels(), inflations(fit)?);
    let table = Table::new([
        ("term", Vector::texts(&labels)),
        ("df", Vector::counts(found.iter().map(|term| term.df))),
        ("vif", Vector::numbers(found.iter().map(|term| term.vif))),
    ])?;
    let row = |(label, term): (&String, &Inflation)| {
        let remark = if term.vif.is_infinite() {
            "◂ determined by the others"
        } else if term.per_column() > TROUBLING {
            "◂ high"
        } else {
            ""
        };
        vec![
            Cell::text(label),
            Cell::count(term.df),
            Cell::Number(term.vif),
            Cell::text(remark),
        ]
    };
    let troubled = |terms: &[Inflation]| {
        labels
            .iter()
            .zip(terms)
            .filter(|(_, term)| term.per_column() > TROUBLING)
            .map(|(label, _)| label.clone())
            .collect::<Vec<_>>()
    };
    let verdict = match troubled(&found) {
        high if high.is_empty() => "None is over 10, the usual sign of trouble.".into(),
        _ if troubled(&centred_inflations(fit)?).is_empty() => {
            "The high ones come only from multiplying uncentred variables, and do no harm.".into()
        }
        high => format!(
            "Over 10: {}. The other terms nearly determine each, so its own effect is hard to tell.",
            listed(high)
        ),
    };
    let generalised = found.iter().any(|term| term.df > 1).then(|| {
        "A term of several columns has the generalised VIF, judged by its df-th root.".to_owned()
    });
    let report = Report::titled(format!("Variance inflation: {}", formula.text))
        .text("How many times larger each estimate's variance is than with unrelated terms.")
        .grid(Grid::new(
            ["term", "df", "vif", ""],
            labels.iter().zip(&found).map(row),
        ));
    Ok(Value::from(table).shown_as(report.notes([verdict].into_iter().chain(generalised))))
}
