//! What users of R, Python and Stata type first.

use crate::support::{
    Desk, assert_fits_screen, assert_mentions, assert_omits, project, read_project_file,
};
use rgs::error::ErrorKind;
use rgs::habits::{Habit, Spelling, System, habits, manual_tables};

const PAGE: &str = "docs/coming-from.md";
const MARKER: &str = "<!-- The rest is written from src/habits/table.txt. -->\n";
/// Its statements stand on the right of a formula.
const TERMS: &str = "Terms of a formula";

/// Every name that the table uses. The response has two values, or else is a positive count.
fn workbench(is_binary: bool) -> Desk {
    let (response, estimator) = match is_binary {
        true => ("number(x + normal(60) > 0)", "logit"),
        false => ("ceil(exp(1 + x / 2 + normal(60) / 2))", "ols"),
    };
    let desk = Desk::after(&format!(
        r#"
        use table(x=normal(60), x1=normal(60), x2=normal(60), z=normal(60), age=uniform(60))
        derive y = {response}, w = exp(z / 2 + normal(60) / 9), id = paste("u", row() % 10)
        derive period = ceil(row() / 10), h = ifelse(row() % 7 < 3, "a", "b")
        derive g = case(row() % 3 == 0, "a", row() % 3 == 1, "b", "c")
        d = filter true; use d; new = d; d2 = head(d, 9); v = [1, 2]; k = 2
        function topic() {{ 1 }}
        save d, "a.csv"
        m1 = {estimator} y ~ x; m2 = {estimator} y ~ x + z; m = {estimator} y ~ x + z + age + g
        "#
    ));
    desk.write("a.rgs", "1");
    desk
}

fn in_place(habit: &Habit, text: &str) -> String {
    match habit.section {
        TERMS => format!("y ~ {text}"),
        _ => text.to_owned(),
    }
}

/// Runs a text, and puts the session back.
fn try_out(desk: &mut Desk, text: &str) -> rgs::error::Result<String> {
    let before = desk.session.clone();
    let outcome = desk.attempt(text);
    desk.session = before;
    outcome
}

/// What a text shows, or else its error's hint.
fn answer(desk: &mut Desk, text: &str) -> String {
    try_out(desk, text).unwrap_or_else(|error| error.hint.unwrap_or_default())
}

