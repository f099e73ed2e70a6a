//! The command line. Doc comments on what clap derives from are the text of `--help`.

use super::console::Console;
use super::parameters;
use super::runner::{Pace, Runner};
use crate::error::{Result, Source};
use crate::session::{Linter, Output};
use crate::syntax::text_as_typed;
use clap::ValueHint;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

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
    /// A script or a notebook to run. Without it or -e: the prompt, or standard input as a script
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
    /// Find these scripts' syntax errors and unknown commands and options, and run nothing
    #[arg(
        long,
        value_name = "FILE",
        num_args = 0..,
        conflicts_with_all = ["json", "echo", "step", "interactive"]
    )]
    pub check: Option<Vec<PathBuf>>,
    /// Print an editor's grammar, a shell's completions or the manual page
    #[arg(
        long,
        value_name = "WHAT",
        conflicts_with_all = [
            "file", "texts", "data", "assignments", "json", "echo", "step", "interactive", "check"
        ]
    )]
    pub generate: Option<Target>,
    /// Write what --generate makes in this folder, with the files that go with it
    #[arg(long, value_name = "FOLDER", requires = "generate", value_hint = ValueHint::DirPath)]
    pub into: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Target {
    Vscode,
    Textmate,
    Vim,
    Bash,
    Zsh,
    Fish,
    Powershell,
    Elvish,
    Man,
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
    /// List the lessons, step through one, or write it as a notebook
    Lesson(LessonArguments),
    /// Judge hand-ins by a key's exercises, and write the marks as CSV
    Mark(MarkArguments),
    /// The Jupyter kernel
    #[command(subcommand)]
    Kernel(KernelAction),
    /// What `mark` starts for each hand-in
    #[command(name = WORKER_SUBCOMMAND, hide = true)]
    MarkOne,
    /// What Spark's executors start for each task
    #[command(hide = true)]
    SparkTask,
}

#[derive(clap::Subcommand)]
pub enum KernelAction {
    /// Register the kernel with Jupyter, under the name rgs
    Install {
        /// In this Python environment, and not in your own Jupyter folder
        #[arg(long, value_name = "DIR")]
        prefix: Option<PathBuf>,
    },
    /// Start the kernel, as Jupyter does
    Run {
        /// The JSON file that says where to listen
        connection_file: PathBuf,
    },
}

pub const WORKER_SUBCOMMAND: &str = "mark-one";

#[derive(clap::Args)]
pub struct LessonArguments {
    /// A lesson's name, or a sheet of your own
    pub name: Option<String>,
    /// Write it as a Jupyter notebook
    #[arg(long, requires = "name")]
    pub notebook: bool,
    /// An .ipynb file, or - for standard output; by default NAME.ipynb
    #[arg(short, long, value_name = "OUT", requires = "notebook")]
    pub output: Option<PathBuf>,
    /// Replace the notebook if it exists
    #[arg(long, requires = "notebook")]
    pub force: bool,
    /// Leave out hints, solutions and `done`, so that students need no copy of the sheet
    #[arg(long, requires = "notebook")]
    pub no_checks: bool,
}

#[derive(clap::Args)]
pub struct MarkArguments {
    /// A script or a notebook with exercises, or a lesson's name
    pub key: PathBuf,
    /// The students' scripts or notebooks
    #[arg(required = true, value_name = "HANDIN")]
    pub hand_ins: Vec<PathBuf>,
    /// Let hand-ins read this file, or the data in this folder
    #[arg(long, value_name = "PATH")]
    pub allow: Vec<PathBuf>,
    /// The time that each hand-in may take
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = seconds)]
    pub timeout: Duration,
    /// The memory that each hand-in may take
    #[arg(long, value_name = "MB", default_value = "1000", value_parser = megabytes)]
    pub memory: u32,
}

fn seconds(argument: &str) -> std::result::Result<Duration, &'static str> {
    const A_DAY: f64 = 86_400.0;
    let number = argument.parse().ok().filter(|&it| it > 0.0 && it <= A_DAY);
    let time = number.map(Duration::from_secs_f64);
    time.ok_or("give a number of seconds, above 0 and at most 86400")
}

fn megabytes(argument: &str) -> std::result::Result<u32, &'static str> {
    let number = argument.parse().ok().filter(|&it| it > 0);
    number.ok_or("give a whole number of megabytes, such as 500")
}

#[derive(clap::Args)]
pub struct ReportArguments {
    /// A script, a notebook, or a lesson's name
    pub file: PathBuf,
    /// An .html or .md file; by default the script's name with .html
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Leave the statements and their receipts out
    #[arg(long)]
    pub no_code: bool,
    /// Show the exercises' hints and solutions
    #[arg(long)]
    pub solutions: bool,
    #[command(flatten)]
    pub preamble: Preamble,
}

#[derive(clap::Args)]
pub struct Preamble {
    /// Load this table first: a file, a URL, built-in data, or - for standard input
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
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

    /// What a check must take for granted.
    pub fn assume(&self, linter: &mut Linter) {
        for (name, _) in &self.assignments {
            linter.declare(name);
        }
        if let Some(data) = &self.data {
            linter.assume_loaded(data);
        }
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
