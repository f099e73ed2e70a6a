//! Made-up rows for asking a model "what if": every predictor at a typical value, and some set otherwise.

use crate::error::Result;
use crate::model::Model;
use crate::numeric::stats;
use crate::table::{Kind, Rows, Table, Vector};
use crate::words::{listed, trimmed};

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
    pub fn spell(&self, value: f64) -> String {
        if self.values.kind == Kind::Number {
            trimmed(value, 6)
        } else {
            self.values
                .spell(if self.values.kind == Kind::Date {
                    value.round()
                } else {
                    value
                })
                .unwrap_or_default()
        }
    }

    pub fn range(&self) -> (f64, f64) {
        stats::range(self.values.values())
    }

    /// The categories, in order.
    pub fn levels(&self) -> Vec<f64> {
        self.values.distinct()
    }
}

pub struct Typical {
    pub predictors: Vec<Predictor>,
}

impl Typical {
    pub fn of(model: &dyn Model) -> Result<Self> {
        let (recipe, rows) = (&model.training().recipe, &model.training().rows);
        let mut predictors = Vec::new();
        for column in recipe.formula.predictor_columns() {
            let (name, values) = (
                column.column_name().unwrap_or_default(),
                column.per_row(rows)?,
            );
            let mut factors = recipe
                .formula
                .variables
                .iter()
                .enumerate()
                .filter(|(index, _)| recipe.levels(*index).is_some());
            let is_categorical = values.is_categorical()
                || factors.any(|(_, variable)| variable.node().column_name() == Some(name));
            let commonest = || {
                values
                    .tally()
                    .into_iter()
                    .rev()
                    .max_by_key(|(_, count)| *count)
                    .map_or(f64::NAN, |(value, _)| value)
            };
            let typical = if is_categorical {
                commonest()
            } else {
                stats::median(&values.present())
            };
            predictors.push(Predictor {
                name: name.to_owned(),
                values,
                is_categorical,
                typical,
            });
        }
        Ok(Self { predictors })
    }

    /// Refuses a model whose terms depend on neighbouring rows, which made-up rows do not have.
    pub fn for_made_up_rows(model: &dyn Model) -> Result<Self> {
        match model
            .formula()
            .variables
            .iter()
            .find(|variable| variable.inputs.iter().any(|input| input.uses_order()))
        {
            Some(variable) => {
                refuse!("{} depends on the order of the rows, so it cannot be set freely", variable.typed;
                    "derive it as a column first, and fit on that")
            }
            None => Self::of(model),
        }
    }

    pub fn position(&self, name: &str) -> Result<usize> {
        let find = |same: &dyn Fn(&str) -> bool| {
            self.predictors
                .iter()
                .position(|predictor| same(&predictor.name))
        };
        find(&|own| own == name)
            .or_else(|| find(&|own| own.to_lowercase() == name.to_lowercase()))
            .ok_or_else(|| {
                let names: Vec<&String> = self
                    .predictors
                    .iter()
                    .map(|predictor| &predictor.name)
                    .collect();
                error!("the model does not use {name}").suggest(
                    name,
                    &names,
                    format!("it uses {}", listed(&names)),
                )
            })
    }

    /// `count` rows, with these predictors set to these values and the others typical.
    pub fn rows(&self, count: usize, settings: &[(usize, Vec<f64>)]) -> Result<Rows> {
        let column = |(index, predictor): (usize, &Predictor)| {
            let values = settings
                .iter()
                .rfind(|(own, _)| *own == index)
                .map_or(vec![predictor.typical], |(_, values)| values.clone());
            (predictor.name.clone(), predictor.values.with_values(values))
        };
        Ok(Rows::all(&Table::with_height(
            count,
            self.predictors.iter().enumerate().map(column),
        )?))
    }

    /// "Radio = 22.9 and Student = No".
    pub fn describe(&self, indices: impl IntoIterator<Item = usize>) -> String {
        listed(
            indices
                .into_iter()
                .map(|index| &self.predictors[index])
                .map(|own| format!("{} = {}", own.name, own.spell(own.typical))),
        )
    }
}
