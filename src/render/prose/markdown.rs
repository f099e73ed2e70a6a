//! Prose as Markdown. It is written afresh from what was read, so that nothing passes unread.

use super::passage::{Part, Prose};
use crate::render::markdown::{code_span, escape, escape_markup, fenced};
use crate::render::maths::Maths;
use pulldown_cmark::{Alignment, CodeBlockKind, Event, LinkType, Tag};

pub fn to_markdown(prose: &Prose) -> String {
    let mut writer = Writer::default();
    for part in prose.parts() {
        writer.read(part);
    }
    writer.text
}

#[derive(Default)]
struct Writer {
    /// What the innermost open element holds so far.
    text: String,
    /// Each open element, with the text that came before it.
    open: Vec<(Tag<'static>, String)>,
}

impl Writer {
    fn read(&mut self, part: Part) {
        let is_in = |is_it: fn(&Tag) -> bool| self.open.iter().any(|(tag, _)| is_it(tag));
        let is_in_code = is_in(|tag| matches!(tag, Tag::CodeBlock(_)));
        let is_in_cell = is_in(|tag| matches!(tag, Tag::TableCell));
        let text = match part {
            Part::Value(value) => escape(&value),
            Part::Maths(maths) if is_in_cell => tex(maths)
                .replace(r"\|", r"\Vert{}")
                .replace('|', r"\vert{}"),
            Part::Maths(maths) => tex(maths),
            Part::Markup(event) => match event {
                Event::Start(tag) => return self.open.push((tag, std::mem::take(&mut self.text))),
                Event::End(_) => return self.close(),
                Event::Text(code) if is_in_code => code.into_string(),
                Event::Text(words) => escape_markup(&words),
                Event::Code(code) if is_in_cell => code_span(&code).replace('|', r"\|"),
                Event::Code(code) => code_span(&code),
                Event::FootnoteReference(label) => format!("[^{}]", escape(&label)),
                Event::HardBreak => "\\\n".into(),
                Event::Rule => "\n___\n\n".into(),
                _ => "\n".into(),
            },
        };
        // Two code spans that met would make a longer run of backticks, and so neither would end.
        if !is_in_code && text.starts_with('`') && self.text.ends_with('`') {
            self.text.push(' ');
        }
        self.text += &text;
    }

    fn close(&mut self) {
        let Some((tag, before)) = self.open.pop() else {
            return;
        };
        let inner = std::mem::replace(&mut self.text, before);
        let text = match tag {
            Tag::Emphasis => format!("*{inner}*"),
            Tag::Strikethrough => format!("~~{inner}~~"),
            Tag::Strong => format!("**{inner}**"),
            Tag::Image {
                dest_url, title, ..
            } => format!("![{inner}]{}", target(&dest_url, &title)),
            Tag::Link {
                link_type,
                dest_url,
                title,
                ..
            } => self.link(&inner, link_type, &dest_url, &title),
            Tag::TableCell => format!("| {inner} "),
            Tag::TableRow | Tag::TableHead => inner + "|\n",
            Tag::Item => self.item(&inner),
            block => self.block(block, &inner),
        };
        self.text += &text;
    }

    fn link(&mut self, words: &str, kind: LinkType, address: &str, title: &str) -> String {
        // With it, the link would be an image to fetch.
        if self.text.ends_with('!') {
            self.text.insert(self.text.len() - 1, '\\');
        }
        let scheme = if kind == LinkType::Email {
            "mailto:"
        } else {
            ""
        };
        format!("[{words}]{}", target(&format!("{scheme}{address}"), title))
    }

    fn item(&mut self, inner: &str) -> String {
        let marker = match self.open.last_mut() {
            Some((Tag::List(Some(number)), _)) => {
                *number += 1;
                format!("{}. ", *number - 1)
            }
            _ => "- ".to_owned(),
        };
        let gap = if inner.ends_with("\n\n") { "\n" } else { "" };
        prefixed(inner, &marker, &" ".repeat(marker.len())) + gap
    }

    fn block(&self, tag: Tag, inner: &str) -> String {
        let is_in_item = matches!(self.open.last(), Some((Tag::Item, _)));
        let is_mid_line = !self.text.is_empty() && !self.text.ends_with('\n');
        let start = if is_mid_line { "\n" } else { "" };
        let text = match tag {
            Tag::List(_) if is_in_item => return format!("{start}{inner}"),
            Tag::Heading { level, .. } => {
                format!(
                    "{} {}",
                    "#".repeat(level as usize),
                    inner.replace('\n', " ")
                )
            }
            Tag::FootnoteDefinition(label) => {
                prefixed(inner, &format!("[^{}]: ", escape(&label)), "    ")
            }
            Tag::BlockQuote(_) => prefixed(inner, "> ", "> "),
            Tag::CodeBlock(kind) => fenced(&language(&kind), inner.trim_end_matches('\n')),
            Tag::Table(alignments) => {
                let rule: String = alignments.into_iter().map(rule).collect();
                inner.replacen('\n', &format!("\n{rule}|\n"), 1)
            }
            _ => inner.to_owned(),
        };
        format!("{start}{}\n\n", text.trim())
    }
}

fn prefixed(text: &str, first: &str, later: &str) -> String {
    let lines = text.trim().split('\n').enumerate();
    let prefixed = lines.map(|(index, line)| {
        let prefix = if index == 0 { first } else { later };
        format!("{prefix}{line}").trim_end().to_owned() + "\n"
    });
    prefixed.collect()
}

fn rule(alignment: Alignment) -> &'static str {
    match alignment {
        Alignment::None => "| --- ",
        Alignment::Left => "| :--- ",
        Alignment::Center => "| :---: ",
        Alignment::Right => "| ---: ",
    }
}

/// Only a word, since some readers take `{=html}` as leave to pass the block through.
fn language(kind: &CodeBlockKind) -> String {
    match kind {
        CodeBlockKind::Fenced(info) => info.chars().take_while(|it| it.is_alphanumeric()).collect(),
        CodeBlockKind::Indented => String::new(),
    }
}

fn target(address: &str, title: &str) -> String {
    let encoded = address.chars().map(|character| match character {
        '&' => "&amp;".to_owned(),
        ' ' | '\n' | '(' | ')' | '<' | '>' | '"' | '\\' | '`' | '|' => {
            format!("%{:02X}", character as u32)
        }
        _ => character.to_string(),
    });
    let address: String = encoded.collect();
    if title.is_empty() {
        return format!("({address})");
    }
    format!("({address} \"{}\")", escape(title).replace('"', "&quot;"))
}

/// A reader that knows no mathematics takes TeX as Markdown. Spaces, which TeX passes over, keep it
/// from finding a tag or a link there.
fn tex(maths: &Maths) -> String {
    let spaced = (maths.tex.replace('<', "< ").replace("](", "] (")).replace('`', "‘");
    let tex = spaced.split_whitespace().collect::<Vec<_>>().join(" ");
    let dollars = if maths.is_displayed { "$$" } else { "$" };
    format!("{dollars}{tex}{dollars}")
}
