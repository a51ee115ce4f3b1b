<teiCorpus><teiHeader><title>Two</title></teiHeader><TEI><text><body><l>
<w lemma="have" pos="vvb" reg="have">haue</w> <w part="I">lo</w><pc>-</pc><lb/><w part="M">u</w><w part="F">ed</w><pc join="left">,</pc>
<w msd="UPosTag=DET" join="right"><c>y</c> <c>e</c></w><w norm="end"><choice><facs>ēd</facs><dipl>e<ex>n</ex>d</dipl><norm>end</norm></choice></w> loose
<pc rend="turnover">(</pc><w type="n"/></l></body><back><p>An index</p></back></text></TEI>
<TEI.2 id="b"><text><p><w>Vpon</w> <w>vs</w> <sic corr="all">al</sic></p></text></TEI.2></teiCorpus>
