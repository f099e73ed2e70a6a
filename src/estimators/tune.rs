//! Cross-validates one call for each combination of some settings.

use super::chosen::{Chosen, Trail};
use crate::context::Progress;
use crate::error::Result;
use crate::formula::{Dropped, Formula};
use crate::model::{Estimator, Family, HeldOut, Model, Spec, Units, Value};
use crate::numeric::stats::range;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Choice, Score, Validation};
use crate::table::{Kind, Rows, Table, Vector};
use crate::words::{counted, listed, num};
use std::sync::Arc;

pub struct Tune {
    /// One row for each candidate.
    pub settings: Table,
    pub candidates: Vec<Spec>,
    pub validation: Validation,
    /// The call, as typed.
    pub call: String,
}

/// "d = 2 and C = 10".
pub fn describe_settings(settings: &Table, row: usize, from_column: usize) -> String {
    let spell = |column: &Vector| {
        if column.kind == Kind::Number {
            num(column.values()[row])
        } else {
            column.label(row).unwrap_or("NA".into())
        }
    };
    listed(
        settings
            .columns()
            .skip(from_column)
            .map(|(name, column)| format!("{name} = {}", spell(&column))),
    )
}

struct Trial {
    training_error: f64,
    score: Score,
    squared: Score,
    coefficient_range: f64,
    parameters: Option<f64>,
}

impl Estimator for Tune {
    fn name(&self) -> &'static str {
        "tune"
    }

    /// The rows that every candidate can use.
    fn usable_rows(&self, _: &Formula, rows: &Rows) -> Result<(Rows, Dropped)> {
        self.candidates.iter().try_fold(
            (rows.clone(), Dropped::default()),
            |(rows, so_far), candidate| {
                let (rows, dropped) = candidate.usable_rows(&rows)?;
                Ok((
                    rows,
                    if so_far.total() == 0 {
                        dropped
                    } else {
                        Dropped {
                            count: so_far.count + dropped.count,
                            ..so_far
                        }
                    },
                ))
            },
        )
    }

    fn frequencies(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        self.candidates[0].estimator.frequencies(rows)
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        self.choose(spec, rows, Vec::new())
    }
}

impl Tune {
    /// `fitted` may hold the candidates' models on `all_rows`, to save fitting them again.
    pub fn choose(
        &self,
        spec: &Spec,
        all_rows: &Rows,
        fitted: Vec<Arc<dyn Model>>,
    ) -> Result<Arc<dyn Model>> {
        let (rows, _) = spec.usable_rows(all_rows)?;
        let (folds, progress) = (
            self.validation.plan.split(&rows)?,
            Progress::start("tuning", self.candidates.len()),
        );
        let model_at = |index: usize| {
            fitted
                .get(index)
                .filter(|model| model.training().rows.len() == rows.len())
                .map_or_else(
                    || self.candidates[index].fit(&rows),
                    |model| Ok(model.clone()),
                )
        };
        let first = model_at(0)?;
        let (family, actual) = (first.family(), first.observed(&rows, Units::Response)?);
        let try_one = |index: usize| {
            let model = model_at(index)?;
            if model.observed(&rows, Units::Response)?.values() != actual.values() {
                refuse!("the response changes with the settings, so the errors cannot be compared";
                    "keep the response fixed");
            }
            let held_out = HeldOut::of(&*model, &folds, Units::Response)?;
            let (score, squared) = (
                held_out.score(&folds, family),
                held_out.score(&folds, Family::Gaussian),
            );
            let predicted = model.in_units(model.fitted()?.iter().copied(), Units::Response);
            let training_error = HeldOut {
                actual: actual.values().to_vec(),
                predicted,
                ..held_out
            }
            .metrics()
            .mse;
            let (low, high) = range(model.coefficients().map_or(&[], |own| {
                &own.estimates[model.training().recipe.coefficient_slots()]
            }));
            progress.step().map(|()| Trial {
                training_error,
                score,
                squared,
                coefficient_range: high - low,
                parameters: model.parameters(),
            })
        };
        let in_context = |index| {
            try_one(index).map_err(|error| {
                error.within(format!(
                    "with {}",
                    describe_settings(&self.settings, index, 0)
                ))
            })
        };
        let trials = (0..self.candidates.len())
            .map(in_context)
            .collect::<Result<Vec<Trial>>>()?;
        let is_counted = trials.iter().all(|trial| trial.parameters.is_some());
        let worst = trials
            .iter()
            .map(|trial| trial.training_error)
            .fold(f64::MIN_POSITIVE, f64::max);
        // Among equal counts, the one that fits its training rows less closely is the simpler.
        let complexity = |index: usize| {
            trials[index]
                .parameters
                .filter(|_| is_counted)
                .unwrap_or(0.0)
                - 1e-6 * trials[index].training_error / worst
        };
        let choice = Choice::among(
            &trials.iter().map(|trial| trial.score).collect::<Vec<_>>(),
            complexity,
            self.validation.rule,
        )?;
        let model = model_at(choice.chosen())?;
        let heading = Report::titled(format!("Tuning {}", self.call)).text(format!(
            "{} on {}; {}.",
            counted(trials.len(), "candidate"),
            counted(rows.len(), "row"),
            folds.description
        ));
        let (results, grid) = self.results(&trials, family, &choice)?;
        let notes = [
            Some(choice.sentence(|index| describe_settings(&self.settings, index, 0))),
            model.inverse(Units::Response).map(|inverse| inverse.note()),
        ];
        let fields = vec![
            ("results", results.into()),
            ("best", Value::Model(model.clone())),
            ("dropped", ((all_rows.len() - rows.len()) as f64).into()),
        ];
        let story = heading.grid(grid).notes(notes.into_iter().flatten());
        Ok(Arc::new(Chosen {
            model,
            search: spec.clone(),
            story,
            fields,
            notes: Vec::new(),
            trail: self.trail(&trials, family, choice),
        }))
    }

