//! What the receipt says of the columns' types, with one note for all that share a remark.

use crate::syntax::name_as_typed;
use crate::table::read::options::Options;
use crate::table::vector::Vector;
use crate::words::{listed, quoted};
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A column with its type, and what the receipt should say of it.
pub type Typed = (Vector, Vec<Remark>);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Remark {
    /// A whole note, which names its column itself.
    Sentence(String),
    /// What was understood, to be followed by "in a and b".
    Spelling(String),
    MissingMark(String),
    /// The first and the last of the years that had two digits.
    Century(i32, i32),
    Codes,
    CodesOrPowers,
    Quarters,
    TwoPartTimes,
}

impl Remark {
    pub fn spelling(phrase: &str) -> Self {
        Self::Spelling(phrase.to_owned())
    }

    pub fn century(years: RangeInclusive<i32>) -> Self {
        Self::Century(*years.start(), *years.end())
    }

    fn note(self, names: &[String], options: &Options) -> String {
        let all = listed(names);
        let first = &names[0];
        match self {
            Self::Sentence(sentence) => sentence,
            Self::Spelling(phrase) => format!("{phrase} in {all}"),
            Self::MissingMark(mark) => format!("{} taken as missing in {all}", quoted(&mark)),
            Self::Century(from, to) if from == to => {
                format!("the century is not written in {all}, so the year is taken as {from}")
            }
            Self::Century(from, to) => format!(
                "the century is not written in {all}, so the years are taken as {from} to {to}"
            ),
            Self::Codes => format!("codes kept as text in {all}; number({first}) gives numbers"),
            Self::CodesOrPowers => format!(
                "cells like 1E5 read as numbers in {all}; if they are codes, load with text=[{}]",
                with_asked_as_text(names, options)
            ),
            Self::Quarters => {
                format!("quarters kept as text in {all}; date({first}) gives their first days")
            }
            Self::TwoPartTimes => format!(
                "cells like 3:45 kept as text in {all}; if they are times, load with times=hm \
                 (hours and minutes) or times=ms"
            ),
        }
    }
}

fn with_asked_as_text(names: &[String], options: &Options) -> String {
    let mut all: Vec<String> = options.text.iter().map(|it| name_as_typed(it)).collect();
    all.extend_from_slice(names);
    all.join(", ")
}

/// `remarks` has those of each column.
pub fn notes(names: &[String], remarks: Vec<Vec<Remark>>, options: &Options) -> Vec<String> {
    let mut notes = Vec::new();
    let mut shared: BTreeMap<Remark, Vec<String>> = BTreeMap::new();
    for (name, remarks) in names.iter().zip(remarks) {
        for remark in remarks {
            match remark {
                Remark::Sentence(sentence) => notes.push(sentence),
                _ => shared.entry(remark).or_default().push(name_as_typed(name)),
            }
        }
    }
    for (remark, names) in shared {
        notes.push(remark.note(&names, options));
    }
    notes
}
