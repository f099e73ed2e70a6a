//! Figures.

use super::files::write_value;
use super::{DATA, command};
use crate::analysis::compare::NamedModel;
use crate::analysis::overview::Association;
use crate::error::{Located, Result};
use crate::estimators::pca::Pca;
use crate::expr::numeric;
use crate::expr::signature::{Param, Takes, choice, many, named};
use crate::figures::distributions::{self, Form};
use crate::figures::{self, MOST_PANELS, Series, components, estimates, fits, relations, searches};
use crate::model::Value;
use crate::numeric::stats::linspace;
use crate::report::figure::{Figure, Ink, Mark, Panel, Scale, zipped};
use crate::report::{Block, Report};
use crate::session::{Call, Command};
use crate::syntax::Expr;
use crate::table::{Kind, Rows, Table, Vector};

const FILE: Param = named(
    "file",
    Takes::Path,
    "a .svg or .png file to write, in place of drawing here",
);
const TITLE: Param = named("title", Takes::Value, "text above the figure");

pub const COMMANDS: &[Command] = &[
    command(
        "plot",
        "Draws a formula's scatters, a column's distribution, corr(), pca() or a model's own figure.",
        "load auto\nplot mpg ~ horsepower\nplot ols(mpg ~ poly(horsepower, 2)), kind=fit",
        &[
            many(
                "subject",
                Takes::Unevaluated,
                "a formula, columns, models or a result; by default the last model",
            ),
            choice(
                "kind",
                &[
                    "auto", "hist", "density", "box", "line", "fit", "surface", "coef", "penalty",
                    "steps",
                ],
                "hist, density and box are for columns, line for a formula, and the rest for models",
            ),
            named("by", Takes::Rows, "groups to tell apart"),
            named(
                "x",
                Takes::Column,
                "for fit and surface: the predictor to run along",
            ),
            named(
                "y",
                Takes::Column,
                "for surface, the second predictor; for a search, a column of its results",
            ),
            named("test", Takes::Table, "for fit: held-out rows to show too"),
            named(
                "curve",
                Takes::Unevaluated,
                "a reference line, in x: 3 - 2 * x",
            ),
            named("overlay", Takes::Value, "one panel in place of several").or("false"),
            TITLE,
            named("xlabel", Takes::Value, "text under the x axis"),
            named("ylabel", Takes::Value, "text beside the y axis"),
            named("xlim", Takes::Value, "[low, high]"),
            named("ylim", Takes::Value, "[low, high]"),
            FILE,
            DATA,
        ],
        |call| {
            let figure = subject_figure(call)?;
            finish(call, figure)
        },
    ),
    command(
        "pairs",
        "A matrix of scatters, with each column's histogram on the diagonal.",
        "load auto\npairs mpg, horsepower, weight",
        &[
            many(
                "column",
                Takes::Rows,
                "up to 8; by default all numeric columns",
            ),
            TITLE,
            FILE,
            DATA,
        ],
        |call| {
            let figure = matrix_of(&super::views::numeric_subject(call, 2)?)?;
            finish(call, figure)
        },
    ),
];

/// " in credit", or nothing for a table without a name of its own.
fn source_of(table: &Table) -> String {
    if matches!(&*table.name, "table" | "lists") {
        String::new()
    } else {
        format!(" in {}", table.name)
    }
}

fn matrix_of(table: &Table) -> Result<Figure> {
    let columns: Vec<Series> = table
        .columns()
        .filter(|(_, column)| !column.is_text())
        .map(|(name, column)| (name.to_owned(), column))
        .collect();
    if columns.len() < 2 || table.height() == 0 {
        refuse!("a scatter matrix needs two numeric columns, and rows"; "for one column, write plot x");
    }
    relations::matrix(&columns, &format!("Pairs of columns{}", source_of(table)))
}

fn subject_figure(call: &mut Call) -> Result<Figure> {
    let (subjects, kind) = (call.arguments.many.clone(), call.choice("kind")?);
    let is_for_models = matches!(kind, "fit" | "surface" | "coef" | "penalty" | "steps");
    let Some(first) = subjects.first() else {
        return of_models(call, &[(None, call.last_model()?)], kind);
    };
    if first.is_formula() && !is_for_models {
        return of_formula(call, &subjects, kind);
    }
    let is_object = first.is_formula()
        || first
            .word()
            .is_some_and(|name| call.session.variable(name).is_some())
        || first
            .as_call()
            .is_some_and(|(name, _)| call.session.command(name).is_some());
    let value = if is_object || is_for_models {
        call.model_value(first)?
    } else {
        Value::Nothing
    };
    let named = |expr: &Expr| expr.word().map(str::to_owned);
    match value.plain() {
        _ if let Some(association) = value.source::<Association>() => {
            relations::heat_map(association)
        }
        _ if let Some(pca) = value.source::<Pca>() => components::overview(pca),
        Value::Model(model) => {
            let others = subjects[1..]
                .iter()
                .map(|expr| Ok((named(expr), call.model_from(expr)?)))
                .collect::<Result<Vec<NamedModel>>>()?;
            of_models(
                call,
                &[vec![(named(first), model.clone())], others].concat(),
                kind,
            )
        }
        Value::Table(table) => matrix_of(table),
        Value::Vector(_) | Value::Nothing if !is_for_models => of_columns(call, &subjects, kind),
        other => Err(
            error!("plot cannot draw {} as kind={kind}", other.description(); "see help plot")
                .at(&first.span),
        ),
    }
}

