//! The variances of a mixed model and its predicted effects, as tables and grids.

use super::terms::Term;
use crate::error::Result;
use crate::model::Sample;
use crate::numeric::distributions::t_critical;
use crate::numeric::mixed::{RandomColumns, TermEstimate};
use crate::numeric::stats::sum_by;
use crate::report::{Cell, Grid};
use crate::table::{Table, Vector};

const RESIDUAL: &str = "Residual";

pub struct FittedTerm {
    pub term: Term,
    pub estimate: TermEstimate,
    /// What it adds to an observation's variance, on average.
    mean_variance: f64,
}

pub struct Variances {
    pub terms: Vec<FittedTerm>,
    pub sigma: f64,
    /// Over the observations, whose weights make it differ from σ².
    mean_residual_variance: f64,
}

struct Correlation<'a> {
    group: &'a str,
    between: [&'a str; 2],
    value: f64,
}

fn mean_of(sample: &Sample, value: impl Fn(usize) -> f64) -> f64 {
    let rows = &sample.rows;
    sum_by(rows.len(), &|row| rows.frequency(row) * value(row)) / sample.n()
}

impl FittedTerm {
    pub fn new(term: Term, estimate: TermEstimate, z: &RandomColumns, sample: &Sample) -> Self {
        let mut mean_variance = 0.0;
        for (a, first) in z.columns.iter().enumerate() {
            for (b, second) in z.columns.iter().enumerate() {
                let mean_product = mean_of(sample, |row| first[row] * second[row]);
                mean_variance += estimate.covariance[(a, b)] * mean_product;
            }
        }
        Self {
            term,
            estimate,
            mean_variance,
        }
    }

    fn sd(&self, effect: usize) -> f64 {
        self.estimate.covariance[(effect, effect)].sqrt()
    }

    /// Missing where either effect does not vary.
    pub fn correlation(&self, a: usize, b: usize) -> f64 {
        (self.estimate.covariance[(a, b)] / (self.sd(a) * self.sd(b))).clamp(-1.0, 1.0)
    }
}

impl Variances {
    pub fn new(terms: Vec<FittedTerm>, sigma: f64, sample: &Sample) -> Self {
        let mean_residual_variance = mean_of(sample, |row| sigma * sigma / sample.precision(row));
        Self {
            terms,
            sigma,
            mean_residual_variance,
        }
    }

    /// The groups' share of the variance that the fixed terms leave. With slopes it differs from row
    /// to row, and this is Johnson's (2014) average.
    pub fn icc(&self) -> f64 {
        let between: f64 = self.terms.iter().map(|term| term.mean_variance).sum();
        between / (between + self.mean_residual_variance)
    }

    /// Each effect of each term: its place in the term, and its label.
    fn effects(&self) -> impl Iterator<Item = (&FittedTerm, usize, &str)> {
        self.terms.iter().flat_map(|fitted| {
            let labels = fitted.term.labels().iter().enumerate();
            labels.map(move |(effect, label)| (fitted, effect, label.as_str()))
        })
    }

    /// The field `variances`.
    pub fn table(&self) -> Result<Table> {
        let groups = self.effects().map(|(fitted, ..)| fitted.term.group());
        let labels = self.effects().map(|(.., label)| label);
        let sds = self.effects().map(|(fitted, effect, _)| fitted.sd(effect));
        Table::new([
            ("group", Vector::texts(groups.chain([RESIDUAL]))),
            ("term", Vector::texts(labels.chain([RESIDUAL]))),
            ("sd", Vector::numbers(sds.chain([self.sigma]))),
        ])
    }

    pub fn grid(&self) -> Grid {
        let figures = |sd: f64| [Cell::Number(sd), Cell::Number(sd * sd)];
        let mut lines = Vec::new();
        for (fitted, effect, label) in self.effects() {
            let term = &fitted.term;
            let mut line = match effect {
                0 => vec![Cell::text(term.group()), Cell::count(term.grouped.count())],
                _ => vec![Cell::Blank, Cell::Blank],
            };
            line.push(Cell::text(label));
            line.extend(figures(fitted.sd(effect)));
            lines.push(line);
        }
        let mut residual = vec![Cell::text(RESIDUAL), Cell::Blank, Cell::Blank];
        residual.extend(figures(self.sigma));
        lines.push(residual);
        Grid::new(["group", "levels", "term", "sd", "variance"], lines)
    }

    fn correlations(&self) -> Vec<Correlation<'_>> {
        let mut correlations = Vec::new();
        for (fitted, a, label) in self.effects().filter(|it| it.0.term.typed.is_correlated) {
            for (b, other) in fitted.term.labels().iter().enumerate().skip(a + 1) {
                correlations.push(Correlation {
                    group: fitted.term.group(),
                    between: [label, other],
                    value: fitted.correlation(a, b),
                });
            }
        }
        correlations
    }

    /// The field `correlations`.
    pub fn correlation_table(&self) -> Result<Table> {
        let all = self.correlations();
        Table::new([
            ("group", Vector::texts(all.iter().map(|it| it.group))),
            ("term", Vector::texts(all.iter().map(|it| it.between[0]))),
            ("other", Vector::texts(all.iter().map(|it| it.between[1]))),
            (
                "correlation",
                Vector::numbers(all.iter().map(|it| it.value)),
            ),
        ])
    }

    /// `None` where there are none.
    pub fn correlation_grid(&self) -> Option<Grid> {
        let line = |it: &Correlation| {
            let between = Cell::Text(it.between.join(" and "));
            vec![Cell::text(it.group), between, Cell::Fixed(it.value, 3)]
        };
        let all = self.correlations();
        let headers = ["group", "effects", "correlation"];
        (!all.is_empty()).then(|| Grid::new(headers, all.iter().map(line)))
    }

    /// The field `random`. Its errors take the fixed effects and the variances as known.
    pub fn predicted_effects(&self, level: f64) -> Result<Table> {
        let (mut groups, mut terms, mut levels) = (Vec::new(), Vec::new(), Vec::new());
        let (mut estimates, mut errors) = (Vec::new(), Vec::new());
        for (fitted, effect, label) in self.effects() {
            let grouped = &fitted.term.grouped;
            for at in 0..grouped.count() {
                groups.push(fitted.term.group());
                terms.push(label);
                levels.push(grouped.levels.label(at));
                estimates.push(fitted.estimate.effects[(at, effect)]);
                errors.push(fitted.estimate.conditional_variances[(at, effect)].sqrt());
            }
        }
        let critical = t_critical(level, f64::INFINITY);
        let limits = |side: f64| {
            let pairs = estimates.iter().zip(&errors);
            Vector::numbers(pairs.map(|(estimate, se)| estimate + side * critical * se))
        };
        Table::new([
            ("group", Vector::texts(groups)),
            ("term", Vector::texts(terms)),
            ("level", Vector::texts(levels)),
            ("estimate", Vector::numbers(estimates.iter().copied())),
            ("se", Vector::numbers(errors.iter().copied())),
            ("lower", limits(-1.0)),
            ("upper", limits(1.0)),
        ])
    }
}
