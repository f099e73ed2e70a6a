//! Writes tables as CSV, Parquet and xlsx, and any file atomically.

use super::read::{as_seen, needs_guard};
use super::{Kind, Table, Vector, dates, numbers, parquet};
use crate::context::checkpoint;
use crate::error::{Error, Result};
use crate::numeric::columns::blocks;
use polars::prelude::{Column, CsvWriter, DataFrame, QuoteStyle, SerWriter};
use rust_xlsxwriter::{Format, Workbook, XlsxError};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// A path as typed: from the home folder after `~/`, and otherwise from `folder`.
pub fn locate(typed: &str, folder: &Path) -> PathBuf {
    match (typed.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => folder.join(typed),
    }
}

impl From<std::io::Error> for Error {
    fn from(cause: std::io::Error) -> Self {
        Self::new(cause.to_string())
    }
}

impl From<XlsxError> for Error {
    fn from(cause: XlsxError) -> Self {
        Self::new(cause.to_string())
            .hint("a sheet holds 1,048,575 rows, 16,384 columns and 32,767 characters a cell; use .csv or .parquet")
    }
}

/// Writes beside the target and renames, so that a failure at any point leaves the old file whole.
pub fn atomically(path: &Path, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        // Through a link, it is the file linked to that is replaced.
        let target = std::fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = target
            .parent()
            .filter(|folder| !folder.as_os_str().is_empty())
            .unwrap_or(Path::new("."));
        if !folder.is_dir() {
            refuse!("there is no folder {}", folder.display(); "create it first");
        }
        let old = std::fs::metadata(&target).ok();
        if old
            .as_ref()
            .is_some_and(|old| !old.is_file() || old.permissions().readonly())
        {
            refuse!("it is read-only, or not a plain file"; "choose another name");
        }
        let open = |path: &Path| std::fs::File::create_new(path);
        let mut draft = tempfile::Builder::new()
            .prefix(".rgs-")
            .make_in(folder, open)?;
        old.map_or(Ok(()), |old| {
            draft.as_file().set_permissions(old.permissions())
        })?;
        let mut out = BufWriter::new(draft.as_file_mut());
        contents(&mut out)?;
        out.into_inner()
            .map_err(|failure| failure.into_error())?
            .sync_all()?;
        checkpoint()?;
        draft.persist(&target).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().map_err(|cause: Error| {
        let hint = cause.hint.clone().unwrap_or_else(|| {
            "check the free space and the folder's permissions; any old file is untouched".into()
        });
        cause
            .within(format!("cannot write {}", path.display()))
            .hint(hint)
    })
}

pub type Writer = fn(&Table, &mut dyn Write) -> Result<()>;

pub fn writer_for(extension: &str) -> Option<Writer> {
    match extension {
        "csv" => Some(|table, out| delimited(table, b',', out)),
        "tsv" => Some(|table, out| delimited(table, b'\t', out)),
        "parquet" => Some(parquet::write),
        "xlsx" => Some(workbook),
        _ => None,
    }
}

fn guarded(text: String) -> String {
    if needs_guard(&text) {
        format!("'{text}")
    } else {
        text
    }
}

fn delimited(table: &Table, separator: u8, mut out: &mut dyn Write) -> Result<()> {
    const ROWS_AT_ONCE: usize = 20_000;
    // Unquoted, such text could pass for cells under another separator.
    let rivals: &[char] = if table.width() == 1 {
        &[',', ';', '|', '\t', ' ']
    } else {
        &[',', ';', '|', '\t']
    };
    let has_rival =
        |text: &str| text.contains(|mark| mark != char::from(separator) && rivals.contains(&mark));
    let is_ambiguous = table.columns().any(|(name, vector)| {
        has_rival(name)
            || vector
                .levels()
                .into_iter()
                .flatten()
                .any(|level| has_rival(level))
    });
    let quoting = if is_ambiguous {
        QuoteStyle::Always
    } else {
        QuoteStyle::Necessary
    };
    // A table without rows still gets its header.
    for rows in blocks(0..table.height().max(1), ROWS_AT_ONCE) {
        checkpoint()?;
        let rows = rows.start..rows.end.min(table.height());
        let column = |(name, vector): (&str, Vector)| {
            let spell = |row| {
                vector.label(row).map(|cell| {
                    if vector.is_text() {
                        guarded(cell)
                    } else {
                        cell
                    }
                })
            };
            Column::new(
                guarded(name.to_owned()).into(),
                rows.clone().map(spell).collect::<Vec<_>>(),
            )
        };
        let mut frame = DataFrame::new(rows.len(), table.columns().map(column).collect())?;
        let writer = CsvWriter::new(&mut out)
            .include_header(rows.start == 0)
            .with_separator(separator);
        writer
            .with_quote_style(quoting)
            .with_null_value("NA".into())
            .finish(&mut frame)?;
    }
    Ok(())
}

