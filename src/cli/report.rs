//! `rgs report`: a script as one self-contained page.

use super::arguments::{Preamble, ReportArguments};
use super::console::Console;
use super::runner::Runner;
use crate::commands::SECTIONS;
use crate::context::Context;
use crate::error::{ErrorKind, Result, Source};
use crate::lessons;
use crate::model::Value;
use crate::render::document::{self, Extent};
use crate::render::html::{self, Html};
use crate::render::markdown::{self, Markdown};
use crate::render::{Digits, prose, report_of_all};
use crate::report::Report;
use crate::session::{Output, Passage, Session, passages, read_script};
use crate::syntax::{Statement, parse};
use crate::table::write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub fn write(arguments: &ReportArguments, console: &Arc<Console>) -> Result<()> {
    let file = &arguments.file;
    let script = script_or_lesson(file)?;
    let target = match &arguments.output {
        Some(path) => path.clone(),
        None => file.with_extension("html"),
    };

    let mut page = Page::new(Format::of(&target)?, !arguments.no_code, console);
    arguments
        .preamble
        .check_used(std::slice::from_ref(&script), console)?;
    page.add_preamble(&arguments.preamble)?;
    page.runner.session.folder = file.parent().unwrap_or(file).to_owned();
    page.add_script(&script)?;
    let context = page.runner.session.context.clone();
    let text = page.finish(&script);

    write::atomically(&target, |out| Ok(out.write_all(text.as_bytes())?), &context)?;
    console.receipt(&[format!("wrote {}", target.display())]);
    Ok(())
}

/// If it is neither, the error is the file's.
fn script_or_lesson(file: &Path) -> Result<Arc<Source>> {
    read_script(file).or_else(|error| lessons::find(&file.to_string_lossy()).or(Err(error)))
}

/// A page that grows as its script runs.
struct Page {
    format: Format,
    shows_code: bool,
    runner: Runner,
    collector: Arc<Collector>,
    /// The first heading in the prose.
    title: Option<String>,
    body: String,
}

impl Page {
    fn new(format: Format, shows_code: bool, console: &Arc<Console>) -> Self {
        let collector = Arc::new(Collector {
            format,
            shows_code,
            text: Mutex::default(),
        });
        let mut session = Session::new(&SECTIONS, collector.clone());
        session.state.checksums = Some(Vec::new());
        Self {
            format,
            shows_code,
            runner: Runner::new(session, console.clone(), false),
            collector,
            title: None,
            body: String::new(),
        }
    }

    fn add_preamble(&mut self, preamble: &Preamble) -> Result<()> {
        preamble.run(&mut self.runner)?;
        self.body += &self.collector.take();
        Ok(())
    }

    fn add_script(&mut self, script: &Arc<Source>) -> Result<()> {
        for passage in passages(&parse(script)?) {
            match passage {
                Passage::Prose(lines) => self.add_prose(lines)?,
                Passage::Code(statements) => {
                    if self.add_code(statements)?.is_break() {
                        break;
                    }
                }
            }
        }
        Ok(())
    }

    fn add_prose(&mut self, lines: &[Statement]) -> Result<()> {
        let text = self.runner.session.prose(lines)?;
        if self.title.is_none() {
            self.title = prose::to_report(&text).heading().map(str::to_owned);
        }
        self.body += &self.format.prose(&text);
        Ok(())
    }

    /// Statements share a listing until one of them shows something. Breaks at `quit`.
    fn add_code(&mut self, statements: &[Statement]) -> Result<ControlFlow<()>> {
        let mut listing = Vec::new();
        for statement in statements {
            let outcome = self.runner.execute(statement);
            let shown = self.collector.take();
            match outcome {
                Ok(()) => listing.push(statement.span.text()),
                Err(error) if error.kind == ErrorKind::Quit => {
                    self.add_listing(&listing);
                    self.body += &shown;
                    return Ok(ControlFlow::Break(()));
                }
                Err(error) => return Err(error),
            }
            if !shown.is_empty() {
                self.add_listing(&listing);
                listing.clear();
                self.body += &shown;
            }
        }
        self.add_listing(&listing);
        Ok(ControlFlow::Continue(()))
    }

