//! `select` and `polyorder` where the loss is a deviance.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions};

/// R's figures are given to eight digits or more.
const PEER: f64 = 1e-6;

/// R: `step(glm(…))$anova`, and MASS's `stepAIC(glm.nb(…))` with 2 added for θ, as `AIC` does.
#[test]
fn backward_selection_takes_the_steps_of_rs_step() {
    for (call, dropped, aics) in [
        (
            "load credit; m = logit Student ~ Income + Rating + Age + Balance + Cards + Education + Married",
            &["Married", "Education", "Cards", "Age"][..],
            &[
                34.80914115,
                32.80914623,
                30.94575409,
                30.80707483,
                30.69195813,
            ][..],
        ),
        (
            "load auto; m = glm mpg ~ weight + year + horsepower + acceleration + cylinders, family=gamma",
            &["acceleration"],
            &[1898.023142, 1896.050472],
        ),
        (
            "load hitters; m = glm HmRun ~ Years + Hits + Walks + Errors + League + Division, family=negbin",
            &["Division"],
            &[2056.838552, 2055.065517],
        ),
    ] {
        let mut desk = Desk::after(&format!("{call}; s = select m, method=backward, by=aic"));
        assert_eq!(desk.strings("s.steps.term[s.steps.step > 0]"), dropped);
        assert_close(&desk.numbers("s.steps.score"), aics, PEER, call);
        desk.agree(
            "max(s.steps.deviance[s.steps.step == max(s.steps.step)])",
            "s.deviance",
            1e-9,
        );
        assert_fits_screen(&desk.text("s"));
    }
}

#[test]
fn p_values_are_those_of_anova() {
    let mut desk = Desk::after("load hitters");
    for options in [
        "family=poisson",
        "family=poisson, se=quasi",
        "family=negbin",
        "link=log",
    ] {
        desk.text(&format!(
            "s = select Errors ~ Runs, {options}, by=p, size=1
             a = anova glm(Errors ~ 1, {options}), glm(Errors ~ Runs, {options})"
        ));
        desk.agree("s.steps.score[2]", "a.p[2]", PEER);
    }
}

#[test]
fn a_step_scores_as_cv_scores_its_model() {
    let mut desk = Desk::after("load credit");
    for (model, loss) in [
        (
            "glm(Cards ~ Age + offset(log(Education)), family=poisson, weights=Rating)",
            "deviance",
        ),
        (
            "glm(Cards ~ Age, family=negbin, freq=1 + Education % 2)",
            "deviance",
        ),
        ("logit(Student ~ Balance)", "log_loss * 2"),
    ] {
        let step = format!("select({model}, folds=3).steps.score[2]");
        desk.agree(&step, &format!("cv({model}, folds=3).{loss}"), 1e-9);
    }
}

#[test]
fn best_subsets_are_the_best_of_all() {
    const TERMS: [&str; 5] = ["Income", "Rating", "Age", "Balance", "Ethnicity"];
    let mut desk = Desk::after("load credit");
    let mut least = [f64::MAX; TERMS.len()];
    for mask in 1..1usize << TERMS.len() {
        let is_in = |index: &usize| mask >> index & 1 == 1;
        let terms: Vec<&str> = (0..TERMS.len())
            .filter(is_in)
            .map(|index| TERMS[index])
            .collect();
        let deviance = desk.number(&format!("logit(Student ~ {}).deviance", terms.join(" + ")));
        least[terms.len() - 1] = least[terms.len() - 1].min(deviance);
    }
    let best = format!(
        "select(Student ~ {}, family=binomial, method=best, by=bic)",
        TERMS.join(" + ")
    );
    assert_close(
        &desk.numbers(&format!("{best}.sizes.deviance")),
        &least,
        1e-9,
        "deviances",
    );
}

#[test]
fn every_method_and_criterion_finds_a_perfect_predictor_or_says_why_not() {
    let mut desk = Desk::after(
        "use table(z=normal(40), x=seq(1, 40) + 10 * (seq(1, 40) > 20)); m = logit I(x > 20) ~ z + x",
    );
    for method in ["forward", "backward", "both", "best"] {
        for by in ["cv, folds=4", "aic", "bic"] {
            let call = format!("select(m, method={method}, by={by}).terms");
            assert_eq!(desk.strings(&call), ["x"], "{call}");
        }
    }
    assert_eq!(desk.strings("select(m, by=p).terms"), ["x"]);
    assert_eq!(desk.strings("select(m, method=corr).terms"), ["z", "x"]);
    for by in ["cp", "adj_r2"] {
        assert_mentions(
            &desk.refusal(&format!("select m, by={by}")),
            &["sums of squares", "by=aic"],
        );
    }
    let quasi = "select x ~ z, family=poisson, se=quasi, by=aic";
    assert_mentions(&desk.refusal(quasi), &["no likelihood"]);
}

/// R: the last z of `glm(I(mpg > 25) ~ poly(horsepower, degree), binomial)`.
#[test]
fn a_polynomials_order_goes_by_z_tests_or_under_separation_by_deviances() {
    let mut desk = Desk::after("load auto; p = polyorder logit(I(mpg > 25) ~ horsepower)");
    assert_close(
        &desk.numbers("p.steps.z"),
        &[-8.9255778, 1.7007554],
        PEER,
        "z",
    );
    assert_eq!(desk.number("p.degree"), 1.0);
    desk.text("use table(x=seq(1, 40)); derive y = abs(x - 25) < 12");
    desk.text("p = polyorder y ~ x, family=binomial, method=backward, max=4");
    assert_eq!(desk.number("p.degree"), 2.0);
    assert_mentions(&desk.words("p"), &["likelihood-ratio test"]);
    assert_mentions(
        &desk.refusal("polyorder y ~ x, family=binomial, method=backward, max=2, se=hc3"),
        &["no test", "separation"],
    );
}
