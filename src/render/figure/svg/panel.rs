//! One panel: its plot, and the title, legend and axes in its margins. Lengths are in pixels.

use super::heat::{COLOUR_BAR_ROOM, colour_bar};
use super::legend::{self, Legend};
use super::marks;
use super::shapes::Rect;
use super::text::{Anchor, LABEL, TICK, TextStyle, fitted, text, text_width};
use crate::render::figure::frame::Frame;
use crate::render::figure::ruler::Tick;
use crate::report::figure::{Axis, Panel, Scale};

const TITLE: TextStyle = LABEL.sized(14.0).anchored(Anchor::Start).bold();
const SLANTED_TICK: TextStyle = TICK.anchored(Anchor::End).rotated(-35.0);
const GRID_COLOUR: &str = "#e8e8e8";
const TICK_COLOUR: &str = "#666";

/// The length of axis for each tick. Labels are wider than they are tall.
const X_TICK_SPACING: f64 = 85.0;
const Y_TICK_SPACING: f64 = 62.0;
/// Even the small panels of a matrix ask for this many.
const FEWEST_X_TICKS: usize = 2;
const FEWEST_Y_TICKS: usize = 3;

/// A line of text beside an axis, with the space around it.
const TEXT_ROOM: f64 = 24.0;
/// Names that would come closer than this are slanted.
const NAME_CLEARANCE: f64 = 6.0;
/// A longer slanted name is cut, or it would take too much of the panel's height.
const LONGEST_SLANTED: f64 = 130.0;
/// The height of a slanted name as a share of its length: about sin 35°.
const SLANT_RISE: f64 = 0.6;
/// The length of axis that a slanted name takes.
const SLANTED_WIDTH: f64 = 18.0;
/// Labels on the y axis are at least a line apart.
const Y_LABEL_CLEARANCE: f64 = 14.0;
/// A label on the y axis may take a third of the panel, or of this if the panel is narrower.
const NARROWEST_FOR_Y_LABELS: f64 = 200.0;
/// The panels of a matrix all but touch.
const MATRIX_MARGIN: f64 = 3.0;
/// In a matrix, a label that reached further past its plot would meet the next panel's.
const MATRIX_OVERHANG: f64 = 8.0;

/// The part of a figure that a panel is given.
#[derive(Clone, Copy)]
pub struct Slot {
    pub area: Rect,
    /// The most of any panel, so that the plots line up.
    pub legend_lines: usize,
    pub is_in_matrix: bool,
}

impl Slot {
    fn x_ticks(&self, frame: &Frame) -> Vec<Tick> {
        let count = (self.area.width / X_TICK_SPACING) as usize;
        frame.x.ticks(count.max(FEWEST_X_TICKS))
    }

    fn y_ticks(&self, frame: &Frame) -> Vec<Tick> {
        let count = (self.area.height / Y_TICK_SPACING) as usize;
        frame.y.ticks(count.max(FEWEST_Y_TICKS))
    }
}

pub fn draw(panel: &Panel, slot: Slot) -> String {
    let layout = PanelLayout::new(panel, slot);
    let plot = layout.plot;
    let mut svg = layout.title();
    svg += &layout.legend();
    svg += &layout.x_axis();
    svg += &layout.y_axis();
    svg += &layout.axis_names();
    svg += &marks::draw(panel, &layout.frame, plot);
    if panel.has_axes() {
        svg += &format!(
            "<rect {} fill=\"none\" stroke=\"#888\"/>\n",
            plot.attributes()
        );
    }
    if let Some(heat) = panel.heat() {
        svg += &colour_bar(heat, plot);
    }
    svg
}

/// The room around a plot.
struct Margins {
    left: f64,
    right: f64,
    above: f64,
    below: f64,
    /// Whether the names under the plot are too wide to stand level.
    is_slanted: bool,
}

impl Margins {
    fn new(panel: &Panel, frame: &Frame, slot: Slot) -> Self {
        let mut y_ticks_width = widest_label(&slot.y_ticks(frame)).min(slot.area.width / 3.0);
        if panel.y.scale != Scale::Hidden {
            y_ticks_width = y_ticks_width.max(TEXT_ROOM);
        }
        let left = 18.0 + y_ticks_width + name_room(&panel.y);
        let right = match panel.heat() {
            Some(_) => COLOUR_BAR_ROOM,
            None => 16.0,
        };

        let x_ticks = slot.x_ticks(frame);
        let widest = widest_label(&x_ticks);
        let level_width = (widest + NAME_CLEARANCE) * x_ticks.len() as f64;
        let is_slanted = panel.x.is_categorical() && level_width > slot.area.width - left - right;
        let x_ticks_height = if is_slanted {
            SLANT_RISE * widest.min(LONGEST_SLANTED) + 22.0
        } else if x_ticks.is_empty() {
            0.0
        } else {
            TEXT_ROOM
        };

        if slot.is_in_matrix {
            return Self {
                left: MATRIX_MARGIN,
                right: MATRIX_MARGIN,
                above: MATRIX_MARGIN,
                below: MATRIX_MARGIN,
                is_slanted,
            };
        }
        let lines_above = usize::from(!panel.title.is_empty()) + slot.legend_lines;
        Self {
            left,
            right,
            above: 8.0 + legend::LINE_HEIGHT * lines_above as f64,
            below: 10.0 + x_ticks_height + name_room(&panel.x),
            is_slanted,
        }
    }

