//! The verbs that rearrange or combine tables.

mod join;
mod pivot;
mod rows;
pub mod selection;
mod stack;

pub use join::{JoinKind, Joined, join};
pub use pivot::{Widened, longer, wider};
pub use rows::{distinct, filter, grid, sort};
pub use stack::stack;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::table::{Table, Vector};

    fn keys() -> Table {
        Table::new([("key", Vector::texts(["b", "a"]))]).unwrap()
    }

    /// What each verb makes of a table that has a column `key`.
    fn results_of_verbs(table: &Table) -> Vec<Table> {
        let key = table.require("key").unwrap();
        let joined = join(table, &keys(), &["key".into()], JoinKind::Left).unwrap();
        vec![
            filter(table, |row| row == 0).unwrap(),
            sort(table, &[(key.clone(), true)]).unwrap(),
            distinct(table, std::slice::from_ref(&key)).unwrap(),
            stack(&[table.clone(), keys()]).unwrap(),
            table.with_column("copy", key).unwrap(),
            joined.table,
        ]
    }

    #[test]
    fn model_output_stays_marked() {
        let fitted = Vector::numbers([1.0, 2.0]).model_output(true);
        let table = keys().with_column("fitted", fitted).unwrap();
        let mut results = results_of_verbs(&table);
        results.push(stack(&[keys(), table.clone()]).unwrap());
        results.push(
            join(&keys(), &table, &["key".into()], JoinKind::Left)
                .unwrap()
                .table,
        );
        for result in results {
            assert!(result.require("fitted").unwrap().is_model_output);
            assert!(!result.require("key").unwrap().is_model_output);
        }
    }

    #[test]
    fn a_simulated_table_stays_simulated() {
        for result in results_of_verbs(&keys().simulated(true)) {
            assert_eq!(&*result.renamed("t").name, "t (simulated)");
        }
        for result in results_of_verbs(&keys().named("not (simulated)")) {
            assert_eq!(&*result.renamed("t").name, "t");
        }
    }
}
