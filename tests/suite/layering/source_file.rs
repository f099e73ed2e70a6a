//! What a Rust file defines and names, read from its tokens.
//!
//! That misses a method whose `impl` is in another file than its type, and the items that a macro
//! defines.

use std::collections::{BTreeMap, BTreeSet};

/// Split at `::`.
pub type ItemPath<'a> = Vec<&'a str>;

const DEFINING_KEYWORDS: [&str; 7] = ["const", "enum", "fn", "static", "struct", "trait", "type"];
const TESTS_ONLY: [&str; 7] = ["#", "[", "cfg", "(", "test", ")", "]"];

#[derive(Default)]
pub struct SourceFile<'a> {
    /// The items at its top level.
    pub definitions: BTreeSet<&'a str>,
    /// The names that `use` brings in, with what each stands for.
    pub imports: BTreeMap<&'a str, ItemPath<'a>>,
    /// What stands before each `::*`.
    pub globs: Vec<ItemPath<'a>>,
    /// Every name or path in its code and its `use` declarations, but for re-exports.
    pub mentions: BTreeSet<ItemPath<'a>>,
}

impl<'a> SourceFile<'a> {
    pub fn parse(text: &'a str) -> Self {
        let mut parser = Parser {
            tokens: tokenise(text),
            position: 0,
            depth: 0,
            file: Self::default(),
        };
        while parser.position < parser.tokens.len() {
            parser.advance();
        }
        parser.file
    }
}

struct Parser<'a> {
    tokens: Vec<&'a str>,
    position: usize,
    /// How many braces are open.
    depth: usize,
    file: SourceFile<'a>,
}

impl<'a> Parser<'a> {
    fn peek(&self) -> &'a str {
        self.tokens.get(self.position).unwrap_or(&"")
    }

    fn take(&mut self) -> &'a str {
        self.position += 1;
        self.tokens[self.position - 1]
    }

    fn accept(&mut self, token: &str) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.position += 1;
        }
        is_next
    }

    fn advance(&mut self) {
        if self.depth == 0 && self.tokens[self.position..].starts_with(&TESTS_ONLY) {
            self.skip_item();
            return;
        }
        let previous = self.tokens[..self.position].last().copied();
        match self.take() {
            "{" => self.depth += 1,
            "}" => self.depth -= 1,
            "mod" => self.position += 1,
            // `use<…>` lists what an `impl Trait` captures.
            "use" if self.peek() != "<" => {
                let is_re_export = matches!(previous, Some("pub" | ")"));
                self.use_tree(Vec::new(), is_re_export);
            }
            keyword if self.depth == 0 && DEFINING_KEYWORDS.contains(&keyword) => {
                self.file.definitions.insert(self.peek());
            }
            name if is_word(name) && previous != Some(".") => self.path_from(name),
            _ => {}
        }
    }

    fn skip_item(&mut self) {
        loop {
            let token = self.take();
            match token {
                "{" => self.depth += 1,
                "}" => self.depth -= 1,
                _ => {}
            }
            if self.depth == 0 && matches!(token, "}" | ";") {
                return;
            }
        }
    }

    fn path_from(&mut self, first: &'a str) {
        let mut path = vec![first];
        while self.accept("::") && is_word(self.peek()) {
            path.push(self.take());
        }
        // A field or a parameter, which may share its name with an item.
        let is_label = path.len() == 1 && self.peek() == ":";
        if !is_label {
            self.file.mentions.insert(path);
        }
    }

    /// Reads what follows `path` in a `use` declaration.
    fn use_tree(&mut self, mut path: ItemPath<'a>, is_re_export: bool) {
        if self.accept("*") {
            self.file.globs.push(path);
            return;
        }
        if self.accept("{") {
            while !self.accept("}") {
                self.use_tree(path.clone(), is_re_export);
                self.accept(",");
            }
            return;
        }
        let last = self.take();
        path.push(last);
        if self.accept("::") {
            self.use_tree(path, is_re_export);
            return;
        }
        let name = if self.accept("as") {
            self.take()
        } else if last == "self" {
            path[path.len() - 2]
        } else {
            last
        };
        if !is_re_export {
            self.file.mentions.insert(path.clone());
        }
        self.file.imports.insert(name, path);
    }
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn is_word(token: &str) -> bool {
    token.starts_with(is_word_character)
}

/// Words, `::`, `..` and single marks, without comments, strings and characters.
fn tokenise(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        if let Some(after) = after_comment(rest).or_else(|| after_literal(rest)) {
            rest = after.trim_start();
            continue;
        }
        let (token, after) = rest.split_at(token_length(rest));
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

fn token_length(text: &str) -> usize {
    if is_word(text) {
        text.len() - text.trim_start_matches(is_word_character).len()
    } else if text.starts_with("::") || text.starts_with("..") {
        2
    } else {
        text.ceil_char_boundary(1)
    }
}

fn after_comment(text: &str) -> Option<&str> {
    if text.starts_with("//") {
        return Some(text.split_once('\n').map_or("", |(_, after)| after));
    }
    let (_, after) = text.strip_prefix("/*")?.split_once("*/")?;
    Some(after)
}

fn after_literal(text: &str) -> Option<&str> {
    let text = text.strip_prefix('b').unwrap_or(text);
    if let Some(raw) = text.strip_prefix('r') {
        let quoted = raw.trim_start_matches('#');
        let closing = format!("\"{}", &raw[..raw.len() - quoted.len()]);
        let (_, after) = quoted.strip_prefix('"')?.split_once(&closing)?;
        return Some(after);
    }
    if let Some(inside) = text.strip_prefix('"') {
        return after_closing('"', inside);
    }
    // Any other apostrophe starts a lifetime.
    let inside = text.strip_prefix('\'')?;
    if inside.starts_with('\\') || inside.chars().nth(1) == Some('\'') {
        return after_closing('\'', inside);
    }
    None
}

fn after_closing(quote: char, inside: &str) -> Option<&str> {
    let mut characters = inside.chars();
    while let Some(character) = characters.next() {
        if character == quote {
            return Some(characters.as_str());
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}
