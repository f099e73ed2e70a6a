//! One panel: its plot, and the title, legend and axes in its margins. Lengths are in pixels.

use super::axes::{AxisLayout, Setting, Shown};
use super::heat::ColourBar;
use super::legend::Legend;
use super::plot::Plot;
use super::shapes::{ENOUGH_ROOM, Rect, Size};
use super::text::{Anchor, LABEL, Paragraph, TextStyle};
use super::{boxes, labels, marks};
use crate::render::figure::captions::LegendEntry;
use crate::render::figure::frame::Frame;
use crate::render::figure::palette::Palette;
use crate::report::figure::{Axis, LegendPlace, Panel, Point};

const TITLE: TextStyle = LABEL.sized(14.0).anchored(Anchor::Start).bold();
const MOST_TITLE_LINES: usize = 2;
/// Around a panel, and between the things in its margins. The panels of a matrix all but touch.
const GAP: f64 = 8.0;
const MATRIX_GAP: f64 = 3.0;
/// A plot would like to be at least this large.
const SMALL_PLOT: Size = Size::new(150.0, 110.0);
const SMALL_PLOT_IN_MATRIX: Size = Size::new(70.0, 60.0);
/// The name of the y axis moves out at most this far to line up with others.
const MOST_SLACK: f64 = 30.0;

/// What a panel shows around its plot, given its place among the others.
pub struct Role<'a> {
    pub x: Shown,
    pub y: Shown,
    pub entries: Vec<LegendEntry<'a>>,
    pub legend: Option<LegendPlace>,
    pub is_in_matrix: bool,
    /// Panels that share their colours have one bar, at the end of the first row.
    pub has_colour_bar: bool,
}

#[derive(Clone, Copy)]
pub struct Margins {
    pub left: f64,
    pub right: f64,
    pub above: f64,
    pub below: f64,
}

impl Margins {
    pub fn across(&self) -> f64 {
        self.left + self.right
    }

    pub fn down(&self) -> f64 {
        self.above + self.below
    }
}

pub struct PanelLayout<'a> {
    panel: &'a Panel,
    frame: Frame,
    is_in_matrix: bool,
    title: Paragraph,
    legend: Option<Legend<'a>>,
    colour_bar: Option<ColourBar>,
    x: AxisLayout,
    y: AxisLayout,
    /// The plot with its margins.
    cell: Rect,
    pub plot: Rect,
}

impl<'a> PanelLayout<'a> {
    /// For a cell and a plot of about these sizes, until it is `put` in its place.
    pub fn new(panel: &'a Panel, frame: &Frame, role: Role<'a>, cell: Size, plot: Size) -> Self {
        let mut frame = frame.clone();
        if panel.square {
            frame.make_square(plot.width / plot.height);
        }
        let is_in_matrix = role.is_in_matrix;
        let setting = |shown| Setting {
            shown,
            cell,
            plot,
            is_in_matrix,
        };
        let title = if is_in_matrix { "" } else { &panel.title };
        let legend_room = match role.legend {
            Some(LegendPlace::Corner { .. }) => {
                Size::new(plot.width - 4.0 * GAP, plot.height - 3.0 * GAP)
            }
            _ => Size::new(plot.width.max(cell.width - 10.0 * GAP), plot.height),
        };
        let has_bar = role.has_colour_bar && role.legend != Some(LegendPlace::Hidden);
        Self {
            panel,
            is_in_matrix,
            title: Paragraph::new(title, TITLE, plot.width, MOST_TITLE_LINES),
            legend: Legend::new(&role.entries, role.legend, legend_room),
            colour_bar: ColourBar::of(panel, frame.colours, plot.height).filter(|_| has_bar),
            x: AxisLayout::of_x(&panel.x, &frame.x, setting(role.x)),
            y: AxisLayout::of_y(&panel.y, &frame.y, setting(role.y)),
            frame,
            cell: Rect::at((0.0, 0.0), cell),
            plot: Rect::at((0.0, 0.0), plot),
        }
    }

    fn gap(&self) -> f64 {
        if self.is_in_matrix { MATRIX_GAP } else { GAP }
    }

    /// What the legend takes of the margin on one side.
    fn legend_depth(&self, side: LegendPlace) -> f64 {
        match (&self.legend, side) {
            (Some(legend), _) if legend.place != side => 0.0,
            (Some(legend), LegendPlace::Left | LegendPlace::Right) => legend.size.width + GAP,
            (Some(legend), _) => legend.size.height + GAP / 2.0,
            (None, _) => 0.0,
        }
    }

