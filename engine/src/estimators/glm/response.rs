//! Whether a response is one that a distribution can have.

use crate::error::{Error, Located, Result};
use crate::model::{Distribution, Sample};
use crate::numeric::extent::Extent;
use crate::words::exact;

/// Refuses a value outside the distribution's range, by its row, and a response that stays at one
/// end of the range.
pub fn check_response(distribution: Distribution, sample: &Sample) -> Result<()> {
    sample.rows.require_in_memory()?;
    require_in_range(distribution, sample)?;
    require_variety(distribution, sample)
}

pub fn admits(distribution: Distribution, sample: &Sample, y: f64) -> bool {
    distribution.admits(y) || (y > 0.0 && can_be_pseudo_poisson(distribution, sample))
}

/// Successes were checked against their trials when the sample was made.
pub fn is_known_to_be_in_range(distribution: Distribution, sample: &Sample) -> bool {
    let scale = &sample.response_scale;
    scale.trials.is_some() || (distribution == Distribution::Binomial && scale.has_two_levels)
}

/// The rows are in memory.
pub fn require_in_range(distribution: Distribution, sample: &Sample) -> Result<()> {
    if is_known_to_be_in_range(distribution, sample) {
        return Ok(());
    }
    let mut values = sample.response.values().iter();
    match values.position(|&y| !admits(distribution, sample, y)) {
        Some(position) => Err(out_of_range(distribution, sample, position))
            .at(&sample.response_scale.variable.span),
        None => Ok(()),
    }
}

pub fn require_variety(distribution: Distribution, sample: &Sample) -> Result<()> {
    let is_at_one_end = match &sample.survey {
        Some(survey) => {
            let Extent {
                least, greatest, ..
            } = survey.response_extent;
            distribution.boundary(least).is_some() && least == greatest
        }
        None => {
            let values = sample.response.values();
            distribution.boundary(values[0]).is_some() && values.iter().all(|&y| y == values[0])
        }
    };
    if !is_at_one_end {
        return Ok(());
    }
    let scale = &sample.response_scale;
    let share = if scale.trials.is_some() {
        "the share of "
    } else {
        ""
    };
    let error = error!("{share}{} is the same in every row, so there is nothing to explain",
        scale.label(); "the rows must include other outcomes");
    Err(error).at(&scale.variable.span)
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
    let found = format!(
        "{name} is {} in {}",
        exact(value),
        sample.rows.place(position)
    );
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
