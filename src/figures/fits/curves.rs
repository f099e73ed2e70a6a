//! Models' predictions along one predictor, over the data.

use super::axes::{numeric_predictor, response_label, title_with_others, training_values};
use super::curve::FittedCurve;
use super::gaps::{nothing_to_draw, title_with_gaps};
use crate::analysis::compare::NamedModel;
use crate::analysis::typical::{Typical, equal_to, keep_dependences, levels};
use crate::context::Context;
use crate::error::Result;
use crate::expr::numeric;
use crate::figures::labels::{axis_of, call_of, title_of};
use crate::model::{Fit, InputSummary, NotEstimable, Units};
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel, Point, zipped};
use crate::table::{Rows, Table};

/// Enough for the steps of a tree to look upright.
const GRID_POINTS: usize = 300;
/// The curves and bands of more levels would hide each other.
const MOST_LEVELS: usize = 5;

pub fn curves(
    entries: &[NamedModel],
    x: Option<&str>,
    test: Option<&Table>,
    overlay: bool,
    context: &Context,
) -> Result<Figure> {
    let is_only_model = entries.len() == 1;
    let mut x = x.map(str::to_owned);
    let mut title = String::new();
    let mut panels: Vec<Panel> = Vec::new();
    let mut obstacle = None;
    for (index, (name, fit)) in entries.iter().enumerate() {
        let section = Section::new(fit, x.as_deref(), test, is_only_model, context)?;
        // Every model runs along the predictor that the first one took.
        x = Some(section.predictor().name.clone());
        if index == 0 {
            title = section.title(is_only_model);
        }
        let name = name.clone().unwrap_or_else(|| call_of(fit));
        let curves = match section.curves() {
            Err(error) if !is_only_model => return Err(error.within(&name)),
            outcome => outcome?,
        };
        obstacle = obstacle.or(first_obstacle(&curves));
        if is_only_model {
            panels.push(section.panel_alone(curves)?);
        } else if !overlay {
            panels.push(section.panel_alone(curves)?.titled(name));
        } else {
            if panels.is_empty() {
                panels.push(section.shared_panel());
            }
            for curve in curves {
                let layers = curve.without_captions(index, &name);
                panels[0].layers.extend(layers);
            }
        }
    }
    Ok(Figure::new(title_with_gaps(title, obstacle), panels))
}

fn first_obstacle(curves: &[FittedCurve]) -> Option<NotEstimable> {
    curves.iter().find_map(|curve| curve.obstacle)
}

/// One model along one predictor, with the others at typical values.
struct Section<'a> {
    fit: &'a Fit,
    typical: Typical,
    /// The position of the predictor.
    x: usize,
    /// That of a factor with a curve for each level.
    factor: Option<usize>,
    training: Vec<Point>,
    test: Option<Vec<Point>>,
    /// The predictor's values at which to predict.
    grid: Vec<f64>,
    context: &'a Context,
}

impl<'a> Section<'a> {
    fn new(
        fit: &'a Fit,
        x: Option<&str>,
        test: Option<&Table>,
        is_only_model: bool,
        context: &'a Context,
    ) -> Result<Self> {
        let sample = fit.sample()?;
        let mut typical = Typical::for_made_up_rows(fit, context)?;
        let x = numeric_predictor(&typical, x, None)?;
        let factor = small_factor(&typical).filter(|_| is_only_model);
        let varied: Vec<usize> = [x].into_iter().chain(factor).collect();
        keep_dependences(&mut typical, fit, &varied, context)?;
        let predictor = &typical.predictors[x];
        let response = sample
            .response_scale
            .observed(&sample.rows, Units::Response)?;
        let training = zipped(training_values(fit, x)?.values(), response.values());
        let test = test
            .map(|table| test_points(fit, predictor, table))
            .transpose()?;
        let points = training.iter().chain(test.iter().flatten());
        let positions: Vec<f64> = points.map(|&(x, _)| x).collect();
        let (low, high) = range(&positions);
        Ok(Self {
            fit,
            x,
            factor,
            typical,
            training,
            test,
            grid: linspace(low, high, GRID_POINTS),
            context,
        })
    }

    fn predictor(&self) -> &InputSummary {
        &self.typical.predictors[self.x]
    }

    fn title(&self, is_only_model: bool) -> String {
        let subject = if is_only_model {
            title_of(self.fit)
        } else {
            format!(
                "{} against {}",
                response_label(self.fit),
                self.predictor().name
            )
        };
        let varied: Vec<usize> = [self.x].into_iter().chain(self.factor).collect();
        title_with_others(subject, &self.typical, &varied)
    }

