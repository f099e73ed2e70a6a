//! The parts of an explanation: what is said, and what is left unsaid.

use super::change::{Change, Setting, Step};
use super::scale::{Amount, EffectScale, Measure};
use crate::model::{NotEstimable, Quantity};
use crate::words::counted;

pub struct Sentence {
    /// The predictor or term that it is about.
    pub subject: String,
    pub setting: Option<Setting>,
    /// On the scale of the model's own function.
    pub effect: Effect,
    /// The average effect on the probability or the mean, where the other is on something else.
    pub average: Option<Effect>,
}

pub struct Effect {
    pub change: Change,
    pub quantity: Quantity,
}

impl Sentence {
    /// An average effect joins the sentence if it is of the same comparison, and else stands alone.
    pub fn paragraphs(&self, scale: &EffectScale, averages: Option<&EffectScale>) -> Vec<String> {
        let clause = self.effect.clause(scale);
        let text = match &self.setting {
            Some(setting) => closed(&format!("{}, {clause}", setting.words())),
            None => closed(&clause),
        };
        let (Some(average), Some(averages)) = (&self.average, averages) else {
            return vec![text];
        };
        let aspect = averages.aspect.as_deref().unwrap_or_default();
        let amount = averages.amount(&average.quantity);
        let evidence = average.evidence(averages);
        if self.setting.is_none() && average.change == self.effect.change {
            return vec![format!(
                "{text} The {aspect} is {} on average{evidence}.",
                as_predicate(&amount)
            )];
        }
        let claim = match &average.change {
            Change::Groups { group, baseline } => {
                format!(
                    "is {} with {group} than with {baseline}",
                    as_predicate(&amount)
                )
            }
            Change::Rate(step) => as_rate(&amount, step),
            other => format!("is {} {}", as_predicate(&amount), other.opening()),
        };
        let response = &scale.response;
        let overall =
            format!("Averaged over all rows, the {aspect} of {response} {claim}{evidence}.");
        vec![text, overall]
    }
}

impl Effect {
    /// A whole sentence, but for its capital and its full stop.
    fn clause(&self, scale: &EffectScale) -> String {
        if self.quantity.estimate.is_nan() {
            return self.clause_without_estimate();
        }
        let opening = self.change.opening();
        let amount = scale.amount(&self.quantity);
        let claim = match &self.change {
            Change::Groups { baseline, .. } => {
                let comparison = group_comparison(scale, &amount);
                format!("{opening} have {comparison} those with {baseline}")
            }
            Change::Rate(step) => {
                let measure = match scale.measure {
                    Measure::OddsRatio => "odds of".into(),
                    _ => scale.centre(),
                };
                format!(
                    "the {measure} {} {}",
                    scale.response,
                    as_rate(&amount, step)
                )
            }
            _ => format!("{opening}, {}", consequence(scale, &amount)),
        };
        let verdict = if self.quantity.margin(scale.level) > self.quantity.estimate.abs() {
            self.null_verdict()
        } else {
            ""
        };
        format!("{claim}{}{verdict}", self.evidence(scale))
    }

    fn null_verdict(&self) -> &'static str {
        match self.change {
            Change::Groups { .. } => "; the data are compatible with no difference",
            _ => "; the data are compatible with no effect",
        }
    }

    fn evidence(&self, scale: &EffectScale) -> String {
        evidence(&scale.parenthesis(&self.quantity), self.quantity.obstacle)
    }

    fn clause_without_estimate(&self) -> String {
        let opening = self.change.opening();
        let subject = match &self.change {
            Change::Groups { baseline, .. } => {
                format!("the difference between {opening} and those with {baseline}")
            }
            _ => format!("what happens {opening}"),
        };
        let reason = self.quantity.obstacle.map_or(
            "at these values a term is undefined, or has a level that the model never saw",
            NotEstimable::reason,
        );
        format!("{subject} cannot be estimated: {reason}")
    }
}

