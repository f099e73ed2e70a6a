//! Which dollar signs enclose mathematics, and which are money.

use std::ops::Range;

/// What follows a sign that names the currency, as in "Income ($)".
const AFTER_A_CURRENCY: [char; 9] = [')', ']', ',', ';', ':', '/', '"', '\'', '$'];
/// No sum of money holds these.
const TEX_SIGNS: [char; 3] = ['\\', '^', '_'];

pub struct Enclosed {
    pub tex: Range<usize>,
    pub is_displayed: bool,
    /// After the closing dollars.
    pub end: usize,
}

/// The mathematics that the dollar sign at `start` opens, if it does.
pub fn mathematics_at(text: &str, start: usize) -> Option<Enclosed> {
    let is_displayed = text[start..].starts_with("$$");
    let dollars = if is_displayed { "$$" } else { "$" };
    let from = start + dollars.len();
    let to = from + next_dollar(&text[from..])?;
    let end = to + dollars.len();
    let tex = &text[from..to];
    let is_closed = text[to..].starts_with(dollars) && !tex.trim().is_empty();
    let is_mathematics = is_closed
        && !tex.starts_with(AFTER_A_CURRENCY)
        && (is_displayed || is_inline(&text[..start], tex, &text[end..]));
    is_mathematics.then_some(Enclosed {
        tex: from..to,
        is_displayed,
        end,
    })
}

/// The mathematics that `\(` or `\[` opens at `start`, as in LaTeX. Markdown has `\[1\]` for plain
/// brackets, so those must hold a sign of mathematics.
pub fn bracketed_at(text: &str, start: usize) -> Option<Enclosed> {
    let (opener, closer, is_displayed) = [(r"\(", r"\)", false), (r"\[", r"\]", true)]
        .into_iter()
        .find(|(opener, ..)| text[start..].starts_with(opener))?;
    let from = start + opener.len();
    let (tex, _) = text[from..].split(opener).next()?.split_once(closer)?;
    let has_signs = tex.contains(TEX_SIGNS) || tex.contains('=');
    let is_mathematics = !tex.trim().is_empty()
        && !tex.contains("\n\n")
        && !tex.contains('`')
        && (has_signs || !is_displayed);
    is_mathematics.then_some(Enclosed {
        tex: from..from + tex.len(),
        is_displayed,
        end: from + tex.len() + closer.len(),
    })
}

/// Mathematics runs neither past its paragraph nor into code.
fn next_dollar(text: &str) -> Option<usize> {
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        match character {
            '$' => return Some(at),
            '\\' => drop(characters.next()),
            '`' => return None,
            '\n' if text[at + 1..].trim_start_matches(' ').starts_with('\n') => return None,
            _ => {}
        }
    }
    None
}

/// Pandoc's rule, with a value in braces counted as a number, and a few more signs of money.
fn is_inline(before: &str, tex: &str, after: &str) -> bool {
    let is_amount = |text: &str| text.starts_with(|it: char| it.is_ascii_digit() || it == '{');
    let has_tex_signs = tex.contains(TEX_SIGNS);
    let is_spaced = [tex.chars().next(), tex.chars().next_back()]
        .map(|end| end.is_some_and(char::is_whitespace));
    if is_spaced.contains(&true) {
        return is_spaced == [true; 2] && tex.contains(['\\', '^']) && !is_amount(tex.trim());
    }
    if is_amount(after) {
        // `$\pm$5`, but not `${low}-${high}`.
        return tex.starts_with('\\');
    }
    // `US$5` and R's `d$x`, but not `CO$_2$`.
    if before.ends_with(|it: char| it.is_ascii_alphanumeric()) {
        return tex.starts_with(TEX_SIGNS);
    }
    has_tex_signs || !(is_amount(tex) && has_words(tex))
}

/// As in "$5 a head (US$)".
fn has_words(text: &str) -> bool {
    let is_word = |word: &str| word.chars().take_while(|it| it.is_alphabetic()).count() > 1;
    !text.contains(['=', '+', '<', '>']) && text.split([' ', '\n', '(']).skip(1).any(is_word)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn first_tex(text: &str) -> Option<&str> {
        let mut dollars = text.match_indices('$');
        dollars.find_map(|(at, _)| Some(&text[mathematics_at(text, at)?.tex]))
    }

    #[test]
    fn money_is_not_mathematics() {
        for text in [
            "$5 and $10",
            "$5-$10, or 5$ and 10$",
            "costs ${price}, or ${low}-${high}",
            "from **${a.b_c}** to **${d}**",
            "${price} a head (in US$).",
            "Income ($) and Balance ($), in $/hour or $/day",
            "m$coef and d$x",
            "$5\n\nx$",
        ] {
            assert_eq!(first_tex(text), None, "{text}");
        }
    }

    #[test]
    fn mathematics_is_found_beside_money() {
        for (text, tex) in [
            ("$5 buys $x$", "x"),
            ("the $n$th", "n"),
            ("$2x + ab$", "2x + ab"),
            ("CO$_2$", "_2"),
            (r"$ \hat{y} $", r" \hat{y} "),
            (r"$p = \$5$", r"p = \$5"),
            ("$$\na\n$$", "\na\n"),
        ] {
            assert_eq!(first_tex(text), Some(tex), "{text}");
        }
    }
}
