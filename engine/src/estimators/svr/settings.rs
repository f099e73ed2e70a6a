//! The settings of `svr`.

use super::kernel::Kernel;

/// Higher powers leave the kernel's values too far apart in size to solve with.
pub const MAX_KERNEL_DEGREE: usize = 20;

pub struct Svr {
    pub kernel: KernelSetting,
    /// In the response's units; by default its standard deviation.
    pub cost: Option<f64>,
    /// In the response's units; by default a tenth of its standard deviation.
    pub epsilon: Option<f64>,
}

/// A kernel as it was asked for. By default `gamma` is one over the number of columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum KernelSetting {
    Linear,
    Polynomial {
        gamma: Option<f64>,
        degree: i32,
        constant: f64,
    },
    Gaussian {
        gamma: Option<f64>,
    },
}

impl KernelSetting {
    pub(super) fn for_columns(self, columns: usize) -> Kernel {
        let default_gamma = 1.0 / columns.max(1) as f64;
        match self {
            Self::Linear => Kernel::Linear,
            Self::Polynomial {
                gamma,
                degree,
                constant,
            } => Kernel::Polynomial {
                gamma: gamma.unwrap_or(default_gamma),
                degree,
                constant,
            },
            Self::Gaussian { gamma } => Kernel::Gaussian {
                gamma: gamma.unwrap_or(default_gamma),
            },
        }
    }
}
