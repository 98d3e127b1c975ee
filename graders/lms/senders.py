"""Decides whose each hand-in is."""

from collections import defaultdict
from dataclasses import replace

from graders.common.errors import WorkbookError
from graders.lms.download import Download, Upload
from graders.lms.identity import Identity, Platform, scoped, squashed
from graders.lms.people import OTHER_NAME, Ambiguous, People, Person, namesakes_among
from graders.lms.roster import Roster

_DEFAULT_GROUP = (
    "Moodle keeps here the work of students who are in no group, or in several, and does not say whose it "
    "is. Look that up in Moodle, and put the files in submitted/STUDENT/ASSIGNMENT/"
)

_HOW_TO_TELL = {
    Platform.CANVAS: "Give Canvas's own sheet as --roster",
    Platform.MOODLE: "Give this assignment's grading worksheet as --roster",
    Platform.BRIGHTSPACE: "Put the number that starts this name in a roster column called lms_user_id",
}


def match_worksheet(roster: Roster, download: Download, people: People) -> list[str]:
    """Check that a Moodle worksheet is this download's. Returns those who have another name in each.

    Another assignment's worksheet would give each participant id to the wrong student, and a group's id can
    equal a participant's. So an id outweighs only a name that is nobody else's, and only without groups.
    """
    if not roster.platform == download.platform == Platform.MOODLE:
        return []
    kind = scoped("moodle", people.assignment)
    rows = {listing.identity.keys.get(kind): listing.identity for listing in roster.listings}
    groups = {squashed(row.group) for row in rows.values()} - {""}
    senders = [each.sender for each in download.hand_ins if squashed(str(each.sender.name)) not in groups]
    senders = [sender for sender in senders if not _is_default_group(sender)]
    pairs = [(sender, rows[sender.keys[kind]]) for sender in senders if sender.keys[kind] in rows]
    fitting = sum(row.name.could_be(sender.name) for sender, row in pairs)
    renamed = [
        (sender, row)
        for sender, row in ([] if groups else pairs)
        if not row.name.could_be(sender.name)
        and not any(other.name.could_be(sender.name) for other in rows.values())
        and (2 * fitting >= len(senders) or row.name.words() & sender.name.words())
    ]
    if senders and not fitting and not renamed:
        raise WorkbookError(
            f"No participant in {roster.table.path} is in this download. Moodle numbers participants afresh "
            "for each assignment: download the grading worksheet of this one."
        )
    for sender, row in renamed:
        for person in [*people.by_keys(sender), *people.by_keys(row)]:
            people.learn(person, row, listed=True)
            people.learn(person, Identity({OTHER_NAME: squashed(str(sender.name))}))
    return [f"{sender.name} is {row}" for sender, row in renamed]


def _is_default_group(sender: Identity) -> bool:
    has_no_id = any(kind.startswith("moodle/") and key == "0" for kind, key in sender.keys.items())
    return has_no_id or squashed(str(sender.name)) == "defaultgroup"


def assign(download: Download, people: People, has_roster: bool) -> dict[Person, list[Upload]]:
    """With a roster, a stranger is listed and not placed. Without one, strangers become students."""
    twins = namesakes_among(hand_in.sender for hand_in in download.hand_ins)
    names = defaultdict(list)
    for hand_in in download.hand_ins:
        names[tuple(hand_in.sender.keys.items())].append(hand_in.sender.name)

    assigned = defaultdict(list)
    for hand_in in download.hand_ins:
        sender = hand_in.sender
        namesakes = bool(sender.name.spellings() & twins)
        try:
            if hand_in.members:
                person = _listed_group(hand_in, download, people, has_roster)
            else:
                person = _group(sender, people)
            if person is None and not hand_in.members:
                if sender.keys and not all(
                    sender.name.could_be(n) for n in names[tuple(sender.keys.items())]
                ):
                    raise Ambiguous("its id also appears under another name")
                person = _person(hand_in, people, download.platform, namesakes, has_roster)
                if person and download.platform == Platform.GRADESCOPE:
                    person.groups.pop(people.assignment, None)  # They may have left a group since.
        except Ambiguous as doubt:
            advice = _HOW_TO_TELL.get(download.platform, "Name it with the student's id")
            download.unplaced.append(f"{hand_in.label}: {doubt}. {advice}")
            continue
        if person:
            assigned[person].append(hand_in)
        else:
            reason = _DEFAULT_GROUP if _is_default_group(sender) else f"{sender} is not on the roster"
            download.unplaced.append(f"{hand_in.label}: {reason}")
    if has_roster and not assigned and not any(person.name for person in people.by_id.values()):
        download.unplaced.insert(
            0, "The roster has no names to match on. Export it with first and last names"
        )
    return assigned


def _group(sender: Identity, people: People) -> Person | None:
    for name in filter(None, (str(sender.name), sender.keys.get("username"), sender.hint)):
        if members := people.members(name):
            group = members[0].groups[people.assignment]
            return people.group_record(group) or _graded_under(sender, people) or people.create_group(group)
    return None


def _listed_group(hand_in: Upload, download: Download, people: People, has_roster: bool) -> Person | None:
    """The group of those whom the download names, under a name made of their ids."""
    found = [
        (member, _person(replace(hand_in, sender=member), people, download.platform, False, has_roster))
        for member in hand_in.members
    ]
    members = [person for _, person in found if person]
    if not members:
        return None
    download.unplaced += [
        f"{hand_in.label}: {who} is not on the roster" for who, person in found if not person
    ]
    group = " and ".join(sorted(person.id for person in members))
    for person in members:
        people.learn(person, Identity(group=group))
    return people.group_record(group) or people.create_group(group)


def _graded_under(sender: Identity, people: People) -> Person | None:
    """The id that a group was given before a roster showed it to be one. Its marks are there."""
    return next((person for person in people.by_keys(sender) if people.has_work(person)), None)


def _person(
    hand_in: Upload, people: People, platform: Platform, namesakes: bool, has_roster: bool
) -> Person | None:
    sender = hand_in.sender
    file_key = Identity({scoped("canvas-file", people.assignment): str(hand_in.order)})
    is_anonymous = scoped("canvas-anonymous", people.assignment) in sender.keys
    try:
        records = _records(sender, people, platform, namesakes)
    except Ambiguous:
        # With no roster to be wrong about, a platform's id is enough to keep namesakes apart.
        if has_roster or not sender.keys:
            raise
        records = []
    if hand_in.order and not is_anonymous:
        # Once an anonymous assignment is posted, the same files come again with their owners' ids.
        revealed = [person for person in people.by_keys(file_key) if not person.contradicts(sender)]
        records = records + revealed if len(revealed) == 1 else records
    if not records and has_roster and not is_anonymous:
        return None
    records = records or [people.create(sender, namesakes)]
    for person in records:
        people.learn(person, sender if sender.keys else Identity())
        if is_anonymous:
            people.learn(person, file_key)
    return people.preferred(records)


def _records(sender: Identity, people: People, platform: Platform, namesakes: bool) -> list[Person]:
    if platform == Platform.BLACKBOARD:
        # A username is an id that rosters have too, so a name must not overrule it.
        records = people.by_keys(sender)
        return records or [person for person in people.find(sender, namesakes) if "id" not in person.keys]
    return people.find(sender, namesakes)
