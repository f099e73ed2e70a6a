//! Which files each target has, and printing or writing them.

use super::{grammars, manual, shells};
use crate::cli::arguments::Target;
use crate::cli::console::Console;
use crate::context::Context;
use crate::error::Result;
use crate::session::Output;
use crate::table::read::read_file;
use crate::table::write::atomically;
use clap_complete::{Generator, Shell};
use serde_json::Value as Json;
use std::path::Path;

/// The one file whose name is common to other projects.
const MANIFEST: &str = "package.json";

struct File {
    /// From the target's folder.
    name: String,
    text: String,
}

fn file(name: impl Into<String>, text: impl Into<String>) -> File {
    File {
        name: name.into(),
        text: text.into(),
    }
}

/// One that is written by hand.
macro_rules! kept {
    ($folder:literal, $name:literal) => {{
        let text = include_str!(concat!("../../../editors/", $folder, "/", $name));
        file($name, text)
    }};
}

/// Without a folder, prints the target's main file.
pub fn generate(target: Target, folder: Option<&Path>, console: &Console) -> Result<()> {
    let files = files(target)?;
    let Some(folder) = folder else {
        return console.write(&files[0].text);
    };
    if files.iter().any(|file| file.name == MANIFEST) {
        require_no_other_project(folder)?;
    }
    for File { name, text } in files {
        let path = folder.join(name);
        if let Err(cause) = std::fs::create_dir_all(path.parent().unwrap_or(folder)) {
            refuse!("cannot write {}: {cause}", path.display(); "give --into a folder of your own");
        }
        atomically(
            &path,
            |out| Ok(out.write_all(text.as_bytes())?),
            &Context::default(),
        )?;
        console.receipt(&[format!("wrote {}", path.display())]);
    }
    Ok(())
}

fn require_no_other_project(folder: &Path) -> Result<()> {
    let path = folder.join(MANIFEST);
    if !path.exists() {
        return Ok(());
    }
    let manifest: Json = serde_json::from_slice(&read_file(&path)?).unwrap_or_default();
    if manifest["name"] != "rgs" || manifest["publisher"] != "rgs" {
        refuse!("{} is another project's, and would be replaced", path.display();
            "give --into a new folder, such as rgs-vscode");
    }
    Ok(())
}

/// The main one first.
fn files(target: Target) -> Result<Vec<File>> {
    let completions = |shell: Shell| vec![file(shell.file_name("rgs"), shells::completions(shell))];
    Ok(match target {
        Target::Vscode => vec![
            file("syntaxes/rgs.tmLanguage.json", grammars::textmate()),
            file(MANIFEST, grammars::vscode_manifest()),
            kept!("vscode", "language-configuration.json"),
        ],
        Target::Textmate => vec![file("rgs.tmLanguage.json", grammars::textmate())],
        Target::Vim => vec![
            file("syntax/rgs.vim", grammars::vim()),
            kept!("vim", "ftdetect/rgs.vim"),
            kept!("vim", "ftplugin/rgs.vim"),
            kept!("vim", "compiler/rgs.vim"),
        ],
        Target::Bash => completions(Shell::Bash),
        Target::Zsh => completions(Shell::Zsh),
        Target::Fish => completions(Shell::Fish),
        Target::Powershell => completions(Shell::PowerShell),
        Target::Elvish => completions(Shell::Elvish),
        Target::Man => vec![file("rgs.1", manual::page()?)],
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_manifest_may_be_replaced() {
        let folder = tempfile::tempdir().unwrap();
        assert!(require_no_other_project(folder.path()).is_ok());
        for (manifest, is_ours) in [
            (grammars::vscode_manifest().as_str(), true),
            (r#"{"name": "my-site"}"#, false),
            (r#"{"name": "rgs"}"#, false),
            ("not JSON", false),
        ] {
            std::fs::write(folder.path().join(MANIFEST), manifest).unwrap();
            assert_eq!(require_no_other_project(folder.path()).is_ok(), is_ours);
        }
    }
}
