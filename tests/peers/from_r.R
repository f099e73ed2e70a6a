# Writes from_r.tsv: statements for rgs, each with the value that R gives. Run it in this folder; it needs glmnet, leaps, MASS and sandwich.
suppressMessages({library(splines); library(glmnet); library(leaps); library(sandwich)})
for (name in c("auto", "credit", "hitters")) assign(name, read.csv(sprintf("../../datasets/%s.csv", name)))
players = na.omit(hitters)
out = file("from_r.tsv", "w")
writeLines(sprintf("# From %s, glmnet %s, leaps %s, MASS %s and sandwich %s, by from_r.R", R.version.string,
                   packageVersion("glmnet"), packageVersion("leaps"), packageVersion("MASS"), packageVersion("sandwich")), out)
case = function(script, value, tolerance = 1e-8) {
  cells = ifelse(is.na(value), "null", sprintf("%.13g", as.numeric(value)))
  writeLines(sprintf("%s\t%g\t[%s]", script, tolerance, paste(cells, collapse = ",")), out)
}
column = function(model, index) coef(summary(model))[, index]

# Formulas: the same text means the same model.
for (text in c("mpg ~ horsepower * weight", "log(mpg) ~ poly(horsepower, 4) + factor(origin)", "mpg ~ bs(weight, df=7)",
               "mpg ~ ns(weight, df=5) + offset(year / 2)", "mpg ~ 0 + factor(origin) / weight", "mpg ~ poly(weight, year, degree=3)",
               "mpg ~ factor(year) * weight", "mpg ~ factor(year) + factor(year):poly(weight, 2)", "mpg ~ scale(weight):year + I(year^2)")) {
  m = lm(as.formula(text), auto)
  case(sprintf("load auto; ols(%s).coef.estimate", text), coef(m))
  case(sprintf("load auto; ols(%s).coef.se", text), column(m, 2))
  new = data.frame(horsepower = c(20, 300), weight = c(900, 6000), origin = c(1, 3), year = c(70, 82))
  if (!grepl("scale", text)) case(sprintf("load auto; predict(%s, table(horsepower=[20, 300], weight=[900, 6000], origin=[1, 3], year=[70, 82]), units=model).pred_upper", text),
                                  suppressWarnings(predict(m, new, interval = "prediction"))[, 3])
}
for (text in c("mpg ~ factor(year):factor(origin)", "mpg ~ factor(year) * factor(cylinders) + weight:factor(origin)", "mpg ~ 0 + weight:factor(year) + factor(origin):factor(cylinders)")) {
  m = lm(as.formula(text), auto)
  case(sprintf("load auto; m = %s; [m.rss, m.df_resid]", text), c(deviance(m), m$df.residual))
}
m = lm(Salary ~ ., hitters)
case("load hitters; ols(Salary ~ .).coef.p", column(m, 4))
case("load hitters; m = Salary ~ .; [m.n, m.r2, m.adj_r2, m.f, m.loglik]", with(summary(m), c(nobs(m), r.squared, adj.r.squared, fstatistic[1], logLik(m))))

# Weights, tests and diagnostics.
m = lm(mpg ~ weight + factor(origin), auto, weights = 1 / horsepower)
weighted = "load auto; m = wls mpg ~ weight + C(origin), weights=1 / horsepower;"
case(paste(weighted, "[m.r2, m.rse, m.loglik]"), c(summary(m)$r.squared, sigma(m), logLik(m)))
case(paste(weighted, "i = influence m; [i.leverage[7], i.std_resid[7], i.student_resid[7], i.cooks[7], i.dffits[7]]"),
     c(hatvalues(m)[7], rstandard(m)[7], rstudent(m)[7], cooks.distance(m)[7], dffits(m)[7]))
case(paste(weighted, "predict(m, table(weight=3000, origin=2, horsepower=90)).pred_lower"),
     predict(m, data.frame(weight = 3000, origin = 2), interval = "prediction", weights = 1 / 90)[, 2])
case(paste(weighted, "anova(m, type=1).f"), anova(m)$F)
case(paste(weighted, "anova(m).ss"), c(drop1(m)$`Sum of Sq`[-1], deviance(m)))
repeated = credit[rep(seq_len(nrow(credit)), credit$Cards), ]
m = lm(Balance ~ poly(Income, 2) + ns(Rating, df = 3), repeated)
case("load credit; ols(Balance ~ poly(Income, 2) + ns(Rating, df=3), freq=Cards).coef.t", column(m, 3))
for (n in c(5, 9, 30, 392)) {
  test = shapiro.test(resid(lm(mpg ~ weight, auto[1:n, ])))
  case(sprintf("load auto; filter row() <= %d; t = check(mpg ~ weight).tests[\"normality\"]; [t.statistic, t.p]", n), c(test$statistic, test$p.value), 1e-5)
}
case("load auto; anova(ols(mpg ~ poly(weight, 3)), ols(mpg ~ weight), ols(mpg ~ poly(weight, 3) + year)).p",
     anova(lm(mpg ~ weight, auto), lm(mpg ~ poly(weight, 3), auto), lm(mpg ~ poly(weight, 3) + year, auto))$`Pr(>F)`)

