//! What the receipt says of many files, in a few lines.

use super::listing::Listing;
use super::part::Part;
use crate::words::{counted, listed};
use foldhash::{HashMap, HashSet};
use std::path::Path;

/// More would bury the rest of the receipt.
const MOST_NOTES: usize = 12;

/// Which files were read, and what was not.
pub fn listing_notes(listing: &Listing, parts: &[Part]) -> Vec<String> {
    let files = counted(parts.len(), "file");
    let mut notes = vec![match parts {
        [first, _, .., last] => {
            format!(
                "{files}, from {} to {}",
                first.file.display(),
                last.file.display()
            )
        }
        _ => format!(
            "{files}: {}",
            listed(parts.iter().map(|part| part.file.display()))
        ),
    }];
    let read: HashSet<&Path> = parts.iter().map(|part| part.file).collect();
    let empty = Vec::from_iter(
        listing
            .files
            .iter()
            .filter(|file| !read.contains(file.as_path())),
    );
    let folders = Vec::from_iter(&listing.passed_over);
    for (noun, paths) in [("empty file", empty), ("folder", folders)] {
        if !paths.is_empty() {
            let names = listed(paths.iter().map(|path| path.display()));
            notes.push(format!(
                "passed over {}: {names}",
                counted(paths.len(), noun)
            ));
        }
    }
    notes
}

/// Notes that differ in nothing but their counts, their lines and what they quote.
struct Similar<'a> {
    note: &'a str,
    first_file: &'a Path,
    files: usize,
    are_equal: bool,
}

/// The files' own notes, with one line for those that are similar.
pub fn summed_up(parts: &[Part]) -> Vec<String> {
    let mut positions = HashMap::default();
    let mut groups: Vec<Similar> = Vec::new();
    for part in parts {
        for note in &part.notes {
            let position = *positions.entry(wording(note)).or_insert(groups.len());
            match groups.get_mut(position) {
                Some(group) => {
                    group.files += 1;
                    group.are_equal &= group.note == note;
                }
                None => groups.push(Similar {
                    note,
                    first_file: part.file,
                    files: 1,
                    are_equal: true,
                }),
            }
        }
    }
    let rest = groups.split_off(groups.len().min(MOST_NOTES));
    let mut notes: Vec<String> = groups.iter().map(|group| group.line(parts.len())).collect();
    if let Some(next) = rest.first() {
        let count = counted(rest.len(), "more note");
        notes.push(format!(
            "{count}, first on {}; load it alone to see",
            next.first_file.display()
        ));
    }
    notes
}

fn wording(note: &str) -> String {
    let unquoted = note.split('"').step_by(2).flat_map(str::split_whitespace);
    let words = unquoted.filter(|word| !word.starts_with(|first: char| first.is_ascii_digit()));
    Vec::from_iter(words).join(" ")
}

impl Similar<'_> {
    fn line(&self, all_files: usize) -> String {
        let first = self.first_file.display();
        match self.files - 1 {
            _ if self.are_equal && self.files == all_files => self.note.to_owned(),
            0 => format!("{first}: {}", self.note),
            others => format!(
                "{first}, and likewise {}: {}",
                counted(others, "more file"),
                self.note
            ),
        }
    }
}
