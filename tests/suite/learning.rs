//! What expressions and formulas take from their rows, and what they keep of it.

use crate::support::{Desk, assert_mentions, close};
use rgs::context::Context;
use rgs::error::Result;
use rgs::expr::Node;
use rgs::formula::{Coding, Formula, Margins, Memory, Recipe};
use rgs::numeric::columns::{Block, Columns, Picks};
use rgs::syntax::parse_expression;
use rgs::table::{Rows, Table, Vector};

/// A session, and its current table.
struct Bench {
    desk: Desk,
    table: Table,
}

impl Bench {
    fn after(script: &str) -> Self {
        let desk = Desk::after(script);
        let table = desk.session.state.table.clone().unwrap();
        Self { desk, table }
    }

    fn rows(&self) -> Rows {
        Rows::all(&self.table)
    }

    fn bind(&mut self, text: &str) -> Result<Node> {
        let expr = parse_expression("test", text)?;
        self.desk
            .session
            .binder_for(&expr, Some(&self.table))
            .unwrap()
            .rows(&expr)
    }

    fn formula(&mut self, text: &str) -> Formula {
        let expr = parse_expression("test", text).unwrap();
        let mut binder = self
            .desk
            .session
            .binder_for(&expr, Some(&self.table))
            .unwrap();
        Formula::bind(&expr, &mut binder, None, &[]).unwrap()
    }

    /// An expression's values on the whole table, once it has learnt from `rows`.
    fn learnt(&mut self, text: &str, rows: &Rows) -> Vector {
        let node = self.bind(text).unwrap().learn(rows).unwrap();
        node.evaluate(&self.rows()).unwrap()
    }

    fn recipe(&mut self, text: &str, rows: &Rows) -> Recipe {
        let formula = self.formula(text);
        Recipe::learn(&formula, rows, Coding::Contrasts, &Context::default()).unwrap()
    }

    /// The dense columns on the whole table, end to end.
    fn design(&self, recipe: &Recipe) -> Vec<f64> {
        let context = Context::default();
        let design = recipe.apply(&self.rows(), &context).unwrap();
        let mut block = Block::default();
        let all = Picks::Range(0..self.table.height());
        design.fill(&all, &mut block).unwrap();
        block.dense
    }
}

const SMALL: &str = r#"use table(
    x=[5, 1, 9, 2, 7, 40, 3],
    z=[2, NA, 4, 8, 1, 0, 6],
    g=["a", "b", "a", "c", "a", "d", "e"]
)"#;

/// Some rows with frequencies, and the same rows repeated. One row is there twice, and the one
/// with the greatest `x` stands for nothing.
fn counted_and_expanded(bench: &Bench) -> (Rows, Rows) {
    let ids = [0, 1, 2, 3, 4, 5, 6, 1];
    let counts = [1, 3, 1, 6, 1, 0, 2, 2];
    let frequencies = counts.map(|count| count as f64).to_vec();
    let counted = bench.rows().at(ids).with_frequencies(Some(frequencies));
    let copies = ids.into_iter().zip(counts);
    let expanded = copies.flat_map(|(id, count)| std::iter::repeat_n(id, count));
    (counted, bench.rows().at(expanded))
}

#[test]
fn expressions_learn_from_frequencies_as_from_copies() {
    let mut bench = Bench::after(SMALL);
    let (counted, expanded) = counted_and_expanded(&bench);
    let expressions = [
        "[mean(z), median(x), sum(z), var(z), sd(x), length(z), min(z), max(x)]",
        "quantile(x, [0, 0.1, 0.35, 0.8, 1])",
        "x[[1, 2, 4, 5, 6, 12, 13, 16]]",
        "x[length(x)]",
        "center(z) + scale(x) + standardize(z)",
        "lump(g, 2)",
        "cut(x, 3)",
        "cut(x, quantile(x, [0, 0.5, 1]))",
        "mean((x - mean(x))^2)",
        "sd(scale(x)^2)",
        "mean(x[x > median(x)])",
        "mean([x, z, 100])",
        "mean(x in [1, 5])",
        "sum(x > 2)",
        "x - mean([1, 2, 3, 4, 5, 6, 7, 80])",
        "mean(quantile(x, seq(1, 8) / 9))",
        "mean(row()) + mean(lag(x)) + sum(diff(x))",
        "lag(x - mean(x))",
    ];
    for text in expressions {
        let got = bench.learnt(text, &counted);
        let expected = bench.learnt(text, &expanded);
        assert_eq!(got.kind, expected.kind, "{text}");
        assert!(close(got.values(), expected.values(), 1e-13), "{text}");
    }
}

