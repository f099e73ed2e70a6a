//! A fragment for `\input`. It needs no package.

use super::cells::Column;
use super::document::Markup;
use super::{harmless, one_line, with_code_spans};
use crate::report::figure::Figure;

pub struct Latex;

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

fn prose(text: &str) -> String {
    with_code_spans(text, escape, |code| format!("\\texttt{{{}}}", escape(code)))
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
        harmless(code)
            .lines()
            .map(|line| {
                format!(
                    "\\noindent\\texttt{{{}}}\\par\n",
                    escape(line).replace("  ", "\\ \\ ")
                )
            })
            .collect()
    }

    fn table(&self, columns: Vec<Column>, rule_above: Option<usize>) -> String {
        let line = |cell: &dyn Fn(&Column) -> String| {
            columns.iter().map(cell).collect::<Vec<_>>().join(" & ") + " \\\\\n"
        };
        let alignment: String = columns
            .iter()
            .map(|column| if column.is_numeric() { 'r' } else { 'l' })
            .collect();
        let mut text = format!("\\begin{{center}}\n\\begin{{tabular}}{{{alignment}}}\n\\hline\n");
        if columns.iter().any(|column| !column.header.is_empty()) {
            text += &(line(&|column| escape(&column.header)) + "\\hline\n");
        }
        for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
            text += if rule_above == Some(row) {
                "\\hline\n"
            } else {
                ""
            };
            text += &line(
                &|column| match (escape(column.cells[row].trim()), column.numeric[row]) {
                    (number, true) => number.replace('-', "$-$").replace("$$", ""),
                    (other, false) => other,
                },
            );
        }
        text + "\\hline\n\\end{tabular}\n\\end{center}\n"
    }

    fn figure(&self, figure: &Figure) -> String {
        self.paragraph(&format!("(Figure: {})", figure.title))
    }
}
