//! The SVG as pixels, with a font that is built in.

use crate::error::Result;
use crate::report::figure::Figure;
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{Font, FontData, FontKey, FontResolver, Options, Resolvers, Tree};

/// Sharp enough for a slide.
const MAGNIFICATION: f32 = 2.0;

struct BuiltIn;

impl FontResolver for BuiltIn {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        Some(FontKey(u64::from(font.weight() >= 600)))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, key: FontKey) -> Option<FontData> {
        Some(FontData::new(
            if key.0 == 1 {
                dejavu::sans::bold()
            } else {
                dejavu::sans::regular()
            },
            0,
        ))
    }
}

pub fn render(figure: &Figure) -> Result<Vec<u8>> {
    let failed =
        |cause: &dyn std::fmt::Display| error!("the figure cannot be drawn: {cause}"; "try .svg");
    let tree = Tree::from_str(
        &super::svg::render(figure),
        &Options::default(),
        &Resolvers {
            font: &BuiltIn,
            ..Resolvers::default()
        },
    )
    .map_err(|cause| failed(&cause))?;
    let pixels = |length: f32| (length * MAGNIFICATION).ceil() as u32;
    let mut pixmap = Pixmap::new(pixels(tree.size().width()), pixels(tree.size().height()))
        .ok_or_else(|| failed(&"it is too large"))?;
    resvg::render(
        &tree,
        Transform::from_scale(MAGNIFICATION, MAGNIFICATION),
        &mut pixmap.as_mut(),
    );
    pixmap.encode_png().map_err(|cause| failed(&cause))
}
