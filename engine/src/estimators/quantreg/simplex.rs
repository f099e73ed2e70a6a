//! The exact finish: from a fit near the optimum to an optimal vertex, by Barrodale and Roberts's
//! long simplex steps. It stops only where no edge of a freshly computed vertex lowers the loss,
//! which proves that vertex optimal.
//!
//! Ties would let it circle. So each response is imagined to have an infinitesimal random addition,
//! which decides the side of a row whose residual is zero and changes nothing else.

use super::basis::Basis;
use super::interior;
use super::program::Program;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::random::{DEFAULT_SEED, Random};

/// A residual under this share of the response is rounding, and the row is on the fit.
const TIE: f64 = 1e-13;
/// An edge is flat if its slope is under this share of its own row's weight,
const FLAT: f64 = 1e-10;
/// or under this share of the most that all rows together could add to it.
const SLOPE_ROUNDING: f64 = 1e-14;
/// A row that an edge moves less than this, while moving its own by 1, would make a singular basis.
const LEAST_PIVOT: f64 = 1e-9;
/// The size of the irregular part of the preference, which decides only where the mean does not.
const IRREGULARITY: f64 = 1e-5;
/// A smaller cosine between an edge and the preference is rounding.
const INDIFFERENCE: f64 = 1e-12;
/// With more than this many rows on the fit for each parameter, the steps among them would be many.
const MANY_TIES: usize = 4;
/// Far beyond the additions, which are under 1, and near enough to leave them their digits.
const FAR: f64 = 100.0;
/// Rounding builds up in the updates, so all is computed afresh after this many, and one more for
/// each parameter.
const STEPS_PER_ROUND: usize = 50;
/// From the interior point, one round is usual.
const MOST_ROUNDS: usize = 200;

/// The optimal vertices whose mean fitted values are least and greatest. They are the same if the
/// solution is unique.
pub struct Optimum {
    pub lowest: Vec<f64>,
    pub highest: Vec<f64>,
}

/// The residual under which a row is on the fit, where responses are usually of size `typical`.
pub fn tie_tolerance(response: f64, typical: f64) -> f64 {
    TIE * (response.abs() + typical)
}

struct Simplex<'a> {
    program: &'a Program,
    tau: f64,
    typical: f64,
    total_weight: f64,
    basis: Basis,
    residuals: Vec<f64>,
    additions: Vec<f64>,
    /// The residuals of the infinitesimal additions.
    tie_breaks: Vec<f64>,
    context: &'a Context,
}

/// A way off a vertex: the fit rises (1) or falls (−1) at one row of the basis.
struct Edge {
    place: usize,
    sign: f64,
    /// How fast the loss falls along it, beyond rounding.
    descent: f64,
}

/// Where along an edge the fit crosses a row, and what that adds to the loss's slope.
struct Crossing {
    distance: (f64, f64),
    rise: f64,
    row: usize,
}

/// Starts from the rows with the smallest of these residuals. `None` if the rows do not determine
/// all parameters, or rounding keeps it from finishing.
pub fn finish(
    program: &Program,
    tau: f64,
    residuals: &[f64],
    typical: f64,
    context: &Context,
) -> Result<Option<Optimum>> {
    let Some(basis) = Basis::nearest(program, residuals, context)? else {
        return Ok(None);
    };
    let mut random = Random::new(DEFAULT_SEED);
    let mut simplex = Simplex {
        program,
        tau,
        typical,
        total_weight: program.weights.iter().sum(),
        basis,
        residuals: Vec::new(),
        additions: residuals.iter().map(|_| random.uniform()).collect(),
        tie_breaks: Vec::new(),
        context,
    };
    simplex.approach_among_ties()?;
    let upward = simplex.upward();
    let downward: Vec<f64> = upward.iter().map(|value| -value).collect();
    let highest = simplex.optimise(&upward)?;
    let lowest = simplex.optimise(&downward)?;
    Ok(lowest
        .zip(highest)
        .map(|(lowest, highest)| Optimum { lowest, highest }))
}

