//! Each predictor's typical value, and the rows and words that are made of those.

use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::formula::{Formula, Variable};
use crate::model::{Fit, InputSummary};
use crate::table::{Kind, Rows, Table};
use crate::words::{listed, trimmed};

/// Enough to show most data as they were typed, and to hide the rounding in a median.
const SPELT_DIGITS: usize = 6;

/// One of an input's values, as a sentence has it.
pub fn spell(input: &InputSummary, value: f64) -> String {
    match input.values.kind {
        Kind::Number => trimmed(value, SPELT_DIGITS),
        Kind::Date => input.values.spell(value.round()).unwrap_or_default(),
        _ => input.values.spell(value).unwrap_or_default(),
    }
}

/// "Student = No".
pub fn equal_to(input: &InputSummary, value: f64) -> String {
    format!("{} = {}", input.name, spell(input, value))
}

/// The categories of a categorical input, in order. For text they are codes, which mean something
/// only with the input's own `values`.
pub fn levels(input: &InputSummary) -> &[f64] {
    input.values.values()
}

/// The first variable that depends on neighbouring rows, as `lag` does.
pub fn ordered_variable(formula: &Formula) -> Option<&Variable> {
    let mut variables = formula.variables.iter().chain(&formula.offsets);
    variables.find(|variable| variable.inputs.iter().any(Node::uses_order))
}

pub struct Typical {
    /// In the order of [`Formula::predictor_columns`].
    pub predictors: Vec<InputSummary>,
}

impl Typical {
    /// Refuses a model whose terms depend on neighbouring rows, which made-up rows do not have.
    pub fn for_made_up_rows(fit: &Fit, context: &Context) -> Result<Self> {
        if let Some(Variable { typed, .. }) = ordered_variable(fit.formula()) {
            refuse!("{typed} depends on the order of the rows, so it cannot be set freely";
                "derive it as a column first, and fit on that");
        }
        let predictors = fit.inputs(context)?.to_vec();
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
        listed(predictors.map(|predictor| equal_to(predictor, predictor.typical)))
    }

    /// The same of all but `varied`, if there are any others.
    pub fn describe_others(&self, varied: &[usize]) -> Option<String> {
        let others = (0..self.predictors.len()).filter(|index| !varied.contains(index));
        Some(self.describe(others)).filter(|text| !text.is_empty())
    }
}
