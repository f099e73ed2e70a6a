//! The split that meets a goal, and how it is shown.

use super::channels::{Channel, channels, divide_budget, hold_fixed};
use super::request::{Goal, Request};
use super::search::{Optimiser, Plan};
use crate::analysis::typical::{Typical, keep_dependences};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, Units, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::{listed, num};

/// A budget may miss the sum of the limits by this share, for the rounding in that sum.
const BUDGET_TOLERANCE: f64 = 1e-12;
/// An amount within this share of its range from a limit is at it: the search goes no finer.
const AT_LIMIT: f64 = 1e-9;
/// A saving below this share of the range of totals may be the search's imprecision at a flat peak.
const LEAST_SAVING: f64 = 1e-4;
/// A gain below this share of the prediction may be rounding.
const LEAST_GAIN: f64 = 1e-9;

pub struct Allocation {
    pub goal: Goal,
    /// The name of what is predicted.
    pub response: String,
    pub channels: Vec<Channel>,
    pub plan: Plan,
    /// A plan that spends less than the budget and predicts more.
    pub better_for_less: Option<Plan>,
    /// Where the predictors that are not channels stand.
    pub typical: Typical,
    /// On a transform of the response that was undone.
    pub inverse_note: Option<String>,
    /// The model has absorbed or random effects, which no split is given.
    pub is_for_average_group: bool,
}

impl Allocation {
    pub fn of(fit: &Fit, request: &Request, context: &Context) -> Result<Self> {
        let mut typical = Typical::for_made_up_rows(fit, context)?;
        let mut fixed = match &request.fixed {
            Some(values) => hold_fixed(&mut typical, values)?,
            None => Vec::new(),
        };
        let channels = channels(&typical, &fixed, request)?;
        if let Goal::Budget(budget) = request.goal {
            divide_budget(&mut typical, &channels, budget);
        }
        fixed.extend(channels.iter().map(|channel| channel.predictor));
        keep_dependences(&mut typical, fit, &fixed, context)?;
        let inverse = fit.predictor.response.inverse(Units::Response);
        let response = match &inverse {
            Some(inverse) => inverse.label.clone(),
            None => fit.prediction_label(),
        };
        let optimiser = Optimiser {
            fit,
            typical: &typical,
            channels: &channels,
            context,
        };
        let plan = match request.goal {
            Goal::Budget(budget) => best_for_budget(&optimiser, budget)?,
            Goal::Target(target) => cheapest_for_target(&optimiser, target, &response)?,
        };
        let better_for_less = match request.goal {
            Goal::Budget(budget) => better_for_less(&optimiser, budget, &plan)?,
            Goal::Target(_) => None,
        };
        Ok(Self {
            goal: request.goal,
            response,
            channels,
            plan,
            better_for_less,
            typical,
            is_for_average_group: !fit.predictor.group_effects.is_empty(),
            inverse_note: inverse.map(|inverse| fit.inverse_note(&inverse)),
        })
    }

    /// A budget is given back as it was typed, without the rounding in the sum of the amounts.
    pub fn total(&self) -> f64 {
        match self.goal {
            Goal::Budget(budget) => budget,
            Goal::Target(_) => self.plan.total(),
        }
    }

    pub fn into_value(self) -> Result<Value> {
        let response = &self.response;
        let total = self.total();
        let heading = match self.goal {
            Goal::Budget(budget) => format!("Best split of {} for {response}", num(budget)),
            Goal::Target(target) => {
                format!("Least spending that reaches {response} = {}", num(target))
            }
        };
        let lines = self
            .amounts()
            .map(|(channel, amount)| line(channel, amount, total));
        let report = Report::titled(heading)
            .grid(Grid::new(
                ["channel", "amount", "share", "allowed", ""],
                lines,
            ))
            .facts([
                ("Total".to_owned(), Cell::Number(total)),
                (format!("Predicted {response}"), Cell::Number(self.plan.fit)),
            ])
            .notes(self.notes());
        let names = self.channels.iter().map(|channel| &channel.name);
        let spend = Table::new([
            ("channel", Vector::texts(names)),
            ("amount", Vector::numbers(self.plan.split)),
        ])?;
        let fields = [
            ("spend", Value::from(spend)),
            ("total", Value::from(total)),
            ("fit", Value::from(self.plan.fit)),
        ];
        Ok(Value::record(fields).shown_as(report))
    }

