"""The report as one HTML page. Its templates escape everything that they are given."""

import re
from collections.abc import Mapping
from functools import cache, partial
from importlib.metadata import version

import jinja2

from dvr_widget.base.errors import DvrError
from dvr_widget.base.wording import count, numbered
from dvr_widget.findings.evidence import describe_system
from dvr_widget.findings.readings import Reading, written
from dvr_widget.report import summaries, words
from dvr_widget.report.facts import Facts
from dvr_widget.report.pins import RADIUS, Mark, drawings
from dvr_widget.report.revisions import MOST_IN_FULL, repairs_of, revisions_of, told_in_full
from dvr_widget.report.topics import to_follow, topics_of
from dvr_widget.review.rates import describe_rate
from dvr_widget.store.gate import unreviewed_configs
from dvr_widget.store.schemas import now
from dvr_widget.workspace.candidates import Candidate
from dvr_widget.workspace.folder import Folder
from dvr_widget.workspace.following import Follower, first_raised, read_raised
from dvr_widget.workspace.left_behind import WARNING
from dvr_widget.workspace.locking import Locking
from dvr_widget.workspace.losses import losses_of
from dvr_widget.workspace.repair_labels import is_repaired
from dvr_widget.workspace.results import DesignStatus
from dvr_widget.workspace.waiving import read_waivers, waivers_on

# The tool begins some reasons in the record's own terms. What a person wrote after that is left as it is.
_TOOLS_LEAD = re.compile(r"(Repeated from seq \d+|The waiver of seq \d+|Raised as NO_ORACLE)?(.*)", re.DOTALL)
# How to change a setting is of no use to someone who has only the report.
_HOW_TO = re.compile(r"; ([^;]{1,80} with --[a-z]+ \([^)]*\)|set your own min_glass and min_air)(?=\.$)")


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("dvr_widget.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers = (count, describe_rate, describe_system, is_past_a_default, numbered, written)
    environment.globals |= {each.__name__: each for each in helpers}
    environment.globals |= {
        "summaries": summaries,
        "words": words,
        "PIN": RADIUS,
        "MOST_IN_FULL": MOST_IN_FULL,
    }
    environment.tests["tools_label"] = lambda label: label == "candidate" or is_repaired(label)
    environment.tests["left_behind"] = lambda flag: bool(WARNING.match(flag))
    return environment.get_template("report.html")


def report_page(folder: Folder, status: DesignStatus, seq: int | None) -> str:
    """Lead with candidate `seq`. With None it is the one last promoted, or else the head."""
    opened = cache(partial(_if_sound, folder, status.design_name))
    promoted = opened(status.promotions[-1].seq) if status.promotions and seq is None else None
    lead = promoted or folder.candidate(status.design_name, status.head_seq if seq is None else seq)
    envelope, follower = lead.envelope, Follower(lead)
    with folder.design(status.design_name) as design:
        followed = read_raised(design, to_follow(status, told_in_full(status, envelope)))
        waived, locking = read_waivers(design), Locking.read(design, lead)
        unreviewed = unreviewed_configs(design, design.candidate(envelope.seq))
        firsts = first_raised(design)
    waivers = waivers_on(follower, waived)
    topics, repairs = topics_of(status, follower, followed, firsts, waivers), repairs_of(status.judgments)
    revision_of = {each.seq: each.revision for each in status.candidates}
    letter_of = {each.finding.finding_id: topic.letter for topic in topics for each in topic.sightings}
    return _template().render(
        status=status,
        lead=lead,
        facts=Facts(lead, waivers, unreviewed, losses_of(folder, lead)),
        locks=locking.shown,
        topics=topics,
        drawings=drawings(lead, [Mark(t.letter, t.standing, t.route, t.place) for t in topics if t.place]),
        revisions=revisions_of(status, envelope, topics, repairs, opened),
        repair_of={id(judgment): repair.number for repair in repairs for judgment in repair.judgments},
        letters=lambda ids: sorted({letter_of[each] for each in ids if each in letter_of}, key=_by_length),
        revision_of=revision_of,
        prompts=[*dict.fromkeys(each.prompt_sha256 for each in status.reviews if each.source == "vision")],
        identity=id,
        plain=partial(_plain, revision_of),
        reason=partial(_reason, revision_of),
        written_at=now(),
        version=version("dvr-widget"),
    )


def _if_sound(folder: Folder, design_name: str, seq: int) -> Candidate | None:
    try:
        return folder.candidate(design_name, seq)
    except DvrError as error:
        if error.token != "digest_mismatch":
            raise
        return None


def is_past_a_default(test: Reading) -> bool:
    """Breaking a floor that nobody chose supports no finding, which would puzzle a reader who is not told."""
    return test.name == "floor" and not test.supports and test.low is not None and test.value < test.low


def _by_length(letter: str) -> tuple[int, str]:
    return len(letter.rstrip("0123456789")), letter


def _plain(revision_of: Mapping[int, int], text: str) -> str:
    """Put a sentence of the tool's in the report's terms, which are revisions and not seqs."""
    worded = words.in_revisions(_HOW_TO.sub("", text), revision_of.get)
    return worded.replace("as NO_ORACLE", "with no limit to test")


def _reason(revision_of: Mapping[int, int], text: str) -> str:
    return _TOOLS_LEAD.sub(lambda found: _plain(revision_of, found[1] or "") + found[2], text, count=1)
