//! Loading and saving.

use super::{command, count_from, verb};
use crate::error::{ErrorKind, Located, Result};
use crate::expr::signature::{Takes, named, optional, required};
use crate::model::Value;
use crate::render::document::{self, Extent};
use crate::render::{figure, html, json, latex, markdown, report_of};
use crate::report::{Cell, Grid, Report};
use crate::session::{Call, Command};
use crate::table::datasets::{self, DATASETS};
use crate::table::dates::DateOrder;
use crate::table::numbers::DecimalMark;
use crate::table::read::{self, Loaded, Options, Separator};
use crate::table::{Table, Vector, write};
use crate::words::{alternatives, counted};
use sha2::{Digest, Sha256};
use std::path::Path;

pub const COMMANDS: &[Command] = &[
    verb(
        "load",
        "Reads delimited text, a workbook, Parquet, a URL or built-in data, and says what it decided.",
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
    ),
    command(
        "save",
        "Writes a table (.csv .tsv .xlsx .parquet), any result (.md .html .tex .json) or a figure (.svg .png).",
        "load credit\nsave count(Student), \"students.csv\"",
        &[
            required(
                "value",
                Takes::Value,
                "what to save; with a file name alone, the current table",
            ),
            optional("file", Takes::Path, "its extension sets the format"),
        ],
        save,
    ),
    command(
        "datasets",
        "Lists the data that `load` knows by name.",
        "datasets",
        &[],
        |_| {
            let (names, about) = (
                DATASETS.iter().map(|dataset| dataset.name),
                DATASETS.iter().map(|dataset| dataset.about),
            );
            let grid = Grid::new(
                ["name", "about"],
                names
                    .clone()
                    .zip(about.clone())
                    .map(|(name, about)| vec![Cell::text(name), Cell::text(about)]),
            );
            Ok(Value::from(Table::new([
                ("name", Vector::texts(names)),
                ("about", Vector::texts(about)),
            ])?)
            .shown_as(Report::default().grid(grid)))
        },
    ),
];

pub fn size_of(table: &Table) -> String {
    format!(
        "{} and {}",
        counted(table.height(), "row"),
        counted(table.width(), "column")
    )
}

fn options(call: &mut Call) -> Result<Options> {
    let separator = |word: String| match word.as_bytes() {
        b"tab" => Ok(Separator::Byte(b'\t')),
        b" " | b"" | b"blank" | b"space" => Ok(Separator::Blanks),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\n\r".contains(&byte) => {
            Ok(Separator::Byte(byte))
        }
        _ => {
            refuse!("{word} is no separator"; "give one character, such as sep=\";\", or sep=tab, or sep=blank")
        }
    };
    let encoding = |word: String| {
        let known = encoding_rs::Encoding::for_label_no_replacement(
            word.replace("latin-1", "latin1").as_bytes(),
        );
        known.ok_or_else(
            || error!("{word} is no encoding that rgs knows"; "try \"utf-8\", \"utf-16le\" or \"windows-1252\""),
        )
    };
    Ok(Options {
        separator: call.word("sep")?.map(separator).transpose()?,
        decimal: call
            .word("decimal")?
            .as_deref()
            .map(DecimalMark::named)
            .transpose()?,
        skip: call.optional("skip", count_from(0))?,
        header: call.optional("header", Vector::as_flag)?,
        units: call.optional("units", Vector::as_flag)?.unwrap_or(false),
        missing: call
            .optional("na", |marks| {
                Ok((0..marks.len())
                    .filter_map(|index| marks.label(index))
                    .collect())
            })?
            .unwrap_or_default(),
        encoding: call.word("encoding")?.map(encoding).transpose()?,
        dates: DateOrder::named(call.choice("dates")?),
        sheet: call.word("sheet")?,
    })
}

fn read_source(call: &mut Call, source: &str) -> Result<(Loaded, read::Bytes)> {
    let is_bare = matches!(&call.required("source").kind, crate::syntax::ExprKind::Name(word) if word == source);
    let is_file = write::locate(source, &call.session.folder).is_file();
    if let Some(dataset) = datasets::find(source).filter(|_| is_bare || !is_file) {
        call.forbid(
            &[
                "sep", "decimal", "skip", "header", "units", "na", "encoding", "dates", "sheet",
            ],
            "on built-in data",
        )?;
        return dataset.load();
    }
    if is_bare && !is_file && !source.contains('.') {
        let names = DATASETS.each_ref().map(|dataset| dataset.name);
        let otherwise = format!(
            "choose {}; a file's name goes in quotes",
            alternatives(names)
        );
        return Err(
            error!("there is no built-in data called {source}").suggest(source, &names, otherwise)
        );
    }
    if source != "-" && !read::is_url(source) {
        call.note_path("source");
    }
    let options = options(call)?;
    let bytes = read::fetch(source, &call.session.folder)?;
    // A URL's query and password stay out of summaries and reports.
    let address = if read::is_url(source) {
        source.split(['?', '#']).next().unwrap_or(source)
    } else {
        source
    };
    let name = if source == "-" {
        "standard input"
    } else {
        address
            .rsplit(['/', '\\', '@'])
            .find(|part| !part.is_empty())
            .unwrap_or(address)
    };
    let mut loaded = read::parse(&bytes, &options).map_err(|error| error.within(name))?;
    loaded.table = loaded.table.named(name);
    Ok((loaded, bytes))
}

