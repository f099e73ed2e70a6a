//! Generalised linear models on scanned tables.

use super::Trio;
use crate::support::{Tolerance, assert_mentions};

/// Sorted, so that no part has every level, or the means of the whole.
const HITTERS: &str = "load hitters
sort League, Years
derive w = 1 + Errors / 9, f = Assists % 3, h = Walks % 20, slugger = HmRun > 10";

const FIELDS: &str = "[m.coef.estimate, m.coef.se, m.n, m.df_resid, m.deviance, m.null_deviance, \
    m.dispersion, m.loglik, m.aic, m.bic, m.converged]";

/// Two iterations that stop a round apart may differ by this.
const CONVERGENCE: Tolerance = Tolerance::relative(1e-7).with_floor(1e-9);

#[track_caller]
fn assert_same_fit(trio: &mut Trio, call: &str) {
    trio.run(&format!("m = {call}"));
    trio.agree_within(&format!("{FIELDS} # {call}"), CONVERGENCE);
    trio.show_alike("m.notes; m.coef.term");
}

#[test]
fn every_family_and_link_gives_the_loaded_summary() {
    let mut trio = Trio::of(HITTERS);
    for (response, family, links) in [
        ("Salary", "family=gaussian", "identity log inverse"),
        ("HmRun", "family=gaussian", "log"),
        ("Salary", "family=gamma", "log identity inverse"),
        ("slugger", "family=binomial", "logit probit cloglog"),
        ("Division", "family=binomial", "logit"),
        ("HmRun", "trials=AtBat", "logit log identity"),
        ("HmRun", "family=poisson", "log identity inverse"),
        ("HmRun", "family=negbin", "log identity"),
    ] {
        for link in links.split(' ') {
            let call = format!("glm {response} ~ log(Years) + League, {family}, link={link}");
            assert_same_fit(&mut trio, &call);
            trio.show_alike("m");
        }
    }
    trio.agree_within("[m.theta, m.theta_se]", CONVERGENCE);
}

#[test]
fn offsets_weights_and_odd_designs_are_the_loaded_ones() {
    let mut trio = Trio::of(HITTERS);
    for call in [
        "poisson HmRun ~ Years + League + offset(log(AtBat)), weights=w",
        "poisson HmRun ~ Years + offset(log(AtBat)), freq=f, se=quasi",
        "poisson HmRun ~ 0 + Years + offset(log(AtBat))",
        "poisson Salary ~ poly(Years, 2), se=hc1",
        "logit slugger ~ scale(Hits) + offset(Years / 9), weights=w, freq=f",
        "logit slugger ~ 0 + League + Hits",
        "logit slugger ~ 1",
        "logit slugger ~ Hits + I(2 * Hits) + C(h)",
        "logit HmRun ~ Years, trials=AtBat, weights=w, freq=f",
        "glm Salary ~ Hits + offset(Runs), weights=w, freq=f",
        "glm Salary ~ Hits, family=gamma, weights=w, freq=f",
        "glm HmRun ~ Years + offset(log(AtBat)), family=negbin, weights=w",
        "glm I(2 + Years % 2) ~ Hits, family=negbin",
    ] {
        assert_same_fit(&mut trio, call);
    }
}

#[test]
fn robust_and_clustered_errors_are_the_loaded_ones() {
    let mut trio = Trio::of(HITTERS);
    for model in [
        "logit slugger ~ Hits + League",
        "glm Salary ~ Hits + League, family=gamma",
    ] {
        for options in [
            "se=hc0",
            "se=hc1, freq=f",
            "se=hc2, weights=w",
            "se=hc3",
            "cluster=h, weights=w, freq=f",
            "cluster=League",
            "cluster=[h, Years]",
        ] {
            assert_same_fit(&mut trio, &format!("{model}, {options}"));
        }
        trio.show_alike("m");
    }
}

