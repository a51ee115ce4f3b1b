<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE TEI [<!ENTITY th "þ"><!ENTITY firm "Ye Olde &th;ing"><!ENTITY end "<hi>Heere</hi> endeth"><!ATTLIST lb ed CDATA "A">]>
<TEI xmlns="http://www.tei-c.org/ns/1.0" xml:id="a1"><teiHeader><fileDesc><titleStmt><title>A letter</title><author>Anne<note>?</note></author></titleStmt>
<notesStmt><note type="metadata" n="scribe">B</note></notesStmt>
<sourceDesc><bibl><date when="1601">1601</date><pubPlace>Printed at [York]</pubPlace></bibl><origin><origDate notBefore="1590" notAfter="1601-02-03">ca. 1595</origDate>
<origPlace cert="low"><settlement>York</settlement><region>North</region><geo>53.9 -1.1</geo></origPlace></origin></sourceDesc></fileDesc>
<charDecl><glyph xml:id="bar"><mapping type="PUA">U+0304</mapping></glyph></charDecl><interpGrp type="witnessYear_from"><interp value="1595"/></interpGrp></teiHeader>
<sourceDoc><surface><line>I haue</line></surface></sourceDoc>
<text><body><div type="edition"><head type="supplied">&firm;</head>
<p>I ha<hi>ue lo</hi>ue<lb break="no"/>d <choice><abbr>y<am>e</am></abbr><expan>th<ex>e</ex></expan></choice> cou<g ref="#bar"/>trie, vn-<lb/>to
<choice><orig>our selues</orig><reg>ourselves</reg></choice> <subst><del>no</del><add>anie</add></subst><space/>man<gap/> &end; &eacute;
<![CDATA[a <b> & c]]> <persName>Iohn</persName><placeName>Yorke</placeName><note place="margin">nota</note> <foreign>et cetera</foreign>
<app><lem>soe</lem><rdg>so</rdg></app> <supplied reason="omitted">it</supplied> <abbr expan="and">&amp;</abbr><damage/> <!-- a b --> be<g ref="char:EOLhyphen"/>fore.</p></div>
<div type="translation"><lg><l>Fare<milestone break="no"/>well</l></lg></div></body></text></TEI>
