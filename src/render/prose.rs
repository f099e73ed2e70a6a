//! A script's Markdown prose, for a page and for a terminal.

use super::text::harmless;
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
    pulldown_cmark::html::push_html(&mut html, events(&harmless(markdown)));
    html
}

pub fn to_report(markdown: &str) -> Report {
    let mut builder = ReportBuilder::default();
    for event in events(markdown) {
        builder.read(event);
    }
    builder.report
}

#[derive(Default)]
struct ReportBuilder {
    report: Report,
    /// The text of the block that is still open.
    text: String,
    list_depth: usize,
}

impl ReportBuilder {
    fn read(&mut self, event: Event) {
        match event {
            Event::Text(words) => self.text += &words,
            Event::Code(code) => self.text += &format!("`{code}`"),
            Event::SoftBreak => self.text.push(' '),
            Event::HardBreak => self.text.push('\n'),
            Event::Start(Tag::List(_)) => self.list_depth += 1,
            Event::End(tag) => self.close(tag),
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd) {
        let is_in_list = self.list_depth > 0;
        match tag {
            TagEnd::Heading(_) => self.end_block(Block::Heading),
            TagEnd::CodeBlock | TagEnd::Table => self.end_block(Block::Code),
            TagEnd::Paragraph | TagEnd::HtmlBlock if !is_in_list => self.end_block(Block::Text),
            TagEnd::Paragraph | TagEnd::Item => self.end_block(Block::Note),
            TagEnd::TableCell => self.text.push(' '),
            TagEnd::TableRow | TagEnd::TableHead => self.text.push('\n'),
            TagEnd::List(_) => self.list_depth -= 1,
            _ => {}
        }
    }

    fn end_block(&mut self, block: fn(String) -> Block) {
        let text = self.text.trim_end();
        if !text.is_empty() {
            self.report.blocks.push(block(text.to_owned()));
        }
        self.text.clear();
    }
}
