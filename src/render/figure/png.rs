//! The SVG as pixels, with a font that is built in.

use super::svg;
use crate::error::{Error, Result};
use crate::report::figure::Figure;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};
use std::fmt::Display;

/// Sharp enough for a slide.
const MAGNIFICATION: f32 = 2.0;
/// CSS's semibold, which is nearer to bold than to regular.
const LIGHTEST_BOLD: u16 = 600;

const REGULAR: FontKey = FontKey(0);
const BOLD: FontKey = FontKey(1);

struct BuiltInFonts;

impl FontResolver for BuiltInFonts {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let is_bold = font.weight() >= LIGHTEST_BOLD;
        Some(if is_bold { BOLD } else { REGULAR })
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        let bytes = if key == BOLD {
            dejavu::sans::bold()
        } else {
            dejavu::sans::regular()
        };
        Some(FontData::new(bytes, 0))
    }
}

pub fn render(figure: &Figure) -> Result<Vec<u8>> {
    let resolvers = Resolvers {
        font: &BuiltInFonts,
        ..Resolvers::default()
    };
    let drawing = svg::render(figure);
    let tree = Tree::from_str(&drawing, &Options::default(), &resolvers).map_err(cannot_draw)?;
    let width = (tree.size().width() * MAGNIFICATION).ceil() as u32;
    let height = (tree.size().height() * MAGNIFICATION).ceil() as u32;
    let mut pixmap = Pixmap::new(width, height).ok_or_else(|| cannot_draw("it is too large"))?;
    let magnify = Transform::from_scale(MAGNIFICATION, MAGNIFICATION);
    resvg::render(&tree, magnify, &mut pixmap.as_mut());
    pixmap.encode_png().map_err(cannot_draw)
}

fn cannot_draw(cause: impl Display) -> Error {
    error!("the figure cannot be drawn: {cause}"; "try .svg")
}
