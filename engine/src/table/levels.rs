//! The values that occur in a vector, and how they are written.

use super::dates;
use super::text::is_calendar_name;
use super::types::{Kind, Type};
use super::vector::Vector;
use crate::pulse::Pulse;
use crate::words::{exact, quoted};
use foldhash::{HashMap, HashMapExt};

/// With more levels than this to a value, hashing the values is faster than a counter per level.
const MAX_COUNTERS_PER_VALUE: usize = 4;

/// Functions of text work once per level, so it pays to shed the unused ones when there are more
/// than this many beyond one to a row.
const MAX_SPARE_LEVELS: usize = 256;

/// Enough other levels to outnumber the spellings of months, so that text stays alphabetical.
const LEVELS_AGAINST_CALENDAR: usize = 64;

/// Bits that are equal where values are: -0 is 0, and all missing values are one.
fn hash_key(value: f64) -> u64 {
    if value.is_nan() {
        u64::MAX
    } else {
        (value + 0.0).to_bits()
    }
}

impl Vector {
    /// The values that occur, in order, each with its count.
    pub fn tally(&self) -> Vec<(f64, usize)> {
        match self.levels() {
            Some(levels) if levels.len() <= MAX_COUNTERS_PER_VALUE * self.len() => {
                self.tally_by_level(levels.len())
            }
            _ => self.tally_by_hashing(),
        }
    }

    fn tally_by_level(&self, level_count: usize) -> Vec<(f64, usize)> {
        let mut counts = vec![0; level_count];
        for code in self.iter_present() {
            counts[code as usize] += 1;
        }
        counts
            .into_iter()
            .enumerate()
            .filter(|(_, count)| *count > 0)
            .map(|(code, count)| (code as f64, count))
            .collect()
    }

    fn tally_by_hashing(&self) -> Vec<(f64, usize)> {
        let mut counts: HashMap<u64, usize> = HashMap::new();
        for value in self.iter_present() {
            *counts.entry(hash_key(value)).or_default() += 1;
        }
        let mut tally: Vec<(f64, usize)> = counts
            .into_iter()
            .map(|(bits, count)| (f64::from_bits(bits), count))
            .collect();
        tally.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        tally
    }

    /// The values that occur, in order.
    pub fn distinct(&self) -> Vec<f64> {
        self.tally().into_iter().map(|(value, _)| value).collect()
    }

    /// How a value of this kind is written; `None` if it is missing.
    pub fn spell(&self, value: f64) -> Option<String> {
        if value.is_nan() {
            return None;
        }
        Some(match &self.kind {
            Kind::Number => match self.whole_of(value) {
                Some(whole) => whole.to_string(),
                None => exact(value),
            },
            Kind::Bool => (value != 0.0).to_string(),
            Kind::Date => dates::format(value),
            Kind::Text(levels) => levels[value as usize].clone(),
        })
    }

    pub fn label(&self, index: usize) -> Option<String> {
        self.spell(self.values[index])
    }

    /// `region = "north"`, for a key of this name.
    pub fn key_label(&self, name: &str, index: usize) -> String {
        match self.label(index) {
            Some(value) if self.is_text() => format!("{name} = {}", quoted(&value)),
            Some(value) => format!("{name} = {value}"),
            None => format!("{name} = NA"),
        }
    }

    /// As [`Vector::label`], but a date and time has its time even at midnight.
    pub fn full_label(&self, index: usize) -> Option<String> {
        let value = self.values[index];
        if self.column_type() == Type::DateTime && !value.is_nan() {
            return Some(dates::format_with_time(value));
        }
        self.spell(value)
    }

    /// The same values as text. A category stays one.
    pub fn to_text(&self) -> Self {
        if self.is_text() {
            return self.clone();
        }
        let labels = (0..self.len()).map(|index| self.label(index));
        Self::optional_texts(labels)
            .scalar(self.is_scalar)
            .model_output(self.is_model_output)
    }

    /// A category of the values that occur, in their own order: 2 before 10.
    pub fn to_categories(&self) -> Self {
        let mut levels: Vec<String> = Vec::new();
        let mut firsts = Vec::new();
        let mut pulse = Pulse::default();
        for value in self.distinct() {
            pulse.step();
            // Times within one microsecond are spelled alike.
            if let Some(level) = self.spell(value)
                && levels.last() != Some(&level)
            {
                levels.push(level);
                firsts.push(value);
            }
        }
        let codes = self.map_present(|value| (firsts.partition_point(|&v| v <= value) - 1) as f64);
        Self::categories(levels.into(), codes).model_output(self.is_model_output)
    }

    /// Whether a few of its rows would have levels to shed.
    pub fn has_many_levels(&self) -> bool {
        self.levels().unwrap_or_default().len() > MAX_SPARE_LEVELS
    }

    /// A category keeps its levels, which are part of its meaning.
    pub fn without_spare_text(&self) -> Self {
        match self.column_type() {
            Type::Text => self.without_spare_levels(),
            _ => self.clone(),
        }
    }

    /// The same values in the same order, with about as many levels as rows at most.
    pub fn without_spare_levels(&self) -> Self {
        let levels = self.levels().unwrap_or_default();
        if levels.len() <= self.len() + MAX_SPARE_LEVELS {
            return self.clone();
        }
        let mut kept: Vec<usize> = self.iter_present().map(|code| code as usize).collect();
        if kept.iter().any(|&code| is_calendar_name(&levels[code])) {
            kept.extend(0..LEVELS_AGAINST_CALENDAR);
        }
        kept.sort_unstable();
        kept.dedup();
        let codes = self.map_present(|code| kept.partition_point(|&it| it < code as usize) as f64);
        let mut shed = self.with_moved(codes.into()).scalar(self.is_scalar);
        shed.kind = Kind::Text(kept.iter().map(|&code| levels[code].clone()).collect());
        shed
    }

    /// Replaces each text by the entry of `by_level` for its level.
    pub fn look_up(&self, by_level: &Vector) -> Self {
        let values = self.map_present(|code| by_level.values[code as usize]);
        by_level
            .with_moved(values.into())
            .scalar(self.is_scalar)
            .model_output(self.is_model_output || by_level.is_model_output)
    }
}
