//! The help pages that belong to no one declaration.

pub struct Topic {
    pub names: &'static [&'static str],
    pub(super) title: &'static str,
    pub(super) text: &'static str,
    /// What to type, and what it means.
    pub(super) forms: &'static [(&'static str, &'static str)],
    pub example: &'static str,
}

pub const TOPICS: [Topic; 3] = [
    Topic {
        names: &["formulas", "formula"],
        title: "Formulas",
        text: "The response stands on the left of ~ and the terms on the right. A bare formula is \
               fitted by least squares. Text and true/false columns are factors. What a term \
               learns, such as a mean or knots, is reused to predict.",
        forms: &[
            ("y ~ a + b", "an intercept, a and b"),
            ("y ~ . - b", "every other column except b"),
            ("y ~ a:b", "the product of a and b"),
            ("y ~ a * b", "a + b + a:b"),
            ("y ~ g / x", "g + g:x, a slope for each group"),
            (
                "y ~ (a + b + c)^2",
                "all three, and their products in pairs",
            ),
            ("y ~ 0 + x", "no intercept; also x - 1"),
            ("y ~ I(x^2 / 100)", "arithmetic"),
            ("log(y) ~ sqrt(x)", "any function, on either side"),
            ("y ~ poly(x, 3)", "a cubic; raw=true for plain powers"),
            ("y ~ poly(a, b, degree=2)", "a response surface"),
            ("y ~ ns(x, df=4)", "a natural spline; bs for a B-spline"),
            (
                "y ~ C(n, ref=2)",
                "numbers as categories, with a chosen baseline",
            ),
            ("y ~ x + offset(z)", "z with its coefficient fixed at 1"),
            ("y ~ `unit price`", "a name with blanks or signs"),
        ],
        example: "load credit\nBalance ~ poly(Income, 2) + Rating * Student",
    },
    Topic {
        names: &["language", "for", "if", "repeat"],
        title: "The language",
        text: "Everything is a call, and the outermost one may drop its parentheses. A statement \
               ends at a new line or ;. Commands work on the current table and the last model \
               unless given others.",
        forms: &[
            ("m = y ~ x", "binds a name, and shows nothing"),
            ("m.r2", "a field; names(m) lists them"),
            ("m.coef[\"x\"].p", "a table's row, by its first column"),
            ("v[1]", "a list's element, from 1"),
            ("[1, 2] * 3", "operators work element by element"),
            (
                "a > 1 and not b in [2, 3]",
                "conditions; NA is missing, and so is what depends on it",
            ),
            ("for k in seq(1, 5) { … }", "a loop"),
            ("if a > 1 { … } else { … }", "a choice"),
            (
                "repeat 200 { … }",
                "stacks the tables that its last statement gives",
            ),
            ("function f(a, b=1) { … }", "your own; see help function"),
            (
                "# note, #' prose",
                "a comment; a line of Markdown for reports and lessons",
            ),
        ],
        example: "means = repeat 200 { table(m=mean(normal(25))) }\nsd(means.m)",
    },
    Topic {
        names: &["function", "functions"],
        title: "Functions of your own",
        text: "A function's value is its last statement's. Its variables are its own, and so is \
               what it does to the current table and the last model. One that is a single \
               expression works in formulas, is learnt in folds, and is saved with a model.",
        forms: &[
            ("function f(a, b=1) { a + b }", "b has a default"),
            ("f(2, b=3)", "arguments go by position or by name"),
            ("f(y ~ x)", "a formula is fitted where the function uses it"),
            ("help f", "shows how it was defined"),
        ],
        example: "load credit\nfunction centred(x) { x - mean(x) }\nBalance ~ centred(Rating)",
    },
];
