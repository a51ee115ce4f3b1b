<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE FoLiA [<!ENTITY th "þ">]>
<FoLiA xmlns="http://ilk.uvt.nl/folia" xml:id="a"><metadata><annotations><token-annotation/><pos-annotation set="p" alias="q"><annotator processor="x"/></pos-annotation><pos-annotation set="r"/></annotations>
<provenance><processor xml:id="x"/></provenance><meta id="date">1350</meta></metadata>
<text><s><w xml:id="a.w.1" space="no"><t>&th;at</t><pos class="N" set="q"/><lemma class="dat"/><sense class="A1"/></w><w><t>,</t></w><gap/>
<w><correction><new><t>hu<t-hbr/>us</t></new><original><t auth="no">hus</t></original></correction><t class="contemporary">huis</t></w><br/></s></text></FoLiA>
