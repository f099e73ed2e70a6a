//! Results as HTML inside another program's page, such as a notebook's.
//!
//! The few styles are inline. They cannot leak, and they outlast the sanitiser, which takes a style
//! sheet out of a notebook that is not trusted. Ink and paper are left to the host's theme.

use super::abridged::Abridged;
use super::cells::{self, Column};
use super::digits::Digits;
use super::document::{self, Extent, Markup};
use super::html::{Html, escape};
use super::text::FIGURE_SPACE;
use crate::report::figure::Figure;
use crate::report::{Block, Data, Report};
use crate::words::grouped;
use unicode_width::UnicodeWidthStr;

/// Nobody scrolls further sideways.
const MOST_COLUMNS: usize = 100;
/// Longer text may be wrapped.
const WIDEST_UNBROKEN: usize = 32;
/// Legible on white and on black.
const GREY: &str = "#808080";

/// Long tables are abridged and advice is kept, as at the prompt.
pub fn result(report: &Report, digits: Digits) -> String {
    let is_data = |block: &Block| matches!(block, Block::Data(_));
    let mut html = String::new();
    for run in report.blocks.chunk_by(|a, b| !is_data(a) && !is_data(b)) {
        if let [Block::Data(data)] = run {
            html += &abridged(data, digits);
        } else {
            let blocks = run.iter().map(advice_as_note).collect();
            html += &document::render(&Inline, &Report { blocks }, digits, Extent::Page);
        }
    }
    // The classes keep MathJax from taking what lies between two prices for mathematics.
    format!("<div class=\"tex2jax_ignore mathjax_ignore\">{html}</div>")
}

fn advice_as_note(block: &Block) -> Block {
    match block {
        Block::Advice(text) => Block::Note(text.clone()),
        other => other.clone(),
    }
}

fn abridged(data: &Data, digits: Digits) -> String {
    let Abridged { mut grid, note } = Abridged::of(&data.table, data.most_rows);
    let mut notes = Vec::from_iter(note);
    if data.table.width() > MOST_COLUMNS {
        grid.headers.truncate(MOST_COLUMNS);
        let width = grouped(data.table.width());
        notes.push(format!("{MOST_COLUMNS} of {width} columns shown."));
    }
    if data.table.height() == 0 {
        notes.push("No rows.".to_owned());
    }
    let mut html = Inline.table(cells::columns(&grid, digits), None);
    if !notes.is_empty() {
        html += &format!("<p style=\"color:{GREY}\">{}</p>", notes.join(" "));
    }
    html
}

struct Inline;

impl Markup for Inline {
    fn heading(&self, text: &str) -> String {
        let text = escape(text);
        format!("<p style=\"margin:0.6em 0 0.3em\"><strong>{text}</strong></p>")
    }

    fn paragraph(&self, text: &str) -> String {
        Html.paragraph(text)
    }

    fn list(&self, items: &[&str]) -> String {
        Html.list(items)
    }

    fn code(&self, code: &str) -> String {
        let code = escape(code);
        format!("<pre style=\"margin:0.5em 0;white-space:pre-wrap\">{code}</pre>")
    }

    fn finding(&self, title: &str, ok: Option<bool>, text: &str) -> String {
        let (mark, colour) = match ok {
            Some(true) => ("✓", "#009e73"),
            Some(false) => ("✗", "#d55e00"),
            None => ("?", "#e69f00"),
        };
        let finding = Html.finding(&format!("{mark} {title}"), ok, text);
        format!(
            "<div style=\"border-left:3px solid {colour};padding-left:0.7em;margin:0.6em 0\">\
             {finding}</div>"
        )
    }

    fn table(&self, mut columns: Vec<Column>, rule_above: Option<usize>) -> String {
        let mut html =
            String::from("<div style=\"overflow-x:auto\"><table style=\"margin-left:0\">");
        if cells::has_header(&columns) {
            for column in &mut columns {
                column.align_points(FIGURE_SPACE);
            }
            let headers = columns.iter().map(|it| cell("th", it, &it.header));
            html += &format!("<thead><tr>{}</tr></thead>", headers.collect::<String>());
        }
        html += "<tbody>\n";
        for row in 0..cells::row_count(&columns) {
            if rule_above == Some(row) {
                html += &format!("<tr style=\"border-top:1px solid {GREY}\">");
            } else {
                html += "<tr>";
            }
            html.extend(columns.iter().map(|it| cell("td", it, &it.cells[row])));
            html += "</tr>\n";
        }
        html + "</tbody></table></div>"
    }

    fn figure(&self, figure: &Figure) -> String {
        Html.figure(figure)
    }
}

fn cell(tag: &str, column: &Column, text: &str) -> String {
    // Where points are aligned, a header at the right edge would stand apart from short numbers.
    let is_centred = column.is_centred() || tag == "th";
    let mut style = String::from(match (column.is_numeric(), is_centred) {
        (true, true) => "text-align:center",
        (true, false) => "text-align:right",
        (false, _) => "text-align:left",
    });
    if column.is_numeric() {
        style += ";padding-left:1.4em";
    }
    if column.is_numeric() && tag == "td" {
        style += ";font-family:monospace";
    }
    if column.is_numeric() && column.header.is_empty() {
        // Keeps a fact's value away from the next one's label.
        style += ";padding-right:2em";
    }
    if text.width() <= WIDEST_UNBROKEN {
        style += ";white-space:pre";
    } else {
        style += ";min-width:16em";
    }
    format!("<{tag} style=\"{style}\">{}</{tag}>", escape(text))
}
