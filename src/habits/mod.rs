//! What users of R, Python and Stata type, and the rgs statement for it. One table, `table.txt`,
//! serves the hints of errors, `help` and the manual's page.

mod hint;
mod matching;
mod names;
mod page;
mod pattern;
mod pieces;
mod placeholders;
mod rewrite;
mod search;
mod table;
mod template;

pub use hint::{Failure, hint, statement_for};
pub use names::{Holds, Names};
pub use page::{help_page, manual_tables};
pub use table::{Habit, Spelling, System, habits, is_known};
