//! A saved model answers as it did, in another process and in a later release; and no file, however
//! it was altered, makes rgs fail badly.

use crate::support::{
    Desk, Tolerance, assert_close, assert_mentions, assert_omits, binary, finish, project,
    read_project_file,
};
use rgs::context::Context;
use rgs::model_file::{checksum, is_model_file, read};
use rgs::numeric::random::Random;
use serde_json::{Map, Value as Json, json};
use std::collections::BTreeSet;

const KEPT: &str = "tests/models/format-1";
const ALTERATIONS_PER_MODEL: usize = 60;
/// Other processors round differently.
const ACROSS_MACHINES: f64 = 1e-12;

/// What a model must answer without its rows. `M` stands for it.
const QUESTIONS: [&str; 10] = [
    "summary M",
    "predict M, rows",
    "score M, rows",
    "coef M",
    "vcov M",
    "test M, Rating == 0",
    "equation M",
    "keep predictor, estimate, lower, upper, data=explain(M)",
    "allocate M, budget=400, over=[Rating, Age]",
    "M.notes",
];

/// A session that has made every kind of model, and saved each under its name.
fn with_every_model() -> Desk {
    Desk::after(&read_project_file("tests/models/format-1/make.rgs"))
}

/// By model and column of its predictions, joined by `_`.
fn answers(text: &str) -> Map<String, Json> {
    serde_json::from_str(text).unwrap()
}

fn model_names(answers: &Map<String, Json>) -> BTreeSet<String> {
    let names = answers.keys().filter_map(|key| key.split('_').next());
    names.map(str::to_owned).collect()
}

fn saved_names(desk: &Desk) -> BTreeSet<String> {
    model_names(&answers(&desk.read("expected.json")))
}

fn with_one_file() -> (Desk, String) {
    let desk = Desk::after("load credit\nm = Balance ~ Rating + Student\nsave m, \"m.rgsm\"");
    let text = desk.read("m.rgsm");
    (desk, text)
}

fn refusal_of(bytes: &[u8]) -> String {
    let error = read(bytes, &Context::default()).err().expect("it loaded");
    format!("{}; {}", error.message, error.hint.unwrap_or_default())
}

#[test]
fn a_loaded_model_answers_as_the_saved_one_and_saves_to_the_same_bytes() {
    let mut desk = with_every_model();
    for name in saved_names(&desk) {
        let mut ask = |setup: String| {
            desk.text(&setup);
            QUESTIONS.map(|question| {
                let answer = desk.attempt(&question.replace('M', "m"));
                answer.map_err(|error| error.message)
            })
        };
        let before = ask(format!("m = {name}"));
        let after = ask(format!("m = load \"{name}.rgsm\""));
        for (before, after) in before.iter().zip(&after) {
            assert_eq!(before, after, "{name}");
        }
        desk.text("save m, \"again.rgsm\"");
        let first = desk.read(&format!("{name}.rgsm"));
        assert!(desk.read("again.rgsm") == first, "{name}");
    }
}

#[test]
fn another_process_predicts_the_same_to_the_last_bit() {
    let mut desk = with_every_model();
    let names = saved_names(&desk);
    let mut script = String::from("rows = load \"rows.parquet\"\n");
    for name in &names {
        script += &format!("m = load \"{name}.rgsm\"\nsave predict(m, rows), \"{name}.json\"\n");
    }
    desk.write("other.rgs", script);
    let finished = finish(binary(desk.folder()).arg("other.rgs"));
    assert_eq!(finished.status, Some(0), "{}", finished.err);
    for name in &names {
        let here = desk.json(&format!("predict {name}, rows"));
        assert_eq!(desk.read(&format!("{name}.json")).trim(), here, "{name}");
    }
}

#[test]
fn the_kept_files_give_their_answers_and_can_be_fitted_again() {
    let expected = answers(&read_project_file(&format!("{KEPT}/expected.json")));
    let mut desk = Desk::after("");
    desk.session.folder = project(KEPT);
    desk.text("rows = load \"rows.parquet\"");
    for (key, values) in &expected {
        let (name, column) = key.split_once('_').unwrap();
        let values = values.as_array().unwrap().iter();
        let values: Vec<f64> = values.map(|it| it.as_f64().unwrap_or(f64::NAN)).collect();
        // A prediction near zero is the difference of numbers of the usual size.
        let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
        let tolerance = Tolerance::relative(ACROSS_MACHINES).with_floor(ACROSS_MACHINES * largest);
        let script = format!("m = load \"{name}.rgsm\"\npredict(m, rows).{column}");
        assert_close(&desk.numbers(&script), &values, tolerance, key);
    }
    for name in model_names(&expected) {
        desk.text(&format!("m = load \"{name}.rgsm\"\nsummary m, data=rows"));
    }
}

