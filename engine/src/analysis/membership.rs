//! Which predictions have their group's own effects, and which those of the average group.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, GroupEffects, Predictor};
use crate::numeric::levels::is_nested;
use crate::resample::{Folds, outermost};
use crate::scan::Merge;
use crate::table::Rows;
use crate::words::{counted, listed, quoted};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// A scanned table's new groups are told apart up to this many.
const MOST_NEW_GROUPS: usize = 100_000;

/// One for each grouping.
#[derive(Serialize, Deserialize)]
pub struct Membership(Vec<Members>);

#[derive(Default, Serialize, Deserialize)]
struct Members {
    grouping: String,
    /// Whether the table has its columns.
    is_told: bool,
    /// Whether some row has a group that the model saw.
    is_known: bool,
    /// The rows whose group is new.
    unseen: usize,
    new_groups: BTreeSet<String>,
    has_more_groups: bool,
    /// The rows whose group is missing.
    missing: usize,
}

impl Membership {
    /// `rows` are those that got a prediction.
    pub fn of(predictor: &Predictor, rows: &Rows) -> Result<Self> {
        let mut met = BTreeSet::new();
        let effects = predictor.group_effects.iter();
        let distinct = effects.filter(|it| met.insert(it.levels.grouping.typed()));
        let members = distinct.map(|effects| Members::of(effects, rows));
        members.collect::<Result<_>>().map(Self)
    }

    fn groupings(&self, keep: fn(&Members) -> bool) -> Vec<&String> {
        let kept = self.0.iter().filter(|members| keep(members));
        kept.map(|members| &members.grouping).collect()
    }

    /// On the rows that are taken as average. `subject` is their prediction: "fit is".
    pub fn average_notes(&self, subject: &str) -> Vec<String> {
        let mut notes = Vec::new();
        let untold = self.groupings(|members| !members.is_told);
        if !untold.is_empty() {
            let groupings = listed(untold);
            notes.push(format!(
                "The table does not give {groupings}, so {subject} for the average group."
            ));
        }
        notes.extend(self.0.iter().flat_map(Members::stranger_notes));
        notes
    }

    /// Which predictions were scored.
    pub fn score_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        let known = self.groupings(|members| members.is_known);
        if !known.is_empty() {
            notes.push(format!(
                "The predictions include the fitted effects of {}, so the errors are those for \
                 groups that the model saw.",
                listed(known)
            ));
        }
        notes.extend(self.average_notes("the predictions are"));
        notes
    }
}

impl Merge for Membership {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.0.merge(later.0, context)
    }
}

impl Members {
    fn of(effects: &GroupEffects, rows: &Rows) -> Result<Self> {
        let grouping = &effects.levels.grouping;
        let mut members = Self {
            grouping: grouping.typed(),
            ..Self::default()
        };
        let Some(codes) = effects.codes_of(rows)? else {
            return Ok(members);
        };
        members.is_told = true;
        members.is_known = codes.iter().any(Option::is_some);
        if !codes.contains(&None) {
            return Ok(members);
        }
        let keys = grouping.keys.iter().map(|key| key.node().per_row(rows));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        for row in (0..rows.len()).filter(|&row| codes[row].is_none()) {
            let labels: Option<Vec<String>> = keys.iter().map(|key| key.label(row)).collect();
            match labels {
                Some(labels) => {
                    members.new_groups.insert(labels.join(":"));
                    members.unseen += 1;
                }
                None => members.missing += 1,
            }
        }
        Ok(members)
    }

    fn stranger_notes(&self) -> Vec<String> {
        let (name, mut notes) = (&self.grouping, Vec::new());
        if self.unseen > 0 {
            notes.push(format!(
                "Taken as average, in {}: {}{} of {name} that the model never saw ({}).",
                counted(self.unseen, "row"),
                if self.has_more_groups { "over " } else { "" },
                counted(self.new_groups.len(), "group"),
                listed(self.new_groups.iter().map(|name| quoted(name)))
            ));
        }
        if self.missing > 0 {
            let rows = counted(self.missing, "row");
            notes.push(format!("Taken as average: {rows} where {name} is missing."));
        }
        notes
    }
}

impl Merge for Members {
    fn merge(&mut self, later: Self, _: &Context) -> Result<()> {
        self.is_known |= later.is_known;
        self.unseen += later.unseen;
        self.missing += later.missing;
        self.has_more_groups |= later.has_more_groups;
        self.new_groups.extend(later.new_groups);
        while self.new_groups.len() > MOST_NEW_GROUPS {
            self.new_groups.pop_last();
            self.has_more_groups = true;
        }
        Ok(())
    }
}

/// Where folds divide a random term's groups, a held-out row is not that of a new group.
pub fn divided_groups_note(models: &[&Fit], folds: &Folds) -> Result<Option<String>> {
    let terms = models.iter().flat_map(|fit| &fit.formula().parts.random);
    let mut divided = Vec::new();
    for term in terms.filter(|term| term.grouping.applies_to(&folds.rows.table)) {
        let grouped = term.grouping.learn(&folds.rows)?;
        if !is_nested(&grouped.codes, &folds.groups) {
            divided.push(grouped);
        }
    }
    let Some(first) = outermost(&divided).first().map(|it| &it.levels.grouping) else {
        return Ok(None);
    };
    let names = divided.iter().map(|it| it.levels.grouping.typed());
    let key = &first.keys[0].typed;
    Ok(Some(format!(
        "Held-out rows still get the fitted effects of {}, whose groups the folds divide. To score \
         new groups of {key}, write folds={key}.",
        listed(names.collect::<BTreeSet<_>>())
    )))
}
