//! LaTeX in ASCII alone, since pdfLaTeX stops at a character that it has no font for.

use super::symbols::{accent, plainer, romanised, symbol, without_accent};
use std::collections::BTreeSet;
use unicode_width::UnicodeWidthChar;

pub fn in_ascii(latex: &str) -> String {
    let mut ascii = String::new();
    let mut characters = latex.chars().peekable();
    while let Some(character) = characters.next() {
        match characters.peek().copied().and_then(accent) {
            Some(command) if character.is_ascii_alphabetic() => {
                ascii += &accented(command, character);
            }
            _ if character.is_ascii() => ascii.push(character),
            _ => ascii += &spelled(character).unwrap_or_else(|| numbered(character)),
        }
    }
    ascii
}

/// The characters that a reader will not find in the page.
pub fn replaced_in(latex: &str) -> BTreeSet<char> {
    let mut characters: BTreeSet<char> = latex.chars().filter(|it| !it.is_ascii()).collect();
    characters.retain(|&it| is_numbered(it) || romanised(it).is_some());
    characters
}

pub fn is_numbered(character: char) -> bool {
    !character.is_ascii() && spelled(character).is_none()
}

fn spelled(character: char) -> Option<String> {
    if character.is_ascii() {
        return Some(character.into());
    }
    if character.width() == Some(0) {
        return Some(String::new());
    }
    let simplified = || match without_accent(character) {
        Some((command, letter)) if letter.is_ascii() => Some(accented(command, letter)),
        // TeX cannot stack accents.
        Some((_, letter)) => spelled(letter),
        None => spelled(plainer(character)?),
    };
    symbol(character)
        .or_else(|| romanised(character))
        .or_else(simplified)
}

fn accented(command: char, letter: char) -> String {
    format!("\\{command}{{{letter}}}")
}

/// Its number in Unicode at least tells a character from others.
fn numbered(character: char) -> String {
    let number = character as u32;
    format!("{{\\scriptsize[U+{number:04X}]}}\\allowbreak{{}}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_scripts_stay_readable() {
        assert_eq!(in_ascii("Zoë Łódź"), r#"Zo\"{e} \L{}\'{o}d\'{z}"#);
        assert_eq!(in_ascii("e\u{301}"), r"\'{e}");
        assert_eq!(in_ascii("Щука µ Ω"), r"Shchuka $\mu$ $\Omega$");
        assert!(in_ascii("中").contains("[U+4E2D]"));
        assert_eq!(replaced_in("é中Щα中"), ['Щ', '中'].into());
    }

    #[test]
    fn every_character_becomes_ascii() {
        let all: String = ('\0'..='\u{33ff}')
            .chain('\u{fb00}'..='\u{1f6ff}')
            .collect();
        assert!(in_ascii(&all).is_ascii());
    }
}
