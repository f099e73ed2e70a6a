//! A figure on its sheet: the title, the notes, a common legend, and the panels or parts between.

use super::arrangement::{columns, tracks};
use super::grid;
use super::legend::Legend;
use super::panel::PanelLayout;
use super::shapes::{ENOUGH_ROOM, Rect, Size};
use super::text::{Anchor, LABEL, Paragraph, TICK, TextStyle};
use crate::render::figure::captions::common_legend;
use crate::render::figure::scene::Scene;
use crate::report::figure::{LegendPlace, PIXELS_PER_INCH, POINTS_PER_INCH, Point, Style};

const TITLE: TextStyle = LABEL.sized(17.0).anchored(Anchor::Start).bold();
const TITLE_OF_PART: TextStyle = TITLE.sized(15.0);
const NOTE: TextStyle = TICK.sized(12.5).anchored(Anchor::Start);
/// A long formula would otherwise push the panels off the page.
const MOST_TITLE_LINES: usize = 3;
/// Beside the title and the notes, and above and below them.
const SIDE_MARGIN: f64 = 12.0;
const GAP: f64 = 6.0;

/// The magnification that gives the font that was asked for.
pub fn zoom_of(style: &Style) -> Option<f64> {
    Some(style.font_size? * PIXELS_PER_INCH / POINTS_PER_INCH / LABEL.size)
}

#[derive(Clone, Copy)]
struct Sheet {
    size: Size,
    columns: usize,
    /// From its pixels to the reader's.
    zoom: f64,
    title: TextStyle,
    /// Left empty above and below the panels, to line them up with a neighbour's.
    padding: [f64; 2],
}

pub struct Layout<'a> {
    scene: &'a Scene<'a>,
    sheet: Sheet,
    title: Paragraph,
    notes: Paragraph,
    legend: Option<(Legend<'a>, Point)>,
    panels: Vec<PanelLayout<'a>>,
    parts: Vec<Part<'a>>,
}

struct Part<'a> {
    corner: Point,
    layout: Layout<'a>,
}

impl<'a> Layout<'a> {
    pub fn of_whole(scene: &'a Scene, size: Size, columns: usize, zoom: f64) -> Self {
        let sheet = Sheet {
            size,
            columns,
            zoom,
            title: TITLE,
            padding: [0.0; 2],
        };
        Self::new(scene, sheet)
    }

    fn new(scene: &'a Scene, sheet: Sheet) -> Self {
        let figure = scene.figure;
        let line = sheet.size.width - 2.0 * SIDE_MARGIN;
        let title = Paragraph::new(&figure.title, sheet.title, line, MOST_TITLE_LINES);
        let notes = Paragraph::new(&figure.notes.join("\n"), NOTE, line, usize::MAX);
        let top = title.height_with(2.0 * GAP) + sheet.padding[0];
        let height = sheet.size.height - top - notes.height_with(GAP) - sheet.padding[1];
        let mut area = Rect::at((0.0, top), Size::new(sheet.size.width, height));

        let place = figure.style.legend;
        let common =
            common_legend(figure).filter(|_| !matches!(place, Some(LegendPlace::Corner { .. })));
        let legend = common.and_then(|it| Legend::new(&it, place, Size::new(line, height)));
        let legend = legend.map(|legend| {
            let corner = take_side(&mut area, &legend);
            (legend, corner)
        });
        Self {
            scene,
            sheet,
            title,
            notes,
            legend,
            panels: grid::arrange(scene, area, sheet.columns),
            parts: parts(scene, area, sheet),
        }
    }

    /// The least of any panel.
    pub fn room(&self) -> Size {
        let panels = self.panels.iter().map(PanelLayout::room);
        let parts = self.parts.iter().map(|part| part.layout.room());
        panels.chain(parts).fold(ENOUGH_ROOM, Size::min)
    }

