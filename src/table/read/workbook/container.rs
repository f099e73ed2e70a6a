//! Which kind of workbook a zip archive or a compound file holds, if any.

use super::ods::Ods;
use super::xls::Xls;
use super::xlsb::Xlsb;
use super::xlsx::Xlsx;
use super::xml::Archive;
use super::{Workbook, password_protected, unreadable};
use crate::context::Context;
use crate::error::{Error, Result};
use cfb::CompoundFile;
use std::io::{Cursor, Read};

pub fn open<'a>(bytes: &'a [u8], context: &Context) -> Result<Box<dyn Workbook + 'a>> {
    if bytes.starts_with(b"PK") {
        open_archive(bytes, context)
    } else {
        open_compound_file(bytes, context)
    }
}

fn open_archive<'a>(bytes: &'a [u8], context: &Context) -> Result<Box<dyn Workbook + 'a>> {
    let archive = Archive::open(bytes)?;
    if archive.has("encrypted-package") {
        Err(password_protected())
    } else if archive.has("word/document.xml") {
        Err(no_workbook("a Word document"))
    } else if archive.has("ppt/presentation.xml") {
        Err(no_workbook("a PowerPoint presentation"))
    } else if archive.has("xl/workbook.bin") {
        Ok(Box::new(Xlsb::open(bytes)?))
    } else if archive.has("_rels/.rels") {
        Ok(Box::new(Xlsx::open(bytes, archive, context)?))
    } else if archive.has("META-INF/manifest.xml") {
        Ok(Box::new(Ods::open(archive, context)?))
    } else {
        Err(no_workbook("a zip archive"))
    }
}

fn open_compound_file<'a>(bytes: &'a [u8], context: &Context) -> Result<Box<dyn Workbook + 'a>> {
    let mut file = CompoundFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    if file.exists("EncryptedPackage") {
        return Err(password_protected());
    }
    if file.exists("WordDocument") {
        return Err(no_workbook("a Word document"));
    }
    // Excel 95 has the shorter name.
    let Ok(mut stream) = file.open_stream("Workbook").or(file.open_stream("Book")) else {
        return Err(no_workbook("an Office document"));
    };
    let mut records = Vec::new();
    stream.read_to_end(&mut records).map_err(unreadable)?;
    Ok(Box::new(Xls::open(bytes, &records, context)?))
}

pub fn no_workbook(what: &str) -> Error {
    error!("the file is {what}, not a workbook";
        "copy its table into a spreadsheet, and save that as xlsx or CSV")
}
