//! Summaries of one or two lists that hold no missing values.

/// A plain sum of this many terms loses little, and hides the cost of the recursion.
const MAX_PLAIN_SUM_TERMS: usize = 128;
/// For more quantiles than this, one sort is faster than a selection for each.
const MAX_SELECTIONS: usize = 8;

/// Summed in pairs, so that the error does not grow with the length.
pub fn sum_by(count: usize, term: &impl Fn(usize) -> f64) -> f64 {
    pairwise_sum(0, count, term)
}

fn pairwise_sum(start: usize, end: usize, term: &impl Fn(usize) -> f64) -> f64 {
    if end - start <= MAX_PLAIN_SUM_TERMS {
        return (start..end).map(term).fold(0.0, |sum, value| sum + value);
    }
    let middle = start.midpoint(end);
    pairwise_sum(start, middle, term) + pairwise_sum(middle, end, term)
}

pub fn sum(values: &[f64]) -> f64 {
    sum_by(values.len(), &|index| values[index])
}

pub fn mean(values: &[f64]) -> f64 {
    weighted_mean(values, None)
}

/// A second pass makes it exact for a constant list.
pub fn weighted_mean(values: &[f64], weights: Option<&[f64]>) -> f64 {
    let total = weights.map_or(values.len() as f64, sum);
    let rough = sum_of_deviations(values, weights, 0.0) / total;
    if !rough.is_finite() {
        return rough;
    }
    rough + sum_of_deviations(values, weights, rough) / total
}

fn sum_of_deviations(values: &[f64], weights: Option<&[f64]>, centre: f64) -> f64 {
    match weights {
        Some(weights) => sum_by(values.len(), &|i| weights[i] * (values[i] - centre)),
        None => sum_by(values.len(), &|i| values[i] - centre),
    }
}

/// The weighted sum of squares about the weighted mean.
pub fn centred_sum_of_squares(values: &[f64], weights: Option<&[f64]>) -> f64 {
    let centre = weighted_mean(values, weights);
    sum_by(values.len(), &|i| {
        weights.map_or(1.0, |weights| weights[i]) * (values[i] - centre).powi(2)
    })
}

pub fn variance(values: &[f64]) -> f64 {
    if values.len() < 2 {
        f64::NAN
    } else {
        centred_sum_of_squares(values, None) / (values.len() - 1) as f64
    }
}

/// The deviation with divisor n.
pub fn population_sd(values: &[f64]) -> f64 {
    (centred_sum_of_squares(values, None) / values.len() as f64).sqrt()
}

pub fn covariance(a: &[f64], b: &[f64]) -> f64 {
    if a.len() < 2 {
        return f64::NAN;
    }
    let mean_a = mean(a);
    let mean_b = mean(b);
    sum_by(a.len(), &|i| (a[i] - mean_a) * (b[i] - mean_b)) / (a.len() - 1) as f64
}

pub fn correlation(a: &[f64], b: &[f64]) -> f64 {
    (covariance(a, b) / variance(a).sqrt() / variance(b).sqrt()).clamp(-1.0, 1.0)
}

/// The least and greatest; NaN for an empty list. NaNs are passed over.
pub fn range(values: &[f64]) -> (f64, f64) {
    values
        .iter()
        .fold((f64::NAN, f64::NAN), |(low, high), &value| {
            (low.min(value), high.max(value))
        })
}

pub fn sorted(values: &[f64]) -> Vec<f64> {
    let mut sorted = values.to_vec();
    sorted.sort_unstable_by(f64::total_cmp);
    sorted
}

/// R's default (type 7) quantiles.
pub fn quantiles(values: &[f64], probabilities: &[f64]) -> Vec<f64> {
    if values.is_empty() {
        return vec![f64::NAN; probabilities.len()];
    }
    let last = (values.len() - 1) as f64;
    let places = probabilities.iter().map(|probability| probability * last);
    if probabilities.len() > MAX_SELECTIONS {
        let sorted = sorted(values);
        return places
            .map(|place| value_at(place, |rank| sorted[rank as usize]))
            .collect();
    }
    let mut values = values.to_vec();
    let mut quantiles = Vec::with_capacity(probabilities.len());
    for place in places {
        quantiles.push(select(&mut values, place));
    }
    quantiles
}

/// The value at a fractional place, from 0, in a list whose sorted values `at_rank` gives. Ranks
/// are not integers, because frequencies can add up to more than one holds.
fn value_at(place: f64, at_rank: impl Fn(f64) -> f64) -> f64 {
    let below = at_rank(place.floor());
    let above = at_rank(place.ceil());
    interpolate(below, above, place.fract())
}

