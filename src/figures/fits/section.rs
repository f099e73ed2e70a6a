//! One model along one predictor, with the others at typical values.

use super::axes::{extrapolation_note, inverse_note, numeric_predictor, observed, training_values};
use super::curve::{Bands, FittedCurve, IntervalKind, Tracer};
use super::gaps::nothing_to_draw;
use super::strata::{Divider, Stratum, Subject};
use crate::analysis::predicted_label;
use crate::analysis::typical::{Typical, keep_dependences, levels};
use crate::context::Context;
use crate::error::Result;
use crate::expr::numeric;
use crate::figures::groups::{MOST_GROUPS, require_few_values};
use crate::figures::labels::{MOST_PANELS, strands_note, weights_note};
use crate::figures::shapes::scatter;
use crate::figures::view::AxisView;
use crate::formula::Unseen;
use crate::model::{Fit, InputSummary};
use crate::numeric::stats::range;
use crate::report::figure::{Ink, Layer, Mark, Panel};
use crate::table::{Rows, Table};
use crate::words::counted;

/// Enough for the steps of a tree to look upright.
const GRID_POINTS: usize = 300;
/// Unasked, the curves and bands of more levels would hide each other.
const MOST_LEVELS: usize = 5;
/// More thin curves would be one blot.
const MOST_STRANDS: usize = 200;
/// In ranges of the response, each way. The data then keep a third of the plot.
const REACH_BEYOND_DATA: f64 = 1.0;

pub struct CurveOptions {
    pub x: Option<String>,
    pub test: Option<Table>,
    pub overlay: bool,
    pub bands: Bands,
    pub view: AxisView,
}

/// The predictor and the response of some rows.
struct Data {
    x: Vec<f64>,
    y: Vec<f64>,
}

pub struct Section<'a> {
    pub subject: &'a Subject,
    pub typical: Typical,
    pub facets: Vec<Stratum>,
    /// Each has a colour.
    pub groups: Vec<Stratum>,
    /// The positions of the predictors that are not held at typical values, the one along x first.
    pub varied: Vec<usize>,
    /// `None` for a model from a file, and on a link's scale.
    training: Option<Data>,
    test: Option<Data>,
    /// The predictor's values at which to predict.
    grid: Vec<f64>,
    options: &'a CurveOptions,
    context: &'a Context,
}

impl<'a> Section<'a> {
    pub fn new(
        subject: &'a Subject,
        x: Option<&str>,
        is_only_model: bool,
        options: &'a CurveOptions,
        context: &'a Context,
    ) -> Result<Self> {
        let fit = &*subject.fit;
        let mut typical = Typical::for_made_up_rows(fit, context)?;
        let x = numeric_predictor(&typical, x, None)?;
        let [facets, groups] = strata(subject, &typical, x, is_only_model, options.bands)?;
        let mut varied = vec![x];
        varied.extend(groups[0].within(&facets[0]).set_predictors());
        keep_dependences(&mut typical, fit, &varied, context)?;
        let predictor = &typical.predictors[x];
        let mut training = None;
        if let Ok(sample) = fit.sample() {
            training = Data::of(subject, training_values(fit, x)?.values(), &sample.rows)?;
        }
        let mut test = None;
        if let Some(table) = &options.test {
            let column = table.require(&predictor.name)?;
            test = Data::of(subject, numeric(&column)?, &Rows::all(table))?;
        }
        let mut places = predictor.values.values().to_vec();
        places.extend(training.iter().chain(&test).flat_map(|data| &data.x));
        Ok(Self {
            grid: (options.view).grid(options.view.span(&places), GRID_POINTS),
            subject,
            typical,
            facets,
            groups,
            varied,
            training,
            test,
            options,
            context,
        })
    }

    fn fit(&self) -> &Fit {
        &self.subject.fit
    }

    pub fn predictor(&self) -> &InputSummary {
        &self.typical.predictors[self.varied[0]]
    }

