//! Functions of the order of rows.

use super::declaration::{Function, Inputs, MORE, Nature, Role, X, function};
use super::gaps::Gaps;
use super::ranks;
use crate::error::{Error, Result};
use crate::expr::operators::{binary, common_length, numeric};
use crate::expr::signature::{Param, Takes, named, optional};
use crate::syntax::BinaryOp;
use crate::table::dates::{MICROSECONDS_PER_DAY, to_microseconds};
use crate::table::groups::Groups;
use crate::table::{Kind, Type, Vector};
use crate::words::{exact, quoted};

const LAG_PARAMS: &[Param] = &[
    X,
    optional(
        "k",
        Takes::Value,
        "how many rows back, or with time= how much earlier; negative looks ahead",
    )
    .or("1"),
    named(
        "by",
        Takes::Rows,
        "the unit, such as a person, whose rows alone count: one key, or a list",
    ),
    named(
        "time",
        Takes::Rows,
        "whole numbers, or dates, which count in days; for months, 12 * year(d) + month(d)",
    ),
];

/// The places of `by` and `time` in [`LAG_PARAMS`].
const BY: usize = 2;
const TIME: usize = 3;

pub const FUNCTIONS: &[Function] = &[
    function(
        "row",
        "Each row's number in the table, or in its group, from 1.",
        "load auto\nfilter row() <= 5",
        &[],
        Role::Ordered(|inputs| Ok(Vector::counts(1..=inputs.height))),
    )
    .of_nature(Nature::RowNumber)
    .grouped_by(row_numbers),
    function(
        "lag",
        "The value from an earlier row, or from an earlier time; missing if there is none.",
        "use table(id=[1, 1, 2, 2], t=[1, 2, 1, 3], x=[5, 6, 7, 8])\nlag(x, by=id, time=t)",
        LAG_PARAMS,
        Role::Ordered(|inputs| lag(inputs, None)),
    )
    .with_gaps(Gaps::Carried)
    .with_unit_at(BY)
    .grouped_by(|inputs, groups| lag(inputs, Some(groups)).ok()),
    function(
        "diff",
        "The change since an earlier row, or since an earlier time.",
        "diff([2, 5, 9])",
        LAG_PARAMS,
        Role::Ordered(|inputs| diff(inputs, None)),
    )
    .with_gaps(Gaps::Carried)
    .with_unit_at(BY)
    .grouped_by(|inputs, groups| diff(inputs, Some(groups)).ok()),
    function(
        "cumsum",
        "The sum up to each row; missing from the first missing value on.",
        "cumsum([1, 2, 3])",
        &[X],
        Role::Ordered(|inputs| cumsum(inputs, &Groups::new(&[], inputs.values[0].len())?)),
    )
    .with_gaps(Gaps::Carried)
    .grouped_by(|inputs, groups| cumsum(inputs, groups).ok()),
    function(
        "rank",
        "Each value's place from the least; ties get their mean, and missing stays missing.",
        "rank([10, 30, 20, 20])",
        &[X],
        Role::Learnt {
            learn: ranks::learn,
            apply: ranks::among_learnt,
        },
    )
    .of_nature(Nature::Stepwise)
    .directly(ranks::among_themselves)
    .grouped_by(ranks::in_groups),
];

/// Two keys of `by=[a, b]` as one.
pub static UNIT: Function = function("[unit]", "", "", &[MORE], Role::Each(joined_keys));

fn joined_keys(inputs: &Inputs) -> Result<Vector> {
    let length = common_length(inputs.values)?;
    for key in inputs.values {
        require_one_each(key, "by", length)?;
    }
    let groups = Groups::by_appearance(inputs.values, length)?;
    let label = |&row: &u32| {
        let keys = inputs.values.iter().map(|key| key.label(row as usize));
        // Quoted, so that no two units share a label.
        let keys = keys.map(|key| key.map_or("NA".into(), |key| format!("{key:?}")));
        keys.collect::<Vec<_>>().join(", ")
    };
    let levels = groups.first_rows.iter().map(label).collect();
    let codes = groups.of_row.iter().map(|&group| group.into()).collect();
    Ok(Vector::categories(levels, codes))
}

