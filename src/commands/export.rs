//! Writing a value in the format that a file's extension names.

use super::receipts::dimensions;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::quantreg::QuantileProcess;
use crate::model::Value;
use crate::model_file;
use crate::render::document::{self, Extent, Markup};
use crate::render::{Digits, figure, html, json, latex, markdown, report_of};
use crate::report::Block;
use crate::report::figure::Figure;
use crate::session::Call;
use crate::table::{Table, write};
use std::path::Path;

/// Writes the file, and gives a receipt.
pub fn write_value(call: &Call, value: &Value, path: &Path) -> Result<()> {
    call.require_all_read()?;
    let extension = path.extension().unwrap_or_default();
    let extension = extension.to_string_lossy().to_lowercase();
    let context = call.context();
    let write_bytes =
        |bytes: &[u8]| write::atomically(path, |out| Ok(out.write_all(bytes)?), &context);
    let digits = call.session.state.digits;
    let mut receipt = Vec::new();
    if let Some(writer) = write::writer_for(&extension) {
        let table = as_table(value, &extension)?;
        write::atomically(path, |out| writer(&table, out, &context), &context)?;
        let size = dimensions(&table);
        receipt.push(format!("saved {size} to {}", path.display()));
        // Parquet keeps its types, so nothing in it is guessed again.
        if extension != "parquet" {
            receipt.extend(write::changes_on_loading(&table));
        }
        if extension == "xlsx" {
            receipt.extend(write::workbook_note(&table));
        }
    } else if is_model_path(path) {
        if let Some(process) = value.source::<QuantileProcess>() {
            refuse!(".{extension} holds one quantile at a time, and this has {}", process.taus.len();
                "fit and save each, with one tau=; or save the field coef as a table");
        }
        let Value::Model(model) = value.plain() else {
            refuse!(".{extension} holds a model, but this is {}", value.description();
                "only a model of a response can be saved so, as in save ols(y ~ x), \
                 \"m.{extension}\"; for other results use .json, or .csv for a table");
        };
        let written = model_file::write(model, &context)?;
        write_bytes(&written.bytes)?;
        receipt.push(format!(
            "saved {} to {}",
            value.description(),
            path.display()
        ));
        receipt.extend(written.receipt);
    } else if is_figure_alone(value) && matches!(extension.as_str(), "tex" | "json") {
        refuse!(".{extension} cannot hold a figure"; "end the name in .pdf, .png or .svg");
    } else if extension == "tex" {
        let body = marked_up(value, &latex::Latex, digits, &context)?;
        write_bytes(latex::file(&body).as_bytes())?;
        receipt.push(format!("saved {}", path.display()));
        receipt.extend(latex::replacement_note(&body));
    } else if extension == "png" || extension == "pdf" {
        let image = match extension.as_str() {
            "png" => figure::png::render(as_figure(value)?)?,
            _ => figure::pdf::render(as_figure(value)?)?,
        };
        write_bytes(&image.bytes)?;
        receipt.push(format!("saved {}", path.display()));
        receipt.extend(image.warning);
    } else {
        write_bytes(&rendered(value, path, &extension, digits, &context)?)?;
        receipt.push(format!("saved {}", path.display()));
        if extension == "json" && has_infinities(value) {
            receipt.push("JSON has no infinite numbers, so they are written as null".into());
        }
    }
    call.session.receipt(&receipt);
    Ok(())
}

/// Writes a table as CSV where results go, and gives a receipt.
pub fn write_to_output(call: &Call, value: &Value) -> Result<()> {
    call.require_all_read()?;
    let table = as_table(value, "csv")?;
    let writer = write::writer_for("csv").expect("CSV has a writer");
    let mut bytes = Vec::new();
    writer(&table, &mut bytes, &call.context())?;
    call.session
        .output
        .write(&String::from_utf8_lossy(&bytes))?;
    let mut receipt = vec![format!("wrote {} to standard output", dimensions(&table))];
    receipt.extend(write::changes_on_loading(&table));
    call.session.receipt(&receipt);
    Ok(())
}

pub fn is_model_path(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case(model_file::EXTENSION)
}

fn as_table(value: &Value, extension: &str) -> Result<Table> {
    match value.plain() {
        Value::Table(table) => Ok(table.clone()),
        Value::Vector(values) => Table::new([("value", values.clone())]),
        other => {
            refuse!(".{extension} holds a table, but this is {}", other.description();
                "save one of its tables, such as m.coef, or use .rgsm, .md, .html, .tex or .json")
        }
    }
}

fn has_infinities(value: &Value) -> bool {
    let Ok(table) = as_table(value, "json") else {
        return false;
    };
    let mut columns = table.columns();
    columns.any(|(_, column)| column.values().iter().any(|it| it.is_infinite()))
}

fn is_figure_alone(value: &Value) -> bool {
    matches!(value, Value::Shown(shown) if matches!(shown.report.blocks[..], [Block::Figure(_)]))
}

fn as_figure(value: &Value) -> Result<&Figure> {
    if let Value::Shown(shown) = value
        && let Some(figure) = shown.report.figure()
    {
        return Ok(figure);
    }
    refuse!("an image holds a figure, but this is {}", value.description();
        "write save plot(…), \"figure.png\"")
}

fn rendered(
    value: &Value,
    path: &Path,
    extension: &str,
    digits: Digits,
    context: &Context,
) -> Result<Vec<u8>> {
    let text = match extension {
        "svg" => figure::svg::render(as_figure(value)?),
        "json" => json::render(value, context)? + "\n",
        "md" => marked_up(value, &markdown::Markdown, digits, context)?,
        "html" | "htm" => {
            let title = path.file_stem().unwrap_or_default().to_string_lossy();
            let body = marked_up(value, &html::Html, digits, context)?;
            html::page(&title, &format!("<div class=\"result\">{body}</div>\n"))
        }
        _ => {
            refuse!("rgs cannot tell a format from the name {}", path.display();
                "end it in .csv, .tsv, .xlsx, .parquet, .rgsm, .md, .html, .tex, .json, .svg, \
                 .png or .pdf")
        }
    };
    Ok(text.into_bytes())
}

fn marked_up(
    value: &Value,
    markup: &dyn Markup,
    digits: Digits,
    context: &Context,
) -> Result<String> {
    let report = report_of(value, digits, context)?;
    Ok(document::render(markup, &report, digits, Extent::Whole))
}
