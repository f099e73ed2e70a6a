//! How to split a budget among channels, by any model's predictions.

mod search;

use super::typical::Typical;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Model, Units, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Kind, Table, Vector};
use crate::words::{listed, num};
use search::{Plan, Search};

#[derive(Clone, Copy)]
pub enum Goal {
    Budget(f64),
    Target(f64),
}

/// Limits on spending: one for all, one for each channel in order, or a table with a column for some.
pub enum Limits {
    List(Vector),
    Named(Table),
}

pub struct Request {
    pub goal: Goal,
    pub channels: Option<Vec<String>>,
    pub least: Option<Limits>,
    pub most: Option<Limits>,
    pub fixed: Option<Table>,
}

fn hold_fixed(typical: &mut Typical, fixed: &Table) -> Result<Vec<usize>> {
    if fixed.height() != 1 {
        refuse!("at= takes one row"; "write at=table(Newspaper=0)");
    }
    let hold = |(name, value): (&str, Vector)| {
        let index = typical.position(name)?;
        let predictor = &mut typical.predictors[index];
        let same = |level: &f64| predictor.values.spell(*level) == value.label(0);
        predictor.typical = match predictor.is_categorical {
            true => predictor.levels().into_iter().find(same).ok_or_else(
                || error!("the model never saw {name} = {}", value.description(); "give one of its levels"),
            )?,
            false => value.as_number()?,
        };
        Ok(index)
    };
    fixed.columns().map(hold).collect()
}

fn apply_limits(
    limits: Option<&Limits>,
    bounds: &mut [f64],
    channels: &[usize],
    typical: &Typical,
) -> Result<()> {
    match limits {
        None => {}
        Some(Limits::List(list)) => {
            let list = list.stretched(bounds.len()).map_err(|_| {
                error!("there are {} channels, and {} limits", bounds.len(), list.len();
                "give one limit, or one for each channel")
            })?;
            bounds
                .iter_mut()
                .enumerate()
                .try_for_each(|(channel, bound)| {
                    list.element(channel)
                        .as_number()
                        .map(|limit| *bound = limit)
                })?;
        }
        Some(Limits::Named(table)) => {
            for (name, limit) in table.columns() {
                let index = typical.position(name)?;
                let channel = channels
                    .iter()
                    .position(|&own| own == index)
                    .ok_or_else(|| error!("{name} is not a channel"; "add it to over="))?;
                bounds[channel] = limit.as_number()?;
            }
        }
    }
    Ok(())
}

