//! Folds follow the data's structure.

use crate::support::{Desk, assert_mentions, assert_omits};

#[test]
fn copies_of_a_row_are_dealt_out_singly_at_any_frequency() {
    let mut desk = Desk::after("use table(x=ceil(seq(1, 12) / 2), y=seq(1, 12) % 2)");
    for frequency in ["500", "3e7", "1e12"] {
        desk.text(&format!(
            "derive f = {frequency}; scored = cv ols(y ~ x, freq=f)"
        ));
        assert!(desk.number("scored.r2").abs() < 0.01);
        desk.agree("scored.n", "sum(f)", 0.0);
    }
}

#[test]
fn leaving_one_out_leaves_out_one_copy() {
    let mut desk = Desk::after(
        "use table(x=normal(15), y=normal(15), f=1 + seq(1, 15) % 3)
         expanded = stack filter(f >= 2), filter(f >= 3)",
    );
    for command in ["ols(y ~ x", "huber(y ~ x", "ridge(y ~ x, lambda=2"] {
        desk.text(&format!("a = cv({command}, freq=f), folds=loo)"));
        desk.text(&format!("b = cv({command}, data=expanded), folds=loo)"));
        desk.agree("[a.mse, a.se, a.n]", "[b.mse, b.se, b.n]", 1e-7);
    }
}

#[test]
fn rolling_folds_go_by_time_and_keep_its_ties_together() {
    let mut desk = Desk::after(
        "use grid(day=seq(date(\"2020-01-01\"), date(\"2020-02-09\")), k=seq(1, 3))
         derive t = number(day), y = (number(day) - 18262)^2 / 100 + normal()
         in_order = cv(y ~ t, folds=rolling)
         sample",
    );
    assert_eq!(desk.numbers("in_order.folds.n"), [6.0; 10]);
    desk.agree("cv(y ~ t, folds=rolling).mse", "in_order.mse", 1e-8);
    desk.text("drop day");
    desk.agree(
        "cv(y ~ t, folds=rolling, order=t).mse",
        "in_order.mse",
        1e-8,
    );
    desk.agree(
        "cv(ols(y ~ t, se=hac, order=t), folds=rolling).mse",
        "in_order.mse",
        1e-8,
    );
    assert_mentions(&desk.refusal("cv y ~ t, order=t"), &["order=", "rolling"]);
}

#[test]
fn rolling_folds_do_not_guess_between_two_dates() {
    let mut desk = Desk::after(
        "use table(x=normal(30), y=normal(30))
         derive born = date(round(uniform(max=900))), joined = date(2000 + row())",
    );
    assert_mentions(
        &desk.refusal("cv y ~ x, folds=rolling"),
        &["born", "joined", "order="],
    );
}

#[test]
fn a_term_that_has_seen_the_response_is_refused() {
    let mut desk = Desk::after(
        "load auto; parts = split 0.5
         first = knn mpg ~ weight, k=1
         derive smooth = 2 * first.fitted, again = predict(first).fit
         sort year",
    );
    for statement in [
        "cv mpg ~ knn(mpg ~ weight, k=1).fitted",
        "cv mpg ~ log(smooth)",
        "lasso mpg ~ again + year",
        "compare mpg ~ year, mpg ~ smooth, folds=5",
    ] {
        assert_mentions(&desk.refusal(statement), &["cannot be cross-validated"]);
    }
    desk.text("elsewhere = knn mpg ~ weight, k=9, data=parts.train");
    desk.text("use parts.test; derive guess = predict(elsewhere, parts.test).fit");
    assert!(desk.number("cv(mpg ~ guess).r2") > 0.5);
}

#[test]
fn a_search_is_repeated_in_the_folds_of_a_model_that_took_its_terms() {
    let mut desk = Desk::after(
        "use table(y=normal(40), a=normal(40), b=normal(40), c=normal(40), d=normal(40))
         chosen = select y ~ ., by=aic, size=1",
    );
    for handed_on in ["ridge(chosen, lambda=0)", "update(chosen, se=hc3)"] {
        desk.agree(&format!("cv({handed_on}).mse"), "cv(chosen).mse", 1e-9);
    }
    assert!(desk.number("cv(ols(chosen)).mse") < desk.number("cv(chosen).mse"));
    assert_mentions(&desk.words("cv ols(chosen)"), &["too low"]);
    for question in [
        "explain chosen",
        "anova chosen",
        "compare chosen",
        "ols chosen, se=hc1",
    ] {
        assert_mentions(&desk.words(question), &["The same data chose the terms"]);
    }
}

#[test]
fn weights_and_frequencies_that_have_seen_the_response_are_refused() {
    let mut desk = Desk::after("use table(y=normal(40), a=normal(40), b=normal(40)); m = y ~ .");
    for statement in [
        "cv ols(y ~ ., weights=1 / m.resid^2)",
        "cv ols(y ~ ., freq=ceil(1 / abs(m.resid)))",
        "cv wls(y ~ ., variance=~abs(m.resid))",
        "lasso y ~ ., weights=1 / m.resid^2",
        "tree y ~ ., freq=ceil(1 / abs(m.resid))",
        "compare m, ols(m, weights=1 / m.resid^2), folds=5",
    ] {
        let refusal = desk.refusal(statement);
        assert_mentions(&refusal, &["cannot be cross-validated", "variance=~"]);
    }
    assert!(desk.number("cv(wls(y ~ ., variance=~a)).r2") < 0.1);
}

#[test]
fn rolling_folds_refuse_text_and_say_when_they_divide_clusters() {
    let mut desk = Desk::after(
        "use table(x=normal(40), y=normal(40), t=seq(1, 40), shop=t % 4, spell=ceil(t / 2))
         derive label = ifelse(t > 30, \"late\", \"early\")",
    );
    let refusal = desk.refusal("cv y ~ x, folds=rolling, order=label");
    assert_mentions(&refusal, &["order=date(label)", "order=number(label)"]);
    for order in ["", ", order=t"] {
        let divided = desk.words(&format!(
            "cv ols(y ~ x, cluster=shop), folds=rolling{order}"
        ));
        assert_mentions(&divided, &["which divide the clusters of shop"]);
        let whole = desk.words(&format!(
            "cv ols(y ~ x, cluster=spell), folds=rolling{order}"
        ));
        assert_omits(&whole, &["divide"]);
    }
}

#[test]
fn a_comparison_tells_its_models_apart_and_names_one_that_cannot_predict() {
    let mut desk = Desk::after(
        "use table(x=seq(-29.5, 29.5), z=normal(60), y=normal(60), f=1 + seq(1, 60) % 3, up=x > 0)",
    );
    let refusal = desk.refusal("compare logit(up ~ z), logit(up ~ x + z), folds=5");
    assert_mentions(
        &refusal,
        &["logit(up ~ x + z) has no prediction", "separated"],
    );
    let beside = desk.words("compare ols(y ~ x, weights=f), y ~ x, ols(y ~ x, freq=f)");
    assert_mentions(&beside, &["Weights f", "Frequencies f", "differ in freq="]);
    let ranked = desk.words("compare ols(y ~ x, weights=f), y ~ x, folds=5");
    assert_mentions(&ranked, &["ols(y ~ x, weights=f)"]);
}
