//! Work within groups: a grouped verb equals the same verb on each group's rows.

use crate::support::{Desk, Tolerance, assert_close, assert_mentions, assert_omits, seeded};
use proptest::prelude::*;
use rgs::expr::functions::{self, Function};
use rgs::expr::signature::{Form, Takes};
use rgs::model::Value;
use rgs::session::{Command, field_names};
use rgs::syntax::name_as_typed;

/// A column of each type. The groups are interleaved, and one of them is missing.
const MIXED: &str = r#"
    use table(g=["b", "a", NA, "b", "a", "b", NA, "a", "b", NA],
        x=[0.5, 0.25, 0.75, NA, 0.125, 0.5, 0.375, 0.875, 0.625, 0.25],
        s=["p", "q", "p", "7", NA, "q", "8", "p", "p", "q"])
    derive k = row(), b = x > 0.3, d = date(19000 + 40 * row()),
        c = factor(s, levels=["q", "p", "8", "7"])"#;

const SMALL: &str = r#"use table(g=["b", "a", "b", NA, "a", "b"], x=[1, 2, 4, 8, 16, 32])"#;

const GROUPS: [&str; 3] = ["g == \"a\"", "g == \"b\"", "is_na(g)"];

type Labels = Vec<Option<String>>;

/// `None` if the script fails, or gives no list.
fn labels(desk: &mut Desk, script: &str) -> Option<Labels> {
    if let Err(error) = desk.attempt(&format!("result = {script}")) {
        assert_omits(&error.message, &["internal fault"]);
        return None;
    }
    let Value::Vector(vector) = desk.value("result") else {
        return None;
    };
    // A whole number has no negative zero.
    let unsigned = |label: String| if label == "-0" { "0".into() } else { label };
    let labels = (0..vector.len()).map(|at| vector.label(at).map(unsigned));
    Some(labels.collect())
}

/// What `verb` gives with `by=`, group after group.
fn grouped(desk: &mut Desk, verb: &str, expr: &str) -> Option<Labels> {
    labels(desk, &format!("sort(g, data={verb}(r = {expr}, by=g)).r"))
}

fn one_by_one(desk: &mut Desk, verb: &str, expr: &str) -> Option<Labels> {
    let mut all = Vec::new();
    for group in GROUPS {
        let script = format!("{verb}(r = {expr}, data=filter({group})).r");
        all.extend(labels(desk, &script)?);
    }
    Some(all)
}

/// Whether the expression gives a value at all.
#[track_caller]
fn check_both_routes(desk: &mut Desk, expr: &str) -> bool {
    let mut works = false;
    for verb in ["derive", "summarize"] {
        let expected = one_by_one(desk, verb, expr);
        assert_eq!(grouped(desk, verb, expr), expected, "{verb} {expr}");
        if expected.is_some() {
            // A command needs each group's own table.
            let general = format!("table(v = {expr}).v");
            assert_eq!(grouped(desk, verb, &general), expected, "{verb} {general}");
            works = true;
        }
    }
    works
}

/// Calls of a function on each column, with as many further arguments as it may need.
fn calls_of(function: &Function) -> Vec<String> {
    let signature = &function.signature;
    let count = |form| signature.params.iter().filter(|it| it.form == form).count();
    let least = count(Form::Required);
    let most = least + count(Form::Optional).min(1) + 2 * count(Form::Many);
    let mut calls = Vec::new();
    for length in least..=most {
        for first in ["x", "k", "b", "d", "s", "c"] {
            for other in ["2", "0.5", "k", "max(k)"] {
                let arguments = [first].into_iter().chain(std::iter::repeat(other));
                let arguments: Vec<&str> = arguments.take(length).collect();
                calls.push(format!("{}({})", signature.name, arguments.join(", ")));
            }
        }
    }
    calls.dedup();
    calls
}

#[test]
fn every_function_sees_its_group_alone() {
    let mut desk = Desk::after(MIXED);
    for function in functions::all() {
        let mut works = false;
        for call in calls_of(function) {
            works |= check_both_routes(&mut desk, &call);
        }
        assert!(works, "no call of {} works", function.signature.name);
    }
}

