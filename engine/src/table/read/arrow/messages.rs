//! The messages of an Arrow IPC file or stream. polars allocates for whatever size one claims, and
//! a failed allocation ends the process, so each function gives `None` for one that cannot be true.

use crate::context::MAX_LENGTH;
use polars_arrow::io::ipc::format::ipc::planus::ReadAsRoot;
use polars_arrow::io::ipc::format::ipc::{MessageHeaderRef, MessageRef, RecordBatchRef};
use polars_arrow::io::ipc::read::FileMetadata;

/// Streams have had it before each message's length since 2019.
const CONTINUATION: [u8; 4] = [0xff; 4];
/// zstd at its best, on a run of one byte. lz4 packs less.
const MAX_COMPRESSION: usize = 1 << 15;

/// A dictionary, or a batch of rows.
pub struct Message<'a> {
    pub header: MessageHeaderRef<'a>,
    pub body: &'a [u8],
    pub rows: usize,
    pub unpacked_bytes: usize,
}

pub fn of_file<'a>(bytes: &'a [u8], metadata: &FileMetadata) -> Option<Vec<Message<'a>>> {
    let mut messages = Vec::new();
    let dictionaries = metadata.dictionaries.iter().flatten();
    for block in dictionaries.chain(&metadata.blocks) {
        let mut rest = bytes.get(block.offset as usize..)?;
        let header = next_header(&mut rest)?;
        messages.push(checked_message(header, &mut rest)?);
    }
    Some(messages)
}

/// `rest` follows the schema. A stream that lacks its mark of the end, or goes on after it, would
/// lose rows.
pub fn of_stream(mut rest: &[u8]) -> Option<Vec<Message<'_>>> {
    let mut messages = Vec::new();
    loop {
        let header = next_header(&mut rest)?;
        if header.is_empty() {
            return rest.iter().all(|&byte| byte == 0).then_some(messages);
        }
        messages.push(checked_message(header, &mut rest)?);
    }
}

/// Advances `rest` past the message's body.
fn checked_message<'a>(header: &'a [u8], rest: &mut &'a [u8]) -> Option<Message<'a>> {
    let message = MessageRef::read_as_root(header).ok()?;
    let body = rest.split_off(..message.body_length().ok()? as usize)?;
    let header = message.header().ok()??;
    let (batch, rows) = match header {
        MessageHeaderRef::RecordBatch(batch) => (batch, batch.length().ok()?),
        MessageHeaderRef::DictionaryBatch(dictionary) => (dictionary.data().ok()??, 0),
        _ => return None,
    };
    Some(Message {
        header,
        body,
        rows: u32::try_from(rows).ok()? as usize,
        unpacked_bytes: unpacked_bytes(batch, body)?,
    })
}

fn next_header<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let unmarked = rest.strip_prefix(&CONTINUATION).unwrap_or(rest);
    let (length, tail) = unmarked.split_first_chunk()?;
    *rest = tail;
    rest.split_off(..u32::from_le_bytes(*length) as usize)
}

fn unpacked_bytes(batch: RecordBatchRef, body: &[u8]) -> Option<usize> {
    let is_compressed = batch.compression().ok()?.is_some();
    let mut total = 0;
    for buffer in batch.buffers().ok()?.into_iter().flatten() {
        let from_start = body.get(buffer.offset() as usize..)?;
        let stored = from_start.get(..buffer.length() as usize)?;
        let unpacked = match stored.first_chunk().map(|size| i64::from_le_bytes(*size)) {
            // -1 marks a buffer that was not worth compressing.
            Some(size) if is_compressed && size != -1 => size as usize,
            _ => stored.len(),
        };
        if unpacked > MAX_COMPRESSION * stored.len() {
            return None;
        }
        total += unpacked;
    }
    // A value takes at least a bit, except in a column of nothing but nulls.
    let longest = MAX_LENGTH.max(8 * total);
    let mut arrays = batch.nodes().ok()?.into_iter().flatten();
    let are_possible = arrays.all(|array| array.length() as usize <= longest);
    are_possible.then_some(total)
}
