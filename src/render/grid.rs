//! Grids fitted to the terminal's width, by comfy-table.

use super::abridged::Abridged;
use super::cells::{self, Column};
use super::digits::Digits;
use super::priority::shown_columns;
use super::short_labels::shortened;
use super::text::truncated_in_middle;
use crate::report::{Cell, Data, Grid};
use crate::words::{counted, listed};
use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width,
};
use unicode_width::UnicodeWidthStr;

/// Spaces between columns.
const GAP: usize = 2;
/// The same, where that makes a table fit.
const TIGHT_GAP: usize = 1;
/// Sets one fact apart from the next, by more than its label is from its value.
const FACT_GAP: usize = 4;

/// No screen is wider, and comfy-table counts in 16 bits.
const WIDEST_COLUMN: usize = 1000;
/// Text columns are wrapped to no less than this before a grid is split.
const NARROWEST_TEXT: usize = 18;
/// Even on the narrowest screen, a column of a split grid holds a short number.
const NARROWEST_IN_PART: usize = 4;
/// A label is wrapped to save fewer cells than this; to save more, the grid is split.
const LABEL_SLACK: usize = 3;
/// Up to this many columns share the screen's width. Any more are squeezed or cut.
const FEW_COLUMNS: usize = 3;
/// Text in a table of many columns is cut here, so that one column does not crowd out the rest.
const LONGEST_DATA_TEXT: usize = 32;
/// Text that is cut keeps enough to be recognised.
const SHORTEST_DATA_TEXT: usize = 8;

const RULE: char = '─';
/// Holds a rule's place among comfy-table's rows. No cell has a control character in it.
const RULE_MARKER: char = '\u{1}';

/// The whole grid: squeezed, then with shorter labels, then with its text wrapped, then split into
/// parts that each repeat the first column.
pub fn parts(grid: &Grid, width: usize, digits: Digits) -> Vec<Vec<String>> {
    let mut columns = aligned_columns(grid, digits);
    if let Some(lines) = squeezed(&columns, width, grid.rule_above) {
        return vec![lines];
    }
    if let Some(labels) = shortened(&columns[0].cells) {
        columns[0].cells = labels;
        if let Some(lines) = squeezed(&columns, width, grid.rule_above) {
            return vec![lines];
        }
    }

    let widths = natural_widths(&columns);
    let wrapped = wrapped_widths(&columns, &widths, width);
    // Prose wraps well, but a term's label reads better whole, in a grid that is split.
    let is_prose = columns[1..].iter().any(|column| !column.is_numeric()) || widths[0] > width / 2;
    let can_split = columns.len() > 2;
    let labels_suffer = widths[0] - wrapped[0] >= LABEL_SLACK;
    let prefers_split = !is_prose && can_split && labels_suffer;
    if total_width(&wrapped, GAP) <= width && !prefers_split {
        return vec![draw(&columns, &wrapped, |_| GAP, grid.rule_above)];
    }

    split(&columns, &widths, width, grid.rule_above)
}

/// `None` unless it fits as it is, or with narrower gaps.
fn squeezed(columns: &[Column], width: usize, rule_above: Option<usize>) -> Option<Vec<String>> {
    let widths = natural_widths(columns);
    let excess = total_width(&widths, GAP).saturating_sub(width);
    let can_squeeze = excess < columns.len() && columns.len() > FEW_COLUMNS;
    let gap = |index| if index <= excess { TIGHT_GAP } else { GAP };
    (excess == 0 || can_squeeze).then(|| draw(columns, &widths, gap, rule_above))
}

/// Narrows the widest column of text until the grid fits, or none can give more.
fn wrapped_widths(columns: &[Column], natural: &[usize], width: usize) -> Vec<usize> {
    let mut widths = natural.to_vec();
    while total_width(&widths, GAP) > width {
        let widest = (0..columns.len())
            .filter(|&index| !columns[index].is_numeric() && widths[index] > NARROWEST_TEXT)
            .max_by_key(|&index| widths[index]);
        match widest {
            Some(index) => widths[index] -= 1,
            None => break,
        }
    }
    widths
}

fn split(
    columns: &[Column],
    natural: &[usize],
    width: usize,
    rule_above: Option<usize>,
) -> Vec<Vec<String>> {
    // Any column must fit beside the first.
    let widest = (width / 2).saturating_sub(1).max(NARROWEST_IN_PART);
    let widest_other = natural[1..].iter().max().map_or(0, |&it| it.min(widest));
    let label_room = width.saturating_sub(widest_other + GAP).max(widest);
    let mut parts = Vec::new();
    let mut next = 1;
    while next < columns.len() {
        let mut part = vec![columns[0].clone()];
        let mut widths = vec![natural[0].min(label_room)];
        while next < columns.len() {
            let next_width = natural[next].min(widest);
            if part.len() > 1 && total_width(&widths, GAP) + GAP + next_width > width {
                break;
            }
            part.push(columns[next].clone());
            widths.push(next_width);
            next += 1;
        }
        // A row with no figures in any part, as a folded factor may be, stays in the first.
        let is_kept = |&row: &usize| {
            has_figures(&part, row) || (parts.is_empty() && !has_figures(columns, row))
        };
        let kept: Vec<usize> = (0..cells::row_count(columns)).filter(is_kept).collect();
        let rule_above = keep_rows(&mut part, &kept, rule_above);
        parts.push(draw(&part, &widths, |_| GAP, rule_above));
    }
    parts
}

fn has_figures(columns: &[Column], row: usize) -> bool {
    columns[1..].iter().any(|it| !it.cells[row].is_empty())
}

