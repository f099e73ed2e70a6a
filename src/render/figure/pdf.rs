//! The SVG as one page of vectors. Its text is outlines, so that no font need be embedded.

use super::image::{Image, outlined};
use crate::error::Result;
use crate::render::text::one_line;
use crate::report::figure::{Figure, PIXELS_PER_INCH, POINTS_PER_INCH};
use flate2::Compression;
use flate2::write::ZlibEncoder;
use pdf_writer::types::LineJoinStyle;
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, TextStr};
use resvg::tiny_skia::{self, PathSegment, Point, Transform};
use resvg::usvg::{Group, LineJoin, Node, Paint, Path, Stroke};
use std::io::Write;

/// The first version with transparency. pdflatex warns of any after 1.5.
const VERSION: (u8, u8) = (1, 4);
/// Coordinates are kept to a hundredth of a pixel, which no printer can show.
const STEPS_PER_PIXEL: f32 = 100.0;

pub fn render(figure: &Figure) -> Result<Image> {
    let (tree, warning) = outlined(figure)?;
    let scale = (POINTS_PER_INCH / PIXELS_PER_INCH) as f32;
    let width = scale * tree.size().width();
    let height = scale * tree.size().height();
    let mut painter = Painter {
        content: Content::new(),
        opacities: Vec::new(),
    };
    // A PDF's y grows upwards.
    let flip = [scale, 0.0, 0.0, -scale, 0.0, height];
    painter.content.transform(flip);
    painter.group(tree.root());
    let bytes = document(painter, Rect::new(0.0, 0.0, width, height), &figure.title)?;
    Ok(Image {
        bytes,
        width: tree.size().width(),
        warning,
    })
}

fn document(painter: Painter, paper: Rect, title: &str) -> Result<Vec<u8>> {
    let [catalog, pages, page_id, drawing, info] = [1, 2, 3, 4, 5].map(Ref::new);
    let mut pdf = Pdf::new();
    pdf.set_version(VERSION.0, VERSION.1);
    pdf.catalog(catalog).pages(pages);
    pdf.pages(pages).kids([page_id]).count(1);
    pdf.document_info(info).title(TextStr(&one_line(title)));

    let mut page = pdf.page(page_id);
    page.parent(pages).media_box(paper).contents(drawing);
    let mut resources = page.resources();
    let mut states = resources.ext_g_states();
    for (index, &[fill, stroke]) in painter.opacities.iter().enumerate() {
        let name = state_name(index);
        let mut state = states.insert(Name(name.as_bytes())).dict();
        state.pair(Name(b"ca"), fill).pair(Name(b"CA"), stroke);
    }
    states.finish();
    resources.finish();
    page.finish();

    let mut encoder = ZlibEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(&painter.content.finish())?;
    let compressed = encoder.finish()?;
    pdf.stream(drawing, &compressed).filter(Filter::FlateDecode);
    Ok(pdf.finish())
}

fn state_name(index: usize) -> String {
    format!("a{index}")
}

/// Draws what figures are made of: flat colours, and rectangles that clip.
struct Painter {
    content: Content,
    /// Of the fill and the stroke, for each graphics state.
    opacities: Vec<[f32; 2]>,
}

impl Painter {
    fn group(&mut self, group: &Group) {
        self.content.save_state();
        let Transform {
            sx,
            ky,
            kx,
            sy,
            tx,
            ty,
        } = group.transform();
        self.content.transform([sx, ky, kx, sy, tx, ty]);
        if let Some(window) = group.clip_path().and_then(|it| it.root().bounding_box()) {
            self.content
                .rect(window.x(), window.y(), window.width(), window.height())
                .clip_nonzero()
                .end_path();
        }
        for child in group.children() {
            match child {
                Node::Group(inner) => self.group(inner),
                Node::Text(text) => self.group(text.flattened()),
                Node::Path(path) => self.path(path),
                Node::Image(_) => {}
            }
        }
        self.content.restore_state();
    }

