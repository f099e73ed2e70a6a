//! The working regression of scanned rows, which holds estimates where a loaded one holds each row's
//! linear predictor.

use super::counts::ScannedCounts;
use super::problem::{Point, Target, posed};
use super::round::{Round, Sighting, StepSeen};
use super::separation::Separation;
use super::suspects::LastStep;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::glm::objective::{Objective, Totals};
use crate::estimators::glm::theta::Counts;
use crate::estimators::glm::working::{Working, follow_means};
use crate::model::{Family, Sample};
use crate::numeric::linear::Linear;
use crate::numeric::solve::{Solution, least_squares, least_squares_given};

pub struct Scanned<'a> {
    sample: &'a Sample,
    context: &'a Context,
    /// Of the design's columns, and last of the working response, once some rows have shown it.
    shift: Option<Vec<f64>>,
    /// The estimates at which the last step began.
    previous: Option<Linear>,
    /// Where it stands, and what the pass there found.
    last: Option<(Point, Sighting)>,
}

impl<'a> Scanned<'a> {
    pub fn new(sample: &'a Sample, context: &'a Context) -> Self {
        Self {
            sample,
            context,
            shift: None,
            previous: None,
            last: None,
        }
    }

    fn point(&self, objective: &Objective, estimates: Option<&Linear>) -> Point {
        Point {
            objective: *objective,
            estimates: estimates.cloned(),
            shift: self.shift.clone(),
        }
    }

    fn pass_at(&mut self, point: Point) -> Result<Totals> {
        let round = Round {
            sampler: self.sample.sampler(),
            point,
            previous: self.previous.clone(),
        };
        let sighting = self.sample.rows.pass(&round, self.context)?;
        let totals = sighting.totals;
        self.last = Some((round.point, sighting));
        Ok(totals)
    }

    fn last(&self) -> &(Point, Sighting) {
        self.last.as_ref().expect("a pass comes first")
    }

    fn estimates(&self) -> Linear {
        let estimates = self.last().0.estimates.clone();
        estimates.expect("an iteration stands at estimates")
    }

    fn step(&self) -> StepSeen {
        self.last().1.step.expect("a round comes first")
    }
}

impl<'a> Working<'a> for Scanned<'a> {
    type Separated = Separation;

    fn sample(&self) -> &'a Sample {
        self.sample
    }

    fn context(&self) -> &'a Context {
        self.context
    }

    fn pilot_sample(&self, least_rows: usize) -> Option<Sample> {
        let excerpt = self.sample.survey.as_ref()?.excerpt.as_ref()?;
        let rows = excerpt.rows().ok().filter(|it| it.len() >= least_rows)?;
        self.sample.sampler().sample(&rows, self.context).ok()
    }

    fn shifted(&self, linear: &Linear) -> Linear {
        match &self.shift {
            Some(shift) => linear.about(&shift[..linear.shift.len()]),
            None => linear.clone(),
        }
    }

    fn constant(&self, value: f64) -> Result<Linear> {
        let target = Target::Constant(value);
        Ok(least_squares(&posed(target, self.sample, &self.sample.rows, self.context))?.linear)
    }

    fn at(&mut self, objective: &Objective, linear: &Linear) -> Result<Totals> {
        self.shift
            .get_or_insert_with(|| [&linear.shift[..], &[0.0]].concat());
        self.pass_at(self.point(objective, Some(linear)))
    }

    fn at_response(&mut self, objective: &Objective) -> Result<()> {
        let point = self.point(objective, None);
        let surveyed = self
            .sample
            .survey
            .as_ref()
            .and_then(|it| it.moments.as_ref());
        let Some(moments) = surveyed.filter(|_| objective.family == Family::GAUSSIAN) else {
            return self.pass_at(point).map(|_| ());
        };
        // The working regression is then that of the target, which the survey has summed.
        let sighting = Sighting {
            totals: Totals::default(),
            moments: moments.clone(),
            rows_on_edge: 0,
            spread: None,
            step: None,
        };
        self.last = Some((point, sighting));
        Ok(())
    }

    fn solve(&mut self) -> Result<Solution> {
        let (point, Sighting { moments, .. }) = self.last();
        let target = Target::Working(point.clone());
        let problem = posed(target, self.sample, &self.sample.rows, self.context);
        let solution = least_squares_given(&problem, moments)?;
        let mut shift = moments.shift.clone();
        follow_means(&mut shift, moments, self.sample);
        self.shift = Some(shift);
        Ok(solution)
    }

    fn begin_step(&mut self) {
        self.previous = Some(self.estimates());
    }

    fn is_step_short(&self) -> bool {
        self.step().is_short
    }

    fn has_settled(&self, _: &Objective) -> bool {
        self.step().has_settled
    }

    fn separated(&self, objective: &Objective) -> Result<Option<Separation>> {
        let suspects = self.step().suspects;
        let Some(before) = self.previous.clone().filter(|_| suspects > 0) else {
            return Ok(None);
        };
        let step = LastStep {
            sampler: self.sample.sampler(),
            objective: *objective,
            before,
            after: self.estimates(),
        };
        Separation::find(step, suspects, self.sample, self.context)
    }

    fn rows_on_edge(&self, _: &Objective) -> usize {
        self.last().1.rows_on_edge
    }

    fn counts(&self, family: Family) -> Box<dyn Counts + 'a> {
        Box::new(ScannedCounts {
            sample: self.sample,
            context: self.context,
            family,
            estimates: self.estimates(),
            spread: self.last().1.spread.expect("the family has a θ"),
        })
    }
}
