//! A mixed model's predicted effects in order of size, each with its interval.

use super::labels::{MOST_CATEGORIES, MOST_PANELS, category_axis, title_of};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Value};
use crate::numeric::stats::{linspace, order};
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel};
use crate::table::{Table, Vector};
use crate::words::{grouped, percent};
use std::ops::Range;

/// More intervals would merge into a solid band, so only some ranks are drawn.
const MOST_INTERVALS: usize = 150;

/// The field `random`, which a model from a file has too.
struct Effects {
    groups: Vector,
    terms: Vector,
    levels: Vector,
    estimates: Vector,
    lower: Vector,
    upper: Vector,
}

/// `None` for a model with no random effects.
pub fn caterpillars(fit: &Fit, context: &Context) -> Result<Option<Figure>> {
    if !fit.is_mixed() {
        return Ok(None);
    }
    let effects = match fit.fields(context).get("random")? {
        Some(Value::Table(table)) => Effects::of(&table),
        _ => None,
    };
    let Some(effects) = effects else {
        return Ok(None);
    };
    let stretches = effects.stretches();
    if stretches.len() > MOST_PANELS {
        refuse!("{} random effects are too many to draw: the limit is {MOST_PANELS}",
            stretches.len(); "m.random lists them all");
    }
    let panels = stretches
        .into_iter()
        .map(|rows| effects.panel(rows, fit.spec.level));
    Ok(Some(Figure::new(title_of(fit), panels.collect())))
}

impl Effects {
    fn of(table: &Table) -> Option<Self> {
        Some(Self {
            groups: table.column("group")?,
            terms: table.column("term")?,
            levels: table.column("level")?,
            estimates: table.column("estimate")?,
            lower: table.column("lower")?,
            upper: table.column("upper")?,
        })
    }

    /// The rows of each effect of each grouping.
    fn stretches(&self) -> Vec<Range<usize>> {
        let key = |row: usize| (self.groups.values()[row], self.terms.values()[row]);
        let mut stretches: Vec<Range<usize>> = Vec::new();
        for row in 0..self.groups.len() {
            match stretches.last_mut() {
                Some(last) if key(last.start) == key(row) => last.end += 1,
                _ => stretches.push(row..row + 1),
            }
        }
        stretches
    }

    fn panel(&self, rows: Range<usize>, level: f64) -> Panel {
        let name = |column: &Vector, row: usize| column.label(row).unwrap_or_default();
        let (group, count) = (name(&self.groups, rows.start), rows.len());
        let ascending = order(&self.estimates.values()[rows.clone()]);
        let row_at = |rank: usize| rows.start + ascending[rank];
        let (axis, first_place) = if count <= MOST_CATEGORIES {
            let names = (0..count).map(|rank| name(&self.levels, row_at(rank)));
            (category_axis("", names), 0.0)
        } else {
            (Axis::from(format!("rank among {}", grouped(count))), 1.0)
        };
        let (mut points, mut segments) = (Vec::new(), Vec::new());
        for rank in linspace(0.0, count as f64 - 1.0, count.min(MOST_INTERVALS)) {
            let row = row_at(rank.round() as usize);
            let at = |column: &Vector| (column.values()[row], rank.round() + first_place);
            points.push(at(&self.estimates));
            segments.push((at(&self.lower), at(&self.upper)));
        }
        let mut title = format!("{} by {group}", name(&self.terms, rows.start));
        if count > MOST_INTERVALS {
            title += &format!(": {MOST_INTERVALS} evenly spaced levels");
        }
        Panel::new(format!("effect, with {} interval", percent(level)), axis)
            .titled(title)
            .with(Mark::VerticalRule(0.0).in_ink(Ink::Faint))
            .with(Mark::segments(segments).series(0))
            .with(Mark::Points(points).series(0))
    }
}