#[test]
fn what_needs_the_rows_asks_for_data() {
    let (mut desk, _) = with_one_file();
    desk.text("m = load \"m.rgsm\"");
    for script in ["m.resid", "m.fitted", "check m", "cv m"] {
        assert_mentions(&desk.refusal(script), &["data="]);
    }
}

#[test]
fn the_best_of_a_tuning_is_still_a_model() {
    let mut desk = with_every_model();
    desk.text("m = load \"tuned.rgsm\"");
    assert_eq!(desk.text("summary m.best"), desk.text("summary tuned.best"));
    assert_eq!(desk.read("tuned.rgsm").matches("\"whitener\"").count(), 1);
}

#[test]
fn a_newer_format_is_refused_before_anything_else() {
    let (_, text) = with_one_file();
    let newer = text.replace("\"format\": 1", "\"format\": 2");
    for text in [&newer[..], &newer[..100]] {
        let refusal = refusal_of(text.as_bytes());
        assert_mentions(&refusal, &["format 2", "up to 1", "upgrade"]);
        assert_omits(&refusal, &["damaged"]);
    }
}

#[test]
fn a_file_that_is_cut_off_or_altered_is_damaged() {
    let (_, text) = with_one_file();
    for length in (1..text.len() - 2).step_by(37) {
        let start = &text.as_bytes()[..length];
        assert!(is_model_file(start), "{length}");
        assert_mentions(&refusal_of(start), &["damaged"]);
    }
    let altered = text.replace("\"rows\":400", "\"rows\":401");
    assert_mentions(&refusal_of(altered.as_bytes()), &["damaged", "checksum"]);
    assert!(!is_model_file(b"{\"format\": 1}"));
    assert!(!is_model_file(b"about,format\n"));
}

#[test]
fn reformatting_does_no_damage() {
    let (_, text) = with_one_file();
    let mut parsed: Json = serde_json::from_str(&text).unwrap();
    parsed.sort_all_objects();
    let reformatted = format!("\u{feff}{parsed:#}").replace('\n', "\r\n");
    let reformatted = reformatted.replace(".0,", ",");
    let wide = reformatted.encode_utf16().flat_map(u16::to_le_bytes);
    for bytes in [reformatted.as_bytes().to_vec(), wide.collect()] {
        assert!(is_model_file(&bytes));
        assert!(read(&bytes, &Context::default()).is_ok());
    }
}

/// The JSON pointer of every value below this one. Of a long list, only the ends count.
fn add_pointers(value: &Json, pointer: &str, pointers: &mut Vec<String>) {
    let children: Vec<(String, &Json)> = match value {
        Json::Object(members) => members.iter().map(|(key, it)| (key.clone(), it)).collect(),
        Json::Array(elements) => (elements.iter().enumerate())
            .filter(|(index, _)| *index < 2 || index + 1 == elements.len())
            .map(|(index, it)| (index.to_string(), it))
            .collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let below = format!("{pointer}/{key}");
        add_pointers(child, &below, pointers);
        pointers.push(below);
    }
}

fn alter(value: &mut Json, random: &mut Random) {
    let numbers = json!([
        0,
        1,
        2,
        -1,
        4e9,
        u64::MAX,
        1e-300,
        1e300,
        "NaN",
        "-Infinity"
    ]);
    let others = json!([null, true, false, "", "\u{1}", "linear", [], {}, [[]], 7]);
    let keeps_its_type = random.below(4) > 0;
    match value {
        Json::Array(elements) if keeps_its_type && !elements.is_empty() => {
            let index = random.below(elements.len());
            if random.below(3) == 0 {
                elements.push(elements[index].clone());
            } else {
                elements.remove(index);
            }
        }
        Json::Bool(flag) if keeps_its_type => *flag = !*flag,
        Json::Number(_) if keeps_its_type => *value = numbers[random.below(10)].clone(),
        _ => *value = others[random.below(10)].clone(),
    }
}

#[test]
fn wrong_content_under_a_right_checksum_is_an_error_or_a_model() {
    let mut desk = with_every_model();
    let mut random = Random::new(7);
    for name in saved_names(&desk) {
        ask_of_altered_copies(&mut desk, &name, "", &mut random);
    }
}