    fn amounts(&self) -> impl Iterator<Item = (&Channel, f64)> {
        self.channels.iter().zip(self.plan.split.iter().copied())
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.is_for_average_group {
            notes.push("The prediction is for the average group.".into());
        }
        if let Some(plan) = &self.better_for_less {
            notes.push(format!(
                "Spending less would do better: a total of {} predicts {}.",
                num(plan.total()),
                num(plan.fit)
            ));
        }
        let varied: Vec<usize> = self
            .channels
            .iter()
            .map(|channel| channel.predictor)
            .collect();
        if let Some(others) = self.typical.describe_others(&varied) {
            notes.push(format!("Held fixed (at= changes them): {others}."));
        }
        let outside: Vec<&String> = self
            .amounts()
            .filter(|(channel, amount)| !(channel.seen.0..=channel.seen.1).contains(amount))
            .map(|(channel, _)| &channel.name)
            .collect();
        if !outside.is_empty() {
            let names = listed(outside);
            notes.push(format!(
                "Extrapolation: {names} would lie outside the fitted data."
            ));
        }
        notes.extend(self.inverse_note.clone());
        notes.push(
            "This treats the model's associations as causal, which only an experiment can confirm."
                .into(),
        );
        notes
    }
}

fn line(channel: &Channel, amount: f64, total: f64) -> Vec<Cell> {
    let slack = AT_LIMIT * channel.width();
    let remark = if amount <= channel.low + slack {
        "◂ at its minimum"
    } else if amount >= channel.high - slack {
        "◂ at its maximum"
    } else {
        ""
    };
    vec![
        Cell::text(&channel.name),
        Cell::Number(amount),
        Cell::Fixed(100.0 * amount / total, 1).marked("%"),
        Cell::Text(format!("{} to {}", num(channel.low), num(channel.high))),
        Cell::text(remark),
    ]
}

fn best_for_budget(optimiser: &Optimiser, budget: f64) -> Result<Plan> {
    let (least, most) = optimiser.range_of_totals();
    let slack = BUDGET_TOLERANCE * (least.abs() + most.abs());
    if budget < least - slack || budget > most + slack {
        refuse!("a budget of {} cannot be spent within the allowed ranges, which total {} to {}",
            num(budget), num(least), num(most);
            "by default they are those seen in the data; min= and max= widen them, at the risk of \
             extrapolating");
    }
    optimiser.best(Some(budget))
}

fn better_for_less(optimiser: &Optimiser, budget: f64, plan: &Plan) -> Result<Option<Plan>> {
    if !optimiser.is_estimable_at_any_total()? {
        return Ok(None);
    }
    let (least, most) = optimiser.range_of_totals();
    let peak = optimiser.best(None)?;
    let spends_less = peak.total() < budget - LEAST_SAVING * (most - least);
    let predicts_more = peak.fit > plan.fit + LEAST_GAIN * plan.fit.abs();
    Ok((spends_less && predicts_more).then_some(peak))
}

fn cheapest_for_target(optimiser: &Optimiser, target: f64, response: &str) -> Result<Plan> {
    let peak = optimiser.best(None)?;
    if peak.fit < target {
        refuse!("{response} = {} is out of reach: within the allowed ranges the model predicts at \
                 most {}, for a total of {}",
            num(target), num(peak.fit), num(peak.total());
            "lower the target, or widen the ranges with max= at the risk of extrapolating");
    }
    optimiser.cheapest(target, peak)
}
