use super::cells::Column;
use super::document::Markup;
use super::{harmless, with_code_spans};
use crate::report::figure::Figure;

pub struct Html;

/// Safe in HTML and SVG, as content and in attributes.
pub fn escape(text: &str) -> String {
    harmless(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

fn prose(text: &str) -> String {
    with_code_spans(text, escape, |code| {
        format!("<code>{}</code>", escape(code))
    })
}

/// A page that needs no other file, and whose policy lets nothing run or be fetched.
pub fn page(title: &str, body: &str) -> String {
    format!(
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n<meta name=\"viewport\" \
         content=\"width=device-width, initial-scale=1\">\n<meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'; img-src \
         data:\">\n<title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<main>\n{body}</main>\n</body>\n</html>\n",
        escape(title),
        include_str!("page.css")
    )
}

impl Markup for Html {
    fn heading(&self, text: &str) -> String {
        format!("<p class=\"title\">{}</p>", escape(text))
    }

    fn paragraph(&self, text: &str) -> String {
        format!("<p>{}</p>", prose(text))
    }

    fn list(&self, items: &[&str]) -> String {
        format!(
            "<ul>{}</ul>",
            items
                .iter()
                .map(|item| format!("<li>{}</li>", prose(item)))
                .collect::<String>()
        )
    }

    fn code(&self, code: &str) -> String {
        format!("<pre>{}</pre>", escape(code))
    }

    fn finding(&self, title: &str, ok: Option<bool>, text: &str) -> String {
        let class = ok.map_or("unknown", |ok| if ok { "passed" } else { "failed" });
        format!(
            "<p class=\"finding {class}\"><strong>{}.</strong> {}</p>",
            escape(title),
            prose(text)
        )
    }

    fn table(&self, mut columns: Vec<Column>, rule_above: Option<usize>) -> String {
        let has_header = columns.iter().any(|column| !column.header.is_empty());
        // A figure space is as wide as a digit.
        columns
            .iter_mut()
            .filter(|_| has_header)
            .for_each(|column| column.align_points("\u{2007}"));
        let cell = |tag: &str, column: &Column, text: &str| {
            format!(
                "<{tag}{}>{}</{tag}>",
                if column.is_numeric() {
                    " class=\"n\""
                } else {
                    ""
                },
                escape(text)
            )
        };
        let mut html = format!(
            "<div class=\"scroll\"><table{}>\n",
            if has_header { "" } else { " class=\"facts\"" }
        );
        if has_header {
            html += &format!(
                "<thead><tr>{}</tr></thead>\n",
                columns
                    .iter()
                    .map(|column| cell("th", column, &column.header))
                    .collect::<String>()
            );
        }
        for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
            let cells: String = columns
                .iter()
                .map(|column| cell("td", column, &column.cells[row]))
                .collect();
            html += &format!(
                "<tr{}>{cells}</tr>\n",
                if rule_above == Some(row) {
                    " class=\"ruled\""
                } else {
                    ""
                }
            );
        }
        html + "</table></div>"
    }

    fn figure(&self, figure: &Figure) -> String {
        format!("<figure>{}</figure>", super::figure::svg::render(figure))
    }
}
