//! Finds the separator: the one under which a sample looks most like a table.

use super::Options;
use super::header::{self, Layout, is_value};
use super::records::{Record, Records, Separator};
use crate::error::Result;
use crate::table::numbers::is_missing_mark;

const SAMPLE_RECORDS: usize = 120;
const CANDIDATES: [(Separator, &str); 6] = [
    (Separator::Byte(b'\t'), "tabs"),
    (Separator::Byte(b';'), "semicolons"),
    (Separator::Byte(b','), ""),
    (Separator::Byte(b'|'), "bars"),
    (Separator::Blanks, "blanks"),
    (Separator::Nothing, ""),
];

pub fn work_out<'a>(
    text: &'a str,
    options: &Options,
    notes: &mut Vec<String>,
) -> Result<Layout<'a>> {
    let (mut start, mut line) = (0, 1);
    let mut pass_line = || {
        let rest = &text[start..];
        let end = rest.find(['\n', '\r']).unwrap_or(rest.len());
        start += (end + 1 + usize::from(rest[end..].starts_with("\r\n"))).min(rest.len());
        line += 1;
        !rest.is_empty()
    };
    // Excel writes and obeys a first line such as `sep=;`.
    let declared = match text.trim_start_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', byte, b'\r' | b'\n' | b'"', ..] if byte.is_ascii() => {
            Some(Separator::Byte(*byte))
        }
        _ => None,
    };
    let skipped = options.skip.unwrap_or(usize::from(declared.is_some()));
    if !(0..skipped).all(|_| pass_line()) {
        refuse!("the file has fewer than {skipped} lines"; "skip fewer");
    }
    let sample_under = |separator| {
        let mut filled = 0;
        let enough = |record: &Result<Record>| {
            filled += usize::from(record.as_ref().is_ok_and(|record| !record.is_blank()));
            filled <= SAMPLE_RECORDS
        };
        // A record that fails is reported when the body is read, unless nothing comes before it.
        let (sample, failed): (Vec<_>, Vec<_>) = Records::new(text, separator, start, line)
            .take_while(enough)
            .partition(Result::is_ok);
        let sample: Vec<Record> = sample
            .into_iter()
            .flatten()
            .filter(|record| !record.is_blank() && !record.is_rule())
            .collect();
        match failed.into_iter().next() {
            Some(Err(error)) if sample.is_empty() => Err(error),
            _ => Ok(sample),
        }
    };
    let (separator, sample) = match options.separator.or(declared) {
        Some(separator) => (separator, sample_under(separator)?),
        None => {
            let whole_lines = sample_under(Separator::Nothing)?;
            let seen = &text[start..whole_lines.last().map_or(start, |record| record.end)];
            let mut best = (
                likeness(&whole_lines, Separator::Nothing),
                Separator::Nothing,
                whole_lines,
            );
            for (separator, _) in CANDIDATES {
                let occurs = match separator {
                    Separator::Byte(byte) => seen.as_bytes().contains(&byte),
                    Separator::Blanks => seen.contains([' ', '\t']),
                    Separator::Nothing => false,
                };
                let sample = if occurs {
                    sample_under(separator).unwrap_or_default()
                } else {
                    continue;
                };
                let score = likeness(&sample, separator);
                if score > best.0 {
                    best = (score, separator, sample);
                }
            }
            let name = CANDIDATES
                .iter()
                .find(|(separator, name)| *separator == best.1 && !name.is_empty());
            notes.extend(name.map(|(_, name)| format!("separated by {name}")));
            (best.1, best.2)
        }
    };
    if sample.is_empty() {
        refuse!("the file is empty"; "it needs a line of column names, then the rows");
    }
    header::locate(text, sample, separator, options, notes)
}

/// From 0 to 2: records of one width, and cells that are numbers or dates.
fn likeness(sample: &[Record], separator: Separator) -> f64 {
    let width = header::usual_width(sample);
    let Some(first) = sample.iter().position(|record| record.fits(width)) else {
        return 0.0;
    };
    let rows: Vec<&Record> = sample[first..]
        .iter()
        .filter(|record| record.fits(width))
        .collect();
    let cells: Vec<&str> = rows
        .iter()
        .rev()
        .take(20)
        .flat_map(|row| &row.cells)
        .map(|cell| &**cell)
        .filter(|cell| !cell.is_empty())
        .collect();
    let typed = cells.iter().filter(|cell| is_value(cell)).count() as f64 / cells.len() as f64;
    let even = rows.len() as f64 / (sample.len() - first) as f64;
    // Lines above a first row of values are more likely a header that this separator fails to split.
    let has_own_header = first == 0
        || sample[first - 1].cells.len() + 1 == width
        || !rows[0].cells.iter().any(|cell| is_value(cell));
    let score = even * (1.0 + typed) * if has_own_header { 1.0 } else { 0.7 } - 1e-3 * first as f64;
    let is_value_or_missing =
        |record: &Record| is_value(record.cell(0)) || is_missing_mark(record.cell(0));
    match separator {
        Separator::Nothing
            if sample.len() > 1 && sample[1..].iter().rev().take(20).all(is_value_or_missing) =>
        {
            // Under a header of one name, 1,5 is one number.
            if sample[0].cell(0).contains([',', ';', '\t', '|']) || is_value(sample[0].cell(0)) {
                0.4
            } else {
                2.1
            }
        }
        Separator::Nothing => 0.4,
        _ if width == 1 => 0.0,
        // One line that splits, under others that do not, is a cell of a single column.
        _ if first > 0 && rows.len() == 1 && typed == 0.0 => 0.0,
        // Any prose splits at blanks, so they must also yield values, or split every line alike.
        Separator::Blanks if typed == 0.0 && (first > 0 || even < 1.0) => 0.0,
        Separator::Blanks
            if first == 1 && sample[0].cells.len() == 1 && typed < 0.9 && width == 2 =>
        {
            0.0
        }
        Separator::Blanks => 0.8 * score * even,
        Separator::Byte(_) => score,
    }
}
