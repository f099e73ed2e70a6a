//! Any table of estimates, with their intervals.

use super::layout::{Layout, is_subject};
use crate::error::Result;
use crate::figures::groups::{Facet, Keys, Series, facetted};
use crate::figures::labels::{MOST_CATEGORIES, TOO_NARROW, axis_of, category_axis};
use crate::figures::tracks::{self, Estimate, Track};
use crate::report::figure::{Axis, Figure, Ink, Layer, Mark, Panel, Scale};
use crate::table::groups::Groups;
use crate::table::{Table, Vector};
use crate::words::counted;

/// From this many places along a number, the estimates are joined into a curve.
const FEWEST_ON_CURVE: usize = 7;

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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// A row for each name, read downwards.
    Rows,
    Dots,
    Curves,
    Bars,
}

/// Where each row of the table stands.
struct Places {
    axis: Axis,
    places: Vec<f64>,
    form: Form,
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
        let places = Places::of(&layout, &others, as_bars)?;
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

impl Places {
    /// `others` are the keys that vary and have no part in the layout.
    fn of(layout: &Layout, others: &[Series], as_bars: bool) -> Result<Self> {
        let (label, x) = layout.x.as_ref().expect("a complete layout has an axis");
        let is_told_apart = layout.tells_apart(x.len())?;
        if x.is_categorical() || as_bars || x.len() == 1 {
            let others = if is_told_apart { &[] } else { others };
            return Self::named(layout, others, as_bars);
        }
        let is_curve = is_told_apart
            && others.is_empty()
            && x.distinct().len() >= FEWEST_ON_CURVE
            && label != "row";
        let mut axis = axis_of(label, x);
        if axis.scale == Scale::Linear && x.values().iter().all(|it| it.fract() == 0.0) {
            axis.scale = Scale::Whole;
        }
        Ok(Self {
            axis,
            places: x.values().to_vec(),
            form: if is_curve { Form::Curves } else { Form::Dots },
        })
    }

    /// In the table's own order, each named by x and `others`.
    fn named(layout: &Layout, others: &[Series], as_bars: bool) -> Result<Self> {
        let keys: Vec<&Series> = layout.x.iter().chain(others).collect();
        let columns: Vec<Vector> = keys.iter().map(|(_, values)| values.clone()).collect();
        let groups = Groups::by_appearance(&columns, columns[0].len())?;
        let count = groups.count();
        if count > MOST_CATEGORIES {
            refuse!("this would name {count} rows, and a figure can name {MOST_CATEGORIES}";
                "filter the table first, or give x= a column of numbers");
        }
        let name = |&row: &u32| {
            let level = |it: &Vector| it.label(row as usize).unwrap_or_else(|| "NA".into());
            columns.iter().map(level).collect::<Vec<_>>().join(", ")
        };
        let mut names: Vec<String> = groups.first_rows.iter().map(name).collect();
        let mut places = vec![f64::NAN; columns[0].len()];
        for (index, rows) in groups.members().into_iter().enumerate() {
            for row in rows {
                places[row as usize] = if as_bars { index } else { count - 1 - index } as f64;
            }
        }
        if !as_bars {
            names.reverse();
        }
        let labels = keys
            .iter()
            .filter(|key| !is_subject(key))
            .map(|(label, _)| &label[..]);
        Ok(Self {
            axis: category_axis(&labels.collect::<Vec<_>>().join(", "), names),
            places,
            form: if as_bars { Form::Bars } else { Form::Rows },
        })
    }

    fn shortest_step(&self) -> f64 {
        let distinct = Vector::numbers(self.places.iter().copied()).distinct();
        let steps = distinct.windows(2).map(|pair| pair[1] - pair[0]);
        steps.reduce(f64::min).unwrap_or(1.0)
    }
}
