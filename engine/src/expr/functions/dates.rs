//! Reading dates, and taking them apart.

use super::date_reading;
use super::declaration::{Function, Inputs, Nature, Role, X, function};
use crate::error::Result;
use crate::expr::signature::{Takes, named};
use crate::table::dates::to_moment;
use crate::table::{Kind, Vector};
use chrono::{Datelike, NaiveDateTime, Timelike};

pub const FUNCTIONS: &[Function] = &[
    function(
        "date",
        "Reads text as dates, or numbers as days since 1970. What is no date becomes missing.",
        "date(\"03/04/2024\", order=dmy)",
        &[
            X,
            named(
                "order",
                Takes::Word(&["dmy", "mdy", "ymd"]),
                "day, month or year first, where the text leaves it open",
            ),
        ],
        date_reading::DATE,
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
        "quarter",
        "A date's quarter, from 1 to 4; NA stays missing.",
        "quarter(date(\"2024-11-02\"))",
        &[X],
        Role::Each(|inputs| part(inputs, |moment| moment.quarter().into())),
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
        "week",
        "A date's ISO week, from 1 to 53, which starts on Monday; NA stays missing.",
        "week(date(\"2024-01-25\"))",
        &[X],
        Role::Each(|inputs| part(inputs, |moment| moment.iso_week().week().into())),
    )
    .of_nature(Nature::Stepwise),
    function(
        "day",
        "A date's day of the month; NA stays missing.",
        "day(date(\"2024-01-25\"))",
        &[X],
        Role::Each(|inputs| part(inputs, |moment| moment.day().into())),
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
    function(
        "hour",
        "The hour, from 0 to 23, and 0 for a date without a time; NA stays missing.",
        "hour(date(\"2024-01-25 18:30\"))",
        &[X],
        Role::Each(|inputs| part(inputs, |moment| moment.hour().into())),
    )
    .of_nature(Nature::Stepwise),
];

fn weekday(moment: NaiveDateTime) -> i64 {
    moment.weekday().number_from_monday().into()
}

fn part(inputs: &Inputs, take: fn(NaiveDateTime) -> i64) -> Result<Vector> {
    let dates = &inputs.values[0];
    if dates.kind != Kind::Date && !dates.is_all_missing() {
        refuse!("this needs dates, but got {}", dates.column_type().name(); "date(x) reads text as dates");
    }
    let part_of = |&days: &f64| to_moment(days).map(take);
    Ok(Vector::wholes(dates.values().iter().map(part_of)).scalar(dates.is_scalar))
}
