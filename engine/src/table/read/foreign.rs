//! Files that rgs cannot read, named for what they are, with the line that exports them.

use crate::error::Result;
use crate::syntax::text_as_typed;
use std::path::Path;

enum Foreign {
    /// What it is, and what stands before and after its name in R's call to read it.
    ReadByR(&'static str, &'static str, &'static str),
    /// The format's name.
    Packed(&'static str),
    /// What it is.
    Other(&'static str),
}
use Foreign::{Other, Packed, ReadByR};

const RDS: Foreign = ReadByR("an R data file (.rds)", "readRDS(", ")");
const RDATA: Foreign = ReadByR("an R workspace (.RData)", "get(load(", ")[1])");
const SAS: Foreign = ReadByR("a SAS data set", "haven::read_sas(", ")");
const XPORT: Foreign = ReadByR("a SAS transport file", "haven::read_xpt(", ")");
const PORTABLE: Foreign = ReadByR("an SPSS portable file", "haven::read_por(", ")");

/// An offset in the file, and the bytes there, which are too long or too odd for a table.
const SIGNATURES: &[(usize, &[u8], Foreign)] = &[
    (0, b"X\n\0\0\0", RDS),
    (4, b"\nX\n\0", RDATA),
    (0, b"RDA2\nA\n2\n", RDATA),
    (0, b"RDA3\nA\n3\n", RDATA),
    (12, b"\xC2\xEA\x81\x60\xB3\x14\x11\xCF", SAS),
    (0, b"HEADER RECORD*******LIB", XPORT),
    (40, b"ASCII SPSS PORT FILE", PORTABLE),
    (0, b"FEA1\0", Other("a Feather file of version 1")),
    (0, b"\x80\x04\x95", Other("a Python pickle")),
    (0, b"\x80\x05\x95", Other("a Python pickle")),
    (0, b"\x89HDF\r\n", Other("an HDF5 file")),
    (10, b" MAT-file", Other("a MATLAB file")),
    (0, b"SQLite format 3\0", Other("an SQLite database")),
    (0, b"%PDF-1.", Other("a PDF document")),
    (257, b"ustar\0", Packed("tar")),
    (257, b"ustar  \0", Packed("tar")),
    (4, b"1AY&SY", Packed("bzip2")),
    (0, b"\xFD7zXZ\0", Packed("xz")),
    (0, b"\x28\xB5\x2F\xFD", Packed("zstd")),
    (0, b"7z\xBC\xAF\x27\x1C", Packed("7z")),
];

/// `head` is the start of the file that other programs would open as `path`.
pub fn refuse_foreign(head: &[u8], path: &str) -> Result<()> {
    let Some(foreign) = identify(head, Path::new(path)) else {
        return Ok(());
    };
    match foreign {
        ReadByR(what, before, after) => {
            // R quotes text as rgs does.
            let file = text_as_typed(path);
            let csv = text_as_typed(&Path::new(path).with_extension("csv").to_string_lossy());
            refuse!("it is {what}, which rgs does not read";
                "export it in R:\n  write.csv({before}{file}{after}, {csv}, row.names=FALSE)")
        }
        Packed(format) => {
            refuse!("it is packed with {format}, which rgs does not read"; "unpack it first")
        }
        Other(what) => {
            refuse!("it is {what}, which rgs does not read"; "export its table as CSV or Parquet")
        }
    }
}

fn identify(head: &[u8], path: &Path) -> Option<&'static Foreign> {
    let holds = |offset: usize, bytes: &[u8]| head.get(offset..offset + bytes.len()) == Some(bytes);
    // R's text format could be a column of numbers, but for its name.
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    if extension == "rds" && holds(0, b"A\n") {
        return Some(&RDS);
    }
    let (.., foreign) = SIGNATURES.iter().find(|(at, bytes, _)| holds(*at, bytes))?;
    // R packs its files in several ways, and then only the name tells.
    Some(match (foreign, extension.to_str()) {
        (Packed(_), Some("rds")) => &RDS,
        (Packed(_), Some("rdata" | "rda")) => &RDATA,
        _ => foreign,
    })
}

/// A path that a shell takes as one word, and no program as an option.
pub fn shell_word(path: &str) -> String {
    let folder = if path.starts_with('-') { "./" } else { "" };
    format!("'{folder}{}'", path.replace('\'', r"'\''"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_not_taken_for_a_signature() {
        for text in [
            "BZh9,b\n1,2\n",
            "X\n1\n",
            "A\n2\n3\n",
            "animal,,DUCK,GOOSE\n1,2,3,4\n",
        ] {
            assert!(refuse_foreign(text.as_bytes(), "t.csv").is_ok(), "{text}");
        }
    }

    #[test]
    fn a_name_stays_text_in_the_line_to_run() {
        let hint = |head: &[u8], path| refuse_foreign(head, path).unwrap_err().hint.unwrap();
        assert!(hint(b"\xFD7zXZ\0", "a\"b.RDS").contains(r#"readRDS("a\"b.RDS")"#));
        assert_eq!(shell_word("-it's $x.zip"), r"'./-it'\''s $x.zip'");
    }
}
