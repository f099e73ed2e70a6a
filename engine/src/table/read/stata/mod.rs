//! Stata's .dta files, releases 102 to 119.

mod column;
mod dates;
mod encoding;
mod lengths;

use super::errors::damaged;
use super::input::Input;
use super::labels::{self, Variable};
use super::options::Options;
use super::remarks::{Remark, Remarks};
use crate::context::{Context, require_length};
use crate::error::{Error, Result};
use crate::table::frame::Table;
use crate::words::counted;
use column::Column;
use dta::stata::dta::dta_error::DtaError;
use dta::stata::dta::dta_reader::DtaReader;
use dta::stata::dta::long_string_table::LongStringTable;
use dta::stata::dta::record_reader::RecordReader;
use dta::stata::dta::release::Release;
use dta::stata::dta::value::Value;
use dta::stata::dta::value_label_table::ValueLabelTable;
use dta::stata::dta::variable::Variable as Declaration;
use dta::stata::dta::variable_type::VariableType;
use dta::stata::missing_value::MissingValue;
use dta::stata::stata_double::StataDouble;
use encoding::LOSSLESS;
use lengths::Unread;

const OPENING: &[u8] = b"<stata_dta>";
/// These add only variables that point into other files, and the crate does not know them.
const RELEASES_WITH_ALIASES: [&[u8]; 2] = [
    b"<stata_dta><header><release>120",
    b"<stata_dta><header><release>121",
];
/// No release describes a variable in fewer bytes.
const LEAST_BYTES_PER_VARIABLE: usize = 32;
const MISSING: Value = Value::Double(StataDouble::Missing(MissingValue::System));

/// Before release 117 a file starts with its release, its byte order and a 1, which no text holds.
pub fn recognises(start: &[u8]) -> bool {
    start.starts_with(OPENING) || matches!(start, [102..=115, 1 | 2, 1, ..] | [102, 0, 1, 0, ..])
}

pub fn read(
    input: &Input,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let (mut variables, release) = read_variables(&input.bytes()?, notes, context)?;
    encoding::decode_texts(&mut variables, release, options.encoding, notes);
    labels::into_table(variables, options, notes, context)
}

impl From<DtaError> for Error {
    fn from(_: DtaError) -> Self {
        damaged("Stata")
    }
}

fn read_variables(
    bytes: &[u8],
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<(Vec<Variable>, Release)> {
    if RELEASES_WITH_ALIASES.iter().any(|it| bytes.starts_with(it)) {
        refuse!("the Stata file has alias variables, which rgs cannot read";
            "in Stata, run frunalias and save it again");
    }
    let unread = Unread(bytes.into());
    let reader = DtaReader::new().encoding(LOSSLESS).from_reader(&unread);
    let reader = reader.read_header()?;
    let header = reader.header().clone();
    if header.variable_count() as usize > bytes.len() / LEAST_BYTES_PER_VARIABLE {
        return Err(damaged("Stata"));
    }
    if header.variable_count() == 0 {
        refuse!("the Stata file has no variables"; "save it again with its data in memory");
    }

    let mut reader = reader.read_schema()?;
    if !lengths::characteristics_fit(&unread, &header) {
        return Err(damaged("Stata"));
    }
    reader.skip_to_end()?;

    let mut reader = reader.into_record_reader()?;
    let columns = read_records(&mut reader, &unread, context)?;

    let mut reader = reader.into_long_string_reader()?;
    if !lengths::long_strings_fit(&unread, &header) {
        return Err(damaged("Stata"));
    }
    let mut long_strings = LongStringTable::for_reading();
    reader.read_remaining_into(&mut long_strings)?;

    let mut reader = reader.into_value_label_reader()?;
    if !lengths::value_labels_fit(&unread, &header) {
        return Err(damaged("Stata"));
    }
    let mut labels = ValueLabelTable::new();
    reader.read_remaining_into(&mut labels)?;

    let mut variables = Vec::new();
    let mut remarks = Remarks::default();
    for (column, declaration) in columns.into_iter().zip(reader.schema().variables()) {
        context.checkpoint()?;
        match column.into_variable(declaration, &long_strings, &labels)? {
            Some(variable) => variables.push(variable),
            None => remarks.add(declaration.name(), [Remark::LeftOut("bytes")]),
        }
    }
    notes.extend(remarks.into_notes());
    Ok((variables, header.release()))
}

fn read_records(
    reader: &mut RecordReader<&Unread>,
    unread: &Unread,
    context: &Context,
) -> Result<Vec<Column>> {
    let declared = reader.header().observation_count() as usize;
    let variables = reader.schema().variables();
    let row_bytes: usize = variables.iter().map(stored_bytes).sum();
    let room = unread.0.get().len() / row_bytes.max(1);
    if declared > room {
        refuse!("the Stata file is cut short or damaged: it declares {} and has room for {}",
            counted(declared, "row"), counted(room, "row"); "copy or export it again");
    }
    let width = variables.len();
    require_length(declared as f64, width, "this table")?;
    let mut columns: Vec<Column> = (0..width)
        .map(|_| Column::with_capacity(declared))
        .collect();
    while let Some(record) = reader.read_lazy_record()? {
        context.checkpoint()?;
        for (index, column) in columns.iter_mut().enumerate() {
            // The crate fails only on other programs' NaN and infinity, which Stata takes for missing.
            column.push(record.value(index).unwrap_or(MISSING));
        }
    }
    Ok(columns)
}

fn stored_bytes(variable: &Declaration) -> usize {
    match variable.variable_type() {
        VariableType::Byte => 1,
        VariableType::Int => 2,
        VariableType::Long | VariableType::Float => 4,
        VariableType::Double | VariableType::LongString => 8,
        VariableType::FixedString(bytes) => bytes.into(),
    }
}
