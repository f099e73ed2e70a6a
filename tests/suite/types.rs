//! Every type survives every verb and every file.

use crate::support::{Desk, assert_mentions, project, seeded};
use proptest::prelude::*;
use rgs::commands::SECTIONS;
use rgs::model::Value;
use rgs::session::Effect;
use rgs::stored::StoredVector;
use rgs::table::dates::from_microseconds;
use rgs::table::{Kind, Table, Type, Vector};

const LONG_ID: i64 = 1_234_567_890_123_456_789;
const SIZES: [&str; 4] = ["low", "mid", "unused", "high"];

/// Each makes, from `t`, a table whose `v` belongs to row `k` of `t`.
const VERBS: [&str; 22] = [
    "use t",
    "filter k > 0, data=t",
    "derive w = v, data=t",
    "derive w = 1, by=v, data=t",
    "keep v, k, data=t",
    "drop g, data=t",
    "rename h = g, data=t",
    "sort v, data=t",
    "sort -v, data=t",
    "dropna v, data=t",
    "distinct v, data=t",
    "sample 1, data=t",
    "stack t, data=t",
    "join t, on=k, data=keep(k, data=t)",
    "join t, on=[k, v], kind=inner, data=t",
    "join t, on=k, kind=full, data=table(k=0)",
    "join table(k=0), on=k, kind=anti, data=t",
    "longer v, w, values=\"v\", data=derive(w = v, data=t)",
    "wider data=longer(v, data=t)",
    "head 2, data=t",
    "tail 2, data=t",
    "summarize k = first(k), by=v, data=t",
];

fn with_gaps<T: Clone + std::fmt::Debug>(
    value: impl Strategy<Value = T>,
) -> impl Strategy<Value = Vec<Option<T>>> {
    prop::collection::vec(prop::option::weighted(0.7, value), 2..8)
}

fn views(value: impl Strategy<Value = f64>) -> impl Strategy<Value = Vec<f64>> {
    let view = |cell: Option<f64>| cell.unwrap_or(f64::NAN);
    with_gaps(value).prop_map(move |cells| cells.into_iter().map(view).collect())
}

fn sizes(codes: Vec<f64>) -> Vector {
    Vector::categories(SIZES.map(String::from).into(), codes)
}

fn any_column() -> impl Strategy<Value = Vector> {
    let whole = prop_oneof![
        -3..3i64,
        LONG_ID..LONG_ID + 3,
        Just(i64::MIN),
        Just(i64::MAX)
    ];
    let moment = (-4_000_000_000_000_000..4_000_000_000_000_000i64).prop_map(from_microseconds);
    let day = || (-50_000..50_000).prop_map(f64::from);
    prop_oneof![
        views(prop_oneof![prop::num::f64::NORMAL, Just(2.0)]).prop_map(Vector::numbers),
        with_gaps(whole).prop_map(Vector::wholes),
        with_gaps(any::<bool>()).prop_map(Vector::bools),
        with_gaps("[a-cé]{0,2}").prop_map(Vector::optional_texts),
        views(prop::sample::select(vec![0.0, 1.0, 3.0])).prop_map(sizes),
        views(day()).prop_map(|days| Vector::new(Kind::Date, days)),
        views(prop_oneof![moment, day()]).prop_map(Vector::date_times),
    ]
}

fn labels(vector: &Vector) -> Vec<Option<String>> {
    (0..vector.len()).map(|row| vector.label(row)).collect()
}

fn table(desk: &mut Desk, script: &str) -> Table {
    match desk.value(&format!("result = {script}; result")).plain() {
        Value::Table(table) => table.clone(),
        other => panic!("{script} gave {}", other.description()),
    }
}

fn types(table: &Table) -> Vec<Type> {
    let columns = table.columns();
    columns.map(|(_, column)| column.column_type()).collect()
}

