//! What Tab offers: commands, options and their choices, columns, variables, fields and topics.

use crate::commands::TOPICS;
use crate::datasets::DATASETS;
use crate::expr::signature::{Signature, Takes};
use crate::session::{Session, field_names};
use crate::syntax::tokens::{Token, TokenKind, tokens};
use crate::syntax::{TRAILING_SYMBOLS, name_as_typed};

pub enum Completion {
    /// The cursor is inside quotes.
    Path,
    /// Replacements for the text from the byte `start` on.
    Words { start: usize, words: Vec<String> },
}

/// Completes the end of `text`.
pub fn complete(text: &str, session: &Session) -> Completion {
    let mut before: Vec<Token> = tokens(text).collect();
    let start = match before.pop_if(|token| is_being_typed(token, text)) {
        Some(token) if is_quoted_text(&token) => return Completion::Path,
        Some(token) => token.range.start,
        None => text.len(),
    };
    let cursor = Cursor {
        session,
        text,
        partial: &text[start..],
        callee: enclosing_call(text, &before, session),
        before,
    };
    Completion::Words {
        start,
        words: cursor.completions(),
    }
}

/// The statement in which several lines end, as one line. It goes on inside brackets, and after a
/// comma or an operator.
pub fn last_statement(text: &str) -> String {
    let mut statement = String::new();
    let mut done = 0;
    let mut depth = 0_usize;
    let mut goes_on = false;
    for token in tokens(text) {
        match token.kind {
            TokenKind::Newline if depth == 0 && !goes_on => statement.clear(),
            TokenKind::Newline => statement.push(' '),
            TokenKind::Comment if token.range.end < text.len() => {}
            kind => {
                statement += &text[done..token.range.end];
                goes_on = matches!(kind, TokenKind::Symbol(it) if TRAILING_SYMBOLS.contains(it));
                match kind {
                    TokenKind::Symbol('(' | '[') => depth += 1,
                    TokenKind::Symbol(')' | ']') => depth = depth.saturating_sub(1),
                    _ => {}
                }
            }
        }
        done = token.range.end;
    }
    statement + &text[done..]
}

/// The innermost call that is still open at the end of `text`.
pub fn callee_at_end<'a>(text: &'a str, session: &Session) -> Option<&'a str> {
    enclosing_call(text, &Vec::from_iter(tokens(text)), session)
}

fn is_being_typed(token: &Token, text: &str) -> bool {
    let can_grow = matches!(
        token.kind,
        TokenKind::Word | TokenKind::Comment | TokenKind::Quoted { closed: false, .. }
    );
    can_grow && token.range.end == text.len()
}

/// Backticks quote a name instead.
fn is_quoted_text(token: &Token) -> bool {
    matches!(token.kind, TokenKind::Quoted { quote, .. } if quote == '"' || quote == '\'')
}

/// The innermost call that is still open.
fn enclosing_call<'a>(text: &'a str, before: &[Token], session: &Session) -> Option<&'a str> {
    let callable = session.callable_names();
    let mut names = open_calls(text, before).into_iter().flatten();
    names.rfind(|name| callable.contains(name))
}

/// The statement's first word, and then the word before each bracket that is still open.
fn open_calls<'a>(text: &'a str, tokens: &[Token]) -> Vec<Option<&'a str>> {
    let mut open = vec![None];
    let mut previous_word = None;
    let mut is_at_start = true;
    for token in tokens {
        let word = (token.kind == TokenKind::Word).then(|| &text[token.range.clone()]);
        let depth = open.len() - 1;
        let starts_afresh = match token.kind {
            TokenKind::Symbol(';' | '{' | '}') | TokenKind::Newline => depth == 0,
            // What stood before the first `=` was a variable's name, not a command.
            TokenKind::Symbol('=') => depth == 0 && previous_word == open[0],
            _ => false,
        };
        match token.kind {
            TokenKind::Symbol('(' | '[') => {
                let follows_a_space = text[..token.range.start].ends_with(' ');
                open.push(if follows_a_space { None } else { previous_word });
            }
            TokenKind::Symbol(')' | ']') if depth > 0 => {
                open.pop();
            }
            _ if starts_afresh => {
                open[0] = None;
                is_at_start = true;
            }
            _ if is_at_start => {
                open[depth] = word;
                is_at_start = false;
            }
            _ => {}
        }
        previous_word = word;
    }
    open
}

