//! What the tests of the instruments found.

use crate::model::{MOST_UNEXAMINED, NotEstimable, Quantity, Wald};

/// Under robust errors each candidate value costs the cube of their number, and with more the test
/// may not hold its level.
pub const MOST_INVERTED_INSTRUMENTS: usize = MOST_UNEXAMINED;

/// An F test, or a chi-square test if it has no `df_resid`.
#[derive(Clone, Copy)]
pub struct Test {
    pub statistic: f64,
    pub df: f64,
    pub df_resid: f64,
    pub p: f64,
    pub obstacle: Option<NotEstimable>,
}

impl Test {
    pub fn missing(df: usize) -> Self {
        Self {
            statistic: f64::NAN,
            df: df as f64,
            df_resid: f64::NAN,
            p: f64::NAN,
            obstacle: None,
        }
    }
}

impl From<Wald> for Test {
    fn from(wald: Wald) -> Self {
        Self {
            statistic: wald.f,
            df: wald.df,
            df_resid: wald.df_denominator,
            p: wald.p,
            obstacle: wald.obstacle,
        }
    }
}

/// What the instruments do for one instrumented column.
pub struct Strength {
    pub slot: usize,
    /// Each instrument's slot and coefficient.
    pub coefficients: Vec<(usize, Quantity)>,
    pub test: Test,
    pub effective_f: f64,
}

pub struct Diagnostics {
    pub strengths: Vec<Strength>,
    pub wu_hausman: Test,
    /// Sargan's under classic errors, and else Hansen's J.
    pub agreement: Test,
    /// Only where one column is instrumented.
    pub anderson_rubin: Option<Vec<[f64; 2]>>,
}

impl Diagnostics {
    /// Missing if any is.
    pub fn least_effective_f(&self) -> f64 {
        let figures = self.strengths.iter().map(|strength| strength.effective_f);
        let least = figures.reduce(|a, b| if a < b || a.is_nan() { a } else { b });
        least.unwrap_or(f64::NAN)
    }
}
