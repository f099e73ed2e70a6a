//! The per-term view of a model: its coefficients as a table, as a grid, and in notes.

use super::coefficients::{Coefficients, Quantity, remembering_last};
use super::null_space::{Direction, NotEstimable};
use crate::error::Result;
use crate::formula::Recipe;
use crate::numeric::distributions::t_critical;
use crate::report::{Cell, Grid};
use crate::table::{Table, Vector};
use crate::words::{listed, percent};

/// Beside an estimate whose meaning depends on which column was left out.
pub const ALIAS_MARK: &str = "†";
pub const ALIAS_MARK_NOTE: &str = "† This estimate absorbs part of the effect of what was left \
    out, and would change if another column were left out in its place.";
/// Columns left out beyond these are only listed, not explained.
const MOST_EXPLAINED: usize = 5;

pub struct CoefficientRow<'a> {
    pub label: &'a str,
    pub slot: usize,
    pub quantity: Quantity,
    pub lower: f64,
    pub upper: f64,
    pub depends_on_aliased: bool,
}

impl CoefficientRow<'_> {
    /// Missing where there is no test.
    fn df(&self) -> f64 {
        if self.quantity.df > 0.0 {
            self.quantity.df
        } else {
            f64::NAN
        }
    }
}

pub struct CoefficientTable<'a> {
    pub rows: Vec<CoefficientRow<'a>>,
    pub level: f64,
    /// `t` or `z`; `None` for a model with no standard errors.
    pub statistic: Option<&'static str>,
    coefficients: &'a Coefficients,
    recipe: &'a Recipe,
}

impl<'a> CoefficientTable<'a> {
    pub fn new(coefficients: &'a Coefficients, recipe: &'a Recipe, level: f64) -> Self {
        let df = coefficients.covariance.as_ref().map(|known| known.df());
        let mut critical = remembering_last(|df| t_critical(level, df));
        let quantities = coefficients.quantities();
        let depends_on_aliased = coefficients.depends_on_aliased();
        let row = |slot: usize| {
            let quantity = quantities[slot];
            let margin = critical(quantity.df) * quantity.se;
            CoefficientRow {
                label: &recipe.labels[slot],
                slot,
                quantity,
                lower: quantity.estimate - margin,
                upper: quantity.estimate + margin,
                depends_on_aliased: depends_on_aliased[slot],
            }
        };
        Self {
            rows: recipe.listed_slots().into_iter().map(row).collect(),
            level,
            statistic: df.map(|df| if df.is_finite() { "t" } else { "z" }),
            coefficients,
            recipe,
        }
    }

    /// Without the coefficients of smooths, which mean nothing one by one.
    pub fn parametric(mut self) -> Self {
        let slots = self.recipe.parametric_slots();
        self.rows
            .retain(|row| slots.binary_search(&row.slot).is_ok());
        self
    }

    /// Whether each coefficient has degrees of freedom of its own.
    fn lists_df(&self) -> bool {
        let covariance = self.coefficients.covariance.as_ref();
        covariance.is_some_and(|known| known.has_satterthwaite_df())
    }

    /// The field `coef`.
    pub fn table(self) -> Result<Table> {
        let lists_df = self.lists_df();
        let Self {
            rows, statistic, ..
        } = self.parametric();
        let column = |read: fn(&CoefficientRow) -> f64| Vector::numbers(rows.iter().map(read));
        let mut columns = vec![
            ("term", Vector::texts(rows.iter().map(|row| row.label))),
            ("estimate", column(|row| row.quantity.estimate)),
        ];
        if let Some(statistic) = statistic {
            columns.push(("se", column(|row| row.quantity.se)));
            columns.extend(lists_df.then(|| ("df", column(|row| row.df()))));
            columns.extend([
                (statistic, column(|row| row.quantity.statistic())),
                ("p", column(|row| row.quantity.p())),
                ("lower", column(|row| row.lower)),
                ("upper", column(|row| row.upper)),
            ]);
        }
        Table::new(columns)
    }

    pub fn grid(self) -> Grid {
        let mut headers = vec!["term".to_owned(), "estimate".to_owned()];
        if let Some(statistic) = self.statistic {
            let level = percent(self.level);
            headers.push("se".into());
            headers.extend(self.lists_df().then(|| "df".into()));
            headers.extend([statistic, "p"].map(str::to_owned));
            headers.extend([format!("{level} low"), format!("{level} high")]);
        }
        let table = self.parametric();
        Grid::new(headers, table.rows.iter().map(|row| table.cells(row)))
    }