fn desk_with(column: &Vector) -> Desk {
    let columns = [
        ("k", Vector::counts(0..column.len())),
        ("v", column.clone()),
        ("g", Vector::text("a")),
    ];
    let mut desk = Desk::after("");
    let table = Table::new(columns).unwrap();
    let variables = &mut desk.session.state.variables;
    variables.insert("t".into(), table.into());
    desk
}

#[track_caller]
fn assert_survives(column: &Vector, result: &Table, script: &str) {
    let kept = result.require("v").unwrap();
    assert_eq!(kept.column_type(), column.column_type(), "{script}");
    if column.column_type() == Type::Category {
        assert_eq!(kept.levels(), column.levels(), "{script}");
    }
    let rows = result.require("k").unwrap();
    let rows = rows.values().iter();
    let expected: Vec<_> = rows.map(|&row| column.label(row as usize)).collect();
    assert_eq!(labels(&kept), expected, "{script}");
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn every_type_survives_every_verb(column in any_column()) {
        let mut desk = desk_with(&column);
        for script in VERBS {
            assert_survives(&column, &table(&mut desk, script), script);
        }
    }

    #[test]
    fn every_type_survives_parquet(column in any_column()) {
        let mut desk = desk_with(&column);
        for saved in ["t", "filter(k < 0, data=t)"] {
            desk.text(&format!("save {saved}, \"t.parquet\""));
            assert_survives(&column, &table(&mut desk, "load \"t.parquet\""), saved);
        }
    }

    #[test]
    fn every_type_survives_a_model_file(column in any_column()) {
        let text = serde_json::to_string(&StoredVector::of(&column)).unwrap();
        let restored = serde_json::from_str::<StoredVector>(&text).unwrap().restore().unwrap();
        prop_assert_eq!(restored.column_type(), column.column_type());
        prop_assert_eq!(labels(&restored), labels(&column));
    }
}

#[test]
fn every_declared_verb_is_tried() {
    for command in SECTIONS.iter().flat_map(|(_, commands)| *commands) {
        let name = command.signature.name;
        let is_tried = VERBS.iter().any(|script| script.starts_with(name));
        let has_data = command.signature.params.iter().any(|it| it.name == "data");
        let is_verb = command.effect == Effect::Use && has_data;
        assert!(is_tried || !is_verb, "{name}");
    }
}

/// polars holds the codes in 8, 16 or 32 bits, as the number of levels needs.
#[test]
fn categories_of_many_levels_survive() {
    for count in [255, 256, 65_536] {
        let levels = (0..count).rev().map(|level| format!("level {level}"));
        let column = Vector::categories(levels.collect(), vec![f64::from(count - 1), 0.0]);
        let mut desk = desk_with(&column);
        desk.text("stack t, data=t; sort v; save \"t.parquet\"");
        assert_survives(&column, &table(&mut desk, "load \"t.parquet\""), "load");
    }
}

#[test]
fn cells_written_as_integers_are_whole() {
    let mut desk = Desk::after("");
    desk.write(
        "t.csv",
        "a,b,c,d,e\n1,1.0,007,\"$1,200\",01234567890123456789\nNA,2.0,010,$5,2\n",
    );
    assert_eq!(
        types(&table(&mut desk, "load \"t.csv\"")),
        [
            Type::Whole,
            Type::Number,
            Type::Text,
            Type::Whole,
            Type::Text
        ]
    );
}

#[test]
fn long_identifiers_stay_apart_and_exact() {
    let csv = "id,y\n1234567890123456789,1\n1234567890123456790,2\n-9223372036854775808,4\n";
    let mut desk = Desk::after("");
    desk.write("t.csv", csv);
    let shown = desk.text("load \"t.csv\"; head");
    assert_mentions(&shown, &["1234567890123456789", "1234567890123456790"]);
    for id in ["1234567890123456790", "\"1234567890123456790\""] {
        let script = format!("found = filter id == {id}; found.y");
        assert_eq!(desk.numbers(&script), [2.0]);
    }
    assert_mentions(&desk.text("save \"t.xlsx\""), &["id are written as text"]);
    desk.text("load \"t.xlsx\"; save \"t.parquet\"; load \"t.parquet\"; save \"back.csv\"");
    assert_eq!(desk.read("back.csv"), csv);

    let ids = Vector::wholes([LONG_ID + 1, LONG_ID, LONG_ID + 1].map(Some));
    assert_eq!(
        ids.to_categories().levels().unwrap(),
        ["1234567890123456789", "1234567890123456790"]
    );
}

