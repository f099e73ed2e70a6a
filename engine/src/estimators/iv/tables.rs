//! The first stage and the tests of the instruments, as tables and as grids.

use super::diagnostics::{Diagnostics, Test};
use crate::error::Result;
use crate::formula::Recipe;
use crate::model::{Fit, Quantity};
use crate::report::{Cell, Grid};
use crate::table::{Table, Vector};

struct TestRow<'a> {
    name: &'static str,
    /// What a small p-value shows.
    title: String,
    term: Option<&'a str>,
    test: Test,
    effective_f: f64,
}

fn test_rows<'a>(fit: &'a Fit, diagnostics: &Diagnostics) -> Vec<TestRow<'a>> {
    let mut rows = Vec::new();
    for strength in &diagnostics.strengths {
        let term = &fit.recipe().labels[strength.slot];
        rows.push(TestRow {
            name: "first_stage",
            title: format!("they predict {term} (F)"),
            term: Some(term),
            test: strength.test,
            effective_f: strength.effective_f,
        });
    }
    let row = |name, title: &str, test| TestRow {
        name,
        title: title.into(),
        term: None,
        test,
        effective_f: f64::NAN,
    };
    let title = "ols is biased (Wu–Hausman F)";
    rows.push(row("wu_hausman", title, diagnostics.wu_hausman));
    let (name, title) = match fit.covariance().is_some_and(|it| it.vcov().is_sandwich()) {
        true => ("hansen_j", "they disagree (Hansen's J)"),
        false => ("sargan", "they disagree (Sargan χ²)"),
    };
    rows.push(row(name, title, diagnostics.agreement));
    rows
}

pub fn tests_table(fit: &Fit, diagnostics: &Diagnostics) -> Result<Table> {
    let rows = test_rows(fit, diagnostics);
    let column = |read: fn(&TestRow) -> f64| Vector::numbers(rows.iter().map(read));
    Table::new([
        ("name", Vector::texts(rows.iter().map(|row| row.name))),
        ("statistic", column(|row| row.test.statistic)),
        ("p", column(|row| row.test.p)),
        ("df", column(|row| row.test.df)),
        ("df_resid", column(|row| row.test.df_resid)),
        (
            "term",
            Vector::optional_texts(rows.iter().map(|row| row.term)),
        ),
        ("effective_f", column(|row| row.effective_f)),
    ])
}

pub fn tests_grid(fit: &Fit, diagnostics: &Diagnostics) -> Grid {
    let mut rows = test_rows(fit, diagnostics);
    rows.retain(|row| row.test.df > 0.0);
    let cells = |row: TestRow| {
        let figures = [
            Cell::Number(row.test.statistic),
            Cell::Datum(row.test.df),
            Cell::P(row.test.p),
            Cell::Number(row.effective_f),
        ];
        let title = std::iter::once(Cell::Text(row.title));
        title.chain(figures.map(Cell::or_blank)).collect()
    };
    let headers = ["evidence that", "statistic", "df", "p", "effective F"];
    Grid::new(headers, rows.into_iter().map(cells))
}

/// One instrument's coefficient for one instrumented column.
pub struct FirstStageRow<'a> {
    term: &'a str,
    instrument: &'a str,
    quantity: Quantity,
}

pub fn first_stage_rows<'a>(
    fit: &'a Fit,
    first_stage: &'a Recipe,
    diagnostics: &Diagnostics,
) -> Vec<FirstStageRow<'a>> {
    let mut rows = Vec::new();
    for strength in &diagnostics.strengths {
        rows.extend(
            strength
                .coefficients
                .iter()
                .map(|&(slot, quantity)| FirstStageRow {
                    term: &fit.recipe().labels[strength.slot],
                    instrument: &first_stage.labels[slot],
                    quantity,
                }),
        );
    }
    rows
}

pub fn first_stage_table(rows: &[FirstStageRow]) -> Result<Table> {
    let column =
        |read: fn(&Quantity) -> f64| Vector::numbers(rows.iter().map(|row| read(&row.quantity)));
    Table::new([
        ("term", Vector::texts(rows.iter().map(|row| row.term))),
        (
            "instrument",
            Vector::texts(rows.iter().map(|row| row.instrument)),
        ),
        ("estimate", column(|quantity| quantity.estimate)),
        ("se", column(|quantity| quantity.se)),
        ("t", column(Quantity::statistic)),
        ("p", column(Quantity::p)),
    ])
}

pub fn first_stage_grid(rows: &[FirstStageRow]) -> Grid {
    let cells = |row: &FirstStageRow| {
        vec![
            Cell::text(row.term),
            Cell::text(row.instrument),
            Cell::Number(row.quantity.estimate),
            Cell::Number(row.quantity.se).or_blank(),
            Cell::Fixed(row.quantity.statistic(), 2).or_blank(),
            Cell::P(row.quantity.p()).or_blank(),
        ]
    };
    let headers = ["first stage of", "instrument", "estimate", "se", "t", "p"];
    Grid::new(headers, rows.iter().map(cells))
}
