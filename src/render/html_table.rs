//! Tables as HTML, made to fit a sheet of paper: first by smaller type, and then in parts.

use super::cells::{self, Column};
use super::text::{FIGURE_SPACE, escape_xml};
use unicode_width::UnicodeWidthStr;

/// The digits that fit across A4 in the page's usual type for tables, and in its small type.
const USUAL_WIDTH: usize = 94;
const SMALL_WIDTH: usize = 118;
/// Between two columns, in digits.
const GAP: usize = 3;
/// Longer text is wrapped, to about this width.
const WIDEST_CELL: usize = 24;
/// A longer table may run on to the next sheet, and not leave most of one empty.
const MOST_UNBROKEN_ROWS: usize = 20;

pub fn render(mut columns: Vec<Column>, rule_above: Option<usize>) -> String {
    let has_header = cells::has_header(&columns);
    if has_header {
        for column in &mut columns {
            column.align_points(FIGURE_SPACE);
        }
    }
    let classes = [
        ("facts", !has_header),
        (
            "small",
            columns.iter().map(width).sum::<usize>() > USUAL_WIDTH,
        ),
        ("long", cells::row_count(&columns) > MOST_UNBROKEN_ROWS),
    ];
    let parts = if has_header {
        parts(&columns)
    } else {
        vec![columns.iter().collect()]
    };
    let mut html = String::new();
    for (index, part) in parts.iter().enumerate() {
        html += &format!("<div class=\"scroll\"><table{}>\n", class(&classes));
        if index > 0 {
            html += "<caption>The same rows, continued</caption>\n";
        }
        if has_header {
            let headers: String = part.iter().map(|it| cell("th", it, &it.header)).collect();
            html += &format!("<thead><tr>{headers}</tr></thead>\n");
        }
        for row in 0..cells::row_count(&columns) {
            let class = class(&[("ruled", rule_above == Some(row))]);
            let cells = part.iter().map(|it| cell("td", it, &it.cells[row]));
            html += &format!("<tr{class}>{}</tr>\n", cells.collect::<String>());
        }
        html += "</table></div>";
    }
    html
}

fn width(column: &Column) -> usize {
    let widest_cell = column.cells.iter().map(|it| it.width()).max().unwrap_or(0);
    // Bold letters are about an eighth wider than digits.
    let header = column.header.width() * 9 / 8;
    widest_cell.max(header).min(WIDEST_CELL) + GAP
}

/// Each part starts with the first column, by which its rows are known.
fn parts(columns: &[Column]) -> Vec<Vec<&Column>> {
    let Some((first, others)) = columns.split_first() else {
        return Vec::new();
    };
    let first_width = width(first);
    let mut parts = Vec::new();
    let (mut part, mut used) = (vec![first], first_width);
    for column in others {
        if used + width(column) > SMALL_WIDTH {
            parts.push(std::mem::replace(&mut part, vec![first]));
            used = first_width;
        }
        part.push(column);
        used += width(column);
    }
    parts.push(part);
    parts
}

fn cell(tag: &str, column: &Column, text: &str) -> String {
    let is_numeric = column.is_numeric();
    let class = class(&[
        ("n", is_numeric),
        ("centred", is_numeric && column.is_centred()),
        ("wrapped", text.width() > WIDEST_CELL),
    ]);
    format!("<{tag}{class}>{}</{tag}>", escape_xml(text))
}

/// A `class` attribute of the names that apply, or nothing.
fn class(names: &[(&str, bool)]) -> String {
    let applying = names.iter().filter(|(_, applies)| *applies);
    let names: Vec<&str> = applying.map(|(name, _)| *name).collect();
    if names.is_empty() {
        return String::new();
    }
    format!(" class=\"{}\"", names.join(" "))
}
