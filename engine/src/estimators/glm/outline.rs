//! What an iteration must know of a sample before it starts. Of scanned rows, their survey says it.

use crate::model::Sample;
use crate::numeric::extent::Extent;

pub fn total_weight(sample: &Sample) -> f64 {
    match &sample.survey {
        Some(survey) => survey.response.count,
        None => sample.total(|_| 1.0),
    }
}

/// Like the other totals, it is under the sample's weights.
pub fn total_response(sample: &Sample) -> f64 {
    match &sample.survey {
        Some(survey) => survey.response.total,
        None => sample.total(|y| y),
    }
}

pub fn total_squares(sample: &Sample) -> f64 {
    match &sample.survey {
        Some(survey) => survey.response.squares_about_zero(),
        None => sample.total(|y| y * y),
    }
}

/// The mean size of the response, unless that is zero.
pub fn typical_mean(sample: &Sample) -> f64 {
    let size = match &sample.survey {
        Some(survey) => survey.response_size,
        None => sample.total(f64::abs),
    };
    match size / total_weight(sample) {
        0.0 => 1.0,
        mean => mean,
    }
}

pub fn response_extent(sample: &Sample) -> Extent {
    match &sample.survey {
        Some(survey) => survey.response_extent,
        None => Extent::of(sample.response.values()),
    }
}

pub fn offset_extent(sample: &Sample) -> Option<Extent> {
    match &sample.survey {
        Some(survey) => survey.offset_extent,
        None => sample.offset.as_deref().map(Extent::of),
    }
}
