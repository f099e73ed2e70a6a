//! What a terminal or a shell does for a program on Unix, and must be asked for on Windows.

use std::path::{Path, PathBuf};

/// The files that a pattern matches, since the shells of Windows pass it on as typed.
pub fn expand(typed: &Path) -> Vec<PathBuf> {
    let pattern = typed.to_str().filter(|_| !typed.exists());
    let matches = pattern.and_then(|pattern| glob::glob(pattern).ok());
    let files: Vec<PathBuf> = matches.into_iter().flatten().flatten().collect();
    if files.is_empty() {
        return vec![typed.to_owned()];
    }
    files
}

/// A console prints the codes for colour and movement as text until it is asked to obey them.
#[cfg(windows)]
pub fn obeys_escapes() -> bool {
    static OBEYS: std::sync::OnceLock<bool> = std::sync::OnceLock::new();
    *OBEYS.get_or_init(|| anstyle_query::windows::enable_ansi_colors() == Some(true))
}

#[cfg(not(windows))]
pub fn obeys_escapes() -> bool {
    true
}
