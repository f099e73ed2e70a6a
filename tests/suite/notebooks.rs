//! `.ipynb` files: run, reported, marked, and written from lessons.

use crate::support::{Desk, Finished, assert_mentions, assert_omits, binary, finish};
use serde_json::{Value as Json, json};

/// The second exercise follows the first directly, and the lesson goes on after it.
const SHEET: &str = r#"#' # Cars
seed 5
load auto
limit = 30
#' There are {n()} cars. With braces: \{limit}.

# The answer is 245.
exercise "Keep the American cars, and count them as `american`." {
  hint "Their origin is 1."
  solution { filter origin == 1; american = n() }
  assert american == 245, "count origin 1"
}
exercise "Set `limit` to the largest mpg of those." {
  solution { limit = max(filter(origin == 1).mpg) }
  assert limit == 39, "not the largest"
}
# Every car again.
print "cars", n(), limit, round(1000 * uniform(1))  # as it was
exercise "Count the cars as `cars`." {
  solution { cars = n() }
  assert cars == 392, "count them all"
}
"#;
const ANSWERS: [&str; 3] = [
    "filter origin == 1\namerican = n()",
    "limit = max(mpg)\nuniform(3)",
    "cars = n()",
];
/// A PNG of one pixel.
const PIXEL: &str = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn cell(kind: &str, source: impl Into<Json>) -> Json {
    json!({"cell_type": kind, "metadata": {}, "source": source.into()})
}

fn notebook(cells: &[Json]) -> String {
    json!({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 2}).to_string()
}

fn of_code(sources: &[&str]) -> String {
    notebook(&Vec::from_iter(sources.iter().map(|it| cell("code", *it))))
}

fn desk_with(name: &str, contents: &str) -> Desk {
    let desk = Desk::after("");
    desk.write(name, contents);
    desk
}

fn rgs(desk: &Desk, line: &str) -> Finished {
    let mut command = binary(desk.folder());
    finish(command.env("COLUMNS", "1000").args(line.split(' ')))
}

#[track_caller]
fn succeed(desk: &Desk, line: &str) -> String {
    let finished = rgs(desk, line);
    assert_eq!(finished.status, Some(0), "{}", finished.err);
    finished.out
}

#[track_caller]
fn refusal(desk: &Desk, line: &str) -> String {
    let finished = rgs(desk, line);
    assert_eq!(finished.status, Some(1), "{}", finished.out);
    finished.err
}

fn cells_of(desk: &Desk, lesson: &str) -> Vec<Json> {
    let text = succeed(desk, &format!("lesson {lesson} --notebook -o -"));
    let notebook: Json = serde_json::from_str(&text).unwrap();
    notebook["cells"].as_array().unwrap().clone()
}

fn text_of(cells: &[Json], kind: &str) -> String {
    let cells = cells.iter().filter(|cell| cell["cell_type"] == kind);
    let lines = cells.flat_map(|cell| cell["source"].as_array().unwrap());
    lines.map(|line| line.as_str().unwrap()).collect()
}

fn answered(mut cells: Vec<Json>, answers: &[&str]) -> String {
    for (answer, number) in answers.iter().zip(1..) {
        let id = format!("exercise-{number}-answer");
        cells.iter_mut().find(|it| it["id"] == id).unwrap()["source"] = json!(answer);
    }
    notebook(&cells)
}

#[test]
fn only_code_cells_run_however_they_were_saved() {
    let mut stale = cell("code", json!(["a = 1\r\n", "b = a +\r\n", "  2"]));
    stale["outputs"] = json!([{"output_type": "stream", "text": "9".repeat(2_000_000)}]);
    let cells = [
        cell("markdown", "print 'prose' {nothing}"),
        stale,
        cell("raw", "print 'raw'"),
        cell("code", json!([])),
        cell("code", "print b"),
    ];
    let colab = json!({"colab": {"provenance": []}, "kernelspec": {"name": "rgs"}});
    let text = json!({"nbformat": 4, "nbformat_minor": 0, "metadata": colab, "cells": cells});
    let desk = desk_with("a.ipynb", &format!("\u{feff}{text}"));
    desk.write("a.ipynb.txt", text.to_string());
    desk.write("outer.rgs", "source 'a.ipynb'");
    for file in ["a.ipynb", "a.ipynb.txt", "outer.rgs"] {
        assert_eq!(succeed(&desk, file), "3\n");
    }
}

