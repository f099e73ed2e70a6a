//! The files and downloads that a confined process may read.
//!
//! A path is looked up as text. The system is never asked about one that a hand-in typed, since even
//! asking can follow a link, reach a server, or tell whether a file exists.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Grant {
    /// By the absolute path that names each.
    files: BTreeMap<PathBuf, GrantedFile>,
    /// By address: the host that answered, and the bytes in base 64.
    downloads: BTreeMap<String, (String, String)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct GrantedFile {
    /// With links followed.
    target: PathBuf,
    purpose: Purpose,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Purpose {
    /// For `load`.
    Data,
    /// Any other, such as a script for `source`.
    Other,
}

pub struct Download {
    pub bytes: Vec<u8>,
    /// The one that answered, after any redirects.
    pub host: String,
}

impl Grant {
    /// Does nothing unless it is a plain file: a pipe could be read only once.
    pub fn add_file(&mut self, path: &Path, purpose: Purpose) {
        if let Ok(target) = path.canonicalize()
            && target.is_file()
        {
            let file = GrantedFile { target, purpose };
            self.files.insert(normalised(path), file);
        }
    }

    pub(super) fn add_download(&mut self, url: &str, download: &Download) {
        let copy = (
            download.host.clone(),
            BASE64_STANDARD.encode(&download.bytes),
        );
        self.downloads.insert(url.to_owned(), copy);
    }

    pub fn extend(&mut self, other: Self) {
        self.files.extend(other.files);
        self.downloads.extend(other.downloads);
    }

    pub fn only_data(mut self) -> Self {
        self.files.retain(|_, file| file.purpose == Purpose::Data);
        self
    }

    /// Where the files are, with links followed.
    pub fn targets(&self) -> BTreeSet<PathBuf> {
        let files = self.files.values();
        files.map(|file| file.target.clone()).collect()
    }

    pub fn withhold(&mut self, targets: &BTreeSet<PathBuf>) {
        self.files.retain(|_, file| !targets.contains(&file.target));
    }

    /// The file at this path, or else the only one of its name: a student's path leads to their
    /// own copy of the data.
    pub(in crate::table) fn find(&self, path: &Path) -> Option<&Path> {
        if let Some(file) = self.files.get(&normalised(path)) {
            return Some(&file.target);
        }
        let name = last_name(path);
        let namesakes = self.files.iter().filter(|(own, _)| last_name(own) == name);
        let mut targets = namesakes.map(|(_, file)| file.target.as_path());
        let first = targets.next()?;
        targets.all(|other| other == first).then_some(first)
    }

    /// The files at any depth in a folder, by their paths from it.
    pub(in crate::table) fn files_under(&self, folder: &Path) -> impl Iterator<Item = &Path> {
        let folder = normalised(folder);
        let onwards = self.files.range(folder.clone()..);
        let inside = onwards.map_while(move |(path, _)| path.strip_prefix(&folder).ok());
        inside.filter(|path| !path.as_os_str().is_empty())
    }

    pub(super) fn download(&self, url: &str) -> Option<Download> {
        let (host, encoded) = self.downloads.get(url)?;
        Some(Download {
            bytes: BASE64_STANDARD.decode(encoded).ok()?,
            host: host.clone(),
        })
    }
}

/// Absolute, and without `.` and `..`.
fn normalised(path: &Path) -> PathBuf {
    let absolute = std::path::absolute(Path::new(".").join(path)).unwrap_or_default();
    let mut plain = PathBuf::new();
    for component in absolute.components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}

/// In lower case, and by the separators of any system.
fn last_name(path: &Path) -> String {
    let text = path.to_string_lossy();
    let name = text.rsplit(['/', '\\']).next();
    name.unwrap_or_default().to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn grant_of(paths: &[&str]) -> Grant {
        let mut grant = Grant::default();
        for path in paths {
            let file = GrantedFile {
                target: path.into(),
                purpose: Purpose::Data,
            };
            grant.files.insert(normalised(Path::new(path)), file);
        }
        grant
    }

    #[test]
    fn a_file_is_found_by_its_path_or_by_a_name_that_no_other_has() {
        let grant = grant_of(&["a/x.csv", "a/y.csv", "b/y.csv"]);
        let find = |path| grant.find(Path::new(path)).and_then(Path::to_str);
        assert_eq!(find("./a/../b/y.csv"), Some("b/y.csv"));
        assert_eq!(find(r"C:\Users\ann\X.csv"), Some("a/x.csv"));
        assert_eq!(find("y.csv"), None);
        assert_eq!(find("a/z.csv"), None);
        assert_eq!(find("a"), None);
    }

    #[test]
    fn a_folder_holds_only_what_is_granted_under_it() {
        let grant = grant_of(&["a/b/y.csv", "a/x.csv", "a.csv", "ab/z.csv"]);
        let found: Vec<&Path> = grant.files_under(Path::new("a/")).collect();
        assert_eq!(found, [Path::new("b/y.csv"), Path::new("x.csv")]);
        assert_eq!(grant.files_under(Path::new("a.csv")).count(), 0);
    }
}
