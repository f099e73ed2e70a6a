//! Replaces a file so that a failure leaves the old one whole, and success changes only its bytes.

use super::confinement;
use super::files::is_held_open;
use super::folders::current_if_empty;
use crate::context::Context;
use crate::error::{Error, Result};
use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;
use tempfile::NamedTempFile;

/// Writes a draft, which takes the file's place only once it is whole.
pub fn atomically(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    context: &Context,
) -> Result<()> {
    replace(path, contents, context)
        .map_err(|error| error.within(format!("cannot write {}", path.display())))
}

/// Makes a folder, with those that lead to it.
pub fn create_folder(path: &Path) -> Result<()> {
    if confinement::admit_writing()? {
        fs::create_dir_all(path)?;
    }
    Ok(())
}

fn replace(
    path: &Path,
    contents: impl FnOnce(&mut dyn Write) -> Result<()>,
    context: &Context,
) -> Result<()> {
    if !confinement::admit_writing()? {
        return Ok(());
    }
    // Through a link, it is the file linked to that is replaced.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let folder = target.parent().map_or(Path::new("."), current_if_empty);
    if !folder.is_dir() {
        refuse!("there is no folder {}", folder.display(); "create it first");
    }
    let old = writable_file(&target)?;
    let Draft { file, way } = Draft::new(folder, old).map_err(failure)?;
    fill(file.as_file(), contents)?;
    context.checkpoint()?;
    match way {
        Way::Rename => match file.persist(&target) {
            Ok(_) => Ok(()),
            Err(refused) => Err(failure(refused.error)),
        },
        Way::Overwrite(old) => overwrite(&old, file.as_file()),
    }
}

/// A rename asks only the folder, so the system is asked whether this user may write the file.
fn writable_file(path: &Path) -> Result<Option<File>> {
    let Ok(found) = fs::metadata(path) else {
        return Ok(None);
    };
    if !found.is_file() {
        refuse!("it is not a plain file"; "choose another name");
    }
    match File::options().write(true).open(path) {
        Ok(file) => Ok(Some(file)),
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
            refuse!("it is read-only for you"; "choose another name, or change its permissions")
        }
        Err(cause) => Err(failure(cause)),
    }
}

struct Draft {
    file: NamedTempFile,
    way: Way,
}

/// How a draft takes the file's place.
enum Way {
    Rename,
    /// For a file that a new one cannot stand in for: it has other names, an owner that this user
    /// cannot give, or a folder that this user may not write.
    Overwrite(File),
}

impl Draft {
    fn new(folder: &Path, old: Option<File>) -> io::Result<Self> {
        let beside = tempfile::Builder::new()
            .prefix(".rgs-")
            .make_in(folder, |path| File::create_new(path));
        let (file, way) = match (beside, old) {
            (beside, None) => (beside?, Way::Rename),
            (Err(cause), Some(old)) if cause.kind() == ErrorKind::PermissionDenied => {
                (NamedTempFile::with_prefix(".rgs-")?, Way::Overwrite(old))
            }
            (beside, Some(old)) => {
                let file = beside?;
                let found = old.metadata()?;
                let way = match take_identity(file.as_file(), &found) {
                    Ok(()) => Way::Rename,
                    Err(_) => Way::Overwrite(old),
                };
                file.as_file().set_permissions(found.permissions())?;
                (file, way)
            }
        };
        Ok(Self { file, way })
    }
}

#[cfg(unix)]
fn take_identity(draft: &File, old: &Metadata) -> io::Result<()> {
    use std::os::unix::fs::{MetadataExt, fchown};
    let new = draft.metadata()?;
    if old.nlink() > 1 {
        return Err(ErrorKind::TooManyLinks.into());
    }
    if new.uid() != old.uid() || new.gid() != old.gid() {
        fchown(draft, Some(old.uid()), Some(old.gid()))?;
    }
    Ok(())
}

#[cfg(not(unix))]
fn take_identity(_: &File, _: &Metadata) -> io::Result<()> {
    Ok(())
}

/// Keeps the system's reason for a failed write, which the writers' libraries put in their own
/// words or lose.
struct Witness<'a> {
    file: &'a File,
    fault: Option<io::Error>,
}

impl Write for Witness<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.file.write(bytes) {
            Err(cause) if cause.kind() != ErrorKind::Interrupted => {
                let kind = cause.kind();
                self.fault = Some(cause);
                Err(kind.into())
            }
            outcome => outcome,
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn fill(file: &File, contents: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let mut out = BufWriter::new(Witness { file, fault: None });
    let written = contents(&mut out).and_then(|()| Ok(out.flush()?));
    let (witness, _unwritten) = out.into_parts();
    if let Some(cause) = witness.fault {
        return Err(failure(cause));
    }
    written?;
    file.sync_all().map_err(failure)
}

/// The part past the old end goes first, so that a full disk is met before an old byte changes.
fn overwrite(old: &File, draft: &File) -> Result<()> {
    let old_length = old.metadata()?.len();
    let new_length = draft.metadata()?.len();
    if let Err(cause) = copy_range(draft, old, old_length..new_length) {
        old.set_len(old_length)?;
        return Err(failure(cause));
    }
    copy_range(draft, old, 0..old_length)
        .and_then(|()| old.set_len(new_length))
        .map_err(|cause| failure(cause).hint("the file is now partly overwritten; save it again"))
}

fn copy_range(mut from: &File, mut to: &File, range: std::ops::Range<u64>) -> io::Result<()> {
    from.seek(SeekFrom::Start(range.start))?;
    to.seek(SeekFrom::Start(range.start))?;
    io::copy(
        &mut from.take(range.end.saturating_sub(range.start)),
        &mut to,
    )?;
    to.sync_all()
}

fn failure(cause: io::Error) -> Error {
    let make_room = "free some space, or save elsewhere; any old file is untouched";
    match cause.kind() {
        _ if is_held_open(&cause) => {
            error!("another program has it open"; "close it there, or choose another name")
        }
        ErrorKind::StorageFull => error!("the disk is full"; "{make_room}"),
        ErrorKind::QuotaExceeded => {
            error!("the disk is full: your quota is used up"; "{make_room}")
        }
        ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem => {
            error!("its folder is read-only for you"; "save elsewhere")
        }
        _ => error!("{cause}"; "save elsewhere; any old file is untouched"),
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn a_full_disk_is_named_whatever_the_writer_makes_of_it() {
        let full = File::options().write(true).open("/dev/full").unwrap();
        let outcome = fill(&full, |out| {
            out.write_all(&[0; 1 << 16])
                .map_err(|_| error!("a library's own words"))
        });
        assert_eq!(outcome.unwrap_err().message, "the disk is full");
    }
}
