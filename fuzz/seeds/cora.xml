<text id="a"><cora-header sigle="A"/><header>date: 1350
place: Bremen<title>Brief</title></header><layoutinfo><line range="d1..d2"/><line range="d3"/></layoutinfo>
<token><dipl id="d1" trans="vnd{X_e}" utf="vnde"/><mod trans="vnd{X_e}" utf="vnde"><pos tag="KON"/><morph tag="--"/><lemma tag="unde"/><norm tag="und"/></mod></token>
<token><dipl id="d2" utf="ghe="/><dipl id="d3" utf="uen[...]"/><anno utf="ghe=uen"><pos tag="NE"/><infl tag="Sg"/></anno><anno ascii="."/></token></text>
