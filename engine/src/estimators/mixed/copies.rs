//! A bootstrap draw written out, so that a group that was drawn twice counts as two.

use crate::error::Result;
use crate::formula::Grouped;
use crate::model::Sample;
use crate::numeric::levels::is_nested;
use crate::resample::outermost;
use foldhash::HashMap;

/// A ratio of frequencies is whole if only rounding keeps it from being so.
const WHOLE: f64 = 1e-9;

pub struct Copies {
    /// With a row for each time that one was drawn.
    pub sample: Sample,
    /// For each random term, its rows' levels and their number. First copies keep their own.
    pub codes: Vec<(Vec<u32>, usize)>,
}

impl Copies {
    /// `None` unless the sample is a draw of whole rows.
    pub fn of(drawn: &Sample) -> Result<Option<Self>> {
        let Some(sample) = written_out(drawn)? else {
            return Ok(None);
        };
        let mut times_drawn: HashMap<usize, u32> = HashMap::default();
        let origins = || (0..sample.rows.len()).map(|row| sample.rows.origin(row));
        let mut numbers = Vec::new();
        for origin in origins() {
            let times = times_drawn.entry(origin).or_default();
            numbers.push(*times);
            *times += 1;
        }
        let times: Vec<u32> = origins().map(|origin| times_drawn[&origin]).collect();
        let codes_of = |grouped: &Grouped| {
            if was_drawn_whole(grouped, &sample.random, &times) {
                numbered_apart(grouped, &numbers)
            } else {
                (grouped.codes.to_vec(), grouped.count())
            }
        };
        let codes = sample.random.iter().map(codes_of).collect();
        Ok(Some(Self { sample, codes }))
    }
}

fn written_out(sample: &Sample) -> Result<Option<Sample>> {
    let rows = &sample.rows;
    if !rows.is_draw() {
        return Ok(None);
    }
    let originals = sample.roles.counted(&rows.originals())?;
    let mut positions = Vec::new();
    for row in 0..rows.len() {
        let times = rows.frequency(row) / originals.frequency(row);
        if (times - times.round()).abs() > WHOLE {
            return Ok(None);
        }
        positions.extend(std::iter::repeat_n(row as u32, times.round() as usize));
    }
    let picks = || positions.iter().map(|&row| row as usize);
    let frequencies = originals.at(picks()).frequencies().map(<[f64]>::to_vec);
    let copies = rows.at(picks()).with_frequencies(frequencies);
    Ok(Some(sample.subset(&positions, copies)))
}

/// It was if each level's rows were all drawn equally often. Where that is so of all rows, the
/// outermost groups are taken to be those that were drawn.
fn was_drawn_whole(grouped: &Grouped, all: &[Grouped], times: &[u32]) -> bool {
    if times.iter().all(|&count| count == times[0]) {
        return outermost(all)
            .first()
            .is_some_and(|outer| is_nested(&grouped.codes, &outer.codes));
    }
    is_nested(&grouped.codes, times)
}

fn numbered_apart(grouped: &Grouped, numbers: &[u32]) -> (Vec<u32>, usize) {
    let mut further: HashMap<(u32, u32), u32> = HashMap::default();
    let mut codes = grouped.codes.to_vec();
    for (code, &number) in codes.iter_mut().zip(numbers) {
        if number > 0 {
            let next = (grouped.count() + further.len()) as u32;
            *code = *further.entry((*code, number)).or_insert(next);
        }
    }
    (codes, grouped.count() + further.len())
}
