//! `svr` in a model file. The tiles are built again from the support vectors.

use super::expansion::Expansion;
use super::kernel::{Kernel, Tiles};
use super::machine::Machine;
use super::settings::{KernelSetting, MAX_KERNEL_DEGREE, Svr};
use crate::error::Result;
use crate::estimators::features::{StoredScaler, restore_points};
use crate::formula::Recipe;
use crate::model::stored::Restorer;
use crate::model::{Estimator, Function};
use crate::stored::{Number, Numbers, Remarks, Store, StoredMatrix, Tagged, require};
use crate::words::counted;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

const KIND: &str = "svr";

pub const RESTORERS: &[Restorer] = &[
    Restorer::Estimator(KIND, restore_estimator),
    Restorer::Function(KIND, restore_function),
];

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredKernel {
    Linear,
    Poly {
        gamma: Option<Number>,
        degree: i32,
        coef0: Number,
    },
    Rbf {
        gamma: Option<Number>,
    },
}

impl StoredKernel {
    fn of_setting(setting: KernelSetting) -> Self {
        match setting {
            KernelSetting::Linear => Self::Linear,
            KernelSetting::Polynomial {
                gamma,
                degree,
                constant,
            } => Self::Poly {
                gamma: gamma.map(Number),
                degree,
                coef0: Number(constant),
            },
            KernelSetting::Gaussian { gamma } => Self::Rbf {
                gamma: gamma.map(Number),
            },
        }
    }

    fn of(kernel: Kernel) -> Self {
        let gamma = kernel.gamma().map(Number);
        match kernel {
            Kernel::Linear => Self::Linear,
            Kernel::Polynomial {
                degree, constant, ..
            } => Self::Poly {
                gamma,
                degree,
                coef0: Number(constant),
            },
            Kernel::Gaussian { .. } => Self::Rbf { gamma },
        }
    }

    fn restore(&self) -> Result<KernelSetting> {
        let checked = |gamma: Option<Number>| gamma.map(|it| it.positive("gamma")).transpose();
        Ok(match *self {
            Self::Linear => KernelSetting::Linear,
            Self::Poly {
                gamma,
                degree,
                coef0,
            } => {
                let is_degree = (1..=MAX_KERNEL_DEGREE as i32).contains(&degree);
                require(is_degree, "the kernel's degree is out of range")?;
                KernelSetting::Polynomial {
                    gamma: checked(gamma)?,
                    degree,
                    constant: coef0.not_negative("coef0")?,
                }
            }
            Self::Rbf { gamma } => KernelSetting::Gaussian {
                gamma: checked(gamma)?,
            },
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredSvr {
    kernel: StoredKernel,
    cost: Option<Number>,
    epsilon: Option<Number>,
}

impl Store for Svr {
    fn store(&self, _: &mut Remarks) -> Result<Tagged> {
        let stored = StoredSvr {
            kernel: StoredKernel::of_setting(self.kernel),
            cost: self.cost.map(Number),
            epsilon: self.epsilon.map(Number),
        };
        Tagged::new(KIND, stored)
    }
}

fn restore_estimator(stored: &Tagged) -> Result<Arc<dyn Estimator>> {
    let stored: StoredSvr = stored.fields()?;
    let epsilon = stored.epsilon.map(|it| it.not_negative("epsilon"));
    Ok(Arc::new(Svr {
        kernel: stored.kernel.restore()?,
        cost: stored.cost.map(|cost| cost.positive("C")).transpose()?,
        epsilon: epsilon.transpose()?,
    }))
}

#[derive(Serialize, Deserialize)]
struct StoredMachine {
    scaler: StoredScaler,
    level: Number,
    scale: Number,
    expansion: StoredExpansion,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredExpansion {
    Plane(Numbers),
    Kernels {
        kernel: StoredKernel,
        support_vectors: StoredMatrix,
        coefficients: Numbers,
    },
}

impl Store for Machine {
    fn store(&self, remarks: &mut Remarks) -> Result<Tagged> {
        let expansion = match &self.expansion {
            Expansion::Plane(normal) => StoredExpansion::Plane(Numbers::of(normal)),
            Expansion::Kernels {
                kernel,
                support_vectors,
                coefficients,
            } => {
                remarks.rows = Some(format!(
                    "It holds {}, which are training rows: svr predicts from them.",
                    counted(coefficients.len(), "support vector")
                ));
                let points = support_vectors.points();
                StoredExpansion::Kernels {
                    kernel: StoredKernel::of(*kernel),
                    support_vectors: StoredMatrix::of(&points, "the support vectors")?,
                    coefficients: Numbers::of(coefficients),
                }
            }
        };
        let stored = StoredMachine {
            scaler: StoredScaler::of(&self.scaler),
            level: Number(self.level),
            scale: Number(self.scale),
            expansion,
        };
        Tagged::new(KIND, stored)
    }
}

fn restore_function(stored: &Tagged, recipe: &Recipe) -> Result<Arc<dyn Function>> {
    let stored: StoredMachine = stored.fields()?;
    let scaler = stored.scaler.restore(recipe)?;
    let features = scaler.centres.len();
    let expansion = match stored.expansion {
        StoredExpansion::Plane(normal) => Expansion::Plane(normal.exactly(features, "a plane")?),
        StoredExpansion::Kernels {
            kernel,
            support_vectors,
            coefficients,
        } => {
            let coefficients = coefficients.to_vec();
            let points = restore_points(&support_vectors, &scaler, coefficients.len())?;
            let all: Vec<usize> = (0..points.ncols()).collect();
            Expansion::Kernels {
                kernel: kernel.restore()?.for_columns(features),
                support_vectors: Tiles::new(&points, &all),
                coefficients,
            }
        }
    };
    Ok(Arc::new(Machine {
        scaler,
        expansion,
        level: stored.level.0,
        scale: stored.scale.0,
    }))
}
