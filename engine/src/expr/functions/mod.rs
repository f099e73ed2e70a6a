//! The functions of expressions. Each is declared once, with the role that decides how formulas
//! treat it.

mod categories;
mod choices;
mod date_reading;
mod dates;
mod declaration;
mod distributions;
mod factor;
mod gaps;
mod maths;
mod observations;
mod ranks;
mod reading;
mod rows;
mod sequences;
mod summaries;
mod text;
mod tracing;
mod writing;

pub use date_reading::COMPARED_DATE;
pub use declaration::{Digested, Function, Inputs, Nature, Role};
pub use factor::{FACTOR, LABELS, LEVELS};
pub use gaps::Gaps;
pub(super) use rows::indexed_frequencies;
pub use rows::{INDEX, index};
pub use sequences::UNIT;
pub(super) use tracing::{ANY_MISSING, DECIDED};

use super::signature::{Signature, Takes, required, signature};

/// Resolved when names are bound, so it has no role.
pub static QUOTE: Signature = signature(
    "Q",
    "The column with this name, as in patsy. The name may be in a variable.",
    "load credit\nfor name in [\"Age\", \"Rating\"] { print name, ols(Balance ~ Q(name)).r2 }",
    &[required("name", Takes::Value, "the column's name, as text")],
);

pub static SECTIONS: [(&str, &[Function]); 8] = [
    ("Arithmetic", maths::FUNCTIONS),
    ("Summaries", summaries::FUNCTIONS),
    ("Choices and missing values", choices::FUNCTIONS),
    ("The order of rows", sequences::FUNCTIONS),
    ("Text", text::FUNCTIONS),
    ("Categories", categories::FUNCTIONS),
    ("Dates", dates::FUNCTIONS),
    ("Distributions", distributions::FUNCTIONS),
];

pub fn all() -> impl Iterator<Item = &'static Function> {
    SECTIONS.iter().flat_map(|(_, functions)| *functions)
}

/// numpy's spellings, such as `np.log`, are the same functions.
pub fn find(name: &str) -> Option<&'static Function> {
    let mut prefixes = ["np.", "numpy."].iter();
    let name = match prefixes.find_map(|prefix| name.strip_prefix(prefix)) {
        Some("minimum") => "pmin",
        Some("maximum") => "pmax",
        // It divides by n, and `var` by n − 1.
        Some("var") => return None,
        Some(bare) => bare,
        None => name,
    };
    all().find(|function| function.signature.name == name)
}
