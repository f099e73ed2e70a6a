//! Gives each column its kind, from all its cells and from what the rest of the file shows.

use super::body::Body;
use super::doubt::doubt_about;
use super::header::Layout;
use super::options::Options;
use super::raw::{Cells, RawColumn};
use super::records::Separator;
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::dates::{self, DateOrder, read_date};
use crate::table::numbers::{self, DecimalMark, is_missing_mark, read_number};
use crate::table::text::as_seen;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::listed;
use std::collections::BTreeMap;
use std::ops::Range;

/// Only in a number of this size can a lone point be a thousands mark.
const ONE_LEADING_GROUP: Range<f64> = 1.0..1000.0;

/// What all of a column's cells can be read as.
enum Content {
    Numbers(numbers::Survey),
    Bools,
    Dates(dates::Survey),
    Text,
}

impl Content {
    fn needed_decimal_mark(&self) -> Option<DecimalMark> {
        match self {
            Self::Numbers(survey) => survey.evidence(),
            _ => None,
        }
    }

    fn needed_date_order(&self) -> Option<DateOrder> {
        match self {
            Self::Dates(dates::Survey::Needs(order)) => Some(*order),
            _ => None,
        }
    }
}

/// How the first `rows` rows are to be read.
pub struct Typing<'a> {
    options: &'a Options,
    rows: usize,
    contents: Vec<Content>,
    /// For each column, whether its first rows are written without a decimal point or exponent.
    starts_whole: Vec<bool>,
    /// For a column that leaves it open: the option, or what the other columns agree on.
    decimal_mark: Option<DecimalMark>,
    /// Likewise.
    date_order: Option<DateOrder>,
    /// Whether a column like `1.234` needs evidence before it is read with a decimal point.
    is_point_in_doubt: bool,
}

/// A column with its kind, and the spellings in it that the receipt should name.
struct Typed {
    vector: Vector,
    spellings: Vec<&'static str>,
}

impl From<Vector> for Typed {
    fn from(vector: Vector) -> Self {
        Self {
            vector,
            spellings: Vec::new(),
        }
    }
}

impl<'a> Typing<'a> {
    /// If any column has decimal commas, those that polars took for numbers are read again as text.
    pub fn survey(
        rows: usize,
        body: &mut Body,
        layout: &Layout,
        options: &'a Options,
        context: &Context,
    ) -> Result<Self> {
        let contents = contents(rows, body, layout, options, context)?;
        let marks = || contents.iter().filter_map(Content::needed_decimal_mark);
        let has_commas = marks().any(|mark| mark == DecimalMark::Comma);
        if has_commas && body.columns.iter().any(|column| column.cells().is_none()) {
            body.read_as_text(context)?;
            return Self::survey(rows, body, layout, options, context);
        }
        let orders = contents.iter().filter_map(Content::needed_date_order);
        Ok(Self {
            options,
            rows,
            decimal_mark: options.decimal.or(unanimous(marks())),
            date_order: options.dates.or(unanimous(orders)),
            is_point_in_doubt: has_commas || layout.separator == Separator::Byte(b';'),
            starts_whole: (0..contents.len())
                .map(|column| starts_whole(layout, column))
                .collect(),
            contents,
        })
    }

    /// `None` if the column is not numbers, or its decimal mark is open or at odds with the option.
    pub fn decimal_mark_of(&self, column: usize) -> Option<DecimalMark> {
        let Content::Numbers(survey) = &self.contents[column] else {
            return None;
        };
        let is_open = survey.ambiguous_comma || (survey.ambiguous_point && self.is_point_in_doubt);
        let mark = match survey.evidence().or(self.decimal_mark) {
            Some(mark) => mark,
            None if is_open => return None,
            None => DecimalMark::Point,
        };
        let is_allowed = self.options.decimal.is_none_or(|given| given == mark);
        is_allowed.then_some(mark)
    }

    /// `None` if the order is open or at odds with the option.
    fn date_order_of(&self, survey: dates::Survey) -> Option<DateOrder> {
        let order = survey.order(self.date_order)?;
        let is_allowed = self.options.dates.is_none_or(|given| given == order);
        (is_allowed || survey == dates::Survey::Plain).then_some(order)
    }

