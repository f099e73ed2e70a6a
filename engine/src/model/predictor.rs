//! All that predicting needs, and the one route to a prediction. It holds no rows.

use super::coefficients::Coefficients;
use super::connected_sets::ConnectedSets;
use super::effect_spread::EffectVariances;
use super::family::Family;
use super::group_effects::GroupEffects;
use super::link::Link;
use super::null_space::NotEstimable;
use super::response::{ResponseScale, Units};
use super::weighting::Weighting;
use crate::context::Context;
use crate::error::Result;
use crate::formula::{Design, Recipe, Unseen};
use crate::numeric::columns::Columns;
use crate::numeric::distributions::t_critical;
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::stored::Store;
use crate::table::Rows;
use foldhash::HashMap;
use std::collections::BTreeMap;
use std::sync::Arc;

/// A critical value takes long to find, so rows share one if their degrees of freedom agree in these
/// bits, which are five digits.
const DF_BITS: u64 = u64::MAX << 36;

/// What an estimator learnt: a function of a design's rows, before any offset or link.
pub trait Function: Store + Send + Sync {
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>>;
}

impl Function for Linear {
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.apply(design)
    }
}

/// How one new observation varies about its mean, for prediction intervals.
#[derive(Clone)]
pub struct Noise {
    /// At a weight of 1.
    pub sd: f64,
    pub weighting: Option<Weighting>,
}

#[derive(Clone)]
pub struct Predictor {
    pub recipe: Arc<Recipe>,
    pub response: ResponseScale,
    pub family: Family,
    pub function: Arc<dyn Function>,
    pub coefficients: Option<Coefficients>,
    pub noise: Option<Noise>,
    pub group_effects: Vec<GroupEffects>,
    pub connected_sets: ConnectedSets,
}

/// Every list that it gives has one value for each row that was asked about, missing where there
/// is no prediction.
pub struct Predictions<'a> {
    predictor: &'a Predictor,
    /// Of the rows that have all their inputs.
    design: Design<'a>,
    /// For each row that was asked about, whether it is in the design.
    is_usable: Vec<bool>,
    /// The linear predictor, offset included.
    eta: Vec<f64>,
    /// How many rows have no prediction because the data determine none, by cause.
    pub not_estimable: BTreeMap<NotEstimable, usize>,
}

/// The standard errors of the linear predictor.
#[derive(Clone)]
pub struct RowSes {
    pub values: Vec<f64>,
    pub df: f64,
    /// In place of `df`, where each row has its own.
    own_df: Option<Vec<f64>>,
    /// What the random effects of groups that were not seen add to the variance of a new case.
    pub of_unseen_groups: Option<Vec<f64>>,
    /// The number of predictions that have none, and why.
    pub lone: Option<(usize, NotEstimable)>,
}

