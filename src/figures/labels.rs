//! Titles and axes that many figures share.

use crate::model::Fit;
use crate::report::figure::{Axis, Scale};
use crate::table::{Kind, Vector};

/// More would each be too small to read.
pub const MOST_PANELS: usize = 24;
/// More names would not fit along an axis.
pub const MOST_CATEGORIES: usize = 60;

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
