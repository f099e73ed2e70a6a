//! A search as the tables that a script can read.

use super::criterion::Criterion;
use super::path::Step;
use super::selection::Selection;
use crate::error::Result;
use crate::model::Value;
use crate::table::{Table, Vector};

pub fn fields(selection: &Selection) -> Result<Vec<(String, Value)>> {
    let path = &selection.path;
    let taken = taken_steps(selection);
    let mut tried = Vec::new();
    for (number, candidates) in (1..).zip(&path.tried) {
        tried.extend(candidates.iter().map(|step| (number, step)));
    }
    let candidates = if tried.is_empty() {
        &taken[1..]
    } else {
        &tried
    };
    Ok(vec![
        ("steps".into(), steps(selection)?.into()),
        (
            "candidates".into(),
            steps_table(selection, candidates)?.into(),
        ),
        ("sizes".into(), sizes_table(selection)?.into()),
    ])
}

/// A row for each step that was taken, the start included.
pub fn steps(selection: &Selection) -> Result<Table> {
    steps_table(selection, &taken_steps(selection))
}

fn taken_steps<'a>(selection: &'a Selection) -> Vec<(usize, &'a Step)> {
    selection.path.steps.iter().enumerate().collect()
}

fn steps_table(selection: &Selection, numbered_steps: &[(usize, &Step)]) -> Result<Table> {
    let numbers = numbered_steps.iter().map(|&(number, _)| number);
    let steps = || numbered_steps.iter().map(|&(_, step)| step);
    let actions = steps().map(|step| step.action.name());
    let terms = steps().map(|step| selection.moved_label(step));
    let goodness = steps().map(|step| selection.goodness(step));
    let goodness_name = if selection.is_least_squares() {
        "r2"
    } else {
        "deviance"
    };
    Table::new([
        ("step", Vector::counts(numbers)),
        ("action", Vector::texts(actions)),
        ("term", Vector::optional_texts(terms)),
        (
            "score",
            Vector::numbers(steps().map(|step| step.score.mean)),
        ),
        ("se", Vector::numbers(steps().map(|step| step.score.se))),
        (goodness_name, Vector::numbers(goodness)),
    ])
}

/// The best model of each size on the path.
fn sizes_table(selection: &Selection) -> Result<Table> {
    let mut best: Vec<&Step> = selection.path.steps.iter().collect();
    best.retain(|step| step.size() > 0);
    best.sort_by(|a, b| {
        let by_size = a.size().cmp(&b.size());
        by_size.then(a.fit.misfit.total_cmp(&b.fit.misfit))
    });
    best.dedup_by_key(|step| step.size());
    let statistics = &selection.scorer.statistics;
    let values_of = |criterion| {
        Vector::numbers(
            best.iter()
                .map(|step| statistics.value(criterion, step.fit)),
        )
    };
    let terms = best.iter().map(|step| selection.subset_label(step));
    let mut columns = vec![
        ("size", Vector::counts(best.iter().map(|step| step.size()))),
        ("terms", Vector::texts(terms)),
    ];
    let deviances = Vector::numbers(best.iter().map(|step| step.fit.deviance()));
    if selection.is_least_squares() {
        columns.extend([
            ("rss", deviances),
            ("adj_r2", values_of(Criterion::AdjustedR2)),
            ("cp", values_of(Criterion::Cp)),
        ]);
    } else {
        columns.extend([("deviance", deviances), ("aic", values_of(Criterion::Aic))]);
    }
    columns.push(("bic", values_of(Criterion::Bic)));
    Table::new(columns)
}
