//! What is easily typed about a panel, and would mislead if it were answered as it stands.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits};

fn panel() -> Desk {
    Desk::after(
        "seed 1
         use table(i=seq(0, 143))
         derive id = floor(i / 6), year = i % 6, x = normal(), z = normal(), cpi = uniform(min=1, max=2)
         derive treat = id % 2, post = ifelse(year > 2, 1, 0), region = id % 4, d = exp(z + normal()),
             time_to_treatment = year - 2 - id % 3
         derive y = x + treat * post + id / 9 + normal(), rate = exp(x / 2) * uniform()",
    )
}

#[test]
fn main_effects_that_are_absorbed_have_no_effects_or_means() {
    let mut desk = panel();
    for term in ["treat:post", "treat*post", "I(treat * post)"] {
        desk.text(&format!("m = ols y ~ x + {term} | id + year, cluster=id"));
        for question in [
            "effects(m, treat, post)",
            "effects(m, post, by=treat)",
            "means(m, by=[treat, post])",
            "means(m, at=table(post=1))",
            "contrasts(m, by=treat)",
        ] {
            let estimates = desk.numbers(&format!("{question}.estimate"));
            assert!(estimates.iter().all(|it| it.is_nan()), "{term} {question}");
            assert_mentions(&desk.words(question), &["coefficient of the interaction"]);
        }
    }
    desk.text("m = ols y ~ x + x:treat | id");
    let slopes = "effects(m, x, at=table(treat=[0, 1])).estimate";
    desk.agree(slopes, "cumsum(m.coef.estimate)", 1e-8);
}

#[test]
fn a_product_of_numbers_predicts_no_row_that_contradicts_its_groups() {
    let mut desk = panel();
    desk.text("a = ols y ~ x + treat:post | id + year; b = ols y ~ x + treat*post | id + year");
    let rows = "table(x=0, treat=[0, 1], post=1, id=1, year=4)";
    let [contrary, own] = desk.array(&format!("predict(a, {rows}).fit"));
    assert!(contrary.is_nan() && own.is_finite());
    assert_eq!(desk.strings("a.coef.term"), ["x", "treat:post"]);
    desk.text("derive dose = treat * post; c = ols y ~ x + dose | id + year");
    desk.agree("a.coef.se", "c.coef.se", 1e-8);
    desk.agree("a.fitted", "b.fitted", 1e-8);
    let instrumented = "iv(y ~ (d:treat ~ z:treat) | id).coef.se";
    desk.agree(
        instrumented,
        "iv(y ~ (I(d * treat) ~ I(z * treat)) | id).coef.se",
        1e-8,
    );
}

#[test]
fn an_event_study_with_no_untreated_units_needs_a_second_reference() {
    let mut desk = panel();
    desk.text("m = ols y ~ C(time_to_treatment, ref=-1) | id + year");
    let fix = "C(ifelse(time_to_treatment == -4, -1, time_to_treatment), ref=-1)";
    assert_mentions(&desk.refusal("plot m"), &["never-treated", fix]);
    let figure = desk.text(&format!("m = ols y ~ {fix} | id + year; plot m"));
    assert_mentions(&figure, &["relative to -1, with 95% intervals"]);
}

#[test]
fn clusters_are_not_joined_as_terms_are() {
    let mut desk = panel();
    for joined in ["id + year", "id:year", "(id^year)", "[region, id + year]"] {
        let refusal = desk.refusal(&format!("ols y ~ x, cluster={joined}"));
        assert_mentions(&refusal, &["cluster=[id, year]", "paste(id, year)"]);
    }
    assert_mentions(&desk.refusal("ols y ~ x, cluster=[id, id]"), &["id twice"]);
    assert_mentions(
        &desk.words("ols y ~ x, cluster=I(id + year)"),
        &["29 clusters"],
    );
    assert_mentions(
        &desk.words("ols y ~ x, cluster=paste(region, year)"),
        &["24 clusters"],
    );
}

