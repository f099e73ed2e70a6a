//! Each short way of saying something, against its long way.

use super::cases::{
    ABSORBING, Chooses, ESTIMATORS, Estimator, LEAST_SQUARES_ROLES, OLS, QUESTIONS, Question,
    ROLES, Role, desk,
};
use super::outcome::Outcome;
use crate::support::{Desk, assert_mentions};

/// Collects every disagreement, so that one run shows them all.
struct Trial {
    desk: Desk,
    faults: Vec<String>,
    values_compared: usize,
}

impl Trial {
    fn after(script: &str) -> Self {
        let mut desk = desk();
        desk.text(script);
        Self {
            desk,
            faults: Vec::new(),
            values_compared: 0,
        }
    }

    /// Binds a model to a name. `false` if the call is refused, which only a role that the
    /// estimator `refuses` may be, and by its name.
    fn fit(&mut self, name: &str, call: &str, (estimator, role): Case) -> bool {
        let must_refuse = estimator.refuses.contains(&role.name);
        let outcome = self.desk.attempt(&format!("{name} = {call}"));
        match &outcome {
            Ok(_) if must_refuse => self.faults.push(format!("{call}\n  is not refused")),
            Err(error) if !(must_refuse && error.message.contains(role.name)) => {
                self.faults.push(format!("{call}\n  is refused: {error}"));
            }
            _ => {}
        }
        outcome.is_ok()
    }

    fn compare(&mut self, about: &str, short: &str, long: &str, agree: Agreement) {
        let got = Outcome::of(&mut self.desk, short);
        let expected = Outcome::of(&mut self.desk, long);
        if matches!(expected, Outcome::Value(_)) {
            self.values_compared += 1;
        }
        if !agree(&got, &expected) {
            let fault = format!("{about}\n  {short}: {got:?}\n  {long}: {expected:?}");
            self.faults.push(fault);
        }
    }

    /// The two calls give models that answer these questions alike.
    fn same_answers(&mut self, short: &str, long: &str, case: Case, asked: fn(&Question) -> bool) {
        if !self.fit("short", short, case) {
            return;
        }
        self.desk.text(&format!("long = {long}"));
        for question in QUESTIONS.iter().filter(|question| asked(question)) {
            let [first, second] = ["short", "long"].map(|model| question.about(model));
            self.compare(short, &first, &second, Outcome::agrees_with);
        }
    }

    fn finish(self) {
        assert!(self.faults.is_empty(), "{}", self.faults.join("\n"));
        assert!(self.values_compared >= ESTIMATORS.len());
    }
}

type Case = (&'static Estimator, &'static Role);
type Agreement = fn(&Outcome, &Outcome) -> bool;

fn every(_: &Question) -> bool {
    true
}

fn not_about_rows(question: &Question) -> bool {
    !question.is_about_rows
}

fn with_every_role() -> impl Iterator<Item = Case> {
    let with_each = |estimator| ROLES.iter().map(move |role| (estimator, role));
    let of_least_squares = LEAST_SQUARES_ROLES.iter().map(|role| (&OLS, role));
    ESTIMATORS
        .iter()
        .flat_map(with_each)
        .chain(of_least_squares)
}

fn with_role(estimator: &'static Estimator, name: &str) -> Case {
    (
        estimator,
        ROLES.iter().find(|role| role.name == name).unwrap(),
    )
}

/// Two refusals that are alike count as agreement, so a mistyped question would pass unnoticed.
#[test]
fn least_squares_answers_every_question() {
    let mut desk = desk();
    desk.text(&format!("m = {}", OLS.call("", "")));
    for question in &QUESTIONS {
        desk.text(&question.about("m"));
    }
}

#[test]
fn every_command_that_fits_a_model_is_among_the_cases() {
    let not_estimators = ["terms", "design"];
    let session = desk().session;
    for signature in session.signatures() {
        let first = signature.params.first();
        if first.is_some_and(|param| param.name == "formula") {
            let name = signature.name;
            let is_listed = ESTIMATORS.iter().any(|listed| listed.command == name);
            assert!(
                is_listed || name == "wls" || not_estimators.contains(&name),
                "{name}"
            );
        }
    }
}

#[test]
fn frequencies_give_what_the_expanded_table_does() {
    let mut trial = Trial::after(
        "expanded = stack filter(f >= 2), filter(f >= 3)
         new = derive f = 1, data=new",
    );
    let goes_with_freq = |(_, role): &Case| !matches!(role.name, "freq=" | "se=hac");
    for (estimator, role) in with_every_role().filter(goes_with_freq) {
        let counted = estimator.call(role.terms, &format!("{}, freq=f", role.options));
        let expanded = estimator.call(role.terms, &format!("{}, data=expanded", role.options));
        trial.same_answers(&counted, &expanded, (estimator, role), not_about_rows);
    }
    trial.finish();
}

