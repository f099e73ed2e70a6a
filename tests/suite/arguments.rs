//! Nothing typed is ignored: an argument is used, or the statement fails and names it.

use crate::support::{Desk, assert_mentions};

const SETUP: &str = "
    t = table(x=seq(1, 40), z=normal(40), y=x + z + normal(40), g=cut(uniform(40), 3))
    use t; m = y ~ x + z; p = pca x, y, z; v = [3, 1, 2]";

/// The statement must fail for this option, and point at it.
#[track_caller]
fn assert_refuses(desk: &mut Desk, statement: &str, option: &str) {
    let statement = format!("{statement}, {option}");
    let error = desk.attempt(&statement).expect_err(&statement);
    let (name, value) = option.split_once('=').unwrap();
    let start = format!("{name}= has no effect");
    assert!(error.message.starts_with(&start), "{statement}: {error}");
    let underlined = error.span.as_ref().unwrap().text();
    assert!(
        [option, value].contains(&underlined),
        "{statement}: {underlined}"
    );
}

#[track_caller]
fn assert_refuses_each(desk: &mut Desk, statements: &[&str], options: &[&str]) {
    for statement in statements {
        desk.text(statement);
        for option in options {
            assert_refuses(desk, statement, option);
        }
    }
}

#[test]
fn an_argument_that_is_never_read_is_named_and_underlined() {
    let mut desk = Desk::after(SETUP);
    let error = desk.attempt("plot corr(), m").unwrap_err();
    assert_eq!(error.message, "m has no effect here");
    assert_eq!(error.hint.unwrap(), "leave it out");
    assert_eq!(error.span.unwrap().text(), "m");
    assert_refuses(&mut desk, "summary t", "data=t");
    assert_mentions(&desk.refusal("plot t, t, v"), &["t has no effect"]);
    assert_mentions(&desk.refusal("plot p, 1 + 2"), &["1 + 2 has no effect"]);
}

#[test]
fn a_refused_call_writes_and_changes_nothing() {
    let mut desk = Desk::after(SETUP);
    desk.refusal("plot corr(), m, file=\"a.svg\"");
    desk.refusal("save summary(t, data=t), \"b.json\"");
    assert!(!desk.path("a.svg").exists() && !desk.path("b.json").exists());
}

#[test]
fn arguments_that_a_command_reads_in_its_own_way_count_as_read() {
    let mut desk = Desk::after(SETUP);
    desk.text(
        "assert 1 < 2, \"never shown\"
        sort -x, g; keep [x, z], \"y\", g; count [g]; describe [x, y], \"z\"; dropna [x]
        table(v, w=2 * v); summarize mean(x), s=sd(x), by=[g]; stack t, t; print 1, 2
        test m, x == 1, z == 1; test x == 1, z == 1; update(~ . + g)
        compare y ~ x, y ~ z, data=t; tune ridge(y ~ x + z), lambda=[1, 2], data=t",
    );
}

const VALIDATION: [&str; 3] = ["folds=5", "seed=2", "rule=min"];

#[test]
fn a_setting_given_outright_takes_no_validation() {
    let mut desk = Desk::after(SETUP);
    let fixed = [
        "ridge y ~ x + z, lambda=1",
        "lasso y ~ x + z, glmnet_lambda=[1, 1]",
        "enet y ~ x + z, sklearn_alpha=1",
        "knn y ~ x, k=3",
        "tree y ~ x, prune=1",
        "pcr y ~ x + z, components=1",
        "select y ~ x + z, by=aic",
        "select y ~ x + z, holdout=t",
    ];
    assert_refuses_each(&mut desk, &fixed, &VALIDATION);
    for chosen in ["lasso y ~ x + z, lambda=[1, 2]", "knn y ~ x, k=[1, 3]"] {
        desk.text(&format!("{chosen}, {}", VALIDATION.join(", ")));
    }
    for empty in ["lasso y ~ x + z, lambda=[]", "knn y ~ x, k=[]"] {
        assert_mentions(&desk.refusal(empty), &["=: the list is empty"]);
    }
}

