//! Summaries of one or two lists that hold no missing values.

/// Summed in pairs, so that the error does not grow with the length.
pub fn sum_by(count: usize, term: &impl Fn(usize) -> f64) -> f64 {
    fn part(start: usize, end: usize, term: &impl Fn(usize) -> f64) -> f64 {
        if end - start <= 128 {
            return (start..end).map(term).fold(0.0, |sum, value| sum + value);
        }
        let middle = start.midpoint(end);
        part(start, middle, term) + part(middle, end, term)
    }
    part(0, count, term)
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
    let about = |centre: f64| match weights {
        Some(weights) => {
            centre + sum_by(values.len(), &|i| weights[i] * (values[i] - centre)) / total
        }
        None => centre + sum_by(values.len(), &|i| values[i] - centre) / total,
    };
    let rough = about(0.0);
    if rough.is_finite() {
        about(rough)
    } else {
        rough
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
    let (mean_a, mean_b) = (mean(a), mean(b));
    let products = sum_by(a.len(), &|i| (a[i] - mean_a) * (b[i] - mean_b));
    if a.len() < 2 {
        f64::NAN
    } else {
        products / (a.len() - 1) as f64
    }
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

/// R's default (type 7) quantiles, by selection.
pub fn quantiles(values: &[f64], probabilities: &[f64]) -> Vec<f64> {
    if values.is_empty() {
        return vec![f64::NAN; probabilities.len()];
    }
    let in_order = probabilities.len() > 8;
    let mut values = if in_order {
        sorted(values)
    } else {
        values.to_vec()
    };
    let quantile = |probability: &f64| {
        let position = probability * (values.len() - 1) as f64;
        let (below, share) = (position as usize, position.fract());
        if !in_order {
            values.select_nth_unstable_by(below, f64::total_cmp);
        }
        if share == 0.0 {
            return values[below];
        }
        let above = if in_order {
            values[below + 1]
        } else {
            range(&values[below + 1..]).0
        };
        if above == values[below] {
            above
        } else {
            (1.0 - share) * values[below] + share * above
        }
    };
    probabilities.iter().map(quantile).collect()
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
    let copy_at = |place: f64| {
        let rank = cumulative.partition_point(|count| *count <= place);
        values[ascending[rank.min(values.len() - 1)]]
    };
    let quantile = |probability: &f64| {
        let place = probability * (total - 1.0).max(0.0);
        let below = copy_at(place.floor());
        let above = copy_at(place.ceil());
        let share = place.fract();
        if above == below {
            below
        } else {
            (1.0 - share) * below + share * above
        }
    };
    probabilities.iter().map(quantile).collect()
}

pub fn median(values: &[f64]) -> f64 {
    quantiles(values, &[0.5])[0]
}

/// Positions in ascending order of value; ties keep their order.
pub fn order(values: &[f64]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..values.len()).collect();
    order.sort_by(|&a, &b| (values[a] + 0.0).total_cmp(&(values[b] + 0.0)));
    order
}

/// Ranks from 1; ties share their mean rank.
pub fn ranks(values: &[f64]) -> Vec<f64> {
    let mut ranks = vec![0.0; values.len()];
    let mut before = 0;
    for tied in order(values).chunk_by(|&a, &b| values[a] == values[b]) {
        tied.iter()
            .for_each(|&index| ranks[index] = before as f64 + (tied.len() + 1) as f64 / 2.0);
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
    let steps = count.saturating_sub(1).max(1) as f64;
    (0..count)
        .map(|step| {
            if step as f64 == steps {
                to
            } else {
                from + (to - from) * step as f64 / steps
            }
        })
        .collect()
}

/// Counts in `bins` equal bins from `low` to `high`, the last bin closed.
pub fn histogram(values: &[f64], low: f64, high: f64, bins: usize) -> Vec<f64> {
    let mut counts = vec![0.0; bins];
    for value in values.iter().filter(|value| (low..=high).contains(*value)) {
        counts[(((value - low) / (high - low) * bins as f64) as usize).min(bins - 1)] += 1.0;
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
