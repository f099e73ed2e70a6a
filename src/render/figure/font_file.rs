//! Which characters an OpenType font can draw, and how wide each is.

/// A face needs one of these tables, which hold outlines, and none of those for coloured pictures.
const OUTLINE_TABLES: [&[u8]; 3] = [b"glyf", b"CFF ", b"CFF2"];
const PICTURE_TABLES: [&[u8]; 3] = [b"sbix", b"CBDT", b"COLR"];

/// In order of the characters. Widths are shares of the font's size.
#[derive(Default)]
pub struct Advances(Vec<(u32, f32)>);

impl Advances {
    /// `index` picks a face of a collection. A face that cannot be read has no characters.
    pub fn read(file: &[u8], index: u32) -> Self {
        Self(advances(file, index as usize).unwrap_or_default())
    }

    pub fn of(&self, character: char) -> Option<f64> {
        let code = u32::from(character);
        let found = self.0.binary_search_by_key(&code, |&(code, _)| code);
        found.ok().map(|index| f64::from(self.0[index].1))
    }
}

fn advances(file: &[u8], index: usize) -> Option<Vec<(u32, f32)>> {
    let find = |tag: &[u8]| table(file, index, tag);
    let has_any = |tags: [&[u8]; 3]| tags.into_iter().any(|tag| find(tag).is_some());
    if !has_any(OUTLINE_TABLES) || has_any(PICTURE_TABLES) {
        return None;
    }
    let units_per_em = short(find(b"head")?, 18)? as f32;
    // The glyphs after the last that has a width of its own share that one's.
    let last_metric = short(find(b"hhea")?, 34)?.checked_sub(1)?;
    let metrics = find(b"hmtx")?;
    let mut advances = Vec::new();
    for (code, glyph) in glyphs(find(b"cmap")?)? {
        if glyph != 0 {
            let width = short(metrics, 4 * glyph.min(last_metric))?;
            advances.push((code as u32, width as f32 / units_per_em));
        }
    }
    Some(advances)
}

fn table<'a>(file: &'a [u8], index: usize, tag: &[u8]) -> Option<&'a [u8]> {
    let is_collection = file.starts_with(b"ttcf");
    let start = if is_collection {
        long(file, 12 + 4 * index)?
    } else {
        0
    };
    let records = file.get(start + 12..)?.chunks(16);
    let mut records = records.take(short(file, start + 4)?);
    let record = records.find(|record| record.starts_with(tag))?;
    file.get(long(record, 8)?..)
}

/// Each character's code with its glyph, from the fullest of the font's Unicode maps.
fn glyphs(cmap: &[u8]) -> Option<Vec<(usize, usize)>> {
    let mut maps = Vec::new();
    for record in cmap.get(4..)?.chunks(8).take(short(cmap, 2)?) {
        let is_unicode = matches!((short(record, 0)?, short(record, 2)?), (0, _) | (3, 1 | 10));
        if is_unicode {
            maps.push(cmap.get(long(record, 4)?..)?);
        }
    }
    let of_format = |format| maps.iter().find(|map| short(map, 0) == Some(format));
    match of_format(12) {
        Some(map) => grouped_glyphs(map),
        None => segmented_glyphs(of_format(4)?),
    }
}

/// Format 12: runs of characters that have runs of glyphs.
fn grouped_glyphs(map: &[u8]) -> Option<Vec<(usize, usize)>> {
    let mut glyphs = Vec::new();
    for group in map.get(16..)?.chunks(12).take(long(map, 12)?) {
        let codes = long(group, 0)?..=long(group, 4)?.min(char::MAX as usize);
        glyphs.extend(codes.zip(long(group, 8)?..));
    }
    Some(glyphs)
}

/// Format 4: four parallel arrays, of each segment's end, start, shift and list of glyphs.
fn segmented_glyphs(map: &[u8]) -> Option<Vec<(usize, usize)>> {
    const LAST_CODE: usize = 0xfffe;
    let array = short(map, 6)?;
    let mut glyphs = Vec::new();
    for segment in (0..array).step_by(2) {
        let end = short(map, 14 + segment)?.min(LAST_CODE);
        let start = short(map, 16 + array + segment)?;
        let shift = short(map, 16 + 2 * array + segment)?;
        let pointer = 16 + 3 * array + segment;
        let list = short(map, pointer)?;
        for code in start..=end {
            let unshifted = match list {
                0 => code,
                _ => short(map, pointer + list + 2 * (code - start))?,
            };
            if unshifted != 0 {
                glyphs.push((code, (unshifted + shift) & 0xffff));
            }
        }
    }
    Some(glyphs)
}

fn short(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_be_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

fn long(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_be_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// fontTools: `TTFont("DejaVuSans.ttf")["hmtx"]["W"]`, in 2,048ths.
    #[test]
    fn widths_are_the_fonts_own() {
        let advances = Advances::read(dejavu::sans::regular(), 0);
        assert_eq!(advances.of('W'), Some(2025.0 / 2048.0));
        assert_eq!(advances.of('i'), Some(569.0 / 2048.0));
        assert_eq!(advances.of('漢'), None);
    }

    #[test]
    fn a_damaged_file_has_no_characters() {
        for length in [0, 10, 400, 50_000] {
            let start = &dejavu::sans::regular()[..length];
            assert_eq!(Advances::read(start, 0).of('W'), None);
        }
    }
}
