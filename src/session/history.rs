//! The statements that succeeded, as a script that replays them from wherever it is saved.

use crate::error::Span;
use crate::syntax::text_as_typed;
use crate::table::folders::canonical;
use rpds::VectorSync;
use std::cmp::Reverse;
use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct History {
    /// Shared between copies, since the prompt copies the session for every statement.
    statements: VectorSync<PastStatement>,
    /// Those that the running statement has used so far.
    pending_paths: Vec<TypedPath>,
}

#[derive(Clone)]
struct PastStatement {
    span: Span,
    folder: PathBuf,
    /// Last first, so that replacing one does not move the others.
    paths: Vec<TypedPath>,
}

#[derive(Clone)]
struct TypedPath {
    literal: Span,
    path: String,
}

impl History {
    pub(super) fn note_path(&mut self, literal: &Span, path: &str) {
        let is_same = |known: &TypedPath| known.literal.contains(literal);
        if !self.pending_paths.iter().any(is_same) {
            self.pending_paths.push(TypedPath {
                literal: literal.clone(),
                path: path.to_owned(),
            });
        }
    }

    /// Ends the running statement, and keeps it.
    pub(super) fn record(&mut self, statement: &Span, folder: &Path) {
        self.statements.push_back_mut(PastStatement {
            span: statement.clone(),
            folder: folder.to_owned(),
            paths: Vec::new(),
        });
        // A path in a function's body belongs to the earlier statement that defined it.
        for typed in std::mem::take(&mut self.pending_paths) {
            let holds = |past: &PastStatement| past.span.contains(&typed.literal);
            if let Some(holder) = self.statements.iter().rposition(holds) {
                self.statements[holder].add_path(typed);
            }
        }
    }

    /// Ends the running statement, and leaves it out.
    pub(super) fn skip(&mut self) {
        self.pending_paths.clear();
    }

    /// A script's paths start at its own folder, so they are written again for a script in
    /// `destination`.
    pub fn script(&self, destination: &Path) -> String {
        let destination = canonical(destination);
        self.statements
            .iter()
            .map(|statement| statement.text_for(&destination) + "\n")
            .collect()
    }
}

impl PastStatement {
    fn add_path(&mut self, typed: TypedPath) {
        let order = |path: &TypedPath| Reverse(path.literal.range.start);
        if let Err(position) = self.paths.binary_search_by_key(&order(&typed), order) {
            self.paths.insert(position, typed);
        }
    }

    fn text_for(&self, destination: &Path) -> String {
        let mut text = self.span.text().to_owned();
        let start = self.span.range.start;
        for TypedPath { literal, path } in &self.paths {
            let folder = canonical(&self.folder);
            let is_relative = Path::new(path).is_relative() && !path.starts_with("~/");
            if is_relative && folder != destination {
                let moved = text_as_typed(&folder.join(path).to_string_lossy());
                let place = literal.range.start - start..literal.range.end - start;
                text.replace_range(place, &moved);
            }
        }
        text
    }
}
