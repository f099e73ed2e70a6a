//! Figures of fitted models.

use super::kind::PlotKind;
use super::view::View;
use crate::analysis::compare::NamedModel;
use crate::commands::convert::{count_from, share};
use crate::commands::meaning::columns_used;
use crate::commands::params::prediction_units_of;
use crate::error::{Located, Result};
use crate::estimators::quantreg::QuantileProcess;
use crate::figures::fits::{
    self, Bands, CurveOptions, EffectOptions, IntervalKind, Subject, SurfaceOptions,
};
use crate::figures::{
    self, Diagnostic, Reach, Series, call_of, estimates, facetted, require_few_panels, searches,
    title_of,
};
use crate::formula::Variable;
use crate::model::{Fit, Units};
use crate::report::figure::Figure;
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};

/// `predictors` were given by position, after the models.
pub fn figure(
    call: &mut Call,
    models: &[NamedModel],
    predictors: &[&Expr],
    kind: PlotKind,
) -> Result<Figure> {
    require_few_panels(models.len())?;
    let (_, first) = &models[0];
    let kind = match kind {
        PlotKind::Auto => implied_kind(call, models),
        asked => asked,
    };
    forbid_unused(call, kind)?;
    let context = call.context();
    match kind {
        PlotKind::Coefficients => estimates::intervals(models),
        PlotKind::Event => estimates::event_study(models, call.word("x")?.as_deref()),
        PlotKind::Fit => {
            let overlay = call.flag("overlay")?;
            curves(call, models, overlay)
        }
        PlotKind::Effect => effects(call, models, predictors),
        PlotKind::Diagnostic(diagnostic) => diagnostics(call, models, diagnostic),
        PlotKind::Roc => fits::roc(models, call.optional_table("test")?.as_ref(), &context),
        _ if !kind.is_for_models() && kind != PlotKind::Auto => {
            refuse!("kind={kind} is not for a model";
                "for its residuals, write plot m.resid, kind={kind}")
        }
        _ if models.len() > 1 => {
            refuse!("kind={kind} draws one model";
                "draw each, and set the figures side by side with panels")
        }
        PlotKind::Surface => surface(call, &models[0]),
        PlotKind::Penalty => estimates::penalty(first, &context),
        PlotKind::Steps => searches::steps(first, call.word("y")?.as_deref()),
        _ => figures::of_model(first, reach(call, first)?, &context),
    }
}

/// Other options are refused because nothing reads them; these get a reason.
fn forbid_unused(call: &Call, kind: PlotKind) -> Result<()> {
    let unused: &[&str] = match kind {
        PlotKind::Fit => &["y"],
        PlotKind::Effect => &["y", "test", "overlay"],
        PlotKind::Surface => &["by", "test", "overlay"],
        PlotKind::Diagnostic(Diagnostic::NormalQuantiles | Diagnostic::Leverage) => {
            &["by", "x", "y"]
        }
        PlotKind::Diagnostic(_) => &["by", "y", "test", "overlay"],
        PlotKind::Coefficients => &["by", "x", "y", "test", "overlay", "curve"],
        PlotKind::Penalty => &["by", "x", "y", "test", "overlay"],
        PlotKind::Steps => &["by", "x", "test", "overlay"],
        PlotKind::Event => &["by", "y", "test", "overlay", "curve"],
        PlotKind::Roc => &["by", "x", "y", "overlay"],
        PlotKind::Auto => return call.forbid(&["overlay"], "on a model's own figure"),
        // These are refused whatever the options.
        _ => &[],
    };
    call.forbid(unused, &format!("with kind={kind}"))
}

