//! What a summary says in words: the estimates' units, and what went wrong, with what to try next.

use super::maximum::Maximum;
use crate::formula::{Encoder, Recipe};
use crate::model::{Distribution, Family, Fit, Inference, Link, NotEstimable, StandardErrors};
use crate::numeric::distributions::chi_square_tail;
use crate::words::{counted, listed, trimmed};

/// From here on, standard errors are more than a tenth too small.
const DISPERSION_THAT_MATTERS: f64 = 1.25;
/// As strict as the tests of `check`.
const SIGNIFICANT: f64 = 0.01;

pub fn title(family: Family) -> String {
    let Family { distribution, link } = family;
    let name = match (distribution, link) {
        (Distribution::Binomial, Link::Logit) => return "Logistic regression".into(),
        (Distribution::Binomial, Link::Probit) => return "Probit regression".into(),
        (Distribution::Binomial, _) => "Binomial",
        (Distribution::Gaussian, _) => "Gaussian",
        (Distribution::Poisson, _) => "Poisson",
        (Distribution::Gamma, _) => "Gamma",
        (Distribution::NegativeBinomial { .. }, _) => "Negative binomial",
    };
    if link == distribution.links()[0] {
        return format!("{name} regression");
    }
    format!("{name} regression, {} link", link.word())
}

/// "Estimates are in log-odds of low; `explain` gives odds ratios."
pub fn units_note(fit: &Fit) -> String {
    let Family { distribution, link } = fit.family();
    let response = fit.predictor.response.event_label();
    let units = match link {
        Link::Logit => format!("log-odds of {response}"),
        Link::Log if distribution != Distribution::Binomial => {
            format!("logs of the expected {response}")
        }
        _ => format!("units of {}", fit.link_label()),
    };
    let help = match (fit.family().ratio(), link) {
        (Some(ratio), _) => format!("; `explain` gives {ratio}s"),
        (None, Link::Identity) => String::new(),
        (None, Link::Inverse) => "; `effects` gives changes in the mean".into(),
        (None, _) => "; `effects` gives changes in the probability".into(),
    };
    format!("Estimates are in {units}{help}.")
}

pub(super) fn notes(fit: &Fit, maximum: &Maximum) -> Vec<String> {
    let notes = [
        separation_note(fit, maximum),
        (!maximum.findings.has_converged).then(|| convergence_note(fit.family())),
        edge_note(maximum),
        overdispersion_note(fit, maximum.totals.pearson, maximum.df_resid()),
        theta_note(fit.family()),
        quasi_note(fit),
    ];
    notes.into_iter().flatten().collect()
}

fn separation_note(fit: &Fit, maximum: &Maximum) -> Option<String> {
    let rows = maximum.separated.rows;
    let finding = finding_of(fit, rows)?;
    if maximum.absorbed.is_some() {
        return Some(format!(
            "{finding}, and no prediction for such rows. The other estimates and the degrees of \
             freedom are those of the other rows."
        ));
    }
    let predictions = if rows < fit.statistics.rows {
        "such rows. The degrees of freedom are those of the other rows"
    } else {
        "any row"
    };
    let remedy = if is_due_to_levels(fit.recipe(), &unbounded_slots(fit)?) {
        "Drop the term, or merge its levels"
    } else {
        "Drop the term that predicts it"
    };
    Some(format!(
        "{finding}, and no prediction for {predictions}. With classic standard errors, `anova` \
         still gives a likelihood-ratio test. {remedy}; or, to predict every row, try `ridge`."
    ))
}

/// How a note on separation begins, if any row is separated.
pub fn separation_finding(fit: &Fit, is_separated: &[bool]) -> Option<String> {
    finding_of(fit, is_separated.iter().filter(|is| **is).count())
}

fn finding_of(fit: &Fit, rows: usize) -> Option<String> {
    if rows == 0 {
        return None;
    }
    let is_unbounded = unbounded_slots(fit)?;
    let slots = fit.recipe().listed_slots().into_iter();
    let mut labels = listed(
        slots
            .filter(|&slot| is_unbounded[slot])
            .map(|slot| &fit.recipe().labels[slot]),
    );
    if labels.is_empty() {
        labels += "some of the absorbed effects";
    }
    Some(format!(
        "Separation: the outcome of {} is predicted perfectly, so there is no finite estimate for \
         {labels}",
        counted(rows, "row")
    ))
}

