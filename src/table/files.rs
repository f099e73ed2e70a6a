//! Finds, reads and replaces files, whatever they hold.

use crate::context::{Context, require_memory};
use crate::error::{Error, Result};
use crate::words::alternatives;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

pub type Bytes = polars_buffer::Buffer<u8>;

/// Mapping a file of this many bytes spares a copy that would take a quarter of the time of
/// loading it.
const WORTH_MAPPING: u64 = 16 << 20;

/// A path as typed: from the home folder after `~/`, and otherwise from `folder`.
pub fn locate(typed: &str, folder: &Path) -> PathBuf {
    match (typed.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => folder.join(typed),
    }
}

/// Loading needs room for the bytes, and as much again for the table that they become.
pub fn require_memory_to_load(bytes: u64, what: &str) -> Result<()> {
    let numbers = bytes as f64 / size_of::<f64>() as f64;
    require_memory(2.0 * numbers, what)
}

pub fn read_file(path: &Path) -> Result<Bytes> {
    let shown = path.display();
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => {
            refuse!("{shown} is a folder"; "name a file in it: {}", alternatives(names_in(path)));
        }
        Ok(_) if is_device(path) => {
            refuse!("{shown} is a device, not a file"; "to read from a pipe, write load \"-\"");
        }
        Ok(found) => require_memory_to_load(found.len(), &format!("reading {shown}"))?,
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(no_such_file(path)),
        Err(_) => {}
    }
    contents(path).map_err(
        |cause| error!("cannot read {shown}: {cause}"; "check the path and its permissions"),
    )
}

fn no_such_file(path: &Path) -> Error {
    let full_path = std::env::current_dir().unwrap_or_default().join(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let neighbours = names_in(path.parent().unwrap_or(path));
    let otherwise = format!("looked for {}", full_path.display());
    error!("there is no file {}", path.display()).suggest(&name, &neighbours, otherwise)
}

/// The parent of a bare file name is the empty path, which the system does not take.
fn current_if_empty(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

fn names_in(folder: &Path) -> Vec<String> {
    let Ok(entries) = fs::read_dir(current_if_empty(folder)) else {
        return Vec::new();
    };
    let mut names: Vec<String> = entries
        .flatten()
        .map(|entry| entry.file_name().to_string_lossy().into_owned())
        .collect();
    names.sort();
    names
}

/// Some, such as /dev/zero, never end.
#[cfg(unix)]
fn is_device(path: &Path) -> bool {
    use std::os::unix::fs::FileTypeExt;
    fs::metadata(path).is_ok_and(|found| found.file_type().is_char_device())
}

#[cfg(not(unix))]
fn is_device(path: &Path) -> bool {
    path.starts_with(r"\\.\")
}

fn contents(path: &Path) -> io::Result<Bytes> {
    if fs::metadata(path)?.len() < WORTH_MAPPING {
        return fs::read(path).map(Bytes::from);
    }
    let file = File::open(path)?;
    // SAFETY: the map is only read, and only while loading. Like polars, rgs takes it that nobody
    // rewrites the file then.
    let map = unsafe { memmap2::Mmap::map(&file)? };
    Ok(Bytes::from_owner(map))
}

/// Writes beside the target and renames, so that a failure at any point leaves the old file whole.
pub fn atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    context: &Context,
) -> Result<()> {
    replace(path, contents, context).map_err(|cause| cannot_write(path, cause))
}

fn replace(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    context: &Context,
) -> Result<()> {
    // Through a link, it is the file linked to that is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().map_or(Path::new("."), current_if_empty);
    if !folder.is_dir() {
        refuse!("there is no folder {}", folder.display(); "create it first");
    }
    let old = fs::metadata(&target).ok();
    if let Some(old) = &old
        && (!old.is_file() || old.permissions().readonly())
    {
        refuse!("it is read-only, or not a plain file"; "choose another name");
    }

    let mut draft = tempfile::Builder::new()
        .prefix(".rgs-")
        .make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        draft.as_file().set_permissions(old.permissions())?;
    }
    let mut out = BufWriter::new(draft.as_file_mut());
    contents(&mut out)?;
    let file = out.into_inner().map_err(|failure| failure.into_error())?;
    file.sync_all()?;

    context.checkpoint()?;
    draft.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}

fn cannot_write(path: &Path, cause: Error) -> Error {
    let error = cause.within(format!("cannot write {}", path.display()));
    if error.hint.is_some() {
        return error;
    }
    error.hint("check the free space and the folder's permissions; any old file is untouched")
}