#[test]
fn lags_stay_within_units() {
    let mut desk = panel();
    for (model, fix) in [
        ("ols y ~ lag(x) | id + year", "lag(x, by=id, time=year)"),
        ("ols diff(y) ~ x | id + year", "diff(y, by=id, time=year)"),
        ("iv y ~ (d ~ lag(z)) | id", "lag(z, by=id"),
        ("mixed y ~ I(lag(x)^2) + (1 | id)", "lag(x, by=id"),
        ("ols y ~ cumsum(x) | id", "derive v = cumsum(x), by=id"),
    ] {
        assert_mentions(&desk.refusal(model), &[fix]);
    }
    assert_eq!(
        desk.number("ols(y ~ lag(x, by=id, time=year) | id + year).n"),
        120.0
    );
}

#[test]
fn a_function_of_an_instrumented_column_is_not_exogenous() {
    let mut desk = panel();
    for (terms, cause) in [
        ("(d ~ z) + log(d)", "log(d) must be too"),
        ("(d ~ z) + I(d^2):x", "must be too"),
        ("(log(d / cpi) ~ I(z / cpi)) + log(d)", "log(d) must be too"),
        ("(d ~ z + log(d))", "its own instrument"),
    ] {
        assert_mentions(&desk.refusal(&format!("iv y ~ {terms}")), &[cause]);
    }
    for terms in [
        "(log(d / cpi) ~ I(z / cpi)) + I(x / cpi)",
        "(d + d:x ~ z + z:x) + x",
        "(d ~ lag(d, by=id, time=year))",
        "(diff(d, by=id, time=year) ~ lag(d, 2, by=id, time=year))",
    ] {
        assert_mentions(&desk.text(&format!("iv y ~ {terms}")), &["Two-stage"]);
    }
}

#[test]
fn long_labels_of_levels_are_shortened_on_screen_only() {
    let mut desk = panel();
    let summary = desk.text("m = ols y ~ treat:C(time_to_treatment, ref=-1) | id + year; m");
    assert_mentions(&summary, &["treat:time_to_treatment[-4] "]);
    assert_fits_screen(&summary);
    assert_eq!(
        desk.strings("m.coef.term")[0],
        "treat:C(time_to_treatment, ref=-1)[-4]"
    );
}

#[test]
fn poisson_takes_amounts_under_errors_that_allow_for_them() {
    let mut desk = panel();
    assert_mentions(&desk.refusal("poisson rate ~ x | id"), &["pseudo-Poisson"]);
    assert_mentions(&desk.refusal("poisson y ~ x, se=hc1"), &["never negative"]);
    // Scaling the response changes neither a slope nor its error.
    desk.text("derive k = ceil(10 * rate)");
    for model in ["| id, cluster=id", "| id, se=quasi", ", se=hc1"] {
        let mut slope = |response: &str| {
            let fit = format!("m = poisson {response} ~ x {model}");
            desk.numbers(&format!("{fit}; [last(m.coef.estimate), last(m.coef.se)]"))
        };
        assert_close(&slope("k"), &slope("I(k / 7)"), 1e-5, model);
        assert!(desk.number("m.aic").is_nan() && desk.number("m.loglik").is_nan());
        assert_mentions(&desk.words("m"), &["pseudo-Poisson"]);
    }
    assert_mentions(&desk.refusal("update m, se=none"), &["needs counts"]);
}

#[test]
fn groupings_are_spoken_of_as_what_they_are() {
    let mut desk = panel();
    assert_omits(
        &desk.text("m = ols y ~ x | id + year; bootstrap m"),
        &["Intercept"],
    );
    assert_mentions(&desk.refusal("means m, by=year"), &["year are absorbed"]);
    let random = "m = mixed y ~ x + (1 | id); means m, by=id";
    assert_mentions(&desk.refusal(random), &["id are random"]);
    let summary = desk.words("ols y ~ x + C(region) | id");
    assert_eq!(summary.matches("left out").count(), 1, "{summary}");
    assert_mentions(&summary, &["C(region) is left out"]);
    for model in ["ols y ~ 1 | id + year", "poisson year ~ 1 | id"] {
        assert_omits(&desk.text(model), &["estimate", "p-value", "NA"]);
    }
}
