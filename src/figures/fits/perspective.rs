//! A model's surface in three dimensions, with each observation tied to it by its residual.

use super::camera::{Camera, Edge, Place};
use super::contours::{level_text, round_levels};
use super::pins::{Heights, Pin, pins};
use super::sheet::{Sheet, Sheets, SurfaceOptions};
use super::strata::Subject;
use crate::analysis::typical::spell;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::stats::range;
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Scale};
use crate::table::Kind;

/// Lines of the mesh each way: enough to show a bend, with room to see the points through it.
const SIDE: usize = 17;
/// Along an edge that is seen at a slant, more numbers would touch.
const TICKS_AIMED_AT: usize = 5;

/// `labels` are for x and y, in place of the predictors' names.
pub fn perspective(
    subject: &Subject,
    options: &SurfaceOptions,
    labels: [Option<String>; 2],
    context: &Context,
) -> Result<Figure> {
    let all = Sheets::new(subject, options, SIDE, context)?;
    let heights = Heights::of(&all);
    let pins = all.sheets.iter().map(|it| pins(&all, it, heights, context));
    let pins = pins.collect::<Result<Vec<_>>>()?;
    let scene = Scene::new(&all, &pins, heights);
    let edges = scene.edges(labels);
    let [x, y] = Camera::limits().map(|limits| Axis {
        limits: Some(limits),
        ..Axis::new("", Scale::Hidden)
    });
    let panel = |(sheet, pins): (&Sheet, &Vec<Pin>)| {
        Panel::new(x.clone(), y.clone())
            .titled(&sheet.stratum.name)
            .with_all(scene.camera.frame(&edges))
            .with_all(scene.pin_layers(pins, false))
            .with(scene.mesh(sheet))
            .with_all(scene.pin_layers(pins, true))
    };
    let figure = all.figure(all.sheets.iter().zip(&pins).map(panel).collect());
    Ok(match heights {
        _ if !all.has_observations() => figure,
        Heights::Observed => figure.noted("Each line is a residual."),
        Heights::Adjusted => figure.noted("Each point is the surface plus its row's residual."),
        Heights::Untied => figure.noted("Points are as observed, whatever their other predictors."),
    })
}

struct Scene<'a> {
    all: &'a Sheets<'a>,
    /// Of x, y and z.
    ranges: [(f64, f64); 3],
    camera: Camera,
    heights: Heights,
}

impl<'a> Scene<'a> {
    fn new(all: &'a Sheets, pins: &[Vec<Pin>], heights: Heights) -> Self {
        let observed = pins.iter().flatten().map(|pin| pin.height);
        let values = all.values().chain(observed).filter(|it| it.is_finite());
        let with_room = |(low, high): (f64, f64)| match low < high {
            true => (low, high),
            false => (low - 1.0, high + 1.0),
        };
        let ranges = [all.span(0), all.span(1), range(&values.collect::<Vec<_>>())];
        let index = |side: f64| side as usize * (SIDE - 1);
        let first = &all.sheets[0].values;
        Self {
            ranges: ranges.map(with_room),
            camera: Camera::facing(|[x, y]| first[index(y) * SIDE + index(x)]),
            all,
            heights,
        }
    }

    fn share(&self, axis: usize, value: f64) -> f64 {
        let (low, high) = self.ranges[axis];
        (value - low) / (high - low)
    }

    fn place(&self, x: f64, y: f64, z: f64) -> Place {
        [self.share(0, x), self.share(1, y), self.share(2, z)]
    }

    fn edges(&self, [x, y]: [Option<String>; 2]) -> [Edge; 3] {
        let edge = |axis: usize, label: Option<String>| {
            let predictor = (axis < 2).then(|| self.all.predictor(axis));
            let tick = |level: f64| match predictor.filter(|it| it.values.kind == Kind::Date) {
                Some(dates) => (self.share(axis, level), spell(dates, level)),
                None => (self.share(axis, level), level_text(level)),
            };
            let name = label.or_else(|| predictor.map(|it| it.name.clone()));
            let levels = round_levels(self.ranges[axis], TICKS_AIMED_AT);
            Edge {
                name: name.unwrap_or_else(|| self.all.response_label()),
                ticks: levels.into_iter().map(tick).collect(),
            }
        };
        [edge(0, x), edge(1, y), edge(2, None)]
    }

    fn mesh(&self, sheet: &Sheet) -> Layer {
        let [xs, ys] = &self.all.grids;
        let node = |(i, j): (usize, usize)| self.place(xs[i], ys[j], sheet.values[j * SIDE + i]);
        let mut faces: Vec<[Place; 4]> = Vec::new();
        for j in 1..SIDE {
            faces.extend(
                (1..SIDE).map(|i| [(i - 1, j - 1), (i, j - 1), (i, j), (i - 1, j)].map(node)),
            );
        }
        faces.retain(|corners| corners.iter().all(|[_, _, z]| z.is_finite()));
        faces.sort_by(|a, b| self.camera.depth(b[0]).total_cmp(&self.camera.depth(a[0])));
        let seen = |corners: [Place; 4]| {
            let height = corners.iter().map(|[_, _, z]| z).sum::<f64>() / 4.0;
            (corners.map(|corner| self.camera.project(corner)), height)
        };
        Mark::Mesh(faces.into_iter().map(seen).collect()).in_ink(Ink::Faint)
    }

    /// Those above the surface, which are drawn over it, or else the others.
    fn pin_layers(&self, pins: &[Pin], are_above: bool) -> Vec<Layer> {
        let seen = |pin: &Pin, z: f64| self.camera.project(self.place(pin.x, pin.y, z));
        let pins = || {
            pins.iter()
                .filter(|pin| (pin.height > pin.surface) == are_above)
        };
        let (series, name) = match are_above {
            true => (1, "above"),
            false => (0, "below the surface"),
        };
        let mut layers = Vec::new();
        if self.heights != Heights::Untied {
            let stems = pins().map(|pin| (seen(pin, pin.surface), seen(pin, pin.height)));
            layers.push(Mark::segments(stems).series(series).light());
        }
        let points = Mark::Points(pins().map(|pin| seen(pin, pin.height)).collect());
        layers.extend(pins().next().map(|_| points.series(series).named(name)));
        layers
    }
}