pub struct Interval {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

impl Predictor {
    pub fn predict<'a>(
        &'a self,
        rows: &Rows,
        unseen: Unseen,
        context: &'a Context,
    ) -> Result<Predictions<'a>> {
        let is_usable = self.usable(rows, unseen, context)?;
        let design = self
            .recipe
            .apply(&rows.filter(|at| is_usable[at]), context)?;
        let obstacles = self.obstacles(&design)?;
        let mut eta = self.linear_predictor(&design)?;
        let mut not_estimable = BTreeMap::new();
        for (value, obstacle) in eta.iter_mut().zip(obstacles) {
            if let Some(obstacle) = obstacle {
                *value = f64::NAN;
                *not_estimable.entry(obstacle).or_default() += 1;
            }
        }
        Ok(Predictions {
            predictor: self,
            design,
            eta: padded(eta, &is_usable),
            is_usable,
            not_estimable,
        })
    }

    /// For each row, why the data determine no prediction, if they do not.
    fn obstacles(&self, design: &Design) -> Result<Vec<Option<NotEstimable>>> {
        let Some(Coefficients { null_space, .. }) = &self.coefficients else {
            return Ok(Vec::new());
        };
        let splits = self.connected_sets.splits();
        let mut codes = Vec::new();
        if self.has_absorbed_effects() && !(null_space.directions.is_empty() && splits.is_empty()) {
            for effects in &self.group_effects {
                codes.push(effects.codes_of(&design.rows)?);
            }
        }
        let level = |grouping: usize, row: usize| codes[grouping].as_ref()?[row];
        let absorbed = |row: usize, direction: usize| -> f64 {
            let part = |grouping: usize| {
                let parts = self.group_effects[grouping].aliased.get(direction)?;
                parts.get(level(grouping, row)? as usize)
            };
            (0..codes.len()).filter_map(part).sum()
        };
        let mut obstacles =
            null_space.obstacles(design, (!codes.is_empty()).then_some(&absorbed))?;
        for split in splits {
            for (row, obstacle) in obstacles.iter_mut().enumerate() {
                if !split.links(split.groupings.map(|grouping| level(grouping, row))) {
                    *obstacle = Some(NotEstimable::Unconnected);
                }
            }
        }
        Ok(obstacles)
    }

    pub fn has_absorbed_effects(&self) -> bool {
        self.group_effects.iter().any(GroupEffects::is_absorbed)
    }

    /// Which of some new rows have all that a prediction takes.
    pub fn usable(&self, rows: &Rows, unseen: Unseen, context: &Context) -> Result<Vec<bool>> {
        let mut is_usable = self.recipe.usable(rows, unseen, context)?;
        for effects in &self.group_effects {
            effects.mark_unusable(rows, unseen, &mut is_usable, context)?;
        }
        Ok(is_usable)
    }

    /// The means, on the model's scale, of the rows that it was fitted on.
    pub fn fitted(&self, rows: &Rows, context: &Context) -> Result<Vec<f64>> {
        if self.is_separated() {
            let predictions = self.predict(rows, Unseen::Missing, context)?;
            return Ok(predictions.means(Units::Model));
        }
        // These rows are complete, and keep every dependence that was found in them.
        let mut values = self.linear_predictor(&self.recipe.apply(rows, context)?)?;
        for value in &mut values {
            *value = self.family.mean(*value);
        }
        Ok(values)
    }

    /// Whether some coefficients have no finite estimate.
    pub fn is_separated(&self) -> bool {
        self.coefficients.as_ref().is_some_and(|coefficients| {
            let mut separated = coefficients.null_space.with_cause(NotEstimable::Separated);
            separated.next().is_some()
        })
    }

    /// Offset and groups' effects included, and whether or not the data determine it.
    pub fn linear_predictor(&self, design: &Design) -> Result<Vec<f64>> {
        let mut values = self.in_average_group(design)?;
        for effects in &self.group_effects {
            effects.add_to(&design.rows, &mut values, design.context())?;
        }
        Ok(values)
    }

    /// The linear predictor without the effects of the rows' groups.
    pub fn in_average_group(&self, design: &Design) -> Result<Vec<f64>> {
        let mut values = self.function.evaluate(design)?;
        if let Some(offset) = design.offset()? {
            add_scaled(&mut values, 1.0, &offset);
        }
        Ok(values)
    }
}

/// One value for each of `is_usable`, from the values of those that are.
fn padded(values: Vec<f64>, is_usable: &[bool]) -> Vec<f64> {
    if values.len() == is_usable.len() {
        return values;
    }
    let mut padded = vec![f64::NAN; is_usable.len()];
    let positions = (0..is_usable.len()).filter(|&position| is_usable[position]);
    for (position, value) in positions.zip(values) {
        padded[position] = value;
    }
    padded
}

