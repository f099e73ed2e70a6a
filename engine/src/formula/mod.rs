//! From a formula to a design matrix, in stages named by what is known at each: a [`Formula`] knows
//! its names, a [`Recipe`] has learnt from rows, and a [`Design`] fills blocks of rows.

mod algebra;
mod bars;
mod bind;
mod bind_parts;
mod bound;
mod coding;
mod column_uses;
mod complete;
mod design;
mod dropped;
mod encoder;
mod excerpt;
mod grouping;
mod margins;
mod parts;
mod ranks;
mod recipe;
mod response;
mod slope;
mod slot_parts;
mod smooths;
pub mod stored;
mod terms;
pub mod transforms;
mod usable;
mod variable;

pub use bound::{Formula, Instruments, Parts, RandomTerm};
pub use coding::Coding;
pub use design::Design;
pub use dropped::Dropped;
pub use encoder::Encoder;
pub use grouping::{GroupLevels, Grouped, Grouping};
pub use margins::Margins;
pub use margins::is_constant_within;
pub use recipe::Recipe;
pub use response::Inverse;
pub use slope::{Slope, Varied};
pub use slot_parts::SlotPart;
pub use smooths::SmoothCurve;
pub use terms::Term;
pub use transforms::{Levels, Memory, Shape};
pub use usable::Unseen;
pub use variable::Variable;
