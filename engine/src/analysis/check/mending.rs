//! The choice of a formula that follows a curve, made by fitting the likely ones.

use super::axes::{Axis, Source};
use super::curvature::{self, Curve, Errors};
use super::evidence::THRESHOLD;
use super::probes::Place;
use super::residuals::{Residuals, if_possible};
use crate::error::Result;
use crate::estimators::gam::admit_smooths;
use crate::estimators::glm::loglik;
use crate::formula::{Formula, Inverse};
use crate::model::{Fit, Purpose};
use crate::numeric::stats::{range, sum_by};

/// Each round mends one curve or interaction, at the cost of several fits.
const MOST_ROUNDS: usize = 4;
/// A curve along the fit is sought in this many predictors, the strongest.
pub const MOST_PREDICTORS: usize = 4;
/// A deviance below this share of the unmended one is rounding, and tells no remedies apart.
const EXACT: f64 = 1e-16;

/// Reads a formula as `update` would, with `.` for the given one. What is tried is thus exactly
/// what is printed.
pub type ReadFormula<'a> = dyn FnMut(&str, &Formula) -> Result<Formula> + 'a;

pub struct Mending {
    pub formula: Formula,
    /// The curves that it follows, in the order found.
    pub places: Vec<Place>,
    /// Whether no curve is left.
    pub is_complete: bool,
}

/// What may stand in a predictor's place. Of two that fit alike, the earlier is taken.
fn replacements(model: &Residuals, source: &Source) -> Vec<String> {
    let x = source.label();
    let mut replacements = vec![format!("log({x})"), format!("poly({x}, 3)")];
    let variables = &model.fit.formula().variables;
    let mut own = source.variables().iter().map(|&index| &variables[index]);
    if let Some(smooth) = own.find_map(|variable| variable.shape.as_smooth()) {
        replacements.push(format!("s({x}, k={})", 2 * smooth.knots_wanted()));
    } else if fits_smooths_quickly(model) {
        replacements.push(format!("s({x})"));
    } else {
        replacements.extend([4, 8].map(|df| format!("ns({x}, df={df})")));
    }
    replacements
}

/// Beyond least squares, choosing a smoothness takes tens of passes over the rows. No model with
/// absorbed effects has smooths.
pub fn fits_smooths_quickly(model: &Residuals) -> bool {
    model.sample().absorbed.is_empty() && (model.is_least_squares() || !model.is_large())
}

/// What may stand beside it.
fn companions(x: &str) -> [String; 2] {
    [format!("I({x}^2)"), format!("log({x})")]
}

/// `None` if nothing that was tried fits better.
pub fn mend(
    model: &Residuals,
    curve: &Curve,
    errors: Errors,
    read: &mut ReadFormula,
) -> Result<Option<Mending>> {
    let mut mended: Option<Residuals> = None;
    let mut places = Vec::new();
    let mut place = Some(curve.place.clone());
    for _ in 0..MOST_ROUNDS {
        let current = mended.as_ref().unwrap_or(model);
        let Some(next) = &place else { break };
        let Some(fit) = best_fit(current, &changes(current, next), read)? else {
            break;
        };
        if !places.contains(next) {
            places.push(next.clone());
        }
        let better = Residuals::of(&fit, model.context)?;
        let left = curvature::search(&better, errors)?;
        place = left.failure().map(|curve| curve.place.clone());
        mended = Some(better);
    }
    Ok(mended.map(|mended| Mending {
        formula: Formula::clone(&mended.fit.spec.formula),
        places,
        is_complete: place.is_none(),
    }))
}

fn changes(model: &Residuals, place: &Place) -> Vec<String> {
    let mut changes = Vec::new();
    match place {
        Place::Between(a, b) => changes.push(format!("~ . + {}", interaction(model, a, b))),
        Place::Along(Source::Fit) => changes.extend(changes_for_fit(model)),
        Place::Along(source) => changes.extend(changes_along(model, source)),
    }
    if !model.fit.formula().intercept {
        changes.push("~ . + 1".into());
    }
    changes.extend(change_of_response(model, "log"));
    changes.extend(power_law(model, place));
    changes
}

