//! Values from R, statsmodels, scikit-learn and NIST. Each file in `tests/peers` names its origin.

use crate::support::{Desk, project};

fn check(file: &str) {
    let text = std::fs::read_to_string(project(&format!("tests/peers/{file}"))).unwrap();
    let cases: Vec<Vec<&str>> = text
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(|line| line.split('\t').collect())
        .collect();
    assert!(cases.len() > 10);
    let fault = |case: &Vec<&str>| {
        let (got, tolerance) = (
            Desk::after("").numbers(case[0]),
            case[1].parse::<f64>().unwrap(),
        );
        let expected: Vec<Option<f64>> = serde_json::from_str(case[2]).unwrap();
        let agrees = |(got, expected): (&f64, &Option<f64>)| {
            expected.map_or(got.is_nan(), |expected| {
                (got - expected).abs() <= tolerance * expected.abs()
            })
        };
        (got.len() != expected.len() || !got.iter().zip(&expected).all(agrees))
            .then(|| format!("{}\n  got {got:?}\n  not {}", case[0], case[2]))
    };
    let faults: Vec<String> = cases.iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn agrees_with_r() {
    check("from_r.tsv");
}

#[test]
fn agrees_with_statsmodels_and_scikit_learn() {
    check("from_python.tsv");
}

#[test]
fn gives_thirteen_digits_on_every_nist_problem() {
    check("from_nist.tsv");
}
