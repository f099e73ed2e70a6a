//! The estimators, the roles and the questions, and the data that they meet on.

use crate::support::Desk;

/// What a command's search chooses, if it is one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chooses {
    Nothing,
    Terms,
    Settings,
}

pub struct Estimator {
    pub command: &'static str,
    pub response: &'static str,
    pub terms: &'static str,
    /// Each after a comma.
    pub settings: &'static str,
    pub chooses: Chooses,
    /// The roles that it must refuse by name. It must take all the others.
    pub refuses: &'static [&'static str],
    /// Whether it leaves a dependent column out, as a penalty does not.
    pub aliases: bool,
}

const fn with_errors(command: &'static str, response: &'static str) -> Estimator {
    Estimator {
        command,
        response,
        terms: "x + poly(z, 2) + g",
        settings: "",
        chooses: Chooses::Nothing,
        refuses: &[],
        aliases: true,
    }
}

const fn learner(command: &'static str, settings: &'static str) -> Estimator {
    Estimator {
        settings,
        refuses: &["se="],
        aliases: false,
        ..with_errors(command, "y")
    }
}

const fn selection(command: &'static str, settings: &'static str) -> Estimator {
    Estimator {
        chooses: Chooses::Terms,
        refuses: &[],
        ..learner(command, settings)
    }
}

/// The terms of the models with absorbed effects.
pub const ABSORBING: &str = "x + poly(z, 2) + g | I(o > 0) + I(w > 1.2)";

pub const OLS: Estimator = with_errors("ols", "y");

/// Those that can choose a setting by cross-validation do so.
pub const ESTIMATORS: [Estimator; 28] = [
    OLS,
    Estimator {
        refuses: &["se=", "cluster="],
        ..with_errors("huber", "y")
    },
    Estimator {
        settings: ", tau=0.4",
        refuses: &["se="],
        ..with_errors("quantreg", "y")
    },
    Estimator {
        terms: "x + s(z, k=5) + g",
        ..with_errors("gam", "y")
    },
    Estimator {
        terms: "x + g + (z ~ near_z + near_square)",
        ..with_errors("iv", "y")
    },
    Estimator {
        terms: "x + poly(z, 2) + g + (1 | id)",
        refuses: &["se=", "cluster="],
        ..with_errors("mixed", "y")
    },
    with_errors("logit", "b"),
    with_errors("poisson", "k"),
    Estimator {
        terms: ABSORBING,
        ..OLS
    },
    Estimator {
        terms: ABSORBING,
        ..with_errors("poisson", "k")
    },
    Estimator {
        settings: ", family=binomial, link=probit",
        ..with_errors("glm", "b")
    },
    Estimator {
        settings: ", family=negbin",
        ..with_errors("glm", "k")
    },
    learner("ridge", ", folds=3"),
    learner("lasso", ", folds=3"),
    learner("enet", ", lambda=5"),
    Estimator {
        response: "b",
        ..learner("lasso", ", family=binomial, lambda=[10, 3, 1], folds=3")
    },
    Estimator {
        response: "k",
        ..selection("select", ", family=poisson, folds=3, rule=min")
    },
    learner("pcr", ", folds=3"),
    learner("pls", ", folds=3"),
    learner("svr", ""),
    learner("knn", ", folds=3"),
    learner("tree", ", folds=3, rule=min"),
    learner("forest", ", trees=6"),
    learner("boost", ", folds=3, leaves=4, rate=0.5, min_leaf=5"),
    selection("select", ", folds=3, rule=min"),
    selection("select", ", method=backward, by=p"),
    selection("polyorder", ""),
    Estimator {
        chooses: Chooses::Settings,
        ..learner("tune", "")
    },
];

impl Estimator {
    pub fn formula(&self, more_terms: &str) -> String {
        // A bar in brackets belongs to a random term.
        let bar = self
            .terms
            .find(" | ")
            .filter(|_| !self.terms.contains("(1 |"));
        let (terms, absorbed) = self.terms.split_at(bar.unwrap_or(self.terms.len()));
        format!("{} ~ {terms}{more_terms}{absorbed}", self.response)
    }

    /// The call on a formula or a model. `options` each come after a comma.
    pub fn on(&self, subject: &str, options: &str) -> String {
        let command = self.command;
        match self.chooses {
            Chooses::Settings => {
                format!("{command}(ridge({subject}{options}), lambda=[0.1, 30], folds=3)")
            }
            _ => format!("{command}({subject}{}{options})", self.settings),
        }
    }

