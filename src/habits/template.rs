//! An rgs statement of the table, written with the user's own arguments.

use super::matching::Match;
use super::pieces::{
    Kind, Piece, end_of_group, is_attached, is_bare_call, is_operand, join, split,
};
use super::placeholders::{LIST, list_at, placeholder_at};

/// Beside these, an expression that is put in needs parentheses to keep its meaning.
const TIGHT_OPERATORS: [&str; 13] = [
    "*", "/", "%", "^", "**", "-", ":", ".", "==", "!=", "%%", "%/%", "//",
];

pub struct Filled {
    pub text: String,
    /// Whether the user's own text took the place of every placeholder.
    pub is_complete: bool,
    pub placeholders_used: Vec<&'static str>,
}

pub fn fill(template: &[Piece], found: &Match) -> Filled {
    let mut filled = Filled {
        text: String::new(),
        is_complete: true,
        placeholders_used: Vec::new(),
    };
    let mut at = 0;
    while let Some(piece) = template.get(at) {
        let list = list_at(template, at);
        let (name, length) = match (list, placeholder_at(template, at)) {
            (Some(between), _) => (Some(LIST), between.len() + 2),
            (None, Some(placeholder)) => (Some(placeholder.name), placeholder.length),
            (None, None) => (None, 1),
        };
        let is_constant = matches!(piece.kind, Kind::Number | Kind::Text);
        let binding = name
            .or(is_constant.then_some(piece.text))
            .and_then(|it| found.binding(it));
        if piece.follows_a_blank && at > 0 {
            filled.text.push(' ');
        }
        match binding {
            Some(binding) => {
                let typed = binding.items.join(list.map_or("", joint));
                filled.text += &kept_whole(typed, &template[..at], &template[at + length..]);
                filled.placeholders_used.push(binding.name);
            }
            None => {
                filled.text += &join(&template[at..at + length]);
                filled.is_complete &= name.is_none();
            }
        }
        at += length;
    }
    filled
}

fn joint(between: &[Piece]) -> &'static str {
    if between.iter().any(|it| it.text == "+") {
        " + "
    } else {
        ", "
    }
}

/// `text`, so that it is one operand between the pieces before and after it.
pub fn kept_whole(text: String, before: &[Piece], after: &[Piece]) -> String {
    let mut neighbours = before.last().into_iter().chain(after.first());
    if neighbours.any(|it| it.is_symbol(&TIGHT_OPERATORS)) && !is_operand(&text) {
        return format!("({text})");
    }
    text
}

/// A statement that is one call of something.
pub struct CallText {
    pub name: String,
    arguments: Vec<String>,
    has_parentheses: bool,
}

impl CallText {
    /// A lone word counts, though it may be no command.
    pub fn of(text: &str) -> Option<Self> {
        let pieces = split(text);
        let name = pieces.first().filter(|it| it.kind == Kind::Word)?;
        let has_parentheses = is_attached(&pieces, 1, "(");
        let arguments = if has_parentheses && end_of_group(&pieces, 1) == pieces.len() {
            pieces.get(2..pieces.len() - 1)?
        } else if pieces.len() == 1 || is_bare_call(&pieces) {
            &pieces[1..]
        } else {
            return None;
        };
        Some(Self {
            name: name.text.to_owned(),
            arguments: Vec::from_iter((!arguments.is_empty()).then(|| join(arguments))),
            has_parentheses,
        })
    }

    pub fn add(&mut self, arguments: String) {
        self.arguments.push(arguments);
    }

    /// Only the outermost call may go without its parentheses.
    pub fn written(&self, is_outermost: bool) -> String {
        let (name, arguments) = (&self.name, self.arguments.join(", "));
        if self.has_parentheses || !is_outermost {
            return format!("{name}({arguments})");
        }
        format!("{name} {arguments}").trim_end().to_owned()
    }
}
