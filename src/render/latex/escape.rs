//! Any text as LaTeX that prints it and does not run it. What is beyond ASCII is left to `ascii`.

use crate::render::text::{one_line, truncated_in_middle};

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
        // Before a letter, so as not to part one from its accent.
        if word_length > LONGEST_WORD && (character.is_ascii() || character.is_alphabetic()) {
            escaped += r"\allowbreak{}";
            word_length = 1;
        }
        let before = characters[..index].last().copied();
        let after = characters.get(index + 1).copied();
        match character {
            '-' if is_minus(before, after) => escaped += "$-$",
            // Two would make a dash.
            '-' if after == Some('-') => escaped += "-{}",
            // TeX would drop it.
            ' ' if before.is_none_or(|it| it == ' ') => escaped += r"\ ",
            '&' | '%' | '$' | '#' | '_' | '{' | '}' => escaped.extend(['\\', character]),
            // After \\ or a rule, these would start an argument.
            '[' | ']' | '*' => escaped.extend(['{', character, '}']),
            // The default font has other signs in their places.
            '<' | '>' | '|' => escaped.extend(['$', character, '$']),
            '~' => escaped += r"$\sim$",
            '\\' => escaped += r"\textbackslash{}",
            '^' => escaped += r"\textasciicircum{}",
            '`' => escaped += r"\`{}",
            '"' => escaped += "{''}",
            _ => escaped.push(character),
        }
    }
    escaped
}

fn is_minus(before: Option<char>, after: Option<char>) -> bool {
    before.is_none_or(|it| " ([".contains(it)) && after.is_some_and(|it| it.is_ascii_digit())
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
    fn only_a_sign_becomes_a_minus() {
        assert_eq!(escape("t-test -2 2020-01"), "t-test $-$2 2020-01");
    }
}
