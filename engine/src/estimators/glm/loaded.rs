//! The working regression of rows in memory: a whole sample, or one batch of a scanned one.

use super::movement::Movement;
use super::objective::{Objective, Totals};
use super::separation::separated_rows;
use super::theta::{Counts, LoadedCounts};
use super::weighing::weigh;
use super::working::{Working, follow_means};
use crate::context::Context;
use crate::error::Result;
use crate::formula::Design;
use crate::model::{Family, Sample};
use crate::numeric::kernels::add_scaled;
use crate::numeric::linear::Linear;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::reweighted::{RowsMut, reweigh};
use crate::numeric::solve::{Solution, least_squares, least_squares_given};

/// A pilot fit takes a run of this many rows, which lie together in memory, from every stride.
const PILOT_RUN: usize = 256;
const PILOT_STRIDE: usize = 4096;
/// A mean within this many of the last margins of an edge is held there by the barrier alone.
const MARGINS_FROM_EDGE: f64 = 1e4;

pub struct Loaded<'a> {
    sample: &'a Sample,
    context: &'a Context,
    pub design: Design<'a>,
    /// Of the design's columns, and last of the working response.
    shift: Vec<f64>,
    /// The linear predictor, offset included, before the last step and now.
    previous_eta: Vec<f64>,
    pub eta: Vec<f64>,
    weights: Vec<f64>,
    response: Vec<f64>,
    /// Of the last pass.
    moments: Option<Moments>,
}

impl<'a> Loaded<'a> {
    /// Without a `shift`, it takes one from its own rows.
    pub fn new(sample: &'a Sample, shift: Option<Vec<f64>>, context: &'a Context) -> Result<Self> {
        let design = sample.design(context)?;
        let shift = match shift {
            Some(shift) => shift,
            None => sample.problem(&design, sample.response.values()).shift()?,
        };
        let rows = sample.rows.len();
        Ok(Self {
            sample,
            context,
            design,
            shift,
            previous_eta: vec![0.0; rows],
            eta: vec![0.0; rows],
            weights: vec![0.0; rows],
            response: vec![0.0; rows],
            moments: None,
        })
    }

    /// The regression that the last pass posed.
    pub fn problem(&self) -> Problem<'_> {
        Problem {
            weights: Some(&self.weights),
            ..self.sample.problem(&self.design, &self.response)
        }
    }

    /// Those of [`Self::problem`].
    pub fn take_moments(&mut self) -> Moments {
        let moments = self.moments.take();
        moments.expect("a pass comes before each solution")
    }

    fn movement(&self) -> Movement<'_> {
        Movement {
            before: &self.previous_eta,
            after: &self.eta,
        }
    }

    /// `finish` turns the values of `linear` into the linear predictor.
    fn pass(
        &mut self,
        objective: &Objective,
        linear: &Linear,
        finish: impl Fn(&mut RowsMut) + Sync,
    ) -> Result<Totals> {
        let sample = self.sample;
        self.shift[linear.weights.len()] = linear.weights[0];
        let all = RowsMut {
            range: 0..self.eta.len(),
            values: &mut self.eta,
            weights: &mut self.weights,
            response: &mut self.response,
        };
        let (moments, parts) = reweigh(&self.design, linear, &self.shift, all, |rows| {
            finish(rows);
            weigh(objective, sample, rows)
        })?;
        self.moments = Some(moments);
        Ok(Totals {
            deviance: parts.iter().map(|part| part.deviance).sum(),
            pearson: parts.iter().map(|part| part.pearson).sum(),
        })
    }
}

impl<'a> Working<'a> for Loaded<'a> {
    /// Their positions, ascending.
    type Separated = Vec<usize>;

    fn sample(&self) -> &'a Sample {
        self.sample
    }

    fn context(&self) -> &'a Context {
        self.context
    }

    fn pilot_sample(&self, least_rows: usize) -> Option<Sample> {
        let runs = self.sample.rows.len() / PILOT_STRIDE;
        if runs * PILOT_RUN < least_rows {
            return None;
        }
        let starts = (0..runs).map(|run| run * PILOT_STRIDE);
        let positions = starts.flat_map(|start| start..start + PILOT_RUN);
        let rows = self.sample.rows.at(positions.clone());
        let positions: Vec<u32> = positions.map(|at| at as u32).collect();
        Some(self.sample.subset(&positions, rows))
    }

    fn shifted(&self, linear: &Linear) -> Linear {
        linear.about(&self.shift[..linear.shift.len()])
    }

    fn constant(&self, value: f64) -> Result<Linear> {
        let constant = vec![value; self.eta.len()];
        Ok(least_squares(&self.sample.problem(&self.design, &constant))?.linear)
    }

    fn at(&mut self, objective: &Objective, linear: &Linear) -> Result<Totals> {
        let sample = self.sample;
        self.pass(objective, linear, |rows| {
            if let Some(offset) = &sample.offset {
                add_scaled(rows.values, 1.0, &offset[rows.range.clone()]);
            }
        })
    }

    fn at_response(&mut self, objective: &Objective) -> Result<()> {
        let Family { distribution, link } = objective.family;
        let start = |y: f64| link.linkfun(distribution.starting_mean(y));
        let response = self.sample.response.values();
        let mut constant = Linear {
            weights: vec![0.0; self.shift.len() - 1],
            shift: vec![0.0; self.shift.len() - 1],
        };
        if self.sample.formula.intercept {
            constant.weights[0] = start(response[0]);
        }
        self.pass(objective, &constant, |rows| {
            for (eta, &y) in rows.values.iter_mut().zip(&response[rows.range.clone()]) {
                *eta = start(y);
            }
        })?;
        Ok(())
    }

    fn solve(&mut self) -> Result<Solution> {
        let moments = self.take_moments();
        let solution = least_squares_given(&self.problem(), &moments)?;
        follow_means(&mut self.shift, &moments, self.sample);
        Ok(solution)
    }

    fn begin_step(&mut self) {
        std::mem::swap(&mut self.previous_eta, &mut self.eta);
    }

    fn is_step_short(&self) -> bool {
        self.movement().is_short()
    }

    fn has_settled(&self, objective: &Objective) -> bool {
        self.movement().has_settled(objective)
    }

    fn separated(&self, objective: &Objective) -> Result<Option<Vec<usize>>> {
        let positions = separated_rows(objective, self.sample, &self.design, self.movement())?;
        Ok((!positions.is_empty()).then_some(positions))
    }

    fn rows_on_edge(&self, objective: &Objective) -> usize {
        let Objective { family, margin, .. } = *objective;
        if margin == 0.0 {
            return 0;
        }
        let is_on_edge = |&(&y, &eta): &(&f64, &f64)| {
            family.reachable_edge(y).is_some()
                && (y - family.mean(eta)).abs() < MARGINS_FROM_EDGE * margin
        };
        let response = self.sample.response.values();
        response.iter().zip(&self.eta).filter(is_on_edge).count()
    }

    fn counts(&self, family: Family) -> Box<dyn Counts + 'a> {
        Box::new(LoadedCounts::new(self.sample, family, &self.eta))
    }
}
