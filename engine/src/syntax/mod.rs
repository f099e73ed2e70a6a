//! Text to a syntax tree. The only user of pest.

mod ast;
mod bars;
mod brackets;
mod build;
mod cells;
mod chains;
mod crossing;
mod diagnose;
mod exercise;
mod grammar;
mod parse;
mod print;
mod quoting;
mod recover;
mod statement;
pub mod tokens;

pub use ast::{
    Argument, BinaryOp, Definition, Exercise, Expr, ExprKind, Parameter, Solution, Statement,
    StatementKind, UnaryOp, Wording,
};
pub use cells::hint_at_shell;
pub use crossing::crossing_length;
pub use parse::{parse, parse_expression};
pub use print::{name_as_typed, text_as_typed};
pub use quoting::require_intact_path;
pub use recover::{TRAILING_SYMBOLS, recover};
