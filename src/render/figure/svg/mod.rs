//! A figure as SVG. It uses no ids, so several can share a page.
//!
//! Everything is laid out at one size of font, in units that are then called pixels. A larger font
//! is a smaller sheet, magnified.

mod arrangement;
mod axes;
mod boxes;
mod cover;
mod density;
mod grid;
mod heat;
mod labels;
mod layout;
mod legend;
mod marks;
mod page;
mod panel;
mod plot;
mod shapes;
mod text;

use super::fonts::BUNDLED_FAMILY;
use super::scene::Scene;
use crate::render::text::escape_xml;
use crate::report::figure::Figure;
use page::Page;

pub fn render(figure: &Figure) -> String {
    let scene = Scene::of(figure);
    let page = Page::of(&scene);
    opening(&figure.title, &page) + &page.layout(&scene).draw() + "</svg>\n"
}

/// Whether the size and the font that were asked for leave enough for the plots to be read.
pub fn is_legible(figure: &Figure) -> bool {
    let scene = Scene::of(figure);
    Page::of(&scene).is_legible(&scene)
}

/// The root's tag, the title for screen readers, and the background.
fn opening(title: &str, page: &Page) -> String {
    let title = escape_xml(title);
    let hundredths = |length: f64| (100.0 * length).round() / 100.0;
    let [width, height] = [page.size.width, page.size.height].map(hundredths);
    let [right, bottom] = [page.sheet().width, page.sheet().height].map(hundredths);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {right} {bottom}\" role=\"img\" \
         font-family=\"{BUNDLED_FAMILY}, Verdana, sans-serif\">\n\
         <title>{title}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
    )
}
