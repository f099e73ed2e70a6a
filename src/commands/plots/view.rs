//! The part of the plane that a call asks to see: `xlim=`, `ylim=` and `log=`.

use crate::error::Result;
pub use crate::figures::AxisView;
use crate::session::Call;
use crate::table::Vector;

#[derive(Clone, Copy, Default)]
pub struct View {
    pub x: AxisView,
    pub y: AxisView,
}

impl View {
    pub fn of(call: &mut Call) -> Result<Self> {
        let [is_x_log, is_y_log] = logarithmic_axes(call)?;
        Ok(Self {
            x: axis_view(call, "xlim", is_x_log)?,
            y: axis_view(call, "ylim", is_y_log)?,
        })
    }
}

/// `x` and `y` are common names of variables, so here they always stand for themselves.
fn logarithmic_axes(call: &mut Call) -> Result<[bool; 2]> {
    const MEANINGS: [(&str, [bool; 2]); 4] = [
        ("x", [true, false]),
        ("y", [false, true]),
        ("xy", [true, true]),
        ("none", [false, false]),
    ];
    if !call.has("log") {
        return Ok([false; 2]);
    }
    call.choose("log", &MEANINGS)
}

fn axis_view(call: &mut Call, name: &str, is_log: bool) -> Result<AxisView> {
    let limits = call.optional(name, |list| {
        let (low, high) = limits(list)?;
        if is_log && low <= 0.0 {
            refuse!("a logarithmic axis cannot reach zero"; "give limits above it: [1, 1000]");
        }
        Ok((low, high))
    })?;
    Ok(AxisView { limits, is_log })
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
