//! One column against another: points, lines, boxes and bars.

use super::groups::{Facet, Group, Keys, MOST_GROUPS, Series, categories, common};
use super::labels::{MOST_CATEGORIES, axis_of, category_axis, strands_note};
use super::shapes::{box_at, scatter};
use super::tracks::{self, Estimate, Track};
use crate::error::Result;
use crate::numeric::stats::{range, weighted_mean};
use crate::report::figure::{Axis, Layer, Mark, Panel, Point};

/// More than a figure has pixels across, so that a line through their extremes looks the same.
const SLIVERS: usize = 2000;
/// From four points to a sliver, keeping two of them is a saving.
const SHORTEST_SLIVER: usize = 4;

/// More thin lines would be one blot.
const MOST_LINES: usize = 10_000;

/// Of the distance between categories, what the boxes at one of them share.
const BOXES_WIDTH: f64 = 0.7;
/// Of a box's share; a little under a half leaves a gap to the next.
const BOX_HALF_WIDTH: f64 = 0.42;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// Or boxes, where x is a factor.
    Points,
    /// Likewise.
    Line,
    Bars,
}

pub struct Relation<'a> {
    pub x: &'a Series,
    pub y: &'a Series,
    pub keys: &'a Keys,
}

impl Relation<'_> {
    /// One for each facet. What a reader should know of them is added to `notes`.
    pub fn panels(&self, form: Form, notes: &mut Vec<String>) -> Result<Vec<Panel>> {
        let ((x_label, x), (y_label, y)) = (self.x, self.y);
        let facets = match form == Form::Line && !x.is_categorical() {
            true => self.keys.facets_of_at_most(y.len(), MOST_LINES)?,
            false => self.keys.facets(y.len())?,
        };
        notes.extend(self.keys.missing_note(&[self.x, self.y]));
        let mut y_axis = self.response_axis()?;
        let panel = |facet: &Facet, axes: [&Axis; 2], layers: Vec<Layer>| {
            let panel = Panel::new(axes[0].clone(), axes[1].clone());
            panel.titled(&facet.name).with_all(layers)
        };
        if form != Form::Bars && !x.is_categorical() {
            notes.extend(self.note(form, &facets));
            let count = facets[0].groups.len();
            let by = self.keys.by.as_ref().filter(|_| count > MOST_GROUPS);
            notes.extend(by.map(|(label, _)| strands_note(label, count)));
            let axes = [&axis_of(x_label, x), &y_axis];
            let scatter = |facet| panel(facet, axes, self.points_or_lines(facet, form));
            return Ok(facets.iter().map(scatter).collect());
        }
        if y.is_text() {
            refuse!("{y_label} and {x_label} are both categories";
                "write plot {x_label}, by={y_label}");
        }
        let categories = categories(self.x)?;
        if form == Form::Bars && has_repeats(&facets, &categories) {
            y_axis.label = format!("mean of {y_label}");
        }
        let x_axis = category_axis(x_label, categories.iter().map(|it| &it.level));
        let layers = |facet| match form {
            Form::Bars => self.bars(facet, &categories),
            Form::Points | Form::Line => self.boxes(facet, &categories),
        };
        let by_category = |facet| panel(facet, [&x_axis, &y_axis], layers(facet));
        Ok(facets.iter().map(by_category).collect())
    }

    fn response_axis(&self) -> Result<Axis> {
        let (label, values) = self.y;
        let Some(levels) = values.levels() else {
            return Ok(axis_of(label, values));
        };
        if levels.len() > MOST_CATEGORIES {
            refuse!("{label} is text with many levels"; "put a numeric column on the left of ~");
        }
        Ok(category_axis(label, levels))
    }

    fn path(&self, group: &Group) -> Vec<Point> {
        let (x, y) = (self.x.1.values(), self.y.1.values());
        let rows = group.rows.iter().map(|&row| row as usize);
        rows.map(|row| (x[row], y[row])).collect()
    }

    fn note(&self, form: Form, facets: &[Facet]) -> Option<String> {
        if form == Form::Points {
            let (label, _) = self.keys.frequencies.as_ref()?;
            return Some(format!("A point's area goes with {label}."));
        }
        let mut groups = facets.iter().flat_map(|facet| &facet.groups);
        let turns_back = groups.any(|group| !runs_one_way(&self.path(group)));
        turns_back.then(|| format!("Joined in the order of the rows, not of {}.", self.x.0))
    }

    /// Thin lines of one colour, for groups that are too many for a colour each.
    fn strands(&self, facet: &Facet) -> Vec<Layer> {
        let broken = |group| self.path(group).into_iter().chain([(f64::NAN, f64::NAN)]);
        let (line, lone_points) = joined(&facet.groups.iter().flat_map(broken).collect::<Vec<_>>());
        let marks = lone_points.into_iter().chain([line]);
        marks.map(|mark| mark.series(0).light()).collect()
    }

    fn points_or_lines(&self, facet: &Facet, form: Form) -> Vec<Layer> {
        if facet.groups.len() > MOST_GROUPS {
            return self.strands(facet);
        }
        let (x, y) = (self.x.1.values(), self.y.1.values());
        let mut layers = Vec::new();
        for (series, group) in facet.groups.iter().enumerate() {
            let mark = if form == Form::Line {
                let (line, lone_points) = joined(&self.path(group));
                layers.extend(lone_points.map(|points| points.series(series)));
                line
            } else {
                scatter(x, y, facet.frequencies(), &group.rows)
            };
            layers.push(mark.series(series).named(&group.name));
        }
        layers
    }

    fn boxes(&self, facet: &Facet, categories: &[Group]) -> Vec<Layer> {
        let width = BOXES_WIDTH / facet.groups.len() as f64;
        let mut layers = Vec::new();
        for (series, group) in facet.groups.iter().enumerate() {
            for (index, category) in categories.iter().enumerate() {
                let sample = facet.counted(&self.y.1, &common(&category.rows, &group.rows));
                let place = index as f64 - BOXES_WIDTH / 2.0 + width * (series as f64 + 0.5);
                let half_width = BOX_HALF_WIDTH * width;
                layers.extend(box_at(&sample, place, half_width, series, &group.name));
            }
        }
        layers
    }

    /// As high as the mean of their rows.
    fn bars(&self, facet: &Facet, categories: &[Group]) -> Vec<Layer> {
        let track = |group: &Group| {
            let mean = |(place, category): (usize, &Group)| {
                let sample = facet.counted(&self.y.1, &common(&category.rows, &group.rows));
                let mean = weighted_mean(&sample.values, sample.counts.as_deref());
                Estimate::without_interval(place as f64, mean)
            };
            Track {
                name: group.name.clone(),
                estimates: categories.iter().enumerate().map(mean).collect(),
            }
        };
        tracks::bars(&facet.groups.iter().map(track).collect::<Vec<_>>())
    }
}

