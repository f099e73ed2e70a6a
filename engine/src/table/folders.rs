//! What is in folders. To a confined process they hold only the files that it is granted.

use super::confinement::{self, Grant};
use glob::{MatchOptions, Pattern, PatternError};
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// The parent of a bare file name is the empty path, which the system does not take.
pub fn current_if_empty(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

pub fn is_file(path: &Path) -> bool {
    match confinement::grant() {
        Some(grant) => grant.find(path).is_some(),
        None => path.is_file(),
    }
}

pub fn is_folder(path: &Path) -> bool {
    match confinement::grant() {
        Some(grant) => grant.files_under(path).next().is_some(),
        None => path.is_dir(),
    }
}

pub fn exists(path: &Path) -> bool {
    match confinement::grant() {
        Some(_) => is_file(path) || is_folder(path),
        None => path.exists(),
    }
}

pub(super) fn is_link(path: &Path) -> bool {
    confinement::grant().is_none() && path.is_symlink()
}

/// Absolute and with links followed, where that can be had.
pub fn canonical(folder: &Path) -> PathBuf {
    let found = match confinement::grant() {
        Some(_) => None,
        None => fs::canonicalize(current_if_empty(folder)).ok(),
    };
    found.unwrap_or_else(|| folder.to_owned())
}

/// In order.
pub(super) fn names_in(folder: &Path) -> io::Result<BTreeSet<OsString>> {
    if let Some(grant) = confinement::grant() {
        let files = grant.files_under(folder);
        let first_names = files.filter_map(|file| file.iter().next());
        return Ok(first_names.map(OsString::from).collect());
    }
    let entries = fs::read_dir(current_if_empty(folder))?;
    entries.map(|entry| Ok(entry?.file_name())).collect()
}

/// A path from the root, or else the folder that could not be read, and why.
pub(super) type Match = Result<PathBuf, (PathBuf, io::Error)>;

/// What a pattern matches under `root`, which is absolute.
pub(super) fn matching<'a>(
    root: &'a Path,
    pattern: &Path,
) -> Result<Box<dyn Iterator<Item = Match> + 'a>, PatternError> {
    if let Some(grant) = confinement::grant() {
        let pattern = Pattern::new(&pattern.to_string_lossy())?;
        let matches = granted_matches(grant, root, &pattern);
        return Ok(Box::new(matches.into_iter().map(Ok)));
    }
    // The library would take the root's own brackets for wildcards.
    let escaped = PathBuf::from(Pattern::escape(&root.to_string_lossy()));
    let matches = glob::glob(&escaped.join(pattern).to_string_lossy())?;
    Ok(Box::new(matches.map(move |found| match found {
        Ok(path) => Ok(path.strip_prefix(root).unwrap_or(&path).to_owned()),
        Err(cause) => Err((cause.path().to_owned(), cause.into())),
    })))
}

fn granted_matches(grant: &Grant, root: &Path, pattern: &Pattern) -> BTreeSet<PathBuf> {
    let options = MatchOptions {
        require_literal_separator: true,
        ..MatchOptions::new()
    };
    let entries = grant.files_under(root).flat_map(Path::ancestors);
    entries
        .filter(|entry| !entry.as_os_str().is_empty() && pattern.matches_path_with(entry, options))
        .map(Path::to_owned)
        .collect()
}
