//! The command line. Doc comments on what clap derives from are the text of `--help`.

use super::console::Console;
use super::parameters;
use super::runner::{Pace, Runner};
use crate::error::{Result, Source};
use crate::session::Output;
use crate::syntax::text_as_typed;
use std::path::PathBuf;
use std::sync::Arc;

/// A regression workbench: a formula in, a summary out.
#[derive(clap::Parser)]
#[command(
    version,
    args_conflicts_with_subcommands = true,
    after_help = "Try:  rgs --data credit -e 'Balance ~ Rating + Income + Student'\n\
                  At the prompt, `help` lists the commands."
)]
pub struct Arguments {
    #[command(subcommand)]
    pub subcommand: Option<Subcommand>,
    /// A script to run. Without it or -e: the prompt, or standard input as a script
    pub file: Option<PathBuf>,
    /// Run this text
    #[arg(
        short = 'e',
        long = "eval",
        value_name = "TEXT",
        allow_hyphen_values = true,
        conflicts_with = "file"
    )]
    pub texts: Vec<String>,
    #[command(flatten)]
    pub preamble: Preamble,
    /// Show each value as one line of JSON
    #[arg(long)]
    pub json: bool,
    /// Show each statement before its result
    #[arg(long)]
    pub echo: bool,
    /// Show prose and statements, and wait for Enter between steps
    #[arg(long)]
    pub step: bool,
    /// Stay at the prompt afterwards
    #[arg(short, long)]
    pub interactive: bool,
}

impl Arguments {
    pub fn has_script(&self) -> bool {
        self.file.is_some() || !self.texts.is_empty()
    }
}

#[derive(clap::Subcommand)]
pub enum Subcommand {
    /// Write a script's prose, statements, tables and figures as one page
    Report(ReportArguments),
    /// List the lessons, or step through one
    Lesson { name: Option<String> },
}

#[derive(clap::Args)]
pub struct ReportArguments {
    /// A script, or a lesson's name
    pub file: PathBuf,
    /// An .html or .md file; by default the script's name with .html
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Leave the statements out
    #[arg(long)]
    pub no_code: bool,
    #[command(flatten)]
    pub preamble: Preamble,
}

#[derive(clap::Args)]
pub struct Preamble {
    /// Load this table first: a file, a URL, built-in data, or - for standard input
    #[arg(long, value_name = "FILE")]
    data: Option<String>,
    /// Bind a variable first, in place of the script's `default`
    #[arg(long = "set", value_name = "NAME=VALUE", value_parser = assignment)]
    assignments: Vec<(String, String)>,
}

impl Preamble {
    /// What comes before any script.
    pub fn run(&self, runner: &mut Runner) -> Result<()> {
        for (name, value) in &self.assignments {
            runner.session.set_parameter(name, value)?;
        }
        if let Some(data) = &self.data {
            let load = format!("load {}", text_as_typed(data));
            runner.run(&Source::new("--data", load), Pace::Quiet)?;
        }
        Ok(())
    }

    /// Speaks up about a `--set` that these scripts, which are all that will run, cannot read.
    pub fn check_used(&self, scripts: &[Arc<Source>], console: &Console) -> Result<()> {
        let names: Vec<&str> = self.assignments.iter().map(|(name, _)| &name[..]).collect();
        for caution in parameters::check_used(&names, scripts)? {
            console.receipt(&[caution]);
        }
        Ok(())
    }
}

fn assignment(argument: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = argument
        .split_once('=')
        .filter(|(name, _)| !name.trim().is_empty())
        .ok_or("write it as name=value")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}