/// The statements before an example's last line, and that line as a call.
fn example_as_call(command: &Command) -> Option<(&'static str, String)> {
    let name = command.signature.name;
    let (setup, line) = command.signature.example.rsplit_once('\n')?;
    let arguments = line.strip_prefix(name)?;
    if arguments.starts_with('(') {
        return Some((setup, line.to_owned()));
    }
    Some((setup, format!("{name}({arguments})")))
}

/// An expression for one value of what a call gives.
fn one_value_of(desk: &mut Desk, call: &str) -> Option<String> {
    desk.attempt(&format!("whole = {call}")).ok()?;
    let value = desk.value("whole");
    let path = match value.plain() {
        Value::Vector(_) => String::new(),
        Value::Model(_) => ".fitted".into(),
        _ => {
            let mut paths = field_names(&value).into_iter().rev();
            let is_list =
                |name: &String| labels(desk, &format!("(whole).{}", name_as_typed(name))).is_some();
            format!(".{}", name_as_typed(&paths.find(is_list)?))
        }
    };
    Some(format!("last({call}{path})"))
}

#[test]
fn every_command_sees_its_group_alone() {
    let mut checked = Vec::new();
    for command in Desk::after("").session.commands() {
        let name = command.signature.name;
        let params = command.signature.params;
        let Some((setup, call)) = example_as_call(command) else {
            continue;
        };
        // Without groups, a model that was fitted before keeps its own rows.
        let takes = |takes| params.iter().any(|param| param.takes == takes);
        let takes_a_model = takes(Takes::Model) || takes(Takes::Formula);
        let has_rows = params.iter().any(|param| param.name == "data");
        let names_a_result = setup
            .lines()
            .any(|line| line.split(' ').nth(1) == Some("="));
        if !has_rows || names_a_result || (takes_a_model && !call.contains('~')) {
            continue;
        }
        let mut desk = Desk::after(setup);
        let Some(expr) = one_value_of(&mut desk, &call) else {
            continue;
        };
        desk.text("seed 1");
        let got = labels(&mut desk, &format!("summarize(r = {expr}, by=row() % 2).r"));
        desk.text("seed 1");
        let halves = [0, 1].map(|half| {
            let script = format!("summarize(r = {expr}, data=filter(row() % 2 == {half})).r");
            labels(&mut desk, &script)
        });
        let expected: Option<Vec<Labels>> = halves.into_iter().collect();
        assert_eq!(got, expected.map(|halves| halves.concat()), "{expr}");
        if got.is_some() {
            checked.push(name);
        }
    }
    for name in ["nrow", "corr", "count", "sample", "ols", "lasso"] {
        assert!(checked.contains(&name), "{name} is not among {checked:?}");
    }
}

fn expressions() -> impl Strategy<Value = String> {
    let leaves = prop::sample::select(&["x", "k", "2", "n()", "row()", "x[1]", "x[k > 3]"][..]);
    let unary = [
        "mean(_)",
        "sum(_)",
        "sd(_)",
        "max(_)",
        "last(_)",
        "lag(_)",
        "diff(_, -1)",
        "lag(_, by=b, time=k)",
        "cumsum(_)",
        "rank(_)",
        "center(_)",
        "sqrt(_)",
        "rank(cut(_, 2))",
    ];
    let binary = ["(_ - ?)", "(_ * ?)", "fill(_, ?)", "ifelse(_ > ?, 1, x)"];
    let leaves = leaves.prop_map(str::to_owned);
    leaves.prop_recursive(4, 12, 2, move |inner| {
        let calls = (prop::sample::select(unary.to_vec()), inner.clone());
        let pairs = (prop::sample::select(binary.to_vec()), inner.clone(), inner);
        prop_oneof![
            calls.prop_map(|(form, a)| form.replace('_', &a)),
            pairs.prop_map(|(form, a, b)| form.replace('_', &a).replace('?', &b)),
        ]
    })
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn both_routes_equal_the_verb_on_each_group(expr in expressions()) {
        check_both_routes(&mut Desk::after(MIXED), &expr);
    }
}

#[track_caller]
fn assert_gives(desk: &mut Desk, cases: &[(&str, &str)]) {
    for (script, expected) in cases {
        assert_eq!(desk.json(script), *expected, "{script}");
    }
}