    /// The least that it needs.
    pub fn margins(&self) -> Margins {
        let gap = self.gap();
        let bar = self.colour_bar.as_ref().map_or(0.0, ColourBar::width);
        let [left_overhang, right_overhang] = self.x.overhang;
        let left = self.y.depth() + self.legend_depth(LegendPlace::Left);
        let right = bar + self.legend_depth(LegendPlace::Right);
        let above = self.title.height_with(GAP / 2.0) + self.legend_depth(LegendPlace::Top);
        Margins {
            left: gap + left.max(left_overhang),
            right: (gap + right).max(right_overhang + gap / 2.0),
            above: gap + above,
            below: gap + self.x.depth() + self.legend_depth(LegendPlace::Bottom),
        }
    }

    pub fn put(&mut self, (left, top): Point, margins: Margins, plot: Size) {
        let cell = Size::new(plot.width + margins.across(), plot.height + margins.down());
        self.cell = Rect::at((left, top), cell);
        self.plot = Rect::at((left + margins.left, top + margins.above), plot);
    }

    pub fn room(&self) -> Size {
        let plot = self.plot.size();
        let small = if self.is_in_matrix {
            SMALL_PLOT_IN_MATRIX
        } else {
            SMALL_PLOT
        };
        let for_legend = self.inset().map_or(ENOUGH_ROOM, |inset| {
            // One that does not fit at all leaves none.
            let room = plot.over(inset.size());
            Size::new(room.width.floor(), room.height.floor())
        });
        let for_boxes = boxes::room(self.panel, &self.frame, plot);
        let rooms = [self.x.room, self.y.room, for_legend, for_boxes];
        rooms.into_iter().fold(plot.over(small), Size::min)
    }

    /// The box of a legend in a corner, measured from the plot's top left.
    fn inset(&self) -> Option<Rect> {
        let legend = self.legend.as_ref()?;
        let LegendPlace::Corner { is_top, is_left } = legend.place else {
            return None;
        };
        let size = Size::new(legend.size.width + 2.0 * GAP, legend.size.height + GAP);
        let start = |is_first: bool, spare: f64| {
            let gap = GAP.min(spare / 2.0);
            if is_first { gap } else { spare - gap }
        };
        let left = start(is_left, self.plot.width - size.width);
        let top = start(is_top, self.plot.height - size.height);
        Some(Rect::at((left, top), size))
    }

    pub fn draw(&self, palette: &Palette) -> String {
        let area = self.plot;
        let mut svg = self.title.draw(area.left, self.cell.top + self.gap());
        let slack = area.left - self.cell.left - self.margins().left;
        svg += &self.x.draw_below(area, self.has_grid(&self.panel.x));
        svg += &self
            .y
            .draw_beside(area, self.has_grid(&self.panel.y), slack.min(MOST_SLACK));

        let plot = Plot {
            panel: self.panel,
            frame: &self.frame,
            palette,
            size: area.size(),
        };
        // An inner `svg` cuts off what lies beyond it.
        svg += &format!("<svg {}>\n", area.attributes());
        svg += &marks::draw(&plot);
        svg += &labels::draw(&plot, self.inset());
        svg += &boxes::draw(&plot);
        svg += "</svg>\n";
        if self.panel.has_axes() {
            let outline = area.attributes();
            svg += &format!("<rect {outline} fill=\"none\" stroke=\"#888\"/>\n");
        }
        if let Some(bar) = &self.colour_bar {
            svg += &bar.draw(area, palette);
        }
        if let Some(legend) = &self.legend {
            svg += &self.draw_legend(legend, palette);
        }
        svg
    }

    fn has_grid(&self, axis: &Axis) -> bool {
        self.panel.heat().is_none() && !self.is_in_matrix && !axis.is_categorical()
    }

    fn draw_legend(&self, legend: &Legend, palette: &Palette) -> String {
        let Self { plot, cell, .. } = self;
        if let Some(mut inset) = self.inset() {
            inset.left += plot.left;
            inset.top += plot.top;
            let backing = format!(
                "<rect {} rx=\"3\" fill=\"#fff\" fill-opacity=\".8\" stroke=\"#ccc\"/>\n",
                inset.attributes()
            );
            return backing + &legend.draw((inset.left + GAP, inset.top + GAP / 2.0), palette);
        }
        let size = legend.size;
        let left = plot.left.min(cell.right() - size.width);
        let corner = match legend.place {
            LegendPlace::Left => (cell.left + GAP, plot.top),
            LegendPlace::Right => (cell.right() - size.width - GAP / 2.0, plot.top),
            LegendPlace::Bottom => (left, plot.bottom() + self.x.depth() + GAP / 2.0),
            _ => (left, plot.top - size.height - GAP / 2.0),
        };
        legend.draw(corner, palette)
    }
}
