//! Models side by side: their coefficients, how they were fitted, and their measures of fit.

use super::facts::{self, FactRow};
use super::figures::{ERROR_FIELDS, Field, Figures, INTERVAL_FIELDS};
use super::labels::Labels;
use super::measures::Measures;
use super::notes::Notes;
use super::ratios::Ratio;
use super::selection::{Place, Selection, Vocabulary};
use super::terms::{TermGroup, TermRow};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, FoldedTerm, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::p_clause;

/// What the table is to show.
pub struct Layout {
    pub selection: Selection,
    pub labels: Labels,
    /// Ratios in place of coefficients, for the models that have them.
    pub exponentiates: bool,
}

/// For each model, the test of a term that is shown on a single line; `None` if it lacks the term.
type FoldedTests = Vec<Option<FoldedTerm>>;

pub struct Comparison<'a> {
    names: &'a [String],
    layout: &'a Layout,
    groups: Vec<TermGroup<'a>>,
    shown: Vec<Place>,
    /// By term; `None` for one whose coefficients are listed.
    folded: Vec<Option<FoldedTests>>,
    /// For each model; `None` where its coefficients are shown as they are.
    ratios: Vec<Option<Ratio>>,
    has_errors: Vec<bool>,
    facts: Vec<FactRow>,
    measures: Measures,
    notes: Report,
}

impl<'a> Comparison<'a> {
    pub fn of(
        names: &'a [String],
        models: &[&'a Fit],
        layout: &'a Layout,
        context: &Context,
    ) -> Result<Self> {
        let ratios = ratios(models, layout)?;
        let vocabulary = Vocabulary::of(models);
        let shown = layout.selection.shown(&vocabulary)?;
        layout.labels.require_known(models, &vocabulary)?;
        let groups = vocabulary.groups;
        let folded = fold(&groups, &shown, models, layout, context)?;
        let measures = Measures::of(models, context)?;

        let mut facts = facts::unlisted_terms(models, &groups, &shown, &layout.labels);
        facts.extend(facts::parts(models, &layout.labels));
        let subjects = facts::subjects(models, &layout.labels).into_iter();
        let (shared, differing): (Vec<_>, Vec<_>) = subjects.partition(|it| it.shared().is_some());
        facts.extend(differing);
        facts.extend(Some(facts::scales(&ratios)).filter(|it| it.shared().is_none()));
        facts.extend(facts::options(models, &layout.labels));

        let listed = shown.iter().filter(|it| folded[it.group].is_none());
        let with_tests = groups.iter().zip(&folded);
        let with_tests = with_tests.filter_map(|(group, tests)| Some((group, tests.as_deref()?)));
        let notes = Notes {
            names,
            models,
            labels: &layout.labels,
            shared: &shared,
            rows: listed.map(|it| &groups[it.group].rows[it.row]).collect(),
            folded: with_tests.collect(),
            ratios: &ratios,
            measures: &measures,
        };
        Ok(Self {
            notes: notes.report(context)?,
            has_errors: models.iter().map(|it| it.covariance().is_some()).collect(),
            names,
            layout,
            groups,
            shown,
            folded,
            ratios,
            facts,
            measures,
        })
    }

    pub fn into_value(self) -> Result<Value> {
        let table = self.table()?;
        let report = Report::default().grid(self.grid()).then(self.notes);
        Ok(Value::from(table).shown_as(report))
    }

    fn row(&self, place: Place) -> &TermRow<'a> {
        &self.groups[place.group].rows[place.row]
    }

    fn label(&self, place: Place) -> String {
        let labels = &self.layout.labels;
        labels.of_coefficient(&self.groups[place.group], self.row(place))
    }

    fn figures(&self, place: Place, model: usize) -> Option<Figures> {
        let figures = Figures::of(self.row(place).estimates[model]?);
        Some(match self.ratios[model] {
            Some(_) => figures.exponentiated(),
            None => figures,
        })
    }

    /// Nothing in it is folded.
    fn table(&self) -> Result<Table> {
        let mut terms: Vec<String> = self.shown.iter().map(|&it| self.label(it)).collect();
        terms.extend(self.measures.rows.iter().map(|it| it.measure.name.into()));
        let mut columns = vec![("term".to_owned(), Vector::texts(&terms))];
        for (model, name) in self.names.iter().enumerate() {
            let mut values = self.column(model, |figures| figures.value);
            values.extend(self.measures.rows.iter().map(|row| row.values[model]));
            columns.push((name.clone(), Vector::numbers(values)));
            for (ending, figure) in self.further_fields(model) {
                let mut values = self.column(model, figure);
                values.resize(terms.len(), f64::NAN);
                columns.push((
                    self.free_name(name.clone() + ending),
                    Vector::numbers(values),
                ));
            }
        }
        Table::with_unique_names(columns)
    }

