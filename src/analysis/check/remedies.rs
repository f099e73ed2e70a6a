//! The statement to try after a failed assumption. Each runs as printed, and keeps the model's
//! options.

use super::measures::{MARKED_SKEW, population_sd, with_extra_columns};
use crate::error::Result;
use crate::formula::{Encoder, Variable};
use crate::model::{Coefficients, LeastSquares, Sample};
use crate::numeric::stats::{argmin, range, weighted_mean};

/// Each variable whose products are tried costs a pass over the rows.
const MOST_VARIABLES: usize = 8;
/// A term is offered only if it leaves less than this share of the squared error, since a smaller
/// curve would not have failed the check.
const MOST_RSS_LEFT: f64 = 0.99;

pub struct Remedies<'a> {
    pub view: &'a LeastSquares<'a>,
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
        Ok(match best_product(self.view)? {
            Some(Product { term, rss }) if rss < MOST_RSS_LEFT * self.view.sums.rss() => {
                self.update(&format!("~ . + {term}"))
            }
            _ => self.on("plot"),
        })
    }

    pub fn for_shape(&self, skew: f64) -> Result<String> {
        let response = self.view.fit.formula().response()?;
        let (least, _) = range(self.view.sample.response.values());
        let is_plain_column = response.node().column_name().is_some();
        Ok(if skew > MARKED_SKEW && is_plain_column && least > 0.0 {
            self.update(&format!("log({}) ~ .", response.typed))
        } else {
            self.on("influence")
        })
    }

    /// HAC errors go with neither clusters nor frequencies, and those are to stay.
    pub fn for_serial_correlation(&self, order: &Variable) -> String {
        let roles = &self.view.fit.spec.roles;
        if roles.cluster.is_some() || roles.freq.is_some() {
            self.on("plot")
        } else {
            self.update(&format!("se=hac, order={}", order.typed))
        }
    }

    /// For a model with classic errors.
    pub fn robust_errors(&self) -> String {
        self.update("se=hc3")
    }

    /// Models the variance by the model's own terms.
    pub fn estimated_weights(&self) -> String {
        let formula = self.view.fit.formula();
        let terms: Vec<String> = formula
            .terms
            .iter()
            .map(|term| formula.term_as_typed(term))
            .collect();
        self.update(&format!("variance = ~ {}", terms.join(" + ")))
    }
}

/// A square or product that the model lacks.
struct Product {
    /// As it would be typed.
    term: String,
    /// Of the model with it.
    rss: f64,
}

fn best_product(view: &LeastSquares) -> Result<Option<Product>> {
    let variables = strongest_main_effects(view);
    let mut columns = Vec::new();
    for variable in &variables {
        let values = variable.node().per_row(&view.sample.rows)?;
        columns.push(standardised(values.values(), view.sample));
    }
    let mut best: Option<Product> = None;
    for (index, column) in columns.iter().enumerate() {
        let products: Vec<Vec<f64>> = columns[index..]
            .iter()
            .map(|other| column.iter().zip(other).map(|(x, y)| x * y).collect())
            .collect();
        let rss = rss_with_each(view, &products)?;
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
fn strongest_main_effects<'a>(view: &LeastSquares<'a>) -> Vec<&'a Variable> {
    let recipe = view.fit.recipe();
    let formula = &recipe.formula;
    let mut terms = Vec::new();
    for (term, variables) in formula.terms.iter().enumerate() {
        if let [only] = variables[..]
            && is_one_number(&recipe.encoders[only])
        {
            terms.push(term);
        }
    }
    let quantities = view.fit.coefficients().map(Coefficients::quantities);
    let quantities = quantities.unwrap_or_default();
    let strength = |term: usize| {
        let slot = recipe.term_slots[term].start;
        // `max` turns the NaN of an aliased term into the weakest.
        quantities[slot].statistic().abs().max(0.0)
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

fn standardised(values: &[f64], sample: &Sample) -> Vec<f64> {
    let centre = weighted_mean(values, sample.frequencies());
    let sd = population_sd(values, sample).max(f64::MIN_POSITIVE);
    values.iter().map(|value| (value - centre) / sd).collect()
}

/// The model's RSS with each of these columns alone added; NaN for one that it already spans.
fn rss_with_each(view: &LeastSquares, columns: &[Vec<f64>]) -> Result<Vec<f64>> {
    let solution = view.solution();
    let with_all = with_extra_columns(view, columns)?;
    let mut results = Vec::new();
    for extra in 0..columns.len() {
        let mut slots = solution.kept.clone();
        slots.push(solution.slots() + extra);
        let (rank, rss) = with_all.restricted_to(&slots, view.context)?;
        results.push(if rank > solution.rank() {
            rss
        } else {
            f64::NAN
        });
    }
    Ok(results)
}