#[test]
fn a_file_that_cannot_be_read_has_its_cause_named() {
    let whole = of_code(&["a = 1"]);
    let python = r#""metadata":{"kernelspec":{"name":"python3"}},"nbformat""#;
    for (text, cause) in [
        ("", "it is empty"),
        (&whole[..30], "cut short"),
        ("<!DOCTYPE html>", "web page"),
        ("a = 1", "end its name in .rgs"),
        ("{}", "no cells"),
        ("{\n<<<<<<< HEAD\n", "merge conflict"),
        (r#"{"cells": 3}"#, "damaged"),
        (r#"{"nbformat": 3, "worksheets": []}"#, "version 3"),
        (r#"{"cells": [{"source": ""}]}"#, "cell 1 is not marked"),
        (&notebook(&[cell("code", 3)]), "cell 1 has no text"),
        (
            &whole.replace(r#""metadata":{},"nbformat""#, python),
            "python3",
        ),
    ] {
        let error = refusal(&desk_with("a.ipynb", text), "a.ipynb");
        assert_mentions(&error, &["cannot read a.ipynb", cause]);
    }
}

#[test]
fn a_notebook_past_the_limit_is_refused_unread() {
    let desk = desk_with("key.rgs", SHEET);
    let file = std::fs::File::create(desk.path("a.ipynb")).unwrap();
    file.set_len(100_000_001).unwrap();
    assert_mentions(&refusal(&desk, "a.ipynb"), &["larger than 100 MB"]);
    let marked = rgs(&desk, "mark key.rgs a.ipynb");
    assert_mentions(&marked.err, &["0 of 3", "larger than 100 MB"]);
}

#[test]
fn errors_name_the_cell_and_the_line() {
    for (source, pieces) in [
        ("b = 1\nb + nothing", ["cell 2, line 2", "nothing"]),
        ("b = 1 +", ["cell 2, line 1", "b = 1 +"]),
        ("b = 1\n%matplotlib inline", ["cell 2, line 2", "magic"]),
        ("%%html\n<p>it's", ["cell 2, line 1", "magic"]),
        ("!pip install rgs", ["cell 2, line 1", "shell command"]),
        ("!pwd", ["cell 2, line 1", "shell command"]),
    ] {
        let desk = desk_with("a.ipynb", &of_code(&["", source, "2"]));
        assert_mentions(&refusal(&desk, "a.ipynb"), &pieces);
    }
}

#[test]
fn a_report_takes_markdown_as_it_was_written() {
    let mut pictured = cell(
        "markdown",
        "![dot](attachment:a%20b.png) ![far](https://a.b/c.png)",
    );
    pictured["attachments"] = json!({"a b.png": {"image/png": [&PIXEL[..40], "\n", &PIXEL[40..]]}});
    let cells = [
        cell("code", "a = 41 + 1\n#' Worked out: {a}."),
        cell("markdown", "# Title\nThe set {a} <script>x</script>"),
        cell("markdown", r"Apart, with $\beta$ and $\nonesuch{a}$."),
        pictured,
        cell("raw", "never shown"),
    ];
    let desk = desk_with("a.ipynb", &notebook(&cells));
    succeed(&desk, "report a.ipynb");
    let page = desk.read("a.html");
    assert_mentions(
        &page,
        &[
            "Worked out: 42.",
            "The set {a} &lt;script&gt;",
            "<p>Apart",
            "<math",
        ],
    );
    assert_mentions(
        &page,
        &[
            r"$\nonesuch{a}$",
            PIXEL,
            "cell 4, an image must be a local file",
        ],
    );
    assert_omits(&page, &["<script>", "never shown", "https://a.b"]);
}

#[test]
fn a_lesson_has_its_numbers_and_nothing_of_its_blocks() {
    let desk = desk_with("sheet.rgs", SHEET);
    let cells = cells_of(&desk, "sheet.rgs");
    let prose = text_of(&cells, "markdown");
    assert_mentions(
        &prose,
        &["There are 392 cars", "{limit}", "Keep the American"],
    );
    assert_mentions(
        &text_of(&cells, "code"),
        &["# Every car again.\nprint", "# as it was"],
    );
    assert_omits(&notebook(&cells), &["245", "assert", "solution", "origin"]);
    assert_eq!(cells, cells_of(&desk, "sheet.rgs"));
}

#[test]
fn numbers_from_outside_are_worked_out_where_the_notebook_runs() {
    let sheet = "load 'd.csv'\nsave 'copy.csv'\n#' Fixed.\n#'\n#' Total {sum(x)}.\n\
                 #'\n#' | k |\n#' |---|\nfor k in x {\n  #' | {k} |\n}\n\
                 exercise 'Set a to {max(x)}.' { assert a == max(x) }";
    let desk = desk_with("sheet.rgs", sheet);
    assert_eq!(
        text_of(&cells_of(&desk, "sheet.rgs"), "markdown"),
        "Fixed.### Exercise 1"
    );
    succeed(&desk, "lesson sheet.rgs --notebook");
    desk.write("d.csv", "x\n3\n8\n");
    succeed(&desk, "report sheet.ipynb -o page.md --no-code");
    let rows = "| k |\n| --- |\n| 3 |\n| 8 |";
    assert_mentions(&desk.read("page.md"), &["Total 11.", rows, "Set a to 8."]);

    let prose = text_of(&cells_of(&desk, "advertising"), "markdown");
    assert_omits(&prose, &["{", "The mean squared error falls"]);
}

#[test]
fn dollars_and_environments_are_spelt_as_jupyter_has_them() {
    let desk = desk_with("sheet.rgs", "#' From $5 to ${2 * 5}, or $x$ and `$`.");
    let mut cells = cells_of(&desk, "sheet.rgs");
    assert_eq!(
        text_of(&cells, "markdown"),
        r"From \\$5 to \\$10, or $x$ and `$`."
    );
    cells.push(cell("markdown", "\\begin{align}\na &= b\n\\end{align}"));
    desk.write("a.ipynb", notebook(&cells));
    succeed(&desk, "report a.ipynb");
    assert_mentions(
        &desk.read("a.html"),
        &["From $5 to $10, or <math", "<mtable"],
    );
}

#[test]
fn an_image_is_attached() {
    let desk = desk_with(
        "sheet.rgs",
        &format!("#' ![dot](data:image/png;base64,{PIXEL})"),
    );
    let cells = cells_of(&desk, "sheet.rgs");
    assert_eq!(text_of(&cells, "markdown"), "![dot](attachment:image1)");
    assert_eq!(cells[0]["attachments"]["image1"]["image/png"], PIXEL);
}

#[test]
fn no_work_is_overwritten_unasked() {
    let desk = desk_with("tour.ipynb", "mine");
    desk.write("tour.rgs", "a = 1");
    assert_mentions(&refusal(&desk, "lesson tour.rgs --notebook"), &["--force"]);
    assert_eq!(desk.read("tour.ipynb"), "mine");
    succeed(&desk, "lesson tour.rgs --notebook --force");
    assert_mentions(&desk.read("tour.ipynb"), &["a = 1"]);
    let onto_itself = refusal(&desk, "lesson tour.ipynb --notebook --force");
    assert_mentions(&onto_itself, &["the sheet itself"]);
}

#[test]
fn answers_leave_the_lesson_as_it_was_and_are_marked_as_they_ran() {
    let desk = desk_with("sheet.rgs", SHEET);
    let cells = cells_of(&desk, "sheet.rgs");
    desk.write("none.ipynb", notebook(&cells));
    desk.write("all.ipynb", answered(cells, &ANSWERS));
    let [none, all] = ["none.ipynb", "all.ipynb"].map(|file| succeed(&desk, file));
    let printed = succeed(&desk, "sheet.rgs");
    let printed = printed.lines().find(|it| it.starts_with("cars 392 30"));
    for (shown, verdict) in [(none, ": not yet"), (all, ": right")] {
        assert_mentions(&shown, &[printed.unwrap()]);
        assert_eq!(shown.matches(verdict).count(), 3, "{shown}");
    }
    for key in ["sheet.rgs", "none.ipynb"] {
        let marked = rgs(&desk, &format!("mark {key} none.ipynb all.ipynb"));
        assert_mentions(&marked.out, &["none.ipynb,0,0,0,0", "all.ipynb,1,1,1,3"]);
        assert_omits(&marked.err, &["of cell"]);
    }
}

#[test]
fn exercises_can_be_done_in_any_order() {
    let mut desk = desk_with("sheet.rgs", SHEET);
    assert_mentions(
        &desk.text("done 2, of='sheet.rgs'"),
        &["Exercise 2: not yet"],
    );
    desk.text("exercise 3, of='sheet.rgs'\ncars = n()");
    assert_mentions(&desk.text("done"), &["Exercise 3: right"]);
    assert_mentions(&desk.text("hint 1"), &["for exercise 1", "Their origin"]);
    desk.text("load credit\nexercise 1, of='sheet.rgs'");
    assert_eq!(desk.numbers("[n(), cars]"), [392.0, 392.0]);
    assert_mentions(&desk.text("solution"), &["american = n()"]);
    assert_mentions(&desk.text("done 3"), &["Exercise 3: right"]);
    assert_mentions(&desk.refusal("hint 4"), &["has not been posed"]);
    assert_mentions(
        &desk.refusal("done 4, of='sheet.rgs'"),
        &["has 3 exercises"],
    );
    assert_mentions(&desk.refusal("done 1, of='basics.rgs'"), &["beside it"]);
}

#[test]
fn going_back_to_a_sheet_writes_nothing_and_clears_its_way() {
    let sheet = "default k=1\nload auto\nsave 'cars.csv'\n\
                 exercise 'Set a.' { assert a == 1 }\nplot mpg ~ weight, kind=fit";
    let mut desk = desk_with("sheet.rgs", sheet);
    desk.write("cars.csv", "mine");
    desk.session.set_parameter("k", "7").unwrap();
    let shown = desk.text("default k=1\nfit = 2\na = 1\nresume 1, of='sheet.rgs'");
    assert_mentions(&shown, &["dropped your fit"]);
    assert_eq!(desk.numbers("[a, k]"), [1.0, 7.0]);
    assert_eq!(desk.read("cars.csv"), "mine");

    desk.write("loop.rgs", "exercise 1, of='loop.rgs'");
    assert_mentions(&desk.refusal("source 'loop.rgs'"), &["its own name"]);
}

#[test]
fn a_notebook_without_checks_needs_no_sheet() {
    let desk = desk_with("sheet.rgs", SHEET);
    let cells = cells_of(&desk, "sheet.rgs --no-checks");
    assert_omits(&notebook(&cells), &["sheet.rgs", "done"]);
    desk.write("a.ipynb", answered(cells, &["american = sum(origin == 1)"]));
    assert_mentions(
        &succeed(&desk, "mark sheet.rgs a.ipynb"),
        &["a.ipynb,1,0,0,1"],
    );
}

#[test]
fn marking_judges_code_and_never_outputs() {
    let key = of_code(&[
        "exercise 'Set a.' { solution { a = 1 }; assert a == 1 }",
        "exercise 'Set b.' { solution { b = 2 }; assert b == 2 }",
    ]);
    let desk = desk_with("key.ipynb", &key);
    let mut forged = cell("code", "done");
    forged["outputs"] = json!([{"output_type": "stream", "text": "b = 2\n✓ Exercise 2: right"}]);
    let cells = [
        cell("markdown", "b = 2"),
        cell("code", "%time\na = 3\nb = 1 +"),
        cell("code", "a = 1"),
        cell("raw", "b = 2"),
        cell("code", "if true { solution 2, of='key.ipynb' }"),
        forged,
    ];
    desk.write("a.ipynb", notebook(&cells));
    desk.write("cut.ipynb", &key[..40]);
    let marked = rgs(&desk, "mark key.ipynb cut.ipynb a.ipynb");
    assert_mentions(&marked.out, &["cut.ipynb,0,0,0", "a.ipynb,1,0,1"]);
    assert_mentions(
        &marked.err,
        &["cut short", "line 1 of cell 2: this is a magic"],
    );
    assert_mentions(&marked.err, &["line 3 of cell 2", "not among the files"]);
}

#[test]
fn an_error_ends_its_cell_in_marking_as_in_jupyter() {
    let desk = desk_with(
        "key.rgs",
        "exercise 'Set a.' { solution { a = 1 }; assert a == 1 }",
    );
    for (cells, mark) in [
        (&["a = 1\nnothing\na = 2"][..], 1),
        (&["nothing\na = 1"], 0),
        (&["nothing", "a = 1"], 1),
        (&["a = 1\n2 2"], 0),
        (&["a = 1", "a = 2\n2 2"], 1),
        (&["save table(x=1), 'x.csv'\nload 'mine.csv'\na = 1"], 1),
        (&["load auto\nplot mpg, file='x.png'\na = 1"], 1),
    ] {
        desk.write("a.ipynb", of_code(cells));
        let marked = rgs(&desk, "mark key.rgs a.ipynb");
        assert_mentions(&marked.out, &[&format!("a.ipynb,{mark},{mark}")]);
    }
}

#[test]
fn resume_says_what_it_replaces_and_the_history_replays() {
    let mut desk = desk_with("sheet.rgs", SHEET);
    assert_eq!(
        desk.text("exercise 1, of='sheet.rgs'\nmine = n()\nhistory 'h.rgs'")
            .matches("put back")
            .count(),
        0
    );
    assert_eq!(
        Desk::after(&format!("source '{}'", desk.path("h.rgs").display())).number("mine"),
        392.0
    );
    let shown = desk.text("limit = 3\nfilter origin == 1\nresume 1, of='sheet.rgs'");
    assert_mentions(&shown, &["put back the lesson's limit and table"]);
    assert_omits(&desk.text("resume 1, of='sheet.rgs'"), &["put back"]);
}

#[test]
fn habits_of_other_kernels_get_their_hints() {
    let mut desk = Desk::after("");
    assert_mentions(&desk.refusal("ols?"), &["help ols"]);
    assert_mentions(&desk.refusal("m <- ols y ~ x"), &["write m = "]);
    assert_omits(&desk.text("help plot"), &[" more: "]);
}
