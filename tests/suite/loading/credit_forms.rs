//! The credit data, written in the many ways that people and programs write a table.

use crate::support::{Desk, assert_mentions, read_project_file};
use rust_xlsxwriter::Workbook;

/// Cells by row, the header first.
type Sheet = Vec<Vec<String>>;

const FIT: &str = "m = Balance ~ Income + Limit + Rating + Cards + Age + Student + Ethnicity; \
                   [m.n, ncol(), m.coef.estimate]";

const COLUMN_COUNT: usize = 11;
/// The column with decimals.
const INCOME: usize = 0;
/// Columns that pass a thousand.
const LIMIT: usize = 1;
const BALANCE: usize = 10;

/// Read as numbers, its cells would be a thousand times too small.
const THOUSANDS_POINTS: &str = "thousands points";

fn credit() -> Sheet {
    read_project_file("datasets/credit.csv")
        .lines()
        .map(|line| line.split(',').map(str::to_owned).collect())
        .collect()
}

fn with_each_cell(change: impl Fn(&str) -> String) -> Sheet {
    let mut sheet = credit();
    for cell in sheet.iter_mut().flatten() {
        *cell = change(cell);
    }
    sheet
}

fn with_upper_case_names() -> Sheet {
    let mut sheet = credit();
    for name in &mut sheet[0] {
        *name = name.to_uppercase();
    }
    sheet
}

/// With these marks in its numbers, and each income put in place of the `#` in `income_pattern`.
fn with_number_format(decimal: &str, thousands: &str, income_pattern: &str) -> Sheet {
    let mut sheet = credit();
    for row in &mut sheet[1..] {
        row[INCOME] = income_pattern.replace('#', &row[INCOME].replace('.', decimal));
        for column in [LIMIT, BALANCE] {
            let digits = row[column].len();
            if digits > 3 {
                row[column].insert_str(digits - 3, thousands);
            }
        }
    }
    sheet
}

/// Rows of one cell each.
fn lines(texts: &[&str]) -> Sheet {
    texts.iter().map(|&text| vec![text.to_owned()]).collect()
}

fn with_title() -> Sheet {
    let title = lines(&["Card balances", "Exported 3 May 2024", ""]);
    [title, credit()].concat()
}

fn with_padded_title() -> Sheet {
    let mut title = lines(&["Balances"]);
    title[0].resize(COLUMN_COUNT, String::new());
    [title, credit()].concat()
}

fn with_footer() -> Sheet {
    let footer = lines(&["", "Source: the bank", "Amounts are in dollars"]);
    [credit(), footer].concat()
}

fn with_empty_rows() -> Sheet {
    let mut sheet = Sheet::new();
    for (index, row) in credit().into_iter().enumerate() {
        sheet.push(row);
        if index % 90 == 0 {
            // Some width from none to the table's own.
            let width = index % 7 * COLUMN_COUNT % (COLUMN_COUNT + 1);
            sheet.push(vec![String::new(); width]);
        }
    }
    sheet
}

fn with_total() -> Sheet {
    let mut sheet = credit();
    let mut totals = vec!["Total".to_owned()];
    for column in 1..COLUMN_COUNT {
        let values = sheet[1..].iter().map(|row| row[column].parse::<f64>());
        totals.push(match values.sum::<Result<f64, _>>() {
            Ok(sum) => format!("{sum:.0}"),
            Err(_) => String::new(),
        });
    }
    sheet.push(totals);
    sheet
}

fn with_row_numbers() -> Sheet {
    let mut sheet = credit();
    for (number, row) in sheet.iter_mut().enumerate() {
        row.insert(0, number.to_string());
    }
    sheet[0][0].clear();
    sheet
}

/// As R writes them: the header is one cell short.
fn with_row_names() -> Sheet {
    let mut sheet = with_row_numbers();
    sheet[0].remove(0);
    sheet
}

/// The forms that a text file and a workbook can both take.
fn sheet_forms() -> Vec<(&'static str, Sheet)> {
    vec![
        ("plain", credit()),
        ("title", with_title()),
        ("padded title", with_padded_title()),
        ("empty rows", with_empty_rows()),
        ("footer", with_footer()),
        ("total", with_total()),
        ("upper-case names", with_upper_case_names()),
        ("lower-case cells", with_each_cell(str::to_lowercase)),
        ("row numbers", with_row_numbers()),
        ("decimal comma", with_number_format(",", "", "#")),
        ("thousands commas", with_number_format(".", ",", "$#")),
        (THOUSANDS_POINTS, with_number_format(",", ".", "# €")),
        ("thousands blanks", with_number_format(",", "\u{a0}", "#%")),
        ("apostrophes", with_number_format(".", "'", "#")),
    ]
}