/// Whether some bar stands for several rows.
fn has_repeats(facets: &[Facet], categories: &[Group]) -> bool {
    let mut groups = facets.iter().flat_map(|facet| &facet.groups);
    groups.any(|group| (categories.iter()).any(|it| common(&it.rows, &group.rows).len() > 1))
}

fn runs_one_way(path: &[Point]) -> bool {
    let places = || path.iter().map(|(x, _)| x).filter(|x| !x.is_nan());
    places().is_sorted() || places().rev().is_sorted()
}

/// A line that breaks at a missing value, and any points that this leaves alone. A long series
/// keeps only the extremes of each sliver of it, which look the same.
fn joined(path: &[Point]) -> (Mark, Option<Mark>) {
    let sliver = path.len() / SLIVERS;
    let is_thinned = sliver >= SHORTEST_SLIVER && runs_one_way(path);
    let mut line = Vec::new();
    let mut lone_points = Vec::new();
    for stretch in path.split(|(x, y)| !x.is_finite() || !y.is_finite()) {
        if stretch.len() < 2 {
            lone_points.extend(stretch);
            continue;
        }
        if !line.is_empty() {
            line.push((f64::NAN, f64::NAN));
        }
        if is_thinned {
            line.extend(stretch.chunks(sliver).flat_map(extremes));
        } else {
            line.extend(stretch);
        }
    }
    let has_lone_points = !lone_points.is_empty();
    let lone_points = has_lone_points.then_some(Mark::Points(lone_points));
    (Mark::Line(line), lone_points)
}

fn extremes(sliver: &[Point]) -> [Point; 2] {
    let heights: Vec<f64> = sliver.iter().map(|&(_, y)| y).collect();
    let (low, high) = range(&heights);
    let (first, _) = sliver[0];
    let (last, _) = sliver[sliver.len() - 1];
    [(first, low), (last, high)]
}