/// A smooth holds a line already, so a factor is crossed with the whole curve.
fn interaction(model: &Residuals, a: &Source, b: &Source) -> String {
    let recipe = model.fit.recipe();
    let beside = |own: &Source, other: &Source| {
        let is_factor = |&index: &usize| recipe.levels(index).is_some();
        let mut variables = own
            .variables()
            .iter()
            .map(|&it| &recipe.formula.variables[it]);
        match variables.find(|variable| variable.shape.as_smooth().is_some()) {
            Some(smooth) if other.variables().iter().any(is_factor) => smooth.typed.clone(),
            _ => own.label().to_owned(),
        }
    };
    format!("{}:{}", beside(a, b), beside(b, a))
}

/// The logarithms of the response and of predictors together, of which neither may help alone.
fn power_law(model: &Residuals, place: &Place) -> Option<String> {
    let mut change = change_of_response(model, "log")?;
    let is_concerned = |axis: &&Axis| match place {
        Place::Along(Source::Fit) => true,
        Place::Along(source) => axis.source == *source,
        Place::Between(..) => false,
    };
    let formula = model.fit.formula();
    let axes = model.predictors.iter().filter(is_concerned);
    let edits: Vec<String> = axes.filter_map(|axis| to_logarithm(model, axis)).collect();
    // Two edits of one product would undo each other.
    let has_products = formula.terms.iter().any(|term| term.len() > 1);
    if edits.is_empty() || (has_products && edits.len() > 1) {
        return None;
    }
    change.extend(edits);
    Some(change)
}

/// " - x + log(x)", for a positive predictor that is a plain column.
pub fn to_logarithm(model: &Residuals, axis: &Axis) -> Option<String> {
    let formula = model.fit.formula();
    let variables = axis.source.variables();
    let (least, _) = range(axis.numbers()?.values());
    let is_plain =
        matches!(variables, [only] if formula.variables[*only].node().column_name().is_some());
    let logarithm = format!("log({})", axis.source.label());
    (is_plain && least > 0.0).then(|| replacing(formula, variables, &logarithm))
}

/// Whether the change makes the rows so much likelier that chance would do so less often than a test
/// fails.
pub fn fits_far_better(model: &Residuals, change: &str, read: &mut ReadFormula) -> Result<bool> {
    let needed = criterion(model, &model.fit) + 2.0 * THRESHOLD.ln();
    let fit = fit_changed(model, change, read)?;
    Ok(fit.is_some_and(|fit| criterion(model, &fit) < needed))
}

fn changes_along(model: &Residuals, source: &Source) -> Vec<String> {
    let formula = model.fit.formula();
    let x = source.label();
    let mut changes: Vec<String> = companions(x).map(|term| format!("~ . + {term}")).into();
    let first = &formula.variables[source.variables()[0]];
    let mut replacements = replacements(model, source);
    // Where a transformed column curves, the column itself may not.
    if let [column] = first.columns()[..]
        && first.node().column_name().is_none()
    {
        replacements.insert(0, column.span.text().to_owned());
    }
    for replacement in replacements {
        let edits = replacing(formula, source.variables(), &replacement);
        changes.push(format!("~ .{edits}"));
    }
    changes
}

/// The edits that put `replacement` for these variables in every term.
pub fn replacing(formula: &Formula, variables: &[usize], replacement: &str) -> String {
    let mut removed = String::new();
    let mut added = String::new();
    for term in &formula.terms {
        if term.iter().any(|index| variables.contains(index)) {
            let part = |index: &usize| {
                if variables.contains(index) {
                    replacement
                } else {
                    &formula.variables[*index].typed
                }
            };
            let parts: Vec<&str> = term.iter().map(part).collect();
            removed += &format!(" - {}", formula.term_as_typed(term));
            added += &format!(" + {}", parts.join(":"));
        }
    }
    removed + &added
}

/// A curve along the fit belongs to the response, to an offset, or to several predictors at once.
fn changes_for_fit(model: &Residuals) -> Vec<String> {
    let mut changes = Vec::from_iter(change_of_response(model, "sqrt"));
    for offset in &model.fit.formula().offsets {
        changes.push(format!("~ . + I({})", offset.node().span.text()));
    }
    let strongest = model.strongest(MOST_PREDICTORS);
    let labels: Vec<&str> = strongest.iter().map(|axis| axis.source.label()).collect();
    let products = format!("~ . + ({})^2", labels.join(" + "));
    let mut squares = String::new();
    for axis in strongest.iter().filter(|axis| axis.numbers().is_some()) {
        let square = format!(" + I({}^2)", axis.source.label());
        changes.push(format!("~ .{square}"));
        squares += &square;
    }
    changes.push(format!("{products}{squares}"));
    changes.push(products);
    changes
}