fn as_text(sheet: &Sheet, separator: &str) -> String {
    let mut text = String::new();
    for row in sheet {
        let cells: Vec<String> = row.iter().map(|cell| quoted(cell, separator)).collect();
        text += &cells.join(separator);
        text.push('\n');
    }
    text
}

/// In quotes only if the separator would split it.
fn quoted(cell: &str, separator: &str) -> String {
    let mark = separator.trim_matches(' ');
    let holds_mark = !mark.is_empty() && cell.contains(mark);
    let splits_at_blanks = separator.trim().is_empty();
    if holds_mark || (splits_at_blanks && cell.contains(' ')) {
        format!("\"{cell}\"")
    } else {
        cell.to_owned()
    }
}

fn as_utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(to_bytes).collect()
}

/// Behind a cover page, away from the corner, and with a stray cell far off.
fn as_workbook(sheet: &Sheet, has_numeric_cells: bool) -> Vec<u8> {
    let mut workbook = Workbook::new();
    let cover = workbook.add_worksheet();
    cover.write(0, 0, "A cover page").unwrap();
    let worksheet = workbook.add_worksheet();
    for (row, cells) in (2..).zip(sheet) {
        for (column, cell) in (1..).zip(cells) {
            match cell.parse::<f64>() {
                Ok(number) if has_numeric_cells => worksheet.write(row, column, number).unwrap(),
                _ => worksheet.write(row, column, cell).unwrap(),
            };
        }
    }
    worksheet.write(1_000_000, 16_000, "stray").unwrap();
    workbook.save_to_buffer().unwrap()
}

#[track_caller]
fn assert_same_fit(desk: &mut Desk, form: &str, bytes: impl AsRef<[u8]>) {
    desk.write("file", bytes);
    let expected = desk.json(&format!("load credit; {FIT}"));
    if let Err(error) = desk.attempt(&format!("load \"file\"; {FIT}")) {
        panic!("{form}: {error}");
    }
    assert_eq!(desk.json(FIT), expected, "{form}");
}

#[test]
fn credit_reads_the_same_with_every_separator_and_line_end() {
    let mut desk = Desk::after("");
    for (form, sheet) in sheet_forms() {
        for separator in [",", ";", "\t", "|", ", ", " ; "] {
            for line_end in ["\n", "\r\n", "\r"] {
                let text = as_text(&sheet, separator).replace('\n', line_end);
                let form = format!("{form} {separator:?} {line_end:?}");
                assert_same_fit(&mut desk, &form, text);
            }
        }
    }
}

#[test]
fn credit_reads_the_same_in_every_text_form() {
    let mut desk = Desk::after("");
    let plain = as_text(&credit(), ",");
    let all_quoted = with_each_cell(|cell| format!("\"{cell}\""));
    let padded = with_each_cell(|cell| format!(" {cell}  "));
    for (form, text) in [
        ("blanks", as_text(&credit(), "   ")),
        ("all quoted", as_text(&all_quoted, ",")),
        ("padded cells", as_text(&padded, ",")),
        ("trailing separator", plain.replace('\n', ",\n")),
        ("no last line end", plain.trim_end().to_owned()),
        ("sep line", format!("sep=;\n{}", as_text(&credit(), ";"))),
        ("row names", as_text(&with_row_names(), ",")),
        ("byte-order mark", format!("\u{feff}{plain}")),
    ] {
        assert_same_fit(&mut desk, form, text);
    }
}

#[test]
fn credit_reads_the_same_in_every_encoding() {
    let mut desk = Desk::after("");
    let accented = as_text(&credit(), ",").replace("Gender", "Sexe déclaré");
    let (windows_1252, ..) = encoding_rs::WINDOWS_1252.encode(&accented);
    for (encoding, bytes) in [
        ("UTF-16LE", as_utf16(&accented, u16::to_le_bytes)),
        ("UTF-16BE", as_utf16(&accented, u16::to_be_bytes)),
        ("Windows-1252", windows_1252.into_owned()),
    ] {
        assert_same_fit(&mut desk, encoding, bytes);
        assert_eq!(desk.json("names()[7]"), "\"Sexe déclaré\"", "{encoding}");
    }
}

#[test]
fn credit_reads_the_same_in_every_workbook_form() {
    let mut desk = Desk::after("");
    for (form, sheet) in sheet_forms() {
        assert_same_fit(&mut desk, form, as_workbook(&sheet, false));
        if form != THOUSANDS_POINTS {
            assert_same_fit(&mut desk, form, as_workbook(&sheet, true));
        }
    }
    assert_mentions(
        &desk.refusal("load \"file\", sheet=\"Data\""),
        &["no sheet", "Sheet2"],
    );
}
