//! The options that every figure takes: its texts, its limits, a reference line and a file.

use crate::commands::export::write_value;
use crate::error::{Located, Result};
use crate::expr::numeric;
use crate::model::Value;
use crate::numeric::stats::linspace;
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Scale, zipped};
use crate::report::{Block, Report};
use crate::session::Call;
use crate::syntax::Expr;
use crate::table::{Kind, Table, Vector};

/// Enough for a reference line to look smooth at any size that is drawn.
const CURVE_POINTS: usize = 200;
const BELOW_LOG_AXIS: &str = "unless it is above zero, as the axis is logarithmic";

pub fn finish(call: &mut Call, mut figure: Figure) -> Result<Value> {
    if let Some(title) = call.word("title")? {
        figure.title = title;
    }
    let x_label = call.word("xlabel")?;
    let y_label = call.word("ylabel")?;
    let x_limits = call.optional("xlim", limits)?;
    let y_limits = call.optional("ylim", limits)?;
    let panels = &figure.panels;
    if panels.iter().all(|panel| is_beyond(&panel.x, x_limits)) {
        call.forbid(&["xlim"], BELOW_LOG_AXIS)?;
    }
    if panels.iter().all(|panel| is_beyond(&panel.y, y_limits)) {
        call.forbid(&["ylim"], BELOW_LOG_AXIS)?;
    }
    if panels.iter().all(|panel| panel.y.scale == Scale::Hidden) {
        call.forbid(&["curve"], "on a diagram without axes")?;
    }
    for panel in &mut figure.panels {
        adjust(&mut panel.x, x_label.as_deref(), x_limits);
        adjust(&mut panel.y, y_label.as_deref(), y_limits);
        if let Some(curve) = call.given("curve") {
            add_curve(call, curve, panel)?;
        }
    }
    let value = Value::Nothing.shown_as(Report::default().with(Block::Figure(figure)));
    let Some(path) = call.path("file")? else {
        return Ok(value);
    };
    write_value(call, &value, &path)?;
    Ok(Value::Nothing)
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

/// Whether the limits reach where the axis cannot go.
fn is_beyond(axis: &Axis, limits: Option<(f64, f64)>) -> bool {
    axis.scale == Scale::Log && limits.is_some_and(|(low, _)| low <= 0.0)
}

fn adjust(axis: &mut Axis, label: Option<&str>, limits: Option<(f64, f64)>) {
    if let Some(label) = label {
        axis.label = label.to_owned();
    }
    if limits.is_some() {
        axis.limits = limits;
    }
}

/// The expression may be in `x`, or in the name on the axis.
fn add_curve(call: &mut Call, expr: &Expr, panel: &mut Panel) -> Result<()> {
    let (low, high) = panel.x.limits.unwrap_or(panel.extent()[0]);
    let grid = Vector::new(Kind::Number, linspace(low, high, CURVE_POINTS));
    let columns = vec![
        ("x".into(), grid.clone()),
        (panel.x.label.clone(), grid.clone()),
    ];
    let table = Table::with_unique_names(columns)?.named("the curve");
    let (_, heights) = call.column_from(expr, &table)?;
    let points = zipped(grid.values(), numeric(&heights).at(&expr.span)?);
    let line = Mark::Dashed(points).in_ink(Ink::Dark);
    panel.layers.push(line.named(expr.to_string()).clipped());
    Ok(())
}
