//! Any table of estimates, with their intervals.

use super::layout::{Layout, is_subject};
use super::places::{Form, Places};
use crate::error::Result;
use crate::figures::groups::{Facet, Keys, facetted};
use crate::figures::labels::TOO_NARROW;
use crate::figures::tracks::{self, Estimate, Track};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel};
use crate::table::Table;
use crate::words::{counted, listed};

/// Each list has a value for each row of `keys`.
pub struct Estimates {
    pub title: String,
    /// The columns that say what each row is about.
    pub keys: Table,
    /// What is estimated.
    pub label: String,
    pub values: Vec<f64>,
    /// The narrowest comes last.
    pub intervals: Vec<Intervals>,
}

pub struct Intervals {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
    /// "95% confidence"; `None` where the table does not say.
    pub kind: Option<String>,
}

impl Intervals {
    fn caption(&self, noun: &str) -> String {
        match &self.kind {
            Some(kind) => format!("{kind} {noun}"),
            None => "lower to upper".into(),
        }
    }
}

impl Estimates {
    /// `is_selected` says that the same data chose the model's terms.
    pub fn figure(&self, mut layout: Layout, as_bars: bool, is_selected: bool) -> Result<Figure> {
        let height = self.keys.height();
        let ends = self.intervals.iter().flat_map(|it| &it.lower);
        if self.values.iter().chain(ends).all(|value| value.is_nan()) {
            refuse!("this table has no estimate to draw"; "its notes say why, or it has no rows");
        }
        let others = layout.complete(&self.keys)?;
        let places = Places::of(&layout, &self.keys, &others, as_bars)?;
        let has_zero = layout.x.iter().chain(&layout.facet).any(is_subject) && height > 1;
        let are_facets_alike = !layout.facet.as_ref().is_some_and(is_subject);
        let keys = Keys {
            by: layout.by,
            facet: layout.facet,
            frequencies: None,
        };
        let facets = keys.facets(height)?;
        let panels = facets.iter().map(|it| self.panel(it, &places, has_zero));
        let mut figure = facetted(self.title.clone(), vec![panels.collect()]);
        match places.form {
            Form::Rows => figure.shares_x &= are_facets_alike,
            _ => figure.shares_y &= are_facets_alike,
        }
        figure.notes.extend(keys.missing_note(&[]));
        figure.notes.extend(self.notes(&places));
        if places.form == Form::Dots && !others.is_empty() {
            let names = listed(others.iter().map(|(name, _)| name));
            figure = figure.noted(format!("The rows also differ in {names}."));
        }
        figure
            .notes
            .extend(is_selected.then(|| TOO_NARROW.to_owned()));
        Ok(figure)
    }

    fn notes(&self, places: &Places) -> Vec<String> {
        let mut notes = Vec::new();
        if places.form != Form::Curves {
            notes.extend(match &self.intervals[..] {
                [] => None,
                [Intervals { kind: None, .. }] => Some("Lines run from lower to upper.".into()),
                [only] => Some(format!("Lines are {}.", only.caption("intervals"))),
                [wide, .., narrow] => Some(format!(
                    "Thick lines are {}, and thin ones {}.",
                    narrow.caption("intervals"),
                    wide.caption("intervals")
                )),
            });
        }
        let is_blank = |&row: &usize| {
            let has_no_interval = self.intervals.iter().all(|it| it.lower[row].is_nan());
            places.places[row].is_nan() || (self.values[row].is_nan() && has_no_interval)
        };
        let blank = (0..self.values.len()).filter(is_blank).count();
        notes
            .extend((blank > 0).then(|| format!("Nothing to draw for {}.", counted(blank, "row"))));
        notes
    }

    fn tracks(&self, facet: &Facet, places: &Places, intervals: Option<&Intervals>) -> Vec<Track> {
        let estimate = |&row: &u32| {
            let row = row as usize;
            Estimate {
                place: places.places[row],
                value: self.values[row],
                lower: intervals.map_or(f64::NAN, |it| it.lower[row]),
                upper: intervals.map_or(f64::NAN, |it| it.upper[row]),
            }
        };
        let mut tracks = Vec::new();
        for group in &facet.groups {
            let mut estimates: Vec<Estimate> = group.rows.iter().map(estimate).collect();
            estimates.retain(|it| !it.place.is_nan());
            estimates.sort_by(|a, b| a.place.total_cmp(&b.place));
            let name = group.name.clone();
            tracks.push(Track { name, estimates });
        }
        tracks
    }

    fn layers(&self, facet: &Facet, places: &Places, intervals: Option<&Intervals>) -> Vec<Layer> {
        let tracks = self.tracks(facet, places, intervals);
        let caption = intervals.map_or(String::new(), |it| it.caption("band"));
        match places.form {
            Form::Rows => tracks::rows(&tracks),
            Form::Dots => tracks::dots(&tracks, places.shortest_step()),
            Form::Curves => tracks::curves(&tracks, &caption),
            Form::Bars => tracks::bars(&tracks),
        }
    }

    fn panel(&self, facet: &Facet, places: &Places, has_zero: bool) -> Panel {
        let (mut panel, zero) = match places.form {
            Form::Rows => (
                Panel::new(&self.label, places.axis.clone()),
                Mark::VerticalRule(0.0),
            ),
            _ => (
                Panel::new(places.axis.clone(), &self.label),
                Mark::HorizontalRule(0.0),
            ),
        };
        panel = panel.with_all(has_zero.then(|| zero.in_ink(Ink::Faint)));
        if let [wide, _] = &self.intervals[..] {
            let is_interval = |it: &Layer| match places.form {
                Form::Curves => matches!(it.mark, Mark::Area(_)),
                _ => matches!(it.mark, Mark::Line(_)),
            };
            let layers = self.layers(facet, places, Some(wide)).into_iter();
            panel = panel.with_all(layers.filter(is_interval).map(Layer::light));
        }
        let layers = self.layers(facet, places, self.intervals.last());
        panel.titled(&facet.name).with_all(layers)
    }
}
