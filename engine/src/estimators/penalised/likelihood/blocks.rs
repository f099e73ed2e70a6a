//! The rows, held in blocks that fit the cache, and the passes over them.

use super::basis::Transform;
use super::quadratic::Point;
use super::responses::Responses;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::deviance::Observed;
use crate::model::Family;
use crate::model::scanned::Tester;
use crate::numeric::Matrix;
use crate::numeric::batches::{ROW_MULTIPLE, add_combinations, add_products};
use crate::numeric::columns::{Columns, Picks, in_parallel, stretches};
use crate::numeric::kernels::{add_gram, add_scaled};
use crate::resample::{FoldLoss, Folds};
use crate::scan::Merge;
use crate::table::Rows;
use serde::{Deserialize, Serialize};

/// Off a power of two, at which columns would alias in the cache.
const BLOCK_ROWS: usize = 7 * ROW_MULTIPLE;

/// For each group of rows, whether a fit trains on it.
pub type Groups = Vec<bool>;

/// A point at which to evaluate a fit.
#[derive(Clone, Serialize, Deserialize)]
pub struct Request {
    pub coefficients: Vec<f64>,
    pub groups: Groups,
}

/// The fits along a path, and the group to score them on.
#[derive(Clone, Serialize, Deserialize)]
pub struct HeldOutPath {
    pub group: usize,
    pub coefficients: Vec<Vec<f64>>,
}

/// The positions in each group.
pub fn members_of(folds: &Folds) -> Vec<Vec<u32>> {
    let of_group = |group| folds.positions(group).map(|at| at as u32).collect();
    (0..folds.group_count()).map(of_group).collect()
}

pub fn one_group(rows: usize) -> Vec<Vec<u32>> {
    vec![(0..rows as u32).collect()]
}

struct Block {
    /// Padded with copies of a row that have no weight.
    columns: Matrix,
    responses: Responses,
}

/// Some of one group's rows, which one thread sums.
struct Stretch {
    group: usize,
    blocks: Vec<Block>,
}

pub struct Blocks {
    family: Family,
    slots: usize,
    stretches: Vec<Stretch>,
    /// Rows times slots.
    pub size: usize,
    pub context: Context,
}

/// Cross-products under the working weights: each stretch's group, and its lower triangle.
#[derive(Serialize, Deserialize)]
pub struct Information {
    width: usize,
    parts: Vec<(usize, Vec<f64>)>,
}

impl Information {
    pub fn of(&self, groups: &Groups) -> Matrix {
        let width = self.width;
        let mut sums = vec![0.0; width * width];
        for (_, part) in self.parts.iter().filter(|(group, _)| groups[*group]) {
            add_scaled(&mut sums, 1.0, part);
        }
        Matrix::from_fn(width, width, |a, b| sums[a.max(b) * width + a.min(b)])
    }
}

impl Merge for Information {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        for (group, sums) in later.parts {
            match self.parts.iter_mut().find(|(own, _)| *own == group) {
                Some((_, own)) => add_scaled(own, 1.0, &sums),
                None => self.parts.push((group, sums)),
            }
        }
        Ok(())
    }
}

impl Block {
    fn rows(&self) -> usize {
        self.columns.nrows()
    }

    /// Makes `etas` the linear predictors at each point in turn.
    fn predict(&self, points: &[&[f64]], etas: &mut Vec<f64>) {
        etas.clear();
        for _ in points {
            etas.extend_from_slice(&self.responses.offset);
        }
        add_combinations(self.columns.as_slice(), self.rows(), points, etas);
    }
}

impl Blocks {
    /// `members` are the positions in each group.
    pub fn new(
        family: Family,
        transform: &Transform,
        design: &dyn Columns,
        observed: &Observed,
        members: &[Vec<u32>],
    ) -> Result<Self> {
        let slots = transform.slots();
        let size = design.row_count() * slots;
        require_memory(size as f64, "the design matrix")?;
        let mut parts = Vec::new();
        for (group, positions) in members.iter().enumerate() {
            let ranges = stretches(positions.len(), slots.min(positions.len()).pow(2))?;
            parts.extend(ranges.into_iter().map(|range| (group, &positions[range])));
        }
        let block = |positions: &[u32]| {
            let mut padded = positions.to_vec();
            padded.resize(positions.len().next_multiple_of(ROW_MULTIPLE), positions[0]);
            let picks = Picks::List(&padded);
            Ok(Block {
                columns: transform.rows(design, &picks)?,
                responses: Responses::new(family, observed, &picks, positions.len()),
            })
        };
        let stretches = in_parallel(&parts, |&(group, positions)| {
            let blocks = positions
                .chunks(BLOCK_ROWS)
                .map(block)
                .collect::<Result<_>>()?;
            Ok(Stretch { group, blocks })
        })?;
        Ok(Self {
            family,
            slots,
            stretches,
            size,
            context: design.context().clone(),
        })
    }