/// The kind that the other arguments call for; `Auto` leaves it to the model.
fn implied_kind(call: &Call, models: &[NamedModel]) -> PlotKind {
    let has_any = |names: &[&str]| names.iter().any(|name| call.has(name));
    let asks_for_curves = has_any(&["x", "test", "by", "facet", "interval", "level", "units"]);
    let is_bare = !asks_for_curves && !has_any(&["y", "overlay"]);
    if is_bare && models.iter().all(|(_, fit)| estimates::is_event_study(fit)) {
        PlotKind::Event
    } else if models.len() > 1 || asks_for_curves {
        PlotKind::Fit
    } else if call.has("y") {
        PlotKind::Steps
    } else {
        PlotKind::Auto
    }
}

fn reach(call: &mut Call, fit: &Fit) -> Result<Reach> {
    if fit.has_rows() && fit.details.tree_outline(fit, 1, 0).is_none() {
        call.forbid(&["depth"], "on a model that is no tree")?;
    }
    Ok(match call.optional("depth", count_from(1))? {
        Some(depth) => Reach::Depth(depth),
        None if call.has("file") || call.has("width") => Reach::File,
        None => Reach::Screen,
    })
}

fn name_of((name, fit): &NamedModel) -> String {
    name.clone().unwrap_or_else(|| call_of(fit))
}

/// An option that is worked out on a model's own rows. A model from a file has only its predictors.
fn variable(call: &mut Call, name: &str, fit: &Fit) -> Result<Option<Variable>> {
    let Some(expr) = call.given(name) else {
        return Ok(None);
    };
    let table = match fit.sample() {
        Ok(sample) => sample.rows.table.clone(),
        Err(_) => columns_used(fit)?,
    };
    let ExprKind::Text(text) = &expr.kind else {
        return call.variable_from(expr, &table).map(Some);
    };
    let column = table
        .resolve(text)
        .ok_or_else(|| table.no_such_column(text));
    Ok(Some(Variable::of_column(
        column.at(&expr.span)?,
        &expr.span,
    )))
}

fn subject(call: &mut Call, model: &NamedModel) -> Result<Subject> {
    let (_, fit) = model;
    Ok(Subject {
        name: name_of(model),
        fit: fit.clone(),
        units: prediction_units_of(call, fit)?,
        by: variable(call, "by", fit)?,
        facet: variable(call, "facet", fit)?,
    })
}

fn subjects(call: &mut Call, models: &[NamedModel]) -> Result<Vec<Subject>> {
    models.iter().map(|model| subject(call, model)).collect()
}

pub fn interval_kind(call: &Call) -> Result<IntervalKind> {
    let meanings = [
        ("auto", IntervalKind::Auto),
        ("confidence", IntervalKind::Confidence),
        ("prediction", IntervalKind::Prediction),
        ("both", IntervalKind::Both),
        ("none", IntervalKind::None),
    ];
    call.choose("interval", &meanings)
}

/// `has_band` says whether any of the models has one.
fn bands(call: &mut Call, has_band: bool) -> Result<Bands> {
    let kind = interval_kind(call)?;
    if kind == IntervalKind::None || !has_band {
        call.forbid(&["level"], "where there is no confidence band")?;
    }
    let level = call.optional("level", share)?;
    Ok(Bands { kind, level })
}

/// A curve for each quantile, in one panel unless `overlay=false`.
pub fn fan(call: &mut Call, process: &QuantileProcess) -> Result<Figure> {
    require_few_panels(process.fits.len())?;
    forbid_unused(call, PlotKind::Fit)?;
    let names = process.taus.iter().map(|tau| Some(format!("tau = {tau}")));
    let models: Vec<NamedModel> = names.zip(process.fits.iter().cloned()).collect();
    let overlay = !call.has("overlay") || call.flag("overlay")?;
    curves(call, &models, overlay)
}

