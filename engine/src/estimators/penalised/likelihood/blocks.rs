//! The rows, held in blocks that fit the cache, and the passes over them.

use super::basis::{SolverRows, Transform};
use super::information::{Information, InformationSums};
use super::quadratic::Point;
use super::responses::Responses;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::deviance::Observed;
use crate::model::Family;
use crate::model::scanned::Tester;
use crate::numeric::batches::{ROW_MULTIPLE, add_combinations, add_products};
use crate::numeric::columns::{Columns, Picks, in_parallel, stretches};
use crate::numeric::kernels::add_scaled;
use crate::numeric::level_blocks::LevelBlocks;
use crate::resample::{FoldLoss, Folds};
use crate::table::Rows;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Off a power of two, at which columns would alias in the cache.
const BLOCK_ROWS: usize = 7 * ROW_MULTIPLE;
/// Its row, its slot and its value.
const NUMBERS_PER_ENTRY: usize = 3;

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
    values: SolverRows,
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
    levels: Arc<LevelBlocks>,
    /// The slots that are not theirs.
    border: Vec<usize>,
    stretches: Vec<Stretch>,
    /// Rows times slots.
    pub size: usize,
    pub context: Context,
}

impl Block {
    fn rows(&self) -> usize {
        self.values.border.nrows()
    }

    /// Makes `etas` the linear predictors at each point in turn.
    fn predict(&self, points: &Points, etas: &mut Vec<f64>) {
        etas.clear();
        for _ in points.whole {
            etas.extend_from_slice(&self.responses.offset);
        }
        let of_border = Vec::from_iter(points.of_border.iter().map(Vec::as_slice));
        add_combinations(self.values.border.as_slice(), self.rows(), &of_border, etas);
        for (point, eta) in points.whole.iter().zip(etas.chunks_mut(self.rows())) {
            for &(row, slot, value) in &self.values.entries {
                eta[row] += point[slot] * value;
            }
        }
    }
}

/// Several sets of coefficients.
struct Points<'a> {
    whole: &'a [&'a [f64]],
    /// Those of the border alone.
    of_border: Vec<Vec<f64>>,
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
        let levels = transform.levels.clone();
        let border = Vec::from_iter(levels.border(slots));
        let held = border.len() + NUMBERS_PER_ENTRY * levels.widest();
        require_memory((design.row_count() * held) as f64, "the design matrix")?;
        let mut parts = Vec::new();
        for (group, positions) in members.iter().enumerate() {
            let ranges = stretches(
                positions.len(),
                slots.min(positions.len()) * held.min(positions.len()),
            )?;
            parts.extend(ranges.into_iter().map(|range| (group, &positions[range])));
        }
        let block = |positions: &[u32]| {
            let mut padded = positions.to_vec();
            padded.resize(positions.len().next_multiple_of(ROW_MULTIPLE), positions[0]);
            let picks = Picks::List(&padded);
            Ok(Block {
                values: transform.rows(design, &picks)?,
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
            levels,
            border,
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

    fn points<'a>(&self, whole: &'a [&'a [f64]]) -> Points<'a> {
        let of_border = |point: &&[f64]| self.border.iter().map(|&slot| point[slot]).collect();
        Points {
            whole,
            of_border: whole.iter().map(of_border).collect(),
        }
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
        let mut of_border = vec![0.0; points.len() * self.border.len()];
        let points = self.points(points);
        let (mut values, mut scratch) = (Vec::new(), Vec::new());
        for block in &stretch.blocks {
            self.context.checkpoint()?;
            block.predict(&points, &mut values);
            let sums = deviances.iter_mut().zip(gradients.chunks_mut(self.slots));
            for ((deviance, gradient), eta) in sums.zip(values.chunks_mut(block.rows())) {
                *deviance += block
                    .responses
                    .turn_to_scores(self.family, eta, &mut scratch);
                for &(row, slot, value) in &block.values.entries {
                    gradient[slot] += eta[row] * value;
                }
            }
            add_products(
                block.values.border.as_slice(),
                block.rows(),
                &values,
                &mut of_border,
            );
        }
        for (gradient, own) in gradients
            .chunks_mut(self.slots)
            .zip(of_border.chunks(self.border.len()))
        {
            for (&slot, &slope) in self.border.iter().zip(own) {
                gradient[slot] = slope;
            }
        }
        Ok((deviances, gradients))
    }

    /// Of these slots and groups, at these coefficients.
    pub fn information(&self, at: &[f64], slots: &[usize], groups: &Groups) -> Result<Information> {
        let wanted = Vec::from_iter(self.stretches.iter().filter(|it| groups[it.group]));
        let levels = Arc::new(self.levels.restricted_to(slots));
        let width = slots.len() - levels.slot_count() + levels.widest();
        // A quadratic holds as many numbers as four more parts.
        require_memory(
            ((wanted.len() + 4) * slots.len() * width) as f64,
            "this fit",
        )?;
        let at = [at];
        let at = self.points(&at);
        let parts = in_parallel(&wanted, |stretch| {
            let mut sums = InformationSums::new(slots, &self.levels, levels.clone());
            let mut roots = Vec::new();
            for block in &stretch.blocks {
                self.context.checkpoint()?;
                block.predict(&at, &mut roots);
                block
                    .responses
                    .turn_to_root_weights(self.family, &mut roots);
                sums.add(&block.values, &roots);
            }
            Ok((stretch.group, sums.finish()))
        })?;
        Ok(Information(parts))
    }

    /// The deviance of each fit along each path.
    pub fn held_out(&self, paths: &[HeldOutPath]) -> Result<Vec<Vec<FoldLoss>>> {
        in_parallel(paths, |path| self.losses_of(path.group, &path.coefficients))
    }

    fn losses_of(&self, group: usize, path: &[Vec<f64>]) -> Result<Vec<FoldLoss>> {
        let points: Vec<&[f64]> = path.iter().map(Vec::as_slice).collect();
        let mut losses = vec![FoldLoss::default(); points.len()];
        let points = self.points(&points);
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
