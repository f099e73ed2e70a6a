//! Reports as Markdown, with GitHub's tables.

use super::cells::{self, Column};
use super::document::Markup;
use super::figure::svg;
use super::text::{harmless, one_line, with_code_spans};
use crate::report::figure::Figure;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

/// Fewer backticks would open a code span, not a block.
const SHORTEST_FENCE: usize = 3;

pub struct Markdown;

/// Text that stays text, even for a reader that makes a link of any address that it sees.
pub fn escape(text: &str) -> String {
    escape_markup(text)
        .replace("://", "\\://")
        .replace("www.", "www\\.")
}

pub(super) fn escape_markup(text: &str) -> String {
    let text = one_line(text);
    let marker = block_marker(&text);
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let is_inside_a_word = text[..at].ends_with(char::is_alphanumeric)
            && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric);
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            _ if marker == Some(at) => escaped.extend(['\\', character]),
            '_' if is_inside_a_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Where the sign is that would open a list or rule a line, if the text began a line; or that would
/// give attributes to a code span before it.
fn block_marker(text: &str) -> Option<usize> {
    let start = text.trim_start();
    let after_number = start.trim_start_matches(|it: char| it.is_ascii_digit());
    let word = after_number.split(' ').next().unwrap_or_default();
    let is_marker = if after_number.len() < start.len() {
        word == "." || word == ")"
    } else {
        word == "+" || word.starts_with('{') || word.trim_matches(['-', '=', ':']).is_empty()
    };
    is_marker.then_some(text.len() - after_number.len())
}

fn prose(text: &str) -> String {
    with_code_spans(text.trim_start(), escape, code_span)
}

pub(super) fn code_span(code: &str) -> String {
    let ticks = "`".repeat(longest_backtick_run(code) + 1);
    let gap = if ticks.len() > 1 { " " } else { "" };
    format!("{ticks}{gap}{}{gap}{ticks}", one_line(code))
}

fn longest_backtick_run(code: &str) -> usize {
    let runs = code.split(|character| character != '`');
    runs.map(str::len).max().unwrap_or(0)
}

/// A fence longer than any run of backticks inside.
pub fn fenced(language: &str, code: &str) -> String {
    let fence = "`".repeat(SHORTEST_FENCE.max(longest_backtick_run(code) + 1));
    format!("{fence}{language}\n{}\n{fence}\n", harmless(code))
}

/// For a reader who cannot see it: its title, or else what its parts or panels show.
fn description(figure: &Figure) -> String {
    if !figure.title.is_empty() {
        return figure.title.clone();
    }
    let panels = figure.panels.iter().map(|panel| {
        let axes = [&panel.y.label, &panel.x.label].map(String::as_str);
        match panel.title.as_str() {
            "" if axes.contains(&"") => axes.concat(),
            "" => axes.join(" against "),
            title => title.to_owned(),
        }
    });
    let mut all: Vec<String> = figure.parts.iter().map(description).chain(panels).collect();
    all.retain(|it| !it.is_empty());
    if all.is_empty() {
        "A figure".into()
    } else {
        all.join("; ")
    }
}

fn table_row(columns: &[Column], cell: impl Fn(&Column) -> String) -> String {
    let cells: Vec<String> = columns.iter().map(cell).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn alignment(column: &Column) -> String {
    if column.is_numeric() { "---:" } else { "---" }.to_owned()
}

impl Markup for Markdown {
    fn heading(&self, text: &str) -> String {
        format!("### {}\n", escape(text))
    }

    fn paragraph(&self, text: &str) -> String {
        prose(text) + "\n"
    }

    fn list(&self, items: &[&str]) -> String {
        items
            .iter()
            .map(|item| format!("- {}\n", prose(item)))
            .collect()
    }

    fn code(&self, code: &str) -> String {
        fenced("text", code)
    }

    fn finding(&self, title: &str, _ok: Option<bool>, text: &str) -> String {
        format!("**{}.** {}\n", escape(title), prose(text))
    }

    fn table(&self, columns: Vec<Column>, _rule_above: Option<usize>) -> String {
        let mut text = table_row(&columns, |column| escape(&column.header));
        text += &table_row(&columns, alignment);
        for row in 0..cells::row_count(&columns) {
            text += &table_row(&columns, |column| escape(column.cells[row].trim()));
        }
        text
    }

    fn figure(&self, figure: &Figure) -> String {
        let title = escape(&description(figure));
        let image = STANDARD.encode(svg::render(figure));
        format!("![{title}](data:image/svg+xml;base64,{image})\n")
    }
}
