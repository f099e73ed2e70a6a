//! The statement to try after a failed assumption. Each runs as printed and keeps the model's
//! options, and carries the remedies for a curve and for wild rows, on which it was chosen.

use super::axes::{Numbers, Source};
use super::clusters::Clusters;
use super::curvature::{self, Errors};
use super::diagnosis::Diagnosis;
use super::distribution::Normality;
use super::mending::{
    ReadFormula, best_fit, change_of_response, fit_changed, fits_far_better, to_logarithm,
};
use super::panel::units;
use super::residuals::{Residuals, if_possible};
use super::smoothing::smoothed;
use super::variance::{self, Pattern, UnequalVariance};
use super::wild::WildRows;
use crate::analysis::collinearity::{Inflation, TROUBLING_VIF, centred_inflations};
use crate::context::Context;
use crate::error::Result;
use crate::expr::{Nature, Node, NodeKind};
use crate::formula::{Formula, Grouping, Variable};
use crate::model::{Fit, Purpose, StandardErrors, Weights};
use crate::numeric::stats::{argmin, range};

/// Below this ratio of standard deviations, weights gain too little to be worth estimating.
const WEIGHTS_PAY_FROM: f64 = 2.0;
/// With fewer observations, estimated weights make the standard errors too small.
const LEAST_FOR_WEIGHTS: f64 = 100.0;
/// Bartlett's weights fade with the lag, so HAC errors need this many times the lag in question.
const HAC_REACH: usize = 3;
/// Each costs a fit, and a model with more such terms needs a penalty or a search.
const MOST_DROPPED: usize = 10;

/// How statements can refer to the model and its rows.
pub struct Naming {
    /// Without one they act on the last model.
    pub model: Option<String>,
    /// Whether the model's table is the current one.
    pub has_current_table: bool,
}

pub struct Remedies<'a, 'b> {
    pub diagnosis: &'a Diagnosis<'a>,
    pub naming: &'a Naming,
    pub read: &'a mut ReadFormula<'b>,
}

impl Naming {
    /// The command on the model.
    pub fn on(&self, command: &str) -> String {
        match &self.model {
            Some(name) => format!("{command} {name}"),
            None => command.to_owned(),
        }
    }

    /// The command on the model, with further arguments.
    pub fn with(&self, command: &str, arguments: &str) -> String {
        match &self.model {
            Some(name) => format!("{command} {name}, {arguments}"),
            None => format!("{command}({arguments})"),
        }
    }
}

impl Remedies<'_, '_> {
    pub fn on(&self, command: &str) -> String {
        self.naming.on(command)
    }

    pub fn with(&self, command: &str, arguments: &str) -> String {
        self.naming.with(command, arguments)
    }

    /// With the curve mended and the wild rows left out.
    fn update(&self, formula: Option<&Formula>, options: Option<String>) -> String {
        let diagnosis = self.diagnosis;
        let formula = formula.unwrap_or(&diagnosis.clean().fit.spec.formula);
        let change = change_between(&diagnosis.model.fit.spec.formula, formula);
        let arguments = [change, self.without_wild_rows(), options];
        let arguments: Vec<String> = arguments.into_iter().flatten().collect();
        if arguments.is_empty() {
            return self.on("plot");
        }
        self.with("update", &arguments.join(", "))
    }

    pub fn for_curve_or_wild_rows(&self) -> String {
        self.update(None, None)
    }

    /// Another way to follow the curves, if the mending has none of `s(x)`.
    pub fn by_smooths(&mut self) -> Result<Option<String>> {
        let Some(mending) = &self.diagnosis.mending else {
            return Ok(None);
        };
        let formula = smoothed(&self.diagnosis.model, mending, self.read)?;
        Ok(formula.map(|formula| self.update(Some(&formula), None)))
    }

    pub fn without_term(&self, term: &str) -> String {
        self.with("update", &format!("~ . - {term}"))
    }

    /// Drops the worst term until none overlaps, but never one from under its interaction, which would
    /// take over its columns.
    pub fn for_collinearity(&mut self, model: &Residuals) -> Result<String> {
        let mut change = "~ .".to_owned();
        let mut fit = model.fit.clone();
        for _ in 0..MOST_DROPPED {
            let (vifs, worst) = inflations(&fit, model.context)?;
            let Some(worst) = worst.filter(|&term| vifs[term] > TROUBLING_VIF) else {
                break;
            };
            let formula = fit.formula();
            let is_free = |term: &usize| outermost(formula, *term) == *term;
            let mut troubling = (0..vifs.len()).rev().filter(|&it| vifs[it] > TROUBLING_VIF);
            let free = Some(worst)
                .filter(is_free)
                .or_else(|| troubling.find(is_free));
            let term = free.unwrap_or_else(|| outermost(formula, worst));
            change += &format!(" - {}", formula.term_as_typed(&formula.terms[term]));
            match fit_changed(model, &change, self.read)? {
                Some(smaller) => fit = smaller,
                None => break,
            }
        }
        Ok(self.with("update", &change))
    }

