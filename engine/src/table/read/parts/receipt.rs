//! What the receipt says of many files, in a few lines.

use super::listing::Listing;
use super::part::Part;
use crate::words::{counted, listed};
use foldhash::{HashMap, HashSet};
use std::path::Path;

/// More would bury the rest of the receipt.
const MOST_NOTES: usize = 12;

/// Which files were read, and what was not.
pub fn listing_notes(listing: &Listing, files: &[&Path]) -> Vec<String> {
    let mut notes = vec![format!("{}: {}", counted(files.len(), "file"), span(files))];
    let read = HashSet::from_iter(files.iter().copied());
    let mut unread = Vec::from_iter(&listing.passed_over);
    unread.extend(
        listing
            .files
            .iter()
            .filter(|it| !read.contains(it.as_path())),
    );
    if !unread.is_empty() {
        let names = listed(unread.iter().map(|path| path.display()));
        notes.push(format!("passed over {names}"));
    }
    notes
}

fn span(files: &[&Path]) -> String {
    match files {
        [first, _, .., last] => format!("{} to {}", first.display(), last.display()),
        _ => listed(files.iter().map(|file| file.display())),
    }
}

/// The files' own notes, each given once.
pub fn notes_of_files(parts: &[Part]) -> Vec<String> {
    let mut in_order = Vec::new();
    let mut files_of: HashMap<&String, Vec<&Path>> = HashMap::default();
    for part in parts {
        for note in &part.notes {
            let files = files_of.entry(note).or_default();
            if files.is_empty() {
                in_order.push(note);
            }
            files.push(part.file);
        }
    }
    let mut notes = Vec::new();
    for note in in_order.iter().take(MOST_NOTES) {
        let first = files_of[note][0].display();
        notes.push(match files_of[note].len() {
            count if count == parts.len() => note.to_string(),
            1 => format!("{first}: {note}"),
            count => format!("{first} and {}: {note}", counted(count - 1, "more file")),
        });
    }
    if let Some(next) = in_order.get(MOST_NOTES) {
        let count = counted(in_order.len() - MOST_NOTES, "more note");
        let file = files_of[next][0].display();
        notes.push(format!("{count}, first on {file}; load it alone to see"));
    }
    notes
}
