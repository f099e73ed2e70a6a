//! `rgs mark`, on keys and hand-ins in a temporary folder.

mod confinement;
mod judging;
mod limits;

use crate::support::{Finished, assert_mentions, assert_omits, binary, finish};
use std::path::PathBuf;
use std::process::Command;
use tempfile::TempDir;

/// Two exercises, whose answers are `a = 1` and `b = 2`.
const KEY: &str = r#"
exercise "Set a to one." {
  solution { a = 1 }
  assert a == 1, "a should be one"
}
exercise "Set b to two." {
  solution { b = 2 }
  assert b == 2, "b should be two"
}"#;

struct Class {
    folder: TempDir,
}

impl Class {
    fn with_key(key: &str) -> Self {
        let class = Self {
            folder: tempfile::tempdir().unwrap(),
        };
        class.write("key.rgs", key);
        class
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = binary(self.folder.path());
        // So wide that no message is wrapped.
        command.env("COLUMNS", "1000").arg("mark").args(arguments);
        command
    }

    /// The command that marks these texts, as the files 1.rgs, 2.rgs and so on.
    fn marking(&self, options: &[&str], hand_ins: &[&str]) -> Command {
        let mut command = self.command(&["key.rgs"]);
        for (text, number) in hand_ins.iter().zip(1..) {
            let name = format!("{number}.rgs");
            self.write(&name, text);
            command.arg(name);
        }
        command.args(options);
        command
    }

    /// Each hand-in must get its marks, written as in "10". Gives the remarks.
    #[track_caller]
    fn expect(&self, options: &[&str], cases: &[(&str, &str)]) -> String {
        let (hand_ins, expected): (Vec<&str>, Vec<&str>) = cases.iter().copied().unzip();
        let finished = finish(&mut self.marking(options, &hand_ins));
        assert_eq!(marks(&finished), expected, "{}", finished.err);
        finished.err
    }
}

#[track_caller]
fn marks(finished: &Finished) -> Vec<String> {
    assert_eq!(finished.status, Some(0), "{}", finished.err);
    let rows = finished.out.lines().skip(1).map(|row| {
        let cells: Vec<&str> = row.split(',').collect();
        cells[1..cells.len() - 1].concat()
    });
    rows.collect()
}

#[test]
fn marks_go_to_standard_output_and_reasons_to_standard_error() {
    let class = Class::with_key(KEY);
    let finished = finish(&mut class.marking(&[], &["a = 1\nb = 2", "a = 1\nb = 3"]));
    assert_eq!(
        finished.out,
        "file,exercise1,exercise2,total\n1.rgs,1,1,2\n2.rgs,1,0,1\n"
    );
    assert_eq!(
        finished.err,
        "1.rgs: 2 of 2\n2.rgs: 1 of 2\n  exercise 2: b should be two\n"
    );
}

#[test]
fn a_hand_in_goes_on_past_errors_and_quit() {
    let remarks = Class::with_key(KEY).expect(
        &[],
        &[
            ("a = 1\nnonsense(3)\nx = (1 +\nb = 2", "11"),
            ("a <- 1\nb = 2", "01"),
            ("a = 1\nquit\nb = 2", "11"),
            ("rgs> a = 1\nrgs> a\n1\nrgs> b = 2", "11"),
            ("Question 1:\na = 1", "10"),
            ("a = 1\nfunction f(x) { f(x) }\nf(1)\nb = 2", "11"),
            ("a = 1\nassert a == 5\nb = 2", "11"),
        ],
    );
    assert_mentions(
        &remarks,
        &["line 2: ", "line 3: ", "line 1: `<-`", "prose with #"],
    );
}

#[test]
fn any_encoding_is_read_and_a_file_that_cannot_be_gets_zeros() {
    let class = Class::with_key(KEY);
    let text = "a = 1 # é\r\nb = 2\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    class.write("1", format!("\u{feff}{text}"));
    class.write("2", [&[0xff, 0xfe], &utf16[..]].concat());
    class.write("3", utf16);
    class.write("4", b"a = 1 # caf\xe9\rb = 2");
    class.write("5", " \n");
    class.write("6/inner", "a = 1");
    class.write("7", (0..=255).collect::<Vec<u8>>());
    let files = ["key.rgs", "1", "2", "3", "4", "5", "6", "7", "8"];
    let finished = finish(&mut class.command(&files));
    assert_eq!(
        marks(&finished),
        ["11", "11", "11", "11", "00", "00", "00", "00"]
    );
    assert_mentions(
        &finished.err,
        &["it is empty", "not a plain file", "cannot be read"],
    );
}

#[test]
fn names_stay_text() {
    let names = ["=1+1.rgs", "@x", "-y", "a,\"b\"\n\u{1b}[2J"];
    let finished = finish(Class::with_key(KEY).command(&["key.rgs", "--"]).args(names));
    assert_mentions(
        &finished.out,
        &["\n'=1+1.rgs,", "\n'@x,", "\n'-y,", "\n\"a,\"\"b\"\"\n"],
    );
    assert_omits(&finished.err, &["\u{1b}"]);
}

#[test]
fn a_pattern_that_the_shell_left_alone_is_expanded() {
    let class = Class::with_key(KEY);
    class.write("in/ann.rgs", "a = 1");
    class.write("in/bob.rgs", "b = 2");
    let finished = finish(&mut class.command(&["key.rgs", "in/*.rgs"]));
    assert_eq!(marks(&finished), ["10", "01"]);
}

#[test]
fn a_faulty_key_marks_nothing() {
    for (key, cause) in [
        (
            "exercise 'q' { solution { a = 2 }; assert a == 1 }",
            "fails its checks",
        ),
        (
            "exercise 'q' { solution { a = z }; assert a == 1 }",
            "the solution of exercise 1",
        ),
        ("load \"gone.csv\"", "gone.csv"),
        ("a = 1", "has no exercises"),
        ("exercise 'q' { assert a == 1 }", "has no solution"),
        ("source 'sheet.rgs'", "must stand in the key itself"),
    ] {
        let class = Class::with_key(key);
        class.write("sheet.rgs", KEY);
        let finished = finish(&mut class.marking(&[], &["a = 1"]));
        assert_eq!((finished.status, &finished.out[..]), (Some(1), ""));
        assert_mentions(&finished.err, &[cause]);
    }
}

#[test]
fn a_lesson_may_be_the_key() {
    let lesson = rgs::lessons::find("basics").unwrap();
    let statements = rgs::syntax::parse(&lesson).unwrap();
    let exercises = statements.iter().filter_map(|it| it.exercise());
    let solutions: Vec<&str> = exercises
        .map(|exercise| &exercise.solution.as_ref().unwrap().text[..])
        .collect();
    let class = Class::with_key("");
    class.write("all.rgs", solutions.join("\n"));
    class.write("none.rgs", &lesson.text);
    let finished = finish(&mut class.command(&["basics", "all.rgs", "none.rgs"]));
    let expected = ["1", "0"].map(|mark| mark.repeat(solutions.len()));
    assert_eq!(marks(&finished), expected, "{}", finished.err);
}