    /// Filtering is plainest, but it would shift a `lag` or a list, and lose a row's other copies.
    fn without_wild_rows(&self) -> Option<String> {
        let wild = &self.diagnosis.wild.rows;
        if wild.is_empty() {
            return None;
        }
        let spec = &self.diagnosis.model.fit.spec;
        if let Some(freq) = &spec.roles.freq {
            let less = wild
                .iter()
                .map(|wild| format!(" - (row() == {})", wild.row));
            return Some(format!(
                "freq=pmax({}{}, 0)",
                freq.typed,
                String::from_iter(less)
            ));
        }
        let conditions: Vec<String> = wild
            .iter()
            .map(|wild| format!("row() != {}", wild.row))
            .collect();
        let kept = conditions.join(" and ");
        let roles = spec
            .roles
            .weight_variables()
            .iter()
            .chain(&spec.roles.trials)
            .chain(spec.roles.clusters());
        let mut variables = spec.formula.all_variables().chain(roles);
        if self.naming.has_current_table && !variables.any(depends_on_position) {
            return Some(format!("data=filter({kept})"));
        }
        Some(match &spec.roles.weights {
            None => format!("weights=({kept})"),
            Some(Weights::Given(weights)) => format!("weights=({}) * ({kept})", weights.typed),
            Some(Weights::Estimated(_)) => format!("freq=({kept})"),
        })
    }

    /// `None` if no transformation both fits better and makes the errors normal.
    pub fn for_shape(&mut self) -> Result<Option<String>> {
        let clean = self.diagnosis.clean();
        for function in ["log", "sqrt"] {
            if let Some(change) = change_of_response(clean, function)
                && let Some(fit) = best_fit(clean, &[change], self.read)?
                && self.is_sound(&Residuals::of(&fit, clean.context)?)?
            {
                return Ok(Some(self.update(Some(&fit.spec.formula), None)));
            }
        }
        Ok(None)
    }

    /// A transformation or weights mend the predictions' intervals too, so they come first.
    pub fn for_variance(&mut self, found: &UnequalVariance) -> Result<String> {
        if let Some(transformation) = self.for_shape()? {
            return Ok(transformation);
        }
        if let Some(units) = units(self.diagnosis.clean()) {
            return Ok(self.for_units(&units.levels.grouping));
        }
        let option = self.variance_model(found)?;
        Ok(self.update(None, Some(option.unwrap_or("se=hc3".into()))))
    }

    fn variance_model(&mut self, found: &UnequalVariance) -> Result<Option<String>> {
        let clean = self.diagnosis.clean();
        let Source::Predictor { typed: x, .. } = &found.source else {
            return Ok(None);
        };
        let has_weights = clean.fit.spec.roles.weights.is_some();
        let pays = found.ratio.max(found.ratio.recip()) >= WEIGHTS_PAY_FROM;
        if has_weights
            || !clean.is_least_squares()
            || !pays
            || clean.n < LEAST_FOR_WEIGHTS
            || !self.diagnosis.wild.rows.is_empty()
        {
            return Ok(None);
        }
        let candidates = match found.pattern {
            Pattern::Level(_) => vec![format!("~ {x}")],
            Pattern::Fan => vec![format!("~ {x}"), format!("~ log({x})")],
            Pattern::BowTie => vec![format!("~ {x} + I({x}^2)"), format!("~ ns({x}, df=4)")],
        };
        let nothing = Formula::of_variables(Vec::new());
        for terms in candidates {
            let fit = (self.read)(&terms, &nothing).and_then(|formula| {
                let mut spec = clean.fit.spec.clone();
                spec.roles.weights = Some(Weights::Estimated(Box::new(formula)));
                spec.fit_for(Purpose::Prediction, &clean.sample().rows, clean.context)
            });
            if let Some(fit) = if_possible(fit, clean.context)?
                && fit.statistics.rows == clean.rows()
                && self.is_sound(&Residuals::of(&fit, clean.context)?)?
            {
                return Ok(Some(format!("variance = {terms}")));
            }
        }
        Ok(None)
    }

    /// Whether a least-squares fit to the clean rows would pass on linearity, normality, variance and
    /// influence. Correlated errors pass for a curve, so with them none is sought.
    fn is_sound(&self, model: &Residuals) -> Result<bool> {
        let correlation = self.diagnosis.serial_fault();
        let timeline = self.diagnosis.timeline()?;
        let serial = correlation.map(|found| (&timeline, found));
        let is_straight = || -> Result<bool> {
            let clusters = Clusters::possible_in(model)?;
            let curvature = curvature::search(model, Errors::Robust(clusters.as_ref()))?;
            Ok(curvature.failure().is_none())
        };
        Ok(
            Normality::of_residuals(model).is_none_or(|found| !found.evidence.fails())
                && variance::search(model, serial)?.is_none_or(|found| !found.evidence.fails())
                && (serial.is_some() || is_straight()?)
                && WildRows::of(model, false)?.rows.is_empty(),
        )
    }

