//! Any text as ASCII that LaTeX prints and does not run.

use super::symbols::{accent, plainer, symbol, without_accent};
use crate::render::text::{one_line, truncated_in_middle};
use unicode_width::UnicodeWidthChar;

/// TeX reads lines of up to 200,000 bytes, and a character can take thirty.
const MOST_CHARACTERS: usize = 5000;
/// A line may break anywhere in a word past this length, which might not fit a column.
const LONGEST_WORD: usize = 24;

pub fn escape(text: &str) -> String {
    let text = truncated_in_middle(&one_line(text), MOST_CHARACTERS);
    // Characters of no width escape that cut.
    let characters: Vec<char> = text.chars().take(MOST_CHARACTERS).collect();
    let mut escaped = String::new();
    let mut word_length = 0;
    for (index, &character) in characters.iter().enumerate() {
        word_length = if character == ' ' { 0 } else { word_length + 1 };
        if word_length > LONGEST_WORD {
            escaped += r"\allowbreak{}";
            word_length = 1;
        }
        let before = characters[..index].last().copied();
        let after = characters.get(index + 1).copied();
        match character {
            '-' if is_minus(before, after) => escaped += "$-$",
            // TeX would drop it.
            ' ' if before.is_none_or(|it| it == ' ') => escaped += r"\ ",
            // Two would make a dash.
            '-' if after == Some('-') => escaped += "-{}",
            _ => match after.and_then(accent) {
                Some(command) if character.is_ascii_alphabetic() => {
                    escaped += &accented(command, character);
                }
                _ => escaped += &spelled(character),
            },
        }
    }
    escaped
}

fn is_minus(before: Option<char>, after: Option<char>) -> bool {
    before.is_none_or(|it| " ([".contains(it)) && after.is_some_and(|it| it.is_ascii_digit())
}

fn spelled(character: char) -> String {
    match character {
        '&' | '%' | '$' | '#' | '_' | '{' | '}' => format!("\\{character}"),
        // After \\ or a rule, these would start an argument.
        '[' | ']' | '*' => format!("{{{character}}}"),
        '\\' => r"\textbackslash{}".into(),
        '^' => r"\textasciicircum{}".into(),
        '`' => r"\`{}".into(),
        '"' => "{''}".into(),
        _ if character.is_ascii() && !"<>|~".contains(character) => character.into(),
        _ => symbol(character).unwrap_or_else(|| simplified(character)),
    }
}

fn accented(command: char, letter: char) -> String {
    format!("\\{command}{{{}}}", spelled(letter))
}

/// At worst, its number in Unicode, which at least tells it from others.
fn simplified(character: char) -> String {
    if is_spelled_by_number(character) {
        let number = character as u32;
        return format!("{{\\scriptsize[U+{number:04X}]}}\\allowbreak{{}}");
    }
    match without_accent(character) {
        Some((command, letter)) if letter.is_ascii() => accented(command, letter),
        // TeX cannot stack accents.
        Some((_, letter)) => spelled(letter),
        None => plainer(character).map(spelled).unwrap_or_default(),
    }
}

pub fn is_spelled_by_number(character: char) -> bool {
    !character.is_ascii()
        && character.width() != Some(0)
        && symbol(character).is_none()
        && without_accent(character).is_none()
        && plainer(character).is_none()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_printed_and_not_run() {
        assert_eq!(escape(r"\input{a}"), r"\textbackslash{}input\{a\}");
        assert_eq!(escape("[1]*"), "{[}1{]}{*}");
    }

    #[test]
    fn other_scripts_stay_readable() {
        assert_eq!(escape("Zoë Łódź"), r#"Zo\"{e} \L{}\'{o}d\'{z}"#);
        assert_eq!(escape("e\u{301}"), r"\'{e}");
        assert_eq!(escape("Щука µ Ω"), r"Shchuka $\mu$ $\Omega$");
        assert!(escape("中").contains("[U+4E2D]"));
    }

    #[test]
    fn only_a_sign_becomes_a_minus() {
        assert_eq!(escape("t-test -2 2020-01"), "t-test $-$2 2020-01");
    }

    #[test]
    fn every_character_becomes_printable_ascii() {
        for character in ('\0'..='\u{33ff}').chain('\u{fb00}'..='\u{1f6ff}') {
            let escaped = escape(&character.to_string());
            assert!(escaped.bytes().all(|byte| matches!(byte, b' '..=b'~')));
        }
    }
}
