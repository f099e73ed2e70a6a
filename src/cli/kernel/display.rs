//! Publishes what a running cell shows.

use super::bundle::Bundle;
use super::messages::Request;
use crate::cli::console::lock;
use crate::cli::report::cautions;
use crate::context::{Context, Status};
use crate::error::Result;
use crate::model::Value;
use crate::render::prose::Prose;
use crate::render::terminal::Screen;
use crate::render::{Digits, report_of_all};
use crate::session::Output;
use serde_json::json;
use std::sync::Mutex;

/// A browser labours under more, so any others come as plain text.
const MOST_DISPLAYS: usize = 500;
/// Nobody reads as much, and a loop without end would fill the memory.
const MOST_MEGABYTES: usize = 10;
/// Prose is sent whole each time that it grows, so longer prose waits for the end of its statement.
const MOST_BYTES_OF_GROWING_PROSE: usize = 100_000;
const BAR_WIDTH: u64 = 24;
const STDOUT: &str = "stdout";
const STDERR: &str = "stderr";

pub struct Display(Mutex<Area>);

/// The place under one cell.
struct Area {
    /// `None` for a silent cell, and once the cell has ended, since a statement that was left behind
    /// may still be running.
    request: Option<Request>,
    /// The cell's number, while its last statement runs and if that is an expression.
    result_number: Option<usize>,
    /// Gathered between two ticks, since a message for each line would swamp the client.
    text: String,
    stream: &'static str,
    /// Of all that the cell has shown, as plain text.
    text_bytes: usize,
    displays: usize,
    prose: Option<OpenProse>,
    progress: Option<Progress>,
}

struct Progress {
    display: usize,
    text: String,
}

/// The latest prose, to whose table or list a loop may yet add.
struct OpenProse {
    prose: Prose,
    text_bytes: usize,
    display: Option<usize>,
    is_published: bool,
}

impl Display {
    pub fn new(request: Option<Request>) -> Self {
        Self(Mutex::new(Area {
            request,
            result_number: None,
            text: String::new(),
            stream: STDOUT,
            text_bytes: 0,
            displays: 0,
            prose: None,
            progress: None,
        }))
    }

    pub fn expect_result(&self, cell_number: usize) {
        lock(&self.0).result_number = Some(cell_number);
    }

    pub fn flush(&self) {
        lock(&self.0).flush();
    }

    /// Publishes what a statement that is still running has shown so far.
    pub fn keep_up(&self) {
        let mut area = lock(&self.0);
        let is_short = |open: &OpenProse| open.text_bytes <= MOST_BYTES_OF_GROWING_PROSE;
        if area.prose.as_ref().is_none_or(is_short) {
            area.flush();
        }
    }

    pub fn require_room(&self) -> Result<()> {
        lock(&self.0).require_room()
    }

    pub fn show_progress(&self, status: Option<Status>) {
        let mut area = lock(&self.0);
        let text = progress_text(status);
        let earlier = area.progress.as_ref();
        if earlier.is_some_and(|it| it.text == text) {
            return;
        }
        let display = earlier.map(|it| it.display);
        let display = area.publish_in(display, Bundle::of_text(&text));
        area.progress = Some(Progress { display, text });
    }

    /// The protocol can empty one display, but cannot take it away.
    pub fn clear_progress(&self) {
        let mut area = lock(&self.0);
        if let Some(Progress { display, .. }) = area.progress.take() {
            area.publish_in(Some(display), Bundle::of_text(""));
        }
    }

    pub fn close(&self) {
        let mut area = lock(&self.0);
        area.flush();
        area.request = None;
    }

    fn add_values(
        &self,
        values: &[Value],
        digits: Digits,
        context: &Context,
        may_be_result: bool,
    ) -> Result<()> {
        let bundles = Bundle::all_of(&report_of_all(values, digits, context)?, digits)?;
        context.checkpoint()?;
        let mut area = lock(&self.0);
        let is_result = may_be_result && matches!(&bundles[..], [only] if !only.is_figure());
        let number = area.result_number.filter(|_| is_result);
        bundles.into_iter().try_for_each(|it| area.add(it, number))
    }
}

