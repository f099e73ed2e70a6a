//! Round values to mark on an axis, and their labels.

use crate::report::figure::{Scale, round_step};
use crate::table::dates;
use crate::words::trimmed;
use chrono::{Datelike, NaiveDate, NaiveTime};
use std::ops::RangeInclusive;

/// A tick at the end of an axis is not lost to rounding error of this relative size.
pub const END_TOLERANCE: f64 = 1e-9;
/// More than any axis has room for. It ends the search where a step is too small to make progress.
const MOST_MULTIPLES: u32 = 100;

/// All that an `f64` is sure to hold.
const MOST_DIGITS: f64 = 15.0;
/// From here, a label of few digits is mostly zeros, and is shorter with an exponent.
const LARGE_VALUE: f64 = 1e7;
const FEW_DIGITS: usize = 4;

/// Over fewer decades than this, even 1, 2 and 5 would give too few ticks.
const DECADES_FOR_ONE_TWO_FIVE: f64 = 0.8;
/// The ticks within a decade, from the most to the fewest. Past these come powers of ten alone.
const WITHIN_DECADE: [&[f64]; 2] = [&[1.0, 2.0, 5.0], &[1.0, 3.0]];
/// The powers of ten that are still easy to read in full.
const POWERS_IN_FULL: RangeInclusive<f64> = -4.0..=6.0;

/// Dates have long labels and so get half as many ticks, but at least these.
const FEWEST_DATES: usize = 3;
/// A shorter span has too few firsts of a month, and is ticked in days.
const MONTHS_FOR_MONTHLY: f64 = 3.0;
/// Six hours, which still gives round times of day.
const SMALLEST_STEP_IN_DAYS: f64 = 0.25;
/// The steps that divide a year evenly, other than thirds.
const STEPS_IN_MONTHS: [f64; 4] = [1.0, 2.0, 3.0, 6.0];

pub struct RoundValue {
    pub value: f64,
    pub label: String,
}

impl RoundValue {
    fn new(value: f64, label: String) -> Self {
        Self { value, label }
    }
}

/// About `count` values, of which some may lie beyond the ends. On a logarithmic scale the ends
/// are logarithms, and the values are not.
pub fn round_values(scale: &Scale, low: f64, high: f64, count: usize) -> Vec<RoundValue> {
    match scale {
        Scale::Hidden => Vec::new(),
        Scale::Categories(names) => (0..names.len())
            .map(|index| RoundValue::new(index as f64, names[index].clone()))
            .collect(),
        Scale::Linear => linear(low, high, round_step(high - low, count)),
        Scale::Whole => linear(low, high, round_step(high - low, count).max(1.0)),
        Scale::Log => logarithmic(low, high, count),
        Scale::Dates => calendar(low, high, count.div_ceil(2).max(FEWEST_DATES)),
    }
}

fn multiples(low: f64, high: f64, step: f64) -> impl Iterator<Item = f64> {
    let first = (low / step - END_TOLERANCE).ceil();
    // Adding zero turns −0 into 0.
    (0..MOST_MULTIPLES)
        .map(move |index| (first + f64::from(index)) * step + 0.0)
        .take_while(move |value| *value <= high + END_TOLERANCE * step)
}

fn linear(low: f64, high: f64, step: f64) -> Vec<RoundValue> {
    // Enough digits to tell neighbours apart.
    let steps_from_zero = low.abs().max(high.abs()) / step;
    let digits = (steps_from_zero.log10().ceil() + 1.0).clamp(1.0, MOST_DIGITS) as usize;
    multiples(low, high, step)
        .map(|value| RoundValue::new(value, linear_label(value, digits)))
        .collect()
}

fn linear_label(value: f64, digits: usize) -> String {
    let label = trimmed(value, digits);
    if value.abs() >= LARGE_VALUE && digits <= FEW_DIGITS {
        let rounded = label.parse().unwrap_or(value);
        format!("{rounded:e}")
    } else {
        label
    }
}

fn logarithmic(low_power: f64, high_power: f64, count: usize) -> Vec<RoundValue> {
    let decades = high_power - low_power;
    let has_room = |factors: &&[f64]| decades * factors.len() as f64 <= (count + 1) as f64;
    if decades < DECADES_FOR_ONE_TWO_FIVE {
        let low = 10f64.powf(low_power);
        let high = 10f64.powf(high_power);
        linear(low, high, round_step(high - low, count))
    } else if let Some(factors) = WITHIN_DECADE.into_iter().find(has_room) {
        (low_power.floor() as i32..=high_power.ceil() as i32)
            .flat_map(|power| factors.iter().map(move |factor| factor * 10f64.powi(power)))
            .map(|value| RoundValue::new(value, trimmed(value, 1)))
            .collect()
    } else {
        let step = (decades / (count + 1) as f64).ceil();
        let powers = multiples(low_power, high_power, step);
        powers.map(power_of_ten).collect()
    }
}

fn power_of_ten(power: f64) -> RoundValue {
    let value = 10f64.powf(power);
    if POWERS_IN_FULL.contains(&power) {
        RoundValue::new(value, trimmed(value, 1))
    } else {
        RoundValue::new(value, format!("1e{power}"))
    }
}

fn calendar(low: f64, high: f64, count: usize) -> Vec<RoundValue> {
    if let Some(first) = month_number(low)
        && let Some(last) = month_number(high)
        && last - first >= MONTHS_FOR_MONTHLY
    {
        let step = step_in_months(last - first, count);
        return multiples(first, last, step)
            .filter_map(|month| first_of_month(month, step))
            .collect();
    }
    let step = round_step(high - low, count).max(SMALLEST_STEP_IN_DAYS);
    multiples(low, high, step)
        .map(|days| RoundValue::new(days, dates::format(days)))
        .collect()
}

/// Counted from January of the year 0.
fn month_number(days: f64) -> Option<f64> {
    let moment = dates::to_moment(days)?;
    Some(f64::from(moment.year()) * 12.0 + f64::from(moment.month0()))
}

fn step_in_months(months: f64, count: usize) -> f64 {
    // A year's label is short, so there is room for twice as many.
    let years = round_step(months / 12.0, 2 * count).max(1.0);
    STEPS_IN_MONTHS
        .into_iter()
        .find(|step| step * (count + 1) as f64 >= months)
        .unwrap_or(12.0 * years)
}

fn first_of_month(month_number: f64, step: f64) -> Option<RoundValue> {
    let year = month_number.div_euclid(12.0) as i32;
    let month = month_number.rem_euclid(12.0) as u32 + 1;
    let midnight = NaiveDate::from_ymd_opt(year, month, 1)?.and_time(NaiveTime::MIN);
    let label = if step >= 12.0 {
        year.to_string()
    } else {
        format!("{year}-{month:02}")
    };
    Some(RoundValue::new(dates::to_days(midnight), label))
}
