//! The options that every figure takes: its texts, its axes, a reference line, its style and a file.

use super::logarithms::{self, Direction};
use super::view::{AxisView, View};
use super::{limits, models, style};
use crate::commands::export::write_value;
use crate::error::{Located, Result};
use crate::expr::numeric;
use crate::model::Value;
use crate::render::figure::svg;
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
    if models::is_in_perspective(call)? {
        call.forbid(&["log", "curve"], "in three dimensions")?;
    } else {
        set_axes(call, &mut figure)?;
    }
    let style = style::read(call)?;
    let remark = style::apply(call, style, &mut figure)?;
    require_room(call, &figure)?;
    let mut value = Value::Nothing.shown_as(Report::default().with(Block::Figure(figure)));
    if let Some(path) = call.path("file")? {
        write_value(call, &value, &path)?;
        value = Value::Nothing;
    }
    if let Some(remark) = remark {
        call.session.receipt(&[remark]);
    }
    Ok(value)
}

fn set_axes(call: &mut Call, figure: &mut Figure) -> Result<()> {
    let view = View::of(call)?;
    if let Some(log) = call.given("log") {
        turn_logarithmic(figure, view).at(&log.span)?;
    }
    let panels = &figure.panels;
    if panels.iter().all(|panel| is_beyond(&panel.x, view.x)) {
        call.forbid(&["xlim"], BELOW_LOG_AXIS)?;
    }
    if panels.iter().all(|panel| is_beyond(&panel.y, view.y)) {
        call.forbid(&["ylim"], BELOW_LOG_AXIS)?;
    }
    if panels.iter().all(|panel| panel.y.scale == Scale::Hidden) {
        call.forbid(&["curve"], "on a diagram without axes")?;
    }
    let x_label = call.word("xlabel")?;
    let y_label = call.word("ylabel")?;
    for (direction, view) in [(Direction::X, view.x), (Direction::Y, view.y)] {
        for panel in addressed(figure, direction) {
            let axis = direction.axis(panel);
            if view.limits.is_some() && !is_beyond(axis, view) {
                axis.limits = view.limits;
                // Equal units would need other limits.
                panel.square = false;
            }
        }
    }
    if view.x.limits.or(view.y.limits).is_some() {
        // It comes first, where a small window is sure to show it.
        let note = limits::note(figure);
        figure.notes.splice(..0, note);
    }
    for panel in &mut figure.panels {
        if let Some(curve) = call.given("curve") {
            add_curve(call, curve, x_label.as_deref(), panel)?;
        }
    }
    // A figure of parts has had this done, and may since have been given the user's own names.
    if figure.parts.is_empty() || view.x.is_log || view.y.is_log {
        logarithms::announce(figure);
    }
    rename(figure, Direction::X, x_label, view.x);
    rename(figure, Direction::Y, y_label, view.y);
    Ok(())
}

/// The panels that an axis's options are for. Among axes of numbers, those of names are spared.
fn addressed(figure: &mut Figure, direction: Direction) -> Vec<&mut Panel> {
    let mut panels: Vec<&mut Panel> = figure.panels.iter_mut().collect();
    if panels
        .iter_mut()
        .any(|panel| !direction.axis(panel).is_categorical())
    {
        panels.retain_mut(|panel| !direction.axis(panel).is_categorical());
    }
    panels
}

/// A logarithmic scale that the user did not ask for is still announced.
fn rename(figure: &mut Figure, direction: Direction, label: Option<String>, view: AxisView) {
    let Some(label) = label else { return };
    for panel in addressed(figure, direction) {
        let axis = direction.axis(panel);
        axis.label.clone_from(&label);
        if axis.scale == Scale::Log && !view.is_log {
            logarithms::announce_in_name(axis);
        }
    }
}

fn turn_logarithmic(figure: &mut Figure, view: View) -> Result<()> {
    for (direction, view) in [(Direction::X, view.x), (Direction::Y, view.y)] {
        if view.is_log && !logarithms::turn(figure, direction)? {
            refuse!("log= has no effect on this figure's {} axis", direction.name();
                "only an axis of numbers can be logarithmic, and not one of names or dates");
        }
    }
    Ok(())
}

/// Whether the limits reach where the axis cannot go.
fn is_beyond(axis: &Axis, view: AxisView) -> bool {
    axis.scale == Scale::Log && view.limits.is_some_and(|(low, _)| low <= 0.0)
}

/// The expression may be in `x`, or in the axis's own name or the one that it is given.
fn add_curve(call: &mut Call, expr: &Expr, label: Option<&str>, panel: &mut Panel) -> Result<()> {
    let view = AxisView {
        limits: panel.x.limits,
        is_log: panel.x.scale == Scale::Log,
    };
    let span = view.limits.unwrap_or(panel.extent()[0]);
    let grid = Vector::new(Kind::Number, view.grid(span, CURVE_POINTS));
    let names = ["x", &panel.x.label].into_iter().chain(label);
    let columns = names.map(|name| (name.to_owned(), grid.clone())).collect();
    let table = Table::with_unique_names(columns)?.named("the curve");
    let (_, heights) = call.column_from(expr, &table)?;
    let points = zipped(grid.values(), numeric(&heights).at(&expr.span)?);
    let line = Mark::Dashed(points).in_ink(Ink::Dark);
    panel.layers.push(line.named(expr.to_string()).clipped());
    Ok(())
}

/// Left to itself a figure grows as it needs to, so only an option can leave it too little room.
fn require_room(call: &Call, figure: &Figure) -> Result<()> {
    let mut options = ["font_size", "width", "height"].into_iter();
    match options.find_map(|name| call.given(name)) {
        Some(given) if !svg::is_legible(figure) => {
            let error = error!("at this size, the figure's text leaves no room for its plots";
                "make width= and height= larger, or font_size= smaller, or leave them out");
            Err(error.at(&given.span))
        }
        _ => Ok(()),
    }
}
