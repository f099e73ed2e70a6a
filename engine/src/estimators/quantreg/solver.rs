//! The exact solution for any number of rows: a pilot fit on some of them, a band about it, the
//! interior-point method within the band, and the simplex method to finish.

use super::band::{self, Band, Side};
use super::geometry::Geometry;
use super::program::Program;
use super::simplex::{Optimum, tie_tolerance};
use super::stages::Stages;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::random::{DEFAULT_SEED, Random};
use rayon::prelude::*;

/// From one quantile to the next, the band holds this many times the rows that lie between them,
/// since the fit moves further in some places than in others.
const SPREAD_ALLOWANCE: f64 = 2.0;
/// If the misplaced rows are under this share of the band, they join it; more call for a wider band.
const FEW_MISPLACED: f64 = 0.1;
/// Fewer subtractions do not repay waking a thread.
const ROWS_PER_JOB: usize = 50_000;

pub struct Vertex {
    pub linear: Linear,
    /// Exactly zero for the rows that the fit passes through.
    pub residuals: Vec<f64>,
    /// The slots in which another solution, that is just as good, differs.
    pub undetermined: Vec<usize>,
}

pub struct Solver<'a> {
    pub problem: Problem<'a>,
    pub geometry: &'a Geometry,
}

impl Solver<'_> {
    /// `start` is any fit, such as that of least squares.
    pub fn solve(&self, tau: f64, start: &Linear) -> Result<Vertex> {
        let pilot_rows = band::balanced_rows(self.rows(), self.width());
        let margin = band::margin(tau * (1.0 - tau), pilot_rows, self.width());
        let band = Band {
            below: margin,
            above: margin,
        };
        if self.repays(band)
            && let Some(pilot) = self.pilot(tau, pilot_rows)?
        {
            return self.solve_about(tau, band, &self.residuals(&pilot)?);
        }
        self.solve_whole(tau, &self.residuals(start)?)
    }

    /// From the residuals of the solution at a nearby quantile.
    pub fn solve_from(&self, known_tau: f64, residuals: &[f64], tau: f64) -> Result<Vertex> {
        let step = tau - known_tau;
        let margin = band::margin(step.abs(), self.rows(), self.width());
        let band = Band {
            below: margin + SPREAD_ALLOWANCE * (-step).max(0.0),
            above: margin + SPREAD_ALLOWANCE * step.max(0.0),
        };
        self.solve_about(tau, band, residuals)
    }

    fn rows(&self) -> f64 {
        self.problem.response.len() as f64
    }

    fn width(&self) -> f64 {
        self.geometry.coordinates.width as f64
    }

    fn weight(&self, row: usize) -> f64 {
        self.problem.weights.map_or(1.0, |weights| weights[row])
    }

    fn repays(&self, band: Band) -> bool {
        !self.geometry.reaches.is_empty() && self.width() > 0.0 && band.is_narrow()
    }

    pub fn residuals(&self, linear: &Linear) -> Result<Vec<f64>> {
        let Geometry {
            centre, typical, ..
        } = *self.geometry;
        let mut centred = linear.clone();
        centred.weights[0] -= centre;
        let mut values = centred.apply(self.problem.columns)?;
        let of_centre = f64::EPSILON * centre.abs();
        let pairs = values.par_iter_mut().zip(self.problem.response);
        pairs
            .with_min_len(ROWS_PER_JOB)
            .for_each(|(value, &response)| {
                let residual = (response - centre) - *value;
                let is_tied =
                    residual.abs() <= tie_tolerance(response - centre, typical) + of_centre;
                *value = if is_tied { 0.0 } else { residual };
            });
        Ok(values)
    }

    fn program(&self, rows: &[u32], weights: Vec<f64>) -> Result<Program> {
        let mut response = Picks::List(rows).gather(self.problem.response);
        response
            .iter_mut()
            .for_each(|value| *value -= self.geometry.centre);
        let coordinates = &self.geometry.coordinates;
        coordinates.program(self.problem.columns, rows, response, weights)
    }

    fn stages(&self, tau: f64) -> Stages<'_> {
        Stages {
            tau,
            typical: self.geometry.typical,
            context: self.problem.columns.context(),
        }
    }

    fn vertex(&self, optimum: &Optimum) -> Result<Vertex> {
        let linear = self.geometry.linear(&optimum.lowest);
        Ok(Vertex {
            residuals: self.residuals(&linear)?,
            linear,
            undetermined: self.geometry.undetermined(optimum),
        })
    }

    /// A fit to about `count` rows. They are drawn by weight and leverage, so that a rare level is
    /// among them.
    fn pilot(&self, tau: f64, count: f64) -> Result<Option<Linear>> {
        let mut random = Random::new(DEFAULT_SEED);
        let mut rows = Vec::new();
        let mut weights = Vec::new();
        // The weighted leverages sum to the width, and so does the mean that was added to them.
        let scale = count / (2.0 * self.width());
        // A row is drawn once its chance, added to those before it, passes a random threshold.
        let mut wait = random.uniform();
        for (row, reach) in self.geometry.reaches.iter().enumerate() {
            let chance = (scale * self.weight(row) * reach * reach).min(1.0);
            wait -= chance;
            if wait <= 0.0 {
                rows.push(row as u32);
                weights.push(self.weight(row) / chance);
                wait += 0.5 + random.uniform();
            }
        }
        let program = self.program(&rows, weights)?;
        let optimum = self.stages(tau).optimum(&program, &program.response)?;
        Ok(optimum.map(|optimum| self.geometry.linear(&optimum.lowest)))
    }

    fn solve_whole(&self, tau: f64, residuals: &[f64]) -> Result<Vertex> {
        let sides = vec![Side::Within; residuals.len()];
        let (program, _) = self.program_within(&sides)?;
        match self.stages(tau).optimum(&program, residuals)? {
            Some(optimum) => self.vertex(&optimum),
            None => refuse!("rounding keeps quantreg from an exact solution for these columns";
                "leave out a term that nearly repeats others, or transform one with extreme values"),
        }
    }

    fn solve_about(&self, tau: f64, mut band: Band, residuals: &[f64]) -> Result<Vertex> {
        while self.repays(band) {
            let sides = band.sides(residuals, &self.geometry.reaches);
            if let Some(vertex) = self.solve_within(tau, sides, residuals)? {
                return Ok(vertex);
            }
            band = band.doubled();
        }
        self.solve_whole(tau, residuals)
    }

    /// The rows within the band, and their positions.
    fn program_within(&self, sides: &[Side]) -> Result<(Program, Vec<u32>)> {
        let rows = 0..sides.len() as u32;
        let rows: Vec<u32> = rows
            .filter(|&row| sides[row as usize] == Side::Within)
            .collect();
        let weights = rows.iter().map(|&row| self.weight(row as usize)).collect();
        Ok((self.program(&rows, weights)?, rows))
    }

    /// The band and the merged rows, with their residuals.
    fn reduced(&self, sides: &[Side], residuals: &[f64]) -> Result<(Program, Vec<f64>)> {
        let (mut program, rows) = self.program_within(sides)?;
        let mut kept = Picks::List(&rows).gather(residuals);
        let Geometry {
            coordinates,
            centre,
            ..
        } = self.geometry;
        for merged in band::merge(&self.problem, &coordinates.shift, residuals, sides)? {
            let row = coordinates.row(&merged.means);
            program.push(&row, merged.response - centre, merged.weight);
            kept.push(merged.residual);
        }
        Ok((program, kept))
    }

    /// `None` if the band proves too narrow.
    fn solve_within(
        &self,
        tau: f64,
        mut sides: Vec<Side>,
        guess: &[f64],
    ) -> Result<Option<Vertex>> {
        let (program, residuals) = self.reduced(&sides, guess)?;
        let mut allowance = FEW_MISPLACED * program.rows() as f64;
        let mut optimum = self.stages(tau).optimum(&program, &residuals)?;
        while let Some(found) = optimum {
            let vertex = self.vertex(&found)?;
            let misplaced = band::take_in_misplaced(&mut sides, &vertex.residuals);
            allowance -= misplaced as f64;
            if misplaced == 0 {
                return Ok(Some(vertex));
            } else if allowance < 0.0 {
                break;
            }
            // So near the optimum, a few simplex steps are quicker than a new interior path.
            let (program, residuals) = self.reduced(&sides, &vertex.residuals)?;
            optimum = self.stages(tau).finish(&program, &residuals)?;
        }
        Ok(None)
    }
}
