//! The case that an intercept describes: that in which all the other columns of the design are zero.

use super::form::variables_using;
use crate::analysis::typical::{Categories, Typical, equal_to, spell};
use crate::expr::polynomial::Polynomial;
use crate::expr::{Nature, Node};
use crate::formula::{Encoder, Variable};
use crate::model::{Fit, InputSummary};
use crate::syntax::name_as_typed;
use crate::table::Rows;

/// Zero is at the edge of a predictor's values if it lies no further out than this share of their
/// range, as with budgets from 0.7 to 296.
const EDGE: f64 = 0.05;
/// Centring a value at its own mean leaves no more than this share of it, in rounding.
const ROUNDING: f64 = 1e-9;

#[derive(Default)]
pub struct Origin {
    /// "TV = 0", "Student = No".
    pub fixed: Vec<String>,
    /// What has no baseline, because its columns average zero: "x", or "the levels of g".
    pub averaged: Vec<String>,
}

pub enum NoOrigin {
    OutsideData {
        /// "Rating = 0".
        value: String,
        /// "Rating runs from 93 to 982".
        range: String,
    },
    /// No values of the predictors were found at which this variable is zero with the others.
    NotZero(String),
}

/// A predictor's position, and its value at the origin.
type Coordinate = (usize, f64);

impl Origin {
    pub fn of(fit: &Fit, typical: &Typical) -> Result<Self, NoOrigin> {
        let mut finder = Finder {
            fit,
            typical,
            origin: Self::default(),
            coordinates: Vec::new(),
        };
        let mut to_confirm = Vec::new();
        for (index, variable) in fit.formula().variables.iter().enumerate() {
            if finder.add(index, variable)? {
                to_confirm.push(index);
            }
        }
        finder.confirm(&to_confirm)?;
        for &(predictor, value) in &finder.coordinates {
            require_within_data(&typical.predictors[predictor], value)?;
        }
        Ok(finder.origin)
    }
}

struct Finder<'a> {
    fit: &'a Fit,
    typical: &'a Typical,
    origin: Origin,
    coordinates: Vec<Coordinate>,
}

