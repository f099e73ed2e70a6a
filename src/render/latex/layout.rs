//! Cutting a table into pieces that each fit a page, by estimates of what TeX will set.

use super::ascii::is_numbered;
use std::ops::Range;

/// In ems, as all widths here are.
pub const DIGIT_WIDTH: f64 = 0.5;
/// Between two columns.
const GAP: f64 = 1.2;
/// Scaled to an article's 35 ems, a wider table would be too small to read.
const WIDEST_TABLE: f64 = 56.0;
/// With the header, these fit an article's page at 12 points.
const MOST_LINES: usize = 36;

pub fn width_of(text: &str) -> f64 {
    text.chars().map(character_width).sum()
}

fn character_width(character: char) -> f64 {
    match character {
        ' ' | '.' | ',' | ':' | '[' | ']' | 'i' | 'l' | 'j' | 'f' => 0.3,
        '(' | ')' | '*' | 't' | 'r' | 's' => 0.4,
        'A'..='Z' | 'm' | 'w' | '−' | '<' | '>' => 0.78,
        _ if is_numbered(character) => 4.0,
        _ => DIGIT_WIDTH,
    }
}

/// The columns of each piece, in pieces of about equal width. Each has the first column.
pub fn column_sets(widths: &[f64]) -> Vec<Vec<usize>> {
    let room = WIDEST_TABLE - widths[0];
    let total: f64 = widths[1..].iter().map(|width| width + GAP).sum();
    let even_share = total / (total / room).ceil();
    let mut sets = Vec::new();
    let mut set = vec![0];
    let mut used = 0.0;
    for (column, width) in widths.iter().enumerate().skip(1) {
        if set.len() > 1 && (used >= even_share || used + width + GAP > room) {
            sets.push(std::mem::replace(&mut set, vec![0]));
            used = 0.0;
        }
        set.push(column);
        used += width + GAP;
    }
    sets.push(set);
    sets
}

/// The rows of each page, given the lines that each takes. A row that continues the one above, as
/// a standard error does, does not start a page while there is any room.
pub fn pages(lines: &[usize], continues: impl Fn(usize) -> bool) -> Vec<Range<usize>> {
    let mut pages = Vec::new();
    let mut first = 0;
    let mut used = 0;
    for (row, lines) in lines.iter().enumerate() {
        if row > first && used + lines > MOST_LINES + usize::from(continues(row)) {
            pages.push(first..row);
            first = row;
            used = 0;
        }
        used += lines;
    }
    pages.push(first..lines.len());
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wide_table_is_cut_evenly_and_repeats_its_first_column() {
        assert_eq!(column_sets(&[5.0]), [[0]]);
        assert_eq!(column_sets(&[14.0; 5]), [[0, 1, 2], [0, 3, 4]]);
    }

    #[test]
    fn a_standard_error_stays_with_its_estimate() {
        assert_eq!(pages(&[1; 40], |_| false), [0..36, 36..40]);
        assert_eq!(pages(&[1; 40], |row| row == 36), [0..37, 37..40]);
    }
}