impl Output for Display {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        self.add_values(values, digits, context, true)
    }

    fn print(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        self.add_values(values, digits, context, false)
    }

    fn write(&self, text: &str) -> Result<()> {
        lock(&self.0).add_text(STDOUT, text)
    }

    fn receipt(&self, lines: &[String]) {
        // JupyterLab tints standard error, which only what may bear on a result deserves.
        let stream = if cautions(lines).is_empty() {
            STDOUT
        } else {
            STDERR
        };
        // Past the limit on text, `require_room` fails the statement.
        let _ = lock(&self.0).add_text(stream, &Screen::default().receipt(lines));
    }

    fn wants_prose(&self) -> bool {
        true
    }

    fn prose(&self, prose: &Prose) -> Result<()> {
        let alone = Bundle::of_prose(prose);
        let text_bytes = alone.text().len();
        let mut area = lock(&self.0);
        if let Some(open) = &mut area.prose
            && open.prose.continue_with(prose.clone()).is_none()
        {
            open.is_published = false;
            open.text_bytes += text_bytes;
            return area.count(text_bytes);
        }
        if area.displays >= MOST_DISPLAYS {
            return area.add(alone, None);
        }
        area.count(text_bytes)?;
        area.flush();
        area.prose = Some(OpenProse {
            prose: prose.clone(),
            text_bytes,
            display: None,
            is_published: false,
        });
        Ok(())
    }
}

impl Area {
    fn add(&mut self, bundle: Bundle, result_number: Option<usize>) -> Result<()> {
        let is_for_stream = bundle.is_only_text() && result_number.is_none();
        if is_for_stream || self.displays >= MOST_DISPLAYS {
            return self.add_text(STDOUT, &format!("{}\n", bundle.text()));
        }
        self.count(bundle.text().len())?;
        self.flush();
        self.prose = None;
        self.displays += 1;
        match result_number {
            Some(number) => {
                self.publish("execute_result", bundle, json!({"execution_count": number}))
            }
            None => self.publish("display_data", bundle, json!({"transient": {}})),
        }
        Ok(())
    }

    fn add_text(&mut self, stream: &'static str, text: &str) -> Result<()> {
        if self.prose.is_some() || stream != self.stream {
            self.flush();
            self.stream = stream;
            self.prose = None;
        }
        self.count(text.len())?;
        self.text += text;
        Ok(())
    }

    fn count(&mut self, text_bytes: usize) -> Result<()> {
        self.text_bytes += text_bytes;
        self.require_room()
    }

    fn require_room(&self) -> Result<()> {
        if self.text_bytes > MOST_MEGABYTES * 1_000_000 {
            refuse!("this cell would show more than {MOST_MEGABYTES} MB of text";
                "show less, or save it to a file");
        }
        Ok(())
    }

    /// Text and prose never wait together, so their order here does not matter.
    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        if let Some(request) = self.request.as_ref().filter(|_| !text.is_empty()) {
            request.publish("stream", json!({"name": self.stream, "text": text}));
        }
        if let Some(mut open) = self.prose.take_if(|open| !open.is_published) {
            open.display = Some(self.publish_in(open.display, Bundle::of_prose(&open.prose)));
            open.is_published = true;
            self.prose = Some(open);
        }
    }

    /// Replaces what a display shows, or else starts one that can be replaced. Gives its number.
    fn publish_in(&mut self, display: Option<usize>, bundle: Bundle) -> usize {
        let (kind, number) = match display {
            Some(number) => ("update_display_data", number),
            None => {
                self.displays += 1;
                ("display_data", self.displays)
            }
        };
        if let Some(request) = &self.request {
            let id = format!("{}-{number}", request.id());
            self.publish(kind, bundle, json!({"transient": {"display_id": id}}));
        }
        number
    }

    fn publish(&self, kind: &str, bundle: Bundle, content: serde_json::Value) {
        if let Some(request) = &self.request {
            request.publish(kind, bundle.within(content));
        }
    }
}

fn progress_text(status: Option<Status>) -> String {
    match status {
        Some(Status {
            label,
            steps_done,
            steps,
        }) if steps > 1 => {
            let filled = BAR_WIDTH * steps_done / steps;
            let bar = "█".repeat(filled as usize) + &"░".repeat((BAR_WIDTH - filled) as usize);
            format!("{label} {bar} {}%", 100 * steps_done / steps)
        }
        _ => format!("{}…", status.map_or("working", |status| status.label)),
    }
}
