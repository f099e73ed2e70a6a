use proptest::test_runner::{Config, RngSeed};
use rgs::commands::FAMILIES;
use rgs::error::{Error, Result};
use rgs::model::{Model, Value};
use rgs::render::terminal::Screen;
use rgs::render::{Digits, json, report_of_all};
use rgs::session::{Output, Session};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

#[derive(Default)]
struct Recorder {
    values: Mutex<Vec<Value>>,
    text: Mutex<String>,
}

impl Output for Recorder {
    fn show(&self, values: &[Value], digits: Digits) -> Result<()> {
        let text = Screen {
            digits,
            ..Screen::default()
        }
        .render(&report_of_all(values, digits)?);
        self.values.lock().unwrap().extend_from_slice(values);
        self.text.lock().unwrap().push_str(&text);
        Ok(())
    }

    fn receipt(&self, lines: &[String]) {
        self.text
            .lock()
            .unwrap()
            .push_str(&(lines.join("\n  ") + "\n"));
    }
}

/// A session in a folder of its own.
pub struct Desk {
    pub session: Session,
    recorder: Arc<Recorder>,
    folder: TempDir,
}

impl Desk {
    pub fn after(script: &str) -> Self {
        let (recorder, folder) = (Arc::new(Recorder::default()), tempfile::tempdir().unwrap());
        let mut session = Session::new(&FAMILIES, recorder.clone());
        session.folder = folder.path().to_owned();
        let mut desk = Self {
            session,
            recorder,
            folder,
        };
        desk.text(script);
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// All that a script shows, receipts included.
    pub fn attempt(&mut self, script: &str) -> Result<String> {
        self.recorder.values.lock().unwrap().clear();
        let outcome = self.session.execute_text("test", script);
        let text = std::mem::take(&mut *self.recorder.text.lock().unwrap());
        outcome.map(|()| text)
    }

    #[track_caller]
    pub fn text(&mut self, script: &str) -> String {
        self.attempt(script)
            .unwrap_or_else(|error| panic!("{}", explain(&error)))
    }

    /// As [`Desk::text`], on one line.
    #[track_caller]
    pub fn words(&mut self, script: &str) -> String {
        self.text(script)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// The error's message and its hint.
    #[track_caller]
    pub fn refusal(&mut self, script: &str) -> String {
        let error = self.attempt(script).expect_err(script);
        assert!(
            !error.message.contains("internal fault"),
            "{script}: {error}"
        );
        format!("{}; {}", error.message, error.hint.unwrap_or_default())
    }

    #[track_caller]
    pub fn value(&mut self, script: &str) -> Value {
        self.text(script);
        self.recorder.values.lock().unwrap().pop().expect(script)
    }

    #[track_caller]
    pub fn json(&mut self, script: &str) -> String {
        json::render(&self.value(script)).unwrap()
    }

    #[track_caller]
    pub fn numbers(&mut self, script: &str) -> Vec<f64> {
        match self.value(script).plain() {
            Value::Vector(vector) => vector.values().to_vec(),
            other => panic!("{script} gave {}", other.description()),
        }
    }

    #[track_caller]
    pub fn number(&mut self, script: &str) -> f64 {
        self.numbers(script)[0]
    }

    #[track_caller]
    pub fn model(&mut self, script: &str) -> Arc<dyn Model> {
        rgs::session::as_model(&self.value(script)).unwrap()
    }

    /// Two scripts must give the same numbers.
    #[track_caller]
    pub fn agree(&mut self, first: &str, second: &str, tolerance: f64) {
        let (got, expected) = (self.numbers(first), self.numbers(second));
        assert!(
            close(&got, &expected, tolerance),
            "{first}\n  {got:?}\n{second}\n  {expected:?}"
        );
    }
}

pub fn explain(error: &Error) -> String {
    rgs::render::errors::render(error, &Screen::default())
}

/// Relative to the largest expected value. Missing equals missing.
pub fn close(got: &[f64], expected: &[f64], tolerance: f64) -> bool {
    let scale = expected
        .iter()
        .fold(0.0, |top: f64, value| top.max(value.abs()));
    got.len() == expected.len()
        && got.iter().zip(expected).all(|(a, b)| {
            a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= tolerance * scale
        })
}

#[track_caller]
pub fn assert_mentions(text: &str, pieces: &[&str]) {
    pieces
        .iter()
        .for_each(|piece| assert!(text.contains(piece), "no {piece:?} in:\n{text}"));
}

/// The same cases on every run.
pub fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The binary in `folder`, offline, and cut off from the user's own settings.
pub fn binary(folder: &Path) -> Command {
    isolated(Command::new(env!("CARGO_BIN_EXE_rgs")), folder)
}

pub fn isolated(mut command: Command, folder: &Path) -> Command {
    command
        .current_dir(folder)
        .env("RGS_OFFLINE", "1")
        .env("RGS_HOME", folder)
        .stdin(Stdio::null());
    for name in ["RGS_DATA", "RGS_ADVERTISING_URL", "COLUMNS", "NO_COLOR"] {
        command.env_remove(name);
    }
    command
}

pub struct Finished {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

pub fn finish(command: &mut Command) -> Finished {
    let output = command.output().unwrap();
    Finished {
        status: output.status.code(),
        out: String::from_utf8(output.stdout).unwrap(),
        err: String::from_utf8(output.stderr).unwrap(),
    }
}
