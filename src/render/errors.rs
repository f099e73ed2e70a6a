//! Errors with their place underlined.

use super::screen::{BOLD, CODE, DIM, Screen};
use super::text::{one_line, truncated, truncated_at_start};
use crate::error::{Error, Form, Span};
use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

const ALARM: Style = AnsiColor::Red.on_default().bold();
/// Room for a line number of three digits, and the bar after it.
const GUTTER_WIDTH: usize = 6;
/// Room kept for what follows the marked text, so that it is seen in its setting.
const LEAST_AFTER: usize = 6;
/// More calls than this would push the message off the screen.
const MOST_CALLS_SHOWN: usize = 3;

pub fn render(error: &Error, screen: &Screen) -> String {
    let mut lines = labelled("error", ALARM, &error.message, screen);
    if let Some(span) = &error.span {
        lines.extend(places(span, screen));
    }
    if let Some(hint) = &error.hint {
        lines.extend(help(hint, screen));
    }
    lines.join("\n") + "\n"
}

/// An indented line of a hint is a statement, which is not wrapped, so that it can be copied.
fn help(hint: &str, screen: &Screen) -> Vec<String> {
    const LABEL: &str = "help";
    let margin = " ".repeat(LABEL.len() + ": ".len());
    let mut parts = hint.split('\n');
    let mut lines = labelled(LABEL, CODE.bold(), parts.next().unwrap_or(hint), screen);
    for part in parts.map(one_line) {
        if part.starts_with("  ") {
            lines.push(format!("{margin}{}", screen.paint(CODE, &part)));
        } else {
            lines.extend(screen.wrap(&part, &margin, &margin));
        }
    }
    lines
}

fn labelled(label: &str, style: Style, text: &str, screen: &Screen) -> Vec<String> {
    let prefix = format!("{label}: ");
    let mut lines = screen.wrap(&one_line(text), &prefix, &" ".repeat(prefix.len()));
    // Painted after wrapping, since the colour codes take no room.
    lines[0] = lines[0].replacen(label, &screen.paint(style, label), 1);
    lines
}

/// The error's own place, and then the calls that led there, ending with the one that was typed.
fn places(span: &Span, screen: &Screen) -> Vec<String> {
    let inwards = std::iter::successors(Some(span), |span| span.inner.as_deref());
    let mut calls: Vec<&Span> = inwards.collect();
    let own_place = calls.pop().unwrap_or(span);
    if calls.len() > MOST_CALLS_SHOWN {
        calls.drain(1..=calls.len() - MOST_CALLS_SHOWN);
    }
    let mut lines = underlined(own_place, "", screen).to_vec();
    for call in calls.into_iter().rev() {
        lines.extend(underlined(call, "called at ", screen));
    }
    lines
}

fn underlined(span: &Span, role: &str, screen: &Screen) -> [String; 3] {
    let width = screen.width.saturating_sub(GUTTER_WIDTH + LEAST_AFTER);
    let Excerpt {
        line,
        column,
        before,
        marked,
        after,
    } = Excerpt::of(span).cut_to(width);
    let name = one_line(&span.source.name);
    let place = match span.source.form {
        Form::Script => format!("{name}:{line}:{column}"),
        _ => format!("{name}, line {line}"),
    };
    let margin = " ".repeat(line.to_string().len());
    let numbered_gutter = screen.paint(DIM, &format!("{line} |"));
    let empty_gutter = screen.paint(DIM, &format!("{margin} |"));
    let indent = " ".repeat(before.width());
    let carets = screen.paint(ALARM, &"^".repeat(marked.width().max(1)));
    let marked = screen.paint(BOLD, &marked);
    [
        screen.paint(DIM, &format!("{margin}--> {role}{place}")),
        format!("{numbered_gutter} {before}{marked}{after}"),
        format!("{empty_gutter} {indent}{carets}"),
    ]
}

/// The line on which a span starts.
struct Excerpt {
    line: usize,
    column: usize,
    before: String,
    marked: String,
    after: String,
}

/// Old Macs end a line with a carriage return alone.
pub fn line_breaks(text: &str) -> usize {
    text.matches(['\n', '\r']).count() - text.matches("\r\n").count()
}

impl Excerpt {
    fn of(span: &Span) -> Self {
        const LINE_BREAKS: [char; 2] = ['\n', '\r'];
        let text = &span.source.text;
        let start = span.range.start;
        let line_start = text[..start].rfind(LINE_BREAKS).map_or(0, |at| at + 1);
        let next_break = text[start..].find(LINE_BREAKS);
        let line_end = next_break.map_or(text.len(), |at| start + at);
        let end = span.range.end.min(line_end);
        let before = one_line(&text[line_start..start]);
        Self {
            line: line_breaks(&text[..start]) + 1,
            column: before.chars().count() + 1,
            before,
            marked: one_line(&text[start..end]),
            after: one_line(&text[end..line_end]),
        }
    }

    /// The marked text ends within `width`. However long it is, what leads up to it may have a
    /// third of that.
    fn cut_to(self, width: usize) -> Self {
        let room_before = width.saturating_sub(self.marked.width()).max(width / 3);
        let before = truncated_at_start(&self.before, room_before);
        let marked = truncated(&self.marked, width.saturating_sub(before.width()));
        let room_after = (width + LEAST_AFTER).saturating_sub(before.width() + marked.width());
        Self {
            before,
            marked,
            after: truncated(&self.after, room_after),
            ..self
        }
    }
}