    /// From the top to the first plot, and from the last to the bottom, in the reader's pixels.
    fn around_plots(&self) -> Option<[f64; 2]> {
        let above = self.panels.first()?.plot.top;
        let below = self.sheet.size.height - self.panels.last()?.plot.bottom();
        Some([above, below].map(|length| length * self.sheet.zoom))
    }

    pub fn draw(&self) -> String {
        let mut svg = self.title.draw(SIDE_MARGIN, 1.5 * GAP);
        if let Some((legend, corner)) = &self.legend {
            svg += &legend.draw(*corner, &self.scene.palette);
        }
        for panel in &self.panels {
            svg += &panel.draw(&self.scene.palette);
        }
        for Part { corner, layout } in &self.parts {
            let (x, y) = corner;
            let zoom = layout.sheet.zoom / self.sheet.zoom;
            svg += &format!("<g transform=\"translate({x:.1} {y:.1}) scale({zoom:.4})\">\n");
            svg += &(layout.draw() + "</g>\n");
        }
        let notes_top = self.sheet.size.height - self.notes.height_with(GAP);
        svg + &self.notes.draw(SIDE_MARGIN, notes_top)
    }
}

/// Takes a legend's room from one side of an area, and gives the legend's top left corner.
fn take_side(area: &mut Rect, legend: &Legend) -> Point {
    let size = legend.size;
    let centred = Rect::around(area.middle(), size);
    let corner = match legend.place {
        LegendPlace::Left => (area.left + SIDE_MARGIN, centred.top),
        LegendPlace::Right => (area.right() - size.width - SIDE_MARGIN, centred.top),
        LegendPlace::Bottom => (centred.left, area.bottom() - size.height - GAP),
        _ => (area.left + SIDE_MARGIN, area.top + GAP / 2.0),
    };
    match legend.place {
        LegendPlace::Left | LegendPlace::Right => area.width -= size.width + SIDE_MARGIN,
        _ => area.height -= size.height + GAP,
    }
    match legend.place {
        LegendPlace::Left => area.left += size.width + SIDE_MARGIN,
        LegendPlace::Top => area.top += size.height + GAP,
        _ => {}
    }
    corner
}

/// Each has a share of the area in proportion to the size that it would like.
fn parts<'a>(scene: &'a Scene, area: Rect, whole: Sheet) -> Vec<Part<'a>> {
    let (widths, heights) = tracks(scene.figure, whole.columns);
    let natural = Size::new(widths.iter().sum(), heights.iter().sum());
    let stretch = area.size().over(natural);
    let mut parts = Vec::new();
    let mut top = area.top;
    for (scenes, height) in scene.parts.chunks(whole.columns).zip(heights) {
        let mut row = Vec::new();
        let mut left = area.left;
        for (scene, width) in scenes.iter().zip(&widths) {
            let cell = Size::new(width * stretch.width, height * stretch.height);
            let zoom = zoom_of(&scene.figure.style).unwrap_or(whole.zoom);
            let sheet = Sheet {
                size: cell.times(whole.zoom / zoom),
                columns: columns(scene.figure, None),
                zoom,
                title: TITLE_OF_PART,
                padding: [0.0; 2],
            };
            row.push(Part {
                corner: (left, top),
                layout: Layout::new(scene, sheet),
            });
            left += cell.width;
        }
        line_up(&mut row);
        parts.extend(row);
        top += height * stretch.height;
    }
    parts
}

/// Gives the plots of a row one top and one bottom.
fn line_up(row: &mut [Part]) {
    let margins = row.iter().filter_map(|part| part.layout.around_plots());
    let widest = margins.fold([0.0f64; 2], |a, b| [a[0].max(b[0]), a[1].max(b[1])]);
    for Part { layout, .. } in row {
        if let Some(own) = layout.around_plots() {
            let padding = [0, 1].map(|end| (widest[end] - own[end]) / layout.sheet.zoom);
            let sheet = Sheet {
                padding,
                ..layout.sheet
            };
            *layout = Layout::new(layout.scene, sheet);
        }
    }
}