/// As [`value_at`], for values in any order, which it rearranges.
fn select(values: &mut [f64], place: f64) -> f64 {
    let (_, &mut below, greater) = values.select_nth_unstable_by(place as usize, f64::total_cmp);
    if place.fract() == 0.0 {
        return below;
    }
    let (above, _) = range(greater);
    interpolate(below, above, place.fract())
}

/// Exact between equal values, infinite ones too.
fn interpolate(below: f64, above: f64, share: f64) -> f64 {
    if above == below {
        above
    } else {
        (1.0 - share) * below + share * above
    }
}

/// As [`quantiles`], where each value stands there `frequencies` times.
pub fn quantiles_of_counted(
    values: &[f64],
    frequencies: Option<&[f64]>,
    probabilities: &[f64],
) -> Vec<f64> {
    let Some(frequencies) = frequencies.filter(|_| !values.is_empty()) else {
        return quantiles(values, probabilities);
    };
    let ascending = order(values);
    let mut total = 0.0;
    let mut cumulative = Vec::with_capacity(values.len());
    for &index in &ascending {
        total += frequencies[index];
        cumulative.push(total);
    }
    let at_rank = |rank: f64| {
        let position = cumulative.partition_point(|&count| count <= rank);
        values[ascending[position.min(values.len() - 1)]]
    };
    let last = (total - 1.0).max(0.0);
    probabilities
        .iter()
        .map(|probability| value_at(probability * last, at_rank))
        .collect()
}

pub fn median(values: &[f64]) -> f64 {
    quantiles(values, &[0.5])[0]
}

/// Positions in ascending order of value; ties keep their order.
pub fn order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    // Adding zero turns −0 into 0, so that the two tie.
    order.sort_by(|&a, &b| (values[a] + 0.0).total_cmp(&(values[b] + 0.0)));
    order
}

/// Ranks from 1; ties share their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut before = 0;
    for tied in order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        let mean_rank = before as f64 + (tied.len() + 1) as f64 / 2.0;
        for &index in tied {
            ranks[index] = mean_rank;
        }
        before += tied.len();
    }
    ranks
}

/// The position of the first least value, passing over NaN.
pub fn argmin(values: impl IntoIterator<Item = f64>) -> Option<usize> {
    values
        .into_iter()
        .enumerate()
        .filter(|(_, value)| !value.is_nan())
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(at, _)| at)
}

/// `count` evenly spaced values, both ends in.
pub fn linspace(from: f64, to: f64, count: usize) -> Vec<f64> {
    let steps = count.saturating_sub(1).max(1);
    let mut values: Vec<f64> = (0..count)
        .map(|step| from + (to - from) * step as f64 / steps as f64)
        .collect();
    // Rounding must not move the end.
    if count > 1 {
        values[steps] = to;
    }
    values
}

/// Counts in `bins` equal bins from `low` to `high`, the last bin closed.
pub fn histogram(values: &[f64], low: f64, high: f64, bins: usize) -> Vec<f64> {
    histogram_of_counted(values, None, low, high, bins)
}

/// As [`histogram`], where each value stands there `frequencies` times.
pub fn histogram_of_counted(
    values: &[f64],
    frequencies: Option<&[f64]>,
    low: f64,
    high: f64,
    bins: usize,
) -> Vec<f64> {
    let mut counts = vec![0.0; bins];
    for (index, value) in values.iter().enumerate() {
        if (low..=high).contains(value) {
            let bin = ((value - low) / (high - low) * bins as f64) as usize;
            counts[bin.min(bins - 1)] += frequencies.map_or(1.0, |all| all[index]);
        }
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_interpolate_and_ties_share_ranks() {
        assert_eq!(
            quantiles(&[4.0, 1.0, 3.0, 2.0], &[0.0, 0.25, 0.5, 1.0]),
            [1.0, 1.75, 2.5, 4.0]
        );
        assert_eq!(ranks(&[5.0, 1.0, 5.0]), [2.5, 1.0, 2.5]);
    }

    #[test]
    fn counted_values_have_the_quantiles_of_their_copies() {
        let shares = [0.0, 0.3, 0.5, 0.7, 1.0];
        assert_eq!(
            quantiles_of_counted(&[4.0, 1.0, 3.0], Some(&[1.0, 3.0, 2.0]), &shares),
            quantiles(&[4.0, 1.0, 1.0, 1.0, 3.0, 3.0], &shares)
        );
    }

    #[test]
    fn a_constant_list_has_no_spread() {
        assert_eq!(variance(&[0.1; 1000]), 0.0);
    }
}
