//! Reading dates, and taking them apart.

use super::declaration::{Function, Inputs, Nature, Role, X, function};
use super::reading;
use crate::error::Result;
use crate::expr::signature::{Takes, named};
use crate::table::dates::to_moment;
use crate::table::{Kind, Vector};
use chrono::{Datelike, NaiveDateTime};

pub const FUNCTIONS: &[Function] = &[
    function(
        "date",
        "Reads text as dates, or numbers as days since 1970. What is no date becomes missing.",
        "date(\"03/04/2024\", order=dmy)",
        &[
            X,
            named(
                "order",
                Takes::Word(&["dmy", "mdy"]),
                "day or month first, where the text leaves it open",
            ),
        ],
        reading::DATE,
    ),
    function(
        "year",
        "A date's year.",
        "year(date(\"2024-01-25\"))",
        &[X],
        Role::Each(|inputs| part(inputs, |moment| moment.year().into())),
    )
    .of_nature(Nature::Stepwise),
    function(
        "month",
        "A date's month, from 1 to 12.",
        "month(date(\"2024-01-25\"))",
        &[X],
        Role::Each(|inputs| part(inputs, |moment| moment.month().into())),
    )
    .of_nature(Nature::Stepwise),
    function(
        "weekday",
        "A date's day of the week, from 1 for Monday to 7 for Sunday.",
        "weekday(date(\"2024-01-25\"))",
        &[X],
        Role::Each(|inputs| part(inputs, weekday)),
    )
    .of_nature(Nature::Stepwise),
];

fn weekday(moment: NaiveDateTime) -> f64 {
    moment.weekday().number_from_monday().into()
}

fn part(inputs: &Inputs, take: fn(NaiveDateTime) -> f64) -> Result<Vector> {
    let dates = &inputs.values[0];
    if dates.kind != Kind::Date && !dates.is_all_missing() {
        refuse!("this needs dates, but got {}", dates.kind.name(); "date(x) reads text as dates");
    }
    let part_of = |&days: &f64| to_moment(days).map_or(f64::NAN, take);
    Ok(Vector::numbers(dates.values().iter().map(part_of)).scalar(dates.is_scalar))
}
