//! What `kind=` can ask for.

use crate::error::Result;
use crate::session::Call;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlotKind {
    Auto,
    Histogram,
    Density,
    Boxes,
    Line,
    Fit,
    Surface,
    Coefficients,
    Penalty,
    Steps,
    Roc,
    Event,
}

const MEANINGS: [(&str, PlotKind); 12] = [
    ("auto", PlotKind::Auto),
    ("hist", PlotKind::Histogram),
    ("density", PlotKind::Density),
    ("box", PlotKind::Boxes),
    ("line", PlotKind::Line),
    ("fit", PlotKind::Fit),
    ("surface", PlotKind::Surface),
    ("coef", PlotKind::Coefficients),
    ("penalty", PlotKind::Penalty),
    ("steps", PlotKind::Steps),
    ("roc", PlotKind::Roc),
    ("event", PlotKind::Event),
];

impl PlotKind {
    pub fn of(call: &Call) -> Result<Self> {
        call.choose("kind", &MEANINGS)
    }

    pub fn is_for_models(self) -> bool {
        match self {
            Self::Fit
            | Self::Surface
            | Self::Coefficients
            | Self::Penalty
            | Self::Steps
            | Self::Roc
            | Self::Event => true,
            Self::Auto | Self::Histogram | Self::Density | Self::Boxes | Self::Line => false,
        }
    }
}

/// As it is typed.
impl fmt::Display for PlotKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let found = MEANINGS.iter().find(|(_, kind)| kind == self);
        f.write_str(found.map_or("", |(word, _)| word))
    }
}
