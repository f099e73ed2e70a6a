//! A figure as SVG. It uses no ids, so several can share a page.

mod arrangement;
mod heat;
mod labels;
mod legend;
mod marks;
mod panel;
mod shapes;
mod text;

use crate::render::text::escape_xml;
use crate::report::figure::Figure;
use arrangement::Arrangement;
use legend::Legend;
use panel::Slot;
use text::{Anchor, LABEL, TextStyle, characters_in, text};

const TITLE: TextStyle = LABEL.sized(17.0).anchored(Anchor::Start).bold();
const TITLE_LINE_HEIGHT: f64 = 24.0;
/// A long formula would otherwise push the panels off the page.
const MOST_TITLE_LINES: usize = 3;
const TITLE_MARGIN: f64 = 14.0;

pub fn render(figure: &Figure) -> String {
    let arrangement = Arrangement::of(figure);
    let title_lines = title_lines(&figure.title, arrangement.width());
    let top = TITLE_MARGIN + TITLE_LINE_HEIGHT * title_lines.len() as f64;

    let mut svg = opening(&figure.title, arrangement.width(), arrangement.bottom(top));
    for (index, line) in title_lines.iter().enumerate() {
        let y = 22.0 + TITLE_LINE_HEIGHT * index as f64;
        svg += &text(line, TITLE_MARGIN, y, TITLE);
    }

    let panels = figure.panels.iter();
    let legends = panels.map(|panel| Legend::new(panel, arrangement.panel_width()));
    let legend_lines = legends.map(|legend| legend.line_count()).max().unwrap_or(0);
    for (index, panel) in figure.panels.iter().enumerate() {
        let slot = Slot {
            area: arrangement.area(index, top),
            legend_lines,
            is_in_matrix: figure.matrix.is_some(),
        };
        svg += &panel::draw(panel, slot);
    }
    svg + "</svg>\n"
}

fn title_lines(title: &str, width: f64) -> Vec<String> {
    // Bold letters are as wide as plain ones two sizes larger, and the margins take three.
    let characters = characters_in(width, TITLE.size + 2.0) - 3;
    let lines = textwrap::wrap(title, characters).into_iter();
    lines.take(MOST_TITLE_LINES).map(String::from).collect()
}

/// The root's tag, the title for screen readers, and the background.
fn opening(title: &str, width: f64, height: f64) -> String {
    let title = escape_xml(title);
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" \
         viewBox=\"0 0 {width:.0} {height:.0}\" role=\"img\" \
         font-family=\"DejaVu Sans, Verdana, sans-serif\">\n\
         <title>{title}</title>\n\
         <rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n"
    )
}