    pub fn apply(
        &self,
        columns: Vec<RawColumn>,
        names: &[String],
        notes: &mut Vec<String>,
        context: &Context,
    ) -> Result<Vec<Vector>> {
        let mut names_by_spelling: BTreeMap<&str, Vec<String>> = BTreeMap::new();
        let mut vectors = Vec::new();
        for (index, column) in columns.into_iter().enumerate() {
            context.checkpoint()?;
            let name = name_as_typed(&names[index]);
            let Typed { vector, spellings } = self.typed(index, column);
            for spelling in spellings {
                let names = names_by_spelling.entry(spelling).or_default();
                names.push(name.clone());
            }
            if let Some(doubt) = doubt_about(&name, &vector) {
                let hint = doubt.hint.unwrap_or_default();
                notes.push(format!("{}; {hint}", doubt.message));
            }
            vectors.push(vector);
        }
        for (spelling, names) in names_by_spelling {
            notes.push(format!("{spelling} in {}", listed(names)));
        }
        Ok(vectors)
    }

    fn typed(&self, index: usize, column: RawColumn) -> Typed {
        let cells = match column {
            RawColumn::Text(cells) => cells,
            RawColumn::Numbers(mut values) => {
                values.truncate(self.rows);
                return numbers_as_written(values, self.starts_whole[index]).into();
            }
        };
        if let Some(wholes) = self.wholes(&cells) {
            return wholes.into();
        }
        match &self.contents[index] {
            Content::Numbers(survey) if let Some(mark) = self.decimal_mark_of(index) => Typed {
                vector: numbers_as_written(
                    self.numbers(&cells, mark),
                    self.lacks_fractions(&cells, mark),
                ),
                spellings: self.number_spellings(&cells, survey, mark),
            },
            Content::Dates(survey) if let Some(order) = self.date_order_of(*survey) => {
                let days = self.convert(&cells, |cell| read_date(cell)?.under(order));
                let vector = if self.any_cell_has(&cells, &[':']) {
                    Vector::date_times(days)
                } else {
                    Vector::new(Kind::Date, days)
                };
                Typed {
                    vector,
                    spellings: vec![date_spelling(*survey, order)],
                }
            }
            Content::Bools => {
                let truths = self.convert(&cells, |cell| read_bool(cell).map(f64::from));
                Vector::new(Kind::Bool, truths).into()
            }
            _ => self.text(&cells).into(),
        }
    }

    /// `None` unless each cell is just the digits of a whole number, which is then read exactly.
    fn wholes(&self, cells: &Cells) -> Option<Vector> {
        let mut filled = present_cells(cells, self.rows, self.options).peekable();
        if filled.peek().is_none() || !filled.all(is_plain_whole) {
            return None;
        }
        let read = |cell| present(cell, self.options)?.parse().ok();
        Some(Vector::wholes(cells.first(self.rows).map(read)))
    }

    fn lacks_fractions(&self, cells: &Cells, mark: DecimalMark) -> bool {
        let decimal_mark = match mark {
            DecimalMark::Point => '.',
            DecimalMark::Comma => ',',
        };
        !self.any_cell_has(cells, &[decimal_mark, 'e', 'E'])
    }

    fn any_cell_has(&self, cells: &Cells, characters: &[char]) -> bool {
        present_cells(cells, self.rows, self.options).any(|cell| cell.contains(characters))
    }

    pub fn numbers(&self, cells: &Cells, mark: DecimalMark) -> Vec<f64> {
        self.convert(cells, |cell| read_number(cell)?.under(mark))
    }

    fn convert(&self, cells: &Cells, read: impl Fn(&str) -> Option<f64>) -> Vec<f64> {
        cells
            .first(self.rows)
            .map(|cell| present(cell, self.options).and_then(&read))
            .map(|value| value.unwrap_or(f64::NAN))
            .collect()
    }

    /// In text, marks such as `-` and `?` may be categories, so fewer cells are missing.
    fn text(&self, cells: &Cells) -> Vector {
        let is_missing = |cell| matches!(cell, "" | "NA") || self.options.declares_missing(cell);
        let texts = cells
            .first(self.rows)
            .map(|cell| (!is_missing(cell)).then(|| as_seen(cell)));
        Vector::optional_texts(texts)
    }

