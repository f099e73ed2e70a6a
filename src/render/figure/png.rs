//! The SVG as pixels.

use super::image::{Image, cannot_draw, outlined};
use crate::context::require_memory;
use crate::error::Result;
use crate::report::figure::{Figure, Length, PIXELS_PER_INCH, Style};
use resvg::tiny_skia::{Pixmap, Transform};

/// Sharp enough for a slide.
const USUAL_MAGNIFICATION: f64 = 2.0;
/// What journals ask for.
const PRINTED_DOTS_PER_INCH: f64 = 300.0;
/// A larger image is magnified less, as it would be slow to write and to open.
const MOST_MAGNIFIED_PIXELS: f64 = 25e6;
const INCHES_PER_METRE: f64 = 1.0 / 0.0254;
/// The signature and the header's chunk, which must come first.
const HEADER_BYTES: usize = 33;

pub fn render(figure: &Figure) -> Result<Image> {
    let (tree, warning) = outlined(figure)?;
    let size = tree.size();
    let magnification = magnification(&figure.style, f64::from(size.width() * size.height()));
    let width = (f64::from(size.width()) * magnification).round();
    let height = (f64::from(size.height()) * magnification).round();
    // Encoding takes a second copy, so a pixel costs as much as a number.
    require_memory(width * height, "the image")?;
    let pixmap = Pixmap::new(width as u32, height as u32);
    let mut pixmap = pixmap.ok_or_else(|| cannot_draw("it is too large"))?;
    let magnify = Transform::from_scale(width as f32 / size.width(), height as f32 / size.height());
    resvg::render(&tree, magnify, &mut pixmap.as_mut());
    let mut bytes = pixmap.encode_png().map_err(cannot_draw)?;
    let resolution = resolution_chunk(magnification * PIXELS_PER_INCH);
    bytes.splice(HEADER_BYTES..HEADER_BYTES, resolution);
    Ok(Image {
        bytes,
        width: size.width(),
        warning,
    })
}

fn magnification(style: &Style, area: f64) -> f64 {
    let wanted = match (style.width, style.height) {
        (Some(Length::Pixels(_)), _) | (_, Some(Length::Pixels(_))) => return 1.0,
        (None, None) => USUAL_MAGNIFICATION,
        _ => PRINTED_DOTS_PER_INCH / PIXELS_PER_INCH,
    };
    wanted.min((MOST_MAGNIFIED_PIXELS / area).sqrt())
}

/// Tells a word processor how large the image is on paper.
fn resolution_chunk(dots_per_inch: f64) -> Vec<u8> {
    const IN_METRES: &[u8] = &[1];
    let dots = ((dots_per_inch * INCHES_PER_METRE).round() as u32).to_be_bytes();
    let data = [&dots, &dots, IN_METRES].concat();
    let length = (data.len() as u32).to_be_bytes();
    let body = [b"pHYs", data.as_slice()].concat();
    [
        &length,
        body.as_slice(),
        &crc32fast::hash(&body).to_be_bytes(),
    ]
    .concat()
}
