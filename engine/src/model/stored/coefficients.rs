//! Coefficients, their null space and their covariance, in a model file.

use super::kinds::Restorer;
use super::sandwich::StoredSandwich;
use super::spec::StoredHc;
use super::whitener::StoredWhitener;
use crate::error::{Error, Result};
use crate::formula::Recipe;
use crate::model::coefficients::Coefficients;
use crate::model::covariance::{Covariance, CovarianceKind, Meat, SecondWay};
use crate::model::null_space::{Direction, NotEstimable, NullSpace};
use crate::model::predictor::Function;
use crate::model::satterthwaite::Satterthwaite;
use crate::numeric::Matrix;
use crate::numeric::linear::Linear;
use crate::stored::{Number, Numbers, Remarks, Store, StoredMatrix, Tagged, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "linear";

pub const LINEAR: &[Restorer] = &[Restorer::Function(KIND, restore_function)];

#[derive(Serialize, Deserialize)]
pub(super) struct StoredLinear {
    weights: Numbers,
    shift: Numbers,
}

impl StoredLinear {
    pub(super) fn of(linear: &Linear) -> Self {
        Self {
            weights: Numbers::of(&linear.weights),
            shift: Numbers::of(&linear.shift),
        }
    }

    pub(super) fn restore(&self, recipe: &Recipe) -> Result<Linear> {
        let slots = recipe.layout.slots;
        Ok(Linear {
            weights: self.weights.exactly(slots, "a linear function")?,
            shift: self.shift.exactly(slots, "a shift")?,
        })
    }
}

impl Store for Linear {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        Tagged::new(KIND, StoredLinear::of(self))
    }
}

fn restore_function(stored: &Tagged, recipe: &Recipe) -> Result<Arc<dyn Function>> {
    Ok(Arc::new(stored.fields::<StoredLinear>()?.restore(recipe)?))
}

#[derive(Serialize, Deserialize)]
pub(super) struct StoredCoefficients {
    values: Numbers,
    linear: StoredLinear,
    null_space: Vec<StoredDirection>,
    covariance: Option<StoredCovariance>,
}

impl StoredCoefficients {
    pub(super) fn of(coefficients: &Coefficients) -> Result<Self> {
        let directions = coefficients.null_space.directions.iter();
        let covariance = coefficients.covariance.as_ref();
        Ok(Self {
            values: Numbers::of(&coefficients.values),
            linear: StoredLinear::of(&coefficients.linear),
            null_space: directions.map(StoredDirection::of).collect(),
            covariance: covariance.map(StoredCovariance::of).transpose()?,
        })
    }

