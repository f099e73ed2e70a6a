//! Tells whether a table has a header, how many lines that takes, and which has the names.

use super::top::Top;
use super::vocabulary::{is_label, is_word_for_period};
use crate::error::{Error, Result};
use crate::table::read::options::Options;
use std::ops::Range;

/// With fewer rows under it, a second line of text may as well be data.
const ROWS_TO_DOUBT_A_LINE: usize = 2;
/// One odd cell in a row is more likely a remark than part of the header.
const COLUMNS_TO_DOUBT_A_LINE: usize = 2;
/// A line this many times as long as the names above it describes them.
const LENGTHS_OF_A_DESCRIPTION: usize = 2;

/// By the indexes of its records.
pub struct Header {
    pub lines: Range<usize>,
    pub names: usize,
}

/// What a line under a header is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Verdict {
    Row,
    /// More of the header: units, years, tickers, questions or identifiers.
    Header,
    Doubtful,
}

/// Whether the table's first record is names rather than a row.
pub fn is_present(top: &Top, start: usize, options: &Options) -> Result<bool> {
    if let Some(given) = options.header {
        return Ok(given);
    }
    if !top.is_data(start) {
        return Ok(true);
    }
    // `,10,20` heads doses, or is a row whose label is missing.
    if top.lacks_row_label(start) && top.has_most_values(start) {
        let choice = |condition, is_header: bool| {
            let setting = ("header", is_header.to_string());
            options.typed.choice(condition, &[setting])
        };
        let record = &top.records[start];
        refuse!("line {} may be the header or a row: {}", record.line, record.excerpt();
            "{}\n{}", choice("if it is the header", true), choice("if it is a row", false));
    }
    Ok(false)
}

/// The header whose first record is at `start`.
pub fn find(top: &Top, start: usize, options: &Options) -> Result<Header> {
    if let Some(count) = options.units {
        let end = (start + 1).saturating_add(count);
        if end > top.records.len() {
            refuse!("there is no line of units under the header"; "leave out units=");
        }
        return Ok(Header {
            lines: start..end,
            names: start,
        });
    }
    let later = (start + 1..top.records.len()).map(|index| judge(top, start, index));
    let verdicts: Vec<Verdict> = later.take_while(|it| *it != Verdict::Row).collect();
    let lines = start..start + 1 + verdicts.len();
    // A doubtful line is settled by one below it that is surely header.
    if verdicts.last() == Some(&Verdict::Doubtful) {
        return Err(header_or_row(top, lines, options));
    }
    let names = match options.skip {
        Some(_) => start,
        None => line_of_names(top, lines.clone(), options)?,
    };
    Ok(Header { lines, names })
}

fn judge(top: &Top, start: usize, index: usize) -> Verdict {
    if !top.fits(index) {
        Verdict::Row
    } else if top.is_units(index) || top.is_questions(index) || names_the_index(top, start, index) {
        Verdict::Header
    } else if top.is_periods(index) {
        judge_periods(top, start, index)
    } else if top.has_text_over_values(index) {
        judge_text(top, start, index)
    } else {
        Verdict::Row
    }
}

/// `,2021,2021` is header, and `Arden,2000,1900` a row.
fn judge_periods(top: &Top, start: usize, index: usize) -> Verdict {
    let has_units_below = index + 1 < top.records.len() && top.is_units(index + 1);
    let says_so = top.records[index].filled().any(is_word_for_period);
    let is_plausible = top.has_close_years(index) || top.is_far_from_rows(index);
    let is_no_row = top.lacks_row_label(index) || completes_the_names(top, start, index);
    if has_units_below || says_so || (is_plausible && is_no_row) {
        Verdict::Header
    } else if top.lacks_row_label(index) || (is_plausible && has_rows_to_judge_by(top, index)) {
        Verdict::Doubtful
    } else {
        Verdict::Row
    }
}