    fn number_spellings(
        &self,
        cells: &Cells,
        survey: &numbers::Survey,
        mark: DecimalMark,
    ) -> Vec<&'static str> {
        let any_cell_has = |character: char| self.any_cell_has(cells, &[character]);
        let thousands_mark = match mark {
            DecimalMark::Point => ',',
            DecimalMark::Comma => '.',
        };
        let mut spellings = Vec::new();
        if mark == DecimalMark::Comma && any_cell_has(',') {
            spellings.push("decimal commas");
        }
        if any_cell_has(thousands_mark) {
            spellings.push("thousands marks");
        }
        match survey.sign {
            Some("%") => spellings.push("percentages (10% is 10)"),
            Some(_) => spellings.push("currency signs"),
            None => {}
        }
        if survey.bracketed {
            spellings.push("negatives in brackets");
        }
        spellings
    }
}

/// With a leading zero or plus, a long identifier is text, which keeps them.
fn is_plain_whole(cell: &str) -> bool {
    (cell == "0" || !cell.starts_with(['0', '+'])) && cell.parse::<i64>().is_ok()
}

fn starts_whole(layout: &Layout, column: usize) -> bool {
    let mut rows = layout.first_rows.iter();
    rows.all(|row| !row.cell(column).contains(['.', 'e', 'E']))
}

fn numbers_as_written(values: Vec<f64>, looks_whole: bool) -> Vector {
    if looks_whole && values.iter().any(|value| !value.is_nan()) {
        Vector::wholes_or_numbers(values)
    } else {
        Vector::new(Kind::Number, values)
    }
}

fn date_spelling(survey: dates::Survey, order: DateOrder) -> &'static str {
    match (survey, order) {
        (dates::Survey::Plain, _) => "dates",
        (_, DateOrder::DayFirst) => "dates, day first,",
        (_, DateOrder::MonthFirst) => "dates, month first,",
    }
}

fn contents(
    rows: usize,
    body: &Body,
    layout: &Layout,
    options: &Options,
    context: &Context,
) -> Result<Vec<Content>> {
    // Evidence for a decimal point matters only to columns that are still text.
    let wants_evidence = body.columns.iter().any(|column| column.cells().is_some());
    let mut contents = Vec::new();
    for (index, column) in body.columns.iter().enumerate() {
        context.checkpoint()?;
        contents.push(match column {
            RawColumn::Text(cells) => content_of_cells(cells, rows, options),
            RawColumn::Numbers(values) => Content::Numbers(numbers::Survey {
                needs_point: wants_evidence && shows_decimal_point(values, index, layout),
                ..Default::default()
            }),
        });
    }
    Ok(contents)
}

fn content_of_cells(cells: &Cells, rows: usize, options: &Options) -> Content {
    let present = || present_cells(cells, rows, options);
    if let Some(survey) = numbers::Survey::of(present()) {
        Content::Numbers(survey)
    } else if present().all(|cell| read_bool(cell).is_some()) {
        Content::Bools
    } else {
        dates::Survey::of(present()).map_or(Content::Text, Content::Dates)
    }
}

/// Whether a column that polars read as numbers has a point that cannot be a thousands mark. Its
/// text is known for the first rows only.
fn shows_decimal_point(values: &[f64], column: usize, layout: &Layout) -> bool {
    let first_cells = layout
        .first_rows
        .iter()
        .map(|row| row.cell(column))
        .filter(|cell| !is_missing_mark(cell));
    let is_plainly_decimal =
        |value: &f64| value.fract().abs() > 0.0 && !ONE_LEADING_GROUP.contains(&value.abs());
    numbers::Survey::of(first_cells).is_some_and(|survey| survey.needs_point)
        || values.iter().any(is_plainly_decimal)
}

fn present<'c>(cell: &'c str, options: &Options) -> Option<&'c str> {
    (!is_missing_mark(cell) && !options.declares_missing(cell)).then_some(cell)
}

fn present_cells<'c>(
    cells: &'c Cells,
    rows: usize,
    options: &Options,
) -> impl Iterator<Item = &'c str> {
    cells.first(rows).filter_map(|cell| present(cell, options))
}

fn read_bool(cell: &str) -> Option<bool> {
    if cell.eq_ignore_ascii_case("true") {
        Some(true)
    } else if cell.eq_ignore_ascii_case("false") {
        Some(false)
    } else {
        None
    }
}

fn unanimous<T: PartialEq>(mut votes: impl Iterator<Item = T>) -> Option<T> {
    let first = votes.next()?;
    votes.all(|vote| vote == first).then_some(first)
}
