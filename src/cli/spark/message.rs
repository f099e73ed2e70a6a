//! What rgs, the driver and a worker send each other: a count of fields, and then each field's length
//! and bytes. The numbers are of eight bytes, the least significant first.

use std::io::{self, Read, Write};

pub type Message = Vec<Vec<u8>>;

pub fn read(stream: &mut impl Read) -> io::Result<Message> {
    let count = read_number(stream)?;
    (0..count).map(|_| read_field(stream)).collect()
}

pub fn write(stream: &mut impl Write, fields: &[&[u8]]) -> io::Result<()> {
    stream.write_all(&(fields.len() as u64).to_le_bytes())?;
    for field in fields {
        stream.write_all(&(field.len() as u64).to_le_bytes())?;
        stream.write_all(field)?;
    }
    stream.flush()
}

fn read_number(stream: &mut impl Read) -> io::Result<u64> {
    let mut bytes = [0; size_of::<u64>()];
    stream.read_exact(&mut bytes)?;
    Ok(u64::from_le_bytes(bytes))
}

/// It grows as the bytes come, so a wild length takes no memory.
fn read_field(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let length = read_number(stream)?;
    let mut field = Vec::new();
    if stream.take(length).read_to_end(&mut field)? as u64 != length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(field)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_read_whole_or_not_at_all() {
        let fields: [&[u8]; 3] = [b"pass", b"", b"\0\n\xff"];
        let mut bytes = Vec::new();
        write(&mut bytes, &fields).unwrap();
        assert_eq!(read(&mut &bytes[..]).unwrap(), fields);
        for end in 0..bytes.len() {
            assert!(read(&mut &bytes[..end]).is_err(), "{end}");
        }
    }
}