    fn inside(&self, area: Rect) -> Rect {
        Rect {
            left: area.left + self.left,
            top: area.top + self.above,
            width: area.width - self.left - self.right,
            height: area.height - self.above - self.below,
        }
    }
}

fn widest_label(ticks: &[Tick]) -> f64 {
    let widths = ticks.iter().map(|tick| text_width(&tick.label, TICK.size));
    widths.fold(0.0, f64::max)
}

fn name_room(axis: &Axis) -> f64 {
    if axis.label.is_empty() {
        0.0
    } else {
        TEXT_ROOM
    }
}

struct PanelLayout<'a> {
    panel: &'a Panel,
    slot: Slot,
    frame: Frame,
    margins: Margins,
    plot: Rect,
}

impl<'a> PanelLayout<'a> {
    fn new(panel: &'a Panel, slot: Slot) -> Self {
        let mut frame = Frame::of(panel);
        let margins = Margins::new(panel, &frame, slot);
        let plot = margins.inside(slot.area);
        if panel.square {
            frame.make_square(plot.width / plot.height);
        }
        Self {
            panel,
            slot,
            frame,
            margins,
            plot,
        }
    }

    fn title(&self) -> String {
        if self.slot.is_in_matrix {
            return String::new();
        }
        // Bold letters are as wide as plain ones a size larger.
        let title = fitted(&self.panel.title, TITLE.size + 1.0, self.plot.width);
        text(&title, self.plot.left, self.slot.area.top + 12.0, TITLE)
    }

    fn legend(&self) -> String {
        let left = self.slot.area.left + self.margins.left.min(legend::LARGEST_INDENT);
        let legend = Legend::new(self.panel, self.slot.area.width);
        legend.draw(left, self.plot.top - 14.0, self.slot.legend_lines)
    }

    fn has_grid(&self, axis: &Axis) -> bool {
        self.panel.heat().is_none() && !self.slot.is_in_matrix && !axis.is_categorical()
    }

    /// In a matrix only the outer axes are named, and only they have ticks.
    fn has_ticks(&self, axis: &Axis) -> bool {
        !self.slot.is_in_matrix || !axis.label.is_empty()
    }

    /// A tick whose label would touch the one before is left out.
    fn x_axis(&self) -> String {
        let Rect { top, height, .. } = self.plot;
        let mut svg = String::new();
        let mut free_from = f64::MIN;
        for tick in self.slot.x_ticks(&self.frame) {
            let x = self.plot.left + tick.place * self.plot.width;
            if self.has_grid(&self.panel.x) {
                svg += &thin_line(&format!("M{x:.1} {top:.1}v{height:.1}"), GRID_COLOUR);
            }
            let reach = if self.margins.is_slanted {
                SLANTED_WIDTH / 2.0
            } else {
                text_width(&tick.label, TICK.size) / 2.0 + 2.0
            };
            let overhangs =
                self.slot.is_in_matrix && x + reach >= self.plot.right() + MATRIX_OVERHANG;
            if self.has_ticks(&self.panel.x) && x - reach >= free_from && !overhangs {
                svg += &self.x_tick(x, &tick.label);
                free_from = x + reach;
            }
        }
        svg
    }

    fn x_tick(&self, x: f64, label: &str) -> String {
        let bottom = self.plot.bottom();
        let mark = thin_line(&format!("M{x:.1} {bottom:.1}v4"), TICK_COLOUR);
        if self.margins.is_slanted {
            let label = fitted(label, TICK.size, LONGEST_SLANTED);
            mark + &text(&label, x + 3.0, bottom + 12.0, SLANTED_TICK)
        } else {
            mark + &text(label, x, bottom + 15.0, TICK)
        }
    }

    fn y_axis(&self) -> String {
        let Rect { left, width, .. } = self.plot;
        let label_room = self.slot.area.width.max(NARROWEST_FOR_Y_LABELS) / 3.0;
        let mut svg = String::new();
        let mut previous_y = f64::MAX;
        for tick in self.slot.y_ticks(&self.frame) {
            let y = self.plot.bottom() - tick.place * self.plot.height;
            if self.has_grid(&self.panel.y) {
                svg += &thin_line(&format!("M{left:.1} {y:.1}h{width:.1}"), GRID_COLOUR);
            }
            if self.has_ticks(&self.panel.y) && y + Y_LABEL_CLEARANCE <= previous_y {
                let label = fitted(&tick.label, TICK.size, label_room);
                svg += &thin_line(&format!("M{left:.1} {y:.1}h-4"), TICK_COLOUR);
                svg += &text(&label, left - 7.0, y, TICK.anchored(Anchor::End));
                previous_y = y;
            }
        }
        svg
    }

    fn axis_names(&self) -> String {
        let plot = self.plot;
        // Those of a matrix stand in the figure's margin, outside the slot.
        let (left, bottom) = if self.slot.is_in_matrix {
            (plot.left - 64.0, plot.bottom() + 38.0)
        } else {
            (self.slot.area.left + 18.0, self.slot.area.bottom() - 20.0)
        };
        let (middle_x, middle_y) = plot.middle();
        let x_name = fitted(&self.panel.x.label, LABEL.size, plot.width);
        let y_name = fitted(&self.panel.y.label, LABEL.size, plot.height + 10.0);
        let svg = text(&x_name, middle_x, bottom, LABEL);
        svg + &text(&y_name, left, middle_y, LABEL.rotated(-90.0))
    }
}

fn thin_line(path: &str, colour: &str) -> String {
    format!("<path d=\"{path}\" stroke=\"{colour}\"/>\n")
}
