//! `effects`, `means`, `contrasts` and `estimate`: against their peers, and against `predict`.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions};

/// R stops a GLM's iterations early, which shows in the fifth digit of its standard errors.
const GLM_ERRORS: f64 = 1e-4;

#[track_caller]
fn expect(desk: &mut Desk, script: &str, expected: &[f64], tolerance: f64) {
    let got = desk.numbers(script);
    let ratios: Vec<f64> = got.iter().zip(expected).map(|(a, b)| a / b).collect();
    assert_eq!(got.len(), expected.len(), "{script}");
    assert_close(&ratios, &vec![1.0; expected.len()], tolerance, script);
}

#[test]
fn slopes_through_splines_and_logs_match_marginaleffects() {
    // avg_slopes(lm(log(Limit) ~ ns(Income, 3) * Student + log(Age), weights=Cards), vcov="HC1")
    let desk = &mut Desk::after(
        "load credit
         m = ols log(Limit) ~ ns(Income, 3) * Student + log(Age), weights=Cards, se=hc1
         e = effects m, Age, Income, Student, units=model",
    );
    let estimates = [-0.00197354677, 0.01117444267, -0.02533689779];
    expect(desk, "e.estimate", &estimates, 1e-7);
    expect(
        desk,
        "e.se",
        &[0.00132482242, 0.00201202878, 0.07650794164],
        1e-6,
    );
}

#[test]
fn averages_through_a_link_match_marginaleffects() {
    // avg_slopes(g, vcov=~Age) and avg_predictions(g, variables="Married")
    let desk = &mut Desk::after(
        "load credit
         g = poisson Cards ~ Income * Married + poly(Age, 2) + offset(log(Education))
         e = effects poisson(g, cluster=Age), Age, Income, Married",
    );
    let estimates = [0.003032664632, -0.000095540784, -0.082357696368];
    expect(desk, "e.estimate", &estimates, 1e-7);
    let errors = [0.00372803603, 0.00225798287, 0.16185377257];
    expect(desk, "e.se", &errors, GLM_ERRORS);
    expect(
        desk,
        "effects(g, Education).estimate",
        &[0.219919544533],
        1e-7,
    );
    let lower = [2.73176644, 2.71108270];
    expect(desk, "means(g, by=Married).lower", &lower, GLM_ERRORS);

    // avg_slopes(l, variables="Limit", by="Married")
    desk.text("e = effects logit(Student ~ log(Limit) * Balance + Ethnicity), Limit, by=Married");
    expect(
        desk,
        "e.estimate",
        &[-0.000117304637, -0.000142141122],
        1e-6,
    );
    expect(desk, "e.se", &[1.46470460e-5, 1.70171442e-5], GLM_ERRORS);
}

#[test]
fn balanced_means_and_their_contrasts_match_emmeans() {
    // e = emmeans(l, "Ethnicity", type="response"), and pairs(regrid(e))
    let desk = &mut Desk::after(
        "load credit
         derive old = 1 * (Age > 70)
         l = logit Student ~ log(Limit) + Balance + Ethnicity * Married + old
         e = means l, by=Ethnicity, balance=true
         c = contrasts l, by=Ethnicity, balance=true",
    );
    expect(
        desk,
        "e.se",
        &[0.0076026331, 0.0103997737, 0.0069113104],
        1e-6,
    );
    expect(
        desk,
        "e.upper",
        &[0.0406137958, 0.0548301511, 0.036539067],
        1e-6,
    );
    expect(desk, "c.p", &[0.803243851, 0.961473113, 0.892676691], 1e-6);
    expect(
        desk,
        "c.upper",
        &[0.0268102059, 0.0175313941, 0.0162042481],
        1e-6,
    );

    desk.text("m = sqrt(Limit) ~ Income + Married * Student");
    desk.text("e = means m, by=[Married, Student], balance=true");
    let errors = [130.566434, 102.144257, 350.860505, 319.924841];
    expect(desk, "e.se", &errors, 1e-7);
    let lower = [4160.77823, 4305.88897, 4059.72683, 3319.18155];
    expect(desk, "e.lower", &lower, 1e-7);

    desk.text("c = contrasts Balance ~ Income + Married * Student, by=[Married, Student], adjust=bonferroni");
    assert_eq!(
        desk.strings("c.contrast[seq(2, 4)]"),
        ["No:Yes - No:No", "Yes:Yes - No:No", "No:Yes - Yes:No"]
    );
    expect(
        desk,
        "c.p[seq(1, 3)]",
        &[1.0, 7.88631929e-7, 1.30530193e-2],
        1e-7,
    );
    expect(
        desk,
        "c.upper[seq(1, 3)]",
        &[135.326595, 752.241423, 538.213004],
        1e-7,
    );
}

