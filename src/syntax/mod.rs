//! Text to a syntax tree. The only user of pest.

mod ast;
mod brackets;
mod build;
mod chains;
mod diagnose;
mod grammar;
mod parse;
mod print;
pub mod tokens;

pub use ast::{Argument, BinaryOp, Expr, ExprKind, Statement, StatementKind, UnaryOp};
pub use parse::{parse, parse_expression};
pub use print::{name_as_typed, text_as_typed};
