//! The rows that a forest draws from. Rows that it cannot tell apart are one, with their total
//! frequency, and they are sorted by what they hold. A table so gives the same forest in any order,
//! and whether it lists its observations or counts them.

use super::grow::Member;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::ensemble::split::Sums;
use crate::estimators::ensemble::training::{UnitScale, relative_precisions};
use crate::estimators::features::weight_of;
use crate::formula::Variable;
use crate::model::Sample;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, Picks};
use crate::numeric::random::Random;
use crate::resample::Population;
use crate::table::Rows;
use std::cmp::Ordering;

/// Up to this many observations to a row, drawing them singly is faster than drawing their number.
const MOST_COPIES_LISTED: f64 = 32.0;

pub struct Bag {
    /// Where each row first stands in the sample.
    pub positions: Vec<u32>,
    pub columns: Matrix,
    pub frequencies: Vec<f64>,
    pub scale: UnitScale,
    /// On `scale`.
    target: Vec<f64>,
    precisions: Option<Vec<f64>>,
    method: Method,
    /// Whether a row's observations are drawn together, or are copies of one, as in a bootstrap.
    rows_are_whole: bool,
}

enum Method {
    /// From a list of each observation's row.
    Singly(Vec<u32>),
    ByCounts(Box<Population>),
    /// There is only one thing to draw.
    Everything,
}

/// One tree's bootstrap sample.
pub struct Draw {
    pub members: Vec<Member>,
    /// The rows that were left out, each with the share of its observations that were.
    pub left_out: Vec<(u32, f64)>,
}

/// One position for each distinct combination of the keys, ascending, and its total frequency.
fn distinct_rows(keys: &[&[f64]], frequencies: Option<&[f64]>) -> (Vec<u32>, Vec<f64>) {
    let compare = |&a: &u32, &b: &u32| {
        let mut by_key = keys
            .iter()
            .filter_map(|key| key[a as usize].partial_cmp(&key[b as usize]));
        by_key.find(|it| it.is_ne()).unwrap_or(Ordering::Equal)
    };
    let mut ascending: Vec<u32> = (0..keys[0].len() as u32).collect();
    ascending.sort_unstable_by(compare);
    let frequency = |&position: &u32| weight_of(frequencies, position as usize);
    ascending
        .chunk_by(|a, b| compare(a, b).is_eq())
        .map(|run| (run[0], run.iter().map(frequency).sum::<f64>()))
        .unzip()
}

fn has_one_unit(rows: &Rows, cluster: Option<&Variable>) -> Result<bool> {
    let labels = cluster.map(|it| it.node().per_row(rows)).transpose()?;
    Ok(rows.observations() < 2.0 || labels.is_some_and(|labels| labels.distinct().len() < 2))
}

impl Method {
    fn new(sample: &Sample, positions: &[u32], frequencies: &[f64]) -> Result<Self> {
        let cluster = sample.roles.cluster.as_ref();
        let are_few = sample.n() <= MOST_COPIES_LISTED * frequencies.len() as f64;
        if cluster.is_none() && are_few && frequencies.iter().all(|count| count.fract() == 0.0) {
            require_memory(sample.n(), "this forest")?;
            let copies = |(row, &count)| std::iter::repeat_n(row, count as usize);
            return Ok(Self::Singly(
                (0..).zip(frequencies).flat_map(copies).collect(),
            ));
        }
        let rows = sample.rows.at(positions.iter().map(|&at| at as usize));
        let rows = rows.with_frequencies(Some(frequencies.to_vec()));
        // That a fold or a draw has only one thing to draw is no fault of the user's.
        if sample.rows.is_resampled() && has_one_unit(&rows, cluster)? {
            return Ok(Self::Everything);
        }
        Ok(Self::ByCounts(Population::new(rows, cluster)?.into()))
    }
}

impl Bag {
    pub fn new(sample: &Sample, context: &Context) -> Result<Self> {
        let columns = sample.design(context)?.whole()?;
        let target = sample.target();
        let precisions = relative_precisions(sample);
        let cluster = sample.roles.cluster.as_ref();
        let clusters = cluster
            .map(|it| it.node().per_row(&sample.rows))
            .transpose()?;

        let mut keys = vec![&target[..], sample.response.values()];
        keys.extend(columns.as_slice().chunks(target.len()));
        keys.extend(precisions.as_deref());
        keys.extend(clusters.as_ref().map(|labels| labels.values()));
        let (positions, frequencies) = distinct_rows(&keys, sample.frequencies());
        context.checkpoint()?;

        let scale = UnitScale::of(&target)?;
        let value = |row: usize, column: usize| columns[(positions[row] as usize, column)];
        let scaled = |&position: &u32| scale.apply(target[position as usize]);
        let are_copies = sample.rows.is_draw() && sample.roles.freq.is_none();
        Ok(Self {
            columns: Matrix::from_fn(positions.len(), columns.ncols(), value),
            target: positions.iter().map(scaled).collect(),
            precisions: precisions.map(|all| Picks::List(&positions).gather(&all)),
            method: Method::new(sample, &positions, &frequencies)?,
            rows_are_whole: cluster.is_some() || are_copies,
            positions,
            frequencies,
            scale,
        })
    }

    /// How many observations are drawn from each row.
    fn counts(&self, random: &mut Random) -> Vec<f64> {
        match &self.method {
            Method::Singly(rows) => {
                let mut counts = vec![0.0; self.frequencies.len()];
                for _ in rows {
                    counts[rows[random.below(rows.len())] as usize] += 1.0;
                }
                counts
            }
            Method::ByCounts(population) if population.clusters.is_some() => {
                let pairs = population.counts(random).into_iter().zip(&self.frequencies);
                pairs.map(|(times, frequency)| times * frequency).collect()
            }
            Method::ByCounts(population) => population.counts(random),
            Method::Everything => self.frequencies.clone(),
        }
    }

    /// The chance that so many draws among a row's observations all miss a given one.
    fn chance_left_out(&self, frequency: f64, draws: f64) -> f64 {
        if self.rows_are_whole || frequency <= 1.0 || draws == 0.0 {
            f64::from(draws == 0.0)
        } else {
            libm::exp(draws * libm::log1p(-frequency.recip()))
        }
    }

    /// Towards the size of a leaf, an observation counts once however often it is drawn.
    pub fn draw(&self, random: &mut Random) -> Draw {
        let mut members = Vec::with_capacity(self.target.len());
        let mut left_out = Vec::new();
        for (row, draws) in self.counts(random).into_iter().enumerate() {
            let frequency = self.frequencies[row];
            let share_out = self.chance_left_out(frequency, draws);
            if share_out > 0.0 {
                left_out.push((row as u32, share_out));
            }
            if share_out < 1.0 {
                let weight = draws * weight_of(self.precisions.as_deref(), row);
                let observations = frequency * (1.0 - share_out);
                members.push(Member {
                    row: row as u32,
                    sums: Sums::new(weight * self.target[row], weight, observations),
                });
            }
        }
        Draw { members, left_out }
    }
}
