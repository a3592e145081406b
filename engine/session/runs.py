"""From a request to its run: the one that was asked for before, or else a new one in the session's list."""

import json
import time
from dataclasses import replace

from vatmine.errors import InputError
from vatmine.family.columns import Columns, default_order, stored_columns
from vatmine.kinds import make_kind
from vatmine.kinds.base import Kind
from vatmine.options.checks import LARGEST, flag
from vatmine.options.query import Query
from vatmine.options.rules import Demands
from vatmine.options.targets import CHI_SQUARE
from vatmine.readers.source import taxonomy_refusal
from vatmine.run.alphabet import known_label
from vatmine.run.run import Run, RunHost
from vatmine.run.state import RunState, Stage
from vatmine.run.sums import check_target, check_values, has_two_sides
from vatmine.session.loading import check_shape
from vatmine.session.manifest import Manifest
from vatmine.session.request import Request
from vatmine.session.stages import first_state


def _narrowed(query: Query, demands: Demands, kind: Kind) -> Query:
    """The query that finds no more patterns than those rules need."""
    if demands.minimal:  # closed itemsets will do, however many the others are
        return query if query.only or query.max_size else replace(query, only="closed")
    labels = tuple(dict.fromkeys([*query.include, *demands.antecedent, *demands.consequent]))
    largest = min(filter(None, [query.max_size, demands.largest_size(kind.is_set)]), default=None)
    if (
        query.colossal
        or set(labels) & set(query.exclude)
        or (largest and largest < max(query.min_size, query.min_events))
    ):
        return query
    any_of = query.include_any or (() if demands.consequent else demands.consequent_in)
    return replace(query, include=labels, include_any=any_of, max_size=largest)


def new_state(session: RunHost, number: int, request: Request) -> tuple[RunState, Query]:
    data = session.data
    kind = request.make_kind(session.input.kind, session.input.directed)
    check_shape(kind, data.shape, session.folder)
    if data.facts.has_label_sets:
        kind = make_kind(kind.name, kind.options | {"label_sets": True})
    query, options = request.query, json.loads(json.dumps(kind.options))
    if request.demands:
        for name in ("antecedent", "consequent", "consequent_in"):
            for label in getattr(request.demands, name):
                known_label(data, label, flag(name))
        query = _narrowed(query, request.demands, kind)
    elif not (query.sort or query.sort_by):
        query = replace(query, sort_by=default_order(query, data))
    state = first_state(number, f"run/{number}/", kind.name, options, query, data)
    if data.facts.segments:  # each segment has its own alphabet
        state = replace(state, alphabet_count=LARGEST)
    state = replace(state, date=time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime()))
    is_narrowed = request.demands and state.query != request.query.to_json()
    return replace(state, unnarrowed=request.query.to_json() if is_narrowed else None), query


def side_run(session: RunHost, request: Request, least: int) -> Run:
    """The request at this threshold and with no top, outside the session's list."""
    query = replace(request.query, top=None, ties=False, max_overlap=None, min_count=least, min_support=None)
    return session.run_of(*new_state(session, 0, replace(request, query=query)))


def asked_before(runs: tuple[RunState, ...], state: RunState) -> RunState | None:
    """A predicate is not stored, so a run with one is never the same as another."""
    same = [run for run in runs if (run.kind, run.options, run.query) == (state.kind, state.options, state.query)]
    same = [run for run in same if run.edition == state.edition]
    return same[-1] if same and not state.query["predicate"] else None


def last_stopped(manifest: Manifest, latest: RunState) -> RunState:
    """The latest run, unless it is done with and another is not."""
    stopped = [run for run in manifest.runs if run.stage != Stage.DONE or run.pending_output]
    return stopped[-1] if stopped and latest not in stopped else latest


def check_run(run: Run, is_new: bool) -> None:
    """Refuse a run on stored records that could not be mined."""
    for option, label in run.query.needed_labels:
        known_label(run.data, label, option)
    check_target(run)
    if run.query.column:
        column = Columns(run, stored_columns(run)).named(run.query.column)
        if column == CHI_SQUARE and not (run.query.has_threshold or has_two_sides(run.query, run.data)):
            raise InputError(
                f"--sort-by chi_square among {len(run.data.class_names):,} classes needs a threshold or a target;"
                " give --min-support, --min-count or --target-class"
            )
    check_values(run)
    if run.kind.is_level_wise and (run.resources.allowance.cluster or run.resources.allowance.client):
        raise InputError("sets of labels on nodes are mined on one machine; leave out --cluster")
    if run.taxonomy and not run.kind.takes_taxonomy:
        raise taxonomy_refusal(run.kind.name)
    checked = not is_new or run.session.input.checked == [run.kind.name, run.state.options]
    if not checked and run.kind.has_check and (refusal := run.db.first_refused(run.kind.check)):
        raise InputError(f"record {refusal[0] + 1}: {refusal[1]}")
