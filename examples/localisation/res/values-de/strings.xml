<resources>
  <string name="booked">%1$s hat %2$d Plätze gebucht.</string>
  <plurals name="tickets">
    <item quantity="one">Eine Fahrkarte</item>
    <item quantity="other">%d Fahrkarten</item>
  </plurals>
</resources>
