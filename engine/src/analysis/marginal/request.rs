//! What `effects`, `means` and `contrasts` are all told, and the predictors that `at=` fixes.

use super::population::{Population, Setting};
use crate::analysis::typical::spell;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::formula::Unseen;
use crate::model::{Fit, InputSummary, Units};
use crate::syntax::name_as_typed;
use crate::table::{Kind, Table, Vector};
use crate::words::{listed, quoted};

pub struct Request {
    pub at: At,
    pub level: f64,
    pub units: Units,
    /// The command as an expression, for the advice to bootstrap it.
    pub expression: String,
}

/// Values of some predictors, with a result for each row.
pub struct At {
    /// Under the model's own names.
    pub(super) table: Table,
}

impl At {
    /// One result, with nothing fixed.
    pub fn nothing() -> Self {
        Self {
            table: Table::empty(1),
        }
    }

    pub fn new(fit: &Fit, table: &Table, context: &Context) -> Result<Self> {
        if table.height() == 0 || table.width() == 0 {
            refuse!("at= is an empty table"; "give it a row, as in at=table(x=1)");
        }
        let mut columns = Vec::new();
        for (name, values) in table.columns() {
            let input = settable_input(fit, name, context)?;
            columns.push((&input.name, as_values_of(input, &values)?));
        }
        Ok(Self {
            table: Table::with_height(table.height(), columns)?,
        })
    }

    pub(super) fn names(&self) -> Vec<&str> {
        self.table.names().collect()
    }

    /// Refuses a column that `by=` names too.
    pub(super) fn require_apart_from(&self, by: &str) -> Result<()> {
        if self.table.has(by) {
            refuse!("{} is in both by= and at=", name_as_typed(by); "leave it out of one");
        }
        Ok(())
    }

    /// The population with one row's values.
    pub(super) fn applied(
        &self,
        row: usize,
        population: &Population,
        fit: &Fit,
        context: &Context,
    ) -> Result<Population> {
        let columns = self.table.columns();
        let settings = columns.map(|(name, values)| (name.to_owned(), values.element(row)));
        let settings: Vec<Setting> = settings.collect();
        let rows = population.rows_with(&settings)?;
        let is_own_data = settings.is_empty() && !population.is_made_up;
        if !is_own_data && (fit.recipe().usable(&rows, Unseen::Missing, context)?).contains(&false)
        {
            let values = settings.iter().map(|(name, it)| it.key_label(name, 0));
            let place = match settings.len() {
                0 => "at the other predictors' means and levels".to_owned(),
                _ => format!("at {}", listed(values)),
            };
            refuse!("the model has no prediction {place}";
                "a term is undefined there, or has a level that the model never saw; \
                 fix the predictors at other values, with at=");
        }
        Ok(Population {
            rows,
            ..population.clone()
        })
    }

    /// Names the numbers that lie outside what the model saw, if any do. An offset's effect is
    /// known everywhere.
    pub(super) fn extrapolation_note(
        &self,
        fit: &Fit,
        context: &Context,
    ) -> Result<Option<String>> {
        let in_terms = columns_in_terms(fit);
        let mut places = Vec::new();
        for input in fit.inputs(context)? {
            if input.is_categorical || !in_terms.contains(&input.name[..]) {
                continue;
            }
            let (low, high) = input.range();
            let is_outside = |value: &f64| !(low..=high).contains(value);
            if let Some(column) = self.table.column(&input.name)
                && column.values().iter().any(is_outside)
            {
                let seen = format!("{} to {}", spell(input, low), spell(input, high));
                places.push(format!("{} (seen: {seen})", input.name));
            }
        }
        let note = format!("Extrapolation beyond the fitted data: {}.", listed(&places));
        Ok((!places.is_empty()).then_some(note))
    }
}

/// The predictors, without the columns that only an offset uses.
pub(super) fn columns_in_terms(fit: &Fit) -> foldhash::HashSet<&str> {
    let variables = fit.formula().variables.iter();
    variables.flat_map(|it| it.column_names()).collect()
}