    fn path(&mut self, path: &Path) {
        self.content.save_state();
        let mut opacities = [1.0; 2];
        if let Some(fill) = path.fill() {
            let [red, green, blue] = channels(fill.paint());
            self.content.set_fill_rgb(red, green, blue);
            opacities[0] = fill.opacity().get();
        }
        if let Some(stroke) = path.stroke() {
            self.set_stroke(stroke);
            opacities[1] = stroke.opacity().get();
        }
        self.set_opacities(opacities);
        self.outline(path.data());
        match (path.fill(), path.stroke()) {
            (Some(_), Some(_)) => self.content.fill_nonzero_and_stroke(),
            (Some(_), None) => self.content.fill_nonzero(),
            (None, Some(_)) => self.content.stroke(),
            (None, None) => self.content.end_path(),
        };
        self.content.restore_state();
    }

    fn set_stroke(&mut self, stroke: &Stroke) {
        let [red, green, blue] = channels(stroke.paint());
        self.content.set_stroke_rgb(red, green, blue);
        self.content.set_line_width(stroke.width().get());
        if stroke.linejoin() == LineJoin::Round {
            self.content.set_line_join(LineJoinStyle::RoundJoin);
        }
        if let Some(dashes) = stroke.dasharray() {
            self.content.set_dash_pattern(dashes.iter().copied(), 0.0);
        }
    }

    fn set_opacities(&mut self, opacities: [f32; 2]) {
        let known = self.opacities.iter().position(|it| *it == opacities);
        let index = known.unwrap_or(self.opacities.len());
        if known.is_none() {
            self.opacities.push(opacities);
        }
        let name = state_name(index);
        self.content.set_parameters(Name(name.as_bytes()));
    }

    /// Measured from its first point, so that all markers are the same bytes, which compress well.
    fn outline(&mut self, path: &tiny_skia::Path) {
        let origin = path.points().first().copied().unwrap_or_default();
        let content = &mut self.content;
        content.transform([1.0, 0.0, 0.0, 1.0, rounded(origin.x), rounded(origin.y)]);
        let local = |point: Point| (rounded(point.x - origin.x), rounded(point.y - origin.y));
        let mut pen = origin;
        for segment in path.segments() {
            match segment {
                PathSegment::MoveTo(to) => {
                    content.move_to(local(to).0, local(to).1);
                    pen = to;
                }
                PathSegment::LineTo(to) => {
                    content.line_to(local(to).0, local(to).1);
                    pen = to;
                }
                PathSegment::CubicTo(first, second, to) => {
                    let [(x1, y1), (x2, y2), (x, y)] = [first, second, to].map(local);
                    content.cubic_to(x1, y1, x2, y2, x, y);
                    pen = to;
                }
                PathSegment::QuadTo(control, to) => {
                    let [first, second] = [pen, to].map(|end| cubic_control(end, control));
                    let [(x1, y1), (x2, y2), (x, y)] = [first, second, to].map(local);
                    content.cubic_to(x1, y1, x2, y2, x, y);
                    pen = to;
                }
                PathSegment::Close => {
                    content.close_path();
                }
            }
        }
    }
}

/// A PDF has no quadratic curves. A cubic's controls lie two thirds of the way to a quadratic's.
fn cubic_control(end: Point, control: Point) -> Point {
    Point::from_xy(
        (end.x + 2.0 * control.x) / 3.0,
        (end.y + 2.0 * control.y) / 3.0,
    )
}

fn rounded(coordinate: f32) -> f32 {
    (coordinate * STEPS_PER_PIXEL).round() / STEPS_PER_PIXEL
}

fn channels(paint: &Paint) -> [f32; 3] {
    let Paint::Color(colour) = paint else {
        return [0.0; 3];
    };
    [colour.red, colour.green, colour.blue].map(|channel| f32::from(channel) / 255.0)
}
