//! Loading, scanning and saving.

mod file_name;
mod load;
mod load_options;
mod option;
mod save;
mod save_scanned;
mod scan;

use super::declare::{command, scanning, verb};
use crate::datasets::DATASETS;
use crate::error::Result;
use crate::expr::signature::{Takes, named, optional, required};
use crate::model::Value;
use crate::report::{Cell, Grid, Report};
use crate::session::{Call, Command};
use crate::table::{Table, Vector};
use load::load;
use save::save;

pub const COMMANDS: &[Command] = &[
    Command {
        names_its_table: true,
        ..verb(
            "load",
            "Reads delimited text, a workbook, Parquet, Arrow, JSON, Stata, SPSS, a model file or \
             built-in data, and says what it decided.",
            "load credit",
            &[
                required(
                    "source",
                    Takes::Path,
                    "a file, folder, pattern or URL in quotes, \"-\" for standard input, or a name \
                     from `datasets`",
                ),
                option::SEP,
                option::QUOTES,
                option::DECIMAL,
                option::SKIP,
                option::HEADER,
                option::UNITS,
                option::ROWS,
                option::NA,
                option::TEXT,
                option::ENCODING,
                option::DATES,
                option::TIMES,
                named(
                    "sheet",
                    Takes::Value,
                    "a workbook's sheet, by name or number",
                ),
                named(
                    "labels",
                    Takes::Value,
                    "false keeps the codes of Stata's and SPSS's value labels; true makes \
                     categories of partly labelled columns too",
                ),
                named(
                    "fallback",
                    Takes::Word(&[]),
                    "built-in data to use if the source cannot be had",
                ),
            ],
            load,
        )
    },
    scan::SCAN,
    scanning(command(
        "save",
        "Writes a table (.csv .tsv .xlsx .parquet), a model (.rgsm), any result (.md .html .tex \
         .json) or a figure (.svg .png .pdf).",
        "load credit\nsave count(Student), \"students.csv\"",
        &[
            required(
                "value",
                Takes::Value,
                "what to save; with a file name alone, the current table or the last model",
            ),
            optional(
                "file",
                Takes::Path,
                "its extension sets the format; \"-\" is CSV on standard output",
            ),
        ],
        save,
    )),
    command(
        "datasets",
        "Lists the data that `load` knows by name.",
        "datasets",
        &[],
        list_datasets,
    ),
];

fn list_datasets(_: &mut Call) -> Result<Value> {
    let names = DATASETS.iter().map(|dataset| dataset.name);
    let abouts = DATASETS.iter().map(|dataset| dataset.about);
    let table = Table::new([
        ("name", Vector::texts(names)),
        ("about", Vector::texts(abouts)),
    ])?;
    let rows = DATASETS
        .iter()
        .map(|dataset| vec![Cell::text(dataset.name), Cell::text(dataset.about)]);
    let report = Report::default().grid(Grid::new(["name", "about"], rows));
    Ok(Value::from(table).shown_as(report))
}
