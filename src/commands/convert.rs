//! An argument's value as the setting that a parameter asks for.

use crate::error::Result;
use crate::table::Vector;

/// A number strictly between 0 and 1.
pub fn share(vector: &Vector) -> Result<f64> {
    match vector.as_number()? {
        value if value > 0.0 && value < 1.0 => Ok(value),
        value => refuse!("{value} is not between 0 and 1"; "write a share, such as 0.9 for 90%"),
    }
}

pub fn not_negative(vector: &Vector) -> Result<f64> {
    match vector.as_number()? {
        value if value >= 0.0 => Ok(value),
        value => refuse!("{value} is negative"; "give zero or more"),
    }
}

pub fn positive(vector: &Vector) -> Result<f64> {
    match vector.as_number()? {
        value if value > 0.0 => Ok(value),
        value => refuse!("{value} is not above zero"; "give a positive number"),
    }
}

pub fn count_from(least: usize) -> impl Fn(&Vector) -> Result<usize> {
    move |vector| vector.as_count(least)
}

pub fn seed(vector: &Vector) -> Result<u64> {
    Ok(vector.as_count(0)? as u64)
}

/// One value or a list of them, each converted.
pub fn list_of<T>(convert: impl Fn(&Vector) -> Result<T>) -> impl Fn(&Vector) -> Result<Vec<T>> {
    move |list| {
        if list.is_empty() {
            refuse!("the list is empty"; "give at least one value, or leave the option out");
        }
        (0..list.len())
            .map(|index| convert(&list.element(index)))
            .collect()
    }
}