#[test]
fn so_is_wrong_content_in_a_sparse_or_a_mixed_covariance() {
    let mut desk = Desk::after(
        r#"load credit; derive g = factor(row() % 100), region = row() % 7; rows = head(20)
           save ols(Balance ~ Rating * g + Age, cluster=ceil(row() / 3) % 90), "sparse.rgsm"
           save mixed(Balance ~ Rating + Age + (1 | region)), "random.rgsm""#,
    );
    let mut random = Random::new(7);
    ask_of_altered_copies(&mut desk, "sparse", "/covariance/", &mut random);
    ask_of_altered_copies(&mut desk, "random", "/satterthwaite", &mut random);
}

/// Each copy has one value altered, whose pointer contains `within`.
fn ask_of_altered_copies(desk: &mut Desk, name: &str, within: &str, random: &mut Random) {
    let original: Json = serde_json::from_str(&desk.read(&format!("{name}.rgsm"))).unwrap();
    let mut pointers = Vec::new();
    add_pointers(&original, "", &mut pointers);
    pointers.retain(|pointer| pointer.contains(within));
    for _ in 0..ALTERATIONS_PER_MODEL {
        let pointer = &pointers[random.below(pointers.len())];
        let mut file = original.clone();
        alter(file.pointer_mut(pointer).unwrap(), random);
        file["sha256"] = checksum(file.as_object().unwrap()).into();
        desk.write("altered.rgsm", file.to_string());
        // Shown if a question panics.
        println!("{name}: {pointer} = {:?}", file.pointer(pointer));
        if answers_without_fault(desk, "m = load \"altered.rgsm\"") {
            for question in QUESTIONS {
                answers_without_fault(desk, &question.replace('M', "m"));
            }
        }
    }
}

/// Whether it succeeded. A refusal is as good, unless it is of a panic.
fn answers_without_fault(desk: &mut Desk, script: &str) -> bool {
    let Err(error) = desk.attempt(script) else {
        return true;
    };
    assert_omits(&error.message, &["internal fault"]);
    false
}

#[test]
fn a_least_squares_file_holds_no_row() {
    let mut random = Random::new(3);
    let mut csv = String::from("x,y,name\n");
    let mut rows = Vec::new();
    for row in 0..200 {
        let cells = [random.normal(), random.normal()].map(|value| value.to_string());
        csv += &format!("{},{},person{row:03}\n", cells[0], cells[1]);
        rows.push(cells);
    }
    let mut desk = Desk::after("");
    desk.write("d.csv", csv);
    desk.text("load \"d.csv\"\nm = y ~ x + I(name == \"person007\")\nsave m, \"m.rgsm\"");
    let text = desk.read("m.rgsm");
    let found = |column: usize| rows.iter().filter(|it| text.contains(&it[column])).count();
    assert_eq!(found(0), 2, "only the least and the greatest");
    assert_eq!(found(1), 0);
    assert_omits(&text, &["person013", "person199"]);

    let explanation = desk.text("explain m");
    desk.text("m = load \"m.rgsm\"");
    assert_eq!(desk.text("explain m"), explanation);
}

#[test]
fn the_receipt_says_what_the_file_holds_and_lacks() {
    let mut desk = Desk::after("d = load credit\nextra = d.Age / 2\nlabels = d.Cards % 2");
    let cases = [
        ("knn Balance ~ Rating, k=3", "training rows"),
        ("svr Balance ~ Rating", "support vectors"),
        ("ols Balance ~ extra", "predictions need a column"),
        ("ols Balance ~ I(2 * Age in d.Age)", "400 values"),
        ("ridge Balance ~ Rating + Age, folds=labels", "folds="),
        ("select Balance ~ Rating + Age, holdout=d", "holdout="),
    ];
    for (call, remark) in cases {
        let receipt = desk.words(&format!("m = {call}\nsave m, \"m.rgsm\""));
        assert_mentions(&receipt, &[remark]);
        if remark.ends_with('=') {
            let refusal = desk.refusal("m = load \"m.rgsm\"\nsummary m, data=d");
            assert_mentions(&refusal, &[remark]);
        }
    }
}

#[test]
fn the_receipt_names_a_term_that_keeps_a_columns_values() {
    let receipt = Desk::after("load credit").words("save ols(Balance ~ rank(Limit)), \"m.rgsm\"");
    assert_mentions(&receipt, &["values of the data that rank(Limit) goes by"]);
}
