//! An axis's ticks, labels and name, set so that none touches another. Lengths are in pixels.

use super::shapes::{ENOUGH_ROOM, Rect, Size, thin_line};
use super::text::{Anchor, LABEL, Paragraph, TICK, TextStyle, text};
use crate::render::figure::ruler::{Ruler, Tick};
use crate::report::figure::Axis;

const GRID_COLOUR: &str = "#e8e8e8";
const TICK_COLOUR: &str = "#666";

/// The length of axis for each tick. Labels are wider than they are tall.
const X_TICK_SPACING: f64 = 75.0;
const Y_TICK_SPACING: f64 = 52.0;
const FEWEST_TICKS: usize = 2;
/// Between neighbouring labels on the x axis.
const CLEARANCE: f64 = 8.0;
const NAME_CLEARANCE: f64 = 5.0;
/// For names that then stand level.
const SMALL_TICK: TextStyle = TICK.sized(11.0);
/// From the plot to the labels, and from those to the name.
const LABEL_GAP: f64 = 7.0;
const NAME_GAP: f64 = 6.0;

/// The least length of axis that a category would like, for text of 11 pixels.
const CATEGORY_PITCH: f64 = 14.0;
/// The angle of names that are too wide to stand level, in degrees.
const SLANT: f64 = 40.0;
/// The share of a panel that the categories' names may take.
const SHARE_FOR_NAMES: f64 = 0.42;
/// Names up to this long would like to be whole; but cut names still count as this much room.
const LONGEST_NAME: f64 = 280.0;
const ROOM_WITH_CUT_NAMES: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub enum Shown {
    Nothing,
    Ticks,
    TicksAndName,
}

/// What an axis is laid out for.
#[derive(Clone, Copy)]
pub struct Setting {
    pub shown: Shown,
    pub cell: Size,
    pub plot: Size,
    /// Neighbours all but touch, so nothing may reach past the plot.
    pub is_in_matrix: bool,
}

pub struct AxisLayout {
    /// Of the grid's lines.
    places: Vec<f64>,
    /// Those that are labelled. A label may have two lines.
    ticks: Vec<Tick>,
    style: TextStyle,
    name: Paragraph,
    /// From the plot to the far side of the labels.
    label_depth: f64,
    /// How far the labels reach past the low end and the high end.
    pub overhang: [f64; 2],
    pub room: Size,
}

impl AxisLayout {
    pub fn of_x(axis: &Axis, ruler: &Ruler, setting: Setting) -> Self {
        let length = setting.plot.width;
        let mut layout = Self::new(axis, ruler, setting, LABEL, [length, X_TICK_SPACING]);
        if axis.is_categorical() {
            layout.set_names_below(length / ruler.span(), setting.cell);
        } else {
            let extent = |tick: &Tick| TICK.width(&tick.label) + CLEARANCE;
            layout.thin(length, extent, setting.is_in_matrix);
        }
        let style = layout.style;
        let (sine, cosine) = (-style.angle).to_radians().sin_cos();
        for tick in &layout.ticks {
            let width = style.widest(tick.label.lines());
            let height = style.line_height() * tick.label.lines().count() as f64;
            let [left, right] = match style.anchor {
                Anchor::End => [cosine * width, 0.0],
                _ => [width / 2.0; 2],
            };
            let depth = LABEL_GAP + sine * width + cosine * height;
            layout.label_depth = layout.label_depth.max(depth);
            layout.overhang[0] = layout.overhang[0].max(left - tick.place * length);
            layout.overhang[1] = layout.overhang[1].max(right - (1.0 - tick.place) * length);
        }
        layout
    }

    pub fn of_y(axis: &Axis, ruler: &Ruler, setting: Setting) -> Self {
        let length = setting.plot.height;
        let upwards = LABEL.rotated(-90.0);
        let mut layout = Self::new(axis, ruler, setting, upwards, [length, Y_TICK_SPACING]);
        layout.style = TICK.anchored(Anchor::End);
        if axis.is_categorical() {
            let pitch = length / ruler.span();
            layout.style = layout.style.within_pitch(pitch);
            layout.room.height = pitch / CATEGORY_PITCH;
            layout.room.width = layout.cut_names(SHARE_FOR_NAMES * setting.cell.width);
        } else {
            layout.thin(length, |_| TICK.line_height(), setting.is_in_matrix);
        }
        if !layout.ticks.is_empty() {
            layout.label_depth = LABEL_GAP + layout.widest_label();
        }
        layout
    }

    fn new(
        axis: &Axis,
        ruler: &Ruler,
        setting: Setting,
        name_style: TextStyle,
        [length, spacing]: [f64; 2],
    ) -> Self {
        let mut ticks = ruler.ticks(((length / spacing) as usize).max(FEWEST_TICKS));
        let places = ticks.iter().map(|tick| tick.place).collect();
        if setting.shown == Shown::Nothing {
            ticks.clear();
        }
        for tick in &mut ticks {
            tick.label = tick.label.replace('\n', " ");
        }
        let is_named = setting.shown == Shown::TicksAndName;
        let name = if is_named { axis.label.as_str() } else { "" };
        Self {
            places,
            ticks,
            style: TICK,
            name: Paragraph::new(name, name_style, length, 2),
            label_depth: 0.0,
            overhang: [0.0; 2],
            room: ENOUGH_ROOM,
        }
    }

