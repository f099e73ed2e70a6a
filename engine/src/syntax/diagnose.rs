//! Syntax errors in the user's terms.

use super::tokens::{RESERVED, Token, TokenKind, tokens};
use crate::error::{Error, ErrorKind, Result, Source, Span};
use std::sync::Arc;

/// R's `m <- y ~ x` would otherwise be read as `m < -y ~ x`.
pub fn check_arrow(statement: &Span) -> Result<()> {
    const ARROW: &str = "<-";
    let text = statement.text();
    let mut tokens = tokens(text);
    if let Some(first) = tokens.next()
        && first.kind == TokenKind::Word
        && let Some(second) = tokens.next()
        && text[second.range.start..].starts_with(ARROW)
    {
        let start = statement.range.start + second.range.start;
        let arrow = Span::new(&statement.source, start..start + ARROW.len());
        let name = &text[first.range];
        return Err(error!("`<-` does not assign in rgs"; "write {name} = …").at(&arrow));
    }
    Ok(())
}

/// Words the failure that pest met at byte `at`.
pub fn explain(source: &Arc<Source>, at: usize) -> Error {
    let (before, after): (Vec<_>, Vec<_>) = tokens(&source.text)
        .filter(|token| !matches!(token.kind, TokenKind::Comment | TokenKind::Newline))
        .partition(|token| token.range.end <= at);
    let previous = before.last();
    let Some(found) = after.first() else {
        if let Some(colon) = colon_for_a_block(&before, source) {
            return error!("unexpected `:`"; "a block goes in braces: {{ … }}").at(&colon);
        }
        let error = error!("the statement is not finished"; "something must follow here")
            .of_kind(ErrorKind::Incomplete);
        return match previous {
            Some(token) => error.at(&token.span(source)),
            None => error,
        };
    };
    let span = found.span(source);
    let word = span.text();
    let earlier = &source.text[..found.range.start];
    let start = earlier.rfind(['\n', ';', '{']).map_or(0, |at| at + 1);
    if let Err(error) = check_arrow(&Span::new(source, start..earlier.len())) {
        return error;
    }
    let follows_a_value = previous.is_some_and(|token| ends_a_value(token, source));
    let hint = if is_in_function_head(&before, found, source) {
        "a function is written function name(a, b=1) { … }"
    } else if word == "{" && starts_line_with("exercise", earlier) {
        "an exercise is written exercise \"question\" { … }"
    } else if word == "," && follows_a_formula(earlier) {
        "options need a command before the formula: ols y ~ x, se=hc3"
    } else if word == "?" && tokens(&earlier[start..]).count() == 1 {
        "for help, the name comes second: help ols"
    } else {
        hint_for_unexpected(found.kind, word, follows_a_value)
    };
    error!("unexpected `{word}`"; "{hint}").at(&span)
}

/// The colon of a last line such as `for k in v:`, which no further line could mend.
fn colon_for_a_block(tokens: &[Token], source: &Arc<Source>) -> Option<Span> {
    let line_start = source.text[..tokens.last()?.range.start].rfind(['\n', ';', '{']);
    let is_on_line = |token: &&Token| line_start.is_none_or(|start| token.range.start > start);
    let mut line = tokens.iter().filter(is_on_line).map(|it| it.span(source));
    line.next()
        .filter(|it| ["for", "if", "elif", "while", "def"].contains(&it.text()))?;
    let mut depth = 0;
    line.find(|span| {
        depth += i32::from(["(", "["].contains(&span.text()));
        depth -= i32::from([")", "]"].contains(&span.text()));
        depth == 0 && span.text() == ":"
    })
}

/// Whether `found` comes after `function(` or `function name(`, and before the body.
fn is_in_function_head(before: &[Token], found: &Token, source: &Source) -> bool {
    let is_divider = |token: &Token| matches!(token.kind, TokenKind::Symbol('{' | '}' | ';'));
    let head = before.rsplit(is_divider).next().unwrap_or_default();
    let word = |token: &Token| &source.text[token.range.clone()];
    let Some(start) = head.iter().rposition(|token| word(token) == "function") else {
        return false;
    };
    let mut following = head[start + 1..].iter().chain([found]).take(2);
    following.any(|token| token.kind == TokenKind::Symbol('('))
}

fn starts_line_with(word: &str, text: &str) -> bool {
    let line = text.lines().last().unwrap_or_default();
    tokens(line)
        .next()
        .is_some_and(|first| &line[first.range] == word)
}

fn follows_a_formula(text: &str) -> bool {
    let statement = text.rsplit(['\n', ';']).next().unwrap_or_default();
    tokens(statement).any(|token| token.kind == TokenKind::Symbol('~'))
}

fn ends_a_value(token: &Token, source: &Source) -> bool {
    match token.kind {
        TokenKind::Symbol(symbol) => matches!(symbol, ')' | ']'),
        _ => !RESERVED.contains(&&source.text[token.range.clone()]),
    }
}

fn hint_for_unexpected(kind: TokenKind, word: &str, follows_a_value: bool) -> &'static str {
    match kind {
        TokenKind::Symbol('=') => {
            "`==` compares; `=` follows only a plain name, to assign it or to set an option"
        }
        TokenKind::Symbol('“' | '”' | '‘' | '’') => "use straight quotes: \"text\"",
        TokenKind::Symbol('−' | '–') => "use the keyboard's minus sign: -",
        TokenKind::Symbol('/' | '.' | '\\') if !follows_a_value => {
            "a file's name goes in quotes: \"data/sales.csv\""
        }
        TokenKind::Symbol(',') if follows_a_value => {
            "commas separate a call's arguments; a list is written [1, 2]"
        }
        TokenKind::Number if word.parse::<f64>().is_err() => {
            "write 2 * x for a product; a name that starts with a digit goes in `backticks`"
        }
        TokenKind::Word if RESERVED.contains(&word) => {
            "this word is reserved; a column of that name goes in `backticks`"
        }
        TokenKind::Symbol(_) if !follows_a_value => "a name, a number or text belongs here",
        TokenKind::Symbol(symbol) if !"([{".contains(symbol) => {
            "a name with odd characters goes in `backticks`"
        }
        _ => {
            "an operator or a comma may be missing; an inner call needs its parentheses, and a \
             name with blanks goes in `backticks`"
        }
    }
}
