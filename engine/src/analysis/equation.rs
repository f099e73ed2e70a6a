//! The fitted equation in the original variables.

use super::applicability::not_applicable;
use crate::error::Result;
use crate::expr::polynomial::{Monomial, Polynomial};
use crate::model::{Fit, GroupEffects, Link, Value};
use crate::report::Report;
use crate::table::Vector;
use crate::words::{listed, trimmed};

/// The digits of the equation as a value: the most that a double holds of any decimal.
const VALUE_DIGITS: usize = 15;
/// Enough to give any double back, so more would add nothing.
const MOST_DIGITS: usize = 17;
/// A longer equation would not fit a terminal of 80 columns, and gets a line for each term.
const LONGEST_LINE: usize = 78;

pub fn equation(fit: &Fit, digits: usize) -> Result<Value> {
    Ok(Equation::of(fit)?.into_value(digits))
}

pub struct Equation {
    /// The response under its link.
    pub left: String,
    /// With the terms of fewest symbols first.
    pub right: Polynomial,
    /// The labels of the smooths.
    pub curves: Vec<String>,
    /// As typed.
    pub offsets: Vec<String>,
    /// The effects of groups, absorbed or random: `effect(id)`.
    pub groups: Vec<String>,
    /// Whether any symbol stands for an indicator of a level.
    pub has_indicators: bool,
    /// The labels of the columns that were left out as dependent on others.
    pub aliased: Vec<String>,
}

struct Summand {
    is_negative: bool,
    /// Without its sign.
    text: String,
}

impl Equation {
    pub fn of(fit: &Fit) -> Result<Self> {
        let Some(coefficients) = fit.coefficients() else {
            return Err(not_applicable(fit, "equation"));
        };
        if fit.predictor.is_separated() {
            refuse!("under separation some coefficients have no finite estimate, so no finite \
                     equation exists";
                "leave out the terms that separate the outcomes, which summary names");
        }
        let recipe = fit.recipe();
        let (columns, estimates) = (recipe.polynomials(), coefficients.estimates());
        let parametric = recipe.parametric_slots().into_iter();
        let terms = parametric
            .map(|slot| (columns[slot].clone(), estimates[slot]))
            .filter(|(_, estimate)| !estimate.is_nan())
            .flat_map(|(column, estimate)| (column * Polynomial::from(estimate)).terms);
        let mut right = Polynomial::gathered(terms);
        right.terms.sort_by_key(|(monomial, _)| monomial.len());
        let offsets = recipe.formula.offsets.iter();
        let listed = recipe.listed_slots();
        Ok(Self {
            left: left_side(fit)?,
            right,
            curves: Vec::from_iter(recipe.smooth_curves().into_iter().map(|it| it.label)),
            offsets: offsets
                .map(|offset| offset.node().span.text().to_owned())
                .collect(),
            groups: fit
                .predictor
                .group_effects
                .iter()
                .flat_map(group_summands)
                .collect(),
            has_indicators: (0..recipe.formula.variables.len())
                .filter_map(|variable| recipe.levels(variable))
                .any(|levels| !levels.sum_to_zero),
            aliased: coefficients
                .aliased()
                .filter(|slot| listed.contains(slot))
                .map(|slot| recipe.labels[slot].clone())
                .collect(),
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
        let report = Report::default()
            .code(parts.join(separator))
            .notes(self.notes());
        let text = self.parts(VALUE_DIGITS).join(" ");
        Value::from(Vector::text(&text)).shown_as(report)
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.has_indicators {
            notes.push(
                "A level in brackets counts as 1 where it applies, and otherwise as 0.".into(),
            );
        }
        if !self.curves.is_empty() {
            notes.push("Each s() is a fitted curve, which `plot` draws.".into());
        }
        if !self.groups.is_empty() {
            notes.push("Each effect() is the group's own, and is 0 for the average group.".into());
        }
        if !self.aliased.is_empty() {
            notes.push(format!(
                "Left out as linearly dependent on other columns: {}. The equation holds only \
                 where that dependence does.",
                listed(&self.aliased)
            ));
        }
        notes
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
        for whole in self.curves.iter().chain(&self.offsets).chain(&self.groups) {
            summands.push(Summand {
                is_negative: false,
                text: whole.clone(),
            });
        }
        summands
    }
}

/// `effect(g)`, and for a random slope `effect(g, x) * x`.
fn group_summands(effects: &GroupEffects) -> Vec<String> {
    let group = effects.levels.grouping.typed();
    let summand = |slot: usize| match (slot, &effects.recipe) {
        (1.., Some(recipe)) => format!("effect({group}, {0}) * {0}", recipe.labels[slot]),
        _ => format!("effect({group})"),
    };
    let slots = effects.recipe.as_ref().map(|it| it.coefficient_slots());
    slots.unwrap_or(0..1).map(summand).collect()
}

fn left_side(fit: &Fit) -> Result<String> {
    let response = &fit.formula().response()?.typed;
    Ok(match (fit.family().link, &fit.predictor.response.classes) {
        (Link::Logit, Some([_, event])) => format!("log-odds({response} = {event})"),
        (Link::Logit, None) => format!("log-odds({response})"),
        (Link::Identity, _) if !fit.predicts_probability() => response.clone(),
        (Link::Identity, _) => fit.prediction_label(),
        (link, _) if fit.predicts_probability() => {
            format!("{}({})", link.word(), fit.prediction_label())
        }
        (Link::Inverse, _) => format!("1 / (mean {response})"),
        (link, _) => format!("{}(mean {response})", link.word()),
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
