//! What a panel holds: layers of marks, in data coordinates.

use crate::numeric::stats;
use std::borrow::Cow;

/// x and y.
pub type Point = (f64, f64);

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
    /// Drawn to stay in the background: a thin line, small points, or a pale area with an outline.
    pub is_light: bool,
    /// Text that is set on a line, as on a contour.
    pub label: Option<String>,
}

#[derive(Clone, Debug)]
pub enum Mark {
    Points(Vec<Point>),
    /// Points whose areas go with their weights.
    Bubbles(Vec<(Point, f64)>),
    /// Values of x, as short strokes along that axis.
    Rug(Vec<f64>),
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
    /// From the tail to the head.
    Arrows(Vec<(Point, Point)>),
    /// Text beside a point, or at the end of a leader where there is no room. The first have the
    /// first choice of places.
    Labels(Vec<(Point, String)>),
    /// Text centred on a point, unless it would cover earlier text.
    Texts(Vec<(Point, String)>),
    /// Text centred on a point, over whatever lies there.
    Boxes(Vec<(Point, String)>),
    Heat(Heat),
    /// Points with a value each, which is coloured on the scale of the panel's heat map.
    Observed(Vec<(Point, f64)>),
    /// Quadrilaterals from the back to the front, each with its height from 0 to 1 for a colour.
    Mesh(Vec<([Point; 4], f64)>),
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

impl Mark {
    pub fn in_ink(self, ink: Ink) -> Layer {
        Layer {
            mark: self,
            ink,
            name: None,
            sets_range: true,
            is_light: false,
            label: None,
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
    pub fn bounding_points(&self) -> Cow<'_, [Point]> {
        match self {
            Self::Points(points)
            | Self::Rings(points)
            | Self::Line(points)
            | Self::Dashed(points)
            | Self::Area(points) => points.into(),
            Self::Bars(bars) | Self::Blocks(bars) | Self::Arrows(bars) => {
                bars.iter().flat_map(|&(from, to)| [from, to]).collect()
            }
            Self::HorizontalRule(y) => vec![(f64::NAN, *y)].into(),
            Self::VerticalRule(x) => vec![(*x, f64::NAN)].into(),
            Self::Heat(heat) => vec![heat.corners.0, heat.corners.1].into(),
            Self::Rug(values) => values.iter().map(|&x| (x, f64::NAN)).collect(),
            Self::Observed(points) | Self::Bubbles(points) => {
                points.iter().map(|&(point, _)| point).collect()
            }
            Self::Mesh(faces) => faces.iter().flat_map(|&(corners, _)| corners).collect(),
            Self::Labels(_) | Self::Texts(_) | Self::Boxes(_) => Cow::default(),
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

    pub fn light(self) -> Self {
        Self {
            is_light: true,
            ..self
        }
    }

    pub fn labelled(self, label: impl Into<String>) -> Self {
        Self {
            label: Some(label.into()),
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

pub fn zipped(x: &[f64], y: &[f64]) -> Vec<Point> {
    x.iter().copied().zip(y.iter().copied()).collect()
}
