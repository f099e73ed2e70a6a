//! Text read as numbers, under a decimal mark that a formula keeps.
//!
//! What is kept is one word, or no value if no cell depended on it. Each new cell is then read by
//! itself, so that no row's prediction depends on the others.

use super::declaration::{Inputs, Role};
use crate::error::Result;
use crate::expr::spellings::{Spelt, read_cell};
use crate::table::numbers::{DecimalMark, Reading};
use crate::table::{Kind, Vector};
use crate::words::quoted;

pub(super) const NUMBER: Role = Role::Reading {
    spelt: Spelt::Numbers,
    learn: learn_notation,
    read: number,
};

fn kept_word(word: Option<&str>) -> Vector {
    Vector::texts(word)
}

fn word_in(learnt: Option<&Vector>) -> Option<String> {
    learnt?.label_of_scalar().ok()
}

/// The text of the first row that passes the test. Levels that no row holds do not count.
pub(super) fn first_cell(text: &Vector, test: impl Fn(&str) -> bool) -> Option<&str> {
    let levels = text.levels()?;
    let passes: Vec<bool> = levels.iter().map(|level| test(level)).collect();
    let present = text.values().iter().filter(|code| !code.is_nan());
    let level = present.map(|&code| code as usize).find(|&at| passes[at])?;
    Some(&levels[level])
}

/// How a column writes its decimals.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Notation {
    Uniform(DecimalMark),
    /// Some cells need a point and others a comma, so each is read by itself.
    Mixed,
}

impl Notation {
    const ALL: [Self; 3] = [
        Self::Uniform(DecimalMark::Point),
        Self::Uniform(DecimalMark::Comma),
        Self::Mixed,
    ];

    fn word(self) -> &'static str {
        match self {
            Self::Uniform(DecimalMark::Point) => "point",
            Self::Uniform(DecimalMark::Comma) => "comma",
            Self::Mixed => "mixed",
        }
    }

    fn named(word: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|known| known.word() == word)
    }

    /// `None` unless some cell allows only one mark.
    fn shown_by(readings: &[Option<Reading>]) -> Option<Self> {
        let mut marks = readings.iter().flatten().filter_map(Reading::evidence);
        let first = marks.next()?;
        if marks.all(|mark| mark == first) {
            Some(Self::Uniform(first))
        } else {
            Some(Self::Mixed)
        }
    }
}

fn read_numbers(cells: &[String]) -> Vec<Option<Reading>> {
    cells.iter().map(|cell| read_cell(cell)).collect()
}

fn learn_notation(inputs: &Inputs) -> Result<Vector> {
    let readings = read_numbers(inputs.values[0].levels().unwrap_or_default());
    // With nothing to say otherwise 1.500 is one and a half, and the fit then rests on that.
    let is_assumed = readings.iter().flatten().any(Reading::is_ambiguous);
    let assumed = is_assumed.then_some(Notation::Uniform(DecimalMark::Point));
    let notation = Notation::shown_by(&readings).or(assumed);
    Ok(kept_word(notation.map(Notation::word)))
}

fn number(inputs: &Inputs, learnt: Option<&Vector>) -> Result<Vector> {
    let source = &inputs.values[0];
    let given = &inputs.values[1];
    let Some(levels) = source.levels() else {
        return Ok(source.with_kind(Kind::Number));
    };
    let readings = read_numbers(levels);
    let notation = if !given.is_empty() {
        let mark = DecimalMark::named(&given.label_of_scalar()?)?;
        Some(Notation::Uniform(mark))
    } else if let Some(word) = word_in(learnt) {
        let notation = Notation::named(&word);
        if let Some(Notation::Uniform(mark)) = notation {
            check_mark(source, mark)?;
        }
        notation
    } else if learnt.is_some() {
        check_point_may_be_assumed(source, &readings)?;
        Some(Notation::Mixed)
    } else {
        Notation::shown_by(&readings)
    };
    let mut values = Vec::new();
    for (level, reading) in levels.iter().zip(&readings) {
        let value = match (reading, notation) {
            (None, _) => None,
            (Some(reading), Some(Notation::Uniform(mark))) => reading.under(mark),
            (Some(reading), _) => read_alone(level, reading)?,
        };
        values.push(value.unwrap_or(f64::NAN));
    }
    Ok(source.look_up(&Vector::numbers(values)))
}

/// A cell's value where its column shows no one decimal mark.
fn read_alone(cell: &str, reading: &Reading) -> Result<Option<f64>> {
    if reading.is_ambiguous() && cell.contains(',') {
        refuse!("{} could have a thousands mark or a decimal mark", quoted(cell);
            "add decimal=\".\" or decimal=\",\"");
    }
    Ok(reading.point.or(reading.comma))
}

/// By itself 1.500 is one and a half, which would be a poor guess among decimal commas.
fn check_point_may_be_assumed(text: &Vector, readings: &[Option<Reading>]) -> Result<()> {
    let is_ambiguous = |cell: &str| read_cell(cell).is_some_and(|it| it.is_ambiguous());
    if Notation::shown_by(readings) == Some(Notation::Uniform(DecimalMark::Comma))
        && let Some(cell) = first_cell(text, is_ambiguous)
    {
        refuse!("{} could have a thousands mark or a decimal mark, and the model's own text does \
                 not say which", quoted(cell);
            "fit it with decimal=\".\" or decimal=\",\" in number()");
    }
    Ok(())
}

fn check_mark(text: &Vector, mark: DecimalMark) -> Result<()> {
    let contradicts = |cell: &str| read_cell(cell).is_some_and(|it| it.under(mark).is_none());
    if let Some(cell) = first_cell(text, contradicts) {
        let cell = quoted(cell);
        let mark = Notation::Uniform(mark).word();
        refuse!("{cell} is no number with a decimal {mark}, which the model's own text has";
            "write it with a decimal {mark}, or first derive the column as number() of itself");
    }
    Ok(())
}
