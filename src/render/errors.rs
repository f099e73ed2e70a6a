//! Errors with their place underlined.

use super::one_line;
use super::terminal::{BOLD, CODE, DIM, Screen};
use crate::error::{Error, Span};
use anstyle::AnsiColor;
use unicode_width::UnicodeWidthStr;

pub fn render(error: &Error, screen: &Screen) -> String {
    let alarm = AnsiColor::Red.on_default().bold();
    let labelled = |label: &str, text: &str, style| {
        let mut lines = screen.wrap(
            &one_line(text),
            &format!("{label}: "),
            &" ".repeat(label.len() + 2),
        );
        lines[0] = lines[0].replacen(label, &screen.paint(style, label), 1);
        lines
    };
    let mut lines = labelled("error", &error.message, alarm);
    if let Some(span) = &error.span {
        let Excerpt {
            line,
            column,
            before,
            marked,
            after,
        } = Excerpt::of(span, screen.width.saturating_sub(12));
        let margin = " ".repeat(line.to_string().len());
        lines.extend([
            screen.paint(
                DIM,
                &format!(
                    "{margin}--> {}:{line}:{column}",
                    one_line(&span.source.name)
                ),
            ),
            format!(
                "{} {before}{}{after}",
                screen.paint(DIM, &format!("{line} |")),
                screen.paint(BOLD, &marked)
            ),
            format!(
                "{} {}{}",
                screen.paint(DIM, &format!("{margin} |")),
                " ".repeat(before.width()),
                screen.paint(alarm, &"^".repeat(marked.width().max(1)))
            ),
        ]);
    }
    lines.extend(
        error
            .hint
            .iter()
            .flat_map(|hint| labelled("help", hint, CODE.bold())),
    );
    lines.join("\n") + "\n"
}

/// The first line of a span, cut to a width around it.
struct Excerpt {
    line: usize,
    column: usize,
    before: String,
    marked: String,
    after: String,
}

impl Excerpt {
    fn of(span: &Span, width: usize) -> Self {
        let (text, start) = (&span.source.text, span.range.start);
        let line_start = text[..start].rfind(['\n', '\r']).map_or(0, |at| at + 1);
        let line_end = text[start..]
            .find(['\n', '\r'])
            .map_or(text.len(), |at| start + at);
        let end = span.range.end.min(line_end);
        let [mut before, marked, after] =
            [line_start..start, start..end, end..line_end].map(|range| one_line(&text[range]));
        let column = before.chars().count() + 1;
        let room = width.saturating_sub(marked.width()).max(width / 3);
        if before.width() > room {
            before = super::terminal::clipped(&before.chars().rev().collect::<String>(), room)
                .chars()
                .rev()
                .collect();
        }
        let marked = super::terminal::clipped(&marked, width.saturating_sub(before.width()));
        let after = super::terminal::clipped(
            &after,
            (width + 6).saturating_sub(before.width() + marked.width()),
        );
        Self {
            line: text[..start].matches('\n').count() + 1,
            column,
            before,
            marked,
            after,
        }
    }
}
