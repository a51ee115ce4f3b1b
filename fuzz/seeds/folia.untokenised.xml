<FoLiA xml:id="b"><metadata><annotations/></metadata><text><p><t>Wi ghe-<br/>uen <t-style>desen</t-style> <t-gap/> brief.</t></p><whitespace/>
<p><part space="no"><t>sce</t></part><part><t>penen van Gent</t></part></p><p><t class="contemporary">Wij geven</t><s><t>Wi gheuen</t></s></p></text></FoLiA>
