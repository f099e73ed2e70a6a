//! One contract for every estimator, and what is particular to some.

use crate::support::{Desk, assert_mentions, binary, close, finish};

/// Each with a response that suits it, and whether that response has units.
const ESTIMATORS: [(&str, &str, bool); 14] = [
    ("ols", "y", true),
    ("select", "y", true),
    ("polyorder", "y", true),
    ("ridge", "y", true),
    ("lasso", "y", true),
    // Its penalty mixes a size with a square, so it depends on the response's units by definition.
    ("enet", "y", false),
    ("pcr", "y", true),
    ("svr", "y", true),
    ("knn", "y", true),
    ("tree", "y", true),
    ("huber", "y", true),
    ("wls", "y", true),
    ("logit", "yes", false),
    ("poisson", "events", false),
];

const DATA: &str =
    "seed 5; use table(a=uniform(150, max=9), b=round(uniform(150, max=20)), g=cut(uniform(150), 3), id=seq(1, 150))
    derive y = a + sqrt(b) + (g == g[1]) + normal(), yes = y + normal(sd=2) > 8, events = floor(abs(y))";

fn call(name: &str, formula: &str) -> String {
    format!(
        "{name}({formula}{})",
        if name == "wls" {
            ", variance = ~ a"
        } else {
            ""
        }
    )
}

#[test]
fn every_estimator_is_in_the_contract() {
    let desk = Desk::after("");
    let takes_formula = |command: &&rgs::session::Command| {
        command
            .signature
            .params
            .first()
            .is_some_and(|param| param.name == "formula")
    };
    for name in desk
        .session
        .commands()
        .filter(takes_formula)
        .map(|command| command.signature.name)
    {
        assert!(
            ["terms", "design"].contains(&name) || ESTIMATORS.iter().any(|(own, ..)| *own == name),
            "{name}"
        );
    }
}

#[test]
fn predictions_equal_fitted_values_whatever_the_row_order_or_units() {
    for (name, response, has_units) in ESTIMATORS {
        let (mut desk, fit) = (
            Desk::after(DATA),
            format!("m = {}", call(name, &format!("{response} ~ a + b + g"))),
        );
        let fitted = desk.numbers(&format!("{fit}; m.fitted"));
        assert!(
            close(&desk.numbers("predict(m).fit"), &fitted, 1e-10),
            "{name}: predict"
        );
        assert!(
            close(
                &desk.numbers(&format!(
                    "sample; {fit}; sort(id, data=derive(f = m.fitted)).f"
                )),
                &fitted,
                1e-6
            ),
            "{name}: order"
        );
        let scale = if has_units { 1e4 } else { 1.0 };
        assert!(
            close(
                &desk.numbers(&format!(
                    "sort id; derive a = a * 1e-7, b = b * 3e5 + 7, y = y * {scale}; {fit}; m.fitted / {scale}"
                )),
                &fitted,
                1e-6
            ),
            "{name}: units"
        );
    }
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let fits: String = ESTIMATORS
        .iter()
        .map(|(name, response, _)| {
            format!(
                "m = {}; [m.fitted[7], score(m).mse]\n",
                call(name, &format!("{response} ~ a + b + g"))
            )
        })
        .collect();
    let script = format!(
        "{}\n{fits}cv(y ~ a * g).mse; ols(y ~ a * b * g, data=sample(40000, replace=true)).coef",
        DATA.replace("150", "1200")
    );
    let folder = tempfile::tempdir().unwrap();
    let [one, five] = ["1", "5"].map(|threads| {
        finish(
            binary(folder.path())
                .env("RAYON_NUM_THREADS", threads)
                .args(["--json", "-e", &script]),
        )
    });
    assert_eq!(
        (one.status, one.out.lines().count()),
        (Some(0), ESTIMATORS.len() + 2),
        "{}",
        one.err
    );
    assert_eq!(one.out, five.out);
}

