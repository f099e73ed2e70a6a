//! A page that grows as its script runs.

use super::collector::{Collector, Layout, Shown};
use crate::cli::arguments::Preamble;
use crate::cli::console::Console;
use crate::cli::runner::Runner;
use crate::cli::spark::Spark;
use crate::commands::SECTIONS;
use crate::error::{Error, Result, Source};
use crate::render::page::Format;
use crate::render::prose::{self, Prose};
use crate::session::{Passage, Session, passages};
use crate::syntax::{Statement, StatementKind};
use std::path::Path;
use std::sync::Arc;

pub struct Page {
    format: Format,
    runner: Runner,
    collector: Arc<Collector>,
    /// The first heading in the prose.
    title: Option<String>,
    body: String,
    /// After the body come the latest prose, and then the statements that have run since.
    prose: Option<Prose>,
    listing: Vec<String>,
}

impl Page {
    pub fn new(layout: Layout, console: &Arc<Console>) -> Self {
        let collector = Arc::new(Collector::new(layout));
        let mut session = Session::new(&SECTIONS, collector.clone());
        session.clusters = Some(Arc::new(Spark));
        session.state.checksums = Some(Vec::new());
        Self {
            format: layout.format,
            runner: Runner::new(session, console.clone(), false),
            collector,
            title: None,
            body: String::new(),
            prose: None,
            listing: Vec::new(),
        }
    }

    pub fn parse(&self, script: &Arc<Source>) -> Result<Vec<Statement>> {
        self.runner.session.parse(script)
    }

    pub fn add_preamble(&mut self, preamble: &Preamble) -> Result<()> {
        preamble.run(&mut self.runner)?;
        self.add_shown();
        Ok(())
    }

    /// Stops at the first error, since later results could rest on what failed.
    pub fn add_script(&mut self, statements: &[Statement], folder: &Path) -> Result<()> {
        self.runner.session.folder = folder.to_owned();
        for passage in passages(statements) {
            match passage {
                Passage::Prose(lines) => self.add_prose(lines)?,
                Passage::Code(code) => code.iter().try_for_each(|it| self.add_statement(it))?,
            }
        }
        Ok(())
    }

    fn add_prose(&mut self, lines: &[Statement]) -> Result<()> {
        if !self.listing.is_empty() {
            self.settle();
        }
        let outcome = self.runner.session.narrate(lines);
        self.add_shown();
        outcome
    }

    /// Statements share a listing until one of them shows something.
    fn add_statement(&mut self, statement: &Statement) -> Result<()> {
        if self.collector.layout.shows_code {
            self.listing.extend(listed(statement));
        }
        let outcome = self.runner.execute(statement);
        self.add_shown();
        outcome
    }

    fn add_shown(&mut self) {
        for shown in self.collector.take() {
            match shown {
                Shown::Prose(next) => self.add_passage(next),
                Shown::Formatted(text) => {
                    self.settle();
                    self.body += &text;
                }
            }
        }
    }

    fn add_passage(&mut self, next: Prose) {
        let apart = match &mut self.prose {
            Some(latest) => latest.continue_with(next).or_else(|| {
                // The statements that fill a table go above it, as with any result.
                let is_filled_by_code = !self.listing.is_empty();
                is_filled_by_code.then(|| latest.split_off_table())?
            }),
            None => Some(next),
        };
        if apart.is_some() {
            self.settle();
            self.prose = apart;
        }
    }

    /// Moves the latest prose and the listing into the body.
    fn settle(&mut self) {
        if let Some(prose) = self.prose.take() {
            if self.title.is_none() {
                self.title = prose::to_report(&prose).heading().map(str::to_owned);
            }
            self.body += &self.format.prose(&prose);
        }
        if !self.listing.is_empty() {
            let code = std::mem::take(&mut self.listing).join("\n");
            self.body += &self.format.listing(&code.replace('\r', ""));
        }
    }

    /// The whole text, with a footer that says what it takes to make the page again.
    pub fn finish(mut self, script: &str, failure: Option<&Error>) -> String {
        self.settle();
        if let Some(error) = failure {
            self.body += &self.format.error(error);
        }
        let file_name = Path::new(script).file_name().unwrap_or_default();
        let name = file_name.to_string_lossy();
        let footer = self.format.footer(&self.origin(&name));
        let title = self.title.as_deref().unwrap_or(&name);
        self.format.whole(title, self.body + &footer)
    }

    fn origin(&self, script: &str) -> Vec<String> {
        let state = &self.runner.session.state;
        let version = env!("CARGO_PKG_VERSION");
        let seed = state.seed;
        let mut lines = vec![format!(
            "Made by rgs {version} from {script}, with seed {seed}."
        )];
        for (data, checksum) in state.checksums.iter().flatten() {
            lines.push(format!("Data: {data}, SHA-256 {checksum}"));
        }
        lines
    }
}

/// A loop keeps its lines of prose, without which it may seem to do nothing; but not if it has
/// branches, whose prose is only for when they are taken.
fn listed(statement: &Statement) -> Option<String> {
    let code = statement.code()?;
    let is_branch = |it: &&Statement| matches!(it.kind, StatementKind::If { .. });
    let has_branches = statement.with_nested().iter().any(is_branch);
    Some(match statement.kind {
        StatementKind::For { .. } if !has_branches => statement.span.text().to_owned(),
        _ => code,
    })
}
