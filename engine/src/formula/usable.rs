//! Which new rows a recipe can be applied to.

use super::complete::{self, Undefined};
use super::recipe::Recipe;
use super::transforms::Levels;
use super::variable::Variable;
use crate::context::Context;
use crate::error::{Error, Result};
use crate::table::Rows;
use crate::words::{listed, quoted};
use serde::{Deserialize, Serialize};

/// What becomes of a row with a level that the recipe never saw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Unseen {
    Error,
    Missing,
}

impl Recipe {
    /// Which of some new rows can be predicted. With [`Unseen::Missing`], nothing about a row's
    /// values is an error.
    pub fn usable(&self, rows: &Rows, unseen: Unseen, context: &Context) -> Result<Vec<bool>> {
        let formula = &self.formula;
        let variables: Vec<&Variable> = formula.variables.iter().chain(&formula.offsets).collect();
        let undefined = match unseen {
            Unseen::Error => Undefined::Error,
            Unseen::Missing => Undefined::Unusable,
        };
        let (mut usable, _) = complete::scan(&variables, rows, undefined, context)?;
        for (index, variable) in formula.variables.iter().enumerate() {
            let Some(levels) = self.levels(index) else {
                continue;
            };
            let matcher = levels.matcher(&variable.node().attach(&rows.table)?, &rows.table)?;
            let found = matcher.levels_at(&rows.table, &rows.picks())?;
            for position in (0..rows.len()).filter(|&position| found[position].is_none()) {
                if usable[position] && unseen == Unseen::Error {
                    return Err(unseen_level_error(variable, levels, &rows.at([position]))?);
                }
                usable[position] = false;
            }
        }
        Ok(usable)
    }
}

fn unseen_level_error(variable: &Variable, levels: &Levels, row: &Rows) -> Result<Error> {
    let place = row.place(0);
    let name = &variable.typed;
    let level = quoted(&variable.node().per_row(row)?.label(0).unwrap_or_default());
    let known = listed(levels.names.iter().map(|name| quoted(name)));
    let error = error!("{place} has {name} = {level}, a level that the model never saw";
        "it knows {known}; unseen=missing gives such rows no prediction");
    Ok(error)
}
