//! Random tables of the kinds of column that people have.

use chrono::{NaiveDate, NaiveDateTime, TimeDelta};
use proptest::collection::vec;
use proptest::option::weighted;
use proptest::prelude::{BoxedStrategy, Strategy, any, prop_oneof};
use proptest::sample::{select, subsequence};
use serde_json::{Value as Json, json};

const NAMES: [&str; 8] = [
    "x",
    "Sales",
    "net price",
    "größe",
    "cost, net",
    "Q1",
    "share (%)",
    "id",
];
const TEXTS: [&str; 12] = [
    "Oak",
    "Elm",
    "All Saints",
    "Łódź",
    "Lee, Jo",
    "a; b",
    "5\" pipe",
    "say \"hi\", then",
    "x^2",
    "two\nlines",
    "C:\\data",
    "#1 pick",
];
const SHARE_PRESENT: f64 = 0.9;

#[derive(Clone, Debug)]
pub enum Value {
    Whole(i64),
    Thousandths(i64),
    Text(String),
    Truth(bool),
    Date(NaiveDate),
    Moment(NaiveDateTime),
}

#[derive(Clone, Debug)]
pub struct Column {
    pub name: &'static str,
    /// The first is present, so that the column has its type.
    pub cells: Vec<Option<Value>>,
}

impl Column {
    /// As rgs shows it.
    pub fn json(&self) -> Json {
        let to_json = |value: &Value| match value {
            Value::Whole(whole) => json!(whole),
            Value::Thousandths(count) if count % 1000 == 0 => json!(count / 1000),
            Value::Thousandths(count) => json!(*count as f64 / 1000.0),
            Value::Text(text) => json!(text),
            Value::Truth(truth) => json!(truth),
            Value::Date(date) => json!(date.to_string()),
            Value::Moment(moment) => json!(moment.to_string()),
        };
        let cells = self.cells.iter();
        cells
            .map(|cell| cell.as_ref().map_or(Json::Null, to_json))
            .collect()
    }
}

pub fn any_table() -> impl Strategy<Value = Vec<Column>> {
    let names = subsequence(&NAMES[..], 2..=6).prop_shuffle();
    let tables = (names, 2..30_usize).prop_flat_map(|(names, rows)| {
        let columns = names.into_iter().map(|name| any_column(name, rows));
        columns.collect::<Vec<_>>()
    });
    // A file may spell a row of missing values as an empty line, which is no row.
    tables.prop_filter("a row is all missing", |table| {
        let has_cell = |row: usize| table.iter().any(|column| column.cells[row].is_some());
        (0..table[0].cells.len()).all(has_cell)
    })
}

fn any_column(name: &'static str, rows: usize) -> impl Strategy<Value = Column> {
    let cells = select(kinds())
        .prop_flat_map(move |kind| (kind.clone(), vec(weighted(SHARE_PRESENT, kind), rows - 1)));
    cells.prop_map(move |(first, mut cells)| {
        cells.insert(0, Some(first));
        Column { name, cells }
    })
}

fn kinds() -> Vec<BoxedStrategy<Value>> {
    let start = NaiveDate::from_ymd_opt(1975, 1, 1).unwrap();
    let after_start = move |microseconds| {
        let midnight = NaiveDateTime::from(start);
        Value::Moment(midnight + TimeDelta::microseconds(microseconds))
    };
    vec![
        (0..10_i64).prop_map(Value::Whole).boxed(),
        (-3000..3000_i64).prop_map(Value::Whole).boxed(),
        (1990..2030_i64).prop_map(Value::Whole).boxed(),
        any::<i64>().prop_map(Value::Whole).boxed(),
        prop_oneof![-9_999..9_999_i64, 0..99_999_999_i64]
            .prop_map(Value::Thousandths)
            .boxed(),
        select(&TEXTS[..])
            .prop_map(|text| Value::Text(text.into()))
            .boxed(),
        (0..9999_u32)
            .prop_map(|code| Value::Text(format!("{code:05}")))
            .boxed(),
        any::<bool>().prop_map(Value::Truth).boxed(),
        (0..18_000_i64)
            .prop_map(move |days| Value::Date(start + TimeDelta::days(days)))
            .boxed(),
        (1..1_500_000_000_000_000_i64).prop_map(after_start).boxed(),
    ]
}
