//! `cluster=[a, b]`.

use crate::support::{Desk, assert_close, assert_mentions, assert_omits};

/// The peers' values are given to ten digits.
const PEER: f64 = 1e-7;

fn auto() -> Desk {
    Desk::after("load auto; m = ols mpg ~ weight + horsepower, cluster=[year, cylinders]")
}

// feols(…, cluster=~year + cylinders), and fepois with ssc(K.adj=FALSE)
#[test]
fn errors_are_those_of_fixest() {
    let mut desk = auto();
    for (script, expected) in [
        (
            "m.coef.se",
            &[2.695197392, 0.001098596534, 0.02882439608][..],
        ),
        ("m.coef.p[3]", &[0.1761268577]),
        (
            "poisson(horsepower ~ weight, cluster=[year, cylinders]).coef.se[1]",
            &[0.01685860721],
        ),
    ] {
        assert_close(&desk.numbers(script), expected, PEER, script);
    }
    let summary = desk.words("m");
    assert_mentions(&summary, &["by year and by cylinders: 13 and 5 clusters"]);
    assert_omits(&summary, &["eigenvalues"]);
}

#[test]
fn an_indefinite_covariance_is_clipped_as_fixest_does_and_says_so() {
    let mut desk = auto();
    desk.text("c = update m, ~ acceleration + C(origin)");
    let expected = [5.472195432, 0.2773366471, 1.967136881, 1.817704674];
    assert_close(&desk.numbers("c.coef.se"), &expected, PEER, "clipped");
    assert_mentions(&desk.words("c"), &["negative eigenvalues"]);
}

#[test]
fn a_variance_that_is_clipped_away_is_missing() {
    let summary = Desk::after("").words(
        "use table(a=[1, 1, 2, 2], b=[1, 2, 1, 2], y=[1, 3, 3, 1])
         m = ols y ~ 1, cluster=[a, b]; assert is_na(m.coef.se[1]); m",
    );
    assert_mentions(&summary, &["would be negative"]);
}

#[test]
fn a_way_that_lies_within_the_other_adds_nothing() {
    let mut desk = auto();
    for command in ["ols", "quantreg"] {
        desk.agree(
            &format!("{command}(m, cluster=[row(), year]).coef.se"),
            &format!("{command}(m, cluster=year).coef.se"),
            PEER,
        );
    }
}

#[test]
fn folds_keep_the_first_whole_and_the_bootstrap_asks_for_one() {
    let mut desk = auto();
    desk.agree("cv(m).mse", "cv(update(m, cluster=year)).mse", PEER);
    assert_mentions(
        &desk.words("cv m"),
        &["clusters of year", "divide the clusters of cylinders"],
    );
    assert_mentions(
        &desk.refusal("bootstrap m"),
        &["cluster=year or cluster=cylinders"],
    );
    assert_mentions(
        &desk.words("bootstrap m, cluster=year, draws=20"),
        &["13 clusters"],
    );
    assert_mentions(
        &desk.refusal("ols m, cluster=[year, origin, name]"),
        &["one variable or two"],
    );
}
