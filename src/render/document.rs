//! What Markdown, HTML and LaTeX have in common: the walk through a report.

use super::cells::{self, Column};
use super::{Digits, grid};
use crate::report::figure::Figure;
use crate::report::{Block, Data, Grid, Report};
use crate::words::grouped;

/// Each method escapes the text that it is given.
pub trait Markup {
    fn heading(&self, text: &str) -> String;
    fn paragraph(&self, text: &str) -> String;
    fn list(&self, items: &[&str]) -> String;
    fn code(&self, code: &str) -> String;
    fn table(&self, columns: Vec<Column>, rule_above: Option<usize>) -> String;
    fn figure(&self, figure: &Figure) -> String;

    fn finding(&self, title: &str, _ok: Option<bool>, text: &str) -> String {
        self.paragraph(&format!("{title}. {text}"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// Every row of every table.
    Whole,
    /// Long tables cut as on a screen.
    Abridged,
}

pub fn render(markup: &dyn Markup, report: &Report, digits: Digits, extent: Extent) -> String {
    let table = |grid: &Grid| markup.table(cells::columns(grid, digits), grid.rule_above);
    let mut parts = Vec::new();
    for run in report
        .blocks
        .chunk_by(|a, b| matches!((a, b), (Block::Note(_), Block::Note(_))))
    {
        match &run[0] {
            Block::Heading(text) => parts.push(markup.heading(text)),
            Block::Text(text) => parts.push(markup.paragraph(text)),
            Block::Code(code) => parts.push(markup.code(code)),
            Block::Grid(grid) => parts.push(table(grid)),
            Block::Facts(facts) => parts.push(table(&cells::facts_grid(
                facts,
                cells::facts_across(facts.len()),
            ))),
            Block::Figure(figure) => parts.push(markup.figure(figure)),
            Block::Note(_) => {
                let notes: Vec<&str> = run
                    .iter()
                    .filter_map(|block| {
                        if let Block::Note(note) = block {
                            Some(&note[..])
                        } else {
                            None
                        }
                    })
                    .collect();
                parts.push(markup.list(&notes));
            }
            Block::List(title, items) => parts.extend([
                markup.heading(title),
                markup.list(&items.iter().map(String::as_str).collect::<Vec<_>>()),
            ]),
            Block::Data(Data {
                table: data,
                most_rows,
                ..
            }) => {
                let (grid, is_cut) = grid::shown_rows(
                    data,
                    if extent == Extent::Whole {
                        usize::MAX
                    } else {
                        *most_rows
                    },
                );
                parts.push(table(&grid));
                parts.extend(is_cut.then(|| {
                    markup.paragraph(&format!("15 of {} rows shown.", grouped(data.height())))
                }));
            }
            Block::Finding {
                label,
                verdict,
                ok,
                text,
                statement,
            } => {
                let next = statement
                    .as_ref()
                    .map_or(String::new(), |statement| format!(" Try: `{statement}`"));
                parts.push(markup.finding(
                    &format!("{label}: {verdict}"),
                    *ok,
                    &format!("{text}{next}"),
                ));
            }
        }
    }
    parts.join("\n")
}
