//! One contract for every estimator, and what is particular to some.

use crate::support::{
    Desk, Finished, assert_close, assert_fits_screen, assert_mentions, assert_omits, binary, finish,
};

/// The same sums, added up in another order.
const ROUNDING: f64 = 1e-10;

/// The iterative estimators stop near their optimum, at a point that depends on rounding.
const CONVERGED: f64 = 1e-6;

/// An exact fit, by an estimator that may iterate towards it.
const EXACT_FIT: f64 = 1e-8;

/// Every estimator explains well over this of the simulated response, and a broken one nothing.
const LEAST_R2: f64 = 0.2;

/// An estimator's command, with what it needs to be fitted to the simulated data.
struct Contract {
    name: &'static str,
    response: &'static str,
    options: &'static str,
    /// Whether rescaling the response only rescales the fit.
    is_scale_equivariant: bool,
}

impl Contract {
    const fn new(name: &'static str) -> Self {
        Self {
            name,
            response: "y",
            options: "",
            is_scale_equivariant: true,
        }
    }

    const fn of_unitless_response(name: &'static str, response: &'static str) -> Self {
        Self {
            response,
            is_scale_equivariant: false,
            ..Self::new(name)
        }
    }

    fn call(&self, terms: &str) -> String {
        format!("{}({} ~ {terms}{})", self.name, self.response, self.options)
    }
}

const ESTIMATORS: &[Contract] = &[
    Contract::new("ols"),
    Contract::new("select"),
    Contract::new("polyorder"),
    Contract::new("ridge"),
    Contract::new("lasso"),
    Contract {
        // Its penalty mixes a size with a square, so it depends on the response's units by
        // definition.
        is_scale_equivariant: false,
        ..Contract::new("enet")
    },
    Contract::new("pcr"),
    Contract::new("pls"),
    Contract::new("svr"),
    Contract::new("knn"),
    Contract::new("tree"),
    Contract {
        options: ", trees = 20",
        ..Contract::new("forest")
    },
    Contract {
        options: ", rate = 0.3, leaves = 4, folds = 3",
        ..Contract::new("boost")
    },
    Contract::new("huber"),
    Contract {
        options: " + s(id)",
        ..Contract::new("gam")
    },
    Contract::new("quantreg"),
    Contract {
        options: " + (I(sin(id)) ~ instrument)",
        ..Contract::new("iv")
    },
    Contract {
        options: " + (1 | floor(id / 10))",
        ..Contract::new("mixed")
    },
    Contract {
        options: ", variance = ~ a",
        ..Contract::new("wls")
    },
    Contract {
        options: ", family = negbin",
        ..Contract::of_unitless_response("glm", "events")
    },
    Contract::of_unitless_response("logit", "yes"),
    Contract::of_unitless_response("poisson", "events"),
    Contract {
        options: " | ceil(id / 10) + I(id % 3)",
        ..Contract::new("ols")
    },
    Contract {
        options: " | ceil(id / 10) + I(id % 3)",
        ..Contract::of_unitless_response("poisson", "events")
    },
];

fn simulation(rows: usize) -> String {
    format!(
        "seed 5
         use table(a=uniform({rows}, max=9), b=round(uniform({rows}, max=20)), \
                   g=cut(uniform({rows}), 3), id=seq(1, {rows}))
         derive y = a + sqrt(b) + (g == g[1]) + normal(), yes = y + normal(sd=2) > 8, \
                events = floor(abs(y)), instrument = sin(id) + cos(3 * id)"
    )
}

fn simulated() -> Desk {
    Desk::after(&simulation(150))
}

#[test]
fn every_estimator_is_in_the_contract() {
    const FIT_NOTHING: [&str; 2] = ["terms", "design"];
    for command in Desk::after("").session.commands() {
        let name = command.signature.name;
        let first_param = command.signature.params.first();
        let takes_formula = first_param.is_some_and(|param| param.name == "formula");
        if takes_formula && !FIT_NOTHING.contains(&name) {
            let is_listed = ESTIMATORS.iter().any(|estimator| estimator.name == name);
            assert!(is_listed, "{name}");
        }
    }
}