    pub fn call(&self, more_terms: &str, options: &str) -> String {
        self.on(&self.formula(more_terms), options)
    }
}

/// What a model can be given besides its terms.
pub struct Role {
    /// What a refusal must name.
    pub name: &'static str,
    pub terms: &'static str,
    pub options: &'static str,
}

const fn role(name: &'static str, terms: &'static str, options: &'static str) -> Role {
    Role {
        name,
        terms,
        options,
    }
}

pub const ROLES: [Role; 8] = [
    role("nothing", "", ""),
    role("weights=", "", ", weights=w / mean(w)"),
    role("freq=", "", ", freq=f"),
    role("cluster=", "", ", cluster=id"),
    role("se=", "", ", se=hc3"),
    role("offset", " + offset(o)", ""),
    role("missing rows", " + gappy", ""),
    role("an aliased column", " + twice_x", ""),
];

/// Only `ols` declares these.
pub const LEAST_SQUARES_ROLES: [Role; 2] = [
    role("variance=", "", ", variance=~ z"),
    role("se=hac", "", ", se=hac, order=w"),
];

/// A question about the model `M`. `DATA` stands for a `data=` where it takes one to fit again.
pub struct Question {
    pub text: &'static str,
    /// Whether the answer refers to rows, which differ between a table and its expansion.
    pub is_about_rows: bool,
    /// Whether a model from a file answers it.
    pub needs_no_rows: bool,
}

const fn of_predictor(text: &'static str) -> Question {
    Question {
        text,
        is_about_rows: false,
        needs_no_rows: true,
    }
}

const fn of_sample(text: &'static str) -> Question {
    Question {
        needs_no_rows: false,
        ..of_predictor(text)
    }
}

const fn of_rows(text: &'static str) -> Question {
    Question {
        is_about_rows: true,
        ..of_sample(text)
    }
}

pub const QUESTIONS: [Question; 22] = [
    of_predictor("summary(M DATA).n"),
    of_predictor("summary(M DATA).coef"),
    of_predictor("predict(M, new)"),
    of_predictor("score(M, new)"),
    of_predictor("vcov(M DATA)"),
    of_predictor("test(M, x == 1 DATA)"),
    of_predictor("equation(M DATA)"),
    of_predictor("explain(M DATA).estimate"),
    of_predictor("allocate(M, budget=1, over=[z] DATA).fit"),
    of_predictor("estimate(M, exp(x) DATA)"),
    of_predictor("means(M, by=g, balance=true DATA)"),
    of_sample("effects(M DATA)"),
    of_sample("effects(M, x, by=g DATA)"),
    of_sample("contrasts(M, by=g, at=table(x=[0, 1]) DATA)"),
    of_sample("score(M)"),
    of_sample("cv(M, folds=4 DATA)"),
    of_sample("compare(M, folds=4 DATA).se"),
    of_sample("anova(M DATA)"),
    of_sample("vif(M DATA)"),
    of_sample("check(M DATA).tests.statistic[[1, 2, 3, 5]]"),
    of_rows("influence(M DATA)"),
    of_rows("update(M DATA).resid"),
];

impl Question {
    pub fn about(&self, model: &str) -> String {
        self.with_data(model, "")
    }

    pub fn with_data(&self, model: &str, data: &str) -> String {
        self.text
            .replace(" DATA", data)
            .replace("(M", &format!("({model}"))
    }

    pub fn takes_data(&self) -> bool {
        self.text.contains("DATA")
    }
}

/// The current table is `d`, and `new` holds other rows of its kind.
pub fn desk() -> Desk {
    Desk::after(
        "use table(x=normal(90), z=uniform(90, max=2))
         derive g = ifelse(row() % 3 == 0, \"a\", ifelse(row() % 3 == 1, \"b\", \"c\")),
             id = ceil(row() / 8), w = uniform(min=0.5, max=2), f = ceil(uniform(max=3)),
             o = normal(sd=0.2), twice_x = 2 * x, gappy = ifelse(row() % 11 == 0, NA, normal())
         derive y = 1 + x + z^2 + (g == \"b\") + normal(), b = uniform() < 1 / (1 + exp(-x / 2)),
             k = floor(uniform() * exp(1.5 + x / 3))
         derive near_z = z + sin(40 * z), near_square = z^2 + cos(30 * z)
         new = filter row() > 80
         filter row() <= 80
         d = filter true",
    )
}
