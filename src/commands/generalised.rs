//! Generalised linear models, and the options by which any command takes a family.

use super::declare::{command, scanning};
use super::fitting::{fit, spec_for};
use super::params::{DATA, FORMULA};
use super::roles::{CLUSTER, FREQ, LEVEL};
use crate::error::Result;
use crate::estimators::glm::Glm;
use crate::expr::signature::{Param, Takes, choice, named};
use crate::model::{Distribution, Family, Link, Value};
use crate::session::{Call, Command, Subject};
use std::sync::Arc;

pub const FAMILY: Param = named(
    "family",
    Takes::Word(&["gaussian", "binomial", "poisson", "gamma", "negbin"]),
    "how the response varies; by default that of a model that is handed on, or else gaussian",
);
pub const LINK: Param = named(
    "link",
    Takes::Word(&["identity", "log", "inverse", "logit", "probit", "cloglog"]),
    "the scale on which terms add up; by default identity for gaussian, logit for binomial, and \
     else log",
);
pub const TRIALS: Param = named(
    "trials",
    Takes::Rows,
    "for binomial: each row's number of trials, of which the response counts the successes",
);
const LIKELIHOOD_WEIGHTS: Param = named(
    "weights",
    Takes::Rows,
    "the weight of each row's log-likelihood; a row of weight zero is left out",
);
const SE: Param = choice(
    "se",
    &["classic", "quasi", "hc0", "hc1", "hc2", "hc3", "none"],
    "quasi allows for overdispersion of counts or trials, and hc0 to hc3 for any variance; none \
     is classic",
);

pub const COMMANDS: &[Command] = &[
    scanning(command(
        "glm",
        "A generalised linear model, for outcomes, counts and positive amounts.",
        "load hitters\nglm Salary ~ Years + Hits, family=gamma",
        &[
            FORMULA,
            FAMILY,
            LINK,
            TRIALS,
            LIKELIHOOD_WEIGHTS,
            FREQ,
            SE,
            CLUSTER,
            LEVEL,
            DATA,
        ],
        |call| generalised(call, None),
    )),
    scanning(command(
        "logit",
        "Logistic regression, for a response of two values. Of two texts, it models the second.",
        "load credit\nlogit Student ~ Balance + Rating",
        &[
            FORMULA,
            TRIALS,
            LIKELIHOOD_WEIGHTS,
            FREQ,
            SE,
            CLUSTER,
            LEVEL,
            DATA,
        ],
        |call| generalised(call, Some(Family::LOGISTIC)),
    )),
    scanning(command(
        "poisson",
        "Poisson regression, for counts.",
        "load hitters\npoisson HmRun ~ Years + League + offset(log(AtBat)), se=quasi",
        &[FORMULA, LIKELIHOOD_WEIGHTS, FREQ, SE, CLUSTER, LEVEL, DATA],
        |call| generalised(call, Some(Family::POISSON)),
    )),
];

/// Reads `family=` and `link=`. What is not typed comes from a model that is handed on, whose link
/// goes only with its own distribution. `trials=` alone means the binomial.
pub fn family_of(call: &Call, subject: &Subject) -> Result<Family> {
    if let Some(typed) = call.given("family")
        && let Some(word @ ("quasipoisson" | "quasibinomial")) = typed.word()
    {
        let error = error!("{word} is no family here, but a kind of standard error";
            "write family={}, se=quasi", word.trim_start_matches("quasi"));
        return Err(error.at(&typed.span));
    }
    let before = match &subject.source {
        Some(source) => source.spec.family(),
        None if call.has("trials") => Family::LOGISTIC,
        None => Family::GAUSSIAN,
    };
    let distributions = Distribution::ALL.map(|each| (each.word(), each));
    let distribution = call.choose_optional("family", &distributions)?;
    let distribution = distribution.unwrap_or(before.distribution);
    let links = distribution.links();
    let link = match call.choose_optional("link", &Link::ALL.map(|each| (each.word(), each)))? {
        Some(link) => link,
        None if distribution == before.distribution => before.link,
        None => links[0],
    };
    if !links.contains(&link) {
        let words: Vec<&str> = links.iter().map(|link| link.word()).collect();
        let other = if link.gives_probabilities() {
            ", or write family=binomial"
        } else {
            ""
        };
        refuse!("family={} cannot have link={}", distribution.word(), link.word();
            "choose one of {}{other}", words.join(", "));
    }
    Ok(Family { distribution, link })
}

/// `Gamma`, with its capital, is R's, and has another link there.
fn tell_gammas_apart(call: &Call) {
    let family = call.given("family").and_then(|it| it.word());
    if family == Some("Gamma") && !call.has("link") {
        let note = "The gamma family's link is the log here; for R's, add link=inverse.";
        call.session.receipt(&[note.into()]);
    }
}

/// `fixed` is the family of a command that has only one.
fn generalised(call: &mut Call, fixed: Option<Family>) -> Result<Value> {
    let subject = call.subject()?;
    let family = match fixed {
        Some(family) => family,
        None => family_of(call, &subject)?,
    };
    if fixed.is_none() && family.link == Link::Log {
        tell_gammas_apart(call);
    }
    let spec = spec_for(call, &subject, Arc::new(Glm { family }))?;
    fit(call, &subject, &spec)
}
