//! Backslashes in quoted text, which may be escapes or the separators of a Windows path.

use crate::error::Result;

/// The text between a literal's quotes. Only `\n`, `\t`, `\\` and the quotes are escapes, and none
/// is in a Windows path: one that starts with a drive or a server, and has an extension or a
/// backslash that is no escape.
pub(super) fn unescape(body: &str) -> String {
    let mut text = String::new();
    let mut has_plain_backslash = false;
    let mut characters = body.chars();
    while let Some(character) = characters.next() {
        if character != '\\' {
            text.push(character);
            continue;
        }
        match characters.next() {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some(escaped @ ('\\' | '"' | '\'')) => text.push(escaped),
            other => {
                has_plain_backslash = true;
                text.push('\\');
                text.extend(other);
            }
        }
    }
    let names_a_file = has_plain_backslash || has_extension(body);
    if names_a_file && (starts_with_drive(body) || starts_with_server(body)) {
        return body.to_owned();
    }
    text
}

/// With one backslash, so that it was not typed with escapes in mind.
fn starts_with_drive(body: &str) -> bool {
    let rest = body.strip_prefix(|letter: char| letter.is_ascii_alphabetic());
    rest.is_some_and(|rest| rest.starts_with(r":\") && !rest.starts_with(r":\\"))
}

/// As in `\\server\share`, and not the escaped `\\\\server\\share`.
fn starts_with_server(body: &str) -> bool {
    let rest = body.strip_prefix(r"\\");
    rest.is_some_and(|rest| !rest.starts_with('\\') && !rest.contains(r"\\") && rest.contains('\\'))
}

fn has_extension(body: &str) -> bool {
    let extension = body.rsplit_once('.').map_or("", |(_, last)| last);
    !extension.is_empty() && extension.chars().all(|letter| letter.is_ascii_alphabetic())
}

/// Refuses a path that bears the marks of an escape: a line break, a tab, or one backslash where a
/// server's name has two. It asks only the text, so it holds however that was put together.
pub fn require_intact_path(path: &str) -> Result<()> {
    let lost_a_backslash = path.starts_with('\\') && !path.starts_with(r"\\");
    let cause = if path.contains('\n') {
        r"holds a line break, which is what \n means in quotes"
    } else if path.contains('\t') {
        r"holds a tab, which is what \t means in quotes"
    } else if lost_a_backslash {
        r"starts with one backslash, which is what \\ means in quotes"
    } else {
        return Ok(());
    };
    let typed = path.replace('\n', r"\n").replace('\t', r"\t");
    let mended = typed.replace('\\', "/");
    let on_a_server = if lost_a_backslash {
        format!(", or \"/{mended}\" for a server")
    } else {
        String::new()
    };
    refuse!("the path {typed} {cause}";
        "forward slashes work on Windows too: write \"{mended}\"{on_a_server}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_kept_or_refused() {
        for kept in [r"C:\temp\new.csv", r"\\server\share\new.csv", r"raw\a.csv"] {
            assert_eq!(unescape(kept), kept);
            assert!(require_intact_path(kept).is_ok());
        }
        for changed in [r"data\new.csv", r"a\temp", r"\\server\new", r"\\server"] {
            assert!(require_intact_path(&unescape(changed)).is_err());
        }
        assert_eq!(unescape(r"A:\n"), "A:\n");
        assert_eq!(unescape(r"1:\t2.x"), "1:\t2.x");
        assert_eq!(unescape(r"\\\\server\\new"), r"\\server\new");
    }
}
