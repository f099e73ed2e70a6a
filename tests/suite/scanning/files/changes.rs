//! Files that change between passes.

use super::desk_with;
use crate::support::assert_mentions;
use std::time::SystemTime;

const ROWS: &str = "x,y\n1,2\n2,3\n3,5\n";

#[test]
fn a_file_that_changes_or_goes_is_named() {
    for options in ["", ", spark=\"loopback\""] {
        let mut desk = desk_with(&[("a.csv", ROWS), ("b.csv", ROWS)]);
        let scan = format!("scan \"*.csv\"{options}\ny ~ x");
        desk.text(&scan);
        desk.write("b.csv", format!("{ROWS}4,4\n"));
        assert_mentions(
            &desk.refusal("y ~ x"),
            &["b.csv has changed", "scan it again"],
        );

        desk.text(&scan);
        let file = std::fs::File::options()
            .write(true)
            .open(desk.path("a.csv"));
        file.unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap();
        assert_mentions(&desk.refusal("y ~ x"), &["a.csv has changed"]);

        desk.text(&scan);
        std::fs::remove_file(desk.path("b.csv")).unwrap();
        assert_mentions(&desk.refusal("y ~ x"), &["b.csv"]);
    }
}
