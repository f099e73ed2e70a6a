//! Made-up rows for asking a model "what if": every predictor at a typical value, and some set
//! otherwise.

use crate::error::Result;
use crate::expr::Node;
use crate::formula::{Formula, Recipe, Variable};
use crate::model::Model;
use crate::numeric::stats;
use crate::table::{Kind, Rows, Table, Vector};
use crate::words::{listed, trimmed};

/// Enough to show most data as they were typed, and to hide the rounding in a median.
const SPELT_DIGITS: usize = 6;

pub struct Predictor {
    pub name: String,
    /// In the training rows.
    pub values: Vector,
    /// Text, true/false, or numbers that the formula takes as categories.
    pub is_categorical: bool,
    /// The median, or the commonest category.
    pub typical: f64,
}

impl Predictor {
    fn of(column: &Node, model: &dyn Model) -> Result<Self> {
        let training = model.training();
        let name = column.column_name().unwrap_or_default();
        let values = column.per_row(&training.rows)?;
        let is_categorical = values.is_categorical() || is_factor(&training.recipe, name);
        let typical = if is_categorical {
            mode(&values)
        } else {
            stats::median(&values.present())
        };
        Ok(Self {
            name: name.to_owned(),
            values,
            is_categorical,
            typical,
        })
    }

    pub fn spell(&self, value: f64) -> String {
        match self.values.kind {
            Kind::Number => trimmed(value, SPELT_DIGITS),
            Kind::Date => self.values.spell(value.round()).unwrap_or_default(),
            _ => self.values.spell(value).unwrap_or_default(),
        }
    }

    /// "Student = No".
    pub fn equal_to(&self, value: f64) -> String {
        format!("{} = {}", self.name, self.spell(value))
    }

    pub fn range(&self) -> (f64, f64) {
        stats::range(self.values.values())
    }

    /// The categories, in order.
    pub fn levels(&self) -> Vec<f64> {
        self.values.distinct()
    }
}

/// Whether the formula takes this column, as it stands, as a factor.
fn is_factor(recipe: &Recipe, column: &str) -> bool {
    let variables = recipe.formula.variables.iter().enumerate();
    variables
        .filter(|(index, _)| recipe.levels(*index).is_some())
        .any(|(_, variable)| variable.node().column_name() == Some(column))
}

/// The commonest value; of several, the first.
fn mode(values: &Vector) -> f64 {
    let backwards = values.tally().into_iter().rev();
    let commonest = backwards.max_by_key(|(_, count)| *count);
    commonest.map_or(f64::NAN, |(value, _)| value)
}

/// The first variable that depends on neighbouring rows, as `lag` does.
pub fn ordered_variable(formula: &Formula) -> Option<&Variable> {
    let mut variables = formula.variables.iter();
    variables.find(|variable| variable.inputs.iter().any(Node::uses_order))
}

pub struct Typical {
    pub predictors: Vec<Predictor>,
}

impl Typical {
    /// Refuses a model whose terms depend on neighbouring rows, which made-up rows do not have.
    pub fn for_made_up_rows(model: &dyn Model) -> Result<Self> {
        if let Some(Variable { typed, .. }) = ordered_variable(model.formula()) {
            refuse!("{typed} depends on the order of the rows, so it cannot be set freely";
                "derive it as a column first, and fit on that");
        }
        let mut predictors = Vec::new();
        for column in model.formula().predictor_columns() {
            predictors.push(Predictor::of(column, model)?);
        }
        Ok(Self { predictors })
    }

    /// By its exact name, or else in any letter case.
    pub fn position(&self, name: &str) -> Result<usize> {
        let names: Vec<&String> = self
            .predictors
            .iter()
            .map(|predictor| &predictor.name)
            .collect();
        let lower = name.to_lowercase();
        let exact = names.iter().position(|known| *known == name);
        let found = exact.or_else(|| names.iter().position(|known| known.to_lowercase() == lower));
        found.ok_or_else(|| {
            let otherwise = format!("it uses {}", listed(&names));
            error!("the model does not use {name}").suggest(name, &names, otherwise)
        })
    }

    /// `count` rows, with these predictors set to these values and the others typical. Of two
    /// settings of one predictor, the later holds.
    pub fn rows(&self, count: usize, settings: &[(usize, Vec<f64>)]) -> Result<Rows> {
        let mut columns = Vec::new();
        for (index, predictor) in self.predictors.iter().enumerate() {
            let values = match settings.iter().rfind(|(set, _)| *set == index) {
                Some((_, values)) => values.clone(),
                None => vec![predictor.typical],
            };
            columns.push((&predictor.name, predictor.values.with_values(values)));
        }
        Ok(Rows::all(&Table::with_height(count, columns)?))
    }

    /// "Radio = 22.9 and Student = No".
    pub fn describe(&self, indices: impl IntoIterator<Item = usize>) -> String {
        let predictors = indices.into_iter().map(|index| &self.predictors[index]);
        listed(predictors.map(|predictor| predictor.equal_to(predictor.typical)))
    }

    /// The same of all but `varied`, if there are any others.
    pub fn describe_others(&self, varied: &[usize]) -> Option<String> {
        let others = (0..self.predictors.len()).filter(|index| !varied.contains(index));
        Some(self.describe(others)).filter(|text| !text.is_empty())
    }
}
