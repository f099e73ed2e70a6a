//! What Tab offers: commands, options and their choices, columns, variables, fields and topics.

use crate::commands::TOPICS;
use crate::expr::signature::{Signature, Takes};
use crate::session::{Session, field_names};
use crate::syntax::name_as_typed;
use crate::syntax::tokens::{Token, TokenKind, tokens};
use crate::table::datasets::DATASETS;

pub enum Completion {
    /// The cursor is inside quotes.
    Path,
    /// Replacements for the text from this byte on.
    Words(usize, Vec<String>),
}

/// The innermost call that is still open.
fn enclosing_call(text: &str, before: &[Token], session: &Session) -> Option<&'static Signature> {
    let mut open: Vec<Option<&str>> = vec![None];
    let (mut previous_word, mut at_start) = (None, true);
    for token in before {
        let word = (token.kind == TokenKind::Word).then(|| &text[token.range.clone()]);
        let is_outermost = open.len() == 1;
        let last = open.len() - 1;
        match token.kind {
            TokenKind::Symbol('(' | '[') => {
                open.push(previous_word.filter(|_| !text[..token.range.start].ends_with(' ')))
            }
            TokenKind::Symbol(')' | ']') if !is_outermost => drop(open.pop()),
            TokenKind::Symbol(';' | '{' | '}') | TokenKind::Newline if is_outermost => {
                (open[last], at_start) = (None, true)
            }
            // What stood before the first `=` was a variable's name, not a command.
            TokenKind::Symbol('=') if is_outermost && previous_word == open[last] => {
                (open[last], at_start) = (None, true)
            }
            _ if std::mem::take(&mut at_start) => open[last] = word,
            _ => {}
        }
        previous_word = word;
    }
    open.into_iter().rev().flatten().find_map(|name| {
        session
            .signatures()
            .find(|signature| signature.name == name)
    })
}

/// Completes the end of `text`.
pub fn complete(text: &str, session: &Session) -> Completion {
    let mut before: Vec<Token> = tokens(text).collect();
    let is_partial = |token: &mut Token| {
        token.range.end == text.len()
            && matches!(
                token.kind,
                TokenKind::Word | TokenKind::Comment | TokenKind::Quoted { closed: false, .. }
            )
    };
    let start = match before.pop_if(is_partial) {
        Some(Token {
            kind: TokenKind::Quoted {
                quote: '"' | '\'', ..
            },
            ..
        }) => return Completion::Path,
        Some(token) => token.range.start,
        None => text.len(),
    };
    let typed = text[start..].trim_start_matches('`').to_lowercase();
    let call = enclosing_call(text, &before, session);
    let word_before = |back: usize| {
        before
            .len()
            .checked_sub(back)
            .map_or("", |index| &text[before[index].range.clone()])
    };
    let option = call.filter(|_| word_before(1) == "=").and_then(|call| {
        call.params
            .iter()
            .find(|param| param.name == word_before(2))
    });
    let callable = || {
        session
            .signatures()
            .map(|signature| signature.name.to_owned())
    };
    let owner = text[start..]
        .rsplit_once('.')
        .and_then(|(owner, _)| Some((owner, session.variable(owner)?.ok()?)));
    let mut words: Vec<String> = match (option.map(|param| param.takes), word_before(1), owner) {
        (_, _, Some((owner, value))) => field_names(&value)
            .iter()
            .map(|field| format!("{owner}.{}", name_as_typed(field)))
            .collect(),
        (Some(Takes::Word(choices)), ..) if !choices.is_empty() => {
            choices.iter().map(|choice| (*choice).to_owned()).collect()
        }
        (_, "load", _) => DATASETS
            .iter()
            .map(|dataset| dataset.name.to_owned())
            .collect(),
        (_, "help", _) => callable()
            .chain(TOPICS.iter().map(|topic| topic.names[0].to_owned()))
            .collect(),
        (_, previous, _) => {
            let columns = session.state.table.iter().flat_map(|table| table.names());
            let names = columns
                .chain(session.state.variables.keys().map(String::as_str))
                .map(name_as_typed);
            let may_be_option =
                matches!(previous, "," | "(") || call.is_some_and(|call| call.name == previous);
            let options = call
                .filter(|_| may_be_option)
                .into_iter()
                .flat_map(Signature::option_names)
                .map(|name| format!("{name}="));
            names.chain(options).collect()
        }
    };
    let matches = |word: &String| {
        word.trim_start_matches('`')
            .to_lowercase()
            .starts_with(&typed)
            && !word.contains(char::is_control)
    };
    words.retain(matches);
    // Past a statement's first word, the user's own names and the options come first; commands only fill a blank.
    if option.is_none_or(|param| !matches!(param.takes, Takes::Word(_)))
        && (words.is_empty() || before.is_empty() && !text.starts_with(char::is_uppercase))
    {
        words.extend(callable().filter(matches));
    }
    words.sort();
    words.dedup();
    Completion::Words(start, words)
}
