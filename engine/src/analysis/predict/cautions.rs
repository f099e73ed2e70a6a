//! All that the notes say of some rows' predictions.

use super::extrapolation::{Extrapolation, SeenRange};
use super::forecast::{Forecast, Forecaster};
use super::intervals::Account;
use crate::analysis::membership::Membership;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Family, Fit, Link, NotEstimable, Units};
use crate::scan::Merge;
use crate::table::Rows;
use crate::words::{counted, listed, percent};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Quantiles' fits that pass through the same row differ there by less than this share of their size.
const ROUNDING: f64 = 1e-10;

/// The numbers are of rows.
#[derive(Serialize, Deserialize)]
pub(super) struct Cautions {
    pub rows: usize,
    unusable: usize,
    not_estimable: BTreeMap<NotEstimable, usize>,
    /// Some links keep the mean in its range only on the fitted rows.
    impossible: usize,
    /// With quantiles that are out of order.
    crossed: usize,
    intervals: Option<Account>,
    /// One for each range that was seen.
    extrapolations: Vec<Option<Extrapolation>>,
    membership: Membership,
}

impl Cautions {
    /// The forecast is that of `rows`.
    pub fn of(
        forecaster: &Forecaster,
        forecast: &Forecast,
        rows: &Rows,
        ranges: &[SeenRange],
    ) -> Result<Self> {
        let (predictor, means) = (forecaster.predictor(), &forecast.means[0]);
        let predicted = rows.filter(|row| !means[row].is_nan());
        let distribution = predictor.family.distribution;
        let is_impossible =
            |&&mean: &&f64| !mean.is_nan() && !distribution.admits_mean(mean.into());
        let is_crossed = |&row: &usize| {
            let mut pairs = forecast.means.windows(2).map(|it| (it[0][row], it[1][row]));
            pairs.any(|(lower, upper)| lower - upper > ROUNDING * lower.abs())
        };
        let extrapolations = ranges.iter().map(|range| range.left_by(&predicted));
        Ok(Self {
            rows: rows.len(),
            unusable: forecast.unusable,
            not_estimable: forecast.not_estimable.clone(),
            impossible: means.iter().filter(is_impossible).count(),
            crossed: (0..rows.len()).filter(is_crossed).count(),
            intervals: forecast.intervals.as_ref().map(|it| it.account.clone()),
            membership: Membership::of(predictor, &predicted)?,
            extrapolations: extrapolations.collect::<Result<_>>()?,
        })
    }

    pub fn notes(&self, fit: &Fit, forecaster: &Forecaster) -> Vec<String> {
        let units = forecaster.units;
        let inverse = fit.predictor.response.inverse(units);
        let mut notes = Vec::from_iter(self.legend(fit, units, inverse.is_some()));
        notes.extend(self.group_notes(fit));
        notes.extend(self.impossible_note(fit).filter(|_| units != Units::Link));
        notes.extend(self.missing_notes());
        if let Some(inverse) = inverse.as_ref().filter(|_| !forecaster.is_of_quantiles) {
            notes.push(fit.inverse_note(inverse));
        }
        if let Some(intervals) = &self.intervals {
            notes.extend(intervals.missing_notes());
            notes.extend(fit.selection_caveat());
        }
        if self.extrapolations.iter().any(Option::is_some) {
            let places = listed(self.extrapolations.iter().flatten());
            notes.push(format!("Extrapolation beyond the fitted data: {places}."));
        }
        if forecaster.is_of_quantiles {
            notes.extend(inverse.map(|inverse| inverse.quantile_note("quantiles")));
            notes.extend(self.crossing_note());
        }
        notes
    }

    fn legend(&self, fit: &Fit, units: Units, is_transform_undone: bool) -> Option<String> {
        if units == Units::Link {
            let interval = self.intervals.as_ref().map_or(String::new(), |it| {
                format!(", and conf its {} confidence interval", percent(it.level))
            });
            return Some(format!("fit is {}{interval}.", fit.link_label()));
        }
        if let Some(intervals) = &self.intervals {
            return Some(intervals.legend(fit, is_transform_undone));
        }
        let is_probability = fit.predicts_probability() && fit.family().link == Link::Identity;
        is_probability.then(|| format!("fit is the probability of {}.", fit.event()))
    }

    fn group_notes(&self, fit: &Fit) -> Vec<String> {
        let mut notes = self.membership.average_notes("fit is");
        if fit.predictor.has_absorbed_effects() {
            let note = "No intervals: absorbed effects have no standard errors. `means` gives \
                        intervals for averages over the groups.";
            notes.push(note.into());
        }
        notes
    }

    fn impossible_note(&self, fit: &Fit) -> Option<String> {
        let Family { distribution, link } = fit.family();
        (self.impossible > 0).then(|| {
            format!(
                "In {} the prediction is no possible mean: link={} does not hold that far, and \
                 link={} would.",
                counted(self.impossible, "row"),
                link.word(),
                distribution.links()[0].word()
            )
        })
    }

    fn missing_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.unusable > 0 {
            notes.push(format!(
                "No prediction for {}, where an input is missing or a level unseen.",
                counted(self.unusable, "row")
            ));
        }
        for (cause, &count) in &self.not_estimable {
            let rows = counted(count, "row");
            notes.push(format!("No prediction for {rows}: {}.", cause.reason()));
        }
        notes
    }

    fn crossing_note(&self) -> Option<String> {
        (self.crossed > 0).then(|| {
            format!(
                "The quantiles are out of order in {}: each is fitted alone, and there the fits \
                 cross.",
                counted(self.crossed, "row")
            )
        })
    }
}

impl Merge for Cautions {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.rows += later.rows;
        self.unusable += later.unusable;
        for (cause, count) in later.not_estimable {
            *self.not_estimable.entry(cause).or_default() += count;
        }
        self.impossible += later.impossible;
        self.crossed += later.crossed;
        self.intervals.merge(later.intervals, context)?;
        self.extrapolations.merge(later.extrapolations, context)?;
        self.membership.merge(later.membership, context)
    }
}
