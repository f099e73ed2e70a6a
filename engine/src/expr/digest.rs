//! As much of a column as some function needs to know, in a form that merges.

use super::operators::numeric;
use super::spellings::{Spellings, Spelt};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::measure::Measure;
use crate::numeric::sketch::Sketch;
use crate::numeric::stats::{sum, sum_by};
use crate::numeric::sums::Sums;
use crate::scan::{Keyed, Merge};
use crate::table::groups::Groups;
use crate::table::{Kind, Type, Vector, is_calendar_name};
use crate::words::{exponent, listed, percent};
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

/// What a digest is to keep.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Gist {
    /// How many values are there, and how many missing.
    Counts,
    Sums,
    /// As `Sums`, less the infinite values.
    FiniteSums,
    /// The first, the least, the greatest and the last.
    Ends,
    /// How often each value occurs.
    Tally,
    /// As `Tally`, for a factor, which may have only so many levels.
    Levels,
    Quantiles,
    /// For orthogonal polynomials up to this degree.
    Polynomials(usize),
    /// How text is written.
    Spellings(Spelt),
}

#[derive(Serialize, Deserialize)]
pub enum Digest {
    Counts { present: f64, missing: f64 },
    Amounts(Amounts),
    Ends(Vector),
    Tally(Keyed<f64>),
    Quantiles { sketch: Sketch, is_date: bool },
    Polynomials(Measure),
    Spellings(Spellings),
}

/// Of the values that are not missing.
#[derive(Serialize, Deserialize)]
pub struct Amounts {
    pub sums: Sums,
    /// Their exact sum, if they are whole numbers that count a whole number of times.
    pub whole_total: Option<i128>,
    pub is_date: bool,
}

/// A few values which, counted so many times, give what the column would.
pub struct StandIn {
    pub values: Vector,
    pub frequencies: Vec<f64>,
}

impl Digest {
    /// The frequencies are above zero.
    pub fn of(
        gist: Gist,
        values: &Vector,
        frequencies: Option<&[f64]>,
        context: &Context,
    ) -> Result<Self> {
        let frequency = |at: usize| frequencies.map_or(1.0, |all| all[at]);
        Ok(match gist {
            Gist::Counts => {
                let is_missing = |at: usize| values.values()[at].is_nan();
                let count = |missing: bool| {
                    let term = |at: usize| frequency(at) * f64::from(is_missing(at) == missing);
                    sum_by(values.len(), &term)
                };
                let (present, missing) = (count(false), count(true));
                Self::Counts { present, missing }
            }
            Gist::Sums => Self::Amounts(Amounts::of(values, frequencies, |it| !it.is_nan())?),
            Gist::FiniteSums => Self::Amounts(Amounts::of(values, frequencies, f64::is_finite)?),
            Gist::Ends => Self::Ends(ends_of(values)),
            Gist::Tally | Gist::Levels => {
                let keys = std::slice::from_ref(values);
                let groups = Groups::by_appearance(keys, values.len())?;
                let count = |rows: &[u32]| sum_by(rows.len(), &|at| frequency(rows[at] as usize));
                Self::Tally(Keyed::new(keys, &groups, groups.iter().map(count)))
            }
            Gist::Quantiles => Self::Quantiles {
                sketch: Sketch::of(numeric(values)?, frequencies),
                is_date: values.kind == Kind::Date,
            },
            Gist::Spellings(spelt) => Self::Spellings(Spellings::of(values, spelt)),
            Gist::Polynomials(degree) => {
                Self::Polynomials(Measure::of(numeric(values)?, frequencies, degree, context)?)
            }
        })
    }

    /// As [`Sketch::relative_error`]; zero for any other digest.
    pub fn relative_error(&self) -> f64 {
        match self {
            Self::Quantiles { sketch, .. } => sketch.relative_error(),
            _ => 0.0,
        }
    }

    /// Whether it is a tally of more values than this, besides the missing one.
    pub fn has_more_levels_than(&self, most: usize) -> bool {
        matches!(self, Self::Tally(tally) if tally.len() > most + 1)
    }

    /// For a digest of `Sums` or `FiniteSums`.
    pub fn amounts(&self) -> &Amounts {
        let Self::Amounts(amounts) = self else {
            unreachable!("its gist was sums");
        };
        amounts
    }

    /// For a digest of `Polynomials`.
    pub fn measure(&self) -> &Measure {
        let Self::Polynomials(measure) = self else {
            unreachable!("its gist was polynomials");
        };
        measure
    }

    /// For a digest of any other gist.
    pub fn stand_in(&self) -> StandIn {
        let (values, frequencies) = match self {
            &Self::Counts { present, missing } => {
                (Vector::numbers([1.0, f64::NAN]), vec![present, missing])
            }
            Self::Ends(ends) => (ends.clone(), vec![1.0; ends.len()]),
            Self::Spellings(spellings) => {
                let texts = spellings.texts();
                let frequencies = vec![1.0; texts.len()];
                (texts, frequencies)
            }
            Self::Tally(tally) => (tally.key(0), tally.states().copied().collect()),
            Self::Quantiles { sketch, is_date } => {
                let (values, frequencies) = sketch.points();
                let kind = if *is_date { Kind::Date } else { Kind::Number };
                (Vector::new(kind, values), frequencies)
            }
            Self::Amounts(_) | Self::Polynomials(_) => unreachable!("sums are read as they are"),
        };
        StandIn {
            values,
            frequencies,
        }
    }
}