#[test]
fn terms_learn_from_frequencies_as_from_copies() {
    let mut bench = Bench::after(SMALL);
    let (counted, expanded) = counted_and_expanded(&bench);
    let formulas = [
        "~ poly(x, 3)",
        "~ bs(x, df=5)",
        "~ ns(x, df=3)",
        "~ ns(x, knots=median(x))",
        "~ g",
    ];
    for text in formulas {
        let got = bench.recipe(text, &counted);
        let expected = bench.recipe(text, &expanded);
        assert_eq!(got.labels, expected.labels);
        let is_close = close(&bench.design(&got), &bench.design(&expected), 1e-12);
        assert!(is_close, "{text}");
    }
}

#[test]
fn frequencies_may_be_huge_or_fractional() {
    let mut bench = Bench::after("use table(x=[1, 2, 6])");
    let huge = bench.rows().with_frequencies(Some(vec![1e12, 1e12, 3e12]));
    let got = bench.learnt("[mean(x), median(x), x[2e12], x[2e12 + 1]]", &huge);
    assert!(close(got.values(), &[4.2, 6.0, 2.0, 6.0], 1e-15));
    assert_eq!(bench.learnt("length(x)", &huge).values(), [5e12]);

    let fractional = bench.rows().with_frequencies(Some(vec![0.5, 1.5, 0.5]));
    let got = bench.learnt("[length(x), sum(x), mean(x), var(x)]", &fractional);
    assert!(close(got.values(), &[2.5, 6.5, 2.6, 7.6 / 1.5], 1e-15));
    let beyond = bench.bind("x[4]").unwrap().learn(&fractional);
    assert_mentions(&beyond.err().unwrap().message, &["no position 4"]);
}

/// A model of `y` on `number(x)` that fits exactly.
fn fitted_to_numbers(cells: &str, values: &str) -> Desk {
    Desk::after(&format!(
        "use table(x=[{cells}], y=[{values}])\nm = y ~ number(x)"
    ))
}

#[track_caller]
fn assert_predicts(desk: &mut Desk, cells: &str, expected: &[f64]) {
    let got = desk.numbers(&format!("predict(m, table(x=[{cells}])).fit"));
    assert!(close(&got, expected, 1e-9), "{cells} gave {got:?}");
}

