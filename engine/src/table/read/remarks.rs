//! What the receipt says of columns, with one note for all that share a remark.

use crate::syntax::name_as_typed;
use crate::words::{listed, quoted};
use std::collections::BTreeMap;

/// The notes come in this order.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    /// A whole note, which names its column itself.
    Sentence(String),
    /// With what the columns hold, such as "lists".
    LeftOut(&'static str),
    /// To be followed by "in a and b".
    Phrase(String),
    TimesAsDays,
    CutToMicroseconds,
    CutToMilliseconds,
    MissingMark(String),
    /// The first and the last of the years that had two digits.
    Century(i32, i32),
    Codes,
    CodesOrPowers,
    TwoPartTimes,
}

impl Remark {
    pub fn phrase(phrase: impl Into<String>) -> Self {
        Self::Phrase(phrase.into())
    }

    fn note(self, names: &[String]) -> String {
        let all = listed(names);
        match self {
            Self::Sentence(sentence) => sentence,
            Self::LeftOut(contents) => {
                let hold = if names.len() == 1 { "holds" } else { "hold" };
                format!("left out {all}, which {hold} {contents}")
            }
            Self::Phrase(phrase) => format!("{phrase} in {all}"),
            Self::TimesAsDays => format!("times as days (06:00:00 is 0.25) in {all}"),
            Self::CutToMicroseconds => format!("times cut to the microsecond in {all}"),
            Self::CutToMilliseconds => format!("far times cut to the millisecond in {all}"),
            Self::MissingMark(mark) => format!("{} taken as missing in {all}", quoted(&mark)),
            Self::Century(from, to) if from == to => {
                format!("the century is not written in {all}, so the year is taken as {from}")
            }
            Self::Century(from, to) => format!(
                "the century is not written in {all}, so the years are taken as {from} to {to}"
            ),
            Self::Codes => format!(
                "codes kept as text in {all}; number({}) gives numbers",
                names[0]
            ),
            Self::CodesOrPowers => format!(
                "cells like 1E5 read as numbers in {all}; if they are codes, load with text=[{}]",
                names.join(", ")
            ),
            Self::TwoPartTimes => format!(
                "cells like 3:45 kept as text in {all}; if they are times, load with times=hm \
                 (hours and minutes) or times=ms"
            ),
        }
    }
}

/// The columns that each remark was made of.
#[derive(Default)]
pub struct Remarks(BTreeMap<Remark, Vec<String>>);

impl Remarks {
    pub fn add(&mut self, column: &str, remarks: impl IntoIterator<Item = Remark>) {
        for remark in remarks {
            let columns = self.0.entry(remark).or_default();
            columns.push(name_as_typed(column));
        }
    }

    pub fn into_notes(self) -> impl Iterator<Item = String> {
        let remarks = self.0.into_iter();
        remarks.map(|(remark, columns)| remark.note(&columns))
    }
}
