//! `save`: what to write, and where.

use super::file_name::file_name;
use super::save_scanned::save_scanned;
use crate::commands::export::{is_model_path, write_to_output, write_value};
use crate::error::Result;
use crate::model::Value;
use crate::session::Call;
use crate::table::read::STANDARD_STREAM;
use std::path::Path;

pub fn save(call: &mut Call) -> Result<Value> {
    let (parameter, text, value) = match call.path_text("file")? {
        Some(text) => ("file", text, value_to_save(call)?),
        None => {
            let text = lone_file_name(call)?;
            let value = if is_model_path(Path::new(&text)) {
                Value::Model(call.last_model()?)
            } else {
                call.table()?.into()
            };
            ("value", text, value)
        }
    };
    if let Value::Table(table) = value.plain()
        && table.is_scanned()
    {
        let path = (text != STANDARD_STREAM).then(|| call.locate(parameter, &text));
        save_scanned(call, table, path.as_deref())?;
    } else if text == STANDARD_STREAM {
        write_to_output(call, &value)?;
    } else {
        let path = call.locate(parameter, &text);
        write_value(call, &value, &path)?;
    }
    Ok(Value::Nothing)
}

/// A column can be saved too, so it keeps its name from a table that was loaded by the same.
fn value_to_save(call: &mut Call) -> Result<Value> {
    let expr = call.required("value");
    if call.session.hides_loaded_table(expr) {
        return call.value_from(expr);
    }
    call.object_from(expr)
}

/// The only argument of `save`, which must then say where to write.
fn lone_file_name(call: &mut Call) -> Result<String> {
    match file_name(call, "value")? {
        Some(text) if text == STANDARD_STREAM || Path::new(&text).extension().is_some() => Ok(text),
        _ => refuse!("save needs a file's name"; "write save VALUE, \"file.csv\""),
    }
}
