//! Digits that survive a scan in parts.

use super::Trio;
use crate::peers::Case;
use crate::support::{Tolerance, assert_close, assert_mentions, read_project_file};

/// A single row, fewer rows than most problems have columns, and more.
const PART_SIZES: [usize; 3] = [1, 4, 15];

impl Trio {
    /// In parts of `size` rows, and a last of the rest.
    pub fn in_parts_of(size: usize, script: &str) -> Self {
        let mut trio = Self::of(script);
        let folder = trio.loaded.path("even");
        std::fs::create_dir(&folder).unwrap();
        for start in (0..trio.loaded.number("nrow()") as usize).step_by(size) {
            let kept = format!("filter(row() > {start} and row() <= {})", start + size);
            let save = format!("save {kept}, \"even/{start:05}.parquet\"");
            trio.loaded.text(&save);
        }
        trio.loaded.text("load \"even\"");
        let scan = format!("scan '{}'", folder.display());
        trio.scanned.text(&scan);
        trio.clustered.text(&format!("{scan}, spark=\"loopback\""));
        trio
    }
}

#[test]
fn every_nist_problem_keeps_thirteen_digits_in_parts_of_any_size() {
    for case in Case::all_in(&read_project_file("tests/peers/from_nist.tsv")) {
        let (data, fit) = case.script.split_once("; ").unwrap();
        for size in PART_SIZES {
            let mut trio = Trio::in_parts_of(size, data);
            let what = format!("{fit}, in parts of {size}");
            let scanned = trio.scanned.numbers(fit);
            assert_close(&scanned, &case.expected, case.tolerance, &what);
            assert_close(&trio.clustered.numbers(fit), &scanned, 0.0, &what);
        }
    }
}

#[test]
fn every_rung_of_the_ladder_gives_the_loaded_fit() {
    let mut trio = Trio::in_parts_of(
        1499,
        "use table(i = seq(1, 6000))
         derive a = sin(i), b = sin(0.37 * i), y = sin(2 * i) + i / 6000",
    );
    for (term, tolerance) in [
        ("b", 1e-10),
        ("I(a + 1e-4 * b)", 1e-8),
        ("I(a + 1e-8 * b)", 1e-10),
        ("b + I(a + b + 7)", 1e-10),
        ("I(y + 1e-6 * sin(5 * i))", 1e-5),
    ] {
        trio.run(&format!("m = y ~ a + {term}"));
        trio.agree_within("[m.coef.estimate, m.coef.se, m.rse]", tolerance);
        trio.show_alike("m.notes");
    }
}

#[test]
fn means_that_are_far_from_zero_or_from_each_other_cost_no_digits() {
    let script = "use table(i = seq(1, 60))
        derive far = 1e9 + i % 7 + i / 8, steps = 1e6 * floor((i - 1) / 15) + sin(i)
        derive y = 1e11 + i / 4 + (i^2 % 5)";
    for size in PART_SIZES {
        let mut trio = Trio::in_parts_of(size, script);
        for formula in ["y ~ far", "y ~ steps + far", "y ~ poly(steps, 2)"] {
            trio.run(&format!("m = {formula}"));
            trio.agree_within("[m.coef.estimate, m.coef.se, m.r2, m.f]", 1e-9);
        }
        trio.agree_within("summarize(s = sd(y), by = i % 2).s", 1e-9);
        trio.agree_within("[describe().sd, cov(far, y).y]", 1e-9);
    }
}

/// Sorted by `x`. Most parts lack most levels, and some have no `gappy` or no `word` at all.
const SORTED: &str = "use table(i = seq(1, 90))
    derive x = i^1.5 / 10, z = sin(i), y = cos(i / 9) + (i^2 % 11) / 7, w = 1 + i % 4, f = i % 3
    derive g = ifelse(i <= 20, \"west\", ifelse(i <= 70, \"east\", \"north\")), odd = i % 2 == 1
    derive gappy = ifelse(i > 14 and i <= 45, NA, cos(3 * i)), firm = floor(i / 8), year = i % 6
    derive word = ifelse(i <= 16, NA, ifelse(i % 5 == 0, \"b\", \"a\")), twice = 2 * z";

const FIGURES: &str = "[m.coef.estimate, m.coef.se, m.n, m.dropped, m.r2, m.f, m.loglik]";
const ILL_CONDITIONED: Tolerance = Tolerance::relative(1e-7).with_floor(1e-10);

#[test]
fn terms_are_those_of_the_whole_whatever_a_part_lacks() {
    for size in [1, 7] {
        let mut trio = Trio::in_parts_of(size, SORTED);
        for formula in [
            "y ~ bs(x, df=6) + ns(z, df=3)",
            "y ~ poly(x, 6) + scale(gappy)",
            "y ~ poly(x, z, degree=2) + ns(gappy, df=2)",
            "y ~ cut(x, 3) * z + cut(gappy, quantile(gappy, [0, 0.5, 1]))",
            "y ~ g * word + g:z + odd",
            "y ~ g * C(firm)",
            "y ~ 0 + g:odd + g:scale(x)",
            "y ~ z + twice + I(z + x) + x + I(0 * x + 3)",
            "y ~ z + offset(gappy) + offset(log(x))",
            "y ~ I(gappy - mean(gappy)) + I(word == \"a\") + I(x > median(x))",
        ] {
            trio.run(&format!("m = {formula}"));
            trio.agree_within(FIGURES, ILL_CONDITIONED);
            trio.show_alike("m.notes; m.coef.term");
        }
    }
}

#[test]
fn errors_are_those_of_the_whole_whatever_a_part_lacks() {
    let mut trio = Trio::in_parts_of(7, SORTED);
    for terms in [
        "g * z + twice + offset(gappy)",
        "bs(x, df=4) + word + I(i == 50)",
        "0 + C(firm) + scale(z)",
    ] {
        for options in [
            "se=hc0, weights=w",
            "se=hc1, freq=f",
            "se=hc2, freq=f, weights=w",
            "se=hc3",
            "cluster=firm, freq=f",
            "cluster=[firm, year], weights=w",
            "cluster=[word, year]",
        ] {
            trio.run(&format!("m = ols y ~ {terms}, {options}"));
            trio.agree_within(FIGURES, ILL_CONDITIONED);
            trio.show_alike("m.notes");
        }
    }
}

#[test]
fn observations_are_counted_past_two_to_the_thirty_second() {
    let mut trio = Trio::in_parts_of(7, &format!("{SORTED}\nderive many = 1e9 * f"));
    for options in ["", ", se=hc1", ", cluster=firm"] {
        trio.run(&format!(
            "m = ols y ~ poly(x, 2) + ns(z, df=3) + lump(g, 1), freq=many{options}"
        ));
        assert_eq!(trio.scanned.number("m.n"), 9e10);
        trio.agree_within(FIGURES, ILL_CONDITIONED);
        assert_mentions(&trio.scanned.text("m"), &["n is 90000000000"]);
    }
}