fn load(call: &mut Call) -> Result<Value> {
    let place = &call.required("source").span;
    let Ok(Some(source)) = call.word("source") else {
        return Err(error!("load needs the name of a file or of built-in data";
            "put a file's name in quotes: load \"{}\"", place.text())
        .at(place));
    };
    let fallback = call
        .word("fallback")?
        .map(|name| {
            datasets::find(&name).ok_or_else(
                || error!("there is no built-in data called {name}"; "`datasets` lists them"),
            )
        })
        .transpose()?;
    let (Loaded { table, notes }, bytes) = match (read_source(call, &source).at(place), fallback) {
        (Err(error), Some(dataset)) if error.kind == ErrorKind::Failure => {
            let (mut loaded, bytes) = dataset.load()?;
            loaded
                .notes
                .push(format!("this stands in, because {}", error.message));
            (loaded, bytes)
        }
        (outcome, _) => outcome?,
    };
    if let Some(checksums) = &mut call.session.state.checksums {
        let entry = (
            table.name.to_string(),
            Sha256::digest(&bytes[..])
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        );
        checksums.extend(Some(entry).filter(|entry| !checksums.contains(entry)));
    }
    let headline = format!("loaded {} from {}", size_of(&table), table.name);
    call.session.receipt(
        &[headline]
            .into_iter()
            .chain(notes)
            .chain(table.missing_note())
            .collect::<Vec<_>>(),
    );
    Ok(table.into())
}

fn save(call: &mut Call) -> Result<Value> {
    let (value, path) = match call.path("file")? {
        Some(path) => (call.session.evaluate_object(call.required("value"))?, path),
        None => match call
            .path("value")
            .ok()
            .flatten()
            .filter(|path| path.extension().is_some())
        {
            Some(path) => (call.table()?.into(), path),
            None => refuse!("save needs a file's name"; "write save VALUE, \"file.csv\""),
        },
    };
    write_value(call, &value, &path)?;
    Ok(Value::Nothing)
}

fn drawing(value: &Value) -> Result<crate::report::figure::Figure> {
    let figure = if let Value::Shown(shown) = value {
        shown.report.figure().cloned()
    } else {
        None
    };
    figure.ok_or_else(
        || error!("an image holds a figure, but this is {}", value.description(); "write save plot(…), \"figure.png\""),
    )
}

/// Writes in the format that the extension names, and gives a receipt.
pub fn write_value(call: &mut Call, value: &Value, path: &Path) -> Result<()> {
    let extension = path
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    let mut receipt = vec![format!("saved {}", path.display())];
    if let Some(writer) = write::writer_for(&extension) {
        let table = match value.plain() {
            Value::Table(table) => table.clone(),
            Value::Vector(values) => Table::new([("value", values.clone())])?,
            other => {
                refuse!(".{extension} holds a table, but this is {}", other.description();
                    "save one of its tables, such as m.coef, or use .md, .html, .tex or .json")
            }
        };
        write::atomically(path, |out| writer(&table, out))?;
        receipt[0] = format!("saved {} to {}", size_of(&table), path.display());
        receipt.extend(write::changes_on_loading(&table).filter(|_| extension != "parquet"));
    } else {
        let digits = call.session.state.digits;
        let written = |markup: &dyn document::Markup| {
            Ok::<_, crate::error::Error>(document::render(
                markup,
                &report_of(value, digits)?,
                digits,
                Extent::Whole,
            ))
        };
        let bytes = match &extension[..] {
            "svg" => figure::svg::render(&drawing(value)?).into_bytes(),
            "png" => figure::png::render(&drawing(value)?)?,
            "json" => (json::render(value)? + "\n").into_bytes(),
            "md" => written(&markdown::Markdown)?.into_bytes(),
            "tex" => written(&latex::Latex)?.into_bytes(),
            "html" | "htm" => html::page(
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                &format!("<div class=\"result\">{}</div>\n", written(&html::Html)?),
            )
            .into_bytes(),
            _ => {
                refuse!("rgs cannot tell a format from the name {}", path.display();
                    "end it in .csv, .tsv, .xlsx, .parquet, .md, .html, .tex, .json, .svg or .png")
            }
        };
        write::atomically(path, |out| Ok(out.write_all(&bytes)?))?;
    }
    call.session.receipt(&receipt);
    Ok(())
}
