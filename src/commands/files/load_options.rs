//! The options of `load` and `scan` that say how to read the bytes.

use crate::commands::convert::count_from;
use crate::error::{Located, Result};
use crate::session::Call;
use crate::syntax::{Expr, ExprKind};
use crate::table::dates::DateOrder;
use crate::table::numbers::DecimalMark;
use crate::table::read::{Format, Options, RowCount, Separator, TimeParts, Typed};
use crate::table::{Type, Vector};
use encoding_rs::Encoding;

pub fn reading_options(call: &mut Call) -> Result<Options> {
    let date_orders = ["dmy", "mdy", "ymd"].map(|word| (word, DateOrder::named(word)));
    let time_parts = [
        ("hm", TimeParts::HoursMinutes),
        ("ms", TimeParts::MinutesSeconds),
    ];
    let mut header = call.optional("header", Vector::as_flag)?;
    let units = call.optional("units", line_count)?;
    if header == Some(false) {
        call.forbid(&["units"], "beside header=false")?;
    }
    // Units stand under a header, so there is one.
    if units.is_some_and(|lines| lines > 0) {
        header = Some(true);
    }
    Ok(Options {
        separator: parsed_word(call, "sep", separator)?,
        quotes: call.optional("quotes", Vector::as_flag)?,
        decimal: parsed_word(call, "decimal", DecimalMark::named)?,
        skip: call.optional("skip", count_from(0))?,
        header,
        units,
        rows: row_count(call)?,
        missing: missing_marks(call)?,
        text: text_columns(call)?,
        encoding: parsed_word(call, "encoding", encoding)?,
        dates: call.choose_optional("dates", &date_orders)?.flatten(),
        times: call.choose_optional("times", &time_parts)?,
        sheet: call.word("sheet")?,
        labels: call.optional("labels", Vector::as_flag)?,
        typed: as_typed(call),
    })
}

/// Refuses them all, where nothing is left to decide.
pub fn forbid_reading_options(call: &Call, reason: &str) -> Result<()> {
    call.forbid(&option_names(call), reason)
}

pub fn forbid_unused_options(call: &Call, format: Format) -> Result<()> {
    let mut unused = option_names(call);
    unused.retain(|name| !format.takes(name));
    call.forbid(&unused, &format!("on {}", format.description()))
}

fn option_names(call: &Call) -> Vec<&'static str> {
    let mut names = call.signature().option_names();
    names.retain(|name| !["fallback", "spark"].contains(name));
    names
}

fn as_typed(call: &Call) -> Typed {
    let mut options = Vec::new();
    for name in option_names(call) {
        if let Some(expr) = call.given(name) {
            options.push((name.to_owned(), expr.to_string()));
        }
    }
    Typed {
        is_scan: call.signature().name == "scan",
        source: call.required("source").to_string(),
        options,
    }
}

fn line_count(value: &Vector) -> Result<usize> {
    match value.column_type() {
        Type::Truth => value.as_flag().map(usize::from),
        _ => value.as_count(0),
    }
}

fn row_count(call: &mut Call) -> Result<Option<RowCount>> {
    let word = call.given("rows").and_then(Expr::word);
    if word.is_some_and(|word| word.eq_ignore_ascii_case("all")) {
        return Ok(Some(RowCount::All));
    }
    Ok(call.optional("rows", count_from(0))?.map(RowCount::First))
}

fn parsed_word<T>(call: &mut Call, name: &str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    let Some(word) = call.word(name)? else {
        return Ok(None);
    };
    parse(&word).map(Some).at(&call.required(name).span)
}

fn separator(word: &str) -> Result<Separator> {
    match word.as_bytes() {
        b"tab" => Ok(Separator::Byte(b'\t')),
        b" " | b"" | b"blank" | b"space" => Ok(Separator::Blanks),
        &[byte] if !byte.is_ascii_alphanumeric() && !b"\"\n\r".contains(&byte) => {
            Ok(Separator::Byte(byte))
        }
        _ => {
            refuse!("{word} is no separator";
                "give one character, such as sep=\";\", or sep=tab, or sep=blank")
        }
    }
}

fn encoding(word: &str) -> Result<&'static Encoding> {
    let label = word.replace("latin-1", "latin1");
    let Some(encoding) = Encoding::for_label_no_replacement(label.as_bytes()) else {
        refuse!("{word} is no encoding that rgs knows";
            "try \"utf-8\", \"utf-16le\" or \"windows-1252\"");
    };
    Ok(encoding)
}

/// Unlike other lists, this one may mix numbers and text.
fn missing_marks(call: &mut Call) -> Result<Option<Vec<String>>> {
    let Some(given) = call.given("na") else {
        return Ok(None);
    };
    let mut marks = Vec::new();
    let mut is_empty = true;
    for item in call.flattened(&[given]) {
        let list = call.vector_from(item)?;
        is_empty &= list.is_empty();
        marks.extend(labels(&list));
    }
    if marks.is_empty() && !is_empty {
        return Err(
            error!("this na= adds no mark to the usual ones"; "leave it out").at(&given.span),
        );
    }
    Ok(Some(marks))
}

fn labels(list: &Vector) -> Vec<String> {
    (0..list.len())
        .filter_map(|index| list.label(index))
        .collect()
}

fn text_columns(call: &mut Call) -> Result<Vec<String>> {
    let Some(given) = call.given("text") else {
        return Ok(Vec::new());
    };
    let mut names = Vec::new();
    for item in call.flattened(&[given]) {
        names.extend(column_names(call, item)?);
    }
    Ok(names)
}

/// A bare word is a column of the file, and never of the current table. A variable may hold names.
fn column_names(call: &mut Call, item: &Expr) -> Result<Vec<String>> {
    let ExprKind::Name(word) = &item.kind else {
        return Ok(labels(&call.vector_from(item)?));
    };
    Ok(match call.vector_variable(word) {
        Some(held) if held.is_text() => labels(&held),
        _ => vec![word.clone()],
    })
}