fn check_panels(count: usize) -> Result<()> {
    if !(1..=MOST_PANELS).contains(&count) {
        refuse!("that would be {count} panels, and a figure holds from 1 to {MOST_PANELS}"; "name the columns to show");
    }
    Ok(())
}

fn of_formula(call: &mut Call, subjects: &[&Expr], kind: &str) -> Result<Figure> {
    call.forbid(&["x", "y", "test"], "on a formula's scatters")?;
    if matches!(kind, "hist" | "density") {
        refuse!("kind={kind} is for one column"; "write plot y, by=g, kind={kind}");
    }
    let (mut panels, mut titles) = (Vec::new(), Vec::new());
    for expr in subjects {
        let (formula, table) = call.bind_formula(expr)?;
        let (rows, by) = (
            Rows::all(&table),
            call.given("by")
                .map(|expr| call.column_from(expr, &table))
                .transpose()?,
        );
        let response = (
            formula.response()?.label.clone(),
            formula.response()?.node().per_row(&rows)?,
        );
        let mut seen = foldhash::HashSet::default();
        let inputs: Vec<_> = formula
            .variables
            .iter()
            .flat_map(|variable| variable.inputs.iter().map(move |input| (variable, input)))
            .collect();
        check_panels(inputs.len())?;
        for (variable, input) in inputs {
            let is_plain = matches!(variable.shape, crate::formula::Shape::Plain);
            let (label, values) = (
                if is_plain {
                    &variable.label
                } else {
                    input.column_name().unwrap_or(input.span.text())
                },
                input.per_row(&rows)?,
            );
            let is_factor =
                kind == "box" || matches!(variable.shape, crate::formula::Shape::Factor { .. });
            if seen.insert(label) {
                panels.push(relations::against(
                    &(
                        label.to_owned(),
                        if is_factor {
                            values.to_categories()
                        } else {
                            values
                        },
                    ),
                    &response,
                    by.as_ref(),
                    kind == "line",
                )?);
            }
        }
        titles.push(format!("{}{}", formula.text, source_of(&table)));
    }
    check_panels(panels.len())?;
    Ok(Figure::new(
        titles.join("; "),
        if call.flag("overlay")? {
            overlaid(panels)?
        } else {
            panels
        },
    ))
}

/// Each panel becomes a series of one, named by whichever of its axes tells it from the others.
fn overlaid(panels: Vec<Panel>) -> Result<Vec<Panel>> {
    if panels.len() < 2 {
        return Ok(panels);
    }
    if panels.iter().any(|panel| {
        matches!(panel.x.scale, Scale::Categories(_))
            || panel.layers.iter().any(|layer| layer.name.is_some())
    }) {
        refuse!("panels of groups or boxes cannot be overlaid"; "leave out overlay=, or plot one column with by=");
    }
    let shares_x = panels
        .iter()
        .all(|panel| panel.x.label == panels[0].x.label);
    let mut merged = Panel::new(panels[0].x.clone(), panels[0].y.clone());
    (if shares_x {
        &mut merged.y
    } else {
        &mut merged.x
    })
    .label = "value".into();
    for (series, panel) in panels.into_iter().enumerate() {
        let name = if shares_x {
            panel.y.label
        } else {
            panel.x.label
        };
        let last = panel.layers.len().saturating_sub(1);
        merged
            .layers
            .extend(panel.layers.into_iter().enumerate().map(|(index, layer)| {
                layer
                    .mark
                    .series(series)
                    .named(if index == last { &name } else { "" })
            }));
    }
    Ok(vec![merged])
}