#[test]
fn months_and_weekdays_are_in_calendar_order() {
    let levels = |texts: &[&str]| Vector::texts(texts).levels().unwrap().to_vec();
    assert_eq!(levels(&["April", "dec", "FEB"]), ["FEB", "April", "dec"]);
    assert_eq!(
        levels(&["Sun", "Friday", "tues"]),
        ["tues", "Friday", "Sun"]
    );
    assert_eq!(levels(&["Jan", "Fri", "Feb"]), ["Jan", "Feb", "Fri"]);
    assert_eq!(levels(&["May", "June", "Bob"]), ["Bob", "June", "May"]);

    let mut desk = Desk::after(r#"use table(m=["Apr", "all", "Jan"]); filter m != "all""#);
    assert_eq!(desk.json("m > \"Feb\""), "[true,false]");
    assert_eq!(desk.strings("sort m; m"), ["Jan", "Apr"]);
}

#[test]
fn the_order_of_text_does_not_depend_on_which_rows_remain() {
    for (labels, least) in [
        (r#"["Mar", "Jan", "Feb", "Total"]"#, "Jan"),
        (r#"["May", "June", "August", "Bob"]"#, "August"),
    ] {
        let mut desk = Desk::after(&format!("use table(m={labels}, g=[1, 1, 1, 2])"));
        assert_eq!(desk.strings("summarize(f=min(m), by=g).f")[0], least);
        assert_eq!(desk.strings("filter g == 1; [min(m)]"), [least]);
    }
    let mut desk = Desk::after(r#"use table(m=["Apr", "Jan", "Feb", "Total"])"#);
    assert_eq!(desk.json("m > \"Jan\""), "[true,false,true,true]");
}

#[test]
fn arithmetic_sees_long_whole_numbers_rounded_and_not_moved() {
    let ids: Vec<String> = (1..=5).map(|k| format!("170000000000000000{k}")).collect();
    let mut desk = Desk::after(&format!("use table(id=[{}], g=1)", ids.join(", ")));
    for summary in ["mean(id)", "median(id)", "quantile(id, 1)"] {
        assert_eq!(desk.number(summary), 1.7e18);
    }
    assert_eq!(desk.number("var(id)"), 2.5);
    assert_eq!(desk.numbers("summarize(v=var(id), by=g).v"), [2.5]);
    assert_eq!(desk.numbers("summarize(v=mean(id), by=g).v"), [1.7e18]);
}

#[test]
fn overflow_does_not_round_long_whole_numbers() {
    let mut desk = Desk::after("use table(id=[9007199254740993, 9223372036854775807])");
    for sum in ["id + 1", "id * 1024", "-(-id - 1)", "abs(-id - 1)"] {
        let refusal = desk.refusal(&format!("derive z = {sum}"));
        assert_mentions(&refusal, &["922337203685477580", "number(id)"]);
    }
    assert_eq!(desk.number("10000000000 * 10000000000"), 1e20);
}

#[test]
fn a_few_rows_of_a_category_with_many_levels_compare_alike() {
    let mut desk = Desk::after(
        "use table(k=seq(1, 400)); derive c = factor(paste(\"k\", k)); filter k > 5 and k < 9",
    );
    for test in [r#"c == "k 7""#, r#"c in ["k 7"]"#, r#"contains(c, "7")"#] {
        assert_eq!(desk.json(test), "[false,true,false]");
    }
    assert_eq!(desk.json(r#"c < "k 7""#), "[true,false,false]");
    assert_mentions(&desk.refusal("[c, 1]"), &["category and"]);
    assert_mentions(&desk.refusal("format(2.5, 0)"), &["needs 1 or more"]);
}

#[test]
fn each_pair_of_types_has_its_rule() {
    let joined = |a: &Vector, b: &Vector| Vector::concat(&[a.clone(), b.clone()]);
    let type_of = |a: &Vector, b: &Vector| joined(a, b).unwrap().column_type();
    let half = Vector::number(0.5);
    assert_eq!(type_of(&Vector::counts([1]), &half), Type::Number);

    let id = Vector::wholes([Some(LONG_ID)]);
    let with_zero = joined(&id, &Vector::number(0.0)).unwrap();
    assert_eq!(with_zero.whole(0), Some(LONG_ID));
    assert!(joined(&id, &half).is_err());

    let size = sizes(vec![0.0]);
    let ends = Vector::categories(["low", "high"].map(String::from).into(), vec![1.0]);
    assert_eq!(joined(&ends, &size).unwrap().levels().unwrap(), SIZES);
    let extended = joined(&Vector::texts(["any", "high"]), &ends).unwrap();
    assert_eq!(extended.levels().unwrap(), ["low", "high", "any"]);
    assert_eq!(extended.column_type(), Type::Category);

    let day = Vector::new(Kind::Date, vec![1.0]);
    let midnight = Vector::date_times(vec![2.0]);
    assert_eq!(type_of(&day, &midnight), Type::DateTime);
    assert!(joined(&day, &id).is_err());
}

#[test]
fn csv_and_xlsx_say_that_the_order_of_levels_is_lost() {
    let mut desk = desk_with(&sizes(vec![0.0, 3.0]));
    for file in ["t.csv", "t.xlsx"] {
        let receipt = desk.text(&format!("save t, {file:?}"));
        assert_mentions(&receipt, &["order of the levels of v is lost"]);
    }
}

fn load(name: &str) -> String {
    format!("load {:?}", project(&format!("tests/files/{name}")))
}

/// pandas wrote an ordered and an unordered Categorical, and polars an Enum and a Categorical.
#[test]
fn other_tools_categories_keep_their_levels() {
    let mut desk = Desk::after("");
    for (file, name, levels) in [
        ("pandas.parquet", "size", &["low", "mid", "high"][..]),
        ("pandas.parquet", "u", &["z", "q", "a"]),
        ("polars.parquet", "e", &["low", "mid", "high"]),
        ("polars.parquet", "c", &["a", "z"]),
    ] {
        let column = table(&mut desk, &load(file)).require(name).unwrap();
        assert_eq!(column.column_type(), Type::Category, "{name}");
        assert_eq!(column.levels().unwrap(), levels, "{name}");
    }
}

/// Version 0.1 saved these. It held long identifiers as text, and its Parquet file says so.
#[test]
fn tables_of_the_first_release_load_whole() {
    let mut desk = Desk::after("");
    let digits = "[1234567890123456789,1234567890123456790,7]";
    let texts = r#"["1234567890123456789","1234567890123456790","7"]"#;
    let others = concat!(
        r#""n":[1,null,-3],"x":[0.5,null,2],"ok":[true,null,false],"g":["b",null,"a"],"#,
        r#""month":["Mar",null,"Feb"],"day":["2024-01-25",null,"1969-12-31"],"#,
        r#""at":["2024-01-25 18:00:00.123",null,"2024-02-01"]"#
    );
    for (file, ids) in [
        ("released.csv", digits),
        ("released.xlsx", digits),
        ("released.parquet", texts),
    ] {
        let loaded = desk.json(&format!("t = {}; t", load(file)));
        assert_eq!(loaded, format!("{{\"id\":{ids},{others}}}"), "{file}");
    }
}
