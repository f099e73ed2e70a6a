//! Where bytes come from.

use super::input::Input;
use crate::context::Context;
use crate::error::Result;
use crate::table::confinement::{self, Purpose};
use crate::table::download;
use crate::table::files::{Bytes, cannot_read, locate, open_file};
use sha2::{Digest, Sha256};
use std::io::Read;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// In place of a file's name, standard input or output.
pub const STANDARD_STREAM: &str = "-";
/// How much of a file is in memory while its checksum is worked out.
const HASHED_AT_ONCE: usize = 1 << 20;

static IS_STANDARD_INPUT_WITHHELD: AtomicBool = AtomicBool::new(false);

pub fn is_url(source: &str) -> bool {
    let scheme = source
        .split_once("://")
        .map(|(scheme, _)| scheme.to_ascii_lowercase());
    matches!(scheme.as_deref(), Some("http" | "https"))
}

/// A URL, standard input, or a path from `folder`.
pub fn fetch(source: &str, folder: &Path, context: &Context) -> Result<Input> {
    if is_url(source) {
        Ok(Input::Memory(download::get(source, context)?.bytes.into()))
    } else if source == STANDARD_STREAM {
        read_standard_input().map(Input::Memory)
    } else {
        open(&locate(source, folder))
    }
}

pub fn open(path: &Path) -> Result<Input> {
    Input::of_file(open_file(path, Purpose::Data)?).map_err(|cause| cannot_read(path, &cause))
}

/// For a file of which only some is read at a time.
pub fn open_lazily(path: &Path) -> Result<Input> {
    Input::left_in(open_file(path, Purpose::Data)?).map_err(|cause| cannot_read(path, &cause))
}

/// For a kernel, whose standard input is nobody's and might never end.
pub fn withhold_standard_input() {
    IS_STANDARD_INPUT_WITHHELD.store(true, Relaxed);
}

pub fn read_standard_input() -> Result<Bytes> {
    if IS_STANDARD_INPUT_WITHHELD.load(Relaxed) {
        refuse!("a notebook has no standard input"; "put the data in a file, and load that");
    }
    confinement::admit_standard_input()?;
    let mut bytes = Vec::new();
    if let Err(cause) = std::io::stdin().read_to_end(&mut bytes) {
        refuse!("cannot read standard input: {cause}");
    }
    Ok(bytes.into())
}

/// The SHA-256 of inputs put end to end.
#[derive(Default)]
pub struct Checksum(Sha256);

impl Checksum {
    pub fn add(&mut self, input: &Input, context: &Context) -> Result<()> {
        for start in (0..input.len()).step_by(HASHED_AT_ONCE) {
            context.checkpoint()?;
            self.0
                .update(&input.slice(start..start + HASHED_AT_ONCE)?[..]);
        }
        Ok(())
    }

    pub fn hexadecimal(self) -> String {
        let digest = self.0.finalize();
        digest.iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
