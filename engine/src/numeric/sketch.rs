//! The distribution of any number of values in bounded memory, for quantiles.
//!
//! Values that agree in their leading bits share a bucket, and no more bits are dropped than must be.
//! So it is exact for few distinct values, and the same in whatever order its parts merge.

use super::merge::Merge;
use crate::context::Context;
use crate::error::Result;
use serde::{Deserialize, Serialize};

pub const MOST_BUCKETS: usize = 1 << 16;
/// With more dropped, a bucket would span several powers of two, and its error would have no bound.
const MOST_DROPPED_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// A bucket's values are taken to be spread evenly, over this many points.
const POINTS_PER_BUCKET: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Bucket {
    least: f64,
    greatest: f64,
    count: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sketch {
    /// Ascending.
    buckets: Vec<Bucket>,
    dropped_bits: u32,
    /// It has more only if its values span more powers of two.
    most_buckets: usize,
}

impl Sketch {
    /// Missing values are passed over.
    pub fn of(values: &[f64], frequencies: Option<&[f64]>) -> Self {
        let bucket = |value: f64, count: f64| Bucket {
            // Adding zero turns −0 into 0.
            least: value + 0.0,
            greatest: value + 0.0,
            count,
        };
        let buckets = match frequencies {
            Some(frequencies) => {
                let pairs = values.iter().zip(frequencies);
                let present = pairs.filter(|(value, _)| !value.is_nan());
                let mut buckets: Vec<_> = present.map(|(&it, &count)| bucket(it, count)).collect();
                buckets.sort_unstable_by(|a, b| a.least.total_cmp(&b.least));
                buckets
            }
            // Bare numbers sort faster.
            None => {
                let mut present: Vec<_> =
                    values.iter().copied().filter(|it| !it.is_nan()).collect();
                present.sort_unstable_by(f64::total_cmp);
                let ties = present.chunk_by(|a, b| a == b);
                ties.map(|tied| bucket(tied[0], tied.len() as f64))
                    .collect()
            }
        };
        Self::of_sorted(buckets, 0, MOST_BUCKETS)
    }

    fn of_sorted(mut buckets: Vec<Bucket>, least_dropped: u32, most_buckets: usize) -> Self {
        let dropped_bits = bits_to_drop(&buckets, most_buckets);
        let dropped_bits = dropped_bits.clamp(least_dropped, MOST_DROPPED_BITS);
        buckets.dedup_by(|later, kept| {
            let is_shared = differing_bits(kept, later) <= dropped_bits;
            if is_shared {
                kept.greatest = kept.greatest.max(later.greatest);
                kept.count += later.count;
            }
            is_shared
        });
        buckets.shrink_to_fit();
        Self {
            buckets,
            dropped_bits,
            most_buckets,
        }
    }

    pub fn bucket_count(&self) -> usize {
        self.buckets.len()
    }

    /// From now on, and in whatever it merges with.
    pub fn limit_to(&mut self, most_buckets: usize) {
        self.most_buckets = self.most_buckets.min(most_buckets);
        if self.buckets.len() > self.most_buckets {
            let buckets = std::mem::take(&mut self.buckets);
            *self = Self::of_sorted(buckets, self.dropped_bits, self.most_buckets);
        }
    }

    /// No quantile is off by more than this share of its size. A bucket's values have one sign and
    /// their leading bits in common, and a quantile between two buckets is exact.
    pub fn relative_error(&self) -> f64 {
        match self.dropped_bits {
            0 => 0.0,
            bits => (1_u64 << bits) as f64 * f64::EPSILON,
        }
    }

    pub fn is_exact(&self) -> bool {
        self.dropped_bits == 0
    }

    /// Ascending values, and frequencies with which they have the quantiles that it has. The least
    /// and the greatest are exact.
    pub fn points(&self) -> (Vec<f64>, Vec<f64>) {
        let mut points = (Vec::new(), Vec::new());
        for bucket in &self.buckets {
            let width = bucket.greatest - bucket.least;
            if bucket.least == bucket.greatest {
                points.extend([(bucket.least, bucket.count)]);
                continue;
            }
            let count = (bucket.count as usize).clamp(2, POINTS_PER_BUCKET);
            let inner =
                (0..count - 1).map(|at| bucket.least + width * at as f64 / (count - 1) as f64);
            let values = inner.chain([bucket.greatest]);
            points.extend(values.map(|value| (value, bucket.count / count as f64)));
        }
        points
    }
}

/// How many trailing bits must go for two buckets to be one.
fn differing_bits(a: &Bucket, b: &Bucket) -> u32 {
    u64::BITS - (a.least.to_bits() ^ b.least.to_bits()).leading_zeros()
}

/// The fewest that leave no more than `most_buckets`.
fn bits_to_drop(sorted: &[Bucket], most_buckets: usize) -> u32 {
    let mut joined_at = [0; u64::BITS as usize + 1];
    for pair in sorted.windows(2) {
        joined_at[differing_bits(&pair[0], &pair[1]) as usize] += 1;
    }
    let mut left = sorted.len();
    let is_enough = |joined: &usize| {
        left -= joined;
        left <= most_buckets
    };
    let bits = joined_at.iter().position(is_enough);
    bits.expect("with every bit dropped, one bucket is left") as u32
}

impl Merge for Sketch {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        let mut buckets = [&self.buckets[..], &later.buckets].concat();
        // This sort finds the two runs, and merges them.
        buckets.sort_by(|a, b| a.least.total_cmp(&b.least));
        let least_dropped = self.dropped_bits.max(later.dropped_bits);
        let most_buckets = self.most_buckets.min(later.most_buckets);
        *self = Self::of_sorted(buckets, least_dropped, most_buckets);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::stats::{quantiles, quantiles_of_counted};

    const SHARES: [f64; 5] = [0.0, 0.1, 0.5, 0.99, 1.0];

    fn in_parts(values: &[f64], size: usize) -> Sketch {
        let mut whole = Sketch::of(&[], None);
        for part in values.chunks(size) {
            let part = Sketch::of(part, None);
            whole.merge(part, &Context::default()).unwrap();
        }
        whole
    }

    fn quantiles_of(sketch: &Sketch) -> Vec<f64> {
        let (values, frequencies) = sketch.points();
        quantiles_of_counted(&values, Some(&frequencies), &SHARES)
    }

    #[test]
    fn few_distinct_values_give_exact_quantiles() {
        let values = [3.0, -0.0, 0.0, f64::NAN, 7.5, -2.0, 3.0];
        let sketch = in_parts(&values, 2);
        assert!(sketch.is_exact());
        let present = [3.0, 0.0, 0.0, 7.5, -2.0, 3.0];
        assert_eq!(quantiles_of(&sketch), quantiles(&present, &SHARES));
    }

    #[test]
    fn many_give_close_ones_however_they_are_cut_and_far_from_zero() {
        for offset in [0.0, 1e9] {
            let wave = |at: u32| offset + f64::from(at).sin();
            let values: Vec<f64> = (0..150_000).map(wave).collect();
            let sketch = in_parts(&values, 40_000);
            assert!(!sketch.is_exact() && sketch.buckets.len() <= MOST_BUCKETS);
            assert_eq!(sketch, Sketch::of(&values, None));
            let pairs = quantiles_of(&sketch).into_iter();
            for (got, exact) in pairs.zip(quantiles(&values, &SHARES)) {
                assert!((got - exact).abs() < 1e-4, "{got} is not {exact}");
            }
        }
    }
}
