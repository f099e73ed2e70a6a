//! Gives each column its kind, from all its cells and from what the rest of the file shows.

use super::body::{Body, Cells, Raw};
use super::header::Layout;
use super::{Options, Separator};
use crate::context::checkpoint;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::dates::{self, DateOrder, read_date};
use crate::table::numbers::{self, DecimalMark, is_missing_mark, read_number};
use crate::table::{Kind, Vector};
use crate::words::{counted, listed, quoted};
use std::borrow::Cow;
use std::collections::BTreeMap;

enum Content {
    Numbers(numbers::Survey),
    Bools,
    Dates(dates::Survey),
    Text,
}

/// How the first `rows` rows are to be read.
pub struct Typing<'a> {
    options: &'a Options,
    rows: usize,
    contents: Vec<Content>,
    decimal: Option<DecimalMark>,
    /// Whether a column like `1.234` needs evidence before it is read with a decimal point.
    point_in_doubt: bool,
    date_order: Option<DateOrder>,
}

fn unanimous<T: PartialEq>(votes: impl IntoIterator<Item = T>) -> Option<T> {
    let mut votes = votes.into_iter();
    votes
        .next()
        .filter(|first| votes.all(|vote| vote == *first))
}

fn read_bool(cell: &str) -> Option<bool> {
    [false, true]
        .into_iter()
        .find(|value| cell.eq_ignore_ascii_case(if *value { "true" } else { "false" }))
}

/// Whether a spreadsheet would run this text as a formula, or it looks like the guarded form of such text.
/// CSV files get an apostrophe in front of it, and `load` takes that off again.
pub fn needs_guard(text: &str) -> bool {
    text.trim_start_matches('\'')
        .starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// A name or text cell as its reader sees it. What cannot be seen would otherwise split one category in two.
pub fn as_seen(cell: &str) -> Cow<'_, str> {
    const UNBREAKABLE: [char; 2] = ['\u{a0}', '\u{202f}'];
    let cell = cell.trim_matches(|mark: char| {
        mark.is_whitespace() || ['\0', '\u{200b}', '\u{feff}'].contains(&mark)
    });
    let cell = cell
        .strip_prefix('\'')
        .filter(|text| needs_guard(text))
        .unwrap_or(cell);
    if cell.is_ascii() {
        cell.into()
    } else {
        cell.replace(UNBREAKABLE, " ").into()
    }
}

impl<'a> Typing<'a> {
    pub fn survey(
        body: &mut Body,
        rows: usize,
        layout: &Layout,
        options: &'a Options,
    ) -> Result<Self> {
        let mut typing = Self {
            options,
            rows,
            contents: Vec::new(),
            decimal: None,
            point_in_doubt: false,
            date_order: None,
        };
        for (column, raw) in body.columns.iter().enumerate() {
            checkpoint()?;
            typing.contents.push(match raw {
                Raw::Cells(cells) => typing.content(cells),
                Raw::Numbers(values) => {
                    let sample = layout
                        .sample
                        .iter()
                        .map(|row| row.cell(column))
                        .filter(|cell| !is_missing_mark(cell));
                    let is_plainly_decimal = |value: &f64| {
                        value.fract().abs() > 0.0 && !(1.0..1000.0).contains(&value.abs())
                    };
                    let has_text = body.columns.iter().any(|raw| matches!(raw, Raw::Cells(_)));
                    let needs_point = has_text
                        && (numbers::Survey::of(sample).is_some_and(|survey| survey.needs_point)
                            || values.iter().any(is_plainly_decimal));
                    Content::Numbers(numbers::Survey {
                        needs_point,
                        ..Default::default()
                    })
                }
            });
        }
        let marks = || {
            typing.contents.iter().filter_map(|content| {
                if let Content::Numbers(survey) = content {
                    survey.evidence()
                } else {
                    None
                }
            })
        };
        let has_commas = marks().any(|mark| mark == DecimalMark::Comma);
        if has_commas
            && body
                .columns
                .iter()
                .any(|raw| matches!(raw, Raw::Numbers(_)))
        {
            body.read_as_text()?;
            return Self::survey(body, rows, layout, options);
        }
        typing.decimal = options.decimal.or(unanimous(marks()));
        typing.point_in_doubt = has_commas || layout.separator == Separator::Byte(b';');
        let orders = typing.contents.iter().filter_map(|content| match content {
            Content::Dates(dates::Survey::Needs(order)) => Some(*order),
            _ => None,
        });
        typing.date_order = options.dates.or(unanimous(orders));
        Ok(typing)
    }