#[test]
fn rows_keep_their_order_and_missing_is_a_group() {
    let cases = [
        ("derive(r = cumsum(x), by=g).r", "[1,2,5,8,18,37]"),
        ("derive(r = nrow(), by=g).r", "[3,2,3,1,2,3]"),
        ("derive(r = n(), by=[g, x > 1]).r", "[1,2,2,1,2,2]"),
        ("derive(a = first(x), r = sum(a), by=g).r", "[3,4,3,8,4,3]"),
        ("filter(x == max(x), by=g).x", "[8,16,32]"),
        ("summarize(r = last(x), by=g).r", "[16,32,8]"),
        ("key = \"g\"; summarize(r = n(), by=key).r", "[2,3,1]"),
        ("sample(1, by=g).g", r#"["a","b",null]"#),
        ("count(g, data=sample(n() - 1, by=g)).n", "[1,2]"),
        ("describe(x - min(x), by=g).max", "[14,31,0]"),
        ("nrow(derive(r = mean(x), by=g, data=head(0)))", "0"),
    ];
    assert_gives(&mut Desk::after(SMALL), &cases);
}

#[test]
fn a_list_with_a_value_for_each_row_follows_its_rows() {
    let mut desk = Desk::after(SMALL);
    desk.text("v = 10 * x; m = x ~ row()");
    let cases = [
        ("summarize(r = sum(v), by=g).r", "[180,370,80]"),
        ("summarize(r = sum(v) + nrow(), by=g).r", "[182,373,81]"),
        ("summarize(r = sum(x[v > 15]), by=g).r", "[18,36,8]"),
        ("summarize(r = v[1], by=g).r", "[20,10,80]"),
        ("summarize(r = sum(20 in v), by=g).r", "[1,1,1]"),
    ];
    assert_gives(&mut desk, &cases);
    for residuals in ["m.resid", "x - predict(m).fit", "table(e = m.resid).e"] {
        desk.agree(
            &format!("summarize(r = max({residuals}), by=g).r"),
            "summarize(r = max(e), by=g, data=derive(e = m.resid)).r",
            1e-12,
        );
    }
}

#[test]
fn a_list_made_in_a_group_is_its_own_even_if_it_is_as_long_as_the_table() {
    let mut desk = Desk::after("use table(g=[1, 2], x=[10, 20])");
    let script = "summarize(r = sum(stack(table(x=1)).x), by=g).r";
    assert_eq!(desk.numbers(script), [11.0, 21.0]);
}

#[test]
fn a_group_leaves_no_model_and_no_receipts_behind() {
    let mut desk = Desk::after("load credit; m = Balance ~ Age");
    let shown =
        desk.text("derive e = ols(Balance ~ Rating, data=filter(Age > 0)).resid, by=Student");
    assert_eq!(shown, "derived e, within 2 groups\n");
    desk.agree("predict().fit", "m.fitted", 1e-12);
}

#[test]
fn a_question_about_an_earlier_model_is_about_the_group() {
    let mut desk = Desk::after("load credit; m = Balance ~ Age");
    for (question, long_way) in [
        ("score(m).rmse", "sqrt(mean(m.resid^2))"),
        ("ols(m).r2", "ols(Balance ~ Age).r2"),
    ] {
        let [got, expected] =
            [question, long_way].map(|expr| format!("summarize(r = {expr}, by=Student).r"));
        desk.agree(&got, &expected, 1e-12);
    }
}

#[test]
fn an_error_names_its_group() {
    let mut desk = Desk::after(SMALL);
    for (script, pieces) in [
        ("derive r = scale(x), by=g", ["g = NA", "does not vary"]),
        ("derive r = x[3], by=g", ["g = \"a\"", "no position 3"]),
        ("summarize r = x, by=g", ["g = \"a\"", "not one value"]),
        ("sample 2, by=g", ["g = NA", "cannot draw 2 rows"]),
        ("filter x > seq(1, 2), by=g", ["g = \"b\"", "3 and 2"]),
    ] {
        assert_mentions(&desk.refusal(script), &pieces);
    }
}

#[test]
fn undefined_values_are_reported_by_their_row_in_the_table() {
    let mut desk = Desk::after(SMALL);
    for size in ["n()", "nrow()"] {
        let shown = desk.text(&format!("derive r = sqrt({size} - lag(x)), by=g"));
        assert_mentions(&shown, &["no finite value in 1 row, first in row 6"]);
    }
}

#[test]
fn whole_numbers_stay_exact_and_categories_ordered() {
    let mut desk = Desk::after("");
    desk.write(
        "t.csv",
        "g,id,s\n1,9007199254740993,low\n1,9007199254740995,high\n2,2,mid\n",
    );
    desk.text("load \"t.csv\"; derive s = factor(s, levels=[\"low\", \"mid\", \"high\"])");
    let cases = [
        ("text(sum(id))", r#""18014398509481990""#),
        ("text(id[2])", r#""9007199254740995""#),
        (
            "text(summarize(r = min(id), by=g).r)",
            r#"["9007199254740993","2"]"#,
        ),
        ("derive(r = diff(id), by=g).r", "[null,2,null]"),
        ("text(cumsum(id)[3])", r#""18014398509481990""#),
        ("summarize(r = max(s), by=g).r > \"mid\"", "[true,false]"),
        ("lag(s) > \"mid\"", "[null,false,true]"),
        ("rank(s)", "[1,3,2]"),
        ("count(s).s", r#"["low","mid","high"]"#),
        ("describe(id, s).type", r#"["whole number","category"]"#),
    ];
    assert_gives(&mut desk, &cases);
}

#[test]
fn lags_respect_units_times_and_gaps() {
    let mut desk = Desk::after(
        r#"use table(id=["a", "b", "a", "a", "b", "a"], t=[2, 1, 1, 5, 2, 3],
            x=[20, 7, 10, 50, 8, 30], one=1)"#,
    );
    let cases = [
        ("lag(x, by=id)", "[null,null,20,10,7,50]"),
        ("lag(x, by=id, time=t)", "[10,null,null,null,7,20]"),
        ("lag(x, by=[id, one], time=t)", "[10,null,null,null,7,20]"),
        ("lag(x, -2, by=id, time=t)", "[null,null,30,null,null,50]"),
        ("diff(x, by=id, time=date(t))", "[10,null,null,null,1,10]"),
        (
            "derive(r = lag(x, time=t), by=id).r",
            "[10,null,null,null,7,20]",
        ),
    ];
    assert_gives(&mut desk, &cases);
    for (script, pieces) in [
        ("lag(x, time=t)", ["the time 1", "by=id"]),
        ("lag(x, by=id, time=one)", ["the time 1", "the unit \"a\""]),
        ("lag(x, by=\"id\")", ["by=", "without quotes"]),
        ("lag(x, by=id, time=t / 12)", ["whole numbers", "round("]),
    ] {
        assert_mentions(&desk.refusal(script), &pieces);
    }
}

/// R 4, with `l <- x[match(paste(id, t - 1), paste(id, t))]` and `coef(lm(y ~ l + I(x - l)))`.
#[test]
fn a_panel_lag_fits_as_in_r_and_is_saved_with_its_model() {
    let mut desk = Desk::after(
        "use table(id=[1, 2, 1, 2, 1, 2, 1, 2, 1, 2], t=[3, 1, 1, 2, 2, 3, 4, 5, 5, 6],
            x=[4, 1, 2, 7, 5, 3, 9, 6, 8, 2], y=[3, 8, 1, 6, 4, 9, 7, 2, 12, 5], one=1)
        m = y ~ lag(x, by=[id, one], time=t) + diff(x, by=id, time=t)
        save m, \"m.rgsm\"; kept = load(\"m.rgsm\")",
    );
    let expected = [-0.77668161435, 1.44035874439, 0.616143497758];
    assert_close(&desk.numbers("m.coef.estimate"), &expected, 1e-10, "lags");
    desk.agree("predict(kept, head(10)).fit", "m.fitted", 1e-12);
    assert_eq!(desk.number("cv(m, folds=loo).n"), 7.0);
}

#[test]
fn ranks_and_counts_are_learnt_from_the_rows_that_a_model_saw() {
    let mut desk = Desk::after("use table(x=[10, 20, 20, 40], y=[1, 2.5, 2.5, 4], w=[2, 1, 3, 1])");
    let near = Tolerance::relative(1e-12).with_floor(1e-12);
    desk.agree(
        "predict(y ~ I(4 * rank(x) / n()), table(x=[5, 20, 30, 99])).fit",
        "[0.5, 2.5, 3.5, 4.5]",
        near,
    );
    let formula = "y ~ I(rank(x) / n() + first(x) / last(x))";
    desk.agree(
        &format!("ols({formula}, freq=w).coef.estimate"),
        &format!(
            "ols({formula}, data=table(x=x[[1, 1, 2, 3, 3, 3, 4]], y=y[[1, 1, 2, 3, 3, 3, 4]]))\
             .coef.estimate"
        ),
        near,
    );
}

const FIVE: &str =
    r#"use table(g=["a", "a", "b", "b", "b"], x=[1, 2, 3, 4, 10], y=[2, 1, 5, 3, 9])"#;

#[test]
fn keys_never_pool_in_silence() {
    let mut desk = Desk::after(FIVE);
    assert_eq!(desk.numbers("count(starts(\"g\")).n"), [2.0, 3.0]);
    assert_eq!(
        desk.numbers("summarize(s=sum(x), by=starts(\"g\")).s"),
        [3.0, 17.0]
    );
    assert_eq!(desk.number("nrow(summarize(s=sum(y), by=g:x))"), 5.0);
    for (script, expected) in [
        ("sort 1", "single value"),
        (
            "for k in [\"gg\"] { summarize m=mean(x), by=k }",
            "has no column gg",
        ),
        ("summarize m=mean(x), by=1", "single value"),
        ("count mean(x)", "single value"),
        ("derive by=g", "rename"),
        ("derive z=nosuch(x), by=g, data=head(0)", "nosuch"),
    ] {
        assert_mentions(&desk.refusal(script), &[expected]);
    }
}

#[test]
fn functions_see_the_groups_part_of_models_and_lists() {
    let mut desk = Desk::after(&format!(
        "{FIVE}; m = y ~ x; w = [1, 2, 3, 4, 5]
        function rmse_of(fit) {{ score(fit).rmse }}
        function total() {{ z = 1; sum(w) }}
        function members(v) {{ z = 1; sum(v - 1 in w) }}
        function misses(fit) {{ z = 1; sum(fit.resid) }}"
    ));
    for (own, typed) in [
        ("rmse_of(m)", "score(m, filter(x > 0)).rmse"),
        ("score((m)).rmse", "score(m, filter(x > 0)).rmse"),
        ("total()", "sum(w)"),
        ("members(x)", "sum(x - 1 in w)"),
        ("misses(m)", "sum(m.resid)"),
    ] {
        let own = format!("summarize(s = {own}, by=g).s");
        desk.agree(&own, &format!("summarize(s = {typed}, by=g).s"), 1e-12);
    }
}

#[test]
fn the_correlation_of_a_pair_is_a_number_where_one_is_wanted() {
    let mut desk =
        Desk::after("use table(g=[1, 1, 1, 2, 2, 2], x=[1, 2, 3, 1, 2, 3], y=[2, 4, 6, 3, 1, 2])");
    desk.text("t = summarize(r=corr(x, y), c=cov(x, y), by=g)");
    desk.text("assert abs(t.r[1] - 1) + abs(t.r[2] + 0.5) < 1e-12");
    desk.text("assert abs(t.c[1] - 2) + abs(t.c[2] + 0.5) < 1e-12");
    desk.text("assert abs(corr(x, y)^2 - ols(y ~ x).r2) < 1e-12");
}

#[test]
fn near_misses_get_hints() {
    let mut desk = Desk::after(FIVE);
    for (script, expected) in [
        ("r = corr(x, y); r > 0.5", "r.y[1]"),
        ("summarize m=mean(x), by=g, y", "by=[g, y]"),
        ("derive m=mean(x), by=g, y", "by=[g, y]"),
        ("summarize m=mean(x), s=m*2", "cannot see each other"),
        ("longer 2019:2020", "`2019`:`2020`"),
        ("keep -g", "drop g"),
    ] {
        assert_mentions(&desk.refusal(script), &[expected]);
    }
    assert_omits(&desk.text("filter x > 99"), &["letter case"]);
}
