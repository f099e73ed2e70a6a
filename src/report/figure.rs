//! A figure, described once in data coordinates and drawn by each renderer in its own way.

use crate::numeric::stats;
use std::borrow::Cow;

/// A round step may be this share of the one asked for, which gives up to a quarter more steps.
const SMALLEST_STEP_SHARE: f64 = 0.8;

/// x and y.
pub type Point = (f64, f64);

#[derive(Clone, Debug, Default)]
pub struct Figure {
    pub title: String,
    pub panels: Vec<Panel>,
    /// Panels to a row, where the figure is a matrix; otherwise the renderer chooses.
    pub matrix: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Panel {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub layers: Vec<Layer>,
    /// One unit is as long on both axes.
    pub square: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Axis {
    pub label: String,
    pub scale: Scale,
    pub limits: Option<(f64, f64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Scale {
    #[default]
    Linear,
    /// Ticks only at whole numbers.
    Whole,
    Log,
    Dates,
    /// Named positions 0, 1, 2, …
    Categories(Vec<String>),
    Hidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// A position in the palette.
    Series(usize),
    Dark,
    /// For reference lines.
    Faint,
    /// For marks on a dark heat map.
    Light,
}

#[derive(Clone, Debug)]
pub struct Layer {
    pub mark: Mark,
    pub ink: Ink,
    /// Its entry in the legend.
    pub name: Option<String>,
    /// Whether the axes stretch to hold it.
    pub sets_range: bool,
}

#[derive(Clone, Debug)]
pub enum Mark {
    Points(Vec<Point>),
    /// Points to be noticed.
    Rings(Vec<Point>),
    /// A missing coordinate breaks the line.
    Line(Vec<Point>),
    Dashed(Vec<Point>),
    /// A translucent polygon.
    Area(Vec<Point>),
    /// Rectangles that stand on the axis, by opposite corners.
    Bars(Vec<(Point, Point)>),
    /// The same, floating: the boxes of a box plot.
    Blocks(Vec<(Point, Point)>),
    HorizontalRule(f64),
    VerticalRule(f64),
    /// Text beside a point.
    Labels(Vec<(Point, String)>),
    /// Text centred on a point, over whatever lies there.
    Boxes(Vec<(Point, String)>),
    Heat(Heat),
}

/// A grid of values shown by colour, row by row from the bottom.
#[derive(Clone, Debug)]
pub struct Heat {
    /// The bottom left and the top right.
    pub corners: (Point, Point),
    pub columns: usize,
    pub values: Vec<f64>,
    /// From −1 to 1, with each value written in its cell.
    pub correlations: bool,
    pub label: String,
}

impl Figure {
    pub fn new(title: impl Into<String>, panels: Vec<Panel>) -> Self {
        Self {
            title: title.into(),
            panels,
            matrix: None,
        }
    }
}

impl Heat {
    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    /// The values at the two ends of the colour scale.
    pub fn range(&self) -> (f64, f64) {
        if self.correlations {
            (-1.0, 1.0)
        } else {
            stats::range(&self.values)
        }
    }
}

impl Axis {
    pub fn new(label: impl Into<String>, scale: Scale) -> Self {
        Self {
            label: label.into(),
            scale,
            limits: None,
        }
    }

    pub fn is_categorical(&self) -> bool {
        matches!(self.scale, Scale::Categories(_))
    }

    /// Widens `range` to hold `value`, if this axis has a place for it.
    fn stretch(&self, range: &mut (f64, f64), value: f64) {
        if value.is_finite() && (value > 0.0 || self.scale != Scale::Log) {
            *range = (range.0.min(value), range.1.max(value));
        }
    }
}

impl<S: Into<String>> From<S> for Axis {
    fn from(label: S) -> Self {
        Self::new(label, Scale::Linear)
    }
}

impl Panel {
    pub fn new(x: impl Into<Axis>, y: impl Into<Axis>) -> Self {
        Self {
            x: x.into(),
            y: y.into(),
            ..Self::default()
        }
    }

    pub fn has_axes(&self) -> bool {
        self.x.scale != Scale::Hidden || self.y.scale != Scale::Hidden
    }

    pub fn heat(&self) -> Option<&Heat> {
        self.layers.iter().find_map(|layer| match &layer.mark {
            Mark::Heat(heat) => Some(heat),
            _ => None,
        })
    }

    /// The least and greatest x, and y, that the axes must hold; NaN where there are none.
    pub fn extent(&self) -> [(f64, f64); 2] {
        let mut x_range = (f64::NAN, f64::NAN);
        let mut y_range = (f64::NAN, f64::NAN);
        for layer in self.layers.iter().filter(|layer| layer.sets_range) {
            for &(x, y) in layer.mark.bounding_points().iter() {
                self.x.stretch(&mut x_range, x);
                self.y.stretch(&mut y_range, y);
            }
        }
        [x_range, y_range]
    }

    pub fn titled(self, title: impl Into<String>) -> Self {
        Self {
            title: title.into(),
            ..self
        }
    }

    pub fn with(mut self, layer: Layer) -> Self {
        self.layers.push(layer);
        self
    }

    pub fn with_all(mut self, layers: impl IntoIterator<Item = Layer>) -> Self {
        self.layers.extend(layers);
        self
    }
}

impl Mark {
    pub fn in_ink(self, ink: Ink) -> Layer {
        Layer {
            mark: self,
            ink,
            name: None,
            sets_range: true,
        }
    }

    pub fn series(self, index: usize) -> Layer {
        self.in_ink(Ink::Series(index))
    }

    /// Separate straight lines.
    pub fn segments(segments: impl IntoIterator<Item = (Point, Point)>) -> Self {
        const BREAK: Point = (f64::NAN, f64::NAN);
        let points = segments
            .into_iter()
            .flat_map(|(from, to)| [from, to, BREAK]);
        Self::Line(points.collect())
    }

    /// The area between two curves over the same positions.
    pub fn band(x: &[f64], lower: &[f64], upper: &[f64]) -> Self {
        let mut outline = zipped(x, lower);
        outline.extend(zipped(x, upper).into_iter().rev());
        outline.retain(|(x, y)| x.is_finite() && y.is_finite());
        Self::Area(outline)
    }

    /// The points that must be in view for all of it to be. A rule has only one coordinate.
    fn bounding_points(&self) -> Cow<'_, [Point]> {
        match self {
            Self::Points(points)
            | Self::Rings(points)
            | Self::Line(points)
            | Self::Dashed(points)
            | Self::Area(points) => points.into(),
            Self::Bars(bars) | Self::Blocks(bars) => {
                bars.iter().flat_map(|&(from, to)| [from, to]).collect()
            }
            Self::HorizontalRule(y) => vec![(f64::NAN, *y)].into(),
            Self::VerticalRule(x) => vec![(*x, f64::NAN)].into(),
            Self::Heat(heat) => vec![heat.corners.0, heat.corners.1].into(),
            Self::Labels(_) | Self::Boxes(_) => Cow::default(),
        }
    }
}

impl Layer {
    /// An empty name leaves it out of the legend.
    pub fn named(self, name: impl Into<String>) -> Self {
        let name: String = name.into();
        Self {
            name: (!name.is_empty()).then_some(name),
            ..self
        }
    }

    /// Cut off at the edges that the other layers set.
    pub fn clipped(self) -> Self {
        Self {
            sets_range: false,
            ..self
        }
    }
}

/// 1, 2 or 5 times a power of ten, giving at most about `count` steps.
pub fn round_step(span: f64, count: usize) -> f64 {
    let rough = span / count.max(1) as f64;
    let power = 10f64.powf(rough.log10().floor());
    let factor = [1.0, 2.0, 5.0]
        .into_iter()
        .find(|factor| factor * power >= rough * SMALLEST_STEP_SHARE)
        .unwrap_or(10.0);
    power * factor
}

pub fn zipped(x: &[f64], y: &[f64]) -> Vec<Point> {
    x.iter().copied().zip(y.iter().copied()).collect()
}
