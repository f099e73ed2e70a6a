//! Comparisons: of text with dates, of categories by their order, and of whole numbers exactly.

use super::elements::{common_length, unless_missing, zip_with};
use crate::error::{Error, Result};
use crate::table::{Kind, Type, Vector, dates};
use crate::words::{listed, quoted};

/// `test` must be `==` or `!=`.
pub(super) fn equate(left: &Vector, right: &Vector, test: Test) -> Result<Vector> {
    compare(left, right, test, unified_for_equality)
}

pub(super) fn order(left: &Vector, right: &Vector, test: Test) -> Result<Vector> {
    let left = as_level_of(left, right).unwrap_or_else(|| left.clone());
    let right = as_level_of(right, &left).unwrap_or_else(|| right.clone());
    compare(&left, &right, test, in_one_order)
}

/// One text as the level of `category` that it names, which spares merging their levels.
fn as_level_of(text: &Vector, category: &Vector) -> Option<Vector> {
    if text.column_type() != Type::Text || text.len() != 1 || !is_category(category) {
        return None;
    }
    let label = text.label(0)?;
    let code = category.levels()?.iter().position(|it| *it == label)?;
    let level = category.with_values(vec![code as f64]);
    Some(level.scalar(text.is_scalar))
}

/// Equality needs no order, so the levels that no row uses can be left out of the work.
fn unified_for_equality(sides: &[Vector]) -> Result<Vec<Vector>> {
    let sides: Vec<Vector> = sides.iter().map(Vector::without_spare_levels).collect();
    Vector::unified(&sides)
}

type Test = fn(&f64, &f64) -> bool;

fn compare(
    left: &Vector,
    right: &Vector,
    test: Test,
    unify: fn(&[Vector]) -> Result<Vec<Vector>>,
) -> Result<Vector> {
    if needs_all_digits(left, right) {
        return compare_exactly(left, right, test);
    }
    let sides = unify(&read_side_by_side(left, right)?)?;
    let verdict = unless_missing(|a, b| f64::from(test(&a, &b)));
    zip_with(Kind::Bool, &sides[0], &sides[1], verdict)
}

fn needs_all_digits(left: &Vector, right: &Vector) -> bool {
    let are_numbers = left.kind == Kind::Number && right.kind == Kind::Number;
    are_numbers && (left.has_long_wholes() || right.has_long_wholes())
}

/// A number as the nearest double, and what that leaves of it.
struct Exact {
    nearest: f64,
    rest: i128,
}

impl Exact {
    /// `None` if it is missing. A single value serves for every row.
    fn at(vector: &Vector, row: usize) -> Option<Self> {
        let index = row.min(vector.len() - 1);
        let Some(whole) = vector.whole(index) else {
            // Adding zero turns -0 into 0.
            let nearest = vector.values()[index] + 0.0;
            return (!nearest.is_nan()).then_some(Self { nearest, rest: 0 });
        };
        let nearest = whole as f64;
        let rest = i128::from(whole) - nearest as i128;
        Some(Self { nearest, rest })
    }

    fn key(self) -> (u64, i128) {
        (self.nearest.to_bits(), self.rest)
    }
}

fn compare_exactly(left: &Vector, right: &Vector, test: Test) -> Result<Vector> {
    let verdict = |row| {
        let a = Exact::at(left, row)?;
        let b = Exact::at(right, row)?;
        Some(if a.nearest == b.nearest {
            test(&(a.rest as f64), &(b.rest as f64))
        } else {
            test(&a.nearest, &b.nearest)
        })
    };
    let verdicts = (0..common_length([left, right])?).map(verdict);
    Ok(Vector::bools(verdicts).scalar(left.is_scalar && right.is_scalar))
}

pub(super) fn membership(values: &Vector, members: &Vector) -> Result<Vector> {
    let verdicts = if needs_all_digits(values, members) {
        are_among(values, members, |side, row| {
            Some(Exact::at(side, row)?.key())
        })
    } else {
        let sides = unified_for_equality(&read_side_by_side(values, members)?)?;
        are_among(&sides[0], &sides[1], view_key)
    };
    Ok(verdicts.scalar(values.is_scalar))
}

fn view_key(vector: &Vector, row: usize) -> Option<u64> {
    // Adding zero turns -0 into 0.
    let value = vector.values()[row] + 0.0;
    (!value.is_nan()).then_some(value.to_bits())
}

/// `key` is `None` for a missing value.
fn are_among<K: Eq + std::hash::Hash>(
    values: &Vector,
    members: &Vector,
    key: impl Fn(&Vector, usize) -> Option<K>,
) -> Vector {
    let keys = (0..members.len()).filter_map(|row| key(members, row));
    let keys: foldhash::HashSet<K> = keys.collect();
    Vector::bools((0..values.len()).map(|row| Some(keys.contains(&key(values, row)?))))
}

/// As [`Vector::unified`], but only where a category's own order places every value.
pub fn in_one_order(vectors: &[Vector]) -> Result<Vec<Vector>> {
    let Some(order) = category_order(vectors) else {
        return Vector::unified(vectors);
    };
    let shown = || listed(order.iter().map(|level| quoted(level)));
    for category in vectors.iter().filter(|vector| is_category(vector)) {
        let levels = category.levels().unwrap_or_default();
        let mut rest = order.iter();
        let follows = |level| rest.any(|other| other == level);
        if !std::ptr::eq(levels, order) && !levels.iter().all(follows) {
            refuse!("these categories do not share one order; one has {}", shown();
                "give both the same levels with factor(x, levels=[…])");
        }
    }
    let sides = Vector::unified(vectors)?;
    // Text that is no level has been put after the levels.
    if let Some(stranger) = sides[0].levels().and_then(|all| all.get(order.len())) {
        refuse!("{} is not a level, so it has no place in the order", quoted(stranger);
            "the levels are {}", shown());
    }
    Ok(sides)
}

/// The levels of the category that has most, if there is one.
pub fn category_order(vectors: &[Vector]) -> Option<&[String]> {
    let categories = vectors.iter().filter(|vector| is_category(vector));
    let orders = categories.filter_map(Vector::levels);
    orders.max_by_key(|levels| levels.len())
}

fn is_category(vector: &Vector) -> bool {
    vector.column_type() == Type::Category
}

fn read_side_by_side(left: &Vector, right: &Vector) -> Result<[Vector; 2]> {
    Ok([read_beside(left, right)?, read_beside(right, left)?])
}

/// Text beside a date is read as a date, and anything else beside a category as a label.
fn read_beside(side: &Vector, other: &Vector) -> Result<Vector> {
    if is_read_as_dates(side, other) {
        as_clear_dates(side)
    } else if is_category(other) && side.kind != Kind::Date {
        Ok(side.to_text())
    } else {
        Ok(side.clone())
    }
}

pub fn is_read_as_dates(side: &Vector, other: &Vector) -> bool {
    side.is_text() && other.kind == Kind::Date
}

/// Every level must be a date, and together they must leave no doubt of the order.
pub fn as_clear_dates(text: &Vector) -> Result<Vector> {
    let levels = text.levels().unwrap_or_default();
    let survey = dates::Survey::of(levels.iter().map(|level| dates::read_as_date(level)));
    let survey = survey.ok_or_else(unclear_date)?;
    let order = survey.order(None).ok_or_else(unclear_date)?;
    let days = dates::read_dates(levels, order, survey.short_years(order).century());
    Ok(text.look_up(&Vector::new(Kind::Date, days)))
}

pub fn unclear_date() -> Error {
    error!("this text is not clearly a date"; "write it as \"2024-01-31\"")
}
