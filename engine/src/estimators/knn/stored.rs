//! `knn` in a model file. The index is built again from its points.

use super::estimator::Knn;
use super::index::{Contents, Index};
use super::neighbourhood::{NearestMean, Neighbourhood};
use crate::error::Result;
use crate::estimators::features::{StoredScaler, restore_points};
use crate::formula::Recipe;
use crate::model::stored::Restorer;
use crate::model::{Estimator, Function};
use crate::resample::stored::StoredValidation;
use crate::stored::{Number, Remarks, Store, StoredMatrix, Tagged, require};
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "knn";

pub const RESTORERS: &[Restorer] = &[
    Restorer::Estimator(KIND, restore_estimator),
    Restorer::Function(KIND, restore_function),
];

#[derive(Serialize, Deserialize)]
struct StoredKnn {
    k: Vec<usize>,
    by_distance: bool,
    validation: StoredValidation,
}

impl Store for Knn {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let stored = StoredKnn {
            k: self.counts.clone(),
            by_distance: self.by_distance,
            validation: StoredValidation::of(&self.validation, remarks),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore_estimator(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredKnn = stored.fields()?;
    let ascend = stored.k.is_sorted_by(|a, b| a < b) && !stored.k.contains(&0);
    require(ascend, "the values of k do not ascend from 1")?;
    Ok(Arc::new(Knn {
        counts: stored.k,
        by_distance: stored.by_distance,
        validation: stored.validation.restore()?,
    }))
}

#[derive(Serialize, Deserialize)]
struct StoredNeighbours {
    k: usize,
    by_distance: bool,
    scaler: StoredScaler,
    points: StoredMatrix,
    /// For each point, its observations, their weight, and the weighted sum of their targets.
    contents: Vec<[Number; 3]>,
}

impl Store for NearestMean {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let (points, contents) = self.neighbourhood.index.sites();
        remarks.rows = Some(format!(
            "It holds the training rows, as {}: knn predicts from them.",
            counted(contents.len(), "distinct point")
        ));
        let sums = |site: &Contents| [site.observations, site.weight, site.total].map(Number);
        let stored = StoredNeighbours {
            k: self.k,
            by_distance: self.neighbourhood.by_distance,
            scaler: StoredScaler::of(&self.neighbourhood.scaler),
            points: StoredMatrix::of(&points, "the training rows")?,
            contents: contents.iter().map(sums).collect(),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore_function(stored: &Tagged, recipe: &Recipe) -> Result<Arc<dyn Function>> {
    let stored: StoredNeighbours = stored.fields()?;
    let mut contents = Vec::new();
    for [observations, weight, total] in stored.contents {
        contents.push(Contents {
            observations: observations.positive("a point's count")?,
            weight: weight.0,
            total: total.0,
        });
    }
    require(
        stored.k > 0 && !contents.is_empty(),
        "knn has no neighbours",
    )?;
    let scaler = stored.scaler.restore(recipe)?;
    let points = restore_points(&stored.points, &scaler, contents.len())?;
    let neighbourhood = Neighbourhood {
        scaler,
        index: Index::of_sites(&points, &contents),
        by_distance: stored.by_distance,
    };
    Ok(Arc::new(NearestMean {
        neighbourhood,
        k: stored.k,
    }))
}
