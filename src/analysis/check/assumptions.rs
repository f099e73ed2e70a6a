//! The findings on all the assumptions, and how they are shown.

use super::diagnosis::Diagnosis;
use super::finding::{Assumption, Finding};
use super::remedies::Remedies;
use super::verdicts;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::Value;
use crate::report::{Block, Report};
use crate::table::{Table, Vector};
use crate::words::{counted, listed};

pub struct Assumptions {
    findings: Vec<(Assumption, Finding)>,
    /// For each, its advice, or else the command that shows more.
    next: Vec<String>,
    /// What was taken from the fit before the errors were tested.
    preparation: Option<String>,
}

impl Assumptions {
    pub fn of(remedies: &mut Remedies) -> Result<Self> {
        let has_normal_errors = remedies.diagnosis.model.has_normal_errors();
        let mut findings = vec![(Assumption::Linearity, verdicts::linearity(remedies))];
        findings.push(if has_normal_errors {
            (Assumption::Normality, verdicts::normality(remedies)?)
        } else {
            (Assumption::Dispersion, verdicts::dispersion(remedies))
        });
        findings.push((Assumption::Collinearity, verdicts::collinearity(remedies)?));
        findings.push((Assumption::Independence, verdicts::independence(remedies)?));
        if has_normal_errors {
            let finding = verdicts::constant_variance(remedies)?;
            findings.push((Assumption::ConstantVariance, finding));
        }
        findings.push((Assumption::Influence, verdicts::influence(remedies)));
        let next = |(assumption, finding): &(Assumption, Finding)| {
            let closer_look = match assumption {
                Assumption::Collinearity => "vif",
                Assumption::Influence => "influence",
                _ => "plot",
            };
            finding
                .advice
                .clone()
                .unwrap_or_else(|| remedies.on(closer_look))
        };
        Ok(Self {
            next: findings.iter().map(next).collect(),
            findings,
            preparation: preparation(remedies.diagnosis),
        })
    }

    fn failures(&self) -> usize {
        let findings = self.findings.iter();
        findings.filter(|(_, one)| one.ok == Some(false)).count()
    }

    pub fn into_value(self, formula: &Formula) -> Result<Value> {
        let names = self
            .findings
            .iter()
            .map(|(assumption, _)| assumption.name());
        let all = || self.findings.iter().map(|(_, finding)| finding);
        let tests = Table::new([
            ("name", Vector::texts(names)),
            (
                "statistic",
                Vector::numbers(all().map(|one| one.test.statistic)),
            ),
            ("p", Vector::numbers(all().map(|one| one.test.p))),
            ("ok", Vector::bools(all().map(|one| one.ok))),
        ])?;
        let fields = [
            ("ok", Value::from(Vector::bool(self.failures() == 0))),
            ("tests", Value::from(tests)),
            ("next", Value::from(Vector::texts(&self.next))),
        ];
        Ok(Value::record(fields).shown_as(self.into_report(formula)))
    }

    fn into_report(self, formula: &Formula) -> Report {
        let mut overall = match self.failures() {
            0 => "No test fails.".to_owned(),
            1 => "1 assumption fails.".to_owned(),
            failures => format!("{} fail.", counted(failures, "assumption")),
        };
        if let Some(preparation) = &self.preparation {
            overall += &format!(" Independence and variance are tested in the fit {preparation}.");
        }
        let mut report = Report::titled(format!("Assumptions: {}", formula.text)).text(overall);
        for (assumption, finding) in self.findings {
            report = report.with(Block::Finding {
                label: assumption.label().into(),
                verdict: finding.verdict,
                ok: finding.ok,
                text: finding.text,
                statement: finding.advice,
            });
        }
        report
    }
}

fn preparation(diagnosis: &Diagnosis) -> Option<String> {
    let mut steps = Vec::new();
    if diagnosis.mending.is_some() {
        steps.push("with the change under Linearity".to_owned());
    }
    match &diagnosis.wild.rows[..] {
        [] => {}
        [wild] => steps.push(format!("without row {}", wild.row)),
        rows => steps.push(format!(
            "without rows {}",
            listed(rows.iter().map(|wild| wild.row))
        )),
    }
    (!steps.is_empty()).then(|| steps.join(", and "))
}
