//! `mixed` beside lme4, lmerTest and emmeans, and its tests' levels by simulation.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions, assert_omits};

/// Unbalanced, with `b` constant within `g`, and `h` crossed with it. R makes the same with `%%`.
const DATA: &str = "use table(i=seq(1, 150))
    derive g = floor(16 * ((i * sqrt(2)) % 1)^1.3), h = floor(7 * ((i * sqrt(7)) % 1)),
        x = 4 * ((i * sqrt(3)) % 1), k = floor(3 * ((i * sqrt(5)) % 1)), w = 1 + (i * sqrt(11)) % 1
    derive a = factor(k), b = factor(g % 3), y = x + (k + 1) / 2 + 3 * sin(g * g) + cos(5 * g) * x +
        sin(3 * h) + qnorm((i * i * sqrt(13) / 7) % 1)
    m = y ~ x + a * b + (x | g) + (1 | h)
    small = y ~ x + (1 | g)";

/// Of two optimisers, and of lmerTest's numerical derivatives.
const OPTIMISED: f64 = 2e-5;

#[track_caller]
fn assert_gives(desk: &mut Desk, script: &str, expected: &[f64]) {
    assert_close(&desk.numbers(script), expected, OPTIMISED, script);
}

#[test]
fn estimates_are_those_of_lmer() {
    // coef(summary(m)), VarCorr(m), AIC(m) and ranef(m), for m = lmer(…) with the same formula.
    let desk = &mut Desk::after(DATA);
    let estimates = [-0.44945613, 0.99353315, 0.28908627];
    assert_gives(desk, "m.coef.estimate[[1, 2, 3]]", &estimates);
    assert_gives(
        desk,
        "m.coef.se[[1, 2, 5]]",
        &[0.82691448, 0.19582615, 1.190427],
    );
    assert_gives(
        desk,
        "m.coef.df[[1, 3, 5]]",
        &[15.692536, 109.63909, 13.960021],
    );
    assert_gives(
        desk,
        "m.variances.sd",
        &[1.7919344, 0.71415051, 0.4463956, 0.9763858],
    );
    assert_eq!(
        desk.strings("m.variances.group"),
        ["g", "g", "h", "Residual"]
    );
    assert_gives(desk, "m.correlations.correlation", &[0.16744692]);
    assert_gives(
        desk,
        "[m.loglik, m.aic, m.bic]",
        &[-252.07858, 534.15716, 579.31668],
    );
    assert_gives(
        desk,
        "m.random.estimate[[1, 17, 33]]",
        &[0.56620264, 1.1839971, 0.138512],
    );
    assert_gives(
        desk,
        "m.random.se[[1, 17, 33]]",
        &[0.47292525, 0.20053047, 0.24944838],
    );
    assert_gives(desk, "small.icc", &[0.784771]);
    assert_fits_screen(&desk.text("summary m"));

    desk.text("u = mixed y ~ x + (x || g), weights=w, reml=false");
    assert_gives(desk, "u.coef.se", &[0.55129968, 0.18309549]);
    assert_gives(desk, "u.coef.df", &[16.381079, 17.227536]);
    assert_gives(desk, "[u.loglik, mixed(u).loglik]", &[-272.38791; 2]);
}

#[test]
fn tests_of_terms_are_those_of_lmertest() {
    // anova(m, type=…), and contest(m, L).
    let desk = &mut Desk::after(DATA);
    assert_gives(
        desk,
        "anova(m, type=1).f",
        &[28.256295, 9.1219506, 3.0925337, 0.45334202],
    );
    let df = [15.356503, 116.20497, 13.008545, 111.8206];
    assert_gives(desk, "anova(m, type=1).df_resid", &df);
    assert_gives(
        desk,
        "anova(m).f",
        &[25.740879, 13.502408, 3.0925337, 0.45334202],
    );
    assert_gives(
        desk,
        "anova(m).df_resid",
        &[15.284846, 109.95381, 13.008545, 111.80027],
    );
    assert_gives(
        desk,
        "anova(m, type=3).f",
        &[25.740879, 13.405066, 3.0684, 0.45334202],
    );
    assert_gives(desk, "test(m, x == 0, b[1] == 0).p * 1000", &[0.6007299]);
}

