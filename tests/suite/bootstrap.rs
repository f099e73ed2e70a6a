//! `bootstrap`, beside R's boot and by simulation.

use crate::support::{Desk, assert_fits_screen, assert_mentions, binary, finish};

/// Over three standard errors of a standard deviation from 1,000 draws.
const CHANCE: f64 = 0.08;

/// From R: the sd of boot(…, R=)$t, with 4,000 to 20,000 draws, and boot.ci(type="perc").
#[test]
fn the_errors_and_intervals_are_those_of_boot() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income + Rating; b = bootstrap m");
    desk.agree("b.estimate", "m.coef.estimate", 0.0);
    desk.agree("b.se", "[19.7617, 0.404796, 0.0841550]", CHANCE);
    desk.agree("[b.lower[2], b.upper[2]]", "[-8.46859, -6.89026]", 0.015);
    let weighted = "bootstrap(ols(m, weights=Cards)).se";
    desk.agree(weighted, "[21.3434, 0.430142, 0.0901965]", CHANCE);
    let logit = "bootstrap(logit(I(Balance > 500) ~ Income)).se";
    desk.agree(logit, "[0.193188, 0.00390436]", CHANCE);
    desk.agree("bootstrap(median(Income)).se", "1.73616", CHANCE);
}

/// A model's draw is its rows with other frequencies, and an expression's is a table.
#[test]
fn a_model_and_an_expression_of_it_get_the_same_draws() {
    let mut desk = Desk::after("load credit; derive gappy = ifelse(row() % 7 == 0, NA, Limit)");
    for call in [
        "Balance ~ Income + poly(Rating, 2) + Ethnicity",
        "Balance ~ Income + gappy",
        "ols Balance ~ Income, weights=Cards",
        "ols Balance ~ Income, freq=Cards",
        "ols Balance ~ Income, freq=Cards, cluster=Age",
        "poisson Cards ~ Income + offset(log(Education))",
        "ridge Balance ~ Income + Rating, lambda=30",
    ] {
        desk.text(&format!("m = {call}"));
        let of_expression = "bootstrap(m.coef.estimate, draws=20, seed=1).se";
        desk.agree("bootstrap(m, draws=20, seed=1).se", of_expression, 1e-6);
    }
}

#[test]
fn frequencies_are_drawn_as_the_expanded_table_is() {
    let mut desk = Desk::after(
        "use table(x=normal(20)); derive y = x + normal(), f = 1 + 3 * (x > 0)
         more = filter f == 4; expanded = stack more, more, more",
    );
    desk.agree(
        "bootstrap(ols(y ~ x, freq=f), draws=2000).se",
        "bootstrap(y ~ x, data=expanded, draws=2000).se",
        CHANCE,
    );
}

#[test]
fn beside_frequencies_a_column_must_heed_them() {
    let mut desk = Desk::after(
        "use table(x=normal(20)); derive y = x + normal(), f = 2
         expanded = stack(head(20)); m = ols y ~ x, freq=f",
    );
    for part in ["mean(x)", "median(x)", "corr(x, y).y[1]", "sd(m.resid)"] {
        let refusal = desk.refusal(&format!("bootstrap [m.r2, {part}]"));
        assert_mentions(&refusal, &["counts each row once"]);
    }
    desk.agree(
        "bootstrap([m.r2, sum(f * x) / sum(f)]).se",
        "bootstrap([ols(y ~ x).r2, mean(x)], data=expanded).se",
        2.0 * CHANCE,
    );
    assert!(desk.number("bootstrap([m.r2, max(x)], draws=100).se[2]") > 0.0);
    assert!(desk.number("bootstrap(cv(m, seed=1).mse, draws=5).se") > 0.0);
    let words = desk.words("bootstrap ols(y ~ x, freq=f * (row() > 1)), draws=20");
    assert_mentions(&words, &["1 row with a frequency of zero"]);
}

#[test]
fn clusters_are_drawn_whole() {
    let mut desk = Desk::after(
        "use table(id=seq(1, 50), x=normal(50)); derive y = x + normal()
         once = filter true; stack once, once; m = ols y ~ x, cluster=id",
    );
    let settings = "draws=50, seed=1";
    desk.agree(
        &format!("bootstrap(m, {settings}).se"),
        &format!("bootstrap(y ~ x, data=once, {settings}).se"),
        1e-9,
    );
    desk.agree(
        &format!("bootstrap(median(y), cluster=id, {settings}).se"),
        &format!("bootstrap(median(y), data=once, {settings}).se"),
        1e-9,
    );
    let ratio = "bootstrap(m, draws=300).se[2] / bootstrap(m, cluster=none, draws=300).se[2]";
    desk.agree(ratio, "sqrt(3)", 0.25);
}

#[test]
fn a_search_is_repeated_in_each_draw() {
    let mut desk = Desk::after(
        "use table(x=normal(100), z=normal(100), e=normal(100))
         derive y = x + 0.2 * z + ols(e ~ x + z).resid
         m = select y ~ x + z, by=aic; b = bootstrap m, draws=200",
    );
    let unchosen = desk.number("mean(b.draws.z == 0)");
    assert!((0.1..0.6).contains(&unchosen), "{unchosen}");
    assert_mentions(&desk.words("b"), &["The whole search was repeated"]);
}

