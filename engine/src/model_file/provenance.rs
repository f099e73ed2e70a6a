//! The search that led to a model, and what it tried.

use super::kinds::KINDS;
use super::report::StoredReport;
use super::value::StoredValue;
use crate::error::Result;
use crate::model::stored::StoredSpec;
use crate::model::{Fit, Provenance, SearchRecord, Trail, Value};
use crate::report::figure::Scale;
use crate::resample::stored::StoredRule;
use crate::resample::{Choice, Score};
use crate::stored::{Number, Numbers, Remarks, StoredTable, require};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

/// Several times what any search has. Listing them takes the square of their number.
const MOST_FIELDS: usize = 50;

#[derive(Serialize, Deserialize)]
pub struct StoredProvenance {
    selected: bool,
    procedure: Option<StoredSpec>,
    record: Option<StoredRecord>,
}

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    report: StoredReport,
    fields: Vec<(String, RecordField)>,
    results: StoredTable,
    trail: StoredTrail,
    main_figure: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum RecordField {
    Value(StoredValue),
    /// The file's own model, as it was before this search took it for its result.
    ThisModel(Box<StoredProvenance>),
}

impl StoredProvenance {
    pub fn of(fit: &Fit, remarks: &mut Remarks) -> Result<Self> {
        let procedure = fit.provenance.procedure.as_ref();
        let procedure = procedure.map(|spec| StoredSpec::of(spec, remarks));
        let record = fit.provenance.record.as_ref();
        let record = record.map(|record| StoredRecord::of(record, fit, remarks));
        Ok(Self {
            selected: fit.provenance.is_selected,
            procedure: procedure.transpose()?,
            record: record.transpose()?,
        })
    }

    /// `fit`, with this provenance.
    pub fn restore(self, fit: &Fit) -> Result<Fit> {
        let procedure = self.procedure.map(|spec| spec.restore(KINDS));
        let record = self.record.map(|record| record.restore(fit));
        Ok(fit.clone().with_provenance(Provenance {
            procedure: procedure.transpose()?,
            record: record.transpose()?.map(Arc::new),
            is_selected: self.selected,
        }))
    }
}

impl StoredRecord {
    fn of(record: &SearchRecord, fit: &Fit, remarks: &mut Remarks) -> Result<Self> {
        let mut fields = Vec::new();
        for (name, value) in &record.fields {
            let field = match value {
                Value::Model(model) if Arc::ptr_eq(&model.details, &fit.details) => {
                    RecordField::ThisModel(Box::new(StoredProvenance::of(model, remarks)?))
                }
                _ => RecordField::Value(StoredValue::of(value)?),
            };
            fields.push((name.clone(), field));
        }
        Ok(Self {
            report: StoredReport::of(&record.report)?,
            fields,
            results: StoredTable::of(&record.results),
            trail: StoredTrail::of(&record.trail),
            main_figure: record.is_main_figure,
        })
    }

    fn restore(self, fit: &Fit) -> Result<SearchRecord> {
        require(
            self.fields.len() <= MOST_FIELDS,
            "a search has too many fields",
        )?;
        let mut fields = Vec::new();
        for (name, field) in self.fields {
            let value = match field {
                RecordField::Value(value) => value.restore()?,
                RecordField::ThisModel(provenance) => provenance.restore(fit)?.into(),
            };
            fields.push((name, value));
        }
        let results = self.results.restore()?;
        Ok(SearchRecord {
            report: self.report.restore()?,
            fields,
            trail: self.trail.restore(results.height())?,
            results,
            is_main_figure: self.main_figure,
        })
    }
}

#[derive(Serialize, Deserialize)]
struct StoredTrail {
    axis: String,
    scale: StoredScale,
    positions: Numbers,
    series: Vec<String>,
    criterion: String,
    /// Each mean with its standard error.
    scores: Vec<[Number; 2]>,
    training: Numbers,
    lowest: usize,
    simplest: usize,
    rule: StoredRule,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum StoredScale {
    Linear,
    Whole,
    Log,
    Dates,
    Categories(Vec<String>),
}

impl StoredTrail {
    fn of(trail: &Trail) -> Self {
        let score = |score: &Score| [Number(score.mean), Number(score.se)];
        Self {
            axis: trail.axis.clone(),
            scale: match &trail.scale {
                Scale::Linear | Scale::Hidden => StoredScale::Linear,
                Scale::Whole => StoredScale::Whole,
                Scale::Log => StoredScale::Log,
                Scale::Dates => StoredScale::Dates,
                Scale::Categories(names) => StoredScale::Categories(names.clone()),
            },
            positions: Numbers::of(&trail.positions),
            series: trail.series.clone(),
            criterion: trail.criterion.clone(),
            scores: trail.scores.iter().map(score).collect(),
            training: Numbers::of(&trail.training),
            lowest: trail.choice.lowest,
            simplest: trail.choice.simplest,
            rule: StoredRule::of(trail.choice.rule),
        }
    }

    fn restore(self, candidates: usize) -> Result<Trail> {
        let training = self.training.to_vec();
        let is_even = self.series.len() == candidates
            && self.scores.len() == candidates
            && (training.is_empty() || training.len() == candidates);
        require(is_even, "a search's lists differ in length")?;
        // The place past the end stands for none of them, as when polyorder chooses degree 0.
        let is_candidate = self.lowest <= candidates && self.simplest <= candidates;
        require(is_candidate, "a search's choice is not a candidate")?;
        let score = |[mean, se]: [Number; 2]| Score {
            mean: mean.0,
            se: se.0,
        };
        Ok(Trail {
            axis: self.axis,
            scale: match self.scale {
                StoredScale::Linear => Scale::Linear,
                StoredScale::Whole => Scale::Whole,
                StoredScale::Log => Scale::Log,
                StoredScale::Dates => Scale::Dates,
                StoredScale::Categories(names) => Scale::Categories(names),
            },
            positions: self.positions.exactly(candidates, "a search's axis")?,
            series: self.series,
            criterion: self.criterion,
            scores: self.scores.into_iter().map(score).collect(),
            training,
            choice: Choice {
                lowest: self.lowest,
                simplest: self.simplest,
                rule: self.rule.restore(),
            },
        })
    }
}
