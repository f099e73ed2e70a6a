//! The groups that a predictor divides the rows into.

use crate::formula::Levels;
use crate::model::{Fit, InputSummary};
use foldhash::HashMap;

pub struct Categories {
    /// As the predictor's summary holds them, in the order of the model's own coding.
    pub values: Vec<f64>,
    /// The position of the one that the others are measured from.
    pub baseline: usize,
}

impl Categories {
    /// `None` for a quantity. A column of zeros and ones is two groups.
    pub fn of(fit: &Fit, input: &InputSummary) -> Option<Self> {
        let values = match input {
            _ if input.is_categorical => input.values.values().to_vec(),
            _ if input.is_binary => vec![0.0, 1.0],
            _ => return None,
        };
        let mut categories = Self {
            values,
            baseline: 0,
        };
        if let Some(levels) = own_factor(fit, &input.name) {
            categories.follow(levels, input);
        }
        Some(categories)
    }

    /// All but the baseline.
    pub fn others(&self) -> impl Iterator<Item = f64> {
        let numbered = self.values.iter().enumerate();
        numbered.filter_map(|(position, &value)| (position != self.baseline).then_some(value))
    }

    /// Takes the order and the baseline of a factor, if its levels are these.
    fn follow(&mut self, levels: &Levels, input: &InputSummary) {
        let named = |&value: &f64| Some((input.values.spell(value)?, value));
        let by_name: HashMap<String, f64> = self.values.iter().filter_map(named).collect();
        let ordered = levels.names.iter().map(|name| by_name.get(name).copied());
        if let Some(ordered) = ordered.collect::<Option<Vec<f64>>>()
            && ordered.len() == self.values.len()
        {
            self.values = ordered;
            self.baseline = if levels.sum_to_zero {
                0
            } else {
                levels.baseline
            };
        }
    }
}

/// The levels of the first factor that is made of this column.
fn own_factor<'a>(fit: &'a Fit, column: &str) -> Option<&'a Levels> {
    let mut variables = fit.formula().variables.iter().enumerate();
    variables.find_map(|(index, variable)| {
        let levels = fit.recipe().levels(index)?;
        (variable.node().without_factor().column_name() == Some(column)).then_some(levels)
    })
}
