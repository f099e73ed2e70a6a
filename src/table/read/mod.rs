//! Files as people save them. The stages: bytes, text, dialect and header, raw columns, types, tidying.

mod body;
mod dialect;
mod header;
mod records;
mod tidy;
mod typing;
mod workbook;

use super::dates::DateOrder;
use super::numbers::DecimalMark;
use super::{Table, download, parquet};
use crate::context::require_memory;
use crate::error::Result;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::Encoding;
pub use records::Separator;
use std::borrow::Cow;
use std::io::Read;
use std::path::Path;
pub use typing::{as_seen, doubt_about, needs_guard};

/// What the user has settled; the rest is worked out.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub separator: Option<Separator>,
    pub decimal: Option<DecimalMark>,
    pub skip: Option<usize>,
    pub header: Option<bool>,
    /// The line under the header holds units.
    pub units: bool,
    pub missing: Vec<String>,
    pub encoding: Option<&'static Encoding>,
    pub dates: Option<DateOrder>,
    pub sheet: Option<String>,
}

pub type Bytes = polars_buffer::Buffer<u8>;

pub struct Loaded {
    pub table: Table,
    /// What was decided, for the receipt.
    pub notes: Vec<String>,
}

pub fn is_url(source: &str) -> bool {
    source.starts_with("http://") || source.starts_with("https://")
}

/// The bytes of a URL, of standard input (`-`), or of a path from `folder`.
pub fn fetch(source: &str, folder: &Path) -> Result<Bytes> {
    if is_url(source) {
        return download::get(source).map(Bytes::from);
    }
    if source == "-" {
        let mut bytes = Vec::new();
        std::io::stdin()
            .read_to_end(&mut bytes)
            .map_err(|cause| error!("cannot read standard input: {cause}"))?;
        return Ok(bytes.into());
    }
    read_file(&super::write::locate(source, folder))
}

pub fn read_file(path: &Path) -> Result<Bytes> {
    let shown = path.display();
    let files_in = |folder: &Path| -> Vec<String> {
        let entries = std::fs::read_dir(if folder.as_os_str().is_empty() {
            Path::new(".")
        } else {
            folder
        });
        let mut names: Vec<String> = entries
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.file_name().to_string_lossy().into_owned())
            .collect();
        names.sort();
        names
    };
    match std::fs::metadata(path) {
        Ok(found) if found.is_dir() => {
            refuse!("{shown} is a folder"; "name a file in it: {}", crate::words::alternatives(files_in(path)))
        }
        Ok(_) if is_device(path) => {
            refuse!("{shown} is a device, not a file"; "to read from a pipe, write load \"-\"")
        }
        Ok(found) => require_memory(found.len() as f64 / 4.0, &format!("reading {shown}"))?,
        Err(cause) if cause.kind() == std::io::ErrorKind::NotFound => {
            let here = std::env::current_dir().unwrap_or_default();
            let full = here.join(path);
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let beside = files_in(path.parent().unwrap_or(path));
            return Err(error!("there is no file {shown}").suggest(
                &name,
                &beside,
                format!("looked for {}", full.display()),
            ));
        }
        Err(_) => {}
    }
    contents(path).map_err(
        |cause| error!("cannot read {shown}: {cause}"; "check the path and its permissions"),
    )
}

/// Some, such as /dev/zero, never end.
fn is_device(path: &Path) -> bool {
    #[cfg(unix)]
    return std::fs::metadata(path)
        .is_ok_and(|found| std::os::unix::fs::FileTypeExt::is_char_device(&found.file_type()));
    #[cfg(not(unix))]
    return path.starts_with(r"\\.\");
}

/// A large file is mapped, which spares a copy that would take a quarter of the time of loading it.
fn contents(path: &Path) -> std::io::Result<Bytes> {
    const WORTH_MAPPING: u64 = 16 << 20;
    if std::fs::metadata(path)?.len() < WORTH_MAPPING {
        return std::fs::read(path).map(Bytes::from);
    }
    // SAFETY: the map is only read, and only while loading. Like polars, rgs takes it that nobody rewrites the file then.
    Ok(Bytes::from_owner(unsafe {
        memmap2::Mmap::map(&std::fs::File::open(path)?)?
    }))
}

/// The format is told from the first bytes, since extensions are often wrong.
pub fn parse(bytes: &Bytes, options: &Options) -> Result<Loaded> {
    let mut notes = Vec::new();
    let table = match bytes[..] {
        [b'P', b'A', b'R', b'1', .., b'P', b'A', b'R', b'1']
        | [b'P', b'A', b'R', b'1', 0x15, ..] => parquet::read(bytes, &mut notes)?,
        [b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..] => {
            let text = workbook::to_text(bytes, options.sheet.as_deref(), &mut notes)?;
            delimited(
                &text,
                &Options {
                    separator: Some(Separator::Byte(b',')),
                    ..options.clone()
                },
                &mut notes,
            )?
        }
        [0x1F, 0x8B, ..] => {
            refuse!("the file is compressed with gzip"; "unpack it, or pipe it in: zcat FILE | rgs --data -")
        }
        _ if options.sheet.is_some() => {
            refuse!("the file is not a workbook, so it has no sheets"; "leave out sheet=")
        }
        _ => delimited(
            &decode(bytes, options.encoding, &mut notes),
            options,
            &mut notes,
        )?,
    };
    Ok(Loaded { table, notes })
}

pub fn decode<'a>(
    bytes: &'a [u8],
    given: Option<&'static Encoding>,
    notes: &mut Vec<String>,
) -> Cow<'a, str> {
    if let (None, Ok(text)) = (given, std::str::from_utf8(bytes)) {
        return text.trim_start_matches('\u{feff}').into();
    }
    let guess = || {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(bytes, true);
        // A western top-level domain tips the guess to Windows-1252 where a few accents leave it open.
        detector.guess(Some(b"fr"), Utf8Detection::Allow)
    };
    let (text, encoding, damaged) = given.unwrap_or_else(guess).decode(bytes);
    notes.push(format!(
        "encoding {}{}",
        encoding.name(),
        if damaged {
            ", with some bytes that it cannot read"
        } else {
            ""
        }
    ));
    text
}

fn delimited(text: &str, options: &Options, notes: &mut Vec<String>) -> Result<Table> {
    let start: Vec<char> = text.chars().take(1000).collect();
    if start
        .iter()
        .filter(|character| character.is_control() && !character.is_whitespace())
        .count()
        * 20
        > start.len()
    {
        refuse!("the file is not text, a workbook or Parquet";
            "if it is UTF-16 with no byte-order mark, add encoding=\"utf-16le\"");
    }
    let trimmed = text.trim_start();
    if ["<!DOCTYPE", "<!doctype", "<html", "<?xml", "{\"", "[{"]
        .iter()
        .any(|opening| trimmed.starts_with(opening))
    {
        refuse!("the file holds HTML, XML or JSON, not a table"; "export the data as CSV, xlsx or Parquet");
    }
    let layout = dialect::work_out(text, options, notes)?;
    let mut body = body::Body::read(text, &layout, options, notes)?;
    let columns = tidy::without_total_row(&mut body, &layout, options, notes)?;
    tidy::into_table(&layout, columns, notes)
}
