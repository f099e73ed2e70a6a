//! Functions that make sense only as a formula's term, because they give several columns or none.

mod basis;
mod declaration;
pub mod factor;
mod offset;
mod poly;
mod spline;

pub use basis::{Basis, Memory, PolyOptions, Transform};
pub use declaration::{Shape, TermFunction};
pub use factor::{Levels, Matcher};
pub use poly::Poly;

pub static TERM_FUNCTIONS: [TermFunction; 6] = [
    factor::C,
    factor::FACTOR,
    poly::POLY,
    spline::BS,
    spline::NS,
    offset::OFFSET,
];

pub fn find(name: &str) -> Option<&'static TermFunction> {
    TERM_FUNCTIONS
        .iter()
        .find(|function| function.signature.name == name)
}
