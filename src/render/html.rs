//! Reports as HTML, and the page around them.

pub use super::text::escape_xml as escape;

use super::cells::Column;
use super::document::Markup;
use super::figure::svg;
use super::html_table;
use super::text::with_code_spans;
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

    fn table(&self, columns: Vec<Column>, rule_above: Option<usize>) -> String {
        html_table::render(columns, rule_above)
    }

    fn figure(&self, figure: &Figure) -> String {
        format!("<figure>{}</figure>", svg::render(figure))
    }
}
