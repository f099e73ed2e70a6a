//! R Markdown's header: a title, an author and a date between two lines of `---`.

use super::draft::Draft;
use crate::error::Result;
use std::ops::Range;

const FENCE: &str = "---\n";
/// Each with the Markdown that goes before its value.
const FIELDS: [(&str, &str); 4] = [
    ("title", "# "),
    ("subtitle", ""),
    ("author", ""),
    ("date", ""),
];

#[derive(Default)]
pub struct Header {
    /// The Markdown that opens each, and where its value is in the draft.
    pub fields: Vec<(&'static str, Range<usize>)>,
    /// Where the rest of the draft starts.
    pub end: usize,
}

/// It is empty if the draft starts with none.
pub fn header_of(draft: &Draft) -> Result<Header> {
    let Some(body) = fenced_fields(&draft.text).filter(|_| draft.cell().is_none()) else {
        return Ok(Header::default());
    };
    let mut fields = Vec::new();
    let mut start = FENCE.len();
    for line in body.split('\n') {
        let end = start + line.len();
        let (name, value) = line.split_once(':').unwrap_or((line, ""));
        if let Some(&(_, opening)) = FIELDS.iter().find(|(known, _)| *known == name) {
            let within = unquoted(value);
            let from = end - value.len();
            fields.push((opening, from + within.start..from + within.end));
        } else if !line.trim().is_empty() {
            let error = error!("a header holds only title, subtitle, author and date, a line each";
                "take this line out; the name after -o chooses the page's format");
            return Err(error.at(&draft.place(start..end)));
        }
        start = end + "\n".len();
    }
    let end = start + FENCE.len();
    Ok(Header { fields, end })
}

/// A rule with a sentence under it is no header: that starts with a name in small letters.
fn fenced_fields(text: &str) -> Option<&str> {
    let (body, _) = text.strip_prefix(FENCE)?.split_once("\n---\n")?;
    let (name, _) = body.split_once(':')?;
    let is_name = name.chars().all(|it| it.is_ascii_lowercase() || it == '_');
    is_name.then_some(body)
}

fn unquoted(value: &str) -> Range<usize> {
    let start = value.len() - value.trim_start().len();
    let text = value.trim();
    let is_in = |quote: char| text.len() > 1 && text.starts_with(quote) && text.ends_with(quote);
    let quotes = usize::from(is_in('"') || is_in('\''));
    start + quotes..start + text.len() - quotes
}
