//! A figure, described once in data coordinates and drawn by each renderer in its own way.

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
    /// The values at the two ends of the colour scale.
    pub fn range(&self) -> (f64, f64) {
        if self.correlations {
            (-1.0, 1.0)
        } else {
            crate::numeric::stats::range(&self.values)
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

    pub fn heat(&self) -> Option<&Heat> {
        self.layers.iter().find_map(|layer| {
            if let Mark::Heat(heat) = &layer.mark {
                Some(heat)
            } else {
                None
            }
        })
    }

    /// The least and greatest x, and y, that the axes must hold.
    pub fn extent(&self) -> [(f64, f64); 2] {
        let mut extent = [(f64::NAN, f64::NAN); 2];
        let mut include = |(x, y): Point| {
            for ((value, axis), range) in [(x, &self.x), (y, &self.y)].into_iter().zip(&mut extent)
            {
                if value.is_finite() && (value > 0.0 || axis.scale != Scale::Log) {
                    *range = (range.0.min(value), range.1.max(value));
                }
            }
        };
        for layer in self.layers.iter().filter(|layer| layer.sets_range) {
            match &layer.mark {
                Mark::Points(points)
                | Mark::Rings(points)
                | Mark::Line(points)
                | Mark::Dashed(points)
                | Mark::Area(points) => points.iter().copied().for_each(&mut include),
                Mark::Bars(bars) | Mark::Blocks(bars) => bars
                    .iter()
                    .flat_map(|&(from, to)| [from, to])
                    .for_each(&mut include),
                Mark::HorizontalRule(y) => include((f64::NAN, *y)),
                Mark::VerticalRule(x) => include((*x, f64::NAN)),
                Mark::Heat(heat) => [heat.corners.0, heat.corners.1]
                    .into_iter()
                    .for_each(&mut include),
                Mark::Labels(_) | Mark::Boxes(_) => {}
            }
        }
        extent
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
        Self::Line(
            segments
                .into_iter()
                .flat_map(|(from, to)| [from, to, (f64::NAN, f64::NAN)])
                .collect(),
        )
    }

    /// The area between two curves over the same positions.
    pub fn band(x: &[f64], lower: &[f64], upper: &[f64]) -> Self {
        let outline = zipped(x, lower)
            .into_iter()
            .chain(zipped(x, upper).into_iter().rev());
        Self::Area(
            outline
                .filter(|(x, y)| x.is_finite() && y.is_finite())
                .collect(),
        )
    }
}

impl Layer {
    pub fn named(self, name: impl Into<String>) -> Self {
        Self {
            name: Some(name.into()).filter(|name: &String| !name.is_empty()),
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
    power
        * [1.0, 2.0, 5.0]
            .into_iter()
            .find(|step| step * power >= rough * 0.8)
            .unwrap_or(10.0)
}

pub fn zipped(x: &[f64], y: &[f64]) -> Vec<Point> {
    x.iter().copied().zip(y.iter().copied()).collect()
}
