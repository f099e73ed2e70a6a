//! Prose with its values, mathematics and images. Only what the author typed is read as Markdown,
//! so a value cannot become markup.

use crate::render::maths::Maths;
use crate::render::text::{harmless, one_line};
use pulldown_cmark::{CowStr, Event, Options, Parser, Tag, TagEnd, TextMergeStream};
use std::collections::BTreeMap;

/// While the Markdown is read, these stand around the number of any other piece. `harmless` removes
/// them from what was typed.
const OPEN: char = '\u{fffe}';
const CLOSE: char = '\u{ffff}';
/// Links that lead somewhere, and run nothing.
const SCHEMES: [&str; 5] = ["http", "https", "mailto", "ftp", "tel"];

#[derive(Clone, Debug)]
pub enum Piece {
    Markdown(String),
    Value(String),
    Maths(Maths),
}

#[derive(Clone, Debug, Default)]
pub struct Prose {
    pieces: Vec<Piece>,
    /// The `data:` address of each image, by the name that the prose gives it.
    pub images: BTreeMap<String, String>,
}

/// What is left once the Markdown is read: no HTML, no unsafe link, and no image to be fetched.
pub(super) enum Part<'a> {
    Markup(Event<'static>),
    Value(String),
    Maths(&'a Maths),
}

/// The dialect: CommonMark, with tables, footnotes and strikethrough.
pub fn parser(markdown: &str) -> Parser<'_> {
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    Parser::new_ext(markdown, options)
}

impl Prose {
    pub fn new(pieces: Vec<Piece>) -> Self {
        Self {
            pieces,
            images: BTreeMap::new(),
        }
    }

    /// Takes in the next passage if that adds rows to a table or items to a list, as a loop may.
    /// Otherwise it is given back.
    pub fn continue_with(&mut self, next: Prose) -> Option<Prose> {
        let first_line = match next.pieces.first() {
            Some(Piece::Markdown(text)) => text,
            _ => "",
        };
        let series = Series::of(first_line);
        let is_named_twice = |name| self.images.contains_key(name);
        if series.is_none()
            || series != Series::of(self.start_of_last_line())
            || next.images.keys().any(is_named_twice)
        {
            return Some(next);
        }
        for piece in next.pieces {
            match (self.pieces.last_mut(), piece) {
                (Some(Piece::Markdown(text)), Piece::Markdown(more)) => *text += &more,
                (_, piece) => self.pieces.push(piece),
            }
        }
        self.images.extend(next.images);
        None
    }

    /// Takes off the table that it ends in, if it does.
    pub fn split_off_table(&mut self) -> Option<Prose> {
        (Series::of(self.start_of_last_line())? == Series::Table).then_some(())?;
        let (mut index, mut start) = (0, 0);
        let mut is_in_table = false;
        for (position, piece) in self.pieces.iter().enumerate() {
            let Piece::Markdown(text) = piece else {
                continue;
            };
            let first = (position == 0).then_some(0);
            let later = text.match_indices('\n').map(|(at, _)| at + 1);
            for at in first.into_iter().chain(later).filter(|&at| at < text.len()) {
                let is_row = text[at..].starts_with('|');
                if is_row && !is_in_table {
                    (index, start) = (position, at);
                }
                is_in_table = is_row;
            }
        }
        let mut pieces = self.pieces.split_off(index);
        if let Some(Piece::Markdown(text)) = pieces.first_mut() {
            self.pieces
                .push(Piece::Markdown(text.drain(..start).collect()));
        }
        let images = self.images.clone();
        Some(Self { pieces, images })
    }

    fn start_of_last_line(&self) -> &str {
        let mut start = "";
        for (from_end, piece) in self.pieces.iter().rev().enumerate() {
            if let Piece::Markdown(text) = piece {
                let unended = text.strip_suffix('\n').filter(|_| from_end == 0);
                start = unended.unwrap_or(text);
                if let Some((_, line)) = start.rsplit_once('\n') {
                    return line;
                }
            }
        }
        start
    }

    /// The names of the images, with any values filled in.
    pub fn image_names(&self) -> Vec<String> {
        let markdown = self.markdown();
        let names = parser(&markdown).filter_map(|event| match event {
            Event::Start(Tag::Image { dest_url, .. }) => Some(self.as_text(&dest_url)),
            _ => None,
        });
        names.collect()
    }

