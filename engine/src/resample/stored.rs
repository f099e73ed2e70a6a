//! Fold plans and rules in a model file.

use super::choice::Rule;
use super::curve::Validation;
use super::plan::FoldPlan;
use crate::error::Result;
use crate::expr::{Node, NodeKind};
use crate::formula::stored::StoredVariable;
use crate::stored::{Remarks, require, seed_from};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub struct StoredValidation {
    folds: StoredPlan,
    rule: StoredRule,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum StoredPlan {
    Shuffled { count: usize, seed: String },
    LeaveOneOut,
    Rolling { order: Option<StoredVariable> },
    Labelled { labels: StoredVariable },
    Unstored,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StoredRule {
    Min,
    OneSe,
}

impl StoredRule {
    pub fn of(rule: Rule) -> Self {
        match rule {
            Rule::Min => Self::Min,
            Rule::OneSe => Self::OneSe,
        }
    }

    pub fn restore(&self) -> Rule {
        match self {
            Self::Min => Rule::Min,
            Self::OneSe => Rule::OneSe,
        }
    }
}

fn is_list_of_rows(node: &Node) -> bool {
    matches!(node.kind, NodeKind::Hidden { .. })
}

impl StoredPlan {
    fn of(plan: &FoldPlan, remarks: &mut Remarks) -> Self {
        match plan {
            FoldPlan::Shuffled { count, seed } => Self::Shuffled {
                count: *count,
                seed: seed.to_string(),
            },
            FoldPlan::LeaveOneOut => Self::LeaveOneOut,
            FoldPlan::Rolling { order } => Self::Rolling {
                order: StoredVariable::of_optional(order, remarks),
            },
            FoldPlan::Labelled(labels) if !labels.node().any(&is_list_of_rows) => Self::Labelled {
                labels: StoredVariable::of(labels, remarks),
            },
            FoldPlan::Labelled(_) | FoldPlan::Unstored => {
                remarks.unstored_options.insert("folds");
                Self::Unstored
            }
        }
    }

    fn restore(&self) -> Result<FoldPlan> {
        Ok(match self {
            Self::Shuffled { count, seed } => {
                require(*count >= 2, "there are fewer than 2 folds")?;
                FoldPlan::Shuffled {
                    count: *count,
                    seed: seed_from(seed)?,
                }
            }
            Self::LeaveOneOut => FoldPlan::LeaveOneOut,
            Self::Rolling { order } => FoldPlan::Rolling {
                order: StoredVariable::restore_optional(order)?,
            },
            Self::Labelled { labels } => FoldPlan::Labelled(labels.restore()?),
            Self::Unstored => FoldPlan::Unstored,
        })
    }
}

impl StoredValidation {
    pub fn of(validation: &Validation, remarks: &mut Remarks) -> Self {
        Self {
            folds: StoredPlan::of(&validation.plan, remarks),
            rule: StoredRule::of(validation.rule),
        }
    }

    pub fn restore(&self) -> Result<Validation> {
        Ok(Validation {
            plan: self.folds.restore()?,
            rule: self.rule.restore(),
        })
    }
}
