//! One column's distribution: histograms, densities, boxes and counts.

use super::bins::{Binning, Bins};
use super::groups::{Counted, Facet, Group, Keys, Series, categories, common};
use super::labels::{axis_of, category_axis};
use super::shapes::{box_at, density};
use super::tracks::{self, Estimate, Track};
use super::view::AxisView;
use crate::error::Result;
use crate::report::figure::{Axis, Panel, Scale};
use crate::words::counted;

/// Categories stand 1 apart, and this leaves a gap between their boxes.
const BOX_HALF_WIDTH: f64 = 0.3;

#[derive(Clone)]
pub enum Form {
    Histogram(Option<Binning>),
    Density,
    Boxes,
}

pub struct Distribution<'a> {
    pub column: &'a Series,
    pub keys: &'a Keys,
    pub view: AxisView,
}

impl Distribution<'_> {
    /// One for each facet. What they leave out is added to `notes`.
    pub fn panels(&self, form: &Form, notes: &mut Vec<String>) -> Result<Vec<Panel>> {
        let (label, vector) = self.column;
        let facets = self.keys.facets(vector.len())?;
        notes.extend(self.keys.missing_note(&[self.column]));
        let panels: Vec<Panel> = if vector.is_categorical() {
            let categories = categories(self.column)?;
            let panel = |facet| self.counts(facet, &categories);
            facets.iter().map(panel).collect()
        } else {
            let samples = facets.iter().flat_map(|facet| self.samples(facet));
            let all: Vec<f64> = samples.flat_map(|sample| sample.values).collect();
            if all.is_empty() {
                refuse!("{label} has no values to plot"; "`describe` shows what is missing");
            }
            notes.extend(self.unplaced_note(form, &all)?);
            match form {
                Form::Histogram(binning) => self.histograms(&facets, &all, binning.as_ref(), notes),
                Form::Density => facets.iter().map(|it| self.densities(it)).collect(),
                Form::Boxes => facets.iter().map(|it| self.boxes(it)).collect(),
            }
        };
        let titled = |(panel, facet): (Panel, &Facet)| panel.titled(&facet.name);
        Ok(panels.into_iter().zip(&facets).map(titled).collect())
    }

    /// One for each group.
    fn samples(&self, facet: &Facet) -> Vec<Counted> {
        let sample = |group: &Group| facet.counted(&self.column.1, &group.rows);
        facet.groups.iter().map(sample).collect()
    }

    fn axis(&self) -> Axis {
        self.view.axis(&self.column.0, &self.column.1)
    }

    fn count_axis(&self) -> Axis {
        match &self.keys.frequencies {
            Some((label, _)) => Axis::from(label),
            None => Axis::new("rows", Scale::Whole),
        }
    }

    /// On the values that a logarithmic axis has no place for.
    fn unplaced_note(&self, form: &Form, all: &[f64]) -> Result<Option<String>> {
        if !self.view.is_log || matches!(form, Form::Boxes) {
            return Ok(None);
        }
        let count = all.iter().filter(|&&value| value <= 0.0).count();
        if count == all.len() {
            refuse!("{} is never above zero, so it has no logarithm", self.column.0;
                "leave out log=");
        }
        let rows = counted(count, "row");
        Ok((count > 0).then(|| format!("Leaves out {rows} at or below zero.")))
    }

    fn counts(&self, facet: &Facet, categories: &[Group]) -> Panel {
        let (label, vector) = self.column;
        let track = |group: &Group| {
            let count = |(place, category): (usize, &Group)| {
                let sample = facet.counted(vector, &common(&category.rows, &group.rows));
                Estimate::without_interval(place as f64, sample.total())
            };
            Track {
                name: group.name.clone(),
                estimates: categories.iter().enumerate().map(count).collect(),
            }
        };
        let tracks: Vec<Track> = facet.groups.iter().map(track).collect();
        let levels = categories.iter().map(|category| &category.level);
        Panel::new(category_axis(label, levels), self.count_axis()).with_all(tracks::bars(&tracks))
    }

    /// All have the same bins.
    fn histograms(
        &self,
        facets: &[Facet],
        all: &[f64],
        binning: Option<&Binning>,
        notes: &mut Vec<String>,
    ) -> Vec<Panel> {
        let is_log = self.view.is_log;
        let bins = Bins::new(all, binning, is_log);
        let is_outside = |&&it: &&f64| bins.position(it).is_none() && (it > 0.0 || !is_log);
        let outside = all.iter().filter(is_outside).count();
        if outside > 0 {
            let rows = counted(outside, "row");
            notes.push(format!("Leaves out {rows} beyond the bins."));
        }
        // A wider bin holds more, which its height must not pass off as a peak.
        let as_densities = !bins.are_even(is_log);
        let heights = match as_densities {
            true => Axis::from("density"),
            false => self.count_axis(),
        };
        let mut panels = Vec::new();
        for facet in facets {
            let mut panel = Panel::new(self.axis(), heights.clone());
            for (series, sample) in self.samples(facet).iter().enumerate() {
                let bars = bins.bars(sample, as_densities).series(series);
                panel = panel.with(bars.named(&facet.groups[series].name));
            }
            panels.push(panel);
        }
        panels
    }

    fn densities(&self, facet: &Facet) -> Panel {
        let is_log = self.view.is_log;
        let heights = match is_log {
            true => "density per tenfold",
            false => "density",
        };
        let mut panel = Panel::new(self.axis(), heights);
        for (series, sample) in self.samples(facet).iter().enumerate() {
            if sample.values.iter().any(|&value| value > 0.0 || !is_log) {
                let [area, line] = density(sample, is_log).map(|mark| mark.series(series));
                panel = panel.with_all([area, line.named(&facet.groups[series].name)]);
            }
        }
        panel
    }

    fn boxes(&self, facet: &Facet) -> Panel {
        let by_label = self.keys.by.as_ref().map_or("", |(label, _)| label);
        let levels = facet.groups.iter().map(|group| &group.level);
        let values = axis_of(&self.column.0, &self.column.1);
        let mut panel = Panel::new(category_axis(by_label, levels), values);
        for (place, sample) in self.samples(facet).iter().enumerate() {
            panel = panel.with_all(box_at(sample, place as f64, BOX_HALF_WIDTH, 0, ""));
        }
        panel
    }
}
