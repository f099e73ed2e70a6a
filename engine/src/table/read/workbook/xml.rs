//! The XML parts of a zip archive, as a stream of events.

use super::errors::unreadable;
use crate::context::Context;
use crate::error::Result;
use crate::table::files::require_memory_to_load;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use std::borrow::Cow;
use std::io::{BufReader, Cursor};
use std::str::FromStr;
use zip::ZipArchive;

pub struct Archive<'a>(ZipArchive<Cursor<&'a [u8]>>);

/// Names are without their namespace's prefix. An empty element starts and ends.
pub enum Node<'a> {
    Start(&'a str, Element<'a>),
    Text(&'a str),
    End(&'a str),
}

#[derive(Clone, Copy)]
pub struct Element<'a>(&'a BytesStart<'a>);

impl<'a> Archive<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(unreadable)?;
        let mut largest = 0;
        for index in 0..zip.len() {
            largest = largest.max(zip.by_index_raw(index).map_err(unreadable)?.size());
        }
        // One part is read at a time, and its markup, which is half of it or more, is not kept.
        require_memory_to_load(largest / 2, "this workbook, once unpacked,")?;
        Ok(Self(zip))
    }

    pub fn has(&self, part: &str) -> bool {
        self.find(part).is_some()
    }

    /// Spreadsheets mind neither letter case nor the slant of the slashes.
    fn find(&self, part: &str) -> Option<usize> {
        let is_part = |name: &str| name.replace('\\', "/").eq_ignore_ascii_case(part);
        let mut names = self.0.file_names();
        names.position(|name| name.is_ok_and(|name| is_part(&name)))
    }

    pub fn walk(
        &mut self,
        part: &str,
        context: &Context,
        mut visit: impl FnMut(Node) -> Result<()>,
    ) -> Result<()> {
        let Some(index) = self.find(part) else {
            return Err(unreadable(format!("it lacks {part}")));
        };
        let file = self.0.by_index(index).map_err(unreadable)?;
        let mut reader = Reader::from_reader(BufReader::new(file));
        reader.config_mut().expand_empty_elements = true;
        let mut buffer = Vec::new();
        let mut depth = 0_usize;
        loop {
            context.checkpoint()?;
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(unreadable)? {
                Event::Start(tag) => {
                    depth += 1;
                    visit(Node::Start(tag.local_name().into_inner(), Element(&tag)))?;
                }
                Event::End(tag) => {
                    depth = depth.saturating_sub(1);
                    visit(Node::End(tag.local_name().into_inner()))?;
                }
                Event::Text(text) => visit(Node::Text(&text.xml10_content()))?,
                Event::CData(text) => visit(Node::Text(&text.xml10_content()))?,
                Event::GeneralRef(name) => {
                    let entity = format!("&{};", &*name);
                    let text = quick_xml::escape::unescape(&entity).map_err(unreadable)?;
                    visit(Node::Text(&text))?;
                }
                Event::Eof if depth > 0 => return Err(unreadable(format!("{part} ends early"))),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    }
}

impl<'a> Element<'a> {
    /// The values of the attributes of this name, under any prefix.
    pub fn all(self, name: &str) -> impl Iterator<Item = Cow<'a, str>> {
        let mut attributes = self.0.attributes();
        attributes.with_checks(false);
        attributes
            .map_while(|attribute| attribute.ok())
            .filter(move |attribute| attribute.key.local_name().into_inner() == name)
            .filter_map(|attribute| attribute.normalized_value(XmlVersion::default()).ok())
    }

    pub fn get(self, name: &str) -> Option<Cow<'a, str>> {
        self.all(name).next()
    }

    pub fn text(self, name: &str) -> String {
        self.get(name).unwrap_or_default().into_owned()
    }

    pub fn number<T: FromStr>(self, name: &str) -> Option<T> {
        self.get(name)?.trim().parse().ok()
    }

    pub fn is_set(self, name: &str) -> bool {
        let value = self.get(name).unwrap_or_default();
        value == "1" || value.eq_ignore_ascii_case("true")
    }
}
