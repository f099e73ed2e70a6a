//! Grids fitted to the terminal's width, by comfy-table.

use super::Digits;
use super::cells::{self, Column};
use crate::report::{Cell, Data, Grid};
use crate::table::Table;
use crate::words::{counted, grouped, listed};
use comfy_table::{
    CellAlignment, ColumnConstraint, ContentArrangement, LineStyle, TableStyle, Width,
};
use unicode_width::UnicodeWidthStr;

const GAP: usize = 2;
/// Text columns are wrapped to no less than this before a grid is split.
const NARROWEST_TEXT: usize = 18;

fn natural_width(column: &Column) -> usize {
    column
        .cells
        .iter()
        .chain([&column.header])
        .map(|text| text.width())
        .max()
        .unwrap_or(0)
        .clamp(1, 1000)
}

fn total(widths: &[usize], gap: usize) -> usize {
    widths.iter().sum::<usize>() + gap * widths.len().saturating_sub(1)
}

fn aligned(grid: &Grid, digits: Digits) -> Vec<Column> {
    let mut columns = cells::columns(grid, digits);
    columns
        .iter_mut()
        .for_each(|column| column.align_points(" "));
    columns
}

fn draw(
    columns: &[&Column],
    widths: &[usize],
    gap: impl Fn(usize) -> usize,
    rule_above: Option<usize>,
) -> Vec<String> {
    let mut table = comfy_table::Table::new();
    table
        .load_style(TableStyle::new().header_separator(LineStyle::none().fill('─')))
        .set_content_arrangement(ContentArrangement::Disabled);
    if columns.iter().any(|column| !column.header.is_empty()) {
        table.set_header(columns.iter().map(|column| &column.header));
    }
    for row in 0..columns.first().map_or(0, |column| column.cells.len()) {
        if rule_above == Some(row) {
            table.add_row(["\u{1}"]);
        }
        table.add_row(columns.iter().map(|column| &column.cells[row]));
    }
    for (index, drawn) in table.column_iter_mut().enumerate() {
        let padding = if index == 0 { 0 } else { gap(index) };
        drawn
            .set_padding((padding as u16, 0))
            .set_constraint(ColumnConstraint::Absolute(Width::Fixed(
                (widths[index] + padding) as u16,
            )));
        drawn.set_cell_alignment(if columns[index].is_numeric() {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    let rule = "─".repeat(widths.iter().sum::<usize>() + (1..widths.len()).map(gap).sum::<usize>());
    table
        .lines()
        .map(|line| {
            if line.starts_with('\u{1}') {
                rule.clone()
            } else {
                line.trim_end().to_owned()
            }
        })
        .collect()
}

/// The whole grid: squeezed, then with its text wrapped, then split into parts that each repeat the first column.
pub fn parts(grid: &Grid, width: usize, digits: Digits) -> Vec<Vec<String>> {
    let columns = aligned(grid, digits);
    let mut widths: Vec<usize> = columns.iter().map(natural_width).collect();
    let all: Vec<&Column> = columns.iter().collect();
    let excess = total(&widths, GAP).saturating_sub(width);
    if excess == 0 || (excess < columns.len() && columns.len() > 3) {
        return vec![draw(
            &all,
            &widths,
            |index| GAP - usize::from(index <= excess),
            grid.rule_above,
        )];
    }
    let mut wrapped = widths.clone();
    while total(&wrapped, GAP) > width {
        let wrappable = (0..columns.len())
            .filter(|&index| !columns[index].is_numeric() && wrapped[index] > NARROWEST_TEXT);
        let Some(widest) = wrappable.max_by_key(|&index| wrapped[index]) else {
            break;
        };
        wrapped[widest] -= 1;
    }
    // Prose wraps well, but a term's label reads better whole, in a grid that is split.
    let is_prose = columns[1..].iter().any(|column| !column.is_numeric()) || widths[0] > width / 2;
    if total(&wrapped, GAP) <= width
        && (is_prose || columns.len() < 3 || wrapped[0] + 3 > widths[0])
    {
        return vec![draw(&all, &wrapped, |_| GAP, grid.rule_above)];
    }
    widths
        .iter_mut()
        .for_each(|own| *own = (*own).min((width / 2).saturating_sub(1).max(4)));
    let mut groups: Vec<Vec<usize>> = Vec::new();
    for index in 1..columns.len() {
        match groups.last_mut() {
            Some(group)
                if group.iter().map(|&own| widths[own] + GAP).sum::<usize>() + widths[index]
                    <= width =>
            {
                group.push(index)
            }
            _ => groups.push(vec![0, index]),
        }
    }
    let part = |group: &Vec<usize>| {
        let (own, widths): (Vec<&Column>, Vec<usize>) = group
            .iter()
            .map(|&index| (&columns[index], widths[index]))
            .unzip();
        draw(&own, &widths, |_| GAP, grid.rule_above)
    };
    groups.iter().map(part).collect()
}

pub fn facts(facts: &[(String, Cell)], width: usize, digits: Digits) -> Vec<String> {
    let gap = |index: usize| if index.is_multiple_of(2) { 4 } else { 2 };
    for across in (2..=cells::facts_across(facts.len())).rev() {
        let columns = cells::columns(&cells::facts_grid(facts, across), digits);
        let widths: Vec<usize> = columns.iter().map(natural_width).collect();
        if widths.iter().sum::<usize>() + (1..widths.len()).map(gap).sum::<usize>() <= width {
            return draw(&columns.iter().collect::<Vec<_>>(), &widths, gap, None);
        }
    }
    parts(&cells::facts_grid(facts, 1), width, digits).concat()
}

/// The rows of a long table that a screen or a page shows, and whether there is a gap after the first ten.
pub fn shown_rows(table: &Table, most: usize) -> (Grid, bool) {
    let height = table.height();
    if height <= most {
        return (Grid::of_table(table, 0..height), false);
    }
    let mut grid = Grid::of_table(table, (0..10).chain(height - 5..height));
    grid.rows.insert(10, vec![Cell::text("…"); table.width()]);
    (grid, true)
}

/// As much of a table as fits, and what was cut.
pub fn data(
    Data {
        table,
        most_rows,
        kept_columns,
    }: &Data,
    width: usize,
    digits: Digits,
) -> (Vec<String>, Option<String>) {
    const LONGEST_TEXT: usize = 32;
    let (grid, is_cut) = shown_rows(table, *most_rows);
    let mut columns = aligned(&grid, digits);
    let longest = if columns.len() > 3 {
        LONGEST_TEXT
    } else {
        (width / columns.len().max(1)).saturating_sub(GAP).max(8)
    };
    for column in &mut columns {
        for text in column
            .cells
            .iter_mut()
            .chain([&mut column.header])
            .filter(|text| text.width() > longest)
        {
            *text = super::terminal::clipped(text, longest);
        }
    }
    let mut widths: Vec<usize> = columns.iter().map(natural_width).collect();
    let gap = if total(&widths, GAP) > width && total(&widths, 1) <= width {
        1
    } else {
        GAP
    };
    let kept = (1..=*kept_columns.min(&columns.len()))
        .rfind(|&count| total(&widths[columns.len() - count..], gap) <= width);
    let last = columns.len() - kept.unwrap_or(0);
    let fits =
        |&count: &usize| total(&widths[..count], gap) + gap + total(&widths[last..], gap) <= width;
    let hidden = (1..=last).take_while(fits).count()..last;
    widths.drain(hidden.clone());
    let names: Vec<String> = columns.drain(hidden).map(|column| column.header).collect();
    let lines = draw(&columns.iter().collect::<Vec<_>>(), &widths, |_| gap, None);
    let rows = is_cut.then(|| format!("15 of {} rows shown.", grouped(table.height())));
    let hidden = (!names.is_empty()).then(|| {
        format!(
            "{} not shown: {}.",
            counted(names.len(), "column"),
            listed(&names)
        )
    });
    let empty = (table.height() == 0).then(|| "No rows.".to_owned());
    (
        lines,
        Some(
            rows.into_iter()
                .chain(hidden)
                .chain(empty)
                .collect::<Vec<_>>()
                .join(" "),
        )
        .filter(|note| !note.is_empty()),
    )
}
