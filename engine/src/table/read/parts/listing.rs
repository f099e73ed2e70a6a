//! The files that a folder or a pattern stands for.

use super::partitions::partition;
use crate::context::{Context, require_memory};
use crate::error::{Error, Result};
use crate::table::files::{cannot_read, is_litter, is_readme, locate};
use crate::table::folders::{self, current_if_empty};
use crate::table::read::format::Format;
use crate::table::read::input::Input;
use crate::table::read::source::{open, open_lazily};
use crate::table::read::stream::sniff;
use std::path::{Path, PathBuf};

const WILDCARDS: [char; 3] = ['*', '?', '['];

pub struct Listing {
    /// The folder, or the part of the pattern before its wildcards.
    pub(super) root: PathBuf,
    /// From the root, in natural order.
    pub(super) files: Vec<PathBuf>,
    /// Folders that were not looked into, and a folder's README.
    pub(super) passed_over: Vec<PathBuf>,
}

impl Listing {
    /// `None` if `typed` names one file, which need not exist.
    pub fn of(typed: &str, folder: &Path, context: &Context) -> Result<Option<Self>> {
        let (typed_root, pattern) = split_at_wildcard(typed, folder);
        let root = locate(&typed_root.to_string_lossy(), folder);
        if pattern.as_os_str().is_empty() && !folders::is_folder(&root) {
            return Ok(None);
        }
        let mut listing = Self {
            root,
            files: Vec::new(),
            passed_over: Vec::new(),
        };
        if pattern.as_os_str().is_empty() {
            listing.add_folder(Path::new(""), context)?;
        } else {
            listing.add_matches(&pattern, context)?;
        }
        if listing.files.is_empty() {
            return Err(listing.nothing_found(typed, &pattern));
        }
        listing.files.sort_by_cached_key(|file| natural_key(file));
        // `**` also reaches the files of a partition's folder by itself.
        listing.files.dedup();
        listing.passed_over.sort();
        Ok(Some(listing))
    }

    /// Of one file by itself.
    pub fn of_file(path: &Path) -> Self {
        Self {
            root: path.parent().unwrap_or(path).to_owned(),
            files: vec![path.file_name().unwrap_or_default().into()],
            passed_over: Vec::new(),
        }
    }

    /// The files, as messages name them.
    pub fn names(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| self.root.join(file)).collect()
    }

    pub fn inputs(&self) -> impl Iterator<Item = Result<Input>> {
        self.files.iter().map(|file| open(&self.root.join(file)))
    }

    /// Going by the first file.
    pub fn can_be_scanned(&self) -> bool {
        let path = self.root.join(&self.files[0]);
        // To open a pipe again would wait for a writer.
        if !folders::is_file(&path) {
            return false;
        }
        let input = open_lazily(&path);
        let sniffed = input.and_then(|input| sniff(&input, "")).ok().flatten();
        sniffed.is_some_and(|it| matches!(it.format, Format::Text | Format::Parquet))
    }

    /// Refuses at once the files that each fit in memory, but not together.
    pub(super) fn require_room(&self) -> Result<()> {
        let mut bytes = 0.0;
        for path in self.paths().iter().filter(|path| folders::is_file(path)) {
            bytes += open_lazily(path)?.len() as f64;
        }
        require_memory(bytes / size_of::<f64>() as f64, "this table")
    }

    fn add_folder(&mut self, folder: &Path, context: &Context) -> Result<()> {
        let path = self.root.join(folder);
        let unreadable = |cause| cannot_read(&path, &cause);
        for name in folders::names_in(&path).map_err(unreadable)? {
            if name == "_delta_log" {
                refuse!("{} is a Delta table, whose files may hold deleted rows", path.display();
                    "export it as Parquet");
            }
            if is_readme(&name.to_string_lossy()) {
                self.passed_over.push(folder.join(name));
            } else if !name.to_string_lossy().starts_with('.') {
                self.add(folder.join(name), context)?;
            }
        }
        Ok(())
    }

    fn add_matches(&mut self, pattern: &Path, context: &Context) -> Result<()> {
        // The library drops a leading `./`.
        let root = std::path::absolute(current_if_empty(&self.root))?;
        let invalid = |cause: glob::PatternError| {
            error!("there is no file {}, and it is not a valid pattern: {}",
                self.root.join(pattern).display(), cause.msg;
                "* stands for any letters, ? for one, and [abc] for one of those")
        };
        let asks_for_hidden = is_hidden(pattern);
        for found in folders::matching(&root, pattern).map_err(invalid)? {
            let file = found.map_err(|(folder, cause)| cannot_read(&folder, &cause))?;
            if asks_for_hidden || !is_hidden(&file) {
                self.add(file, context)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, entry: PathBuf, context: &Context) -> Result<()> {
        context.checkpoint()?;
        if entry.iter().any(|name| is_litter(&name.to_string_lossy())) {
            return Ok(());
        }
        let path = self.root.join(&entry);
        let name = entry.file_name().unwrap_or_default().to_string_lossy();
        if !folders::is_folder(&path) {
            self.files.push(entry);
        } else if partition(&name).is_some() && !folders::is_link(&path) {
            self.add_folder(&entry, context)?;
        } else {
            self.passed_over.push(entry);
        }
        Ok(())
    }

    fn nothing_found(&self, typed: &str, pattern: &Path) -> Error {
        let root = std::path::absolute(current_if_empty(&self.root)).unwrap_or_default();
        let hint = if self.passed_over.is_empty() {
            format!("looked in {}", root.display())
        } else {
            "a pattern with ** looks into folders, as in \"data/**/*.csv\"".to_owned()
        };
        if pattern.as_os_str().is_empty() {
            error!("the folder {typed} holds no files to load").hint(hint)
        } else {
            error!("no file matches {typed}").hint(hint)
        }
    }
}

/// The start of a path that stands for itself, and the rest. What exists is never a pattern.
fn split_at_wildcard(typed: &str, folder: &Path) -> (PathBuf, PathBuf) {
    let mut literal = PathBuf::new();
    let mut names = Path::new(typed).iter().peekable();
    while let Some(name) = names.peek() {
        let longer = literal.join(name);
        let is_wild = name.to_string_lossy().contains(WILDCARDS);
        if is_wild && !folders::exists(&locate(&longer.to_string_lossy(), folder)) {
            break;
        }
        literal = longer;
        names.next();
    }
    // With its last slash, `~/` is still the home folder.
    literal.push("");
    (literal, names.collect())
}

fn is_hidden(path: &Path) -> bool {
    path.iter()
        .any(|name| name != ".." && name.to_string_lossy().starts_with('.'))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Piece {
    /// The count of digits after any leading zeros, and those digits.
    Number(usize, Vec<u8>),
    Text(Vec<u8>),
}

/// Puts 2 before 10, whatever the letter case.
fn natural_key(file: &Path) -> (Vec<Piece>, PathBuf) {
    let name = file.to_string_lossy().to_lowercase();
    let runs = name
        .as_bytes()
        .chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
    let mut pieces = Vec::new();
    for run in runs {
        pieces.push(if run[0].is_ascii_digit() {
            let zeros = run.iter().take_while(|digit| **digit == b'0').count();
            Piece::Number(run.len() - zeros, run[zeros..].to_vec())
        } else {
            Piece::Text(run.to_vec())
        });
    }
    (pieces, file.to_owned())
}
