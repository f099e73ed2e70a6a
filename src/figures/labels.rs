//! Titles and axes that many figures share.

use crate::error::Result;
use crate::model::Fit;
use crate::report::figure::{Axis, Scale};
use crate::table::{Kind, Vector};
use crate::words::{grouped, percent};

/// More would each be too small to read.
pub const MOST_PANELS: usize = 24;
/// More names would not fit along an axis.
pub const MOST_CATEGORIES: usize = 60;

pub const TOO_NARROW: &str = "The intervals are too narrow: the same data chose the terms.";

pub fn title_of(fit: &Fit) -> String {
    format!("{}: {}", fit.title(), fit.formula().text)
}

/// For a model that has no name.
pub fn call_of(fit: &Fit) -> String {
    fit.procedure().call(&fit.formula().text)
}

/// For numbers or dates.
pub fn axis_of(label: &str, values: &Vector) -> Axis {
    match values.kind {
        Kind::Date => Axis::new(label, Scale::Dates),
        _ => Axis::new(label, Scale::Linear),
    }
}

pub fn category_axis<S: Into<String>>(label: &str, names: impl IntoIterator<Item = S>) -> Axis {
    let names = names.into_iter().map(Into::into).collect();
    Axis::new(label, Scale::Categories(names))
}

/// "95% confidence band".
pub fn confidence_band(level: f64) -> String {
    format!("{} confidence band", percent(level))
}

/// For groups that are too many for a colour each.
pub fn strands_note(label: &str, count: usize) -> String {
    format!(
        "A line for each of the {} values of {label}.",
        grouped(count)
    )
}

/// What the size of a point means, where the model's rows do not count alike.
pub fn weights_note(fit: &Fit) -> Option<String> {
    let sample = fit.sample().ok()?;
    let measure = match (&sample.precisions, sample.frequencies()) {
        (None, None) => return None,
        (None, Some(_)) => "frequency",
        (Some(_), None) if sample.weighting.is_none() => "trials",
        (Some(_), _) => "weight in the fit",
    };
    Some(format!("A point's area goes with its {measure}."))
}

pub fn require_few_panels(count: usize) -> Result<()> {
    if !(1..=MOST_PANELS).contains(&count) {
        refuse!("that would be {count} panels, and a figure holds from 1 to {MOST_PANELS}";
            "name the columns to show");
    }
    Ok(())
}
