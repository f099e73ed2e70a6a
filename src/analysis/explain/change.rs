//! What differs between the two cases that a sentence compares, and where they stand.

use crate::words::num;

#[derive(Clone, PartialEq)]
pub enum Change {
    /// A step of this size in a quantity or a date.
    Step {
        name: String,
        size: f64,
        is_date: bool,
    },
    /// A rise of 10% in the named quantity.
    TenPercent(String),
    /// One value of a quantity rather than another.
    Values {
        name: String,
        to: String,
        from: String,
    },
    /// One group against the baseline: "smoke = 1" and "smoke = 0".
    Groups { group: String, baseline: String },
}

impl Change {
    /// "when bedrooms is 1 higher", or "rows with smoke = 1".
    pub fn opening(&self) -> String {
        match self {
            Self::Step {
                name,
                size,
                is_date: false,
            } => format!("when {name} is {} higher", num(*size)),
            Self::Step { name, size, .. } => format!("when {name} is {} day later", num(*size)),
            Self::TenPercent(name) => format!("when {name} is 10% higher"),
            Self::Values { name, to, from } => format!("when {name} is {to} rather than {from}"),
            Self::Groups { group, .. } => format!("rows with {group}"),
        }
    }
}

/// A value on which an effect depends: "year = 73".
pub enum Setting {
    /// Of another quantity.
    At(String),
    /// Of the predictor itself, whose curve has this slope only there.
    Near(String),
    Group(String),
}

impl Setting {
    pub fn words(&self) -> String {
        match self {
            Self::At(value) => format!("at {value}"),
            Self::Near(value) => format!("near {value}"),
            Self::Group(value) => format!("for {value}"),
        }
    }
}
