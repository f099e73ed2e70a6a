//! `rgs report`: a script as one self-contained page.

use super::console::Console;
use super::runner::Runner;
use crate::commands::FAMILIES;
use crate::error::{ErrorKind, Result, Source};
use crate::model::Value;
use crate::render::document::{self, Extent, Markup};
use crate::render::html::{self, Html};
use crate::render::markdown::{self, Markdown};
use crate::render::{Digits, prose, report_of_all};
use crate::session::{Output, Passage, Session, passages};
use crate::syntax::parse;
use crate::table::write;
use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Format {
    Html,
    Markdown,
}

/// Gathers what the running statement shows, already formatted.
struct Collector {
    format: Format,
    shows_code: bool,
    text: Mutex<String>,
}

impl Collector {
    fn add(&self, text: &str) {
        self.text
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push_str(text);
    }

    fn take(&self) -> String {
        std::mem::take(&mut self.text.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn statements(&self, code: &[&str]) -> String {
        match self.format {
            _ if code.is_empty() || !self.shows_code => String::new(),
            Format::Html => {
                format!(
                    "<pre class=\"statement\">{}</pre>\n",
                    html::escape(&code.join("\n").replace('\r', ""))
                )
            }
            Format::Markdown => markdown::fenced("rgs", &code.join("\n").replace('\r', "")) + "\n",
        }
    }

    fn small_print(&self, tag: &str, lines: &[String]) -> String {
        match self.format {
            Format::Html => format!(
                "<{tag} class=\"receipt\">{}</{tag}>\n",
                html::escape(&lines.join("\n"))
            ),
            Format::Markdown => {
                lines
                    .iter()
                    .map(|line| format!("> {}  \n", markdown::escape(line)))
                    .collect::<String>()
                    + "\n"
            }
        }
    }
}

impl Output for Collector {
    fn show(&self, values: &[Value], digits: Digits) -> Result<()> {
        let markup: &dyn Markup = if self.format == Format::Html {
            &Html
        } else {
            &Markdown
        };
        let text = document::render(
            markup,
            &report_of_all(values, digits)?,
            digits,
            Extent::Abridged,
        );
        self.add(&if self.format == Format::Html {
            format!("<div class=\"result\">{text}</div>\n")
        } else {
            text + "\n"
        });
        Ok(())
    }

    fn receipt(&self, lines: &[String]) {
        // Without the statements, only a receipt that cautions still makes sense.
        if self.shows_code || lines.len() > 1 {
            self.add(&self.small_print("p", lines));
        }
    }
}

pub fn write(
    script: &Arc<Source>,
    folder: &Path,
    first: &[Arc<Source>],
    target: &Path,
    shows_code: bool,
    console: &Arc<Console>,
) -> Result<()> {
    let format = match target
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
        .as_str()
    {
        "html" | "htm" => Format::Html,
        "md" => Format::Markdown,
        _ => {
            refuse!("a report is HTML or Markdown, and {} is neither", target.display(); "end its name in .html or .md")
        }
    };
    let collector = Arc::new(Collector {
        format,
        shows_code,
        text: Mutex::default(),
    });
    let mut runner = Runner::new(
        Session::new(&FAMILIES, collector.clone()),
        console.clone(),
        false,
    );
    runner.session.state.checksums = Some(Vec::new());
    first
        .iter()
        .try_for_each(|source| runner.run(source, super::Pace::Quiet))?;
    runner.session.folder = folder.to_owned();
    let (statements, mut body, mut title) = (parse(script)?, collector.take(), None);
    'script: for passage in passages(&statements) {
        match passage {
            Passage::Prose(lines) => {
                let text = runner.session.prose(lines)?;
                title = title.or_else(|| prose::to_report(&text).heading().map(str::to_owned));
                body += &if format == Format::Html {
                    prose::to_html(&text)
                } else {
                    text + "\n"
                };
            }
            Passage::Code(run) => {
                let mut code = Vec::new();
                for (statement, is_last) in run
                    .iter()
                    .zip((1..=run.len()).map(|number| number == run.len()))
                {
                    let outcome = runner.execute(statement);
                    let (shown, has_quit) = (
                        collector.take(),
                        outcome
                            .as_ref()
                            .is_err_and(|error| error.kind == ErrorKind::Quit),
                    );
                    code.extend((!has_quit).then(|| statement.span.text()));
                    if !shown.is_empty() || is_last || has_quit {
                        body += &(collector.statements(&std::mem::take(&mut code)) + &shown);
                    }
                    if has_quit {
                        break 'script;
                    }
                    outcome?;
                }
            }
        }
    }
    let (state, name) = (
        &runner.session.state,
        Path::new(&script.name)
            .file_name()
            .unwrap_or_default()
            .to_string_lossy(),
    );
    let data = state
        .checksums
        .iter()
        .flatten()
        .map(|(name, checksum)| format!("Data: {name}, SHA-256 {checksum}"));
    let footer: Vec<String> = [format!(
        "Made by rgs {} from {name}, with seed {}.",
        env!("CARGO_PKG_VERSION"),
        state.seed
    )]
    .into_iter()
    .chain(data)
    .collect();
    body += &collector.small_print("footer", &footer);
    let page = if format == Format::Html {
        html::page(title.as_deref().unwrap_or(&name), &body)
    } else {
        body
    };
    write::atomically(target, |out| Ok(out.write_all(page.as_bytes())?))?;
    console.receipt(&[format!("wrote {}", target.display())]);
    Ok(())
}
