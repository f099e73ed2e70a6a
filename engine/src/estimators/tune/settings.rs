//! The candidates' settings, in words and on an axis.

use crate::numeric::stats::range;
use crate::report::figure::Scale;
use crate::table::{Kind, Table, Vector};
use crate::words::{listed, num};

/// A setting that spans two orders of magnitude is drawn on a logarithmic axis.
const LOG_AXIS_RATIO: f64 = 100.0;

/// "d = 2 and C = 10".
pub fn describe_settings(settings: &Table, row: usize, from_column: usize) -> String {
    let columns = settings.columns().skip(from_column);
    listed(columns.map(|(name, column)| format!("{name} = {}", spell_setting(&column, row))))
}

fn spell_setting(column: &Vector, row: usize) -> String {
    if column.kind == Kind::Number {
        num(column.values()[row])
    } else {
        column.label(row).unwrap_or("NA".into())
    }
}

pub fn axis_scale(setting: &Vector) -> Scale {
    if let Some(levels) = setting.levels() {
        return Scale::Categories(levels.to_vec());
    }
    let (low, high) = range(setting.values());
    if low > 0.0 && high >= LOG_AXIS_RATIO * low {
        Scale::Log
    } else if setting.values().iter().all(|value| value.fract() == 0.0) {
        Scale::Whole
    } else {
        Scale::Linear
    }
}
