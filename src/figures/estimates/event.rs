//! An event study: a term's estimates by time, with their intervals, and the reference period at
//! zero.

use crate::analysis::compare::NamedModel;
use crate::error::Result;
use crate::figures::labels::{axis_of, category_axis, title_of};
use crate::formula::{Levels, Shape, SlotPart};
use crate::model::{CoefficientRow, Fit};
use crate::report::figure::{Axis, Figure, Ink, Mark, Panel, Scale};
use crate::table::Kind;
use crate::words::{listed, percent, quoted};

/// Several series fan out over this share of the shortest step in time.
const FAN_WIDTH: f64 = 0.4;
/// More could not be told apart.
const MOST_SERIES: usize = 6;
/// With fewer periods there is no course to draw.
const FEWEST_PERIODS: usize = 3;

/// A factor whose levels are periods, in one model.
struct Time<'a> {
    fit: &'a Fit,
    variable: usize,
    levels: &'a Levels,
}

/// One product of the other variables in the term.
struct Series<'a> {
    name: String,
    /// Each with its period's position.
    rows: Vec<(f64, CoefficientRow<'a>)>,
}

/// Whether it absorbs effects, and names a reference period.
pub fn is_event_study(fit: &Fit) -> bool {
    let has_reference = |time: &Time| time.has_typed_reference() && time.is_quantity();
    !fit.formula().parts.absorbed.is_empty()
        && Time::of(fit, None).is_ok_and(|time| has_reference(&time) && time.series().is_ok())
}

/// `column` names the time, where a model has several factors.
pub fn event_study(models: &[NamedModel], column: Option<&str>) -> Result<Figure> {
    let times = models.iter().map(|(_, fit)| Time::of(fit, column));
    let times = times.collect::<Result<Vec<_>>>()?;
    let mut all = Vec::new();
    for ((name, fit), time) in models.iter().zip(&times) {
        time.require_scale_of(&times[0])?;
        let own = time.series()?;
        time.require_identified(&own)?;
        let is_alone = own.len() == 1;
        for mut series in own {
            if models.len() > 1 {
                let model = name.as_ref().unwrap_or(&fit.formula().text);
                series.name = match is_alone {
                    true => model.clone(),
                    false => format!("{model}: {}", series.name),
                };
            }
            all.push(series);
        }
    }
    if all.len() > MOST_SERIES {
        refuse!("this figure would have {} series, and the limit is {MOST_SERIES}", all.len();
            "use kind=coef");
    }
    let title = match models {
        [(_, only)] => title_of(only),
        _ => "Estimates by time".into(),
    };
    Ok(Figure::new(title, vec![panel(&times[0], &all)]))
}

fn panel(time: &Time, all: &[Series]) -> Panel {
    let reference = time.position(time.levels.baseline);
    let mut panel = Panel::new(time.axis(), "estimate")
        .titled(remarks(time, all))
        .with(Mark::HorizontalRule(0.0).in_ink(Ink::Faint));
    for (index, series) in all.iter().enumerate() {
        let share = (index as f64 + 0.5) / all.len() as f64 - 0.5;
        let shift = FAN_WIDTH * time.shortest_step() * share;
        let rows = || series.rows.iter().map(|(at, row)| (at + shift, row));
        let with_interval = rows().filter(|(_, row)| !row.lower.is_nan());
        let intervals = with_interval.map(|(at, row)| ((at, row.lower), (at, row.upper)));
        let points = rows().map(|(at, row)| (at, row.quantity.estimate));
        let points = Mark::Points(points.filter(|point| !point.1.is_nan()).collect());
        let name = if all.len() > 1 { &series.name[..] } else { "" };
        panel = panel
            .with(Mark::segments(intervals).series(index))
            .with(points.series(index).named(name));
    }
    panel.with(Mark::Rings(vec![(reference, 0.0)]).in_ink(Ink::Dark))
}

fn remarks(time: &Time, all: &[Series]) -> String {
    let reference = &time.levels.names[time.levels.baseline];
    let mut text = format!("relative to {reference}");
    if let [only] = all
        && !only.name.is_empty()
    {
        text = format!("{}, {text}", only.name);
    }
    let rows = || all.iter().flat_map(|it| &it.rows).map(|(_, row)| row);
    if rows().any(|row| !row.lower.is_nan()) {
        text += &format!(", with {} intervals", percent(time.fit.spec.level));
    }
    if rows().any(|row| row.quantity.estimate.is_nan()) {
        text += "; some are NA";
    }
    text
}

impl<'a> Time<'a> {
    /// The factor of this column; or else the one factor that is most like a time.
    fn of(fit: &'a Fit, column: Option<&str>) -> Result<Self> {
        let variables = &fit.formula().variables;
        let factor = |variable: usize| {
            let levels = fit.recipe().levels(variable)?;
            let is_named = |name| variables[variable].column_names().contains(&name);
            let suits = column.map_or(levels.names.len() >= FEWEST_PERIODS, is_named);
            (suits && !levels.sum_to_zero).then_some(Self {
                fit,
                variable,
                levels,
            })
        };
        let mut factors: Vec<Self> = (0..variables.len()).filter_map(factor).collect();
        let likeness = |time: &Self| (time.has_typed_reference(), time.is_quantity());
        let best = factors.iter().map(likeness).max();
        factors.retain(|time| Some(likeness(time)) == best);
        if factors.len() > 1 {
            refuse!("the time could be {}", listed(factors.iter().map(Self::name));
                "choose one with x=");
        }
        factors.pop().ok_or_else(|| {
            let name = column.unwrap_or("time");
            error!("kind=event needs {name} as a factor, with a reference period";
                "fit a model such as y ~ treated:C({name}, ref=-1) | id + {name}")
        })
    }

