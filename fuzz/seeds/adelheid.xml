<adelheid><manuscript id="a" date="1350"><token Tform="wi" Aform="Wi" Mform="W i" Tag="PRON" Lemma="wi" Part="1"><tlp ATag="PRON" ALemma="wi" AProb="0.9"/></token>
<sep Tsep="True" Msep="False" Mform="&#10;"/><token Tform="gheuen"/></manuscript></adelheid>
