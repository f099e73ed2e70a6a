//! Estimates with their intervals as marks: dots with lines, bars, or curves with bands.

use crate::report::figure::{Ink, Layer, Mark, Point};

/// Of the step between places, what the dots of several tracks fan out over.
const FAN_WIDTH: f64 = 0.5;
/// Of that step, what the bars at one place share.
const BARS_WIDTH: f64 = 0.8;

/// Any of its numbers but the place may be missing.
#[derive(Clone, Copy)]
pub struct Estimate {
    pub place: f64,
    pub value: f64,
    pub lower: f64,
    pub upper: f64,
}

impl Estimate {
    pub fn without_interval(place: f64, value: f64) -> Self {
        Self {
            place,
            value,
            lower: f64::NAN,
            upper: f64::NAN,
        }
    }

    pub fn has_interval(&self) -> bool {
        !self.lower.is_nan() && !self.upper.is_nan()
    }
}

/// The estimates of one colour.
pub struct Track {
    pub name: String,
    pub estimates: Vec<Estimate>,
}

impl Track {
    fn points(&self, shift: f64) -> Vec<Point> {
        let estimates = self.estimates.iter();
        estimates.map(|it| (it.place + shift, it.value)).collect()
    }

    fn intervals(&self, shift: f64) -> impl Iterator<Item = (Point, Point)> {
        let known = self.estimates.iter().filter(|it| it.has_interval());
        known.map(move |it| ((it.place + shift, it.lower), (it.place + shift, it.upper)))
    }
}

/// From −½ to ½: the middle of one track's share of a place.
fn offset(series: usize, count: usize) -> f64 {
    (series as f64 + 0.5) / count as f64 - 0.5
}

/// Places are along x, at least `step` apart.
pub fn dots(tracks: &[Track], step: f64) -> Vec<Layer> {
    fanned_dots(tracks, step, |point| point)
}

/// Places are 1 apart along y, and the first track is the top one.
pub fn rows(tracks: &[Track]) -> Vec<Layer> {
    fanned_dots(tracks, -1.0, |(place, value)| (value, place))
}

fn fanned_dots(tracks: &[Track], step: f64, turn: fn(Point) -> Point) -> Vec<Layer> {
    let mut layers = Vec::new();
    for (series, track) in tracks.iter().enumerate() {
        let shift = FAN_WIDTH * step * offset(series, tracks.len());
        let intervals = track.intervals(shift).map(|(a, b)| (turn(a), turn(b)));
        let mut points = track.points(shift);
        points.retain(|(_, value)| !value.is_nan());
        let points = Mark::Points(points.into_iter().map(turn).collect());
        layers.push(Mark::segments(intervals).series(series));
        layers.push(points.series(series).named(&track.name));
    }
    layers
}

/// Places are 1 apart along x.
pub fn bars(tracks: &[Track]) -> Vec<Layer> {
    let half_width = BARS_WIDTH / tracks.len() as f64 / 2.0;
    let mut layers = Vec::new();
    for (series, track) in tracks.iter().enumerate() {
        let shift = BARS_WIDTH * offset(series, tracks.len());
        let tops = track.points(shift).into_iter();
        let bars = (tops.filter(|(_, height)| height.is_finite()))
            .map(|(x, height)| ((x - half_width, 0.0), (x + half_width, height)));
        layers.push(Mark::Bars(bars.collect()).series(series).named(&track.name));
        if track.estimates.iter().any(Estimate::has_interval) {
            layers.push(Mark::segments(track.intervals(shift)).in_ink(Ink::Dark));
        }
    }
    layers
}

/// Each track's places ascend. `caption` says what the bands are.
pub fn curves(tracks: &[Track], caption: &str) -> Vec<Layer> {
    let mut bands = Vec::new();
    let mut lines = Vec::new();
    for (series, track) in tracks.iter().enumerate() {
        let pieces = band_pieces(&track.estimates).into_iter();
        bands.extend(pieces.map(|piece| piece.series(series)));
        let line = Mark::Line(track.points(0.0));
        lines.push(line.series(series).named(&track.name));
    }
    let mut layers = captioned(bands, caption, tracks.len() > 1);
    layers.extend(lines);
    layers
}

/// One for each stretch that has an interval, since a single outline would bridge the gaps.
pub fn band_pieces(estimates: &[Estimate]) -> Vec<Mark> {
    let stretches = estimates.split(|it| !it.has_interval());
    let piece = |stretch: &[Estimate]| {
        let all = |read: fn(&Estimate) -> f64| -> Vec<f64> { stretch.iter().map(read).collect() };
        Mark::band(
            &all(|it| it.place),
            &all(|it| it.lower),
            &all(|it| it.upper),
        )
    };
    stretches.filter(|it| it.len() > 1).map(piece).collect()
}

/// Bands of one kind, with an entry in the legend. Those of several curves are pale, so as not to
/// muddy each other, and their entry has no curve's colour.
pub fn captioned(bands: Vec<Layer>, caption: &str, are_overlaid: bool) -> Vec<Layer> {
    if !are_overlaid || bands.is_empty() {
        return bands.into_iter().map(|band| band.named(caption)).collect();
    }
    let key = match bands[0].mark {
        Mark::Dashed(_) => Mark::Dashed(Vec::new()),
        _ => Mark::Area(Vec::new()),
    };
    let key = key.in_ink(Ink::Faint).named(caption);
    bands.into_iter().chain([key]).map(Layer::light).collect()
}
