//! The manual page: clap's, with each subcommand's in it, so that there is only one to install.

use crate::cli::arguments::Arguments;
use crate::error::Result;
use crate::lessons::LESSONS;
use clap::{Command, CommandFactory};
use clap_mangen::Man;
use clap_mangen::roff::{Roff, bold, roman};

pub fn page() -> Result<String> {
    let mut command = Arguments::command().disable_help_subcommand(true);
    command.build();
    let man = Man::new(command.clone());
    let mut page = Vec::new();
    man.render_title(&mut page)?;
    man.render_name_section(&mut page)?;
    man.render_synopsis_section(&mut page)?;
    man.render_options_section(&mut page)?;
    let mut page = String::from_utf8_lossy(&page).into_owned();
    page += ".SH SUBCOMMANDS\n";
    page += &subcommands(&command)?;
    page += &lessons();
    Ok(page + include_str!("templates/ending.roff"))
}

/// Those under `parent`, at any depth.
fn subcommands(parent: &Command) -> Result<String> {
    let mut text = String::new();
    for command in parent.get_subcommands().filter(|it| !it.is_hide_set()) {
        if command.has_subcommands() {
            text += &subcommands(command)?;
            continue;
        }
        let man = Man::new(command.clone());
        let mut sections = Vec::new();
        man.render_synopsis_section(&mut sections)?;
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;
        text += &format!(".SS {}\n", command.get_bin_name().unwrap_or_default());
        // Inside a subsection, the headings of a page of its own become paragraph breaks.
        for line in String::from_utf8_lossy(&sections).lines() {
            text += if line.starts_with(".SH") { ".PP" } else { line };
            text.push('\n');
        }
    }
    Ok(text)
}

fn lessons() -> String {
    let mut roff = Roff::default();
    roff.control("SH", ["LESSONS"]);
    for lesson in LESSONS {
        roff.control("TP", [])
            .text([bold(lesson.name)])
            .text([roman(lesson.title())]);
    }
    roff.render()
}
