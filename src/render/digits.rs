//! How many significant digits are shown.

/// Significant digits, where the user has set them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Digits(pub Option<usize>);

impl Digits {
    /// Enough to compare estimates by, and few enough for a summary to fit a screen.
    pub const USUAL_IN_TABLES: usize = 4;
    /// As in R.
    pub const USUAL_ALONE: usize = 7;

    pub fn in_tables(self) -> usize {
        self.0.unwrap_or(Self::USUAL_IN_TABLES)
    }

    pub fn alone(self) -> usize {
        self.0.unwrap_or(Self::USUAL_ALONE)
    }
}
