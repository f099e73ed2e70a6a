//! The weighted regression that stands for a likelihood near some estimates, with all else that a
//! round needs to know there, from one pass over the rows.

use super::objective::{Objective, Totals};
use super::theta::Counts;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Family, Sample};
use crate::numeric::linear::Linear;
use crate::numeric::moments::Moments;
use crate::numeric::solve::Solution;

/// A column with less than this share of its squares about its mean is a hundred deviations off.
const FAR_SHIFT: f64 = 1e-4;

/// All that an iteration asks of its rows, whether they are loaded or scanned. It stands where it was
/// last linearised.
pub trait Working<'a> {
    /// Tells which rows are separated.
    type Separated;

    fn sample(&self) -> &'a Sample;

    fn context(&self) -> &'a Context;

    /// Some of the rows, in memory, unless they would be fewer than `least_rows`.
    fn pilot_sample(&self, least_rows: usize) -> Option<Sample>;

    /// The same function about this design's shift.
    fn shifted(&self, linear: &Linear) -> Linear;

    /// The function that comes nearest to this value in every row.
    fn constant(&self, value: f64) -> Result<Linear>;

    /// Linearises at these estimates.
    fn at(&mut self, objective: &Objective, linear: &Linear) -> Result<Totals>;

    /// Linearises where each row's mean is near its own response, which no estimates need give.
    fn at_response(&mut self, objective: &Objective) -> Result<()>;

    /// The estimates after a full step from where it stands.
    fn solve(&mut self) -> Result<Solution>;

    /// The last step is from here on the one that begins where it now stands.
    fn begin_step(&mut self);

    /// As `Movement::is_short`, of the last step.
    fn is_step_short(&self) -> bool;

    /// As `Movement::has_settled`, likewise.
    fn has_settled(&self, objective: &Objective) -> bool;

    /// By the evidence of the last step; `None` if no row is.
    fn separated(&self, objective: &Objective) -> Result<Option<Self::Separated>>;

    /// The number of rows whose mean the barrier alone holds off an edge.
    fn rows_on_edge(&self, objective: &Objective) -> usize;

    /// The responses with their present means, which stay as they are when it moves on.
    fn counts(&self, family: Family) -> Box<dyn Counts + 'a>;
}

/// A far-out row can draw a shift away from all the rows that keep any weight.
pub fn follow_means(shift: &mut [f64], moments: &Moments, sample: &Sample) {
    if !sample.formula.intercept {
        return;
    }
    for &slot in &sample.recipe.layout.dense {
        if moments.centred(slot, slot) < FAR_SHIFT * moments.cross[(slot, slot)] {
            shift[slot] = moments.mean(slot);
        }
    }
}
