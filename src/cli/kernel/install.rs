//! `rgs kernel install`: the folder from which Jupyter learns how to start the kernel.

use crate::cli::console::Console;
use crate::context::Context;
use crate::error::Result;
use crate::session::Output;
use crate::table::write;
use serde_json::json;
use std::path::{Path, PathBuf};

const ELSEWHERE: &str = "--prefix DIR installs it in a Python environment of your own";

pub fn install(prefix: Option<&Path>, console: &Console) -> Result<()> {
    let program = std::env::current_exe()?;
    let data = match prefix {
        Some(prefix) => std::path::absolute(prefix)?.join("share").join("jupyter"),
        None => std::path::absolute(users_data_folder()?)?,
    };
    let folder = data.join("kernels").join("rgs");
    write_spec(&folder, &program)?;
    let mut receipt = format!("installed the kernel rgs in {}\n", folder.display());
    receipt += &format!(
        "It runs {}; install it again if that moves.\n",
        program.display()
    );
    if prefix.is_some() {
        receipt += "A Jupyter that is installed under another prefix finds it with\n";
        receipt += &format!("  JUPYTER_PATH={}\n", data.display());
    }
    // Not wrapped, so that the paths can be copied.
    console.write(&crate::render::harmless(&receipt))
}

/// As `jupyter --data-dir` has it.
fn users_data_folder() -> Result<PathBuf> {
    const NO: [&str; 6] = ["no", "n", "false", "off", "0", "0.0"];
    if let Some(folder) = std::env::var_os("JUPYTER_DATA_DIR").filter(|it| !it.is_empty()) {
        return Ok(folder.into());
    }
    let platform_dirs = std::env::var("JUPYTER_PLATFORM_DIRS");
    let folder = if platform_dirs.is_ok_and(|it| !NO.contains(&it.to_lowercase().as_str())) {
        directories::BaseDirs::new().map(|base| base.data_local_dir().join("jupyter"))
    } else {
        jupyter_zmq_client::user_data_dir().ok()
    };
    folder.ok_or_else(|| error!("cannot find your home folder"; "{ELSEWHERE}"))
}

fn write_spec(folder: &Path, program: &Path) -> Result<()> {
    let Some(program) = program.to_str() else {
        refuse!("Jupyter cannot be told of {}, whose path is not Unicode", program.display();
            "move rgs to another folder");
    };
    let spec = json!({
        "argv": [program, "kernel", "run", "{connection_file}"],
        "display_name": "rgs",
        "language": "rgs",
        // Windows has no signal to interrupt with.
        "interrupt_mode": "message",
    });
    if let Err(cause) = std::fs::create_dir_all(folder) {
        refuse!("cannot make {}: {cause}", folder.display(); "{ELSEWHERE}");
    }
    for (name, text) in [
        ("logo-svg.svg", include_str!("logo.svg")),
        ("kernel.json", &format!("{spec:#}\n")),
    ] {
        write::atomically(
            &folder.join(name),
            |out| Ok(out.write_all(text.as_bytes())?),
            &Context::default(),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_with_spaces_and_backslashes_stays_one_argument() {
        let prefix = tempfile::tempdir().unwrap();
        let folder = prefix.path().join("my kernels").join("rgs");
        let program = r"C:\Program Files\rgs.exe";
        write_spec(&folder, Path::new(program)).unwrap();
        let text = std::fs::read_to_string(folder.join("kernel.json")).unwrap();
        let spec: serde_json::Value = serde_json::from_str(&text).unwrap();
        assert_eq!(
            spec["argv"],
            json!([program, "kernel", "run", "{connection_file}"])
        );
    }
}
