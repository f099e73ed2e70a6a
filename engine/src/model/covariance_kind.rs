//! The kinds of covariance, and how a summary describes each.

use super::inference::{Hc, StandardErrors};
use crate::words::{counted, grouped};
use serde::{Deserialize, Serialize};

/// With fewer clusters than this, clustered errors are known to be too small (Cameron and Miller).
const ENOUGH_CLUSTERS: usize = 30;

/// The kind of a covariance, with what was counted to make it.
#[derive(Clone, Debug, PartialEq)]
pub enum CovarianceKind {
    Classic,
    Quasi {
        dispersion: f64,
    },
    Hc(Hc),
    Hac {
        lags: usize,
    },
    HendricksKoenker,
    Clustered {
        by: String,
        clusters: usize,
        second: Option<SecondWay>,
    },
}

/// The second variable of `cluster=[a, b]`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SecondWay {
    pub by: String,
    pub clusters: usize,
    /// Whether the covariance had negative eigenvalues, which were set to zero.
    pub is_clipped: bool,
}

impl CovarianceKind {
    pub fn is_sandwich(&self) -> bool {
        match self {
            Self::Classic | Self::Quasi { .. } => false,
            Self::Hc(_) | Self::Hac { .. } | Self::HendricksKoenker | Self::Clustered { .. } => {
                true
            }
        }
    }

    /// To follow "Standard errors".
    pub fn description(&self) -> Option<String> {
        Some(match self {
            Self::Classic => return None,
            Self::Quasi { dispersion } => {
                let dispersion = crate::words::trimmed(*dispersion, 3);
                format!("allow for a dispersion of {dispersion}")
            }
            Self::Hc(hc) => {
                let name = StandardErrors::Hc(*hc).word().to_uppercase();
                format!("allow for unequal variance ({name})")
            }
            Self::Hac { lags } => {
                let lags = counted(*lags, "lag");
                format!("allow for unequal variance and for correlation over {lags} (HAC)")
            }
            Self::HendricksKoenker => "allow for unequal spread (Hendricks–Koenker)".into(),
            Self::Clustered {
                by,
                clusters,
                second,
            } => clusters_description(by, *clusters, second.as_ref()),
        })
    }

    /// Whether a two-way clustered covariance had negative eigenvalues, which were set to zero.
    pub fn is_clipped(&self) -> bool {
        matches!(self, Self::Clustered { second: Some(second), .. } if second.is_clipped)
    }
}

fn clusters_description(by: &str, clusters: usize, second: Option<&SecondWay>) -> String {
    let mut text = match second {
        None => format!("are clustered by {by}: {} clusters", grouped(clusters)),
        Some(second) => format!(
            "are clustered by {by} and by {}: {} and {} clusters",
            second.by,
            grouped(clusters),
            grouped(second.clusters)
        ),
    };
    if clusters < ENOUGH_CLUSTERS || second.is_some_and(|it| it.clusters < ENOUGH_CLUSTERS) {
        text += ", which is few, so they may be too small";
    }
    text
}
