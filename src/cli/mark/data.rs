//! Which files a hand-in is given.

use crate::datasets;
use crate::error::Result;
use crate::table::confinement::{Grant, Purpose};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// More than any course's data: the folder was surely named by mistake.
const MOST_ENTRIES: usize = 100_000;

pub fn built_in() -> Grant {
    let mut grant = Grant::default();
    for path in datasets::files() {
        grant.add_file(&path, Purpose::Data);
    }
    grant
}

/// Where these files are, with links followed.
pub fn targets<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> BTreeSet<PathBuf> {
    let found = paths.into_iter().map(|path| path.canonicalize());
    found.flatten().collect()
}

/// What `--allow` names. `scripts` are the key and the hand-ins; `private` is what only the key
/// reads, which a folder does not give away.
pub fn allowed(
    path: &Path,
    scripts: &BTreeSet<PathBuf>,
    private: &BTreeSet<PathBuf>,
) -> Result<Grant> {
    let shown = path.display();
    let target = path
        .canonicalize()
        .map_err(|cause| error!("cannot allow {shown}: {cause}"; "name a file or a folder"))?;
    if scripts.contains(&target) {
        refuse!("cannot allow {shown}: it is the key or a hand-in"; "allow only data");
    }
    let mut grant = Grant::default();
    if target.is_dir() {
        add_folder(path, &target, &mut grant).map_err(|error| error.within(shown))?;
        grant.withhold(private);
    } else if target.is_file() {
        grant.add_file(path, Purpose::Data);
    } else {
        refuse!("cannot allow {shown}: it is not a plain file"; "name a file or a folder");
    }
    Ok(grant)
}

/// Leaves out scripts, hidden files, and links that lead out of the folder.
fn add_folder(root: &Path, target: &Path, grant: &mut Grant) -> Result<()> {
    let mut folders = vec![root.to_owned()];
    let mut entries_seen = 0;
    while let Some(folder) = folders.pop() {
        for entry in folder.read_dir()? {
            let entry = entry?;
            entries_seen += 1;
            if entries_seen > MOST_ENTRIES {
                refuse!("this folder holds too many files to allow"; "name the data's own folder");
            }
            // No script could spell a name that is not Unicode.
            let name = entry.file_name();
            if name.to_str().is_none_or(|name| name.starts_with('.')) {
                continue;
            }
            let path = entry.path();
            if entry.file_type()?.is_dir() {
                folders.push(path);
            } else if let Ok(file) = path.canonicalize()
                && file.starts_with(target)
                && !is_script(&file)
            {
                grant.add_file(&path, Purpose::Data);
            }
        }
    }
    Ok(())
}

fn is_script(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("rgs") || extension.eq_ignore_ascii_case("ipynb")
}