#[test]
fn predictions_equal_fitted_values_whatever_the_row_order_or_units() {
    for estimator in ESTIMATORS {
        let name = estimator.name;
        let mut desk = simulated();
        let fit = format!("m = {}", estimator.call("a + b + g"));
        let fitted = desk.numbers(&format!("{fit}; m.fitted"));

        let predicted = desk.numbers("predict(m).fit");
        assert_close(&predicted, &fitted, ROUNDING, &format!("{name}: predict"));

        desk.text(&format!("sample; {fit}"));
        let shuffled = desk.numbers("sort(id, data=derive(f = m.fitted)).f");
        assert_close(&shuffled, &fitted, CONVERGED, &format!("{name}: order"));

        let scale = if estimator.is_scale_equivariant {
            1e4
        } else {
            1.0
        };
        desk.text(&format!(
            "sort id; derive a = a * 1e-7, b = b * 3e5 + 7, y = y * {scale}"
        ));
        let rescaled = desk.numbers(&format!("{fit}; m.fitted / {scale}"));
        assert_close(&rescaled, &fitted, CONVERGED, &format!("{name}: units"));
    }
}

fn run_on_threads(threads: usize, script: &str) -> Finished {
    let folder = tempfile::tempdir().unwrap();
    let mut command = binary(folder.path());
    command.env("RAYON_NUM_THREADS", threads.to_string());
    finish(command.args(["--json", "-e", script]))
}

#[test]
fn results_do_not_depend_on_the_number_of_threads() {
    let mut questions = Vec::new();
    for estimator in ESTIMATORS {
        let call = estimator.call("a + b + g");
        questions.push(format!("m = {call}; [m.fitted[7], score(m).mse]"));
    }
    questions.push("cv(y ~ a * g).mse".into());
    questions.push("ols(y ~ a * b * g, data=sample(40000, replace=true)).coef".into());
    let script = format!("{}\n{}", simulation(1200), questions.join("\n"));
    let serial = run_on_threads(1, &script);
    assert_eq!(serial.status, Some(0), "{}", serial.err);
    assert_eq!(serial.out.lines().count(), questions.len());
    assert_eq!(serial.out, run_on_threads(5, &script).out);
}

#[test]
fn every_estimator_answers_the_common_questions() {
    for estimator in ESTIMATORS {
        let name = estimator.name;
        let mut desk = simulated();
        desk.text("derive b = ifelse(id == 9, NA, b)");
        desk.text(&format!("m = {}", estimator.call("a + b + g")));
        let counts = desk.json(
            "[m.n, m.dropped, length(m.fitted), length(m.resid), is_na(m.fitted[9]), \
              nrow(predict(m))]",
        );
        assert_eq!(counts, "[149,1,149,149,1,150]", "{name}");
        assert!(desk.number("cv(m, folds=3).r2") > LEAST_R2, "{name}");
        let text = desk.text(&format!(
            "m; score m, head(20); explain m; allocate m, budget=10
             plot m; plot m, kind=fit; plot m, kind=surface
             compare m, m, folds=3
             tune {}, d=[1, 2], folds=2",
            estimator.call("I(a^d)")
        ));
        assert_fits_screen(&text);
        assert!(!text.contains("NaN"), "{name}:\n{text}");
    }
}

