//! What the PNG and the PDF start from: the SVG, with its text turned into outlines.

use super::{fonts, svg};
use crate::error::{Error, Result};
use crate::report::figure::Figure;
use resvg::usvg::{Options, Resolvers, Tree};
use std::fmt::Display;

/// Enough to tell which script lacks a font.
const MOST_CHARACTERS_SHOWN: usize = 8;

pub struct Image {
    pub bytes: Vec<u8>,
    /// In the figure's own pixels. A PNG has more dots than that, so as to be sharp.
    pub width: f32,
    /// Says which characters could not be drawn, if any.
    pub warning: Option<String>,
}

/// The outlines, and the warning for the image.
pub fn outlined(figure: &Figure) -> Result<(Tree, Option<String>)> {
    let resolvers = Resolvers {
        font: &fonts::Resolver,
        ..Resolvers::default()
    };
    let drawing = svg::render(figure);
    let tree = Tree::from_str(&drawing, &Options::default(), &resolvers).map_err(cannot_draw)?;
    Ok((tree, warning(&fonts::lacking(&drawing))))
}

fn warning(lacking: &[char]) -> Option<String> {
    let first = u32::from(*lacking.first()?);
    let shown: String = lacking.iter().take(MOST_CHARACTERS_SHOWN).collect();
    Some(format!(
        "no font on this computer has {shown} (from U+{first:04X}), so boxes stand in; install \
         one that does, such as Noto, or write .svg, which uses its reader's fonts"
    ))
}

pub fn cannot_draw(cause: impl Display) -> Error {
    error!("the figure cannot be drawn: {cause}"; "try .svg")
}