    fn add_listing(&mut self, statements: &[&str]) {
        if self.shows_code && !statements.is_empty() {
            let code = statements.join("\n").replace('\r', "");
            self.body += &self.format.listing(&code);
        }
    }

    /// The whole text, with a footer that says what it takes to make the page again.
    fn finish(self, script: &Source) -> String {
        let file_name = Path::new(&script.name).file_name().unwrap_or_default();
        let name = file_name.to_string_lossy();
        let state = &self.runner.session.state;
        let version = env!("CARGO_PKG_VERSION");
        let seed = state.seed;
        let mut footer = vec![format!(
            "Made by rgs {version} from {name}, with seed {seed}."
        )];
        for (data, checksum) in state.checksums.iter().flatten() {
            footer.push(format!("Data: {data}, SHA-256 {checksum}"));
        }
        let body = self.body + &self.format.small_print("footer", &footer);
        match self.format {
            Format::Html => html::page(self.title.as_deref().unwrap_or(&name), &body),
            Format::Markdown => body,
        }
    }
}

/// Gathers what the running statement shows, already formatted.
struct Collector {
    format: Format,
    shows_code: bool,
    text: Mutex<String>,
}

impl Collector {
    fn lock(&self) -> MutexGuard<'_, String> {
        self.text.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, text: &str) {
        self.lock().push_str(text);
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.lock())
    }
}

impl Output for Collector {
    fn show(&self, values: &[Value], digits: Digits, context: &Context) -> Result<()> {
        let report = report_of_all(values, digits, context)?;
        self.add(&self.format.result(&report, digits));
        Ok(())
    }

    fn write(&self, text: &str) -> Result<()> {
        let report = Report::default().code(text.trim_end());
        self.add(&self.format.result(&report, Digits::default()));
        Ok(())
    }

    fn receipt(&self, lines: &[String]) {
        // Without the statements, only a receipt that cautions still makes sense.
        let has_caution = lines.len() > 1;
        if self.shows_code || has_caution {
            self.add(&self.format.small_print("p", lines));
        }
    }
}

#[derive(Clone, Copy)]
enum Format {
    Html,
    Markdown,
}

impl Format {
    fn of(target: &Path) -> Result<Self> {
        let extension = target.extension().unwrap_or_default();
        match extension.to_string_lossy().to_lowercase().as_str() {
            "html" | "htm" => Ok(Self::Html),
            "md" => Ok(Self::Markdown),
            _ => refuse!("a report is HTML or Markdown, and {} is neither", target.display();
                "end its name in .html or .md"),
        }
    }

    fn prose(self, text: &str) -> String {
        match self {
            Self::Html => prose::to_html(text),
            Self::Markdown => format!("{text}\n"),
        }
    }

    fn listing(self, code: &str) -> String {
        match self {
            Self::Html => format!("<pre class=\"statement\">{}</pre>\n", html::escape(code)),
            Self::Markdown => markdown::fenced("rgs", code) + "\n",
        }
    }

    fn result(self, report: &Report, digits: Digits) -> String {
        match self {
            Self::Html => {
                let text = document::render(&Html, report, digits, Extent::Abridged);
                format!("<div class=\"result\">{text}</div>\n")
            }
            Self::Markdown => document::render(&Markdown, report, digits, Extent::Abridged) + "\n",
        }
    }

    fn small_print(self, html_tag: &str, lines: &[String]) -> String {
        match self {
            Self::Html => {
                let text = html::escape(&lines.join("\n"));
                format!("<{html_tag} class=\"receipt\">{text}</{html_tag}>\n")
            }
            Self::Markdown => {
                let quoted = |line: &String| format!("> {}  \n", markdown::escape(line));
                lines.iter().map(quoted).collect::<String>() + "\n"
            }
        }
    }
}