/// Group b has only zeros. `tied` is told by x, except where that is 6.
const SEPARABLE: &str = "use table(i = seq(1, 60))
derive x = i % 13, z = i^2 % 7, g = ifelse(i % 5 == 0, \"b\", ifelse(i % 2 == 0, \"a\", \"c\"))
derive k = ifelse(g == \"b\", 0, i^3 % 11), y = k > 4, tied = x > 6 or (x == 6 and i % 2 == 0)";

#[test]
fn separation_is_told_as_when_loaded() {
    let mut trio = Trio::of(SEPARABLE);
    for call in [
        "logit y ~ g + x",
        "logit y ~ g * x, se=hc1",
        "logit y ~ g + x + I(2 * x), cluster=z, freq=1 + i % 2",
        "logit tied ~ x",
        "logit I(x + z > 8.5) ~ x + z",
        "logit I(x > 6) ~ x, se=hc0",
        "poisson k ~ C(g, ref=\"b\") + x",
        "glm y ~ g + x, family=binomial, link=probit",
        "glm y ~ g, family=binomial, link=log",
        "glm k ~ g + x, family=negbin",
    ] {
        assert_same_fit(&mut trio, call);
        assert_mentions(&trio.scanned.words("m"), &["Separation"]);
    }
}

#[test]
fn far_rows_that_pull_both_ways_are_not_separated() {
    let mut trio = Trio::of(
        "use table(i = seq(1, 44))
         derive far = i > 40, y = ifelse(far, i % 2 == 0, i^2 % 7 < i % 9)
         derive x = ifelse(far, ifelse(y, 90, -90), i % 9)",
    );
    for terms in ["x", "x + far"] {
        trio.run(&format!("m = logit y ~ {terms}"));
        trio.agree_within("[m.coef.estimate[2], m.deviance, m.df_resid]", CONVERGENCE);
        assert_eq!(
            trio.scanned.number("m.df_resid") + trio.scanned.number("nrow(m.coef)"),
            44.0
        );
    }
}

#[test]
fn an_edge_and_a_failure_to_converge_are_told_as_when_loaded() {
    let mut trio = Trio::of(SEPARABLE);
    for (call, note) in [
        ("glm k ~ g, family=poisson, link=identity", "On the edge"),
        ("glm k ~ g, link=log", "did not converge"),
    ] {
        trio.run(&format!("m = {call}"));
        trio.show_alike("m.notes");
        assert_mentions(&trio.scanned.words("m.notes"), &[note]);
    }
}

#[test]
fn a_large_fit_starts_from_rows_that_the_survey_gathered() {
    let mut trio = Trio::of(
        "seed 3
         use table(x = normal(70000))
         derive g = ifelse(x + normal() > 1, \"high\", \"low\"), f = 1 + (x > 0)
         derive y = uniform() < 1 / (1 + exp(3 - x))
         sort y, x",
    );
    let call = "logit y ~ x + g, freq=f";
    assert_eq!(trio.passes(&format!("m = {call}")), 6);
    assert_eq!(trio.passes("m"), 0);
    trio.run(&format!("m = {call}"));
    trio.agree_within(FIELDS, 1e-6);
}

#[test]
fn a_summary_takes_no_more_passes_than_it_needs() {
    let mut trio = Trio::of(HITTERS);
    for (call, passes) in [
        ("logit slugger ~ Hits", 0),
        ("glm Salary ~ Hits", 0),
        ("logit HmRun ~ Hits, trials=AtBat", 1),
        ("glm Salary ~ Hits, family=gamma", 1),
        ("poisson HmRun ~ Years + offset(log(AtBat))", 1),
    ] {
        trio.passes(&format!("m = {call}"));
        assert_eq!(trio.passes("m"), passes, "{call}");
        assert_eq!(trio.passes("m; m.aic; m.null_deviance"), 0, "{call}");
    }
    assert_eq!(trio.passes("n = update(m, se=hc3)"), 1);
}

#[test]
fn a_response_out_of_range_is_refused_by_its_file_and_row() {
    let mut trio = Trio::of("use table(x = seq(1, 20))\nderive y = x % 2, late = x == 13");
    for (script, cause) in [
        ("logit I(y + late) ~ x", "two values"),
        ("logit I(y - late / 2) ~ x", "two values"),
        ("poisson I(y - 2 * late) ~ x", "never negative"),
        ("poisson I(y + late / 2) ~ x", "needs counts"),
        ("glm I(y - late / 2) ~ x, family=negbin", "needs counts"),
        ("glm I(1 - late) ~ x, family=gamma", "positive"),
        ("logit I(y + late) ~ x, trials=1 + 0 * x", "more successes"),
    ] {
        assert_mentions(&trio.refusal(script), &[cause, "row 3 of", "3.parquet"]);
    }
    for script in ["logit I(x > 0) ~ y", "poisson I(0 * x) ~ y"] {
        assert_eq!(trio.refusal(script), trio.loaded.refusal(script));
    }
}

#[test]
fn what_needs_all_the_rows_at_once_offers_a_sample() {
    let mut trio = Trio::of(HITTERS);
    trio.run("m = poisson HmRun ~ Years");
    for script in [
        "m.fitted",
        "m.resid",
        "check m",
        "poisson HmRun ~ Years | League",
    ] {
        assert_mentions(&trio.refusal(script), &["scanned", "sample"]);
    }
}
