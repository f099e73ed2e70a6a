//! The bootstrap of any expression, which is worked out again on each draw's table.

use super::ordering::calls_ordered_function;
use super::source::Source;
use crate::analysis::bootstrap::{
    Bootstrap, Draws, Numbers, Settings, TableDraw, TableSampler, have_same_rows, model_notes,
    require_independent_rows, require_same_baselines,
};
use crate::context::Context;
use crate::error::{ErrorKind, Result};
use crate::formula::Variable;
use crate::model::{Fit, Value};
use crate::numeric::random::Random;
use crate::session::{Earlier, Evaluation, Repeatable, Session};
use crate::syntax::Expr;
use crate::table::{Rows, Table};
use std::sync::Arc;

pub struct Statistic {
    repeatable: Repeatable,
    /// The expression, as labels show it.
    text: String,
    data: Option<Table>,
    /// Of the random stream that the expression sees on the original rows.
    seed: u64,
    original: Evaluation,
}

impl Statistic {
    /// Works the expression out on the original rows.
    pub fn new(expr: &Expr, session: &Session, data: Option<Table>, seed: u64) -> Result<Self> {
        let repeatable = Repeatable::new(expr, session, data.as_ref())?;
        let original = on_originals(&repeatable, repeatable.current_table(), seed)?;
        Ok(Self {
            repeatable,
            text: expr.ungrouped().to_string(),
            data,
            seed,
            original,
        })
    }

    /// The model that it is, if it is one, fitted on `data=`.
    pub fn model(&self) -> Result<Option<Arc<Fit>>> {
        let Value::Model(model) = self.original.value.plain() else {
            return Ok(None);
        };
        Ok(Some(match &self.data {
            Some(table) => fitted_on(model, table, self.repeatable.context())?,
            None => model.clone(),
        }))
    }

    /// Those that it reads or fits.
    pub fn models(&self) -> &[Arc<Fit>] {
        &self.original.models.all
    }

    pub fn source(&self) -> Result<Source> {
        let estimates = self.numbers(&self.original)?;
        let without_table = on_originals(&self.repeatable, None, self.seed);
        let needs_table = !self.gives(without_table, &estimates)?;
        let current = self.repeatable.current_table().filter(|_| needs_table);
        let source = Source::new(&self.original.read, self.data.as_ref(), current)?;
        if source.table.is_scanned() {
            return Err(source.table.not_in_memory("bootstrap"));
        }
        Ok(source)
    }

    pub fn bootstrap(
        &self,
        source: Source,
        cluster: Option<&Variable>,
        settings: Settings,
        session: &Session,
    ) -> Result<Value> {
        let estimates = self.numbers(&self.original)?;
        self.require_summary(&estimates, &source.table)?;
        let sampler = self.sampler(&source, cluster, &estimates)?;
        self.require_any_order(&sampler, &estimates, session)?;
        self.require_counts_heeded(&sampler, &estimates)?;
        let context = self.repeatable.context();
        let draws = Draws::make(settings, estimates.values.len(), context, |random| {
            let evaluation = self.on_draw(sampler.draw(random)?, random.clone())?;
            self.counterparts(&estimates, &evaluation)
        })?;
        let bootstrap = Bootstrap {
            subject: self.text.clone(),
            labels: estimates.labels,
            estimates: estimates.values,
            depends_on_aliased: Vec::new(),
            folded: Vec::new(),
            draws,
            level: settings.level,
            notes: self.notes(&source),
        };
        if bootstrap.is_constant() {
            refuse!("{} is the same in every draw, so the bootstrap tells nothing of it", self.text;
                "give a calculation that depends on the values in the rows");
        }
        bootstrap.into_value(&sampler.population)
    }

    fn numbers(&self, evaluation: &Evaluation) -> Result<Numbers> {
        match (
            self.repeatable.expr.ungrouped().as_call(),
            evaluation.value.plain(),
        ) {
            // The inputs and the model's own intervals stand beside the predictions.
            (Some(("predict", _)), Value::Table(table)) => {
                Numbers::of(&table.require("fit")?.into(), &self.text)
            }
            _ => Numbers::of(&evaluation.value, &self.text),
        }
    }

    /// Whether a trial came to the estimates.
    fn gives(&self, trial: Result<Evaluation>, estimates: &Numbers) -> Result<bool> {
        match trial.and_then(|evaluation| self.numbers(&evaluation)) {
            Ok(numbers) => Ok(estimates.agree_with(&numbers)),
            Err(error) if error.kind == ErrorKind::Failure => Ok(false),
            Err(error) => Err(error),
        }
    }

    fn on_draw(&self, draw: TableDraw, random: Random) -> Result<Evaluation> {
        let current = self.repeatable.current_table();
        let table = current.map(|table| draw.of_table(table).unwrap_or(table).clone());
        let context = self.repeatable.context().clone();
        let substitute = move |earlier: &Earlier| counterpart_in(&draw, earlier, &context);
        self.repeatable
            .evaluate(table, random, Box::new(substitute))
    }

    fn counterparts(&self, estimates: &Numbers, draw: &Evaluation) -> Result<Vec<f64>> {
        if draw.models.ambiguous_coefficients > self.original.models.ambiguous_coefficients {
            refuse!("columns depend on each other, as when a baseline is not drawn, so the \
                coefficients have another meaning"; "bootstrap the model itself");
        }
        require_same_baselines(self.models(), &draw.models.all)?;
        let is_selected = self.models().iter().any(|it| it.provenance.is_selected);
        let is_unchosen = estimates.are_of_terms && is_selected;
        let absent = if is_unchosen { 0.0 } else { f64::NAN };
        estimates.counterparts_in(self.numbers(draw)?, absent)
    }

