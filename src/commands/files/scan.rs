//! `scan`: names a table without loading it.

use super::file_name::file_name;
use super::load::table_name;
use super::load_options::{forbid_unused_options, reading_options};
use super::option;
use crate::commands::declare::verb;
use crate::error::{Located, Result};
use crate::expr::signature::{Takes, named, required};
use crate::model::Value;
use crate::scan::Cluster;
use crate::session::{Call, Command};
use crate::table::scan::Files;
use crate::table::{Table, Vector};
use crate::words::counted;
use std::sync::Arc;

pub const SCAN: Command = Command {
    names_its_table: true,
    ..verb(
        "scan",
        "Names a table that is too large to load. Commands then pass over its Parquet or delimited \
         files a batch at a time.",
        "load credit\nsave \"credit.parquet\"\nscan \"credit.parquet\"\nBalance ~ Rating",
        &[
            required("source", Takes::Path, "a file, folder or pattern in quotes"),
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
                "spark",
                Takes::Value,
                "the master of a Spark cluster to run the passes on, such as \"yarn\" or \"local[4]\"",
            ),
        ],
        scan,
    )
};

fn scan(call: &mut Call) -> Result<Value> {
    let place = &call.required("source").span;
    let Some(source) = file_name(call, "source")? else {
        let error = error!("scan needs the name of a file, a folder or a pattern";
            "put it in quotes: scan \"{}\"", place.text());
        return Err(error.at(place));
    };
    let options = reading_options(call)?;
    let master = call.optional("spark", Vector::label_of_scalar)?;
    call.require_all_read()?;
    call.note_path("source");
    let admit = |format| forbid_unused_options(call, format);
    let folder = &call.session.folder;
    let files = Files::open(&source, folder, &options, &admit, &call.context()).at(place)?;
    let cluster = master.map(|master| connect(call, &master)).transpose()?;
    let name = table_name(&source);
    call.session
        .receipt(&receipt(&files, name, cluster.as_deref()));
    Ok(Table::scanning(files, cluster).named(name).into())
}

fn connect(call: &Call, master: &str) -> Result<Arc<dyn Cluster>> {
    let Some(clusters) = &call.session.clusters else {
        refuse!("Spark cannot be started from here"; "leave out spark=");
    };
    clusters.connect(master, &call.context())
}

fn receipt(files: &Files, name: &str, cluster: Option<&dyn Cluster>) -> Vec<String> {
    let mut size = counted(files.schema.width(), "column");
    if let Some(count) = files.row_count {
        size = format!("{} and {size}", counted(count, "row"));
    }
    let mut headline = format!("scanning {size} in {name}");
    if files.file_count > 1 {
        headline += &format!(" ({})", counted(files.file_count, "file"));
    }
    if let Some(cluster) = cluster {
        headline += &format!(", on Spark at {}", cluster.master());
    }
    [&[headline], &files.notes[..]].concat()
}
