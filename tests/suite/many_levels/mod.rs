//! A factor whose levels are eliminated gives all that its columns give when they are written out.

mod crowded;
mod estimators;
mod files;
mod least_squares;
mod means;
mod robust;

use crate::support::{Desk, Tolerance, assert_close};

/// Two routes to the same fit round differently, and some estimates are near zero.
const SAME_FIT: Tolerance = Tolerance::relative(1e-8).with_floor(1e-10);
const LEVELS: usize = 120;

/// The factor `g`, and `same` that is constant within its levels. Level 0 has one row.
fn table() -> Desk {
    Desk::after(&format!(
        "seed 4
         use table(a=normal(900), b=normal(900), w=1 + uniform(900))
         derive k = ifelse(row() == 900, 0, 1 + row() % {}), g = factor(k), same = cos(k)
         derive h = cut(uniform(), 9), y = a + sin(k) + normal(), c = 1 + round(exp(y / 3))
         derive year = 2000 + round(3 * b), unit = row() % 31, z = a + b",
        LEVELS - 1
    ))
}

/// The indicators of these levels, each as a term.
fn written_out(levels: std::ops::Range<usize>) -> String {
    let indicator = |level: usize| format!("number(k == {level})");
    Vec::from_iter(levels.map(indicator)).join(" + ")
}

fn has_eliminated_levels(desk: &mut Desk) -> bool {
    let model = desk.model("m");
    model
        .details
        .inference()
        .unwrap()
        .bread()
        .has_eliminated_levels()
}

/// Compares these figures of the model `m`, with `g` in the call and with its indicators.
#[track_caller]
fn assert_same(desk: &mut Desk, call: &str, figures: &[&str], tolerance: Tolerance) {
    let first_level = usize::from(!call.contains("0 + "));
    let mut answers = Vec::new();
    for factor in ["g".into(), written_out(first_level..LEVELS)] {
        desk.text(&format!("m = {}", call.replace("{g}", &factor)));
        assert_eq!(has_eliminated_levels(desk), factor == "g", "{call}");
        answers.push(Vec::from_iter(figures.iter().map(|it| desk.numbers(it))));
    }
    for ((got, expected), figure) in answers[0].iter().zip(&answers[1]).zip(figures) {
        assert_close(got, expected, tolerance, &format!("{call}: {figure}"));
    }
}

const OF_ANY_MODEL: [&str; 4] = [
    "m.coef.estimate",
    "m.coef.se",
    "predict(m).conf_lower",
    "test(m, a == 1).p",
];
