//! The fitted equation in the original variables.

use super::not_applicable;
use crate::error::Result;
use crate::expr::polynomial::{Monomial, Polynomial};
use crate::model::{Family, Model, Value};
use crate::report::Report;
use crate::table::Vector;
use crate::words::trimmed;

fn product(monomial: &Monomial, order: &[&str]) -> String {
    let mut factors: Vec<(&String, &u32)> = monomial.iter().collect();
    factors.sort_by_key(|(symbol, _)| order.iter().position(|known| known == symbol));
    factors
        .iter()
        .map(|(symbol, power)| {
            if **power == 1 {
                format!(" * {symbol}")
            } else {
                format!(" * {symbol}^{power}")
            }
        })
        .collect()
}

pub fn equation(model: &dyn Model, digits: usize) -> Result<Value> {
    let coefficients = model
        .coefficients()
        .ok_or_else(|| not_applicable(model, "equation"))?;
    let (training, formula) = (model.training(), model.formula());
    let columns = training
        .recipe
        .polynomials()
        .into_iter()
        .zip(&coefficients.estimates)
        .filter(|(_, estimate)| !estimate.is_nan());
    let mut sum = Polynomial::gathered(
        columns.flat_map(|(column, &estimate)| (column * Polynomial::from(estimate)).terms),
    );
    sum.terms.sort_by_key(|(monomial, _)| monomial.len());
    let order: Vec<&str> = sum
        .terms
        .iter()
        .flat_map(|(monomial, _)| monomial.keys())
        .map(String::as_str)
        .collect();
    let response = &formula.response()?.typed;
    let left = match (model.family(), &training.classes) {
        (Family::Binomial, Some(classes)) => format!("log-odds({response} = {})", classes.names[1]),
        (Family::Binomial, None) => format!("log-odds({response})"),
        (Family::Poisson, _) => format!("log(mean {response})"),
        _ => response.clone(),
    };
    let parts = |digits: usize| {
        let term = |(monomial, value): &(Monomial, f64)| {
            format!(
                "{} {}{}",
                if *value < 0.0 { '-' } else { '+' },
                trimmed(value.abs(), digits),
                product(monomial, &order)
            )
        };
        let mut parts: Vec<String> = sum
            .terms
            .iter()
            .map(term)
            .chain(
                formula
                    .offsets
                    .iter()
                    .map(|offset| format!("+ {}", offset.node().span.text())),
            )
            .collect();
        match parts.first_mut() {
            Some(first) => {
                *first = format!(
                    "{left} = {}{}",
                    if first.starts_with('-') { "-" } else { "" },
                    &first[2..]
                )
            }
            None => parts.push(format!("{left} = 0")),
        }
        parts
    };
    // High powers cancel each other, so their coefficients need more digits to give the fit back.
    let shown = parts((digits + 2 * sum.degree().saturating_sub(2) as usize).min(17));
    let text = if shown.iter().map(|part| part.len() + 1).sum::<usize>() <= 78 {
        shown.join(" ")
    } else {
        shown.join("\n    ")
    };
    let has_levels = (0..formula.variables.len()).any(|variable| {
        training
            .recipe
            .levels(variable)
            .is_some_and(|levels| !levels.sum_to_zero)
    });
    let note = has_levels.then(|| {
        "A level in brackets counts as 1 where it applies, and otherwise as 0.".to_owned()
    });
    Ok(Value::from(Vector::text(&parts(15).join(" ")))
        .shown_as(Report::default().code(text).notes(note)))
}