    fn results(&self, trials: &[Trial], family: Family, choice: &Choice) -> Result<(Table, Grid)> {
        const MOST_SHOWN: usize = 40;
        let column = |read: fn(&Trial) -> f64| Vector::numbers(trials.iter().map(read));
        let mut figures = vec![
            ("train_mse", column(|trial| trial.training_error)),
            ("mse", column(|trial| trial.squared.mean)),
        ];
        figures.extend(
            (family != Family::Gaussian)
                .then(|| (family.loss_names().0, column(|trial| trial.score.mean))),
        );
        figures.extend([
            ("se", column(|trial| trial.score.se)),
            ("coef_range", column(|trial| trial.coefficient_range)),
        ]);
        let table = Table::with_unique_names(
            self.settings
                .columns()
                .chain(figures.clone())
                .map(|(name, column)| (name.to_owned(), column))
                .collect(),
        )?;
        figures.retain(|(_, values)| !values.is_all_missing());
        let stride = trials.len().div_ceil(MOST_SHOWN);
        let shown: Vec<usize> = (0..trials.len())
            .filter(|&index| index % stride == 0 || !choice.remark(index).is_empty())
            .collect();
        let mut grid = Grid::of_table(&self.settings, shown.iter().copied());
        grid.headers
            .extend(
                figures
                    .iter()
                    .map(|(name, _)| (*name).to_owned())
                    .chain([if stride > 1 {
                        format!("1 row in {stride}")
                    } else {
                        String::new()
                    }]),
            );
        for (row, &index) in grid.rows.iter_mut().zip(&shown) {
            row.extend(
                figures
                    .iter()
                    .map(|(_, values)| Cell::Number(values.values()[index]))
                    .chain([Cell::text(choice.remark(index))]),
            );
        }
        Ok((table, grid))
    }

    fn trail(&self, trials: &[Trial], family: Family, choice: Choice) -> Trail {
        let first = self.settings.column_at(0);
        let (low, high) = range(first.values());
        let is_whole = first.values().iter().all(|value| value.fract() == 0.0);
        let scale = match first.levels() {
            Some(levels) => Scale::Categories(levels.to_vec()),
            None if low > 0.0 && high >= 100.0 * low => Scale::Log,
            None if is_whole => Scale::Whole,
            None => Scale::Linear,
        };
        Trail {
            axis: self.settings.names().next().unwrap_or_default().to_owned(),
            scale,
            positions: first.values().to_vec(),
            series: (0..trials.len())
                .map(|index| describe_settings(&self.settings, index, 1))
                .collect(),
            criterion: family.loss_names().1.into(),
            scores: trials.iter().map(|trial| trial.score).collect(),
            training: trials
                .iter()
                .filter(|_| family == Family::Gaussian)
                .map(|trial| trial.training_error)
                .collect(),
            choice,
        }
    }
}
