//! A script's Markdown prose, for a page and for a terminal.

mod html;
mod markdown;
mod numbers;
mod passage;
mod terminal;

pub use html::to_html;
pub use markdown::to_markdown;
pub use numbers::Figures;
pub use passage::{Piece, Prose, parser};
pub use terminal::to_report;