/// Without the baseline, the other levels' coefficients would be differences from another level.
#[test]
fn a_draw_that_loses_a_level_gives_nothing_that_depends_on_it() {
    let mut desk = Desk::after(
        "use table(x=normal(60)); derive y = x + normal(), common = ifelse(row() % 2 == 0, \"b\", \"c\")
         derive first = ifelse(row() == 1, \"a\", common), last = ifelse(row() == 1, \"d\", common)",
    );
    for (terms, missing) in [
        ("x + last", [0.0, 0.0, 0.0, 1.0]),
        ("x + first", [1.0, 0.0, 1.0, 1.0]),
    ] {
        desk.text(&format!("b = bootstrap y ~ {terms}, draws=100"));
        assert_eq!(desk.numbers("is_na(b.se)"), missing);
        assert_mentions(&desk.words("b"), &["a level is not drawn"]);
    }
    let of_effects = "is_na(bootstrap(effects(y ~ x + first), draws=100).se)";
    assert_eq!(desk.numbers(of_effects), [0.0, 1.0, 1.0]);
    let on_a_part = "bootstrap effects(ols(y ~ first, data=filter(x < 9))), draws=100";
    assert_mentions(
        &desk.words(on_a_part),
        &["the baseline of first was not drawn"],
    );
}

#[test]
fn draws_that_separate_give_no_huge_estimates() {
    let mut desk = Desk::after(
        "use table(x=normal(80), g=seq(1, 80) <= 8)
         derive y = ifelse(g, row() > 1, uniform() < 0.5); b = bootstrap logit(y ~ x + g), draws=100",
    );
    assert_eq!(desk.numbers("is_na(b.se)"), [0.0, 0.0, 1.0]);
    assert_mentions(&desk.words("b"), &["under separation"]);
}

#[test]
fn the_result_does_not_depend_on_the_number_of_threads() {
    let desk = Desk::after("");
    let script = "load credit; m = lasso Balance ~ Income + Rating + Age, folds=3
        bootstrap(m, draws=20); bootstrap(effects(m), draws=20); importance m";
    let output = |threads| {
        let mut command = binary(desk.folder());
        let finished = finish(
            command
                .env("RAYON_NUM_THREADS", threads)
                .args(["--json", "-e", script]),
        );
        assert_eq!(finished.status, Some(0), "{}", finished.err);
        finished.out
    };
    assert_eq!(output("1"), output("5"));
}

#[test]
fn the_intervals_cover() {
    let mut desk = Desk::after(
        "runs = repeat 200 {
             use table(x=uniform(120, -2, 2), id=ceil(seq(1, 120) / 2))
             derive y = x + normal(sd=0.5 + abs(x)) + normal(60)[id]
             b = bootstrap ols(y ~ x, cluster=id), draws=199
             table(covers=b.lower < [0, 1] and [0, 1] < b.upper)
         }",
    );
    let share = desk.number("mean(runs.covers)");
    assert!((0.915..0.98).contains(&share), "{share}");
}

#[test]
fn of_a_table_of_predictions_only_the_fit_is_taken() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income; new = table(Income=[0, 50])");
    desk.text("b = bootstrap predict(m, new), draws=20, seed=1");
    desk.agree("b.estimate", "predict(m, new).fit", 0.0);
    desk.agree("b.se[1]", "bootstrap(m, draws=20, seed=1).se[1]", 1e-9);
    assert_mentions(
        &desk.refusal("bootstrap predict(m, head(2))"),
        &["the rows' order"],
    );
}

#[test]
fn it_leaves_the_session_as_it_was_and_fits_the_screen() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income + Ethnicity");
    assert_fits_screen(&desk.text("bootstrap draws=50"));
    assert_fits_screen(&desk.text("bootstrap effects(ols(Rating ~ Age)), draws=50"));
    desk.agree("summary().r2", "m.r2", 0.0);
}

#[test]
fn what_the_draws_cannot_tell_is_refused() {
    let mut desk = Desk::after("load credit; middle = median(Income)");
    for (statement, words) in [
        ("bootstrap middle", "does not depend on any rows"),
        ("bootstrap nrow()", "the same in every draw"),
        ("bootstrap log(Income)", "a value for each row"),
        ("bootstrap \"Income\"", "needs a model or numbers"),
        ("bootstrap tree(Balance ~ Income)", "bootstrap effects(m)"),
        ("bootstrap Balance ~ lag(Income)", "time series"),
        ("bootstrap ols(Balance ~ Income, se=hac)", "time series"),
        ("bootstrap corr(Income, lag(Income))", "time series"),
        ("bootstrap bootstrap(mean(Income)).se", "inside another"),
        ("bootstrap mean(Income), draws=1", "draws"),
        ("bootstrap mean(Income), draws=1e12", "this bootstrap"),
        ("bootstrap mean(Income), cluster=Age > 0", "only one"),
    ] {
        assert_mentions(&desk.refusal(statement), &[words]);
    }
}

#[test]
fn a_table_that_is_not_drawn_is_named_once_and_apart_from_the_one_that_is() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income; few = head(20); use few");
    let unnamed = desk.words("bootstrap m.r2 + mean(Income), draws=5");
    assert_mentions(&unnamed, &["The rows of the current table are the same"]);
    let named = desk.words("bootstrap m.r2 + mean(Income) + mean(few.Age), draws=5");
    assert_mentions(&named, &["The rows of few are the same"]);
}
