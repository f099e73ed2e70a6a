//! Model files: `save m, "m.rgsm"` and `load "m.rgsm"`. The format is in `docs/model-format.md`.

mod details;
mod envelope;
mod kinds;
mod model;
mod packed;
mod provenance;
mod receipt;
mod report;
mod value;

pub use envelope::{checksum, is_model_file};

use crate::context::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::model::Fit;
use crate::stored::{Remarks, json_fault};
use model::StoredModel;
use serde::Deserialize;

pub const EXTENSION: &str = "rgsm";

pub struct Written {
    pub bytes: Vec<u8>,
    /// Sentences on what the file holds, and on what it lacks.
    pub receipt: Vec<String>,
}

pub fn write(fit: &Fit, context: &Context) -> Result<Written> {
    let mut remarks = Remarks::default();
    let bytes = envelope::seal(StoredModel::of(fit, &mut remarks, context)?)?;
    // Now the model can still be fitted in another way; when the file is needed, it cannot.
    restore(&bytes, context).map_err(|error| error.within("this model cannot be saved"))?;
    Ok(Written {
        bytes,
        receipt: receipt::sentences(fit, &remarks),
    })
}

pub fn read(bytes: &[u8], context: &Context) -> Result<Fit> {
    restore(bytes, context).map_err(as_damage)
}

fn restore(bytes: &[u8], context: &Context) -> Result<Fit> {
    let content = envelope::open(bytes)?;
    context.checkpoint()?;
    let stored = StoredModel::deserialize(content).map_err(json_fault)?;
    context.checkpoint()?;
    stored.restore()
}

/// An error that comes with a remedy, such as an upgrade or more memory, has another cause. None
/// keeps a place in the file's own text.
fn as_damage(error: Error) -> Error {
    let error = Error {
        span: None,
        ..error
    };
    if error.kind != ErrorKind::Failure || error.hint.is_some() {
        return error;
    }
    let error = error.within("this model file is damaged");
    error.hint("copy it again from where it came, or fit and save the model again")
}
