//! The data that `load` knows by name.

use crate::support::{Desk, assert_close, assert_fits_screen};

#[test]
fn the_books_data_have_their_sizes_and_no_missing_value() {
    let mut desk = Desk::after("");
    for (name, size) in [
        ("bikeshare", [8645.0, 15.0]),
        ("boston", [506.0, 13.0]),
        ("carseats", [400.0, 11.0]),
        ("college", [777.0, 18.0]),
        ("default", [10000.0, 4.0]),
        ("oj", [1070.0, 18.0]),
        ("portfolio", [100.0, 2.0]),
        ("smarket", [1250.0, 9.0]),
        ("wage", [3000.0, 10.0]),
        ("weekly", [1089.0, 9.0]),
    ] {
        let script = format!("load {name}; dropna; [nrow(), ncol()]");
        assert_eq!(desk.numbers(&script), size, "{name}");
    }
    assert_fits_screen(&desk.text("datasets"));
}

#[test]
fn rounding_leaves_the_books_fits_as_they_were() {
    let mut desk = Desk::after("");
    // R on ISLP's unrounded file: coef(glm(factor(default) ~ balance, binomial))
    let found = desk.numbers("load default; logit(default ~ balance).coef.estimate");
    assert_close(&found, &[-10.651331, 0.0054989169], 1e-5, "default");
    // coef(lm(wage ~ age))
    let found = desk.numbers("load wage; ols(wage ~ age).coef.estimate");
    assert_close(&found, &[81.704735, 0.70727593], 1e-5, "wage");
}

#[test]
fn a_users_own_file_folder_or_variable_comes_before_the_books_data() {
    let mut desk = Desk::after("");
    desk.write("wage", "x\n1\n");
    desk.write("credit", "x\n1\n");
    desk.write("mine.csv", "x\n1\n2\n");
    std::fs::create_dir(desk.path("weekly")).unwrap();
    desk.write("weekly/first.csv", "x\n1\n2\n3\n");
    for (script, rows) in [
        ("load wage", 1.0),
        ("load \"wage\"", 1.0),
        ("boston = \"mine.csv\"; load boston", 2.0),
        ("load \"weekly\"", 3.0),
        ("load weekly", 1089.0),
        ("load credit", 400.0),
        ("load \"credit\"", 1.0),
    ] {
        assert_eq!(desk.number(&format!("{script}; nrow()")), rows, "{script}");
    }
}
