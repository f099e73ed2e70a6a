//! Results to standard output; receipts, progress and errors to standard error.

use super::platform;
use crate::context::{Context, Status};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Value;
use crate::render::prose::{self, Prose};
use crate::render::terminal::Screen;
use crate::render::{Digits, errors, json, report_of_all};
use crate::session::{Output, Posed};
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use terminal_size::{Height, Width, terminal_size_of};

/// The least that a figure, with its axis, can be laid out in.
const NARROWEST_SCREEN: usize = 20;
/// Wider than any window, so that a wild `COLUMNS` does no harm.
const WIDEST_SCREEN: usize = 1000;
/// A result of this many lines is set apart from its neighbours.
const LINES_IN_A_BLOCK: usize = 2;

pub struct Console {
    is_json: bool,
    bar: Mutex<Option<ProgressBar>>,
    /// The lines in the result just shown.
    lines_shown: AtomicUsize,
    has_narrated: AtomicBool,
    shows_prose: AtomicBool,
    has_prompt: AtomicBool,
    /// What has been written to either stream, while it is being held back.
    held: Mutex<Option<Vec<String>>>,
}

impl Console {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            bar: Mutex::new(None),
            lines_shown: AtomicUsize::new(0),
            has_narrated: AtomicBool::new(false),
            shows_prose: AtomicBool::new(false),
            has_prompt: AtomicBool::new(false),
            held: Mutex::new(None),
        }
    }

    /// Measured each time, since the window may have been resized.
    pub fn screen(&self) -> Screen {
        screen_for(stdout().is_terminal(), terminal_size_of(stdout()))
    }

    pub fn error_screen(&self) -> Screen {
        screen_for(stderr().is_terminal(), terminal_size_of(stderr()))
    }

    /// Whether the terminal can move its cursor.
    pub fn can_erase(&self) -> bool {
        !is_dumb()
    }

    /// Someone will be able to type, and so to answer an exercise.
    pub fn expect_prompt(&self) {
        self.has_prompt.store(true, Relaxed);
    }

    pub fn show_prose(&self, shows_prose: bool) {
        self.shows_prose.store(shows_prose, Relaxed);
    }

    /// Whatever comes next has an empty line above it, unless it comes first.
    pub fn leave_gap(&self) {
        if self.has_narrated.load(Relaxed) {
            self.lines_shown.fetch_max(LINES_IN_A_BLOCK, Relaxed);
        }
    }

    /// Gives what `work` writes, a piece for each write, in place of showing it.
    pub fn holding<T>(&self, work: impl FnOnce() -> T) -> (T, Vec<String>) {
        *lock(&self.held) = Some(Vec::new());
        let outcome = work();
        (outcome, lock(&self.held).take().unwrap_or_default())
    }

    pub fn holds_text(&self) -> bool {
        let held = lock(&self.held);
        held.iter().flatten().any(|piece| !piece.is_empty())
    }

    /// Text that was held back.
    pub fn write_page(&self, text: &str) -> Result<()> {
        self.write_to(stdout(), text)
    }

    /// The next result follows a prompt or an echo, and needs no line above it.
    pub fn start_afresh(&self) {
        self.lines_shown.store(0, Relaxed);
    }

    pub fn has_shown_a_block(&self) -> bool {
        self.lines_shown.load(Relaxed) >= LINES_IN_A_BLOCK
    }

    /// Echoed statements and prose, which under `--json` keep off standard output.
    pub fn narrate(&self, text: impl FnOnce(&Screen) -> String) -> Result<()> {
        self.start_afresh();
        self.has_narrated.store(true, Relaxed);
        if self.is_json {
            self.write_to(stderr(), &text(&self.error_screen()))
        } else {
            self.write_to(stdout(), &text(&self.screen()))
        }
    }

    /// There is nowhere left to report a failure to write here.
    pub fn aside(&self, text: &str) {
        let _ = self.write_to(stderr(), text);
    }

    pub fn error(&self, error: &Error) {
        match error.kind {
            ErrorKind::Quit => {}
            ErrorKind::Interrupted => self.aside("interrupted; nothing was changed\n"),
            _ => self.aside(&errors::render(error, &self.error_screen())),
        }
    }

    /// Draws the running task's bar, or a spinner where it has no steps to count.
    pub fn show_progress(&self, status: Option<Status>) {
        let mut slot = lock(&self.bar);
        let bar = slot.get_or_insert_with(|| ProgressBar::new(1));
        let Status {
            label,
            steps_done,
            steps,
        } = status.unwrap_or(Status {
            label: "working",
            steps_done: 0,
            steps: 0,
        });
        bar.set_style(progress_style(steps));
        bar.update(|state| {
            state.set_len(steps);
            state.set_pos(steps_done);
        });
        bar.set_message(label);
    }

    /// Any writing clears the bar first.
    pub fn clear_progress(&self) {
        self.aside("");
    }

    fn write_to(&self, mut stream: impl Write, text: &str) -> Result<()> {
        // Held while writing, so that the bar is not drawn into the text.
        let mut slot = lock(&self.bar);
        if let Some(bar) = slot.take() {
            bar.finish_and_clear();
        }
        if let Some(held) = lock(&self.held).as_mut() {
            held.push(text.to_owned());
            return Ok(());
        }
        stream.write_all(text.as_bytes()).map_err(cannot_write)?;
        stream.flush().map_err(cannot_write)
    }

    /// Puts an empty line above a result, if it or the one before has several lines.
    fn set_apart(&self, text: String) -> String {
        let lines = text.lines().count();
        let lines_before = self.lines_shown.swap(lines, Relaxed);
        if lines_before > 0 && lines_before.max(lines) >= LINES_IN_A_BLOCK {
            format!("\n{text}")
        } else {
            text
        }
    }
}

