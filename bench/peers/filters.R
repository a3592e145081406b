# The significant rules that improve on their generalisations, with arules: `Rscript filters.R BASKETS COUNT OUT`.
suppressMessages(library(arules))
given <- commandArgs(trailingOnly = TRUE)
baskets <- read.transactions(given[1], sep = " ")
share <- (as.numeric(given[2]) - 0.5) / length(baskets)
limits <- list(support = share, confidence = 0, maxlen = 100, maxtime = 0)
rules <- apriori(baskets, limits, control = list(verbose = FALSE))
has_antecedent <- size(lhs(rules)) > 0
improves <- !is.redundant(rules)[has_antecedent]
rules <- rules[has_antecedent]
significant <- is.significant(rules, baskets, alpha = 0.01, adjust = "bonferroni")
write(rules[improves & significant], given[3], col.names = FALSE)
