//! Drawing rows with replacement, as the bootstrap does.

use super::binomial::binomial;
use crate::error::Result;
use crate::formula::Variable;
use crate::numeric::random::Random;
use crate::table::Rows;
use crate::table::groups::Groups;
use crate::words::{counted, num};

/// With fewer clusters than this, the bootstrap's intervals are known to be too narrow (Cameron and
/// Miller 2015).
const ENOUGH_CLUSTERS: usize = 30;

/// What is drawn from: clusters if there are any, and else observations.
pub struct Population {
    /// With their frequencies.
    pub rows: Rows,
    pub clusters: Option<Clusters>,
}

pub struct Clusters {
    pub variable: Variable,
    /// Of the positions among the population's rows.
    pub groups: Groups,
}

impl Population {
    pub fn new(rows: Rows, cluster: Option<&Variable>) -> Result<Self> {
        if rows.observations() < 2.0 {
            refuse!("the bootstrap needs at least 2 observations, and {} has {}",
                rows.table.name, num(rows.observations());
                "use more rows");
        }
        let clusters = cluster.map(|cluster| Clusters::new(cluster, &rows));
        Ok(Self {
            clusters: clusters.transpose()?,
            rows,
        })
    }

    /// How many times each row is drawn. Where a row's observations are drawn singly, it is how
    /// many of them.
    pub fn counts(&self, random: &mut Random) -> Vec<f64> {
        match (&self.clusters, self.rows.frequencies()) {
            (Some(Clusters { groups, .. }), _) => {
                let by_cluster = equally_likely_counts(groups.count(), random);
                let of_row = groups.of_row.iter();
                of_row.map(|&group| by_cluster[group as usize]).collect()
            }
            (None, Some(frequencies)) => multinomial_counts(frequencies, random),
            (None, None) => equally_likely_counts(self.rows.len(), random),
        }
    }

    /// A draw, as the same rows with other frequencies.
    pub fn draw(&self, random: &mut Random) -> Rows {
        let mut frequencies = self.counts(random);
        if self.clusters.is_some() {
            for (position, frequency) in frequencies.iter_mut().enumerate() {
                *frequency *= self.rows.frequency(position);
            }
        }
        let drawn = (0..frequencies.len()).filter(|&position| frequencies[position] > 0.0);
        let rows = self.rows.at(drawn);
        frequencies.retain(|frequency| *frequency > 0.0);
        rows.with_frequencies(Some(frequencies))
            .drawn_from(self.rows.clone())
    }

    /// "the 400 rows of credit".
    pub fn description(&self) -> String {
        let table = &self.rows.table.name;
        match (&self.clusters, self.rows.frequencies()) {
            (Some(Clusters { variable, groups }), _) => {
                let clusters = counted(groups.count(), "cluster");
                format!("the {clusters} of {} in {table}", variable.typed)
            }
            (None, Some(_)) => {
                let observations =
                    counted(self.rows.observations().round() as usize, "observation");
                format!("the {observations} that {table} counts")
            }
            (None, None) => format!("the {} of {table}", counted(self.rows.len(), "row")),
        }
    }

    pub fn few_clusters_note(&self) -> Option<String> {
        let count = self.clusters.as_ref()?.groups.count();
        (count < ENOUGH_CLUSTERS)
            .then(|| format!("With only {count} clusters the intervals may be too narrow."))
    }
}

impl Clusters {
    fn new(variable: &Variable, rows: &Rows) -> Result<Self> {
        let labels = variable.node().per_row(rows)?;
        if let Some(position) = labels.values().iter().position(|label| label.is_nan()) {
            refuse!("row {} has no cluster: {} is missing there",
                rows.id(position) + 1, variable.typed;
                "fill it, or filter the row out");
        }
        let groups = Groups::new(&[labels], rows.len())?;
        if groups.count() < 2 {
            refuse!("the clusters of {} are drawn whole, and there is only one", variable.typed;
                "use rows from several clusters, or cluster=none");
        }
        Ok(Self {
            variable: variable.clone(),
            groups,
        })
    }
}

fn equally_likely_counts(size: usize, random: &mut Random) -> Vec<f64> {
    let mut counts = vec![0.0; size];
    for _ in 0..size {
        counts[random.below(size)] += 1.0;
    }
    counts
}

/// Each row's count is binomial, given those of the rows before it.
fn multinomial_counts(frequencies: &[f64], random: &mut Random) -> Vec<f64> {
    let mut totals_from = frequencies.to_vec();
    for position in (1..totals_from.len()).rev() {
        totals_from[position - 1] += totals_from[position];
    }
    let mut undrawn = totals_from[0].round();
    let mut counts = Vec::with_capacity(frequencies.len());
    for (frequency, total) in frequencies.iter().zip(totals_from) {
        let count = binomial(undrawn, frequency / total, random);
        counts.push(count);
        undrawn -= count;
    }
    counts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draw_has_as_many_observations_as_the_frequencies_count() {
        let mut random = Random::new(1);
        for _ in 0..100 {
            let counts = multinomial_counts(&[1.0, 3e9, 40.0, 2.0], &mut random);
            assert_eq!(counts.iter().sum::<f64>(), 3e9 + 43.0);
        }
    }
}
