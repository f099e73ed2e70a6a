//! A fragment for `\input`, in ASCII, that pdfLaTeX compiles whatever the data hold.

mod ascii;
mod escape;
mod layout;
mod numbers;
mod symbols;
mod table;

use super::cells::Column;
use super::document::Markup;
use super::text::{harmless, with_code_spans};
use crate::report::figure::Figure;
use crate::words::listed;
use escape::escape;

/// The top of every file.
const PACKAGES: &str = "\
% Needs \\usepackage{booktabs}. With \\usepackage{graphicx} too, a table that is
% wider than the text is scaled to fit.
";

pub struct Latex;

/// The file for a body that [`Latex`] has marked up.
pub fn file(body: &str) -> String {
    PACKAGES.to_owned() + &ascii::in_ascii(body)
}

/// For the receipt: the characters of a body that its file has in another form.
pub fn replacement_note(body: &str) -> Option<String> {
    let replaced = ascii::replaced_in(body);
    if replaced.is_empty() {
        return None;
    }
    Some(format!(
        "pdfLaTeX cannot set {}, so Cyrillic is romanised and the rest is written as [U+…]; \
         .html and .md keep every character",
        listed(replaced)
    ))
}

fn prose(text: &str) -> String {
    with_code_spans(text, escape, |code| format!("\\texttt{{{}}}", escape(code)))
}

fn code_line(line: &str) -> String {
    let line = escape(line);
    format!("{{\\raggedright\\noindent\\texttt{{{line}}}\\par}}\n")
}

impl Markup for Latex {
    fn heading(&self, text: &str) -> String {
        let text = escape(text);
        format!("{{\\raggedright\\medskip\\noindent\\textbf{{{text}}}\\par\\nopagebreak}}\n")
    }

    fn paragraph(&self, text: &str) -> String {
        format!("{{\\raggedright\\noindent {}\\par}}\n", prose(text))
    }

    fn finding(&self, title: &str, _ok: Option<bool>, text: &str) -> String {
        let title = escape(title);
        let text = prose(text);
        format!("{{\\raggedright\\smallskip\\noindent\\textbf{{{title}.}} {text}\\par}}\n")
    }

    fn list(&self, items: &[&str]) -> String {
        let item = |item: &&str| {
            let text = prose(item);
            format!("{{\\footnotesize\\raggedright\\noindent {text}\\par}}\n")
        };
        items.iter().map(item).collect()
    }

    fn code(&self, code: &str) -> String {
        harmless(code).lines().map(code_line).collect()
    }

    fn table(&self, columns: Vec<Column>, rule_above: Option<usize>) -> String {
        table::tables(&columns, rule_above, &[])
    }

    fn annotated(&self, columns: Vec<Column>, rule_above: Option<usize>, notes: &[&str]) -> String {
        let notes: Vec<String> = notes.iter().map(|note| prose(note)).collect();
        table::tables(&columns, rule_above, &notes)
    }

    fn figure(&self, figure: &Figure) -> String {
        self.paragraph(&format!("(Figure: {})", figure.title))
    }
}
