//! What a column holds, and how its numeric view is read.

use std::sync::Arc;

/// How the numeric view is read.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Number,
    /// 0 and 1.
    Bool,
    /// Days since 1970, with the time of day as the fraction.
    Date,
    /// Positions in this list of levels, whose order is the order of the values. Not every level
    /// need occur.
    Text(Arc<[String]>),
}

impl Kind {
    pub fn name(&self) -> &'static str {
        match self {
            Kind::Number => "number",
            Kind::Bool => "true/false",
            Kind::Date => "date",
            Kind::Text(_) => "text",
        }
    }
}

/// What a table stores.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Number,
    /// Exact to 64 bits.
    Whole,
    Truth,
    Text,
    /// Text whose levels have a stored order.
    Category,
    Date,
    /// Exact to the microsecond, without a time zone.
    DateTime,
}

impl Type {
    pub fn name(self) -> &'static str {
        match self {
            Type::Number => "number",
            Type::Whole => "whole number",
            Type::Truth => "true/false",
            Type::Text => "text",
            Type::Category => "category",
            Type::Date => "date",
            Type::DateTime => "date and time",
        }
    }
}
