//! Packed files, files of other programs, and the options of `load`.

use crate::support::{Desk, assert_mentions};
use flate2::{Compression, write::GzEncoder};
use std::io::{Cursor, Write};
use zip::{ZipWriter, write::SimpleFileOptions};

fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}

fn zipped(members: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in members {
        archive
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        archive.write_all(text.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn gzip_holds_any_format_in_any_number_of_members() {
    let mut desk = Desk::after("use table(a=[1, 2, 4], b=[2, 3, 7]); save ols(a ~ b), \"m.rgsm\"");
    for name in ["t.csv", "t.xlsx", "t.parquet"] {
        desk.text(&format!("save {name:?}"));
        let bytes = std::fs::read(desk.path(name)).unwrap();
        let (start, rest) = bytes.split_at(7);
        desk.write("t.gz", [gzipped(start), gzipped(rest)].concat());
        assert_eq!(desk.numbers("load(\"t.gz\").a"), [1.0, 2.0, 4.0]);
    }
    desk.write("m.gz", gzipped(desk.read("m.rgsm")));
    desk.agree("load(\"m.gz\").r2", "ols(a ~ b).r2", 1e-12);
}

#[test]
fn a_cut_damaged_or_endlessly_packed_file_is_refused() {
    let mut desk = Desk::after("");
    let text = "a\n1\n2\n3\n";
    let whole = gzipped(text);
    let mut wrong_checksum = whole.clone();
    wrong_checksum[whole.len() - 6] ^= 1;
    let archive = zipped(&[("t.csv", text)]);
    for bytes in [&whole[..whole.len() - 3], &wrong_checksum, &archive[..50]] {
        desk.write("file", bytes);
        assert_mentions(&desk.refusal("load \"file\""), &["cut short or damaged"]);
    }
    desk.write("file", (0..5).fold(whole, |bytes, _| gzipped(bytes)));
    assert_mentions(&desk.refusal("load \"file\""), &["packed more than"]);
}

#[test]
fn a_zip_must_hold_one_file() {
    let mut desk = Desk::after("");
    let members = [
        ("data/", ""),
        ("data/t.csv", "a\n7\n"),
        ("data/.DS_Store", "x"),
        ("data/README.txt", "x"),
        ("__MACOSX/data/._t.csv", "x"),
    ];
    desk.write("t.zip", zipped(&members));
    assert_eq!(desk.numbers("load(\"t.zip\").a"), [7.0]);
    desk.write("t.zip", zipped(&[("t.csv", "a\n7\n"), ("u.csv", "a\n8\n")]));
    assert_mentions(
        &desk.refusal("load \"t.zip\""),
        &["t.csv", "u.csv", "unzip"],
    );
}

#[test]
fn an_r_file_is_named_however_it_is_packed() {
    let mut desk = Desk::after("");
    let plain = b"X\n\0\0\0\x03\0\x04\x03\x01";
    for bytes in [
        &plain[..],
        &gzipped(plain),
        b"BZh91AY&SY\x01",
        b"\xFD7zXZ\0\0",
    ] {
        desk.write("x.rds", bytes);
        let pieces = ["R data file", "write.csv(readRDS(", "row.names=FALSE"];
        assert_mentions(&desk.refusal("load \"x.rds\""), &pieces);
    }
}

#[test]
fn text_names_the_files_columns_and_not_the_current_tables() {
    let mut desk = Desk::after("use table(a=[\"b\", \"b\"]); wanted = [\"a\", \"2020\"]");
    desk.write("t.csv", "a,b,2020\n1,2,3\n4,5,6\n");
    for names in ["[a, `2020`]", "[\"a\", 2020]", "wanted"] {
        assert_eq!(
            desk.json(&format!("t = load \"t.csv\", text={names}; t")),
            r#"{"a":["1","4"],"b":[2,5],"2020":["3","6"]}"#
        );
    }
    assert_eq!(desk.strings("load(\"t.csv\", text=a).a"), ["1", "4"]);
}
