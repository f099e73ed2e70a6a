//! A script's own text, in the pieces that cells take.

use crate::syntax::{Statement, StatementKind};
use std::sync::Arc;

pub fn prose_line(statement: &Statement) -> &str {
    match &statement.kind {
        StatementKind::Prose(line) => line,
        _ => "",
    }
}

/// Whether no empty line, and no cell's end, comes between two statements.
pub fn are_together(earlier: &Statement, later: &Statement) -> bool {
    let (earlier, later) = (&earlier.span, &later.span);
    if !Arc::ptr_eq(&earlier.source, &later.source) {
        return false;
    }
    let gap = &later.source.text[earlier.range.end..later.range.start];
    let whole_lines = gap.split_inclusive('\n').skip(1);
    !whole_lines
        .filter(|line| line.ends_with('\n'))
        .any(|line| line.trim().is_empty())
}

/// A fenced block stays whole.
pub fn paragraphs(lines: &[Statement]) -> Vec<&[Statement]> {
    let mut is_fenced = false;
    let paragraphs = lines.chunk_by(|earlier, later| {
        let line = prose_line(earlier).trim();
        is_fenced ^= line.starts_with("```") || line.starts_with("~~~");
        is_fenced || (!line.is_empty() && are_together(earlier, later))
    });
    paragraphs.collect()
}

/// Lines of prose as a script has them.
pub fn as_script<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let lines: Vec<String> = lines.map(|line| format!("#' {line}")).collect();
    let text = lines.join("\n");
    text.trim_end_matches("\n#' ").to_owned()
}

/// Statements that are together, with the comments among them, just above them and beside the last.
pub fn with_comments(statements: &[Statement]) -> String {
    let (first, last) = (&statements[0].span, &statements[statements.len() - 1].span);
    let text = &first.source.text;
    let is_comment = |line: &&str| {
        let line = line.trim_start();
        line.starts_with('#') && !line.starts_with("#'") && !line.starts_with("#!")
    };
    let above = text[..first.range.start].split_inclusive('\n').rev();
    let start = first.range.start - above.take_while(is_comment).map(str::len).sum::<usize>();
    let beside = text[last.range.end..].lines().next().filter(is_comment);
    let end = last.range.end + beside.map_or(0, str::len);
    text[start..end].trim_end().replace("\r\n", "\n")
}
