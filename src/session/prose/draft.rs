//! Prose as it was typed, and the way back from any part of it to the script.

use crate::error::{Source, Span};
use crate::render::prose::parser;
use crate::syntax::{Expr, Statement, StatementKind, parse_expression};
use pulldown_cmark::{CodeBlockKind, Event, Tag};
use std::collections::BTreeMap;
use std::ops::Range;

pub struct Draft {
    pub text: String,
    /// Where each line starts in the text, and its place in the script.
    lines: Vec<(usize, Span)>,
}

impl Draft {
    pub fn of_lines(statements: &[Statement]) -> Self {
        let mut text = String::new();
        let mut lines: Vec<(usize, Span)> = Vec::new();
        for Statement { kind, span } in statements {
            let StatementKind::Prose(line) = kind else {
                continue;
            };
            // An empty line in the script ends a paragraph too.
            if let Some((_, previous)) = lines.last()
                && has_empty_line_between(previous, span)
            {
                text.push('\n');
            }
            let end = span.range.end;
            lines.push((text.len(), Span::new(&span.source, end - line.len()..end)));
            text += line;
            text.push('\n');
        }
        Self { text, lines }
    }

    /// Text that was typed in quotes at `span`.
    pub fn of_text(text: &str, span: &Span) -> Self {
        let start = span.range.start + span.text().find(text).unwrap_or(0);
        Self {
            text: text.to_owned(),
            lines: vec![(0, Span::new(&span.source, start..span.range.end))],
        }
    }

    /// The notebook's Markdown cell that this is, if it is one.
    pub fn cell(&self) -> Option<&Source> {
        let (_, first) = self.lines.first()?;
        first.source.is_markdown().then_some(&first.source)
    }

    /// Where this part of the text was typed, as far as the end of its first line.
    pub fn place(&self, range: Range<usize>) -> Span {
        let later = self.lines.partition_point(|(at, _)| *at <= range.start);
        let (line_start, line) = &self.lines[later.saturating_sub(1)];
        let [start, end] = [range.start, range.end]
            .map(|at| line.range.start + line.text().floor_char_boundary(at - line_start));
        Span::new(&line.source, start..end)
    }

    /// The end of each code span and fenced block, by its start.
    pub fn code(&self) -> BTreeMap<usize, usize> {
        let events = parser(&self.text).into_offset_iter();
        let code = events.filter_map(|(event, range)| match event {
            Event::Code(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_))) => {
                Some((range.start, range.end))
            }
            _ => None,
        });
        code.collect()
    }

    /// The `{expression}` that opens at `start`, and where it ends. Jupyter has none, so a cell's
    /// braces are only braces.
    pub fn braced_expression(&self, start: usize) -> Option<(Expr, usize)> {
        self.cell().is_none().then_some(())?;
        let inside = self.text[start..].strip_prefix('{')?;
        let length = inside.find(['{', '}', '\n'])?;
        inside[length..].starts_with('}').then_some(())?;
        let expr = parse_expression("prose", &inside[..length]).ok()?;
        Some((expr, start + length + "{}".len()))
    }
}

fn has_empty_line_between(earlier: &Span, later: &Span) -> bool {
    let gap = &later.source.text[earlier.range.end..later.range.start];
    gap.matches('\n').count() > 1
}

/// The TeX command that the text ends in, such as `\hat`.
pub fn final_command(text: &str) -> Option<&str> {
    let before_name = text.trim_end_matches(|it: char| it.is_ascii_alphabetic());
    let has_name = before_name.len() < text.len();
    (has_name && before_name.ends_with('\\')).then(|| &text[before_name.len() - 1..])
}