    /// The predictor whose highest value is at this position, and the statement that takes its
    /// logarithm, if that fits far better.
    pub fn for_long_tail(&mut self, position: usize) -> Result<Option<(String, String)>> {
        let model = &self.diagnosis.model;
        for axis in &model.predictors {
            let is_highest = |it: &Numbers| it.values()[position] == range(it.values()).1;
            if axis.numbers().is_some_and(is_highest)
                && let Some(change) = to_logarithm(model, axis).map(|edits| format!("~ .{edits}"))
                && fits_far_better(model, &change, self.read)?
            {
                let statement = self.with("update", &change);
                return Ok(Some((axis.source.label().to_owned(), statement)));
            }
        }
        Ok(None)
    }

    pub fn for_dispersion(&self) -> String {
        self.update(None, Some(format!("se={}", StandardErrors::Quasi.word())))
    }

    pub fn for_units(&self, units: &Grouping) -> String {
        let keys: Vec<&str> = units.keys.iter().map(|key| &key.typed[..]).collect();
        let mut options = match keys[..] {
            [key] => format!("cluster={key}"),
            _ => format!("cluster=paste({})", keys.join(", ")),
        };
        if self.diagnosis.model.fit.spec.errors != StandardErrors::Classic {
            options += ", se=none";
        }
        self.update(None, Some(options))
    }

    /// HAC errors go with neither clusters nor frequencies, nor with several rows at one time. Then
    /// whole stretches of time become the clusters.
    pub fn for_correlation(&self, order: &Variable, lag: usize) -> Result<String> {
        let spec = &self.diagnosis.model.fit.spec;
        let timeline = self.diagnosis.timeline()?;
        let time = &order.typed;
        let mut options = Vec::new();
        if spec.roles.freq.is_some() || timeline.has_ties() {
            let length = timeline.rows_per_stretch(HAC_REACH * lag);
            options.push(format!("cluster=floor(rank({time}) / {length})"));
            if spec.errors != StandardErrors::Classic {
                options.push("se=none".into());
            }
        } else {
            options.push(format!("se=hac, order={time}"));
            if lag > 1 || matches!(spec.errors, StandardErrors::Hac { .. }) {
                options.push(format!("lags={}", HAC_REACH * lag));
            }
            if spec.roles.cluster.is_some() {
                options.push("cluster=none".into());
            }
        }
        Ok(self.update(None, Some(options.join(", "))))
    }
}

/// Each term's variance inflation factor, and the term that adds least to the others.
pub fn inflations(fit: &Fit, context: &Context) -> Result<(Vec<f64>, Option<usize>)> {
    let inflations = centred_inflations(fit, context)?;
    let vifs: Vec<f64> = inflations.iter().map(Inflation::per_column).collect();
    // Of the terms in an exact dependence, that is the last.
    let last_tied = vifs.iter().rposition(|vif| vif.is_infinite());
    let worst = last_tied.or_else(|| argmin(vifs.iter().map(|vif| -vif)));
    Ok((vifs, worst))
}

/// The largest term that contains this one, which may be itself.
pub fn outermost(formula: &Formula, term: usize) -> usize {
    let terms = &formula.terms;
    let contains = |other: &usize| terms[term].iter().all(|it| terms[*other].contains(it));
    let containing = (0..terms.len()).filter(contains);
    containing
        .max_by_key(|&other| terms[other].len())
        .unwrap_or(term)
}

fn depends_on_position(variable: &Variable) -> bool {
    let is_positional = |node: &Node| {
        node.nature() == Nature::RowNumber || matches!(node.kind, NodeKind::Hidden { .. })
    };
    let mut inputs = variable.inputs.iter();
    inputs.any(|input| input.uses_order() || input.any(&is_positional))
}

/// As `update` takes it; `None` if there is none.
fn change_between(old: &Formula, new: &Formula) -> Option<String> {
    let terms = |formula: &Formula| -> Vec<String> {
        let terms = formula.terms.iter();
        terms.map(|term| formula.term_as_typed(term)).collect()
    };
    let old_terms = terms(old);
    let new_terms = terms(new);
    let mut edits = String::new();
    for term in old_terms.iter().filter(|term| !new_terms.contains(term)) {
        edits += &format!(" - {term}");
    }
    for term in new_terms.iter().filter(|term| !old_terms.contains(term)) {
        edits += &format!(" + {term}");
    }
    if new.intercept && !old.intercept {
        edits += " + 1";
    }
    let response = &new.response.as_ref()?.typed;
    if *response != old.response.as_ref()?.typed {
        return Some(format!("{response} ~ .{edits}"));
    }
    (!edits.is_empty()).then(|| format!("~ .{edits}"))
}
