//! What `kind=` can ask for.

use crate::error::Result;
use crate::expr::signature::{Param, choice};
use crate::figures::Diagnostic;
use crate::session::Call;
use std::fmt;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PlotKind {
    Auto,
    Histogram,
    Density,
    Boxes,
    Line,
    Bars,
    Fit,
    Effect,
    Surface,
    Diagnostic(Diagnostic),
    Coefficients,
    Penalty,
    Steps,
    Roc,
    Event,
}

const MEANINGS: [(&str, PlotKind); 18] = [
    ("auto", PlotKind::Auto),
    ("hist", PlotKind::Histogram),
    ("density", PlotKind::Density),
    ("box", PlotKind::Boxes),
    ("line", PlotKind::Line),
    ("bar", PlotKind::Bars),
    ("fit", PlotKind::Fit),
    ("effect", PlotKind::Effect),
    ("surface", PlotKind::Surface),
    ("residuals", PlotKind::Diagnostic(Diagnostic::Residuals)),
    ("qq", PlotKind::Diagnostic(Diagnostic::NormalQuantiles)),
    ("scale", PlotKind::Diagnostic(Diagnostic::ScaleLocation)),
    ("leverage", PlotKind::Diagnostic(Diagnostic::Leverage)),
    ("coef", PlotKind::Coefficients),
    ("penalty", PlotKind::Penalty),
    ("steps", PlotKind::Steps),
    ("roc", PlotKind::Roc),
    ("event", PlotKind::Event),
];

const WORDS: [&str; MEANINGS.len()] = {
    let mut words = [""; MEANINGS.len()];
    let mut index = 0;
    while index < words.len() {
        words[index] = MEANINGS[index].0;
        index += 1;
    }
    words
};

pub const KIND: Param = choice(
    "kind",
    &WORDS,
    "hist, density, box, line and bar are for data, and the rest for models",
);

impl PlotKind {
    /// `view=` asks for a surface.
    pub fn of(call: &Call) -> Result<Self> {
        match call.choose("kind", &MEANINGS)? {
            Self::Auto | Self::Surface if call.has("view") => Ok(Self::Surface),
            kind => {
                call.forbid(&["view"], &format!("with kind={kind}"))?;
                Ok(kind)
            }
        }
    }

    pub fn is_for_models(self) -> bool {
        !matches!(
            self,
            Self::Auto | Self::Histogram | Self::Density | Self::Boxes | Self::Line | Self::Bars
        )
    }
}

/// As it is typed.
impl fmt::Display for PlotKind {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let found = MEANINGS.iter().find(|(_, kind)| kind == self);
        f.write_str(found.map_or("", |(word, _)| word))
    }
}
