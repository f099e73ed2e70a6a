//! Absorbed effects in a summary, as fields, and in notes.

use super::effects::{Absorbed, most_effects};
use crate::context::require_length;
use crate::error::Result;
use crate::model::{Fields, Fit, Sample, Value};
use crate::report::Report;
use crate::table::{Table, Vector};
use crate::words::{counted, grouped, listed};
use foldhash::HashMap;

/// A level takes about as much room as this many numbers, with its label.
const NUMBERS_PER_LEVEL: usize = 16;

fn name(sample: &Sample, grouping: usize) -> &str {
    &sample.absorbed[grouping].levels.grouping.label
}

impl Absorbed {
    /// "Absorbed: id (545 levels), year (8 levels)."
    pub fn line(sample: &Sample) -> String {
        let with_size = |at: usize| {
            let levels = counted(sample.absorbed[at].count(), "level");
            format!("{} ({levels})", name(sample, at))
        };
        format!(
            "Absorbed: {}.",
            listed((0..sample.absorbed.len()).map(with_size))
        )
    }

    pub fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>) {
        fields.add("df_absorbed", self.rank.count as f64);
        fields.lazy("effects", move || self.effects(fit));
    }

    pub fn notes(&self, sample: &Sample) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.has_converged {
            let note = "The absorbed effects did not converge; do not trust these estimates. Few \
                        rows join their groups: absorb fewer groupings, or larger groups.";
            notes.push(note.into());
        }
        if !self.redundant.is_empty() {
            let names = listed(self.redundant.iter().map(|&at| name(sample, at)));
            notes.push(format!(
                "Absorbing {names} adds nothing, since finer groups are absorbed too."
            ));
        }
        let repeated = self.repeated(sample);
        if repeated > 0 {
            notes.push(format!(
                "The rows do not connect all the groups, so {} of the effects follow from the \
                 others, and cost no degrees of freedom.",
                grouped(repeated)
            ));
        }
        if !self.rank.is_exact {
            let note = "More of the effects may follow from the others than could be found in \
                        good time. If so, the residual df are too few, and the tests cautious.";
            notes.push(note.into());
        }
        notes
    }

    /// The effects that follow from others, apart from the constant and the redundant groupings.
    fn repeated(&self, sample: &Sample) -> usize {
        let redundant = self
            .redundant
            .iter()
            .map(|&at| sample.absorbed[at].count() - 1);
        most_effects(sample).saturating_sub(redundant.sum::<usize>() + self.rank.count)
    }

    /// For each level of each grouping, its connected set, from 1. Where rows leave several pairs
    /// of groupings unconnected, it is the sets of the pair with most levels.
    fn sets(&self, fit: &Fit, sample: &Sample) -> Vec<f64> {
        let splits = fit.predictor.connected_sets.splits().iter();
        let needed = splits.filter(|it| it.groupings.iter().all(|at| !self.redundant.contains(at)));
        let split = needed.max_by_key(|it| it.sets[0].len() + it.sets[1].len());
        let mut numbers: HashMap<u32, usize> = HashMap::default();
        let mut sets = Vec::new();
        for (at, grouped) in sample.absorbed.iter().enumerate() {
            let side = split
                .and_then(|it| Some(&it.sets[it.groupings.iter().position(|&own| own == at)?]));
            for &set in side.into_iter().flatten() {
                let next = numbers.len() + 1;
                sets.push(*numbers.entry(set).or_insert(next) as f64);
            }
            if side.is_none() {
                let set = if split.is_some() { f64::NAN } else { 1.0 };
                sets.resize(sets.len() + grouped.count(), set);
            }
        }
        sets
    }

    /// A row for each level of each grouping.
    fn effects(&self, fit: &Fit) -> Result<Value> {
        let sample = fit.sample()?;
        let levels: usize = sample.absorbed.iter().map(|it| it.count()).sum();
        require_length(levels as f64, NUMBERS_PER_LEVEL, "the table of effects")?;
        let mut groups = Vec::new();
        let mut labels = Vec::new();
        let mut sizes = Vec::new();
        for (at, grouped) in sample.absorbed.iter().enumerate() {
            groups.resize(groups.len() + grouped.count(), name(sample, at));
            labels.extend((0..grouped.count()).map(|level| grouped.levels.label(level)));
            let first = sizes.len();
            sizes.resize(first + grouped.count(), 0.0);
            for (row, &code) in grouped.codes.iter().enumerate() {
                sizes[first + code as usize] += sample.rows.frequency(row);
            }
        }
        let effects = fit.predictor.group_effects.iter();
        let table = Table::new([
            ("group", Vector::texts(groups)),
            ("level", Vector::texts(labels)),
            (
                "effect",
                Vector::numbers(effects.flat_map(|it| it.values.iter().copied())),
            ),
            ("n", Vector::wholes_or_numbers(sizes)),
            ("set", Vector::wholes_or_numbers(self.sets(fit, sample))),
        ])?;
        let report = Report::default()
            .data(&table)
            .notes(self.identification(fit, sample));
        Ok(Value::from(table).shown_as(report))
    }

    /// What the effects can be taken to say.
    fn identification(&self, fit: &Fit, sample: &Sample) -> Vec<String> {
        let mut notes = vec![String::from(
            "Each grouping's effects are centred on zero, so only their differences mean anything. \
             One from few rows is mostly noise.",
        )];
        if self.repeated(sample) > 0 {
            let note = match sample.absorbed.len() - self.redundant.len() {
                2 => "The rows do not connect all the groups: compare effects only within a set.",
                _ => {
                    "Some effects follow from the others, so even differences within a set may \
                      be arbitrary. Their sum on a fitted row is not."
                }
            };
            notes.push(note.into());
        }
        if !self.redundant.is_empty() {
            let names = listed(self.redundant.iter().map(|&at| name(sample, at)));
            notes.push(format!(
                "The effects of {names} are part of the finer groups'."
            ));
        }
        let directions = fit.coefficients().map(|it| &it.null_space.directions[..]);
        let mut left_out: Vec<_> = directions.unwrap_or_default().iter().collect();
        let listed_slots = fit.recipe().listed_slots();
        left_out.retain(|it| listed_slots.contains(&it.slot));
        if !left_out.is_empty() {
            let labels = listed(left_out.iter().map(|it| &fit.recipe().labels[it.slot]));
            notes.push(format!("They take in whatever they determine of {labels}."));
        }
        notes
    }
}