#[test]
fn the_decimal_mark_is_kept() {
    let cells = r#""1.234,5", "2,5", "1.500", "3,5", "900""#;
    let mut desk = fitted_to_numbers(cells, "1234.5, 2.5, 1500, 3.5, 900");
    assert_predicts(&mut desk, r#""1.500""#, &[1500.0]);
    assert_predicts(&mut desk, r#""1,500""#, &[1.5]);
    assert_predicts(&mut desk, "2.5", &[2.5]);
    let refusal = desk.refusal(r#"predict m, table(x=["7", "2.5"])"#);
    assert_mentions(&refusal, &["\"2.5\"", "write it with a decimal comma"]);
}

#[test]
fn new_cells_are_read_singly_if_the_fit_needed_no_mark() {
    let mut whole = fitted_to_numbers(r#""1", "20", "300""#, "1, 20, 300");
    assert_predicts(&mut whole, r#""1.500""#, &[1.5]);
    assert_predicts(&mut whole, r#""3.5", "2,5""#, &[3.5, 2.5]);
    for cells in [r#""1.500", "2,5""#, r#""1,500", "2.5""#] {
        let refusal = whole.refusal(&format!("predict m, table(x=[{cells}])"));
        assert_mentions(&refusal, &["thousands mark", "decimal="]);
    }

    let mut assumed = fitted_to_numbers(r#""1.500", "20", "300""#, "1.5, 20, 300");
    let refusal = assumed.refusal(r#"predict m, table(x=["1.500", "2,5"])"#);
    assert_mentions(&refusal, &["\"2,5\"", "decimal point"]);

    let mut mixed = fitted_to_numbers(r#""1.500", "2,5", "3.5""#, "1.5, 2.5, 3.5");
    assert_predicts(&mut mixed, r#""1.500", "2,5""#, &[1.5, 2.5]);
}

const DATED: &str = r#"use table(
    x=["01/25/2024", "02/03/2024", "03/02/2024", "05/06/2024"],
    y=[1, 2, 3, 5]
)"#;

#[test]
fn the_day_order_is_kept() {
    let mut desk = Desk::after(&format!("{DATED}\nm = y ~ month(date(x))"));
    assert_predicts(&mut desk, r#""04/07/2024""#, &[4.0]);
    assert_predicts(&mut desk, r#""2024-07-04""#, &[7.0]);
    let refusal = desk.refusal(r#"predict m, table(x="25/01/2024")"#);
    assert_mentions(&refusal, &["\"25/01/2024\"", "month first"]);
}

#[test]
fn text_compared_with_a_date_keeps_its_order() {
    let mut desk = Desk::after(&format!("{DATED}\nm = y ~ (x > date(\"2024-02-15\"))"));
    assert_predicts(&mut desk, r#""01/12/2024", "12/01/2024""#, &[1.5, 4.0]);
    let refusal = desk.refusal(r#"predict m, table(x="25/01/2024")"#);
    assert_mentions(&refusal, &["\"25/01/2024\"", "month first"]);

    // Both sides are text in the new rows, and are compared as dates all the same.
    desk.text("derive x = date(x)\nm = y ~ (x > \"2024-02-15\")");
    assert_predicts(&mut desk, r#""25/01/2024", "01/12/2024""#, &[1.5, 4.0]);
}

#[test]
fn other_new_rows_do_not_settle_a_date() {
    let mut desk = Desk::after(
        r#"use table(x=["2020-01-05", "2020-02-07", "2020-04-01", "2020-07-02"], y=[1, 2, 4, 7])
           m = y ~ month(date(x))
           compared = y ~ (x > date("2020-03-01"))"#,
    );
    assert_predicts(&mut desk, r#""25/03/2020", "05/25/2020""#, &[3.0, 5.0]);
    for model in ["m", "compared"] {
        let statement = format!(r#"predict {model}, table(x=["02/03/2020", "25/03/2020"])"#);
        assert_mentions(&desk.refusal(&statement), &["\"02/03/2020\"", "order=dmy"]);
    }
}

#[test]
fn a_list_or_an_exposure_that_new_rows_lack_gets_advice_that_fits() {
    let mut desk = Desk::after(
        "load credit; first = Balance ~ Rating; m = ols first, weights=1 / first.fitted^2
         counts = poisson Cards ~ offset(log(Age)); sorted = sort Rating",
    );
    let refusal = desk.refusal("ols m, data=sorted");
    assert_mentions(&refusal, &["a list", "derive v = first.fitted"]);
    let refusal = desk.refusal("predict counts, table(Age=0)");
    assert_mentions(&refusal, &["an exposure must be above zero"]);
}

#[test]
fn a_new_table_takes_no_overall_max_for_a_column() {
    let mut desk = Desk::after("use table(x=[1, 7, 3])");
    for statement in [
        "table(a=x, b=max(x, 5))",
        "table(a=[1, 9], b=1 + max(a, 5))",
    ] {
        assert_mentions(&desk.refusal(statement), &["pmax("]);
    }
    desk.agree("table(b=max(x, 5)).b", "7", 0.0);
    desk.agree("table(a=x, b=max(mean(x), 5)).b", "[5, 5, 5]", 0.0);
    desk.agree("np.maximum(x, 5) + np.minimum(x, 2)", "[6, 9, 7]", 0.0);
}

#[test]
fn reading_text_adds_no_memory() {
    let mut bench = Bench::after(DATED);
    let text = r#"y ~ number(x) + date(x) + (x > date("2024-02-15"))"#;
    let learnt = bench.formula(text).variables[2].learn(&bench.rows());
    assert_eq!(learnt.unwrap().memory(), Memory::Nothing);
    assert_eq!(bench.formula(text).memory(), Memory::Nothing);
}

#[test]
fn pmin_and_pmax_work_row_by_row() {
    let mut desk = Desk::after("use table(a=[1, 5, NA], b=[4, 2, 0])");
    desk.agree("pmin(a, b)", "[1, 2, NA]", 0.0);
    desk.agree("pmax(a, b, 4.5)", "[4.5, 5, NA]", 0.0);
    desk.agree(
        "pmax([\"a\", \"c\"], \"b\") == [\"b\", \"c\"]",
        "[true, true]",
        0.0,
    );
    assert_mentions(&desk.refusal("pmin(a, [1, 2])"), &["cannot be combined"]);
}

#[test]
fn max_of_a_column_and_more_is_refused_where_rows_are_wanted() {
    let mut bench = Bench::after("use table(a=[1, 5, 3], b=[4, 2, 0])");
    let refusal = bench.desk.refusal("derive c = 1 + max(a, b)");
    assert_mentions(&refusal, &["pmax(a, b)", "max([a, b])"]);
    assert_mentions(
        &bench.desk.refusal("b ~ min(2, a - 1)"),
        &["pmin(2, a - 1)"],
    );
    let allowed = [
        "a / max(a)",
        "max([a, b])",
        "max(mean(a), 0)",
        "mean(max(a, b))",
        "cut(a, [min(a, 0), 2, max(a, b)])",
    ];
    for text in allowed {
        assert!(bench.bind(text).is_ok(), "{text}");
    }
    assert_eq!(bench.desk.number("max(a, b)"), 5.0);
    assert_eq!(bench.desk.number("summarize(m = max(a, b)).m"), 5.0);
}

#[test]
fn comparisons_chain_as_in_mathematics() {
    let mut desk = Desk::after("load credit");
    assert_eq!(desk.number("1 < 5 < 3"), 0.0);
    assert_eq!(desk.number("4 > 3 >= 3 > 1"), 1.0);
    assert_eq!(desk.number("(1 < 5) < 3"), 1.0);
    assert_eq!(desk.number("(5 < 1) == false"), 1.0);
    desk.agree("30 < Age < 50", "30 < Age and Age < 50", 0.0);
    desk.agree(
        "ols(Balance ~ (30 < Age < 50)).coef.estimate",
        "ols(Balance ~ (30 < Age and Age < 50)).coef.estimate",
        0.0,
    );
}

#[test]
fn the_middle_of_a_chain_is_drawn_once() {
    Desk::after("load credit").agree(
        "seed 1\n0.2 < uniform() < 0.8",
        "seed 1\nu = uniform()\n0.2 < u and u < 0.8",
        0.0,
    );
}

#[test]
fn a_column_is_not_compared_with_a_variable_of_its_own_name() {
    let mut desk = Desk::after(r#"use table(region=["n", "s"], x=[1, 2])"#);
    let in_loop = desk.refusal(r#"for region in ["n"] { filter region == region }"#);
    assert_mentions(
        &in_loop,
        &["the loop's variable hides the column", "rename"],
    );
    assert_eq!(desk.numbers("region == region"), [1.0, 1.0]);

    let mut desk = Desk::after(
        r#"region = "n"; x = 1; k = 2
        use table(region=["n", "s"], x=[1, 2])"#,
    );
    for condition in ["region == region", "region in (region)", "0 < x <= x"] {
        let refusal = desk.refusal(&format!("filter {condition}"));
        assert_mentions(
            &refusal,
            &["the column hides the variable", "rename the variable"],
        );
    }
    assert_eq!(desk.number("k == k"), 1.0);
}

/// The column `fit` and the list `stored` are a model's output.
fn with_model_output() -> Bench {
    let mut bench = Bench::after("use table(x=[3, 1, 2])");
    let output = Vector::numbers([0.5, 2.0, 4.0]).model_output(true);
    bench.table = bench.table.with_column("fit", output.clone()).unwrap();
    let state = &mut bench.desk.session.state;
    state.variables.insert("stored".into(), output.into());
    bench
}

#[test]
fn the_mark_of_model_output_spreads_to_all_but_summaries() {
    let mut bench = with_model_output();
    let marked = [
        "-log(fit) * x",
        "x + stored",
        "ifelse(fit > 1, x, 0)",
        "lag(fit)",
        "cut(fit, 2)",
        "number(text(fit))",
        "scale(pmax(x, fit))",
        "fit[x]",
    ];
    let unmarked = [
        "x + 1",
        "mean(fit)",
        "x - mean(fit)",
        "x * fit[1]",
        "x * stored[1]",
        "cut(x, quantile(fit, [0, 1]))",
    ];
    let rows = bench.rows();
    let counted = rows.with_frequencies(Some(vec![1.0; 3]));
    for text in marked.into_iter().chain(unmarked) {
        let node = bench.bind(text).unwrap();
        let attached = node.learn(&rows).unwrap().attach(&bench.table).unwrap();
        for values in [
            node.per_row(&rows),
            node.per_row(&counted),
            attached.per_row(&rows),
        ] {
            assert_eq!(
                values.unwrap().is_model_output,
                marked.contains(&text),
                "{text}"
            );
        }
    }
}

#[test]
fn a_variable_knows_whether_it_uses_model_output() {
    let mut bench = with_model_output();
    let formula = bench.formula("~ x + poly(x, fit, 1) + log(stored) + I(x * stored[1])");
    let variables = formula.variables.iter();
    let verdicts = variables.map(|variable| variable.uses_model_output(&bench.table));
    assert_eq!(verdicts.collect::<Vec<_>>(), [false, true, true, false]);
}

const CROSSED: &str = r#"use table(
    t=[false, false, true, true],
    post=[false, true, false, true],
    g=["a", "b", "c", "a"],
    x=[1, 2, 4, 8],
    y=[3, 1, 4, 1]
)"#;

#[test]
fn baseline_slots_are_those_of_factors_with_all_their_levels() {
    let mut bench = Bench::after(CROSSED);
    let rows = bench.rows();
    let cases: [(&str, &[&str]); 4] = [
        ("~ t * post + x", &[]),
        ("~ post + t:post", &["t[true]:post[false]"]),
        (
            "~ 0 + t:post",
            &[
                "t[false]:post[false]",
                "t[true]:post[false]",
                "t[false]:post[true]",
            ],
        ),
        ("~ x:C(g, ref=\"b\")", &["x:C(g, ref=\"b\")[b]"]),
    ];
    for (text, expected) in cases {
        let recipe = bench.recipe(text, &rows);
        let slots = recipe.baseline_slots();
        let labels: Vec<&str> = slots.iter().map(|&slot| &recipe.labels[slot][..]).collect();
        assert_eq!(labels, expected, "{text}");
    }
}

#[test]
fn a_recipe_is_assembled_again_without_rows() {
    let mut bench = Bench::after(CROSSED);
    let formula = bench.formula("y ~ g + scale(x):t + poly(x, 2)");
    for coding in [Coding::Contrasts, Coding::Indicators, Coding::Levels] {
        let learnt = Recipe::learn(&formula, &bench.rows(), coding, &Context::default()).unwrap();
        let assemble = |encoders| {
            Recipe::assemble(learnt.formula.clone(), encoders, coding, Margins::default())
        };
        let again = assemble(learnt.encoders.clone()).unwrap();
        assert_eq!(again.labels, learnt.labels);
        assert_eq!(again.term_slots, learnt.term_slots);
        assert_eq!(bench.design(&again), bench.design(&learnt));
        assert!(assemble(Vec::new()).is_err());
    }
}

#[test]
fn a_formula_lists_its_variables_and_its_orthogonal_polynomials() {
    let formula = Bench::after(CROSSED)
        .formula("y ~ poly(x, 0) + offset(x) + poly(x, 1) + poly(x, 2, raw=true)");
    let all: Vec<&str> = formula.all_variables().map(|it| &it.typed[..]).collect();
    assert_eq!(
        all,
        [
            "y",
            "poly(x, 1)",
            "poly(x, 2, raw=true)",
            "offset(x)",
            "poly(x, 0)"
        ]
    );
    let orthogonal = formula.orthogonal_polynomials();
    assert_eq!(orthogonal.len(), 1);
    assert_eq!(orthogonal[0].typed, "poly(x, 1)");
}
