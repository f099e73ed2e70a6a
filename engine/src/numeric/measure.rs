//! What orthogonal polynomials need to know of some values: their Jacobi matrix, by Lanczos's
//! method (Gautschi, 2004). Two such matrices merge by the same method, so no power is ever summed.

use super::merge::{Merge, blended};
use super::stats::{sum, sum_by, weighted_mean};
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    degree: usize,
    /// The number of observations.
    pub count: f64,
    pub centre: f64,
    /// Of the values less the centre.
    pub jacobi: Jacobi,
    /// The bits of some distinct values: all, or one more than the degree.
    distinct: BTreeSet<u64>,
}

/// Symmetric and tridiagonal.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Jacobi {
    pub diagonal: Vec<f64>,
    pub beside: Vec<f64>,
}

impl Measure {
    /// Enough for polynomials up to `degree`. The frequencies are above zero.
    pub fn of(
        values: &[f64],
        frequencies: Option<&[f64]>,
        degree: usize,
        context: &Context,
    ) -> Result<Self> {
        // Adding zero turns −0 into 0.
        let distinct = first_distinct(values.iter().map(|value| (value + 0.0).to_bits()), degree);
        let count = frequencies.map_or(values.len() as f64, sum);
        let centre = weighted_mean(values, frequencies);
        let start = match frequencies {
            Some(frequencies) => frequencies.iter().map(|it| (it / count).sqrt()).collect(),
            None => vec![count.sqrt().recip(); values.len()],
        };
        let times_values = |vector: &[f64], at: usize| (values[at] - centre) * vector[at];
        Ok(Self {
            degree,
            count,
            centre,
            jacobi: lanczos(start, times_values, distinct.len(), context)?,
            distinct,
        })
    }

    /// Exact up to one more than the degree.
    pub fn distinct_count(&self) -> usize {
        self.distinct.len()
    }
}

fn first_distinct(bits: impl Iterator<Item = u64>, degree: usize) -> BTreeSet<u64> {
    let mut distinct = BTreeSet::new();
    for value in bits {
        distinct.insert(value);
        if distinct.len() > degree {
            break;
        }
    }
    distinct
}

/// The matrix of an operator on the `size` directions that it reaches from a unit vector, or on
/// fewer if it reaches no more. `product` gives one entry of the operator times a vector.
fn lanczos(
    start: Vec<f64>,
    product: impl Fn(&[f64], usize) -> f64,
    size: usize,
    context: &Context,
) -> Result<Jacobi> {
    let length = start.len();
    let mut jacobi = Jacobi::default();
    let (mut previous, mut current, mut norm) = (vec![0.0; length], start, 0.0);
    for step in 1..=size {
        context.checkpoint()?;
        let alpha = sum_by(length, &|at| product(&current, at) * current[at]);
        jacobi.diagonal.push(alpha);
        if step == size {
            break;
        }
        // The next vector is written over the previous one.
        let mut next = previous;
        for (at, value) in next.iter_mut().enumerate() {
            *value = product(&current, at) - alpha * current[at] - norm * *value;
        }
        norm = sum_by(length, &|at| next[at] * next[at]).sqrt();
        if norm == 0.0 {
            break;
        }
        next.iter_mut().for_each(|value| *value /= norm);
        jacobi.beside.push(norm);
        (previous, current) = (current, next);
    }
    Ok(jacobi)
}

impl Jacobi {
    /// This matrix and another along one diagonal, each with a constant added to its own.
    fn joined(parts: [(&Jacobi, f64); 2]) -> Jacobi {
        let shifted = |(part, shift): (&Jacobi, f64)| -> Vec<f64> {
            part.diagonal.iter().map(|value| value + shift).collect()
        };
        Jacobi {
            diagonal: parts.map(shifted).concat(),
            beside: [&parts[0].0.beside[..], &[0.0], &parts[1].0.beside].concat(),
        }
    }

    fn product(&self, vector: &[f64], at: usize) -> f64 {
        let above = at.checked_sub(1).map(|it| self.beside[it] * vector[it]);
        let below = self.beside.get(at).map(|entry| entry * vector[at + 1]);
        self.diagonal[at] * vector[at] + above.unwrap_or(0.0) + below.unwrap_or(0.0)
    }
}

impl Merge for Measure {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        if self.count == 0.0 {
            *self = later;
            return Ok(());
        }
        if later.count == 0.0 {
            return Ok(());
        }
        let count = self.count + later.count;
        let centre = blended([self.centre, later.centre], [self.count, later.count]);
        let both = Jacobi::joined([&*self, &later].map(|it| (&it.jacobi, it.centre - centre)));
        let mut start = vec![0.0; both.diagonal.len()];
        start[0] = (self.count / count).sqrt();
        start[self.jacobi.diagonal.len()] = (later.count / count).sqrt();
        self.distinct = first_distinct(self.distinct.union(&later.distinct).copied(), self.degree);
        let product = |vector: &[f64], at: usize| both.product(vector, at);
        self.jacobi = lanczos(start, product, self.distinct.len(), context)?;
        (self.count, self.centre) = (count, centre);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_of_any_size_merge_into_the_measure_of_the_whole() {
        let context = Context::default();
        let values: Vec<f64> = (0..300)
            .map(|at| 2000.0 + f64::from(at / 7).sqrt())
            .collect();
        let measure = |values: &[f64]| Measure::of(values, None, 8, &context).unwrap();
        let whole = measure(&values);
        for size in [1, 5, 20, 170] {
            let mut merged = measure(&[]);
            for part in values.chunks(size) {
                merged.merge(measure(part), &context).unwrap();
            }
            assert_eq!((merged.count, merged.distinct_count()), (300.0, 9));
            assert_eq!(merged.jacobi.beside.len(), 8);
            for (got, expected) in merged.jacobi.beside.iter().zip(&whole.jacobi.beside) {
                assert!(
                    (got / expected - 1.0).abs() < 1e-10,
                    "{size}: {got}, {expected}"
                );
            }
        }
    }
}
