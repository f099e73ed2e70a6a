//! The estimators, one file or folder each. Selection and tuning are estimators too.

pub mod chosen;
pub mod features;
pub mod glm;
pub mod huber;
pub mod knn;
pub mod ols;
pub mod pca;
pub mod pcr;
pub mod penalised;
pub mod polyorder;
pub mod select;
pub mod standardised;
pub mod svr;
pub mod tree;
pub mod tune;

use crate::error::Result;
use crate::model::{Model, Training};
use crate::numeric::solve::sum_of_squares;
use crate::numeric::stats::centred_sum_of_squares;
use crate::report::Cell;

/// The MSE and R² on the training rows, for a summary.
fn training_fit(model: &dyn Model) -> Result<[(&'static str, Cell); 2]> {
    let (residuals, total) = (
        model.residuals()?,
        centred_sum_of_squares(model.training().response.values(), None),
    );
    let rss = sum_of_squares(&residuals, None);
    let r2 = if total > 0.0 {
        1.0 - rss / total
    } else {
        f64::NAN
    };
    Ok([
        ("Training MSE", Cell::Number(rss / residuals.len() as f64)),
        ("Training R²", Cell::Number(r2)),
    ])
}

fn require_predictors(training: &Training) -> Result<()> {
    if training.recipe.layout.slots < 2 && !training.rows.is_fold() {
        refuse!("{} needs at least one predictor", training.spec.estimator.name();
            "add a term; y ~ 1 by least squares gives the mean");
    }
    Ok(())
}
