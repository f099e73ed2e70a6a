//! Cuts what was written into pages, between its paragraphs where that can be done.

use crate::render::terminal::Screen;

/// The prompt, and the empty line above it.
const ROWS_BELOW_PAGE: usize = 2;
/// A smaller window scrolls, rather than stop at every line.
const FEWEST_ROWS: usize = 4;
/// A paragraph this short is a statement or a heading, which belongs with what follows.
const MOST_ROWS_OF_LEAD: usize = 3;

pub fn room(screen: &Screen) -> usize {
    (screen.height.saturating_sub(ROWS_BELOW_PAGE)).max(FEWEST_ROWS)
}

/// The rows that text takes, since the terminal folds long lines.
pub fn rows(text: &str, screen: &Screen) -> usize {
    let widths = text.lines().map(textwrap::core::display_width);
    widths.map(|it| it.div_ceil(screen.width).max(1)).sum()
}

/// An empty line at the top of a page may scroll away, and so takes no room.
fn rows_at_top(text: &str, screen: &Screen) -> usize {
    rows(text.trim_start_matches('\n'), screen)
}

/// The pages hold all of the pieces' text, in order.
pub fn paginate(pieces: &[String], screen: &Screen) -> Vec<String> {
    let paragraphs: Vec<&str> = pieces.iter().flat_map(|it| paragraphs(it)).collect();
    let mut pages = Pages {
        screen,
        full: Vec::new(),
        open: String::new(),
    };
    for (index, &paragraph) in paragraphs.iter().enumerate() {
        if rows_at_top(paragraph, screen) <= MOST_ROWS_OF_LEAD
            && let Some(following) = paragraphs.get(index + 1)
        {
            pages.keep_together(&[paragraph, following].concat());
        }
        pages.keep_together(paragraph);
        for line in paragraph.split_inclusive('\n') {
            pages.keep_together(line);
            pages.open += line;
        }
    }
    pages.turn();
    pages.full
}

/// Each starts with the empty line above it, if it has one.
fn paragraphs(text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    let mut rest = text;
    while let Some(at) = rest.find("\n\n") {
        let (paragraph, after) = rest.split_at(at + 1);
        found.push(paragraph);
        rest = after;
    }
    found.extend(Some(rest).filter(|rest| !rest.is_empty()));
    found
}

struct Pages<'a> {
    screen: &'a Screen,
    full: Vec<String>,
    open: String,
}

impl Pages<'_> {
    /// Turns the page if `text` fits on a new one, and not on this one.
    fn keep_together(&mut self, text: &str) {
        let fits = |text: &str| rows_at_top(text, self.screen) <= room(self.screen);
        let is_one_line = text.lines().nth(1).is_none();
        if (is_one_line || fits(text)) && !fits(&format!("{}{text}", self.open)) {
            self.turn();
        }
    }

    fn turn(&mut self) {
        if !self.open.trim().is_empty() {
            self.full.push(std::mem::take(&mut self.open));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// On a screen with room for 5 rows of 10 columns.
    fn pages(pieces: &[&str]) -> Vec<String> {
        let screen = Screen {
            width: 10,
            height: 7,
            ..Screen::default()
        };
        let pieces: Vec<String> = pieces.iter().map(|&piece| piece.into()).collect();
        paginate(&pieces, &screen)
    }

    #[test]
    fn a_statement_stays_with_its_result() {
        assert_eq!(
            pages(&["a\n", "b\n", "plot\n", "1\n2\n3\n4\n"]),
            ["a\nb\n", "plot\n1\n2\n3\n4\n"]
        );
    }

    #[test]
    fn only_a_paragraph_longer_than_a_page_is_cut() {
        assert_eq!(
            pages(&["1\n2\n3\n4\n\n5\n6\n"]),
            ["1\n2\n3\n4\n", "\n5\n6\n"]
        );
        assert_eq!(
            pages(&["a\n", "1\n2\n3\n4\n5\n6\n"]),
            ["a\n1\n2\n3\n4\n", "5\n6\n"]
        );
        assert!(pages(&["", "\n"]).is_empty());
    }

    #[test]
    fn folded_lines_take_room_and_colours_do_not() {
        let long = "x".repeat(31) + "\n";
        assert_eq!(pages(&[&long, "a\n", "b\n"]).len(), 2);
        assert_eq!(pages(&["\x1b[1m0123456789\x1b[0m\n"; 5]).len(), 1);
    }
}
