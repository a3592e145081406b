"""What each column means, in a sentence for readers of a workbook or a report."""

from vatmine.run.sums import BY_CLASS

MEANINGS = {
    # Patterns.
    "pattern": "The labels that occur together.",
    "size": "How large the pattern is: its items, a tree's nodes, or the edges of a graph.",
    "count": "The number of records that hold the pattern, or both sides of the rule.",
    "support": "The count as a share of all records.",
    "occurrences": "The places at which a match of the pattern ends, summed over the records.",
    "smarts": "The fragment as a SMARTS query, for chemistry software.",
    "segment": "The value of the segment column. The row's figures are among that segment's records alone.",
    "value": "The values of the row's own items, summed over the records that hold them all.",
    # Classes, targets and outcomes.
    "growth_rate": "The support in the target class, or else the most favoured one, over that in all the others.",
    "chi_square": "Pearson's statistic for class against holding the pattern. The higher, the stronger the link.",
    "target_count": "The number of records that hold the pattern and are in the target class.",
    "rate": "Of the records that hold the pattern, the share that are in the target class.",
    "wracc": "Weighted relative accuracy: the support times how far the rate is above that of all records.",
    "odds_ratio": "The odds of the target class in records with the pattern, over the odds in those without it.",
    "mean": "The mean outcome of the records that hold the pattern.",
    "impact": "The count times how far the mean is above that of all records.",
    # Rules.
    "antecedent": "The rule's left side: what a record holds.",
    "consequent": "The rule's right side: what such a record tends to hold too or, in a sequence, later.",
    "confidence": "Of the records that hold the antecedent, the share that hold the whole rule.",
    "lift": "How many times as common the consequent, or the target class, is here as overall. 1 means no link.",
    "antecedent_support": "The share of all records that hold the antecedent.",
    "consequent_support": "The share of all records that hold the consequent.",
    "leverage": "The support less what it would be if the two sides were independent. 0 means no link.",
    "conviction": "How many times as often the rule would fail if its sides were independent; inf if it never fails.",
    "zhangs_metric": "From -1, where the antecedent rules the consequent out, through 0 for no link, up to 1.",
    "jaccard": "The count as a share of the records that hold either side.",
    "certainty": "How much of the way from the consequent's support up to 1 the confidence goes; negative if below it.",
    "kulczynski": "The mean of the rule's confidence and that of the rule the other way round.",
    # Chance, and other data.
    "p_value": "The chance of a link this strong if there were none: Fisher's one-sided test, not corrected.",
    "log10_p": "The logarithm of the p value to base 10, which tells apart those that round to 0.",
    "test_count": "The count in the test data.",
    "test_support": "The support in the test data.",
    "test_confidence": "The confidence in the test data.",
    "test_lift": "The lift in the test data.",
    # Recommendations.
    "id": "The record's id, or else its position from 0.",
    "rank": "The item's place among those recommended for the record, from 1 for the best.",
    "item": "The label that is recommended.",
    # Estimates.
    "min_count": "The threshold: the least count that a pattern must have.",
    "patterns": "The number of patterns expected at that threshold.",
    "low": "The low end of the estimate of that number.",
    "high": "The high end of the estimate of that number.",
    "exact": "Whether the patterns were counted and not estimated.",
    "bytes": "The expected size of the output.",
    "seconds": "The expected time to mine them.",
}


def meaning_of(column: str) -> str:
    if column.startswith(BY_CLASS):
        return f"The number of records in the class {column.removeprefix(BY_CLASS)} that hold the pattern."
    return MEANINGS[column]