#[test]
fn a_search_refuses_what_cannot_change_its_choice() {
    let mut desk = Desk::after(SETUP);
    assert_refuses(&mut desk, "select y ~ x + z, size=1, folds=4", "rule=min");
    assert_refuses(&mut desk, "select y ~ x + z, size=1, by=p", "alpha=0.1");
    assert_refuses(&mut desk, "tune y ~ poly(x, d), d=2", "rule=min");
    let own_table = "tune ols(y ~ poly(x, d), data=t), d=[1, 2]";
    assert_refuses(&mut desk, own_table, "data=head(30)");
}

#[test]
fn questions_refuse_options_that_do_not_apply() {
    let mut desk = Desk::after(SETUP);
    let for_models = ["level=0.9", "weights=x", "unseen=missing", "units=model"];
    assert_refuses_each(&mut desk, &["predict p, t"], &for_models);
    assert_refuses(&mut desk, "score m", "unseen=missing");
}

#[test]
fn a_table_in_place_of_columns_takes_no_other() {
    let mut desk = Desk::after(SETUP);
    let statements = [
        "head t",
        "describe t",
        "describe v",
        "corr head(9)",
        "pca t",
        "pairs t",
    ];
    assert_refuses_each(&mut desk, &statements, &["data=t"]);
    // A column of data= comes before a variable.
    desk.text("describe t, data=table(t=[1, 2])");
}

#[test]
fn what_would_be_passed_over_or_cut_short_is_refused() {
    let mut desk = Desk::after(SETUP);
    assert_mentions(&desk.refusal("describe []"), &["empty"]);
    assert_mentions(
        &desk.refusal("rename a = x, b = x"),
        &["x is renamed twice"],
    );
    assert_mentions(&desk.refusal("rename a = []"), &["just one column"]);
    assert_mentions(&desk.refusal("set digits=18"), &["only 17 digits"]);
}

#[test]
fn load_takes_only_the_options_of_the_format_that_the_bytes_have() {
    let mut desk = Desk::after(SETUP);
    desk.text("for f in [\"t.csv\", \"t.xlsx\", \"t.parquet\"] { save t, f }");
    std::fs::copy(desk.path("t.parquet"), desk.path("parquet.csv")).unwrap();
    let for_text = ["sep=\",\"", "encoding=\"utf-8\"", "quotes=true"];
    let for_cells = [
        "decimal=\".\"",
        "skip=0",
        "header=true",
        "units=true",
        "rows=all",
        "times=hm",
        "dates=dmy",
    ];
    let all = [&for_text[..], &for_cells, &["sheet=1", "labels=false"]].concat();
    let typed = [
        "load \"t.parquet\"",
        "load \"parquet.csv\"",
        "load \"t.parquet\", fallback=auto",
        "load \"*.parquet\", fallback=auto",
        "load credit, fallback=auto",
    ];
    assert_refuses_each(&mut desk, &typed, &all);
    assert_refuses_each(&mut desk, &["load \"t.xlsx\""], &for_text);
    assert_refuses_each(&mut desk, &["load \"t.csv\""], &["sheet=1", "labels=false"]);
    assert_refuses_each(&mut desk, &["load credit"], &["na=-99", "text=Age"]);
    assert_refuses(&mut desk, "load \"t.csv\", header=false", "units=true");
    assert_mentions(&desk.refusal("load \"t.csv\", na=NA"), &["na=", "no mark"]);
    desk.text(&format!(
        "load \"t.xlsx\", sheet=1, {}",
        for_cells.join(", ")
    ));
    let stand_in = desk.text("load \"absent.csv\", sep=\";\", fallback=auto");
    assert_mentions(&stand_in, &["stands in"]);
}

