//! Gives each batch's column the type that the whole table has.

use crate::table::types::{Kind, Type};
use crate::table::vector::Vector;

/// A column of the same type with no rows. Only a category keeps its levels.
pub fn blank(column: &Vector) -> Vector {
    match column.column_type() {
        Type::Text => Vector::texts::<&str>([]),
        Type::Whole => Vector::wholes([]),
        _ => column.pick_or_missing(&[]),
    }
}

/// The column in the type of `model`, which is blank; `None` if they do not mix. Fractions among
/// whole numbers, and times among dates, keep their wider type.
pub fn conformed(column: &Vector, model: &Vector) -> Option<Vector> {
    use Type::{Category, Date, DateTime, Number, Text, Truth, Whole};
    Some(match (model.column_type(), column.column_type()) {
        (Category, _) => Vector::unified(&[model.clone(), plain_text(column)])
            .ok()?
            .pop()?,
        (Text, _) => plain_text(column),
        (wanted, found) if wanted == found => column.clone(),
        _ if column.is_all_missing() => model.with_moved(column.values.clone()),
        (Number, Whole | Truth) if !column.has_long_wholes() => column.with_kind(Kind::Number),
        (Whole, Truth) | (DateTime, Date) => column.with_type_of(model),
        (Whole, Number) | (Date, DateTime) => column.clone(),
        _ => return None,
    })
}

fn plain_text(column: &Vector) -> Vector {
    match (column.column_type(), column.levels()) {
        (Type::Category, Some(levels)) => column.look_up(&Vector::texts(levels)),
        _ => column.to_text(),
    }
}