fn curves(call: &mut Call, models: &[NamedModel], overlay: bool) -> Result<Figure> {
    if overlay && models.len() == 1 {
        call.forbid(&["overlay"], "on a single model")?;
    }
    if overlay {
        call.forbid(&["by"], "where the colours tell the models apart")?;
    }
    let has_band =
        |(_, fit): &NamedModel| fit.covariance().is_some() && !fit.predictor.has_absorbed_effects();
    let options = CurveOptions {
        x: call.word("x")?,
        test: call.optional_table("test")?,
        bands: bands(call, models.iter().any(has_band))?,
        view: View::of(call)?.x,
        overlay,
    };
    let subjects = subjects(call, models)?;
    if subjects.iter().any(|it| it.units == Units::Link) {
        call.forbid(
            &["test"],
            "on a link's scale, where no response is observed",
        )?;
    }
    fits::curves(&subjects, &options, &call.context())
}

fn effects(call: &mut Call, models: &[NamedModel], predictors: &[&Expr]) -> Result<Figure> {
    if models.len() > 1 {
        call.forbid(&["by"], "where the colours tell the models apart")?;
    }
    let has_band = models.iter().any(|(_, fit)| fit.covariance().is_some());
    let bands = bands(call, has_band)?;
    if bands.kind.has_prediction() {
        refuse!("kind=effect draws averages, which have no prediction band";
            "kind=fit has one, for a case with the other predictors at typical values");
    }
    if !has_band {
        call.forbid(&["interval"], "on a model with no standard errors")?;
    }
    let named: Vec<&Expr> = call
        .given("x")
        .into_iter()
        .chain(predictors.to_vec())
        .collect();
    let options = EffectOptions {
        predictors: call.names_from(&named, &columns_used(&models[0].1)?)?,
        view: View::of(call)?.x,
        bands,
    };
    fits::effects(&subjects(call, models)?, &options, &call.context())
}

/// Whether the figure is in three dimensions, and so sets its own labels and limits.
pub fn is_in_perspective(call: &Call) -> Result<bool> {
    Ok(call.has("view") && call.choose("view", &[("2d", false), ("3d", true)])?)
}

fn surface(call: &mut Call, model: &NamedModel) -> Result<Figure> {
    let View { x, y } = View::of(call)?;
    let options = SurfaceOptions {
        names: [call.word("x")?, call.word("y")?],
        views: [x, y],
    };
    let subject = subject(call, model)?;
    if !is_in_perspective(call)? {
        return fits::surface(&subject, &options, &call.context());
    }
    let labels = [call.word("xlabel")?, call.word("ylabel")?];
    fits::perspective(&subject, &options, labels, &call.context())
}

/// An option's value in each of a model's rows.
fn column(call: &mut Call, name: &str, fit: &Fit) -> Result<Option<Series>> {
    let rows = &fit.sample()?.rows;
    let values = |it: Variable| Ok((it.label.clone(), it.node().per_row(rows)?));
    variable(call, name, fit)?.map(values).transpose()
}

fn diagnostics(call: &mut Call, models: &[NamedModel], kind: Diagnostic) -> Result<Figure> {
    let mut sets = Vec::new();
    let mut notes = Vec::new();
    for model @ (_, fit) in models {
        let x = column(call, "x", fit)?;
        let facet = column(call, "facet", fit)?;
        let panels = kind.panels(
            fit,
            [x.as_ref(), facet.as_ref()],
            &mut notes,
            &call.context(),
        );
        let mut panels = match models {
            [_] => panels?,
            _ => panels.map_err(|error| error.within(name_of(model)))?,
        };
        for panel in panels.iter_mut().filter(|_| models.len() > 1) {
            let separator = if panel.title.is_empty() { "" } else { ": " };
            panel.title = format!("{}{separator}{}", name_of(model), panel.title);
        }
        sets.push(panels);
    }
    require_few_panels(sets.iter().map(Vec::len).sum())?;
    let title = match models {
        // The other diagnostics are known by their axes.
        [(_, only)] if kind == Diagnostic::NormalQuantiles => {
            format!("{}. {}", kind.title(), title_of(only))
        }
        [(_, only)] => title_of(only),
        _ if call.has("x") => "Residuals".to_owned(),
        _ => kind.title().to_owned(),
    };
    Ok(Figure {
        notes,
        ..facetted(title, sets)
    })
}
