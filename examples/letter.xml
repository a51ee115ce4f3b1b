<?xml version="1.0" encoding="UTF-8"?>
<TEI xmlns="http://www.tei-c.org/ns/1.0">
  <teiHeader>
    <fileDesc>
      <titleStmt><title>A made-up letter</title></titleStmt>
      <publicationStmt><p>An example for varkit.</p></publicationStmt>
      <sourceDesc>
        <msDesc>
          <msIdentifier><idno>None</idno></msIdentifier>
          <history><origin><origDate when="1612-07-09"/><origPlace>Norwich</origPlace></origin></history>
        </msDesc>
      </sourceDesc>
    </fileDesc>
  </teiHeader>
  <text>
    <body>
      <p><hi rend="initial">L</hi>ouing cosen, I haue re<lb break="no"/>ceiued your letter
        <choice><abbr>vpō</abbr><expan>vpo<ex>n</ex></expan></choice> <del>Munday</del> <add>Tuesday</add>,<note>The
        seventh.</note> and we shalbe <gap reason="torn"/> our selues.</p>
    </body>
  </text>
</TEI>