#[test]
fn degenerate_data_gets_a_sound_answer_or_a_clear_error() {
    for estimator in ESTIMATORS {
        let Contract { name, response, .. } = estimator;
        let fit = format!("m = {}; summary m", estimator.call("a + b"));
        let mut desk = simulated();
        desk.text(&format!("derive b = 3; {fit}"));
        assert!(
            desk.number("score(m).r2") > LEAST_R2,
            "{name}: constant column"
        );
        for change in ["filter id == 1", &format!("derive {response} = 1")] {
            let mut desk = simulated();
            desk.text(change);
            match desk.attempt(&fit) {
                Ok(_) => desk.agree("m.fitted", &format!("{response} + 0"), EXACT_FIT),
                Err(error) => {
                    let is_clear = error.hint.is_some() && !error.message.contains("internal");
                    assert!(is_clear, "{name}, {change}: {error}");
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
            let squared_differences: Vec<String> = (0..width)
                .map(|index| format!("(x{index} - x{index}[{row}])^2 / var(x{index})"))
                .collect();
            let plain_search = format!(
                "t = sort(d, data=derive(d = {}))
                 mean(filter(d <= t.d[30] * (1 + {ROUNDING:e}), data=t).y)",
                squared_differences.join(" + ")
            );
            desk.agree(&format!("m.fitted[{row}]"), &plain_search, ROUNDING);
        }
    }
}

#[test]
fn the_support_vector_solver_closes_its_duality_gap() {
    /// As a share of the objective: what the solver aims for on this many rows.
    const LARGEST_GAP: f64 = 1e-4;
    /// Rows on the edge of the tube are off it by as much as the solver's tolerance.
    const SLACK_TOLERANCE: f64 = 1e-3;
    let mut desk = Desk::after(
        "use table(a=normal(3000), b=normal(3000), y=sin(a) + a * b + normal(3000, sd=0.3))",
    );
    for kernel in ["rbf", "poly", "linear"] {
        let gap = desk.number(&format!("m = svr y ~ a + b, kernel={kernel}; m.gap"));
        assert!(gap <= LARGEST_GAP, "{kernel}: {gap}");
        desk.agree(
            "sum(m.slack)",
            "sum(ifelse(abs(m.resid) > m.epsilon, abs(m.resid) - m.epsilon, 0))",
            SLACK_TOLERANCE,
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
    let mut desk = simulated();
    assert_mentions(&desk.words("logit I(a > 4) ~ a + b"), &["Separation"]);
    assert_mentions(
        &desk.words("poisson I(events * (g != g[1])) ~ a + I(g == g[1])"),
        &["Separation", "no finite estimate for I(g == g[1])[true],"],
    );
    assert_mentions(
        &desk.words("poisson I(events^3) ~ a"),
        &["Overdispersion", "se=quasi"],
    );
    assert!(!desk.words("logit yes ~ a + g").contains("Separation"));
    assert_mentions(
        &desk.words("huber I(y + 99 * (id == 31)) ~ a"),
        &["the smallest weights: row 31"],
    );
    assert_mentions(
        &desk.refusal("vif tree(y ~ a)"),
        &["does not apply to a tree model", "predict, score, cv"],
    );
    assert_mentions(&desk.refusal("logit events ~ a"), &["two values", "row 1"]);
}

const COUNTED: &str = "use table(x=normal(41), y=x + normal(41), f=1 + seq(1, 41) % 3)";

#[test]
fn huber_takes_frequencies_beyond_any_integer() {
    let mut desk = Desk::after(COUNTED);
    let estimates = |times: &str| format!("huber(y ~ x, freq=f * {times}).coef.estimate");
    desk.agree(&estimates("1e20"), &estimates("1e6"), CONVERGED);
}

#[test]
fn svr_says_what_multiplies_its_cost_and_counts_slack_short_of_the_optimum() {
    let mut desk = Desk::after(COUNTED);
    let summary = desk.words("m = svr y ~ x, freq=f * 1e9; m");
    assert_mentions(&summary, &["did not converge", "C times the frequencies"]);
    assert_omits(&summary, &["degree", "e0"]);
    desk.agree("m.slack", "pmax(abs(m.resid) - m.epsilon, 0)", CONVERGED);
    let summary = desk.words("svr y ~ x, weights=f / 1000");
    assert_mentions(&summary, &["The weights multiply C"]);
}

#[test]
fn the_receipt_of_a_model_says_what_its_file_holds_and_lacks() {
    let mut desk = Desk::after(&format!("{COUNTED}; m = y ~ x; v = normal()"));
    for (model, words) in [
        ("tree(m, min_leaf=1, prune=0)", "the response of 41 rows"),
        ("tree(m, min_leaf=2, prune=0)", "no rows of the data"),
        ("ols(m, weights=1 / abs(m.fitted))", "prediction intervals"),
        ("ols(y ~ v)", "predictions need a column"),
        ("ols(y ~ normal(41))", "derive them as a column"),
        ("tune(knn(y ~ x), k=[1, 2])", "tune(knn(y ~ x))"),
    ] {
        assert_mentions(&desk.words(&format!("save {model}, \"m.rgsm\"")), &[words]);
    }
    let refusal = desk.refusal("save pca(x, y), \"m.rgsm\"");
    assert_mentions(&refusal, &["only a model of a response"]);
}
