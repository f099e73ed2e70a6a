//! A coefficient's figures, as fields and as cells.

use super::terms::Estimate;
use crate::model::ALIAS_MARK;
use crate::report::Cell;

/// An estimate on the scale that is shown.
#[derive(Clone, Copy)]
pub struct Figures {
    pub value: f64,
    se: f64,
    p: f64,
    lower: f64,
    upper: f64,
    depends_on_aliased: bool,
}

/// The end of a column's name, and its figure.
pub type Field = (&'static str, fn(Figures) -> f64);

pub const ERROR_FIELDS: [Field; 2] = [("_se", |it| it.se), ("_p", |it| it.p)];
pub const INTERVAL_FIELDS: [Field; 2] = [("_lower", |it| it.lower), ("_upper", |it| it.upper)];

impl Figures {
    pub fn of(estimate: Estimate) -> Self {
        Self {
            value: estimate.quantity.estimate,
            se: estimate.quantity.se,
            p: estimate.quantity.p(),
            lower: estimate.lower,
            upper: estimate.upper,
            depends_on_aliased: estimate.depends_on_aliased,
        }
    }

    /// The standard error is by the delta method. The test and the interval are those of the
    /// coefficient, whose distribution is the nearer to normal.
    pub fn exponentiated(self) -> Self {
        Self {
            value: self.value.exp(),
            se: self.value.exp() * self.se,
            lower: self.lower.exp(),
            upper: self.upper.exp(),
            ..self
        }
    }

    pub fn value_cell(self, is_ratio: bool) -> Cell {
        let stars = match self.p {
            ..0.001 => "***",
            ..0.01 => "**",
            ..0.05 => "*",
            _ => "",
        };
        let number = match Cell::decimals_to_resolve(self.lower, self.upper) {
            Some(decimals) if is_ratio => Cell::Fixed(self.value, decimals),
            _ => Cell::Number(self.value),
        };
        let mut cell = number.marked(stars);
        if self.depends_on_aliased {
            cell = cell.marked(ALIAS_MARK);
        }
        cell
    }

    pub fn uncertainty_cell(self, is_interval: bool) -> Option<Cell> {
        if self.se.is_nan() {
            None
        } else if is_interval {
            Some(Cell::Interval(self.lower, self.upper))
        } else {
            Some(Cell::Wrapped("(", Box::new(Cell::Number(self.se)), ")"))
        }
    }
}
