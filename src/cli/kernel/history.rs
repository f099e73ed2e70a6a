//! The cells that have run, for a console's arrow keys. It lasts as long as the kernel.

use serde_json::{Value as Json, json};
use std::collections::HashSet;

const SESSION: i64 = 1;

#[derive(Default)]
pub struct History {
    cells: Vec<String>,
}

impl History {
    pub fn add(&mut self, code: &str) {
        self.cells.push(code.to_owned());
    }

    /// The number of the latest cell.
    pub fn count(&self) -> usize {
        self.cells.len()
    }

    pub fn reply(&self, asked: &Json) -> Json {
        let mut cells: Vec<(i64, &String)> = (1..).zip(&self.cells).collect();
        match asked["hist_access_type"].as_str() {
            Some("range") => cells.retain(|&(number, _)| is_in_range(number, asked)),
            Some("search") => search(&mut cells, asked),
            _ => {}
        }
        let most = asked["n"].as_u64().map_or(usize::MAX, |n| n as usize);
        let latest = &cells[cells.len().saturating_sub(most)..];
        // Outputs are not kept.
        let entry = |(number, code): &(i64, &String)| match asked["output"].as_bool() {
            Some(true) => json!([SESSION, number, [code, null]]),
            _ => json!([SESSION, number, code]),
        };
        json!({"status": "ok", "history": latest.iter().map(entry).collect::<Json>()})
    }
}

/// Session 0 is the present one, and a stop of 0 is none.
fn is_in_range(number: i64, asked: &Json) -> bool {
    let [session, start, stop] =
        ["session", "start", "stop"].map(|it| asked[it].as_i64().unwrap_or(0));
    matches!(session, 0 | SESSION) && start <= number && (stop == 0 || number < stop)
}

fn search(cells: &mut Vec<(i64, &String)>, asked: &Json) {
    let mut pattern: Vec<char> = asked["pattern"].as_str().unwrap_or("*").chars().collect();
    // To the library, two stars stand for folders.
    pattern.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let pattern = glob::Pattern::new(&String::from_iter(pattern).replace('[', "[[]"));
    cells.retain(|(_, code)| pattern.as_ref().is_ok_and(|it| it.matches(code)));
    if asked["unique"] == true {
        let mut seen = HashSet::new();
        cells.reverse();
        cells.retain(|&(_, code)| seen.insert(code));
        cells.reverse();
    }
}
