//! Models' predictions along one predictor, over the data.

use super::axes::title_with_others;
use super::curve::FittedCurve;
use super::gaps::title_with_gaps;
use super::section::{CurveOptions, Section};
use super::strata::{Stratum, Subject};
use crate::analysis::predicted_label;
use crate::context::Context;
use crate::error::Result;
use crate::figures::groups::MOST_ACROSS;
use crate::figures::labels::{TOO_NARROW, require_few_panels, title_of};
use crate::figures::tracks::captioned;
use crate::model::NotEstimable;
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel};

/// A curve, and how it is told from the others in its panel.
struct Drawn {
    curve: FittedCurve,
    ink: Ink,
    name: String,
}

pub fn curves(subjects: &[Subject], options: &CurveOptions, context: &Context) -> Result<Figure> {
    let mut sections: Vec<Section> = Vec::new();
    for subject in subjects {
        // Every model runs along the predictor that the first one took.
        let first = sections.first().map(|it| it.predictor().name.clone());
        let x = first.as_deref().or(options.x.as_deref());
        let section = Section::new(subject, x, subjects.len() == 1, options, context);
        sections.push(naming(section, subject, subjects.len())?);
    }
    let mut painter = Painter::default();
    let facets = &sections[0].facets;
    let mut figure = Figure::default();
    if options.overlay {
        for facet in facets {
            figure.panels.push(painter.shared_panel(&sections, facet)?);
        }
    } else {
        require_few_panels(sections.iter().map(|it| it.facets.len()).sum())?;
        for section in &sections {
            let panels = painter.own_panels(section, subjects.len());
            (figure.panels).extend(naming(panels, section.subject, subjects.len())?);
        }
        let is_grid = sections.len() > 1 && (2..=MOST_ACROSS).contains(&facets.len());
        figure.columns = is_grid.then_some(facets.len());
    }
    figure.title = title_with_gaps(title(&sections), painter.obstacle);
    figure.shares_x = true;
    figure.shares_y = (figure.panels.windows(2)).all(|it| it[0].y.label == it[1].y.label);
    figure
        .notes
        .extend(sections.iter().flat_map(Section::notes));
    let is_selected = |it: &Subject| it.fit.selection_caveat().is_some();
    if painter.has_band && subjects.iter().any(is_selected) {
        figure.notes.push(TOO_NARROW.into());
    }
    Ok(figure)
}

/// Among several models, an error says which one it is about.
fn naming<T>(outcome: Result<T>, subject: &Subject, models: usize) -> Result<T> {
    outcome.map_err(|error| match models {
        1 => error,
        _ => error.within(&subject.name),
    })
}

fn title(sections: &[Section]) -> String {
    let first = &sections[0];
    let Subject { fit, units, .. } = first.subject;
    let subject = match sections {
        [_] => title_of(fit),
        _ => format!(
            "{} against {}",
            predicted_label(fit, *units),
            first.predictor().name
        ),
    };
    // The model that holds the most predictors says where.
    let held = |it: &&Section| it.typical.predictors.len().saturating_sub(it.varied.len());
    let fullest = sections.iter().rev().max_by_key(held).unwrap_or(first);
    title_with_others(subject, &fullest.typical, &fullest.varied)
}

/// Makes panels, and remembers what the figure has to say of them.
#[derive(Default)]
struct Painter {
    obstacle: Option<NotEstimable>,
    has_band: bool,
}

impl Painter {
    /// One for each facet.
    fn own_panels(&mut self, section: &Section, models: usize) -> Result<Vec<Panel>> {
        let mut panels = Vec::new();
        for facet in &section.facets {
            let model = (models > 1).then_some(&section.subject.name);
            let names = model.into_iter().chain([&facet.name]);
            let names: Vec<&str> = names
                .map(String::as_str)
                .filter(|it| !it.is_empty())
                .collect();
            panels.push(self.own_panel(section, facet)?.titled(names.join(": ")));
        }
        Ok(panels)
    }

