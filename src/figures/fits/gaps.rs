//! Where a model predicts nothing.

use crate::error::Error;
use crate::model::{NotEstimable, Predictions};

/// Why the data determine no prediction for some of the rows, if that is so.
pub fn obstacle(predictions: &Predictions) -> Option<NotEstimable> {
    predictions.not_estimable.keys().next().copied()
}

/// The cause of any gaps goes in the title, so that it stays with a saved figure.
pub fn title_with_gaps(title: String, obstacle: Option<NotEstimable>) -> String {
    match obstacle {
        None => title,
        Some(NotEstimable::Separated) => format!("{title}; blank where the outcomes are separated"),
        Some(_) => format!("{title}; blank where an aliased term leaves it undetermined"),
    }
}

/// The refusal of a figure that would be all gap. `names` are the predictors that it runs along.
pub fn nothing_to_draw(names: &str, obstacle: Option<NotEstimable>) -> Error {
    let reason = obstacle.map_or(
        "with the others at typical values, a term is undefined or has an unseen level",
        NotEstimable::reason,
    );
    let hint = match obstacle {
        Some(NotEstimable::Separated) => {
            "leave out the terms that separate the outcomes, which summary names"
        }
        Some(_) => "leave the aliased terms out of the formula",
        None => "derive that term as a column first, and fit on that",
    };
    error!("there is no prediction to draw along {names}: {reason}"; "{hint}")
}
