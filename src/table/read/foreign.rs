//! Files that rgs cannot read, named for what they are, with the line that exports them.

use crate::error::{Error, Result};
use crate::syntax::text_as_typed;
use std::path::Path;

#[derive(Clone, Copy)]
enum Foreign {
    Rds,
    RData,
    Sas,
    SasTransport,
    SpssPortable,
    Feather,
    Pickle,
    Hdf5,
    Matlab,
    Sqlite,
    DuckDb,
    Pdf,
    /// The format's name, and the command that unpacks it.
    Packed(&'static str, &'static str),
}

/// Bytes, and their offset in the file.
type Mark = (usize, &'static [u8]);

/// A file has all the marks of its signature, which is too long or too odd to start a table.
const SIGNATURES: &[(&[Mark], Foreign)] = {
    use Foreign::*;
    &[
        (&[(0, b"X\n\0\0\0")], Rds),
        (&[(0, b"A\n2\n"), (10, b"\n131840\n")], Rds),
        (&[(0, b"A\n3\n"), (10, b"\n197888\n")], Rds),
        (&[(0, b"RDX"), (4, b"\nX\n\0")], RData),
        (&[(0, b"RDA2\nA\n2\n")], RData),
        (&[(0, b"RDA3\nA\n3\n")], RData),
        (&[(12, b"\xC2\xEA\x81\x60\xB3\x14\x11\xCF")], Sas),
        (&[(0, b"HEADER RECORD*******LIB")], SasTransport),
        (&[(40, b"ASCII SPSS PORT FILE")], SpssPortable),
        (&[(0, b"FEA1\0")], Feather),
        (&[(0, b"\x80\x02")], Pickle),
        (&[(0, b"\x80\x03")], Pickle),
        (&[(0, b"\x80\x04")], Pickle),
        (&[(0, b"\x80\x05")], Pickle),
        (&[(0, b"\x89HDF\r\n\x1A\n")], Hdf5),
        (&[(0, b"MATLAB "), (10, b" MAT-file")], Matlab),
        (&[(0, b"SQLite format 3\0")], Sqlite),
        (&[(8, b"DUCK"), (16, b"\0\0\0\0")], DuckDb),
        (&[(0, b"%PDF-"), (6, b".")], Pdf),
        (&[(257, b"ustar\0")], Packed("tar", "tar -xf")),
        (&[(257, b"ustar  \0")], Packed("tar", "tar -xf")),
        (&[(0, b"BZh"), (4, b"1AY&SY")], Packed("bzip2", "bzip2 -dk")),
        (&[(0, b"\xFD7zXZ\0")], Packed("xz", "xz -dk")),
        (&[(0, b"\x28\xB5\x2F\xFD")], Packed("zstd", "zstd -d")),
        (&[(0, b"7z\xBC\xAF\x27\x1C")], Packed("7z", "7z x")),
        (&[(0, b"Rar!\x1A\x07")], Packed("RAR", "unrar x")),
    ]
};

/// `head` is the start of the file that other programs would open as `path`.
pub fn refuse_foreign(head: &[u8], path: &str) -> Result<()> {
    let has = |(offset, bytes): &Mark| head.get(*offset..offset + bytes.len()) == Some(bytes);
    match SIGNATURES.iter().find(|(marks, _)| marks.iter().all(has)) {
        Some((_, foreign)) => Err(foreign.or_inside(path).refusal(path)),
        None => Ok(()),
    }
}

impl Foreign {
    /// R packs its files in several ways, and then only the name tells.
    fn or_inside(self, path: &str) -> Self {
        let extension = Path::new(path).extension().unwrap_or_default();
        match (self, extension.to_ascii_lowercase().to_str()) {
            (Self::Packed(..), Some("rds")) => Self::Rds,
            (Self::Packed(..), Some("rdata" | "rda")) => Self::RData,
            _ => self,
        }
    }

    fn description(self) -> String {
        let description = match self {
            Self::Rds => "an R data file (.rds)",
            Self::RData => "an R workspace (.RData)",
            Self::Sas => "a SAS data set",
            Self::SasTransport => "a SAS transport file",
            Self::SpssPortable => "an SPSS portable file",
            Self::Feather => "a Feather file of version 1",
            Self::Pickle => "a Python pickle",
            Self::Hdf5 => "an HDF5 file",
            Self::Matlab => "a MATLAB file",
            Self::Sqlite => "an SQLite database",
            Self::DuckDb => "a DuckDB database",
            Self::Pdf => "a PDF document",
            Self::Packed(format, _) => return format!("packed with {format}"),
        };
        description.to_owned()
    }

    fn refusal(self, path: &str) -> Error {
        // R and Python quote text as rgs does.
        let file = text_as_typed(path);
        let csv = text_as_typed(&Path::new(path).with_extension("csv").to_string_lossy());
        let word = shell_word(path);
        let in_r =
            |read: &str| format!("export it in R:\n  write.csv({read}, {csv}, row.names=FALSE)");
        let in_pandas = |read: &str| {
            format!("export it in Python:\n  import pandas; pandas.{read}({file}).to_csv({csv})")
        };
        let in_shell = |program: &str| {
            format!(
                "export one of its tables:\n  \
                 {program} -header -csv {word} 'select * from TABLE' > TABLE.csv"
            )
        };
        let hint = match self {
            Self::Rds => in_r(&format!("readRDS({file})")),
            Self::RData => in_r(&format!("get(load({file})[1])")),
            Self::Sas => in_r(&format!("haven::read_sas({file})")),
            Self::SasTransport => in_r(&format!("haven::read_xpt({file})")),
            Self::SpssPortable => in_r(&format!("haven::read_por({file})")),
            Self::Feather => in_pandas("read_feather"),
            Self::Pickle => format!("if you trust it, {}", in_pandas("read_pickle")),
            Self::Hdf5 => in_pandas("read_hdf"),
            Self::Matlab => {
                format!("export it in MATLAB:\n  writetable(struct2table(load({file})), {csv})")
            }
            Self::Sqlite => in_shell("sqlite3"),
            Self::DuckDb => in_shell("duckdb"),
            Self::Pdf => format!(
                "ask for the data behind it, or cut the table from its text:\n  \
                 pdftotext -layout {word}"
            ),
            Self::Packed(_, command) => format!("unpack it first:\n  {command} {word}"),
        };
        error!("it is {}, which rgs does not read", self.description()).hint(hint)
    }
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
        assert!(hint(b"\xFD7zXZ\0", "-it's $x.xz").ends_with(r"xz -dk './-it'\''s $x.xz'"));
    }
}