    fn is_given_mark(&self, cell: &str) -> bool {
        self.options.missing.iter().any(|mark| {
            mark.eq_ignore_ascii_case(cell)
                || cell
                    .parse::<f64>()
                    .is_ok_and(|value| mark.parse() == Ok(value))
        })
    }

    fn present<'c>(&self, cell: &'c str) -> Option<&'c str> {
        (!is_missing_mark(cell) && !self.is_given_mark(cell)).then_some(cell)
    }

    fn content(&self, cells: &Cells) -> Content {
        let present = || (0..self.rows).filter_map(|row| self.present(cells.get(row)));
        if let Some(survey) = numbers::Survey::of(present()) {
            Content::Numbers(survey)
        } else if present().all(|cell| read_bool(cell).is_some()) {
            Content::Bools
        } else {
            dates::Survey::of(present()).map_or(Content::Text, Content::Dates)
        }
    }

    /// `None` if the column is not numbers, or its decimal mark is open or at odds with the option.
    pub fn decimal_mark(&self, column: usize) -> Option<DecimalMark> {
        let Content::Numbers(survey) = &self.contents[column] else {
            return None;
        };
        let is_open = survey.ambiguous_comma || (survey.ambiguous_point && self.point_in_doubt);
        let mark = survey
            .evidence()
            .or(self.decimal)
            .or((!is_open).then_some(DecimalMark::Point));
        mark.filter(|mark| self.options.decimal.is_none_or(|given| given == *mark))
    }

    pub fn numbers(&self, cells: &Cells, mark: DecimalMark) -> Vec<f64> {
        self.convert(cells, |cell| read_number(cell)?.under(mark))
    }

    fn convert(&self, cells: &Cells, read: impl Fn(&str) -> Option<f64>) -> Vec<f64> {
        (0..self.rows)
            .map(|row| {
                self.present(cells.get(row))
                    .and_then(&read)
                    .unwrap_or(f64::NAN)
            })
            .collect()
    }

    pub fn apply(
        &self,
        columns: Vec<Raw>,
        names: &[String],
        notes: &mut Vec<String>,
    ) -> Result<Vec<Vector>> {
        let mut decisions: BTreeMap<String, Vec<String>> = BTreeMap::new();
        let mut vectors = Vec::new();
        for (column, raw) in columns.into_iter().enumerate() {
            checkpoint()?;
            let name = name_as_typed(&names[column]);
            let mut decided = |what: &str| {
                decisions
                    .entry(what.to_owned())
                    .or_default()
                    .push(name.clone())
            };
            let cells = match raw {
                Raw::Cells(cells) => cells,
                Raw::Numbers(mut values) => {
                    values.truncate(self.rows);
                    vectors.push(Vector::numbers(values));
                    continue;
                }
            };
            let order = |survey: &dates::Survey| {
                survey.order(self.date_order).filter(|order| {
                    *survey == dates::Survey::Plain
                        || self.options.dates.is_none_or(|given| given == *order)
                })
            };
            vectors.push(match (&self.contents[column], self.decimal_mark(column)) {
                (Content::Numbers(survey), Some(mark)) => {
                    let any_cell_has = |marks: &[char]| {
                        (0..self.rows).any(|row| {
                            self.present(cells.get(row))
                                .is_some_and(|cell| cell.contains(marks))
                        })
                    };
                    let spellings = [
                        (
                            mark == DecimalMark::Comma && any_cell_has(&[',']),
                            "decimal commas",
                        ),
                        (
                            any_cell_has(if mark == DecimalMark::Comma {
                                &['.']
                            } else {
                                &[',']
                            }),
                            "thousands marks",
                        ),
                        (survey.sign == Some("%"), "percentages (10% is 10)"),
                        (
                            survey.sign.is_some_and(|sign| sign != "%"),
                            "currency signs",
                        ),
                        (survey.bracketed, "negatives in brackets"),
                    ];
                    spellings
                        .iter()
                        .filter(|(found, _)| *found)
                        .for_each(|(_, what)| decided(what));
                    Vector::numbers(self.numbers(&cells, mark))
                }
                (Content::Bools, _) => Vector::new(
                    Kind::Bool,
                    self.convert(&cells, |cell| read_bool(cell).map(f64::from)),
                ),
                (Content::Dates(survey), _) if let Some(order) = order(survey) => {
                    decided(match (survey, order) {
                        (dates::Survey::Plain, _) => "dates",
                        (_, DateOrder::DayFirst) => "dates, day first,",
                        (_, DateOrder::MonthFirst) => "dates, month first,",
                    });
                    Vector::new(
                        Kind::Date,
                        self.convert(&cells, |cell| read_date(cell)?.under(order)),
                    )
                }
                _ => {
                    let is_present =
                        |cell: &&str| !matches!(*cell, "" | "NA") && !self.is_given_mark(cell);
                    let text = Vector::optional_texts(
                        (0..self.rows)
                            .map(|row| Some(cells.get(row)).filter(is_present).map(as_seen)),
                    );
                    notes.extend(doubt_about(&name, &text).map(|doubt| {
                        format!("{}; {}", doubt.message, doubt.hint.unwrap_or_default())
                    }));
                    text
                }
            });
        }
        notes.extend(
            decisions
                .into_iter()
                .map(|(what, names)| format!("{what} in {}", listed(names))),
        );
        Ok(vectors)
    }
}

