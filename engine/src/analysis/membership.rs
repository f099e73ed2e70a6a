//! Which predictions have their group's own effects, and which those of the average group.

use crate::error::Result;
use crate::formula::Grouping;
use crate::model::Fit;
use crate::numeric::levels::is_nested;
use crate::resample::{Folds, outermost};
use crate::table::Rows;
use crate::words::{counted, listed, quoted};
use std::collections::BTreeSet;

#[derive(Default)]
pub struct Membership {
    /// The groupings in which some row has a group that the model saw.
    known: Vec<String>,
    /// Those whose columns the table lacks.
    untold: Vec<String>,
    /// Notes on the rows whose group is new or missing.
    strangers: Vec<String>,
}

impl Membership {
    /// `rows` are those that got a prediction.
    pub fn of(fit: &Fit, rows: &Rows) -> Result<Self> {
        let mut membership = Self::default();
        let mut met = BTreeSet::new();
        for effects in fit.predictor.group_effects.iter() {
            let grouping = &effects.levels.grouping;
            if !met.insert(grouping.typed()) {
                continue;
            }
            let Some(codes) = effects.codes_of(rows)? else {
                membership.untold.push(grouping.typed());
                continue;
            };
            if codes.iter().any(Option::is_some) {
                membership.known.push(grouping.typed());
            }
            if codes.contains(&None) {
                let notes = stranger_notes(grouping, rows, &codes)?;
                membership.strangers.extend(notes);
            }
        }
        Ok(membership)
    }

    /// On the rows that are taken as average. `subject` is their prediction: "fit is".
    pub fn average_notes(&self, subject: &str) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.untold.is_empty() {
            let groupings = listed(&self.untold);
            notes.push(format!(
                "The table does not give {groupings}, so {subject} for the average group."
            ));
        }
        notes.extend_from_slice(&self.strangers);
        notes
    }

    /// Which predictions were scored.
    pub fn score_notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if !self.known.is_empty() {
            notes.push(format!(
                "The predictions include the fitted effects of {}, so the errors are those for \
                 groups that the model saw.",
                listed(&self.known)
            ));
        }
        notes.extend(self.average_notes("the predictions are"));
        notes
    }
}

fn stranger_notes(grouping: &Grouping, rows: &Rows, codes: &[Option<u32>]) -> Result<Vec<String>> {
    let keys = grouping.keys.iter().map(|key| key.node().per_row(rows));
    let keys = keys.collect::<Result<Vec<_>>>()?;
    let (mut names, mut unseen, mut missing) = (BTreeSet::new(), 0, 0);
    for row in (0..rows.len()).filter(|&row| codes[row].is_none()) {
        let labels: Option<Vec<String>> = keys.iter().map(|key| key.label(row)).collect();
        match labels {
            Some(labels) => {
                names.insert(labels.join(":"));
                unseen += 1;
            }
            None => missing += 1,
        }
    }
    let (name, mut notes) = (grouping.typed(), Vec::new());
    if unseen > 0 {
        notes.push(format!(
            "Taken as average, in {}: {} of {name} that the model never saw ({}).",
            counted(unseen, "row"),
            counted(names.len(), "group"),
            listed(names.iter().map(|name| quoted(name)))
        ));
    }
    if missing > 0 {
        let rows = counted(missing, "row");
        notes.push(format!("Taken as average: {rows} where {name} is missing."));
    }
    Ok(notes)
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
