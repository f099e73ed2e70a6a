//! What one pass found in a scanned sample, in place of the values that a loaded one holds.

mod excerpt;

pub use excerpt::Excerpt;

use crate::context::Context;
use crate::error::Result;
use crate::numeric::extent::Extent;
use crate::numeric::moments::Moments;
use crate::numeric::sums::Sums;
use crate::scan::Merge;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub struct Survey {
    pub rows: usize,
    /// The number of observations.
    pub n: f64,
    pub log_precisions: f64,
    /// Under the sample's weights.
    pub response: Sums,
    /// Likewise, of the response less any offset.
    pub target: Sums,
    /// The sum of the response's absolute values, under the weights.
    pub response_size: f64,
    pub response_extent: Extent,
    pub offset_extent: Option<Extent>,
    /// Whether the response is always 0 or 1.
    pub is_binary: bool,
    /// Whether any response has a fraction.
    pub has_fractions: bool,
    /// Of the regression of the target, in the Gaussian family.
    pub moments: Option<Moments>,
    /// In any other family.
    pub excerpt: Option<Excerpt>,
}

impl Merge for Survey {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.rows += later.rows;
        self.n += later.n;
        self.log_precisions += later.log_precisions;
        self.response = self.response.with(&later.response);
        self.target = self.target.with(&later.target);
        self.is_binary &= later.is_binary;
        self.has_fractions |= later.has_fractions;
        self.response_size += later.response_size;
        self.response_extent.merge(later.response_extent, context)?;
        self.offset_extent.merge(later.offset_extent, context)?;
        self.moments.merge(later.moments, context)?;
        self.excerpt.merge(later.excerpt, context)
    }
}
