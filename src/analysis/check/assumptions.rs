//! The findings on all five assumptions, and how they are shown.

use super::finding::Finding;
use super::remedies::Remedies;
use super::verdicts;
use crate::error::Result;
use crate::formula::{Formula, Variable};
use crate::model::{LeastSquares, Value};
use crate::report::{Block, Report};
use crate::table::{Kind, Table, Vector};
use crate::words::counted;

pub struct Assumptions {
    pub findings: [Finding; 5],
}

impl Assumptions {
    /// `name` is how statements can refer to the model; without one they act on the last model.
    pub fn of(view: &LeastSquares, order: Option<Variable>, name: Option<&str>) -> Result<Self> {
        let order = order.or_else(|| default_order(view));
        let remedies = Remedies { view, name };
        let findings = [
            verdicts::linearity(view, &remedies)?,
            verdicts::normality(view, &remedies)?,
            verdicts::collinearity(view, &remedies)?,
            verdicts::independence(view, order.as_ref(), &remedies)?,
            verdicts::constant_variance(view, &remedies)?,
        ];
        Ok(Self { findings })
    }

    pub fn failures(&self) -> usize {
        let findings = self.findings.iter();
        findings.filter(|finding| finding.ok == Some(false)).count()
    }

    pub fn into_value(self, formula: &Formula) -> Result<Value> {
        let all = || self.findings.iter();
        let tests = Table::new([
            (
                "name",
                Vector::texts(all().map(|one| one.assumption.name())),
            ),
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
            (
                "next",
                Value::from(Vector::texts(all().map(|one| &one.next))),
            ),
        ];
        Ok(Value::record(fields).shown_as(self.into_report(formula)))
    }

    fn into_report(self, formula: &Formula) -> Report {
        let overall = match self.failures() {
            0 => "No assumption fails.".to_owned(),
            1 => "1 assumption fails.".to_owned(),
            failures => format!(
                "{} fail. Start from the top: a missing curve often causes the others.",
                counted(failures, "assumption")
            ),
        };
        let mut report = Report::titled(format!("Assumptions: {}", formula.text)).text(overall);
        for finding in self.findings {
            report = report.with(Block::Finding {
                label: finding.assumption.label().into(),
                verdict: finding.verdict.into(),
                ok: finding.ok,
                text: finding.text,
                statement: Some(finding.next),
            });
        }
        report
    }
}

/// The model's own order, or else the first column of dates without gaps.
fn default_order(view: &LeastSquares) -> Option<Variable> {
    if let Some(order) = &view.fit.spec.roles.order {
        return Some(order.clone());
    }
    let rows = &view.sample.rows;
    let is_time =
        |column: &Vector| column.kind == Kind::Date && rows.gather(column).missing_count() == 0;
    let (name, _) = rows.table.columns().find(|(_, column)| is_time(column))?;
    let response = view.fit.formula().response.as_ref()?;
    Some(Variable::of_column(name, &response.span))
}
