//! Reports as HTML, and the page around them.

pub use super::text::escape_xml as escape;

use super::cells::{self, Column};
use super::document::Markup;
use super::figure::svg;
use super::text::{FIGURE_SPACE, with_code_spans};
use crate::report::figure::Figure;

pub struct Html;

/// A page that needs no other file, and whose policy lets nothing run or be fetched.
pub fn page(title: &str, body: &str) -> String {
    const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
    const STYLE: &str = include_str!("page.css");
    let title = escape(title);
    format!(
        "<!DOCTYPE html>\n\
         <html lang=\"en\">\n\
         <head>\n\
         <meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
         <title>{title}</title>\n\
         <style>\n{STYLE}</style>\n\
         </head>\n\
         <body>\n\
         <main>\n{body}</main>\n\
         </body>\n\
         </html>\n"
    )
}

fn prose(text: &str) -> String {
    with_code_spans(text, escape, code_span)
}

fn code_span(code: &str) -> String {
    format!("<code>{}</code>", escape(code))
}

/// A `class` attribute, or nothing.
fn class_if(applies: bool, name: &str) -> String {
    if applies {
        format!(" class=\"{name}\"")
    } else {
        String::new()
    }
}

fn table_cell(tag: &str, column: &Column, text: &str) -> String {
    let name = if column.is_centred() {
        "n centred"
    } else {
        "n"
    };
    let class = class_if(column.is_numeric(), name);
    format!("<{tag}{class}>{}</{tag}>", escape(text))
}

impl Markup for Html {
    fn heading(&self, text: &str) -> String {
        format!("<p class=\"title\">{}</p>", escape(text))
    }

    fn paragraph(&self, text: &str) -> String {
        format!("<p>{}</p>", prose(text))
    }

    fn list(&self, items: &[&str]) -> String {
        let items: String = items
            .iter()
            .map(|item| format!("<li>{}</li>", prose(item)))
            .collect();
        format!("<ul>{items}</ul>")
    }

    fn code(&self, code: &str) -> String {
        format!("<pre>{}</pre>", escape(code))
    }

    fn finding(&self, title: &str, ok: Option<bool>, text: &str) -> String {
        let class = match ok {
            Some(true) => "passed",
            Some(false) => "failed",
            None => "unknown",
        };
        let title = escape(title);
        let text = prose(text);
        format!("<p class=\"finding {class}\"><strong>{title}.</strong> {text}</p>")
    }

    fn table(&self, mut columns: Vec<Column>, rule_above: Option<usize>) -> String {
        let has_header = cells::has_header(&columns);
        let class = class_if(!has_header, "facts");
        let mut html = format!("<div class=\"scroll\"><table{class}>\n");
        if has_header {
            for column in &mut columns {
                column.align_points(FIGURE_SPACE);
            }
            let headers: String = columns
                .iter()
                .map(|column| table_cell("th", column, &column.header))
                .collect();
            html += &format!("<thead><tr>{headers}</tr></thead>\n");
        }
        for row in 0..cells::row_count(&columns) {
            let class = class_if(rule_above == Some(row), "ruled");
            let cells: String = columns
                .iter()
                .map(|column| table_cell("td", column, &column.cells[row]))
                .collect();
            html += &format!("<tr{class}>{cells}</tr>\n");
        }
        html + "</table></div>"
    }

    fn figure(&self, figure: &Figure) -> String {
        format!("<figure>{}</figure>", svg::render(figure))
    }
}