impl Simplex<'_> {
    /// Among tied rows, the additions make a program of their own, whose optimum the interior-point
    /// method nears far sooner than simplex steps.
    fn approach_among_ties(&mut self) -> Result<()> {
        self.measure();
        let ties = self.residuals.iter().filter(|residual| **residual == 0.0);
        if ties.count() <= MANY_TIES * self.program.width {
            return Ok(());
        }
        let magnify = |(&residual, &addition): (&f64, &f64)| match residual {
            0.0 => addition,
            _ => FAR.copysign(residual),
        };
        let magnified: Vec<f64> = self
            .residuals
            .iter()
            .zip(&self.additions)
            .map(magnify)
            .collect();
        let nearer = interior::approach(self.program, self.tau, &magnified, self.context)?;
        if let Some(basis) = Basis::nearest(self.program, &nearer, self.context)? {
            self.basis = basis;
        }
        Ok(())
    }

    /// The gradient of the mean fitted value, bent a little so that no edge is level in it.
    fn upward(&self) -> Vec<f64> {
        let mut random = Random::new(DEFAULT_SEED);
        let mut gradient = self.program.totals(&self.program.weights);
        for value in &mut gradient {
            *value = *value / self.total_weight.sqrt() + IRREGULARITY * random.uniform();
        }
        gradient
    }

    /// The parameters of the optimal vertex that lies furthest in the preferred direction.
    fn optimise(&mut self, preference: &[f64]) -> Result<Option<Vec<f64>>> {
        for _ in 0..MOST_ROUNDS {
            let parameters = self.measure();
            if self.best_edge(preference).is_none() {
                return Ok(Some(parameters));
            }
            for _ in 0..STEPS_PER_ROUND + self.program.width {
                self.context.checkpoint()?;
                let edge = self.best_edge(preference);
                if edge.and_then(|edge| self.follow(&edge)).is_none() {
                    break;
                }
            }
            let rows = self.basis.rows.iter().copied();
            match Basis::among(self.program, rows, self.context)? {
                Some(basis) => self.basis = basis,
                None => break,
            }
        }
        Ok(None)
    }

    /// Computes the residuals from the basis alone, and gives its parameters.
    fn measure(&mut self) -> Vec<f64> {
        let program = self.program;
        let parameters = self.basis.through(program, &program.response);
        self.residuals = program.residuals(&parameters);
        let of_additions = self.basis.through(program, &self.additions);
        self.tie_breaks.clone_from(&self.additions);
        add_scaled(&mut self.tie_breaks, -1.0, &program.times(&of_additions));
        self.drop_rounding();
        parameters
    }

    fn drop_rounding(&mut self) {
        for (residual, &response) in self.residuals.iter_mut().zip(&self.program.response) {
            if residual.abs() <= tie_tolerance(response, self.typical) {
                *residual = 0.0;
            }
        }
        for &row in &self.basis.rows {
            self.residuals[row] = 0.0;
            self.tie_breaks[row] = 0.0;
        }
    }

    fn is_above(&self, row: usize) -> bool {
        let residual = self.residuals[row];
        // Without short cuts, since a row's side cannot be foreseen.
        (residual > 0.0) | ((residual == 0.0) & (self.tie_breaks[row] > 0.0))
    }

    /// How fast the loss of the rows outside the basis falls, by parameter.
    fn pull(&self) -> Vec<f64> {
        let weights = self.program.weights.iter().enumerate();
        let mut scores: Vec<f64> = weights
            .map(|(row, weight)| weight * (self.tau - f64::from(!self.is_above(row))))
            .collect();
        for &row in &self.basis.rows {
            scores[row] = 0.0;
        }
        self.program.totals(&scores)
    }

    /// The steepest edge down, or else a flat one in the preferred direction.
    fn best_edge(&self, preference: &[f64]) -> Option<Edge> {
        let pull = self.pull();
        let mut steepest = (0.0, None);
        let mut flat = None;
        for (place, direction) in self.basis.edges.iter().enumerate() {
            let weight = self.program.weights[self.basis.rows[place]];
            let length = dot(direction, direction).sqrt();
            let rounding = FLAT * weight + SLOPE_ROUNDING * length * self.total_weight.sqrt();
            for (sign, own_cost) in [(1.0, 1.0 - self.tau), (-1.0, self.tau)] {
                let fall = sign * dot(&pull, direction) - weight * own_cost;
                let descent = (fall - rounding).max(0.0);
                let edge = Edge {
                    place,
                    sign,
                    descent,
                };
                if descent / length > steepest.0 {
                    steepest = (descent / length, Some(edge));
                } else if fall >= -rounding
                    && sign * dot(preference, direction) > INDIFFERENCE * length
                {
                    flat = Some(edge);
                }
            }
        }
        steepest.1.or(flat)
    }

    /// Goes on for as long as the loss falls, and gives the row that enters the basis there.
    fn follow(&mut self, edge: &Edge) -> Option<usize> {
        let moves = self.program.times(&self.basis.edges[edge.place]);
        let leaving = self.basis.rows[edge.place];
        let mut crossings = Vec::new();
        for (row, &moved) in moves.iter().enumerate() {
            let rate = edge.sign * moved;
            if (rate > 0.0) == self.is_above(row) && rate.abs() > LEAST_PIVOT && row != leaving {
                crossings.push(Crossing {
                    distance: (
                        (self.residuals[row] / rate).abs(),
                        self.tie_breaks[row] / rate,
                    ),
                    rise: self.program.weights[row] * rate.abs(),
                    row,
                });
            }
        }
        let row = turning_point(&mut crossings, edge.descent)?;
        let distance = self.residuals[row] / moves[row];
        add_scaled(&mut self.residuals, -distance, &moves);
        let distance = self.tie_breaks[row] / moves[row];
        add_scaled(&mut self.tie_breaks, -distance, &moves);
        self.basis.exchange(self.program, edge.place, row);
        self.drop_rounding();
        Some(row)
    }
}

/// The row of the nearest crossing by which the rises add up to `descent`: a weighted quantile,
/// found by halving.
fn turning_point(mut crossings: &mut [Crossing], mut descent: f64) -> Option<usize> {
    while crossings.len() > 1 {
        let middle = crossings.len() / 2;
        crossings.select_nth_unstable_by(middle, |a, b| {
            let real = a.distance.0.total_cmp(&b.distance.0);
            real.then_with(|| a.distance.1.total_cmp(&b.distance.1))
        });
        let (nearer, further) = crossings.split_at_mut(middle);
        let rise: f64 = nearer.iter().map(|crossing| crossing.rise).sum();
        if rise >= descent {
            crossings = nearer;
        } else {
            descent -= rise;
            crossings = further;
        }
    }
    crossings.first().map(|crossing| crossing.row)
}