#[test]
fn means_and_contrasts_are_those_of_emmeans_in_a_loaded_model_too() {
    // emmeans(m, "b", lmer.df="satterthwaite"), and its pairs().
    let desk = &mut Desk::after(DATA);
    desk.text("save m, \"m.rgsm\"; loaded = load \"m.rgsm\"");
    for model in ["m", "loaded"] {
        desk.text(&format!(
            "e = means({model}, by=b, balance=true); c = contrasts({model}, by=b, balance=true)
             p = predict({model}, table(x=[0, 4], a=\"0\", b=\"1\"))"
        ));
        assert_gives(desk, "e.estimate", &[1.926582, 2.2440625, 4.6603964]);
        assert_gives(
            desk,
            "e.estimate - e.lower",
            &[1.8871007, 2.0254437, 2.0429487],
        );
        assert_gives(desk, "c.p", &[0.9596683, 0.087039814, 0.15843549]);
        assert_gives(desk, "c.lower", &[-2.7577696, -0.36488639, -0.81583608]);
        assert_gives(desk, "p.conf_lower", &[-2.2690606, 1.1335529]);
    }
    desk.agree(
        "predict(loaded, head(5)).pred_upper",
        "predict(m, head(5)).pred_upper",
        1e-12,
    );
    assert_eq!(desk.text("plot loaded"), desk.text("plot m"));
}

#[test]
fn a_seen_groups_errors_are_those_of_the_mixed_model_equations() {
    // The diagonal of σ² C (CᵀWC + D)⁻¹ Cᵀ, for lmer's C = [X, ZΛ] and D = diag(0, …, 1, …).
    let desk = &mut Desk::after(DATA);
    let one_term = "predict(mixed(y ~ x + b + (x | g), weights=w)).se[[1, 3, 77]]";
    assert_gives(desk, one_term, &[0.43927775, 0.46868025, 0.42573285]);
    let crossed = desk.numbers("predict(m).se[[1, 3, 77]]");
    assert_close(
        &crossed,
        &[0.45676077, 0.51522674, 0.42028641],
        0.03,
        "crossed",
    );
}

#[test]
fn nested_models_are_tested_by_maximum_likelihood() {
    // anova(small, m, lm(y ~ x))
    let desk = &mut Desk::after(DATA);
    let report = desk.words("t = anova m, y ~ x, small; t");
    assert_mentions(&report, &["again by maximum likelihood", "boundary"]);
    assert_gives(desk, "t.chi2[[2, 3]]", &[163.54151, 67.46414]);
    assert_gives(desk, "t.aic", &[741.46833, 579.92682, 534.46268]);
    assert_gives(desk, "t.df[[2, 3]]", &[1.0, 11.0]);
    for other in ["y ~ x + a + (1 | h)", "y ~ a + (x | g)"] {
        assert_mentions(
            &desk.refusal(&format!("anova small, {other}")),
            &["not nested"],
        );
    }
}

#[test]
fn restricted_likelihoods_of_different_fixed_terms_are_not_compared() {
    let desk = &mut Desk::after(DATA);
    let left_out = ["AIC and BIC are left out"];
    assert_mentions(&desk.words("compare small, m"), &left_out);
    assert_omits(&desk.words("compare small, m"), &["534.2"]);
    assert_mentions(
        &desk.words("compare small, mixed(small, reml=false)"),
        &left_out,
    );
    assert_mentions(
        &desk.words("compare mixed(small, reml=false), y ~ x"),
        &left_out,
    );
    assert_omits(&desk.words("compare small, y ~ x + (x | g)"), &left_out);
    let by_ml = desk.words("compare mixed(small, reml=false), mixed(m, reml=false)");
    assert_mentions(&by_ml, &["579.9", "534.5"]);
}

#[test]
fn a_variance_of_zero_is_named_with_a_statement_that_fits_as_well() {
    // lmer(y ~ x + (1 | g/a))
    let desk = &mut Desk::after(DATA);
    let notes = desk.strings("z = y ~ x + (1 | g / a); z.notes");
    assert_gives(desk, "z.variances.sd", &[2.5928396, 0.0, 1.3578587]);
    let statement = notes.last().unwrap().strip_prefix("Try: ").unwrap();
    assert_mentions(&notes.concat(), &["g:a", "zero", "boundary"]);
    assert_gives(
        desk,
        &format!("s = {statement}; [s.loglik, z.loglik]"),
        &[-286.84434; 2],
    );
}

#[test]
fn what_cannot_be_fitted_says_why() {
    let desk = &mut Desk::after(DATA);
    for (statement, reason) in [
        ("y ~ x + (1 | i)", "only one row"),
        (
            "mixed y ~ x + (1 | g), data=filter(g == 1)",
            "only one level",
        ),
        (
            "y ~ x + (x | floor((i + 1) / 2))",
            "150 effects for 150 observations",
        ),
        ("y ~ C(g) + (1 | g)", "do not determine"),
        ("y ~ x + (I(x + 1e9) | g)", "too far from zero"),
        ("mixed y ~ x", "needs a random term"),
        ("mixed small, se=hc3", "no se=hc3"),
        ("update small, cluster=h", "(1 | h)"),
        ("update small, variance=~x", "variance="),
    ] {
        assert_mentions(&desk.refusal(statement), &[reason]);
    }
}

#[test]
fn folds_keep_the_outermost_groups_whole() {
    let desk = &mut Desk::after(DATA);
    desk.agree("cv(small, folds=loo).mse", "cv(small, folds=g).mse", 1e-12);
    for (terms, kept) in [
        ("(1 | g) + (1 | b)", "b"),
        ("(1 | h) + (1 | g)", "g"),
        ("(1 | g:a)", "g:a"),
    ] {
        let report = desk.words(&format!("cv y ~ x + {terms}, folds=3"));
        assert_mentions(&report, &[&format!("whole clusters of {kept} ")]);
    }
}

#[test]
fn a_group_that_is_drawn_twice_counts_as_two() {
    let desk = &mut Desk::after(DATA);
    desk.text("derive class = 10 * g + (h > 2); nested = y ~ x + (1 | class) + (1 | g)");
    // Here each copy's classes are new ones, since it gets a new g.
    let relabelled = "mixed(y ~ x + (1 | g / class)).coef.estimate, cluster=g";
    let draws = |of: &str| format!("seed 1; bootstrap({of}, draws=8).se");
    desk.agree(&draws("nested"), &draws(relabelled), 1e-6);
    desk.agree(&draws("nested.coef.estimate"), &draws(relabelled), 1e-6);
    assert_mentions(
        &desk.words("bootstrap m, draws=3"),
        &["clusters of g", "are crossed"],
    );
}

/// Eight groups of unequal size, of which half are treated to no effect.
const NULL: &str = "use table(i=seq(1, 48))
    derive g = floor(8 * ((i - 1) / 48)^1.4), x = normal()
    derive t = g % 2";

#[test]
fn with_few_groups_tests_and_intervals_hold_their_level() {
    const RUNS: usize = 300;
    let desk = &mut Desk::after(NULL);
    let (mut rejections, mut misses) = (0, 0);
    for seed in 0..RUNS {
        let [p, lower, upper, new] = desk.array(&format!(
            "seed {seed}; u = normal(9); derive y = x + u[g + 1] + normal()
             m = y ~ t + x + (1 | g); p = predict(m, table(t=0, x=0, g=99))
             [m.coef.p[2], p.pred_lower[1], p.pred_upper[1], u[9] + normal(1)[1]]"
        ));
        rejections += usize::from(p < 0.05);
        misses += usize::from(new < lower || new > upper);
    }
    // Of 300 tests at 5%, 99% of simulations reject between 6 and 25.
    assert!((6..=25).contains(&rejections), "{rejections}");
    assert!(misses <= 25, "{misses}");
}

#[test]
fn check_passes_a_true_model_and_names_each_fault() {
    let desk = &mut Desk::after(
        "seed 3; use table(i=seq(0, 319)); u = normal(40); v = normal(40)
         derive g = floor(i / 8) + 1, t = i % 8, x = uniform(max=4), e = normal()
         derive wander = cumsum(e), by=g",
    );
    for (response, order, fault) in [
        ("x + u[g] + e", "", None),
        ("x + u[g] + e", ", order=t", None),
        ("x^2 + u[g] + e", "", Some("linearity")),
        ("x + u[g] + v[g] * x + e", "", Some("independence")),
        ("x + u[g] + wander", ", order=t", Some("independence")),
        ("x + u[g] + e * (1 + x)", "", Some("variance")),
        ("x + u[g] + e + 9 * (i == 5)", "", Some("influence")),
        ("x + exp(2 * u[g]) + e", "", Some("effects")),
    ] {
        desk.text(&format!(
            "derive y = {response}; m = y ~ x + (1 | g); c = check(m{order})"
        ));
        let names = desk.strings("c.tests.name");
        let Some(fault) = fault else {
            assert_eq!(desk.number("c.ok"), 1.0, "{response}");
            continue;
        };
        let row = names.iter().position(|name| name == fault).unwrap();
        assert_eq!(desk.numbers("c.tests.ok")[row], 0.0, "{response}");
        let advice = desk.strings("c.next").swap_remove(row);
        desk.text(&advice.replace("bootstrap m", "bootstrap m, draws=2"));
    }
}