#[test]
fn every_estimator_answers_the_common_questions() {
    for (name, response, _) in ESTIMATORS {
        let mut desk = Desk::after(&format!(
            "{DATA}; derive b = ifelse(id == 9, NA, b); m = {}",
            call(name, &format!("{response} ~ a + b + g"))
        ));
        assert_eq!(
            desk.json("[m.n, m.dropped, length(m.fitted), length(m.resid), is_na(m.fitted[9]), nrow(predict(m))]"),
            "[149,1,149,149,1,150]",
            "{name}"
        );
        assert!(desk.number("cv(m, folds=3).r2") > 0.2, "{name}");
        let text = desk.text(&format!("m; score m, head(20); explain m; allocate m, budget=10; plot m; plot m, kind=fit; plot m, kind=surface; compare m, m, folds=3; tune {}, d=[1, 2], folds=2", call(name, &format!("{response} ~ I(a^d)"))));
        assert!(
            text.lines().all(|line| line.chars().count() <= 80) && !text.contains("NaN"),
            "{name}:\n{text}"
        );
    }
}

#[test]
fn degenerate_data_gets_a_sound_answer_or_a_clear_error() {
    for (name, response, _) in ESTIMATORS {
        let fit = format!(
            "m = {}; summary m",
            call(name, &format!("{response} ~ a + b"))
        );
        let mut desk = Desk::after(&format!("{DATA}; derive b = 3; {fit}"));
        assert!(desk.number("score(m).r2") > 0.2, "{name}: constant column");
        for change in [
            "filter id == 1".to_owned(),
            format!("derive {response} = 1"),
        ] {
            let mut desk = Desk::after(&format!("{DATA}; {change}"));
            match desk.attempt(&fit) {
                Ok(_) => desk.agree("m.fitted", &format!("{response} + 0"), 1e-8),
                Err(error) => {
                    assert!(
                        error.hint.is_some() && !error.message.contains("internal"),
                        "{name}, {change}: {error}"
                    )
                }
            }
        }
    }
}

#[test]
fn neighbours_equal_a_plain_search_with_all_ties() {
    for width in [2, 20] {
        let columns: Vec<String> = (0..width)
            .map(|index| format!("x{index}=round(uniform(700, max=4))"))
            .collect();
        let mut desk = Desk::after(&format!(
            "use table({}, y=normal(700)); m = knn y ~ ., k=30",
            columns.join(", ")
        ));
        for row in [1, 77, 700] {
            let distance: Vec<String> = (0..width)
                .map(|index| format!("(x{index} - x{index}[{row}])^2 / var(x{index})"))
                .collect();
            let plain = format!(
                "t = sort(d, data=derive(d = {})); mean(filter(d <= t.d[30] * (1 + 1e-10), data=t).y)",
                distance.join(" + ")
            );
            desk.agree(&format!("m.fitted[{row}]"), &plain, 1e-10);
        }
    }
}

#[test]
fn the_support_vector_solver_closes_its_duality_gap() {
    let mut desk = Desk::after(
        "use table(a=normal(3000), b=normal(3000), y=sin(a) + a * b + normal(3000, sd=0.3))",
    );
    for kernel in ["rbf", "poly", "linear"] {
        assert!(
            desk.number(&format!("m = svr y ~ a + b, kernel={kernel}; m.gap")) <= 1e-4,
            "{kernel}"
        );
        desk.agree(
            "sum(m.slack)",
            "sum(ifelse(abs(m.resid) > m.epsilon, abs(m.resid) - m.epsilon, 0))",
            1e-3,
        );
    }
}

#[test]
fn a_tree_splits_a_factor_by_subsets() {
    let mut desk = Desk::after(r#"use table(g=["a", "b", "c", "d"], y=[1, 9, 2, 8])"#);
    assert_mentions(
        &desk.text("tree y ~ g, depth=1, min_leaf=1, prune=0"),
        &["g is a or c", "g is b or d"],
    );
}

#[test]
fn troubles_are_named() {
    let mut desk = Desk::after(DATA);
    assert_mentions(&desk.words("logit I(a > 4) ~ a + b"), &["Separation"]);
    assert_mentions(
        &desk.words("poisson I(events * (g != g[1])) ~ a + I(g == g[1])"),
        &["Separation", "by I(g == g[1])[true]."],
    );
    assert_mentions(
        &desk.words("poisson I(events^3) ~ a"),
        &["Overdispersion", "se=quasi"],
    );
    assert!(!desk.words("logit yes ~ a + g").contains("Separation"));
    assert_mentions(
        &desk.words("huber I(y + 99 * (id == 31)) ~ a"),
        &["the lightest: row 31"],
    );
    assert_mentions(
        &desk.refusal("vif tree(y ~ a)"),
        &["does not apply to a tree model", "predict, score, cv"],
    );
    assert_mentions(&desk.refusal("logit events ~ a"), &["two values", "row 1"]);
}