/// The expressions whose quantiles were approximate.
#[derive(Default)]
pub struct Approximations {
    typed: IndexSet<String>,
    /// The greatest, as [`Sketch::relative_error`].
    error: f64,
}

impl Approximations {
    pub fn add(&mut self, typed: &str, relative_error: f64) {
        if relative_error > 0.0 {
            self.typed.insert(typed.to_owned());
            self.error = self.error.max(relative_error);
        }
    }

    pub fn note(&self) -> Option<String> {
        if self.typed.is_empty() {
            return None;
        }
        // Rounded up, so that it stays a bound.
        let unit = 10_f64.powi(exponent(self.error, 2));
        let bound = (self.error / unit).ceil() * unit;
        Some(format!(
            "The quantiles of {} are approximate, since the table is scanned: each is within {} of \
             the exact one.",
            listed(&self.typed),
            percent(bound)
        ))
    }
}

impl StandIn {
    pub fn observations(&self) -> f64 {
        sum(&self.frequencies)
    }
}

impl Amounts {
    fn of(values: &Vector, frequencies: Option<&[f64]>, keep: fn(f64) -> bool) -> Result<Self> {
        let numbers = numeric(values)?;
        let kept = |all: &[f64]| -> Vec<f64> {
            let pairs = all.iter().zip(numbers);
            let kept = pairs.filter(|(_, number)| keep(**number));
            kept.map(|(value, _)| *value).collect()
        };
        let is_whole = values.column_type() == Type::Whole;
        Ok(Self {
            sums: Sums::of(&kept(numbers), frequencies.map(kept).as_deref()),
            whole_total: whole_total(values, 0..values.len(), frequencies).filter(|_| is_whole),
            is_date: values.kind == Kind::Date,
        })
    }
}

/// `None` if a frequency has a fraction, or the sum is past all reach.
pub(super) fn whole_total(
    source: &Vector,
    positions: impl Iterator<Item = usize>,
    frequencies: Option<&[f64]>,
) -> Option<i128> {
    let mut total: i128 = 0;
    for position in positions {
        let mut term = i128::from(source.whole(position).unwrap_or(0));
        if let Some(frequencies) = frequencies {
            let copies = Some(frequencies[position]).filter(|copies| copies.fract() == 0.0)?;
            term = term.checked_mul(copies as i128)?;
        }
        total = total.checked_add(term)?;
    }
    Some(total)
}

fn ends_of(values: &Vector) -> Vector {
    let Some(last) = (values.len() as u32).checked_sub(1) else {
        return values.clone();
    };
    let value = |at: &u32| values.values()[*at as usize];
    let present = (0..=last).filter(|at| !value(at).is_nan());
    let by_value = |a: &u32, b: &u32| value(a).total_cmp(&value(b));
    let (least, greatest) = (present.clone().min_by(by_value), present.max_by(by_value));
    let ends = values.pick_or_missing(&[Some(0), least, greatest, Some(last)]);
    detached(&ends)
}

/// Without the spellings and long numbers of the rest of their batch, which each of many groups
/// would otherwise keep. Whether the names of months go by the calendar depends on the rest.
fn detached(few: &Vector) -> Vector {
    let positions = 0..few.len();
    if few.has_long_wholes() {
        return Vector::wholes(positions.map(|at| few.whole(at)));
    }
    if few.column_type() != Type::Text {
        return few.without_spare_levels();
    }
    let labels: Vec<Option<String>> = positions.map(|at| few.label(at)).collect();
    match labels.iter().flatten().any(|label| is_calendar_name(label)) {
        true => few.without_spare_levels(),
        false => Vector::optional_texts(labels),
    }
}

impl Merge for Digest {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        match (self, later) {
            (
                Self::Counts { present, missing },
                Self::Counts {
                    present: more_present,
                    missing: more_missing,
                },
            ) => {
                *present += more_present;
                *missing += more_missing;
            }
            (Self::Amounts(own), Self::Amounts(later)) => {
                own.sums = own.sums.with(&later.sums);
                let totals = own.whole_total.zip(later.whole_total);
                own.whole_total = totals.and_then(|(own, later)| own.checked_add(later));
                own.is_date |= later.is_date;
            }
            (Self::Ends(own), Self::Ends(later)) => {
                *own = ends_of(&Vector::concat(&[own.clone(), later])?);
            }
            (Self::Tally(own), Self::Tally(later)) => own.merge(later, context)?,
            (
                Self::Quantiles { sketch, is_date },
                Self::Quantiles {
                    sketch: later,
                    is_date: is_later_date,
                },
            ) => {
                sketch.merge(later, context)?;
                *is_date |= is_later_date;
            }
            (Self::Polynomials(own), Self::Polynomials(later)) => own.merge(later, context)?,
            (Self::Spellings(own), Self::Spellings(later)) => own.extend(later),
            _ => unreachable!("only digests of one gist meet"),
        }
        Ok(())
    }
}
