//! Turning a figure's axes logarithmic, and saying what has no place on them.

use crate::error::Result;
use crate::report::figure::{Axis, Figure, Layer, Mark, Panel, Point, Scale};
use crate::words::counted;

const LOG_SCALE: &str = "log scale";
/// A straight reference line is cut into this many pieces, so that it can bend.
const PIECES: u32 = 100;
/// A line of more points is a curve already.
const MOST_POINTS_TO_BEND: usize = 20;

#[derive(Clone, Copy)]
pub enum Direction {
    X,
    Y,
}

impl Direction {
    pub fn name(self) -> &'static str {
        match self {
            Self::X => "x",
            Self::Y => "y",
        }
    }

    fn of(self, (x, y): Point) -> f64 {
        match self {
            Self::X => x,
            Self::Y => y,
        }
    }

    pub fn axis(self, panel: &mut Panel) -> &mut Axis {
        match self {
            Self::X => &mut panel.x,
            Self::Y => &mut panel.y,
        }
    }
}

/// Turns every axis in one direction that shows numbers, and tells whether there was any.
pub fn turn(figure: &mut Figure, direction: Direction) -> Result<bool> {
    let mut has_turned = false;
    for part in &mut figure.parts {
        has_turned |= turn(part, direction)?;
    }
    let mut losses = Losses::default();
    for panel in &mut figure.panels {
        let scale = &direction.axis(panel).scale;
        if matches!(scale, Scale::Linear | Scale::Whole | Scale::Log) {
            losses.count(panel, direction);
            turn_panel(panel, direction)?;
            has_turned = true;
        }
    }
    if losses.values > 0 && losses.kept == 0 {
        refuse!("log={0} leaves nothing to draw, as no {0} is above zero", direction.name();
            "leave it out, or plot the absolute values");
    }
    // It comes first, where a small window is sure to show it.
    if let Some(note) = losses
        .note(direction)
        .filter(|it| !figure.notes.contains(it))
    {
        figure.notes.insert(0, note);
    }
    Ok(has_turned)
}

fn turn_panel(panel: &mut Panel, direction: Direction) -> Result<()> {
    let name = direction.name();
    if direction.axis(panel).scale == Scale::Log {
        return Ok(());
    }
    if panel.heat().is_some() {
        refuse!("log={name} cannot stretch a heat map that is already drawn";
            "give log= to the plot that makes it");
    }
    direction.axis(panel).scale = Scale::Log;
    let [(least_x, _), (least_y, _)] = panel.extent();
    // Limits of the figure's own, such as 0 to 1, keep the end that has a logarithm.
    if let Some((low, _)) = &mut direction.axis(panel).limits
        && *low <= 0.0
    {
        *low = direction.of((least_x, least_y));
    }
    panel.square = false;
    panel.layers.iter_mut().for_each(let_bend);
    Ok(())
}

/// Data are joined by straight lines on any axes, but a straight reference is an equation.
fn let_bend(layer: &mut Layer) {
    let line = match &mut layer.mark {
        Mark::Dashed(line) => line,
        Mark::Line(line) if !layer.sets_range => line,
        _ => return,
    };
    if line.len() <= MOST_POINTS_TO_BEND {
        *line = line.windows(2).flat_map(|it| cut(it[0], it[1])).collect();
    }
}

/// The pieces are shortest at the ends, one of which is where a logarithm bends most.
fn cut((x0, y0): Point, (x1, y1): Point) -> impl Iterator<Item = Point> {
    (0..=PIECES).map(move |piece| {
        let even = f64::from(piece) / f64::from(PIECES);
        let share = even.powi(3) / (even.powi(3) + (1.0 - even).powi(3));
        (x0 + share * (x1 - x0), y0 + share * (y1 - y0))
    })
}

/// What lies at or below zero.
#[derive(Default)]
struct Losses {
    points: usize,
    bars: usize,
    /// Of lines, bands and boxes, which run off the edge.
    has_cut_shapes: bool,
    /// All the values that set the range, and those of them above zero.
    values: usize,
    kept: usize,
}

impl Losses {
    fn count(&mut self, panel: &Panel, direction: Direction) {
        let is_lost = |point: Point| direction.of(point) <= 0.0;
        for layer in panel.layers.iter().filter(|layer| layer.sets_range) {
            let points = layer.mark.bounding_points();
            let lost = points.iter().filter(|&&point| is_lost(point)).count();
            let kept = points.iter().filter(|&&it| direction.of(it) > 0.0).count();
            self.values += lost + kept;
            self.kept += kept;
            match &layer.mark {
                Mark::Points(_) | Mark::Bubbles(_) | Mark::Observed(_) => self.points += lost,
                Mark::Bars(bars) => {
                    // An empty bin had no bar to lose.
                    let is_gone = |&&(from, to): &&(Point, Point)| {
                        is_lost(from) && is_lost(to) && from.1 != to.1 && from.0 != to.0
                    };
                    self.bars += bars.iter().filter(is_gone).count();
                }
                Mark::Line(_) | Mark::Blocks(_) | Mark::Arrows(_) => {
                    self.has_cut_shapes |= lost > 0
                }
                // A density stands on zero, as bars do.
                Mark::Area(_) => {
                    self.has_cut_shapes |= points.iter().any(|&it| direction.of(it) < 0.0);
                }
                _ => {}
            }
        }
    }

    fn note(&self, direction: Direction) -> Option<String> {
        let name = direction.name();
        let lost = match (self.points, self.bars) {
            (0, 0) if !self.has_cut_shapes => return None,
            (0, 0) => return Some(format!("Where {name} ≤ 0, marks run off the {LOG_SCALE}.")),
            (points, 0) => counted(points, "point"),
            (0, bars) => counted(bars, "bar"),
            (points, bars) => format!("{} and {}", counted(points, "point"), counted(bars, "bar")),
        };
        Some(format!(
            "{lost} with {name} ≤ 0 cannot be shown on the {LOG_SCALE}."
        ))
    }
}

/// Says of each logarithmic axis that it is one, whoever made it so.
pub fn announce(figure: &mut Figure) {
    figure.parts.iter_mut().for_each(announce);
    for direction in [Direction::X, Direction::Y] {
        let axes = figure.panels.iter_mut().map(|panel| direction.axis(panel));
        for axis in axes.filter(|axis| axis.scale == Scale::Log) {
            // A matrix has no room in its axes' names, and a terminal does not show them.
            if figure.matrix.is_some() {
                let note = format!("The {} axes are on a {LOG_SCALE}.", direction.name());
                if !figure.notes.contains(&note) {
                    figure.notes.push(note);
                }
            } else {
                announce_in_name(axis);
            }
        }
    }
}

pub fn announce_in_name(axis: &mut Axis) {
    if !axis.label.contains(LOG_SCALE) {
        axis.label = format!("{} ({LOG_SCALE})", axis.label).trim_start().into();
    }
}