    fn name(&self) -> &'a str {
        let variable = &self.fit.formula().variables[self.variable];
        let column = variable.node().without_factor().column_name();
        column.unwrap_or(&variable.label)
    }

    fn has_typed_reference(&self) -> bool {
        let shape = &self.fit.formula().variables[self.variable].shape;
        matches!(
            shape,
            Shape::Factor {
                baseline: Some(_),
                ..
            }
        )
    }

    fn is_quantity(&self) -> bool {
        !self.levels.values.is_categorical()
    }

    fn position(&self, level: usize) -> f64 {
        match self.is_quantity() {
            true => self.levels.values.values()[level],
            false => level as f64,
        }
    }

    fn shortest_step(&self) -> f64 {
        let steps =
            (1..self.levels.names.len()).map(|at| self.position(at) - self.position(at - 1));
        steps.fold(f64::INFINITY, f64::min)
    }

    fn axis(&self) -> Axis {
        let values = &self.levels.values;
        if !self.is_quantity() {
            category_axis(self.name(), &self.levels.names)
        } else if values.kind == Kind::Number && values.values().iter().all(|it| it.fract() == 0.0)
        {
            Axis::new(self.name(), Scale::Whole)
        } else {
            axis_of(self.name(), values)
        }
    }

    /// Estimates can share a panel only if they are measured from one period.
    fn require_scale_of(&self, first: &Self) -> Result<()> {
        let reference = |time: &Self| time.levels.names[time.levels.baseline].clone();
        let has_same_axis = match first.is_quantity() {
            true => self.is_quantity(),
            false => self.levels.names == first.levels.names,
        };
        if !has_same_axis || reference(self) != reference(first) {
            refuse!("these models differ in their periods, or in the reference period";
                "give each the same ref=, or draw them one at a time");
        }
        Ok(())
    }

    /// Where every unit is treated, the effects of units and of time leave a trend undetermined.
    fn require_identified(&self, all: &[Series]) -> Result<()> {
        let mut rows = all.iter().flat_map(|it| &it.rows).map(|(_, row)| row);
        if !rows.any(|row| row.depends_on_aliased && !row.quantity.estimate.is_nan()) {
            return Ok(());
        }
        let Levels {
            names, baseline, ..
        } = self.levels;
        let typed = |level: usize| match self.levels.values.kind {
            Kind::Number => names[level].clone(),
            _ => quoted(&names[level]),
        };
        let farthest = if *baseline == 0 { names.len() - 1 } else { 0 };
        let (name, reference, second) = (self.name(), typed(*baseline), typed(farthest));
        refuse!("the data do not identify the estimates by {name}, which the summary marks †; with \
            no never-treated units, a second reference period is needed";
            "keep some units that are never treated; or merge a period into the reference, as in \
             C(ifelse({name} == {second}, {reference}, {name}), ref={reference}); or remove a \
             term that repeats the periods")
    }

    /// Those that have an estimate, in the longest term that sets periods against the reference.
    fn series(&self) -> Result<Vec<Series<'a>>> {
        let slot_parts = self.fit.recipe().slot_parts();
        let is_time = |part: &&SlotPart| part.variable == self.variable && part.is_contrast;
        let table = self.fit.coefficient_table();
        let mut rows = table.map_or(Vec::new(), |table| table.rows);
        rows.retain(|row| slot_parts[row.slot].iter().any(|part| is_time(&part)));
        let longest = rows.iter().map(|row| slot_parts[row.slot].len()).max();
        rows.retain(|row| Some(slot_parts[row.slot].len()) == longest);
        let mut all: Vec<Series> = Vec::new();
        for row in rows {
            let (time, others): (Vec<_>, Vec<_>) = slot_parts[row.slot].iter().partition(is_time);
            let mut names = self.levels.names.iter();
            let level = names.position(|name| Some(name) == time[0].column.as_ref());
            let name = self.label_of(&others);
            let index = all.iter().position(|series| series.name == name);
            let index = index.unwrap_or(all.len());
            if index == all.len() {
                all.push(Series {
                    name,
                    rows: Vec::new(),
                });
            }
            all[index]
                .rows
                .extend(level.map(|level| (self.position(level), row)));
        }
        all.retain(|it| {
            it.rows
                .iter()
                .any(|(_, row)| !row.quantity.estimate.is_nan())
        });
        if all.is_empty() {
            let name = self.name();
            refuse!("the model has no estimates that are measured from a reference {name}";
                "write the term as treated:C({name}, ref=…), and absorb the units or add treated");
        }
        Ok(all)
    }

    fn label_of(&self, parts: &[&SlotPart]) -> String {
        let label = |part: &&SlotPart| {
            let name = &self.fit.formula().variables[part.variable].label;
            (part.column.as_ref()).map_or(name.clone(), |column| format!("{name}[{column}]"))
        };
        Vec::from_iter(parts.iter().map(label)).join(":")
    }
}
