//! A cell of an OpenDocument spreadsheet: a typed value, and paragraphs that show it.

use super::number_format::{NumberFormat, code_or_number, percentage};
use super::serial::Epoch;
use super::sheet::{iso_date, text};
use super::xml::{Element, Node};
use crate::table::read::cell::Cell;

/// A count of blanks is cut to this, so that a small file cannot ask for a vast text.
const MOST_BLANKS: usize = 256;
const UNITS_PER_DAY: [(char, f64); 4] = [('D', 1.0), ('H', 24.0), ('M', 1440.0), ('S', 86_400.0)];

pub enum Content {
    Value(Cell<'static>),
    Error,
    Uncalculated,
}

/// What the attributes hold.
enum Stored {
    Number(f64),
    Date(String),
    Ready(Cell<'static>),
    Error,
    Nothing,
}

pub struct CellScan {
    stored: Stored,
    is_formula: bool,
    /// `None` if it has no paragraph.
    shown: Option<String>,
    /// Of the open elements inside the cell.
    depth: usize,
    /// Comments and drawings have paragraphs too, but further in.
    is_in_paragraph: bool,
}

impl CellScan {
    pub fn start(tag: Element) -> Self {
        Self {
            stored: stored(tag).unwrap_or(Stored::Nothing),
            is_formula: tag.get("formula").is_some(),
            shown: None,
            depth: 0,
            is_in_paragraph: false,
        }
    }

    /// Gives the content when the cell ends.
    pub fn visit(&mut self, node: Node) -> Option<Content> {
        match node {
            Node::Start(name, tag) => {
                self.start_element(name, tag);
                self.depth += 1;
            }
            Node::Text(text) => self.show(text),
            Node::End(_) if self.depth == 0 => return Some(self.content()),
            Node::End(_) => {
                self.depth -= 1;
                self.is_in_paragraph &= self.depth > 0;
            }
        }
        None
    }

    fn start_element(&mut self, name: &str, tag: Element) {
        match name {
            "p" | "h" if self.depth == 0 => {
                self.is_in_paragraph = true;
                self.show(if self.shown.is_some() { "\n" } else { "" });
            }
            "s" => self.show(&" ".repeat(tag.number("c").unwrap_or(1).min(MOST_BLANKS))),
            "tab" => self.show("\t"),
            "line-break" => self.show("\n"),
            _ => {}
        }
    }

    fn show(&mut self, text: &str) {
        if self.is_in_paragraph {
            self.shown.get_or_insert_default().push_str(text);
        }
    }

    fn content(&self) -> Content {
        let shown = self.shown.as_deref().unwrap_or_default();
        Content::Value(match &self.stored {
            Stored::Error => return Content::Error,
            Stored::Nothing if self.is_formula && self.shown.is_none() => {
                return Content::Uncalculated;
            }
            Stored::Nothing => text(shown),
            // So LibreOffice converts the truth values of an xlsx file.
            Stored::Number(value) if matches!(shown, "TRUE" | "FALSE") => {
                Cell::Truth(*value != 0.0)
            }
            Stored::Number(value) if shows_hundredths(*value, shown) => percentage(*value),
            Stored::Number(value) => code_or_number(*value, shown),
            Stored::Date(date) => iso_date(date, shown.contains(':')),
            Stored::Ready(value) => value.clone(),
        })
    }
}

fn stored(tag: Element) -> Option<Stored> {
    // LibreOffice marks an error by a second type, in a namespace of its own.
    Some(
        match &*tag.all("value-type").max_by_key(|kind| kind == "error")? {
            "error" => Stored::Error,
            "float" | "currency" => Stored::Number(tag.number("value")?),
            "percentage" => Stored::Ready(percentage(tag.number("value")?)),
            "date" => Stored::Date(tag.get("date-value")?.into_owned()),
            "time" => Stored::Ready(time(&tag.get("time-value")?)),
            "boolean" if tag.get("boolean-value").is_some() => {
                Stored::Ready(Cell::Truth(tag.is_set("boolean-value")))
            }
            _ => Stored::Ready(text(&tag.get("string-value")?)),
        },
    )
}

/// LibreOffice stores a percentage as a plain number if its format shows zero as a dash. A `%` that
/// is mere text stands beside the number itself, and not its hundredfold.
fn shows_hundredths(value: f64, shown: &str) -> bool {
    if !shown.contains('%') {
        return false;
    }
    let mut digit_runs = shown.split(|letter: char| !letter.is_ascii_digit());
    let whole_part: f64 = digit_runs.find_map(|run| run.parse().ok()).unwrap_or(0.0);
    let could_show = |number: f64| (number.abs() - whole_part).abs() < 1.0;
    could_show(100.0 * value) || !could_show(value)
}

fn time(written: &str) -> Cell<'static> {
    match duration_in_days(written) {
        Some(days) => Epoch::Year1900.cell(days, &NumberFormat::Time),
        None => text(written),
    }
}

/// Of a duration such as `PT30H15M00S`.
fn duration_in_days(written: &str) -> Option<f64> {
    if let Some(positive) = written.strip_prefix("-P") {
        return Some(-duration_in_days(&format!("P{positive}"))?);
    }
    let mut rest = written.strip_prefix('P')?;
    let mut days = 0.0;
    for (unit, per_day) in UNITS_PER_DAY {
        if let Some((amount, after)) = rest.split_once(unit) {
            days += amount.trim_start_matches('T').parse::<f64>().ok()? / per_day;
            rest = after;
        }
    }
    rest.is_empty().then_some(days)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_percentage_is_told_by_what_it_shows() {
        for (value, shown) in [
            (0.1, "10%"),
            (-0.2, "(20,0%)"),
            (0.001, "0%"),
            (12.0, "1,200%"),
        ] {
            assert!(shows_hundredths(value, shown), "{shown}");
        }
        for (value, shown) in [(10.0, "10%"), (0.5, "0.5 %"), (0.1, "0.1")] {
            assert!(!shows_hundredths(value, shown), "{shown}");
        }
    }

    #[test]
    fn durations_are_counted_in_days() {
        assert_eq!(duration_in_days("PT30H00M00S"), Some(1.25));
        assert_eq!(duration_in_days("-P1DT720M"), Some(-1.5));
        assert_eq!(duration_in_days("12:00"), None);
    }
}
