//! Figures of fitted models.

use super::kind::PlotKind;
use super::overlay::check_panel_count;
use crate::analysis::compare::NamedModel;
use crate::error::Result;
use crate::figures::{self, estimates, fits, searches};
use crate::report::figure::Figure;
use crate::session::Call;

pub fn figure(call: &mut Call, models: &[NamedModel], kind: PlotKind) -> Result<Figure> {
    call.forbid(&["by"], "on a model")?;
    check_panel_count(models.len())?;
    let x = call.word("x")?;
    let y = call.word("y")?;
    let (_, first) = &models[0];
    let kind = match kind {
        PlotKind::Auto => implied_kind(call, models),
        asked => asked,
    };
    forbid_unused(call, kind)?;
    let context = call.context();
    match kind {
        PlotKind::Coefficients => estimates::intervals(models),
        PlotKind::Event => estimates::event_study(models, x.as_deref()),
        PlotKind::Fit => {
            let test = call.optional_table("test")?;
            let overlay = call.flag("overlay")?;
            if overlay && models.len() == 1 {
                call.forbid(&["overlay"], "on a single model")?;
            }
            fits::curves(models, x.as_deref(), test.as_ref(), overlay, &context)
        }
        PlotKind::Roc => fits::roc(models, call.optional_table("test")?.as_ref(), &context),
        _ if models.len() > 1 => {
            refuse!("kind={kind} draws one model"; "kind=fit, kind=coef, kind=event and kind=roc take several")
        }
        PlotKind::Surface => fits::surface(first, x.as_deref(), y.as_deref(), &context),
        PlotKind::Penalty => estimates::penalty(first, &context),
        PlotKind::Steps => searches::steps(first, y.as_deref()),
        PlotKind::Auto => figures::of_model(first, &context),
        PlotKind::Histogram | PlotKind::Density | PlotKind::Boxes | PlotKind::Line => {
            refuse!("kind={kind} is not for a model";
                "for its residuals, write plot m.resid, kind={kind}")
        }
    }
}

fn forbid_unused(call: &Call, kind: PlotKind) -> Result<()> {
    let unused: &[&str] = match kind {
        PlotKind::Fit => &["y"],
        PlotKind::Surface => &["test", "overlay"],
        PlotKind::Coefficients => &["x", "y", "test", "overlay", "curve"],
        PlotKind::Penalty => &["x", "y", "test", "overlay"],
        PlotKind::Steps => &["x", "test", "overlay"],
        PlotKind::Event => &["y", "test", "overlay", "curve"],
        PlotKind::Roc => &["x", "y", "overlay"],
        PlotKind::Auto => return call.forbid(&["overlay"], "on a model's own figure"),
        // These are refused whatever the options.
        PlotKind::Histogram | PlotKind::Density | PlotKind::Boxes | PlotKind::Line => &[],
    };
    call.forbid(unused, &format!("with kind={kind}"))
}

/// The kind that the other arguments call for; `Auto` leaves it to the model.
fn implied_kind(call: &Call, models: &[NamedModel]) -> PlotKind {
    let is_bare = !["x", "y", "test", "overlay"]
        .iter()
        .any(|name| call.has(name));
    if is_bare && models.iter().all(|(_, fit)| estimates::is_event_study(fit)) {
        PlotKind::Event
    } else if models.len() > 1 || call.has("x") || call.has("test") {
        PlotKind::Fit
    } else if call.has("y") {
        PlotKind::Steps
    } else {
        PlotKind::Auto
    }
}
