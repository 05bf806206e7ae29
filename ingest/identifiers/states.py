"""The states and territories, by name."""

_CODES_AND_NAMES = """
AL Alabama, AK Alaska, AZ Arizona, AR Arkansas, CA California, CO Colorado, CT Connecticut,
DE Delaware, FL Florida, GA Georgia, HI Hawaii, ID Idaho, IL Illinois, IN Indiana, IA Iowa,
KS Kansas, KY Kentucky, LA Louisiana, ME Maine, MD Maryland, MA Massachusetts, MI Michigan,
MN Minnesota, MS Mississippi, MO Missouri, MT Montana, NE Nebraska, NV Nevada, NH New Hampshire,
NJ New Jersey, NM New Mexico, NY New York, NC North Carolina, ND North Dakota, OH Ohio,
OK Oklahoma, OR Oregon, PA Pennsylvania, RI Rhode Island, SC South Carolina, SD South Dakota,
TN Tennessee, TX Texas, UT Utah, VT Vermont, VA Virginia, WA Washington, WV West Virginia,
WI Wisconsin, WY Wyoming, DC District of Columbia, AS American Samoa, GU Guam,
MP Northern Mariana Islands, PR Puerto Rico, VI Virgin Islands
"""
STATES = {entry.strip()[3:].lower(): entry.strip()[:2] for entry in _CODES_AND_NAMES.split(",")}
"""Postal codes, by the name in lower case."""

_CODES_AND_ABBREVIATIONS = """
AL Ala, AZ Ariz, AR Ark, CA Calif, CO Colo, CT Conn, DE Del, FL Fla, IL Ill, IN Ind, KS Kan,
MA Mass, MI Mich, MN Minn, MS Miss, MT Mont, NE Neb, NV Nev, NH N H, NJ N J, NM N M, NY N Y, NC N C,
ND N D, OK Okla, OR Ore, RI R I, SC S C, SD S D, TN Tenn, TX Tex, WA Wash, WV W Va, WI Wis, WY Wyo,
DC D C, PR P R
"""
ABBREVIATIONS = {entry.strip()[:2]: entry.strip()[3:].lower() for entry in _CODES_AND_ABBREVIATIONS.split(",")}
"""The press's abbreviations (Calif., N.J.) by postal code, in lower case and without periods."""
