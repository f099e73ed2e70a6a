//! The fitted equation in the original variables.

use super::applicability::not_applicable;
use crate::error::Result;
use crate::expr::polynomial::{Monomial, Polynomial};
use crate::model::{Family, Model, Value};
use crate::report::Report;
use crate::table::Vector;
use crate::words::trimmed;

/// The digits of the equation as a value: the most that a double holds of any decimal.
const VALUE_DIGITS: usize = 15;
/// Enough to give any double back, so more would add nothing.
const MOST_DIGITS: usize = 17;
/// A longer equation would not fit a terminal of 80 columns, and gets a line for each term.
const LONGEST_LINE: usize = 78;

pub fn equation(model: &dyn Model, digits: usize) -> Result<Value> {
    Ok(Equation::of(model)?.into_value(digits))
}

pub struct Equation {
    /// The response under its link.
    pub left: String,
    /// With the terms of fewest symbols first.
    pub right: Polynomial,
    /// As typed.
    pub offsets: Vec<String>,
    /// Whether any symbol stands for an indicator of a level.
    pub has_indicators: bool,
}

struct Summand {
    is_negative: bool,
    /// Without its sign.
    text: String,
}

impl Equation {
    pub fn of(model: &dyn Model) -> Result<Self> {
        let Some(coefficients) = model.coefficients() else {
            return Err(not_applicable(model, "equation"));
        };
        let recipe = &model.training().recipe;
        let columns = recipe.polynomials().into_iter();
        let terms = columns
            .zip(&coefficients.estimates)
            .filter(|(_, estimate)| !estimate.is_nan())
            .flat_map(|(column, &estimate)| (column * Polynomial::from(estimate)).terms);
        let mut right = Polynomial::gathered(terms);
        right.terms.sort_by_key(|(monomial, _)| monomial.len());
        let offsets = recipe.formula.offsets.iter();
        Ok(Self {
            left: left_side(model)?,
            right,
            offsets: offsets
                .map(|offset| offset.node().span.text().to_owned())
                .collect(),
            has_indicators: (0..recipe.formula.variables.len())
                .filter_map(|variable| recipe.levels(variable))
                .any(|levels| !levels.sum_to_zero),
        })
    }

    pub fn into_value(self, digits: usize) -> Value {
        // High powers cancel each other, so their coefficients need more digits to give the fit
        // back.
        let extra_digits = 2 * self.right.degree().saturating_sub(2) as usize;
        let parts = self.parts((digits + extra_digits).min(MOST_DIGITS));
        let length: usize = parts.iter().map(|part| part.len() + 1).sum();
        let separator = if length <= LONGEST_LINE {
            " "
        } else {
            "\n    "
        };
        let mut report = Report::default().code(parts.join(separator));
        if self.has_indicators {
            report = report
                .notes(["A level in brackets counts as 1 where it applies, and otherwise as 0."]);
        }
        let text = self.parts(VALUE_DIGITS).join(" ");
        Value::from(Vector::text(&text)).shown_as(report)
    }

    /// The pieces between which a line may break: "y = 1", "+ 2 * x".
    fn parts(&self, digits: usize) -> Vec<String> {
        let summands = self.summands(digits);
        let Some((first, rest)) = summands.split_first() else {
            return vec![format!("{} = 0", self.left)];
        };
        let sign = if first.is_negative { "-" } else { "" };
        let mut parts = vec![format!("{} = {sign}{}", self.left, first.text)];
        for summand in rest {
            let sign = if summand.is_negative { '-' } else { '+' };
            parts.push(format!("{sign} {}", summand.text));
        }
        parts
    }

    fn summands(&self, digits: usize) -> Vec<Summand> {
        let terms = &self.right.terms;
        let symbols: Vec<&String> = terms
            .iter()
            .flat_map(|(monomial, _)| monomial.keys())
            .collect();
        let mut summands = Vec::new();
        for (monomial, coefficient) in terms {
            summands.push(Summand {
                is_negative: *coefficient < 0.0,
                text: trimmed(coefficient.abs(), digits) + &factors(monomial, &symbols),
            });
        }
        for offset in &self.offsets {
            summands.push(Summand {
                is_negative: false,
                text: offset.clone(),
            });
        }
        summands
    }
}

fn left_side(model: &dyn Model) -> Result<String> {
    let response = &model.formula().response()?.typed;
    Ok(match (model.family(), &model.training().classes) {
        (Family::Binomial, Some(classes)) => format!("log-odds({response} = {})", classes.names[1]),
        (Family::Binomial, None) => format!("log-odds({response})"),
        (Family::Poisson, _) => format!("log(mean {response})"),
        (Family::Gaussian, _) => response.clone(),
    })
}

/// " * a * b^2", in the order of `symbols`.
fn factors(monomial: &Monomial, symbols: &[&String]) -> String {
    let mut powers: Vec<(&String, &u32)> = monomial.iter().collect();
    powers.sort_by_key(|(symbol, _)| symbols.iter().position(|known| known == symbol));
    let mut text = String::new();
    for (symbol, &power) in powers {
        text += &format!(" * {symbol}");
        if power != 1 {
            text += &format!("^{power}");
        }
    }
    text
}
