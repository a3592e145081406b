"""Random records of each kind, with the options that define the kind, and the oracle for both."""

from oracles import graph, itemset, multiset, sequence, tree, walk

LABELS = "aaabbbccdde"


def some(rng, share, **options):
    return {name: value for name, value in options.items() if rng.random() < share}


class Shape:
    """`mine` gives {key: count} by brute force, and `key` is that of a pattern that vatmine gives."""

    columns = None  # the options that read its records from a table, if `rows` can make one

    def __init__(self, rng):
        self.rng, self.options = rng, {}

    def mine(self, records, **query):
        return self.oracle(records, **self.options, **query)

    def key(self, pattern):
        return pattern

    def given(self, record):
        return record


class Itemsets(Shape):
    kind, oracle = "itemset", staticmethod(itemset.answer)
    columns = (("id", "id"), ("item", "item"))

    def record(self):
        return self.rng.choices(LABELS, k=self.rng.randint(1, 6))

    def labels(self, record):
        return record

    def rows(self, record):
        return [{"item": label} for label in record]


class Multisets(Itemsets):
    kind, oracle = "multiset", staticmethod(multiset.mine)


class Sequences(Shape):
    kind, oracle = "sequence", staticmethod(sequence.mine)
    columns = (*Itemsets.columns, ("time", "time"))

    def __init__(self, rng):
        self.rng, self.options = rng, some(rng, 0.15, induced=True, min_gap=2, max_gap=3, max_span=4)

    def record(self):
        times = sorted(self.rng.sample(range(8), self.rng.randint(1, 4)))
        return [(time, sorted(set(self.rng.choices(LABELS, k=self.rng.choice([1, 1, 2]))))) for time in times]

    def labels(self, record):
        return [label for _, event in record for label in event]

    def rows(self, record):
        return [{"time": time, "item": label} for time, event in record for label in event]


class Walks(Shape):
    kind, oracle = "walk", staticmethod(walk.mine)

    def record(self):
        return [(*self.rng.sample("abcd", 2), time) for time in range(self.rng.randint(1, 6))]

    def labels(self, record):
        return [label for edge in record for label in edge[:2]]


class Trees(Shape):
    kind, oracle = "tree", staticmethod(tree.mine)

    def __init__(self, rng):
        self.rng, self.options = rng, some(rng, 0.4, induced=True, unordered=True)

    def record(self):
        parents = [-1, *(self.rng.randrange(node) for node in range(1, self.rng.randint(1, 6)))]
        return tree.nested(self.rng.choices(LABELS, k=len(parents)), parents)

    def labels(self, record):
        return tree.flat(record)[0]

    def key(self, pattern):
        return tree.nested(*pattern, "unordered" in self.options)

    def given(self, record):
        return dict(zip(("labels", "parents"), tree.flat(record), strict=True))


class Graphs(Shape):
    def __init__(self, rng):
        self.rng, self.kind, self._shapes = rng, rng.choice(list(graph.KINDS)), graph.Shapes()
        self.options = some(rng, 1 if self.kind == "dag" else 0.3, directed=True)

    def record(self):
        edges = [(*self.rng.sample(range(4), 2), self.rng.choice("xxy")) for _ in range(self.rng.randint(1, 4))]
        return {"labels": self.rng.choices("aab", k=4), "edges": edges}

    def labels(self, record):
        return [record["labels"][vertex] for edge in record["edges"] for vertex in edge[:2]]

    def mine(self, records, **query):
        return graph.mine(self._shapes, records, graph.KINDS[self.kind], "directed" in self.options, **query)

    def key(self, pattern):
        return self._shapes.number(graph.network(*pattern))


SHAPES = [Itemsets, Multisets, Sequences, Walks, Trees, Graphs]
