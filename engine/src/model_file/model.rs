//! The content of a model file.

use super::details::StoredDetails;
use super::kinds::KINDS;
use super::provenance::StoredProvenance;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Dropped;
use crate::model::stored::{StoredInput, StoredPredictor, StoredSpec};
use crate::model::{Fit, FitStatistics};
use crate::stored::{Number, Remarks, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Serialize, Deserialize)]
pub struct StoredModel {
    statistics: StoredStatistics,
    /// In hexadecimal, since a JSON number may not hold 64 bits.
    digest: String,
    spec: StoredSpec,
    predictor: StoredPredictor,
    inputs: Vec<StoredInput>,
    details: StoredDetails,
    provenance: StoredProvenance,
}

impl StoredModel {
    pub fn of(fit: &Fit, remarks: &mut Remarks, context: &Context) -> Result<Self> {
        let input = |input| StoredInput::of(input, fit.recipe());
        Ok(Self {
            statistics: StoredStatistics::of(&fit.statistics),
            digest: format!("{:016x}", fit.digest(context)?),
            spec: StoredSpec::of(&fit.spec, remarks)?,
            predictor: StoredPredictor::of(&fit.predictor, remarks)?,
            inputs: fit.inputs(context)?.iter().map(input).collect(),
            details: StoredDetails::of(fit, context)?,
            provenance: StoredProvenance::of(fit, remarks)?,
        })
    }

    pub fn restore(self) -> Result<Fit> {
        let spec = self.spec.restore(KINDS)?;
        let predictor = self.predictor.restore(KINDS)?;
        let is_of_classes =
            predictor.response.has_two_levels && spec.estimator.profile().takes_classes;
        let agree = spec.formula.terms == predictor.recipe.formula.terms
            && (spec.family() == predictor.family.as_asked() || is_of_classes)
            && spec.search.is_none();
        require(agree, "what was fitted is not what was asked for")?;
        let inputs = StoredInput::restore_all(&self.inputs, &predictor.recipe)?;
        let statistics = self.statistics.restore()?;
        let details = Arc::new(self.details.restore()?);
        let Ok(digest) = u64::from_str_radix(&self.digest, 16) else {
            refuse!("the digest of its data is not a number");
        };
        let fit = Fit::without_rows(spec, predictor, statistics, inputs, details, digest);
        self.provenance.restore(&fit)
    }
}

#[derive(Serialize, Deserialize)]
struct StoredStatistics {
    data: String,
    rows: usize,
    n: Number,
    parameters: Option<Number>,
    incomplete: usize,
    missing: Vec<(String, usize)>,
    weightless: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    singletons: usize,
    #[serde(default, skip_serializing_if = "is_zero")]
    all_zero: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl StoredStatistics {
    fn of(statistics: &FitStatistics) -> Self {
        Self {
            data: statistics.data.clone(),
            rows: statistics.rows,
            n: Number(statistics.n),
            parameters: statistics.parameters.map(Number),
            incomplete: statistics.dropped.count,
            missing: statistics.dropped.causes.clone(),
            weightless: statistics.dropped.weightless,
            singletons: statistics.dropped.singletons,
            all_zero: statistics.dropped.all_zero,
        }
    }

    fn restore(self) -> Result<FitStatistics> {
        let dropped = [
            self.incomplete,
            self.weightless,
            self.singletons,
            self.all_zero,
        ];
        let total = dropped.into_iter().try_fold(self.rows, usize::checked_add);
        let are_counts = self.rows > 0 && total.is_some();
        require(are_counts, "the number of rows is out of range")?;
        Ok(FitStatistics {
            data: self.data,
            rows: self.rows,
            n: self.n.positive("n")?,
            dropped: Dropped {
                count: self.incomplete,
                causes: self.missing,
                weightless: self.weightless,
                singletons: self.singletons,
                all_zero: self.all_zero,
            },
            parameters: self.parameters.map(|count| count.0),
        })
    }
}
