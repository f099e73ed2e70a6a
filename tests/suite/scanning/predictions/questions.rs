//! A question to a scanned fit gets the loaded answer, or a refusal that offers a way.

use super::{CREDIT, Trio};
use crate::support::{assert_mentions, assert_omits};
use rgs::commands::SECTIONS;
use rgs::expr::signature::Takes;

const OFFER: &str = "data=sample(400)";

/// What a command needs after its model.
fn arguments_of(command: &str) -> &'static str {
    match command {
        "test" => ", Income == 0",
        "estimate" => ", Income / Age",
        "allocate" => ", budget=100, over=[Income, Age]",
        "means" | "contrasts" => ", by=Married",
        "bootstrap" => ", draws=20",
        "cv" | "select" | "ridge" | "lasso" | "enet" => ", folds=g",
        _ => "",
    }
}

fn commands_that_take_a_model() -> impl Iterator<Item = &'static str> {
    let signatures = SECTIONS
        .iter()
        .flat_map(|(_, commands)| *commands)
        .map(|it| &it.signature);
    let takers = signatures.filter(|signature| {
        let first = signature.params.first();
        first.is_some_and(|it| matches!(it.takes, Takes::Model | Takes::Formula))
    });
    takers
        .map(|signature| signature.name)
        .chain(["plot", "bootstrap"])
}

/// What is wrong with a question's answer, if anything is.
fn fault(trio: &mut Trio, command: &str, script: &str) -> Option<String> {
    let loaded = trio.loaded.attempt(script).map_err(|error| error.message);
    let error = match trio.scanned.attempt(script) {
        Ok(text) if loaded.as_ref() == Ok(&text) => {
            let is_alike = trio.clustered.text(script) == text;
            return (!is_alike).then(|| "the cluster's answer differs".into());
        }
        Ok(text) => {
            return Some(format!(
                "{text}\nis not\n{}",
                loaded.unwrap_or_else(|it| it)
            ));
        }
        Err(error) if loaded.as_ref() == Err(&error.message) => return None,
        // The two name a faulty row in different ways.
        Err(error) if loaded.is_err() && error.message.contains(".parquet") => return None,
        Err(error) => error,
    };
    let hint = error.hint.unwrap_or_default();
    if !(error.message.contains(command)
        && error.message.contains("scanned")
        && hint.contains(OFFER))
    {
        return Some(format!("{}; {hint}", error.message));
    }
    let followed = trio.scanned.attempt(&format!("{script}, {OFFER}"));
    let failure = followed.err().filter(|_| loaded.is_ok());
    failure.map(|error| format!("its offer fails: {error}"))
}

#[track_caller]
fn assert_answered_or_refused(trio: &mut Trio, questions: &[(&str, String)]) {
    let faults = questions.iter().filter_map(|(command, script)| {
        fault(trio, command, script).map(|fault| format!("{script}: {fault}"))
    });
    let faults: Vec<String> = faults.collect();
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

#[test]
fn every_command_that_takes_a_model_answers_or_refuses() {
    let mut trio = Trio::of(CREDIT);
    trio.run(
        "a = ols(Balance ~ Income + Age + Married)\nb = logit(Student ~ Income + Age + Married)",
    );
    trio.run("c = ridge(a, lambda=1)");
    // Predictions are a scanned table, explain says that it leaves out a logit's averages, and estimate
    // cannot offer the bootstrap.
    let is_tested_apart = |command: &str, model: &str| {
        command == "predict" || [("explain", "b"), ("estimate", "c")].contains(&(command, model))
    };
    let mut questions = Vec::new();
    for model in ["a", "b", "c"] {
        for command in commands_that_take_a_model().filter(|it| !is_tested_apart(it, model)) {
            questions.push((
                command,
                format!("{command} {model}{}", arguments_of(command)),
            ));
        }
    }
    assert!(questions.len() > 100);
    assert_answered_or_refused(&mut trio, &questions);
    trio.agree("estimate(c, Income / Age).estimate");
    let explanation = trio.scanned.words("explain b");
    assert_mentions(&explanation, &["odds", "are scanned", OFFER]);
    assert_omits(&explanation, &["model file"]);
}

#[test]
fn every_figure_of_a_model_is_drawn_or_refused() {
    let mut trio = Trio::of(CREDIT);
    trio.run("a = ols(Balance ~ Income + Age)\nb = logit(Student ~ Income + Age)");
    let kinds = ["coef", "effect", "residuals", "qq", "leverage", "roc"];
    let figures =
        ["a", "b"].map(|model| kinds.map(|kind| ("plot", format!("plot {model}, kind={kind}"))));
    assert_answered_or_refused(&mut trio, figures.as_flattened());
    for kind in ["fit", "surface"] {
        let figure = trio.scanned.words(&format!("plot a, kind={kind}"));
        assert_mentions(&figure, &["scanned, and not shown"]);
    }
}

#[test]
fn questions_that_need_no_rows_in_memory_are_answered() {
    let mut trio = Trio::of(CREDIT);
    trio.run(
        "a = ols(late ~ Income + Ethnicity, weights=w)
b = update(a, ~ . + Age * Ethnicity + I(Age^2))
c = logit(Student ~ Balance)
d = update(c, ~ . + Income * Married)
derive z = Age + 1",
    );
    for script in [
        "vcov b\ntest b, Age == 0\nequation b\nupdate b, se=hc3\nupdate b, cluster=Education",
        "anova b\nanova b, type=1\nanova b, type=3\nanova update(b, se=hc1)\nanova d",
        "anova a, b\nanova c, d\nanova ols(late ~ z, weights=w), b",
        "anova update(a, ~ . + offset(Age)), b",
        "vif b\nvif d\nvif ols(Balance ~ 0 + Income + Age)",
        "compare a, b\ncompare c, d, exp=true\ncompare a, ridge(a, lambda=1)",
        "plot a, b, kind=coef\nplot lasso(a)\nsummary parts",
        "means a, by=Ethnicity, at=table(Income=20)",
    ] {
        trio.show_alike(script);
    }
}

#[test]
fn models_of_other_rows_are_told_apart() {
    let mut trio = Trio::of(CREDIT);
    trio.run("derive p = ifelse(Rating == 93, NA, Age), q = ifelse(Rating == 982, NA, Age)");
    trio.run("a = ols(Balance ~ p)\nb = ols(Balance ~ q + Income)");
    for (script, reason) in [
        ("anova a, b", "different rows"),
        (
            "anova a, update(a, ~ . + Income, weights=w)",
            "different weights",
        ),
        (
            "anova a, update(a, Limit ~ . + Income)",
            "different responses",
        ),
        (
            "anova ols(Balance ~ Age), ols(Balance ~ Income + Limit)",
            "not nested",
        ),
        (
            "anova ols(Balance ~ offset(Age)), ols(Balance ~ Income)",
            "not nested",
        ),
    ] {
        assert_eq!(trio.refusal(script), trio.loaded.refusal(script));
        assert_mentions(&trio.refusal(script), &[reason]);
    }
}

#[test]
fn a_field_of_the_rows_offers_a_sample() {
    let mut trio = Trio::of(CREDIT);
    trio.run("m = ols(Balance ~ Income)");
    let offer = format!("update(m, {OFFER})");
    assert_mentions(&trio.refusal("m.resid"), &["scanned", &offer]);
    assert_eq!(trio.scanned.numbers(&format!("{offer}.resid")).len(), 400);
}