/// The predictor of this name, in any letter case if none has it exactly.
fn input_named<'a>(fit: &'a Fit, name: &str, context: &Context) -> Result<&'a InputSummary> {
    let inputs = fit.inputs(context)?;
    let lower = name.to_lowercase();
    let exact = inputs.iter().find(|input| input.name == name);
    let found = exact.or_else(|| inputs.iter().find(|it| it.name.to_lowercase() == lower));
    found.ok_or_else(|| {
        let names: Vec<&String> = inputs.iter().map(|input| &input.name).collect();
        let otherwise = format!("it uses {}", listed(&names));
        error!("the model has no predictor {name}").suggest(name, &names, otherwise)
    })
}

/// The variable in which a column's other rows count too, as they do in `lag(x)`.
pub(super) fn ordered_use<'a>(fit: &'a Fit, column: &str) -> Option<&'a str> {
    let is_ordered_use =
        |node: &Node| node.is_ordered() && node.any(&|inner| inner.column_name() == Some(column));
    let formula = fit.formula();
    let mut variables = formula.variables.iter().chain(&formula.offsets);
    let variable = variables.find(|it| it.inputs.iter().any(|node| node.any(&is_ordered_use)))?;
    Some(&variable.typed)
}

/// A predictor that can be changed in one row without changing another's terms.
pub(super) fn settable_input<'a>(
    fit: &'a Fit,
    name: &str,
    context: &Context,
) -> Result<&'a InputSummary> {
    require_no_grouping(fit, name)?;
    let input = input_named(fit, name, context)?;
    require_no_grouping(fit, &input.name)?;
    if let Some(variable) = ordered_use(fit, &input.name) {
        refuse!("{variable} depends on the order of the rows, so {name} cannot be set freely";
            "derive {variable} as a column first, and fit on that");
    }
    Ok(input)
}

fn require_no_grouping(fit: &Fit, name: &str) -> Result<()> {
    if fit.formula().parts.absorbs(name) {
        refuse!("the effects of {name} are absorbed, so it is no predictor to be set or varied";
            "effects with by={name} averages within its groups; to compare them, write C({name}) \
             among the terms");
    }
    let random = fit.formula().parts.random.iter();
    let mut keys = random.flat_map(|term| &term.grouping.keys);
    if keys.any(|key| key.column_names().contains(&name)) && !columns_in_terms(fit).contains(name) {
        refuse!("the effects of {name} are random, so it is no predictor to be set or varied";
            "predict gives each group's own values; to compare the groups, write C({name}) among \
             the terms in place of the bracket");
    }
    Ok(())
}

fn as_values_of(input: &InputSummary, given: &Vector) -> Result<Vector> {
    let name = name_as_typed(&input.name);
    if given.missing_count() > 0 {
        refuse!("at= has a missing value of {name}"; "give a value in every row");
    }
    if input.is_categorical {
        return as_categories_of(input, given);
    }
    let is_date = input.values.kind == Kind::Date;
    if given.is_text() || is_date != (given.kind == Kind::Date) {
        let wanted = if is_date {
            "dates, such as date(\"2024-01-31\")"
        } else {
            "numbers"
        };
        refuse!("at= gives {name} the wrong kind of value"; "give it {wanted}");
    }
    Ok(input.values.with_values(given.nearest_values().to_vec()))
}

fn as_categories_of(input: &InputSummary, given: &Vector) -> Result<Vector> {
    // A model file lists only some categories of text that is no factor.
    if input.unlisted > 0 {
        return Ok(given.clone());
    }
    let levels = input.values.values();
    let labels: Vec<String> = levels.iter().map(|&it| label(&input.values, it)).collect();
    let by_label: foldhash::HashMap<&String, &f64> = labels.iter().zip(levels).collect();
    let mut values = Vec::new();
    for &value in given.values() {
        let wanted = label(given, value);
        let Some(&&level) = by_label.get(&wanted) else {
            let known = listed(labels.iter().map(|label| quoted(label)));
            let error = error!(
                "at= has {} = {}, a level that the model never saw",
                name_as_typed(&input.name),
                quoted(&wanted)
            );
            return Err(error.suggest(&wanted, &labels, format!("it knows {known}")));
        };
        values.push(level);
    }
    Ok(input.values.with_values(values))
}

fn label(vector: &Vector, value: f64) -> String {
    vector.spell(value).unwrap_or_default()
}
