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
use crate::numeric::sparse::Entry;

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
    basis: Basis<'a>,
    /// For each eliminated level, its rows with their entries.
    level_rows: Vec<Vec<Entry>>,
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
    /// Of its change to the parameters.
    length: f64,
}

/// What to do next at a vertex that is not the one sought.
enum Step {
    /// Edges that each move only one level's rows, and so can all be followed.
    WithinLevels(Vec<Edge>),
    Shared(Edge),
}

/// Where along an edge the fit crosses a row, and what that adds to the loss's slope.
struct Crossing {
    distance: (f64, f64),
    rise: f64,
    /// With how far the edge moves it.
    row: Entry,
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
        level_rows: program.level_rows(),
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
            if self.next_step(preference).is_none() {
                return Ok(Some(parameters));
            }
            for _ in 0..STEPS_PER_ROUND + self.program.first_level {
                self.context.checkpoint()?;
                if self
                    .next_step(preference)
                    .and_then(|step| self.take(step))
                    .is_none()
                {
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
        let parameters = self.basis.through(&program.response);
        self.residuals = program.residuals(&parameters);
        let of_additions = self.basis.through(&self.additions);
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

    /// The edges within levels that help. Failing those, the steepest other edge down, or else a flat
    /// one in the preferred direction.
    fn next_step(&self, preference: &[f64]) -> Option<Step> {
        let pull = self.pull();
        let shared = self.basis.shared_places();
        let alone = (self.program.first_level..self.program.width)
            .filter(|place| shared.binary_search(place).is_err());
        let within_levels = Vec::from_iter(alone.filter_map(|place| {
            let step = self.basis.step_of_level(place);
            self.helpful_edge(
                place,
                [pull[place] * step, preference[place] * step],
                step.abs(),
            )
        }));
        if !within_levels.is_empty() {
            return Some(Step::WithinLevels(within_levels));
        }
        let edges = shared.into_iter().filter_map(|place| {
            let edge = self.basis.edge(place);
            let slopes = [dot(&pull, &edge), dot(preference, &edge)];
            self.helpful_edge(place, slopes, dot(&edge, &edge).sqrt())
        });
        let steepness = |edge: &Edge| edge.descent / edge.length;
        let steepest = edges.max_by(|a, b| steepness(a).total_cmp(&steepness(b)));
        steepest.map(Step::Shared)
    }

    /// The way along a place's edge in which the loss falls, or stays while the preference gains.
    /// The edge has this length, and these products with the pull and the preference.
    fn helpful_edge(
        &self,
        place: usize,
        [pull, preference]: [f64; 2],
        length: f64,
    ) -> Option<Edge> {
        let weight = self.program.weights[self.basis.rows[place]];
        let rounding = FLAT * weight + SLOPE_ROUNDING * length * self.total_weight.sqrt();
        let way = |(sign, own_cost): (f64, f64)| {
            let fall = sign * pull - weight * own_cost;
            let is_preferred = fall >= -rounding && sign * preference > INDIFFERENCE * length;
            (fall > rounding || is_preferred).then_some(Edge {
                place,
                sign,
                descent: (fall - rounding).max(0.0),
                length,
            })
        };
        [(1.0, 1.0 - self.tau), (-1.0, self.tau)]
            .into_iter()
            .find_map(way)
    }

    /// `None` if some edge crosses no row.
    fn take(&mut self, step: Step) -> Option<()> {
        match step {
            Step::Shared(edge) => {
                let moves = self.program.times(&self.basis.edge(edge.place));
                self.follow(&edge, moves.iter().copied().enumerate())?;
            }
            Step::WithinLevels(edges) => {
                for edge in edges {
                    let step = self.basis.step_of_level(edge.place);
                    let rows = &self.level_rows[edge.place - self.program.first_level];
                    let moves =
                        Vec::from_iter(rows.iter().map(|&(row, value)| (row, step * value)));
                    self.follow(&edge, moves.iter().copied())?;
                }
            }
        }
        self.drop_rounding();
        Some(())
    }

    /// Goes on for as long as the loss falls, and takes the row there into the basis. `moves` are the
    /// rows that the edge may move, each with how far.
    fn follow(&mut self, edge: &Edge, moves: impl Iterator<Item = Entry> + Clone) -> Option<()> {
        let leaving = self.basis.rows[edge.place];
        let mut crossings = Vec::new();
        for (row, moved) in moves.clone() {
            let rate = edge.sign * moved;
            if (rate > 0.0) == self.is_above(row) && rate.abs() > LEAST_PIVOT && row != leaving {
                crossings.push(Crossing {
                    distance: (
                        (self.residuals[row] / rate).abs(),
                        self.tie_breaks[row] / rate,
                    ),
                    rise: self.program.weights[row] * rate.abs(),
                    row: (row, moved),
                });
            }
        }
        let (entering, pivot) = turning_point(&mut crossings, edge.descent)?;
        let (real, infinitesimal) = (
            self.residuals[entering] / pivot,
            self.tie_breaks[entering] / pivot,
        );
        for (row, moved) in moves {
            self.residuals[row] -= real * moved;
            self.tie_breaks[row] -= infinitesimal * moved;
        }
        self.basis.exchange(edge.place, entering);
        Some(())
    }
}

/// The row of the nearest crossing by which the rises add up to `descent`: a weighted quantile,
/// found by halving.
fn turning_point(mut crossings: &mut [Crossing], mut descent: f64) -> Option<Entry> {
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
