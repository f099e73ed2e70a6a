//! Which files each target has, and printing or writing them.

use super::{grammars, manual, shells};
use crate::cli::arguments::Target;
use crate::cli::console::Console;
use crate::context::Context;
use crate::error::Result;
use crate::session::Output;
use crate::table::write::atomically;
use clap_complete::{Generator, Shell};
use std::path::Path;

/// A path from the target's folder, and the text.
type File = (String, String);

/// One that is written by hand.
macro_rules! kept {
    ($folder:literal, $name:literal) => {{
        let text = include_str!(concat!("../../../editors/", $folder, "/", $name));
        ($name.into(), text.into())
    }};
}

/// Without a folder, prints the target's main file.
pub fn generate(target: Target, folder: Option<&Path>, console: &Console) -> Result<()> {
    let files = files(target)?;
    let Some(folder) = folder else {
        return console.write(&files[0].1);
    };
    for (name, text) in files {
        let path = folder.join(name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))
            .map_err(|cause| error!("cannot write {}: {cause}", path.display(); "give --into a folder of your own"))?;
        atomically(
            &path,
            |out| Ok(out.write_all(text.as_bytes())?),
            &Context::default(),
        )?;
        console.receipt(&[format!("wrote {}", path.display())]);
    }
    Ok(())
}

/// The main one first.
fn files(target: Target) -> Result<Vec<File>> {
    let completions = |shell: Shell| vec![(shell.file_name("rgs"), shells::completions(shell))];
    Ok(match target {
        Target::Vscode => vec![
            ("syntaxes/rgs.tmLanguage.json".into(), grammars::textmate()),
            ("package.json".into(), grammars::vscode_manifest()),
            kept!("vscode", "language-configuration.json"),
        ],
        Target::Textmate => vec![("rgs.tmLanguage.json".into(), grammars::textmate())],
        Target::Vim => vec![
            ("syntax/rgs.vim".into(), grammars::vim()),
            kept!("vim", "ftdetect/rgs.vim"),
            kept!("vim", "ftplugin/rgs.vim"),
            kept!("vim", "compiler/rgs.vim"),
        ],
        Target::Bash => completions(Shell::Bash),
        Target::Zsh => completions(Shell::Zsh),
        Target::Fish => completions(Shell::Fish),
        Target::Powershell => completions(Shell::PowerShell),
        Target::Elvish => completions(Shell::Elvish),
        Target::Man => vec![("rgs.1".into(), manual::page()?)],
    })
}
