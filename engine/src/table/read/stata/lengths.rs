//! The crate fills a buffer of whatever length an entry claims, up to 4 GB, before it finds the
//! file too short. So the lengths of each section are checked before it gets there.

use dta::stata::dta::byte_order::ByteOrder;
use dta::stata::dta::header::Header;
use dta::stata::dta::release::Release;
use std::cell::Cell;
use std::io::{self, Read};

/// The bytes that the crate has yet to read.
pub struct Unread<'a>(pub Cell<&'a [u8]>);

impl Read for &Unread<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut rest = self.0.get();
        let count = rest.read(buffer)?;
        self.0.set(rest);
        Ok(count)
    }
}

/// A run of entries, each with its length in four bytes.
struct Section {
    opening: &'static [u8],
    /// How each entry starts.
    tag: &'static [u8],
    /// The bytes between the tag and the length.
    before: usize,
    /// The bytes after the length that it does not count.
    uncounted: usize,
}

impl Section {
    /// What follows the last entry; `None` if one runs past the end of the file.
    fn pass<'a>(&self, unread: &Unread<'a>, header: &Header) -> Option<&'a [u8]> {
        let mut rest = unread.0.get().strip_prefix(self.opening)?;
        while !rest.is_empty()
            && let Some(entry) = rest.strip_prefix(self.tag)
        {
            let (length, contents) = entry.get(self.before..)?.split_first_chunk()?;
            let length = match header.byte_order() {
                ByteOrder::BigEndian => u32::from_be_bytes(*length),
                ByteOrder::LittleEndian => u32::from_le_bytes(*length),
            };
            rest = contents.get(length as usize..)?.get(self.uncounted..)?;
        }
        Some(rest)
    }
}

pub fn characteristics_fit(unread: &Unread, header: &Header) -> bool {
    if header.release() < Release::V110 {
        return true;
    }
    if header.release().is_xml_like() {
        let section = Section {
            opening: b"<characteristics>",
            tag: b"<ch>",
            before: 0,
            uncounted: "</ch>".len(),
        };
        let rest = section.pass(unread, header);
        return rest.is_some_and(|rest| rest.starts_with(b"</"));
    }
    let section = Section {
        opening: b"",
        tag: &[1],
        before: 0,
        uncounted: 0,
    };
    let rest = section.pass(unread, header);
    rest.is_some_and(|rest| rest.starts_with(&[0]))
}

pub fn long_strings_fit(unread: &Unread, header: &Header) -> bool {
    let section = Section {
        opening: b"<strls>",
        tag: b"GSO",
        // The variable, the observation and the type.
        before: match header.release() {
            Release::V117 => 4 + 4 + 1,
            _ => 4 + 8 + 1,
        },
        uncounted: 0,
    };
    !header.release().supports_long_strings() || section.pass(unread, header).is_some()
}

pub fn value_labels_fit(unread: &Unread, header: &Header) -> bool {
    let release = header.release();
    // A name, and three bytes of padding.
    let name = match release {
        _ if release < Release::V108 => return true,
        _ if release < Release::V110 => 9 + 3,
        _ if release < Release::V118 => 33 + 3,
        _ => 129 + 3,
    };
    if release.is_xml_like() {
        let section = Section {
            opening: b"<value_labels>",
            tag: b"<lbl>",
            before: 0,
            uncounted: name + "</lbl>".len(),
        };
        return section.pass(unread, header).is_some();
    }
    let section = Section {
        opening: b"",
        tag: b"",
        before: 0,
        uncounted: name,
    };
    section.pass(unread, header).is_some()
}
