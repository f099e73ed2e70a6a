//! What a search for a polynomial's order shows.

use super::{DegreeSearch, DegreeTest, PolyOrder};
use crate::error::Result;
use crate::formula::Formula;
use crate::model::Trail;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Choice, Score};
use crate::table::{Table, Vector};

impl PolyOrder {
    pub(super) fn report(&self, formula: &Formula, search: &DegreeSearch) -> Report {
        let highest = search.highest;
        let alpha = self.alpha;
        let report = Report::titled(format!("Polynomial order: {}", formula.text));
        let separation = search.tests.iter().any(|test| test.is_separated).then_some(
            "Where separation leaves a power no finite estimate, p is the likelihood-ratio test's.",
        );
        if self.is_forward {
            let rule = format!(
                "Raises the degree, up to {highest}, until the highest power is not significant (p \
                 ≥ {alpha})."
            );
            let caution = "The forward search stops at the first power that is not significant, \
                even if a higher one is; method=backward would find it.";
            report
                .text(rule)
                .grid(search.grid())
                .notes(separation.into_iter().chain([caution]))
        } else {
            let rule = format!(
                "Lowers the degree, from {highest}, until the highest power is significant (p < \
                 {alpha})."
            );
            report.text(rule).grid(search.grid()).notes(separation)
        }
    }
}

impl DegreeSearch {
    pub(super) fn table(&self) -> Result<Table> {
        let column = |read: fn(&DegreeTest) -> f64| Vector::numbers(self.tests.iter().map(read));
        Table::new([
            ("degree", column(|test| test.degree as f64)),
            (self.labels.statistic, column(|test| test.t)),
            ("p", column(|test| test.p)),
            (self.labels.goodness_field, column(|test| test.goodness)),
        ])
    }

    fn grid(&self) -> Grid {
        let rows = self.tests.iter().map(|test| self.grid_row(test));
        Grid::new(
            [
                "degree",
                self.labels.statistic,
                "p",
                self.labels.goodness,
                "",
            ],
            rows,
        )
    }

    fn grid_row(&self, test: &DegreeTest) -> Vec<Cell> {
        let remark = if test.degree == self.chosen_degree {
            "◂ chosen"
        } else if test.is_needed {
            ""
        } else {
            "not significant"
        };
        vec![
            Cell::count(test.degree),
            Cell::Fixed(test.t, 2),
            Cell::P(test.p),
            Cell::Fixed(test.goodness, 4),
            Cell::text(remark),
        ]
    }

    pub(super) fn trail(&self) -> Trail {
        let tests = &self.tests;
        // Degree 0 has no test, so its place is past the end and no point is marked.
        let chosen = tests
            .iter()
            .position(|test| test.degree == self.chosen_degree)
            .unwrap_or(tests.len());
        let scores = tests.iter().map(|test| Score::exact(test.t.abs()));
        Trail {
            axis: "degree".into(),
            scale: Scale::Whole,
            positions: tests.iter().map(|test| test.degree as f64).collect(),
            series: vec![String::new(); tests.len()],
            criterion: format!("|{}| of the highest power", self.labels.statistic),
            scores: scores.collect(),
            training: Vec::new(),
            choice: Choice::only(chosen),
        }
    }
}
