//! Takes a file out of gzip and zip, and tells its format.

use super::errors::damaged;
use super::foreign::{refuse_foreign, shell_word};
use super::format::{Format, SNIFFED_BYTES};
use super::input::Input;
use crate::context::Context;
use crate::error::Result;
use crate::table::files::{is_litter, is_readme, require_memory_to_load};
use crate::words::{counted, listed, quoted};
use flate2::bufread::MultiGzDecoder;
use std::io::{self, Cursor, Read};
use zip::{CompressionMethod, ZipArchive};

/// A server may gzip a zip of a gzipped file. An archive that holds itself would never end.
const MOST_LAYERS: usize = 4;
/// How much is unpacked between two looks at Ctrl-C and at the free memory.
const CHUNK_BYTES: u64 = 8 << 20;
/// A zip archive with one of these is an office document, which the workbook reader reads or names.
const WORKBOOK_MEMBERS: [&str; 6] = [
    "xl/workbook.xml",
    "xl/workbook.bin",
    "content.xml",
    "encrypted-package",
    "word/document.xml",
    "ppt/presentation.xml",
];

/// Bytes that are ready to be read.
pub struct Unpacked {
    pub input: Input,
    pub format: Format,
    /// What they were taken out of, for the receipt.
    pub notes: Vec<String>,
}

struct Member {
    name: String,
    input: Input,
}

/// `path` is how other programs would open the file.
pub fn unpack(mut input: Input, path: &str, context: &Context) -> Result<Unpacked> {
    let mut notes = Vec::new();
    let mut member_name: Option<String> = None;
    for _ in 0..=MOST_LAYERS {
        let head = input.slice(0..SNIFFED_BYTES)?;
        let path = member_name.as_deref().unwrap_or(path);
        if head.starts_with(b"\x1F\x8B") {
            input = inflated(MultiGzDecoder::new(&input.bytes()?[..]), "gzip", context)?;
            notes.push("unpacked from gzip".to_owned());
        } else if (head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06"))
            && let Some(member) = only_member(&input.bytes()?, path, context)?
        {
            notes.push(format!("unpacked {} from zip", quoted(&member.name)));
            member_name = Some(member.name);
            input = member.input;
        } else {
            refuse_foreign(&head, path).map_err(|error| match &member_name {
                Some(name) => error.within(format!("{}, once unzipped", quoted(name))),
                None => error,
            })?;
            return Ok(Unpacked {
                format: Format::of(&input)?,
                input,
                notes,
            });
        }
    }
    refuse!("it is packed more than {MOST_LAYERS} times over"; "unpack it first")
}

/// `None` if the archive is a workbook.
fn only_member(bytes: &[u8], path: &str, context: &Context) -> Result<Option<Member>> {
    let broken = |_| damaged("workbook or zip");
    let mut archive = ZipArchive::new(Cursor::new(bytes)).map_err(broken)?;
    let mut files = Vec::new();
    for (index, name) in archive.file_names_raw().enumerate() {
        let name = String::from_utf8_lossy(name).replace('\\', "/");
        if WORKBOOK_MEMBERS.contains(&name.to_lowercase().as_str()) {
            return Ok(None);
        }
        if is_data(&name) {
            files.push((index, name));
        }
    }
    if files.iter().any(|(_, name)| !is_readme(file_name(name))) {
        files.retain(|(_, name)| !is_readme(file_name(name)));
    }
    let unzip = format!("unzip {}", shell_word(path));
    let (index, name) = match &files[..] {
        [] => refuse!("the zip archive is empty"; "check how it was made"),
        [only] => only.clone(),
        _ => {
            let names = listed(files.iter().map(|(_, name)| quoted(name)));
            refuse!("the zip archive holds {}: {names}", counted(files.len(), "file");
                "unpack it, and load one of them or their folder:\n  {unzip}");
        }
    };
    let entry = archive.by_index_data(index).map_err(broken)?;
    if entry.encrypted() {
        refuse!("the zip archive is encrypted"; "unpack it with its password:\n  {unzip}");
    }
    if ![CompressionMethod::STORE, CompressionMethod::DEFLATE].contains(&entry.compression()) {
        refuse!("the zip archive is compressed by a method that rgs does not read";
            "unpack it first:\n  {unzip}");
    }
    let packed = archive.by_index(index).map_err(broken)?;
    let input = inflated(packed, "zip", context)?;
    Ok(Some(Member { name, input }))
}

fn file_name(member: &str) -> &str {
    member.rsplit('/').next().unwrap_or(member)
}

fn is_data(member: &str) -> bool {
    let file_name = file_name(member);
    let is_hidden = file_name.starts_with('.') || member.starts_with("__MACOSX/");
    !file_name.is_empty() && !is_hidden && !is_litter(file_name)
}

/// The size that an archive declares is not trusted: memory is asked for as the contents grow.
fn inflated(mut packed: impl Read, container: &str, context: &Context) -> Result<Input> {
    let mut bytes = Vec::new();
    loop {
        match packed.by_ref().take(CHUNK_BYTES).read_to_end(&mut bytes) {
            Ok(0) => return Ok(Input::Memory(bytes.into())),
            Ok(_) => {}
            Err(cause) if cause.kind() == io::ErrorKind::OutOfMemory => {
                refuse!("unpacking this file needs more memory than is free"; "unpack it first");
            }
            Err(_) => return Err(damaged(container)),
        }
        context.checkpoint()?;
        require_memory_to_load(bytes.len() as u64, "unpacking this file")?;
    }
}
