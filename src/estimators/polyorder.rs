//! A polynomial's order, by t-tests on its highest power.

use super::chosen::{Chosen, Trail};
use super::ols::{Ols, OlsFit};
use crate::error::Result;
use crate::formula::transforms::Poly;
use crate::formula::{Formula, Shape, Variable};
use crate::model::{Estimator, Model, Spec};
use crate::numeric::distributions::t_two_sided;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Choice, Score};
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

/// In an exact fit, a power that accounts for less than this share of the response's length is
/// rounding error.
const LEAST_EXACT_CONTRIBUTION: f64 = 1e-9;

pub struct PolyOrder {
    pub is_forward: bool,
    pub highest: usize,
    pub alpha: f64,
}

/// The test of the highest power in the polynomial of one degree.
struct DegreeTest {
    degree: usize,
    t: f64,
    p: f64,
    r2: f64,
    is_needed: bool,
}

/// A finished search.
struct DegreeSearch {
    /// The highest degree that the settings and the rows allow.
    highest: usize,
    tests: Vec<DegreeTest>,
    chosen_degree: usize,
}

impl Estimator for PolyOrder {
    fn name(&self) -> &'static str {
        "polyorder"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let formula = &spec.formula;
        let (rows, dropped) = spec.usable_rows(rows)?;
        let search = self.search(formula, &rows)?;
        let mut model = fit_degree(formula, search.chosen_degree, &rows)?;
        model.training.dropped = dropped;
        let fields = vec![
            ("degree", (search.chosen_degree as f64).into()),
            ("steps", search.table()?.into()),
        ];
        let report = self.report(formula, &search);
        let trail = search.trail();
        Ok(Chosen::after_selection(model, spec, report, fields, trail))
    }
}

impl PolyOrder {
    fn search(&self, formula: &Formula, rows: &Rows) -> Result<DegreeSearch> {
        let highest = self.highest.min(highest_estimable_degree(formula, rows)?);
        let mut degrees: Vec<usize> = (1..=highest).collect();
        if !self.is_forward {
            degrees.reverse();
        }
        let mut tests = Vec::new();
        for degree in degrees {
            let test = self.test(&fit_degree(formula, degree, rows)?, degree);
            let is_last = if self.is_forward {
                !test.is_needed
            } else {
                test.is_needed
            };
            tests.push(test);
            if is_last {
                break;
            }
        }
        let needed = tests.iter().filter(|test| test.is_needed);
        let chosen_degree = needed.map(|test| test.degree).max().unwrap_or(0);
        Ok(DegreeSearch {
            highest,
            tests,
            chosen_degree,
        })
    }

    fn test(&self, fit: &OlsFit, degree: usize) -> DegreeTest {
        let slot = fit.training.recipe.term_slots[0].end - 1;
        let estimate = fit.coefficients.estimates[slot];
        let t = match fit.coefficients.standard_errors() {
            Some(errors) if fit.can_test() => estimate / errors[slot],
            _ => f64::NAN,
        };
        let p = t_two_sided(t, fit.df_resid());
        let is_needed = if fit.can_test() {
            p < self.alpha
        } else {
            // In an exact fit a power is needed if it is there at all.
            let contribution = estimate.abs() * fit.solution.lengths[slot];
            fit.tss > 0.0 && contribution > LEAST_EXACT_CONTRIBUTION * fit.tss.sqrt()
        };
        DegreeTest {
            degree,
            t,
            p,
            r2: fit.r2(),
            is_needed,
        }
    }

    fn report(&self, formula: &Formula, search: &DegreeSearch) -> Report {
        let highest = search.highest;
        let alpha = self.alpha;
        let report = Report::titled(format!("Polynomial order: {}", formula.text));
        if self.is_forward {
            let rule = format!(
                "Raises the degree, up to {highest}, until the highest power has p of {alpha} or \
                 more."
            );
            let caution = "Going forward stops at the first power that is not needed, even if a \
                           higher one is; method=backward would find it.";
            report.text(rule).grid(search.grid()).notes([caution])
        } else {
            let rule = format!(
                "Lowers the degree, from {highest}, until the highest power has p under {alpha}."
            );
            report.text(rule).grid(search.grid())
        }
    }
}

impl DegreeSearch {
    fn table(&self) -> Result<Table> {
        let column = |read: fn(&DegreeTest) -> f64| Vector::numbers(self.tests.iter().map(read));
        Table::new([
            ("degree", column(|test| test.degree as f64)),
            ("t", column(|test| test.t)),
            ("p", column(|test| test.p)),
            ("r2", column(|test| test.r2)),
        ])
    }

    fn grid(&self) -> Grid {
        let rows = self.tests.iter().map(|test| self.grid_row(test));
        Grid::new(["degree", "t", "p", "R²", ""], rows)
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
            Cell::Fixed(test.r2, 4),
            Cell::text(remark),
        ]
    }

    fn trail(&self) -> Trail {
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
            criterion: "|t| of the highest power".into(),
            scores: scores.collect(),
            training: Vec::new(),
            choice: Choice::only(chosen),
        }
    }
}

/// A degree needs more distinct values than itself, and must leave a residual degree of freedom.
fn highest_estimable_degree(formula: &Formula, rows: &Rows) -> Result<usize> {
    let distinct_values = predictor_values(formula, rows)?.tally().len();
    let other_coefficients = fit_degree(formula, 1, rows)?.solution.rank() - 1;
    let spare_rows = rows.len().saturating_sub(other_coefficients + 1);
    Ok(spare_rows.min(distinct_values - 1))
}

/// The values of the variable whose powers are tried.
fn predictor_values(formula: &Formula, rows: &Rows) -> Result<Vector> {
    if let Some(variable) = lone_first_variable(formula) {
        let values = variable.node().per_row(rows)?;
        if !values.is_categorical() {
            return Ok(values);
        }
    }
    refuse!("polyorder needs one numeric variable as the formula's first term";
        "write polyorder y ~ x");
}

/// The first variable, if it is plain, is in one term only, and the first term is no interaction.
fn lone_first_variable(formula: &Formula) -> Option<&Variable> {
    let variable = formula.variables.first()?;
    let uses = formula.terms.iter().flatten().filter(|&&index| index == 0);
    let is_alone = uses.count() == 1 && formula.terms[0].len() == 1;
    (is_alone && matches!(variable.shape, Shape::Plain)).then_some(variable)
}

fn fit_degree(formula: &Formula, degree: usize, rows: &Rows) -> Result<OlsFit> {
    let spec = Spec::new(with_degree(formula, degree)?, Ols::default());
    Ols::default().solve(&spec, rows)
}

/// The formula with its first term as a polynomial, or without it for degree 0.
fn with_degree(formula: &Formula, degree: usize) -> Result<Formula> {
    let first_kept = if degree == 0 { 1 } else { 0 };
    let kept: Vec<usize> = (first_kept..formula.terms.len()).collect();
    let mut changed = formula.with_terms(&kept);
    if degree > 1 {
        let variable = &mut changed.variables[0];
        variable.typed = format!("poly({}, {degree})", variable.typed);
        variable.label = variable.typed.clone();
        variable.shape = Shape::Basis(Arc::new(Poly::new(1, degree, false)?));
        changed.respell();
    }
    Ok(changed)
}
