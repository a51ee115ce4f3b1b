<alto><Tags><OtherTag ID="t" LABEL="MainZone:column#1"/></Tags><ReadingOrder><ElementRef REF="b2 b1"/></ReadingOrder><Page><TopMargin><TextBlock><TextLine><String CONTENT="12"/></TextLine></TextBlock></TopMargin>
<PrintSpace><TextBlock ID="b1" IDNEXT="b2" TAGREFS="t"><TextLine ID="l"><String CONTENT="en" SUBS_TYPE="Abbreviation" SUBS_CONTENT="ende"/><SP/><String CONTENT="ghe-" SUBS_TYPE="HypPart1" SUBS_CONTENT="gheuen"/></TextLine></TextBlock>
<TextBlock ID="b2" TYPE="margin"><TextLine><String CONTENT="uen sce"/><HYP/></TextLine></TextBlock></PrintSpace></Page></alto>