#[test]
fn rows_with_a_missing_value_or_no_weight_are_as_if_filtered_out() {
    let mut trial = Trial::after("complete = dropna gappy; positive = filter x > -1");
    for estimator in &ESTIMATORS {
        let gappy = estimator.call(" + gappy", "");
        let filtered = estimator.call(" + gappy", ", data=complete");
        trial.same_answers(
            &gappy,
            &filtered,
            with_role(estimator, "missing rows"),
            not_about_rows,
        );

        let weightless = estimator.call("", ", weights=w * (x > -1)");
        let filtered = estimator.call("", ", weights=w * (x > -1), data=positive");
        trial.same_answers(
            &weightless,
            &filtered,
            with_role(estimator, "weights="),
            not_about_rows,
        );
    }
    trial.finish();
}

#[test]
fn neither_the_order_of_the_rows_nor_other_columns_matter() {
    let mut trial = Trial::after(
        "use table(first=normal(80), x=d.x); join d, on=x; drop b, k; join keep(x, b, k, data=d)
         shuffled = sample seed=3
         use d",
    );
    for (estimator, role) in with_every_role() {
        let shuffled = estimator.call(role.terms, &format!("{}, data=shuffled", role.options));
        let plain = estimator.call(role.terms, role.options);
        trial.same_answers(&shuffled, &plain, (estimator, role), not_about_rows);
    }
    trial.finish();
}

#[test]
fn a_model_handed_on_gives_what_typing_it_again_does() {
    let mut trial = Trial::after("");
    for (estimator, role) in with_every_role() {
        let formula = estimator.formula(role.terms);
        let typed = estimator.on(&formula, role.options);
        let least_squares = format!("ols({formula}{})", role.options);
        let is_beyond_ols = ["gam", "iv", "mixed"].contains(&estimator.command);
        if !is_beyond_ols {
            trial.desk.text(&format!("source = {least_squares}"));
        } else if !trial.fit("source", &typed, (estimator, role)) {
            continue;
        }
        if role.terms.contains("offset") && estimator.response != "y" {
            let refusal = trial.desk.refusal(&estimator.on("source", ""));
            assert_mentions(&refusal, &["is on the response's own scale"]);
            continue;
        }
        trial.same_answers(
            &estimator.on("source", ""),
            &typed,
            (estimator, role),
            every,
        );

        let chooses_terms = estimator.chooses == Chooses::Terms;
        if trial.fit("source", &typed, (estimator, role)) && !chooses_terms && !is_beyond_ols {
            trial.same_answers("ols(source)", &least_squares, (estimator, role), every);
        }
    }
    trial.finish();
}

#[test]
fn an_option_beside_a_model_overrules_its_own() {
    let mut trial = Trial::after("");
    let fixed = |estimator: &&Estimator| estimator.chooses == Chooses::Nothing;
    for estimator in ESTIMATORS.iter().filter(fixed) {
        let source = estimator.call("", ", weights=w, freq=f");
        trial.desk.text(&format!("source = {source}"));
        let long = estimator.call("", ", weights=1 / w");
        trial.same_answers(
            "update(source, weights=1 / w, freq=none)",
            &long,
            with_role(estimator, "freq="),
            every,
        );

        let long = estimator.call("", ", freq=f");
        trial.same_answers(
            &estimator.on("source", ", weights=none"),
            &long,
            with_role(estimator, "weights="),
            every,
        );
    }
    trial.finish();
}

#[test]
fn data_beside_a_model_fits_it_again_on_those_rows() {
    let mut trial = Trial::after("part = filter row() > 12");
    for (estimator, role) in with_every_role() {
        let typed = estimator.call(role.terms, role.options);
        if !trial.fit("whole", &typed, (estimator, role)) {
            continue;
        }
        let again = estimator.call(role.terms, &format!("{}, data=part", role.options));
        trial.desk.text(&format!("again = {again}"));
        // `update` takes the model as a search chose it, where a question repeats the search.
        let is_searched = estimator.chooses != Chooses::Nothing;
        for question in QUESTIONS.iter().filter(|question| question.takes_data()) {
            if !(is_searched && question.text.starts_with("update")) {
                let short = question.with_data("whole", ", data=part");
                trial.compare(
                    &typed,
                    &short,
                    &question.about("again"),
                    Outcome::agrees_with,
                );
            }
        }
    }
    trial.finish();
}

#[test]
fn a_saved_model_answers_to_the_last_bit_or_asks_for_its_rows() {
    let mut trial = Trial::after("");
    for (estimator, role) in with_every_role() {
        let typed = estimator.call(role.terms, role.options);
        if !trial.fit("fitted", &typed, (estimator, role)) {
            continue;
        }
        trial
            .desk
            .text("save fitted, \"m.rgsm\"; loaded = load \"m.rgsm\"");
        let summaries = ["loaded", "fitted"].map(|model| trial.desk.text(model));
        assert_eq!(summaries[0], summaries[1], "{typed}");
        for question in &QUESTIONS {
            let long = question.about("fitted");
            let short = question.about("loaded");
            // The error of a mean takes in that of absorbed effects, which only the rows give.
            let absorbs = estimator.terms == ABSORBING && question.text.starts_with("means");
            if question.needs_no_rows && !absorbs {
                trial.compare(&typed, &short, &long, Outcome::is_identical_to);
                continue;
            }
            trial.compare(&typed, &short, &long, |got, expected| {
                got.refuses_naming("data=") || got.agrees_with(expected)
            });
            // The terms that a search left out may have cost it rows, which `update` gets back.
            let gains_rows =
                estimator.chooses == Chooses::Terms && question.text.starts_with("update");
            if question.takes_data() && !gains_rows {
                let short = question.with_data("loaded", ", data=d");
                trial.compare(&typed, &short, &long, Outcome::agrees_with);
            }
        }
    }
    trial.finish();
}