fn row_numbers(inputs: &Inputs, groups: &Groups) -> Option<Vector> {
    let mut seen = vec![0; groups.count()];
    let mut numbers = Vec::with_capacity(inputs.height);
    for &group in &groups.of_row {
        seen[group as usize] += 1;
        numbers.push(seen[group as usize]);
    }
    Some(Vector::counts(numbers))
}

fn cumsum(inputs: &Inputs, groups: &Groups) -> Result<Vector> {
    let source = &inputs.values[0];
    if source.kind == Kind::Date {
        refuse!("dates cannot be added up"; "subtract a date first, to have days");
    }
    if let Some(sums) = whole_cumsum(source, groups) {
        return Ok(sums);
    }
    let mut totals = vec![0.0; groups.count()];
    let mut sums = numeric(source)?.to_vec();
    for (sum, &group) in sums.iter_mut().zip(&groups.of_row) {
        totals[group as usize] += *sum;
        *sum = totals[group as usize];
    }
    Ok(Vector::new(Kind::Number, sums))
}

/// `None` unless the values are whole numbers, and their sums fit 64 bits.
fn whole_cumsum(source: &Vector, groups: &Groups) -> Option<Vector> {
    if source.column_type() != Type::Whole {
        return None;
    }
    let mut totals = vec![Some(0_i64); groups.count()];
    let mut sums = Vec::with_capacity(source.len());
    for (row, &group) in groups.of_row.iter().enumerate() {
        let total = &mut totals[group as usize];
        *total = match (*total, source.whole(row)) {
            (Some(total), Some(value)) => Some(total.checked_add(value)?),
            _ => None,
        };
        sums.push(*total);
    }
    Some(Vector::wholes(sums))
}

fn diff(inputs: &Inputs, groups: Option<&Groups>) -> Result<Vector> {
    let source = &inputs.values[0];
    let earlier = lag(inputs, groups)?;
    match whole_differences(source, &earlier) {
        Some(differences) => Ok(differences),
        None => binary(BinaryOp::Subtract, source, &earlier),
    }
}

/// `None` unless the values are whole numbers, and their differences fit 64 bits.
fn whole_differences(later: &Vector, earlier: &Vector) -> Option<Vector> {
    if later.column_type() != Type::Whole {
        return None;
    }
    let mut differences = Vec::with_capacity(later.len());
    for row in 0..later.len() {
        differences.push(match (later.whole(row), earlier.whole(row)) {
            (Some(later), Some(earlier)) => Some(later.checked_sub(earlier)?),
            _ => None,
        });
    }
    Some(Vector::wholes(differences).scalar(earlier.is_scalar))
}

/// `groups` are those of the verb around the call, which its own `by=` splits further.
fn lag(inputs: &Inputs, groups: Option<&Groups>) -> Result<Vector> {
    let source = &inputs.values[0];
    let steps = inputs.values[1].as_number()?;
    if steps.fract() != 0.0 {
        refuse!("a lag of {steps} makes no sense"; "give a whole number");
    }
    let steps = steps as i64;
    let unit = given(&inputs.values[BY], "by", source.len())?;
    let time = given(&inputs.values[TIME], "time", source.len())?;
    let split;
    let units = match groups {
        Some(groups) if unit.is_none() => groups,
        _ => {
            let outer = groups.map(|groups| groups.of_row.iter().map(|&group| group as usize));
            let keys = outer.map(Vector::counts).into_iter().chain(unit.cloned());
            split = Groups::by_appearance(&keys.collect::<Vec<_>>(), source.len())?;
            &split
        }
    };
    let earlier = match time {
        Some(time) => rows_earlier_in_time(units, steps, time, unit)?,
        None => rows_earlier(units, steps),
    };
    Ok(source.pick_or_missing(&earlier).scalar(source.is_scalar))
}

