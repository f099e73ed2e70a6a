//! Tells how many lines a header has, and which of them has the names.

use super::lines::Lines;
use super::vocabulary::is_label;
use crate::error::{Error, Result};
use crate::table::read::options::Options;
use std::ops::Range;

/// With fewer rows under it, a second line of text may as well be data.
const ROWS_TO_DOUBT_A_LINE: usize = 2;
/// One odd cell in a row is more likely a remark than part of the header.
const COLUMNS_TO_DOUBT_A_LINE: usize = 2;

/// By the indexes of its records.
pub struct Heading {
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

/// The header that starts at `top`.
pub fn find(lines: &Lines, top: usize, options: &Options) -> Result<Heading> {
    if let Some(count) = options.units {
        let end = (top + 1).saturating_add(count);
        if end > lines.records.len() {
            refuse!("there is no line of units under the header"; "leave out units=");
        }
        return Ok(Heading {
            lines: top..end,
            names: top,
        });
    }
    let later = (top + 1..lines.records.len()).map(|index| judge(lines, top, index));
    let verdicts: Vec<Verdict> = later.take_while(|it| *it != Verdict::Row).collect();
    let all = top..top + 1 + verdicts.len();
    // A doubtful line is settled by one below it that is surely header.
    if verdicts.last() == Some(&Verdict::Doubtful) {
        return Err(header_or_row(lines, all, options));
    }
    let names = match options.skip {
        Some(_) => top,
        None => line_of_names(lines, all.clone(), options)?,
    };
    Ok(Heading { lines: all, names })
}

fn judge(lines: &Lines, top: usize, index: usize) -> Verdict {
    if !lines.fits(index) {
        return Verdict::Row;
    }
    if lines.is_units(index) || names_only_the_first_column(lines, top, index) {
        return Verdict::Header;
    }
    if lines.value_columns.is_empty() {
        return if lines.is_sentences(index) {
            Verdict::Header
        } else {
            Verdict::Row
        };
    }
    let rows_below = lines.records.len() - index - 1;
    let may_be_doubted =
        rows_below >= ROWS_TO_DOUBT_A_LINE && lines.value_columns.len() >= COLUMNS_TO_DOUBT_A_LINE;
    let completes_the_top = index == top + 1 && !lines.is_complete(top);
    let (is_sure, is_odd) = if lines.is_periods(index) {
        let stands_out = lines.stands_out(index);
        let has_units_below = rows_below > 0 && lines.is_units(index + 1);
        let lacks_lead = lines.lacks_lead(index);
        (
            has_units_below || (stands_out && (lacks_lead || completes_the_top)),
            lacks_lead || (stands_out && may_be_doubted),
        )
    } else if lines.is_labels(index) {
        let is_beside_sentences = lines.is_sentences(index) || lines.is_sentences(index - 1);
        let is_sure = lines.lacks_lead(index)
            || completes_the_top
            || (may_be_doubted && (is_beside_sentences || lines.labels_a_date(index)));
        (is_sure, may_be_doubted || lines.is_sentences(index))
    } else {
        (false, false)
    };
    match (is_sure, is_odd) {
        (true, _) => Verdict::Header,
        (false, true) => Verdict::Doubtful,
        (false, false) => Verdict::Row,
    }
}

/// pandas gives the name of its index a line of its own, under a header of several lines.
pub fn names_only_the_first_column(lines: &Lines, top: usize, index: usize) -> bool {
    let record = &lines.records[index];
    index > top + 1
        && record.extent() == 1
        && is_label(record.cell(0))
        && lines.value_columns.first() == Some(&0)
}

/// The line that tells the most columns apart.
fn line_of_names(lines: &Lines, all: Range<usize>, options: &Options) -> Result<usize> {
    let top = all.start;
    let is_candidate = |&index: &usize| !lines.is_units(index) && !lines.is_sentences(index);
    let mut candidates: Vec<usize> = all.clone().filter(is_candidate).collect();
    if candidates.is_empty()
        || lines.is_sentences(top)
            && lines.distinct_names(candidates[0]) < lines.distinct_names(top)
    {
        return Ok(top);
    }
    let most = candidates
        .iter()
        .map(|&index| lines.distinct_names(index))
        .max();
    candidates.retain(|&index| Some(lines.distinct_names(index)) == most);
    let length = |index: usize| -> usize {
        let cells = lines.records[index].filled();
        cells.map(|cell| cell.spelling().len()).sum()
    };
    match candidates[..] {
        [first, second, ..]
            if lines.is_complete(first)
                && !lines.is_periods(second)
                && 2 * length(first) > length(second)
                && !is_followed_by_sentences(lines, &all, second) =>
        {
            let [first, second] = [first, second].map(|index| lines.records[index].line);
            let hint = [first, second].map(|line| names_choice(line, lines, &all, options));
            refuse!("lines {first} and {second} both look like a header"; "{}", hint.join("\n"))
        }
        _ => Ok(candidates[0]),
    }
}

/// As the second line is in a survey's export: it describes the first.
fn is_followed_by_sentences(lines: &Lines, all: &Range<usize>, index: usize) -> bool {
    (index + 1..all.end).any(|later| lines.is_sentences(later))
}

/// The last of these lines could be data.
fn header_or_row(lines: &Lines, all: Range<usize>, options: &Options) -> Error {
    let first = lines.records[all.start].line;
    let last = lines.records[all.end - 1].line;
    let mut choices = vec![names_choice(first, lines, &all, options)];
    if options.skip.is_none() {
        choices.push(names_choice(last, lines, &all, options));
    }
    let settings = header_settings(first, all.len() - 2);
    choices.push(
        options
            .typed
            .choice(&format!("if line {last} is data"), &settings),
    );
    error!("lines {first} and {last} both look like a header"; "{}", choices.join("\n"))
}

fn names_choice(line: usize, lines: &Lines, all: &Range<usize>, options: &Options) -> String {
    let header = lines.records[all.clone()].iter();
    let lines_under = header.filter(|record| record.line > line).count();
    let condition = format!("if the names are on line {line}");
    options
        .typed
        .choice(&condition, &header_settings(line, lines_under))
}

/// The options that put the names on this line, and so many more lines in the header.
fn header_settings(line: usize, lines_under: usize) -> Vec<(&'static str, String)> {
    let mut settings = Vec::new();
    if line > 1 {
        settings.push(("skip", (line - 1).to_string()));
    }
    settings.push(("units", lines_under.to_string()));
    settings
}
