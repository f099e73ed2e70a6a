//! A model's coefficients: with their intervals, along a penalty's path, and against the penalty's ball.

use super::{MOST_CATEGORIES, searches, title_of};
use crate::analysis::compare::NamedModel;
use crate::error::Result;
use crate::estimators::penalised::{Penalised, PenalisedFit, Tool};
use crate::estimators::standardised::{Scaling, Standardised};
use crate::model::Model;
use crate::numeric::stats::{linspace, order};
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Point, Scale, zipped};
use crate::words::num;

pub fn intervals(entries: &[NamedModel]) -> Result<Figure> {
    let mut labels: Vec<String> = Vec::new();
    for (_, model) in entries {
        if model.coefficients().is_none() {
            refuse!("a {} model has no coefficients", model.training().spec.estimator.name(); "try kind=fit");
        }
        let own = &model.training().recipe.labels[1..];
        labels.extend(
            own.iter()
                .take(MOST_CATEGORIES + 1)
                .filter(|label| !labels.contains(label))
                .cloned()
                .collect::<Vec<_>>(),
        );
    }
    if labels.is_empty() || labels.len() > MOST_CATEGORIES {
        refuse!("this figure shows from 1 to {MOST_CATEGORIES} coefficients, the intercept aside";
            "m.coef lists them all");
    }
    labels.reverse();
    let mut panel = Panel::new("estimate", Axis::new("", Scale::Categories(labels.clone())))
        .with(Mark::VerticalRule(0.0).in_ink(Ink::Faint));
    for (series, (name, model)) in entries.iter().enumerate() {
        let (columns, own) = (
            model.coefficients().map_or(Vec::new(), |own| own.columns()),
            &model.training().recipe.labels,
        );
        let shift = 0.6 * (0.5 - (series as f64 + 0.5) / entries.len() as f64);
        let places: Vec<f64> = own[1..]
            .iter()
            .map(|label| labels.iter().position(|known| known == label).unwrap_or(0) as f64 + shift)
            .collect();
        let points = |wanted: &str| {
            columns
                .iter()
                .find(|(name, _)| *name == wanted)
                .map_or(Vec::new(), |(_, values)| zipped(&values[1..], &places))
        };
        panel
            .layers
            .push(Mark::segments(points("lower").into_iter().zip(points("upper"))).series(series));
        panel
            .layers
            .push(
                Mark::Points(points("estimate"))
                    .series(series)
                    .named(if entries.len() > 1 {
                        name.as_ref().unwrap_or(&model.formula().text)
                    } else {
                        ""
                    }),
            );
        if let Some(uncertainty) = model
            .coefficients()
            .and_then(|own| own.uncertainty.as_ref())
        {
            panel.x.label = format!(
                "estimate, with its {} interval",
                crate::words::percent(uncertainty.level)
            );
        }
    }
    Ok(Figure::new(
        if entries.len() == 1 {
            title_of(&*entries[0].1)
        } else {
            "Estimates".into()
        },
        vec![panel],
    ))
}

pub fn path(fit: &PenalisedFit) -> Result<Figure> {
    const MOST_NAMED: usize = 7;
    const MOST_DRAWN: usize = 300;
    let training = fit.training();
    // One λ has no path, so the usual grid is drawn around it.
    let on_grid = (fit.lambdas.len() == 1)
        .then(|| {
            Penalised {
                lambdas: Vec::new(),
                tool: Tool::Own,
                mix: fit.mix,
                ..fit.settings.clone()
            }
            .solve(&training.spec, &training.rows)
        })
        .transpose()?;
    let whole = on_grid.as_ref().unwrap_or(fit);
    let sizes = |column: usize| {
        whole
            .path
            .iter()
            .map(|linear| linear.weights[column + 1] * whole.scales[column])
            .collect::<Vec<f64>>()
    };
    let ranking = order(
        &(0..whole.scales.len())
            .map(|column| -sizes(column).iter().map(|size| size.abs()).sum::<f64>())
            .collect::<Vec<_>>(),
    );
    let line = |column: usize| Mark::Line(zipped(&whole.lambdas, &sizes(column)));
    let faint = ranking
        .iter()
        .take(MOST_DRAWN)
        .skip(MOST_NAMED)
        .map(|&column| line(column).in_ink(Ink::Faint));
    let named = ranking
        .iter()
        .take(MOST_NAMED)
        .enumerate()
        .map(|(series, &column)| {
            line(column)
                .series(series)
                .named(&training.recipe.labels[column + 1])
        });
    let paths = Panel::new(
        Axis::new("λ", Scale::Log),
        if fit.settings.standardise {
            "standardised estimate"
        } else {
            "estimate"
        },
    )
    .titled("Coefficient paths")
    .with(Mark::HorizontalRule(0.0).in_ink(Ink::Faint))
    .with_all(faint.chain(named))
    .with(Mark::VerticalRule(fit.lambda()).in_ink(Ink::Dark));
    let errors = whole.curve.as_ref().map(|curve| {
        Panel {
            x: Axis::new("λ", Scale::Log),
            ..searches::curve_panel(curve)
        }
        .titled("Cross-validation")
    });
    Ok(Figure::new(
        format!("{}, λ = {}", title_of(fit), num(fit.lambda())),
        [paths].into_iter().chain(errors).collect(),
    ))
}

