//! Reports and values as terminal text, JSON, Markdown, HTML and LaTeX. The only user of
//! comfy-table.

mod abridged;
mod cells;
mod digits;
pub mod document;
pub mod errors;
pub mod figure;
mod grid;
pub mod html;
mod html_table;
pub mod json;
pub mod latex;
pub mod markdown;
pub mod maths;
pub mod output_area;
pub mod page;
mod priority;
pub mod prose;
mod screen;
mod short_labels;
pub mod terminal;
mod text;
mod values;

pub use digits::Digits;
pub use text::{harmless, one_line, truncated};
pub use values::{inline, report_of, report_of_all};
