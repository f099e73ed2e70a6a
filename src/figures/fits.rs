//! What a model predicts, over one predictor or two.

use super::title_of;
use crate::analysis::compare::NamedModel;
use crate::analysis::predict::{Request, predict};
use crate::analysis::typical::Typical;
use crate::error::Result;
use crate::estimators::svr::SvrFit;
use crate::formula::Unseen;
use crate::model::{Model, Units, Value};
use crate::numeric::stats::{linspace, range};
use crate::report::figure::{
    Axis, Figure, Heat, Ink, Layer, Mark, Panel, Point, round_step, zipped,
};
use crate::table::{Rows, Table};
use crate::words::percent;

fn response_label(model: &dyn Model) -> String {
    model.inverse(Units::Response).map_or_else(
        || model.training().response_label().to_owned(),
        |inverse| inverse.label,
    )
}

/// The named predictor, or else the first numeric one that is not `taken`.
fn numeric_predictor(typical: &Typical, name: Option<&str>, taken: Option<usize>) -> Result<usize> {
    let suits = |index: &usize| !typical.predictors[*index].is_categorical && Some(*index) != taken;
    let found = name
        .map(|name| typical.position(name))
        .transpose()?
        .or_else(|| (0..typical.predictors.len()).find(suits));
    let needed = if taken.is_some() {
        "two numeric predictors"
    } else {
        "a numeric predictor"
    };
    found.filter(suits).ok_or_else(
        || error!("this figure needs {needed} to run along"; "for factors, use kind=coef"),
    )
}

fn axis(typical: &Typical, index: usize) -> Axis {
    super::axis_of(&(
        typical.predictors[index].name.clone(),
        typical.predictors[index].values.clone(),
    ))
}

fn held_fixed(typical: &Typical, varied: &[usize]) -> String {
    let others =
        typical.describe((0..typical.predictors.len()).filter(|index| !varied.contains(index)));
    if others.is_empty() {
        others
    } else {
        format!(", at {others}")
    }
}

/// The curve with its band or tube. Alone in its panel, it also names them.
fn curve(
    model: &dyn Model,
    rows: &Rows,
    grid: &[f64],
    series: usize,
    name: &str,
    is_alone: bool,
) -> Result<Vec<Layer>> {
    let request = Request {
        level: None,
        weights: None,
        unseen: Unseen::Missing,
        units: Units::Response,
    };
    let Value::Table(predicted) = predict(model, &rows.table, &request)?.plain().clone() else {
        return Ok(Vec::new());
    };
    let (fit, mut layers) = (predicted.require("fit")?, Vec::new());
    let caption = |text: String| if is_alone { text } else { String::new() };
    if let Some(((lower, upper), level)) = predicted
        .column("conf_lower")
        .zip(predicted.column("conf_upper"))
        .zip(
            model
                .coefficients()
                .and_then(|own| own.uncertainty.as_ref()),
        )
    {
        layers.push(
            Mark::band(grid, lower.values(), upper.values())
                .series(series)
                .clipped()
                .named(caption(format!("{} band", percent(level.level)))),
        );
    }
    if let Some(svr) = model.find::<SvrFit>() {
        let centre = model.predict(rows, Unseen::Missing, Units::Model)?;
        let edge = |side: f64| {
            model.in_units(
                centre.iter().map(|value| value + side * svr.epsilon),
                Units::Response,
            )
        };
        layers.push(
            Mark::band(grid, &edge(-1.0), &edge(1.0))
                .series(series)
                .clipped()
                .named(caption("ε-tube".into())),
        );
    }
    layers.push(
        Mark::Line(zipped(grid, fit.values()))
            .series(series)
            .clipped()
            .named(name),
    );
    Ok(layers)
}

