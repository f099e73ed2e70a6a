//! Values from R, statsmodels, scikit-learn and NIST. Each file in `tests/peers` names its origin.

use crate::support::{Desk, close, read_project_file};

/// Fewer than this means that a file was cut short or misread.
const FEWEST_CASES: usize = 11;

/// One line of a file.
pub struct Case<'a> {
    pub script: &'a str,
    pub tolerance: f64,
    pub expected: Vec<f64>,
}

impl<'a> Case<'a> {
    pub fn all_in(text: &'a str) -> Vec<Self> {
        let lines = text.lines().filter(|line| !line.starts_with('#'));
        let cases: Vec<Case> = lines.map(Case::parse).collect();
        assert!(cases.len() >= FEWEST_CASES);
        cases
    }

    fn parse(line: &'a str) -> Self {
        let cells: Vec<&str> = line.split('\t').collect();
        let expected: Vec<Option<f64>> = serde_json::from_str(cells[2]).unwrap();
        let expected = expected.iter().map(|value| value.unwrap_or(f64::NAN));
        Self {
            script: cells[0],
            tolerance: cells[1].parse().unwrap(),
            expected: expected.collect(),
        }
    }
}

fn assert_agrees_with(file: &str) {
    let text = read_project_file(&format!("tests/peers/{file}"));
    let mut disagreements = Vec::new();
    for case in Case::all_in(&text) {
        let got = Desk::after("").numbers(case.script);
        if !close(&got, &case.expected, case.tolerance) {
            disagreements.push(format!(
                "{}\n  got {got:?}\n  not {:?}",
                case.script, case.expected
            ));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[test]
fn agrees_with_r() {
    assert_agrees_with("from_r.tsv");
}

#[test]
fn agrees_with_statsmodels_and_scikit_learn() {
    assert_agrees_with("from_python.tsv");
}

#[test]
fn gives_thirteen_digits_on_every_nist_problem() {
    assert_agrees_with("from_nist.tsv");
}
