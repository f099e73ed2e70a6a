use super::cells::Column;
use super::document::Markup;
use super::{harmless, one_line, with_code_spans};
use crate::report::figure::Figure;
use base64::Engine;
use base64::engine::general_purpose::STANDARD;

pub struct Markdown;

pub fn escape(text: &str) -> String {
    let text = one_line(text);
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let is_inside_a_word = text[..at].ends_with(char::is_alphanumeric)
            && text[at + character.len_utf8()..].starts_with(char::is_alphanumeric);
        match character {
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '&' => escaped.push_str("&amp;"),
            '_' if is_inside_a_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' | '#' => {
                escaped.extend(['\\', character])
            }
            _ => escaped.push(character),
        }
    }
    escaped
}

fn prose(text: &str) -> String {
    with_code_spans(text, escape, |code| format!("`{}`", one_line(code)))
}

/// A fence longer than any run of backticks inside.
pub fn fenced(language: &str, code: &str) -> String {
    let longest = code
        .split(|character| character != '`')
        .map(str::len)
        .max()
        .unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{}\n{fence}\n", harmless(code))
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

    fn finding(&self, title: &str, _: Option<bool>, text: &str) -> String {
        format!("**{}.** {}\n", escape(title), prose(text))
    }

    fn table(&self, columns: Vec<Column>, _: Option<usize>) -> String {
        let line = |cell: &dyn Fn(&Column) -> String| {
            format!(
                "| {} |\n",
                columns.iter().map(cell).collect::<Vec<_>>().join(" | ")
            )
        };
        let mut text = line(&|column| escape(&column.header))
            + &line(&|column| if column.is_numeric() { "---:" } else { "---" }.into());
        text.extend(
            (0..columns.first().map_or(0, |column| column.cells.len()))
                .map(|row| line(&|column| escape(column.cells[row].trim()))),
        );
        text
    }

    fn figure(&self, figure: &Figure) -> String {
        format!(
            "![{}](data:image/svg+xml;base64,{})\n",
            escape(&figure.title),
            STANDARD.encode(super::figure::svg::render(figure))
        )
    }
}
