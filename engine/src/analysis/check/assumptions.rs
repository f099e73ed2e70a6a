//! The findings on all the assumptions, and how they are shown.

use super::diagnosis::Diagnosis;
use super::distribution::dispersion;
use super::evidence::THRESHOLD;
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
    pub findings: Vec<(Assumption, Finding)>,
    /// For each, its advice, or else the command that shows more.
    pub next: Vec<String>,
    /// Sentences on which rows and which fit were tested.
    pub remarks: Vec<String>,
}

impl Assumptions {
    pub fn of(remedies: &mut Remedies) -> Result<Self> {
        let has_normal_errors = remedies.diagnosis.model.has_normal_errors();
        let mut findings = vec![(Assumption::Linearity, verdicts::linearity(remedies)?)];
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
        findings.push((Assumption::Influence, verdicts::influence(remedies)?));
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
            remarks: [separation, preparation]
                .iter()
                .filter_map(|remark| remark(remedies.diagnosis))
                .collect(),
        })
    }

    fn failures(&self) -> usize {
        let findings = self.findings.iter();
        findings.filter(|(_, one)| one.ok == Some(false)).count()
    }

    /// `None` if no test could be run.
    fn ok(&self) -> Option<bool> {
        let has_run = self.findings.iter().any(|(_, one)| !one.test.p.is_nan());
        (has_run || self.failures() > 0).then(|| self.failures() == 0)
    }

    fn overall(&self) -> String {
        // The table's order may mean nothing, so a correlation in it raises no doubt.
        let is_in_doubt = |(assumption, one): &&(Assumption, Finding)| {
            one.ok.is_none() && one.test.p < THRESHOLD && *assumption != Assumption::Independence
        };
        let doubts = self.findings.iter().filter(is_in_doubt);
        let doubts: Vec<&str> = doubts.map(|(assumption, _)| assumption.name()).collect();
        match self.failures() {
            0 if self.ok().is_none() => "No test could be run.".to_owned(),
            0 if doubts.is_empty() => "No test fails.".to_owned(),
            0 => format!("No assumption clearly fails, but see {}.", listed(doubts)),
            1 => "1 assumption fails.".to_owned(),
            failures => format!("{} fail.", counted(failures, "assumption")),
        }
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
            ("ok", Value::from(Vector::bools([self.ok()]).scalar(true))),
            ("tests", Value::from(tests)),
            ("next", Value::from(Vector::texts(&self.next))),
        ];
        Ok(Value::record(fields).shown_as(self.into_report(formula)))
    }

    fn into_report(self, formula: &Formula) -> Report {
        let overall = [vec![self.overall()], self.remarks].concat().join(" ");
        let mut report = Report::titled(format!("Assumptions: {}", formula.text)).text(overall);
        for (assumption, finding) in self.findings {
            report = report.with(Block::Finding {
                label: assumption.label().into(),
                verdict: finding.verdict,
                ok: finding.ok,
                text: finding.text,
                statements: finding
                    .advice
                    .into_iter()
                    .chain(finding.alternative)
                    .collect(),
            });
        }
        report
    }
}

fn separation(diagnosis: &Diagnosis) -> Option<String> {
    let model = &diagnosis.model;
    match model.separated_rows() {
        0 => None,
        rows if rows == model.rows() => Some(
            "Separation: every outcome is predicted perfectly, so no estimate is finite and no \
             residual is left. Drop terms, or gather more rows."
                .to_owned(),
        ),
        rows => Some(format!(
            "Separation: the outcome of {} is predicted perfectly, so some estimates are not \
             finite. The tests are of the other rows.",
            counted(rows, "row")
        )),
    }
}

/// What was taken from the fit before the errors were tested.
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
    let model = &diagnosis.model;
    let tested = if model.has_normal_errors() {
        "Independence and variance are"
    } else if dispersion(model).is_some() {
        "Dispersion and independence are"
    } else {
        "Independence is"
    };
    (!steps.is_empty()).then(|| format!("{tested} tested in the fit {}.", steps.join(", and ")))
}
