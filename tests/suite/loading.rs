//! Files as people save them give the clean file's result, or a message that names the cause.

use crate::support::{Desk, assert_mentions, project};

mod arrow;
mod built_in;
mod credit_forms;
pub mod everyday;
mod formats;
mod layout;
mod parts;
mod sources;
mod values;
mod workbooks;

#[test]
fn small_files_give_their_values() {
    let mut desk = Desk::after("");
    for (text, options, expected) in [
        ("x\n1,5\n2,25\n", "", r#"{"x":[1.5,2.25]}"#),
        (
            "at\nNA\n2024-01-02 03:04\n",
            "",
            r#"{"at":[null,"2024-01-02 03:04:00"]}"#,
        ),
        (
            "a\u{a0}b,n\nNew\u{a0}York,1\nNew York\u{200b},2\n",
            "",
            r#"{"a b":["New York","New York"],"n":[1,2]}"#,
        ),
        ("code\na|b\n", "", r#"{"code":["a|b"]}"#),
        (
            "name\nJo Lee\nAl Fox\n",
            "",
            r#"{"name":["Jo Lee","Al Fox"]}"#,
        ),
        ("a,b\n\"1,234\",2.5\n", "", r#"{"a":[1234],"b":[2.5]}"#),
        ("a;b\n1.234;2,5\n", "", r#"{"a":[1234],"b":[2.5]}"#),
        (
            "a;b\n1,234;2\n",
            ", decimal=\",\"",
            r#"{"a":[1.234],"b":[2]}"#,
        ),
        ("a,b\n(3),１２\n4-,−1\n", "", r#"{"a":[-3,-4],"b":[12,-1]}"#),
        (
            "a,b\n1,?\nn/a,x\n-,NA\n",
            "",
            r#"{"a":[1,null,null],"b":["?","x",null]}"#,
        ),
        (
            "a,b\n1,-999\n2,3\n",
            ", na=-999",
            r#"{"a":[1,2],"b":[null,3]}"#,
        ),
        ("a,b\nNA,NA\n,\n1,2\n", "", r#"{"a":[null,1],"b":[null,2]}"#),
        (
            "d,e\n03/04/2024,25/04/2024\n",
            "",
            r#"{"d":["2024-04-03"],"e":["2024-04-25"]}"#,
        ),
        ("d\n03/04/2024\n", ", dates=mdy", r#"{"d":["2024-03-04"]}"#),
        ("1,2.5\n3,4\n", "", r#"{"V1":[1,3],"V2":[2.5,4]}"#),
        (
            "land,2019,2020\nA,1,2\nB,3,4\n",
            "",
            r#"{"land":["A","B"],"2019":[1,3],"2020":[2,4]}"#,
        ),
        ("#a b\n1 2\n", "", r##"{"#a":[1],"b":[2]}"##),
        ("a,b\n(m),(kg)\n1,2\n3,4\n", "", r#"{"a":[1,3],"b":[2,4]}"#),
        ("a,b\n-,-\n1,2\n3,4\n", "", r#"{"a":[1,3],"b":[2,4]}"#),
        (
            "a,b\nm,kg\n1,2\n3,4\n",
            ", units=true",
            r#"{"a":[1,3],"b":[2,4]}"#,
        ),
        ("x,x,X\n1,2,3\n", "", r#"{"x":[1],"x_2":[2],"X":[3]}"#),
        (
            "id,ok\n12345678901234567891,TRUE\n2,false\n",
            "",
            r#"{"id":["12345678901234567891","2"],"ok":[true,false]}"#,
        ),
        (
            "a,b\n5\" pipe,1\n\"two\nlines, \"\"quoted\"\"\",2\n",
            "",
            r#"{"a":["5\" pipe","two\nlines, \"quoted\""],"b":[1,2]}"#,
        ),
        (
            "g,n\nA,1\nB,2\nTotal,9\n",
            "",
            r#"{"g":["A","B","Total"],"n":[1,2,9]}"#,
        ),
        (
            "| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | 4 |\n",
            "",
            r#"{"a":[1,3],"b":[2,4]}"#,
        ),
    ] {
        desk.write("file", text);
        assert_eq!(
            desk.json(&format!("t = load \"file\"{options}; t")),
            expected,
            "{text}"
        );
    }
}

#[test]
fn what_is_broken_or_ambiguous_is_named() {
    let mut desk = Desk::after("");
    desk.write("t.csv", "y,x\n");
    assert_mentions(
        &desk.refusal("load \"t.csv\", units=true"),
        &["no line of units"],
    );
    for (text, pieces) in [
        ("y,x\n1,2\n3\n4,5\n", &["line 3 has 1 cell"][..]),
        ("y,x\n1,2\n3,4,5\n6,7\n", &["line 3 has 3 cells"]),
        ("y,x\n1,2\n\n3,4\n5,6,7\n", &["line 5"]),
        ("y,x\n1,2\n3,\"4\n5,6\n", &["quote on line 3"]),
        ("y,x\na,b\nc,\"", &["quote on line 3"]),
        (" \n\n", &["empty"]),
        (
            "y,x\nfathoms,knots\n1,2\n3,4\n5,6\n",
            &["lines 1 and 2", "units=1"],
        ),
        (
            "y,x\n1,\"1,234\"\n2,\"2,345\"\n",
            &["\"1,234\"", "decimal="],
        ),
        ("y;x\n1;1.234\n2;2.345\n", &["\"1.234\"", "decimal="]),
        ("y,x\n1,03/04/2024\n2,05/06/2024\n", &["dates=dmy"]),
        (
            "y,x\n1,2\n2,broken\n3,5\n",
            &["broken", "row 2", "number(x)"],
        ),
        ("y,x\n1,Yes\n2,No\n3,yes\n", &["letter case", "lower(x)"]),
        ("<!DOCTYPE html>\n<p>Not found</p>", &["HTML"]),
    ] {
        desk.write("file", text);
        assert_mentions(&desk.refusal("load \"file\"; y ~ ."), pieces);
    }
}

#[test]
fn types_and_faults_come_from_the_whole_of_a_long_file() {
    let mut desk = Desk::after("");
    // Each row takes two lines.
    let body = "1,\"a\nb\",3\n".repeat(600_000);
    for (last, expected) in [
        ("2.5,c,?", "[600001,2.5,600000]"),
        ("\"1,200.5\",c,4", "[600001,1200.5,600001]"),
    ] {
        desk.write("file", format!("x,g,z\n{body}{last}\n"));
        assert_eq!(
            desk.json("load \"file\"; [nrow(), max(x), length(z)]"),
            expected
        );
    }
    desk.write("file", format!("x,g,z\n{body}1,c\n1,c,3\n"));
    assert_mentions(
        &desk.refusal("load \"file\""),
        &["line 1200002 has 2 cells"],
    );
}

#[test]
fn other_programs_files_load() {
    let mut desk = Desk::after("");
    let load = |name: &str| format!("t = load {:?}; t", project(&format!("tests/files/{name}")));
    assert_eq!(
        desk.json(&load("calc.ods")),
        r#"{"day":["2024-01-05","2024-02-29"],"amount":[1.234,null],"kind":["a","b"]}"#
    );
    assert_eq!(
        desk.json(&load("arrow.parquet")),
        concat!(
            r#"{"small":[-1,null],"wide":[7,65535],"price":[1.25,2.5],"kind":["a","b"],"#,
            r#""at":["2024-01-05 06:30:00",null]}"#
        )
    );
}