    fn empty_panel(&self) -> Panel {
        let InputSummary { name, values, .. } = self.predictor();
        Panel::new(axis_of(name, values), response_label(self.fit))
    }

    /// The data and the curves of a model that has a panel to itself.
    fn panel_alone(&self, curves: Vec<FittedCurve>) -> Result<Panel> {
        let (mut data, curves) = match self.factor {
            Some(factor) => self.layers_by_level(factor, curves)?,
            None => {
                let lines = curves.into_iter().flat_map(|curve| curve.with_captions(1));
                (self.data_layers(), lines.collect())
            }
        };
        if let Some(points) = &self.test {
            data.push(Mark::Points(points.clone()).series(2).named("test"));
        }
        Ok(self.empty_panel().with_all(data).with_all(curves))
    }

    /// The data, and the curves, in a colour for each level of a factor.
    fn layers_by_level(
        &self,
        index: usize,
        curves: Vec<FittedCurve>,
    ) -> Result<(Vec<Layer>, Vec<Layer>)> {
        let factor = &self.typical.predictors[index];
        let values = training_values(self.fit, index)?;
        let mut data = Vec::new();
        let mut lines = Vec::new();
        for (series, (&level, curve)) in levels(factor).iter().zip(curves).enumerate() {
            let points = self.training_where(|row| values.values()[row] == level);
            data.push(Mark::Points(points).series(series));
            lines.extend(curve.without_captions(series, &equal_to(factor, level)));
        }
        Ok((data, lines))
    }

    fn data_layers(&self) -> Vec<Layer> {
        let mut layers = vec![self.training_layer(Ink::Series(0))];
        if let Some(tube) = self.fit.details.tube() {
            let rings = Mark::Rings(self.training_where(|row| tube.is_support[row]));
            layers.push(rings.in_ink(Ink::Dark).named("support vector"));
        }
        layers
    }

    /// Only the data, which leave the colours to several models' curves.
    fn shared_panel(&self) -> Panel {
        let mut panel = self.empty_panel().with(self.training_layer(Ink::Faint));
        if let Some(points) = &self.test {
            panel = panel.with(Mark::Rings(points.clone()).in_ink(Ink::Dark).named("test"));
        }
        panel
    }

    fn training_layer(&self, ink: Ink) -> Layer {
        let name = if self.test.is_some() { "training" } else { "" };
        Mark::Points(self.training.clone()).in_ink(ink).named(name)
    }

    fn training_where(&self, keep: impl Fn(usize) -> bool) -> Vec<Point> {
        let rows = (0..self.training.len()).filter(|&row| keep(row));
        rows.map(|row| self.training[row]).collect()
    }

    /// One for each level of the factor, or else just one. They are not all blank.
    fn curves(&self) -> Result<Vec<FittedCurve>> {
        let mut curves = Vec::new();
        match self.factor {
            Some(factor) => {
                for &level in levels(&self.typical.predictors[factor]) {
                    curves.push(self.curve(Some((factor, level)))?);
                }
            }
            None => curves.push(self.curve(None)?),
        }
        if curves.iter().all(|curve| curve.is_blank) {
            return Err(nothing_to_draw(
                &self.predictor().name,
                first_obstacle(&curves),
            ));
        }
        Ok(curves)
    }

    /// `level` is a factor's position and the value to hold it at.
    fn curve(&self, level: Option<(usize, f64)>) -> Result<FittedCurve> {
        let mut settings = vec![(self.x, self.grid.clone())];
        if let Some((factor, value)) = level {
            settings.push((factor, vec![value]));
        }
        let rows = self.typical.rows(self.grid.len(), &settings)?;
        FittedCurve::of(self.fit, &rows, &self.grid, self.context)
    }
}

fn test_points(fit: &Fit, predictor: &InputSummary, table: &Table) -> Result<Vec<Point>> {
    let column = table.require(&predictor.name)?;
    let x = numeric(&column)?;
    let y = fit
        .predictor
        .response
        .observed(&Rows::all(table), Units::Response)?;
    Ok(zipped(x, y.values()))
}

/// The first factor, if it has few enough levels for a curve each.
fn small_factor(typical: &Typical) -> Option<usize> {
    let predictors = &typical.predictors;
    let first = predictors
        .iter()
        .position(|predictor| predictor.is_categorical)?;
    (levels(&predictors[first]).len() <= MOST_LEVELS).then_some(first)
}
