//! Models' predictions along one predictor, over the data.

use super::axes::{numeric_predictor, response_label, title_with_others};
use crate::analysis::compare::NamedModel;
use crate::analysis::predict::{Confidence, Predictions, Request};
use crate::analysis::typical::{Predictor, Typical};
use crate::error::Result;
use crate::estimators::svr::SvrFit;
use crate::expr::numeric;
use crate::figures::labels::{axis_of, title_of};
use crate::formula::Unseen;
use crate::model::{Model, Units};
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{Figure, Ink, Layer, Mark, Panel, Point, zipped};
use crate::table::{Rows, Table};
use crate::words::percent;

/// Enough for the steps of a tree to look upright.
const GRID_POINTS: usize = 300;
/// The curves and bands of more levels would hide each other.
const MOST_LEVELS: usize = 5;

pub fn curves(
    entries: &[NamedModel],
    x: Option<&str>,
    test: Option<&Table>,
    overlay: bool,
) -> Result<Figure> {
    let is_only_model = entries.len() == 1;
    let mut x = x.map(str::to_owned);
    let mut title = String::new();
    let mut panels: Vec<Panel> = Vec::new();
    for (index, (name, model)) in entries.iter().enumerate() {
        let profile = Profile::new(&**model, x.as_deref(), test, is_only_model)?;
        // Every model runs along the predictor that the first one took.
        x = Some(profile.predictor().name.clone());
        if index == 0 {
            title = profile.title(is_only_model);
        }
        let name = name.clone().unwrap_or_else(|| call_of(&**model));
        if is_only_model {
            panels.push(profile.panel_alone()?);
        } else if !overlay {
            panels.push(profile.panel_alone()?.titled(name));
        } else {
            if panels.is_empty() {
                panels.push(profile.shared_panel());
            }
            let curve = profile.curve(None)?;
            panels[0]
                .layers
                .extend(curve.without_captions(index, &name));
        }
    }
    Ok(Figure::new(title, panels))
}

fn call_of(model: &dyn Model) -> String {
    format!(
        "{}({})",
        model.spec().estimator.name(),
        model.formula().text
    )
}

/// One model along one predictor, with the others at typical values.
struct Profile<'a> {
    model: &'a dyn Model,
    typical: Typical,
    /// The position of the predictor.
    x: usize,
    /// That of a factor with a curve for each level.
    factor: Option<usize>,
    training: Vec<Point>,
    test: Option<Vec<Point>>,
    /// The predictor's values at which to predict.
    grid: Vec<f64>,
}

impl<'a> Profile<'a> {
    fn new(
        model: &'a dyn Model,
        x: Option<&str>,
        test: Option<&Table>,
        is_only_model: bool,
    ) -> Result<Self> {
        let typical = Typical::for_made_up_rows(model)?;
        let x = numeric_predictor(&typical, x, None)?;
        let predictor = &typical.predictors[x];
        let response = model.observed(&model.training().rows, Units::Response)?;
        let training = zipped(predictor.values.values(), response.values());
        let test = test
            .map(|table| test_points(model, predictor, table))
            .transpose()?;
        let points = training.iter().chain(test.iter().flatten());
        let positions: Vec<f64> = points.map(|&(x, _)| x).collect();
        let (low, high) = range(&positions);
        Ok(Self {
            model,
            x,
            factor: if is_only_model {
                small_factor(&typical)
            } else {
                None
            },
            typical,
            training,
            test,
            grid: linspace(low, high, GRID_POINTS),
        })
    }

    fn predictor(&self) -> &Predictor {
        &self.typical.predictors[self.x]
    }

    fn title(&self, is_only_model: bool) -> String {
        let subject = if is_only_model {
            title_of(self.model)
        } else {
            format!(
                "{} against {}",
                response_label(self.model),
                self.predictor().name
            )
        };
        let varied: Vec<usize> = [self.x].into_iter().chain(self.factor).collect();
        title_with_others(subject, &self.typical, &varied)
    }

    fn empty_panel(&self) -> Panel {
        let Predictor { name, values, .. } = self.predictor();
        Panel::new(axis_of(name, values), response_label(self.model))
    }

