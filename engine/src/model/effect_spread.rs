//! What random effects add to the uncertainty of a prediction.

use super::covariance::Covariance;
use super::group_effects::{EffectSpread, GroupEffects, effect_columns};
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Design, Unseen};
use crate::numeric::columns::{Columns, Picks, blocks};
use crate::table::Rows;

/// For each row, the variance of the sum of its random effects.
pub struct EffectVariances {
    /// Of those whose group was seen, about their predicted values.
    pub seen: Vec<f64>,
    /// Of the others, about zero. Missing where the row lacks what they multiply.
    pub unseen: Vec<f64>,
}

impl EffectSpread {
    /// Between the term's parts in two rows of its columns, of one level or of one that was not seen.
    pub fn covariance(
        &self,
        level: Option<usize>,
        columns: &[Vec<f64>],
        [a, b]: [usize; 2],
    ) -> f64 {
        let size = self.between_groups.len();
        let matrix = match level {
            Some(level) => &self.given_rows[level * size..][..size],
            None => &self.between_groups,
        };
        let mut total = 0.0;
        for (first, entries) in columns.iter().zip(matrix.chunks(columns.len())) {
            for (second, entry) in columns.iter().zip(entries) {
                total += first[a] * entry * second[b];
            }
        }
        total
    }
}

impl EffectVariances {
    /// `None` if none of the effects is random.
    pub fn of(effects: &[GroupEffects], rows: &Rows, context: &Context) -> Result<Option<Self>> {
        let mut total = None;
        for term in effects.iter().filter(|term| term.spread.is_some()) {
            let zeros = || Self {
                seen: vec![0.0; rows.len()],
                unseen: vec![0.0; rows.len()],
            };
            total.get_or_insert_with(zeros).add(term, rows, context)?;
        }
        Ok(total)
    }

    /// From the errors of each row's fixed part to those of its whole prediction. In a group that was
    /// seen, the predicted effects make up for much of the first. That is exact for one random term.
    pub(super) fn add_to(
        &self,
        errors: &mut [Option<f64>],
        effects: &[GroupEffects],
        covariance: &Covariance,
        design: &Design,
    ) -> Result<()> {
        for term in effects {
            self.take_up(errors, term, covariance, design)?;
        }
        for (error, variance) in errors.iter_mut().zip(&self.seen) {
            *error = error.map(|se| se.hypot(variance.sqrt()));
        }
        Ok(())
    }

    fn take_up(
        &self,
        errors: &mut [Option<f64>],
        term: &GroupEffects,
        covariance: &Covariance,
        design: &Design,
    ) -> Result<()> {
        let size = term.width() * design.layout().slots;
        let spread = term.spread.as_ref();
        let spread = spread.filter(|it| it.taken_up.len() == size * term.levels.count());
        let Some((spread, recipe)) = spread.zip(term.recipe.as_ref()) else {
            return Ok(());
        };
        let Some(codes) = term.codes_of(&design.rows)? else {
            return Ok(());
        };
        let columns = effect_columns(recipe, &design.rows, design.context())?;
        for range in blocks(0..errors.len(), design.layout().block_rows()) {
            let mut gradients = design.matrix(&Picks::Range(range.clone()), &covariance.shift)?;
            for (mut gradient, row) in gradients.row_iter_mut().zip(range.clone()) {
                // Some of the error is that of the other groupings' average, which a new one lacks.
                let Some(level) = codes[row].filter(|_| self.unseen[row] == 0.0) else {
                    continue;
                };
                let by_slot = spread.taken_up[level as usize * size..].chunks(columns.len());
                for (entry, shares) in gradient.iter_mut().zip(by_slot) {
                    let parts = shares.iter().zip(&columns).map(|(share, z)| share * z[row]);
                    *entry -= parts.sum::<f64>();
                }
            }
            let whitened = covariance.whitener.whiten_rows(&gradients);
            errors[range].copy_from_slice(&covariance.standard_errors(&whitened));
        }
        Ok(())
    }

    fn add(&mut self, term: &GroupEffects, rows: &Rows, context: &Context) -> Result<()> {
        let Some((recipe, spread)) = term.recipe.as_ref().zip(term.spread.as_ref()) else {
            return Ok(());
        };
        // A table that has no groups is not asked for the slopes' columns.
        let mut inputs = recipe.formula.predictor_columns().into_iter();
        let is_usable = match inputs.all(|column| column.attach(&rows.table).is_ok()) {
            true => recipe.usable(rows, Unseen::Missing, context)?,
            false => vec![false; rows.len()],
        };
        for (variance, _) in self.unseen.iter_mut().zip(&is_usable).filter(|it| !*it.1) {
            *variance = f64::NAN;
        }
        let usable = rows.filter(|position| is_usable[position]);
        if usable.is_empty() {
            return Ok(());
        }
        let columns = effect_columns(recipe, &usable, context)?;
        let codes = term.codes_of(&usable)?;
        let positions = (0..rows.len()).filter(|&position| is_usable[position]);
        for (row, position) in positions.enumerate() {
            let level = codes.as_ref().and_then(|codes| codes[row]);
            let variance = spread.covariance(level.map(|it| it as usize), &columns, [row, row]);
            let totals = match level {
                Some(_) => &mut self.seen,
                None => &mut self.unseen,
            };
            totals[position] += variance.max(0.0);
        }
        Ok(())
    }
}
