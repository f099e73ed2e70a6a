//! A figure with its ranges and colours settled, which takes one pass over the data, however many
//! layouts are then tried.

use super::frame::Frame;
use super::palette::Palette;
use crate::report::figure::Figure;

pub struct Scene<'a> {
    pub figure: &'a Figure,
    /// One for each panel.
    pub frames: Vec<Frame>,
    pub palette: Palette,
    pub parts: Vec<Scene<'a>>,
}

impl<'a> Scene<'a> {
    pub fn of(figure: &'a Figure) -> Self {
        Self {
            figure,
            frames: Frame::all(figure),
            palette: Palette::of(figure),
            parts: figure.parts.iter().map(Self::of).collect(),
        }
    }
}
