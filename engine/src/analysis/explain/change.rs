//! What differs between the two cases that a sentence compares, and where they stand.

use crate::words::num;

#[derive(Clone, PartialEq)]
pub enum Change {
    /// A step in a quantity or a date.
    Step(Step),
    /// The slope of a curve, told for a step along which it would not hold.
    Rate(Step),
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
    /// Two changes together, beyond what each does alone.
    Both(Box<[Change; 2]>),
}

#[derive(Clone, PartialEq)]
pub struct Step {
    pub name: String,
    pub size: f64,
    pub is_date: bool,
}

impl Step {
    /// "per unit of wt".
    pub fn per(&self) -> String {
        let Self { name, size, .. } = self;
        match (self.is_date, *size == 1.0) {
            (false, true) => format!("per unit of {name}"),
            (false, false) => format!("per {} of {name}", num(*size)),
            (true, true) => format!("per day of {name}"),
            (true, false) => format!("per {} day of {name}", num(*size)),
        }
    }
}

impl Change {
    /// "smoke = 1 (not smoke = 0)".
    fn as_condition(&self) -> String {
        match self {
            Self::Groups { group, baseline } => format!("{group} (not {baseline})"),
            other => other.opening().replacen("when ", "", 1),
        }
    }

    /// "when bedrooms is 1 higher", or "rows with smoke = 1".
    pub fn opening(&self) -> String {
        match self {
            Self::Step(step) | Self::Rate(step) => {
                let further = if step.is_date { "day later" } else { "higher" };
                format!("when {} is {} {further}", step.name, num(step.size))
            }
            Self::TenPercent(name) => format!("when {name} is 10% higher"),
            Self::Values { name, to, from } => format!("when {name} is {to} rather than {from}"),
            Self::Groups { group, .. } => format!("rows with {group}"),
            Self::Both(changes) => {
                let [first, second] = [0, 1].map(|at| changes[at].as_condition());
                format!("when {first} and {second}, beyond what each does alone")
            }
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
