//! The cells of a notebook. Stored outputs are passed over, and never held.

use super::KERNEL;
use super::dialect::from_jupyter;
use crate::error::{Error, Form, Result, Source};
use crate::words::quoted;
use serde::Deserialize;
use serde_json::Value as Json;
use std::path::Path;
use std::sync::Arc;

/// Nearly all of a large notebook is its outputs, and Jupyter itself struggles well before this.
pub const MOST_MEGABYTES: u64 = 100;
const FORMAT: u64 = 4;
const SAVE_AGAIN: &str = "save it again from Jupyter";

/// A cell of code or of Markdown that is not empty.
pub struct Cell {
    /// From 1, among cells of every kind.
    pub number: usize,
    /// With `\n` for every line break.
    pub text: String,
    pub form: Form,
}

#[derive(Deserialize)]
struct Stored {
    nbformat: Option<u64>,
    metadata: Option<Metadata>,
    cells: Option<Vec<StoredCell>>,
}

#[derive(Deserialize)]
struct Metadata {
    kernelspec: Option<Json>,
    language_info: Option<Json>,
}

#[derive(Deserialize)]
struct StoredCell {
    cell_type: Option<String>,
    source: Option<Json>,
    attachments: Option<Json>,
}

pub fn is_named_as_one(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("ipynb"))
}

/// By its contents too, since a browser may add `.txt` or `.json`. No script starts with a brace.
pub fn is_notebook(path: &Path, text: &str) -> bool {
    is_named_as_one(path) || (text.trim_start().starts_with('{') && text.contains("\"cell_type\""))
}

pub fn too_large() -> Error {
    error!("it is larger than {MOST_MEGABYTES} MB, the most that a notebook may be";
        "clear its outputs in Jupyter, and save it again")
}

/// The script in a file's text, whether or not that is a notebook.
pub fn script(name: String, text: String) -> Result<Arc<Source>> {
    if !is_notebook(Path::new(&name), &text) {
        return Ok(Source::new(name, text));
    }
    let cells = cells(&text).map_err(|error| error.within(format!("cannot read {name}")))?;
    let sources = cells.into_iter().map(|Cell { number, text, form }| {
        let name = format!("{name}, cell {number}");
        Arc::new(Source { name, text, form })
    });
    let form = Form::Notebook(sources.collect());
    Ok(Arc::new(Source { name, text, form }))
}

pub fn cells(text: &str) -> Result<Vec<Cell>> {
    if text.len() as u64 > MOST_MEGABYTES * 1_000_000 {
        return Err(too_large());
    }
    require_json_object(text)?;
    let stored: Stored = serde_json::from_str(text).map_err(|cause| damage(text, &cause))?;
    require_format(stored.nbformat)?;
    if let Some(other) = stored.metadata.as_ref().and_then(Metadata::other_kernel) {
        refuse!("its kernel is {}, and not {KERNEL}", quoted(other);
            "if its cells are rgs, choose Kernel > Change Kernel in Jupyter, and save it");
    }
    let Some(stored_cells) = stored.cells else {
        refuse!("it is JSON, but has no cells"; "name a notebook that Jupyter saved");
    };
    let mut cells = Vec::new();
    for (cell, number) in stored_cells.iter().zip(1..) {
        cells.extend(cell.read(number)?);
    }
    Ok(cells)
}

fn require_json_object(text: &str) -> Result<()> {
    match text.trim_start().chars().next() {
        Some('{') => Ok(()),
        None => refuse!("it is empty"; "{SAVE_AGAIN}"),
        Some('<') => refuse!("it is a web page, and not a notebook";
            "download the notebook itself, which a site may call the raw file"),
        Some(_) => refuse!("it is not a notebook, which is a JSON object";
            "if it is a script, end its name in .rgs"),
    }
}

fn damage(text: &str, cause: &serde_json::Error) -> Error {
    if text.contains("\n<<<<<<< ") {
        error!("it holds the marks of a merge conflict"; "resolve the conflict first")
    } else if cause.is_eof() {
        error!("it is cut short: its JSON ends at line {}", cause.line();
            "copy or download it again")
    } else {
        error!("its JSON is damaged: {cause}"; "{SAVE_AGAIN}")
    }
}

fn require_format(format: Option<u64>) -> Result<()> {
    match format {
        None | Some(FORMAT) => Ok(()),
        Some(other) => {
            refuse!("it is in version {other} of the notebook format, and rgs reads version {FORMAT}";
            "convert it with `jupyter nbconvert --to notebook --nbformat {FORMAT}`")
        }
    }
}

impl Metadata {
    /// A notebook that names no kernel is taken to be ours.
    fn other_kernel(&self) -> Option<&str> {
        fn field<'a>(json: &'a Option<Json>, key: &str) -> Option<&'a str> {
            json.as_ref()?[key].as_str().filter(|it| !it.is_empty())
        }
        let name = field(&self.kernelspec, "name");
        let language = field(&self.kernelspec, "language").or(field(&self.language_info, "name"));
        let is_ours = |it: Option<&str>| it.is_some_and(|it| it.eq_ignore_ascii_case(KERNEL));
        name.or(language)
            .filter(|_| !is_ours(name) && !is_ours(language))
    }
}

impl StoredCell {
    fn read(&self, number: usize) -> Result<Option<Cell>> {
        let form = match self.cell_type.as_deref() {
            Some("code") => Form::Code,
            Some("markdown") => Form::Markdown(self.images()),
            Some("raw") => return Ok(None),
            _ => refuse!("cell {number} is not marked as code, Markdown or raw"; "{SAVE_AGAIN}"),
        };
        let Some(text) = self.source.as_ref().and_then(joined) else {
            refuse!("cell {number} has no text as its source"; "{SAVE_AGAIN}");
        };
        let mut text = text.replace("\r\n", "\n").replace('\r', "\n");
        if let Form::Markdown(_) = form {
            text = from_jupyter(&text);
        }
        Ok((!text.trim().is_empty()).then_some(Cell { number, text, form }))
    }

    fn images(&self) -> Vec<(String, String)> {
        let attachments = self.attachments.iter().filter_map(Json::as_object);
        let images = attachments.flatten().filter_map(|(name, bundle)| {
            let mut kinds = bundle.as_object()?.iter();
            let (_, data) = kinds.find(|(kind, _)| kind.starts_with("image/"))?;
            Some((name.clone(), joined(data)?))
        });
        images.collect()
    }
}

/// The format has text as one string, or as a list of its lines.
fn joined(text: &Json) -> Option<String> {
    match text {
        Json::Array(lines) => lines.iter().map(Json::as_str).collect(),
        other => other.as_str().map(str::to_owned),
    }
}
