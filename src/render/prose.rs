//! A script's Markdown prose, for a page and for a terminal.

use crate::report::{Block, Report};
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

/// HTML in the prose stays text, as everywhere else.
fn events(markdown: &str) -> impl Iterator<Item = Event<'_>> {
    Parser::new_ext(markdown, Options::ENABLE_TABLES).map(|event| match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        other => other,
    })
}

pub fn to_html(markdown: &str) -> String {
    let mut html = String::new();
    pulldown_cmark::html::push_html(&mut html, events(&super::harmless(markdown)));
    html
}

pub fn to_report(markdown: &str) -> Report {
    let (mut report, mut text, mut list_depth) = (Report::default(), String::new(), 0);
    for event in events(markdown) {
        let block: fn(String) -> Block = match event {
            Event::End(TagEnd::Heading(_)) => Block::Heading,
            Event::End(TagEnd::CodeBlock | TagEnd::Table) => Block::Code,
            Event::End(TagEnd::Paragraph | TagEnd::HtmlBlock) if list_depth == 0 => Block::Text,
            Event::End(TagEnd::Paragraph | TagEnd::Item) => Block::Note,
            other => {
                match other {
                    Event::Text(words) => text += &words,
                    Event::Code(code) => text += &format!("`{code}`"),
                    Event::SoftBreak | Event::End(TagEnd::TableCell) => text.push(' '),
                    Event::HardBreak | Event::End(TagEnd::TableRow | TagEnd::TableHead) => {
                        text.push('\n')
                    }
                    Event::Start(Tag::List(_)) => list_depth += 1,
                    Event::End(TagEnd::List(_)) => list_depth -= 1,
                    _ => {}
                }
                continue;
            }
        };
        let words = std::mem::take(&mut text);
        report
            .blocks
            .extend((!words.trim().is_empty()).then(|| block(words.trim_end().to_owned())));
    }
    report
}
