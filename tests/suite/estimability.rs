//! No number where the data determine none, and every command agrees on which those are.

use crate::support::{Desk, assert_mentions, assert_omits};

const TWINS: &str = "use table(a=[1, 2, 3, 4, 5], b=[2, 4, 6, 8, 10], y=[1, 3, 2, 5, 4])
    m = y ~ a + b";

#[test]
fn an_aliased_direction_is_missing_from_every_answer() {
    let mut desk = Desk::after(TWINS);
    desk.text("other = table(a=[1, 2, 3, 4], b=[9, 0, 6, 8], y=[1, 2, 3, 5])");
    assert_eq!(
        desk.json("is_na(predict(m, other).fit)"),
        "[true,true,false,false]"
    );
    assert_eq!(desk.number("score(m, other).n"), 2.0);
    assert_eq!(desk.json("is_na(explain(m).estimate)"), "[true,true]");
    assert_mentions(&desk.words("test m, a == 0"), &["a and b are tied"]);
    assert_mentions(&desk.refusal("allocate m, budget=8"), &["b", "a"]);
    assert_mentions(&desk.words("m"), &["0.8000†", "b is left out"]);
}

#[test]
fn a_held_out_row_that_its_fold_does_not_determine_is_not_scored() {
    let mut desk =
        Desk::after("use table(x=seq(1, 12), y=normal(12)); derive spike = number(x == 5)");
    for folds in ["loo", "x % 3"] {
        let script = format!("cv(y ~ x + spike, folds={folds}).unscored");
        assert_eq!(desk.number(&script), 1.0);
    }
}

#[test]
fn of_dependent_columns_a_baseline_level_goes_first() {
    let mut desk = Desk::after(
        "use grid(id=seq(1, 12), year=seq(1, 4))
         derive t = id <= 5, post = year > 2, y = normal()",
    );
    for command in ["ols(y", "huber(y", "poisson(floor(exp(y + 1))"] {
        let crossed = format!("{command} ~ t:post + C(id) + C(year)).coef[\"t[true]:post[true]\"]");
        let single = format!("{command} ~ number(t and post) + C(id) + C(year)).coef[2]");
        for column in ["estimate", "se"] {
            desk.agree(
                &format!("{crossed}.{column}"),
                &format!("{single}.{column}"),
                1e-6,
            );
        }
    }
}

