//! What is left of a receipt on a page without code.

/// How the notes start that say only how a file was found and spelt. Any other may bear on a result.
/// Missing values do, but each result counts those that it left out.
const ROUTINE: &[&str] = &[
    "missing: ",
    "read from ",
    "downloaded from ",
    "not kept for next time",
    "unpacked ",
    "encoding ",
    "separated by ",
    "the records under ",
    "the table starts on ",
    "the names are joined ",
    "dropped an unnamed first column",
    "dropped pandas' index",
    "dates in ",
    "decimal commas in ",
    "thousands marks in ",
    "currency signs ",
    "negatives in brackets ",
    "codes kept as text ",
    "value labels as categories ",
];
/// What may be passed over, after its count, without the loss of a row.
const CLUTTER: [&str; 3] = ["empty row", "line above the table", "lines above the table"];

/// What a reader of the results should know, each as a sentence of its own.
pub fn cautions(receipt: &[String]) -> Vec<String> {
    let (subject, notes) = match receipt {
        // A sentence, where a headline is a phrase.
        [note] if note.starts_with(char::is_uppercase) => (None, receipt),
        // What was written elsewhere changes nothing on the page.
        [headline, notes @ ..] if !starts(headline, &["saved ", "wrote "]) => {
            (table_loaded(headline), notes)
        }
        _ => return Vec::new(),
    };
    let lead = subject.map_or("Note".into(), |table| format!("Note on {table}"));
    let cautions = notes.iter().filter(|note| !is_routine(note));
    cautions.map(|note| format!("{lead}: {note}")).collect()
}

fn table_loaded(headline: &str) -> Option<&str> {
    Some(headline.strip_prefix("loaded ")?.split_once(" from ")?.1)
}

fn is_routine(note: &str) -> bool {
    let counted = note.strip_prefix("passed over ");
    let things = counted.and_then(|counted| counted.split_once(' '));
    starts(note, ROUTINE) || things.is_some_and(|(_, things)| starts(things, &CLUTTER))
}

fn starts(line: &str, starts: &[&str]) -> bool {
    starts.iter().any(|start| line.starts_with(start))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_note_stays_unless_it_is_known_to_be_routine() {
        let of = |lines: &[&str]| cautions(&Vec::from_iter(lines.iter().map(|it| it.to_string())));
        let loaded = [
            "loaded 3 rows and 2 columns from a.csv",
            "separated by semicolons",
            "passed over 2 empty rows",
            "something new",
        ];
        assert_eq!(of(&loaded), ["Note on a.csv: something new"]);
        assert_eq!(of(&["A sentence."]), ["Note: A sentence."]);
        assert!(of(&["saved a.csv", "something new"]).is_empty());
    }
}
