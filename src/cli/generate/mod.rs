//! `rgs --generate`: the files that editors and shells need, made from the declarations.

mod grammars;
mod manual;
mod shells;
mod write;

pub use write::generate;