#[test]
fn a_robust_variance_that_rests_on_one_row_is_missing() {
    let mut desk =
        Desk::after(r#"use table(y=[2, 5, 9, 17, 26, 36], g=["a", "a", "a", "b", "b", "c"])"#);
    for se in ["hc0", "hc1", "hc2", "hc3", "hac"] {
        desk.text(&format!("m = ols y ~ g, se={se}"));
        assert_eq!(desk.json("is_na(m.coef.se)"), "[false,false,true]");
        assert_eq!(desk.json("is_na(vcov(m).Intercept)"), "[false,false,true]");
        assert_eq!(desk.json("is_na(explain(m).lower)"), "[false,true]");
        let predicted = r#"is_na(predict(m, table(g=["b", "c"])).conf_lower)"#;
        assert_eq!(desk.json(predicted), "[false,true]");
        let tests = "is_na([m.f_p, anova(m).p[1], test(m, g[c] == 0).p, test(m, g[b] == 0).p])";
        assert_eq!(desk.json(tests), "[true,true,true,false]");
        assert_mentions(
            &desk.words("m"),
            &["No standard error for g[c]", "one row alone"],
        );
    }
}

#[test]
fn a_clustered_variance_that_rests_on_one_cluster_is_missing() {
    let mut desk = Desk::after(
        "use grid(id=seq(1, 40), k=seq(1, 10))
         derive y = normal(), x = normal(), b = uniform() < 0.5",
    );
    for model in ["ols(y", "logit(b"] {
        let missing = |terms: &str| format!("is_na({model} ~ {terms}, cluster=id).coef.se)");
        assert_eq!(desk.json(&missing("x + (id == 1)")), "[false,false,true]");
        assert_eq!(desk.json(&missing("x + (id <= 2)")), "[false,false,false]");
    }
    // Within clusters a slope has all of them to go by, and each cluster's level only its own.
    let within = desk.numbers("ols(y ~ x + C(id), cluster=id).coef.se");
    let known: Vec<usize> = (0..within.len())
        .filter(|&at| !within[at].is_nan())
        .collect();
    assert_eq!(known, [1]);
}

#[test]
fn a_far_out_row_is_not_taken_for_separation() {
    for far in ["99999", "1e12"] {
        let mut desk = Desk::after(
            "use table(x=normal(200))
             derive y = uniform() < 1 / (1 + exp(-x))
             before = logit(y ~ x)",
        );
        desk.text(&format!(
            "stack table(x={far}, y=true); after = logit(y ~ x)"
        ));
        desk.agree("after.coef.se", "before.coef.se", 1e-6);
        assert_omits(&desk.words("after"), &["Separation", "converge"]);
    }
}

#[test]
fn separation_is_found_however_thin_its_margin() {
    let mut desk = Desk::after("load auto");
    for formula in [
        "I(weight > 3000) ~ weight",
        "I(weight > 3000) ~ weight + year + C(origin)",
        "I(weight + 20 * horsepower > 5000.5) ~ weight + horsepower",
    ] {
        desk.text(&format!("m = logit {formula}"));
        assert!(
            desk.numbers("[m.coef.estimate, m.coef.se]")
                .iter()
                .all(|value| value.is_nan())
        );
        assert_mentions(&desk.words("m"), &["Separation: the outcome of 392 rows"]);
    }
}

#[test]
fn under_separation_what_the_other_rows_determine_remains() {
    let mut desk = Desk::after(
        "use table(x=normal(90), g=ceil(seq(1, 90) / 30))
         derive y = g > 1 and uniform() < 0.5, k = (g > 1) * floor(uniform(max=4))
         new = table(x=0, g=[1, 2, 3])",
    );
    for model in ["logit(y", "poisson(k"] {
        desk.text(&format!(
            "m = {model} ~ x + C(g)); rest = {model} ~ x + C(g), data=filter(g > 1))"
        ));
        assert_eq!(
            desk.json("is_na(m.coef.estimate)"),
            "[true,false,true,true]"
        );
        desk.agree("m.coef[\"x\"].se", "rest.coef[\"x\"].se", 1e-6);
        desk.agree(
            "predict(m, new).fit",
            "predict(rest, new, unseen=missing).fit",
            1e-6,
        );
        let between = "test(m, `C(g)[2]` == `C(g)[3]`).p";
        desk.agree(between, "test(rest, `C(g)[3]` == 0).p", 1e-6);
        assert_eq!(desk.number("score(m).n"), 60.0);
        assert_mentions(&desk.words("test m, `C(g)[2]` == 0"), &["separation"]);
        assert_mentions(&desk.words("explain m"), &["separation"]);
    }
}

#[test]
fn a_robust_variance_that_rests_on_exactly_fitted_rows_is_missing() {
    let mut desk = Desk::after(
        r#"counted = table(y=[2, 5, 9, 17, 26, 3], g=["a", "a", "a", "b", "b", "c"])
           use table(y=[2, 5, 9, 17, 26, 3, 3], g=["a", "a", "a", "b", "b", "c", "c"])"#,
    );
    for model in [
        "ols y ~ 0 + g, se=hc3",
        "ols y ~ g, se=hc1",
        "ols y ~ g, se=hac",
        "ols y ~ g, cluster=row()",
        "poisson y ~ 0 + g, se=hc1",
        "ols y ~ 0 + g, se=hc3, freq=1 + (y == 3), data=counted",
        "poisson y ~ g, se=hc0, freq=1 + (y == 3), data=counted",
    ] {
        desk.text(&format!(
            r#"m = {model}; save m, "m.rgsm"; loaded = load "m.rgsm""#
        ));
        for name in ["m", "loaded"] {
            assert_eq!(
                desk.json(&format!("is_na({name}.coef.se)")),
                "[false,false,true]"
            );
            let test = desk.words(&format!("test {name}, g[c] == 0"));
            assert_mentions(&test, &["rows that are fitted exactly"]);
        }
    }
}

#[test]
fn a_large_group_with_one_response_keeps_its_contrasts() {
    let mut desk = Desk::after(
        "use table(treated=seq(1, 20) > 10); derive y = treated * (row() % 2)
         m = ols y ~ treated, se=hc0",
    );
    assert_eq!(desk.json("is_na(m.coef.se)"), "[true,false]");
    // The treated rows' variance is 1/4, and there are ten.
    desk.agree("m.coef.se[2]", "sqrt(0.25 / 10)", 1e-9);
}

#[test]
fn small_residuals_about_a_large_level_are_not_taken_for_rounding() {
    let mut desk = Desk::after("use table(x=normal(60), g=seq(1, 60) % 3, y=normal(60))");
    desk.agree(
        "ols(I(y + 1e12) ~ x + C(g), se=hc1).coef.se",
        "ols(y ~ x + C(g), se=hc1).coef.se",
        1e-3,
    );
}

#[test]
fn a_search_by_tests_refuses_a_term_that_has_none() {
    let mut desk = Desk::after(
        "use table(x=normal(60), id=ceil(seq(1, 60) / 6), g=seq(1, 60) % 3)
         derive treated = number(id == 4), twice = 2 * x, y = x + normal()",
    );
    for method in ["forward", "backward", "both"] {
        let search = format!("select y ~ x + treated, cluster=id, by=p, method={method}");
        let pieces = ["a test of treated", "one cluster alone", "by=aic"];
        assert_mentions(&desk.refusal(&search), &pieces);
    }
    assert_mentions(
        &desk.refusal("select y ~ x + C(g), cluster=id > 5, by=p, method=backward"),
        &["a test of C(g)", "too few clusters"],
    );
    assert_mentions(
        &desk.refusal("polyorder y ~ treated, cluster=id"),
        &["the power 1 has no test", "cluster=none"],
    );
    let aliased = "select(y ~ x + twice, cluster=id, by=p, method=backward).terms";
    assert_eq!(desk.strings(aliased), ["x"]);
}

#[test]
fn separated_rows_count_in_no_degrees_of_freedom() {
    let mut desk = Desk::after(
        "use table(x=normal(90), g=ceil(seq(1, 90) / 30), id=ceil(seq(1, 90) / 5))
         derive k = (g > 1) * floor(uniform(max=9)), f = 1 + row() % 2",
    );
    for errors in ["se=quasi", "se=quasi, freq=f", "se=hc1", "cluster=id"] {
        let model = format!("poisson k ~ x + C(g), {errors}");
        desk.text(&format!("m = {model}; rest = {model}, data=filter(g > 1)"));
        for field in ["df_resid", "dispersion", "coef[2].se", "coef[2].p"] {
            desk.agree(&format!("m.{field}"), &format!("rest.{field}"), 1e-6);
        }
    }
    assert_mentions(&desk.words("m"), &["such rows", "merge its levels"]);
    let complete = desk.words("logit I(x > 0) ~ x");
    assert_mentions(&complete, &["no prediction for any row"]);
    assert_omits(&complete, &["levels"]);
}

#[test]
fn every_term_in_a_dependence_has_an_infinite_vif() {
    let mut desk = Desk::after(
        "use table(x=normal(40), z=normal(40), w=normal(40), y=normal(40), g=seq(1, 40) % 4)
         derive s = x + z",
    );
    let infinite = |terms: &str| format!("vif(y ~ {terms}).vif > 1e300");
    assert_eq!(
        desk.json(&infinite("x + z + s + w")),
        "[true,true,true,false]"
    );
    assert_eq!(
        desk.json(&infinite("C(g) + I(g > 1) + x")),
        "[true,true,false]"
    );
    assert_eq!(desk.json(&infinite("0 + C(g) + x")), "[false,false]");
    assert_mentions(
        &desk.words("check y ~ x + z + s + w"),
        &["x (Inf), z (Inf) and s (Inf)", "~ . - s"],
    );
}
