//! Reading files a batch at a time.

mod changes;
mod parquet;
mod saving;
mod several;
mod text;

use super::Loopback;
use crate::support::Desk;
use rgs::context::Context;
use rgs::error::Result;
use rgs::scan::{ColumnSet, Scan};
use rgs::table::scan::{Flow, Sizes};
use rgs::table::{Rows, Table, Type, Vector};
use std::sync::Arc;

/// Some hundreds of lines make several parts of several blocks.
const SMALL: Sizes = Sizes {
    batch_rows: 3,
    block_bytes: 600,
    part_bytes: 1500,
    reach_bytes: 200,
    ..Sizes::USUAL
};

fn desk_with(files: &[(&str, &str)]) -> Desk {
    let mut desk = Desk::after("");
    desk.session.clusters = Some(Arc::new(Loopback::default()));
    for (name, text) in files {
        std::fs::create_dir_all(desk.path(name).parent().unwrap()).unwrap();
        desk.write(name, text);
    }
    desk
}

/// A header, and the rows numbered from 1 to `count`.
fn lines(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    let rows = (1..=count).map(|number| row(number) + "\n");
    format!("{header}\n{}", String::from_iter(rows))
}

#[track_caller]
fn table(desk: &mut Desk, name: &str) -> Table {
    match desk.session.state.table.clone() {
        Some(table) => table,
        None => panic!("{name} leaves no table"),
    }
}

/// The table, and all that was shown.
fn scan(desk: &mut Desk, arguments: &str, sizes: Sizes) -> Result<(Table, String)> {
    let receipt = sizes.during(|| desk.attempt(&format!("scan {arguments}")))?;
    Ok((table(desk, arguments), receipt))
}

fn part_count(table: &Table) -> usize {
    Scan::of(&Rows::all(table)).unwrap().files.parts.len()
}

fn batches(table: &Table) -> Result<Vec<Table>> {
    let mut batches = Vec::new();
    let mut keep = |rows: Rows| {
        batches.push(rows.table);
        Ok(Flow::Continue(()))
    };
    let columns = ColumnSet::all_of(table);
    Rows::all(table).for_each_batch(&columns, "testing", &Context::default(), &mut keep)?;
    Ok(batches)
}

/// Each column's name, type, stored levels and cells.
type Contents = Vec<(String, Type, Vec<String>, Vec<Option<String>>)>;

fn contents(table: &Table) -> Result<Contents> {
    let batches = batches(table)?;
    let mut contents = Vec::new();
    for (name, model) in table.columns() {
        let mut pieces: Vec<Vector> = batches.iter().map(|it| it.column(name).unwrap()).collect();
        let mut levels = Vec::new();
        if model.column_type() == Type::Category {
            levels = model.levels().unwrap().to_vec();
            assert!(
                pieces.iter().all(|it| it.levels().unwrap() == levels),
                "{name}"
            );
        }
        pieces.push(model.pick_or_missing(&[]));
        let column = Vector::concat(&pieces)?;
        let cells = (0..column.len())
            .map(|row| column.full_label(row))
            .collect();
        contents.push((name.to_owned(), column.column_type(), levels, cells));
    }
    Ok(contents)
}

#[track_caller]
fn loaded(desk: &mut Desk, arguments: &str) -> Contents {
    desk.text(&format!("load {arguments}"));
    contents(&table(desk, arguments)).unwrap()
}

/// The scanned table has the loaded one's cells, which it returns with its receipt.
#[track_caller]
fn assert_as_loaded(desk: &mut Desk, arguments: &str, sizes: Sizes) -> (Table, String) {
    let expected = loaded(desk, arguments);
    let (table, receipt) = scan(desk, arguments, sizes).expect(arguments);
    assert_eq!(contents(&table).expect(arguments), expected, "{arguments}");
    (table, receipt)
}

/// The message and the hint, be it of `scan` or of the first pass.
#[track_caller]
fn refusal(desk: &mut Desk, arguments: &str) -> String {
    let outcome = scan(desk, arguments, SMALL).and_then(|(table, _)| batches(&table));
    let error = outcome.expect_err(arguments);
    format!("{}; {}", error.message, error.hint.unwrap_or_default())
}