/// An option that is absent, or has a value for each row.
fn given<'a>(option: &'a Vector, name: &str, length: usize) -> Result<Option<&'a Vector>> {
    if option.is_empty() {
        return Ok(None);
    }
    require_one_each(option, name, length)?;
    Ok(Some(option))
}

fn require_one_each(option: &Vector, name: &str, length: usize) -> Result<()> {
    if option.is_scalar || option.len() != length {
        refuse!("{name}= needs a value for each row, but got {}", option.description();
            "give a column, without quotes");
    }
    Ok(())
}

fn rows_earlier(units: &Groups, steps: i64) -> Vec<Option<u32>> {
    let mut earlier = vec![None; units.of_row.len()];
    let distance = usize::try_from(steps.unsigned_abs()).unwrap_or(usize::MAX);
    for rows in units.iter() {
        let shifted = &rows[distance.min(rows.len())..];
        let (targets, sources) = if steps < 0 {
            (rows, shifted)
        } else {
            (shifted, rows)
        };
        for (&target, &source) in targets.iter().zip(sources) {
            earlier[target as usize] = Some(source);
        }
    }
    earlier
}

/// A row without a time has no earlier row, and is none.
fn rows_earlier_in_time(
    units: &Groups,
    steps: i64,
    time: &Vector,
    unit: Option<&Vector>,
) -> Result<Vec<Option<u32>>> {
    let ticks_per_step = match time.kind {
        Kind::Date => MICROSECONDS_PER_DAY,
        _ => 1,
    };
    let distance = i128::from(steps) * i128::from(ticks_per_step);
    let mut earlier = vec![None; time.len()];
    let mut timed: Vec<(i64, u32)> = Vec::new();
    for rows in units.iter() {
        timed.clear();
        for &row in rows {
            if let Some(tick) = tick_of(time, row as usize)? {
                timed.push((tick, row));
            }
        }
        timed.sort_unstable();
        if let Some(pair) = timed.windows(2).find(|pair| pair[0].0 == pair[1].0) {
            return Err(repeated_time(time, unit, pair[0].1 as usize));
        }
        for &(tick, row) in &timed {
            let wanted = i128::from(tick) - distance;
            if let Ok(found) = timed.binary_search_by_key(&wanted, |&(tick, _)| tick.into()) {
                earlier[row as usize] = Some(timed[found].1);
            }
        }
    }
    Ok(earlier)
}

/// A time as a whole number, so that "exactly k less" is not left to rounding.
fn tick_of(time: &Vector, row: usize) -> Result<Option<i64>> {
    let value = time.values()[row];
    if value.is_nan() {
        return Ok(None);
    }
    if let Some(whole) = time.whole(row) {
        return Ok(Some(whole));
    }
    match time.kind {
        Kind::Date => Ok(to_microseconds(value)),
        Kind::Number if value.fract() == 0.0 && value.abs() < i64::MAX as f64 => {
            Ok(Some(value as i64))
        }
        Kind::Number => {
            refuse!("time= needs whole numbers or dates, but got {}", exact(value);
                "count the periods: for months written as fractions of a year, round(12 * t)")
        }
        _ => {
            refuse!("time= needs whole numbers or dates, but got {}", time.column_type().name();
                "for dates write date(t), and for months 12 * year(d) + month(d) of a date")
        }
    }
}

fn repeated_time(time: &Vector, unit: Option<&Vector>, row: usize) -> Error {
    let moment = time.label(row).unwrap_or_default();
    let Some(unit) = unit else {
        return error!("the time {moment} occurs more than once, so a lag has no one value";
            "say whose rows belong together, as in by=id, or keep one row for each time");
    };
    let name = match unit.label(row) {
        Some(label) if unit.column_type() == Type::Text => quoted(&label),
        Some(label) => label,
        None => "NA".into(),
    };
    error!("the time {moment} occurs more than once for the unit {name}";
        "keep one row for each unit and time, with distinct or summarize, or add a key to by=")
}
