//! Formulas and recipes in a model file.

mod formula;
mod grouping;
mod recipe;
mod variable;

pub use formula::StoredFormula;
pub use grouping::StoredGroupLevels;
pub use recipe::StoredRecipe;
pub use variable::StoredVariable;
