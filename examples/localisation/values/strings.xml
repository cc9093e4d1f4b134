<resources>
  <string name="owner">%1$s has booked %2$d seats.</string>
  <string name="show">Show your ticket.</string>
  <plurals name="tickets">
    <item quantity="one">One ticket</item>
    <item quantity="other">%d tickets</item>
  </plurals>
</resources>