/// What is known at the end of the text.
struct Cursor<'a> {
    session: &'a Session,
    text: &'a str,
    /// The word being typed, which may be empty.
    partial: &'a str,
    /// The tokens before that word.
    before: Vec<Token>,
    callee: Option<&'a str>,
}

impl Cursor<'_> {
    fn completions(&self) -> Vec<String> {
        let mut words = self.matching(self.candidates());
        // Past a statement's first word, the user's own names and the options come first; commands
        // only fill a blank.
        let may_start_command =
            self.before.is_empty() && !self.text.starts_with(char::is_uppercase);
        if self.option_choices().is_none() && (words.is_empty() || may_start_command) {
            words.extend(self.matching(self.callables()));
        }
        words.sort();
        words.dedup();
        words
    }

    fn matching(&self, mut words: Vec<String>) -> Vec<String> {
        let folded = |word: &str| word.trim_start_matches('`').to_lowercase();
        let typed = folded(self.partial);
        words.retain(|word| folded(word).starts_with(&typed) && !word.contains(char::is_control));
        words
    }

    fn candidates(&self) -> Vec<String> {
        if let Some(fields) = self.fields() {
            return fields;
        }
        if let Some(choices) = self.option_choices()
            && !choices.is_empty()
        {
            return choices.iter().map(|&choice| choice.to_owned()).collect();
        }
        match self.token_before(1) {
            "load" => DATASETS.iter().map(|data| data.name.to_owned()).collect(),
            "help" => [self.callables(), topics()].concat(),
            _ => [self.columns_and_variables(), self.options()].concat(),
        }
    }

    /// The text of the token that is `distance` back from the word being typed.
    fn token_before(&self, distance: usize) -> &str {
        match self.before.len().checked_sub(distance) {
            Some(index) => &self.text[self.before[index].range.clone()],
            None => "",
        }
    }

    /// After a variable or a loaded table's name, and a dot.
    fn fields(&self) -> Option<Vec<String>> {
        let (variable, _) = self.partial.rsplit_once('.')?;
        let value = match self.session.variable(variable) {
            Some(value) => value.ok()?,
            None => self.session.state.loaded.table(variable)?.clone().into(),
        };
        let in_full = |field: &String| format!("{variable}.{}", name_as_typed(field));
        Some(field_names(&value).iter().map(in_full).collect())
    }

    /// After `option=`, if the option takes a word. Empty if it takes any word.
    fn option_choices(&self) -> Option<&'static [&'static str]> {
        if self.token_before(1) != "=" {
            return None;
        }
        let name = self.token_before(2);
        let signature = self.session.signature(self.callee?)?;
        let option = signature.params.iter().find(|param| param.name == name)?;
        match option.takes {
            Takes::Word(choices) => Some(choices),
            _ => None,
        }
    }

    /// Where an argument begins.
    fn options(&self) -> Vec<String> {
        let previous = self.token_before(1);
        match self.callee {
            Some(callee) if matches!(previous, "," | "(") || previous == callee => {
                let names = self.option_names(callee).into_iter();
                names.map(|name| format!("{name}=")).collect()
            }
            _ => Vec::new(),
        }
    }

    fn option_names(&self, callee: &str) -> Vec<String> {
        if let Some(definition) = self.session.state.functions.get(callee) {
            let parameters = definition.parameters.iter();
            let optional = parameters.filter(|parameter| parameter.default.is_some());
            return optional.map(|it| name_as_typed(&it.name)).collect();
        }
        let built_in = self.session.signature(callee).into_iter();
        let names = built_in.flat_map(Signature::option_names);
        names.map(str::to_owned).collect()
    }

    fn columns_and_variables(&self) -> Vec<String> {
        let state = &self.session.state;
        let columns = state.table.iter().flat_map(|table| table.names());
        let variables = state.variables.keys().map(String::as_str);
        let loaded = state.loaded.tables().map(|(name, _)| name);
        let names = columns.chain(variables).chain(loaded);
        names.map(name_as_typed).collect()
    }

    fn callables(&self) -> Vec<String> {
        let names = self.session.callable_names();
        names.into_iter().map(str::to_owned).collect()
    }
}

fn topics() -> Vec<String> {
    TOPICS
        .iter()
        .map(|topic| topic.names[0].to_owned())
        .collect()
}