/// `,ABC,ABC` is header, and `Arden,closed,7` a row.
fn judge_text(top: &Top, start: usize, index: usize) -> Verdict {
    if top.lacks_row_label(index) || completes_the_names(top, start, index) {
        return Verdict::Header;
    }
    let is_sentences = top.is_sentences(index);
    if !has_rows_to_judge_by(top, index) {
        return if is_sentences {
            Verdict::Doubtful
        } else {
            Verdict::Row
        };
    }
    if is_sentences || top.is_sentences(index - 1) || top.has_text_over_dates(index) {
        return Verdict::Header;
    }
    Verdict::Doubtful
}

/// Whether it is under a first line that does not tell the columns apart.
fn completes_the_names(top: &Top, start: usize, index: usize) -> bool {
    index == start + 1 && !top.names_every_column(start)
}

fn has_rows_to_judge_by(top: &Top, index: usize) -> bool {
    let rows_below = top.records.len() - index - 1;
    rows_below >= ROWS_TO_DOUBT_A_LINE && top.value_columns.len() >= COLUMNS_TO_DOUBT_A_LINE
}

/// pandas gives the name of its index a line of its own, under a header of several lines.
pub fn names_the_index(top: &Top, start: usize, index: usize) -> bool {
    let record = &top.records[index];
    index > start + 1
        && record.extent() == 1
        && is_label(record.cell(0))
        && (top.value_columns.first() == Some(&0)
            || top.records[index - 1].cell(0).is_empty() && !top.names_every_column(start))
}

/// The first of the lines that tell the most columns apart. Units are no names, and short names
/// come before sentences.
fn line_of_names(top: &Top, lines: Range<usize>, options: &Options) -> Result<usize> {
    let merit = |index: usize| {
        let is_short = !top.is_sentences(index) && !top.is_questions(index);
        (!top.is_units(index), top.distinct_names(index), is_short)
    };
    let highest = lines.clone().map(merit).max();
    let best: Vec<usize> = lines
        .clone()
        .filter(|&it| Some(merit(it)) == highest)
        .collect();
    if let [first, second, ..] = best[..]
        && top.names_every_column(first)
        && !is_annotation(top, &lines, first, second)
    {
        let [first, second] = [first, second].map(|index| top.records[index].line);
        let choices = [first, second].map(|line| names_choice(top, &lines, line, options));
        refuse!("lines {first} and {second} both look like a header"; "{}", choices.join("\n"));
    }
    Ok(best[0])
}

/// Whether the second line dates or describes the first, as in a survey's export.
fn is_annotation(top: &Top, lines: &Range<usize>, first: usize, second: usize) -> bool {
    let length = |index: usize| -> usize {
        let cells = top.records[index].filled();
        cells.map(|cell| cell.spelling().len()).sum()
    };
    top.is_periods(second)
        || length(second) >= LENGTHS_OF_A_DESCRIPTION * length(first)
        || (second + 1..lines.end).any(|later| top.is_sentences(later))
}

/// The last of these lines could be data.
fn header_or_row(top: &Top, lines: Range<usize>, options: &Options) -> Error {
    let first = top.records[lines.start].line;
    let last = top.records[lines.end - 1].line;
    let mut choices = vec![names_choice(top, &lines, first, options)];
    if options.skip.is_none() {
        choices.push(names_choice(top, &lines, last, options));
    }
    let condition = format!("if line {last} is data");
    choices.push(
        options
            .typed
            .choice(&condition, &settings(first, lines.len() - 2)),
    );
    error!("lines {first} and {last} both look like a header"; "{}", choices.join("\n"))
}

fn names_choice(top: &Top, lines: &Range<usize>, line: usize, options: &Options) -> String {
    let header = top.records[lines.clone()].iter();
    let lines_under = header.filter(|record| record.line > line).count();
    let condition = format!("if the names are on line {line}");
    options
        .typed
        .choice(&condition, &settings(line, lines_under))
}

/// The options that put the names on this line, and so many more lines in the header.
fn settings(line: usize, lines_under: usize) -> Vec<(&'static str, String)> {
    let mut settings = Vec::new();
    if line > 1 {
        settings.push(("skip", (line - 1).to_string()));
    }
    settings.push(("units", lines_under.to_string()));
    settings
}