#[test]
fn a_line_of_units_implies_a_header() {
    let mut desk = Desk::after("");
    desk.write("t.csv", "1,2\n10,10\n3,4\n5,6\n");
    let table = desk.json("t = load \"t.csv\", units=true; t");
    assert_eq!(table, r#"{"1":[3,5],"2":[4,6]}"#);
}

#[test]
fn a_figure_refuses_the_options_that_it_does_not_use() {
    const BY: &str = "by=g";
    const X: &str = "x=x";
    const Y: &str = "y=z";
    const TEST: &str = "test=t";
    const OVERLAY: &str = "overlay=true";
    let mut desk = Desk::after(SETUP);
    desk.text("l = lasso y ~ x + z, lambda=1; s = select y ~ x + z");
    let results = ["plot head(5)", "plot corr()", "plot p"];
    let for_others = [
        "kind=surface",
        "kind=hist",
        BY,
        X,
        Y,
        TEST,
        OVERLAY,
        "data=t",
    ];
    assert_refuses_each(&mut desk, &results, &for_others);
    let cases: [(&str, &[&str]); 14] = [
        ("plot corr()", &["curve=x"]),
        ("plot y ~ x", &[X, Y, TEST, OVERLAY]),
        ("plot y ~ g", &["kind=line"]),
        ("plot y", &[X, Y, TEST, OVERLAY]),
        ("plot y, by=g, kind=density", &[OVERLAY]),
        ("plot g", &["kind=density", "kind=box"]),
        ("plot v", &["data=t"]),
        ("plot m", &[OVERLAY, "depth=2", "bins=3"]),
        ("plot m, x=z", &[Y, OVERLAY]),
        ("plot m, kind=surface", &[BY, TEST, OVERLAY]),
        (
            "plot m, l, kind=coef",
            &[BY, X, Y, TEST, OVERLAY, "curve=x"],
        ),
        ("plot l, kind=penalty", &[BY, X, Y, TEST, OVERLAY]),
        ("plot s, kind=steps", &[BY, X, TEST, OVERLAY]),
        ("plot tree(m)", &["curve=x"]),
    ];
    for (statement, options) in cases {
        assert_refuses_each(&mut desk, &[statement], options);
    }
    assert_refuses(&mut desk, "plot ridge(m)", "xlim=[0, 10]");
    desk.text("plot y, by=g, overlay=true; plot y, z, overlay=true; plot m, l, overlay=true");
}

const REGIONS: &str =
    "use table(region=[\"West\", \"East\", \"West\", \"East\"], x=[1, 2, 3, 5], y=[2, 4, 7, 9])";

fn with_parameter(name: &str, value: &str) -> Desk {
    let mut desk = Desk::after("");
    desk.session.set_parameter(name, value).unwrap();
    desk
}

#[test]
fn a_parameter_is_a_literal_or_else_text_and_is_in_the_history() {
    for (typed, json) in [
        ("-2", "-2"),
        ("true", "true"),
        ("[1, 2]", "[1,2]"),
        ("\"7\"", "\"7\""),
        ("north pole", "\"north pole\""),
    ] {
        assert_eq!(with_parameter("k", typed).json("k"), json);
    }
    let history = with_parameter("k", "West").text("history");
    assert_mentions(&history, &["k = \"West\""]);
}

#[test]
fn a_name_that_is_both_a_parameter_and_a_column_is_refused() {
    let mut desk = with_parameter("region", "West");
    desk.text(REGIONS);
    for statement in [
        "filter region == region",
        "region",
        "print region[1]",
        "if region == \"West\" { 1 }",
        "derive w = ifelse(region == \"West\", 1, 0)",
        "1 + nrow(filter(region == \"West\"))",
        "summarize mean(x), by=region",
        "keep region",
        "y ~ x + C(region)",
        "ols y ~ x, cluster=region",
        "y ~ x; update ~ . + region",
        "plot region",
        "plot y ~ x, title=region",
        "load region",
        "save region",
    ] {
        let error = desk.attempt(statement).expect_err(statement);
        assert_mentions(
            &error.message,
            &["region is both a --set parameter and a column"],
        );
        assert_mentions(&error.hint.unwrap(), &["rename the parameter"]);
        assert_eq!(error.span.unwrap().text(), "region");
    }
}

#[test]
fn a_parameter_is_free_wherever_it_can_mean_only_one_thing() {
    let mut desk = with_parameter("region", "West");
    desk.text("other = table(area=[\"West\", \"East\"])");
    desk.text(REGIONS);
    let on_other_table = "0 + nrow(filter(area == region, data=other))";
    assert_eq!(desk.number(on_other_table), 1.0);
    assert_eq!(desk.number("for region in [5] { region + 1 }"), 6.0);
    desk.text("y ~ . - x; rename Region = \"region\"");
    assert_eq!(desk.number("nrow(filter(Region == region))"), 2.0);
}

#[test]
fn an_assignment_ends_a_parameter() {
    let mut desk = with_parameter("region", "West");
    desk.refusal("if true { region = \"East\"; assert false }");
    assert!(desk.session.state.parameters.contains_key("region"));
    desk.text("region = \"East\"");
    desk.text(REGIONS);
    assert_eq!(desk.number("nrow(filter(region == \"West\"))"), 2.0);
}