/// "price is 8.74 lower on average".
fn consequence(scale: &EffectScale, amount: &Amount) -> String {
    let response = &scale.response;
    let predicate = as_predicate(amount);
    match scale.measure {
        Measure::OddsRatio => format!("the odds of {response} are {predicate}"),
        _ if scale.aspect.is_some() => {
            format!("the {} {response} is {predicate}", scale.centre())
        }
        _ => format!("{response} is {predicate} on average"),
    }
}

fn as_predicate(amount: &Amount) -> String {
    match amount {
        Amount::Same => "unchanged".into(),
        Amount::Higher(size) => format!("{size} higher"),
        Amount::Lower(size) => format!("{size} lower"),
        Amount::Times(multiple) => format!("{multiple} as high"),
    }
}

/// "would fall at a rate of 5.72 per unit of wt", which suits a subject of either number.
fn as_rate(amount: &Amount, step: &Step) -> String {
    let per = step.per();
    match amount {
        Amount::Same => format!("would not change with {}", step.name),
        Amount::Higher(size) => format!("would rise at a rate of {size} {per}"),
        Amount::Lower(size) => format!("would fall at a rate of {size} {per}"),
        Amount::Times(multiple) => format!("would be multiplied at a rate of {multiple} {per}"),
    }
}

/// What stands between "rows with smoke = 1 have" and "those with smoke = 0".
fn group_comparison(scale: &EffectScale, amount: &Amount) -> String {
    let response = &scale.response;
    match (scale.measure, amount) {
        (Measure::OddsRatio, Amount::Same) => format!("the same predicted odds of {response} as"),
        (Measure::OddsRatio, Amount::Times(multiple)) => {
            format!("{multiple} the odds of {response} as")
        }
        (Measure::OddsRatio, _) => format!("{} odds of {response} than", as_predicate(amount)),
        (_, Amount::Same) => format!("the same predicted {response} as"),
        (_, Amount::Times(multiple)) => format!("{multiple} the {} {response} of", scale.centre()),
        _ if scale.aspect.is_some() => format!(
            "a {} {response} that is {} than",
            scale.centre(),
            as_predicate(amount)
        ),
        _ => format!("an average {response} {} than", as_predicate(amount)),
    }
}

/// What follows a claim: its figures in parentheses, and why they hold no interval.
pub fn evidence(parts: &[String], obstacle: Option<NotEstimable>) -> String {
    let mut text = String::new();
    if !parts.is_empty() {
        text += &format!(" ({})", parts.join(", "));
    }
    if let Some(obstacle) = obstacle {
        text += &format!(
            "; there is no confidence interval, because {}",
            obstacle.reason()
        );
    }
    text
}

/// With a capital and a full stop. It must not open with a name, which keeps its letter case.
pub fn closed(clause: &str) -> String {
    let mut letters = clause.chars();
    let capital = letters.next().unwrap_or_default().to_ascii_uppercase();
    format!("{capital}{}.", letters.as_str())
}

pub enum Omission {
    /// So many predictors, past the most that are explained.
    Predictors(usize),
    /// Likewise, levels of one predictor.
    Levels { predictor: String, count: usize },
    /// A term that is no plain main effect, in a model that depends on the order of its rows.
    Term(String),
    /// A predictor that interacts, and whose own effect is absorbed.
    Absorbed(String),
}

impl Omission {
    pub fn note(&self) -> String {
        match self {
            Self::Predictors(count) => {
                format!(
                    "{} not explained here.",
                    counted(*count, "further predictor")
                )
            }
            Self::Levels { predictor, count } => {
                let levels = counted(*count, "further level");
                format!("{predictor} has {levels} not explained here.")
            }
            Self::Absorbed(name) => {
                format!(
                    "The absorbed effects hold any effect of {name} alone; coef has its interactions."
                )
            }
            Self::Term(term) => format!(
                "{term} is not explained here: derive the lagged columns first, and fit on those."
            ),
        }
    }
}

/// What either way of explaining gives.
#[derive(Default)]
pub struct Account {
    pub sentences: Vec<Sentence>,
    pub omissions: Vec<Omission>,
    /// "Radio = 22.9 and Student = No", if some sentence depends on where the others stand.
    pub typical_values: Option<String>,
}
