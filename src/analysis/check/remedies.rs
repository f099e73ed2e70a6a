//! The statement to try after a failed assumption. Each runs as printed.

use super::measures::{MARKED_SKEW, with_extra_columns};
use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::{Encoder, Variable};
use crate::numeric::stats::{argmin, mean, population_sd, range};

/// Each variable whose products are tried costs a pass over the rows.
const MOST_VARIABLES: usize = 8;
/// A term is offered only if it leaves less than this share of the squared error, since a smaller
/// curve would not have failed the check.
const MOST_RSS_LEFT: f64 = 0.99;

pub struct Remedies<'a> {
    pub fit: &'a OlsFit,
    /// How statements can refer to the model; without it they act on the last model.
    pub name: Option<&'a str>,
}

impl Remedies<'_> {
    /// The command on the model.
    pub fn on(&self, command: &str) -> String {
        match self.name {
            Some(name) => format!("{command} {name}"),
            None => command.to_owned(),
        }
    }

    /// The command on the model, with further arguments.
    pub fn with(&self, command: &str, arguments: &str) -> String {
        match self.name {
            Some(name) => format!("{command} {name}, {arguments}"),
            None => format!("{command}({arguments})"),
        }
    }

    pub fn update(&self, change: &str) -> String {
        self.with("update", change)
    }

    /// Adds the square or product that removes the most error.
    pub fn for_curvature(&self) -> Result<String> {
        Ok(match best_product(self.fit)? {
            Some(Product { term, rss }) if rss < MOST_RSS_LEFT * self.fit.solution.rss => {
                self.update(&format!("~ . + {term}"))
            }
            _ => self.on("plot"),
        })
    }

    pub fn for_shape(&self, skew: f64) -> Result<String> {
        let training = &self.fit.training;
        let response = training.recipe.formula.response()?;
        let (least, _) = range(training.response.values());
        let is_plain_column = response.node().column_name().is_some();
        Ok(if skew > MARKED_SKEW && is_plain_column && least > 0.0 {
            self.update(&format!("log({}) ~ .", response.typed))
        } else {
            self.on("influence")
        })
    }

    pub fn for_serial_correlation(&self, order: &Variable) -> String {
        let weighting = self.fit.settings.weighting_as_typed();
        self.with("ols", &format!("se=hac, order={}{weighting}", order.typed))
    }

    pub fn robust_errors(&self) -> String {
        let weighting = self.fit.settings.weighting_as_typed();
        self.with("ols", &format!("se=hc3{weighting}"))
    }

    /// Models the variance by the model's own terms.
    pub fn estimated_weights(&self) -> String {
        let formula = &self.fit.training.recipe.formula;
        let terms: Vec<String> = formula
            .terms
            .iter()
            .map(|term| formula.term_as_typed(term))
            .collect();
        let mut arguments = format!("variance = ~ {}", terms.join(" + "));
        if let Some(frequencies) = &self.fit.settings.frequencies {
            arguments += &format!(", freq={}", frequencies.typed);
        }
        self.with("wls", &arguments)
    }
}

/// A square or product that the model lacks.
struct Product {
    /// As it would be typed.
    term: String,
    /// Of the model with it.
    rss: f64,
}

fn best_product(fit: &OlsFit) -> Result<Option<Product>> {
    let variables = strongest_main_effects(fit);
    let mut columns = Vec::new();
    for variable in &variables {
        let values = variable.node().per_row(&fit.training.rows)?;
        columns.push(standardised(values.values()));
    }
    let mut best: Option<Product> = None;
    for (index, column) in columns.iter().enumerate() {
        let products: Vec<Vec<f64>> = columns[index..]
            .iter()
            .map(|other| column.iter().zip(other).map(|(x, y)| x * y).collect())
            .collect();
        let rss = rss_with_each(fit, &products)?;
        let Some(lowest) = argmin(rss.iter().copied()) else {
            continue;
        };
        let rss = rss[lowest];
        if best.as_ref().is_none_or(|best| rss < best.rss) {
            let first = &variables[index].typed;
            let term = if lowest == 0 {
                format!("I({first}^2)")
            } else {
                format!("{first}:{}", variables[index + lowest].typed)
            };
            best = Some(Product { term, rss });
        }
    }
    Ok(best)
}

/// The variables of the one-column main effects with the largest |t|, in the formula's order.
fn strongest_main_effects(fit: &OlsFit) -> Vec<&Variable> {
    let recipe = &fit.training.recipe;
    let formula = &recipe.formula;
    let mut terms = Vec::new();
    for (term, variables) in formula.terms.iter().enumerate() {
        if let [only] = variables[..]
            && is_one_number(&recipe.encoders[only])
        {
            terms.push(term);
        }
    }
    let errors = fit.coefficients.standard_errors().unwrap_or_default();
    let strength = |term: usize| {
        let slot = recipe.term_slots[term].start;
        // `max` turns the NaN of an aliased term into the weakest.
        (fit.solution.coefficients[slot] / errors[slot])
            .abs()
            .max(0.0)
    };
    terms.sort_by(|&a, &b| strength(b).total_cmp(&strength(a)));
    terms.truncate(MOST_VARIABLES);
    terms.sort_unstable();
    terms
        .into_iter()
        .map(|term| &formula.variables[formula.terms[term][0]])
        .collect()
}

fn is_one_number(encoder: &Encoder) -> bool {
    match encoder {
        Encoder::Number => true,
        Encoder::Factor(levels) => levels.names.len() == 2,
        Encoder::Basis(_) => false,
    }
}

fn standardised(values: &[f64]) -> Vec<f64> {
    let centre = mean(values);
    let sd = population_sd(values).max(f64::MIN_POSITIVE);
    values.iter().map(|value| (value - centre) / sd).collect()
}

/// The model's RSS with each of these columns alone added; NaN for one that it already spans.
fn rss_with_each(fit: &OlsFit, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
    let solution = &fit.solution;
    let with_all = with_extra_columns(fit, columns)?;
    let mut results = Vec::new();
    for extra in 0..columns.len() {
        let mut slots = solution.kept.clone();
        slots.push(solution.slots() + extra);
        let (rank, rss) = with_all.restricted_to(&slots)?;
        results.push(if rank > solution.rank() {
            rss
        } else {
            f64::NAN
        });
    }
    Ok(results)
}
