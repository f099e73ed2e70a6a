//! The images that prose names, as addresses that hold their bytes.

use crate::error::{Form, Result, Source};
use crate::table::{folders, read};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use std::path::{Path, PathBuf};

/// More than any photograph, and as much as a page can carry and still be sent.
const MOST_MEGABYTES: usize = 25;
/// Room for the declaration and comments that may come before an SVG's root.
const SVG_PROLOGUE_BYTES: usize = 4096;

pub fn embedded(name: &str, folder: &Path) -> Result<String> {
    if name.starts_with("data:image/") {
        return Ok(name.to_owned());
    }
    if name.contains("://") || name.starts_with("//") {
        refuse!("an image must be a local file, since a page fetches nothing";
            "save it beside the script and name that file; or drop the ! to make this a link");
    }
    let path = locate(name, folder);
    let shown = path.display();
    if !folders::is_file(&path) {
        refuse!("there is no image file {shown}";
            "its name starts from the script's folder; a script that draws it must do so first");
    }
    address(&read::read_file(&path)?, &shown.to_string())
}

/// `None` unless the name is that of an attachment.
pub fn attached(name: &str, cell: &Source) -> Option<Result<String>> {
    let (Form::Markdown(images), Some(wanted)) = (&cell.form, name.strip_prefix("attachment:"))
    else {
        return None;
    };
    let unescaped = wanted.replace("%20", " ");
    let mut images = images.iter();
    let Some((_, text)) = images.find(|(name, _)| name == wanted || *name == unescaped) else {
        return Some(Err(error!("no image {wanted} is attached")));
    };
    // An SVG may be attached as it stands.
    let bytes = STANDARD.decode(text.split_whitespace().collect::<String>());
    Some(address(bytes.as_deref().unwrap_or(text.as_bytes()), wanted))
}

fn address(bytes: &[u8], shown: &str) -> Result<String> {
    if bytes.len() > MOST_MEGABYTES * 1_000_000 {
        refuse!("{shown} is over {MOST_MEGABYTES} MB, the most that an image may be";
            "save it at a smaller size");
    }
    let Some(kind) = media_type(bytes) else {
        refuse!("{shown} is not an image that a page can show";
            "use a PNG, JPEG, GIF, WebP or SVG file");
    };
    Ok(format!(
        "data:image/{kind};base64,{}",
        STANDARD.encode(bytes)
    ))
}

/// Markdown has a space in a name written as in an address.
fn locate(name: &str, folder: &Path) -> PathBuf {
    let as_typed = folder.join(name);
    if folders::exists(&as_typed) {
        as_typed
    } else {
        folder.join(name.replace("%20", " "))
    }
}

/// From the contents, so that no other file gets into a page by its name.
fn media_type(bytes: &[u8]) -> Option<&'static str> {
    match bytes {
        [0x89, b'P', b'N', b'G', ..] => Some("png"),
        [0xff, 0xd8, 0xff, ..] => Some("jpeg"),
        [b'G', b'I', b'F', b'8', ..] => Some("gif"),
        _ if bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WEBP") => Some("webp"),
        _ => is_svg(bytes).then_some("svg+xml"),
    }
}

fn is_svg(bytes: &[u8]) -> bool {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SVG_PROLOGUE_BYTES)]);
    let mut tags = start.split('<');
    let is_blank = |text: &str| text.trim_start_matches('\u{feff}').trim().is_empty();
    tags.next().is_some_and(is_blank)
        && (tags.find(|tag| !tag.starts_with(['?', '!']))).is_some_and(|tag| tag.starts_with("svg"))
}