#[test]
fn every_rgs_statement_in_the_table_runs() {
    let mut desks = [workbench(false), workbench(true)];
    let mut failures = Vec::new();
    for habit in habits().iter().filter(|it| !it.statement.is_empty()) {
        let statement = in_place(habit, habit.statement);
        let errors = desks.iter_mut().map_while(|desk| {
            let error = try_out(desk, &statement).err();
            error.filter(|error| error.kind != ErrorKind::Quit)
        });
        if let [error, _] = &errors.collect::<Vec<_>>()[..] {
            failures.push(format!("{statement}: {error}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// An option is typed in the place of the statement's last one.
fn typed(habit: &Habit, spelling: &Spelling) -> String {
    if !spelling.is_option() {
        let text = spelling.typed().replace('…', " 1");
        return match (habit.section, spelling.system) {
            (TERMS, System::Stata) if text.contains(' ') => text,
            (TERMS, System::Stata) => format!("regress y {text}"),
            _ => in_place(habit, &text),
        };
    }
    let option = spelling.typed().trim_start_matches(", ");
    let is_enclosed = habit.statement.split(' ').next().unwrap().contains('(');
    let mut call = habit.statement;
    if let Some((before, _)) = call.rsplit_once('=') {
        call = before.rsplit_once(", ").unwrap().0;
    } else if is_enclosed {
        call = call.strip_suffix(')').unwrap();
    }
    let close = if is_enclosed { ")" } else { "" };
    format!("{call}, {}{close}", option.replace('…', "1"))
}

#[test]
fn every_spelling_gets_its_statement() {
    let mut desk = workbench(false);
    let mut failures = Vec::new();
    for habit in habits() {
        let expected = match habit.statement {
            "" => habit.note,
            statement => statement,
        };
        for spelling in &habit.spellings {
            let typed = typed(habit, spelling);
            let answer = answer(&mut desk, &typed);
            if !answer.contains(expected) {
                failures.push(format!("{typed}  ⇒  {expected}  ≠  {answer:.150?}"));
            }
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn every_name_has_a_help_page_that_fits() {
    let mut desk = Desk::after("");
    let spellings = habits().iter().flat_map(|habit| &habit.spellings);
    let names = spellings
        .map(|it| it.key.as_str())
        .filter(|it| !it.is_empty());
    for name in names.chain(["R", "python", "stata"]) {
        assert_fits_screen(&desk.text(&format!("help {name:?}")));
    }
    assert_mentions(&desk.text("help lm"), &["lm(y ~ x, d)", "ols y ~ x"]);
    assert_mentions(&desk.text("help read_csv"), &["load \"a.csv\""]);
}

#[test]
fn the_manuals_page_is_fresh() {
    let page = read_project_file(PAGE);
    let (prose, _) = page.split_once(MARKER).unwrap();
    let fresh = format!("{prose}{MARKER}{}", manual_tables());
    if std::env::var_os("INSTA_UPDATE").is_some_and(|value| value == "always") {
        std::fs::write(project(PAGE), &fresh).unwrap();
    }
    assert!(
        read_project_file(PAGE) == fresh,
        "run INSTA_UPDATE=always cargo test --release"
    );
}

#[test]
fn the_hint_has_the_users_own_arguments_and_runs() {
    let mut desk = Desk::after("load auto; load credit; lm.fit = Balance ~ Age + Student");
    for (typed, statement) in [
        (
            "fit <- lm(log(Limit) ~ Age + as.factor(Cards), data=credit)",
            "fit = ols log(Limit) ~ Age + factor(Cards), data=credit",
        ),
        (
            "summary(lm(mpg ~ year, auto))",
            "summary(ols(mpg ~ year, data=auto))",
        ),
        ("confint(lm.fit)", "lm.fit.coef"),
        ("1 / log(Age + 1, 10)", "1 / (log(Age + 1) / log(10))"),
        ("mean(credit$Age, na.rm=TRUE)", "mean(credit.Age)"),
        ("filter Cards %in% c(1, 2)", "filter Cards in [1, 2]"),
        (
            "auto |>\n  filter(year > 75) |>\n  arrange(desc(mpg))",
            "sort -mpg, data=filter(year > 75, data=auto)",
        ),
        (
            "smf.ols('Balance ~ Age', data=credit).fit().summary()",
            "summary ols(Balance ~ Age, data=credit)",
        ),
        ("credit[credit['Age'] > 30]", "filter credit.Age > 30"),
        (
            "reg Balance c.Age##i.Student Income, robust",
            "ols Balance ~ Age * factor(Student) + Income, se=hc1",
        ),
        ("hist(Age, col='red')", "plot Age, colors='red'"),
        (
            "lmer(Age ~ Limit + (Limit | Cards), credit)",
            "mixed Age ~ Limit + (Limit | Cards)",
        ),
        ("hist(Age, main='Ages')", "plot Age, title='Ages'"),
    ] {
        let hint = answer(&mut desk, typed);
        let lines: Vec<&str> = hint.lines().take(2).map(str::trim).collect();
        assert_eq!(lines, ["in rgs that is", statement], "{typed}");
        assert!(try_out(&mut desk, statement).is_ok(), "{statement}");
    }
}

const CARS: &str = "load auto; derive am = origin == 1; g = logit am ~ weight
                    m = mpg ~ weight + year";

/// The answers are those of R on ISLR's Auto, by the call itself or its like (`confint.default` for
/// the logit), or of Python's arithmetic.
#[test]
fn what_is_said_to_be_the_same_gives_the_originals_answer() {
    let mut desk = Desk::after(CARS);
    for (typed, field, expected) in [
        ("-7 %% 3", "", 2.0),
        ("2^3 %% 3", "", 2.0),
        ("11 %% 3^2", "", 2.0),
        ("17 %% 10 %% 4", "", 3.0),
        ("9 - 7 %% 3", "", 8.0),
        ("-7 // 2", "", -4.0),
        ("3 * 5 // 2", "", 7.0),
        ("sum(-1:3)", "", 5.0),
        ("m.params[1]", "", -0.006632075),
        ("m.bse[1]", "", 0.0002145559),
        ("m.params['weight']", "", -0.006632075),
        ("coef(m)[\"weight\"]", "", -0.006632075),
        ("coef(m)[2]", "", -0.006632075),
        ("deviance(m)", "", 4568.952),
        ("deviance(g) / g.deviance", "", 1.0),
        ("length(unique(origin))", "", 3.0),
        ("np.var(mpg)", "", 60.76274),
        ("np.std(mpg)", "", 7.795046),
        ("signif(1234.567, 2)", "", 1200.0),
        ("auto.iloc[0]", "mpg", 18.0),
        ("confint(m, level=0.9)", "lower[2]", -0.006985831),
        ("m.conf_int(alpha=0.1)", "lower[2]", -0.006985831),
        ("exp(confint(g))", "lower[2]", 1.00208),
        ("oneway mpg origin", "f[1]", 96.60154),
        ("ttest mpg, by(am)", "coef[2].t", -13.529),
        ("t.test(mpg ~ am, var.equal=TRUE)", "coef[2].t", -13.529),
        ("t.test(mpg, mu=23)", "coef[1].t", 1.13116),
        ("ttest mpg == 23", "coef[1].t", 1.13116),
        (
            "t.test(mpg, acceleration, paired=TRUE)",
            "coef[1].estimate",
            7.904592,
        ),
        (
            "cor.test(mpg, weight, method='spearman')",
            "coef[2].t",
            -35.80,
        ),
        (
            "TukeyHSD(aov(mpg ~ factor(origin), auto))",
            "estimate[1]",
            7.569472,
        ),
        (
            "reg mpg ib2.origin, level(90)",
            "coef[1].estimate",
            27.60294,
        ),
        ("sum mpg if origin == 1", "mean[1]", 20.03347),
    ] {
        let hint = answer(&mut desk, typed);
        let lines: Vec<&str> = hint.lines().map(str::trim).collect();
        assert_eq!(lines[0], "in rgs that is", "{typed}: {hint}");
        let dot = if field.is_empty() { "" } else { "." };
        let got = desk.number(&format!("it = {}; it{dot}{field}", lines[1]));
        assert!((got / expected - 1.0).abs() < 2e-4, "{typed}: {got}");
    }
}

#[test]
fn what_differs_or_is_left_out_is_said() {
    let mut desk = Desk::after(CARS);
    for (typed, words) in [
        ("residuals(g)", "deviance or working residuals"),
        ("AIC(m)", "larger by 2"),
        ("t.test(mpg ~ origin)", "for two groups"),
        ("summary(g)$r.squared", "this kind of model has no r2"),
        ("m.params[-1]", "lists count from 1"),
        ("step(m, direction='forward')", "method=forward"),
        ("step(m, k=log(392))", "by=bic"),
        ("step(m, k=4)", "leaves out your `k=4`"),
        ("t.test(mpg, alternative='less')", "`alternative='less'`"),
        ("rexp(3, 10)", "leaves out your `3` and `10`"),
        ("rbinom(3, 10, 0.5)", "repeat 3 { sum(uniform(10) < 0.5) }"),
        ("rnorm(3, 10)", "normal(3, mean=10)"),
        ("sample(1:20, 3)", "sample(3, data=table(value=seq(1, 20)))"),
        ("sample(mpg, 5)", "sample(5, data=table(value=mpg))"),
        ("auto[, 1]", "a column goes by its name"),
        ("cor(mpg, weight)", "in arithmetic it is the one number"),
        ("glm(mpg ~ weight, family=Gamma)", "link=inverse"),
        ("predict(g)", "units=model"),
    ] {
        assert_mentions(&answer(&mut desk, typed), &[words]);
    }
    for typed in ["max(unique(origin))", "np.exp(g.conf_int())"] {
        assert_omits(&answer(&mut desk, typed), &["that is"]);
    }
    let counts = desk.text("table(am, origin)");
    assert!(counts.find("crosstab").unwrap() < counts.find("true").unwrap());
}

#[test]
fn statas_crossing_is_not_taken_for_a_comment() {
    let mut desk = Desk::after("load auto");
    for (typed, statement) in [
        ("mpg ~ weight##year", "mpg ~ weight * year"),
        ("ols(mpg ~ origin +\n weight#year)", "weight:year)"),
        ("m = mpg ~ log(weight)##year", "log(weight) * year"),
    ] {
        assert_mentions(&desk.refusal(typed), &["starts a comment", statement]);
    }
    let commented = "m = mpg ~ weight #year\nm = mpg ~ weight# year\nn = m.n#rows\nn";
    assert_eq!(desk.number(commented), 392.0);
}

#[test]
fn a_mistake_in_rgs_keeps_its_own_hint() {
    let mut desk = Desk::after(
        "load credit; m = Balance ~ Age; function step(a) { a }; function hist(a) { a }",
    );
    for (typed, hint) in [
        ("hist(Agee)", "did you mean Age?"),
        ("step(nothing)", "the columns of credit"),
        ("Balance ~ range", "the columns of credit"),
        ("summarize Agee", "did you mean Age?"),
        ("filter(nothing, Age > 30)", "the columns of credit"),
        ("m.coef[\"Aeg\"]", "did you mean \"Age\"?"),
        ("ols Balance ~ Age, main=\"a\"", "its options are"),
        ("select Balance ~ ., by=p, alpha=2", "share"),
        ("if (nothing > 1) { 1 }", "the columns of credit"),
        ("credit.Balanse", "did you mean Balance?"),
    ] {
        let answer = answer(&mut desk, typed);
        assert_mentions(&answer, &[hint]);
        assert_omits(&answer, &["in rgs"]);
    }
}

#[test]
fn a_script_that_has_not_started_gets_the_statement_too() {
    for (typed, statement) in [
        ("d['Age'].mean()", "mean(d.Age)"),
        ("table(d$a, d$b)", "crosstab d.a, d.b"),
        ("for (i in 1:3) { print(i) }", "for i in seq(1, 3) {"),
    ] {
        let script = format!("d = load credit\n{typed}\nhead");
        assert_mentions(&Desk::after("").refusal(&script), &[statement]);
    }
}

#[test]
fn a_python_block_is_not_waited_for() {
    let error = Desk::after("").attempt("for i in range(3):").unwrap_err();
    assert_eq!(error.kind, ErrorKind::Failure);
}

#[test]
fn a_loaded_table_goes_by_its_name() {
    let mut desk = Desk::after("load auto; load credit");
    assert_eq!(desk.number("nrow(head(credit))"), 6.0);
    assert_eq!(desk.number("nrow(tail(Credit, 3))"), 3.0);
    assert_eq!(desk.number("ols(mpg ~ year, data=auto).n"), 392.0);
    desk.agree("mean(credit.Balance)", "mean(Balance)", 0.0);
    desk.agree(
        "bootstrap(mean(credit.Age), draws=50, seed=1).se",
        "bootstrap(mean(Age), draws=50, seed=1).se",
        0.0,
    );
    desk.agree(
        "summarize(a=mean(credit.Age), by=Student).a",
        "summarize(a=mean(Age), by=Student).a",
        0.0,
    );
    assert_eq!(
        desk.number("function rows(t) { nrow(t) }; rows(auto) + 0"),
        392.0
    );
    assert_mentions(&desk.text("describe auto"), &["392 rows"]);
    assert_mentions(&desk.text("plot auto"), &["mpg"]);
    assert_mentions(&desk.refusal("head(Hitters)"), &["load hitters"]);
}

#[test]
fn the_name_stays_with_the_table_as_it_was_loaded_and_says_so() {
    let mut desk = Desk::after("load credit");
    assert_omits(&desk.text("nrow(credit)"), &["as it was loaded"]);
    desk.text("filter Balance > 0");
    assert_mentions(&desk.text("nrow(credit)"), &["as it was loaded", "400"]);
    assert_eq!(desk.number("nrow()"), 310.0);
    assert_eq!(desk.number("use credit; nrow()"), 400.0);
}

#[test]
fn the_name_takes_nothing_from_a_column_a_variable_or_a_word() {
    let mut desk = Desk::after("");
    desk.write("sales.csv", "Sales,sales_2,x\n1,4,1\n2,5,3\n6,9,4\n");
    desk.write("test.csv", "x\n2\n");
    desk.text("load \"test.csv\"; load \"sales.csv\"; m = sales ~ x");
    assert_eq!(desk.numbers("sales"), [1.0, 2.0, 6.0]);
    assert_eq!(desk.number("ncol(keep(starts(sales_)))"), 1.0);
    assert_eq!(
        desk.number("nrow(sales) + ncol(head(sales)) + max(sales.x)"),
        10.0
    );
    assert_eq!(desk.number("nrow(predict(m, test))"), 1.0);
    desk.text("save sales, \"column.json\"");
    assert_omits(&desk.read("column.json"), &["sales_2"]);
    assert_eq!(desk.number("load credit; default credit=7; credit"), 7.0);
}
