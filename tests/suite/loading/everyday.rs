//! A random table, written in a random everyday way, comes back whole or is refused.

pub mod tables;
pub mod ways;

use crate::support::{Desk, seeded};
use proptest::test_runner::{TestCaseError, TestError, TestRunner};
use proptest::{prop_assert, prop_assert_eq};
use serde_json::Value as Json;
use std::cell::Cell;
use tables::{Column, any_table};
use ways::{Way, any_way};

const CASES: u32 = 2000;
/// The property would hold of a reader that refused everything.
const MOST_REFUSED_PERCENT: u32 = 1;

#[test]
fn a_table_comes_back_whole_or_is_refused() {
    let refused = Cell::new(0);
    let outcome = TestRunner::new(seeded(CASES)).run(&(any_table(), any_way()), |(table, way)| {
        let mut desk = Desk::after("");
        desk.write("file", way.write(&table));
        match desk.attempt("t = load \"file\"") {
            Ok(receipt) => require_whole(&desk.json("t"), &receipt, &table, &way),
            Err(error) => {
                prop_assert!(error.hint.is_some(), "{error}");
                refused.set(refused.get() + 1);
                Ok(())
            }
        }
    });
    if let Err(TestError::Fail(reason, _) | TestError::Abort(reason)) = outcome {
        panic!("{reason}");
    }
    assert!(
        100 * refused.get() <= MOST_REFUSED_PERCENT * CASES,
        "{refused:?}"
    );
}

fn require_whole(
    json: &str,
    receipt: &str,
    table: &[Column],
    way: &Way,
) -> Result<(), TestCaseError> {
    let loaded: serde_json::Map<String, Json> = serde_json::from_str(json).unwrap();
    let file = way.text(table);
    let names: Vec<&str> = table.iter().map(|column| column.name).collect();
    prop_assert_eq!(
        loaded.keys().collect::<Vec<_>>(),
        names,
        "\n{}\n{}",
        file,
        receipt
    );
    for column in table {
        let cells = &loaded[column.name];
        // What the file leaves open is refused column by column: it stays as it was written.
        let is_left_open = receipt
            .replace('`', "")
            .contains(&format!("{} stays text", column.name));
        prop_assert!(
            *cells == column.json() || (is_left_open && way.is_as_written(column, cells)),
            "{} is {cells}\n{file}\n{receipt}",
            column.name
        );
    }
    Ok(())
}
