//! Which predictors money can go to, within what limits, and where the others stand.

use super::request::{Limits, Request};
use crate::analysis::typical::{Typical, levels};
use crate::error::Result;
use crate::model::InputSummary;
use crate::table::{Kind, Table, Vector};
use crate::words::num;

/// Each step of the search tries every pair of channels, which grows too slow beyond this.
const MOST_CHANNELS: usize = 30;

pub struct Channel {
    pub name: String,
    /// Its position among the model's predictors.
    pub predictor: usize,
    /// The least and greatest in the training rows.
    pub seen: (f64, f64),
    /// The least and the most that it may get.
    pub low: f64,
    pub high: f64,
}

impl Channel {
    pub fn width(&self) -> f64 {
        self.high - self.low
    }
}

/// Makes these the predictors' typical values, and gives the predictors' positions.
pub fn hold_fixed(typical: &mut Typical, fixed: &Table) -> Result<Vec<usize>> {
    if fixed.height() != 1 {
        refuse!("at= takes one row"; "write at=table(Newspaper=0)");
    }
    let mut held = Vec::new();
    for (name, value) in fixed.columns() {
        let index = typical.position(name)?;
        let predictor = &mut typical.predictors[index];
        predictor.typical = if predictor.is_categorical {
            level_of(predictor, name, &value)?
        } else {
            value.as_number()?
        };
        held.push(index);
    }
    Ok(held)
}

/// Makes the channels' typical values a split of the budget, because a predictor that is held may
/// depend on their total.
pub fn divide_budget(typical: &mut Typical, channels: &[Channel], budget: f64) {
    let least: f64 = channels.iter().map(|channel| channel.low).sum();
    let room: f64 = channels.iter().map(Channel::width).sum();
    let share = if room > 0.0 {
        (budget - least) / room
    } else {
        0.0
    };
    for channel in channels {
        typical.predictors[channel.predictor].typical = channel.low + share * channel.width();
    }
}

fn level_of(predictor: &InputSummary, typed_name: &str, value: &Vector) -> Result<f64> {
    let mut known = levels(predictor).iter().copied();
    match known.find(|&level| predictor.values.spell(level) == value.label(0)) {
        Some(level) => Ok(level),
        None => refuse!("the model never saw {typed_name} = {}", value.description();
            "give one of its levels"),
    }
}

/// `held` are the predictors that `at=` fixed.
pub fn channels(typical: &Typical, held: &[usize], request: &Request) -> Result<Vec<Channel>> {
    let predictors = choose(typical, held, request.channels.as_deref())?;
    let seen: Vec<(f64, f64)> = predictors
        .iter()
        .map(|&index| typical.predictors[index].range())
        .collect();
    let (mut low, mut high): (Vec<f64>, Vec<f64>) = seen.iter().copied().unzip();
    if let Some(limits) = &request.least {
        apply_limits(limits, &mut low, &predictors, typical)?;
    }
    if let Some(limits) = &request.most {
        apply_limits(limits, &mut high, &predictors, typical)?;
    }
    let mut channels = Vec::new();
    for (index, predictor) in predictors.into_iter().enumerate() {
        let channel = Channel {
            name: typical.predictors[predictor].name.clone(),
            predictor,
            seen: seen[index],
            low: low[index],
            high: high[index],
        };
        if channel.low > channel.high {
            refuse!("{} would have to be at least {} and at most {}",
                channel.name, num(channel.low), num(channel.high);
                "change min= or max=");
        }
        if !channel.width().is_finite() {
            refuse!("{} has no finite range to search", channel.name;
                "give it finite limits with min= and max=");
        }
        channels.push(channel);
    }
    Ok(channels)
}

/// The positions of the named predictors, or else of all that can be spent on.
fn choose(typical: &Typical, held: &[usize], names: Option<&[String]>) -> Result<Vec<usize>> {
    let is_quantity = |predictor: &InputSummary| {
        !predictor.is_categorical && predictor.values.kind == Kind::Number
    };
    let can_spend =
        |index: &usize| is_quantity(&typical.predictors[*index]) && !held.contains(index);
    let chosen: Vec<usize> = match names {
        Some(names) => names
            .iter()
            .map(|name| typical.position(name))
            .collect::<Result<_>>()?,
        None => (0..typical.predictors.len()).filter(can_spend).collect(),
    };
    let has_repeat = (1..chosen.len()).any(|at| chosen[..at].contains(&chosen[at]));
    if !(1..=MOST_CHANNELS).contains(&chosen.len()) || has_repeat || !chosen.iter().all(can_spend) {
        refuse!("allocate needs 1 to {MOST_CHANNELS} different numeric predictors to spend on, \
                 none of them fixed by at=";
            "name them: over=[TV, Radio]");
    }
    Ok(chosen)
}

/// `bounds` has one for each of `predictors`.
fn apply_limits(
    limits: &Limits,
    bounds: &mut [f64],
    predictors: &[usize],
    typical: &Typical,
) -> Result<()> {
    match limits {
        Limits::List(list) => {
            let Ok(stretched) = list.stretched(bounds.len()) else {
                refuse!("there are {} channels, and {} limits", bounds.len(), list.len();
                    "give one limit, or one for each channel");
            };
            for (channel, bound) in bounds.iter_mut().enumerate() {
                *bound = stretched.element(channel).as_number()?;
            }
        }
        Limits::Named(table) => {
            for (name, limit) in table.columns() {
                let wanted = typical.position(name)?;
                let Some(channel) = predictors.iter().position(|&index| index == wanted) else {
                    refuse!("{name} is not a channel"; "add it to over=");
                };
                bounds[channel] = limit.as_number()?;
            }
        }
    }
    Ok(())
}