#[test]
fn a_function_of_the_coefficients_matches_car() {
    // deltaMethod(m, "-b3/b1 + exp(b2/400)")
    let desk = &mut Desk::after(
        "load credit
         m = Balance ~ Income * Student
         unit = 400
         r = estimate m, -Income:Student[Yes] / Income + exp(Student[Yes] / unit)",
    );
    expect(
        desk,
        "[r.estimate, r.se]",
        &[3.61414132822, 1.0817517943],
        1e-9,
    );
    desk.agree("estimate(Income).p", "m.coef[\"Income\"].p", 1e-8);
    assert_mentions(
        &desk.refusal("estimate m, Incom / 2"),
        &["did you mean Income"],
    );
    assert_mentions(
        &desk.refusal("estimate m, log(-Income)"),
        &["no finite value"],
    );
}

#[test]
fn means_with_every_predictor_fixed_are_predictions() {
    let mut desk =
        Desk::after("load credit; new = table(Income=[20, 90], Married=[\"No\", \"Yes\"])");
    for model in [
        "ols(Balance ~ poly(Income, 2) * Married, se=hc3)",
        "ols(log(Limit) ~ Income + Married)",
        "logit(Student ~ Income + Married, cluster=Age)",
        "poisson(Cards ~ Married + offset(log(Income)))",
    ] {
        desk.text(&format!(
            "m = {model}; p = predict m, new; save m, \"m.rgsm\""
        ));
        for model in ["m", "load(\"m.rgsm\")"] {
            desk.text(&format!("t = means {model}, at=new"));
            desk.agree(
                "[t.estimate, t.lower, t.upper]",
                "[p.fit, p.conf_lower, p.conf_upper]",
                1e-10,
            );
        }
    }
}

