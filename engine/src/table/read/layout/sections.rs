//! Tells apart the tables of a file that has several, with empty lines between them.

use super::vocabulary::{is_date, is_label, is_unit, year};
use crate::error::Result;
use crate::table::read::cell::Cell;
use crate::table::read::options::Options;
use crate::table::read::record::Record;
use foldhash::HashSet;
use std::ops::Range;

/// Units and the like may stand between a header and its first row.
pub const LINES_TO_FIRST_ROW: usize = 3;
/// A table that is this many times as long as the one above it may be the one that is meant.
const LENGTHS_TO_DOUBT_THE_FIRST: usize = 3;
/// A block of settings has a key and a value on each line.
const WIDTH_OF_SETTINGS: usize = 2;

/// The number of columns in which the first record names the values under it; 0 if it is no header.
pub fn columns_headed(records: &[Record]) -> usize {
    let Some(header) = records.first() else {
        return 0;
    };
    let adjacent = records.windows(2).take(LINES_TO_FIRST_ROW);
    let mut below = adjacent.map_while(|pair| pair[1].follows(&pair[0]).then_some(&pair[1]));
    let Some(row) = below.find(|record| record.has_value()) else {
        return 0;
    };
    let has_periods = runs_through_periods(header, row);
    let is_name = |cell: &Cell| is_label(cell) || (has_periods && cell.is_value());
    let names: HashSet<_> = header.filled().map(Cell::spelling).collect();
    let is_header = names.len() > 1
        && names.len() == header.filled().count()
        && header.filled().all(is_name)
        && !header.filled().all(is_unit)
        && header.extent() <= row.cells.len()
        && row.extent() <= header.cells.len() + 1;
    let pairs = header.cells.iter().zip(&row.cells);
    let headed = pairs.filter(|(name, cell)| !name.is_empty() && cell.is_value());
    if is_header { headed.count() } else { 0 }
}

/// Whether its values are successive years, or dates, where the row's are not.
pub fn runs_through_periods(header: &Record, row: &Record) -> bool {
    let pairs = header.cells.iter().zip(&row.cells);
    let pairs: Vec<(&Cell, &Cell)> = pairs.filter(|(name, _)| name.is_value()).collect();
    let are_dates = pairs
        .iter()
        .all(|(name, cell)| is_date(name) && !is_date(cell));
    let are_years = is_run_of_years(pairs.iter().map(|pair| pair.0))
        && !is_run_of_years(pairs.iter().map(|pair| pair.1));
    pairs.len() > 1 && (are_dates || are_years)
}

pub fn is_run_of_years<'a>(cells: impl Iterator<Item = &'a Cell<'a>>) -> bool {
    let Some(years) = cells.map(year).collect::<Option<Vec<i64>>>() else {
        return false;
    };
    let steps: Vec<i64> = years.windows(2).map(|pair| pair[1] - pair[0]).collect();
    match steps[..] {
        [] => false,
        [step] => step.abs() == 1,
        // Censuses are five or ten years apart.
        _ => [1..=10, -10..=-1]
            .iter()
            .any(|usual| steps.iter().all(|step| usual.contains(step))),
    }
}

/// The records of the table that is meant, with the title lines that touch it.
pub fn first_table(records: &[Record], options: &Options) -> Result<Range<usize>> {
    let sections = split(records);
    let mut index = 0;
    while options.skip.is_none()
        && let [section, next, ..] = &sections[index..]
    {
        if !section.is_preamble_to(next) {
            if next.rows >= LENGTHS_TO_DOUBT_THE_FIRST * section.rows.max(1) {
                let [first, second] = [section, next].map(|it| records[it.range.start].line);
                let skip_to = |line: usize| [("skip", (line - 1).to_string())];
                refuse!("there is a short table from line {first}, and a longer one from line {second}";
                    "{}\n{}",
                    options.typed.choice("for the first", &skip_to(section.header_line.unwrap_or(first))),
                    options.typed.choice("for the second", &skip_to(next.header_line.unwrap_or(second))));
            }
            break;
        }
        index += 1;
    }
    Ok(sections[index].range.clone())
}

/// From an empty line above one header to that above the next.
struct Section {
    range: Range<usize>,
    header_line: Option<usize>,
    /// The number of records with a value and another cell, the header aside.
    rows: usize,
    extent: usize,
    /// The number of records that reach that extent.
    full_lines: usize,
}

impl Section {
    fn of(records: &[Record], range: Range<usize>) -> Self {
        let own = &records[range.clone()];
        let header = (0..own.len()).find(|&index| columns_headed(&own[index..]) > 0);
        let header = header.filter(|&index| !own[..index].iter().any(is_row));
        let extent = own.iter().map(Record::extent).max().unwrap_or(0);
        let below = &own[header.map_or(0, |index| index + 1)..];
        Self {
            range,
            header_line: header.map(|index| own[index].line),
            rows: below.iter().filter(|record| is_row(record)).count(),
            extent,
            full_lines: own.iter().filter(|it| it.extent() == extent).count(),
        }
    }

    /// Titles, or a block of settings.
    fn is_preamble_to(&self, table: &Self) -> bool {
        let is_narrower = self.extent < table.extent;
        let has_header = self.header_line.is_some();
        if self.rows == 0 {
            // Many full lines with no value are a table of text.
            return is_narrower || self.full_lines <= LINES_TO_FIRST_ROW;
        }
        if self.extent > WIDTH_OF_SETTINGS {
            return self.rows == 1 && (is_narrower || !has_header);
        }
        // `Origin,Made up` over `Updated,2024-05-06` only looks like a header and a row.
        if self.rows == 1 {
            return is_narrower || self.range.len() < table.range.len();
        }
        // Settings are text and values in turn, where a table has a value in each row.
        let is_regular = has_header && self.rows > 2 && self.rows + 1 >= self.full_lines;
        is_narrower && !is_regular
    }
}

fn is_row(record: &Record) -> bool {
    record.has_value() && record.filled().count() > 1
}

/// A table with no named values stands out by being wider than all above it, or by having none
/// where they have.
fn opens_table_of_text(records: &[Record], index: usize) -> bool {
    let (above, own) = records.split_at(index);
    let is_wider = above.iter().all(|record| record.extent() < own[0].extent());
    let lacks_values = above.iter().any(is_row) && !own.iter().any(Record::has_value);
    own.len() > above.len() && own[0].filled().all(is_label) && (is_wider || lacks_values)
}

fn split(records: &[Record]) -> Vec<Section> {
    let mut starts = vec![0];
    // The first record after an empty line, until a row is seen.
    let mut opening = None;
    for index in 1..records.len() {
        if !records[index].follows(&records[index - 1]) {
            opening = Some(index);
        }
        let opens_text = opening == Some(index) && opens_table_of_text(records, index);
        if opens_text || columns_headed(&records[index..]) > 0 {
            starts.extend(opening.take());
        } else if is_row(&records[index]) {
            opening = None;
        }
    }
    starts.push(records.len());
    let ranges = starts.windows(2).map(|pair| pair[0]..pair[1]);
    ranges.map(|range| Section::of(records, range)).collect()
}
