//! What the tests share: a session to type into, the binary, and ways to compare.

use proptest::test_runner::{Config, RngSeed};
use rgs::commands::SECTIONS;
use rgs::context::Context;
use rgs::error::{Error, Result};
use rgs::model::{Fit, Value};
use rgs::render::terminal::Screen;
use rgs::render::{Digits, json, report_of_all};
use rgs::session::{Output, Session};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use tempfile::TempDir;

/// The width of the default screen.
const SCREEN_COLUMNS: usize = 80;

/// Keeps what a session shows.
#[derive(Default)]
struct Recorder {
    values: Mutex<Vec<Value>>,
    text: Mutex<String>,
}

impl Output for Recorder {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        let screen = Screen {
            digits,
            ..Screen::default()
        };
        let text = screen.render(&report_of_all(values, digits, context)?);
        self.values.lock().unwrap().extend_from_slice(values);
        self.text.lock().unwrap().push_str(&text);
        Ok(())
    }

    fn write(&self, text: &str) -> Result<()> {
        self.text.lock().unwrap().push_str(text);
        Ok(())
    }

    fn receipt(&self, lines: &[String]) {
        let text = lines.join("\n  ") + "\n";
        self.text.lock().unwrap().push_str(&text);
    }
}

/// A session in a folder of its own.
pub struct Desk {
    pub session: Session,
    recorder: Arc<Recorder>,
    folder: TempDir,
}

impl Desk {
    /// A new session that has run `script`.
    pub fn after(script: &str) -> Self {
        let recorder = Arc::new(Recorder::default());
        let folder = tempfile::tempdir().unwrap();
        let mut session = Session::new(&SECTIONS, recorder.clone());
        session.folder = folder.path().to_owned();
        let mut desk = Self {
            session,
            recorder,
            folder,
        };
        desk.text(script);
        desk
    }

    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(name)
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

    /// As [`Desk::attempt`], for a script that must succeed.
    #[track_caller]
    pub fn text(&mut self, script: &str) -> String {
        match self.attempt(script) {
            Ok(text) => text,
            Err(error) => panic!("{}", explain(&error)),
        }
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

    /// The last value that a script shows.
    #[track_caller]
    pub fn value(&mut self, script: &str) -> Value {
        self.text(script);
        self.last_shown().expect(script)
    }

    /// By the latest script.
    pub fn last_shown(&self) -> Option<Value> {
        self.recorder.values.lock().unwrap().last().cloned()
    }

    #[track_caller]
    pub fn json(&mut self, script: &str) -> String {
        json::render(&self.value(script), &Context::default()).unwrap()
    }

    #[track_caller]
    pub fn numbers(&mut self, script: &str) -> Vec<f64> {
        match self.value(script).plain() {
            Value::Vector(vector) => vector.values().to_vec(),
            other => panic!("{script} gave {}", other.description()),
        }
    }

    #[track_caller]
    pub fn array<const N: usize>(&mut self, script: &str) -> [f64; N] {
        self.numbers(script).try_into().expect(script)
    }

    #[track_caller]
    pub fn strings(&mut self, script: &str) -> Vec<String> {
        serde_json::from_str(&self.json(script)).expect(script)
    }

    #[track_caller]
    pub fn number(&mut self, script: &str) -> f64 {
        self.numbers(script)[0]
    }

    #[track_caller]
    pub fn model(&mut self, script: &str) -> Arc<Fit> {
        rgs::session::as_model(&self.value(script)).unwrap()
    }

    /// Two scripts must give the same numbers.
    #[track_caller]
    pub fn agree(&mut self, first: &str, second: &str, tolerance: impl Into<Tolerance>) {
        let got = self.numbers(first);
        let expected = self.numbers(second);
        assert_close(&got, &expected, tolerance, &format!("{first}\n{second}"));
    }
}

/// An error as the user sees it.
pub fn explain(error: &Error) -> String {
    rgs::render::errors::render(error, &Screen::default())
}

/// How far a number may be from the expected one. A plain `f64` is a relative tolerance.
#[derive(Clone, Copy, Debug)]
pub struct Tolerance {
    relative: f64,
    absolute: f64,
}

impl Tolerance {
    /// As a share of each expected value by itself.
    pub const fn relative(relative: f64) -> Self {
        Self {
            relative,
            absolute: 0.0,
        }
    }

    /// Also allows any difference up to `absolute`, for expected values that are zero or mere
    /// rounding noise.
    pub const fn with_floor(self, absolute: f64) -> Self {
        Self { absolute, ..self }
    }

    /// Missing equals missing, and an infinity only itself.
    fn allows(self, got: f64, expected: f64) -> bool {
        if !expected.is_finite() {
            return got == expected || (got.is_nan() && expected.is_nan());
        }
        (got - expected).abs() <= self.absolute.max(self.relative * expected.abs())
    }
}

impl From<f64> for Tolerance {
    fn from(relative: f64) -> Self {
        Self::relative(relative)
    }
}

/// The first way in which `got` is not close to `expected`.
fn mismatch(got: &[f64], expected: &[f64], tolerance: Tolerance) -> Option<String> {
    if got.len() != expected.len() {
        return Some(format!("got {got:?}, not {expected:?}"));
    }
    let index = (0..got.len()).find(|&index| !tolerance.allows(got[index], expected[index]))?;
    Some(format!(
        "[{index}] is {:e}, not {:e}, by {tolerance:?}",
        got[index], expected[index]
    ))
}

pub fn close(got: &[f64], expected: &[f64], tolerance: impl Into<Tolerance>) -> bool {
    mismatch(got, expected, tolerance.into()).is_none()
}

#[track_caller]
pub fn assert_close(got: &[f64], expected: &[f64], tolerance: impl Into<Tolerance>, what: &str) {
    if let Some(mismatch) = mismatch(got, expected, tolerance.into()) {
        panic!("{what}\n  {mismatch}");
    }
}

#[track_caller]
pub fn assert_mentions(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(text.contains(piece), "no {piece:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_omits(text: &str, pieces: &[&str]) {
    for piece in pieces {
        assert!(!text.contains(piece), "{piece:?} in:\n{text}");
    }
}

#[track_caller]
pub fn assert_fits_screen(text: &str) {
    for line in text.lines() {
        let fits = line.chars().count() <= SCREEN_COLUMNS;
        assert!(fits, "{line:?} is too long in:\n{text}");
    }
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

/// A path from the root of the repository.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn read_project_file(path: &str) -> String {
    std::fs::read_to_string(project(path)).unwrap()
}

/// At any depth.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in std::fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(files_under(&path));
        } else {
            files.push(path);
        }
    }
    files
}

/// The binary in `folder`, offline, and cut off from the user's own settings.
pub fn binary(folder: &Path) -> Command {
    isolated(Command::new(env!("CARGO_BIN_EXE_rgs")), folder)
}

/// As [`binary`], for a command that starts it.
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
    /// `None` if a signal killed it.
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

#[test]
fn each_value_is_compared_on_its_own_scale() {
    assert!(close(&[1e6 + 1e-4, f64::NAN], &[1e6, f64::NAN], 1e-9));
    assert!(!close(&[1e6, 2e-6], &[1e6, 1e-6], 1e-9));
    assert!(!close(&[1.0], &[f64::INFINITY], 1e-9));
    assert!(!close(&[f64::NAN], &[1.0], 1e-9));
    assert!(!close(&[1e-17], &[0.0], 1e-9));
    assert!(close(
        &[1e-17],
        &[0.0],
        Tolerance::relative(1e-9).with_floor(1e-15)
    ));
}
