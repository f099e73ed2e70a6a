//! Cross-validates one call for each combination of some settings.

use super::chosen::{Chosen, Trail};
use crate::context::Progress;
use crate::error::Result;
use crate::formula::{Dropped, Formula};
use crate::model::{Estimator, Family, HeldOut, Model, Spec, Units, Value};
use crate::numeric::stats::range;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Choice, Folds, Rule, Score, Validation};
use crate::table::{Kind, Rows, Table, Vector};
use crate::words::{counted, listed, num};
use std::sync::Arc;

/// About a screenful. A longer grid is thinned to this many rows and those that a rule picks.
const MOST_ROWS_SHOWN: usize = 40;

/// A setting that spans two orders of magnitude is drawn on a logarithmic axis.
const LOG_AXIS_RATIO: f64 = 100.0;

/// The most that the training error takes off a candidate's complexity. It is far less than one
/// parameter, so it only settles ties.
const TIE_BREAK_WEIGHT: f64 = 1e-6;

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
    let columns = settings.columns().skip(from_column);
    listed(columns.map(|(name, column)| format!("{name} = {}", spell_setting(&column, row))))
}

fn spell_setting(column: &Vector, row: usize) -> String {
    if column.kind == Kind::Number {
        num(column.values()[row])
    } else {
        column.label(row).unwrap_or("NA".into())
    }
}

impl Estimator for Tune {
    fn name(&self) -> &'static str {
        "tune"
    }

    /// The rows that every candidate can use. The reasons are those of the first to drop any.
    fn usable_rows(&self, _: &Formula, rows: &Rows) -> Result<(Rows, Dropped)> {
        let mut rows = rows.clone();
        let mut all_dropped = Dropped::default();
        for candidate in &self.candidates {
            let (usable, dropped) = candidate.usable_rows(&rows)?;
            rows = usable;
            if all_dropped.total() == 0 {
                all_dropped = dropped;
            } else {
                all_dropped.count += dropped.count;
            }
        }
        Ok((rows, all_dropped))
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
        let folds = self.validation.plan.split(&rows)?;
        let progress = Progress::start("tuning", self.candidates.len());
        let models = CandidateModels {
            specs: &self.candidates,
            fitted,
            rows: &rows,
        };
        let results = self.cross_validate(&models, &folds, &progress)?;
        let model = models.get(results.choice.chosen())?;
        let fields = vec![
            ("results", results.table()?.into()),
            ("best", Value::Model(model.clone())),
            ("dropped", ((all_rows.len() - rows.len()) as f64).into()),
        ];
        Ok(Arc::new(Chosen {
            story: self.report(&results, &folds, &*model),
            model,
            search: spec.clone(),
            fields,
            notes: Vec::new(),
            trail: results.trail(),
        }))
    }

    fn cross_validate(
        &self,
        models: &CandidateModels,
        folds: &Folds,
        progress: &Progress,
    ) -> Result<TuningResults<'_>> {
        let first = models.get(0)?;
        let family = first.family();
        let response = first.observed(&folds.rows, Units::Response)?;
        let mut trials = Vec::new();
        for index in 0..self.candidates.len() {
            let trial = models
                .get(index)
                .and_then(|model| Trial::run(&*model, folds, family, &response))
                .map_err(|error| error.within(format!("with {}", self.describe(index))))?;
            trials.push(trial);
            progress.step()?;
        }
        Ok(TuningResults {
            settings: &self.settings,
            family,
            choice: choose_among(&trials, self.validation.rule)?,
            trials,
        })
    }

    fn describe(&self, candidate: usize) -> String {
        describe_settings(&self.settings, candidate, 0)
    }

    fn report(&self, results: &TuningResults, folds: &Folds, chosen: &dyn Model) -> Report {
        let candidates = counted(self.candidates.len(), "candidate");
        let rows = counted(folds.rows.len(), "row");
        let mut notes = vec![results.choice.sentence(|index| self.describe(index))];
        if let Some(inverse) = chosen.inverse(Units::Response) {
            notes.push(inverse.note());
        }
        Report::titled(format!("Tuning {}", self.call))
            .text(format!("{candidates} on {rows}; {}.", folds.description))
            .grid(results.grid())
            .notes(notes)
    }
}

/// Each candidate's model on the rows that all of them can use.
struct CandidateModels<'a> {
    specs: &'a [Spec],
    /// Perhaps on more rows than those, and perhaps empty.
    fitted: Vec<Arc<dyn Model>>,
    rows: &'a Rows,
}

impl CandidateModels<'_> {
    fn get(&self, index: usize) -> Result<Arc<dyn Model>> {
        match self.fitted.get(index) {
            Some(model) if model.training().rows.len() == self.rows.len() => Ok(model.clone()),
            _ => self.specs[index].fit(self.rows),
        }
    }
}

/// How one candidate did, in the response's units.
struct Trial {
    training_mse: f64,
    /// On held-out rows, by the family's own loss. The choice goes by it.
    loss: Score,
    /// On held-out rows.
    mse: f64,
    coefficient_range: f64,
    parameters: Option<f64>,
}