#[test]
fn every_model_gives_the_average_of_its_own_predictions() {
    let mut desk = Desk::after(
        "load credit
         derive group = paste(\"g\", row() % 12)
         d = filter true",
    );
    let terms = "group * Income + Student + offset(Age / 100)";
    for model in [
        "ols(Limit",
        "ols(log(Limit)",
        "poisson(Cards",
        "tree(Limit",
        "lasso(Limit",
    ] {
        desk.text(&format!("m = {model} ~ {terms})"));
        let predicted = |change: &str| format!("mean(predict(m, derive({change}, data=d)).fit)");
        desk.agree(
            "means(m, by=group)[\"g 7\"].estimate",
            &predicted("group = \"g 7\""),
            1e-10,
        );
        let [yes, no] = ["Yes", "No"].map(|it| predicted(&format!("Student = \"{it}\", Age = 30")));
        let effect = "effects(m, Student, at=table(Age=30)).estimate";
        desk.agree(effect, &format!("{yes} - {no}"), 1e-8);
        if !model.starts_with("tree") {
            let [above, below] =
                ["+", "-"].map(|it| predicted(&format!("Income = Income {it} 0.01")));
            desk.agree(
                "effects(m, Income).estimate",
                &format!("({above} - {below}) / 0.02"),
                1e-6,
            );
        }
    }
}

#[test]
fn a_slope_under_a_transformed_response_has_the_delta_method_error() {
    let mut desk = Desk::after("load credit");
    for (response, derivative) in [
        ("log(Limit)", "exp(Intercept + 30 * Income)"),
        ("log1p(Limit)", "exp(Intercept + 30 * Income)"),
        (
            "log10(2 * Limit)",
            "log(10) * 10^(Intercept + 30 * Income) / 2",
        ),
        ("sqrt(Limit)", "2 * (Intercept + 30 * Income)"),
    ] {
        desk.text(&format!(
            "m = {response} ~ Income
             e = effects m, at=table(Income=30)
             r = estimate m, Income * {derivative}"
        ));
        desk.agree("[e.estimate, e.se]", "[r.estimate, r.se]", 1e-8);
    }
}

#[test]
fn slopes_are_right_at_any_scale_and_near_the_edge_of_a_domain() {
    let desk = &mut Desk::after("use table(u=uniform(300, -25, 20), e=normal(300))");
    desk.text("derive x = exp(u), y = u + e; m = y ~ log(x)");
    expect(
        desk,
        "effects(m).estimate / mean(1 / x) / m.coef.estimate[2]",
        &[1.0],
        1e-7,
    );
    desk.text("derive y = u + u^2 / 9 + e; usual = effects(y ~ poly(u, 3)).se[1]");
    for (scale, shift) in [("1e-12", "0"), ("1e12", "0"), ("100", "2e9")] {
        desk.text(&format!("derive v = {scale} * u + {shift}"));
        let ratio = format!("effects(y ~ poly(v, 3)).se * {scale} / usual");
        expect(desk, &ratio, &[1.0], 1e-6);
    }
    let text = desk.words("derive z = pmax(u, 0); effects y ~ sqrt(z)");
    assert_mentions(&text, &["No estimate for z", "no finite slope"]);
}

#[test]
fn steps_are_measured_across_a_window() {
    let desk = &mut Desk::after(
        "use table(x=seq(0, 4000) / 400 + 0.0001)
         derive y = 0.5 * x + 20 * (x > 5) + normal(sd=0.01)",
    );
    // A rise of 20 in a range of 10, on top of a slope of a half.
    expect(desk, "effects(y ~ x + I(x > 5)).estimate", &[2.5], 0.01);
    expect(desk, "effects(tree(y ~ x)).estimate", &[2.5], 0.25);
    assert_mentions(&desk.words("effects y ~ cut(x, 4)"), &["x ± 1.3"]);
}

#[test]
fn what_the_data_do_not_determine_is_missing() {
    let mut desk = Desk::after("load credit; derive twice = 2 * Rating");
    desk.text("m = Balance ~ Rating + twice + Age");
    assert_eq!(desk.json("is_na(effects(m).estimate)"), "[true,true,false]");
    for function in ["Rating", "twice^2", "Age / twice"] {
        assert!(
            desk.number(&format!("estimate(m, {function}).estimate"))
                .is_nan()
        );
    }
    let whole = "(Balance ~ Rating + Age).coef[\"Rating\"].se";
    desk.agree("estimate(m, Rating + 2 * twice).se", whole, 1e-8);

    // No student has seven cards or more.
    let text = desk.words("means logit(Student ~ Balance + C(Cards)), by=Cards");
    assert_mentions(&text, &["No estimate for 7, 8 and 9", "separation"]);
    let text = desk.words("contrasts Balance ~ Student * C(Cards), by=Cards");
    assert_mentions(&text, &["No estimate for 7 - 1", "for 15 comparisons"]);
}

#[test]
fn a_model_file_needs_rows_only_to_average_over() {
    let mut desk = Desk::after(
        "load credit
         derive old = 1 * (Age > 70)
         m = logit Student ~ Balance + old + Married
         save m, \"m.rgsm\"; k = load \"m.rgsm\"",
    );
    for question in [
        "means(M, by=old, balance=true).upper",
        "contrasts(M, by=Married, at=table(Balance=500, old=1)).p",
        "effects(M, old, at=table(Balance=500, Married=\"No\")).se",
        "estimate(M, old / Balance).se",
    ] {
        let [loaded, fitted] = ["(k", "(m"].map(|model| question.replace("(M", model));
        desk.agree(&loaded, &fitted, 1e-12);
    }
    let refusal = desk.refusal("means k, by=Married");
    assert_mentions(&refusal, &["data=", "fix Balance and old with at="]);
}

#[test]
fn what_cannot_be_done_is_refused_with_its_cause() {
    let mut desk = Desk::after("load credit; m = Balance ~ log(Rating) + lag(Age) + Student");
    for (statement, cause) in [
        ("effects m, Age", "lag(Age) depends on the order"),
        ("means m, at=table(Rating=0)", "no prediction at Rating = 0"),
        ("means m, at=table(Student=\"no\")", "never saw"),
        ("means m, at=table(Limit=1)", "no predictor Limit"),
        ("means m, by=Rating", "at=table(Rating="),
        ("means m, by=Student, at=table(Student=\"No\")", "both"),
        ("contrasts m", "by="),
        ("effects tree(Balance ~ Age), level=0.9", "no intervals"),
        (
            "contrasts Balance ~ C(Age) + C(Cards), by=[Age, Cards]",
            "the limit is 100,000",
        ),
    ] {
        assert_mentions(&desk.refusal(statement), &[cause]);
    }
    assert_mentions(&desk.words("effects m"), &["Left out: Age"]);
}

#[test]
fn displays_fit_the_screen_and_their_advice_runs() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income * Student + Ethnicity");
    for statement in [
        "effects m, by=Married",
        "means m, by=Student",
        "contrasts m, by=Ethnicity",
    ] {
        assert_fits_screen(&desk.text(statement));
    }
    desk.text("m = ridge m, lambda=1");
    for statement in [
        "effects m, Income",
        "contrasts m, by=Student",
        "estimate m, 1 / Income",
    ] {
        let text = desk.text(statement);
        let advice = text
            .lines()
            .map(str::trim)
            .find(|it| it.starts_with("bootstrap "));
        let errors = desk.numbers(&format!("t = {}, draws=50; t.se", advice.unwrap()));
        assert!(errors.len() == 1 && errors[0] > 0.0, "{statement}");
    }
}

