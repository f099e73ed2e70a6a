//! Whether a response is one that a distribution can have.

use crate::error::{Error, Located, Result};
use crate::model::{Distribution, Sample};
use crate::words::exact;

/// Refuses a value outside the distribution's range, by its row, and a response that stays at one
/// end of the range.
pub fn check_response(distribution: Distribution, sample: &Sample) -> Result<()> {
    require_in_range(distribution, sample).at(&sample.response_scale.variable.span)
}

fn require_in_range(distribution: Distribution, sample: &Sample) -> Result<()> {
    let values = sample.response.values();
    let name = sample.response_scale.label();
    // Successes were checked against their trials when the sample was made.
    let has_trials = sample.response_scale.trials.is_some();
    let is_checked = has_trials
        || (distribution == Distribution::Binomial && sample.response_scale.has_two_levels);
    let takes_fractions = can_be_pseudo_poisson(distribution, sample);
    let admits = |y: f64| distribution.admits(y) || (takes_fractions && y > 0.0);
    if !is_checked && let Some(position) = values.iter().position(|&y| !admits(y)) {
        return Err(out_of_range(distribution, sample, position));
    }
    let first = distribution.boundary(values[0]);
    if first.is_some() && values.iter().all(|&y| distribution.boundary(y) == first) {
        let share = if has_trials { "the share of " } else { "" };
        refuse!("{share}{name} is the same in every row, so there is nothing to explain";
            "the rows must include other outcomes");
    }
    Ok(())
}

/// Poisson's estimates need only the mean to be right. A search or a penalty may need more. The
/// standard errors are checked when they are made.
fn can_be_pseudo_poisson(distribution: Distribution, sample: &Sample) -> bool {
    distribution == Distribution::Poisson
        && matches!(sample.preparation.estimator, "poisson" | "glm")
}

fn out_of_range(distribution: Distribution, sample: &Sample, position: usize) -> Error {
    let name = sample.response_scale.label();
    let value = sample.response.values()[position];
    let row = sample.rows.id(position) + 1;
    let found = format!("{name} is {} in row {row}", exact(value));
    let model = match sample.preparation.estimator {
        command @ ("logit" | "poisson") => command.to_owned(),
        _ => format!("family={}", distribution.word()),
    };
    match distribution {
        Distribution::Binomial => error!("{model} needs a response of two values, and {found}";
            "use 0 and 1, two texts, or a comparison: I({name} > 0) ~ …; for a count of \
             successes, add trials="),
        Distribution::Gamma => error!("{model} needs a positive response, and {found}";
            "filter {name} > 0, or use family=gaussian, link=log"),
        _ if can_be_pseudo_poisson(distribution, sample) => {
            error!("{model} needs counts, or amounts that are never negative, and {found}";
                "filter {name} >= 0, or use ols")
        }
        _ => error!("{model} needs counts, and {found}";
            "for a rate, model the count and add offset(log(exposure))"),
    }
}
