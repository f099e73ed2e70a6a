//! Backslashes in quoted text, which may be escapes or the separators of a Windows path.

use crate::error::Result;

/// The text between a literal's quotes. Only `\n`, `\t`, `\\` and the quotes are escapes, and none
/// is in what can only be a Windows path.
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
    let names_a_drive = body.get(1..3) == Some(":\\") && body.get(3..4) != Some("\\");
    let names_a_server = body.starts_with(r"\\") && !body.starts_with(r"\\\");
    if names_a_drive || (names_a_server && has_plain_backslash) {
        return body.to_owned();
    }
    text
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
        assert_eq!(unescape(r"\\\\server\\new"), r"\\server\new");
    }
}