    /// The data and the curves of a model that has a panel to itself.
    fn panel_alone(&self) -> Result<Panel> {
        let mut data = Vec::new();
        let mut curves = Vec::new();
        if let Some(index) = self.factor {
            let factor = &self.typical.predictors[index];
            for (series, level) in factor.levels().into_iter().enumerate() {
                let points = self.training_where(|row| factor.values.values()[row] == level);
                data.push(Mark::Points(points).series(series));
                let curve = self.curve(Some((index, level)))?;
                curves.extend(curve.without_captions(series, &factor.equal_to(level)));
            }
        } else {
            data.push(self.training_layer(Ink::Series(0)));
            if let Some(svr) = self.model.find::<SvrFit>() {
                let points = self.training_where(|row| svr.is_support[row]);
                data.push(
                    Mark::Rings(points)
                        .in_ink(Ink::Dark)
                        .named("support vector"),
                );
            }
            curves = self.curve(None)?.with_captions(1);
        }
        if let Some(points) = &self.test {
            data.push(Mark::Points(points.clone()).series(2).named("test"));
        }
        Ok(self.empty_panel().with_all(data).with_all(curves))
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

    /// `level` is a factor's position and the value to hold it at.
    fn curve(&self, level: Option<(usize, f64)>) -> Result<FittedCurve> {
        let mut settings = vec![(self.x, self.grid.clone())];
        if let Some((factor, value)) = level {
            settings.push((factor, vec![value]));
        }
        let rows = self.typical.rows(self.grid.len(), &settings)?;
        FittedCurve::of(self.model, &rows, &self.grid)
    }
}

fn test_points(model: &dyn Model, predictor: &Predictor, table: &Table) -> Result<Vec<Point>> {
    let column = table.require(&predictor.name)?;
    let x = numeric(&column)?;
    let y = model.observed(&Rows::all(table), Units::Response)?;
    Ok(zipped(x, y.values()))
}

/// The first factor, if it has few enough levels for a curve each.
fn small_factor(typical: &Typical) -> Option<usize> {
    let predictors = &typical.predictors;
    let first = predictors
        .iter()
        .position(|predictor| predictor.is_categorical)?;
    (predictors[first].levels().len() <= MOST_LEVELS).then_some(first)
}

/// A line of predictions, with its confidence band or its ε-tube.
struct FittedCurve {
    line: Mark,
    /// Each with its caption.
    bands: Vec<(Mark, String)>,
}

impl FittedCurve {
    /// `grid` has the position of each of `rows`.
    fn of(model: &dyn Model, rows: &Rows, grid: &[f64]) -> Result<Self> {
        let request = Request {
            level: None,
            weights: None,
            unseen: Unseen::Missing,
            units: Units::Response,
        };
        let predictions = Predictions::of(model, &rows.table, &request)?;
        let mut bands = Vec::new();
        if let Some(Confidence { level, interval }) = &predictions.confidence {
            let band = Mark::band(grid, &interval.lower, &interval.upper);
            bands.push((band, format!("{} band", percent(*level))));
        }
        if let Some(svr) = model.find::<SvrFit>() {
            let centre = model.predict(rows, Unseen::Missing, Units::Model)?;
            let shifted = |by: f64| centre.iter().map(move |value| value + by);
            let lower = model.in_units(shifted(-svr.epsilon), Units::Response);
            let upper = model.in_units(shifted(svr.epsilon), Units::Response);
            bands.push((Mark::band(grid, &lower, &upper), "ε-tube".into()));
        }
        Ok(Self {
            line: Mark::Line(zipped(grid, &predictions.fit)),
            bands,
        })
    }

    /// For the only curve in a panel: the legend explains its bands.
    fn with_captions(self, series: usize) -> Vec<Layer> {
        let mut layers = Vec::new();
        for (band, caption) in self.bands {
            layers.push(band.series(series).clipped().named(caption));
        }
        layers.push(self.line.series(series).clipped());
        layers
    }

    /// For one curve among several: the legend names its line.
    fn without_captions(self, series: usize, name: &str) -> Vec<Layer> {
        let mut layers = Vec::new();
        for (band, _) in self.bands {
            layers.push(band.series(series).clipped());
        }
        layers.push(self.line.series(series).clipped().named(name));
        layers
    }
}