pub fn allocate(model: &dyn Model, request: &Request) -> Result<Value> {
    const MOST_CHANNELS: usize = 30;
    let mut typical = Typical::for_made_up_rows(model)?;
    let held = request
        .fixed
        .as_ref()
        .map_or(Ok(Vec::new()), |fixed| hold_fixed(&mut typical, fixed))?;
    let can_spend = |index: &usize| {
        !typical.predictors[*index].is_categorical
            && typical.predictors[*index].values.kind == Kind::Number
            && !held.contains(index)
    };
    let channels: Vec<usize> = match &request.channels {
        Some(names) => names
            .iter()
            .map(|name| typical.position(name))
            .collect::<Result<_>>()?,
        None => (0..typical.predictors.len()).filter(can_spend).collect(),
    };
    let is_repeated = (1..channels.len()).any(|at| channels[..at].contains(&channels[at]));
    if channels.is_empty()
        || channels.len() > MOST_CHANNELS
        || is_repeated
        || !channels.iter().all(can_spend)
    {
        refuse!("allocate needs 1 to {MOST_CHANNELS} different numeric predictors to spend on, none of them fixed by at=";
            "name them: over=[TV, Radio]");
    }
    let names: Vec<&String> = channels
        .iter()
        .map(|&index| &typical.predictors[index].name)
        .collect();
    let seen: Vec<(f64, f64)> = channels
        .iter()
        .map(|&index| typical.predictors[index].range())
        .collect();
    let (mut low, mut high): (Vec<f64>, Vec<f64>) = seen.iter().copied().unzip();
    apply_limits(request.least.as_ref(), &mut low, &channels, &typical)?;
    apply_limits(request.most.as_ref(), &mut high, &channels, &typical)?;
    if let Some(channel) = (0..channels.len()).find(|&channel| low[channel] > high[channel]) {
        refuse!("{} would have to be at least {} and at most {}", names[channel], num(low[channel]), num(high[channel]);
            "change min= or max=");
    }
    let predict = |splits: &[Vec<f64>]| {
        let settings: Vec<_> = channels
            .iter()
            .enumerate()
            .map(|(channel, &index)| (index, splits.iter().map(|split| split[channel]).collect()))
            .collect();
        model.predict(
            &typical.rows(splits.len(), &settings)?,
            Unseen::Missing,
            Units::Response,
        )
    };
    let inverse = model.inverse(Units::Response);
    let response = inverse
        .as_ref()
        .map_or(model.training().response_label(), |inverse| &inverse.label);
    let search = Search {
        low: &low,
        high: &high,
        predict: &predict,
    };
    let mut notes = Vec::new();
    let (heading, plan) = match request.goal {
        Goal::Budget(budget) => (
            format!("Best split of {} for {response}", num(budget)),
            best_for_budget(&search, budget, &mut notes)?,
        ),
        Goal::Target(target) => (
            format!("Least spending that reaches {response} = {}", num(target)),
            cheapest_for_target(&search, target, response)?,
        ),
    };
    let total = if let Goal::Budget(budget) = request.goal {
        budget
    } else {
        plan.total()
    };
    let row = |channel: usize| {
        let (amount, slack) = (plan.split[channel], 1e-9 * (high[channel] - low[channel]));
        let remark = if amount <= low[channel] + slack {
            "◂ at its least"
        } else if amount >= high[channel] - slack {
            "◂ at its most"
        } else {
            ""
        };
        let allowed = format!("{} to {}", num(low[channel]), num(high[channel]));
        vec![
            Cell::text(names[channel]),
            Cell::Number(amount),
            Cell::Fixed(100.0 * amount / total, 1).marked("%"),
            Cell::Text(allowed),
            Cell::text(remark),
        ]
    };
    let others: Vec<usize> = (0..typical.predictors.len())
        .filter(|index| !channels.contains(index))
        .collect();
    let beyond: Vec<&String> = (0..names.len())
        .filter(|&channel| !(seen[channel].0..=seen[channel].1).contains(&plan.split[channel]))
        .map(|channel| names[channel])
        .collect();
    notes.extend((!others.is_empty()).then(|| {
        format!(
            "Held fixed (at= changes them): {}.",
            typical.describe(others)
        )
    }));
    notes.extend((!beyond.is_empty()).then(|| {
        format!(
            "Extrapolation: {} would lie outside the fitted data.",
            listed(beyond)
        )
    }));
    notes.extend(inverse.as_ref().map(|inverse| inverse.note()));
    notes.push(
        "This takes the model's associations as causes, which only an experiment can confirm."
            .into(),
    );
    let report = Report::titled(heading)
        .grid(Grid::new(
            ["channel", "amount", "share", "allowed", ""],
            (0..names.len()).map(row),
        ))
        .facts([
            ("Total".to_owned(), Cell::Number(total)),
            (format!("Predicted {response}"), Cell::Number(plan.fit)),
        ]);
    let spend = Table::new([
        ("channel", Vector::texts(&names)),
        ("amount", Vector::numbers(plan.split)),
    ])?;
    Ok(Value::record([
        ("spend", Value::from(spend)),
        ("total", total.into()),
        ("fit", plan.fit.into()),
    ])
    .shown_as(report.notes(notes)))
}

fn best_for_budget(search: &Search, budget: f64, notes: &mut Vec<String>) -> Result<Plan> {
    let (least, most) = search.totals();
    let slack = 1e-12 * (least.abs() + most.abs());
    if budget < least - slack || budget > most + slack {
        refuse!("a budget of {} cannot be spent within the allowed ranges, which total {} to {}", num(budget), num(least), num(most);
            "by default they are those seen in the data; min= and max= widen them, at the risk of extrapolating");
    }
    let (plan, peak) = (search.best(Some(budget))?, search.best(None)?);
    if peak.total() < budget - 1e-4 * (most - least) && peak.fit > plan.fit + 1e-9 * plan.fit.abs()
    {
        notes.push(format!(
            "Spending less would do better: a total of {} predicts {}.",
            num(peak.total()),
            num(peak.fit)
        ));
    }
    Ok(plan)
}

fn cheapest_for_target(search: &Search, target: f64, response: &str) -> Result<Plan> {
    let peak = search.best(None)?;
    if peak.fit < target {
        refuse!("{response} = {} is out of reach: within the allowed ranges the model predicts at most {}, for a total of {}", num(target), num(peak.fit), num(peak.total());
            "lower the target, or widen the ranges with max= at the risk of extrapolating");
    }
    search.cheapest(target, peak)
}