fn of_columns(call: &mut Call, subjects: &[&Expr], kind: &str) -> Result<Figure> {
    call.forbid(&["x", "y", "test"], "on a distribution")?;
    check_panels(subjects.len())?;
    let form = match kind {
        "density" => Form::Density,
        "box" => Form::Boxes,
        "line" => refuse!("kind=line is for a formula"; "write plot y ~ row(), kind=line"),
        _ => Form::Histogram,
    };
    let (table, overlay) = (
        call.optional_table("data")?
            .or(call.session.state.table.clone()),
        call.flag("overlay")?,
    );
    let mut series = |expr: &Expr| {
        let mut binder = call.session.binder(table.as_ref());
        Ok::<Series, crate::error::Error>((
            expr.word()
                .and_then(|name| binder.column_for(name))
                .map(str::to_owned)
                .unwrap_or_else(|| binder.label(expr)),
            binder.value(expr)?,
        ))
    };
    let columns = subjects
        .iter()
        .map(|expr| series(expr))
        .collect::<Result<Vec<Series>>>()?;
    let by = call
        .given("by")
        .map(|expr| {
            call.table()
                .and_then(|table| call.column_from(expr, &table))
        })
        .transpose()?;
    let mut panels = Vec::new();
    for column in &columns {
        by.as_ref().map_or(Ok(()), |by| {
            column
                .1
                .stretched(by.1.len())
                .map(drop)
                .and(by.1.stretched(column.1.len()).map(drop))
        })?;
        panels.extend(distributions::panels(column, by.as_ref(), form, overlay)?);
    }
    check_panels(panels.len())?;
    let names = crate::words::listed(columns.iter().map(|(name, _)| name));
    let source = table
        .filter(|table| columns.iter().all(|(name, _)| table.has(name)))
        .map_or(String::new(), |table| source_of(&table));
    Ok(Figure::new(
        format!(
            "{names}{}{source}",
            by.map_or(String::new(), |by| format!(" by {}", by.0))
        ),
        if overlay { overlaid(panels)? } else { panels },
    ))
}

fn of_models(call: &mut Call, entries: &[NamedModel], kind: &str) -> Result<Figure> {
    call.forbid(&["by"], "on a model")?;
    check_panels(entries.len())?;
    let (x, y, model) = (call.word("x")?, call.word("y")?, &*entries[0].1);
    match kind {
        "coef" => estimates::intervals(entries),
        "fit" | "auto"
            if kind == "fit"
                || entries.len() > 1
                || x.is_some()
                || call.given("test").is_some() =>
        {
            fits::curves(
                entries,
                x.as_deref(),
                call.optional_table("test")?.as_ref(),
                call.flag("overlay")?,
            )
        }
        _ if entries.len() > 1 => {
            refuse!("kind={kind} draws one model"; "kind=fit and kind=coef take several")
        }
        "surface" => fits::surface(model, x.as_deref(), y.as_deref()),
        "penalty" => estimates::penalty(model),
        "steps" | "auto" if kind == "steps" || y.is_some() => searches::steps(model, y.as_deref()),
        "auto" => figures::of_model(model),
        _ => {
            refuse!("kind={kind} is not for a model"; "for its residuals, write plot m.resid, kind={kind}")
        }
    }
}

fn limits(list: &Vector) -> Result<(f64, f64)> {
    if list.is_text() {
        refuse!("limits are numbers"; "write [0, 10], or date([\"2024-01-01\", \"2024-12-31\"])");
    }
    match list.values() {
        &[low, high] if low < high && (high - low).is_finite() => Ok((low, high)),
        _ => refuse!("limits are two numbers, the lower first"; "write [0, 10]"),
    }
}

fn add_curve(call: &mut Call, expr: &Expr, panel: &mut Panel) -> Result<()> {
    let (low, high) = panel.x.limits.unwrap_or(panel.extent()[0]);
    let grid = Vector::new(Kind::Number, linspace(low, high, 200));
    let table = Table::with_unique_names(vec![
        ("x".into(), grid.clone()),
        (panel.x.label.clone(), grid.clone()),
    ])?
    .named("the curve");
    let (_, heights) = call.column_from(expr, &table)?;
    panel.layers.push(
        Mark::Dashed(zipped(grid.values(), numeric(&heights).at(&expr.span)?))
            .in_ink(Ink::Dark)
            .named(expr.to_string())
            .clipped(),
    );
    Ok(())
}

fn finish(call: &mut Call, mut figure: Figure) -> Result<Value> {
    figure.title = call.word("title")?.unwrap_or(figure.title);
    let (labels, ranges) = (
        [call.word("xlabel")?, call.word("ylabel")?],
        [
            call.optional("xlim", limits)?,
            call.optional("ylim", limits)?,
        ],
    );
    for panel in &mut figure.panels {
        for ((axis, label), range) in [&mut panel.x, &mut panel.y]
            .into_iter()
            .zip(&labels)
            .zip(ranges)
        {
            axis.label = label.clone().unwrap_or(std::mem::take(&mut axis.label));
            axis.limits = range.or(axis.limits);
        }
        call.given("curve")
            .map_or(Ok(()), |expr| add_curve(call, expr, panel))?;
    }
    let value = Value::Nothing.shown_as(Report::default().with(Block::Figure(figure)));
    match call.path("file")? {
        Some(path) => write_value(call, &value, &path).map(|()| Value::Nothing),
        None => Ok(value),
    }
}
