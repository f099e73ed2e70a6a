//! What a model keeps, and what is refused, when it goes to another command.

use crate::support::{Desk, assert_mentions, assert_omits};

fn desk() -> Desk {
    Desk::after(
        "use table(y=[2, 0, 5, 3, 9, 4, 7, 12, 6, 15, 8, 11], x=seq(1, 12),
                   w=[14, 9, 20, 11, 16, 13, 19, 17, 12, 22, 10, 18])",
    )
}

#[test]
fn an_offset_stays_on_the_scale_of_its_link() {
    let mut desk = desk();
    desk.text("m = poisson y ~ x + offset(log(w))");
    let commands = ["ols", "boost", "forest", "tree", "pls", "quantreg"];
    let others = ["glm m, link=identity", "select m, family=gaussian"];
    let calls = commands.map(|command| format!("{command} m"));
    for call in calls.iter().map(String::as_str).chain(others) {
        let pieces = ["is on the log scale", "update(m, ~ . - offset(log(w)))"];
        assert_mentions(&desk.refusal(call), &pieces);
    }
    let without = "ols(update(m, ~ . - offset(log(w)))).fitted";
    desk.agree(without, "ols(y ~ x).fitted", 1e-12);
    desk.agree("lasso(m, lambda=0).fitted", "m.fitted", 1e-6);
}

#[test]
fn a_penalty_does_not_turn_a_quantile_into_a_mean() {
    let mut desk = desk();
    desk.text("q = quantreg y ~ x + w");
    for call in ["lasso q", "ridge q", "enet q"] {
        assert_mentions(&desk.refusal(call), &["this one is of the median"]);
    }
}

#[test]
fn an_update_removes_only_terms_that_are_there() {
    let mut desk = desk();
    desk.text("m = ols y ~ x; a = gam y ~ w + s(x, k=4)");
    let refusal = desk.refusal("update m, ~ . - w");
    assert_mentions(&refusal, &["no term w to remove", "the terms are x"]);
    let refusal = desk.refusal("update a, ~ . - s(x, k=5)");
    assert_mentions(&refusal, &["the terms are w and s(x, k=4)"]);
    desk.agree("update(a, ~ . - s(x)).fitted", "ols(y ~ w).fitted", 1e-8);
    desk.agree("update(m, ~ . - 1).fitted", "ols(y ~ 0 + x).fitted", 1e-12);
}

#[test]
fn tuning_a_fitted_model_offers_its_command() {
    let refusal = desk().refusal("a = forest y ~ x + w, trees=5; tune a, features=[1, 2]");
    assert_mentions(&refusal, &["tune forest(a), features="]);
}

#[test]
fn several_quantiles_are_told_of_as_several() {
    let mut desk = desk();
    desk.text("q = quantreg log(w) ~ x, tau=[0.1, 0.9]");
    assert_mentions(&desk.words("predict q, table(x=3)"), &["its quantiles"]);
    let refusal = desk.refusal("save q, \"q.rgsm\"");
    assert_mentions(&refusal, &["one quantile at a time"]);
}

#[test]
fn the_mean_alone_has_no_pooled_auc() {
    let mut desk = desk();
    desk.text("m = logit I(y > 6) ~ w; t = compare m, folds=loo");
    assert!(desk.number("t[\"the mean alone\"].auc").is_nan());
    assert!(desk.number("t[\"m\"].auc") > 0.0);
}

#[test]
fn a_model_that_found_nothing_shows_no_rounding() {
    let mut desk = desk();
    let zero = desk.words("explain lasso(I(y > 6) ~ x, family=binomial, lambda=1000)");
    assert_omits(&zero, &["1.0000"]);
    let constant = desk.words("boost I(y / 7) ~ x, trees=3, min_leaf=12");
    assert_omits(&constant, &["e-1"]);
}
