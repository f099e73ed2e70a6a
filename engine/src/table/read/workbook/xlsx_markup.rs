//! What calamine does not tell of an xlsx sheet along with its values: hidden rows and columns,
//! merges, and formulas without results.

use super::errors::{no_workbook, unreadable};
use super::places::{Position, parse_area, parse_cell};
use super::sheet::Markup;
use super::xml::{Archive, Element, Node};
use crate::context::Context;
use crate::error::Result;
use calamine::Dimensions;
use std::collections::{HashMap, HashSet};

pub struct Parts<'a> {
    archive: Archive<'a>,
    /// In the order of the tabs.
    sheets: Vec<String>,
    /// Programs that cannot calculate ask the spreadsheet to, and may write 0 for each result.
    asks_for_calculation: bool,
}

struct Relationship {
    id: String,
    kind: String,
    part: String,
}

impl<'a> Parts<'a> {
    pub fn open(mut archive: Archive<'a>, context: &Context) -> Result<Self> {
        let package = relationships(&mut archive, "", context)?;
        let Some(workbook) = package.iter().find(|r| r.kind.ends_with("/officeDocument")) else {
            return Err(unreadable("it names no main part"));
        };
        let links = relationships(&mut archive, &workbook.part, context)?;
        let parts: HashMap<_, _> = links.into_iter().map(|r| (r.id, r.part)).collect();
        let mut sheets = Vec::new();
        let mut asks_for_calculation = false;
        archive.walk(&workbook.part, context, |node| {
            match node {
                Node::Start("sheet", tag) => {
                    sheets.push(parts.get(&tag.text("id")).cloned().unwrap_or_default());
                }
                Node::Start("calcPr", tag) => asks_for_calculation = tag.is_set("fullCalcOnLoad"),
                _ => {}
            }
            Ok(())
        })?;
        if sheets.is_empty() {
            return Err(no_workbook());
        }
        Ok(Self {
            archive,
            sheets,
            asks_for_calculation,
        })
    }

    pub fn markup(&mut self, index: usize, context: &Context) -> Result<Markup> {
        let Some(part) = self.sheets.get(index) else {
            return Err(unreadable("its list of sheets is damaged"));
        };
        let mut scan = Scan::default();
        self.archive.walk(part, context, |node| {
            scan.visit(node);
            Ok(())
        })?;
        if self.asks_for_calculation {
            scan.suspect_zeros();
        }
        Ok(scan.markup)
    }
}

/// Those of a part, or of the whole archive if `part` is empty.
fn relationships(
    archive: &mut Archive,
    part: &str,
    context: &Context,
) -> Result<Vec<Relationship>> {
    let (folder, name) = part.split_at(part.rfind('/').map_or(0, |slash| slash + 1));
    let mut found = Vec::new();
    archive.walk(&format!("{folder}_rels/{name}.rels"), context, |node| {
        if let Node::Start("Relationship", tag) = node {
            let target = tag.text("Target");
            found.push(Relationship {
                id: tag.text("Id"),
                kind: tag.text("Type"),
                part: match target.strip_prefix('/') {
                    Some(absolute) => absolute.to_owned(),
                    None => format!("{folder}{target}"),
                },
            });
        }
        Ok(())
    })?;
    Ok(found)
}

#[derive(Default)]
struct Scan {
    markup: Markup,
    /// Of the cell being read, or else of the next. A file need not number its rows and cells.
    position: Position,
    cell: CellScan,
    /// The last formula to fill several cells. Only the first of them spells it out.
    array: Option<Dimensions>,
    zeros: Vec<Position>,
    columns_with_results: HashSet<u32>,
}

#[derive(Default)]
struct CellScan {
    is_formula: bool,
    /// Then an empty result is a result.
    is_text: bool,
    is_in_value: bool,
    /// `None` if it has no element for a value.
    result: Option<String>,
}

impl Scan {
    fn visit(&mut self, node: Node) {
        match node {
            Node::Start("col", tag) if tag.is_set("hidden") => {
                let index = |name| tag.number(name).unwrap_or(1_u32).saturating_sub(1);
                self.markup.hidden_columns.push(index("min")..=index("max"));
            }
            Node::Start("row", tag) => self.start_row(tag),
            Node::End("row") => self.position = (self.position.0.saturating_add(1), 0),
            Node::Start("c", tag) => self.start_cell(tag),
            Node::End("c") => self.end_cell(),
            Node::Start("f", tag) => {
                self.cell.is_formula = true;
                if tag.text("t") == "array" {
                    self.array = parse_area(&tag.text("ref")).or(self.array);
                }
            }
            Node::Start("v" | "is", _) => {
                self.cell.is_in_value = true;
                self.cell.result.get_or_insert_default();
            }
            Node::End("v" | "is") => self.cell.is_in_value = false,
            Node::Text(text) if self.cell.is_formula && self.cell.is_in_value => {
                self.cell.result.get_or_insert_default().push_str(text);
            }
            Node::Start("mergeCell", tag) => {
                self.markup.merges.extend(parse_area(&tag.text("ref")))
            }
            _ => {}
        }
    }

    fn start_row(&mut self, tag: Element) {
        if let Some(number) = tag.number::<u32>("r") {
            self.position.0 = number.saturating_sub(1);
        }
        if tag.is_set("hidden") {
            let row = self.position.0;
            self.markup.hidden_rows.push(row..=row);
        }
    }

    fn start_cell(&mut self, tag: Element) {
        if let Some(position) = tag.get("r").and_then(|name| parse_cell(&name)) {
            self.position = position;
        }
        let (row, column) = self.position;
        self.cell = CellScan {
            is_formula: self.array.is_some_and(|array| array.contains(row, column)),
            is_text: matches!(tag.get("t").as_deref(), Some("str" | "inlineStr")),
            ..CellScan::default()
        };
    }

    fn end_cell(&mut self) {
        let position = self.position;
        self.position.1 = position.1.saturating_add(1);
        if !self.cell.is_formula {
            return;
        }
        match self.cell.result.as_deref().map(str::trim) {
            None => self.markup.uncalculated.push(position),
            Some("") if !self.cell.is_text => self.markup.uncalculated.push(position),
            Some("0") => self.zeros.push(position),
            Some(_) => {
                self.columns_with_results.insert(position.1);
            }
        }
    }

    /// A program that supplied other results in a column most likely supplied its zeros too.
    fn suspect_zeros(&mut self) {
        for &position in &self.zeros {
            if !self.columns_with_results.contains(&position.1) {
                self.markup.uncalculated.push(position);
            }
        }
    }
}