pub fn curves(
    entries: &[NamedModel],
    x: Option<&str>,
    test: Option<&Table>,
    overlay: bool,
) -> Result<Figure> {
    let (mut panels, mut title, mut x) = (Vec::<Panel>::new(), String::new(), x.map(str::to_owned));
    for (index, (name, model)) in entries.iter().enumerate() {
        let (model, typical) = (&**model, Typical::for_made_up_rows(&**model)?);
        let along = numeric_predictor(&typical, x.as_deref(), None)?;
        let (predictor, is_alone) = (&typical.predictors[along], !overlay || entries.len() == 1);
        x = Some(predictor.name.clone());
        let data = zipped(
            predictor.values.values(),
            model
                .observed(&model.training().rows, Units::Response)?
                .values(),
        );
        let held_out = test
            .map(|table| {
                Ok::<_, crate::error::Error>(zipped(
                    crate::expr::numeric(&table.require(&predictor.name)?)?,
                    model.observed(&Rows::all(table), Units::Response)?.values(),
                ))
            })
            .transpose()?;
        let (low, high) = range(
            &data
                .iter()
                .chain(held_out.iter().flatten())
                .map(|point| point.0)
                .collect::<Vec<_>>(),
        );
        let grid = linspace(low, high, 300);
        let label = name.clone().unwrap_or_else(|| {
            format!(
                "{}({})",
                model.spec().estimator.name(),
                model.formula().text
            )
        });
        // A lone model with one small factor gets a curve for each level.
        let factors: Vec<usize> = (0..typical.predictors.len())
            .filter(|&other| typical.predictors[other].is_categorical)
            .collect();
        let split = factors
            .first()
            .copied()
            .filter(|&factor| entries.len() == 1 && typical.predictors[factor].levels().len() <= 5);
        let (mut under, mut over) = (Vec::new(), Vec::new());
        if let Some(factor) = split {
            let own = &typical.predictors[factor];
            for (series, level) in own.levels().into_iter().enumerate() {
                under.push(
                    Mark::Points(
                        data.iter()
                            .zip(own.values.values())
                            .filter(|(_, value)| **value == level)
                            .map(|(point, _)| *point)
                            .collect(),
                    )
                    .series(series),
                );
                let rows =
                    typical.rows(grid.len(), &[(along, grid.clone()), (factor, vec![level])])?;
                over.extend(curve(
                    model,
                    &rows,
                    &grid,
                    series,
                    &format!("{} = {}", own.name, own.spell(level)),
                    false,
                )?);
            }
        } else {
            let support = model.find::<SvrFit>().filter(|_| is_alone).map(|svr| {
                data.iter()
                    .zip(&svr.is_support)
                    .filter(|(_, is_support)| **is_support)
                    .map(|(point, _)| *point)
                    .collect()
            });
            under.push(
                Mark::Points(data)
                    .in_ink(if is_alone { Ink::Series(0) } else { Ink::Faint })
                    .named(if test.is_some() { "training" } else { "" }),
            );
            under.extend(support.map(|points| {
                Mark::Rings(points)
                    .in_ink(Ink::Dark)
                    .named("support vector")
            }));
            over = curve(
                model,
                &typical.rows(grid.len(), &[(along, grid.clone())])?,
                &grid,
                if is_alone { 1 } else { index },
                if is_alone { "" } else { &label },
                is_alone,
            )?;
        }
        under.extend(held_out.map(|points| {
            (if is_alone {
                Mark::Points(points).series(2)
            } else {
                Mark::Rings(points).in_ink(Ink::Dark)
            })
            .named("test")
        }));
        if index == 0 {
            let subject = if entries.len() == 1 {
                title_of(model)
            } else {
                format!("{} against {}", response_label(model), predictor.name)
            };
            title = subject
                + &held_fixed(
                    &typical,
                    &[Some(along), split]
                        .into_iter()
                        .flatten()
                        .collect::<Vec<_>>(),
                );
        }
        match panels.last_mut().filter(|_| overlay) {
            Some(panel) => panel.layers.extend(over),
            None => panels.push(
                Panel::new(axis(&typical, along), response_label(model))
                    .titled(if is_alone && entries.len() > 1 {
                        &label
                    } else {
                        ""
                    })
                    .with_all(under)
                    .with_all(over),
            ),
        }
    }
    Ok(Figure::new(title, panels))
}

/// Where a grid of values crosses a level, cell by cell (marching squares).
fn contour(xs: &[f64], ys: &[f64], values: &[f64], level: f64) -> Vec<(Point, Point)> {
    let mut segments = Vec::new();
    for (row, column) in
        (1..ys.len()).flat_map(|row| (1..xs.len()).map(move |column| (row, column)))
    {
        let corners = [
            (row - 1, column - 1),
            (row - 1, column),
            (row, column),
            (row, column - 1),
        ]
        .map(|(row, column)| (xs[column], ys[row], values[row * xs.len() + column] - level));
        let edges = (0..4)
            .map(|side| (corners[side], corners[(side + 1) % 4]))
            .filter(|(a, b)| (a.2 < 0.0) != (b.2 < 0.0));
        let crossings: Vec<Point> = edges
            .map(|(a, b)| {
                (
                    a.0 + (b.0 - a.0) * a.2 / (a.2 - b.2),
                    a.1 + (b.1 - a.1) * a.2 / (a.2 - b.2),
                )
            })
            .collect();
        segments.extend(crossings.chunks_exact(2).map(|pair| (pair[0], pair[1])));
    }
    segments
}

pub fn surface(model: &dyn Model, x: Option<&str>, y: Option<&str>) -> Result<Figure> {
    const SIDE: usize = 64;
    let typical = Typical::for_made_up_rows(model)?;
    let across = numeric_predictor(
        &typical,
        x,
        y.map(|name| typical.position(name)).transpose()?,
    )?;
    let up = numeric_predictor(&typical, y, Some(across))?;
    let [(xs, left, right), (ys, bottom, top)] = [across, up].map(|index| {
        let (low, high) = typical.predictors[index].range();
        let half = (high - low) / (SIDE - 1) as f64 / 2.0;
        (linspace(low, high, SIDE), low - half, high + half)
    });
    let settings = [
        (across, xs.repeat(SIDE)),
        (up, ys.iter().flat_map(|&y| [y; SIDE]).collect()),
    ];
    let values = model.predict(
        &typical.rows(SIDE * SIDE, &settings)?,
        Unseen::Missing,
        Units::Response,
    )?;
    let (low, high) = range(&values);
    let step = round_step(high - low, 10);
    let contours = (0..12)
        .flat_map(|index| {
            contour(
                &xs,
                &ys,
                &values,
                ((low / step).ceil() + f64::from(index)) * step,
            )
        })
        .collect::<Vec<_>>();
    let data = zipped(
        typical.predictors[across].values.values(),
        typical.predictors[up].values.values(),
    );
    let heat = Heat {
        corners: ((left, bottom), (right, top)),
        columns: SIDE,
        values,
        correlations: false,
        label: format!("predicted {}", response_label(model)),
    };
    let panel = Panel::new(axis(&typical, across), axis(&typical, up))
        .with(Mark::Heat(heat).series(0))
        .with(Mark::segments(contours).in_ink(Ink::Light))
        .with_all((data.len() <= 2000).then(|| Mark::Points(data).in_ink(Ink::Light)));
    Ok(Figure::new(
        title_of(model) + &held_fixed(&typical, &[across, up]),
        vec![panel],
    ))
}
