//! A fragment for `\input`. It needs no package.

use super::cells::{self, Column};
use super::document::Markup;
use super::text::{harmless, one_line, with_code_spans};
use crate::report::figure::Figure;

pub struct Latex;

/// What TeX would run, and the symbols in rgs's own wording that pdfLaTeX lacks.
const SYMBOLS: [(char, &str); 23] = [
    ('\\', r"\textbackslash{}"),
    ('^', r"\textasciicircum{}"),
    ('~', r"$\sim$"),
    ('`', r"\textasciigrave{}"),
    ('"', "''"),
    ('²', "$^2$"),
    ('λ', r"$\lambda$"),
    ('ε', r"$\varepsilon$"),
    ('γ', r"$\gamma$"),
    ('β', r"$\beta$"),
    ('Σ', r"$\Sigma$"),
    ('χ', r"$\chi$"),
    ('◂', r"$\leftarrow$"),
    ('→', r"$\rightarrow$"),
    ('≤', r"$\le$"),
    ('−', "$-$"),
    ('├', "+"),
    ('└', "+"),
    ('│', "$|$"),
    ('─', "-"),
    ('█', r"\rule{.5em}{1.4ex}"),
    ('▄', r"\rule{.5em}{.7ex}"),
    ('▁', r"\rule{.5em}{.2ex}"),
];

fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for character in one_line(text).chars() {
        match character {
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            // After \\ or \item, these would start an argument.
            '[' | ']' | '*' => escaped.extend(['{', character, '}']),
            '<' | '>' | '|' => escaped.extend(['$', character, '$']),
            _ => match SYMBOLS.iter().find(|(symbol, _)| *symbol == character) {
                Some((_, command)) => escaped.push_str(command),
                None => escaped.push(character),
            },
        }
    }
    escaped
}

fn prose(text: &str) -> String {
    with_code_spans(text, escape, |code| format!("\\texttt{{{}}}", escape(code)))
}

fn code_line(line: &str) -> String {
    // TeX would run spaces together.
    let line = escape(line).replace("  ", "\\ \\ ");
    format!("\\noindent\\texttt{{{line}}}\\par\n")
}

fn table_row(cells: impl Iterator<Item = String>) -> String {
    cells.collect::<Vec<_>>().join(" & ") + " \\\\\n"
}

fn table_cell(column: &Column, row: usize) -> String {
    let text = escape(column.cells[row].trim());
    if column.numeric[row] {
        // A minus is set as mathematics, and joins any that is beside it.
        text.replace('-', "$-$").replace("$$", "")
    } else {
        text
    }
}

impl Markup for Latex {
    fn heading(&self, text: &str) -> String {
        format!("\\noindent\\textbf{{{}}}\n", escape(text))
    }

    fn paragraph(&self, text: &str) -> String {
        format!("\\noindent {}\n", prose(text))
    }

    fn list(&self, items: &[&str]) -> String {
        items
            .iter()
            .map(|item| format!("\\noindent{{\\footnotesize {}\\par}}\n", prose(item)))
            .collect()
    }

    fn code(&self, code: &str) -> String {
        harmless(code).lines().map(code_line).collect()
    }

    fn table(&self, columns: Vec<Column>, rule_above: Option<usize>) -> String {
        const RULE: &str = "\\hline\n";
        let alignment: String = columns
            .iter()
            .map(|column| if column.is_numeric() { 'r' } else { 'l' })
            .collect();
        let mut text = format!("\\begin{{center}}\n\\begin{{tabular}}{{{alignment}}}\n{RULE}");
        if cells::has_header(&columns) {
            text += &table_row(columns.iter().map(|column| escape(&column.header)));
            text += RULE;
        }
        for row in 0..cells::row_count(&columns) {
            if rule_above == Some(row) {
                text += RULE;
            }
            text += &table_row(columns.iter().map(|column| table_cell(column, row)));
        }
        text + RULE + "\\end{tabular}\n\\end{center}\n"
    }

    fn figure(&self, figure: &Figure) -> String {
        self.paragraph(&format!("(Figure: {})", figure.title))
    }
}