impl Trial {
    fn run(model: &dyn Model, folds: &Folds, family: Family, response: &Vector) -> Result<Self> {
        if model.observed(&folds.rows, Units::Response)?.values() != response.values() {
            refuse!("the response changes with the settings, so the errors cannot be compared";
                "keep the response fixed");
        }
        let held_out = HeldOut::of(model, folds, Units::Response)?;
        let loss = held_out.score(folds, family);
        let mse = held_out.score(folds, Family::Gaussian).mean;
        let in_sample = HeldOut {
            actual: response.values().to_vec(),
            predicted: model.in_units(model.fitted()?.iter().copied(), Units::Response),
            ..held_out
        };
        Ok(Self {
            training_mse: in_sample.metrics().mse,
            loss,
            mse,
            coefficient_range: coefficient_range(model),
            parameters: model.parameters(),
        })
    }
}

fn coefficient_range(model: &dyn Model) -> f64 {
    let estimates = match model.coefficients() {
        Some(coefficients) => &coefficients.estimates[model.training().recipe.coefficient_slots()],
        None => &[],
    };
    let (low, high) = range(estimates);
    high - low
}

fn choose_among(trials: &[Trial], rule: Rule) -> Result<Choice> {
    // Counts of parameters compare only if every candidate has one.
    let counts: Option<Vec<f64>> = trials.iter().map(|trial| trial.parameters).collect();
    let counts = counts.unwrap_or_else(|| vec![0.0; trials.len()]);
    let worst_mse = trials
        .iter()
        .map(|trial| trial.training_mse)
        .fold(f64::MIN_POSITIVE, f64::max);
    // Among equal counts, the one that fits its training rows less closely is the simpler.
    let complexity =
        |index: usize| counts[index] - TIE_BREAK_WEIGHT * trials[index].training_mse / worst_mse;
    let losses: Vec<Score> = trials.iter().map(|trial| trial.loss).collect();
    Choice::among(&losses, complexity, rule)
}

struct TuningResults<'a> {
    settings: &'a Table,
    family: Family,
    /// One for each row of `settings`.
    trials: Vec<Trial>,
    choice: Choice,
}

impl TuningResults<'_> {
    fn statistics(&self) -> Vec<(&'static str, Vector)> {
        let column = |read: fn(&Trial) -> f64| Vector::numbers(self.trials.iter().map(read));
        let mut columns = vec![
            ("train_mse", column(|trial| trial.training_mse)),
            ("mse", column(|trial| trial.mse)),
        ];
        if self.family != Family::Gaussian {
            let (loss_name, _) = self.family.loss_names();
            columns.push((loss_name, column(|trial| trial.loss.mean)));
        }
        columns.push(("se", column(|trial| trial.loss.se)));
        columns.push(("coef_range", column(|trial| trial.coefficient_range)));
        columns
    }

    fn table(&self) -> Result<Table> {
        let columns = self.settings.columns().chain(self.statistics());
        let columns = columns.map(|(name, column)| (name.to_owned(), column));
        Table::with_unique_names(columns.collect())
    }

    fn grid(&self) -> Grid {
        let mut statistics = self.statistics();
        statistics.retain(|(_, column)| !column.is_all_missing());
        let stride = self.trials.len().div_ceil(MOST_ROWS_SHOWN);
        let shown: Vec<usize> = (0..self.trials.len())
            .filter(|&index| index % stride == 0 || !self.choice.remark(index).is_empty())
            .collect();
        let mut grid = Grid::of_table(self.settings, shown.iter().copied());
        for (name, _) in &statistics {
            grid.headers.push((*name).to_owned());
        }
        grid.headers.push(if stride > 1 {
            format!("1 row in {stride}")
        } else {
            String::new()
        });
        for (row, &index) in grid.rows.iter_mut().zip(&shown) {
            for (_, column) in &statistics {
                row.push(Cell::Number(column.values()[index]));
            }
            row.push(Cell::text(self.choice.remark(index)));
        }
        grid
    }

    /// The first setting is the axis, and each combination of the others a line.
    fn trail(&self) -> Trail {
        let first_setting = self.settings.column_at(0);
        let (_, loss_label) = self.family.loss_names();
        let training = if self.family == Family::Gaussian {
            self.trials.iter().map(|trial| trial.training_mse).collect()
        } else {
            Vec::new()
        };
        Trail {
            axis: self.settings.names().next().unwrap_or_default().to_owned(),
            scale: axis_scale(&first_setting),
            positions: first_setting.values().to_vec(),
            series: (0..self.trials.len())
                .map(|index| describe_settings(self.settings, index, 1))
                .collect(),
            criterion: loss_label.into(),
            scores: self.trials.iter().map(|trial| trial.loss).collect(),
            training,
            choice: self.choice,
        }
    }
}

fn axis_scale(setting: &Vector) -> Scale {
    if let Some(levels) = setting.levels() {
        return Scale::Categories(levels.to_vec());
    }
    let (low, high) = range(setting.values());
    if low > 0.0 && high >= LOG_AXIS_RATIO * low {
        Scale::Log
    } else if setting.values().iter().all(|value| value.fract() == 0.0) {
        Scale::Whole
    } else {
        Scale::Linear
    }
}
