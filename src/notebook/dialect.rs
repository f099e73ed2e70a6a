//! Where Jupyter's Markdown differs from a script's prose.

use pulldown_cmark::{Event, Parser, Tag};
use std::collections::BTreeMap;

const DOLLAR: &str = r"\$";
/// Jupyter looks for mathematics again once the Markdown is read, so money is escaped twice.
const JUPYTER_DOLLAR: &str = r"\\$";

pub fn to_jupyter(markdown: &str) -> String {
    respelt(markdown, |rest| {
        rest.starts_with(DOLLAR)
            .then(|| (JUPYTER_DOLLAR.into(), DOLLAR.len()))
    })
}

pub(super) fn from_jupyter(markdown: &str) -> String {
    respelt(markdown, |rest| {
        if rest.starts_with(JUPYTER_DOLLAR) {
            return Some((DOLLAR.into(), JUPYTER_DOLLAR.len()));
        }
        environment(rest).map(|tex| (format!("$${tex}$$"), tex.len()))
    })
}

/// `\begin{align}` to its `\end`, which there needs no dollars.
fn environment(text: &str) -> Option<&str> {
    let (name, body) = text.strip_prefix(r"\begin{")?.split_once('}')?;
    let closing = format!(r"\end{{{name}}}");
    let length = body.split("\n\n").next()?.find(&closing)?;
    Some(&text[..text.len() - body.len() + length + closing.len()])
}

/// Outside code and mathematics, `rule` may give other text for so many bytes of the rest.
fn respelt(markdown: &str, rule: fn(&str) -> Option<(String, usize)>) -> String {
    let code = code_in(markdown);
    let mut text = String::new();
    let (mut at, mut is_in_maths) = (0, false);
    while at < markdown.len() {
        let rest = &markdown[at..];
        let length = if let Some(end) = code.get(&at) {
            end - at
        } else if !is_in_maths && let Some((other, length)) = rule(rest) {
            text += &other;
            at += length;
            continue;
        } else {
            is_in_maths = (is_in_maths ^ rest.starts_with('$')) && !rest.starts_with("\n\n");
            let is_pair = rest.starts_with('\\') || rest.starts_with("$$");
            rest.ceil_char_boundary(if is_pair { 2 } else { 1 })
        };
        text += &rest[..length];
        at += length;
    }
    text
}

/// The end of each code span and block, by its start.
fn code_in(markdown: &str) -> BTreeMap<usize, usize> {
    let events = Parser::new(markdown).into_offset_iter();
    let code = events.filter(|(event, range)| {
        matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_))) && !range.is_empty()
    });
    code.map(|(_, range)| (range.start, range.end)).collect()
}