    fn further_fields(&self, model: usize) -> Vec<Field> {
        match (self.has_errors[model], self.layout.exponentiates) {
            (false, _) => Vec::new(),
            (true, false) => ERROR_FIELDS.into(),
            (true, true) => [ERROR_FIELDS, INTERVAL_FIELDS].concat(),
        }
    }

    /// A model that is called `m_se` keeps that column.
    fn free_name(&self, mut name: String) -> String {
        while self.names.contains(&name) {
            name.push('_');
        }
        name
    }

    fn column(&self, model: usize, figure: fn(Figures) -> f64) -> Vec<f64> {
        let figures = self.shown.iter().map(|&place| self.figures(place, model));
        figures.map(|it| it.map_or(f64::NAN, figure)).collect()
    }

    fn grid(&self) -> Grid {
        let mut lines = Vec::new();
        for run in self.shown.chunk_by(|a, b| a.group == b.group) {
            match &self.folded[run[0].group] {
                Some(tests) => lines.extend(self.folded_lines(run[0].group, tests)),
                None => lines.extend(run.iter().flat_map(|&it| self.coefficient_lines(it))),
            }
        }
        lines.retain(|line| line.iter().any(|cell| *cell != Cell::Blank));
        let rule_above = (!lines.is_empty()).then_some(lines.len());
        for FactRow { label, words } in &self.facts {
            lines.push(self.line(label, |model| Some(Cell::Remark(words[model].clone()))));
        }
        for row in self.measures.rows.iter().filter(|row| !row.is_withheld()) {
            let cell = |model: usize| Some(row.measure.format.cell(row.values[model]).or_blank());
            lines.push(self.line(row.measure.label, cell));
        }
        let mut headers = vec![String::new()];
        headers.extend_from_slice(self.names);
        Grid {
            rule_above,
            ..Grid::new(headers, lines)
        }
    }

    fn line(&self, label: &str, cell: impl Fn(usize) -> Option<Cell>) -> Vec<Cell> {
        let mut line = vec![match label {
            "" => Cell::Blank,
            _ => Cell::text(label),
        }];
        line.extend((0..self.names.len()).map(|model| cell(model).unwrap_or(Cell::Blank)));
        line
    }

    fn coefficient_lines(&self, place: Place) -> [Vec<Cell>; 2] {
        let figures = |model| self.figures(place, model);
        let uncertainty = |model| figures(model)?.uncertainty_cell(self.layout.exponentiates);
        [
            self.line(&self.label(place), |it| {
                Some(figures(it)?.value_cell(self.ratios[it].is_some()))
            }),
            self.line("", uncertainty),
        ]
    }

    fn folded_lines(&self, group: usize, tests: &[Option<FoldedTerm>]) -> [Vec<Cell>; 2] {
        let label = self.layout.labels.of_term(&self.groups[group]);
        let size = |model: usize| Some(Cell::Remark(tests[model].as_ref()?.size.clone()));
        let test = |model: usize| {
            let p = tests[model].as_ref()?.p();
            (!p.is_nan()).then(|| Cell::Remark(format!("({})", p_clause(p))))
        };
        [self.line(&label, size), self.line("", test)]
    }
}

fn ratios(models: &[&Fit], layout: &Layout) -> Result<Vec<Option<Ratio>>> {
    let ratio = |model: &&Fit| Ratio::of(model).filter(|_| layout.exponentiates);
    let ratios: Vec<Option<Ratio>> = models.iter().map(ratio).collect();
    if layout.exponentiates && ratios.iter().all(Option::is_none) {
        refuse!("exp=true gives odds and rate ratios, and no model here has them";
            "leave it out; it is for a logit, cloglog or log link, or a response such as log(y)");
    }
    Ok(ratios)
}

/// A long factor is listed after all where `keep=` asks for it, or `drop=` picks among its levels.
fn fold(
    groups: &[TermGroup],
    shown: &[Place],
    models: &[&Fit],
    layout: &Layout,
    context: &Context,
) -> Result<Vec<Option<FoldedTests>>> {
    let mut folded = Vec::new();
    for (group, term) in groups.iter().enumerate() {
        let is_whole = || shown.iter().filter(|it| it.group == group).count() == term.rows.len();
        if !term.is_too_long_to_list || layout.selection.keep.is_some() || !is_whole() {
            folded.push(None);
            continue;
        }
        let mut tests = Vec::new();
        for (model, position) in models.iter().zip(&term.positions) {
            let test = position.map(|position| FoldedTerm::of(model, position, context));
            tests.push(test.transpose()?);
        }
        folded.push(Some(tests));
    }
    Ok(folded)
}
