//! SPSS's .sav and .zsav files.

mod column;

use super::errors::damaged;
use super::input::Input;
use super::labels::{self, Variable};
use super::options::Options;
use crate::context::{Context, require_length};
use crate::error::{Error, Result};
use crate::syntax::name_as_typed;
use crate::table::frame::Table;
use crate::words::{counted, grouped};
use ambers::error::SpssError;
use ambers::{Scanner, SpssMetadata};
use arrow_array::RecordBatch;
use column::Column;
use std::io::Cursor;

/// Few, because a row of a survey can take 100 kB.
const ROWS_PER_BATCH: usize = 256;

/// The places in the header of the number that shows the byte order, of the kind of compression,
/// and of what is added to a small whole number to make its code.
const LAYOUT_AT: usize = 64;
const COMPRESSION_AT: usize = 72;
const BIAS_AT: usize = 84;
const USUAL_BIAS: f64 = 100.0;

/// A .zsav file ends in a heading and an entry for each block, all of this length.
const INDEX_ENTRY_BYTES: usize = 24;
/// Four times the size that SPSS gives its blocks.
const LARGEST_BLOCK: u32 = 16 << 20;

pub fn recognises(start: &[u8]) -> bool {
    (start.starts_with(b"$FL2") || start.starts_with(b"$FL3"))
        && (start.contains(&0) || start[4..].starts_with(b"@(#)"))
}

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let variables = read_variables(input, notes, context)?;
    labels::into_table(variables, options, notes, context)
}

impl From<SpssError> for Error {
    fn from(_: SpssError) -> Self {
        damaged("SPSS")
    }
}

fn read_variables(
    input: &Input,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Vec<Variable>> {
    let bytes = input.bytes()?;
    require_readable(&bytes)?;
    let mut scanner = Scanner::open(Cursor::new(&bytes[..]), ROWS_PER_BATCH)?;
    let earlier_warnings = scanner.metadata().warnings.len();
    let columns = read_columns(&mut scanner, context)?;

    let metadata = scanner.metadata();
    require_all_rows(metadata, scanner.rows_read(), notes)?;
    // With all rows there, only dates outside the calendar are left to be warned of.
    if metadata.warnings.len() > earlier_warnings {
        notes.push("dates outside the years 1 to 9999 are missing".into());
    }
    if let Some(weight) = &metadata.weight_variable {
        let weight = name_as_typed(weight);
        notes.push(format!(
            "SPSS weights these rows by {weight}, which rgs does only where you ask"
        ));
    }

    let mut variables = Vec::new();
    for (column, name) in columns.into_iter().zip(&metadata.variable_names) {
        context.checkpoint()?;
        variables.push(column.into_variable(name, metadata));
    }
    notes.extend(encoding_note(&mut variables, &metadata.file_encoding));
    Ok(variables)
}

/// Refuses what the crate would misread in silence, or allocate without looking.
fn require_readable(bytes: &[u8]) -> Result<()> {
    if let Some([0, 0, 0, 2 | 3, ..]) = bytes.get(LAYOUT_AT..) {
        refuse!("the SPSS file has the byte order of older computers, which rgs cannot read";
            "save it again, in SPSS or in R:\n  \
             haven::write_sav(haven::read_sav(\"old.sav\", user_na = TRUE), \"new.sav\")");
    }
    let bias = bytes.get(BIAS_AT..).ok_or_else(|| damaged("SPSS"))?;
    if bytes[COMPRESSION_AT] != 0 && !bias.starts_with(&USUAL_BIAS.to_le_bytes()) {
        return Err(damaged("SPSS"));
    }
    if bytes[COMPRESSION_AT] == 2 && !has_sound_blocks(bytes) {
        return Err(damaged("SPSS"));
    }
    Ok(())
}

fn has_sound_blocks(bytes: &[u8]) -> bool {
    for entry in bytes.as_rchunks::<INDEX_ENTRY_BYTES>().1.iter().rev() {
        // Where an entry has its block's place in the file, the heading has zero.
        if entry[8..16] == [0; 8] {
            return true;
        }
        if u32::from_le_bytes([entry[16], entry[17], entry[18], entry[19]]) > LARGEST_BLOCK {
            return false;
        }
    }
    false
}

/// Memory is asked for as rows arrive, since their declared number may be absent or damaged.
fn read_columns(scanner: &mut Scanner<Cursor<&[u8]>>, context: &Context) -> Result<Vec<Column>> {
    let empty = RecordBatch::new_empty(scanner.schema().into());
    let mut columns: Vec<Column> = empty.columns().iter().map(|it| Column::like(it)).collect();
    let declared = scanner.metadata().number_rows;
    let most_rows = declared.map_or(usize::MAX, |rows| rows as usize);
    let mut room = 0;
    while let Some(batch) = scanner.next_batch()? {
        context.checkpoint()?;
        let rows = scanner.rows_read();
        if rows > room {
            let wanted = if rows > most_rows {
                2 * rows
            } else {
                most_rows.min(2 * rows)
            };
            require_length((wanted - room) as f64, columns.len(), "this table")?;
            room = wanted;
        }
        for (column, array) in columns.iter_mut().zip(batch.columns()) {
            column.values.reserve_exact(room - column.values.len());
            column.append(array);
        }
    }
    Ok(columns)
}

fn require_all_rows(metadata: &SpssMetadata, rows: usize, notes: &mut Vec<String>) -> Result<()> {
    match metadata.number_rows {
        Some(declared) if declared as usize != rows => {
            refuse!("the SPSS file is cut short or damaged: it declares {} and holds {}",
                counted(declared as usize, "row"), grouped(rows); "copy or export it again");
        }
        Some(_) => {}
        None => notes.push("the file does not declare its number of rows, so check it".into()),
    }
    Ok(())
}

/// The crate decodes as the file declares, or else as Windows-1252.
fn encoding_note(variables: &mut [Variable], encoding: &str) -> Option<String> {
    let texts = Vec::from_iter(variables.iter_mut().flat_map(Variable::texts_mut));
    if texts.iter().any(|text| text.contains('\u{fffd}')) {
        return Some(format!(
            "encoding {encoding}, with some bytes that it cannot read"
        ));
    }
    let is_plain = encoding == "UTF-8" || texts.iter().all(|text| text.is_ascii());
    (!is_plain).then(|| format!("encoding {encoding}"))
}