    fn require_summary(&self, estimates: &Numbers, table: &Table) -> Result<()> {
        if estimates.values.iter().all(|value| !value.is_finite()) {
            refuse!("{} has no value on the rows of {}", self.text, table.name;
                "work it out alone first, to see why");
        }
        if table.height() > 1 && estimates.row_count == table.height() {
            refuse!("{} has a value for each row, and each draw has other rows", self.text;
                "bootstrap a summary, such as its mean; or predict on a table of new rows");
        }
        Ok(())
    }

    /// Of the rows that the models use, if the others make no difference to the estimates.
    fn sampler(
        &self,
        source: &Source,
        cluster: Option<&Variable>,
        estimates: &Numbers,
    ) -> Result<TableSampler> {
        let tables = &source.tables;
        if let Some(used) = self.rows_of_models(&source.table) {
            let sampler = TableSampler::new(tables, &used, cluster, self.models())?;
            let on_used = self.on_draw(sampler.undrawn()?, Random::new(self.seed));
            if self.gives(on_used, estimates)? {
                return Ok(sampler);
            }
        }
        TableSampler::new(tables, &Rows::all(&source.table), cluster, self.models())
    }

    /// `None` if they use all the rows, or none.
    fn rows_of_models(&self, table: &Table) -> Option<Rows> {
        let mut is_used = vec![false; table.height()];
        let samples = self.models().iter().flat_map(|model| model.sample());
        for sample in samples.filter(|sample| have_same_rows(&sample.rows.table, table)) {
            for id in sample.rows.ids() {
                is_used[id] = true;
            }
        }
        let used = Rows::all(table).filter(|row| is_used[row]);
        (1..table.height()).contains(&used.len()).then_some(used)
    }

    /// A call of `diff` may as well be on a list of results, so the rows are shuffled to see.
    fn require_any_order(
        &self,
        sampler: &TableSampler,
        estimates: &Numbers,
        session: &Session,
    ) -> Result<()> {
        for model in self.models() {
            require_independent_rows(model, &sampler.population)?;
        }
        let mut structures = self.models().iter().map(|it| it.procedure().structure());
        let has_lags = structures.any(|structure| structure.ordered_variable().is_some());
        if !has_lags && !calls_ordered_function(&self.repeatable.expr, session) {
            return Ok(());
        }
        let mut random = Random::new(self.seed);
        let on_shuffled = self.on_draw(sampler.shuffled(&mut random)?, Random::new(self.seed));
        if sampler.merges_copies_of_clusters() || !self.gives(on_shuffled, estimates)? {
            refuse!("{} goes by the rows' order, as in a time series, and a draw does not keep it",
                self.text;
                "for many series, derive the lags as columns first, and give the series' name as \
                 cluster=");
        }
        Ok(())
    }

    /// Under `freq=` a draw has other counts, which a plain `mean(x)` would not notice.
    fn require_counts_heeded(&self, sampler: &TableSampler, estimates: &Numbers) -> Result<()> {
        let Some(freq) = sampler.frequency_column() else {
            return Ok(());
        };
        let agrees = |draw| self.gives(self.on_draw(draw, Random::new(self.seed)), estimates);
        // Folds go by the rows' places, so splitting a count would change them too.
        let ignores_places = agrees(sampler.shuffled(&mut Random::new(self.seed))?)?;
        for restatement in sampler.restatements(freq, ignores_places)? {
            if !agrees(restatement)? {
                refuse!("part of {} counts each row once, but the model counts it {freq} times",
                    self.text;
                    "weight that part by the counts, as in sum({freq} * x) / sum({freq}), or \
                     bootstrap it apart from the model");
            }
        }
        Ok(())
    }

    fn notes(&self, source: &Source) -> Vec<String> {
        let mut notes: Vec<String> = self
            .models()
            .iter()
            .flat_map(|it| model_notes(it))
            .collect();
        notes.sort();
        notes.dedup();
        notes.extend(source.fixed_note());
        if let Value::Table(table) = self.original.value.plain()
            && table.has("contrast")
            && table.height() > 1
        {
            notes.push("These intervals are not adjusted for the number of contrasts.".into());
        }
        notes
    }
}

fn fitted_on(model: &Arc<Fit>, table: &Table, context: &Context) -> Result<Arc<Fit>> {
    if model.sample().is_ok_and(|it| it.rows.table.is(table)) {
        return Ok(model.clone());
    }
    Ok(Arc::new(model.refitted(table, context)?))
}

fn on_originals(repeatable: &Repeatable, table: Option<&Table>, seed: u64) -> Result<Evaluation> {
    let context = repeatable.context().clone();
    let substitute = move |earlier: &Earlier| match (&earlier.value, &earlier.data) {
        (Value::Model(model), Some(data)) => {
            Ok(Some(Value::Model(fitted_on(model, data, &context)?)))
        }
        _ => Ok(None),
    };
    repeatable.evaluate(table.cloned(), Random::new(seed), Box::new(substitute))
}

fn counterpart_in(draw: &TableDraw, earlier: &Earlier, context: &Context) -> Result<Option<Value>> {
    Ok(match &earlier.value {
        Value::Model(model) => {
            let Some(table) = draw.of_table(&earlier.table_of(model)?) else {
                refuse!("{} was fitted on other rows than those that are drawn", earlier.name;
                    "add data=, to fit every model on one table");
            };
            Some(model.procedure().fit(&Rows::all(table), context)?.into())
        }
        Value::Table(table) => draw.of_table(table).cloned().map(Value::from),
        Value::Vector(list) => draw.of_list(list).map(Value::from),
        _ => None,
    })
}