    pub(super) fn parts(&self) -> Vec<Part<'_>> {
        let markdown = self.markdown();
        let events = (parser(&markdown).into_offset_iter())
            .map(|(event, range)| html_as_text(lone_tilde_as_text(event, &markdown[range])));
        let mut parts = Vec::new();
        // For each open element: whether it is kept, and whether it can hold only text.
        let mut open: Vec<(bool, bool)> = Vec::new();
        for event in TextMergeStream::new(events) {
            let is_plain = open.last().is_some_and(|&(_, is_plain)| is_plain);
            let kept = match event.into_static() {
                Event::Text(text) if is_plain => Some(Event::Text(self.as_text(&text).into())),
                Event::Text(text) => {
                    parts.extend(self.filled(&text));
                    None
                }
                Event::Code(code) => Some(Event::Code(self.as_text(&code).into())),
                Event::FootnoteReference(label) => {
                    Some(Event::FootnoteReference(self.as_text(&label).into()))
                }
                Event::Start(tag) => {
                    let holds_text = matches!(tag, Tag::Image { .. } | Tag::CodeBlock(_));
                    let tag = self.vetted(tag).filter(|_| !is_plain);
                    open.push((tag.is_some(), is_plain || holds_text));
                    tag.map(Event::Start)
                }
                Event::End(tag) => {
                    let is_kept = open.pop().is_some_and(|(is_kept, _)| is_kept);
                    is_kept.then_some(Event::End(tag))
                }
                other => Some(other),
            };
            parts.extend(kept.map(Part::Markup));
        }
        parts
    }

    fn markdown(&self) -> String {
        let pieces = self.pieces.iter().enumerate();
        let texts = pieces.map(|(index, piece)| match piece {
            Piece::Markdown(text) => harmless(text),
            _ => format!("{OPEN}{index}{CLOSE}"),
        });
        texts.collect()
    }

    fn filled(&self, text: &str) -> Vec<Part<'_>> {
        let mut parts = Vec::new();
        for (position, part) in text.split([OPEN, CLOSE]).enumerate() {
            let index = part.parse::<usize>().ok().filter(|_| position % 2 == 1);
            match index.and_then(|index| self.pieces.get(index)) {
                Some(Piece::Value(value)) => parts.push(Part::Value(one_line(value))),
                Some(Piece::Maths(maths)) => parts.push(Part::Maths(maths)),
                _ if part.is_empty() => {}
                _ => parts.push(Part::Markup(Event::Text(harmless(part).into()))),
            }
        }
        parts
    }

    fn as_text(&self, text: &str) -> String {
        let texts = self.filled(text).into_iter().map(|part| match part {
            Part::Markup(Event::Text(text)) => text.into_string(),
            Part::Markup(_) => String::new(),
            Part::Value(value) => value,
            Part::Maths(maths) => format!("${}$", maths.tex),
        });
        texts.collect()
    }

    /// `None` for a link or an image of which only the words may stay.
    fn vetted(&self, mut tag: Tag<'static>) -> Option<Tag<'static>> {
        if let Tag::FootnoteDefinition(label) = &mut tag {
            *label = self.as_text(label).into();
        }
        let is_image = matches!(tag, Tag::Image { .. });
        if let Tag::Link {
            dest_url, title, ..
        }
        | Tag::Image {
            dest_url, title, ..
        } = &mut tag
        {
            let address = self.as_text(dest_url);
            *dest_url = CowStr::from(if is_image {
                self.images.get(&address)?.clone()
            } else {
                Some(address).filter(|address| is_safe(address))?
            });
            *title = self.as_text(title).into();
        }
        Some(tag)
    }
}

#[derive(PartialEq, Eq)]
enum Series {
    Table,
    List,
}

impl Series {
    /// What a line belongs to, by its start.
    fn of(line: &str) -> Option<Self> {
        let after_number = line.trim_start_matches(|it: char| it.is_ascii_digit());
        let markers = ["- ", "* ", "+ ", "  "];
        if line.starts_with('|') {
            Some(Self::Table)
        } else {
            let is_item = markers.iter().any(|it| line.starts_with(it));
            (is_item || after_number.starts_with(". ")).then_some(Self::List)
        }
    }
}

/// Only `~~` strikes out, since one tilde is more likely a formula's.
fn lone_tilde_as_text<'a>(event: Event<'a>, typed: &str) -> Event<'a> {
    match event {
        Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough)
            if !typed.starts_with("~~") =>
        {
            Event::Text("~".into())
        }
        other => other,
    }
}

/// HTML in the prose stays text, as everywhere else.
fn html_as_text(event: Event) -> Event {
    match event {
        Event::Html(text) | Event::InlineHtml(text) => Event::Text(text),
        Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
        Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
        other => other,
    }
}

fn is_safe(address: &str) -> bool {
    let start = address.split(['/', '?', '#']).next().unwrap_or_default();
    start
        .split_once(':')
        .is_none_or(|(scheme, _)| (SCHEMES.iter()).any(|known| scheme.eq_ignore_ascii_case(known)))
}
