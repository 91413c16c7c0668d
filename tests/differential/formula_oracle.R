# Fits every case with lm or glm, and writes one line of tab-separated fields for each result.
# Usage: Rscript formula_oracle.R CASES.R, where CASES.R calls run_case once for each case.

options(warn = -1)
icuSetCollate(locale = "en_US")  # Dictionary order, whatever the locale of the process.

# terms() never finds two calls that contain NA equal, so a formula gets this symbol in its place.
missing_value <- NA

write_line <- function(index, key, values) {
  text <- if (is.numeric(values)) sprintf("%.17g", values) else values
  cat(index, key, text, sep = "\t")
  cat("\n")
}

# The engine uses rows in which a removed variable, such as z in `. - z`, is missing. R would drop them.
omit_used_missing <- function(frame) {
  terms <- attr(frame, "terms")
  factors <- attr(terms, "factors")
  used <- c(1, attr(terms, "offset"), if (length(factors)) which(rowSums(factors) > 0))
  frame[complete.cases(frame[used]), , drop = FALSE]
}

# The probit's standard errors come from the observed information, and glm's from the expected information.
compute_probit_errors <- function(fit) {
  x <- model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]
  index <- (2 * fit$y - 1) * fit$linear.predictors
  ratio <- dnorm(index) / pnorm(index)
  sqrt(diag(solve(crossprod(x, x * ratio * (ratio + index)))))
}

fit_case <- function(index, model, formula, data, new_data) {
  formula <- as.formula(gsub("NA", "missing_value", formula))
  if (model == "ols") {
    fit <- lm(formula, data, na.action = omit_used_missing)
    # Before version 4.3, summary.lm counts the offset as explained.
    explained <- fitted(fit) - if (is.null(fit$offset)) 0 else fit$offset
    squares <- sum((explained - attr(terms(fit), "intercept") * mean(explained))^2)
    write_line(index, "r2", squares / (squares + deviance(fit)))
    write_line(index, "df", df.residual(fit))
  } else {
    family <- switch(model, logit = binomial(), probit = binomial("probit"), poisson = poisson())
    fit <- glm(formula, family, data, na.action = omit_used_missing, control = list(epsilon = 1e-10, maxit = 200))
    for (pass in 1:6) {  # Each restart takes another step, and updates the weights that the errors come from.
      fit <- glm(formula, family, data, na.action = omit_used_missing,
                 start = replace(coef(fit), is.na(coef(fit)), 0))
    }
    write_line(index, "log_likelihood", as.numeric(logLik(fit)))
    write_line(index, "max_index", max(abs(fit$linear.predictors)))
  }
  estimates <- coef(fit)[!is.na(coef(fit))]
  write_line(index, "names", gsub("missing_value", "NA", names(estimates)))
  write_line(index, "coef", estimates)
  write_line(index, "se", if (model == "probit") compute_probit_errors(fit) else coef(summary(fit))[, 2])
  write_line(index, "aliased", names(coef(fit))[is.na(coef(fit))])
  write_line(index, "fitted", fitted(fit))
  write_line(index, "rows", rownames(model.frame(fit)))
  write_line(index, "condition", kappa(model.matrix(fit)[, !is.na(coef(fit)), drop = FALSE]))
  write_line(index, "prediction", tryCatch(predict(fit, new_data, type = "response"), error = function(error) NaN))
}

run_case <- function(index, ...) {
  tryCatch(fit_case(index, ...), error = function(error) write_line(index, "error", gsub("\\s", " ", error$message)))
}

invisible(lapply(parse(commandArgs(trailingOnly = TRUE), encoding = "UTF-8"), eval, globalenv()))
