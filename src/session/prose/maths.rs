//! The mathematics in prose, and the numbers that it quotes.

use super::dollars::Enclosed;
use super::draft::{Draft, final_command};
use super::values::Quoter;
use crate::error::{ErrorKind, Result};
use crate::render::maths::{Maths, takes_an_argument};
use crate::session::types::Session;
use crate::syntax::{Expr, ExprKind};

impl Session {
    pub(super) fn maths(
        &self,
        draft: &Draft,
        enclosed: &Enclosed,
        quoter: &dyn Quoter,
    ) -> Result<Maths> {
        let mut tex = String::new();
        // For each byte of the TeX, where it comes from in the draft.
        let mut origins = Vec::new();
        let mut at = enclosed.tex.start;
        while at < enclosed.tex.end {
            let rest = &draft.text[at..enclosed.tex.end];
            let (text, length) = match self.number_in_maths(draft, at, &tex, rest, quoter)? {
                Some(number) => number,
                None => next_token(&tex, rest),
            };
            tex += &text;
            origins.resize(tex.len(), at);
            at += length;
        }
        Maths::new(&tex, enclosed.is_displayed).map_err(|bad| {
            let origin = |byte: usize| origins.get(byte).copied().unwrap_or(enclosed.tex.end);
            let advice = if tex.contains('\\') {
                "the commands of LaTeX's mathematics and of amsmath are known, but no packages \
                 or macros; in backticks, TeX is shown as it is typed"
            } else {
                "what stands between dollar signs is TeX; for a dollar sign itself, write \\$"
            };
            let error = error!("this mathematics cannot be read: {}", bad.cause; "{advice}");
            error.at(&draft.place(origin(bad.range.start)..origin(bad.range.end)))
        })
    }

    /// Braces are TeX's, unless they stand free, where TeX has no use for them, and name a number.
    /// Gives its TeX, and the length of what it replaces.
    fn number_in_maths(
        &self,
        draft: &Draft,
        at: usize,
        before: &str,
        rest: &str,
        quoter: &dyn Quoter,
    ) -> Result<Option<(String, usize)>> {
        let Some((expr, end)) = draft.braced_expression(at) else {
            return Ok(None);
        };
        let after = rest.get(end - at..);
        if !after.is_some_and(|after| stands_free(before, after)) || is_literal(&expr) {
            return Ok(None);
        }
        match quoter.quoted_number(&expr, draft.place(at..end)) {
            // The space keeps it apart from a command before it.
            Ok(number) => Ok(number.map(|number| {
                let gap = final_command(before).map_or("", |_| " ");
                (format!("{gap}{}", number.to_tex()), end - at)
            })),
            Err(error) if error.kind == ErrorKind::Interrupted => Err(error),
            Err(error) if names_a_field(&draft.text[at..end]) => Err(error),
            Err(_) => Ok(None),
        }
    }
}

/// The TeX for the start of `rest`, and the length of that.
fn next_token(before: &str, rest: &str) -> (String, usize) {
    if let Some(tag) = tag_in_plain_display(before, rest) {
        return (
            format!(r"\qquad\text{{({tag})}}"),
            r"\tag{}".len() + tag.len(),
        );
    }
    if rest.starts_with('%') {
        // After a number it is a percentage, and not a comment that would hide the rest.
        return if before.ends_with(|it: char| it.is_ascii_digit()) {
            (r"\%".into(), 1)
        } else {
            (String::new(), rest.find('\n').unwrap_or(rest.len()))
        };
    }
    let length = rest.ceil_char_boundary(if rest.starts_with('\\') { 2 } else { 1 });
    (rest[..length].to_owned(), length)
}

/// The converter takes `\tag{1}` only in an environment that numbers its lines.
fn tag_in_plain_display<'a>(before: &str, rest: &'a str) -> Option<&'a str> {
    const NUMBERED: [&str; 4] = ["{equation}", "{align}", "{gather}", "{multline}"];
    let (tag, _) = rest.strip_prefix(r"\tag{")?.split_once('}')?;
    (!NUMBERED.iter().any(|it| before.contains(it))).then_some(tag)
}

fn stands_free(before: &str, after: &str) -> bool {
    let before = before.trim_end();
    let is_argument = before.ends_with(['^', '_', '}', ']'])
        || final_command(before).is_some_and(takes_an_argument);
    !is_argument && !after.trim_start().starts_with(['^', '_'])
}

fn is_literal(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Number(_) | ExprKind::Whole(_) => true,
        ExprKind::Unary(_, operand) => is_literal(operand),
        _ => false,
    }
}

/// `m.r2` is surely meant as a value, so a slip in it is an error.
pub(super) fn names_a_field(text: &str) -> bool {
    text.match_indices('.').any(|(at, _)| {
        text[..at].ends_with(char::is_alphanumeric)
            && text[at + 1..].starts_with(char::is_alphabetic)
    })
}