pub fn penalty(model: &dyn Model) -> Result<Figure> {
    let Some(fit) = model
        .find::<PenalisedFit>()
        .filter(|fit| fit.scales.len() == 2)
    else {
        refuse!("this figure needs a ridge, lasso or enet model of two columns";
            "for example: plot lasso(y ~ a + b, lambda=100), kind=penalty");
    };
    let training = fit.training();
    let design = Standardised::from_columns(
        &training.design()?,
        &training.target(),
        Scaling {
            centre: training.recipe.formula.intercept,
            scale: fit.settings.standardise,
        },
    )?;
    if design.spectrum()?.rank < 2 {
        refuse!("the two columns are dependent, so the loss has no single lowest point"; "choose two others");
    }
    let (best, products) = (
        design.spectrum()?.combination(f64::recip, 2),
        [design.products(0), design.products(1)],
    );
    let chosen = (
        fit.path[fit.chosen].weights[1] * fit.scales[0],
        fit.path[fit.chosen].weights[2] * fit.scales[1],
    );
    let rise = |(a, b): Point| {
        a * a * products[0][0] + 2.0 * a * b * products[0][1] + b * b * products[1][1]
    };
    let around = |centre: Point, radius: &dyn Fn(Point) -> f64| {
        let directions = linspace(0.0, std::f64::consts::TAU, 361)
            .into_iter()
            .map(|angle| (angle.cos(), angle.sin()));
        directions
            .map(|along| {
                (
                    centre.0 + radius(along) * along.0,
                    centre.1 + radius(along) * along.1,
                )
            })
            .collect::<Vec<Point>>()
    };
    let parts = |(a, b): Point| {
        (
            fit.mix * (a.abs() + b.abs()),
            (1.0 - fit.mix) * (a * a + b * b),
        )
    };
    let (budget, touching) = (
        parts(chosen).0 + parts(chosen).1,
        rise((chosen.0 - best[0], chosen.1 - best[1])),
    );
    // The root of linear · r + square · r² = budget, in the form that allows either to be zero.
    let ball = around((0.0, 0.0), &|along| {
        2.0 * budget
            / (parts(along).0 + (parts(along).0.powi(2) + 4.0 * parts(along).1 * budget).sqrt())
    });
    let ellipse = |share: f64| {
        Mark::Line(around((best[0], best[1]), &|along| {
            share * (touching / rise(along)).sqrt()
        }))
    };
    let label = |slot: usize| format!("coefficient of {}", training.recipe.labels[slot]);
    let panel = Panel::new(label(1), label(2))
        .with_all(
            [Mark::HorizontalRule(0.0), Mark::VerticalRule(0.0)]
                .map(|rule| rule.in_ink(Ink::Faint)),
        )
        .with(Mark::Area(ball.clone()).series(0))
        .with(Mark::Line(ball).series(0).named("equal penalty"))
        .with_all([1.0 / 3.0, 2.0 / 3.0].map(|share| ellipse(share).in_ink(Ink::Faint)))
        .with(ellipse(1.0).series(1).named("equal RSS"))
        .with(
            Mark::Points(vec![(best[0], best[1])])
                .series(2)
                .named("least squares"),
        )
        .with(
            Mark::Points(vec![chosen])
                .in_ink(Ink::Dark)
                .named(model.title().to_lowercase()),
        );
    Ok(Figure::new(
        format!("{}, λ = {}", title_of(model), num(fit.lambda())),
        vec![Panel {
            square: true,
            ..panel
        }],
    ))
}
