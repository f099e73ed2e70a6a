//! The statements that succeeded, as a script that replays them from wherever it is saved.

use crate::error::Span;
use crate::syntax::text_as_typed;
use std::path::{Path, PathBuf};

#[derive(Clone)]
struct Entry {
    statement: Span,
    folder: PathBuf,
    /// The paths typed in it.
    paths: Vec<(Span, String)>,
}

#[derive(Clone, Default)]
pub struct History {
    entries: Vec<Entry>,
    paths: Vec<(Span, String)>,
}

impl History {
    pub(super) fn note_path(&mut self, literal: &Span, path: &str) {
        if !self.paths.iter().any(|(known, _)| known.contains(literal)) {
            self.paths.push((literal.clone(), path.to_owned()));
        }
    }

    pub(super) fn close(&mut self, statement: &Span, folder: &Path, keep: bool) {
        let mut paths = std::mem::take(&mut self.paths);
        paths.retain(|(literal, _)| statement.contains(literal));
        paths.sort_by_key(|(literal, _)| std::cmp::Reverse(literal.range.start));
        self.entries.extend(keep.then(|| Entry {
            statement: statement.clone(),
            folder: folder.to_owned(),
            paths,
        }));
    }

    /// A script's paths start at its own folder, so they are written again for a script in `destination`.
    pub fn script(&self, destination: &Path) -> String {
        let absolute = |folder: &Path| {
            std::fs::canonicalize(Path::new(".").join(folder)).unwrap_or_else(|_| folder.to_owned())
        };
        let destination = absolute(destination);
        let line = |entry: &Entry| {
            let (mut text, start) = (
                entry.statement.text().to_owned(),
                entry.statement.range.start,
            );
            for (literal, path) in &entry.paths {
                let folder = absolute(&entry.folder);
                if folder != destination && Path::new(path).is_relative() && !path.starts_with("~/")
                {
                    let moved = text_as_typed(&folder.join(path).to_string_lossy());
                    text.replace_range(
                        literal.range.start - start..literal.range.end - start,
                        &moved,
                    );
                }
            }
            text + "\n"
        };
        self.entries.iter().map(line).collect()
    }
}
