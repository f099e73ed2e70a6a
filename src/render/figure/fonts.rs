//! The font for each character: the bundled one, or else one of the system's, which are not looked
//! at until a character needs them.

use super::font_file::Advances;
use resvg::usvg::fontdb::{self, Database, FaceInfo};
use resvg::usvg::{Font, FontData, FontFamily, FontKey, FontResolver};
use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};
use unicode_width::UnicodeWidthChar;

pub const BUNDLED_FAMILY: &str = "DejaVu Sans";
const REGULAR_WEIGHT: u16 = 400;
const BOLD_WEIGHT: u16 = 700;
/// CSS's semibold, which is nearer to bold than to regular.
const LIGHTEST_BOLD: u16 = 600;
/// In font sizes. The reader of an SVG may have a font for what no font here has.
const UNKNOWN_WIDTH: f64 = 1.0;

/// The regular face and the bold.
static BUNDLED: LazyLock<[Face; 2]> = LazyLock::new(|| [false, true].map(Face::bundled));
static DATABASE: LazyLock<Database> = LazyLock::new(|| {
    let mut database = Database::new();
    database.load_system_fonts();
    database
});
static SYSTEM: LazyLock<Vec<Face>> = LazyLock::new(system_faces);

pub struct Face {
    /// With nothing in it that needs escaping.
    pub family: String,
    pub is_bold: bool,
    /// `None` for a bundled face.
    id: Option<fontdb::ID>,
    advances: OnceLock<Advances>,
}

impl Face {
    fn bundled(is_bold: bool) -> Self {
        Self {
            family: BUNDLED_FAMILY.into(),
            is_bold,
            id: None,
            advances: OnceLock::new(),
        }
    }

    fn of_system(info: &FaceInfo) -> Option<Self> {
        let (name, _) = info.families.first()?;
        let is_plain = |character: &char| character.is_alphanumeric() || " -".contains(*character);
        Some(Self {
            family: name.chars().filter(is_plain).collect(),
            is_bold: info.weight.0 >= LIGHTEST_BOLD,
            id: Some(info.id),
            advances: OnceLock::new(),
        })
    }

    fn with_file<T>(&self, read: impl FnOnce(&[u8], u32) -> T) -> Option<T> {
        match self.id {
            Some(id) => DATABASE.with_face_data(id, read),
            None if self.is_bold => Some(read(dejavu::sans::bold(), 0)),
            None => Some(read(dejavu::sans::regular(), 0)),
        }
    }

    fn advance(&self, character: char) -> Option<f64> {
        let read = || self.with_file(Advances::read).unwrap_or_default();
        self.advances.get_or_init(read).of(character)
    }
}

/// One regular and one bold face of each family, those first that look most like the bundled font.
fn system_faces() -> Vec<Face> {
    let upright = |info: &&FaceInfo| info.style == fontdb::Style::Normal;
    let mut infos: Vec<&FaceInfo> = DATABASE.faces().filter(upright).collect();
    infos.sort_by_cached_key(|info| {
        let name = info.post_script_name.clone();
        let weight = info.weight.0;
        let oddness = (weight.abs_diff(REGULAR_WEIGHT)).min(weight.abs_diff(BOLD_WEIGHT));
        let is_narrow = info.stretch != fontdb::Stretch::Normal;
        let is_unlike = !name.contains("Sans") || info.monospaced || is_narrow;
        (is_unlike, oddness, info.index, name)
    });
    let mut seen = HashSet::new();
    let faces = infos.into_iter().filter_map(Face::of_system);
    faces
        .filter(|face| face.family != BUNDLED_FAMILY)
        .filter(|face| seen.insert((face.family.clone(), face.is_bold)))
        .collect()
}

fn face_among(faces: &'static [Face], character: char, is_bold: bool) -> Option<&'static Face> {
    let has_it = |face: &&Face| face.advance(character).is_some();
    let regular = faces.iter().filter(|face| !face.is_bold).find(has_it)?;
    let is_its_bold = |face: &&Face| is_bold && face.is_bold && face.family == regular.family;
    let bold = faces.iter().filter(is_its_bold).find(has_it);
    Some(bold.unwrap_or(regular))
}

fn face_for(character: char, is_bold: bool) -> Option<&'static Face> {
    face_among(&*BUNDLED, character, is_bold).or_else(|| face_among(&SYSTEM, character, is_bold))
}

/// Accents, joiners and the like, which go with the character before.
fn takes_no_room(character: char) -> bool {
    character.width().unwrap_or(0) == 0
}

/// In font sizes. Kerning and ligatures make a text narrower, if anything.
pub fn width(text: &str, is_bold: bool) -> f64 {
    let advance = |character: char| {
        let face = face_for(character, is_bold);
        let advance = face.and_then(|face| face.advance(character));
        advance.unwrap_or(f64::from(!takes_no_room(character)) * UNKNOWN_WIDTH)
    };
    text.chars().map(advance).sum()
}

/// The text in pieces that one face draws, with that face unless it is the usual one.
pub fn runs(text: &str, is_bold: bool) -> Vec<(String, Option<&'static Face>)> {
    let address = |face: Option<&Face>| face.map(std::ptr::from_ref);
    let mut runs: Vec<(String, Option<&Face>)> = Vec::new();
    for character in text.chars() {
        let is_unusual = |face: &&Face| face.id.is_some() || face.is_bold != is_bold;
        let face = face_for(character, is_bold).filter(is_unusual);
        let goes_on = |last: Option<&Face>| {
            let is_its_space = character == ' ' && last.is_some_and(|it| it.advance(' ').is_some());
            address(last) == address(face) || takes_no_room(character) || is_its_space
        };
        match runs.last_mut() {
            Some((run, last)) if goes_on(*last) => run.push(character),
            _ => runs.push((character.into(), face)),
        }
    }
    runs
}

/// The characters that no font has, each once.
pub fn lacking(text: &str) -> Vec<char> {
    let mut seen = HashSet::new();
    text.chars()
        .filter(|&character| !character.is_ascii() && !takes_no_room(character))
        .filter(|&character| seen.insert(character) && face_for(character, false).is_none())
        .collect()
}

/// Finds the faces that [`runs`] named. The bundled ones have the first keys.
pub struct Resolver;

impl FontResolver for Resolver {
    fn select_font(&self, font: &Font) -> Option<FontKey> {
        let is_bold = font.weight() >= LIGHTEST_BOLD;
        let index = match font.families().first() {
            Some(FontFamily::Named(family)) if family != BUNDLED_FAMILY => {
                let is_named = |face: &Face| face.family == *family && face.is_bold == is_bold;
                BUNDLED.len() + SYSTEM.iter().position(is_named)?
            }
            _ => usize::from(is_bold),
        };
        Some(FontKey(index as u64))
    }

    fn select_fallback(&self, _: char, _: &Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, FontKey(key): FontKey) -> Option<FontData> {
        let index = key as usize;
        let face = match BUNDLED.get(index) {
            Some(face) => face,
            None => SYSTEM.get(index - BUNDLED.len())?,
        };
        face.with_file(|bytes, index| FontData::new(bytes.to_vec(), index))
    }
}
