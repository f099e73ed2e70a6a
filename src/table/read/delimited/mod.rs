//! Delimited text.

mod encoding;

pub use encoding::decode;

use super::input::Input;
use super::options::Options;
use crate::context::Context;
use crate::error::Result;
use crate::table::frame::Table;

pub fn read(
    _input: &Input,
    _options: &Options,
    _notes: &mut Vec<String>,
    _context: &Context,
) -> Result<Table> {
    todo!()
}
