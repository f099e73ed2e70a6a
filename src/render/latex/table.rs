//! Tables in the style of booktabs. One that is too wide or too long for a page becomes several,
//! which unlike a longtable can stand in a float or in one of two columns.

use super::escape::escape;
use super::layout::{self, DIGIT_WIDTH, width_of};
use super::numbers::Number;
use crate::render::cells::{self, Column, Placing};
use crate::render::text::truncated_in_middle;
use std::ops::Range;
use unicode_width::UnicodeWidthStr;

/// Wider text is wrapped, in ems.
const WIDEST_TEXT: f64 = 18.0;
/// A cell that would take more lines is cut, so that it fits a page.
const TALLEST_CELL: usize = 24;
/// Wrapped lines end short, so text takes this much more room than its width.
const RAGGEDNESS: f64 = 1.15;

/// The table is set in a box, so that it can be measured: for scaling, and for its notes.
const OPENING: &str = r"\begin{center}
\providecommand{\resizebox}[3]{#3}%
\sbox2{";
const CLOSING: &str = r"\bottomrule
\end{tabular}}%
\ifdim\wd2>\linewidth\sbox2{\resizebox{\linewidth}{!}{\usebox2}}\fi
\usebox2\par
";
/// As wide as the table, unless that is narrow.
const NOTES: &str = r"\nopagebreak\smallskip
\parbox{\ifdim\wd2>.6\linewidth\wd2\else.6\linewidth\fi}{\footnotesize\raggedright
";

struct SetColumn {
    specification: String,
    header: String,
    cells: Vec<String>,
    /// That each cell takes.
    lines: Vec<usize>,
    width: f64,
}

impl SetColumn {
    fn of_text(column: &Column) -> Self {
        let texts = column.cells.iter().map(|text| bounded(text));
        let texts: Vec<String> = texts.collect();
        let header = bounded(&column.header);
        let width = widest(texts.iter().chain([&header]));
        let is_wrapped = width > WIDEST_TEXT;
        let set = |text: &str| match is_wrapped {
            true => format!(r"\raggedright {}", escape(text)),
            false => escape(text),
        };
        Self {
            specification: match is_wrapped {
                true => format!("p{{{WIDEST_TEXT}em}}"),
                false => "l".into(),
            },
            header: set(&header),
            cells: texts.iter().map(|text| set(text)).collect(),
            lines: texts.iter().map(|text| lines_of(text)).collect(),
            width: width.min(WIDEST_TEXT),
        }
    }

    /// The numbers are centred as a block, under the header and among any words.
    fn of_numbers(column: &Column) -> Self {
        let rows = column.numeric_rows();
        let numbers = || rows.iter().map(|&row| Number::of(&column.cells[row]));
        let places = numbers().map(|number| number.places()).max().unwrap_or(0);
        let wholes = numbers().map(|number| number.whole_width());
        let block_width = wholes.fold(0.0, f64::max) + DIGIT_WIDTH * places as f64;

        let cells = || column.cells.iter().zip(&column.placings);
        let words = cells().filter(|(_, placing)| **placing != Placing::Number);
        let words_width = widest(words.map(|(text, _)| text).chain([&column.header]));
        let width = block_width.max(words_width.min(WIDEST_TEXT));
        let margin = ((width - block_width) / 2.0 / DIGIT_WIDTH) as usize;
        let set = |(text, placing): (&String, &Placing)| match placing {
            Placing::Number => Number::of(text).padded(places + margin),
            Placing::Text | Placing::Centred => centred(text),
        };
        Self {
            specification: "r".into(),
            header: centred(&column.header),
            cells: cells().map(set).collect(),
            lines: column
                .cells
                .iter()
                .map(|it| lines_of(&bounded(it)))
                .collect(),
            width,
        }
    }

    /// Figures of different kinds, whose points need not line up.
    fn of_facts(column: &Column) -> Self {
        let mut set = Self::of_text(column);
        for row in column.numeric_rows() {
            set.cells[row] = Number::of(&column.cells[row]).alone();
        }
        if set.specification == "l" {
            set.specification = "r".into();
        }
        set
    }
}

fn bounded(text: &str) -> String {
    let text = text.trim_end();
    match lines_of(text) {
        ..=TALLEST_CELL => text.to_owned(),
        lines => truncated_in_middle(text, text.width() * TALLEST_CELL / lines),
    }
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> f64 {
    texts.map(|text| width_of(text)).fold(0.0, f64::max)
}

fn lines_of(text: &str) -> usize {
    match width_of(text) / WIDEST_TEXT {
        ..=1.0 => 1,
        lines => (lines * RAGGEDNESS).ceil() as usize,
    }
}

fn centred(text: &str) -> String {
    let escaped = escape(&bounded(text));
    if text.is_empty() {
        escaped
    } else if width_of(text) > WIDEST_TEXT {
        format!(r"\multicolumn{{1}}{{p{{{WIDEST_TEXT}em}}}}{{\centering {escaped}}}")
    } else {
        format!(r"\multicolumn{{1}}{{c}}{{{escaped}}}")
    }
}

/// The notes are LaTeX already, and go under the last piece.
pub fn tables(columns: &[Column], rule_above: Option<usize>, notes: &[String]) -> String {
    if columns.is_empty() {
        return "\\noindent (The table is empty.)\\par\n".into();
    }
    let has_header = cells::has_header(columns);
    let set = |column: &Column| match (column.is_numeric() || column.is_centred(), has_header) {
        (false, _) => SetColumn::of_text(column),
        (true, true) => SetColumn::of_numbers(column),
        (true, false) => SetColumn::of_facts(column),
    };
    let set_columns: Vec<SetColumn> = columns.iter().map(set).collect();
    let widths: Vec<f64> = set_columns.iter().map(|column| column.width).collect();

    let mut pieces = Vec::new();
    for indices in layout::column_sets(&widths) {
        let piece = Piece {
            columns: indices.iter().map(|&index| &set_columns[index]).collect(),
            has_header,
            rule_above,
        };
        let continues = |row: usize| columns[0].cells[row].is_empty();
        for rows in layout::pages(&piece.lines(), continues) {
            pieces.push(piece.tabular(rows));
        }
    }
    const END: &str = "\\end{center}\n";
    pieces.join(END) + &notes_under(notes) + END
}

fn notes_under(notes: &[String]) -> String {
    if notes.is_empty() {
        return String::new();
    }
    let lines: String = notes.iter().map(|it| format!("{it}\\par\n")).collect();
    format!("{NOTES}{lines}}}\n")
}

/// As many columns as fit across a page.
struct Piece<'a> {
    columns: Vec<&'a SetColumn>,
    has_header: bool,
    rule_above: Option<usize>,
}

impl Piece<'_> {
    fn lines(&self) -> Vec<usize> {
        let tallest = |row| self.columns.iter().map(|column| column.lines[row]).max();
        let rows = 0..self.columns[0].cells.len();
        rows.filter_map(tallest).collect()
    }

    fn tabular(&self, rows: Range<usize>) -> String {
        let specifications = self.columns.iter().map(|it| it.specification.as_str());
        let specification: String = specifications.collect();
        let mut text = format!("{OPENING}\\begin{{tabular}}{{{specification}}}\n\\toprule\n");
        if self.has_header {
            text += &self.line(|column| &column.header);
            text += "\\midrule\n";
        }
        for row in rows.clone() {
            if self.rule_above == Some(row) && row > rows.start {
                text += "\\midrule\n";
            }
            text += &self.line(|column| &column.cells[row]);
        }
        text + CLOSING
    }

    fn line(&self, cell: impl Fn(&SetColumn) -> &String) -> String {
        let cells = self.columns.iter().map(|column| cell(column).as_str());
        let cells: Vec<&str> = cells.collect();
        // \raggedright takes over \\ in its cell.
        let is_ragged = cells
            .last()
            .is_some_and(|it| it.starts_with(r"\raggedright"));
        let end = if is_ragged { r"\tabularnewline" } else { r"\\" };
        format!("{} {end}\n", cells.join(" & "))
    }
}