/// Why a text column is probably not meant as text, and what settles it.
pub fn doubt_about(name: &str, column: &Vector) -> Option<crate::error::Error> {
    let levels = column.levels()?;
    let tally: Vec<(&str, usize)> = column
        .tally()
        .into_iter()
        .map(|(code, count)| (&levels[code as usize][..], count))
        .filter(|(cell, _)| !is_missing_mark(cell))
        .collect();
    let total = |cells: &[(&str, usize)]| cells.iter().map(|(_, count)| count).sum::<usize>();
    let odd_cells = |odd: &[(&str, usize)]| {
        let row = column.values().iter().position(|&code| {
            !code.is_nan()
                && odd
                    .iter()
                    .take(5)
                    .any(|(cell, _)| *cell == levels[code as usize])
        });
        let shown = listed(odd.iter().take(5).map(|(cell, _)| quoted(cell)));
        format!(
            "{shown} ({}, first in row {})",
            counted(total(odd), "cell"),
            row.unwrap_or(0) + 1
        )
    };
    let (numeric, odd): (Vec<_>, Vec<_>) =
        tally.iter().partition(|(cell, _)| numbers::is_number(cell));
    if total(&numeric) > total(&odd) {
        let ambiguous = numeric
            .iter()
            .find(|(cell, _)| read_number(cell).is_some_and(|reading| reading.is_ambiguous()));
        return Some(match (odd.first(), ambiguous) {
            (Some((first, _)), _) => {
                error!("{name} is mostly numbers, but is text because of {}", odd_cells(&odd);
                "load with na={} or write number({name}) to make them missing, or C({name}) for categories", quoted(first))
            }
            (None, Some((cell, _))) => {
                error!("{name} stays text: {} could have a thousands mark or a decimal mark", quoted(cell);
                "load with decimal=\".\" or decimal=\",\"")
            }
            (None, None) => {
                error!("{name} is text that looks like numbers, as in {}", quoted(numeric[0].0);
                "its cells may mix units or decimal marks, or be long identifiers; write number({name}), or C({name}) for categories")
            }
        });
    }
    let (dated, odd): (Vec<_>, Vec<_>) = tally
        .iter()
        .partition(|(cell, _)| read_date(cell).is_some());
    (total(&dated) > total(&odd)).then(|| match odd.first() {
        Some((first, _)) => error!("{name} is mostly dates, but is text because of {}", odd_cells(&odd);
            "load with na={} or write date({name}) to make them missing", quoted(first)),
        None => error!("{name} stays text: its dates, such as {}, do not settle whether the day or the month comes first", quoted(dated[0].0);
            "load with dates=dmy or dates=mdy"),
    })
}