/// Gives the new place of the rule.
fn keep_rows(part: &mut [Column], kept: &[usize], rule_above: Option<usize>) -> Option<usize> {
    for column in part {
        column.cells = kept.iter().map(|&row| column.cells[row].clone()).collect();
        column.placings = kept.iter().map(|&row| column.placings[row]).collect();
    }
    let rule_above = rule_above.map(|rule| kept.partition_point(|&row| row < rule));
    rule_above.filter(|&rule| rule > 0)
}

/// As many facts side by side as fit.
pub fn facts(facts: &[(String, Cell)], width: usize, digits: Digits) -> Vec<String> {
    let gap = |index: usize| {
        if index.is_multiple_of(2) {
            FACT_GAP
        } else {
            GAP
        }
    };
    for per_row in (2..=cells::facts_per_row(facts.len())).rev() {
        let columns = cells::columns(&cells::facts_grid(facts, per_row), digits);
        let widths = natural_widths(&columns);
        if total_width_with(&widths, gap) <= width {
            return draw(&columns, &widths, gap, None);
        }
    }
    parts(&cells::facts_grid(facts, 1), width, digits).concat()
}

/// As much of a table as fits.
pub struct FittedData {
    pub lines: Vec<String>,
    /// Sentences on what was cut.
    pub notes: Vec<String>,
}

pub fn data(data: &Data, width: usize, digits: Digits) -> FittedData {
    let abridged = Abridged::of(&data.table, data.most_rows);
    let mut notes = Vec::from_iter(abridged.note);
    let mut columns = aligned_columns(&abridged.grid, digits);
    truncate_long_text(&mut columns, width);

    let widths = natural_widths(&columns);
    let fits = |gap| total_width(&widths, gap) <= width;
    let gap = if !fits(GAP) && fits(TIGHT_GAP) {
        TIGHT_GAP
    } else {
        GAP
    };

    let with_gaps: Vec<usize> = widths.iter().map(|width| width + gap).collect();
    let is_shown = shown_columns(&data.table, &with_gaps, width + gap);
    let mut shown = Vec::new();
    let mut hidden = Vec::new();
    for (column, is_shown) in columns.into_iter().zip(is_shown) {
        if is_shown {
            shown.push(column);
        } else {
            hidden.push(column.header);
        }
    }
    if !hidden.is_empty() {
        let count = counted(hidden.len(), "column");
        notes.push(format!("{count} not shown: {}.", listed(hidden)));
    }
    if data.table.height() == 0 {
        notes.push("No rows.".to_owned());
    }
    FittedData {
        lines: draw(&shown, &natural_widths(&shown), |_| gap, None),
        notes,
    }
}

fn truncate_long_text(columns: &mut [Column], width: usize) {
    let longest = if columns.len() > FEW_COLUMNS {
        (width * 2 / 5).clamp(NARROWEST_TEXT, LONGEST_DATA_TEXT)
    } else {
        let share = width / columns.len().max(1);
        share.saturating_sub(GAP).max(SHORTEST_DATA_TEXT)
    };
    for column in columns {
        for text in column.cells.iter_mut().chain([&mut column.header]) {
            if text.width() > longest {
                *text = truncated_in_middle(text, longest);
            }
        }
    }
}

fn aligned_columns(grid: &Grid, digits: Digits) -> Vec<Column> {
    let mut columns = cells::columns(grid, digits);
    for column in &mut columns {
        column.align_points(" ");
    }
    columns
}

fn natural_widths(columns: &[Column]) -> Vec<usize> {
    columns.iter().map(natural_width).collect()
}

fn natural_width(column: &Column) -> usize {
    let texts = column.cells.iter().chain([&column.header]);
    let widest = texts.map(|text| text.width()).max().unwrap_or(0);
    widest.clamp(1, WIDEST_COLUMN)
}

fn total_width(widths: &[usize], gap: usize) -> usize {
    widths.iter().sum::<usize>() + gap * widths.len().saturating_sub(1)
}

fn total_width_with(widths: &[usize], gap_before: impl Fn(usize) -> usize) -> usize {
    let gaps: usize = (1..widths.len()).map(gap_before).sum();
    widths.iter().sum::<usize>() + gaps
}

pub fn is_rule(line: &str) -> bool {
    line.starts_with(RULE) && line.ends_with(RULE)
}

fn draw(
    columns: &[Column],
    widths: &[usize],
    gap_before: impl Fn(usize) -> usize,
    rule_above: Option<usize>,
) -> Vec<String> {
    let mut table = comfy_table::Table::new();
    table.load_style(TableStyle::new().header_separator(LineStyle::none().fill(RULE)));
    table.set_content_arrangement(ContentArrangement::Disabled);
    if cells::has_header(columns) {
        table.set_header(columns.iter().map(|column| &column.header));
    }
    for row in 0..cells::row_count(columns) {
        if rule_above == Some(row) {
            table.add_row([RULE_MARKER]);
        }
        table.add_row(columns.iter().map(|column| &column.cells[row]));
    }
    for (index, drawn) in table.column_iter_mut().enumerate() {
        let padding = if index == 0 { 0 } else { gap_before(index) };
        let width = Width::Fixed((widths[index] + padding) as u16);
        drawn.set_padding((padding as u16, 0));
        drawn.set_constraint(ColumnConstraint::Absolute(width));
        drawn.set_cell_alignment(if columns[index].is_centred() {
            CellAlignment::Center
        } else if columns[index].is_numeric() {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }

    let rule = RULE
        .to_string()
        .repeat(total_width_with(widths, gap_before));
    let mut lines = Vec::new();
    for line in table.lines() {
        if line.starts_with(RULE_MARKER) {
            lines.push(rule.clone());
        } else {
            lines.push(line.trim_end().to_owned());
        }
    }
    lines
}
