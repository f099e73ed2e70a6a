//! `load`: finds the source, has it read, and gives the receipt.

use super::file_name::file_name;
use super::load_options::{forbid_reading_options, forbid_unused_options, reading_options};
use crate::commands::export::is_model_path;
use crate::commands::receipts::dimensions;
use crate::datasets::{self, DATASETS, Dataset};
use crate::error::{Cause, Error, ErrorKind, Located, Result};
use crate::model::Value;
use crate::model_file;
use crate::session::Call;
use crate::syntax::ExprKind;
use crate::table::read::{
    self, Checksum, Format, Input, Listing, Loaded, Options, STANDARD_STREAM, Unpacked,
};
use crate::table::{folders, write};
use std::borrow::Borrow;
use std::path::Path;

/// Enough to tell a model file that is too damaged to pass for JSON.
const MODEL_SNIFFED_BYTES: usize = 4096;

pub fn load(call: &mut Call) -> Result<Value> {
    let place = &call.required("source").span;
    let Some(source) = file_name(call, "source")? else {
        let error = error!("load needs the name of a file or of built-in data";
            "put a file's name in quotes: load \"{}\"", place.text());
        return Err(error.at(place));
    };
    let fallback = fallback(call)?;
    let outcome = if let Some(dataset) = built_in(call, &source) {
        forbid_reading_options(call, "on built-in data")?;
        call.require_all_read()?;
        read_dataset(call, dataset).map(|loaded| announced(call, loaded))
    } else {
        let options = reading_options(call)?;
        call.require_all_read()?;
        load_source(call, &source, &options)
    };
    match (outcome, fallback) {
        (Err(error), Some(dataset)) if is_about_the_source(&error) => {
            let mut loaded = read_dataset(call, dataset)?;
            loaded
                .notes
                .push(format!("this stands in, because {}", error.message));
            Ok(announced(call, loaded))
        }
        (outcome, _) => outcome.at(place),
    }
}

/// The fallback answers a source that cannot be had, but not an error that points at an option.
fn is_about_the_source(error: &Error) -> bool {
    error.kind == ErrorKind::Failure && error.span.is_none()
}

fn announced(call: &Call, Loaded { table, notes }: Loaded) -> Value {
    let mut receipt = vec![format!("loaded {} from {}", dimensions(&table), table.name)];
    receipt.extend(notes);
    receipt.extend(table.missing_note());
    call.session.receipt(&receipt);
    table.into()
}

fn read_dataset(call: &mut Call, dataset: &Dataset) -> Result<Loaded> {
    let (loaded, bytes) = dataset.load(&call.context())?;
    let checksum = checksum(call, [Ok(&Input::Memory(bytes))])?;
    note_checksum(call, &loaded.table.name, checksum);
    Ok(loaded)
}

fn load_source(call: &mut Call, source: &str, options: &Options) -> Result<Value> {
    let name = table_name(source);
    if source == STANDARD_STREAM || read::is_url(source) {
        return load_file(call, source, name, options);
    }
    let path = call.locate("source", source);
    if is_bare_word(call, source) && !folders::exists(&path) && !source.contains('.') {
        return Err(no_such_dataset(source));
    }
    let listing = Listing::of(source, &call.session.folder, &call.context())?;
    let outcome = match &listing {
        Some(listing) => load_parts(call, listing, name, options),
        None => load_file(call, source, &path.to_string_lossy(), options),
    };
    outcome.map_err(|error| {
        let listing = listing.unwrap_or_else(|| Listing::of_file(&path));
        match error.cause == Some(Cause::Size) && listing.can_be_scanned() {
            true => error.hint(options.typed.as_scan()),
            false => error,
        }
    })
}

/// `path` is how other programs would open the file.
fn load_file(call: &mut Call, source: &str, path: &str, options: &Options) -> Result<Value> {
    let context = call.context();
    let name = table_name(source);
    let within_file = |error: Error| error.within(name);
    let input = read::fetch(source, &call.session.folder, &context)?;
    let checksum = checksum(call, [Ok(&input)])?;
    let unpacked = read::unpack(input, path, &context).map_err(within_file)?;
    let value = if is_model_path(Path::new(name)) || holds_model(&unpacked)? {
        load_model(call, &unpacked.input.bytes()?, name)?
    } else {
        forbid_unused_options(call, unpacked.format)?;
        let mut loaded = read::parse(&unpacked, options, &context).map_err(within_file)?;
        loaded.table = loaded.table.named(name);
        announced(call, loaded)
    };
    note_checksum(call, name, checksum);
    Ok(value)
}

fn load_parts(call: &mut Call, listing: &Listing, name: &str, options: &Options) -> Result<Value> {
    let admit = |format| forbid_unused_options(call, format);
    let mut loaded = read::parse_parts(listing, options, &admit, &call.context())?;
    loaded.table = loaded.table.named(name);
    let checksum = checksum(call, listing.inputs())?;
    note_checksum(call, name, checksum);
    Ok(announced(call, loaded))
}

fn holds_model(unpacked: &Unpacked) -> Result<bool> {
    let bytes = match unpacked.format {
        Format::Json => unpacked.input.bytes()?,
        _ => unpacked.input.slice(0..MODEL_SNIFFED_BYTES)?,
    };
    Ok(model_file::is_model_file(&bytes))
}

fn load_model(call: &Call, bytes: &[u8], name: &str) -> Result<Value> {
    forbid_reading_options(call, "on a model file")?;
    call.forbid(&["fallback"], "on a model file")?;
    let model = model_file::read(bytes, &call.context()).map_err(|error| error.within(name))?;
    let model = Value::from(model);
    let receipt = format!("loaded {} from {name}", model.description());
    call.session.receipt(&[receipt]);
    Ok(model)
}

/// `None` unless a report asks for it.
fn checksum(
    call: &Call,
    inputs: impl IntoIterator<Item = Result<impl Borrow<Input>>>,
) -> Result<Option<String>> {
    if call.session.state.checksums.is_none() {
        return Ok(None);
    }
    let mut checksum = Checksum::default();
    for input in inputs {
        checksum.add(input?.borrow(), &call.context())?;
    }
    Ok(Some(checksum.hexadecimal()))
}

fn note_checksum(call: &mut Call, name: &str, checksum: Option<String>) {
    if let (Some(checksums), Some(checksum)) = (&mut call.session.state.checksums, checksum) {
        let entry = (name.to_owned(), checksum);
        if !checksums.contains(&entry) {
            checksums.push(entry);
        }
    }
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

fn is_bare_word(call: &Call, source: &str) -> bool {
    matches!(&call.required("source").kind, ExprKind::Name(word) if word == source)
}

fn built_in(call: &Call, source: &str) -> Option<&'static Dataset> {
    let path = write::locate(source, &call.session.folder);
    datasets::find(source).filter(|found| !found.is_hidden_by(&path, is_bare_word(call, source)))
}

fn no_such_dataset(name: &str) -> Error {
    let known = DATASETS.each_ref().map(|dataset| dataset.name);
    let otherwise = "`datasets` lists them; a file's name goes in quotes";
    error!("there is no built-in data called {name}").suggest(name, &known, otherwise)
}

/// The last part of the source. A URL's query and password stay out of summaries and reports.
pub fn table_name(source: &str) -> &str {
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
