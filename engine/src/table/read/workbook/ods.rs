//! OpenDocument spreadsheets. calamine gives neither percentages, merges nor hidden rows of these,
//! and holds each sheet's whole rectangle; the pass that finds the former reads the values too.

use super::errors::{no_workbook, password_protected, unreadable};
use super::ods_cell::{CellScan, Content};
use super::places::Position;
use super::sheet::{Markup, Sheet};
use super::tabs::{Tab, Workbook};
use super::xml::{Archive, Element, Node};
use crate::context::Context;
use crate::error::Result;
use crate::table::read::cell::Cell;
use calamine::{Dimensions, SheetType, SheetVisible};
use std::collections::HashSet;
use std::mem::take;
use std::ops::RangeInclusive;

/// LibreOffice's limits, with very large sheets turned on.
const MAX_ROWS: u32 = 1 << 24;
const MAX_COLUMNS: u32 = 1 << 14;

#[derive(Default)]
pub struct Ods {
    tabs: Vec<Tab>,
    sheets: Vec<Sheet>,
}

impl Ods {
    pub fn open(mut archive: Archive, context: &Context) -> Result<Self> {
        archive.walk("META-INF/manifest.xml", context, |node| match node {
            Node::Start("encryption-data", _) => Err(password_protected()),
            _ => Ok(()),
        })?;
        let mut scan = Scan::default();
        archive.walk("content.xml", context, |node| scan.visit(node, context))?;
        if !scan.is_spreadsheet {
            return Err(no_workbook());
        }
        Ok(scan.workbook)
    }
}

impl Workbook for Ods {
    fn tabs(&self) -> &[Tab] {
        &self.tabs
    }

    fn sheet(&mut self, index: usize, _: &Context) -> Result<Sheet> {
        Ok(take(&mut self.sheets[index]))
    }
}

#[derive(Default)]
struct Scan {
    workbook: Ods,
    is_spreadsheet: bool,
    /// The name of the style being read.
    style: String,
    hidden_styles: HashSet<String>,
    /// `None` outside a sheet.
    table: Option<TableScan>,
}

impl Scan {
    fn visit(&mut self, node: Node, context: &Context) -> Result<()> {
        if let Some(table) = &mut self.table {
            if table.cell.is_some() || !matches!(node, Node::End("table")) {
                return table.visit(node, context);
            }
            let sheet = take(&mut table.sheet).with_markup(take(&mut table.markup))?;
            self.workbook.sheets.push(sheet);
            self.table = None;
        }
        match node {
            Node::Start("spreadsheet", _) => self.is_spreadsheet = true,
            Node::Start("style", tag) => self.style = tag.text("name"),
            Node::Start("table-properties", tag) if tag.text("display") == "false" => {
                self.hidden_styles.insert(self.style.clone());
            }
            // A table without a name is the cache of a link.
            Node::Start("table", tag) if tag.get("name").is_some() => self.start_table(tag),
            _ => {}
        }
        Ok(())
    }

    fn start_table(&mut self, tag: Element) {
        let is_hidden = self.hidden_styles.contains(&tag.text("style-name"));
        self.workbook.tabs.push(Tab {
            name: tag.text("name"),
            typ: SheetType::WorkSheet,
            visible: if is_hidden {
                SheetVisible::Hidden
            } else {
                SheetVisible::Visible
            },
        });
        self.table = Some(TableScan::default());
    }
}

/// Equal neighbours, be they columns, rows or cells, are written once with their count.
#[derive(Default)]
struct TableScan {
    sheet: Sheet,
    markup: Markup,
    columns_declared: u32,
    /// Of the cell being read, or else of the next.
    position: Position,
    row_repeats: u32,
    cell_repeats: u32,
    cell: Option<CellScan>,
}

impl TableScan {
    fn visit(&mut self, node: Node, context: &Context) -> Result<()> {
        if let Some(cell) = &mut self.cell {
            if let Some(content) = cell.visit(node) {
                self.cell = None;
                self.end_cell(&content, context)?;
            }
            return Ok(());
        }
        match node {
            Node::Start("table-column", tag) => {
                let repeats = count(tag, "number-columns-repeated");
                if is_hidden(tag) {
                    self.markup
                        .hidden_columns
                        .push(span(self.columns_declared, repeats));
                }
                self.columns_declared = self.columns_declared.saturating_add(repeats);
            }
            Node::Start("table-row", tag) => {
                self.row_repeats = count(tag, "number-rows-repeated");
                if is_hidden(tag) {
                    self.markup
                        .hidden_rows
                        .push(span(self.position.0, self.row_repeats));
                }
            }
            Node::End("table-row") => {
                self.position = (self.position.0.saturating_add(self.row_repeats), 0);
            }
            Node::Start("table-cell" | "covered-table-cell", tag) => self.start_cell(tag),
            _ => {}
        }
        Ok(())
    }

    fn start_cell(&mut self, tag: Element) {
        let rows = span(self.position.0, count(tag, "number-rows-spanned"));
        let columns = span(self.position.1, count(tag, "number-columns-spanned"));
        let end = (*rows.end(), *columns.end());
        if end != self.position {
            self.markup.merges.push(Dimensions::new(self.position, end));
        }
        self.cell_repeats = count(tag, "number-columns-repeated");
        self.cell = Some(CellScan::start(tag));
    }

    fn end_cell(&mut self, content: &Content, context: &Context) -> Result<()> {
        let rows = span(self.position.0, self.row_repeats);
        let columns = span(self.position.1, self.cell_repeats);
        self.position.1 = columns.end().saturating_add(1);
        if matches!(content, Content::Value(value) if value.is_empty()) {
            return Ok(());
        }
        if *rows.end() >= MAX_ROWS || *columns.end() >= MAX_COLUMNS {
            return Err(unreadable("a cell lies beyond the last row or column"));
        }
        for row in rows {
            context.checkpoint()?;
            for column in columns.clone() {
                self.add((row, column), content)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, position: Position, content: &Content) -> Result<()> {
        match content {
            Content::Value(value) => self.sheet.add(position, value.clone()),
            Content::Error => self.sheet.add_error(position),
            Content::Uncalculated => {
                self.markup.uncalculated.push(position);
                self.sheet.add(position, Cell::Missing)
            }
        }
    }
}

fn count(tag: Element, attribute: &str) -> u32 {
    tag.number(attribute).unwrap_or(1)
}

/// At least one line.
fn span(first: u32, count: u32) -> RangeInclusive<u32> {
    first..=first.saturating_add(count.saturating_sub(1))
}

fn is_hidden(tag: Element) -> bool {
    matches!(
        tag.get("visibility").as_deref(),
        Some("collapse" | "filter")
    )
}
