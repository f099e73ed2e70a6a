//! Results to standard output; receipts, progress and errors to standard error.

use crate::context::{Progress, checkpoint};
use crate::error::{Error, ErrorKind, Result};
use crate::model::Value;
use crate::render::terminal::{DIM, Screen};
use crate::render::{Digits, errors, json, report_of_all};
use crate::session::Output;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{IsTerminal, Write, stderr, stdout};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

pub struct Console {
    is_json: bool,
    bar: Mutex<Option<ProgressBar>>,
    /// The lines in the result just shown. An empty line sets a result of several lines apart from its neighbours.
    lines_shown: AtomicUsize,
}

fn screen_for(
    is_terminal: bool,
    size: Option<(terminal_size::Width, terminal_size::Height)>,
) -> Screen {
    let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
    let (usual, given) = (
        Screen::default(),
        variable("COLUMNS").and_then(|columns| columns.parse().ok()),
    );
    Screen {
        width: size
            .map(|(width, _)| usize::from(width.0))
            .or(given)
            .unwrap_or(usual.width)
            .clamp(20, 1000),
        height: size.map_or(usual.height, |(_, height)| height.0.into()),
        colour: is_terminal
            && variable("NO_COLOR").is_none()
            && variable("TERM").is_none_or(|term| term != "dumb"),
        ..usual
    }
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
        screen_for(
            stdout().is_terminal(),
            terminal_size::terminal_size_of(stdout()),
        )
    }

    pub fn error_screen(&self) -> Screen {
        screen_for(
            stderr().is_terminal(),
            terminal_size::terminal_size_of(stderr()),
        )
    }

    fn write(&self, mut stream: impl Write, text: &str) -> Result<()> {
        // Held while writing, so that the bar is not drawn into the text.
        let mut bar = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        bar.take().inspect(|bar| bar.finish_and_clear());
        stream
            .write_all(text.as_bytes())
            .and_then(|()| stream.flush())
            .map_err(|cause| match cause.kind() {
                std::io::ErrorKind::BrokenPipe => {
                    Error::new("the reader has gone").of_kind(ErrorKind::Quit)
                }
                _ => {
                    error!("cannot write the output: {cause}"; "check the free space where it goes")
                }
            })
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
            self.write(stderr(), &text(&self.error_screen()))
        } else {
            self.write(stdout(), &text(&self.screen()))
        }
    }

    /// There is nowhere left to report a failure to write here.
    pub fn aside(&self, text: &str) {
        let _ = self.write(stderr(), text);
    }

    pub fn error(&self, error: &Error) {
        match error.kind {
            ErrorKind::Quit => {}
            ErrorKind::Interrupted => self.aside("interrupted; nothing was changed\n"),
            _ => self.aside(&errors::render(error, &self.error_screen())),
        }
    }

    /// Draws the running task's bar, or a spinner where it has no steps to count.
    pub fn show_progress(&self) {
        let mut slot = self.bar.lock().unwrap_or_else(PoisonError::into_inner);
        let bar = slot.get_or_insert_with(|| ProgressBar::new(1));
        let (label, done, steps) = Progress::current().unwrap_or(("working", 0, 0));
        let template = if steps > 1 {
            "{spinner} {msg} [{bar:24}] {percent}%  (Ctrl-C stops)"
        } else {
            "{spinner} {msg}  (Ctrl-C stops)"
        };
        bar.set_style(
            ProgressStyle::with_template(template)
                .unwrap_or_else(|_| ProgressStyle::default_bar())
                .progress_chars("=> "),
        );
        bar.update(|state| {
            state.set_len(steps);
            state.set_pos(done);
        });
        bar.set_message(label);
    }
}

impl Output for Console {
    fn show(&self, values: &[Value], digits: Digits) -> Result<()> {
        let text = if self.is_json {
            values
                .iter()
                .map(|value| Ok(json::render(value)? + "\n"))
                .collect::<Result<String>>()?
        } else {
            let text = Screen {
                digits,
                ..self.screen()
            }
            .render(&report_of_all(values, digits)?);
            let lines = text.lines().count();
            let before = self.lines_shown.swap(lines, Relaxed);
            if before > 0 && before.max(lines) > 1 {
                format!("\n{text}")
            } else {
                text
            }
        };
        checkpoint()?;
        self.write(stdout(), &text)
    }

    fn receipt(&self, lines: &[String]) {
        let screen = self.error_screen();
        let wrapped = lines.iter().enumerate().flat_map(|(index, line)| {
            screen.wrap(line, if index == 0 { "" } else { "  " }, "    ")
        });
        if checkpoint().is_ok() {
            self.aside(
                &wrapped
                    .map(|line| screen.paint(DIM, &line) + "\n")
                    .collect::<String>(),
            );
        }
    }
}
