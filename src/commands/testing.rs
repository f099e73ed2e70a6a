//! Tests of a model's terms, and the diagnostics of its terms and rows.

use super::declare::command;
use super::params::{MODEL, MODELS, REFIT};
use crate::analysis::anova::{self, Sums};
use crate::analysis::{collinearity, influence};
use crate::error::Result;
use crate::expr::signature::choice;
use crate::model::Value;
use crate::session::{Call, Command};

pub const ANOVA: Command = command(
    "anova",
    "Tests each term of a model, or nested models against each other.",
    "load credit\nanova Balance ~ Income + Student * Ethnicity",
    &[
        MODELS,
        choice(
            "type",
            &["2", "1", "3"],
            "2 tests each term after those that do not contain it, 1 after those before it, and 3 \
             after all others",
        ),
        REFIT,
    ],
    anova,
);

pub const VIF: Command = command(
    "vif",
    "How much collinearity inflates each term's variance.",
    "load credit\nvif Balance ~ Limit + Rating + Age",
    &[MODEL, REFIT],
    vif,
);

pub const INFLUENCE: Command = command(
    "influence",
    "Each row's leverage, studentised residual and Cook's distance.",
    "load credit\ninfluence Balance ~ Rating + Income",
    &[MODEL, REFIT],
    influence,
);

fn anova(call: &mut Call) -> Result<Value> {
    let models: Vec<_> = call.models()?.into_iter().map(|(_, model)| model).collect();
    if let [only] = &models[..] {
        let types = [
            ("1", Sums::Sequential),
            ("2", Sums::Marginal),
            ("3", Sums::Partial),
        ];
        let sums = call.choose("type", &types)?;
        return anova::of_terms(only, sums, &call.context());
    }
    call.forbid(&["type"], "with several models")?;
    anova::of_models(models, &call.context())
}

fn vif(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    collinearity::vif(&model, &call.context())
}

fn influence(call: &mut Call) -> Result<Value> {
    let model = call.model()?;
    influence::influence(&model, &call.context())
}