    pub fn empty_panel(&self) -> Panel {
        let InputSummary { name, values, .. } = self.predictor();
        let response = predicted_label(self.fit(), self.subject.units);
        Panel::new(self.options.view.axis(name, values), response)
    }

    /// The heights within which a curve or a band may stretch the y axis. One that goes further
    /// would flatten the data, and is cut off. `None` if the data are no guide.
    pub fn reach(&self) -> Option<(f64, f64)> {
        let data = self
            .training
            .as_ref()
            .filter(|_| self.extrapolation_note().is_none())?;
        let (low, high) = range(&data.y);
        let margin = REACH_BEYOND_DATA * (high - low);
        Some((low - margin, high + margin))
    }

    /// Whether the groups are too many for a colour each.
    pub fn has_strands(&self) -> bool {
        self.groups.len() > MOST_GROUPS
    }

    fn extrapolation_note(&self) -> Option<String> {
        extrapolation_note(self.predictor(), self.options.view.limits?)
    }

    /// One for each group, unless the model does not know of them. They are not all blank.
    pub fn curves(&self, facet: &Stratum) -> Result<Vec<FittedCurve>> {
        let tracer = Tracer {
            fit: self.fit(),
            units: self.subject.units,
            bands: self.options.bands,
            grid: &self.grid,
            context: self.context,
        };
        let count = match self.groups[0].moves_predictions() {
            true => self.groups.len(),
            false => 1,
        };
        let along = [(self.varied[0], self.grid.clone())];
        let curve =
            |group: &Stratum| tracer.curve(&group.within(facet).rows(&self.typical, &along)?);
        let curves: Vec<_> = (self.groups[..count].iter().map(curve)).collect::<Result<_>>()?;
        if self.facets.len() == 1 && curves.iter().all(|curve| curve.is_blank) {
            let obstacle = curves.iter().find_map(|curve| curve.obstacle);
            return Err(nothing_to_draw(&self.predictor().name, obstacle));
        }
        Ok(curves)
    }

    /// The training rows at these positions.
    pub fn points(&self, positions: &[u32]) -> Option<Mark> {
        let Data { x, y } = self.training.as_ref()?;
        Some(scatter(
            x,
            y,
            self.fit().sample().ok()?.weights(),
            positions,
        ))
    }

    pub fn has_test_rows(&self) -> bool {
        self.test.is_some()
    }

    pub fn test_points(&self, facet: &Stratum) -> Result<Option<Vec<(f64, f64)>>> {
        let (Some(Data { x, y }), Some(table)) = (&self.test, &self.options.test) else {
            return Ok(None);
        };
        let divider = Divider {
            fit: self.fit(),
            typical: &self.typical,
            varied: &self.varied,
        };
        let rows = match &self.subject.facet {
            Some(key) => divider.members(key, facet, table)?,
            None => (0..table.height() as u32).collect(),
        };
        let points = rows.iter().map(|&row| (x[row as usize], y[row as usize]));
        Ok(Some(points.collect()))
    }

    /// Rings about the support vectors, and each one's slack: how far outside the tube it lies.
    pub fn support_layers(&self, facet: &Stratum) -> Result<Vec<Layer>> {
        let fit = self.fit();
        let (Some(tube), Some(Data { x, y })) = (fit.details.tube(), &self.training) else {
            return Ok(Vec::new());
        };
        let positions = facet.positions.iter().map(|&at| at as usize);
        let support: Vec<usize> = positions.filter(|&at| tube.is_support[at]).collect();
        let rings = Mark::Rings(support.iter().map(|&at| (x[at], y[at])).collect());
        let mut layers = vec![rings.in_ink(Ink::Dark).light().named("support vector")];
        // Where other predictors are held, a row's own tube is not the one that is drawn.
        let is_own_tube = self.typical.describe_others(&self.varied).is_none();
        if is_own_tube && self.options.bands.kind.has_confidence() {
            let rows = fit.sample()?.rows.at(support.iter().copied());
            let predictions = (fit.predictor).predict(&rows, Unseen::Missing, self.context)?;
            let edges = predictions.band(&vec![tube.epsilon; rows.len()], self.subject.units);
            let slack = support.iter().enumerate().filter_map(|(index, &at)| {
                let nearest = y[at].max(edges.lower[index]).min(edges.upper[index]);
                let line = [nearest, y[at], f64::NAN].map(|height| (x[at], height));
                (nearest != y[at]).then_some(line)
            });
            let slack = Mark::Dashed(slack.flatten().collect()).in_ink(Ink::Dark);
            layers.insert(0, slack.light().named("slack"));
        }
        Ok(layers)
    }

