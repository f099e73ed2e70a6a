//! Each term's share of what the splits gain, in one tree or many.

use super::terms::term_of;
use crate::error::Result;
use crate::formula::Recipe;
use crate::numeric::stats::order;
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};

/// So that a summary fits on a screen.
const MOST_TERMS_SHOWN: usize = 12;

/// Each term's label and share, largest first.
pub struct Importances(Vec<(String, f64)>);

impl Importances {
    /// `gains` come each with its column.
    pub fn new(gains: impl IntoIterator<Item = (usize, f64)>, recipe: &Recipe) -> Self {
        let mut by_term = vec![0.0; recipe.term_slots.len()];
        for (column, gain) in gains {
            by_term[term_of(recipe, column)] += gain;
        }
        // With no split the shares are zero.
        let total = by_term.iter().sum::<f64>().max(f64::MIN_POSITIVE);
        let labels = recipe.formula.term_labels();
        let negated: Vec<f64> = by_term.iter().map(|gain| -gain).collect();
        let share = |term: usize| (labels[term].clone(), by_term[term] / total);
        Self(order(&negated).into_iter().map(share).collect())
    }

    /// The first few that have a share.
    pub fn leading(&self) -> &[(String, f64)] {
        let count = self.0.partition_point(|(_, share)| *share > 0.0);
        &self.0[..count.min(MOST_TERMS_SHOWN)]
    }

    /// With no split there is nothing to add.
    pub fn added_to(&self, report: Report) -> Report {
        if self.leading().is_empty() {
            return report;
        }
        let line = |(label, share): &(String, f64)| {
            vec![Cell::text(label), Cell::Fixed(100.0 * share, 1).marked("%")]
        };
        let lines = self.leading().iter().map(line);
        report.grid(Grid::new(["term", "importance"], lines))
    }

    pub fn table(&self) -> Result<Table> {
        let (labels, shares): (Vec<String>, Vec<f64>) = self.0.iter().cloned().unzip();
        Table::new([
            ("term", Vector::texts(labels)),
            ("importance", Vector::numbers(shares)),
        ])
    }
}