# Choosing and shrinking.
best = summary(regsubsets(Salary ~ ., players, nvmax = 19))
case("load hitters; select(Salary ~ ., method=best, by=cp).sizes.rss", best$rss)
case("load hitters; select(Salary ~ ., method=best, by=cp).sizes.cp", best$cp)
full = lm(Salary ~ ., players)
case("load hitters; select(Salary ~ ., method=backward, by=aic).rss", deviance(step(full, trace = 0)))
case("load hitters; select(Salary ~ ., method=both, by=aic).rss", deviance(step(lm(Salary ~ 1, players), formula(full), trace = 0)))
case("load hitters; select(Salary ~ ., by=aic, size=9).rss", summary(regsubsets(Salary ~ ., players, nvmax = 9, method = "forward"))$rss[9])
x = model.matrix(full)[, -1]
for (mix in c(0, 0.4, 1)) case(sprintf("load hitters; enet(Salary ~ ., mix=%g, glmnet_lambda=12).coef.estimate", mix),
                               as.numeric(coef(glmnet(x, players$Salary, alpha = mix, lambda = 12, thresh = 1e-20, maxit = 1e8))), 1e-5)
p = prcomp(auto[1:7], scale. = TRUE)
case("load auto; drop origin; pca().variance.sd", p$sdev)
case("load auto; drop origin; abs(predict(pca(), head(3)).PC2)", abs(p$x[1:3, 2]))

# Counts and classes.
exact = list(epsilon = 1e-14, maxit = 100)
m = glm(HmRun ~ Years + League + offset(log(AtBat)), poisson, hitters, control = exact)
counts = "load hitters; m = poisson HmRun ~ Years + League + offset(log(AtBat))"
case(paste0(counts, "; [m.deviance, m.null_deviance, m.aic]"), c(m$deviance, m$null.deviance, m$aic))
case(paste0(counts, "; m.coef.z"), column(m, 3), 1e-6)
case(paste0(counts, "; anova(m, type=1).deviance"), anova(m)$Deviance[-1])
case(paste0(counts, ", se=quasi; m.coef.p[2]"), column(update(m, family = quasipoisson), 4)[2], 1e-6)
m = glm(origin == 1 ~ weight + displacement, binomial, auto, control = exact)
case("load auto; logit(I(origin == 1) ~ weight + displacement).coef.se", column(m, 2), 1e-6)
case("load auto; score(logit(I(origin == 1) ~ weight + displacement)).log_loss", m$deviance / 2 / nrow(auto))

# Weights and robust errors beyond least squares.
m = glm(HmRun ~ Years + League, poisson, hitters, weights = 1 + Errors, control = exact)
counts = "load hitters; m = poisson HmRun ~ Years + League, weights=1 + Errors"
case(paste0(counts, "; [m.coef.estimate, m.coef.se, m.deviance, m.aic]"), c(coef(m), column(m, 2), m$deviance, m$aic), 1e-6)
for (k in 0:3) case(sprintf("%s, se=hc%d; m.coef.se", counts, k), sqrt(diag(vcovHC(m, paste0("HC", k)))), 1e-6)
m = glm(origin == 1 ~ weight + displacement, binomial, auto, control = exact)
case("load auto; vcov(logit(I(origin == 1) ~ weight + displacement, cluster=year)).weight", vcovCL(m, auto$year, type = "HC0")[, 2], 1e-6)
m = MASS::rlm(mpg ~ weight + year, auto, weights = 1 / horsepower, acc = 1e-13, maxit = 500)
case("load auto; huber(mpg ~ weight + year, weights=1 / horsepower).coef.estimate", coef(m), 1e-4)
for (mix in c(0, 1)) case(sprintf("load hitters; enet(Salary ~ ., mix=%g, glmnet_lambda=12, weights=1 / Years).coef.estimate", mix),
                          as.numeric(coef(glmnet(x, players$Salary, weights = 1 / players$Years, alpha = mix, lambda = 12, thresh = 1e-20, maxit = 1e8))), 1e-5)
# Every car of three cylinders is from Japan. The limit is the fit of the other cars.
m = glm(origin == 3 ~ weight, binomial, subset(auto, cylinders != 3), control = exact)
case("load auto; m = logit I(origin == 3) ~ weight + I(cylinders == 3); [m.coef.estimate, m.coef.se, m.deviance]", c(coef(m), NA, column(m, 2), NA, m$deviance), 1e-6)

# A factor of 150 levels, which the solver eliminates.
many = transform(credit, g = factor(seq_len(400) %% 150))
m = lm(Balance ~ Income + g + Rating, many)
fit = "load credit; m = Balance ~ Income + C(row() % 150) + Rating"
case(paste0(fit, "; m.coef.se"), column(m, 2))
case(paste0(fit, "; anova(m, type=1).f[2]"), anova(m)$F[2])
case(paste0(fit, "; m.cond"), kappa(m, exact = TRUE), 1e-6)

# Tables.
case("load hitters; d = describe()[\"Salary\"]; [d.q1, d.median, d.q3, d.sd]", c(quantile(players$Salary, 1:3 / 4), sd(players$Salary)))
case("load hitters; corr(Hits, Salary, method=spearman).Salary[1]", cor(players$Hits, players$Salary, method = "spearman"))
case("load auto; count(cut(weight, 4)).n", table(cut(auto$weight, 4)))
close(out)
