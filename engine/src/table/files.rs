//! Finds and reads files, whatever they hold.

use super::confinement::{self, Purpose};
use super::folders;
use crate::context::require_memory;
use crate::error::{Error, Result};
use crate::words::alternatives;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub type Bytes = polars_buffer::Buffer<u8>;

/// A path as typed: from the home folder after `~/`, and otherwise from `folder`.
pub fn locate(typed: &str, folder: &Path) -> PathBuf {
    let in_home = typed
        .strip_prefix('~')
        .and_then(|rest| rest.strip_prefix(std::path::is_separator));
    match (in_home, std::env::home_dir()) {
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
    let mut file = open_file(path, Purpose::Other)?;
    let length = file.metadata()?.len();
    require_memory_to_load(length, &format!("reading {}", path.display()))?;
    let mut bytes = Vec::new();
    match file.read_to_end(&mut bytes) {
        Ok(_) => Ok(bytes.into()),
        Err(cause) => Err(cannot_read(path, &cause)),
    }
}

pub fn open_file(path: &Path, purpose: Purpose) -> Result<File> {
    let path = &confinement::admit_reading(path, purpose)?;
    let shown = path.display();
    match fs::metadata(path) {
        Ok(found) if found.is_dir() => {
            refuse!("{shown} is a folder"; "name a file in it: {}", alternatives(names_in(path)));
        }
        Ok(_) if is_device(path) => {
            refuse!("{shown} is a device, not a file"; "to read from a pipe, write load \"-\"");
        }
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Err(no_such_file(path)),
        _ => {}
    }
    File::open(path).map_err(|cause| cannot_read(path, &cause))
}

pub fn cannot_read(path: &Path, cause: &io::Error) -> Error {
    if is_held_open(cause) {
        return error!("cannot read {}: another program has it open", path.display();
            "close it there, and try again");
    }
    error!("cannot read {}: {cause}", path.display(); "check the path and its permissions")
}

/// Windows lets a program, such as Excel, keep a file to itself.
pub fn is_held_open(cause: &io::Error) -> bool {
    const ERROR_SHARING_VIOLATION: i32 = 32;
    const ERROR_LOCK_VIOLATION: i32 = 33;
    let code = cause.raw_os_error();
    cfg!(windows) && matches!(code, Some(ERROR_SHARING_VIOLATION | ERROR_LOCK_VIOLATION))
}

fn no_such_file(path: &Path) -> Error {
    let full_path = std::env::current_dir().unwrap_or_default().join(path);
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let neighbours = names_in(path.parent().unwrap_or(path));
    let otherwise = format!("looked for {}", full_path.display());
    error!("there is no file {}", path.display()).suggest(&name, &neighbours, otherwise)
}

fn names_in(folder: &Path) -> Vec<String> {
    let names = folders::names_in(folder).unwrap_or_default();
    let texts = names.iter().map(|name| name.to_string_lossy().into_owned());
    texts.collect()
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

/// What programs leave beside data: Excel's locks, Windows' notes on a folder, and the markers of
/// Spark, such as `_SUCCESS`.
pub fn is_litter(name: &str) -> bool {
    let is_marker = name.starts_with('_') && !name.contains(['.', '=']);
    is_marker || name.starts_with("~$") || ["Thumbs.db", "desktop.ini"].contains(&name)
}

pub fn is_readme(name: &str) -> bool {
    name.to_lowercase().starts_with("readme")
}
