//! Files as people save them give the clean file's result, or a message that names the cause.

use crate::support::{Desk, assert_mentions, project};
use rust_xlsxwriter::Workbook;

type Rows = Vec<Vec<String>>;

const FIT: &str = "m = Balance ~ Income + Limit + Rating + Cards + Age + Student + Ethnicity; [m.n, ncol(), m.coef.estimate]";

fn credit() -> Rows {
    std::fs::read_to_string(project("datasets/credit.csv"))
        .unwrap()
        .lines()
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn joined(rows: &Rows, separator: &str) -> String {
    let quote = |cell: &String| {
        if cell.contains(separator.trim_matches(' ')) && !separator.trim_matches(' ').is_empty()
            || cell.contains(' ') && separator.trim().is_empty()
        {
            format!("\"{cell}\"")
        } else {
            cell.clone()
        }
    };
    rows.iter()
        .map(|row| row.iter().map(quote).collect::<Vec<_>>().join(separator) + "\n")
        .collect()
}

/// Changes each cell, given its row and column.
fn changed(change: impl Fn(usize, usize, &str) -> String) -> Rows {
    credit()
        .iter()
        .enumerate()
        .map(|(row, cells)| {
            cells
                .iter()
                .enumerate()
                .map(|(column, cell)| change(row, column, cell))
                .collect()
        })
        .collect()
}

fn respelt(decimal: &str, thousands: &str, before: &str, after: &str) -> Rows {
    changed(|row, column, cell| match (row, column) {
        (1.., 0) => format!("{before}{}{after}", cell.replace('.', decimal)),
        (1.., 1 | 10) if cell.len() > 3 => format!(
            "{}{thousands}{}",
            &cell[..cell.len() - 3],
            &cell[cell.len() - 3..]
        ),
        _ => cell.to_owned(),
    })
}

fn with_total() -> Rows {
    let mut rows = credit();
    let sum = |column: usize| {
        rows[1..]
            .iter()
            .map(|row| row[column].parse::<f64>())
            .sum::<Result<f64, _>>()
            .map_or(String::new(), |sum| format!("{sum:.0}"))
    };
    rows.push(
        (0..11)
            .map(|column| {
                if column == 0 {
                    "Total".into()
                } else {
                    sum(column)
                }
            })
            .collect(),
    );
    rows
}

fn table_forms() -> Vec<(&'static str, Rows)> {
    let line = |text: &str| vec![text.to_owned()];
    vec![
        ("plain", credit()),
        (
            "title",
            [
                vec![line("Card balances"), line("Exported 3 May 2024"), line("")],
                credit(),
            ]
            .concat(),
        ),
        (
            "padded title",
            [
                vec![[line("Balances"), vec![String::new(); 10]].concat()],
                credit(),
            ]
            .concat(),
        ),
        (
            "empty rows",
            credit()
                .into_iter()
                .enumerate()
                .flat_map(|(row, cells)| {
                    [
                        Some(cells),
                        (row % 90 == 0).then(|| vec![String::new(); row % 7 * 11 % 12]),
                    ]
                })
                .flatten()
                .collect(),
        ),
        (
            "footer",
            [
                credit(),
                vec![
                    line(""),
                    line("Source: the bank"),
                    line("Amounts are in dollars"),
                ],
            ]
            .concat(),
        ),
        ("total", with_total()),
        (
            "upper-case names",
            changed(|row, _, cell| {
                if row == 0 {
                    cell.to_uppercase()
                } else {
                    cell.into()
                }
            }),
        ),
        (
            "lower-case cells",
            changed(|_, _, cell| cell.to_lowercase()),
        ),
        (
            "row numbers",
            credit()
                .into_iter()
                .enumerate()
                .map(|(row, cells)| {
                    [
                        line(&if row == 0 {
                            String::new()
                        } else {
                            row.to_string()
                        }),
                        cells,
                    ]
                    .concat()
                })
                .collect(),
        ),
        ("decimal comma", respelt(",", "", "", "")),
        ("thousands commas", respelt(".", ",", "$", "")),
        ("thousands points", respelt(",", ".", "", " €")),
        ("thousands blanks", respelt(",", "\u{a0}", "", "%")),
        ("apostrophes", respelt(".", "'", "", "")),
    ]
}

#[track_caller]
fn assert_same_fit(desk: &mut Desk, form: &str, bytes: impl AsRef<[u8]>) {
    desk.write("file", bytes);
    let expected = desk.json(&format!("load credit; {FIT}"));
    desk.attempt("load \"file\"")
        .and_then(|_| desk.attempt(FIT))
        .unwrap_or_else(|error| panic!("{form}: {error}"));
    assert_eq!(desk.json(FIT), expected, "{form}");
}

#[test]
fn credit_reads_the_same_in_every_text_form() {
    let mut desk = Desk::after("");
    for (form, rows) in table_forms() {
        for separator in [",", ";", "\t", "|", ", ", " ; "] {
            for end in ["\n", "\r\n", "\r"] {
                assert_same_fit(
                    &mut desk,
                    &format!("{form} {separator:?} {end:?}"),
                    joined(&rows, separator).replace('\n', end),
                );
            }
        }
    }
    let plain = joined(&credit(), ",");
    let accented = plain.replace("Gender", "Sexe déclaré");
    let wide = |to_bytes: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{accented}")
            .encode_utf16()
            .flat_map(to_bytes)
            .collect::<Vec<u8>>()
    };
    for (form, bytes) in [
        ("blanks", joined(&credit(), "   ").into_bytes()),
        (
            "all quoted",
            joined(&changed(|_, _, cell| format!("\"{cell}\"")), ",").into_bytes(),
        ),
        (
            "padded cells",
            joined(&changed(|_, _, cell| format!(" {cell}  ")), ",").into_bytes(),
        ),
        (
            "trailing separator",
            plain.replace('\n', ",\n").into_bytes(),
        ),
        ("no last line end", plain.trim_end().into()),
        (
            "sep line",
            format!("sep=;\n{}", joined(&credit(), ";")).into_bytes(),
        ),
        (
            "row names",
            plain
                .lines()
                .enumerate()
                .map(|(row, line)| {
                    if row == 0 {
                        format!("{line}\n")
                    } else {
                        format!("{row},{line}\n")
                    }
                })
                .collect::<String>()
                .into_bytes(),
        ),
        ("byte-order mark", format!("\u{feff}{plain}").into_bytes()),
        ("UTF-16LE", wide(u16::to_le_bytes)),
        ("UTF-16BE", wide(u16::to_be_bytes)),
        (
            "Windows-1252",
            encoding_rs::WINDOWS_1252.encode(&accented).0.into_owned(),
        ),
    ] {
        assert_same_fit(&mut desk, form, bytes);
    }
    assert_eq!(desk.json("names()[7]"), "\"Sexe déclaré\"");
}

