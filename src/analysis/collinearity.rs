//! Variance inflation factors.

use super::applicability::least_squares_view;
use crate::error::Result;
use crate::expr::polynomial::Polynomial;
use crate::expr::{Nature, Node, NodeKind};
use crate::formula::{Encoder, Formula, Shape, Variable};
use crate::model::{Direction, LeastSquares, NotEstimable, Purpose, Value};
use crate::numeric::Matrix;
use crate::numeric::solve::Solution;
use crate::numeric::stats::weighted_mean;
use crate::report::{Cell, Grid, Report};
use crate::syntax::BinaryOp;
use crate::table::{Rows, Table, Vector};
use crate::words::listed;
use std::ops::Range;

/// The textbooks' rule of thumb: above it, the other terms explain over 90% of a term's variance.
pub const TROUBLING_VIF: f64 = 10.0;

pub fn vif(view: &LeastSquares) -> Result<Value> {
    Collinearity::of(view)?.into_value(view.fit.formula())
}

pub struct Collinearity {
    /// One for each term.
    pub inflations: Vec<Inflation>,
    /// Some are troubling, but none is once whatever is multiplied has been centred.
    pub is_cured_by_centring: bool,
}

impl Collinearity {
    pub fn of(view: &LeastSquares) -> Result<Self> {
        let inflations = inflations(view)?;
        let is_cured_by_centring = inflations.iter().any(Inflation::is_troubling)
            && !centred_inflations(view)?
                .iter()
                .any(Inflation::is_troubling);
        Ok(Self {
            inflations,
            is_cured_by_centring,
        })
    }

    pub fn into_value(self, formula: &Formula) -> Result<Value> {
        let labels = formula.term_labels();
        let terms = &self.inflations;
        let table = Table::new([
            ("term", Vector::texts(&labels)),
            ("df", Vector::counts(terms.iter().map(|term| term.df))),
            ("vif", Vector::numbers(terms.iter().map(|term| term.vif))),
        ])?;
        let lines = labels
            .iter()
            .zip(terms)
            .map(|(label, term)| term.line(label));
        let mut notes = vec![self.verdict(&labels)];
        if terms.iter().any(|term| term.df > 1) {
            notes.push(
                "A term of several columns has the generalised VIF, judged by its df-th root."
                    .into(),
            );
        }
        let report = Report::titled(format!("Variance inflation: {}", formula.text))
            .text("How many times larger each estimate's variance is than with unrelated terms.")
            .grid(Grid::new(["term", "df", "vif", ""], lines))
            .notes(notes);
        Ok(Value::from(table).shown_as(report))
    }

    fn verdict(&self, labels: &[String]) -> String {
        let high: Vec<&String> = labels
            .iter()
            .zip(&self.inflations)
            .filter(|(_, term)| term.is_troubling())
            .map(|(label, _)| label)
            .collect();
        if high.is_empty() {
            format!("None is over {TROUBLING_VIF}, the usual sign of trouble.")
        } else if self.is_cured_by_centring {
            "The high ones come only from multiplying uncentred variables, and do no harm.".into()
        } else {
            format!(
                "Over {TROUBLING_VIF}: {}. The other terms nearly determine each, so its own \
                 effect is hard to tell.",
                listed(high)
            )
        }
    }
}

pub struct Inflation {
    pub df: usize,
    /// Fox and Monette's generalised VIF; infinite for each term in an exact dependence.
    pub vif: f64,
}

impl Inflation {
    fn infinite(df: usize) -> Self {
        Self {
            df,
            vif: f64::INFINITY,
        }
    }

    /// The volume of a term's centred columns times that of their covariance.
    fn of_slots(solution: &Solution, slots: Range<usize>) -> Self {
        let width = slots.len();
        let kept: Vec<usize> = slots.filter(|&slot| solution.is_kept(slot)).collect();
        if kept.is_empty() {
            return Self::infinite(width);
        }
        let centred = solution.coordinates.select_columns(&kept).remove_row(0);
        let covariance_root = solution.whitener.select_rows(&kept).transpose();
        let log_vif = log_gram_determinant(centred) + log_gram_determinant(covariance_root);
        Self {
            df: kept.len(),
            vif: log_vif.exp().max(1.0),
        }
    }

    /// On the scale of a single column's VIF.
    pub fn per_column(&self) -> f64 {
        self.vif.powf(1.0 / self.df.max(1) as f64)
    }

    pub fn is_troubling(&self) -> bool {
        self.per_column() > TROUBLING_VIF
    }

    fn line(&self, label: &str) -> Vec<Cell> {
        let remark = if self.vif.is_infinite() && self.df > 1 {
            "◂ some of it is determined by the others"
        } else if self.vif.is_infinite() {
            "◂ determined by the others"
        } else if self.is_troubling() {
            "◂ high"
        } else {
            ""
        };
        vec![
            Cell::text(label),
            Cell::count(self.df),
            Cell::Number(self.vif),
            Cell::text(remark),
        ]
    }
}