impl Predictions<'_> {
    /// How many rows lack an input, or have a level that the model never saw.
    pub fn unusable(&self) -> usize {
        self.is_usable.len() - self.design.rows.len()
    }

    /// On the scale of the model's function, offset included.
    pub fn linear_predictor(&self) -> &[f64] {
        &self.eta
    }

    pub fn means(&self, units: Units) -> Vec<f64> {
        self.to_response(self.eta.iter().copied(), units)
    }

    fn to_response(&self, eta: impl Iterator<Item = f64>, units: Units) -> Vec<f64> {
        let Predictor {
            family, response, ..
        } = self.predictor;
        if units == Units::Link {
            return eta.collect();
        }
        response.in_units(eta.map(|value| family.mean(value)), units)
    }

    /// `None` for a model with no covariance, and for one with absorbed effects, which the
    /// covariance leaves out.
    pub fn standard_errors(&self) -> Result<Option<RowSes>> {
        let coefficients = self.predictor.coefficients.as_ref();
        let coefficients = coefficients.filter(|_| !self.predictor.has_absorbed_effects());
        let Some(covariance) = coefficients.and_then(|known| known.covariance.as_ref()) else {
            return Ok(None);
        };
        let mut errors = covariance.standard_errors_of_rows(&self.design)?;
        let effects = &self.predictor.group_effects;
        let of_effects = EffectVariances::of(effects, &self.design.rows, self.design.context())?;
        if let Some(variances) = &of_effects {
            variances.add_to(&mut errors, effects, covariance, &self.design)?;
        }
        let own_df = covariance.df_of_rows(&self.design)?;
        let positions = (0..self.eta.len()).filter(|&position| self.is_usable[position]);
        let mut values = vec![f64::NAN; self.eta.len()];
        let mut lone = 0;
        for (position, se) in positions.zip(errors) {
            match se {
                _ if self.eta[position].is_nan() => {}
                Some(se) => values[position] = se,
                None => lone += 1,
            }
        }
        Ok(Some(RowSes {
            values,
            df: covariance.df(),
            own_df: own_df.map(|df| padded(df, &self.is_usable)),
            of_unseen_groups: of_effects.map(|it| padded(it.unseen, &self.is_usable)),
            lone: (lone > 0).then(|| (lone, covariance.lone_cause())),
        }))
    }

    /// The linear predictor plus and minus these half-widths, as predictions.
    pub fn band(&self, half_widths: &[f64], units: Units) -> Interval {
        let edge = |side: f64| {
            let pairs = self.eta.iter().zip(half_widths);
            self.to_response(pairs.map(|(eta, half)| eta + side * half), units)
        };
        if self.predictor.family.link == Link::Inverse && units != Units::Link {
            return self.inverted_band(half_widths, edge(1.0), edge(-1.0));
        }
        Interval {
            lower: edge(-1.0),
            upper: edge(1.0),
        }
    }

    /// One over a band that reaches zero has no end on that side.
    fn inverted_band(&self, half_widths: &[f64], lower: Vec<f64>, upper: Vec<f64>) -> Interval {
        let mut band = Interval { lower, upper };
        for (row, (&eta, &half)) in self.eta.iter().zip(half_widths).enumerate() {
            if (0.0..=half).contains(&eta) {
                band.upper[row] = f64::INFINITY;
            } else if (-half..0.0).contains(&eta) {
                band.lower[row] = f64::NEG_INFINITY;
            }
        }
        band
    }

    pub fn interval(&self, errors: &RowSes, level: f64, units: Units) -> Interval {
        self.band(&errors.half_widths(level), units)
    }
}

impl RowSes {
    fn half_widths(&self, level: f64) -> Vec<f64> {
        let Some(own_df) = &self.own_df else {
            let critical = t_critical(level, self.df);
            return self.values.iter().map(|se| critical * se).collect();
        };
        let mut known: HashMap<u64, f64> = HashMap::default();
        let half_width = |(se, df): (&f64, &f64)| {
            let bits = df.to_bits() & DF_BITS;
            let critical = || t_critical(level, f64::from_bits(bits));
            se * *known.entry(bits).or_insert_with(critical)
        };
        self.values.iter().zip(own_df).map(half_width).collect()
    }
}

impl Noise {
    /// Some new rows' precisions; `None` if their table lacks what the weights come from.
    pub fn precisions(&self, rows: &Rows, context: &Context) -> Result<Option<Vec<f64>>> {
        match &self.weighting {
            None => Ok(Some(vec![1.0; rows.len()])),
            Some(weighting) if weighting.applies_to(rows) => {
                weighting.precisions(rows, context).map(Some)
            }
            Some(_) => Ok(None),
        }
    }

    /// The errors of predicting one new observation in each row, from those of its mean.
    pub fn added_to(&self, errors: &RowSes, precisions: &[f64]) -> RowSes {
        let mut total = errors.clone();
        for (row, (se, precision)) in total.values.iter_mut().zip(precisions).enumerate() {
            let of_groups = errors.of_unseen_groups.as_ref().map_or(0.0, |it| it[row]);
            *se = (*se * *se + self.sd * self.sd / precision + of_groups).sqrt();
        }
        total
    }
}
