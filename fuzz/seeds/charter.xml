<charter n="1"><number>_o:E109p39509</number><place>Gent</place><localisation>Brugge</localisation><year>unknown</year><date>14 mei 1395</date>
<text>Wi va_@a:van & h[..]s@r:huus <nl> ghe-<nl>uen@n:sic &thorn;at</text></charter>
<charter><text>Allen
dien</text></charter>