    fn own_panel(&mut self, section: &Section, facet: &Stratum) -> Result<Panel> {
        let is_grouped = section.groups.len() > 1;
        let curves = section.curves(facet)?;
        if section.has_strands() {
            return self.strands_panel(section, facet, curves);
        }
        let has_curve_each = is_grouped && curves.len() > 1;
        let mut panel = section.empty_panel();
        for (series, group) in section.groups.iter().enumerate() {
            let name = match is_grouped {
                true if has_curve_each => "",
                true => &group.name,
                false => training_name(section),
            };
            let points = section.points(&group.within(facet).positions);
            panel = panel.with_all(points.map(|it| it.series(series).named(name)));
        }
        panel = panel.with_all(section.support_layers(facet)?);
        if let Some(points) = section.test_points(facet)? {
            let series = section.groups.len().max(2);
            panel = panel.with(Mark::Points(points).series(series).named("test"));
        }
        let drawn = curves.into_iter().enumerate().map(|(series, curve)| {
            let (ink, name) = match is_grouped {
                true if has_curve_each => (Ink::Series(series), &*section.groups[series].name),
                true => (Ink::Dark, ""),
                false => (Ink::Series(1), ""),
            };
            let name = name.to_owned();
            Drawn { curve, ink, name }
        });
        Ok(panel.with_all(self.layers(drawn.collect(), section.reach())))
    }

    /// Thin curves of one colour, over grey points.
    fn strands_panel(
        &mut self,
        section: &Section,
        facet: &Stratum,
        curves: Vec<FittedCurve>,
    ) -> Result<Panel> {
        let mut panel = backdrop(section, facet)?;
        for curve in curves {
            self.obstacle = self.obstacle.or(curve.obstacle);
            panel = panel.with(framed(curve.line.series(0).light(), section.reach()));
        }
        Ok(panel)
    }

    /// The first model's data leave the colours to the models' curves.
    fn shared_panel(&mut self, sections: &[Section], facet: &Stratum) -> Result<Panel> {
        let first = &sections[0];
        let panel = backdrop(first, facet)?.titled(&facet.name);
        let mut drawn = Vec::new();
        for (series, section) in sections.iter().enumerate() {
            if section.empty_panel().y.label != panel.y.label {
                refuse!("{} and {} predict different things, so they cannot share an axis",
                    first.subject.name, section.subject.name; "leave out overlay=");
            }
            let Some(facet) = section.facets.iter().find(|it| it.level == facet.level) else {
                continue;
            };
            let curves = naming(section.curves(facet), section.subject, sections.len())?;
            drawn.extend(curves.into_iter().map(|curve| Drawn {
                curve,
                ink: Ink::Series(series),
                name: section.subject.name.clone(),
            }));
        }
        Ok(panel.with_all(self.layers(drawn, first.reach())))
    }

    /// The bands, kind by kind, and then the lines over them.
    fn layers(&mut self, drawn: Vec<Drawn>, reach: Option<(f64, f64)>) -> Vec<Layer> {
        let are_overlaid = drawn.len() > 1;
        let mut kinds: Vec<(String, Vec<Layer>)> = Vec::new();
        let mut lines = Vec::new();
        for Drawn { curve, ink, name } in drawn {
            self.obstacle = self.obstacle.or(curve.obstacle);
            for band in curve.bands {
                let pieces = band.pieces.into_iter().map(|piece| piece.in_ink(ink));
                let pieces: Vec<Layer> = match band.holds_cases {
                    // Among pale confidence bands, only dashes tell the other kind apart.
                    true if are_overlaid => vec![band.edges.in_ink(ink).light()],
                    true => pieces.map(Layer::light).collect(),
                    false => pieces.map(|piece| framed(piece, reach)).collect(),
                };
                match kinds.iter_mut().find(|(known, _)| *known == band.caption) {
                    Some((_, layers)) => layers.extend(pieces),
                    None => kinds.push((band.caption, pieces)),
                }
            }
            lines.push(framed(curve.line.in_ink(ink), reach).named(name));
        }
        self.has_band |= !kinds.is_empty();
        let bands = kinds.into_iter();
        let bands = bands.flat_map(|(caption, layers)| captioned(layers, &caption, are_overlaid));
        bands.chain(lines).collect()
    }
}

/// A facet's data, in no group's colour.
fn backdrop(section: &Section, facet: &Stratum) -> Result<Panel> {
    let points = section.points(&facet.positions);
    let points = points.map(|it| it.in_ink(Ink::Faint).named(training_name(section)));
    let test = section.test_points(facet)?;
    let test = test.map(|points| Mark::Rings(points).in_ink(Ink::Dark).named("test"));
    Ok(section.empty_panel().with_all(points).with_all(test))
}

/// The axes hold it, unless it goes beyond `reach`.
fn framed(layer: Layer, reach: Option<(f64, f64)>) -> Layer {
    let is_wild = reach.is_some_and(|(low, high)| {
        let points = layer.mark.bounding_points();
        points.iter().any(|&(_, y)| y < low || y > high)
    });
    if is_wild { layer.clipped() } else { layer }
}

fn training_name(section: &Section) -> &'static str {
    if section.has_test_rows() {
        "training"
    } else {
        ""
    }
}