impl Finder<'_> {
    /// Describes where a variable is zero, and says whether that is still to be confirmed.
    fn add(&mut self, index: usize, variable: &Variable) -> Result<bool, NoOrigin> {
        let formula = self.fit.formula();
        let names = variable.column_names();
        let is_shared = |name: &&str| variables_using(formula, name).len() > 1;
        let is_alone = !names.iter().any(is_shared);
        let poly = variable.shape.as_poly();
        match &self.fit.recipe().encoders[index] {
            Encoder::Factor(levels) if !levels.sum_to_zero => {
                let baseline = &levels.names[levels.baseline];
                self.fix(format!("{} = {baseline}", factor_name(variable)));
                if is_alone {
                    return Ok(false);
                }
            }
            Encoder::Factor(_) if is_alone => {
                let levels = format!("the levels of {}", factor_name(variable));
                self.origin.averaged.push(levels);
                return Ok(false);
            }
            Encoder::Basis(basis) if basis.width() == 0 => return Ok(false),
            Encoder::Basis(_) if is_alone && poly.is_some_and(|poly| !poly.raw) => {
                let names = names.iter().map(|name| name.to_string());
                self.origin.averaged.extend(names);
                return Ok(false);
            }
            Encoder::Number if is_alone && is_centred_function(variable.node()) => {
                self.fix(format!("{} = 0 (its mean)", variable.label));
                return Ok(false);
            }
            Encoder::Factor(_) => return Err(NoOrigin::NotZero(variable.label.clone())),
            Encoder::Number | Encoder::Basis(_) => self.place_columns(index, variable),
        }
        Ok(true)
    }

    fn baseline(&self, predictor: &InputSummary) -> f64 {
        let categories = Categories::of(self.fit, predictor);
        categories.map_or(predictor.typical, |known| known.values[known.baseline])
    }

    fn fix(&mut self, words: String) {
        if !self.origin.fixed.contains(&words) {
            self.origin.fixed.push(words);
        }
    }

    /// Gives each of a numeric variable's columns that has none yet the value that should make it
    /// zero.
    fn place_columns(&mut self, index: usize, variable: &Variable) {
        let is_basis = matches!(self.fit.recipe().encoders[index], Encoder::Basis(_));
        let is_spline = is_basis && variable.shape.as_poly().is_none();
        let names = variable.column_names();
        for (position, predictor) in self.typical.predictors.iter().enumerate() {
            let is_placed = self.coordinates.iter().any(|placed| placed.0 == position);
            if is_placed || !names.contains(&predictor.name.as_str()) {
                continue;
            }
            let mut inputs = variable.inputs.iter();
            let (value, remark) = if predictor.is_categorical {
                (self.baseline(predictor), "")
            } else if is_spline {
                (predictor.range().0, " (its minimum)")
            } else {
                let root = inputs.find_map(|input| solve(input, &predictor.name, 0.0));
                let is_centred = variable.node().nature() == Nature::Rescaling;
                (
                    root.unwrap_or(0.0),
                    if is_centred { " (its mean)" } else { "" },
                )
            };
            self.coordinates.push((position, value));
            self.fix(format!("{}{remark}", equal_to(predictor, value)));
        }
    }

    /// Evaluates these variables at the coordinates, with the other categories at their baselines.
    fn confirm(&self, variables: &[usize]) -> Result<(), NoOrigin> {
        let mut settings = Vec::new();
        for (position, predictor) in self.typical.predictors.iter().enumerate() {
            if predictor.is_categorical {
                settings.push((position, vec![self.baseline(predictor)]));
            }
        }
        let mut size: f64 = 1.0;
        for &(position, value) in &self.coordinates {
            settings.push((position, vec![value]));
            size = size.max(value.abs());
        }
        let row = self.typical.rows(1, &settings).ok();
        for &index in variables {
            let is_zero = row.as_ref().and_then(|row| self.is_zero(index, row, size));
            if is_zero != Some(true) {
                let label = &self.fit.formula().variables[index].label;
                return Err(NoOrigin::NotZero(label.clone()));
            }
        }
        Ok(())
    }

    /// `None` where it has no value in a made-up row.
    fn is_zero(&self, index: usize, row: &Rows, size: f64) -> Option<bool> {
        let mut inputs = Vec::new();
        for input in &self.fit.formula().variables[index].inputs {
            if input.uses_order() {
                return None;
            }
            inputs.push(input.per_row(row).ok()?);
        }
        let values: Vec<&[f64]> = inputs.iter().map(|input| input.values()).collect();
        let columns = match &self.fit.recipe().encoders[index] {
            Encoder::Factor(levels) => {
                return Some(inputs[0].spell(values[0][0])? == levels.names[levels.baseline]);
            }
            Encoder::Basis(basis) if values.iter().all(|input| input[0].is_finite()) => {
                basis.columns(&values)
            }
            Encoder::Basis(_) | Encoder::Number => values.concat(),
        };
        Some(columns.iter().all(|value| value.abs() <= ROUNDING * size))
    }
}

/// "origin" for `C(origin)`.
pub fn factor_name(variable: &Variable) -> &str {
    let column = variable.node().without_factor().column_name();
    column.unwrap_or(&variable.label)
}

/// As `scale(log(x))`, whose mean is not at the mean of any column.
fn is_centred_function(node: &Node) -> bool {
    node.nature() == Nature::Rescaling && node.children[0].column_name().is_none()
}

/// The value of a column at which a line in it, or the logarithm of one, equals `target`. Of any
/// other expression, it is a guess: the value at which the first such part of it does.
fn solve(node: &Node, column: &str, target: f64) -> Option<f64> {
    if let Some(polynomial) = Polynomial::of(node)
        && let Some((symbol, slope, constant)) = polynomial.as_line()
        && symbol == name_as_typed(column)
    {
        // Adding zero turns −0 into 0.
        return Some((target - constant) / slope + 0.0);
    }
    let inner_target = match node.nature() {
        Nature::Logarithm { base } => base.powf(target),
        _ => target,
    };
    let mut children = node.children.iter();
    children.find_map(|child| solve(child, column, inner_target))
}

fn require_within_data(predictor: &InputSummary, value: f64) -> Result<(), NoOrigin> {
    let (low, high) = predictor.range();
    let edge = if value == 0.0 {
        EDGE * (high - low)
    } else {
        0.0
    };
    if predictor.is_categorical || (low - edge..=high + edge).contains(&value) {
        return Ok(());
    }
    let [low, high] = [low, high].map(|end| spell(predictor, end));
    Err(NoOrigin::OutsideData {
        value: equal_to(predictor, value),
        range: format!("{} runs from {low} to {high}", predictor.name),
    })
}