/// ln det(XᵀX).
fn log_gram_determinant(columns: Matrix) -> f64 {
    let diagonal = columns.qr().r().diagonal();
    2.0 * diagonal.iter().map(|entry| entry.abs().ln()).sum::<f64>()
}

/// One for each term.
fn inflations(view: &LeastSquares) -> Result<Vec<Inflation>> {
    let solution = view.centred_solution()?;
    let term_slots = &view.sample.recipe.term_slots;
    let mut inflations = Vec::new();
    for (slots, is_tied) in term_slots.iter().zip(tied_terms(&solution, term_slots)) {
        inflations.push(if is_tied {
            Inflation::infinite(slots.len())
        } else {
            Inflation::of_slots(&solution, slots.clone())
        });
    }
    Ok(inflations)
}

/// For each term, whether it shares an exact dependence with another. One within a term, as among a
/// factor's levels and the constant, inflates nothing.
fn tied_terms(solution: &Solution, term_slots: &[Range<usize>]) -> Vec<bool> {
    let term_of = |slot: usize| term_slots.iter().position(|slots| slots.contains(&slot));
    let mut is_tied = vec![false; term_slots.len()];
    for slot in (1..solution.slots()).filter(|&slot| !solution.is_kept(slot)) {
        let parts = Direction::of_dependence(solution, slot, NotEstimable::Aliased).parts;
        let terms: Vec<usize> = parts.iter().filter_map(|part| term_of(part.0)).collect();
        if terms.iter().any(|&term| term != terms[0]) {
            for term in terms {
                is_tied[term] = true;
            }
        }
    }
    is_tied
}

/// The inflations after centring whatever is multiplied. A product is always correlated with its
/// uncentred factors, and that says nothing about the data.
pub fn centred_inflations(view: &LeastSquares) -> Result<Vec<Inflation>> {
    let original = view.fit.formula();
    let mut formula = Formula {
        intercept: true,
        ..original.clone()
    };
    let mut has_changed = !original.intercept;
    for (index, variable) in formula.variables.iter_mut().enumerate() {
        if let Some(centred) = centred_variable(view, index)? {
            *variable = centred;
            has_changed = true;
        }
    }
    if !has_changed {
        return inflations(view);
    }
    let sample = view.sample.with_formula(formula, view.context)?;
    let refit = view
        .fit
        .spec
        .fit_sample(Purpose::Prediction, sample, view.context)?;
    inflations(&least_squares_view(&refit, "vif", view.context)?)
}

/// `None` for a variable that has nothing to centre.
fn centred_variable(view: &LeastSquares, index: usize) -> Result<Option<Variable>> {
    let recipe = view.fit.recipe();
    let mut variable = recipe.formula.variables[index].clone();
    let mut terms = recipe.formula.terms.iter();
    let is_in_product = terms.any(|term| term.len() > 1 && term.contains(&index));
    if let Encoder::Factor(_) = recipe.encoders[index] {
        variable.shape = Shape::Factor {
            baseline: None,
            sum_to_zero: true,
        };
        return Ok(is_in_product.then_some(variable));
    }
    let is_raw_power = variable.shape.as_poly().is_some_and(|poly| poly.raw);
    if variable.node().column_name().is_some() && !is_in_product && !is_raw_power {
        return Ok(None);
    }
    let is_operand = is_raw_power || (is_in_product && matches!(variable.shape, Shape::Plain));
    for input in &mut variable.inputs {
        *input = with_centred_operands(input, is_operand, &view.sample.rows)?;
    }
    Ok(Some(variable))
}

/// Centres the operands of products and powers, at any depth.
fn with_centred_operands(node: &Node, is_operand: bool, rows: &Rows) -> Result<Node> {
    let multiplies = match node.kind {
        NodeKind::Binary(BinaryOp::Multiply) => node.children.iter().all(Node::uses_rows),
        NodeKind::Binary(BinaryOp::Power) => node.children[1].small_whole_number().is_some(),
        _ => false,
    };
    let is_transparent = multiplies
        || node.nature() == Nature::Identity
        || (matches!(node.kind, NodeKind::Binary(_)) && Polynomial::of(node).is_some());
    let rebuilt = if is_transparent {
        node.map_children(|child| with_centred_operands(child, multiplies, rows))?
    } else {
        node.clone()
    };
    if is_operand && is_number_per_row(node, rows) {
        less_its_mean(rebuilt, rows)
    } else {
        Ok(rebuilt)
    }
}

fn is_number_per_row(node: &Node, rows: &Rows) -> bool {
    node.uses_rows() && node.per_row(rows).is_ok_and(|values| !values.is_text())
}

fn less_its_mean(node: Node, rows: &Rows) -> Result<Node> {
    let values = node.per_row(rows)?;
    let centre = Vector::number(weighted_mean(values.values(), rows.frequencies()));
    let centre = Node::leaf(NodeKind::Constant(centre), &node.span);
    Ok(Node::binary(BinaryOp::Subtract, node, centre))
}