    /// Of a test set, in one group.
    pub fn of_test(
        family: Family,
        transform: &Transform,
        tester: &Tester,
        rows: &Rows,
        context: &Context,
    ) -> Result<Self> {
        let test = tester.test_set(rows, context)?.design;
        let observed = Observed::held_out(&tester.response_scale, &test)?;
        Self::new(
            family,
            transform,
            &test,
            &observed,
            &one_group(test.rows.len()),
        )
    }

    /// One point for each request, from a single pass.
    pub fn evaluate(&self, requests: &[Request]) -> Result<Vec<Point>> {
        let parts = in_parallel(&self.stretches, |stretch| {
            let asking = requests
                .iter()
                .filter(|request| request.groups[stretch.group]);
            let points: Vec<&[f64]> = asking.map(|request| &request.coefficients[..]).collect();
            self.sum_stretch(stretch, &points)
        })?;
        let unsummed = |request: &Request| Point {
            coefficients: request.coefficients.clone(),
            deviance: 0.0,
            gradient: vec![0.0; self.slots],
        };
        let mut points: Vec<Point> = requests.iter().map(unsummed).collect();
        for (stretch, (deviances, gradients)) in self.stretches.iter().zip(parts) {
            let asking = points
                .iter_mut()
                .zip(requests)
                .filter(|(_, request)| request.groups[stretch.group]);
            let sums = deviances.into_iter().zip(gradients.chunks(self.slots));
            for ((point, _), (deviance, gradient)) in asking.zip(sums) {
                point.deviance += deviance;
                add_scaled(&mut point.gradient, 1.0, gradient);
            }
        }
        Ok(points)
    }

    /// Each point's deviance, and their gradients one after another.
    fn sum_stretch(&self, stretch: &Stretch, points: &[&[f64]]) -> Result<(Vec<f64>, Vec<f64>)> {
        let mut deviances = vec![0.0; points.len()];
        let mut gradients = vec![0.0; points.len() * self.slots];
        let (mut values, mut scratch) = (Vec::new(), Vec::new());
        for block in &stretch.blocks {
            self.context.checkpoint()?;
            block.predict(points, &mut values);
            for (deviance, eta) in deviances.iter_mut().zip(values.chunks_mut(block.rows())) {
                *deviance += block
                    .responses
                    .turn_to_scores(self.family, eta, &mut scratch);
            }
            add_products(
                block.columns.as_slice(),
                block.rows(),
                &values,
                &mut gradients,
            );
        }
        Ok((deviances, gradients))
    }

    /// Of these slots and groups, at these coefficients.
    pub fn information(&self, at: &[f64], slots: &[usize], groups: &Groups) -> Result<Information> {
        let width = slots.len();
        let wanted: Vec<&Stretch> = self
            .stretches
            .iter()
            .filter(|it| groups[it.group])
            .collect();
        // A quadratic holds as many numbers as four more parts.
        require_memory(((wanted.len() + 4) * width * width) as f64, "this fit")?;
        let parts = in_parallel(&wanted, |stretch| {
            let mut sums = vec![0.0; width * width];
            let (mut roots, mut weighted) = (Vec::new(), Vec::new());
            for block in &stretch.blocks {
                self.context.checkpoint()?;
                block.predict(&[at], &mut roots);
                block
                    .responses
                    .turn_to_root_weights(self.family, &mut roots);
                weighted.clear();
                for &slot in slots {
                    let column = &block.columns.as_slice()[slot * block.rows()..];
                    weighted.extend(column.iter().zip(&roots).map(|(x, root)| x * root));
                }
                add_gram(&weighted, block.rows(), &mut sums);
            }
            Ok((stretch.group, sums))
        })?;
        Ok(Information { width, parts })
    }

    /// The deviance of each fit along each path.
    pub fn held_out(&self, paths: &[HeldOutPath]) -> Result<Vec<Vec<FoldLoss>>> {
        in_parallel(paths, |path| self.losses_of(path.group, &path.coefficients))
    }

    fn losses_of(&self, group: usize, path: &[Vec<f64>]) -> Result<Vec<FoldLoss>> {
        let points: Vec<&[f64]> = path.iter().map(Vec::as_slice).collect();
        let mut losses = vec![FoldLoss::default(); points.len()];
        let (mut etas, mut scratch) = (Vec::new(), Vec::new());
        let stretches = self
            .stretches
            .iter()
            .filter(|stretch| stretch.group == group);
        for block in stretches.flat_map(|stretch| &stretch.blocks) {
            self.context.checkpoint()?;
            block.predict(&points, &mut etas);
            let count = block.responses.count();
            for (loss, eta) in losses.iter_mut().zip(etas.chunks_mut(block.rows())) {
                loss.total += block
                    .responses
                    .held_out_deviance(self.family, eta, &mut scratch);
                loss.count += count;
            }
        }
        Ok(losses)
    }
}
