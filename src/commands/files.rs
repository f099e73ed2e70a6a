//! Loading and saving.

use super::convert::count_from;
use super::declare::{command, verb};
use super::export::{is_model_path, write_to_output, write_value};
use super::receipts::dimensions;
use crate::context::Context;
use crate::error::{Error, ErrorKind, Located, Result};
use crate::expr::signature::{Takes, named, optional, required};
use crate::model::Value;
use crate::model_file;
use crate::report::{Cell, Grid, Report};
use crate::session::{Call, Command};
use crate::syntax::{Expr, ExprKind, require_intact_path};
use crate::table::datasets::{self, DATASETS, Dataset};
use crate::table::dates::DateOrder;
use crate::table::numbers::DecimalMark;
use crate::table::read::{self, Bytes, Format, Loaded, Options, Separator};
use crate::table::{Table, Vector, write};
use crate::words::alternatives;
use encoding_rs::Encoding;
use sha2::{Digest, Sha256};
use std::path::Path;

pub const COMMANDS: &[Command] = &[
    Command {
        names_its_table: true,
        ..verb(
            "load",
            "Reads delimited text, a workbook, Parquet, a model file, a URL or built-in data, and \
             says what it decided.",
            "load credit",
            &[
                required(
                    "source",
                    Takes::Path,
                    "a file or URL in quotes, \"-\" for standard input, or a name from `datasets`",
                ),
                named(
                    "sep",
                    Takes::Value,
                    "the separator: one character, tab or blank",
                ),
                named("decimal", Takes::Value, "the decimal mark: \".\" or \",\""),
                named("skip", Takes::Value, "the number of lines above the header"),
                named("header", Takes::Value, "false if the first row is data"),
                named(
                    "units",
                    Takes::Value,
                    "true if the line under the header holds units",
                ),
                named(
                    "na",
                    Takes::Value,
                    "more marks for a missing value: one, or a list",
                ),
                named(
                    "encoding",
                    Takes::Value,
                    "such as \"utf-16le\" or \"windows-1250\"",
                ),
                named(
                    "dates",
                    Takes::Word(&["dmy", "mdy"]),
                    "day or month first, where the file leaves it open",
                ),
                named(
                    "sheet",
                    Takes::Value,
                    "a workbook's sheet, by name or number",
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
    command(
        "save",
        "Writes a table (.csv .tsv .xlsx .parquet), a model (.rgsm), any result (.md .html .tex \
         .json) or a figure (.svg .png).",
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
    ),
    command(
        "datasets",
        "Lists the data that `load` knows by name.",
        "datasets",
        &[],
        list_datasets,
    ),
];

/// In place of a file's name, standard input or output.
const STANDARD_STREAM: &str = "-";

/// The options of `load` that say how to read the bytes.
const READING_OPTIONS: &[&str] = &[
    "sep", "decimal", "skip", "header", "units", "na", "encoding", "dates", "sheet",
];

fn load(call: &mut Call) -> Result<Value> {
    let place = &call.required("source").span;
    let Some(source) = file_name(call, "source")? else {
        let error = error!("load needs the name of a file or of built-in data";
            "put a file's name in quotes: load \"{}\"", place.text());
        return Err(error.at(place));
    };
    let fallback = fallback(call)?;
    let context = call.context();
    // The fallback answers a source that cannot be had, but not a mistake in the options.
    let outcome = if let Some(dataset) = built_in(call, &source) {
        call.forbid(READING_OPTIONS, "on built-in data")?;
        call.require_all_read()?;
        dataset.load(&context)
    } else {
        let options = reading_options(call)?;
        call.require_all_read()?;
        let name = table_name(&source);
        let fetched = fetch(call, &source);
        if let Ok(bytes) = &fetched {
            if is_model_path(Path::new(name)) || model_file::is_model_file(bytes) {
                return load_model(call, bytes, name).at(place);
            }
            forbid_unused(call, Format::of(bytes))?;
        }
        fetched.and_then(|bytes| parse(bytes, &options, name, &context))
    };
    let (Loaded { table, notes }, bytes) = match (outcome.at(place), fallback) {
        (Err(error), Some(dataset)) if error.kind == ErrorKind::Failure => {
            stand_in(dataset, &error, &context)?
        }
        (outcome, _) => outcome?,
    };
    note_checksum(call, &table.name, &bytes);
    let mut receipt = vec![format!("loaded {} from {}", dimensions(&table), table.name)];
    receipt.extend(notes);
    receipt.extend(table.missing_note());
    call.session.receipt(&receipt);
    Ok(table.into())
}

fn load_model(call: &mut Call, bytes: &[u8], name: &str) -> Result<Value> {
    call.forbid(READING_OPTIONS, "on a model file")?;
    call.forbid(&["fallback"], "on a model file")?;
    let model = model_file::read(bytes, &call.context()).map_err(|error| error.within(name))?;
    let model = Value::from(model);
    note_checksum(call, name, bytes);
    let receipt = format!("loaded {} from {name}", model.description());
    call.session.receipt(&[receipt]);
    Ok(model)
}

fn note_checksum(call: &mut Call, name: &str, bytes: &[u8]) {
    if let Some(checksums) = &mut call.session.state.checksums {
        let checksum = (name.to_owned(), sha256(bytes));
        if !checksums.contains(&checksum) {
            checksums.push(checksum);
        }
    }
}

/// `None` where the argument is no text, as when a path such as data/a.csv lacks its quotes.
fn file_name(call: &mut Call, name: &str) -> Result<Option<String>> {
    let expr = call.required(name);
    let current = call.session.state.table.as_ref();
    call.session.require_unambiguous(expr, current)?;
    let text = match call.word(name) {
        Ok(Some(text)) => text,
        // A call that builds the name, such as `paste`, knows best what went wrong.
        Err(error) if builds_text(call, expr) => return Err(error),
        _ => return Ok(None),
    };
    require_intact_path(&text).at(&expr.span)?;
    Ok(Some(text))
}

fn builds_text(call: &Call, expr: &Expr) -> bool {
    let called = expr.as_call();
    called.is_some_and(|(name, _)| call.session.command(name).is_none())
}

fn fallback(call: &mut Call) -> Result<Option<&'static Dataset>> {
    let Some(name) = call.word("fallback")? else {
        return Ok(None);
    };
    let Some(dataset) = datasets::find(&name) else {
        refuse!("there is no built-in data called {name}"; "`datasets` lists them");
    };
    Ok(Some(dataset))
}

fn stand_in(dataset: &Dataset, cause: &Error, context: &Context) -> Result<(Loaded, Bytes)> {
    let (mut loaded, bytes) = dataset.load(context)?;
    let note = format!("this stands in, because {}", cause.message);
    loaded.notes.push(note);
    Ok((loaded, bytes))
}

fn sha256(bytes: &[u8]) -> String {
    let digest = Sha256::digest(bytes);
    digest.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn is_bare_word(call: &Call, source: &str) -> bool {
    matches!(&call.required("source").kind, ExprKind::Name(word) if word == source)
}

fn is_file(call: &Call, source: &str) -> bool {
    write::locate(source, &call.session.folder).is_file()
}

/// A file hides the built-in data of the same name, unless the name is typed bare.
fn built_in(call: &Call, source: &str) -> Option<&'static Dataset> {
    datasets::find(source).filter(|_| is_bare_word(call, source) || !is_file(call, source))
}

fn fetch(call: &mut Call, source: &str) -> Result<Bytes> {
    if is_bare_word(call, source) && !is_file(call, source) && !source.contains('.') {
        return Err(no_such_dataset(source));
    }
    if source != STANDARD_STREAM && !read::is_url(source) {
        call.note_path("source");
    }
    read::fetch(source, &call.session.folder, &call.context())
}

fn parse(
    bytes: Bytes,
    options: &Options,
    name: &str,
    context: &Context,
) -> Result<(Loaded, Bytes)> {
    let mut loaded = read::parse(&bytes, options, context).map_err(|error| error.within(name))?;
    loaded.table = loaded.table.named(name);
    Ok((loaded, bytes))
}

fn forbid_unused(call: &Call, format: Format) -> Result<()> {
    match format {
        Format::Parquet => call.forbid(READING_OPTIONS, "on a Parquet file"),
        Format::Workbook => call.forbid(&["sep", "encoding"], "on a workbook"),
        Format::Text => call.forbid(&["sheet"], "on a file that is not a workbook"),
        // The reader refuses it whatever the options, and says what to do.
        Format::Gzip => Ok(()),
    }
}

fn no_such_dataset(name: &str) -> Error {
    let known = DATASETS.each_ref().map(|dataset| dataset.name);
    let choices = alternatives(known);
    let otherwise = format!("choose {choices}; a file's name goes in quotes");
    error!("there is no built-in data called {name}").suggest(name, &known, otherwise)
}

/// The last part of the source. A URL's query and password stay out of summaries and reports.
fn table_name(source: &str) -> &str {
    if source == STANDARD_STREAM {
        return "standard input";
    }
    let address = if read::is_url(source) {
        source.split(['?', '#']).next().unwrap_or(source)
    } else {
        source
    };
    address
        .rsplit(['/', '\\', '@'])
        .find(|part| !part.is_empty())
        .unwrap_or(address)
}

fn reading_options(call: &mut Call) -> Result<Options> {
    let date_orders = [("dmy", DateOrder::DayFirst), ("mdy", DateOrder::MonthFirst)];
    let mut header = call.optional("header", Vector::as_flag)?;
    let units = call.optional("units", Vector::as_flag)?;
    if header == Some(false) {
        call.forbid(&["units"], "beside header=false")?;
    }
    match units {
        // Units stand under a header, so there is one.
        Some(true) => header = Some(true),
        Some(false) => call.forbid(
            &["units"],
            "when false: a line that looks like units is always passed over",
        )?,
        None => {}
    }
    Ok(Options {
        separator: parsed_word(call, "sep", separator)?,
        decimal: parsed_word(call, "decimal", DecimalMark::named)?,
        skip: call.optional("skip", count_from(0))?,
        header,
        units: units.map(usize::from),
        missing: call.optional("na", missing_marks)?,
        encoding: parsed_word(call, "encoding", encoding)?,
        dates: call.choose_optional("dates", &date_orders)?,
        sheet: call.word("sheet")?,
        ..Options::default()
    })
}

fn parsed_word<T>(call: &mut Call, name: &str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let Some(word) = call.word(name)? else {
        return Ok(None);
    };
    parse(&word).map(Some).at(&call.required(name).span)
}

fn separator(word: &str) -> Result<Separator> {
    match word.as_bytes() {
        b"tab" => Ok(Separator::Byte(b'\t')),
        b" " | b"" | b"blank" | b"space" => Ok(Separator::Blanks),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\n\r".contains(&byte) => {
            Ok(Separator::Byte(byte))
        }
        _ => {
            refuse!("{word} is no separator";
                "give one character, such as sep=\";\", or sep=tab, or sep=blank")
        }
    }
}

fn encoding(word: &str) -> Result<&'static Encoding> {
    let label = word.replace("latin-1", "latin1");
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        refuse!("{word} is no encoding that rgs knows";
            "try \"utf-8\", \"utf-16le\" or \"windows-1252\"");
    };
    Ok(encoding)
}

fn missing_marks(list: &Vector) -> Result<Vec<String>> {
    let marks: Vec<String> = (0..list.len())
        .filter_map(|index| list.label(index))
        .collect();
    if marks.is_empty() {
        refuse!("this adds no mark to the usual ones"; "leave it out");
    }
    Ok(marks)
}

fn save(call: &mut Call) -> Result<Value> {
    let (parameter, text, value) = match call.path_text("file")? {
        Some(text) => ("file", text, call.object_from(call.required("value"))?),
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
    if text == STANDARD_STREAM {
        write_to_output(call, &value)?;
    } else {
        let path = call.locate(parameter, &text);
        write_value(call, &value, &path)?;
    }
    Ok(Value::Nothing)
}

/// The only argument of `save`, which must then say where to write.
fn lone_file_name(call: &mut Call) -> Result<String> {
    match file_name(call, "value")? {
        Some(text) if text == STANDARD_STREAM || Path::new(&text).extension().is_some() => Ok(text),
        _ => refuse!("save needs a file's name"; "write save VALUE, \"file.csv\""),
    }
}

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
