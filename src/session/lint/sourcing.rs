//! Reads the scripts that `source` would run.

use super::linter::Linter;
use crate::error::Span;
use crate::session::execute::read_script;
use crate::syntax::{Expr, require_intact_path};
use crate::table::{folders, write};
use std::path::{Path, PathBuf};

impl Linter {
    pub(super) fn source(&mut self, argument: &Expr, call: &Span) {
        let Some(typed) = self.literal(argument) else {
            return self.allow_for_unseen_script();
        };
        let path = self.locate(typed);
        if self.named_files.contains(&path) {
            return self.allow_for_unseen_script();
        }
        let folder = path.parent().unwrap_or(&path).to_owned();
        if !self.sourced.insert(identity(&path, &folder)) {
            return;
        }
        match require_intact_path(typed).and_then(|()| read_script(&path)) {
            Ok(script) => {
                let outer_folder = std::mem::replace(&mut self.session.folder, folder);
                self.script(&script);
                self.session.folder = outer_folder;
            }
            Err(error) => {
                self.report(error.at(call));
                self.allow_for_unseen_script();
            }
        }
    }

    /// A script may write the file that it then sources.
    pub(super) fn note_file(&mut self, argument: &Expr) {
        if let Some(typed) = self.literal(argument) {
            self.named_files.insert(self.locate(typed));
        }
    }

    fn locate(&self, typed: &str) -> PathBuf {
        write::locate(typed, &self.session.folder)
    }

    fn allow_for_unseen_script(&mut self) {
        self.doubts.has_unseen_script = true;
        self.doubts.has_unseen_data = true;
    }
}

/// The same by whatever route the file is reached, so that scripts may source each other.
fn identity(path: &Path, folder: &Path) -> PathBuf {
    folders::canonical(folder).join(path.file_name().unwrap_or_default())
}
