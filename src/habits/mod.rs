//! What users of R, Python and Stata type, and the rgs statement for it. One table, `table.txt`,
//! serves the hints of errors, `help` and the manual's page.
//!
//! A *habit* is an entry of the table, and a *spelling* one of the others' ways to write it. From an
//! error to its hint:
//!
//! 1. `pieces` cuts the statement up, since it may not parse.
//! 2. `table` reads each spelling as a `pattern`, whose `placeholders` stand for the user's own text.
//! 3. `matching` finds a pattern's shape, and `search` keeps the matches that cannot be meant as rgs.
//! 4. `rewrite` replaces them one by one, each with its `template` filled in.
//! 5. `hint` says "that is" if nothing was lost on the way. Otherwise it gives an example, and
//!    `left_out` names the arguments that that lacks.

mod hint;
mod left_out;
mod matching;
mod names;
mod operands;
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
