//! Models of two levels: their scores, the confusion table and the ROC curve.

use crate::support::{Desk, assert_close, assert_fits_screen, assert_mentions};

const ROUNDING: f64 = 1e-9;

fn students() -> Desk {
    Desk::after(
        "load credit
         derive part = row() % 5
         line = logit Student ~ Balance + Rating
         near = knn Student ~ Balance + Income, k=9
         rules = tree line, depth=3, prune=0",
    )
}

/// From scikit-learn's `LogisticRegression(C=inf)`, `KNeighborsClassifier(9)` after
/// `StandardScaler`, and `DecisionTreeClassifier(max_depth=3, min_samples_leaf=5)`.
#[test]
fn scores_are_scikit_learns() {
    // roc_auc_score, accuracy_score and brier_score_loss
    let on_training_rows = [
        ("line", [0.897013888889, 0.95, 0.0430592280181]),
        ("near", [0.877777777778, 0.92, 0.0647222222222]),
        ("rules", [0.804305555556, 0.9325, 0.0580522675050]),
    ];
    let mut desk = students();
    for (model, expected) in on_training_rows {
        let got = desk.numbers(&format!("s = score {model}; [s.auc, s.accuracy, s.mse]"));
        assert_close(&got, &expected, ROUNDING, model);
    }
    // cross_val_score(scoring="roc_auc").mean(), and the others of cross_val_predict
    let held_out = [
        ("line", [0.880560290280, 0.955, 0.0450454526734]),
        ("near", [0.639440639269, 0.9125, 0.0838580246914]),
        ("rules", [0.665912241792, 0.92, 0.0732789057564]),
    ];
    for (model, expected) in held_out {
        let script = format!("s = cv {model}, folds=part; [s.auc, s.accuracy, s.mse]");
        assert_close(&desk.numbers(&script), &expected, ROUNDING, model);
    }
}

#[test]
fn the_confusion_table_is_scikit_learns_and_says_whose_rows_it_counts() {
    let mut desk = students();
    // confusion_matrix(y, cross_val_predict(…, method="predict_proba")[:, 1] > 0.3)
    desk.text("c = confusion line, threshold=0.3, folds=part");
    assert_eq!(desk.numbers("c.table.negative"), [347.0, 14.0]);
    assert_eq!(desk.numbers("c.table.positive"), [13.0, 26.0]);
    let rates = desk.numbers("[c.sensitivity, c.specificity, c.precision]");
    assert_eq!(rates, [26.0 / 40.0, 347.0 / 360.0, 26.0 / 39.0]);
    assert_mentions(&desk.words("c"), &["held-out rows", "predicted Yes"]);
    for rows in ["", ", data=head(400)"] {
        let shown = desk.words(&format!("confusion rules{rows}"));
        assert_mentions(&shown, &["fitted on these rows"]);
    }
    assert_fits_screen(&desk.text("confusion rules"));
}

#[test]
fn text_truth_and_numbers_are_one_response_in_a_file_too() {
    let mut desk = students();
    desk.text(r#"derive truth = Student == "Yes", one = ifelse(truth, 1, 0)"#);
    for (response, event) in [("Student", "Yes"), ("truth", "true"), ("one", "1")] {
        let fit = format!("m = tree {response} ~ Balance + Rating, depth=3, prune=0; summary m");
        let column = format!("P({response} = {event})");
        assert_mentions(&desk.words(&fit), &["Classification tree", &column]);
        assert_mentions(&desk.words("explain m"), &["the probability of"]);
        desk.text(r#"save m, "m.rgsm"; loaded = load "m.rgsm""#);
        desk.agree("score(loaded, head(400)).auc", "score(rules).auc", ROUNDING);
    }
}

#[test]
fn frequencies_and_trials_count_as_single_outcomes() {
    let mut desk = Desk::after(
        "groups = table(x=[1, 2, 3], hits=[1, 3, 2], tries=[5, 4, 3])
         cells = table(x=[1, 2, 3, 1, 2, 3], y=[1, 1, 1, 0, 0, 0], count=[1, 3, 2, 4, 1, 1])
         rows = table(x=[1, 2, 2, 2, 3, 3, 1, 1, 1, 1, 2, 3], y=[1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0])
         single = logit y ~ x, data=rows
         counted = logit y ~ x, freq=count, data=cells
         tried = glm hits ~ x, family=binomial, trials=tries, data=groups",
    );
    let figures = |model: &str| {
        format!("s = score {model}; [s.auc, s.accuracy, s.log_loss, confusion({model}).precision]")
    };
    for model in ["counted", "tried"] {
        desk.agree(&figures(model), &figures("single"), 1e-7);
    }
}

#[test]
fn a_logit_beside_a_tree_is_ranked_by_the_brier_score() {
    let mut desk = students();
    desk.text("ranks = compare rules, line, folds=part");
    assert_eq!(
        desk.strings("ranks.model"),
        ["line", "rules", "the mean alone"]
    );
    let own = desk.numbers("s = cv line, folds=part; [s.mse, s.auc]");
    let (errors, aucs) = (desk.numbers("ranks.mse"), desk.numbers("ranks.auc"));
    assert_close(&[errors[0], aucs[0]], &own, ROUNDING, "the logit");
    assert_eq!(aucs[2], 0.5);
    desk.text("ranks = compare rules, line, test=tail(100)");
    assert_mentions(&desk.words("ranks"), &["Brier score"]);
    desk.agree("max(ranks.auc)", "score(line, tail(100)).auc", ROUNDING);
}

#[test]
fn a_fold_may_lack_a_rare_level() {
    let mut desk = students();
    desk.text(r#"derive rare = ifelse(row() == 7, "yes", "no")"#);
    assert_eq!(desk.number("cv(tree(rare ~ Balance)).n"), 400.0);
    let ranks = "compare(tree(rare ~ Balance), knn(rare ~ Age, k=5), folds=5)";
    assert_eq!(desk.numbers(&format!("{ranks}.mse")).len(), 3);
}

#[test]
fn curves_are_overlaid_with_their_areas() {
    let mut desk = students();
    desk.text(r#"plot line, rules, kind=roc, file="roc.svg""#);
    let texts = ["AUC 0.897: line", "AUC 0.804: rules", "400 training rows"];
    assert_mentions(&desk.read("roc.svg"), &texts);
}

#[test]
fn one_level_or_three_are_named() {
    let mut desk = students();
    desk.text(
        r#"others = filter(Student == "No")
           odd = table(Balance=1, Rating=1, Student="Maybe")"#,
    );
    assert_mentions(&desk.words("score rules, others"), &["always No"]);
    assert_mentions(&desk.words("confusion rules, others"), &["no sensitivity"]);
    for (script, reason) in [
        ("plot rules, kind=roc, test=others", "needs both levels"),
        ("tree Student ~ Age, data=others", "rows that have both"),
        ("knn Ethnicity ~ Age", "one against the rest"),
        ("score rules, odd", "is also \"Maybe\""),
        ("confusion Balance ~ Age", "one of two levels"),
        ("confusion rules, others, folds=5", "needs no folds"),
        ("tree Student ~ Age + offset(Cards)", "no offset"),
    ] {
        assert_mentions(&desk.refusal(script), &[reason]);
    }
}
