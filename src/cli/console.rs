//! Results to standard output; receipts, progress and errors to standard error.

use crate::context::{Context, Status};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Value;
use crate::render::terminal::{DIM, Screen};
use crate::render::{Digits, errors, json, report_of_all};
use crate::session::Output;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, MutexGuard, PoisonError};
use terminal_size::{Height, Width, terminal_size_of};

/// The least that a figure, with its axis, can be laid out in.
const NARROWEST_SCREEN: usize = 20;
/// Wider than any window, so that a wild `COLUMNS` does no harm.
const WIDEST_SCREEN: usize = 1000;

pub struct Console {
    is_json: bool,
    bar: Mutex<Option<ProgressBar>>,
    /// The lines in the result just shown. An empty line sets a result of several lines apart from
    /// its neighbours.
    lines_shown: AtomicUsize,
}

impl Console {
    pub fn new(is_json: bool) -> Self {
        Self {
            is_json,
            bar: Mutex::new(None),
            lines_shown: AtomicUsize::new(0),
        }
    }

    /// Measured each time, since the window may have been resized.
    pub fn screen(&self) -> Screen {
        screen_for(stdout().is_terminal(), terminal_size_of(stdout()))
    }

    pub fn error_screen(&self) -> Screen {
        screen_for(stderr().is_terminal(), terminal_size_of(stderr()))
    }

    /// The next result follows a prompt or an echo, and needs no line above it.
    pub fn start_afresh(&self) {
        self.lines_shown.store(0, Relaxed);
    }

    pub fn has_shown_a_block(&self) -> bool {
        self.lines_shown.load(Relaxed) > 1
    }

    /// Echoed statements and prose, which under `--json` keep off standard output.
    pub fn narrate(&self, text: impl FnOnce(&Screen) -> String) -> Result<()> {
        self.start_afresh();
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
        let mut slot = self.lock_bar();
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

    fn lock_bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.bar.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn write_to(&self, mut stream: impl Write, text: &str) -> Result<()> {
        // Held while writing, so that the bar is not drawn into the text.
        let mut slot = self.lock_bar();
        if let Some(bar) = slot.take() {
            bar.finish_and_clear();
        }
        stream.write_all(text.as_bytes()).map_err(cannot_write)?;
        stream.flush().map_err(cannot_write)
    }

    /// Puts an empty line above a result, if it or the one before has several lines.
    fn set_apart(&self, text: String) -> String {
        let lines = text.lines().count();
        let lines_before = self.lines_shown.swap(lines, Relaxed);
        if lines_before > 0 && lines_before.max(lines) > 1 {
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

    fn receipt(&self, lines: &[String]) {
        let screen = self.error_screen();
        let mut text = String::new();
        for (index, line) in lines.iter().enumerate() {
            let indent = if index == 0 { "" } else { "  " };
            for wrapped in screen.wrap(line, indent, "    ") {
                text += &screen.paint(DIM, &wrapped);
                text.push('\n');
            }
        }
        self.aside(&text);
    }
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
    let is_dumb = environment("TERM").is_some_and(|term| term == "dumb");
    screen.colour = is_terminal && !is_dumb && environment("NO_COLOR").is_none();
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
