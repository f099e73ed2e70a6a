//! One plot: two axes and the layers between them.

use super::marks::{Heat, Layer, Mark};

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

    /// The values at the ends of its scale of colours; NaN if it has none.
    pub fn colour_range(&self) -> (f64, f64) {
        let mut range = self.heat().map_or((f64::NAN, f64::NAN), Heat::range);
        for layer in &self.layers {
            if let Mark::Observed(points) = &layer.mark {
                for &(_, value) in points {
                    Axis::default().stretch(&mut range, value);
                }
            }
        }
        range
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
