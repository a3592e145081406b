"""Probes of a search, with no clock."""

from vatmine.search.plan import Plan
from vatmine.search.probes import Probe
from vatmine.search.sampling import Sampler
from vatmine.search.survey import from_root
from vatmine.session import runs
from vatmine.session.loading import take_in
from vatmine.session.request import Request
from vatmine.session.session import Session
from vatmine.storage.search.scan_pool import ScanPool


def probed(records, width, probes, **options):
    """So many probes from the root, whatever time they take."""
    with Session(None, create=True) as session:
        request = Request.of(options)
        session.allow(request.allowance)
        take_in(session, records, request)
        plan = Plan(runs.side_run(session, request, options["min_count"]))
        db = plan.database(plan.goal(storing=False), ScanPool())
        origin, sampler, made = from_root(db, db.root()), Sampler(db, plan.run.kind.is_set), []
        for _ in range(probes):
            found, entries = origin()
            made.append(Probe(width, width, found))
            list(made[-1].walk(sampler, entries))
        db.close()
        return made
