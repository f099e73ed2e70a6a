//! ROC curves: what each threshold finds, against its false alarms.

use crate::analysis::classification::Evidence;
use crate::analysis::compare::NamedModel;
use crate::context::Context;
use crate::error::Result;
use crate::figures::labels::{call_of, title_of};
use crate::formula::Unseen;
use crate::model::Fit;
use crate::report::figure::{Figure, Ink, Mark, Panel, Point};
use crate::table::Table;
use crate::words::listed;

/// Corners nearer to each other than this are within a pixel at any size that is drawn.
const LEAST_STEP: f64 = 2e-4;

/// On the rows of `test`, or else on each model's own.
pub fn roc(entries: &[NamedModel], test: Option<&Table>, context: &Context) -> Result<Figure> {
    let chance = Mark::Dashed(vec![(0.0, 0.0), (1.0, 1.0)]).in_ink(Ink::Faint);
    let mut panel = Panel::new("false positive rate (1 - specificity)", "sensitivity").with(chance);
    let mut events = Vec::new();
    let mut rows = Vec::new();
    for (series, (name, fit)) in entries.iter().enumerate() {
        let name = name.clone().unwrap_or_else(|| call_of(fit));
        let evidence = match evidence(fit, test, context) {
            Err(error) if entries.len() > 1 => return Err(error.within(&name)),
            outcome => outcome?,
        };
        let is_leak = test.is_some() && evidence.is_seen;
        let caution = if is_leak {
            ", fitted on these rows"
        } else {
            ""
        };
        // A long name is cut short at its end.
        let legend = format!("AUC {:.3}{caution}: {name}", evidence.outcomes.auc());
        let line = Mark::Line(thinned(evidence.outcomes.roc()));
        panel = panel.with(line.series(series).named(legend));
        add_if_new(&mut events, fit.event());
        add_if_new(&mut rows, evidence.rows);
    }
    let title = match entries {
        [(_, fit)] => title_of(fit),
        _ => "ROC curves".to_owned(),
    };
    let about = format!("{}, on {}", listed(events), listed(rows));
    Ok(Figure::new(title, vec![panel.titled(about)]))
}

fn evidence(fit: &Fit, test: Option<&Table>, context: &Context) -> Result<Evidence> {
    if test.is_none() && fit.is_scanned() {
        fit.sample()?;
    }
    if test.is_none() && !fit.has_rows() {
        refuse!("a model file holds no rows, so its ROC curve needs a table"; "add test=TABLE");
    }
    let evidence = Evidence::on_rows(fit, test, Unseen::Missing, context)?;
    if !evidence.outcomes.has_both_levels() {
        refuse!("an ROC curve needs both levels, and on {} the response is always {}",
            evidence.rows, fit.only_level(&evidence.outcomes);
            "give test= a table that has both");
    }
    Ok(evidence)
}

fn thinned(mut curve: Vec<Point>) -> Vec<Point> {
    curve.dedup_by(|next, kept| (next.0 - kept.0) + (next.1 - kept.1) < LEAST_STEP);
    curve
}

fn add_if_new(texts: &mut Vec<String>, text: String) {
    if !texts.contains(&text) {
        texts.push(text);
    }
}
