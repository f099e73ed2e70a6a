//! The messages that an Arrow IPC file or stream consists of. polars allocates for whatever size
//! one claims, and a failed allocation ends the process, so they are checked here first.

use super::damaged;
use crate::context::MAX_LENGTH;
use crate::error::{Error, Result};
use polars_arrow::io::ipc::format::ipc::planus::{self, ReadAsRoot};
use polars_arrow::io::ipc::format::ipc::{
    FooterRef, MessageHeaderRef, MessageRef, RecordBatchRef, Schema,
};

const FILE_SIGNATURE: &[u8] = b"ARROW1";
/// Streams have had it before each message's length since 2019.
const CONTINUATION: [u8; 4] = [0xff; 4];
/// zstd at its best, on a run of one byte. lz4 packs less.
const MAX_COMPRESSION: usize = 1 << 15;

impl From<planus::Error> for Error {
    fn from(_: planus::Error) -> Self {
        damaged()
    }
}

pub struct Message<'a> {
    pub metadata: MessageRef<'a>,
    pub body: &'a [u8],
}

/// The schema, and the dictionaries and batches of rows in the order to read them in.
pub fn split(bytes: &[u8]) -> Result<(Schema, Vec<Message<'_>>)> {
    if bytes.starts_with(FILE_SIGNATURE) {
        split_file(bytes)
    } else {
        split_stream(bytes)
    }
}

fn split_file(bytes: &[u8]) -> Result<(Schema, Vec<Message<'_>>)> {
    let footer = FooterRef::read_as_root(footer(bytes).ok_or_else(damaged)?)?;
    let schema = footer.schema()?.ok_or_else(damaged)?.try_into()?;
    let blocks = [footer.dictionaries()?, footer.record_batches()?];
    let mut messages = Vec::new();
    for block in blocks.into_iter().flatten().flatten() {
        let mut rest = bytes.get(block.offset() as usize..).ok_or_else(damaged)?;
        messages.push(next_message(&mut rest)?.ok_or_else(damaged)?);
    }
    Ok((schema, messages))
}

fn footer(bytes: &[u8]) -> Option<&[u8]> {
    let (rest, length) = bytes.strip_suffix(FILE_SIGNATURE)?.split_last_chunk()?;
    rest.get(
        rest.len()
            .checked_sub(u32::from_le_bytes(*length) as usize)?..,
    )
}

/// Without its mark of the end, a stream may have lost rows.
fn split_stream(mut rest: &[u8]) -> Result<(Schema, Vec<Message<'_>>)> {
    let first = next_message(&mut rest)?.ok_or_else(damaged)?;
    let Some(MessageHeaderRef::Schema(schema)) = first.metadata.header()? else {
        return Err(damaged());
    };
    let mut messages = Vec::new();
    while let Some(message) = next_message(&mut rest)? {
        messages.push(message);
    }
    if rest.iter().any(|byte| *byte != 0) {
        refuse!("it goes on after the end of its table"; "write each table to a file of its own");
    }
    Ok((schema.try_into()?, messages))
}

/// `None` at the mark of the end.
fn next_message<'a>(rest: &mut &'a [u8]) -> Result<Option<Message<'a>>> {
    let unmarked = rest.strip_prefix(&CONTINUATION).unwrap_or(rest);
    let (length, tail) = unmarked.split_first_chunk().ok_or_else(damaged)?;
    *rest = tail;
    let metadata = rest
        .split_off(..u32::from_le_bytes(*length) as usize)
        .ok_or_else(damaged)?;
    if metadata.is_empty() {
        return Ok(None);
    }
    let metadata = MessageRef::read_as_root(metadata)?;
    let body = rest
        .split_off(..metadata.body_length()? as usize)
        .ok_or_else(damaged)?;
    Ok(Some(Message { metadata, body }))
}

/// The number of bytes that a batch's buffers unpack to.
pub fn unpacked_size(batch: RecordBatchRef, body: &[u8]) -> Result<f64> {
    let is_compressed = batch.compression()?.is_some();
    let mut total = 0;
    for buffer in batch.buffers()?.into_iter().flatten() {
        let from_start = body.get(buffer.offset() as usize..);
        let stored = from_start.and_then(|rest| rest.get(..buffer.length() as usize));
        let stored = stored.ok_or_else(damaged)?;
        total += match stored.first_chunk().map(|size| i64::from_le_bytes(*size)) {
            // -1 marks a buffer that was not worth compressing.
            Some(size) if is_compressed && size != -1 => {
                let is_possible = size as usize <= MAX_COMPRESSION * stored.len();
                is_possible.then_some(size as usize).ok_or_else(damaged)?
            }
            _ => stored.len(),
        };
    }
    // A value takes at least a bit, except in a column of nothing but nulls.
    let longest = MAX_LENGTH.max(8 * total);
    let mut arrays = batch.nodes()?.into_iter().flatten();
    if arrays.any(|array| array.length() as usize > longest) || batch.length()? as usize > longest {
        return Err(damaged());
    }
    Ok(total as f64)
}
