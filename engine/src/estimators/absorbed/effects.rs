//! What a fit keeps of its absorbed effects, for its standard errors and its diagnostics.

use super::demeaned::Demeaned;
use super::within::Within;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Grouped;
use crate::model::{Sample, rounded_leverage};
use crate::numeric::absorb::{Absorber, MAX_LEVERAGE_LEVELS, Rank};
use crate::numeric::levels::is_nested;
use crate::words::{grouped, listed};

pub struct Absorbed {
    /// Under the fit's last weights.
    pub design: Demeaned,
    /// On the rows of positive weight.
    pub rank: Rank,
    pub has_converged: bool,
    /// The groupings whose effects another's take in.
    pub(super) redundant: Vec<usize>,
}

/// The rank of the effects if they repeat nothing but the constant.
pub(super) fn most_effects(sample: &Sample) -> usize {
    let beyond_constant = sample.absorbed.iter().map(|grouped| grouped.count() - 1);
    1 + beyond_constant.sum::<usize>()
}

impl Absorbed {
    pub fn new(within: Within) -> Result<Self> {
        let groupings = 0..within.sample.absorbed.len();
        Ok(Self {
            rank: within.absorber.rank()?,
            has_converged: within.has_converged(),
            redundant: groupings
                .filter(|&at| within.absorber.is_redundant(at))
                .collect(),
            design: within.design,
        })
    }

    /// The degrees of freedom that the effects take beyond the constant.
    pub fn df(&self) -> f64 {
        (self.rank.count - 1) as f64
    }

    /// What the groupings that are nested in one of these clusterings add to the rank of the others.
    pub fn df_within(
        &self,
        clusterings: &[&[u32]],
        sample: &Sample,
        context: &Context,
    ) -> Result<f64> {
        let mut crossing: Vec<&Grouped> = sample.absorbed.iter().collect();
        crossing.retain(|it| {
            !clusterings
                .iter()
                .any(|of_row| is_nested(&it.codes, of_row))
        });
        if crossing.len() == sample.absorbed.len() {
            return Ok(0.0);
        }
        let rank = if crossing.len() < 2 || self.rank.count == most_effects(sample) {
            1 + crossing.iter().map(|it| it.count() - 1).sum::<usize>()
        } else {
            let codes: Vec<&[u32]> = crossing.iter().map(|it| &it.codes[..]).collect();
            Absorber::new(&codes, None, context)?.rank()?.count
        };
        Ok(self.rank.count.saturating_sub(rank) as f64)
    }

    /// Each observation's leverage in the model with dummies, from that in the demeaned design.
    /// `working_weights` are without the frequencies, and `None` for all 1.
    pub fn whole_leverages(
        of_design: &[f64],
        working_weights: Option<&[f64]>,
        sample: &Sample,
        context: &Context,
    ) -> Result<Vec<f64>> {
        let own_weight = |row: usize| working_weights.map_or(1.0, |all| all[row]);
        let whole_weight = |row: usize| own_weight(row) * sample.rows.frequency(row);
        let weights: Vec<f64> = (0..of_design.len()).map(whole_weight).collect();
        let absorber = Absorber::new(&sample.absorbed_codes(), Some(&weights), context)?;
        let Some(of_effects) = absorber.unit_leverages()? else {
            let groupings = sample.formula.parts.absorbed.iter().map(|it| it.typed());
            refuse!("this needs each row's leverage, and for the effects of {} that takes too long: \
                beside the largest, they have over {} levels", listed(groupings),
                grouped(MAX_LEVERAGE_LEVELS);
                "se=hc1 and cluster= need no leverages; or absorb fewer effects");
        };
        // Both have the constant in them.
        let of_constant = 1.0 / weights.iter().sum::<f64>();
        let whole = |row: usize| of_design[row] + own_weight(row) * (of_effects[row] - of_constant);
        Ok((0..of_design.len())
            .map(whole)
            .map(rounded_leverage)
            .collect())
    }
}
