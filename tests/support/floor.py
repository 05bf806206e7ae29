"""Actions and floor schedules that put bills on the agenda."""

from tests.support.store import execute_sql

RULE_REPORTED = "Rules Committee Resolution H. Res. 9 Reported to House."
CLOTURE_FILED = "Cloture motion on the motion to proceed to the measure presented in Senate."


def insert_bills(workspace, bills):
    """`bills` maps a bill id to its official title and its actions, each a date, a space and the text."""
    bill_rows = [
        f"('{bill_id}', $${title}$$, '{actions[0][:10]}', 'DEMO039')" for bill_id, (title, actions) in bills.items()
    ]
    action_rows = [
        f"('{bill_id}', '{action[:10]}', {position}, $${action[11:]}$$)"
        for bill_id, (_, actions) in bills.items()
        for position, action in enumerate(actions)
    ]
    execute_sql(
        workspace,
        f"""insert into bills (bill_id, official_title, introduced_on, sponsor) values {", ".join(bill_rows)};
        insert into actions values {", ".join(action_rows)}""",
    )


def build_schedule(week_of, items, congress=118):
    """`items` are (category type, legis-num, publish date, remove date)."""
    categories = "".join(
        f"""<category type="Items that may be considered {category}"><floor-items>
        <floor-item id="{item_id}" publish-date="{published_on}" remove-date="{removed_on}">
        <legis-num>{number}</legis-num><floor-text>Invented\n Act {item_id} </floor-text>
        <floor-subitems><floor-subitem><legis-num>H. Res. 99</legis-num></floor-subitem></floor-subitems>
        </floor-item></floor-items></category>"""
        for item_id, (category, number, published_on, removed_on) in enumerate(items)
    )
    return f'<floorschedule congress-num="{congress}" week-date="{week_of}">{categories}</floorschedule>'
