//! The way to the optimum of a program that is held in memory.
//!
//! A tall one is approached as the whole data are, by a sample and then a band, each small enough
//! for the cache. Neither need be right, since the simplex method finishes on all the rows.

use super::band::balanced_rows;
use super::interior;
use super::program::Program;
use super::simplex::{self, Optimum};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::dot;
use crate::numeric::stats::{median, quantiles};

/// The sample and the band repay their making once each is this many times shorter than the whole.
const LEAST_THINNING: usize = 4;
/// The band has this many times the sample's rows, since it takes no account of leverage.
const BAND_ALLOWANCE: f64 = 1.5;

pub struct Stages<'a> {
    pub tau: f64,
    /// The usual size of a response.
    pub typical: f64,
    pub context: &'a Context,
}

impl Stages<'_> {
    /// From the residuals of any fit. `None` as for [`simplex::finish`].
    pub fn optimum(&self, program: &Program, residuals: &[f64]) -> Result<Option<Optimum>> {
        match self.by_sample_and_band(program, residuals)? {
            Some(nearer) => self.finish(program, &nearer),
            None => self.directly(program, residuals),
        }
    }

    pub fn finish(&self, program: &Program, residuals: &[f64]) -> Result<Option<Optimum>> {
        simplex::finish(program, self.tau, residuals, self.typical, self.context)
    }

    fn directly(&self, program: &Program, residuals: &[f64]) -> Result<Option<Optimum>> {
        let nearer = interior::approach(program, self.tau, residuals, self.context)?;
        self.finish(program, &nearer)
    }

    /// The residuals of a nearly optimal fit; `None` for a short program, or if a part of it does
    /// not determine every parameter.
    fn by_sample_and_band(&self, program: &Program, residuals: &[f64]) -> Result<Option<Vec<f64>>> {
        let count = balanced_rows(program.rows() as f64, program.width.max(1) as f64);
        let stride = program.rows() / count as usize;
        if stride < LEAST_THINNING || program.has_levels() {
            return Ok(None);
        }
        let (sample, start) = thinned(program, residuals, stride);
        let Some(rough) = self.directly(&sample, &start)? else {
            return Ok(None);
        };
        let (band, start) = narrowed(program, &program.residuals(&rough.lowest), stride);
        let near = self.directly(&band, &start)?;
        Ok(near.map(|near| program.residuals(&near.lowest)))
    }
}

/// One row in `stride`, which stands for those passed over, and every row that is as heavy as that
/// already. With their residuals.
fn thinned(program: &Program, residuals: &[f64], stride: usize) -> (Program, Vec<f64>) {
    let heavy = stride as f64 * median(&program.weights);
    let mut sample = Program::new(program.dense.len(), program.width);
    let mut kept = Vec::new();
    for (row, &weight) in program.weights.iter().enumerate() {
        if weight >= heavy || row % stride == 0 {
            let copies = if weight >= heavy { 1 } else { stride };
            sample.push_from(program, row, copies as f64 * weight);
            kept.push(residuals[row]);
        }
    }
    (sample, kept)
}

/// The rows that are nearest to a fit, and the others merged by side. With their residuals.
fn narrowed(program: &Program, residuals: &[f64], stride: usize) -> (Program, Vec<f64>) {
    let sizes: Vec<f64> = residuals.iter().map(|residual| residual.abs()).collect();
    let edge = quantiles(&sizes, &[BAND_ALLOWANCE / stride as f64])[0];
    let mut band = Program::new(program.dense.len(), program.width);
    let mut kept = Vec::new();
    for row in (0..program.rows()).filter(|&row| sizes[row] <= edge) {
        band.push_from(program, row, program.weights[row]);
        kept.push(residuals[row]);
    }
    for side in [-1.0, 1.0] {
        let pairs = residuals.iter().zip(&program.weights);
        let weights = pairs.map(|(residual, weight)| f64::from(side * residual > edge) * weight);
        let mut shares: Vec<f64> = weights.collect();
        let weight: f64 = shares.iter().sum();
        if weight > 0.0 {
            shares.iter_mut().for_each(|share| *share /= weight);
            band.push(
                &program.totals(&shares),
                dot(&shares, &program.response),
                weight,
            );
            kept.push(dot(&shares, residuals));
        }
    }
    (band, kept)
}