    fn widest_label(&self) -> f64 {
        self.style.widest(self.ticks.iter().map(|tick| &tick.label))
    }

    /// Keeps every second label, or every third, until none touches the next.
    fn thin(&mut self, length: f64, extent: impl Fn(&Tick) -> f64, stays_inside: bool) {
        if stays_inside {
            let to_end = |tick: &Tick| tick.place.min(1.0 - tick.place) * length;
            self.ticks
                .retain(|tick| extent(tick) / 2.0 <= to_end(tick) + CLEARANCE / 2.0);
        }
        let ticks = &self.ticks;
        let is_clear = |stride: &usize| {
            let mut pairs = ticks.iter().zip(&ticks[*stride..]);
            pairs.all(|(a, b)| (b.place - a.place) * length >= extent(a).midpoint(extent(b)))
        };
        let stride = (1..=ticks.len()).find(is_clear).unwrap_or(1);
        self.ticks = self.ticks.drain(..).step_by(stride).collect();
    }

    /// Level if they fit, on two lines if need be; otherwise slanted, or at last upright.
    fn set_names_below(&mut self, pitch: f64, cell: Size) {
        self.room.width = pitch / CATEGORY_PITCH;
        for style in [TICK, SMALL_TICK] {
            let level = |tick: &Tick| in_two_lines(&tick.label, style, pitch - NAME_CLEARANCE);
            if let Some(labels) = self.ticks.iter().map(level).collect::<Option<Vec<_>>>() {
                for (tick, label) in self.ticks.iter_mut().zip(labels) {
                    tick.label = label;
                }
                self.style = style;
                return;
            }
        }
        let can_slant = pitch * SLANT.to_radians().sin() >= TICK.line_height();
        let angle = if can_slant { SLANT } else { 90.0 };
        let style = TICK.anchored(Anchor::End).rotated(-angle);
        self.style = style.within_pitch(pitch);
        let longest = SHARE_FOR_NAMES * cell.height / angle.to_radians().sin();
        self.room.height = self.cut_names(longest.min(SHARE_FOR_NAMES * cell.width));
    }

    /// Gives the room that this leaves them.
    fn cut_names(&mut self, longest: f64) -> f64 {
        let wanted = self.widest_label().min(LONGEST_NAME);
        for tick in &mut self.ticks {
            tick.label = self.style.fitted(&tick.label, longest);
        }
        (longest / wanted).max(ROOM_WITH_CUT_NAMES)
    }

    /// From the plot to the far side of the name.
    pub fn depth(&self) -> f64 {
        self.label_depth + self.name.height_with(NAME_GAP)
    }

    pub fn draw_below(&self, plot: Rect, has_grid: bool) -> String {
        let x_of = |place: f64| plot.left + place * plot.width;
        let bottom = plot.bottom();
        let mut svg = String::new();
        for &place in self.places.iter().filter(|_| has_grid) {
            let line = format!("M{:.1} {bottom:.1}V{:.1}", x_of(place), plot.top);
            svg += &thin_line(&line, GRID_COLOUR);
        }
        let height = self.style.line_height();
        let first = bottom + LABEL_GAP + self.style.angle.to_radians().cos() * height / 2.0;
        for tick in &self.ticks {
            let x = x_of(tick.place);
            svg += &thin_line(&format!("M{x:.1} {bottom:.1}v4"), TICK_COLOUR);
            for (index, line) in tick.label.lines().enumerate() {
                svg += &text(line, x, first + height * index as f64, self.style);
            }
        }
        let name_top = bottom + self.label_depth + NAME_GAP / 2.0;
        svg + &self.name.draw(plot.middle().0, name_top)
    }

    /// The name stands `slack` further out than it need, to line up with those above and below.
    pub fn draw_beside(&self, plot: Rect, has_grid: bool, slack: f64) -> String {
        let y_of = |place: f64| plot.bottom() - place * plot.height;
        let left = plot.left;
        let mut svg = String::new();
        for &place in self.places.iter().filter(|_| has_grid) {
            let line = format!("M{left:.1} {:.1}H{:.1}", y_of(place), plot.right());
            svg += &thin_line(&line, GRID_COLOUR);
        }
        for tick in &self.ticks {
            let y = y_of(tick.place);
            svg += &thin_line(&format!("M{left:.1} {y:.1}h-4"), TICK_COLOUR);
            svg += &text(&tick.label, left - LABEL_GAP, y, self.style);
        }
        svg + &self.name.draw(left - self.depth() - slack, plot.middle().1)
    }
}

/// The name itself if it fits, or else broken at a space, if that is enough.
fn in_two_lines(name: &str, style: TextStyle, room: f64) -> Option<String> {
    match style.width(name) {
        width if width <= room => return Some(name.to_owned()),
        width if width > 2.0 * room + style.size => return None,
        _ => {}
    }
    let spaces = name.rmatch_indices(' ');
    let mut broken = spaces.map(|(at, _)| format!("{}\n{}", &name[..at], &name[at + 1..]));
    broken.find(|lines| style.widest(lines.lines()) <= room)
}