#[test]
fn the_new_names_still_serve_as_variables_and_columns() {
    let mut desk = Desk::after("means = [1, 2]; use table(estimate=means, effects=[3, 4])");
    assert_eq!(desk.numbers("means + estimate * effects"), [4.0, 10.0]);
    assert_eq!(desk.numbers("estimate"), [1.0, 2.0]);
}

#[test]
fn estimate_takes_no_coefficient_for_a_column_and_tests_no_ratio_against_zero() {
    let mut desk = Desk::after("load auto\nm = mpg ~ weight * year");
    let error = desk.refusal("estimate m, weight + weight:year * mean(year)");
    assert_mentions(&error, &["year is a coefficient", "v = mean(year)"]);
    desk.agree("estimate(m, max(year, 0)).se", "m.coef[\"year\"].se", 1e-6);

    // The odds are 1/3 and 3, and the log of their ratio has a variance of 4/15.
    desk.text("use table(g=[0, 0, 1, 1], y=[0, 1, 0, 1], k=[30, 10, 10, 30])");
    desk.text("r = estimate logit(y ~ g, freq=k), exp(g)");
    assert!(desk.number("r.p").is_nan());
    assert_mentions(&desk.words("r"), &["95% CI 3.271 to 24.76"]);
}

#[test]
fn an_impossible_limit_is_named_and_an_exposure_is_never_extrapolated() {
    let mut desk =
        Desk::after("use table(y=[0, 1, 0, 1, 1, 1, 0, 1], g=seq(1, 8) > 4, t=seq(3, 10))");
    assert_mentions(&desk.words("means logit(y ~ g), by=g"), &["cannot have"]);
    let rates = desk.words("means poisson(y ~ g + offset(log(t))), by=g, at=table(t=1)");
    assert!(!rates.contains("Extrapolation"));
}
