//! What each figure shows. Drawing it is left to `render`.

pub mod components;
pub mod distributions;
pub mod estimates;
pub mod fits;
pub mod relations;
pub mod residuals;
pub mod searches;
pub mod tree;

use crate::error::Result;
use crate::model::Model;
use crate::report::figure::{Axis, Figure, Scale};
use crate::table::groups::Groups;
use crate::table::{Kind, Vector};

/// A label and a value for each row.
pub type Series = (String, Vector);

pub const MOST_PANELS: usize = 24;
const MOST_GROUPS: usize = 12;
const MOST_CATEGORIES: usize = 60;

/// The figure that `plot m` gives.
pub fn of_model(model: &dyn Model) -> Result<Figure> {
    use crate::estimators::{chosen::Chosen, ols::OlsFit, penalised::PenalisedFit, tree::TreeFit};
    if let Some(search) = model
        .find::<Chosen>()
        .filter(|_| model.spec().estimator.name() == "tune")
    {
        return Ok(searches::trail(search));
    }
    match (
        model.find::<OlsFit>(),
        model.find::<PenalisedFit>(),
        model.find::<TreeFit>(),
    ) {
        (Some(fit), ..) => residuals::diagnostics(fit),
        (_, Some(fit), _) => estimates::path(fit),
        (.., Some(fit)) => Ok(tree::diagram(fit)),
        _ => residuals::actual_against_predicted(model),
    }
}

fn title_of(model: &dyn Model) -> String {
    format!("{}: {}", model.title(), model.formula().text)
}

fn axis_of((label, values): &Series) -> Axis {
    Axis::new(
        label,
        if values.kind == Kind::Date {
            Scale::Dates
        } else {
            Scale::Linear
        },
    )
}

/// Each group's name and rows, without the rows where the key is missing.
fn groups_of((label, key): &Series, most: usize) -> Result<Vec<(String, Vec<u32>)>> {
    let groups = Groups::new(std::slice::from_ref(key), key.len())?;
    if groups.count() > most {
        refuse!("{label} has {} values, and a figure can show {most}", groups.count();
            "merge them with lump({label}) or cut({label}, 4)");
    }
    Ok(groups
        .first_rows
        .iter()
        .zip(groups.members())
        .filter_map(|(&first, rows)| Some((key.label(first as usize)?, rows)))
        .collect())
}

/// The groups of `by`, named in full, or one nameless group of all rows.
fn groups_or_all(by: Option<&Series>, height: usize) -> Result<Vec<(String, Vec<u32>)>> {
    let Some(by) = by else {
        return Ok(vec![(String::new(), (0..height as u32).collect())]);
    };
    Ok(groups_of(by, MOST_GROUPS)?
        .into_iter()
        .map(|(name, rows)| (format!("{} = {name}", by.0), rows))
        .collect())
}

fn finite_at(values: &Vector, rows: &[u32]) -> Vec<f64> {
    rows.iter()
        .map(|&row| values.values()[row as usize])
        .filter(|value| value.is_finite())
        .collect()
}