#[test]
fn credit_reads_the_same_in_every_workbook_form() {
    let mut desk = Desk::after("");
    for ((form, rows), types_numbers) in table_forms()
        .into_iter()
        .flat_map(|form| [(form.clone(), true), (form, false)])
    {
        let mut workbook = Workbook::new();
        workbook
            .add_worksheet()
            .write(0, 0, "A cover page")
            .unwrap();
        let sheet = workbook.add_worksheet();
        for (row, column, cell) in rows.iter().zip(2..).flat_map(|(cells, row)| {
            cells
                .iter()
                .zip(1..)
                .map(move |(cell, column)| (row, column, cell))
        }) {
            match cell.parse::<f64>() {
                Ok(number) if types_numbers && form != "thousands points" => {
                    sheet.write(row, column, number)
                }
                _ => sheet.write(row, column, cell),
            }
            .unwrap();
        }
        sheet.write(1_000_000, 16_000, "stray").unwrap();
        assert_same_fit(&mut desk, form, workbook.save_to_buffer().unwrap());
    }
    assert_mentions(
        &desk.refusal("load \"file\", sheet=\"Data\""),
        &["no sheet", "Sheet2"],
    );
}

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
            "y,x\nm,kg\n1,2\n3,4\n5,6\n",
            &["lines 1 and 2", "units=true"],
        ),
        (
            "y,x\n1,\"1,234\"\n2,\"2,345\"\n",
            &["\"1,234\"", "decimal="],
        ),
        ("y;x\n1;1.234\n2;2.345\n", &["\"1.234\"", "decimal="]),
        ("y,x\n1,03/04/2024\n2,05/06/2024\n", &["dates=dmy"]),
        (
            "y,x\n1,2\n2,#DIV/0!\n3,5\n",
            &["#DIV/0!", "row 2", "number(x)"],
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
        r#"{"small":[-1,null],"wide":[7,65535],"price":[1.25,2.5],"kind":["a","b"],"at":["2024-01-05 06:30:00",null]}"#
    );
}
