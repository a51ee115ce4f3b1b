<corpus><text id="a" date="1600">I <normalised orig="haue" auto="true">have</normalised> <variant>louyd</variant> <join original="to day"><replaced orig="todaye">today</replaced></join>
<p>the<lb break="no"/>re <gap/><choice><orig>vs</orig><reg>us</reg></choice> <notvariant>Anne</notvariant></p></text></corpus>
