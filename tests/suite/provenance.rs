//! A model remembers its search and its rows, however it is handed on.

use crate::support::{Desk, assert_mentions, assert_omits};

const CAVEAT: &str = "The same data chose the terms";
const LEAK: &str = "cannot be cross-validated";

fn with_selection() -> Desk {
    Desk::after(
        r#"load credit; all = filter true; parts = split 0.5
        chosen = select Balance ~ Income + Rating + Age + Cards, by=aic, data=parts.train"#,
    )
}

#[test]
fn the_caveat_follows_the_rows_that_chose_the_terms() {
    let mut desk = with_selection();
    desk.text("use parts.train");
    for rows in [
        "sort(Age)",
        "filter(Age > 60)",
        "derive(Education = 0)",
        "all",
    ] {
        for command in ["ols", "update"] {
            let summary = desk.words(&format!("{command} chosen, data={rows}"));
            assert_mentions(&summary, &[CAVEAT]);
        }
    }
    assert_omits(&desk.words("ols chosen, data=parts.test"), &[CAVEAT]);
}

#[test]
fn a_loaded_model_knows_its_own_table() {
    let mut desk = with_selection();
    desk.text(r#"save chosen, "m.rgsm"; loaded = load "m.rgsm"; use parts.train"#);
    assert_mentions(&desk.words("update loaded, data=sort(Age)"), &[CAVEAT]);
    assert_omits(&desk.words("update loaded, data=parts.test"), &[CAVEAT]);
    desk.agree(
        "cv(update(loaded, data=parts.train)).mse",
        "cv(chosen).mse",
        1e-9,
    );
    desk.text("derive guess = predict(loaded, parts.train).fit");
    assert_mentions(&desk.refusal("cv Balance ~ guess"), &[LEAK]);
}

#[test]
fn predictions_for_rows_that_the_model_has_seen_cannot_be_cross_validated() {
    let mut desk = with_selection();
    for rows in ["all", "sort(Age, data=parts.train)"] {
        desk.text(&format!(
            "t = {rows}; use t; derive guess = predict(chosen, t).fit"
        ));
        assert_mentions(&desk.refusal("cv Balance ~ guess"), &[LEAK]);
    }
}

#[test]
fn other_standard_errors_keep_what_the_search_tried() {
    let mut desk = with_selection();
    for option in ["se=hc3", "level=0.9", "cluster=Education"] {
        let steps = desk.json(&format!("update(chosen, {option}).steps"));
        assert_eq!(steps, desk.json("chosen.steps"));
    }
    desk.text(
        r#"robust = update tune(ols(Balance ~ poly(Age, d)), d=[1, 2]), se=hc3
        save robust, "m.rgsm"; loaded = load "m.rgsm""#,
    );
    desk.agree("robust.best.coef.se", "robust.coef.se", 0.0);
    desk.agree("loaded.best.coef.se", "robust.coef.se", 0.0);
}

#[test]
fn an_option_taken_from_a_searched_model_leaves_its_folds_too() {
    let mut desk = with_selection();
    desk.text("clustered = select Balance ~ Income + Rating, by=aic, cluster=Education");
    assert_mentions(&desk.words("cv clustered"), &["Education"]);
    assert_omits(
        &desk.words("cv update(clustered, cluster=none)"),
        &["Education"],
    );
}

#[test]
fn the_order_and_the_lags_can_be_overruled() {
    let mut desk = Desk::after("load auto");
    desk.agree(
        "update(knn(mpg ~ weight, folds=rolling), order=weight).path.mse",
        "knn(mpg ~ weight, folds=rolling, order=weight).path.mse",
        0.0,
    );
    desk.agree(
        "update(ols(mpg ~ weight, se=hac, lags=1), lags=none).coef.se",
        "ols(mpg ~ weight, se=hac).coef.se",
        0.0,
    );
}

#[test]
fn a_role_beside_tune_goes_to_its_call() {
    let mut desk = Desk::after("load auto");
    for role in ["weights=1 / weight", "freq=cylinders", "cluster=year"] {
        desk.agree(
            &format!("tune(ols(mpg ~ poly(weight, d)), d=[1, 2], {role}).coef.se"),
            &format!("tune(ols(mpg ~ poly(weight, d), {role}), d=[1, 2]).coef.se"),
            0.0,
        );
    }
    let twice = desk.refusal("tune knn(mpg ~ weight), k=[1, 2], k=[3]");
    assert_mentions(&twice, &["k= is given twice"]);
}

#[test]
fn tuning_a_negative_power_is_a_choice_of_terms() {
    let mut desk = Desk::after("load auto");
    let summary = desk.words("tune mpg ~ I(weight^p), p=[-1, -2]");
    assert_mentions(&summary, &["I(weight^(-1))", CAVEAT]);
}

#[test]
fn with_no_penalty_a_dependent_column_is_left_out() {
    let mut desk = Desk::after("load auto; derive twice = 2 * weight");
    for command in ["ridge", "lasso"] {
        let estimates = format!("{command}(mpg ~ weight + twice, lambda=0).coef.estimate");
        assert_eq!(
            desk.json(&format!("is_na({estimates})")),
            "[false,false,true]"
        );
    }
}
