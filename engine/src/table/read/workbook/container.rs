//! Which kind of workbook a zip archive or a compound file holds, if any.

use super::errors::{no_workbook, password_protected, unreadable, unsupported};
use super::ods::Ods;
use super::tabs::Workbook;
use super::xls::Xls;
use super::xlsx::Xlsx;
use super::xml::Archive;
use crate::context::Context;
use crate::error::Result;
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
    } else if archive.has("xl/workbook.bin") {
        Err(unsupported("xlsb"))
    } else if archive.has("_rels/.rels") {
        Ok(Box::new(Xlsx::open(bytes, archive, context)?))
    } else if archive.has("META-INF/manifest.xml") {
        Ok(Box::new(Ods::open(archive, context)?))
    } else {
        Err(no_workbook())
    }
}

fn open_compound_file<'a>(bytes: &'a [u8], context: &Context) -> Result<Box<dyn Workbook + 'a>> {
    let mut file = CompoundFile::open(Cursor::new(bytes)).map_err(unreadable)?;
    if file.exists("EncryptedPackage") {
        return Err(password_protected());
    }
    if !file.exists("Workbook") && file.exists("Book") {
        return Err(unsupported("Excel 95"));
    }
    let Ok(mut stream) = file.open_stream("Workbook") else {
        return Err(no_workbook());
    };
    let mut records = Vec::new();
    stream.read_to_end(&mut records).map_err(unreadable)?;
    Ok(Box::new(Xls::open(bytes, &records, context)?))
}