fn workbook(table: &Table, out: &mut dyn Write) -> Result<()> {
    if table.height() >= 1 << 20 || table.width() > 1 << 14 {
        return Err(XlsxError::RowColumnLimitError.into());
    }
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    let (day, moment) = (
        Format::new().set_num_format("yyyy-mm-dd"),
        Format::new().set_num_format("yyyy-mm-dd hh:mm:ss"),
    );
    let columns: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
    for (at, (name, vector)) in (0..).zip(table.names().zip(&columns)) {
        checkpoint()?;
        sheet.write_string_with_format(0, at, name, &Format::new().set_bold())?;
        sheet.set_column_width(at, (name.chars().count() + 2).clamp(12, 40) as f64)?;
        for (row, &value) in (1..).zip(vector.values()) {
            // Excel counts days from 30 December 1899, and has no earlier dates.
            let serial = value + 25569.0;
            match (&vector.kind, vector.spell(value)) {
                // An empty row would be passed over on loading.
                (_, None)
                    if at == 0
                        && columns
                            .iter()
                            .all(|column| column.values()[row as usize - 1].is_nan()) =>
                {
                    sheet.write_string(row, at, "NA")?
                }
                (_, None) => continue,
                (Kind::Number, _) if value.is_finite() => sheet.write_number(row, at, value)?,
                (Kind::Bool, _) => sheet.write_boolean(row, at, value != 0.0)?,
                (Kind::Date, _) if serial > 61.0 && dates::to_moment(value).is_some() => sheet
                    .write_number_with_format(
                        row,
                        at,
                        serial,
                        if value.fract() == 0.0 { &day } else { &moment },
                    )?,
                // A string cell is never run. Only text that looks guarded needs the guard, to come back as it is.
                (_, Some(text)) => sheet.write_string(
                    row,
                    at,
                    if text.starts_with('\'') {
                        guarded(text)
                    } else {
                        text
                    },
                )?,
            };
        }
    }
    sheet.set_freeze_panes(1, 0)?;
    Ok(out.write_all(&workbook.save_to_buffer()?)?)
}

/// CSV has no types and `load` reads a sheet's text as it does CSV's, so some text does not come back as it was.
pub fn changes_on_loading(table: &Table) -> Option<String> {
    let is_at_risk = |column: &Vector| {
        let texts: Vec<String> = column.levels().map_or(Vec::new(), |_| {
            column
                .tally()
                .into_iter()
                .filter_map(|(code, _)| column.spell(code))
                .collect()
        });
        let is_typed = |text: &String| {
            numbers::is_number(text)
                || numbers::is_missing_mark(text)
                || dates::read_date(text).is_some()
                || text.to_lowercase().parse::<bool>().is_ok()
        };
        texts.iter().any(|text| {
            text.is_empty()
                || text == "NA"
                || text.trim() != text
                || as_seen(&guarded(text.clone())) != **text
        }) || !texts.is_empty() && texts.iter().all(is_typed)
    };
    let names: Vec<&str> = table
        .columns()
        .filter(|(_, column)| is_at_risk(column))
        .map(|(name, _)| name)
        .collect();
    (!names.is_empty()).then(|| {
        format!(
            "text in {} may load back as numbers, dates or missing, or with other blanks; .parquet keeps it as it is",
            crate::words::listed(names)
        )
    })
}