fn unbounded_slots(fit: &Fit) -> Option<Vec<bool>> {
    let coefficients = fit.coefficients()?;
    let null_space = &coefficients.null_space;
    Some(null_space.involved(NotEstimable::Separated, coefficients.slots()))
}

/// Whether every term with an unbounded slot has a factor with levels enough to merge some.
fn is_due_to_levels(recipe: &Recipe, is_unbounded: &[bool]) -> bool {
    let is_factor = |&variable: &usize| matches!(recipe.encoders[variable], Encoder::Factor(_));
    let terms = recipe.formula.terms.iter().zip(&recipe.term_slots);
    terms
        .filter(|(_, slots)| is_unbounded[slots.start..slots.end].contains(&true))
        .all(|(term, slots)| slots.len() > 1 && term.iter().any(is_factor))
}

fn convergence_note(family: Family) -> String {
    let usual = family.distribution.links()[0];
    let remedy = if family.link == usual {
        "Look for extreme values with `describe`, or try `ridge`".into()
    } else {
        format!(
            "The link may not suit the data: try `glm link={}`",
            usual.word()
        )
    };
    format!("The fit did not converge; do not trust these estimates. {remedy}.")
}

fn edge_note(maximum: &Maximum) -> Option<String> {
    let rows = maximum.findings.rows_on_edge;
    let Family { distribution, link } = maximum.family;
    let edge = match (distribution, link) {
        (Distribution::Binomial, Link::Log) => "a probability of 1",
        (Distribution::Binomial, _) => "a probability of 0 or 1",
        _ => "a mean of 0",
    };
    (rows > 0).then(|| {
        format!(
            "On the edge: the best fit gives {} {edge}, and the {} link would go further if it \
             could. The standard errors and tests do not hold there. Try `glm link={}`.",
            counted(rows, "row"),
            link.word(),
            distribution.links()[0].word()
        )
    })
}

/// `pearson` is the chi-square.
pub fn is_overdispersed(fit: &Fit, pearson: f64, df_resid: f64) -> bool {
    fit.spec.may_be_overdispersed()
        && df_resid > 0.0
        && pearson / df_resid > DISPERSION_THAT_MATTERS
        && chi_square_tail(pearson, df_resid) < SIGNIFICANT
}

pub fn errors_allow_for_dispersion(fit: &Fit) -> bool {
    fit.spec.errors != StandardErrors::Classic || fit.spec.roles.cluster.is_some()
}

/// Unless the standard errors allow for it already.
pub fn overdispersion_note(fit: &Fit, pearson: f64, df_resid: f64) -> Option<String> {
    let (model, other) = match fit.family().distribution {
        Distribution::Binomial => ("binomial", ""),
        _ if !fit.formula().parts.absorbed.is_empty() => ("Poisson", ", or cluster="),
        _ => ("Poisson", ", or try `glm family=negbin`"),
    };
    (is_overdispersed(fit, pearson, df_resid) && !errors_allow_for_dispersion(fit)).then(|| {
        format!(
            "Overdispersion: the variance of the counts is {} times what a {model} model assumes, \
             so these standard errors are too small. Add se=quasi{other}.",
            trimmed(pearson / df_resid, 3)
        )
    })
}

fn theta_note(family: Family) -> Option<String> {
    let note = if family.distribution.theta()?.is_finite() {
        "The variance is mean + mean²/theta. The standard errors take theta as known."
    } else {
        "The counts vary no more than a Poisson model allows, so theta is infinite and this is \
         the Poisson fit. Try `glm family=poisson`."
    };
    Some(note.into())
}

fn quasi_note(fit: &Fit) -> Option<String> {
    let note = "A quasi-likelihood has no AIC or BIC; `anova` and `cv` can compare such models.";
    (fit.spec.errors == StandardErrors::Quasi).then(|| note.into())
}
