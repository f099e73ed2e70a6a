//! Marks that stand for a missing number, and marks that follow a number.

use super::is_number;

/// In a column of numbers these mean "missing", in any letter case.
const USUAL_MISSING_MARKS: [&str; 8] = ["", "na", "n/a", "nan", "null", "#n/a", "?", "."];
/// So do these as they stand, and the receipt names them. Not so `x`, `none` or `n.d.`, which may
/// stand for a tick, a zero or a value too small to detect.
const OTHER_MISSING_MARKS: [&str; 14] = [
    "*", "-", "–", "—", "--", "..", "...", "…", ":", "n.a.", "N.A.", "<NA>", "NaT", "\\N",
];
/// A spreadsheet's errors, which are missing in its CSV export as they are in the sheet.
const SHEET_ERRORS: [&str; 6] = ["#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"];
/// In bytes. It spares most cells the comparisons.
const LONGEST_MISSING_MARK: usize = 7;

const FOOTNOTE_SIGNS: &str = "*†‡§⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾ᵃᵇᶜᵈᵉᵖʳ";
/// Eurostat's and others', such as p for provisional. None is a multiple, as k and m are.
const FLAGS: &str = "bcdefprsuzEPR";
/// In characters, as in `(12)` or `bep`. More would be a word or a second number.
const LONGEST_LABEL: usize = 2;
const MOST_FLAGS: usize = 3;

pub fn is_missing_mark(cell: &str) -> bool {
    let is_other = || OTHER_MISSING_MARKS.contains(&cell) || SHEET_ERRORS.contains(&cell);
    may_be_mark(cell) && (is_usual_missing_mark(cell) || is_other())
}

pub fn is_usual_missing_mark(cell: &str) -> bool {
    let mut marks = USUAL_MISSING_MARKS.iter();
    marks.any(|mark| mark.eq_ignore_ascii_case(cell))
}

fn may_be_mark(cell: &str) -> bool {
    cell.len() <= LONGEST_MISSING_MARK && !cell.ends_with(|last: char| last.is_ascii_digit())
}

/// The number or the missing mark in `12.5*`, `1.100(1)`, `3.4 p` or `: c`.
pub fn without_footnote(cell: &str) -> Option<&str> {
    let mut rest = without_last_mark(cell)?.trim_end();
    while let Some(shorter) = without_last_mark(rest) {
        rest = shorter.trim_end();
    }
    // Stars alone are a rating.
    let is_missing = is_missing_mark(rest) && !matches!(rest, "" | "*");
    (is_number(rest) || is_missing).then_some(rest)
}

fn without_last_mark(text: &str) -> Option<&str> {
    let is_label = |label: &str| {
        (1..=LONGEST_LABEL).contains(&label.len()) && label.chars().all(char::is_alphanumeric)
    };
    let is_flags =
        |flags: &str| flags.len() <= MOST_FLAGS && flags.chars().all(|flag| FLAGS.contains(flag));
    let rest = if let Some(opened) = text.strip_suffix([')', ']']) {
        // With a blank for its opening, it is the German `12 1)`.
        let (rest, label) = opened.rsplit_once(['(', '[', ' '])?;
        is_label(label).then_some(rest)?
    } else if let Some(rest) = text.strip_suffix(|sign| FOOTNOTE_SIGNS.contains(sign)) {
        rest
    } else {
        let (rest, flags) = text.rsplit_once(' ')?;
        is_flags(flags).then_some(rest)?
    };
    // `(5)` is a number.
    (!rest.is_empty()).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn footnotes_come_off_and_units_do_not() {
        for cell in ["7(1)", "7 (p)", "7**", "7 bp", "7[a]", "7¹", "7 1)", "7* e"] {
            assert_eq!(without_footnote(cell), Some("7"), "{cell}");
        }
        assert_eq!(without_footnote(": c"), Some(":"));
        assert_eq!(without_footnote("(5)*"), Some("(5)"));
        for cell in ["7", "(5)", "**", "7 k", "7 bn", "7 (45%)", "plan b", "7b"] {
            assert_eq!(without_footnote(cell), None, "{cell}");
        }
    }
}