#[test]
fn an_offset_is_taken_off_the_response() {
    let mut trial = Trial::after("derive less = y - o; new = derive o = 0, data=new");
    let is_additive = |estimator: &&Estimator| estimator.response == "y";
    for estimator in ESTIMATORS.iter().filter(is_additive) {
        // Shuffled folds follow the response, so these are named.
        let named = |call: String| call.replace("folds=3", "folds=id % 3");
        let with_offset = named(estimator.call(" + offset(o)", ""));
        let subtracted = named(estimator.on(&format!("less ~ {}", estimator.terms), ""));
        for question in ["predict(M, new).fit", "cv(M, folds=id % 4).mse"] {
            let [short, long] = [&with_offset, &subtracted].map(|call| question.replace('M', call));
            trial.compare("offset", &short, &long, Outcome::agrees_with);
        }
    }
    trial.finish();
}

#[test]
fn an_aliased_column_changes_nothing_that_the_data_determine() {
    let mut trial = Trial::after("broken = derive twice_x = 3 * x, data=new");
    for estimator in ESTIMATORS.iter().filter(|estimator| estimator.aliases) {
        for role in ROLES.iter().filter(|role| role.terms.is_empty()) {
            let aliased = estimator.call(" + twice_x", role.options);
            if !trial.fit("aliased", &aliased, (estimator, role)) {
                continue;
            }
            trial
                .desk
                .text(&format!("plain = {}", estimator.call("", role.options)));
            for question in ["predict(M, new)", "score(M, new)", "cv(M, folds=id)"] {
                let [short, long] = ["aliased", "plain"].map(|model| question.replace('M', model));
                trial.compare(&aliased, &short, &long, Outcome::agrees_with);
            }
            let estimable = "test(aliased, x + 2 * twice_x == 1)";
            trial.compare(
                &aliased,
                estimable,
                "test(plain, x == 1)",
                Outcome::agrees_with,
            );
            let undetermined = "[predict(aliased, broken).fit, test(aliased, x == 1).p]";
            assert!(
                trial
                    .desk
                    .numbers(undetermined)
                    .iter()
                    .all(|value| value.is_nan())
            );
        }
    }
    trial.finish();
}

#[test]
fn cross_validation_equals_fitting_and_scoring_each_fold_by_hand() {
    let mut trial = Trial::after("derive half = id % 2");
    for (estimator, role) in with_every_role() {
        if !trial.fit(
            "whole",
            &estimator.call(role.terms, role.options),
            (estimator, role),
        ) {
            continue;
        }
        let is_usable = if role.terms.contains("gappy") {
            "not is_na(gappy)"
        } else {
            "true"
        };
        let by_hand = [0, 1].map(|half| {
            let options = format!("{}, data=training", role.options);
            let call = estimator.call(role.terms, &options);
            trial.desk.text(&format!(
                "training = filter half != {half}
                 held_out = filter half == {half} and {is_usable}
                 mse{half} = score({call}, held_out).mse"
            ));
            format!("mse{half}")
        });
        let long = format!("[{}]", by_hand.join(", "));
        let about = estimator.call(role.terms, role.options);
        trial.compare(
            &about,
            "cv(whole, folds=half).folds.mse",
            &long,
            Outcome::agrees_with,
        );
    }
    trial.finish();
}

#[test]
fn leaving_one_out_leaves_out_a_whole_cluster() {
    let mut trial = Trial::after("");
    for estimator in &ESTIMATORS {
        let call = estimator.call("", ", cluster=id");
        if trial.fit("clustered", &call, with_role(estimator, "cluster=")) {
            let [short, long] = ["loo", "id"].map(|folds| format!("cv(clustered, folds={folds})"));
            trial.compare(&call, &short, &long, Outcome::agrees_with);
            trial.compare(
                &call,
                "cv(clustered, folds=5).folds.n % 8",
                "[0, 0, 0, 0, 0]",
                Outcome::agrees_with,
            );
        }
    }
    trial.finish();
}

#[test]
fn a_role_given_after_a_search_does_not_reach_the_search() {
    let mut desk = desk();
    desk.text(
        "derive half = id % 2
         chosen = select y ~ x + z + o + w, by=aic
         counted = update chosen, freq=f
         training = filter half == 1
         again = update(select(y ~ x + z + o + w, by=aic, data=training), freq=f)",
    );
    desk.agree(
        "cv(counted, folds=half).folds.mse[1]",
        "score(again, filter(half == 0)).mse",
        1e-9,
    );
}