/// `log(y) ~ .` or the like, for a positive response that is a plain column. An offset is in the
/// response's units, and would lose its meaning.
pub fn change_of_response(model: &Residuals, function: &str) -> Option<String> {
    let sample = model.sample();
    let response = model.fit.formula().response.as_ref()?;
    let (least, _) = range(sample.response.values());
    let is_plain = response.node().column_name().is_some() && sample.offset.is_none();
    let is_possible = model.is_least_squares() && is_plain && least > 0.0;
    is_possible.then(|| format!("{function}({}) ~ .", response.typed))
}

/// The same rows and weights under a changed formula; `None` if that cannot be fitted to them all.
pub fn fit_changed(model: &Residuals, change: &str, read: &mut ReadFormula) -> Result<Option<Fit>> {
    let formula = read(change, &model.fit.spec.formula);
    match if_possible(formula, model.context)? {
        Some(formula) => fit_formula(model, formula),
        None => Ok(None),
    }
}

pub fn fit_formula(model: &Residuals, formula: Formula) -> Result<Option<Fit>> {
    let context = model.context;
    let sample = model.sample();
    let attempt = || {
        let (complete, _) = formula.complete_rows_with(&[], &sample.rows, context)?;
        if complete.len() < sample.rows.len() {
            return Ok(None);
        }
        let sample = sample.with_formula(formula, context)?;
        let mut spec = model.fit.spec.with_formula(sample.formula.clone());
        admit_smooths(&mut spec);
        spec.fit_sample(Purpose::Prediction, sample, context)
            .map(Some)
    };
    Ok(if_possible(attempt(), context)?.flatten())
}

/// `None` if none fits better than the model does.
pub fn best_fit(
    model: &Residuals,
    changes: &[String],
    read: &mut ReadFormula,
) -> Result<Option<Fit>> {
    let mut best = None;
    let mut lowest = criterion(model, &model.fit);
    for change in changes {
        let Some(fit) = fit_changed(model, change, read)? else {
            continue;
        };
        let value = criterion(model, &fit);
        if value < lowest {
            lowest = value;
            best = Some(fit);
        }
    }
    Ok(best)
}

/// Schwarz's, for a fit to the rows of `model`. It is missing for one with no residuals to spare.
fn criterion(model: &Residuals, fit: &Fit) -> f64 {
    let sample = model.sample();
    let n = sample.n();
    let deviance = fit.details.deviance().unwrap_or(f64::NAN);
    let parameters = fit.statistics.parameters.unwrap_or(f64::NAN);
    if n - parameters < 2.0 {
        return f64::NAN;
    }
    let distribution = fit.family().distribution;
    let misfit = if distribution.theta().is_some() {
        // Each fit's deviance is at its own θ.
        -2.0 * loglik(distribution, sample, deviance).unwrap_or(f64::NAN)
    } else if fit.spec.may_be_overdispersed() || !model.has_known_dispersion() {
        n * deviance.max(EXACT * model.rss).ln()
    } else {
        deviance
    };
    misfit - 2.0 * log_jacobian(model, fit) + parameters * n.ln()
}

/// Puts the likelihood of a transformed response into the units of the model's own, as Box and Cox
/// do.
fn log_jacobian(model: &Residuals, fit: &Fit) -> f64 {
    /// A central difference with this relative step is good to ten digits.
    const STEP: f64 = 1e-5;
    let sample = model.sample();
    let scale = &fit.predictor.response;
    let is_new = scale.label() != sample.response_scale.label();
    let (Some(inverse), Ok(changed)) = (
        Inverse::of(&scale.variable).filter(|_| is_new),
        fit.sample(),
    ) else {
        return 0.0;
    };
    let values = changed.response.values();
    let log_slope = |row: usize| {
        let step = STEP * values[row].abs().max(STEP);
        let rise = inverse.apply(values[row] + step) - inverse.apply(values[row] - step);
        sample.rows.frequency(row) * (2.0 * step / rise).ln()
    };
    sum_by(values.len(), &log_slope)
}
