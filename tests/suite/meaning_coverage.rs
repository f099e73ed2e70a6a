//! The intervals of `effects`, `means` and `estimate` cover, and `contrasts` holds its error rate.

use crate::support::Desk;

const RUNS: usize = 600;
/// Three standard errors of a share near 5%, in so many runs.
const SLACK: f64 = 0.027;

/// The share of samples in which `event` is true, for each event.
fn shares(sample: &str, events: &str) -> Vec<f64> {
    let mut desk = Desk::after(&format!(
        "function covers(t, truth) {{ t.lower[1] < truth and truth < t.upper[1] }}
         runs = repeat {RUNS} {{ {sample}; events = [{events}]; table(which=seq(1, length(events)), event=events) }}"
    ));
    desk.numbers("summarize(share=mean(event), by=which, data=runs).share")
}

#[track_caller]
fn assert_near(shares: &[f64], wanted: f64) {
    let is_near = |share: &f64| (share - wanted).abs() < SLACK;
    assert!(shares.iter().all(is_near), "{shares:?}");
}

#[test]
fn least_squares_intervals_cover() {
    let sample = "use table(x=uniform(80, 0, 3), g=seq(1, 80) % 2)
        derive y = 4 * x - x^2 + g * x + normal()
        m = y ~ x + I(x^2) + g:x";
    let events = "covers(effects(m, x), mean(4 - 2 * x + g)),
        covers(means(m, by=g), mean(4 * x - x^2)),
        covers(estimate(m, -x / (2 * I(x^2))), 2)";
    assert_near(&shares(sample, events), 0.95);
}

#[test]
fn logit_intervals_cover() {
    let sample = "use table(x=normal(300), g=seq(1, 300) % 2)
        derive p0 = 1 / (1 + exp(-x)), p1 = 1 / (1 + exp(-x - 1))
        derive p = ifelse(g == 1, p1, p0), y = uniform() < p
        m = logit y ~ x + g";
    let events = "covers(effects(m, x), mean(p * (1 - p))),
        covers(effects(m, g), mean(p1 - p0)),
        covers(means(m, by=g), mean(p0))";
    assert_near(&shares(sample, events), 0.95);
}

#[test]
fn robust_and_clustered_intervals_cover() {
    let sample = "use table(id=ceil(seq(1, 400) / 4))
        derive x = uniform(100, -2, 2)[id] + normal(sd=0.3), shock = normal(100)[id]
        derive y = x + x^2 + normal(sd=0.2 + abs(x)), z = x + x^2 + shock + normal()";
    let events = "covers(effects(ols(y ~ poly(x, 2), se=hc3)), mean(1 + 2 * x)),
        covers(effects(ols(z ~ poly(x, 2), cluster=id)), mean(1 + 2 * x))";
    assert_near(&shares(sample, events), 0.95);
}

#[test]
fn adjusted_contrasts_hold_the_family_error_rate() {
    let sample = "use table(g=floor(sqrt(seq(1, 48))), x=normal(48))
        derive y = x + normal()
        m = y ~ C(g) + x
        t = contrasts m, by=g";
    let events = "min(t.p) < 0.05, max(t.lower * t.upper) > 0,
        min(contrasts(m, by=g, adjust=holm).p) < 0.05,
        min(contrasts(m, by=g, adjust=none).p) < 0.05";
    let [tukey, by_intervals, holm, unadjusted] = shares(sample, events)[..] else {
        panic!("there are four events");
    };
    assert_near(&[tukey], 0.05);
    assert_eq!(tukey, by_intervals);
    assert!(holm <= tukey && unadjusted > 0.25, "{holm} {unadjusted}");
}