    pub(super) fn restore(&self, recipe: &Recipe) -> Result<Coefficients> {
        let slots = recipe.layout.slots;
        let directions = self.null_space.iter().map(|it| it.restore(slots));
        let covariance = self.covariance.as_ref();
        Ok(Coefficients {
            linear: self.linear.restore(recipe)?,
            values: self.values.exactly(slots, "the coefficients")?,
            null_space: NullSpace {
                directions: directions.collect::<Result<_>>()?,
            },
            covariance: covariance.map(|it| it.restore(slots)).transpose()?,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredDirection {
    slot: usize,
    parts: Vec<(usize, Number)>,
    scale: Number,
    cause: StoredCause,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredCause {
    Aliased,
    Separated,
}

impl StoredDirection {
    fn of(direction: &Direction) -> Self {
        let parts = direction.parts.iter();
        Self {
            slot: direction.slot,
            parts: parts.map(|&(slot, value)| (slot, Number(value))).collect(),
            scale: Number(direction.scale),
            cause: match direction.cause {
                NotEstimable::Separated => StoredCause::Separated,
                _ => StoredCause::Aliased,
            },
        }
    }

    fn restore(&self, slots: usize) -> Result<Direction> {
        let parts = self.parts.iter();
        let are_slots = self.slot < slots && parts.clone().all(|&(slot, _)| slot < slots);
        require(are_slots, "the null space names a column that is missing")?;
        Ok(Direction {
            slot: self.slot,
            parts: parts.map(|&(slot, weight)| (slot, weight.0)).collect(),
            scale: self.scale.0,
            cause: match self.cause {
                StoredCause::Aliased => NotEstimable::Aliased,
                StoredCause::Separated => NotEstimable::Separated,
            },
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredCovariance {
    vcov: StoredVcov,
    df: Number,
    whitener: StoredWhitener,
    shift: Numbers,
    intercept_row: Numbers,
    meat: StoredMeat,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    satterthwaite: Option<Vec<StoredMatrix>>,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredVcov {
    Classic,
    Quasi {
        dispersion: Number,
    },
    Hc {
        variant: StoredHc,
    },
    Hac {
        lags: usize,
    },
    HendricksKoenker,
    Clustered {
        by: String,
        clusters: usize,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        second: Option<SecondWay>,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredMeat {
    Spherical { sd: Number },
    Sandwich(Box<StoredSandwich>),
}

impl StoredVcov {
    fn of(vcov: &CovarianceKind) -> Self {
        match vcov.clone() {
            CovarianceKind::Classic => Self::Classic,
            CovarianceKind::Quasi { dispersion } => Self::Quasi {
                dispersion: Number(dispersion),
            },
            CovarianceKind::Hc(hc) => Self::Hc {
                variant: StoredHc::of(hc),
            },
            CovarianceKind::Hac { lags } => Self::Hac { lags },
            CovarianceKind::HendricksKoenker => Self::HendricksKoenker,
            CovarianceKind::Clustered {
                by,
                clusters,
                second,
            } => Self::Clustered {
                by,
                clusters,
                second,
            },
        }
    }

    fn restore(&self) -> CovarianceKind {
        match self {
            Self::Classic => CovarianceKind::Classic,
            Self::Quasi { dispersion } => CovarianceKind::Quasi {
                dispersion: dispersion.0,
            },
            Self::Hc { variant } => CovarianceKind::Hc(variant.restore()),
            Self::Hac { lags } => CovarianceKind::Hac { lags: *lags },
            Self::HendricksKoenker => CovarianceKind::HendricksKoenker,
            Self::Clustered {
                by,
                clusters,
                second,
            } => CovarianceKind::Clustered {
                by: by.clone(),
                clusters: *clusters,
                second: second.clone(),
            },
        }
    }
}

const WHAT: &str = "the covariance";

impl StoredCovariance {
    fn of(covariance: &Covariance) -> Result<Self> {
        let meat = match &covariance.meat {
            Meat::Spherical(sd) => StoredMeat::Spherical { sd: Number(*sd) },
            Meat::Sandwich(it) => StoredMeat::Sandwich(StoredSandwich::of(it, WHAT)?.into()),
        };
        let store_slopes = |known: &Satterthwaite| {
            let slopes = known.slopes.iter();
            slopes.map(|slope| StoredMatrix::of(slope, WHAT)).collect()
        };
        let satterthwaite = covariance.satterthwaite.as_ref().map(store_slopes);
        Ok(Self {
            satterthwaite: satterthwaite.transpose()?,
            vcov: StoredVcov::of(&covariance.vcov),
            df: Number(covariance.df),
            whitener: StoredWhitener::of(&covariance.whitener, WHAT)?,
            shift: Numbers::of(&covariance.shift),
            intercept_row: Numbers::of(&covariance.intercept_row),
            meat,
        })
    }

    fn restore(&self, slots: usize) -> Result<Covariance> {
        require(self.df.0 >= 0.0, "the degrees of freedom are out of range")?;
        let whitener = self.whitener.restore(slots, WHAT)?;
        let rank = whitener.rank();
        let meat = match &self.meat {
            StoredMeat::Spherical { sd } => Meat::Spherical(sd.0),
            StoredMeat::Sandwich(it) => Meat::Sandwich(it.restore(&whitener, WHAT)?.into()),
        };
        let restore_slopes = |slopes: &Vec<StoredMatrix>| {
            let slopes = slopes.iter().map(|slope| slope.restore(rank, rank, WHAT));
            let slopes: Vec<Matrix> = slopes.collect::<Result<_>>()?;
            let are_square = slopes.iter().all(Matrix::is_square);
            require(are_square, "a derivative of the covariance is not square")?;
            Ok::<_, Error>(Satterthwaite { slopes })
        };
        Ok(Covariance {
            satterthwaite: self
                .satterthwaite
                .as_ref()
                .map(restore_slopes)
                .transpose()?,
            vcov: self.vcov.restore(),
            whitener,
            shift: self.shift.exactly(slots, "a shift")?,
            intercept_row: self.intercept_row.exactly(rank, "the intercept's row")?,
            meat,
            df: self.df.0,
        })
    }
}
