//! Choosing a least-squares model's terms. Whole terms move, on one fixed set of rows.

mod arena;
mod criterion;
mod filter;
mod hierarchy;
mod stepwise;
mod story;
mod subsets;
mod sweep;

pub use criterion::Criterion;
pub use hierarchy::Hierarchy;

use super::chosen::Chosen;
use super::ols::Ols;
use crate::error::Result;
use crate::formula::{Dropped, Formula};
use crate::model::{Estimator, Model, Spec};
use crate::resample::{Choice, Score, Validation};
use crate::table::{Rows, Table};
use arena::{Arena, Fit};
use hierarchy::Lineage;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Method {
    Forward,
    Backward,
    Both,
    Best,
    /// With the correlation beyond which a pair is too alike.
    Correlation(f64),
}

#[derive(Clone)]
pub struct Select {
    pub method: Method,
    pub criterion: Criterion,
    pub hierarchy: Hierarchy,
    pub validation: Validation,
    /// Scores on this table, in place of folds.
    pub holdout: Option<Table>,
    pub size: Option<usize>,
    pub ols: Ols,
    /// Off only to test them against fitting every candidate from its rows.
    pub takes_shortcuts: bool,
}

/// Positions among the formula's terms, ascending.
type Subset = Vec<usize>;

#[derive(Clone)]
struct Step {
    action: &'static str,
    /// The term that moved; for best subsets and the start, none.
    term: Option<usize>,
    subset: Subset,
    fit: Fit,
    score: Score,
}

#[derive(Default)]
struct Path {
    steps: Vec<Step>,
    /// For each step after the start, all that was tried. A last entry without a step is what was turned down.
    tried: Vec<Vec<Step>>,
    ending: String,
}

impl Estimator for Select {
    fn name(&self) -> &'static str {
        "select"
    }

    fn usable_rows(&self, formula: &Formula, rows: &Rows) -> Result<(Rows, Dropped)> {
        self.ols.usable_rows(formula, rows)
    }

    fn frequencies(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        self.ols.frequencies(rows)
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        if spec.formula.terms.is_empty() {
            refuse!("there are no terms to select from"; "write select y ~ . for all the other columns");
        }
        let (mut arena, lineage) = (
            Arena::new(self, spec, rows)?,
            Lineage::new(&spec.formula, self.hierarchy),
        );
        let path = match self.method {
            Method::Correlation(threshold) => filter::search(&mut arena, &lineage, threshold)?,
            Method::Best => subsets::search(&mut arena, &lineage)?,
            _ => stepwise::search(&mut arena, &lineage)?,
        };
        let choice = self.choose(&path, &arena)?;
        let chosen = Spec::new(
            spec.formula.with_terms(&path.steps[choice.chosen()].subset),
            self.ols.clone(),
        );
        let mut model = self.ols.solve(&chosen, &arena.training.rows)?;
        model.training.dropped = arena.training.dropped.clone();
        let teller = story::Teller {
            arena: &arena,
            path: &path,
            choice,
        };
        let (story, fields, trail) = (teller.report(), teller.fields()?, teller.trail());
        Ok(Chosen::after_selection(model, spec, story, fields, trail))
    }
}

impl Select {
    fn choose(&self, path: &Path, arena: &Arena) -> Result<Choice> {
        let steps = &path.steps;
        if let Some(size) = self.size {
            let of_size = (0..steps.len()).filter(|&index| steps[index].subset.len() == size);
            let best = of_size.min_by(|&a, &b| steps[a].fit.rss.total_cmp(&steps[b].fit.rss));
            return best.map(Choice::only).ok_or_else(
                || error!("the search reached no model of {size} terms"; "there are {} candidates", arena.term_count()),
            );
        }
        match (self.method, self.criterion) {
            (Method::Correlation(_), _) => Ok(Choice::only(steps.len() - 1)),
            (_, Criterion::CrossValidation) => Choice::among(
                &steps.iter().map(|step| step.score).collect::<Vec<_>>(),
                |index| steps[index].fit.rank as f64,
                self.validation.rule,
            ),
            (Method::Best, criterion) => Ok(Choice::only(
                crate::numeric::stats::argmin(
                    steps.iter().map(|step| criterion.badness(step.score.mean)),
                )
                .unwrap_or(0),
            )),
            _ => Ok(Choice::only(steps.len() - 1)),
        }
    }
}
