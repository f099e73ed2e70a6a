//! What this process may reach. Every route to a file, the network or standard input asks here
//! first, and a test keeps other files from opening routes of their own.
//!
//! Confinement belongs to the process, and not to a session or a `Context`, so that code which
//! makes a fresh one of those is confined all the same. It cannot be lifted.

mod grant;

pub use grant::{Download, Grant, Purpose};

use crate::error::{Cause, Result};
use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

struct Grants {
    key: Grant,
    hand_in: Grant,
}

static GRANTS: OnceLock<Grants> = OnceLock::new();
/// How many [`Untrusted`] there are.
static UNTRUSTED: AtomicUsize = AtomicUsize::new(0);
static RECORD: Mutex<Option<Grant>> = Mutex::new(None);

thread_local! {
    static IS_REHEARSING: Cell<bool> = const { Cell::new(false) };
}

/// For statements that are run a second time, and whose files the user may since have changed.
pub fn without_writing<T>(work: impl FnOnce() -> T) -> T {
    let before = IS_REHEARSING.replace(true);
    let outcome = work();
    IS_REHEARSING.set(before);
    outcome
}

/// From now on the process writes nothing, and nothing exists for it but what is granted.
pub fn confine(key: Grant, hand_in: Grant) {
    GRANTS.get_or_init(|| Grants { key, hand_in });
}

/// While one of these lives, the code that runs is a hand-in's, and has the narrower grant.
pub struct Untrusted(());

impl Untrusted {
    pub fn begin() -> Self {
        UNTRUSTED.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Untrusted {
    fn drop(&mut self) {
        UNTRUSTED.fetch_sub(1, SeqCst);
    }
}

fn is_untrusted() -> bool {
    UNTRUSTED.load(SeqCst) > 0
}

/// Adds to `grant` all that `work` reads, so that a confined process can do the same work.
pub fn recording<T>(grant: &mut Grant, work: impl FnOnce() -> T) -> T {
    *record() = Some(std::mem::take(grant));
    let outcome = work();
    *grant = record().take().unwrap_or_default();
    outcome
}

fn record() -> MutexGuard<'static, Option<Grant>> {
    RECORD.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `None` unless the process is confined.
pub(super) fn grant() -> Option<&'static Grant> {
    let grants = GRANTS.get()?;
    Some(if is_untrusted() {
        &grants.hand_in
    } else {
        &grants.key
    })
}

/// The path to open in place of `path`. A refusal is the same whether or not the file exists.
pub(super) fn admit_reading(path: &Path, purpose: Purpose) -> Result<PathBuf> {
    if let Some(grant) = grant() {
        let Some(file) = grant.find(path) else {
            let error = error!("{} is not among the files that a hand-in is given", path.display();
                "the lecturer can give it with --allow");
            return Err(error.because(Cause::Confinement));
        };
        return Ok(file.to_owned());
    }
    if let Some(record) = record().as_mut() {
        record.add_file(path, purpose);
    }
    Ok(path.to_owned())
}

/// False where the writing is to be left out: a confined key has done it already, when it was
/// checked, and a key's solution must not leave files that a hand-in could not.
pub(super) fn admit_writing() -> Result<bool> {
    match (grant(), is_untrusted()) {
        (Some(_), true) => Err(error!("a hand-in may not write files").because(Cause::Confinement)),
        (None, false) => Ok(!IS_REHEARSING.get()),
        _ => Ok(false),
    }
}

/// A confined process gets the copy that was recorded, and makes no connection.
pub(super) fn admit_download(
    url: &str,
    download: impl FnOnce() -> Result<Download>,
) -> Result<Download> {
    if let Some(grant) = grant() {
        let Some(copy) = grant.download(url) else {
            let error = error!("a hand-in may not use the network";
                "it may load the addresses that the key loads");
            return Err(error.because(Cause::Confinement));
        };
        return Ok(copy);
    }
    let download = download()?;
    if let Some(record) = record().as_mut() {
        record.add_download(url, &download);
    }
    Ok(download)
}

pub(super) fn admit_standard_input() -> Result<()> {
    if grant().is_some() || record().is_some() {
        refuse!("standard input cannot be read while marking"; "put the data in a file");
    }
    Ok(())
}
