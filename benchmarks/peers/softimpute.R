# Usage: Rscript softimpute.R FOLDER (dense | sparse) ROWS COLUMNS RANK TARGET LIMIT
# softImpute has no callback, so it runs in batches that each go on from the last. With the true rank and
# exact data, lambda = 0 is both the most accurate and the fastest.
suppressMessages(library(softImpute))
arguments <- commandArgs(trailingOnly = TRUE)
numbers <- as.list(setNames(as.numeric(arguments[3:7]), c("rows", "columns", "rank", "target", "limit")))

read_entries <- function(name) {
  path <- file.path(arguments[1], name)
  table <- matrix(readBin(path, "double", file.size(path) / 8), ncol = 3)
  list(i = as.integer(table[, 1] + 1), j = as.integer(table[, 2] + 1), x = table[, 3])
}

hidden <- read_entries("hidden.bin")
observed <- read_entries("observed.bin")
if (arguments[2] == "dense") {
  data <- matrix(NA_real_, numbers$rows, numbers$columns)
  data[cbind(observed$i, observed$j)] <- observed$x
} else {
  data <- Incomplete(observed$i, observed$j, observed$x)
}
rm(observed)

set.seed(1)
fit <- NULL
seconds <- 0
repeat {
  seconds <- seconds + system.time(gcFirst = FALSE, fit <- suppressWarnings(
    softImpute(data, rank.max = numbers$rank, lambda = 0, type = "als", thresh = 0, maxit = 4, warm.start = fit)
  ))[["elapsed"]]
  error <- sqrt(sum((impute(fit, hidden$i, hidden$j) - hidden$x)^2) / sum(hidden$x^2))
  if (error < numbers$target || seconds > numbers$limit) break
}
cat(sprintf('{"seconds": %g, "error": %g, "cut_off": %d}\n', seconds, error, error >= numbers$target))
