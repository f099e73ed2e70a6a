//! The ways in which people and programs write a table.

use super::tables::{Column, Value};
use flate2::Compression;
use flate2::write::GzEncoder;
use proptest::prelude::{Strategy, any};
use proptest::sample::select;
use serde_json::Value as Json;
use std::io::Write;

#[derive(Clone, Debug)]
pub struct Way {
    notation: Notation,
    dialect: Dialect,
    trimmings: Trimmings,
    packing: Packing,
}

/// How a value is spelt.
#[derive(Clone, Debug)]
struct Notation {
    decimal: &'static str,
    thousands: &'static str,
    date: &'static str,
    missing: &'static str,
}

#[derive(Clone, Debug)]
struct Dialect {
    separator: &'static str,
    quotes_all: bool,
    escaped_quote: &'static str,
    line_end: &'static str,
}

/// What stands around the table.
#[derive(Clone, Debug)]
struct Trimmings {
    title: &'static [&'static [&'static str]],
    footer: &'static [&'static [&'static str]],
    has_row_numbers: bool,
    /// Short lines get empty cells, as in a spreadsheet's export.
    is_padded: bool,
    empty_line_before: usize,
}

#[derive(Clone, Copy, Debug)]
enum Packing {
    Utf8,
    MarkedUtf8,
    Utf16,
    Gzip,
}

const MARKS: [(&str, &str); 5] = [(".", ""), (".", ""), (".", ","), (",", ""), (",", ".")];
const DATE_FORMATS: [&str; 6] = [
    "%Y-%m-%d",
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%b-%Y",
    "%B %-d, %Y",
];
const TITLES: [&[&[&str]]; 4] = [
    &[],
    &[],
    &[&["Made-up figures"], &[]],
    &[&["Origin", "Made up"], &["Updated", "2024-05-06"], &[]],
];
const FOOTERS: [&[&[&str]]; 3] = [&[], &[], &[&[], &["Source: made up"]]];

pub fn any_way() -> impl Strategy<Value = Way> {
    let packings = [
        Packing::Utf8,
        Packing::MarkedUtf8,
        Packing::Utf16,
        Packing::Gzip,
    ];
    let parts = (
        any_notation(),
        any_dialect(),
        any_trimmings(),
        select(packings.to_vec()),
    );
    parts.prop_map(|(notation, dialect, trimmings, packing)| Way {
        notation,
        dialect,
        trimmings,
        packing,
    })
}

fn any_notation() -> impl Strategy<Value = Notation> {
    let missing = select(&["", "NA", "..", "n/a"][..]);
    let parts = (select(&MARKS[..]), select(&DATE_FORMATS[..]), missing);
    parts.prop_map(|((decimal, thousands), date, missing)| Notation {
        decimal,
        thousands,
        date,
        missing,
    })
}

fn any_dialect() -> impl Strategy<Value = Dialect> {
    let parts = (
        select(&[",", ";", "\t", "|", ", "][..]),
        any::<bool>(),
        select(&["\"\"", "\\\""][..]),
        select(&["\n", "\r\n", "\r"][..]),
    );
    parts.prop_map(|(separator, quotes_all, escaped_quote, line_end)| Dialect {
        separator,
        quotes_all,
        escaped_quote,
        line_end,
    })
}

fn any_trimmings() -> impl Strategy<Value = Trimmings> {
    let parts = (
        select(&TITLES[..]),
        select(&FOOTERS[..]),
        any::<[bool; 2]>(),
        0..60_usize,
    );
    parts.prop_map(
        |(title, footer, [has_row_numbers, is_padded], empty_line_before)| Trimmings {
            title,
            footer,
            has_row_numbers,
            is_padded,
            empty_line_before,
        },
    )
}

impl Way {
    pub fn write(&self, table: &[Column]) -> Vec<u8> {
        let text = self.text(table);
        let marked = format!("\u{feff}{text}");
        match self.packing {
            Packing::Utf8 => text.into_bytes(),
            Packing::MarkedUtf8 => marked.into_bytes(),
            Packing::Utf16 => marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Packing::Gzip => {
                let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
                encoder.write_all(text.as_bytes()).unwrap();
                encoder.finish().unwrap()
            }
        }
    }

    pub fn text(&self, table: &[Column]) -> String {
        let mut rows = vec![table.iter().map(|it| it.name.to_owned()).collect()];
        for row in 0..table[0].cells.len() {
            rows.push(table.iter().map(|it| self.notation.cell(it, row)).collect());
        }
        let lines = self.trimmings.around(rows);
        lines.iter().map(|cells| self.dialect.line(cells)).collect()
    }

    /// Whether the cells are the column's, as text.
    pub fn is_as_written(&self, column: &Column, cells: &Json) -> bool {
        let cells = cells.as_array().unwrap();
        let is_same = |(row, cell): (usize, &Json)| {
            (cell.is_null() && column.cells[row].is_none())
                || *cell == self.notation.cell(column, row)
        };
        cells.len() == column.cells.len() && cells.iter().enumerate().all(is_same)
    }
}

impl Notation {
    fn cell(&self, column: &Column, row: usize) -> String {
        let is_text = matches!(column.cells[0], Some(Value::Text(_)));
        match &column.cells[row] {
            None if is_text && self.missing != "NA" => String::new(),
            None => self.missing.to_owned(),
            Some(Value::Whole(whole)) => whole.to_string(),
            Some(Value::Thousandths(count)) => self.decimal(*count),
            Some(Value::Text(text)) => text.clone(),
            Some(Value::Truth(truth)) => truth.to_string().to_uppercase(),
            Some(Value::Date(date)) => date.format(self.date).to_string(),
            Some(Value::Moment(moment)) => moment.to_string(),
        }
    }

    fn decimal(&self, thousandths: i64) -> String {
        let mut whole = (thousandths.abs() / 1000).to_string();
        if whole.len() > 3 {
            whole.insert_str(whole.len() - 3, self.thousands);
        }
        let sign = if thousandths < 0 { "-" } else { "" };
        format!(
            "{sign}{whole}{}{:03}",
            self.decimal,
            thousandths.abs() % 1000
        )
    }
}

impl Dialect {
    fn line(&self, cells: &[String]) -> String {
        let cells: Vec<String> = cells.iter().map(|cell| self.quoted(cell)).collect();
        cells.join(self.separator) + self.line_end
    }

    fn quoted(&self, cell: &str) -> String {
        let needs_quotes = cell.contains(['"', '\n']) || cell.contains(&self.separator[..1]);
        if needs_quotes || self.quotes_all {
            return format!("\"{}\"", cell.replace('"', self.escaped_quote));
        }
        cell.to_owned()
    }
}

impl Trimmings {
    fn around(&self, mut rows: Vec<Vec<String>>) -> Vec<Vec<String>> {
        if self.has_row_numbers {
            for (number, row) in rows.iter_mut().enumerate() {
                row.insert(0, number.to_string());
            }
            rows[0][0].clear();
        }
        let width = rows[0].len();
        if self.empty_line_before < rows.len() {
            rows.insert(self.empty_line_before, Vec::new());
        }
        let mut lines = [owned(self.title), rows, owned(self.footer)].concat();
        if self.is_padded {
            for line in &mut lines {
                line.resize(width, String::new());
            }
        }
        lines
    }
}

fn owned(lines: &[&[&str]]) -> Vec<Vec<String>> {
    let owned_line = |line: &&[&str]| line.iter().map(|&cell| cell.to_owned()).collect();
    lines.iter().map(owned_line).collect()
}