    pub fn notes(&self) -> Vec<String> {
        let Subject {
            fit,
            units,
            by,
            facet,
            ..
        } = self.subject;
        let mut notes = Vec::from_iter(self.extrapolation_note());
        notes.extend(inverse_note(fit, *units));
        notes.extend(weights_note(fit).filter(|_| self.training.is_some()));
        if !fit.has_rows() && self.test.is_none() {
            let note = match fit.is_scanned() {
                true => "The model's rows are scanned, and not shown; test= adds some.",
                false => "A model file holds no rows to show; test= adds some.",
            };
            notes.push(note.into());
        }
        if !self.groups[0].within(&self.facets[0]).has_own_effects(fit) {
            notes.push("The curve is for the average group.".into());
        }
        if let Some(key) = by.as_ref().filter(|_| self.has_strands()) {
            notes.push(strands_note(&key.label, self.groups.len()));
        }
        for (key, strata) in [(by, &self.groups), (facet, &self.facets)] {
            let Some(key) = key else { continue };
            if !strata[0].moves_predictions() {
                notes.push(format!("One curve serves for every {}.", key.label));
            }
            let placed: usize = strata.iter().map(|it| it.positions.len()).sum();
            let missing = Stratum::whole(fit).positions.len() - placed;
            if missing > 0 {
                let rows = counted(missing, "row");
                notes.push(format!("Leaves out {rows} where {} is missing.", key.label));
            }
        }
        notes
    }
}

impl Data {
    fn of(subject: &Subject, x: &[f64], rows: &Rows) -> Result<Option<Self>> {
        let response = observed(&subject.fit, rows, subject.units)?;
        Ok(response.map(|y| Self {
            x: x.to_vec(),
            y: y.values().to_vec(),
        }))
    }
}

/// The facets and the groups. Without `by=`, a model that is alone has a group for each level of
/// its first factor, if those are few.
fn strata(
    subject: &Subject,
    typical: &Typical,
    x: usize,
    is_only_model: bool,
    bands: Bands,
) -> Result<[Vec<Stratum>; 2]> {
    let divider = Divider {
        fit: &subject.fit,
        typical,
        varied: &[x],
    };
    let facets = divider.strata(subject.facet.as_ref(), MOST_PANELS)?;
    let is_free_factor = |index: &usize| {
        typical.predictors[*index].is_categorical
            && facets[0].set_predictors().all(|it| it != *index)
    };
    let factor = (0..typical.predictors.len()).find(is_free_factor);
    let factor = factor.map(|index| (index, levels(&typical.predictors[index])));
    let groups = match factor.filter(|_| is_only_model && subject.by.is_none()) {
        Some((index, levels)) if levels.len() <= MOST_LEVELS => divider.of_factor(index, levels)?,
        _ => divider.strata(subject.by.as_ref(), MOST_STRANDS)?,
    };
    // Thin curves of one colour have no bands, and say nothing of groups that share a curve.
    let asks_for_bands =
        bands.level.is_some() || !matches!(bands.kind, IntervalKind::Auto | IntervalKind::None);
    if let Some(key) = &subject.by
        && (asks_for_bands || !groups[0].moves_predictions())
    {
        require_few_values(&key.label, groups.len(), MOST_GROUPS)?;
    }
    Ok([facets, groups])
}