impl Output for Console {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        let text = if self.is_json {
            json_lines(values, context)?
        } else {
            let screen = Screen {
                digits,
                ..self.screen()
            };
            self.set_apart(screen.render(&report_of_all(values, digits, context)?))
        };
        context.checkpoint()?;
        self.write_to(stdout(), &text)
    }

    fn write(&self, text: &str) -> Result<()> {
        self.start_afresh();
        self.write_to(stdout(), text)
    }

    fn exercise(&self, posed: &Posed, context: &Context) -> Result<()> {
        let is_due = posed.was_due && self.has_prompt.load(Relaxed);
        self.show(&[posed.shown(is_due)], Digits::default(), context)
    }

    fn wants_prose(&self) -> bool {
        self.shows_prose.load(Relaxed)
    }

    fn prose(&self, prose: &Prose) -> Result<()> {
        let has_narrated = self.has_narrated.load(Relaxed);
        let gap = if has_narrated { "\n" } else { "" };
        let report = prose::to_report(prose);
        self.narrate(|screen| format!("{gap}{}", screen.render(&report)))?;
        self.leave_gap();
        Ok(())
    }

    fn receipt(&self, lines: &[String]) {
        self.aside(&self.error_screen().receipt(lines));
    }
}

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn is_dumb() -> bool {
    environment("TERM").is_some_and(|term| term == "dumb") || !platform::obeys_escapes()
}

fn screen_for(is_terminal: bool, size: Option<(Width, Height)>) -> Screen {
    let mut screen = Screen::default();
    if let Some((Width(width), Height(height))) = size {
        screen.width = width.into();
        screen.height = height.into();
    } else if let Some(columns) = environment("COLUMNS") {
        screen.width = columns.parse().unwrap_or(screen.width);
    }
    screen.width = screen.width.clamp(NARROWEST_SCREEN, WIDEST_SCREEN);
    screen.colour = is_terminal && !is_dumb() && environment("NO_COLOR").is_none();
    screen
}

/// A variable that is set, and not to nothing.
fn environment(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn progress_style(steps: u64) -> ProgressStyle {
    let template = if steps > 1 {
        "{spinner} {msg} [{bar:24}] {percent}%  (Ctrl-C stops)"
    } else {
        "{spinner} {msg}  (Ctrl-C stops)"
    };
    ProgressStyle::with_template(template)
        .unwrap_or_else(|_| ProgressStyle::default_bar())
        .progress_chars("=> ")
}

fn json_lines(values: &[Value], context: &Context) -> Result<String> {
    values
        .iter()
        .map(|value| Ok(json::render(value, context)? + "\n"))
        .collect()
}

fn cannot_write(cause: io::Error) -> Error {
    if cause.kind() == io::ErrorKind::BrokenPipe {
        Error::new("the reader has gone").of_kind(ErrorKind::Quit)
    } else if matches!(
        cause.kind(),
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded
    ) {
        error!("cannot write the output: the disk is full"; "free some space where it goes")
    } else {
        error!("cannot write the output: {cause}"; "check the free space where it goes")
    }
}
