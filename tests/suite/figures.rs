//! Every kind of figure, in the terminal and as an image.

use crate::support::{Desk, assert_mentions, assert_omits};
use rgs::model::Value;
use rgs::render::figure::{png, svg};
use rgs::render::terminal::Screen;
use rgs::report::Report;
use rgs::report::figure::Figure;
use unicode_width::UnicodeWidthStr;

/// Any fewer leave no room for marks beside a title and an axis.
const FEWEST_LINES: usize = 5;

/// A drawing of every one of 50,000 points would be larger.
const MOST_SVG_BYTES: usize = 1 << 20;

/// Text and marks take more than this, however well they compress.
const FEWEST_PNG_BYTES: usize = 10_000;

const FIGURES: &[&str] = &[
    "plot mpg ~ weight + C(origin) + day, by=old",
    "plot mpg ~ weight, curve=46 - x / 130, xlim=[2000, 3000], title=\"漢字 & more\"",
    "plot mpg ~ day, horsepower ~ day, kind=line, overlay=true",
    "plot mpg",
    "plot mpg, by=old, overlay=true",
    "plot mpg, by=origin, kind=density",
    "plot mpg, by=origin, kind=box",
    "plot old, by=origin",
    "plot corr()",
    "pairs mpg, weight, year",
    "plot m",
    "plot m, svr(m), kind=fit, test=head(9)",
    "plot m, knn(m), kind=fit, x=year, overlay=true",
    "plot m, kind=surface",
    "plot m, huber(m), kind=coef",
    "plot lasso(m, lambda=500)",
    "plot enet(m, lambda=500), kind=penalty",
    "plot tree(m)",
    "plot pca()",
    "plot select(mpg ~ .), kind=steps",
    "plot tune(mpg ~ poly(weight, d), d=seq(1, 5)), y=coef_range",
    "plot y ~ x, data=table(x=normal(5e4), y=normal(5e4))",
];

fn assert_fits_every_window(report: &Report, statement: &str) {
    for (width, height) in [(20, 10), (50, 24), (80, 24), (200, 60)] {
        let screen = Screen {
            width,
            height,
            ..Screen::default()
        };
        let text = screen.render(report);
        let is_drawn = text.lines().count() >= FEWEST_LINES;
        let fits = text.lines().all(|line| line.width() <= width);
        assert!(is_drawn && fits, "{statement} at {width}:\n{text}");
    }
}

fn assert_draws_as_an_image(figure: &Figure, statement: &str) {
    let drawing = svg::render(figure);
    assert!(!drawing.contains("NaN"), "{statement}");
    assert!(!drawing.contains("inf"), "{statement}");
    assert!(drawing.len() < MOST_SVG_BYTES, "{statement}");
    let image = png::render(figure).unwrap().bytes;
    assert!(image.starts_with(b"\x89PNG"), "{statement}");
    assert!(image.len() > FEWEST_PNG_BYTES, "{statement}");
}

#[test]
fn every_figure_fits_its_window_and_draws_as_an_image() {
    let mut desk = Desk::after(
        r#"load auto
           derive old = year < 76, day = date("2020-01-01") + row()
           m = mpg ~ weight + year"#,
    );
    for statement in FIGURES {
        let Value::Shown(shown) = desk.value(statement) else {
            panic!("{statement}")
        };
        assert_fits_every_window(&shown.report, statement);
        assert_draws_as_an_image(shown.report.figure().unwrap(), statement);
    }
}

#[test]
fn the_predictors_that_are_held_keep_their_dependences() {
    let mut desk = Desk::after(
        "load credit
         derive total = Income + Age, bent = log(Income) + Age, asian = Ethnicity != \"Caucasian\"",
    );
    for (kept, aliased) in [
        ("Income + Age", "total"),
        ("log(Income) + Age", "bent"),
        ("Ethnicity", "asian"),
    ] {
        desk.text(&format!(
            "plain = Balance ~ Rating + Cards + {kept}; m = update(plain, ~ . + {aliased})
             save m, \"m.rgsm\"; loaded = load \"m.rgsm\"
             plot m, kind=fit, x=Rating; plot m, kind=surface"
        ));
        let best = |model: &str| format!("allocate({model}, budget=400, over=[Rating, Cards]).fit");
        desk.agree(&best("m"), &best("plain"), 1e-6);
        desk.agree(&best("loaded"), &best("m"), 0.0);
    }
    let split = desk.words(
        "allocate Balance ~ Rating + Cards + Income + Age + total, budget=400, \
         over=[Rating, Cards], at=table(Income=50, Age=40)",
    );
    assert_mentions(&split, &["total = 90"]);
}

#[test]
fn the_intervals_of_a_selected_model_come_with_their_caveat() {
    let mut desk = Desk::after("load credit; m = Balance ~ Income + Rating + Age");
    assert_mentions(&desk.words("plot select(m), kind=coef"), &["too narrow"]);
    assert_omits(&desk.words("plot m, kind=coef"), &["too narrow"]);
}
