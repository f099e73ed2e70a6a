//! A histogram's bins.

use super::groups::{Counted, Series};
use super::view::AxisView;
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Mark, round_step};

/// Rice's rule, 2∛n, gives too few bins to a small sample without these.
const EXTRA_BINS: f64 = 8.0;
/// About the columns that a terminal has for a panel.
const MOST_BINS_AIMED_AT: f64 = 60.0;
/// A bound for ranges so extreme that rounding the width goes wrong.
const MOST_ROUND_BINS: usize = 200;
/// Of a bin's width. An edge such as 3 × 0.1 is off by rounding, and 0.3 must not fall below it.
const ROUNDING: f64 = 1e-9;

/// What `bins=` asks for.
#[derive(Clone)]
pub enum Binning {
    Count(usize),
    /// Ascending, and at least two.
    Edges(Vec<f64>),
}

impl Binning {
    /// Edges that suit all these columns, since on one axis wider bins would stand taller. `None` if
    /// they have no values.
    pub fn shared(columns: &[Series], asked: Option<&Self>, is_log: bool) -> Option<Self> {
        let values = columns.iter().flat_map(|(_, column)| column.values());
        let values: Vec<f64> = values.copied().filter(|it| it.is_finite()).collect();
        (!values.is_empty()).then(|| Self::Edges(Bins::new(&values, asked, is_log).edges))
    }
}

/// Each holds its lower edge, and the last its upper edge too.
pub struct Bins {
    edges: Vec<f64>,
}

impl Bins {
    /// `values` are finite, and there is one.
    pub fn new(values: &[f64], binning: Option<&Binning>, is_log: bool) -> Self {
        let view = AxisView {
            limits: None,
            is_log,
        };
        let (low, high) = view.span(values);
        let edges = match binning {
            Some(Binning::Edges(edges)) => edges.clone(),
            Some(Binning::Count(count)) if high > low => view.grid((low, high), count + 1),
            Some(Binning::Count(count)) => linspace(low - 0.5, high + 0.5, count + 1),
            None if is_log && high > low => view.grid((low, high), aimed_at(values) + 1),
            None => round_edges(values),
        };
        Self { edges }
    }

    /// Whether they are all as wide, so that counts can be compared by height.
    pub fn are_even(&self, is_log: bool) -> bool {
        let place = |edge: f64| if is_log { edge.ln() } else { edge };
        let pairs = self.edges.windows(2);
        let widths: Vec<f64> = pairs.map(|it| place(it[1]) - place(it[0])).collect();
        let (least, most) = range(&widths);
        most - least <= ROUNDING.sqrt() * most
    }

    /// `None` outside them all.
    pub fn position(&self, value: f64) -> Option<usize> {
        let last = self.edges.len() - 2;
        let slack = |bin: usize| ROUNDING * (self.edges[bin + 1] - self.edges[bin]);
        if value < self.edges[0] - slack(0) || value > self.edges[last + 1] + slack(last) {
            return None;
        }
        let above = self.edges.partition_point(|&edge| edge <= value);
        let bin = above.saturating_sub(1).min(last);
        let is_on_next_edge = bin < last && value >= self.edges[bin + 1] - slack(bin);
        Some(bin + usize::from(is_on_next_edge))
    }

    /// As densities, their areas are the shares of the sample.
    pub fn bars(&self, sample: &Counted, as_densities: bool) -> Mark {
        let mut counts = vec![0.0; self.edges.len() - 1];
        for (value, count) in sample.pairs() {
            if let Some(bin) = self.position(value) {
                counts[bin] += count;
            }
        }
        let total = sample.total();
        let bar = |(edges, count): (&[f64], f64)| {
            let height = match as_densities && count > 0.0 {
                true => count / total / (edges[1] - edges[0]),
                false => count,
            };
            ((edges[0], 0.0), (edges[1], height))
        };
        Mark::Bars(self.edges.windows(2).zip(counts).map(bar).collect())
    }
}

fn aimed_at(values: &[f64]) -> usize {
    (2.0 * (values.len() as f64).cbrt() + EXTRA_BINS).min(MOST_BINS_AIMED_AT) as usize
}

fn round_edges(values: &[f64]) -> Vec<f64> {
    let (low, high) = range(values);
    let mut width = if high > low {
        round_step(high - low, aimed_at(values))
    } else {
        1.0
    };
    let mut start = (low / width).floor() * width;
    // Whole numbers get a bin each, centred on them.
    if width <= 1.0 && values.iter().all(|value| value.fract() == 0.0) {
        start = low - 0.5;
        width = 1.0;
    }
    let count = (((high - start) / width) as usize).min(MOST_ROUND_BINS - 1) + 1;
    (0..=count).map(|bin| start + width * bin as f64).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_on_an_edge_goes_to_the_bin_above_it_except_at_the_top() {
        let edges = Binning::Edges((0..5).map(|step| 0.1 * f64::from(step)).collect());
        let bins = Bins::new(&[0.0], Some(&edges), false);
        let positions = [-0.01, 0.0, 0.3, 0.4, 0.41].map(|value| bins.position(value));
        assert_eq!(positions, [None, Some(0), Some(3), Some(3), None]);
    }
}
