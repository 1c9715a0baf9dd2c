# Rscript mixed.R data.csv family lme4-formula MCMCglmm-random iterations output.csv
# Prints lme4's CPU seconds and standard deviations, then MCMCglmm's CPU seconds, whose draws it writes.
suppressMessages({library(lme4); library(MCMCglmm)})
given <- commandArgs(TRUE)
data <- read.csv(given[1], stringsAsFactors = TRUE)
gaussian <- given[2] == "gaussian"
formula <- as.formula(given[3])
if (!gaussian) formula <- update(formula, cbind(y, trials - y) ~ .)
cpu <- function(expression) sum(system.time(expression)[1:2])

time <- cpu(fit <- if (gaussian) lmer(formula, data) else glmer(formula, data, binomial))
found <- subset(as.data.frame(VarCorr(fit)), is.na(var2) & grp != "Residual")
cat(time, sort(found$sdcor), "\n")

# Parameter expansion, as the package's course notes advise. Without σ the residual is held fixed.
random <- as.formula(given[4])
sizes <- ifelse(grepl("^us", attr(terms(random), "term.labels")), 2, 1)
expanded <- function(q) list(V = diag(q), nu = q, alpha.mu = rep(0, q), alpha.V = diag(q) * 1000)
residual <- if (gaussian) list(V = 1, nu = 0.002) else list(V = 1, fix = 1)
prior <- list(G = setNames(lapply(sizes, expanded), paste0("G", seq_along(sizes))), R = residual)
iterations <- as.integer(given[5])
set.seed(1)
time <- cpu(chain <- MCMCglmm(
  nobars(formula), random, data = data, family = if (gaussian) "gaussian" else "multinomial2",
  prior = prior, nitt = iterations, burnin = iterations %/% 10, thin = 1, verbose = FALSE
))
cat(time, "\n")
write.csv(cbind(chain$Sol, chain$VCV[, apply(chain$VCV, 2, sd) > 0]), given[6], row.names = FALSE)
