//! Shorter labels of coefficients, for a table that would not fit the screen.

use foldhash::HashSet;

/// `None` if two labels would become the same.
pub fn shortened(labels: &[String]) -> Option<Vec<String>> {
    let short = Vec::from_iter(labels.iter().map(|label| without_factor_calls(label)));
    let distinct = |all: &[String]| all.iter().collect::<HashSet<_>>().len();
    (distinct(&short) == distinct(labels)).then_some(short)
}

/// `x[level]` for each `C(x, …)[level]` in a product.
fn without_factor_calls(label: &str) -> String {
    let mut short = String::new();
    let mut rest = label;
    loop {
        if let Some((variable, after)) = factor_call(rest) {
            short += variable;
            rest = after;
        }
        let Some(colon) = rest.find(":C(") else {
            return short + rest;
        };
        short += &rest[..=colon];
        rest = &rest[colon + 1..];
    }
}

/// The first argument of the `C(…)` that starts the text, and the level that follows with the rest.
fn factor_call(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix("C(")?;
    let (mut depth, mut comma) = (0, None);
    for (at, character) in inside.char_indices() {
        match character {
            ')' if depth == 0 => {
                let parts = (&inside[..comma.unwrap_or(at)], &inside[at + 1..]);
                return parts.1.starts_with('[').then_some(parts);
            }
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            ',' if depth == 0 => comma = comma.or(Some(at)),
            _ => {}
        }
    }
    None
}
