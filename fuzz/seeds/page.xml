<PcGts><Page><ReadingOrder><OrderedGroup><RegionRefIndexed index="1" regionRef="r1"/><RegionRefIndexed index="0" regionRef="r0"/></OrderedGroup></ReadingOrder>
<TextRegion id="r0" type="drop-capital"><TextEquiv><Unicode>W</Unicode></TextEquiv></TextRegion>
<TextRegion id="r1" custom="readingOrder {index:1;} structure {type:paragraph;}"><TextLine custom="abbrev {offset:2; length:3; expansion:en\u0064e; continued:true;} gap {offset:0;} textStyle {offset:6; length:1; strikethrough:true;}">
<TextEquiv index="1"><Unicode>i end ghe¬</Unicode></TextEquiv></TextLine><TextLine><Word><Glyph><TextEquiv><PlainText>uen</PlainText></TextEquiv></Glyph></Word></TextLine></TextRegion>
<TableRegion type="marginalia"><TableCell row="0" col="1"><TextLine><TextEquiv><Unicode>12r</Unicode></TextEquiv></TextLine></TableCell></TableRegion></Page></PcGts>