    fn cells(&self, row: &CoefficientRow) -> Vec<Cell> {
        let mut estimate = Cell::Number(row.quantity.estimate);
        if row.depends_on_aliased {
            estimate = estimate.marked(ALIAS_MARK);
        }
        let mut cells = vec![Cell::text(row.label), estimate];
        if self.statistic.is_some() {
            cells.push(Cell::Number(row.quantity.se).or_blank());
            cells.extend(self.lists_df().then(|| Cell::Fixed(row.df(), 1).or_blank()));
            let figures = [
                Cell::Fixed(row.quantity.statistic(), 2),
                Cell::P(row.quantity.p()),
                Cell::Number(row.lower),
                Cell::Number(row.upper),
            ];
            cells.extend(figures.map(Cell::or_blank));
        }
        cells
    }

    fn labels(&self, slots: impl IntoIterator<Item = usize>) -> String {
        listed(slots.into_iter().map(|slot| &self.recipe.labels[slot]))
    }

    /// Names each column that was left out, and what it depends on.
    pub fn aliasing_notes(&self) -> Vec<String> {
        let listed_slots = self.recipe.listed_slots();
        let is_listed = |slot: usize| listed_slots.binary_search(&slot).is_ok();
        let aliased = self
            .coefficients
            .null_space
            .with_cause(NotEstimable::Aliased)
            .filter(|direction| is_listed(direction.slot));
        let (empty, dependent): (Vec<&Direction>, Vec<&Direction>) =
            aliased.partition(|direction| direction.scale == 0.0);
        let has_absorbed = !self.recipe.formula.parts.absorbed.is_empty();
        let (determined, dependent): (Vec<&Direction>, Vec<&Direction>) = dependent
            .into_iter()
            .partition(|direction| has_absorbed && direction.sources().all(|slot| slot == 0));
        let (explained, rest) = dependent.split_at(dependent.len().min(MOST_EXPLAINED));
        let mut notes = self.determined_notes(&determined);
        notes.extend(explained.iter().map(|each| self.explain(each)));
        if !rest.is_empty() {
            let labels = self.labels(rest.iter().map(|direction| direction.slot));
            notes.push(format!(
                "Also left out as linearly dependent on other columns: {labels}."
            ));
        }
        if !empty.is_empty() {
            let labels = self.labels(empty.iter().map(|direction| direction.slot));
            notes.push(format!("Left out as zero in every row: {labels}."));
        }
        if self.rows.iter().any(|row| row.depends_on_aliased) {
            notes.push(ALIAS_MARK_NOTE.to_owned());
        }
        notes
    }

    /// One for each term with columns that the absorbed effects alone determine.
    fn determined_notes(&self, determined: &[&Direction]) -> Vec<String> {
        let formula = &self.recipe.formula;
        let mut notes = Vec::new();
        for (term, slots) in formula.terms.iter().zip(&self.recipe.term_slots) {
            let all = determined.iter().map(|direction| direction.slot);
            let own = Vec::from_iter(all.filter(|slot| slots.contains(slot)));
            let (subject, verb, object) = match own.len() {
                0 => continue,
                1 => (self.labels(own), "is", "it"),
                count if count == slots.len() => (formula.term_label(term), "is", "it"),
                _ => (self.labels(own), "are", "them"),
            };
            notes.push(format!(
                "{subject} {verb} left out: the absorbed effects determine {object}."
            ));
        }
        notes
    }

    fn explain(&self, direction: &Direction) -> String {
        let label = &self.recipe.labels[direction.slot];
        if !self.recipe.formula.parts.absorbed.is_empty() {
            let sources = self.labels(direction.sources().filter(|&slot| slot > 0));
            return format!(
                "{label} is left out: the absorbed effects determine it, with {sources}."
            );
        }
        if direction.sources().all(|slot| slot == 0) {
            return format!("{label} is left out: it is constant.");
        }
        let sources = self.labels(direction.sources());
        format!("{label} is left out: it is a linear combination of {sources}.")
    }

    /// Names the estimates whose robust variance would rest on one row or one cluster.
    pub fn missing_errors_note(&self) -> Option<String> {
        let cause = self.coefficients.covariance.as_ref()?.lone_cause();
        let rows = self.rows.iter();
        let lone: Vec<usize> = rows
            .filter(|row| row.quantity.obstacle == Some(cause))
            .map(|row| row.slot)
            .collect();
        let each = if lone.len() > 1 { "for each, " } else { "" };
        let has_any = !lone.is_empty();
        let labels = self.labels(lone);
        has_any.then(|| format!("No standard error for {labels}: {each}{}.", cause.reason()))
    }
}
