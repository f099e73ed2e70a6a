//! The commands, one file per section. An entry binds its arguments and calls the layers above.

// What the sections share.
mod columns_asked;
mod convert;
mod declare;
mod export;
mod fitting;
mod params;
mod receipts;
mod roles;

// The sections, and the commands that are long enough for a file of their own.
mod checking;
mod choosing;
mod combining;
mod comparing;
mod ends;
mod ensembles;
mod estimators;
mod exercises;
mod files;
mod generalised;
mod grouped_verbs;
mod grouping;
mod help;
mod instruments;
mod least_squares;
mod lists;
mod meaning;
mod mixed;
mod plots;
mod quantile;
mod questions;
mod resampling;
mod reshaping;
mod sample;
mod scanned_verbs;
mod scanned_views;
mod select;
mod session;
mod shrinking;
mod smooth;
mod testing;
mod topics;
mod tune;
mod undo;
mod verbs;
mod views;

pub use topics::TOPICS;

use crate::session::Section;

pub static SECTIONS: [Section; 16] = [
    ("Files", files::COMMANDS),
    ("Changing a table", verbs::COMMANDS),
    ("Looking at a table", views::COMMANDS),
    ("Reshaping and choosing columns", reshaping::COMMANDS),
    ("Lists and simulation", lists::COMMANDS),
    ("Least squares", least_squares::COMMANDS),
    ("Questions to a model", questions::COMMANDS),
    ("What a model means", meaning::COMMANDS),
    ("Choosing a model", choosing::COMMANDS),
    ("Shrinking", shrinking::COMMANDS),
    ("Outcomes, counts and amounts", generalised::COMMANDS),
    ("Forests and boosting", ensembles::COMMANDS),
    ("Other estimators", estimators::COMMANDS),
    ("Figures", plots::COMMANDS),
    ("Exercises", exercises::COMMANDS),
    ("Session", session::COMMANDS),
];

/// The text of `docs/reference.md`.
pub fn reference() -> String {
    help::reference(&SECTIONS)
}
